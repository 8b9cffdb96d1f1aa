"""What a scene's assets, toggles and what-ifs add up to."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache, reduce
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from subpoint.core.intervals import Interval, intersection, is_within, merged
from subpoint.motion.elements import ElementSets
from subpoint.motion.own import StateVector
from subpoint.scene.bodies import Body, body_of, with_drag
from subpoint.scene.constellation import Constellation
from subpoint.scene.gateway import Gateway
from subpoint.scene.mutations import (
    AntennaChange,
    AntennaOutage,
    Burn,
    GatewayOutage,
    LaunchSlip,
    Mutation,
    OfSatellites,
    RainFade,
    RaisedMask,
    ReducedCapacity,
    SatelliteOutage,
)
from subpoint.scene.profile import Profile

ALWAYS: Interval = (-math.inf, math.inf)


class System:
    def __init__(
        self,
        constellations: Sequence[Constellation],
        gateways: Sequence[Gateway],
        mutations: Sequence[Mutation],
        profiles: Mapping[int, Profile],
    ) -> None:
        self._profiles = profiles
        self._constellations = constellations
        self._gateways = [gateway for gateway in gateways if gateway.enabled]
        self._satellite_outages = [
            mutation for mutation in mutations if isinstance(mutation, SatelliteOutage)
        ]
        self._manoeuvres = tuple(
            mutation for mutation in mutations if isinstance(mutation, Burn | LaunchSlip)
        )
        self._mutations_at: dict[str, list[Mutation]] = defaultdict(list)
        for mutation in mutations:
            if not isinstance(mutation, OfSatellites):
                self._mutations_at[mutation.gateway].append(mutation)

    @property
    def fleet(self) -> ElementSets:
        """The satellites that are switched on, each once by its newest set, in order of id."""
        fleet = with_drag(self._stored_fleet, self._drags) if self._drags else self._stored_fleet
        if not self._manoeuvres:
            return fleet
        # Imported late: the page starts without it.
        from subpoint.scene.manoeuvres import manoeuvred

        return manoeuvred(fleet, self._manoeuvres)

    @property
    def _stored_fleet(self) -> ElementSets:
        enabled = [constellation for constellation in self._constellations if constellation.enabled]
        return _fleet_of(tuple(constellation.elements for constellation in enabled))

    @cached_property
    def _drags(self) -> tuple[tuple[int, float], ...]:
        """The index and the drag of each state vector whose profile bears on its drag."""
        return tuple(
            (index, self.body(index).drag_m2_kg or 0.0)
            for index, orbit in enumerate(self._stored_fleet.own)
            if isinstance(orbit, StateVector) and any(body_of(self.profile(index), None))
        )

    def profile(self, index: int) -> Profile:
        own = self._profiles.get(int(self._stored_fleet.ids[index]))
        return own or self._constellations[self.constellation_of[index]].profile

    def body(self, index: int) -> Body:
        """Return what is known of the mass and area of the satellite at this index of `fleet`."""
        return body_of(self.profile(index), self._stored_fleet.own_orbit(index))

    @cached_property
    def constellation_of(self) -> NDArray[np.intp]:
        """The index of the first constellation that holds each satellite of `fleet`.

        One that holds its element set goes first, so that an ephemeris changes no profile.
        """
        owners = np.full((2, len(self._stored_fleet)), -1, np.intp)
        for index, constellation in reversed(list(enumerate(self._constellations))):
            if constellation.enabled:
                places = np.searchsorted(self._stored_fleet.ids, constellation.elements.ids)
                owners[0, places] = owners[1, places[constellation.elements.is_element_set]] = index
        return np.asarray(np.where(owners[1] < 0, owners[0], owners[1]))

    def gateways(self, mask_deg: float | None = None) -> tuple[Gateway, ...]:
        """Return the working gateways with their what-ifs, and with `mask_deg` if it is given."""
        return tuple(self._as_changed(gateway, mask_deg) for gateway in self._gateways)

    def _as_changed(self, gateway: Gateway, mask_deg: float | None) -> Gateway:
        """Return a gateway with its what-ifs' mask and antennas. `mask_deg` replaces its own."""
        mutations = self.mutations_at(gateway.id)
        if mask_deg is None and not mutations:
            return gateway
        raised_deg = [
            mutation.mask_deg for mutation in mutations if isinstance(mutation, RaisedMask)
        ]
        gained = sum(
            mutation.change for mutation in mutations if isinstance(mutation, AntennaChange)
        )
        # Unvalidated, since a what-if may leave a gateway with no antenna.
        return gateway.model_copy(
            update={
                "mask_deg": max([gateway.mask_deg if mask_deg is None else mask_deg, *raised_deg]),
                "antennas": max(0, gateway.antennas + gained),
            }
        )

    def mutations_at(self, gateway_id: str) -> Sequence[Mutation]:
        return self._mutations_at.get(gateway_id, ())

    def antenna_downtime(self, gateway_id: str, antenna: int) -> list[Interval]:
        """Return when an antenna, counted from 1, is down by its own outage or its gateway's."""
        return merged(
            mutation.interval
            for mutation in self.mutations_at(gateway_id)
            if isinstance(mutation, GatewayOutage)
            or (isinstance(mutation, AntennaOutage) and mutation.antenna == antenna)
        )

    def working_antennas(self, gateway: Gateway, time_s: float) -> int:
        """Count the gateway's antennas that are not down at a time."""
        if not self.mutations_at(gateway.id):
            return gateway.antennas
        downtime = (self.antenna_downtime(gateway.id, n + 1) for n in range(gateway.antennas))
        return sum(not is_within(intervals, time_s) for intervals in downtime)

    def contact_downtime(self, satellite_id: int, gateway_id: str, antenna: int) -> list[Interval]:
        """Return when a satellite and an antenna cannot talk, since one of the two is down."""
        down = self.satellite_downtime.get(satellite_id, ())
        return merged([*down, *self.antenna_downtime(gateway_id, antenna)])

    def gateway_downtime(self, gateway: Gateway) -> list[Interval]:
        """Return when none of a gateway's antennas works. `gateway` is one of `gateways()`."""
        if not self.mutations_at(gateway.id):
            return []
        antennas = range(1, gateway.antennas + 1)
        return reduce(
            intersection, (self.antenna_downtime(gateway.id, n) for n in antennas), [ALWAYS]
        )

    def rate_shares(self, gateway_id: str) -> list[tuple[Interval, float]]:
        """Return when a gateway's rate is lowered, and the share from 0 to 1 that is left.

        The intervals are in order and never overlap. What-ifs that do overlap multiply.
        """
        cuts = [
            (mutation.interval, mutation.rate_percent / 100)
            for mutation in self.mutations_at(gateway_id)
            if isinstance(mutation, ReducedCapacity | RainFade)
        ]
        edges_s = sorted({edge_s for interval, _ in cuts for edge_s in interval})
        pieces = [
            (piece, math.prod(share for interval, share in cuts if is_within([interval], piece[0])))
            for piece in pairwise(edges_s)
        ]
        return [(piece, share) for piece, share in pieces if share < 1]

    @cached_property
    def satellite_downtime(self) -> dict[int, list[Interval]]:
        """The outages of each satellite that has any, by its id."""
        intervals: dict[int, list[Interval]] = defaultdict(list)
        for outage in self._satellite_outages:
            for satellite_id in outage.satellite_ids:
                intervals[satellite_id].append(outage.interval)
        return {
            satellite_id: merged(own_intervals) for satellite_id, own_intervals in intervals.items()
        }


@lru_cache(maxsize=4)
def _fleet_of(parts: tuple[ElementSets, ...]) -> ElementSets:
    return ElementSets.join(parts).newest()
