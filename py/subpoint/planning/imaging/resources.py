"""What images draw from each satellite's battery and recorder."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from subpoint.core.constants import Floats, Indices
from subpoint.core.reservoir import Flows, Reservoir
from subpoint.planning.imaging.conflicts import SlewRule
from subpoint.planning.imaging.windows import Obstacle


class Resource(NamedTuple):
    """A battery or a recorder, with all that is fixed already in `base`."""

    kind: Obstacle
    base: Reservoir
    imaging_rate: float
    slewing_rate: float
    reserve: float = 0.0
    """The capacity that plans leave unused, but that a bound must allow for."""

    def use(self, imaging_s: Floats, slewing_s: Floats | float) -> Floats:
        """Return the least that images add to the level, however they are timed."""
        drawn = self.imaging_rate * imaging_s + self.slewing_rate * slewing_s
        return np.asarray(drawn * self.base.draining_factor)


class Overflow(NamedTuple):
    """A span in which a satellite's images draw more of a resource than it has."""

    resource: Resource
    start_s: float
    end_s: float


@dataclass(frozen=True, eq=False)
class Resources:
    rule: SlewRule
    origin_s: float
    """The Unix time from which the candidates' times count."""
    by_satellite: Mapping[int, list[Resource]]

    def times_s(self, rows: Indices | slice) -> tuple[Floats, Floats]:
        """Return the starts and ends of some candidates, in Unix seconds."""
        candidates = self.rule.candidates
        return (
            self.origin_s + candidates.start_ms[rows] / 1000,
            self.origin_s + candidates.end_ms[rows] / 1000,
        )

    def slews_s(self, satellite: int, sequence: Indices) -> Floats:
        """Return the seconds that a satellite needs to slew to each image of a sequence."""
        return self.rule.agility.slew_s(satellite, self.rule.pointing.turns_deg(sequence))

    def loaded(self, satellite: int, sequence: Indices) -> Iterator[tuple[Resource, Reservoir]]:
        """Yield each of a satellite's resources, with its level under this sequence of images."""
        start_s, end_s = self.times_s(sequence)
        for resource in self.by_satellite.get(satellite, ()):
            flows = Flows.of(start_s, end_s, resource.imaging_rate)
            if resource.slewing_rate:
                turning_s = start_s - self.slews_s(satellite, sequence)
                flows = Flows.joined(flows, Flows.of(turning_s, start_s, resource.slewing_rate))
            yield resource, resource.base.plus(flows)

    def overflows(self, satellite: int, sequence: Indices) -> Iterator[Overflow]:
        for resource, reservoir in self.loaded(satellite, sequence):
            for start_s, end_s in reservoir.overflows(resource.base):
                yield Overflow(resource, start_s, end_s)
