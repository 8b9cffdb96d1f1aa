"""The arguments that say who is to be served, and through what."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Any, Literal

from subpoint.analysis.coverage.target import (
    RegionText,
    Target,
    TargetParameters,
    grid_argument,
    places_argument,
    region_argument,
    target_of,
)
from subpoint.analysis.places import Places
from subpoint.analysis.study import FleetWindow, Study
from subpoint.core.arguments import argument
from subpoint.core.values import Frozen, MaskDeg, Seconds, validated
from subpoint.core.wording import named_or_counted
from subpoint.geometry.accesses import Points
from subpoint.geometry.footprint import AccessConstraints
from subpoint.scene.gateway import Gateway, sites_of
from subpoint.scene.known_fleets import published_user_mask_deg
from subpoint.scene.lookup import find_satellites
from subpoint.scene.scene import Scene

SERVICE_SECTION = "Service to users"


_of_users = partial(argument, section=SERVICE_SECTION)


def through_argument(section: str | None = None) -> Any:
    """Declare the optional field that chooses between a bent pipe and crosslinks."""
    return argument(
        None,
        description="A bent pipe, or over crosslinks too.",
        otherwise="as each constellation states",
        choices={
            "gateways": "Bent pipe",
            "links": "Crosslinks, inter satellite links, isl, laser",
        },
        section=section,
    )


Through = Literal["gateways", "links"]


class Users(Frozen):
    places: Places | None = places_argument(SERVICE_SECTION)
    region: RegionText | None = region_argument(SERVICE_SECTION)
    through: Through | None = through_argument(SERVICE_SECTION)
    user_mask_deg: MaskDeg = _of_users(
        25,
        "Users' mask",
        description="Left out, it is the published one of a known fleet.",
        synonyms="user mask, terminal mask, user elevation",
    )
    grid_deg: float | None = grid_argument(SERVICE_SECTION)
    step_s: Seconds = _of_users(60, ge=0.1, le=86_400, synonyms="step, sample")
    least_rate_percent: float = _of_users(
        1,
        ge=0,
        le=100,
        description="A gateway that rain or a what-if leaves less of its rate serves nobody.",
    )

    def target(self, study: Study, world_deg: float) -> Target:
        """Build the users' target. A user at a gateway has a user's mask, and not its horizon."""
        area = validated(
            TargetParameters, self.model_dump(include={"places", "region", "grid_deg"})
        )
        found = target_of(
            replace(study, mask_deg=self.user_mask_deg, gateway_ids=None), area, world_deg
        )
        return self.at(found.places) if found.places else found

    def at(self, places: list[Gateway]) -> Target:
        """Return the places as a target, with the users' mask instead of their own limits."""
        users = [
            place.model_copy(update={"mask_deg": self.user_mask_deg, "horizon": ()})
            for place in places
        ]
        name = named_or_counted([place.name for place in places], "place")
        return Target(name, Points(sites_of(users)), AccessConstraints(self.user_mask_deg), users)


def mask_of_the_fleet(
    scene: Scene, given: Mapping[str, Any], start: datetime | None = None
) -> dict[str, Any]:
    """Return the users' mask as an argument, if one is published for the chosen satellites."""
    typed = validated(FleetWindow, {"satellites": given.get("satellites")}).satellites
    chosen = Study(
        scene, 0, 0, satellite_ids=frozenset(find_satellites(scene, typed or ())) or None
    )
    mask_deg = published_user_mask_deg(chosen.fleet.names)
    return {} if mask_deg is None else {"user_mask_deg": mask_deg}
