"""Stands in for a later release, whose `find_passes` gives other rows."""

from dataclasses import replace

from subpoint.analysis.catalogue import ANALYSES


def change_passes(monkeypatch, change, corrections=(), **declared):
    """`change` takes the table of passes and gives another."""
    released = ANALYSES["find_passes"]

    async def run(*arguments):
        findings = await released.run(*arguments)
        return replace(findings, tables=[change(findings.tables[0]), *findings.tables[1:]])

    declared["corrections"] = (*released.corrections, *corrections)
    monkeypatch.setitem(ANALYSES, "find_passes", replace(released, run=run, **declared))


def in_rows(name, rows, change):
    """Return a change of these rows of one column, whose values pass through `change`."""

    def changed(table):
        values = table.column(name).values.copy()
        values[rows] = change(values[rows])
        columns = [replace(c, values=values) if c.name == name else c for c in table.columns]
        return replace(table, columns=columns)

    return changed
