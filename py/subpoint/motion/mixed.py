"""A fleet with several kinds of orbit, as one `Motion`."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from subpoint.core.constants import Flags, Floats, Indices
from subpoint.motion.elements import ElementSets
from subpoint.motion.integrated import Burnt, Integrated
from subpoint.motion.own import Ephemeris, Manoeuvred, StateVector
from subpoint.motion.protocol import Failure, MeanOrbits, Motion, OrbitBounds, Selection
from subpoint.motion.sgp4.propagator import Propagator
from subpoint.motion.tabulated import Tabulated


def mixed_motion(fleet: ElementSets) -> Motion:
    """Return the `Motion` of any fleet, with each kind of orbit under its own propagator."""
    if not fleet.own:
        return Propagator(fleet)
    by_kind = defaultdict(list)
    for index, orbit in enumerate(fleet.own):
        by_kind[type(orbit)].append(index)
    if len(by_kind) > 1:
        members = [np.array(indices, np.intp) for indices in by_kind.values()]
        return Mixed(fleet, [mixed_motion(fleet.take(member)) for member in members], members)
    if ephemerides := [orbit for orbit in fleet.own if isinstance(orbit, Ephemeris)]:
        return Tabulated(fleet, ephemerides)
    if states := [orbit for orbit in fleet.own if isinstance(orbit, StateVector)]:
        return Integrated(fleet, states)
    burnt = [orbit for orbit in fleet.own if isinstance(orbit, Manoeuvred)]
    base = mixed_motion(replace(fleet, own=tuple(manoeuvred.base for manoeuvred in burnt)))
    return Burnt(fleet, base, [manoeuvred.burns for manoeuvred in burnt])


def _of_rows(values: Any, rows: Indices) -> Any:
    """Select rows of an argument that is given either for each satellite or once for all."""
    return values[rows] if np.ndim(values) and len(values) > 1 else values


class Mixed(Motion):
    def __init__(
        self, fleet: ElementSets, parts: Sequence[Motion], members: Sequence[Indices]
    ) -> None:
        self.ids, self._parts, self._members = fleet.ids, parts, members
        self.has_gaps = any(part.has_gaps for part in parts)
        self._part_of, self._place = np.zeros((2, len(fleet)), np.intp)
        for number, own in enumerate(members):
            self._part_of[own], self._place[own] = number, np.arange(len(own))

    def _split(self, satellites: Indices) -> Iterator[tuple[Motion, Indices, Indices]]:
        """Yield each part that has some of the satellites, with their indices there and here."""
        part_of = self._part_of[satellites]
        for number, part in enumerate(self._parts):
            rows = np.flatnonzero(part_of == number)
            if len(rows) or not len(satellites):
                yield part, self._place[satellites[rows]], rows

    def _gathered(
        self, satellites: Indices, ask: Callable[[Motion, Indices, Indices], ArrayLike]
    ) -> NDArray[Any]:
        """Ask each part and merge the answers, which have the satellites on their second axis."""
        answers = [
            (rows, np.asarray(ask(p, own, rows))) for p, own, rows in self._split(satellites)
        ]
        first = answers[0][1]
        if len(answers) == 1:
            return first
        whole = np.empty((len(first), len(satellites), *first.shape[2:]), first.dtype)
        for rows, answer in answers:
            whole[:, rows] = answer
        return whole

    def raw_states_teme(self, satellites: Indices, times_s: Floats, with_velocity: bool) -> Floats:
        def ask(part: Motion, own: Indices, rows: Indices) -> Floats:
            return part.raw_states_teme(own, _of_rows(times_s, rows), with_velocity)

        return self._gathered(satellites, ask)

    def raw_positions_km(
        self, satellites: Indices, times_s: Floats, *, earth_fixed: bool
    ) -> Floats:
        def ask(part: Motion, own: Indices, rows: Indices) -> Floats:
            return part.raw_positions_km(own, _of_rows(times_s, rows), earth_fixed=earth_fixed)

        return self._gathered(satellites, ask)

    def usable_span_s(
        self, start_s: Floats | float, end_s: Floats | float, indices: Selection = None
    ) -> tuple[Floats, Floats]:
        def ask(part: Motion, own: Indices, rows: Indices) -> tuple[Floats, Floats]:
            return part.usable_span_s(_of_rows(start_s, rows), _of_rows(end_s, rows), own)

        first_s, last_s = self._gathered(self.select(indices), ask)
        return first_s, last_s

    def failures(self, start_s: float, end_s: float) -> list[Failure]:
        return sorted(
            failure._replace(satellite=int(own[failure.satellite]))
            for part, own in zip(self._parts, self._members, strict=True)
            for failure in part.failures(start_s, end_s)
        )

    def mean_orbits(self, indices: Selection = None) -> MeanOrbits:
        return MeanOrbits(
            *self._gathered(self.select(indices), lambda part, own, _: part.mean_orbits(own))
        )

    def bounds(self, satellites: Indices, first_s: Floats, last_s: Floats) -> OrbitBounds:
        return OrbitBounds(
            *self._gathered(
                satellites, lambda part, own, rows: part.bounds(own, first_s[rows], last_s[rows])
            )
        )

    def mean_angles_rad(self, satellites: Indices, time_s: float) -> Floats:
        return self._gathered(satellites, lambda part, own, _: part.mean_angles_rad(own, time_s))

    def breaks_s(self, start_s: float, end_s: float, satellites: Indices) -> Floats:
        found = [
            (rows, p.breaks_s(start_s, end_s, own)) for p, own, rows in self._split(satellites)
        ]
        breaks_s = np.full(
            (len(satellites), max(breaks_s.shape[1] for _, breaks_s in found)), np.inf
        )
        for rows, own_s in found:
            breaks_s[rows, : own_s.shape[1]] = own_s
        return breaks_s

    def is_in_gap(self, satellites: Indices, times_s: Floats) -> Flags:
        found: Flags = self._gathered(
            satellites, lambda part, own, rows: [part.is_in_gap(own, _of_rows(times_s, rows))]
        )[0]
        return found

    def overrun_s(self, satellites: Indices) -> Floats:
        found: Floats = self._gathered(satellites, lambda part, own, _: [part.overrun_s(own)])[0]
        return found

    def relative_cost(self, satellites: Indices) -> Indices:
        found: Indices = self._gathered(satellites, lambda p, own, _: [p.relative_cost(own)])[0]
        return found
