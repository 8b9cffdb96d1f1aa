"""Spells a table's rows as CSV, quickly enough for millions of them.

A long column repeats few values: a peak elevation has 9,000, and a time is one of some thousand
minutes and 600 tenths of a second. Each value is spelled once, and rows look their cells up.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from subpoint.formats.tables.writing import csv_lines
from subpoint.results.table import Cell, Column, Table

Cells = Callable[[Column], Sequence[Cell]]
_Speller = Callable[[NDArray[Any]], list[list[str]]]
"""This gives the texts of some values: one list, or several whose items are to be joined."""

_MOST_SPELLINGS = 200_000
# The length of "2026-07-24T12:00:", after which an ISO 8601 time has its seconds.
_MINUTE_CHARACTERS = 17


class CsvText:
    def __init__(self, table: Table, cells: Cells) -> None:
        """Prepare to write a table, whose numbers and times are as `cells` gives them."""
        self.header = csv_lines([[column.name for column in table.columns]])
        ends = [","] * (len(table.columns) - 1) + ["\r\n"]
        self._spellers = [
            _speller(column, cells, end) for column, end in zip(table.columns, ends, strict=True)
        ]

    def lines(self, page: Table) -> str:
        """Return the lines for some of the table's rows."""
        parts = [
            texts
            for speller, column in zip(self._spellers, page.columns, strict=True)
            for texts in speller(column.values)
        ]
        row_by_row = [""] * (len(parts) * len(page))
        for at, texts in enumerate(parts):
            row_by_row[at :: len(parts)] = texts
        return "".join(row_by_row)


def _speller(column: Column, cells: Cells, end: str) -> _Speller:
    """Return the speller of a column, whose every cell is followed by `end`."""

    def one_by_one(values: NDArray[Any]) -> list[list[str]]:
        found = cells(replace(column, values=values))
        return [[end if cell is None else f"{cell}{end}" for cell in found]]

    if column.kind in ("text", "flag"):
        labels = column.labels if column.kind == "text" else ("false", "true")
        # A second cell keeps the writer from quoting an empty one.
        quoted = [csv_lines([[label, ""]])[:-3] + end for label in labels]
        texts = np.array(quoted, object)
        return lambda values: [texts.take(values.astype(np.intp)).tolist()]
    values, scale = column.values, 10**column.decimals
    if not len(values):
        return one_by_one
    # A time is looked up by its minute, and anything else by its last published digit.
    step = 60 * scale if column.kind == "time" else 1
    low, high = (float(extreme.reduce(values)) * scale for extreme in (np.fmin, np.fmax))
    if not ((high - low) / step < min(len(values) / 4, _MOST_SPELLINGS) and abs(low) < 2**50):
        return one_by_one
    first = round(low) // step * step
    steps = np.arange(first, round(high) + 1, step, dtype=np.int64)
    [spelled] = one_by_one(steps / scale if values.dtype.kind == "f" else steps)
    tables = _time_tables(spelled, column.decimals) if column.kind == "time" else [spelled]
    arrays = [np.array(table, object) for table in tables]

    def looked_up(values: NDArray[Any]) -> list[list[str]]:
        units = np.rint(values * float(scale))
        # A missing value, or one with more digits than its column has, is in no table.
        if not (arrays and np.array_equal(units / scale, values)):
            return one_by_one(values)
        at = (units - first).astype(np.int64)
        rows = [at] if step == 1 else [at // step, at % step, at // step]
        return [a.take(row.astype(np.intp)).tolist() for a, row in zip(arrays, rows, strict=True)]

    return looked_up


def _time_tables(minutes: list[str], decimals: int) -> list[list[str]]:
    """Split the spelled minutes around their seconds, and spell every second that lies between.

    Return nothing for a zone whose offset is not in whole minutes.
    """
    after = [text[_MINUTE_CHARACTERS:] for text in minutes]
    if not all(text.startswith("00") for text in after):
        return []
    width = len(after[0]) - len(after[0].lstrip("0."))
    seconds = np.arange(60 * 10**decimals) / 10**decimals
    return [
        [text[:_MINUTE_CHARACTERS] for text in minutes],
        [f"{second:0{width}.{max(0, width - 3)}f}" for second in seconds.tolist()],
        [text[width:] for text in after],
    ]
