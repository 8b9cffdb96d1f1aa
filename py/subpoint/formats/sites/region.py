"""The polygons of a GeoJSON or KML file, as rings that are whole across the date line."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from subpoint.core.constants import Floats
from subpoint.core.errors import InputError, LimitError
from subpoint.core.wording import megabytes, shortened
from subpoint.formats.kinds import refuse_other_kinds
from subpoint.formats.remarks import Remarks
from subpoint.formats.shallow_json import MOST_DEPTH, is_shallow, strict_json
from subpoint.formats.sites.coordinates import is_wgs84
from subpoint.formats.sites.kml import is_kml, kml_features
from subpoint.formats.sites.rings import Ring, rings_of
from subpoint.formats.text import plain, tidied

MOST_BYTES = 5_000_000

_EXAMPLE = '{"type": "Polygon", "coordinates": [[[5, 45], [15, 45], [15, 55], [5, 45]]]}'


@dataclass(frozen=True)
class Region:
    rings: list[Ring]
    warnings: list[str]
    name: str = ""
    """This names the countries, where the region came from the gazetteer."""


def read_region(text: str) -> Region:
    """Read the polygons of GeoJSON or KML as one region, refusing a text that has none."""
    if len(text) > MOST_BYTES:
        raise LimitError(
            f"A region takes at most {MOST_BYTES // 10**6} MB, and this has "
            f"{megabytes(len(text))}. Simplify its outline."
        )
    rings, notes, name = [], list[str](), ""
    for value in _kml_values(text) if is_kml(tidied(text)) else _json_values(tidied(text)):
        name = str(value.get("gazetteer", "")) if isinstance(value, dict) else ""
        for polygon in _polygons(value, notes):
            for index, corners in enumerate(polygon):
                rings += rings_of(*_corners(corners), index > 0, notes)
    if not rings:
        raise InputError(
            f"The region holds no polygon. Give GeoJSON such as {_EXAMPLE}, or use places for "
            "single points."
        )
    return Region(rings, [] if name else list(dict.fromkeys(notes)), shortened(name, 200))


def _kml_values(text: str) -> list[Any]:
    """Return a KML file's GeoJSON features, refusing the file if any placemark is rejected."""
    remarks = Remarks()
    features = [feature for _, feature, _ in kml_features(tidied(text), remarks)]
    if remarks.rejected:
        raise remarks.nothing_read("region")
    return features


def _json_values(text: str) -> Iterator[Any]:
    """Yield the JSON values of a text, which holds one, or one to a line."""
    text = strict_json(plain(text))
    if not is_shallow(text):
        raise LimitError(f"The region is nested more than {MOST_DEPTH} deep, which no real one is.")
    decoder, at, filled = json.JSONDecoder(strict=False), 0, re.compile(r"[^\s\x1e]")
    while found := filled.search(text, at):
        try:
            value, at = decoder.raw_decode(text, found.start())
        except ValueError as error:
            refuse_other_kinds(text, "region")
            raise InputError(
                f"The region is not whole GeoJSON ({error}). It should look like {_EXAMPLE}."
            ) from None
        yield value


def _polygons(value: Any, notes: list[str]) -> Iterator[list[Any]]:
    """Yield the polygons anywhere within some GeoJSON, and note the shapes that are left out."""
    if isinstance(value, list):
        for member in value:
            yield from _polygons(member, notes)
    if not isinstance(value, dict):
        return
    crs = json.dumps(value.get("crs") or "CRS84")
    if not is_wgs84(crs):
        raise InputError(f"The region is in {shortened(crs, 90)}. Export it in WGS 84 (EPSG:4326).")
    kind, coordinates = str(value.get("type")).lower(), value.get("coordinates")
    if kind in ("polygon", "multipolygon"):
        polygons = [coordinates] if kind == "polygon" else coordinates
        if not isinstance(polygons, list) or not all(isinstance(p, list) for p in polygons):
            raise InputError(f"A polygon of the region has no list of rings, as in {_EXAMPLE}.")
        yield from polygons
    elif coordinates is not None:
        notes.append("The region's points and lines were left out: only polygons have an area.")
    else:
        for key, inner in value.items():
            if key != "properties":
                yield from _polygons(inner, notes)


def _corners(corners: Any) -> tuple[Floats, Floats]:
    """Return the longitudes and latitudes of a polygon's ring, closed and checked."""
    try:
        lon_deg, lat_deg = np.array([corner[:2] for corner in (*corners, corners[0])], float).T
    except (TypeError, ValueError, LookupError, OverflowError):
        raise InputError(
            f"A ring of the region is not a list of [longitude, latitude], as in {_EXAMPLE}."
        ) from None
    if (wrong := ~((np.abs(lat_deg) <= 90.001) & (np.abs(lon_deg) <= 360))).any():
        raise InputError(
            f"The region has a corner at [{lon_deg[wrong][0]:g}, {lat_deg[wrong][0]:g}]. "
            "GeoJSON gives the longitude first and then the latitude, in degrees."
        )
    moves = np.r_[True, (np.diff(lon_deg) != 0) | (np.diff(lat_deg) != 0)]
    lon_deg, lat_deg = lon_deg[moves], lat_deg[moves]
    if len(lon_deg) < 4:
        raise InputError("A ring of the region has fewer than three corners, and so no area.")
    return lon_deg, lat_deg
