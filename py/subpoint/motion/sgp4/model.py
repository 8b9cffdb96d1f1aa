"""SGP4 on arrays, as in Vallado and others, "Revisiting Spacetrack Report #3" (2006).

Like the reference code, it judges each instant alone. `Propagator` adds when an object has failed.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from subpoint.core import kernels
from subpoint.core.arrays import rows_as_columns
from subpoint.core.constants import Flags, Floats, Indices
from subpoint.motion.sgp4.deep_space import DeepSpace
from subpoint.motion.sgp4.periodic import State, osculating_state
from subpoint.motion.sgp4.secular import (
    DEEP_SPACE_PERIOD_MIN,
    MeanElements,
    Terms,
    initial_terms,
    near_earth_elements,
)

# Arrays of this many states stay in the processor's cache.
_BLOCK_STATES = 8192
# In Earth radii. Further out the Sun, not the Earth, holds a satellite.
_WIDEST_ORBIT = 300


class Sgp4:
    """SGP4 for many satellites. Methods take indices (N,) and minutes from each epoch (N, T)."""

    def __init__(self, rows: NDArray[np.void]) -> None:
        with np.errstate(all="ignore"):
            terms = initial_terms(rows)
            self._table = np.stack(terms, axis=1)
            self.is_sound: Flags = np.isfinite(self._table).all(axis=1) & (
                terms.axis < _WIDEST_ORBIT
            )
            self.is_deep: Flags = self.is_sound & (
                2 * np.pi / terms.motion >= DEEP_SPACE_PERIOD_MIN
            )
            self.period_min: Floats = 2 * np.pi / terms.motion
        self.axis: Floats = terms.axis
        self._deep_place = np.cumsum(self.is_deep) - 1
        self._deep = DeepSpace(rows[self.is_deep])

    def terms(self, satellites: Indices) -> Terms:
        return Terms(*rows_as_columns(self._table, satellites)[:, :, None])

    def vectors(
        self, satellites: Indices, t: Floats, with_velocity: bool, turn_rad: Floats | None = None
    ) -> Floats:
        """Return positions, and perhaps velocities, as (3 or 6, N, T) in TEME plus `turn_rad`."""
        vectors = np.empty((6 if with_velocity else 3, *t.shape))
        with np.errstate(all="ignore"):
            for rows, columns, deep in self._blocks(satellites, t.shape[1]):
                turn = None if turn_rad is None else turn_rad[rows, columns]
                block = satellites[rows], t[rows, columns], with_velocity, turn
                if kernels.HAS_KERNELS and not deep:
                    vectors[:, rows, columns] = self._vectors_by_kernel(*block)
                else:
                    vectors[:, rows, columns] = self._vectors_by_numpy(*block, deep)
        return vectors

    def _vectors_by_numpy(
        self, satellites: Indices, t: Floats, with_velocity: bool, turn: Floats | None, deep: bool
    ) -> Floats:
        """Return SGP4's vectors (3 or 6, N, T) for a block that is all near-Earth or all `deep`."""
        mean = self._mean(satellites, t, deep)
        if turn is not None:
            mean = mean._replace(node=mean.node - turn)
        state = _state(mean, deep, with_velocity)
        if state.velocity_km_s is None:
            return state.position_km
        return np.concatenate([state.position_km, state.velocity_km_s])

    def _vectors_by_kernel(
        self, satellites: Indices, t: Floats, with_velocity: bool, turn: Floats | None
    ) -> Floats:
        """Return SGP4's vectors (3 or 6, N, T) for a block of near-Earth orbits, by a kernel."""
        vectors = np.empty((6 if with_velocity else 3, *t.shape))
        kernels.call(
            "nearEarthVectors",
            self._table.take(satellites, axis=0),
            np.ascontiguousarray(t, float),
            np.zeros(t.shape) if turn is None else np.ascontiguousarray(turn, float),
            *t.shape,
            with_velocity,
            np.empty((t.shape[1], 9)),
            vectors,
        )
        return vectors

    def error_codes(self, satellites: Indices, t: Floats) -> Indices:
        """Return the reference code's errors: 0 for none, 1 to 4 for bad elements, 6 for decay."""
        codes = np.zeros(t.shape, np.intp)
        with np.errstate(all="ignore"):
            for rows, columns, deep in self._blocks(satellites, t.shape[1]):
                chosen, minutes = satellites[rows], t[rows, columns]
                mean = self._mean(chosen, minutes, deep)
                state = _state(mean, deep, with_velocity=False)
                e = mean.eccentricity
                if deep:
                    place = self._deep_place[chosen]
                    e = self._deep.eccentricities(place, self.terms(chosen), minutes)[0]
                faults = [
                    np.isnan(mean.axis),
                    (e >= 1) | (e < -0.001),
                    deep & ((mean.eccentricity < 0) | (mean.eccentricity > 1)),
                    ~(state.latus >= 0),
                    state.radius < 1,
                ]
                codes[rows, columns] = np.select(faults, [2, 1, 3, 4, 6], 0)
        return codes

    def eccentricity_range(self, satellites: Indices, k: Terms, t: Floats) -> tuple[Floats, Floats]:
        """Return the least and greatest mean eccentricity in the revolution around each time."""
        middle = k.eccentricity - k.rounding_0 - k.rounding_1 * t
        least, greatest = middle - np.abs(k.rounding_swing), middle + np.abs(k.rounding_swing)
        deep = np.flatnonzero(self.is_deep[satellites])
        if len(deep):
            chosen = satellites[deep]
            mean, pulled = self._deep.eccentricities(
                self._deep_place[chosen], self.terms(chosen), t[deep]
            )
            least[deep], greatest[deep] = mean, pulled
        return least, greatest

    def minutes_to_perigee(self, satellites: Indices, t: Floats, direction: int) -> Floats:
        """Return the minutes from each time to a deep-space satellite's next or last perigee."""
        with np.errstate(all="ignore"):
            anomaly = np.nan_to_num(self._mean(satellites, t, deep=True).anomaly)
        return (-direction * anomaly) % (2 * np.pi) / self.terms(satellites).motion

    def mean_angles(self, satellites: Indices, t: Floats) -> Floats:
        """Return the mean node and argument of latitude in radians, (2, N), at minutes (N,)."""
        angles = np.empty((2, len(satellites)))
        with np.errstate(all="ignore"):
            for rows, _, deep in self._blocks(satellites, 1):
                mean = self._mean(satellites[rows], t[rows, None], deep)
                angles[:, rows] = mean.node[:, 0], (mean.perigee + mean.anomaly)[:, 0]
        return angles

    def _mean(self, satellites: Indices, t: Floats, deep: bool) -> MeanElements:
        if deep:
            return self._deep.elements(self._deep_place[satellites], self.terms(satellites), t)
        return near_earth_elements(self.terms(satellites), t)

    def _blocks(self, satellites: Indices, times: int) -> Iterator[tuple[Indices, slice, bool]]:
        """Divide satellites and times into blocks of a handy size, with deep space apart."""
        per_block = max(1, _BLOCK_STATES // max(times, 1))
        for deep in (False, True):
            rows = np.flatnonzero(self.is_deep[satellites] == deep)
            for first in range(0, len(rows), per_block):
                for column in range(0, times, _BLOCK_STATES):
                    yield (
                        rows[first : first + per_block],
                        slice(column, column + _BLOCK_STATES),
                        deep,
                    )


def _state(mean: MeanElements, deep: bool, with_velocity: bool) -> State:
    """Turn mean elements into a state, with SGP4's floor on a near orbit's eccentricity."""
    if not deep:
        mean = mean._replace(eccentricity=np.maximum(mean.eccentricity, 1e-6))
    return osculating_state(mean, with_velocity)
