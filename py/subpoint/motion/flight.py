"""Integrates one state vector forwards, by Picard iteration on Chebyshev arcs.

The method is Clenshaw and Norton's (The Computer Journal 6, 1963). The acceleration along a trial
path is fitted by a Chebyshev series and integrated twice, which gives a better path, until the path
stops changing. An arc is halved unless its series' last terms are under a centimetre.

Arcs are added as they are needed. Each depends on the one before alone, so a state is the same
whatever was asked for earlier.
"""

from functools import cache, lru_cache

import numpy as np

from subpoint.core.constants import DAY_S, EARTH_RATE_RAD_S, WGS84_RADIUS_KM, Floats
from subpoint.core.limits import ANALYSIS_DAYS, FILE_OBJECTS
from subpoint.motion.atmosphere import density_kg_m3
from subpoint.motion.decay import DragOrbits, time_to_lead_s
from subpoint.motion.forces import Forces, height_km, main_gravity
from subpoint.motion.frames import with_polar_motion
from subpoint.motion.osculating import GM_KM3_S2, conic_of, length, orbit_axes
from subpoint.motion.own import Impulse, StateVector, Thrust

REENTRY_KM = 100.0
FLIGHT_DAYS = ANALYSIS_DAYS
MOST_LEAD_S = 5.0

# This is 100 kg with 1 m², in air twice as dense as the month's mean.
_TYPICAL_DRAG_M2_KG = 2 * 0.022
_DEGREE = 48
_ARC_RAD = 3.0
_SHORTEST_ARC_S, _LONGEST_ARC_S = 1.0, DAY_S
_SETTLED_KM, _FORCES_SETTLED_KM, _TAIL_KM = 1e-7, 1e-3, 1e-5
_MOST_PASSES, _MOST_FORCE_ROUNDS = 40, 8
# Within those rounds, an arc converges only over about two of drag's time constants.
_MOST_DAMPING = 4.0
_POINTS_AT_ONCE = 2048


@cache
def _chebyshev() -> tuple[Floats, Floats, Floats, Floats]:
    """Return the Chebyshev nodes from 0 to 1, and three matrices that act on values at them.

    The matrices give the Chebyshev series, the integral and the double integral.
    """
    angles, orders = np.linspace(np.pi, 0, _DEGREE + 1), np.arange(_DEGREE + 1)
    ends_halved = np.where(orders % _DEGREE, 1.0, 0.5)
    # On Chebyshev-Lobatto nodes, the series is a discrete cosine transform of the values.
    series = np.cos(np.outer(orders, angles)) * np.outer(ends_halved, ends_halved) * 2 / _DEGREE
    # The integral of T(n) is (T(n+1) / (n+1) - T(n-1) / (n-1)) / 2.
    above, below = orders + 1, abs(orders - 1)
    integrals = np.cos(np.outer(angles, above)) / above * np.where(orders, 0.5, 1)
    integrals[:, 2:] -= np.cos(np.outer(angles, below[2:])) / below[2:] / 2
    once = (integrals - integrals[0]) @ series / 2
    return (1 + np.cos(angles)) / 2, series, once, once @ once


def _arc(
    orbit: StateVector, thrusts: list[Thrust], start_s: float, state: Floats, length_s: float
) -> Floats | None:
    """Integrate one arc by Picard iteration, and return its states (nodes, 6).

    Return None if the arc is too long to converge or to be resolved.
    """
    shares, series, once, twice = _chebyshev()
    elapsed_s, twice = shares[:, None] * length_s, twice * length_s**2
    forces = Forces(start_s + elapsed_s[:, 0], orbit.drag_m2_kg, orbit.f107)
    coast_km = state[:3] + state[3:] * elapsed_s
    rate_rad_s = np.sqrt(GM_KM3_S2 / length(state[:3]) ** 3)
    # The first trial path is harmonic motion, which is exact for a circular orbit.
    angle = rate_rad_s * elapsed_s
    path_km = state[:3] * np.cos(angle) + state[3:] * np.sin(angle) / rate_rad_s
    # The small forces are costly, so they are held fixed while the path settles under the large.
    small = np.zeros_like(path_km)
    for done in range(_MOST_FORCE_ROUNDS):
        before_km = path_km
        for _ in range(_MOST_PASSES):
            total = main_gravity(path_km) + small
            path_km, last_km = coast_km + twice @ total, path_km
            if abs(path_km - last_km).max() < (_SETTLED_KM if done else _FORCES_SETTLED_KM):
                break
        else:
            return None
        velocities_km_s = state[3:] + once @ total * length_s
        if done > 1 and abs(path_km - before_km).max() < _FORCES_SETTLED_KM:
            is_resolved = abs(series[-3:] @ path_km).max() < _TAIL_KM
            return np.hstack([path_km, velocities_km_s]) if is_resolved else None
        small = forces.on(path_km, velocities_km_s) - main_gravity(path_km)
        for thrust in thrusts:
            small += _change_km_s(thrust, np.hstack([path_km, velocities_km_s])) / thrust.duration_s
    return None


def _longest_in_air_s(orbit: StateVector, state: Floats) -> float:
    """Return a length beyond which drag keeps an arc from converging, so that none is tried.

    Drag damps a change of velocity at the rate of the ballistic term times density times airspeed.
    """
    if not orbit.drag_m2_kg:
        return np.inf
    wind_km_s = EARTH_RATE_RAD_S * np.array([-state[1], state[0], 0]) - state[3:]
    per_km = 1000 * orbit.drag_m2_kg * density_kg_m3(height_km(state[:3]), orbit.f107)
    return _MOST_DAMPING / max(float(per_km * length(wind_km_s)), 1e-30)


def _change_km_s(burn: Impulse | Thrust, states: Floats) -> Floats:
    """Return the burn's whole change in TEME, for a state (6,) or for each of several (N, 6)."""
    if burn.axes == "teme":
        return np.array(burn.change_km_s)
    axes = orbit_axes(states[..., :3], states[..., 3:])
    if burn.axes == "tnw":
        tangent, normal = states[..., 3:] / length(states[..., 3:])[..., None], axes[..., 2, :]
        axes = np.stack([tangent, np.cross(normal, tangent), normal], axis=-2)
    return np.asarray(np.array(burn.change_km_s) @ axes)


class Flight:
    """The path of one state vector, which is integrated as far as it is asked for."""

    def __init__(self, orbit: StateVector, longest_s: float = FLIGHT_DAYS * DAY_S) -> None:
        self._orbit, self.start_s = orbit, orbit.epoch_s
        self.limit_s = orbit.epoch_s + longest_s
        self.end_s = self.limit_s
        """The end of the flight, which comes forward if the integration meets a re-entry."""
        self.has_reentered = False
        burns = sorted(burn for burn in orbit.burns if burn.time_s >= orbit.epoch_s)
        self._impulses = [burn for burn in burns if isinstance(burn, Impulse)]
        self._thrusts = [burn for burn in burns if isinstance(burn, Thrust)]
        cutoffs_s = [thrust.time_s + thrust.duration_s for thrust in self._thrusts]
        self.breaks_s = np.unique([*(burn.time_s for burn in burns), *cutoffs_s])
        self._state, self._edges_s = np.array(orbit.state), [orbit.epoch_s]
        self._series: list[Floats] = []

    @property
    def size_bytes(self) -> int:
        """About how much memory the flight holds, counting the rest of it as one more arc."""
        return (len(self._series) + 1) * (_DEGREE + 1) * 6 * 8

    def reach(self, time_s: float) -> None:
        """Integrate until the flight covers this time, or has ended."""
        while self._edges_s[-1] <= time_s and self._edges_s[-1] < self.end_s:
            self._add_arc()

    def _add_arc(self) -> None:
        """Apply the impulses that are due, and integrate the next arc or note a re-entry."""
        start_s = self._edges_s[-1]
        while self._impulses and self._impulses[0].time_s <= start_s:
            self._state[3:] += _change_km_s(self._impulses.pop(0), self._state)
        thrusts = [t for t in self._thrusts if t.time_s <= start_s < t.time_s + t.duration_s]
        natural_s = _ARC_RAD * float(np.sqrt(length(self._state[:3]) ** 3 / GM_KM3_S2))
        # Whole seconds, so that platforms whose last digits differ still take the same arcs.
        end_s = start_s + min(natural_s // 16 * 16, _LONGEST_ARC_S)
        end_s = min([end_s, *self.breaks_s[self.breaks_s > start_s][:1].tolist()])
        longest_s = _longest_in_air_s(self._orbit, self._state)
        while end_s - start_s > max(longest_s, _SHORTEST_ARC_S):
            end_s = (start_s + end_s) / 2
        with np.errstate(all="ignore"):
            while (
                states := _arc(self._orbit, thrusts, start_s, self._state, end_s - start_s)
            ) is None:
                if end_s - start_s < _SHORTEST_ARC_S:
                    self.end_s, self.has_reentered = start_s, True
                    return
                end_s = (start_s + end_s) / 2
        shares, series = _chebyshev()[:2]
        if len(low := np.flatnonzero(height_km(states[:, :3]) < REENTRY_KM)):
            self.end_s = start_s + (end_s - start_s) * float(shares[max(low[0] - 1, 0)])
            self.has_reentered = True
        self._series.append(series @ states)
        self._edges_s.append(end_s)
        self._state = states[-1].copy()

    def states(self, times_s: Floats) -> Floats:
        """Return the (N, 6) states at these times.

        A time outside the flight is moved to its edge.
        """
        self.reach(max(times_s.max(initial=self.start_s), self.start_s))
        if not self._series:
            return np.tile(self._state, (len(times_s), 1))
        times_s, edges_s = times_s.clip(self.start_s, self.end_s), np.array(self._edges_s)
        arcs = np.minimum(edges_s.searchsorted(times_s, "right"), len(self._series)) - 1
        x = 2 * (times_s - edges_s[arcs]) / (edges_s[arcs + 1] - edges_s[arcs]) - 1
        angles, states = np.arccos(x.clip(-1, 1)), np.empty((len(x), 6))
        for first in range(0, len(x), _POINTS_AT_ONCE):
            block = slice(first, first + _POINTS_AT_ONCE)
            used, which = np.unique(arcs[block], return_inverse=True)
            series = np.array([self._series[arc] for arc in used])[which]
            # T(n) at x is cos(n arccos x).
            terms = np.cos(angles[block, None] * np.arange(_DEGREE + 1))
            states[block] = np.einsum("nk,nkj->nj", terms, series)
        pole_rad = self._orbit.pole_rad
        return with_polar_motion(states, times_s, pole_rad) if pole_rad else states


@lru_cache(maxsize=FILE_OBJECTS)
def usable_s(orbit: StateVector) -> float:
    """Return for how long a state vector is used, in whole minutes.

    One without drag is used for as long as typical drag could not move a rise by `MOST_LEAD_S`.
    """
    conic = conic_of(np.array([orbit.state[:3]]), np.array([orbit.state[3:]]))
    low_km, high_km = conic.perigee_km - WGS84_RADIUS_KM, conic.apogee_km - WGS84_RADIUS_KM
    if orbit.drag_m2_kg or low_km[0] < REENTRY_KM:
        return FLIGHT_DAYS * DAY_S
    typical = DragOrbits(low_km, high_km, np.zeros(1), np.array([_TYPICAL_DRAG_M2_KG]))
    lasts_s = float(time_to_lead_s(typical, orbit.f107, MOST_LEAD_S)[0])
    return min(max(lasts_s // 60, 1) * 60, FLIGHT_DAYS * DAY_S)
