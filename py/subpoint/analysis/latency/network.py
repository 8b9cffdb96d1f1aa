"""The network that a scene makes, followed through time."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from subpoint.analysis.latency.routing import NO_ROUTE, Graph, Route
from subpoint.analysis.study import Study
from subpoint.core.constants import Flags, Floats, Indices
from subpoint.core.intervals import blank_downtime
from subpoint.core.progress import Progress
from subpoint.core.wording import counted, shortened
from subpoint.geometry.planes import ALTITUDE_GAP_KM, LEAST_IN_PLANE, plus_grid
from subpoint.geometry.sampling import positions_ecef_km
from subpoint.geometry.sites import Sites
from subpoint.results.findings import Insight
from subpoint.scene.gateway import Gateway, sites_of
from subpoint.scene.planes import shells_of

_STATES_AT_ONCE = 400_000
_PAIRS_AT_ONCE = 200_000


def grid_links(study: Study, linked: Collection[str]) -> tuple[Indices, list[Insight]]:
    """Lay +Grid crosslinks in these constellations at the start, and report any guesses."""
    owner = study.constellation_of
    links, insights = [np.zeros((2, 0), np.intp)], []
    for index in np.unique(owner).tolist():
        constellation, members = study.scene.constellations[index], np.flatnonzero(owner == index)
        if constellation.name not in linked:
            continue
        shells = shells_of(constellation, study.motion, members, study.start_s)
        links.append(plus_grid(shells))
        if not constellation.design:
            planes = [plane for shell in shells for plane in shell]
            strays = len(members) - sum(len(plane.satellites) for plane in planes)
            text = (
                "Element sets name no links, so these are a guess: "
                f"{counted(len(shells), 'shell')} by inclination and altitude (split at gaps of "
                f"{ALTITUDE_GAP_KM:g} km), {counted(len(planes), 'plane')} of {LEAST_IN_PLANE} or "
                f"more by node, and {counted(links[-1].shape[1], 'link')}: fore and aft, and to "
                "the nearest in phase in each next plane. Left without links: "
                f"{counted(strays, 'satellite')}."
            )
            title = f"Links of {shortened(constellation.name, 30)} were inferred"
            insights.append(Insight(title=title, text=text, tone="caution"))
    return np.concatenate(links, axis=1), insights


@dataclass(frozen=True)
class RelayNetwork:
    study: Study
    links: Indices
    relays: Sequence[Gateway]
    places: Sequence[Gateway]
    max_range_km: float | None
    may_relay: Flags
    """This says, as (satellites, relays), which relays each satellite may use."""

    @property
    def names(self) -> list[str]:
        """The nodes' names in order of number: satellites, then relaying gateways, then places."""
        return [
            *self.study.fleet.names,
            *(gateway.name for gateway in (*self.relays, *self.places)),
        ]

    async def routes(
        self, pairs: Sequence[tuple[int, int]], times_s: Floats, progress: Progress
    ) -> list[list[Route]]:
        """Return, for each pair of places, its shortest route at each time."""
        study, ground = self.study, [*self.relays, *self.places]
        sites, count = sites_of(ground), len(study.fleet)
        first_place = count + len(self.relays)
        downtime = study.satellite_downtime | {
            count + index: intervals for index, intervals in study.downtime_of(ground).items()
        }
        routes: list[list[Route]] = [[] for _ in pairs]
        at_once = max(1, _STATES_AT_ONCE // (count + len(ground)))
        for first in range(0, len(times_s), at_once):
            some_s = times_s[first : first + at_once]
            part = progress.part(first / len(times_s), (first + len(some_s)) / len(times_s))
            satellites_km = await positions_ecef_km(study.motion, some_s, part.part(0, 0.2))
            ground_km = np.broadcast_to(sites.ecef_km.T[:, None], (3, len(some_s), len(ground)))
            positions_km = np.concatenate([satellites_km, ground_km], axis=2)
            blank_downtime(positions_km.T, some_s, downtime)
            ground_links = await self._ground_links(sites, satellites_km, part.part(0.2, 0.3))
            for step, seen in enumerate(ground_links):
                now_km = np.ascontiguousarray(positions_km[:, step])
                is_up = ~np.isnan(now_km[0])
                seen = seen.compress(is_up[seen[0]] & is_up[seen[1]], axis=1) if downtime else seen
                graph = Graph(now_km, self.links, seen, first_place)
                for (start, end), found in zip(pairs, routes, strict=True):
                    last_km = (found[-1] if found else NO_ROUTE).length_km
                    found.append(graph.route(first_place + start, first_place + end, last_km))
                    await part.advance(0.3 + 0.7 * step / len(some_s))
        return routes

    async def _ground_links(
        self, sites: Sites, satellites_km: Floats, progress: Progress
    ) -> list[Indices]:
        """Return, for each step, the satellites and the nodes of the sites that see them."""
        _, steps, count = satellites_km.shape
        links, at_once = [], max(1, _PAIRS_AT_ONCE // (count * len(sites)))
        for first in range(0, steps, at_once):
            some_km = satellites_km[:, first : first + at_once]
            states_km = some_km.reshape(3, -1).T
            site, state, _ = sites.in_view(states_km)
            if self.max_range_km:
                is_near = sites.paired_look(site, states_km[state])[2] <= self.max_range_km
                site, state = site[is_near], state[is_near]
            if not self.may_relay.all():
                is_relay = site < len(self.relays)
                is_allowed = ~is_relay | self.may_relay[state % count, site * is_relay]
                site, state = site[is_allowed], state[is_allowed]
            order = np.argsort(state, kind="stable")
            ends = state[order].searchsorted(count * np.arange(1, some_km.shape[1]))
            links += np.split(np.array([state % count, site + count])[:, order], ends, axis=1)
            await progress.advance(first / steps)
        return links
