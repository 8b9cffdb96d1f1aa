"""State vectors as a `Motion`, and burns laid over any other."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from subpoint.core.constants import DAY_S, Flags, Floats, Indices
from subpoint.core.times import readable
from subpoint.motion.atmosphere import MEAN_F107
from subpoint.motion.elements import ElementSets
from subpoint.motion.flight import FLIGHT_DAYS, MOST_LEAD_S, REENTRY_KM, Flight
from subpoint.motion.kept_flights import flights_of
from subpoint.motion.osculating import orbit_axes
from subpoint.motion.own import Impulse, StateVector
from subpoint.motion.protocol import Failure, Motion, Selection
from subpoint.motion.sampled import SampledMotion, padded_breaks_s

_DRAG_M2_KG_PER_BSTAR = 12.741621


def _rows_of_each(satellites: Indices) -> Iterator[tuple[int, Indices]]:
    """Yield each distinct satellite, with the rows in which it stands."""
    for satellite in np.unique(satellites).tolist():
        yield satellite, np.flatnonzero(satellites == satellite)


def _end_s(flight: Flight, start_s: Floats, end_s: Floats) -> float:
    """Return the time at which a flight ends, integrating no further than these windows need."""
    flight.reach(end_s[start_s <= flight.end_s].max(initial=-np.inf))
    return flight.end_s


def _ending(flight: Flight, start_s: float, end_s: float) -> tuple[float, str] | None:
    """Return when and why a flight ends before a window does, if it does.

    No re-entry is sought for a window that begins past the flight's limit.
    """
    if start_s <= flight.limit_s:
        flight.reach(end_s)
        if flight.has_reentered and flight.end_s < end_s:
            time = readable(flight.end_s // 60 * 60)
            return flight.end_s, f"to about {time}, when it falls below {REENTRY_KM:g} km"
    if flight.limit_s < end_s:
        return flight.limit_s, _limit_text(flight)
    return None


def _limit_text(flight: Flight) -> str:
    """Say until when a state vector is followed, and why no further."""
    if flight.limit_s < flight.start_s + FLIGHT_DAYS * DAY_S:
        return (
            f"to {readable(flight.limit_s)}, after which drag could move a rise by over "
            f"{MOST_LEAD_S:g} s. Give it a mass and an area, and it is followed for {FLIGHT_DAYS} "
            "days"
        )
    return f"for at most {FLIGHT_DAYS} days, to {readable(flight.limit_s)}"


class Integrated(SampledMotion):
    def __init__(self, fleet: ElementSets, orbits: Sequence[StateVector]) -> None:
        super().__init__(fleet)
        self._flights = flights_of(orbits, while_usable=True)

    def raw_states_teme(self, satellites: Indices, times_s: Floats, with_velocity: bool) -> Floats:
        times_s = np.broadcast_to(times_s, (len(satellites), times_s.shape[1]))
        vectors = np.empty((6, *times_s.shape))
        for satellite, rows in _rows_of_each(satellites):
            states = self._flights[satellite].states(times_s[rows].ravel())
            vectors[:, rows] = states.T.reshape(6, len(rows), -1)
        return vectors if with_velocity else vectors[:3]

    def usable_span_s(
        self, start_s: Floats | float, end_s: Floats | float, indices: Selection = None
    ) -> tuple[Floats, Floats]:
        satellites = self.select(indices)
        first_s = np.full(len(satellites), start_s, float)
        last_s = np.full(len(satellites), end_s, float)
        for satellite, rows in _rows_of_each(satellites):
            flight = self._flights[satellite]
            last_s[rows] = np.minimum(last_s[rows], _end_s(flight, first_s[rows], last_s[rows]))
            first_s[rows] = np.maximum(first_s[rows], flight.start_s)
        return first_s, last_s

    def breaks_s(self, start_s: float, end_s: float, satellites: Indices) -> Floats:
        return padded_breaks_s([self._flights[n].breaks_s for n in satellites], start_s, end_s)

    def failures(self, start_s: float, end_s: float) -> list[Failure]:
        failures = []
        for satellite, flight in enumerate(self._flights):
            reason = f"its state vector is propagated from {readable(flight.start_s)}"
            if ending := _ending(flight, start_s, end_s):
                failures.append(Failure(satellite, ending[0], False, f"{reason} {ending[1]}"))
            elif flight.start_s > start_s + 0.05:
                reason += f" on, {_limit_text(flight)}"
                failures.append(Failure(satellite, flight.start_s, True, reason))
        return failures


class Burnt(SampledMotion):
    """The motion of a source with burns laid over it, of which only the effect is integrated.

    Two flights leave the first burn, one with the burns and one without. The source's difference
    from the second, in the orbit's own axes, is added to the first. So a burn of nothing changes
    nothing, although SGP4 and the integrator part by kilometres a day.
    """

    def __init__(
        self, fleet: ElementSets, base: Motion, burns: Sequence[Sequence[Impulse]]
    ) -> None:
        super().__init__(fleet)
        self._base, self.has_gaps = base, base.has_gaps
        burnt, orbits = [], []
        for satellite, own in enumerate(burns):
            times_s = sorted(impulse.time_s for impulse in own)
            states = np.concatenate(base.states_teme(times_s, [satellite]), axis=-1)[0]
            for first in np.flatnonzero(~np.isnan(states[:, 0]))[:1].tolist():
                drag_m2_kg = max(float(fleet.rows["bstar"][satellite]), 0) * _DRAG_M2_KG_PER_BSTAR
                coast = StateVector(
                    times_s[first], tuple(states[first].tolist()), drag_m2_kg, MEAN_F107
                )
                burnt.append(satellite)
                orbits += [replace(coast, burns=tuple(own)), coast]
        flights = flights_of(orbits, while_usable=False)
        self._flights = dict(zip(burnt, zip(flights[::2], flights[1::2], strict=True), strict=True))

    def raw_states_teme(self, satellites: Indices, times_s: Floats, with_velocity: bool) -> Floats:
        times_s = np.broadcast_to(times_s, (len(satellites), times_s.shape[1]))
        vectors = self._base.raw_states_teme(satellites, times_s, True)
        for satellite, (burning, coasting) in self._flights.items():
            after = (satellites == satellite)[:, None] & (times_s >= burning.start_s)
            if after.any():
                burnt, coast = burning.states(times_s[after]), coasting.states(times_s[after])
                old_axes, new_axes = (orbit_axes(s[:, :3], s[:, 3:]) for s in (coast, burnt))
                apart = (vectors[:, after].T - coast).reshape(-1, 2, 3) @ old_axes.swapaxes(1, 2)
                vectors[:, after] = (burnt + (apart @ new_axes).reshape(-1, 6)).T
        return vectors if with_velocity else vectors[:3]

    def usable_span_s(
        self, start_s: Floats | float, end_s: Floats | float, indices: Selection = None
    ) -> tuple[Floats, Floats]:
        satellites = self.select(indices)
        first_s, last_s = self._base.usable_span_s(start_s, end_s, satellites)
        for satellite, rows in _rows_of_each(satellites):
            for flight in self._flights.get(satellite, ()):
                last_s[rows] = np.minimum(last_s[rows], _end_s(flight, first_s[rows], last_s[rows]))
        return first_s, last_s

    def is_in_gap(self, satellites: Indices, times_s: Floats) -> Flags:
        return self._base.is_in_gap(satellites, times_s)

    def breaks_s(self, start_s: float, end_s: float, satellites: Indices) -> Floats:
        base_s = self._base.breaks_s(start_s, end_s, satellites)
        rows_s = [
            np.union1d(row_s, self._flights[n][0].breaks_s) if n in self._flights else row_s
            for n, row_s in zip(satellites.tolist(), base_s, strict=True)
        ]
        return padded_breaks_s(rows_s, start_s, end_s)

    def failures(self, start_s: float, end_s: float) -> list[Failure]:
        failures = {failure.satellite: failure for failure in self._base.failures(start_s, end_s)}
        last_s = self._base.usable_span_s(start_s, end_s)[1]
        for satellite, flights in self._flights.items():
            endings = (_ending(flight, start_s, float(last_s[satellite])) for flight in flights)
            if ending := min(filter(None, endings), default=None):
                reason = f"it is followed from its burn {ending[1]}"
                failures[satellite] = Failure(satellite, ending[0], False, reason)
        return sorted(failures.values())
