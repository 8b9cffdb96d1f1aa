"""A fleet after the what-ifs that move satellites: slips of a launch first, then burns."""

from collections import defaultdict
from dataclasses import replace
from functools import lru_cache

import numpy as np

from subpoint.core.constants import EARTH_RATE_RAD_S
from subpoint.motion.elements import ElementSets
from subpoint.motion.frames import turned_east
from subpoint.motion.own import Ephemeris, Impulse, Manoeuvred, OwnOrbit, StateVector
from subpoint.scene.mutations import Burn, LaunchSlip


@lru_cache(maxsize=4)
def manoeuvred(fleet: ElementSets, what_ifs: tuple[Burn | LaunchSlip, ...]) -> ElementSets:
    """Return a fleet whose orbits have these burns and launch slips applied."""
    slips_s, burns = defaultdict[int, float](float), defaultdict[int, list[Impulse]](list)
    for mutation in what_ifs:
        for index in (fleet.index_of[n] for n in mutation.satellite_ids if n in fleet.index_of):
            if isinstance(mutation, LaunchSlip):
                slips_s[index] += mutation.slip_s
            else:
                burns[index].append(impulse_of(mutation))
    rows, own = fleet.rows.copy(), list(fleet.own or [None] * len(fleet))
    for index, slip_s in slips_s.items():
        rows["epoch_us"][index] += round(slip_s * 1e6)
        rows["raan_deg"][index] += np.degrees(EARTH_RATE_RAD_S * slip_s)
        rows["raan_deg"][index] %= 360
        own[index] = _slipped(own[index], slip_s)
    for index, added in burns.items():
        orbit = own[index]
        if isinstance(orbit, StateVector):
            own[index] = replace(orbit, burns=(*orbit.burns, *added))
        elif not isinstance(orbit, Manoeuvred):
            own[index] = Manoeuvred(orbit, tuple(added))
    return replace(fleet, rows=rows, own=tuple(own))


def impulse_of(burn: Burn) -> Impulse:
    km_s = burn.radial_m_s / 1e3, burn.along_track_m_s / 1e3, burn.cross_track_m_s / 1e3
    return Impulse(burn.time.timestamp(), "rtn", km_s)


def _slipped(orbit: OwnOrbit | None, slip_s: float) -> OwnOrbit | None:
    """Return an orbit that flies the same path over the ground later, with its burns moved too."""
    turn_rad = EARTH_RATE_RAD_S * slip_s
    if isinstance(orbit, Ephemeris):
        nodes = np.column_stack(
            [orbit.nodes[:, 0] + slip_s, turned_east(orbit.nodes[:, 1:], turn_rad)]
        )
        return Ephemeris(nodes, orbit.pieces + np.array([0, slip_s, slip_s]))
    if isinstance(orbit, StateVector):
        state = turned_east(np.reshape(orbit.state, (2, 3)), turn_rad).ravel().tolist()
        burns = tuple(
            burn._replace(
                time_s=burn.time_s + slip_s,
                change_km_s=tuple(
                    turned_east(burn.change_km_s, turn_rad * (burn.axes == "teme")).tolist()
                ),
            )
            for burn in orbit.burns
        )
        return replace(orbit, epoch_s=orbit.epoch_s + slip_s, state=tuple(state), burns=burns)
    return orbit
