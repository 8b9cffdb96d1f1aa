"""Lay what-ifs over the baseline, list them and take them away."""

import hashlib
import math
from dataclasses import replace
from datetime import datetime, timedelta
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
    Reference,
    SatelliteNames,
    read_as_span,
    validated,
)
from subpoint.core.wording import counted, listed, shortened
from subpoint.scene import edits
from subpoint.scene.constellation import Constellation
from subpoint.scene.gateway import Gateway
from subpoint.scene.lookup import (
    constellation_named,
    find_constellation,
    find_gateway,
    find_satellites,
    find_working_gateway,
    folded,
    satellite_name,
    unknown_name,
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
from subpoint.tools.tool import DECLARED, NoArguments, tool

GROUP = "What-ifs"

_REPEATED_WITHIN = timedelta(minutes=5)


class AtGateway(Frozen):
    gateway: GatewayName


class During(Frozen):
    start: Moment | None = argument(None, otherwise="the clock, if it has an end")
    end: Moment | None = argument(None, otherwise="never", ends="start")
    hours: Hours | None = Field(None, gt=0, le=100_000, description="In place of end.")

    _span = read_as_span("start", "end")

    def window(self, clock: datetime) -> dict[str, datetime | None]:
        start = self.start or (clock if self.end or self.hours else None)
        end = start + timedelta(hours=self.hours) if start and self.hours else self.end
        if self.end and end != self.end:
            raise InputError("end and hours disagree. Give one of them.")
        return {"start": start, "end": end}


def apply_mutation(context: Context, kind: type[Mutation], **fields: Any) -> Outcome:
    if "gateway" in fields:
        fields["gateway"] = find_working_gateway(context.scene, fields["gateway"]).id
    wanted = validated(kind, fields)
    if twin := edits.twin_of(context.scene, wanted) or _said_a_moment_ago(context, wanted):
        mutation = _listed(context.scene, twin)
        message = f"{mutation['description']}. That what-if was active already, and counts once."
        return Outcome(message, {"mutation": mutation})
    scene = edits.add_mutation(context.scene, wanted)
    mutation = _listed(scene, scene.mutations[-1])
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
    for earlier in (
        mutation for mutation in context.scene.mutations if mutation.kind == wanted.kind
    ):
        then = {name: getattr(earlier, name) for name in counted_from_the_clock}
        lags = {then[name] and time - then[name] for name, time in counted_from_the_clock.items()}
        if len(lags) == 1 and (lag := lags.pop()) and timedelta() < lag <= _REPEATED_WITHIN:
            return edits.twin_of(context.scene, wanted.replace(**then))
    return None


def _listed(scene: Scene, mutation: Mutation) -> dict[str, Any]:
    return mutation.model_dump(mode="json") | {
        "description": mutation.describe(scene.gateway_labels)
    }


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
    outage = _listed(after, twin or wanted)
    if after is scene:
        return Outcome(
            f"{outage['description']}. The record has that already.", {"mutation": outage}
        )
    text = f"{outage['description']}."
    return Outcome(
        f"{text} That is real, and a reset leaves it.",
        {"mutation": outage},
        offers=[Offer("Impact on the plan", "outage_impact")] if scene.plan else [],
        scene=after,
        deed=Deed("outage", text),
    )


@tool(GROUP, "Gateway outage", edits=True, verb="Apply", opposite="remove_what_if")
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


@tool(
    GROUP,
    "Antenna outage",
    edits=True,
    verb="Apply",
    opposite="remove_what_if",
    listed_under="gateway_outage",
)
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


@tool(GROUP, "Satellite outage", edits=True, verb="Apply", opposite="remove_what_if")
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


@tool(
    GROUP,
    "Lose an orbital plane",
    edits=True,
    verb="Apply",
    opposite="remove_what_if",
    listed_under="satellite_outage",
)
async def lose_plane(context: Context, args: LosePlane) -> Outcome:
    """Take a whole orbital plane of a constellation out of service.

    Synonyms: lose plane, plane fail, plane down, plane out, plane outage, kill plane, drop plane,
        remove plane, knock plane, whole plane, plane gone, plane dead, without plane, plane die
    Examples: Lose plane 2 of Polar
    """
    # Imported late: the other what-ifs need no propagator.
    from subpoint.motion.fleet import motion_of
    from subpoint.scene.planes import shells_of

    group, window = (
        find_constellation(context.scene, args.constellation),
        args.window(context.clock),
    )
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
        ...,
        "Rate",
        "%",
        gt=0,
        le=100,
        description="The share of its data rate that is left.",
        synonyms="rate, capacity",
        negated_by="by",
    )


@tool(
    GROUP,
    "Reduce capacity",
    edits=True,
    verb="Apply",
    opposite="remove_what_if",
    listed_under="gateway_outage",
)
async def reduce_capacity(context: Context, args: ReduceCapacity) -> Outcome:
    """Lower a gateway's data rate.

    Synonyms: reduce capacity, reduce rate, throttle, degrade, capacity, cut rate, lower rate,
        bandwidth, rate, slow, limit, derate, cap, throughput, cut bandwidth, half speed, half rate,
        backhaul, data rate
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


def _what_ifs(scene: Scene) -> dict[str, Any]:
    constellations = [
        {"kind": "constellation", "id": c.name, "name": c.name, "satellites": len(c.elements)}
        for c in scene.constellations
        if c.injected
    ]
    gateways = [
        {"kind": "gateway", "id": g.id, "name": g.name} for g in scene.gateways if g.injected
    ]
    return {
        "mutations": [_listed(scene, mutation) for mutation in scene.mutations],
        "assets": [*constellations, *gateways],
    }


@tool(GROUP, "List the what-ifs", effect="reads")
async def list_scenario(context: Context, args: NoArguments) -> Outcome:
    """List the active what-ifs: mutations and injected assets.

    Synonyms: list whatif, active whatif, which whatif, whatif, active outage, mutation, what
        failure, injected, what outage, which outage, list outage, show outage, what applied, what
        is down, assumptions, show whatif, what down
    Examples: Which what-ifs are active?
    """
    lines = context.scene.describe_what_ifs()
    real = [
        _listed(context.scene, outage) for outage in context.scene.outages_during(context.now_s)
    ]
    return Outcome(
        f"{counted(len(lines), 'what-if')} active."
        + (f" The record has {counted(len(real), 'real outage')} to come." if real else ""),
        _what_ifs(context.scene) | {"real_outages": real},
        [*lines, *(f"Real: {outage['description']}" for outage in real)],
    )


@tool(GROUP, "Reset all what-ifs", edits=True, effect="destroys")
async def reset_scenario(context: Context, args: NoArguments) -> Outcome:
    """Remove every what-if, back to the baseline.

    Synonyms: reset, clear whatif, remove all whatif, back baseline, clear outage, back normal,
        revert baseline, undo all, remove whatif all, drop whatif all, nominal, restore baseline,
        clear everything, wipe whatif, bring everything back, everything is back
    Examples: Clear all what-ifs
    """
    removed = counted(len(context.scene.describe_what_ifs()), "what-if")
    baseline = context.scene.baseline
    return Outcome(f"Back to the baseline: {removed} removed.", _what_ifs(baseline), scene=baseline)


class WhatIf(Frozen):
    id: Reference = argument(
        ...,
        "Which",
        description="A mutation's id, or an injected asset's id or name.",
        names="what_if",
    )


@tool(GROUP, "Remove a what-if", edits=True, verb="Apply", effect="destroys")
async def remove_what_if(context: Context, args: WhatIf) -> Outcome:
    """Remove one what-if and leave the others, or end a real outage.

    Synonyms: remove whatif, cancel outage, remove outage, back up, back online, bring back, end
        outage, lift, drop whatif, delete whatif, delete outage, drop outage, is back, fixed,
        repaired, restored, drop the outage, undo outage, revert outage, online again, working
        again, forget outage, scrap outage, lift mask, resumed, clear outage, outage over, outage
        cancelled, outage called off, is up, up again
    Examples: Remove what-if w1
    """
    scene = context.scene
    for mutation in scene.mutations:
        if mutation.id == folded(args.id):
            kept = [what_if for what_if in scene.mutations if what_if is not mutation]
            described = mutation.describe(scene.gateway_labels)
            return Outcome(f"Removed: {described}.", scene=scene.replace(mutations=kept))
    for outage in scene.outages:
        if outage.id == folded(args.id):
            return _ended(context, outage)
    asset = _injected(scene, args.id)
    if isinstance(asset, Gateway):
        return Outcome(f"Removed {asset.name}.", scene=edits.remove_gateways(scene, {asset.id}))
    return Outcome(f"Removed {asset.name}.", scene=edits.remove_constellation(scene, asset))


def _ended(context: Context, outage: Outage) -> Outcome:
    """Take a real outage away. One that is under way ends now, since its past did happen."""
    scene, now_s = context.scene, int(context.now_s)
    left = (
        [outage.replace(end=from_unix(now_s))]
        if outage.interval[0] < now_s < outage.interval[1]
        else []
    )
    text = (
        f"{'Ended' if left else 'Removed'}: {(left or [outage])[0].describe(scene.gateway_labels)}."
    )
    kept = [*(mutation for mutation in scene.outages if mutation is not outage), *left]
    return Outcome(text, scene=scene.replace(outages=kept), deed=Deed("outage", text))


class InjectedAsset(Frozen):
    id: Reference = argument(..., "Which", names="injected", description="Its id or name.")


@tool(GROUP, "Keep a what-if asset", edits=True, verb="Apply", listed_under="remove_what_if")
async def keep_asset(context: Context, args: InjectedAsset) -> Outcome:
    """Make an injected gateway or constellation part of the baseline.

    Synonyms: keep, make permanent, part of baseline, promote, adopt
    Examples: Keep that what-if gateway
    """
    kept = _injected(context.scene, args.id).replace(injected=False)
    if isinstance(kept, Gateway):
        scene = edits.replace_gateway(context.scene, kept)
    else:
        scene = edits.put_constellation(context.scene, kept)
    return Outcome(f"{kept.name} is now part of the baseline.", scene=scene)


def _injected(scene: Scene, typed: str) -> Gateway | Constellation:
    assets: dict[str, Gateway | Constellation] = {
        **{
            folded(constellation.name): constellation
            for constellation in scene.constellations
            if constellation.injected
        },
        **{
            folded(scene.gateway_labels[gateway.id]): gateway
            for gateway in scene.gateways
            if gateway.injected
        },
        **{gateway.id: gateway for gateway in scene.gateways if gateway.injected},
    }
    exact = next((c for c in scene.constellations if c.injected and c.name == typed), None)
    found = exact or assets.get(folded(typed))
    if not found:
        raise unknown_name(
            "what-if", typed, [*(mutation.id for mutation in scene.mutations), *assets]
        )
    return found
