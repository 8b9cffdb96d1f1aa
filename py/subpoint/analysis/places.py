"""Places as people type them: a gateway's name, or `Manila 14.6 120.98`."""

import re
from collections.abc import Sequence
from itertools import islice
from typing import Annotated, Any

from pydantic import BeforeValidator

from subpoint.analysis.study import Study
from subpoint.core.errors import InputError, LimitError
from subpoint.core.limits import GATEWAYS
from subpoint.core.values import Name, validated
from subpoint.core.wording import shortened
from subpoint.formats.kinds import kind_of
from subpoint.formats.sites.coordinates import coordinate_deg
from subpoint.formats.sites.gateways import read_gateways
from subpoint.formats.text import plain
from subpoint.results.chart import Place
from subpoint.scene.edits import add_gateways
from subpoint.scene.gateway import DEFAULT_MASK_DEG, Gateway
from subpoint.scene.lookup import find_working_gateway
from subpoint.scene.scene import Scene

PLACE_HINT = 'Gateways, cities, "targets", or like "Manila 14.6 120.98".'

_ANGLE = r"[+-]?\d+(?:\.\d+)?°?(?: ?[NSEW]\b)?"
_HEIGHT = r"-?\d+(?:\.\d+)? ?m"
_TYPED = re.compile(
    rf"(?:(.*?)[ ,:(]+)??({_ANGLE})[ ,]+({_ANGLE})(?:[ ,]+({_HEIGHT}))?\)?", re.IGNORECASE
)
_MORE_NUMBERS = re.compile(r'(?!".*"$).*((^|[ ,])[+-]?\d+\.\d+°?[NSEW]?([ ,]|$)|\d[ ,]+[+-]?\d)')
_LONGEST = 300


def as_places(value: Any) -> Any:
    """Read a list of places, rejoining any that were split at their own commas."""
    if not isinstance(value, list | tuple):
        if not isinstance(value, str):
            return [value]
        return _in_lines(value) if "\n" in value.strip() else value.split(";")
    places: list[Any] = []
    for item in value:
        if isinstance(item, dict) and {"lat_deg", "lon_deg"} <= item.keys():
            place = "{name} {lat_deg} {lon_deg} {height_m} m"
            places.append(place.format_map({"name": "", "height_m": 0} | item))
        elif isinstance(item, str) and "\n" in item.strip():
            places += _in_lines(item)
        elif places and _goes_on(str(places[-1]), str(item).strip()):
            places[-1] = f"{places[-1]} {item}"
        else:
            places.append(item)
    return places


def _in_lines(text: str) -> list[str]:
    """Return the places of a pasted table, or of a list with one to a line."""
    if kind_of(text) not in ("gateways", "demand", "targets"):
        lines = [
            line[0].strip(" \t\r,;") for line in islice(re.finditer(r"\S.*", text), GATEWAYS + 1)
        ]
        if len(lines) > GATEWAYS:
            raise LimitError(f"At most {GATEWAYS:,} places can be given.")
        rows = [line.replace(";", " ") for line in lines]
        return [
            place
            for line, row in zip(lines, rows, strict=True)
            for place in ([row] if _parts(row) else line.split(";"))
        ]
    read = read_gateways(text, may_move=True)
    if read.rejected:
        raise InputError(f"places: line {read.rejected[0].line}: {read.rejected[0].reason}")
    return [
        f'"{gateway.name}" {gateway.lat_deg:.7f} {gateway.lon_deg:.7f} {gateway.height_m:.2f} m'
        for gateway in read.gateways
    ]


def _parts(text: str) -> re.Match[str] | None:
    """Match a name and its coordinates. Any further numbers, outside quotes, make it unclear."""
    found = _TYPED.fullmatch(" ".join(plain(text).split())) if len(text) <= _LONGEST else None
    return None if found and _MORE_NUMBERS.match(found[1] or "") else found


def _goes_on(before: str, part: str) -> bool:
    """Tell whether a part of a list is a coordinate or height of the place before it."""
    if re.fullmatch(_HEIGHT, part):
        return True
    is_angle = re.fullmatch(_ANGLE + r"\)?", part, re.IGNORECASE)
    return bool(is_angle) and not _TYPED.fullmatch(before[-_LONGEST:])


Places = Annotated[tuple[Name, ...], BeforeValidator(as_places)]


def has_coordinates(text: str) -> bool:
    return bool(_parts(text))


def as_gateways(scene: Scene, typed: Sequence[str]) -> tuple[Scene, list[str]]:
    """Add a gateway at each of these places that has none, and return the ids of them all."""
    ids, new = [], []
    for text in dict.fromkeys(typed):
        try:
            ids.append(find_working_gateway(scene, text).id)
        except InputError as error:
            new.append(_from_coordinates(text, error))
    known, scene = len(scene.gateways), add_gateways(scene, new) if new else scene
    added = [gateway.id for gateway in scene.gateways[known:]]
    # A constellation's limit is among the operator's gateways, and bars it from no other place.
    opened = [
        constellation
        if constellation.gateways is None
        else constellation.replace(gateways=[*constellation.gateways, *added])
        for constellation in scene.constellations
    ]
    return scene.replace(constellations=opened) if added else scene, [*ids, *added]


def find_places(study: Study, typed: Sequence[str], mask_deg: float | None = None) -> list[Gateway]:
    """Find each typed place. One that is no gateway has no id, and takes `mask_deg`."""
    scene = study.scene
    in_force = {gateway.id: gateway for gateway in scene.system.gateways(study.mask_deg)}
    places: dict[tuple[str, float, float], Gateway] = {}
    for text in typed:
        try:
            place = labelled(study, [in_force[find_working_gateway(scene, text).id]])[0]
        except InputError as error:
            place = _from_coordinates(text, error)
            masks_deg = (study.mask_deg, mask_deg, DEFAULT_MASK_DEG)
            place = place.replace(
                mask_deg=next(mask_deg for mask_deg in masks_deg if mask_deg is not None)
            )
        places[place.name, place.lat_deg, place.lon_deg] = place
    return list(places.values())


def place_at(text: str) -> Gateway:
    """Return the place of a text that has coordinates."""
    return _from_coordinates(text, InputError(f"“{shortened(text)}” has no coordinates."))


def _from_coordinates(text: str, unknown: InputError) -> Gateway:
    """Read a place from its name and coordinates. `unknown` says why it is no gateway."""
    match = _parts(text)
    if not match:
        raise InputError(
            f"{unknown} For any other place, give its name, latitude and longitude, like "
            "“Manila 14.6 120.98”."
        )
    try:
        lat_deg = coordinate_deg(match[2], "Latitude")
        lon_deg = coordinate_deg(match[3], "Longitude")
        name = re.sub(r'^"(.*)"$', r"\1", match[1] or "")
        fields = {"lat_deg": lat_deg, "lon_deg": lon_deg, "height_m": (match[4] or "0m")[:-1]}
        return validated(Gateway, fields | {"name": name or f"{lat_deg:g}°, {lon_deg:g}°"})
    except InputError as error:
        raise InputError(f"“{shortened(text)}”: {error} The latitude comes first.") from None


def labelled(study: Study, gateways: Sequence[Gateway]) -> list[Gateway]:
    """Return the gateways renamed to their labels, which tell namesakes apart."""
    labels = study.scene.gateway_labels
    return [gateway.model_copy(update={"name": labels[gateway.id]}) for gateway in gateways]


def on_map(place: Gateway, group: str = "") -> Place:
    """Return a place as a mark on a map, in one group of the map's legend."""
    return Place(name=place.name, lat_deg=place.lat_deg, lon_deg=place.lon_deg, group=group)
