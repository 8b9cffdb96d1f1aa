"""Finds where an earlier impulse puts the first object of an encounter.

The object is integrated back to the burn, and then forwards with and without it. Only the
difference of those two flights is added to the message's state, so the forces that are left out
nearly cancel.
"""

import math

import numpy as np

from subpoint.core.constants import EARTH_RADIUS_KM, J2, MU_KM3_S2, Floats
from subpoint.core.progress import Progress
from subpoint.geometry.encounter import Pair
from subpoint.motion.equinoctial import KeplerOrbit, rtn_rows

_STEP_RAD = 0.04
_ZOOMS = 6


def _gravity(xy: complex, z: float) -> tuple[complex, float]:
    """Return the acceleration with J2 at a point, whose x and y are one complex number."""
    radius2 = abs(xy) ** 2 + z * z
    pull, bulge = -MU_KM3_S2 / radius2**1.5, 1.5 * J2 * EARTH_RADIUS_KM**2 / radius2
    level = pull * (1 + bulge * (1 - 5 * z * z / radius2))
    return level * xy, (level + 2 * pull * bulge) * z


async def _coast(state: Floats, span_s: float, progress: Progress) -> Floats:
    """Propagate a state under gravity with J2, by the Runge-Kutta-Nyström method.

    It works on scalars, which are several times faster here than arrays.
    """
    x, y, z, vx, vy, vz = state.tolist()
    xy, vxy, left_s = complex(x, y), complex(vx, vy), span_s
    while left_s:
        longest_s = _STEP_RAD * math.sqrt(math.hypot(abs(xy), z) ** 3 / MU_KM3_S2)
        h = max(-longest_s, min(longest_s, left_s))
        a, az = _gravity(xy, z)
        b, bz = _gravity(xy + h / 2 * (vxy + h / 4 * a), z + h / 2 * (vz + h / 4 * az))
        c, cz = _gravity(xy + h * (vxy + h / 2 * b), z + h * (vz + h / 2 * bz))
        xy, z = xy + h * (vxy + h / 6 * (a + 2 * b)), z + h * (vz + h / 6 * (az + 2 * bz))
        vxy, vz = vxy + h / 6 * (a + 4 * b + c), vz + h / 6 * (az + 4 * bz + cz)
        left_s -= h
        await progress.advance(1 - left_s / span_s)
    return np.array([xy.real, xy.imag, z, vxy.real, vxy.imag, vz])


async def displaced(state: Floats, lead_s: float, rtn_km_s: Floats, progress: Progress) -> Floats:
    """Return the state as it would be after an impulse `lead_s` earlier.

    Only the difference that the impulse makes is computed, so the forces left out nearly cancel.
    """
    before = await _coast(state, -lead_s, progress.part(0, 1 / 3))
    kick = np.concatenate([np.zeros(3), rtn_km_s @ rtn_rows(before)])
    without = await _coast(before, lead_s, progress.part(1 / 3, 2 / 3))
    change = await _coast(before + kick, lead_s, progress.part(2 / 3, 1)) - without
    return state + (change.reshape(2, 3) @ rtn_rows(without).T @ rtn_rows(state)).ravel()


def at_closest(pair: Pair) -> tuple[float, Pair]:
    """Return the time of least distance within a quarter of an orbit, and both objects then."""
    first, second = (KeplerOrbit.through(state.state) for state in pair)
    reach_s = min(first.period_s, second.period_s) / 4
    times_s = np.linspace(-reach_s, reach_s, 101)
    for _ in range(_ZOOMS):
        states = first.states(times_s), second.states(times_s)
        at = int(np.linalg.norm((states[1] - states[0])[:, :3], axis=1).argmin())
        time_s = float(times_s[at])
        times_s = np.linspace(times_s[max(at - 1, 0)], times_s[min(at + 1, 100)], 101)
    return time_s, (pair[0]._replace(state=states[0][at]), pair[1]._replace(state=states[1][at]))
