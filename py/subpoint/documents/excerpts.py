"""The parts of a result that a report's block shows, in its section and in the appendix."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from subpoint.documents.cells import for_readers
from subpoint.library.report import BlockChoice
from subpoint.library.result import Result, StoredTable
from subpoint.results.chart import Chart
from subpoint.results.findings import Figure
from subpoint.results.table import Table

_SHOWN_WHOLE = 60
_FIRST_ROWS = 20


class ShownTable(NamedTuple):
    stored: StoredTable
    rows: Table


class ShownParts(NamedTuple):
    charts: list[Chart]
    tables: list[ShownTable]


class Excerpt(NamedTuple):
    figures: list[Figure]
    section: ShownParts
    appendix: ShownParts


def shown_rows(table: StoredTable) -> Table:
    return table.first_rows().take(slice(None if table.count <= _SHOWN_WHOLE else _FIRST_ROWS))


def excerpt_of(result: Result, choice: BlockChoice) -> Excerpt:
    """Apply an author's choice. What it names and the result no longer has is passed over."""
    figures = {figure.key: figure for figure in result.figures}
    charts = dict(enumerate(result.charts, 1))
    tables = {
        table.name: ShownTable(table, _rows(table, choice.columns.get(table.name, ())))
        for table in result.tables
        if table.count
    }
    section = ShownParts(
        [charts.pop(number) for number in choice.charts if number in charts],
        [tables.pop(name) for name in choice.tables if name in tables],
    )
    if not choice.appendix:
        charts, tables = {}, {}
    rest = ShownParts([*charts.values()], [*tables.values()])
    keys = figures if choice.figures is None else choice.figures
    return Excerpt([figures[key] for key in keys if key in figures], section, rest)


def _rows(table: StoredTable, names: Sequence[str]) -> Table:
    """Return the rows of a table that a report shows, with the named or the usual columns."""
    rows = for_readers(shown_rows(table))
    by_name = {column.name: column for column in rows.columns}
    # Unless the author asks for it, a column that is empty in every row takes no room.
    empty = {c.name for c in table.columns if all(cell in (None, "") for cell in c.cells)}
    usual = [
        c for c in rows.columns if c.name not in empty or table.count > len(table.columns[0].cells)
    ]
    return replace(
        rows, columns=[by_name[n] for n in names if n in by_name] or usual or rows.columns
    )
