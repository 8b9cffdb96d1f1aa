"""Lay outages and other what-ifs over the baseline."""

import hashlib
import math
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial
from typing import Any

import numpy as np
from pydantic import Field

from subpoint.bookings.record import Deed
from subpoint.core.arguments import argument
from subpoint.core.errors import InputError, Offer
from subpoint.core.times import from_unix
from subpoint.core.values import (
    Frozen,
    GatewayName,
    Hours,
    MaskDeg,
    Moment,
    Name,
    SatelliteNames,
    read_as_span,
    validated,
)
from subpoint.core.wording import counted, listed, shortened
from subpoint.scene import edits
from subpoint.scene.lookup import (
    constellation_named,
    find_constellation,
    find_gateway,
    find_satellites,
    find_working_gateway,
    satellite_name,
)
from subpoint.scene.mutations import (
    AntennaChange,
    AntennaOutage,
    GatewayOutage,
    Mutation,
    Outage,
    RaisedMask,
    ReducedCapacity,
    SatelliteOutage,
)
from subpoint.scene.scene import Scene
from subpoint.tools.context import Context
from subpoint.tools.outcome import Outcome
from subpoint.tools.tool import DECLARED, tool

GROUP = "What-ifs"

_REPEATED_WITHIN = timedelta(minutes=5)

what_if = partial(tool, GROUP, edits=True, verb="Apply", opposite="remove_what_if")
"""This declares a tool whose change `remove_what_if` takes back."""


class AtGateway(Frozen):
    gateway: GatewayName


class During(Frozen):
    start: Moment | None = argument(None, otherwise="the clock, if it has an end")
    end: Moment | None = argument(None, otherwise="never", ends="start")
    hours: Hours | None = Field(None, gt=0, le=100_000, description="In place of end.")

    _span = read_as_span("start", "end")

    def window(self, clock: datetime) -> dict[str, datetime | None]:
        """Return `start` and `end`. Given only an end or hours, the start is the clock's time."""
        start = self.start or (clock if self.end or self.hours else None)
        end = start + timedelta(hours=self.hours) if start and self.hours else self.end
        if self.end and end != self.end:
            raise InputError("end and hours disagree. Give one of them.")
        return {"start": start, "end": end}


def apply_mutation(context: Context, kind: type[Mutation], **fields: Any) -> Outcome:
    """Add a what-if of this kind to the scene, unless the same one is active already."""
    if "gateway" in fields:
        fields["gateway"] = find_working_gateway(context.scene, fields["gateway"]).id
    wanted = validated(kind, fields)
    if twin := edits.twin_of(context.scene, wanted) or _said_a_moment_ago(context, wanted):
        mutation = mutation_data(context.scene, twin)
        message = f"{mutation['description']}. That what-if was active already, and counts once."
        return Outcome(message, {"mutation": mutation})
    scene = edits.add_mutation(context.scene, wanted)
    mutation = mutation_data(scene, scene.mutations[-1])
    return Outcome(f"{mutation['description']}.", {"mutation": mutation}, scene=scene)


def _said_a_moment_ago(context: Context, wanted: Mutation) -> Mutation | None:
    """Return the what-if that the same call made, before a running clock moved its times on."""
    times = {name: getattr(wanted, name, None) for name in ("start", "end", "time")}
    counted_from_the_clock = {
        name: time
        for name, time in times.items()
        if time and str(context.given.get(name) or "+").startswith(("+", "-", "now"))
    }
    if not (context.view.clock.playing and counted_from_the_clock):
        return None
    for earlier in (old for old in context.scene.mutations if old.kind == wanted.kind):
        then = {name: getattr(earlier, name) for name in counted_from_the_clock}
        lags = {then[name] and time - then[name] for name, time in counted_from_the_clock.items()}
        if len(lags) == 1 and (lag := lags.pop()) and timedelta() < lag <= _REPEATED_WITHIN:
            return edits.twin_of(context.scene, wanted.replace(**then))
    return None


def mutation_data(scene: Scene, mutation: Mutation) -> dict[str, Any]:
    return mutation.model_dump(mode="json") | {"description": scene.describe(mutation)}


class GatewayDuring(During, AtGateway):
    pass


class _MayBeReal(Frozen):
    baseline: bool = argument(
        False,
        "It is real",
        description="A real outage or maintenance, kept in the operations record. Not a what-if.",
        synonyms="for real, real, really, actually",
        hint="A real outage is saved in the operations record, and a reset leaves it.",
    )


class GatewayDown(_MayBeReal, GatewayDuring):
    pass


def _apply_outage(
    context: Context, kind: type[Outage], args: "GatewayDown | SatellitesDuring", **fields: Any
) -> Outcome:
    """Add an outage as a what-if, or with `baseline` as a real one, timed from the present."""
    if not args.baseline:
        return apply_mutation(context, kind, **fields, **args.window(context.clock))
    scene, now = context.scene, from_unix(int(context.now_s))
    # Times such as "+2h" count from the present, which a stale clock is not.
    tool = DECLARED[kind.model_fields["kind"].default]
    window = tool.parse(context.given, clock=now).window(now)
    if "gateway" in fields:
        fields["gateway"] = find_working_gateway(scene, fields["gateway"]).id
    wanted = validated(kind, fields | window | {"start": window["start"] or now})
    after = edits.add_outage(scene, wanted)
    twin = edits.twin_of(after, wanted)
    outage = mutation_data(after, twin or wanted)
    text = f"{outage['description']}."
    if after is scene:
        return Outcome(f"{text} The record has that already.", {"mutation": outage})
    return Outcome(
        f"{text} That is real, and a reset leaves it.",
        {"mutation": outage},
        offers=[Offer("Impact on the plan", "outage_impact")] if scene.plan else [],
        scene=after,
        deed=Deed("outage", text),
    )


@what_if("Gateway outage")
async def gateway_outage(context: Context, args: GatewayDown) -> Outcome:
    """Take a gateway (ground station) down for a while or, with no times, altogether.

    An analysis then says what is lost.

    Synonyms: down, outage, maintenance, fail, lose, shut, out, close, disable, turn off,
        switch off, kill, knock out, drop, downtime, closed, cut, take out, take down
    Examples: Take Troll down from 02:00 to 08:00
    """
    return _apply_outage(context, GatewayOutage, args, gateway=args.gateway)


class AntennaDuring(GatewayDown):
    antenna: int = argument(1, ge=1, description="Counted from 1.", synonyms="antenna, dish")


@what_if("Antenna outage", listed_under="gateway_outage")
async def antenna_outage(context: Context, args: AntennaDuring) -> Outcome:
    """Take one antenna of a gateway down.

    Synonyms: antenna down, antenna outage, antenna fail, antenna out, antenna maintenance, lose
        antenna, antenna stuck, antenna stow, antenna repair, antenna service, antenna shut, antenna
        ice, antenna jam, antenna dead, antenna fault, antenna off
    Examples: Dish 1 at Svalbard is out for 90 minutes
    """
    antennas = _antennas(context.scene, args.gateway)
    if args.antenna > antennas:
        raise InputError(f"{shortened(args.gateway)} has only {counted(antennas, 'antenna')}.")
    return _apply_outage(context, AntennaOutage, args, gateway=args.gateway, antenna=args.antenna)


def _antennas(scene: Scene, typed: str) -> int:
    gateway_id = find_working_gateway(scene, typed).id
    return next(gateway.antennas for gateway in scene.system.gateways() if gateway.id == gateway_id)


class _SomeSatellites(During):
    satellites: SatelliteNames = Field(
        min_length=1, description="Numbers, names or constellations."
    )


class SatellitesDuring(_MayBeReal, _SomeSatellites):
    pass


@what_if("Satellite outage")
async def satellite_outage(context: Context, args: SatellitesDuring) -> Outcome:
    """Take satellites out of service for a while or, with no times, altogether.

    Synonyms: down, outage, safe mode, fail, lose, dead, out, kill, knock out, tumbling, anomaly,
        decay, reenter, silent, retire, take out, take down
    Examples: Take Imager out of service for 2 days
    """
    scene = context.scene
    names = [
        group.name
        if (group := constellation_named(scene, typed))
        else satellite_name(scene, find_satellites(scene, [typed])[0])
        for typed in args.satellites
    ]
    ids = find_satellites(scene, args.satellites)
    return _apply_outage(context, SatelliteOutage, args, satellite_ids=ids, label=listed(names, 3))


class _WhichPlane(Frozen):
    constellation: Name = argument(names="constellation")
    plane: int = argument(
        1, ge=1, description="Counted from 1. If imported: eastwards by node.", synonyms="plane"
    )


class LosePlane(During, _WhichPlane):
    pass


@what_if("Lose an orbital plane", listed_under="satellite_outage")
async def lose_plane(context: Context, args: LosePlane) -> Outcome:
    """Take a whole orbital plane of a constellation out of service.

    Synonyms: lose plane, plane fail, plane down, plane out, plane outage, kill plane, drop plane,
        remove plane, knock plane, whole plane, plane gone, plane dead, without plane, plane die
    Examples: Lose plane 2 of Polar
    """
    # Imported late: the other what-ifs need no propagator.
    from subpoint.motion.fleet import motion_of
    from subpoint.scene.planes import shells_of

    group = find_constellation(context.scene, args.constellation)
    window = args.window(context.clock)
    elements, name = group.elements.newest(), shortened(group.name)
    # At the elements' own date, a plane's number does not change with the clock.
    everyone = np.arange(len(elements))
    shells = shells_of(group, motion_of(elements), everyone, group.median_epoch_s)
    planes = [plane for shell in shells for plane in shell]
    if args.plane > len(planes):
        raise InputError(
            f"{name} has {counted(len(planes), 'plane')}. Choose one of them, or name the "
            "satellites in satellite_outage."
        )
    plane = planes[args.plane - 1]
    inferred = "" if group.design else f", inferred at node {plane.node_deg:.0f}°"
    return apply_mutation(
        context,
        SatelliteOutage,
        satellite_ids=sorted(elements.ids[plane.satellites].tolist()),
        label=f"Plane {args.plane} of {len(planes)} in {name} "
        f"({counted(len(plane.satellites), 'satellite')}{inferred})",
        **window,
    )


class _WhichShare(Frozen):
    percent: float = argument(..., "Share", "%", gt=0, le=100, synonyms="lose, share")
    constellation: Name | None = argument(None, otherwise="the whole fleet", names="constellation")
    seed: int = argument(1, description="The same seed loses the same satellites.", synonyms="seed")


class LoseRandomShare(During, _WhichShare):
    pass


@tool(GROUP, "Lose a random share", edits=True, verb="Apply", listed_under="satellite_outage")
async def lose_random_share(context: Context, args: LoseRandomShare) -> Outcome:
    """Take a random share of the satellites out of service.

    Synonyms: random, lose percent, percent fail, attrition, percent down, percent out, drop
        percent, kill percent, knock percent, remove percent
    Examples: Lose 10% of the fleet at random
    """
    scene, name = context.scene, "the fleet"
    ids: list[int] = scene.system.fleet.ids.tolist()
    if args.constellation:
        name = find_constellation(scene, args.constellation).name
        ids = find_satellites(scene, [name])
    count = math.floor(len(ids) * args.percent / 100 + 0.5)
    if not count:
        raise InputError(
            f"{args.percent:g}% of {counted(len(ids), 'satellite')} is none. Raise the percentage."
        )
    # A hash gives the same draw on every platform, and a larger share holds a smaller one.
    drawn = sorted(
        ids,
        key=lambda satellite_id: hashlib.sha256(f"{args.seed} {satellite_id}".encode()).digest(),
    )
    return apply_mutation(
        context,
        SatelliteOutage,
        satellite_ids=sorted(drawn[:count]),
        label=f"A random {args.percent:g}% of {shortened(name)} "
        f"({counted(count, 'satellite')}, seed {args.seed})",
        **args.window(context.clock),
    )


class RaiseMask(AtGateway):
    mask_deg: MaskDeg


@tool(GROUP, "Raise a mask", edits=True, verb="Apply")
async def raise_mask(context: Context, args: RaiseMask) -> Outcome:
    """Raise a gateway's elevation mask. It holds even where an analysis asks for a lower one.

    Synonyms: raise mask, increase mask, mask, obstruction, minimum elevation, min elevation,
        cutoff, blocked below, below degree, usable below, crane, obstruct, blockage, keyhole,
        elevation limit, only above
    Examples: Raise Troll's mask to 20 degrees
    """
    outcome = apply_mutation(context, RaisedMask, **args.model_dump())
    own = find_gateway(context.scene, args.gateway)
    if args.mask_deg > own.mask_deg:
        return outcome
    warning = (
        f"{shortened(own.name)} has a mask of {own.mask_deg:g}° already, so this acts only where "
        "an analysis asks for a lower one. To lower the mask, use edit_gateway."
    )
    return replace(outcome, warnings=[warning])


class ReduceCapacity(GatewayDuring):
    rate_percent: float = argument(
        gt=0,
        le=100,
        description="The share of its data rate that is left.",
        synonyms="rate, capacity",
        negated_by="by",
    )


@what_if("Reduce capacity", listed_under="gateway_outage")
async def reduce_capacity(context: Context, args: ReduceCapacity) -> Outcome:
    """Lower a gateway's data rate.

    Synonyms: reduce capacity, reduce rate, throttle, degrade, capacity, cut rate, lower rate,
        bandwidth, rate, slow, limit, derate, cap, throughput, cut bandwidth, half speed, half rate,
        backhaul, data rate, gateway at percent
    Examples: Throttle Svalbard to 50% for 3 hours
    """
    window = args.window(context.clock)
    return apply_mutation(
        context, ReducedCapacity, gateway=args.gateway, rate_percent=args.rate_percent, **window
    )


class ChangeAntennas(AtGateway):
    change: int = argument(
        ge=-200,
        le=200,
        description="How many to add; negative to remove.",
        synonyms="antenna, dish",
        stand_in=1,
        negated_by="remove, fewer, less, take away",
    )


@tool(GROUP, "Change antennas", edits=True, verb="Apply", listed_under="raise_mask")
async def change_antennas(context: Context, args: ChangeAntennas) -> Outcome:
    """Add antennas to a gateway, or remove some, as a what-if.

    Synonyms: add antenna, more antenna, another antenna, extra antenna, second antenna, remove
        antenna, fewer antenna, additional antenna, new antenna, install antenna, less antenna,
        third antenna
    Examples: Add 2 dishes at Svalbard
    """
    antennas = _antennas(context.scene, args.gateway)
    if not args.change or not 0 <= antennas + args.change <= 200:
        raise InputError(
            f"{shortened(args.gateway)} has {counted(antennas, 'antenna')}, so a change of "
            f"{args.change} is not possible."
        )
    return apply_mutation(context, AntennaChange, **args.model_dump())
