"""The scene at one instant: where satellites are, what is in view, linked and down."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from subpoint.analysis.service.fleets import live_service
from subpoint.analysis.study import Study
from subpoint.core.constants import Flags, Floats, Indices
from subpoint.core.intervals import is_within
from subpoint.motion.frames import teme_to_ecef
from subpoint.scene.scene import Scene


@dataclass(frozen=True)
class Instant:
    """The scene at one instant, with indices into the study's fleet and gateways."""

    study: Study
    position_teme_km: Floats
    velocity_teme_km_s: Floats
    satellite_is_down: Flags
    gateway_is_down: Flags
    in_view: tuple[Indices, Indices]
    """Pairs of a working gateway and a working satellite above its mask."""
    links: list[tuple[int, int]]
    """Each working antenna takes the highest satellite that no other has taken."""

    @classmethod
    def of(cls, scene: Scene, time_s: float) -> "Instant":
        """Evaluate the scene at a time, linking free antennas to the highest satellites first."""
        study = Study(scene, time_s, time_s)
        position_km, velocity_km_s = (v[:, 0] for v in study.motion.states_teme([time_s]))
        satellite_is_down = np.zeros(len(study.fleet), bool)
        for index, downtime in study.satellite_downtime.items():
            satellite_is_down[index] = is_within(downtime, time_s)
        free = [scene.system.working_antennas(gateway, time_s) for gateway in study.gateways]
        gateway_is_down = np.array(free) == 0
        site, satellite, elevation_deg = study.sites.in_view(teme_to_ecef(position_km, time_s))
        works = ~gateway_is_down[site] & ~satellite_is_down[satellite]
        works &= study.may_use(satellite, site)
        site, satellite, elevation_deg = site[works], satellite[works], elevation_deg[works]
        links: dict[int, int] = {}
        unlinked = sum(free)
        order = np.argsort(-elevation_deg, kind="stable")
        for gateway, candidate in zip(site[order].tolist(), satellite[order].tolist(), strict=True):
            if free[gateway] and candidate not in links:
                free[gateway] -= 1
                links[candidate] = gateway
                if len(links) == unlinked:
                    break
        return cls(
            study,
            position_km,
            velocity_km_s,
            satellite_is_down,
            gateway_is_down,
            (site, satellite),
            [(gateway, linked) for linked, gateway in links.items()],
        )

    @property
    def time_s(self) -> float:
        return self.study.start_s

    @cached_property
    def service(self) -> tuple[float, Floats] | None:
        """The percentage of the Earth that is served and its map, if the fleet serves users."""
        return live_service(self.study.scene, self.time_s)

    def metrics(self) -> dict[str, float]:
        """Count the satellites and gateways that are in view, linked or down at this instant."""
        return {
            **({"service_percent": self.service[0]} if self.service else {}),
            "satellites": len(self.study.fleet),
            "in_view": len(np.unique(self.in_view[1])),
            "linked": len(self.links),
            "satellites_down": int(self.satellite_is_down.sum()),
            "satellites_unusable": int(np.isnan(self.position_teme_km[:, 0]).sum()),
            "gateways": len(self.study.gateways),
            "gateways_down": int(self.gateway_is_down.sum()),
        }
