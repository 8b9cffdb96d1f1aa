"""`Motion`: all that the searches and analyses may know about how satellites move."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from subpoint.core.constants import EARTH_RADIUS_KM, Flags, Floats, Indices, Int64s
from subpoint.motion.frames import teme_to_ecef

Selection = NDArray[np.integer[Any]] | Sequence[int] | None
"""A selection is the indices of some satellites, or None for all."""


class MeanOrbits(NamedTuple):
    """Each satellite's nominal orbit, which serves for display and for estimates of work."""

    epoch_s: Floats
    period_s: Floats
    """This is the period as the orbit's source states it."""
    mean_motion_rad_s: Floats
    axis_km: Floats
    """The semi-major axis, which is NaN where the source describes no orbit."""
    eccentricity: Floats
    inclination_deg: Floats

    @property
    def altitude_km(self) -> Floats:
        return self.axis_km - EARTH_RADIUS_KM


class OrbitBounds(NamedTuple):
    """Bounds on the mean orbits over a span, without margins for short-period terms."""

    shortest_period_s: Floats
    least_radius_km: Floats
    greatest_radius_km: Floats

    @property
    def eccentricity(self) -> Floats:
        low_km, high_km = self.least_radius_km, self.greatest_radius_km
        return (high_km - low_km) / (high_km + low_km)


class Failure(NamedTuple):
    """A satellite that is unusable from `time_s` on, or else before it."""

    satellite: int
    time_s: float
    is_before: bool
    reason: str


class Motion(Protocol):
    """The motion of satellites, addressed by index, at Unix seconds in UTC.

    Each satellite may have its own kind of source. A source subclasses this and gives the abstract
    methods. Callers use the others, which give NaN outside a satellite's usable span and never ask
    the source for a state there.
    """

    ids: Int64s
    has_gaps: bool = False

    @abstractmethod
    def raw_states_teme(self, satellites: Indices, times_s: Floats, with_velocity: bool) -> Floats:
        """Return positions in km, and velocities in km/s if asked, as (3 or 6, N, T).

        Times are (N or 1, T). They must lie in the usable span, or within `overrun_s` of it.
        """

    @abstractmethod
    def usable_span_s(
        self, start_s: Floats | float, end_s: Floats | float, indices: Selection = None
    ) -> tuple[Floats, Floats]:
        """Return the part of a window in which each satellite is usable.

        If there is none, the span ends before it starts.
        """

    @abstractmethod
    def failures(self, start_s: float, end_s: float) -> list[Failure]:
        """List the satellites that are unusable for some or all of a window, with the reasons."""

    @abstractmethod
    def mean_orbits(self, indices: Selection = None) -> MeanOrbits:
        """Return the mean size, shape and inclination of the selected satellites' orbits."""

    @abstractmethod
    def bounds(self, satellites: Indices, first_s: Floats, last_s: Floats) -> OrbitBounds:
        """Return bounds on each satellite's orbit over its own span, across any breaks in it."""

    @abstractmethod
    def mean_angles_rad(self, satellites: Indices, time_s: float) -> Floats:
        """Return the mean node and argument of latitude, with shape (2, N)."""

    def breaks_s(self, start_s: float, end_s: float, satellites: Indices) -> Floats:
        """Return the times, after `start_s` and up to `end_s`, at which each state jumps.

        A burn or a segment's edge makes such a break, at which the later state holds. The times are
        (N, K), rising along each row and padded with infinity.
        """
        return np.zeros((len(satellites), 0))

    def is_in_gap(self, satellites: Indices, times_s: Floats) -> Flags:
        """Tell, as (N, T), which of the times (N or 1, T) lie between two breaks with no state.

        It is asked only if `has_gaps` is true.
        """
        return np.zeros((len(satellites), times_s.shape[1]), bool)

    def overrun_s(self, satellites: Indices) -> Floats:
        """Return how many seconds past its usable span each satellite may be sampled."""
        return np.zeros(len(satellites))

    def relative_cost(self, satellites: Indices) -> Indices:
        """Return the cost of each satellite's state, from 1.

        Searches batch satellites of one cost.
        """
        return np.ones(len(satellites), np.intp)

    def raw_positions_km(
        self, satellites: Indices, times_s: Floats, *, earth_fixed: bool
    ) -> Floats:
        """Return positions (3, N, T) at times (N, T), under the condition of `raw_states_teme`."""
        teme_km = self.raw_states_teme(satellites, times_s, False)
        if not earth_fixed:
            return teme_km
        return np.moveaxis(teme_to_ecef(np.moveaxis(teme_km, 0, -1), times_s), -1, 0)

    def __len__(self) -> int:
        return len(self.ids)

    def select(self, indices: Selection) -> Indices:
        return np.arange(len(self)) if indices is None else np.asarray(indices, np.intp)

    def gaps_s(self, first_s: Floats, last_s: Floats) -> Floats:
        """Return how much of each satellite's usable span lies in gaps."""
        everyone, is_usable = self.select(None), first_s < last_s
        if not (self.has_gaps and is_usable.any()):
            return np.zeros(len(self))
        breaks_s = self.breaks_s(first_s[is_usable].min(), last_s[is_usable].max(), everyone)
        edges_s = breaks_s.clip(first_s[:, None], last_s[:, None])
        is_gap = self.is_in_gap(everyone, (edges_s[:, 1:] + edges_s[:, :-1]) / 2)
        return np.asarray((np.diff(edges_s) * is_gap).sum(axis=1))

    def clamped_s(self, times_s: Floats, satellites: Indices) -> Floats:
        """Move each satellite's time, at most a second outside what may be sampled, to its edge."""
        first_s, last_s = self.usable_span_s(times_s - 1, times_s + 1, satellites)
        overrun_s = self.overrun_s(satellites)
        return times_s.clip(first_s - overrun_s, last_s + overrun_s)

    def states_teme(self, times_s: ArrayLike, indices: Selection = None) -> tuple[Floats, Floats]:
        """Return positions in km and velocities in km/s, each with shape (N, T, 3)."""
        vectors = self._checked(self.select(indices), np.reshape(times_s, (1, -1)), True)
        return vectors[..., :3], vectors[..., 3:]

    def positions_teme_km(self, times_s: ArrayLike, indices: Selection = None) -> Floats:
        """Return the positions of the satellites at all the times, with shape (N, T, 3)."""
        return self._checked(self.select(indices), np.reshape(times_s, (1, -1)), False)

    def paired_states_teme(self, times_s: ArrayLike, indices: Selection) -> tuple[Floats, Floats]:
        """Return the position and velocity of satellite `indices[i]` at `times_s[i]`."""
        vectors = self._checked(self.select(indices), np.reshape(times_s, (-1, 1)), True)
        return vectors[:, 0, :3], vectors[:, 0, 3:]

    def paired_positions_teme_km(self, times_s: ArrayLike, indices: Selection) -> Floats:
        """Return the position of satellite `indices[i]` at `times_s[i]`, with shape (N, 3)."""
        return self._checked(self.select(indices), np.reshape(times_s, (-1, 1)), False)[:, 0]

    def _checked(self, satellites: Indices, times_s: Floats, with_velocity: bool) -> Floats:
        """Return positions or states that are NaN outside each satellite's usable span."""
        shape = 6 if with_velocity else 3, len(satellites), times_s.shape[1]
        if 0 in shape:
            return np.moveaxis(np.empty(shape), 0, -1)
        first_s, last_s = self.usable_span_s(times_s.min(axis=1), times_s.max(axis=1), satellites)
        is_outside = (times_s < first_s[:, None]) | (times_s > last_s[:, None])
        if self.has_gaps:
            is_outside |= self.is_in_gap(satellites, times_s)
        if not is_outside.any():
            return np.moveaxis(self.raw_states_teme(satellites, times_s, with_velocity), 0, -1)
        rows, vectors = np.flatnonzero(first_s <= last_s), np.empty(shape)
        inside_s = times_s.clip(first_s[:, None], last_s[:, None])[rows]
        vectors[:, rows] = self.raw_states_teme(satellites[rows], inside_s, with_velocity)
        vectors[:, is_outside] = np.nan
        return np.moveaxis(vectors, 0, -1)
