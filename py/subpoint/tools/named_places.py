"""Names of cities and countries in a call, turned into coordinates and outlines, and said so."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from subpoint.analysis.places import as_places, has_coordinates
from subpoint.core.errors import InputError
from subpoint.core.wording import counted, listed, position_text, shortened
from subpoint.formats.tables.writing import csv_lines
from subpoint.gazetteer.places import Gazetteer, NamedPlace, key_of
from subpoint.scene.lookup import folded, unknown_name
from subpoint.scene.scene import Scene
from subpoint.tools.cities import find_city, loaded_gazetteer, nearest_hint
from subpoint.tools.host import Host
from subpoint.tools.schema import Field

_WITH_HEIGHT = re.compile(r"(.*?)([ ,]+-?\d+(?:\.\d+)? ?m)?", re.DOTALL)
_MAINLAND = re.compile(r"(?:the )?(?:mainland|contiguous|continental|metropolitan) (.+)", re.I)
_NAMES_ONLY = re.compile(r"[^\d{}\[\]<>]{1,20000}")
_LARGE_CITY = 1_000_000


class Reading(NamedTuple):
    text: str
    has_namesakes: bool


async def with_coordinates(
    host: Host, scene: Scene, fields: Sequence[Field], arguments: Mapping[str, Any]
) -> tuple[dict[str, Any], list[Reading]]:
    """Replace the names of places by coordinates and outlines, and say how each was read.

    A stored call then needs no gazetteer, and keeps its meaning if that changes.
    """
    resolved, readings = dict(arguments), list[Reading]()
    for field in [field for field in fields if arguments.get(field.name)]:
        value = arguments[field.name]
        if field.names == "place":
            typed = [
                str(place) for place in (as_places(value) if field.kind == "list" else [value])
            ]
            if (with_targets := targets_written_out(scene, typed)) != typed:
                typed = with_targets
                resolved[field.name] = typed if field.kind == "list" else typed[0]
            if not all(_is_known(scene, place) for place in typed):
                places = _places(await loaded_gazetteer(host), scene, typed, readings)
                resolved[field.name] = places if field.kind == "list" else places[0]
        elif field.names in ("region", "sites") and _NAMES_ONLY.fullmatch(str(value).strip()):
            read = _region if field.names == "region" else _site_list
            resolved[field.name] = read(await loaded_gazetteer(host), str(value), readings)
    return resolved, readings


def targets_written_out(scene: Scene, typed: Sequence[str]) -> list[str]:
    """Give each named target its coordinates. "Targets" means all, and a gateway goes first."""
    if not scene.targets:
        return list(typed)
    by_name = {folded(target.name): [target] for target in scene.targets.rows()}
    by_name |= {f"{word}targets": [*scene.targets.rows()] for word in ("", "all ", "the ")}
    places = []
    for text in typed:
        targets = [] if _is_a_gateway(scene, text) else by_name.get(folded(text), [])
        places += [
            f'"{t.name}" {t.lat_deg:.7f} {t.lon_deg:.7f} {t.height_m:.2f} m' for t in targets
        ] or [text]
    return places


def _is_known(scene: Scene, typed: str) -> bool:
    """Tell whether a place has coordinates or is a gateway, which comes before a city."""
    return has_coordinates(typed) or _is_a_gateway(scene, typed)


def _is_a_gateway(scene: Scene, typed: str) -> bool:
    labels = scene.gateway_labels
    names = (
        name
        for gateway in scene.gateways
        for name in (gateway.id, gateway.name, labels[gateway.id])
    )
    return folded(typed) in map(folded, names)


def _places(
    gazetteer: Gazetteer, scene: Scene, typed: Sequence[str], readings: list[Reading]
) -> list[str]:
    """Return the typed places with each city's name followed by its coordinates."""
    places, names = [], set(map(folded, scene.gateway_labels.values()))
    for text in _rejoined(gazetteer, scene, typed):
        parts = _WITH_HEIGHT.fullmatch(text.strip())
        if _is_known(scene, text) or not parts:
            places.append(text)
            continue
        if not gazetteer.find(parts[1]):
            raise InputError(
                f"{unknown_name('gateway', text, scene.gateway_labels.values())} No city has that "
                f"name either.{nearest_hint(gazetteer, text)} For any other place, give its name, "
                "latitude and longitude, like “Manila 14.6 120.98”."
            )
        city, reading = _city(gazetteer, parts[1], "" if parts[2] else ", at sea level")
        name = gazetteer.label(city) if folded(city.name) in names else city.name
        names.add(folded(city.name))
        places.append(f"{name} {city.lat_deg:.4f} {city.lon_deg:.4f}{parts[2] or ''}")
        readings.append(reading)
    return places


def _city(gazetteer: Gazetteer, typed: str, height: str) -> tuple[NamedPlace, Reading]:
    """Return the city of a typed name, and the sentence that says which one was taken."""
    city, *others = found = find_city(gazetteer, typed)
    text = (
        f"“{shortened(typed)}” is {gazetteer.settled(found)}. Its centre was taken: "
        f"{position_text(city.lat_deg, city.lon_deg)}{height}."
    )
    return city, Reading(text, bool(others))


def _rejoined(gazetteer: Gazetteer, scene: Scene, typed: Sequence[str]) -> list[str]:
    """Mend a list that was parted at the comma of `London, Canada`, or was not parted at all."""
    joined: list[str] = []
    for text in typed:
        is_whole = _is_known(scene, text) or gazetteer.find(text) or re.search(r"\d", text)
        parts = [text] if is_whole else [part.strip() for part in text.split(",")]
        for at, part in enumerate(parts):
            both = f"{joined[-1]}, {part}" if joined else ""
            is_a_place = _is_known(scene, part) or any(
                place.population > _LARGE_CITY for place in gazetteer.cities(part)
            )
            if both and not is_a_place and gazetteer.find(both):
                joined[-1] = both
            elif at and not (_is_known(scene, part) or gazetteer.cities(part)):
                # `Paris, Mars` is refused as a whole, and is never the Paris in France.
                joined[-1] = both
            else:
                joined.append(part)
    return joined


def _site_list(gazetteer: Gazetteer, text: str, readings: list[Reading]) -> str:
    """Return a list of cities as CSV with coordinates, adding each one's reading to `readings`."""
    rows: list[Any] = [("name", "lat_deg", "lon_deg")]
    for typed in filter(None, map(str.strip, re.split(r"[;\n]", text))):
        for name in _rejoined(gazetteer, Scene(), [typed]):
            city, reading = _city(gazetteer, name, ", at sea level")
            rows.append((city.name, city.lat_deg, city.lon_deg))
            readings.append(reading)
    return csv_lines(rows)


def _region(gazetteer: Gazetteer, text: str, readings: list[Reading]) -> str:
    """Return the outlines of the countries that a text names, as GeoJSON."""
    names, polygons = list[str](), list[Any]()
    for typed in _country_names(gazetteer, text):
        mainland = _MAINLAND.fullmatch(typed)
        found = _countries(gazetteer, mainland[1] if mainland else typed)
        own = gazetteer.outline(found[0])[: 1 if mainland else None]
        names.append(f"mainland {found[0].name}" if mainland else found[0].name)
        polygons += own
        lats_deg = [lat_deg for polygon in own for _, lat_deg in polygon[0]]
        south, north = (f"{abs(d):.1f}° {'NS'[d < 0]}" for d in (min(lats_deg), max(lats_deg)))
        said = (
            f"“{shortened(typed)}” is the country {gazetteer.settled(found)}. Its outline has "
            f"{counted(len(own), 'part')} of land, from {south} to {north}."
        )
        if own[1:]:
            said += f" “Mainland {found[0].name}” is the largest alone."
        readings.append(Reading(said, bool(found[1:])))
    region = {"type": "MultiPolygon", "gazetteer": listed(names), "coordinates": polygons}
    return json.dumps(region, separators=(",", ":"), ensure_ascii=False)


def _country_names(gazetteer: Gazetteer, text: str) -> list[str]:
    """Split a list of countries into names, keeping whole a known name that contains "and"."""
    names: list[str] = []
    for part in filter(key_of, map(str.strip, re.split(r"[,;+\n]", text))):
        is_one = gazetteer.find(_MAINLAND.sub(r"\1", part))
        names += [part] if is_one else re.split(r" (?:and|&) ", part.removeprefix("and "))
    return [*dict.fromkeys(names)] or [text]


def _countries(gazetteer: Gazetteer, typed: str) -> list[NamedPlace]:
    """Return the countries of a typed name, or say why it names none."""
    found = gazetteer.find(typed)
    if countries := [place for place in found if place.is_country]:
        return countries
    if found:
        raise InputError(
            f"region: {gazetteer.label(found[0])} is a city, and has no outline. Give it among "
            "the places."
        )
    raise InputError(
        f"region: No country is called “{shortened(typed)}”.{nearest_hint(gazetteer, typed)} For a "
        "continent, a state or a sea, list its countries, or give GeoJSON or KML polygons."
    )
