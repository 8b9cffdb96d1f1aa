"""What-ifs that move a satellite: a burn, and a slip of its launch."""

from dataclasses import replace
from functools import partial

import numpy as np

from subpoint.core.arguments import argument
from subpoint.core.errors import InputError, Offer
from subpoint.core.times import iso, readable
from subpoint.core.values import Frozen, Moment, SatelliteName, SatelliteNames, Seconds
from subpoint.core.wording import listed, shortened
from subpoint.motion.fleet import motion_of
from subpoint.motion.own import StateVector
from subpoint.scene.lookup import find_satellite, find_satellites
from subpoint.scene.mutations import MOST_SLIP_S, Burn, LaunchSlip
from subpoint.tools.builtin.what_ifs import apply_mutation, what_if
from subpoint.tools.context import Context
from subpoint.tools.outcome import Outcome

_MOST_M_S = 5_000
_SMALL_M_S = 20


_impulse = partial(argument, 0.0, ge=-_MOST_M_S, le=_MOST_M_S)


class AddBurn(Frozen):
    satellite: SatelliteName
    time: Moment | None = argument(None, otherwise="the clock")
    along_track_m_s: float = _impulse(
        "Along-track",
        description="Forwards raises the orbit; negative brakes.",
        synonyms="along track, prograde, burn, boost",
        negated_by="retrograde, brake",
    )
    radial_m_s: float = _impulse(description="Away from the Earth.", synonyms="radial")
    cross_track_m_s: float = _impulse(
        "Cross-track",
        description="Along the orbit's angular momentum.",
        synonyms="cross track, normal, out of plane",
    )


@what_if("Burn", listed_under="close_approaches")
async def add_burn(context: Context, args: AddBurn) -> Outcome:
    """Give any satellite an impulse at a time. Passes and the plan's check then show its effect.

    Synonyms: burn, add burn, manoeuvre, maneuver, impulse, reboost, prograde, retrograde
    Examples: Add a burn for Imager at 14:00
    """
    fleet, time = context.scene.system.fleet, args.time or context.clock
    number = find_satellite(context.scene, args.satellite)
    alone, time_s = fleet.only(number), time.timestamp()
    change = args.model_dump(exclude={"satellite", "time"})
    if not any(change.values()):
        raise InputError("A burn needs a size: along_track_m_s, radial_m_s or cross_track_m_s.")
    motion = motion_of(alone)
    if np.isnan(motion.positions_teme_km([time_s])).any():
        reasons = [f", as {failure.reason}" for failure in motion.failures(time_s - 1, time_s + 1)]
        raise InputError(
            f"{shortened(alone.names[0])} has no state at {readable(time)}{''.join(reasons)}."
        )
    outcome = apply_mutation(
        context, Burn, satellite_ids=[number], label=alone.names[0], time=time, **change
    )
    warnings = []
    if np.hypot.reduce([*change.values()]) > _SMALL_M_S and not isinstance(
        alone.own_orbit(0), StateVector
    ):
        warnings.append(
            "A burn this large is only approximate over an element set or an ephemeris, whose drag "
            "and later manoeuvres belong to the old orbit. A state vector is integrated whole."
        )
    compared = {"satellites": [str(number)], "start": iso(time)}
    offers = [Offer("How far do its passes move?", "compare_orbits", compared)]
    if context.scene.plan:
        offers.append(Offer("Check the committed plan", "check_plan"))
    return replace(outcome, warnings=warnings, offers=offers)


class SlipLaunch(Frozen):
    satellites: SatelliteNames = argument(min_length=1, description="Those of the launch.")
    slip_s: Seconds = argument(
        ge=-MOST_SLIP_S,
        le=MOST_SLIP_S,
        description="Seconds, or like 20m. Negative is earlier.",
        synonyms="by, slip, late, delay",
        negated_by="earlier, early",
    )


@what_if("Slip a launch", listed_under="satellite_outage")
async def slip_launch(context: Context, args: SlipLaunch) -> Outcome:
    """Move a launch in time. Its orbits turn with the Earth, and keep their path over the ground.

    Synonyms: slip launch, launch slip, launch delay, launch late, launch earlier, launch postponed,
        liftoff slip
    Examples: Slip the launch of Imager by 20 minutes
    """
    fleet, ids = context.scene.system.fleet, find_satellites(context.scene, args.satellites)
    if not args.slip_s:
        raise InputError("A slip of 0 s changes nothing.")
    label = listed([fleet.name_of(n) for n in ids], 3)
    outcome = apply_mutation(
        context, LaunchSlip, satellite_ids=ids, label=label, slip_s=args.slip_s
    )
    offer = Offer("Launch timeline", "launch_timeline", {"satellites": [*args.satellites]})
    return replace(outcome, offers=[offer])
