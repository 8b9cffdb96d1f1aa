"""Which satellites reach a gateway at each step: over their own feeder link, or over crosslinks."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from subpoint.analysis.latency.crosslinks import Crosslinks
from subpoint.analysis.latency.routing import lines_of_sight
from subpoint.analysis.service.parameters import Users
from subpoint.analysis.study import Study
from subpoint.core.constants import Flags, Floats, Indices
from subpoint.core.intervals import Downtime
from subpoint.core.wording import listed
from subpoint.geometry.sightings import Sightings, sightings
from subpoint.motion.frames import teme_to_ecef
from subpoint.planning.model.downlinks import Downlinks
from subpoint.planning.model.throughput import cn0_and_spare
from subpoint.results.findings import Insight
from subpoint.scene.links import conditions_at


@dataclass(frozen=True)
class FleetStates:
    """A fleet at some times. A *state* is one satellite at one time, in order of satellite."""

    times_s: Floats
    teme_km: Floats
    ecef_km: Floats
    """The Earth-fixed positions, which like `teme_km` have shape (3, states)."""

    @classmethod
    def of(cls, study: Study, times_s: Floats) -> "FleetStates":
        teme_km = study.motion.positions_teme_km(times_s)
        both = teme_km, teme_to_ecef(teme_km, times_s)
        return cls(times_s, *(np.moveaxis(vectors, -1, 0).reshape(3, -1) for vectors in both))

    def __len__(self) -> int:
        return len(self.times_s)

    def is_up(self, downtime: Downtime, owners: int) -> Flags:
        """Flag, as (owners, steps), when each satellite or site is not down."""
        is_up = np.ones((owners, len(self)), bool)
        for owner, intervals in downtime.items():
            for interval in intervals:
                is_up[owner, slice(*self.times_s.searchsorted(interval))] = False
        return is_up


class Feeders:
    def __init__(self, study: Study, users: Users) -> None:
        self.study, self.users, self.downlinks = study, users, Downlinks(study, {}, {})
        found = Crosslinks.of(study, users.through)
        self.linked, self.crosslinks, self._inferences = found.linked, found.links, found.insights
        self._may_use = self.downlinks.is_allowed & self.downlinks.has_link
        self._is_plain = [
            not (study.scene.system.mutations_at(gateway.id) or self.downlinks.has_budget.any())
            for gateway in study.gateways
        ]

    @cached_property
    def neighbours(self) -> list[tuple[Indices, Indices, Indices]]:
        """The crosslinks each way, in sets with no satellite twice: to, from, and which link."""
        to, source = np.concatenate([self.crosslinks, self.crosslinks[::-1]], axis=1)
        order = np.argsort(to, kind="stable")
        turn = np.arange(len(to)) - to[order].searchsorted(to[order])
        sets = (order[turn == turn_number] for turn_number in range(turn.max(initial=-1) + 1))
        return [(to[rows], source[rows], rows % self.crosslinks.shape[1]) for rows in sets]

    def at(self, steps: FleetStates, seen: Sightings | None = None) -> "Feeds":
        """Find the feeder links that work at these steps.

        `seen` may give the gateways' sightings.
        """
        study = self.study
        works = steps.is_up(study.satellite_downtime, len(study.fleet)).ravel()
        works &= ~np.isnan(steps.ecef_km[0])
        seen = seen or sightings(study.sites, steps.ecef_km)
        satellite, step = np.divmod(seen.position, len(steps))
        kind = self.downlinks.kind[satellite]
        is_used = works[seen.position] & self._may_use[kind, seen.site]
        edges = seen.site.searchsorted(np.arange(len(study.gateways) + 1))
        for site in np.flatnonzero(np.logical_not(self._is_plain)).tolist():
            own = slice(edges[site], edges[site + 1])
            looks = seen.range_km[own], seen.sine[own]
            is_used[own] &= self._closes(steps, site, kind[own], step[own], *looks)
        return Feeds(self, steps, works, seen.site[is_used], seen.position[is_used], seen)

    def _closes(
        self,
        steps: FleetStates,
        site: int,
        kind: Indices,
        step: Indices,
        range_km: Floats,
        sine: Floats,
    ) -> Flags:
        """Flag the sightings in which a working antenna's link keeps enough of its rate."""
        system, gateway = self.study.scene.system, self.study.gateways[site]
        downtime = {n: system.antenna_downtime(gateway.id, n + 1) for n in range(gateway.antennas)}
        is_up, closes = steps.is_up(downtime, max(gateway.antennas, 1)), np.zeros(len(step), bool)
        for radio_kind in np.unique(kind).tolist() if gateway.antennas else ():
            for link in self.downlinks.at(radio_kind, site):
                design = self.downlinks.links[link].design
                antennas = np.array(self.downlinks.antennas_with(radio_kind, site, link)) - 1
                is_open = (kind == radio_kind) & is_up[antennas].any(axis=0)[step]
                for now in conditions_at(system, gateway.id):
                    first, last = steps.times_s.searchsorted(now.interval)
                    rows = np.flatnonzero(is_open & (step >= first) & (step < last))
                    share = now.rate_share if design else now.fixed_rate_share
                    if not len(rows) or 100 * share < self.users.least_rate_percent - 1e-9:
                        continue
                    if design:
                        rows = rows[cn0_and_spare(design, now, range_km[rows], sine[rows])[1] >= 0]
                    closes[rows] = True
        return closes

    def insights(self) -> Iterator[Insight]:
        """Yield the insights on how each constellation reaches its users, and what was inferred."""
        held, through = self.study.constellations, self.users.through
        bent = [
            constellation.name for constellation in held if constellation.name not in self.linked
        ]
        parts = [f"Bent pipe, with a gateway in the satellite's own view: {listed(bent)}."] * bool(
            bent
        )
        parts += [f"With +Grid crosslinks: {listed(self.linked)}."] * bool(self.linked)
        parts.append("This call says so." if through else "The scene says so.")
        if limited := [
            constellation.name for constellation in held if constellation.gateways is not None
        ]:
            parts.append(f"Limited to their own gateways: {listed(limited)}.")
        yield Insight(title="How users are served", text=" ".join(parts))
        yield from self._inferences


@dataclass(frozen=True)
class Feeds:
    """The feeder links that work at some steps, in order of site."""

    feeders: Feeders
    steps: FleetStates
    works: Flags
    """This tells for each state whether its satellite works."""
    site: Indices
    state: Indices
    seen: Sightings

    @cached_property
    def _is_clear(self) -> Flags:
        """Flags, as (crosslinks, steps), for the links that clear the Earth with both ends up."""
        links, count = self.feeders.crosslinks, len(self.steps)
        works = self.works.reshape(-1, count)
        is_clear = lines_of_sight(self.steps.ecef_km.reshape(3, -1, count), links)[1]
        is_clear &= works[links[0]] & works[links[1]]
        return is_clear

    def spread(self, values: NDArray[Any]) -> NDArray[Any]:
        """Give each state the greatest of these values, none negative, that it can reach."""
        if not self.feeders.neighbours:
            return values
        values = values.reshape(-1, len(self.steps)).copy()
        sets = [(to, source, self._is_clear[link]) for to, source, link in self.feeders.neighbours]
        while True:
            before = values.copy()
            for to, source, is_clear in sets:
                values[to] = np.maximum(values[to], values[source] * is_clear)
            if np.array_equal(before, values):
                return values.ravel()

    @cached_property
    def is_fed(self) -> Flags:
        """A flag for each state that reaches any gateway."""
        return self.reaching(slice(None))

    def reaching(self, rows: Flags | slice) -> Flags:
        """Flag the states that reach a gateway over one of these feeder links."""
        is_fed = np.zeros(len(self.works), bool)
        is_fed[self.state[rows]] = True
        return self.spread(is_fed)

    def only_gateway(self) -> Indices:
        """Return the only gateway that each state reaches, counted from 1, or else 0."""
        sites = len(self.feeders.study.gateways)
        last, first = np.zeros((2, len(self.works)), np.int16)
        np.maximum.at(last, self.state, (self.site + 1).astype(np.int16))
        np.maximum.at(first, self.state, (sites - self.site).astype(np.int16))
        last, first = self.spread(last), self.spread(first)
        return np.where(last + first == sites + 1, last, 0).astype(np.intp)
