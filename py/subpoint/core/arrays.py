"""Small array operations that the engines share.

In WebAssembly each strided copy has a high fixed cost, so tables are gathered by whole rows.
"""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from subpoint.core.constants import Floats, Indices, Int64s


def rows_as_columns(table: Floats, rows: Indices) -> Floats:
    """Return the chosen N rows of an (M, K) table as a contiguous (K, N) array."""
    return np.ascontiguousarray(table.take(rows, axis=0).T)


def columns(array: Floats, chosen: Indices) -> Floats:
    """Return `array[..., chosen]`, with the last axis contiguous."""
    return np.ascontiguousarray(array[..., chosen])


def dot(first: Floats, second: Floats) -> Floats:
    """Return the dot products of (3, ...) vectors, summed in the same order on every platform."""
    product: Floats = first[0] * second[0]
    product += first[1] * second[1]
    product += first[2] * second[2]
    return product


def unit(vectors: Floats) -> Floats:
    """Return (3, ...) vectors scaled to a length of one."""
    return np.ascontiguousarray(vectors / np.sqrt(dot(vectors, vectors)))


def ranges(starts: Indices | Int64s, ends: Indices | Int64s) -> tuple[Indices, Indices]:
    """Return every index pair (i, j) with `starts[i] <= j < ends[i]`, in order."""
    counts = np.maximum(ends - starts, 0).astype(np.intp, copy=False)
    owner = np.repeat(np.arange(len(counts)), counts)
    firsts = starts.astype(np.intp, copy=False) + counts - np.cumsum(counts)
    return owner, np.arange(len(owner)) + firsts[owner]


def int64s(values: Any) -> Int64s:
    return np.asarray(values, np.int64)


def exact_sum(values: Iterable[float]) -> float:
    """Sum the values with exact rounding, so that the sum is the same on every machine."""
    return round(math.fsum(values.tolist() if isinstance(values, np.ndarray) else values), 6)


def concatenated(parts: Iterable[Iterable[NDArray[Any]]]) -> list[NDArray[Any]]:
    """Join tables end to end. Each table is given as its columns."""
    return [np.concatenate(column, axis=-1) for column in zip(*parts, strict=True)]
