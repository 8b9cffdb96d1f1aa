"""The preset for one station: where it stands, and the satellites that it follows."""

import re
from collections.abc import Sequence

import numpy as np

from subpoint.analysis.places import has_coordinates, place_at
from subpoint.core.errors import InputError, MissingInputError, Offer
from subpoint.core.wording import counted, position_text, shortened
from subpoint.scene.edits import add_gateways
from subpoint.scene.gateway import Gateway
from subpoint.scene.lookup import WELL_KNOWN, find_satellites, folded
from subpoint.scene.scene import Scene
from subpoint.tools.cities import find_city, loaded_gazetteer
from subpoint.tools.context import Context
from subpoint.tools.outcome import Outcome

GROUPS = ("amateur", "stations", "weather", "visual", "cubesat", "satnogs", "geo")
"""These are the groups at CelesTrak that single stations follow."""

_UNNAMED = "My station"


async def station_outcome(context: Context, place: str | None, names: Sequence[str]) -> Outcome:
    """Return a scene of one gateway and these satellites, followed by their next passes."""
    if not (place and names):
        raise MissingInputError(
            "Where is the station, and which satellites does it follow? Give place and satellites.",
            [Offer("Enter it…", "new_scene", {}, True, "satellites" if place else "place")],
        )
    gateway, warnings = await _gateway_at(context, place)
    scene = add_gateways(_with_only(context.scene, names), [gateway])
    count = len(scene.system.fleet)
    position = position_text(gateway.lat_deg, gateway.lon_deg)
    return Outcome(
        f"A new scene: {shortened(gateway.name)} at {position}, "
        f"with a mask of {gateway.mask_deg:g}° and {counted(count, 'satellite')}.",
        warnings=warnings,
        scene=scene,
        scenario_id="",
        then=Offer("Next passes", "find_passes", {"next_pass": True}),
    )


async def _gateway_at(context: Context, place: str) -> tuple[Gateway, list[str]]:
    """Make a gateway at some coordinates or a city, with a warning if the city has namesakes."""
    if has_coordinates(place):
        site = place_at(place)
        return site.replace(name=_UNNAMED if "°" in site.name else site.name), []
    gazetteer = await loaded_gazetteer(context.host)
    first, *others = found = find_city(gazetteer, place)
    doubts = [f"“{shortened(place)}” is {gazetteer.settled(found)}."] if others else []
    return Gateway(name=first.name, lat_deg=first.lat_deg, lon_deg=first.lon_deg), doubts


def _with_only(scene: Scene, names: Sequence[str]) -> Scene:
    """Return a scene with only these satellites, their settings and their transmitters."""
    ids: list[int] = []
    for name in names:
        try:
            ids += find_satellites(scene, [name])
        except InputError as error:
            raise _asking_for_elements(name, error) from None
    groups = [
        group.replace(elements=group.elements.take(is_named), injected=False, gateways=None)
        for group in scene.constellations
        if group.enabled and (is_named := np.isin(group.elements.ids, ids)).any()
    ]
    known = Scene(profiles=scene.profiles, transmitters=scene.transmitters)
    return known.left_with(groups, ())


def _asking_for_elements(name: str, unknown: InputError) -> MissingInputError:
    """Return the error for a satellite with no elements, with offers to fetch from CelesTrak."""
    key = re.sub(r"\W", "", folded(name))
    groups: Sequence[str] = GROUPS[:4]
    if key in WELL_KNOWN or key in GROUPS or key.isdecimal():
        groups = [str(WELL_KNOWN.get(key, key))]
    cause = str(unknown).partition(" Known:")[0].removesuffix(" There are none.")
    return MissingInputError(
        f"The scene has no elements for “{shortened(name)}”. Fetch them from CelesTrak, or drop a "
        "file of element sets on the page." + ("" if cause.endswith("”.") else f" {cause}"),
        [
            Offer(
                f"Fetch {f'“{group}”' if groups[1:] else 'them'} from CelesTrak",
                "fetch_celestrak",
                {"group": group},
            )
            for group in groups
        ],
        answered_by="import_elements",
    )
