"""A simplex basis, carried from one linear program to others that differ a little."""

import numpy as np
from numpy.typing import NDArray

from subpoint.core.constants import Int64s

Statuses = NDArray[np.int32]
"""Statuses of columns and rows in a basis are numbered as HiGHS numbers them."""

_AT_LOWER, _BASIC = 0, 1


class WarmStart:
    """A store for the first basis that it is offered, matched to later programs by keys.

    HiGHS repairs a basis that does not fit, so a poor match costs time and changes no answer.
    """

    def __init__(self) -> None:
        self._kept: tuple[Int64s, Statuses, Int64s, Statuses] | None = None

    @property
    def is_empty(self) -> bool:
        return self._kept is None

    def keep(self, column_keys: Int64s, row_keys: Int64s, basis: Statuses) -> None:
        """Keep a basis, which has the statuses of the columns and then those of the rows."""
        self._kept = column_keys, basis[: len(column_keys)], row_keys, basis[len(column_keys) :]

    def basis_for(self, column_keys: Int64s, row_keys: Int64s) -> Statuses | None:
        """Return the kept statuses of these columns and then these rows, or else None."""
        if self._kept is None:
            return None
        columns = _matched(*self._kept[:2], column_keys, _AT_LOWER)
        return np.append(columns, _matched(*self._kept[2:], row_keys, _BASIC))


def _matched(old_keys: Int64s, old: Statuses, keys: Int64s, otherwise: int) -> Statuses:
    """Give each key its old status. Of equal keys, the last (an existing contact) takes it."""
    statuses = np.full(len(keys), otherwise, np.int32)
    if len(keys):
        order = np.argsort(keys, kind="stable")
        place = order[keys[order].searchsorted(old_keys, "right") - 1]
        is_found = keys[place] == old_keys
        statuses[place[is_found]] = old[is_found]
    return statuses
