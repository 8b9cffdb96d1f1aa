"""The Earth's true turn and the place of its pole, as the IERS has measured and predicted them.

The table runs from 1973 to about a year after it was written. Its first and last values hold
outside it. Straight lines between its rows are good to about half a metre on the ground.
"""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from subpoint.core.constants import DAY_S, Floats
from subpoint.motion.earth_orientation_table import CHANGES, FIRST_UNIX_DAY, STEP_DAYS

_MILLIARCSECOND_RAD = np.pi / 180 / 3_600_000


@cache
def _table() -> tuple[Floats, Floats]:
    """Return the rows' Unix times, and TAI - UT1 in seconds with the pole in radians, as (3, N)."""
    values = np.array(CHANGES.split(), float).reshape(-1, 3).cumsum(axis=0)
    times_s = (FIRST_UNIX_DAY + STEP_DAYS * np.arange(len(values), dtype=float)) * DAY_S
    return times_s, (values * [1e-4, _MILLIARCSECOND_RAD, _MILLIARCSECOND_RAD]).T


def known_span_s() -> tuple[float, float]:
    return float(_table()[0][0]), float(_table()[0][-1])


def tai_minus_ut1_s(times_s: ArrayLike) -> Floats:
    return np.asarray(np.interp(np.asarray(times_s, float), _table()[0], _table()[1][0]))


def pole_rad(times_s: ArrayLike) -> tuple[Floats, Floats]:
    """Return polar motion: the axis of spin is x towards Greenwich and y towards 90° west."""
    x, y = (
        np.interp(np.asarray(times_s, float), _table()[0], column) for column in _table()[1][1:]
    )
    return np.asarray(x), np.asarray(y)
