"""Takes away the slips and burns that a satellite's new orbit already holds."""

from collections.abc import Collection

import numpy as np

from subpoint.core.wording import listed
from subpoint.motion.elements import ElementSets
from subpoint.motion.fleet import motion_of
from subpoint.motion.own import Ephemeris, StateVector
from subpoint.motion.own_fleet import own_fleet
from subpoint.scene.manoeuvres import impulse_of
from subpoint.scene.mutations import Burn, LaunchSlip, Mutation
from subpoint.scene.scene import Scene

_SAME_BURN_S = 1800
"""A burn in the new orbit this near to a what-if's time is that what-if."""
_BEFORE_S, _AFTER_S = 600, 1800


def without_flown(scene: Scene, renewed_ids: Collection[int]) -> tuple[Scene, str]:
    """Return the scene without the what-ifs that these satellites' new orbits hold, and a receipt.

    Left in place, a slip or a burn would move such an orbit a second time.
    """
    fleet = scene.replace(mutations=()).system.fleet
    kept: list[Mutation] = []
    retired = []
    for mutation in scene.mutations:
        if not isinstance(mutation, Burn | LaunchSlip):
            kept.append(mutation)
            continue
        known = [n for n in mutation.satellite_ids if n in fleet.index_of]
        gone = [
            number
            for number in known
            if number in renewed_ids and _holds(fleet.only(number), mutation)
        ]
        staying = [number for number in known if number not in gone]
        if gone:
            retired.append(_of(mutation, gone, fleet).describe({}))
        if staying or not gone:
            kept.append(_of(mutation, staying, fleet) if gone else mutation)
    if not retired:
        return scene, ""
    receipt = f" The new orbit already holds, and so retires: {'; '.join(retired)}."
    return scene.replace(mutations=kept), receipt


def _of(what_if: Burn | LaunchSlip, ids: list[int], fleet: ElementSets) -> Burn | LaunchSlip:
    label = listed([fleet.name_of(number) for number in ids], 3)
    return what_if.replace(satellite_ids=ids, label=label)


def _holds(alone: ElementSets, what_if: Burn | LaunchSlip) -> bool:
    """Tell whether a new orbit already includes a what-if's burn or launch slip."""
    orbit = alone.own_orbit(0)
    if isinstance(what_if, LaunchSlip):
        return True
    time_s = what_if.time.timestamp()
    if isinstance(orbit, Ephemeris):
        return time_s <= orbit.span_s[0] or _flies(alone, orbit, what_if)
    own_burns = orbit.burns if isinstance(orbit, StateVector) else ()
    is_listed = any(abs(burn.time_s - time_s) <= _SAME_BURN_S for burn in own_burns)
    return is_listed or time_s <= alone.epochs_s[0]


def _flies(alone: ElementSets, ephemeris: Ephemeris, burn: Burn) -> bool:
    """Return whether the ephemeris has this burn within its span.

    An ephemeris lists no burns. So a state from before the burn is integrated across it twice,
    with the impulse and without, and the one that ends nearer to the ephemeris decides.
    """
    time_s, (first_s, last_s) = burn.time.timestamp(), ephemeris.span_s
    if time_s >= last_s:
        return False
    early_s, late_s = max(time_s - _BEFORE_S, first_s), min(time_s + _AFTER_S, last_s)
    positions_km, velocities_km_s = motion_of(alone).states_teme([early_s, late_s])
    if np.isnan(positions_km).any():
        return False
    state = (*positions_km[0, 0].tolist(), *velocities_km_s[0, 0].tolist())
    trials = [StateVector(early_s, state, 0, 150, burns) for burns in ((impulse_of(burn),), ())]
    ends_km = motion_of(own_fleet(["", ""], ["", ""], trials)).positions_teme_km([late_s])[:, 0]
    with_km, without_km = np.linalg.norm(ends_km - positions_km[0, 1], axis=1)
    return bool(with_km < without_km)
