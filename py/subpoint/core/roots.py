"""Finds many bracketed roots at once, by the secant method with bisection as a safeguard.

This is Dekker's idea (1969). Every step keeps a bracket across which the function changes sign, so
a root cannot be lost, and bisection ends any search that the secant steps do not.
"""

from collections.abc import Callable

import numpy as np

from subpoint.core.arrays import columns
from subpoint.core.constants import Floats

_UNCHECKED_ROUNDS = 2
_SECANT_ROUNDS = 10
_MOST_ROUNDS = 50


def bracketed_roots(
    function: Callable[[Floats, Floats], Floats],
    data: Floats,
    positive_at: Floats,
    negative_at: Floats,
    guess: Floats,
    slope: Floats,
    tolerance: float,
) -> Floats:
    """Find many bracketed roots at once, by the secant method with bisection as a safeguard.

    The search starts from a guess and a slope, and bisects where a step would leave the bracket.
    `function(data, x)` gives the values, and the last axis of `data` runs over the roots. No root
    depends on which others are sought with it.
    """
    roots, open_roots = np.empty(len(guess)), np.arange(len(guess))
    x, value = guess, function(data, guess)
    with np.errstate(all="ignore"):
        for done_rounds in range(_MOST_ROUNDS):
            # The newest point replaces the end of the bracket that has its sign.
            positive = value > 0
            positive_at = np.where(positive, x, positive_at)
            negative_at = np.where(positive, negative_at, x)
            target = x - value / slope
            # The test is negated so that a NaN, from a zero slope, counts as leaving the bracket.
            strays = ~((target - positive_at) * (target - negative_at) <= 0)
            strays |= done_rounds >= _SECANT_ROUNDS
            if strays.any():
                target = np.where(strays, 0.5 * (positive_at + negative_at), target)
            step = target - x
            if done_rounds >= _UNCHECKED_ROUNDS:
                # Converged roots drop out, so that later rounds evaluate only the hard ones.
                roots[open_roots] = target
                going = np.flatnonzero(np.abs(step) > tolerance)
                if not len(going):
                    break
                data, open_roots = columns(data, going), open_roots[going]
                positive_at, negative_at = positive_at[going], negative_at[going]
                target, step, value, slope = target[going], step[going], value[going], slope[going]
            x, before, value = target, value, function(data, target)
            # Over a tiny step the difference is mostly rounding, so the old slope is kept.
            slope = np.where(np.abs(step) > tolerance * 1e-4, (value - before) / step, slope)
    return roots


def roots_between(
    function: Callable[[Floats, Floats], Floats],
    data: Floats,
    ends: tuple[Floats, Floats],
    values: tuple[Floats, Floats],
    tolerance: float,
) -> Floats:
    """Find a root between each pair of ends, at exactly one of which the function is positive."""
    with np.errstate(all="ignore"):
        slope = (values[1] - values[0]) / (ends[1] - ends[0])
    # The first guess is where the chord crosses zero (false position).
    guess = ends[0] + (ends[1] - ends[0]) * values[0] / (values[0] - values[1])
    falls = values[0] > 0
    positive_at, negative_at = np.where(falls, *ends), np.where(falls, ends[1], ends[0])
    return bracketed_roots(function, data, positive_at, negative_at, guess, slope, tolerance)
