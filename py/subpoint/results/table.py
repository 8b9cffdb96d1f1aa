"""Typed tables held as numpy columns, rounded as they are published."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from subpoint.scene.lookup import folded, unknown_name

Cell = str | int | float | bool | None
ColumnKind = Literal["id", "integer", "number", "time", "text", "flag"]

BLOCK_ROWS = 1_000

# These columns only restate others of their row, so they are no part of a result's digest.
_RESTATING = ("day_or_night", "downlink_mhz", "uplink_mhz")
_SPANS = (("aos", "los"), ("start", "end"))


@dataclass(frozen=True)
class Column:
    """A typed column, made by the functions below. Text is held as codes into sorted `labels`."""

    name: str
    title: str
    kind: ColumnKind
    values: NDArray[Any]
    unit: str = ""
    decimals: int = 0
    labels: tuple[str, ...] = ()

    def cells(self) -> list[Cell]:
        """Return the values as plain JSON, with times in ISO 8601 and None for what is missing."""
        if self.kind == "text":
            return [self.labels[code] for code in self.values.tolist()]
        cells: list[Cell] = self._iso_times() if self.kind == "time" else self.values.tolist()
        if self.kind in ("time", "number"):
            for index in np.flatnonzero(np.isnan(self.values)).tolist():
                cells[index] = None
        return cells

    def cell(self, row: int) -> Cell:
        return replace(self, values=self.values[row : row + 1]).cells()[0]

    def rounded(self, decimals: int) -> "Column":
        if decimals >= self.decimals:
            return self
        return replace(self, values=np.round(self.values, decimals) + 0.0, decimals=decimals)

    def to_numpy(self) -> NDArray[Any]:
        """Return the values, with text as strings, not codes, and times as `datetime64[ms]`."""
        values: NDArray[Any] = self.values
        if self.kind == "text":
            values = np.array(self.labels, object)[values]
        elif self.kind == "time":
            values = np.rint(values * 1000).astype("datetime64[ms]")
        return values

    def _iso_times(self) -> list[Cell]:
        ms = np.rint(np.nan_to_num(self.values) * 1000).astype(np.int64).astype("datetime64[ms]")
        length = 19 + (self.decimals and self.decimals + 1)
        return [text[:length] + "Z" for text in np.datetime_as_string(ms).tolist()]

    def units(self) -> NDArray[np.float64]:
        """Return numbers or times in units of their last published digit."""
        units: NDArray[np.float64] = self.values * 10.0**self.decimals
        return np.rint(units, out=units)

    def _digest_bytes(self) -> Iterator[bytes | memoryview]:
        """Yield the bytes to hash: the column's description, then its published values."""
        yield json.dumps([self.name, self.kind, self.decimals, self.labels]).encode()
        values = self.values
        if self.kind in ("time", "number"):
            if (is_missing := np.isnan(values := self.units())).any():
                values[is_missing] = 0
                yield np.packbits(is_missing).data
            else:
                # Packing is slow in a browser, and most columns miss nothing.
                yield bytes((len(values) + 7) // 8)
            values = values.astype(np.int64)
        # Hashing is slow in a browser, so use no more bytes than the range needs.
        low, offsets = above_least(values)
        yield f"{low} {offsets.itemsize}".encode()
        yield offsets.data


def above_least(whole: NDArray[Any]) -> tuple[int, NDArray[Any]]:
    """Return the least of some whole numbers, and each one's excess in the narrowest type."""
    low, high = (int(whole.min()), int(whole.max())) if len(whole) else (0, 0)
    width = next(size for size in (1, 2, 4, 8) if high - low < 256**size)
    # The cast and the subtraction both wrap round, and the true difference fits.
    offsets = whole.astype(f"<u{width}")
    offsets -= offsets.dtype.type(low % 256**width)
    return low, offsets


def ids(name: str, title: str, values: ArrayLike) -> Column:
    """Make a column of whole numbers that are names, and so are shown without separators."""
    return Column(name, title, "id", np.asarray(values, np.int64))


def integers(name: str, title: str, values: ArrayLike, unit: str = "") -> Column:
    return Column(name, title, "integer", np.asarray(values, np.int64), unit)


def numbers(name: str, title: str, values: ArrayLike, unit: str, decimals: int) -> Column:
    """Make a column of rounded numbers, in which NaN and infinities are missing values."""
    rounded = np.round(np.asarray(values, np.float64), decimals)
    rounded += 0.0
    rounded[np.isinf(rounded)] = np.nan
    return Column(name, title, "number", rounded, unit, decimals)


def times(name: str, title: str, values_s: ArrayLike, decimals: int = 0) -> Column:
    """Make a column of times from Unix seconds, published to at most three `decimals`."""
    return replace(numbers(name, title, values_s, "UTC", decimals), kind="time")


def flags(name: str, title: str, values: ArrayLike) -> Column:
    return Column(name, title, "flag", np.asarray(values, bool))


def categories(name: str, title: str, codes: ArrayLike, labels: Sequence[str]) -> Column:
    """Make a column of text in which row i reads `labels[codes[i]]`."""
    indices = np.asarray(codes, np.intp)
    used = np.flatnonzero(np.bincount(indices, minlength=len(labels))).tolist()
    # Labels mostly come in order already, which a set would lose and the sort would pay for.
    ordered = sorted(dict.fromkeys([labels[index] for index in used]))
    rank_of = {label: rank for rank, label in enumerate(ordered)}
    ranks = np.array([rank_of.get(label, 0) for label in labels], np.int32)
    return Column(name, title, "text", ranks[indices], labels=tuple(ordered))


def texts(name: str, title: str, values: Sequence[str]) -> Column:
    return categories(name, title, np.arange(len(values)), values)


@dataclass(frozen=True)
class Table:
    """Named columns, with rows in an order that depends on their published values alone."""

    name: str
    title: str
    columns: Sequence[Column]

    def __len__(self) -> int:
        return len(self.columns[0].values) if self.columns else 0

    def column(self, name: str) -> Column:
        for column in self.columns:
            if column.name == name:
                return column
        raise unknown_name("column", name, (column.name for column in self.columns))

    def span_columns(self) -> tuple[str, str] | None:
        """Return the names of the columns in which each row begins and ends, if it has them."""
        times = {column.name for column in self.columns if column.kind == "time"}
        return next((pair for pair in _SPANS if times.issuperset(pair)), None)

    def take(self, rows: slice | NDArray[Any]) -> "Table":
        return replace(self, columns=[replace(c, values=c.values[rows]) for c in self.columns])

    def with_only(self, decimals: Mapping[str, int]) -> "Table":
        """Return the table with the named columns alone, in that order, each to its decimals."""
        by_name = {column.name: column for column in self.columns}
        kept = [by_name[name].rounded(most) for name, most in decimals.items() if name in by_name]
        return replace(self, columns=kept)

    def searched(self, query: str) -> "Table":
        return self.take(self.holds(query)) if query.strip() else self

    def holds(self, query: str) -> NDArray[np.bool_]:
        """Flag the rows in which a text holds `query`, or an id equals it."""
        wanted = folded(query)
        if not (wanted and len(self)):
            return np.ones(len(self), bool)
        keep = np.zeros(len(self), bool)
        for column in self.columns:
            if column.kind == "text":
                keep |= np.array([wanted in folded(label) for label in column.labels])[
                    column.values
                ]
            elif column.kind == "id" and wanted.isdecimal() and len(wanted) < 12:
                keep |= column.values == int(wanted)
        return keep

    def sorted_by(self, *names: str) -> "Table":
        """Sort by these columns. A leading `-` sorts downwards, and an empty name is skipped."""
        keys = [
            -self.column(name[1:]).values.astype(np.float64)
            if name.startswith("-")
            else self.column(name).values
            for name in reversed(names)
            if name
        ]
        return self.take(np.lexsort(keys)) if keys else self

    def rows(self) -> list[dict[str, Cell]]:
        """Return each row as a dictionary. That is costly, so `take` a page of rows first."""
        names = [column.name for column in self.columns]
        cells = zip(*(column.cells() for column in self.columns), strict=True)
        return [dict(zip(names, row, strict=True)) for row in cells]

    def digest_bytes(self) -> Iterator[bytes | memoryview]:
        """Yield the bytes to hash, leaving out the columns that only restate others."""
        yield f"{self.name} {len(self)}".encode()
        for column in self.columns:
            if column.name not in _RESTATING:
                yield from column._digest_bytes()


def block_digests(table: Table) -> list[str]:
    """Return a digest of every `BLOCK_ROWS` rows, which depends on their values alone."""
    digests = [hashlib.sha256() for _ in range(0, len(table), BLOCK_ROWS)]
    for column in table.columns:
        values = column.values
        if column.kind == "text":
            hashed = b"".join(
                hashlib.sha256(label.encode()).digest()[:8] for label in column.labels
            )
            values = np.frombuffer(hashed, "<i8")[values]
        elif column.kind in ("time", "number"):
            values = np.nan_to_num(column.units(), nan=-(2.0**62))
        for block, digest in enumerate(digests):
            digest.update(values[block * BLOCK_ROWS :][:BLOCK_ROWS].astype("<i8").tobytes())
    return [digest.hexdigest()[:24] for digest in digests]


def digest_of(tables: Sequence[Table]) -> str:
    """Return 32 hexadecimal digits of the SHA-256 hash of the tables' published values."""
    digest = hashlib.sha256()
    for table in tables:
        for piece in table.digest_bytes():
            digest.update(piece)
    return digest.hexdigest()[:32]
