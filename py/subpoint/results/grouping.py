"""Counts and totals of a table's rows: over all of them, or for each value of a column."""

from dataclasses import replace
from typing import Literal

import numpy as np

from subpoint.core.constants import Floats, Indices
from subpoint.core.errors import InputError
from subpoint.results.table import Column, Table, integers, numbers

Aggregate = Literal["count", "sum", "mean", "min", "max"]

COUNT = "count"
"""The name of the column that holds each group's number of rows."""


def grouped(table: Table, group_by: str | None, aggregate: Aggregate, column: str | None) -> Table:
    """Return one row for each value of `group_by`, or one for the whole table.

    A row has the value, its number of rows, and the aggregate under the name of `column`.
    Missing cells are left out, and a group that has no others gets a missing aggregate.
    """
    columns, group_of_row, groups = list[Column](), np.zeros(len(table), np.intp), 1
    if group_by:
        key = table.column(group_by)
        values, group_of_row = np.unique(key.values, return_inverse=True)
        columns, groups = [replace(key, values=values)], len(values)
    columns.append(integers(COUNT, "Count", np.bincount(group_of_row, minlength=groups)))
    if aggregate != "count":
        if not column or column == group_by:
            raise InputError(f"column: name the column whose {aggregate} is wanted.")
        columns.append(_aggregated(table.column(column), group_of_row, groups, aggregate))
    return replace(table, columns=columns)


def _aggregated(column: Column, group_of_row: Indices, groups: int, aggregate: Aggregate) -> Column:
    """Return a column's sum, mean, least or greatest value within each group."""
    is_extreme = aggregate in ("min", "max")
    if column.kind in ("text", "id") or (column.kind == "time" and not is_extreme):
        raise InputError(f"{column.title} holds no amounts, so it has no {aggregate}.")
    found = aggregates(column.values.astype(np.float64), group_of_row, groups, aggregate)
    if is_extreme:
        return replace(column, values=found, kind="time" if column.kind == "time" else "number")
    decimals = column.decimals if aggregate == "sum" else max(1, column.decimals)
    return numbers(column.name, column.title, found, column.unit, decimals)


def aggregates(values: Floats, group_of_row: Indices, groups: int, aggregate: Aggregate) -> Floats:
    """Return each group's sum, mean, least or greatest known value, or NaN if it has none."""
    is_known = ~np.isnan(values)
    values, group_of_row = values[is_known], group_of_row[is_known]
    if aggregate in ("min", "max"):
        found = np.full(groups, np.nan)
        (np.fmin if aggregate == "min" else np.fmax).at(found, group_of_row, values)
        return found
    counts = np.bincount(group_of_row, minlength=groups)
    sums = np.where(counts, np.bincount(group_of_row, values, groups), np.nan)
    return sums if aggregate == "sum" else sums / np.maximum(counts, 1)
