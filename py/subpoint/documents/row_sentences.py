"""What some rows of a table come to, as a sentence: the greatest, the count or the total."""

from collections.abc import Mapping, Sequence

import numpy as np

from subpoint.core.wording import counted, figure, listed, shortened
from subpoint.documents.cells import cell_text
from subpoint.results.grouping import COUNT, Aggregate
from subpoint.results.table import Column, Table

_AGGREGATES = {"sum": "total", "mean": "mean", "min": "least", "max": "greatest"}
_MOST_EXPLAINED = 3


def value_text(column: Column, row: int) -> str:
    """Return a cell with its unit. Many seconds are also given in minutes."""
    cell = column.cell(row)
    text = cell_text(column, cell)
    if cell is None or not column.unit:
        return text
    if column.unit == "s" and float(cell) >= 120:
        return f"{text} s ({figure(float(cell) / 60, 1)} min)"
    return f"{text}{'' if column.unit in '°%' else ' '}{column.unit}"


def row_name(table: Table, row: int) -> str:
    """Return what tells a row from the others: who, where and when, or else its first cell."""
    names = ("satellite", "gateway", "antenna", "lat_deg", "lon_deg", "aos", "start", "tca")
    # A satellite's row has the start of its longest gap, which does not name the row.
    columns = [c for c in table.columns if c.name in names and not c.title.startswith("Gap")]
    return ", ".join(_labelled(column, row) for column in columns or table.columns[:1])


def _labelled(column: Column, row: int) -> str:
    text = value_text(column, row)
    return text if column.kind == "text" else f"{column.title.lower()} {text}"


def row_lines(table: Table, names: Sequence[str]) -> list[str]:
    """Return a line for each row: its name, and its cells in the named columns."""
    lines = []
    for row in range(len(table)):
        name = row_name(table, row)
        cells = [_labelled(column, row) for column in table.columns if column.name in names]
        more = ", ".join(cell for cell in cells if cell not in name)
        lines.append(f"{name}: {more}" if more else name)
    return lines


def scope_text(table: Table, conditions: Mapping[str, str]) -> str:
    """Return which rows are meant, as in `“Passes” with gateway Troll`."""
    parts = []
    for name, condition in conditions.items():
        column = table.column(name)
        unit = f"{'' if column.unit in '°%' else ' '}{column.unit}"
        typed = shortened(condition.removeprefix("=")).removesuffix(column.unit).strip()
        parts.append(f"{column.title.lower()} {typed}{unit}")
    return f"“{table.title}”" + (f" with {' and '.join(parts)}" if parts else "")


def count_sentence(rows: Table, whole_count: int, scope: str) -> str:
    """Say how many rows there are. The reasons of a few rows, if they have any, are given too."""
    share = f" of {whole_count:,}" if len(rows) < whole_count else ""
    sentence = f"{scope} has {counted(len(rows), 'row')}{share}."
    if not any(column.name == "reason" for column in rows.columns):
        few = range(len(rows)) if share and len(rows) <= _MOST_EXPLAINED else ()
        return sentence + "".join(f" {row_name(rows, row)}." for row in few)
    reasons = rows.column("reason")
    if len(rows) > _MOST_EXPLAINED:
        counts = np.bincount(reasons.values)
        commonest = reasons.labels[int(counts.argmax())]
        return f"{sentence} Reason for {counts.max():,} of them: {commonest}."
    told = [column for column in rows.columns if column.name in ("reason", "lost_to")]
    for row in range(len(rows)):
        cells = [f"{column.title}: {column.cell(row)}." for column in told if column.cell(row)]
        sentence += f" {row_name(rows, row)}. {' '.join(cells)}"
    return sentence


def total_sentence(total: Table, rows: Table, aggregate: Aggregate, scope: str) -> str:
    """Say what one column of some rows comes to. `total` is their table of one row."""
    column = total.columns[-1]
    if column.cell(0) is None:
        return _unknown(column, rows, scope)
    missing = int(np.isnan(rows.column(column.name).values.astype(np.float64)).sum())
    gaps = f" It is not known for {missing:,} of them." if missing else ""
    what = f"{_AGGREGATES[aggregate]} {column.title.lower()}"
    return f"The {what} is {value_text(column, 0)} in {scope} ({counted(len(rows), 'row')}).{gaps}"


def first_sentence(rows: Table, sort: str, scope: str, aggregate: Aggregate | None = None) -> str:
    """Say which of these sorted rows comes first. With `aggregate`, the rows are groups."""
    column, is_falling = rows.column(sort.removeprefix("-")), sort.startswith("-")
    if not len(rows) or column.cell(0) is None:
        return _unknown(column, rows, scope)
    ends = {"time": ("earliest", "latest"), "text": ("first", "last")}
    end = ends.get(column.kind, ("least", "greatest"))[is_falling]
    what = column.title.lower()
    what = f"“{what}”" if what.partition(" ")[0].endswith("est") else what
    if aggregate in ("sum", "mean"):
        what = f"{_AGGREGATES[aggregate]} {what}"
    ties = np.flatnonzero(column.values == column.values[0]).tolist()[1:]
    tied = ""
    if ties:
        names = [row_name(rows, row) for row in ties] if aggregate and len(ties) < 4 else []
        tied = f" It ties with {listed(names) or counted(len(ties), 'other')}."
    if column.name == COUNT:
        most = "most" if is_falling else "fewest"
        return f"{row_name(rows, 0)} has the {most} rows of {scope}: {column.cell(0):,}.{tied}"
    where = f"by {rows.columns[0].title.lower()} " if aggregate else ""
    return (
        f"The {end} {what} {where}in {scope} is {value_text(column, 0)}: {row_name(rows, 0)}.{tied}"
    )


def _unknown(column: Column, rows: Table, scope: str) -> str:
    """Say why a question about a column has no answer: no rows, or no known values."""
    if not len(rows):
        return f"{scope} has no rows."
    return f"No {column.title.lower()} is known in {scope}: the scene lacks what it depends on."
