"""KML placemarks and GPX waypoints, as GeoJSON features."""

import re
from collections.abc import Iterator
from typing import Any

from subpoint.formats.nested import Record, xml_records
from subpoint.formats.remarks import Remarks
from subpoint.formats.text import xml_root

_RECORD_TAGS = {"kml": "Placemark", "Document": "Placemark", "gpx": "wpt"}
# How a mark is drawn and looked at. A view has a latitude and a longitude too.
_DRAWING = re.compile(r"(Style|StyleMap|styleUrl|LookAt|Camera|visibility|open)\b")


def is_kml(text: str) -> bool:
    return xml_root(text) in _RECORD_TAGS


def kml_features(text: str, remarks: Remarks) -> Iterator[tuple[int, Record, str]]:
    """Yield each placemark's line, its GeoJSON feature and an empty string.

    A record with a latitude and no geometry, such as a GPX waypoint, comes as its bare fields.
    """
    for line, leaves in xml_records(text, _RECORD_TAGS[xml_root(text)], remarks):
        properties: Record = {}
        points, polygons, other = list[Any](), list[Any](), None
        for path, value in leaves:
            parts = path.split("/")
            if _DRAWING.match(path):
                remarks.leave_unread(parts[:1])
            elif parts[-1] == "coordinates" and "Point" in parts:
                points += _positions(value)
            elif parts[-1] == "coordinates" and "outerBoundaryIs" in parts:
                polygons.append([_positions(value)])
            elif parts[-1] == "coordinates" and "innerBoundaryIs" in parts and polygons:
                polygons[-1].append(_positions(value))
            elif parts[-1] in ("coordinates", "coord"):
                other = {"type": "LineString", "coordinates": []}
            elif parts[0] == "ExtendedData":
                properties.setdefault(re.sub(r".*\[(.*)\].*", r"\1", path), value)
            else:
                properties[parts[-1]] = value
        if points and properties.pop("altitudeMode", "").startswith("relativeTo"):
            warning = f"Line {line}: the height is above the ground, not the sea, and was not read."
            if any(point[2:] and point[2].strip("0.") for point in points):
                remarks.warn("heights are above the ground", warning)
            points = [point[:2] for point in points]
        if "lat" in properties and not (points or polygons or other):
            yield line, properties, ""
            continue
        shapes = {"MultiPolygon": polygons} if not points else {"MultiPoint": points}
        geometry = next(({"type": k, "coordinates": v} for k, v in shapes.items() if v), other)
        yield line, {"type": "Feature", "geometry": geometry, "properties": properties}, ""


def _positions(text: str) -> list[list[str]]:
    """Split KML coordinates into positions, each a longitude, a latitude and maybe a height."""
    return [position.split(",") for position in re.sub(r"\s*,\s*", ",", text).split()]
