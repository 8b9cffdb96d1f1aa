"""A window of time and some of a scene's satellites and gateways, with what-ifs applied."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from subpoint.core.constants import DAY_S, Flags, Indices
from subpoint.core.intervals import Interval
from subpoint.core.limits import ANALYSIS_DAYS
from subpoint.core.progress import Progress
from subpoint.geometry.sites import Sites
from subpoint.motion.elements import ElementSets
from subpoint.motion.fleet import motion_of
from subpoint.motion.own import Ephemeris, StateVector
from subpoint.motion.protocol import Motion
from subpoint.scene.bookings import CommittedContact
from subpoint.scene.constellation import Constellation
from subpoint.scene.gateway import Gateway, sites_of
from subpoint.scene.profile import Profile
from subpoint.scene.scene import Scene

_INTEGRATED_S = 3 * 3600


@dataclass(frozen=True)
class Scope:
    scene: Scene
    start_s: float
    end_s: float
    mask_deg: float | None = None
    satellite_ids: frozenset[int] | None = None
    gateway_ids: frozenset[str] | None = None

    def on(self, scene: Scene) -> Self:
        """Return the same window and subjects in another scene, such as the baseline."""
        return replace(self, scene=scene)

    @property
    def window_s(self) -> Interval:
        return self.start_s, self.end_s

    @property
    def hours(self) -> float:
        return (self.end_s - self.start_s) / 3600

    def covers(self, contact: CommittedContact) -> bool:
        """Tell whether a contact lies within this window, and is one of these subjects'."""
        return (
            self.start_s <= contact.start_s
            and contact.end_s <= self.end_s
            and (self.satellite_ids is None or contact.satellite_id in self.satellite_ids)
            and (self.gateway_ids is None or contact.gateway in self.gateway_ids)
        )

    def step_count(self, step_s: float) -> int:
        """Count the steps that begin within the window."""
        return max(1, math.ceil(round((self.end_s - self.start_s) / step_s, 6)))

    @cached_property
    def fleet(self) -> ElementSets:
        """The scope's satellites, in order of id."""
        fleet = self.scene.system.fleet
        if self.satellite_ids is None:
            return fleet
        return fleet.take(np.isin(fleet.ids, sorted(self.satellite_ids)))

    @cached_property
    def constellation_of(self) -> Indices:
        """The index of each satellite's constellation in the scene."""
        system = self.scene.system
        return system.constellation_of[system.fleet.ids.searchsorted(self.fleet.ids)]

    @property
    def constellations(self) -> list[Constellation]:
        return [
            self.scene.constellations[index] for index in np.unique(self.constellation_of).tolist()
        ]

    @cached_property
    def profiles(self) -> list[Profile]:
        """The profile of each satellite, in the fleet's order."""
        return [self.scene.profile_of(number) for number in self.fleet.ids.tolist()]

    def profile_names(self, satellite_ids: Iterable[int]) -> list[str]:
        """Return what holds each one's profile: its constellation by name, or else its number."""
        apart = self.scene.own_profiles
        names = (
            str(number) if number in apart else self.scene.constellation_holding(number).name
            for number in satellite_ids
        )
        return list(dict.fromkeys(names))

    @cached_property
    def gateways(self) -> tuple[Gateway, ...]:
        """The scope's gateways, with the masks and antennas that are in force."""
        gateways = self.scene.system.gateways(self.mask_deg)
        return tuple(g for g in gateways if self.gateway_ids is None or g.id in self.gateway_ids)

    @property
    def gateway_labels(self) -> list[str]:
        return [self.scene.gateway_labels[gateway.id] for gateway in self.gateways]

    def may_use(self, satellite: Indices, site: Indices) -> Flags:
        """Return for each pair whether the satellite's constellation may use that gateway."""
        limits = [constellation.gateways for constellation in self.scene.constellations]
        if all(only is None for only in limits):
            return np.ones(len(satellite), bool)
        allowed = np.array(
            [[only is None or g.id in only for g in self.gateways] for only in limits], bool
        )
        return np.asarray(allowed[self.constellation_of[satellite], site])

    @cached_property
    def sites(self) -> Sites:
        return sites_of(self.gateways)

    @property
    def motion(self) -> Motion:
        return motion_of(self.fleet)

    async def integrate(self, progress: Progress) -> None:
        """Integrate the state vectors ahead of the searches, in steps that yield to the page."""
        for index, orbit in enumerate(self.fleet.own):
            if orbit is None or isinstance(orbit, Ephemeris):
                continue
            from_s = orbit.epoch_s if isinstance(orbit, StateVector) else min(orbit.burns).time_s
            limit_s = from_s + ANALYSIS_DAYS * DAY_S
            to_s = min(self.end_s, limit_s) if self.start_s <= limit_s else from_s
            for time_s in np.arange(from_s, to_s, _INTEGRATED_S).tolist():
                self.motion.usable_span_s(time_s, time_s, [index])
                await progress.advance(
                    (index + (time_s - from_s) / (to_s - from_s)) / len(self.fleet)
                )

    @cached_property
    def gateway_downtime(self) -> dict[int, list[Interval]]:
        """The outages of each gateway that has any, by its index into `gateways`."""
        return self.downtime_of(self.gateways)

    def downtime_of(self, places: Sequence[Gateway]) -> dict[int, list[Interval]]:
        downtime = map(self.scene.system.gateway_downtime, places)
        return {index: intervals for index, intervals in enumerate(downtime) if intervals}

    @cached_property
    def satellite_downtime(self) -> dict[int, list[Interval]]:
        """The outages of each satellite that has any, by its index into `fleet`."""
        return {
            self.fleet.index_of[satellite_id]: intervals
            for satellite_id, intervals in self.scene.system.satellite_downtime.items()
            if satellite_id in self.fleet.index_of
        }
