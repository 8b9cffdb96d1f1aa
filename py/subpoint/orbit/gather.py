"""Picking from tables. In WebAssembly numpy pays for each copy it starts, so copy whole rows."""

import numpy as np

from subpoint.orbit.constants import Floats, Indices


def rows_as_columns(table: Floats, rows: Indices) -> Floats:
    """From a table (M, K), the chosen rows as (K, N)."""
    return np.ascontiguousarray(table.take(rows, axis=0).T)


def columns(array: Floats, chosen: Indices) -> Floats:
    """`array[..., chosen]`, with the last axis contiguous."""
    return np.ascontiguousarray(array[..., chosen])
