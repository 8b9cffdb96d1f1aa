"""Sums over ranges of consecutive places, such as the cliques that an option is in.

Each is a difference of running sums, which add in order and so are the same on every machine.
"""

import numpy as np

from subpoint.core.constants import Floats, Indices


def load_on(count: int, first: Indices, last: Indices, weights: Floats | None = None) -> Floats:
    """Return, for each of `count` places, the total weight of the ranges that lie over it.

    A range runs from `first` up to but not including `last`. By default each weighs 1.
    """
    changes = np.bincount(first, weights, count + 1) - np.bincount(last, weights, count + 1)
    return np.cumsum(changes, dtype=np.float64)[:-1]


def sums_within(values: Floats, first: Indices, last: Indices) -> Floats:
    """Return, for each range, the sum of the values from `first` up to but not including `last`."""
    running = np.append(0, np.cumsum(values))
    return np.asarray(running[last] - running[first])
