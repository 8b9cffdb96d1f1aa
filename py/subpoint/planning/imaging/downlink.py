"""How a contact plan empties a recorder that images fill, and when each image is on the ground."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from subpoint.core.constants import Flags, Floats
from subpoint.core.reservoir import Reservoir
from subpoint.planning.model.network import MEGABITS_IN_GB, Contact, Network
from subpoint.planning.model.recorder import Phase, Recorder
from subpoint.planning.planner import Plan
from subpoint.planning.solvers.most_data import by_satellite
from subpoint.scene.imaging import CommittedImage
from subpoint.scene.scope import Scope


@dataclass(frozen=True, eq=False)
class ImageDownlink:
    """One satellite's recorder and contacts, from the start of the plan that this continues."""

    origin_s: float
    phases: Sequence[Phase]
    image_mbps: float
    room_megabits: float
    initial_megabits: float

    def with_contacts(
        self, network: Network, satellite: int, own: Sequence[Contact]
    ) -> "ImageDownlink":
        """Return this recorder as the satellite's past contacts and then `own` would empty it."""
        origin_s = network.continuity.origin_s
        phases = [*network.past_phases(satellite), *network.phases(own, origin_s)]
        return replace(self, origin_s=origin_s, phases=phases)

    @cached_property
    def reservoir(self) -> Reservoir:
        """The recorder's level before any images, as a reservoir that the contacts drain."""
        ends_s, rates_mbps = np.array(self.phases, np.float64).T
        times_s = np.append(0, np.maximum.accumulate(ends_s))
        lasts = np.diff(times_s) > 0
        return Reservoir(
            self.origin_s + np.append(0, times_s[1:][lasts]),
            -rates_mbps[lasts],
            min(self.initial_megabits, self.room_megabits),
            self.room_megabits,
        )

    def recorder(self, images: Sequence[CommittedImage]) -> Recorder:
        """Simulate the recorder as these images fill it and the contacts empty it."""
        making_s = [
            (image.start_s - self.origin_s, image.end_s - self.origin_s) for image in images
        ]
        return Recorder.run(
            self.phases, self.image_mbps, self.room_megabits, self.initial_megabits, making_s
        )

    def deliveries(self, images: Sequence[CommittedImage]) -> tuple[Flags, Floats]:
        """Return which images are stored whole, and when each is on the ground, or else NaN."""
        start_s, end_s = np.array([image.span_s for image in images]).reshape(-1, 2).T
        stored, sent_s = self.recorder(images).fates(start_s - self.origin_s, end_s - self.origin_s)
        is_whole = stored > (end_s - start_s - 0.002) * self.image_mbps
        return is_whole, np.where(is_whole, self.origin_s + sent_s, np.nan)


def downlinks_of(
    scope: Scope, satellites: Sequence[int], plan: Plan | None, given: Mapping[str, Any]
) -> dict[int, ImageDownlink]:
    """Return the downlinks of these satellites, whose recorders only fill if there is no plan."""
    found, own = {}, by_satellite(plan.contacts) if plan else {}
    for satellite in satellites:
        profile = scope.scene.profile_of(int(scope.fleet.ids[satellite]))
        storage_gb = profile.own_or("storage_gb", given.get("storage_gb")) or math.inf
        found[satellite] = ImageDownlink(
            scope.start_s,
            [(scope.end_s - scope.start_s, 0)],
            profile.image_mbps() or 0,
            storage_gb * MEGABITS_IN_GB,
            given.get("initial_gb", 0) * MEGABITS_IN_GB,
        )
        if plan:
            contacts = own.get(satellite, ())
            found[satellite] = found[satellite].with_contacts(
                plan.problem.network, satellite, contacts
            )
    return found
