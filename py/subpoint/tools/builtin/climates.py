"""Gateways' climates: entered, or filled from the ITU's maps."""

from typing import Any

from subpoint.core.arguments import argument
from subpoint.core.errors import Offer
from subpoint.core.values import Frozen, GatewayNames
from subpoint.core.wording import counted, listed
from subpoint.radio.climate import CLIMATE_FIELDS, Climate
from subpoint.radio.hardware import SETTINGS, stated
from subpoint.scene.edits import replace_gateways
from subpoint.scene.gateway import Gateway
from subpoint.scene.hardware_edits import with_climate, with_mapped_climates
from subpoint.scene.lookup import find_gateway, find_gateways
from subpoint.scene.scene import Scene
from subpoint.tools.builtin.planning.terms import OfGateways
from subpoint.tools.builtin.radios import (
    GROUP,
    changes_of,
    settings_text,
    unset_argument,
)
from subpoint.tools.context import Context
from subpoint.tools.outcome import Outcome
from subpoint.tools.tool import tool

_MOST_LINES = 60


def climate_settings(scene: Scene, reference: str) -> dict[str, Any]:
    gateway = find_gateway(scene, reference)
    return {"gateway": gateway.id} | stated(gateway.climate)


class GatewayClimate(Climate, OfGateways):
    unset: tuple[str, ...] = unset_argument(Climate)


@tool(GROUP, "A gateway's climate", present=climate_settings, listed_under="link_budget")
async def set_gateway_climate(context: Context, args: GatewayClimate) -> Outcome:
    """Set a site's climate for ITU-R P.618. Without one, its links are for a clear sky.

    Synonyms: climate, set climate, rain height, rain zone, water vapour, cloud liquid,
        refractivity, yearly rain rate, rain statistics
    Examples: Set the climate of Troll to a rain rate of 5 mm/h
    """
    scene, changes = context.scene, changes_of(args, Climate, args.unset)
    chosen = [with_climate(gateway, changes) for gateway in args.chosen(scene)]
    names = listed([scene.gateway_labels[gateway.id] for gateway in chosen]) or "no gateway"
    after = replace_gateways(scene, *chosen)
    now = climate_settings(after, chosen[0].id) if len(chosen) == 1 else {}
    if after.hash == scene.hash:
        return Outcome(f"Nothing changed in the climate of {names}.", now)
    own = stated(chosen[0].climate)
    missing = [SETTINGS[name][0].lower() for name in CLIMATE_FIELDS if name not in own]
    return Outcome(
        f"The climate of {names} is now: {settings_text(own) or 'none'}.",
        now,
        [f"Not stated: the {listed(missing, 7)}."] if missing and own else [],
        offers=[Offer("Fill the rest from the ITU's maps", "fill_climate")] if missing else [],
        scene=after,
    )


class FillClimate(Frozen):
    gateways: GatewayNames | None = argument(None, otherwise="all")


def _lacks_values(gateway: Gateway) -> bool:
    return len(stated(gateway.climate)) < len(CLIMATE_FIELDS)


@tool(GROUP, "Fill climates from the ITU's maps", reach="operator", edits=True, verb="Fill")
async def fill_climate(context: Context, args: FillClimate) -> Outcome:
    """Fill what gateways' climates lack from the ITU's maps, in the Python package itur.

    The page downloads 13 MB of that package, unless you have dropped its wheel on it.

    Synonyms: fill climate, ITU map, itur, climate from map, look up climate
    Examples: Fill the climates from the ITU maps
    """
    scene, workbench = context.scene, context.workbench
    named = find_gateways(scene, args.gateways) if args.gateways else scene.gateways
    if not (lacking := list(filter(_lacks_values, named))):
        return Outcome("Nothing to fill: no gateway lacks any of its climate.")
    maps = workbench.climate_maps or await context.host.climate_maps(context.progress)
    filled, labels = with_mapped_climates(lacking, maps), scene.gateway_labels
    workbench.climate_maps = maps
    gaps = [labels[gateway.id] for gateway in filled if _lacks_values(gateway)]
    climates = {labels[gateway.id]: stated(gateway.climate) for gateway in filled}
    return Outcome(
        f"Filled the climate of {counted(len(filled), 'gateway')} from the ITU's maps.",
        {"filled": len(filled), "climates": climates},
        [f"{name}: {settings_text(own)}." for name, own in [*climates.items()][:_MOST_LINES]],
        [f"The maps have no vapour or cloud at {listed(gaps)}."] if gaps else [],
        scene=replace_gateways(scene, *filled),
    )
