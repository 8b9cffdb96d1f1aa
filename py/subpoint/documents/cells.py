"""How values are spelled for a reader."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, timedelta
from typing import Self

import numpy as np

from subpoint.core.constants import Flags
from subpoint.core.wording import figure
from subpoint.core.zones import SHOWN_ZONE, label_of
from subpoint.documents.local_time import local, local_text
from subpoint.motion.elements import FIRST_DESIGNED_ID
from subpoint.results.table import Cell, Column, Table, texts


def cell_text(column: Column, cell: Cell) -> str:
    """Spell a cell for a reader, to its column's decimals, with a dash for a missing value."""
    if cell is None:
        return "–"
    if column.kind == "time":
        return str(cell).replace("T", " ").removesuffix("Z")
    if column.kind == "flag":
        return "yes" if cell else "no"
    if column.kind in ("number", "integer"):
        return figure(float(cell), column.decimals)
    return str(cell)


@dataclass(frozen=True)
class _SpelledColumn(Column):
    """A column whose cells are each written in their own way. Its values index its `labels`."""

    @classmethod
    def of(cls, column: Column, cells: Sequence[str], unit: str = "") -> Self:
        rows = np.arange(len(cells))
        return cls(column.name, column.title, column.kind, rows, unit, labels=tuple(cells))


def for_readers(table: Table, sample: Table | None = None) -> Table:
    """Return a few rows as they are shown, with times in the shown zone and no idle digits.

    A designed satellite's number is internal, and is left out. With the first rows of a longer
    table as its `sample`, each page of it keeps the same columns.
    """
    firsts = {column.name: column for column in (sample or table).columns}
    has_names = any(column.name == "satellite" for column in table.columns)
    units = next((column.cells() for column in table.columns if column.name == "unit"), None)
    columns = []
    for column in table.columns:
        both = column, firsts.get(column.name, column)
        if has_names and len(both[1].values) and all(_is_designed(c).all() for c in both):
            continue
        if column.kind == "number":
            columns.append(_by_row(column) if units else _without_idle_zeros(*both))
        elif column.kind == "time":
            columns.append(_in_shown_zone(column))
        elif column.kind == "id" and (designed := _is_designed(column)).any():
            cells = np.where(designed, "–", column.values.astype(str))
            columns.append(_SpelledColumn.of(column, cells.tolist()))
        elif column.kind == "text" and SHOWN_ZONE.get() is not UTC:
            cells_as_text = [local_text(str(cell)) for cell in column.cells()]
            columns.append(texts(column.name, column.title, cells_as_text))
        else:
            columns.append(column)
    return replace(table, columns=columns)


def _is_designed(column: Column) -> Flags:
    """Flag the cells that are a designed satellite's number, or a contact's id made from one."""
    if column.name == "contact_id":
        numbers = (str(cell).partition("-")[0] for cell in column.cells())
        return np.array([n.isdecimal() and int(n[:12]) >= FIRST_DESIGNED_ID for n in numbers], bool)
    return np.asarray((column.values >= FIRST_DESIGNED_ID) & (column.kind == "id"))


def _without_idle_zeros(column: Column, sample: Column) -> Column:
    values = np.nan_to_num(np.concatenate([column.values, sample.values]))
    enough = (n for n in range(column.decimals) if (values.round(n) == values).all())
    return replace(column, decimals=next(enough, column.decimals))


def _by_row(column: Column) -> Column:
    """Write numbers whose rows have units of their own, so that a count gets no decimals."""
    cells = [cell_text(column, cell) for cell in column.cells()]
    trimmed = [cell.rstrip("0").removesuffix(".") if "." in cell else cell for cell in cells]
    return _SpelledColumn.of(column, trimmed, column.unit)


def _in_shown_zone(column: Column) -> Column:
    """Return a time column in the shown zone, named as its unit, or by cell if the label varies."""
    if SHOWN_ZONE.get() is UTC:
        return column
    times = [local(str(cell)) if cell else None for cell in column.cells()]
    offsets_s = [((time and time.utcoffset()) or timedelta()).total_seconds() for time in times]
    labels = [label_of(time) if time else "" for time in times]
    shifted = replace(column, values=column.values + offsets_s)
    if len(used := set(labels) - {""}) <= 1:
        return replace(shifted, unit=next(iter(used), str(SHOWN_ZONE.get())))
    # The clocks change within these rows, so each has its own label.
    pairs = zip(_texts_of(shifted), labels, strict=True)
    return _SpelledColumn.of(column, [f"{cell} {label}".strip() for cell, label in pairs])


def _texts_of(column: Column) -> list[str]:
    """Spell each cell of a column for a reader."""
    if isinstance(column, _SpelledColumn):
        return [column.labels[row] for row in column.values.tolist()]
    return [cell_text(column, cell) for cell in column.cells()]


def text_rows(table: Table) -> list[tuple[str, ...]]:
    return list(zip(*map(_texts_of, table.columns), strict=True))
