"""List the what-ifs, take them away, or keep one of their assets in the baseline."""

from typing import Any

from subpoint.bookings.record import Deed
from subpoint.core.arguments import argument
from subpoint.core.times import from_unix
from subpoint.core.values import (
    Frozen,
    Reference,
)
from subpoint.core.wording import counted
from subpoint.scene import edits
from subpoint.scene.constellation import Constellation
from subpoint.scene.gateway import Gateway
from subpoint.scene.lookup import (
    folded,
    unknown_name,
)
from subpoint.scene.mutations import (
    Outage,
)
from subpoint.scene.scene import Scene
from subpoint.tools.builtin.what_ifs import GROUP, mutation_data
from subpoint.tools.context import Context
from subpoint.tools.outcome import Outcome
from subpoint.tools.tool import NoArguments, tool


def _what_ifs(scene: Scene) -> dict[str, Any]:
    """Return the scene's mutations, and its what-if constellations and gateways, as plain data."""
    constellations = [
        {"kind": "constellation", "id": c.name, "name": c.name, "satellites": len(c.elements)}
        for c in scene.constellations
        if c.injected
    ]
    gateways = [
        {"kind": "gateway", "id": g.id, "name": g.name} for g in scene.gateways if g.injected
    ]
    return {
        "mutations": [mutation_data(scene, mutation) for mutation in scene.mutations],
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
        mutation_data(context.scene, outage)
        for outage in context.scene.outages_during(context.now_s)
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
            described = scene.describe(mutation)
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
    is_under_way = outage.interval[0] < now_s < outage.interval[1]
    left = [outage.replace(end=from_unix(now_s))] if is_under_way else []
    text = f"{'Ended' if left else 'Removed'}: {scene.describe((left or [outage])[0])}."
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
        scene = edits.replace_gateways(context.scene, kept)
    else:
        scene = edits.put_constellation(context.scene, kept)
    return Outcome(f"{kept.name} is now part of the baseline.", scene=scene)


def _injected(scene: Scene, typed: str) -> Gateway | Constellation:
    """Return the what-if asset that has this name, label or id."""
    groups = {group.name: group for group in scene.constellations if group.injected}
    sites = {site.id: site for site in scene.gateways if site.injected}
    assets: dict[str, Gateway | Constellation] = {folded(n): group for n, group in groups.items()}
    assets |= {folded(scene.gateway_labels[key]): site for key, site in sites.items()} | sites
    if found := groups.get(typed) or assets.get(folded(typed)):
        return found
    raise unknown_name("what-if", typed, [*(mutation.id for mutation in scene.mutations), *assets])
