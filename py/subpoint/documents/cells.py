"""How values are spelled for a reader."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Protocol

import numpy as np

from subpoint.core.constants import Flags
from subpoint.core.wording import figure
from subpoint.core.zones import SHOWN_ZONE, label_of
from subpoint.documents.local_time import local, local_text
from subpoint.motion.elements import FIRST_DESIGNED_ID
from subpoint.results.table import Cell, Column, Table, texts


class ColumnHead(Protocol):
    @property
    def kind(self) -> str: ...
    @property
    def decimals(self) -> int: ...


def cell_text(column: ColumnHead, cell: Cell) -> str:
    if cell is None:
        return "–"
    if column.kind == "time":
        return str(cell).replace("T", " ").removesuffix("Z")
    if column.kind == "flag":
        return "yes" if cell else "no"
    if column.kind in ("number", "integer"):
        return figure(float(cell), column.decimals)
    return str(cell)


def for_readers(table: Table, sample: Table | None = None) -> Table:
    """Return rows as they are shown: times in the shown zone, and no designed satellite's number.

    A column of such numbers alone is left out, if that also holds in the `sample` of its table.
    """
    hidden = _unnumbered(table) & _unnumbered(sample or table)
    columns = [column for column in table.columns if column.name not in hidden]
    return replace(table, columns=[*map(_for_readers, columns)])


def _designed(column: Column) -> Flags:
    return np.asarray(column.values >= FIRST_DESIGNED_ID if column.kind == "id" else [False])


def _unnumbered(table: Table) -> set[str]:
    has_names = any(column.kind == "text" for column in table.columns)
    return {c.name for c in table.columns if has_names and _designed(c).all()}


def _for_readers(column: Column) -> Column:
    if _designed(column).any():
        shown = np.where(_designed(column), "–", column.values.astype(str))
        return _as_texts(column, shown.tolist())
    if column.kind == "text":
        return replace(column, labels=tuple(map(local_text, column.labels)))
    zone = SHOWN_ZONE.get()
    if column.kind != "time" or zone is UTC:
        return column
    times = [cell and local(str(cell)) for cell in column.cells()]
    offsets_s = [
        (t.utcoffset() or timedelta()).total_seconds() if isinstance(t, datetime) else 0
        for t in times
    ]
    labels = [label_of(time) if isinstance(time, datetime) else "" for time in times]
    shifted = replace(column, values=column.values + offsets_s)
    if len(used := set(labels) - {""}) <= 1:
        return replace(shifted, unit=next(iter(used), str(zone)))
    # The clocks change within these rows, so each has its own label.
    cells = (cell_text(column, cell) for cell in shifted.cells())
    return _as_texts(
        column, [f"{c} {label}".strip() for c, label in zip(cells, labels, strict=True)]
    )


def _as_texts(column: Column, cells: list[str]) -> Column:
    return texts(column.name, column.title, cells)


def text_rows(table: Table) -> list[tuple[str, ...]]:
    columns = ([cell_text(column, cell) for cell in column.cells()] for column in table.columns)
    return list(zip(*columns, strict=True))
