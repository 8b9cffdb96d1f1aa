"""Plans a scene's images around its contacts. Each analysis that speaks of images starts here."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from itertools import compress

import numpy as np

from subpoint.analysis.declaration import Runtime
from subpoint.analysis.imaging.parameters import ImagingRules
from subpoint.analysis.imaging.questions import require_payloads, require_storage
from subpoint.analysis.planning.parameters import PlanParameters
from subpoint.analysis.planning.problem import plan_study
from subpoint.analysis.study import Study
from subpoint.core.intervals import Interval, meets
from subpoint.core.reservoir import Flows, Reservoir
from subpoint.planning.imaging.downlink import ImageDownlink, downlinks_of
from subpoint.planning.imaging.planner import ImagingPlan, make_imaging_plan
from subpoint.planning.imaging.problem import ImagingRequest, build_imaging_problem
from subpoint.planning.imaging.resources import Resource
from subpoint.planning.imaging.validation import faults_of
from subpoint.planning.imaging.windows import Obstacle
from subpoint.planning.model.batteries import (
    batteries_of,
    image_loads,
    images_by_satellite,
    require_power,
    spans_by_satellite,
)
from subpoint.planning.model.downlinks import Downlinks
from subpoint.planning.planner import Plan
from subpoint.power.battery import Battery
from subpoint.scene.imaging import CommittedImage


@dataclass(frozen=True, eq=False)
class Mission:
    """What the satellites do in a window. The mappings are keyed by a satellite's index."""

    study: Study
    contacts: Plan | None
    """The contact plan, which is made only if images fill a recorder."""
    transmitting: Mapping[int, Sequence[Interval]]
    batteries: Mapping[int, Battery]
    downlinks: Mapping[int, ImageDownlink]
    fixed: Sequence[CommittedImage]
    """The committed images that lie outside the plan, in time or by their satellite."""
    imaging: ImagingPlan | None = None

    @cached_property
    def planned(self) -> list[CommittedImage]:
        return self.imaging.images() if self.imaging else []

    @cached_property
    def images(self) -> Mapping[int, Sequence[CommittedImage]]:
        return images_by_satellite(self.study, [*self.fixed, *self.planned])

    def loads(self, satellite: int) -> Flows:
        """Return what a satellite's images and contacts draw, in watts above its idle load."""
        battery = self.batteries[satellite]
        return Flows.joined(
            image_loads(battery, self.images.get(satellite, ())),
            battery.transmitting(self.transmitting.get(satellite, ())),
        )

    def discharge(self, satellite: int) -> Reservoir:
        return self.batteries[satellite].idle.plus(self.loads(satellite))


def fills_with_images(study: Study, generation_mbps: float | None = None) -> list[int]:
    """List the satellites whose recorders are filled by images."""
    profiles = study.profiles if study.scene.targets else []
    return [n for n, profile in enumerate(profiles) if profile.image_mbps(generation_mbps)]


async def plan_mission(
    study: Study,
    parameters: PlanParameters,
    runtime: Runtime,
    tool: str,
    contacts: Plan | None = None,
) -> Mission:
    """Plan the images, if the scene has targets and payloads, within what the contacts leave.

    `tool` names the analysis for the offers of any question, and it may have planned the contacts.
    """
    scene, payloads = study.scene, [profile.payload for profile in study.profiles]
    rules = parameters if isinstance(parameters, ImagingRules) else ImagingRules()
    imagers = [n for n, payload in enumerate(payloads) if payload and scene.targets]
    require_payloads(study, imagers, rules, tool)
    require_power(study, range(len(payloads)))
    require_power(study, imagers, "imaging_w", "slew_w")
    recording = fills_with_images(study, getattr(parameters, "generation_mbps", None))
    require_storage(study, recording, getattr(parameters, "storage_gb", None))
    if recording and study.gateways:
        own_ids = frozenset(study.fleet.ids[recording].tolist())
        # This asks for the rate of any link of theirs that states none.
        Downlinks(replace(study, satellite_ids=own_ids), {}, {}, needs_rates=True)
        contacts = contacts or await plan_study(study, parameters, runtime.part(0, 0.3), tool)

    if contacts:
        network = contacts.problem.network
        batteries = network.batteries
        transmitting = spans_by_satellite(study, network.others_contacts)
        for contact in contacts.contacts:
            transmitting.setdefault(contact.satellite, []).append(contact[:2])
    else:
        batteries = await batteries_of(study, runtime.progress.part(0, 0.05, "Finding eclipses"))
        booked = scene.committed.booked
        timely = [c for c in booked if c.overlaps(*study.window_s)]
        transmitting = spans_by_satellite(study, timely)
        require_power(study, transmitting, "transmit_w")
    scope = open_to_change(study, parameters.as_of)
    fixed, committed = _committed_images(scope, is_planned=bool(imagers))
    downlinks = downlinks_of(study, recording, contacts, dict(parameters))
    mission = Mission(study, contacts, transmitting, batteries, downlinks, fixed)
    if not (imagers and scene.targets):
        return mission
    request = ImagingRequest(
        scope, scene.targets, payloads, rules.step_s, rules.duration_s, fixed, committed
    )
    resources = {n: own for n in imagers if (own := _resources(mission, n))}
    progress = runtime.progress.part(0.3 if contacts else 0.05, 1)
    problem = await build_imaging_problem(request, resources, progress.part(0, 0.25))
    planned = replace(mission, imaging=await make_imaging_plan(problem, progress.part(0.25, 1)))
    if faults := [*faults_of(request, planned.planned), *_overdrawn(mission, planned)]:
        raise RuntimeError(f"The imaging plan fails its check: {' '.join(faults[:3])}")
    return planned


def _overdrawn(before: Mission, after: Mission) -> Iterator[str]:
    """Yield each battery or recorder that the published images take past its limit."""
    for satellite, images in images_by_satellite(after.study, after.planned).items():
        name = after.study.fleet.names[satellite]
        if battery := after.batteries.get(satellite):
            limit_wh = max(battery.power.usable_wh, before.discharge(satellite).levels.max())
            if after.discharge(satellite).levels.max() > limit_wh * (1 + 1e-6):
                yield f"The battery of {name} is overdrawn."
        if downlink := after.downlinks.get(satellite):
            is_stored = downlink.deliveries(own := after.images[satellite])[0]
            if not set(images) <= set(compress(own, is_stored)):
                yield f"The recorder of {name} overflows."


def open_to_change(study: Study, as_of: datetime | None) -> Study:
    """Return the part of the window in which committed images may still change."""
    told_s = as_of.timestamp() if as_of and study.scene.images else -math.inf
    return (
        replace(study, start_s=math.ceil(told_s)) if study.start_s < told_s < study.end_s else study
    )


def _committed_images(
    study: Study, is_planned: bool
) -> tuple[list[CommittedImage], list[CommittedImage]]:
    """Part the committed images into those that stand and those that this plan decides.

    One that meets its satellite's outage does not stand, so its target is planned again.
    """
    downtime, fixed, decided = study.scene.system.satellite_downtime, [], []
    for image in study.scene.images:
        is_within = study.start_s <= image.start_s and image.end_s <= study.end_s
        down = downtime.get(image.satellite_id, ())
        if is_planned and is_within and image.satellite_id in study.fleet.index_of:
            decided.append(image)
        elif not meets(down, *image.span_s):
            fixed.append(image)
    return fixed, decided


def _resources(mission: Mission, satellite: int) -> list[Resource]:
    """List a satellite's battery and recorder, as far as it has them, with the fixed loads."""
    found = []
    if battery := mission.batteries.get(satellite):
        draws_w = battery.power.imaging_w or 0, battery.power.slew_w or 0
        base = mission.discharge(satellite)
        found.append(Resource(Obstacle.BATTERY, base, *draws_w, battery.reserve_wh))
    if downlink := mission.downlinks.get(satellite):
        spans_s = np.array([image.span_s for image in mission.images.get(satellite, ())])
        start_s, end_s = spans_s.reshape(-1, 2).T
        base = downlink.reservoir.plus(Flows.of(start_s, end_s, downlink.image_mbps))
        found.append(Resource(Obstacle.RECORDER, base, downlink.image_mbps, 0))
    return found
