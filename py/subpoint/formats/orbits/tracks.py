"""Ground tracks as GeoJSON, cut at the antimeridian as RFC 7946 asks."""

import math
from collections.abc import Sequence
from typing import Any


def track_feature(
    lat_deg: Sequence[float], lon_deg: Sequence[float], properties: dict[str, Any]
) -> dict[str, Any]:
    """Return a ground track as a GeoJSON feature, broken wherever a position is NaN."""
    lines: list[list[list[float]]] = [[]]
    for lat, lon in zip(lat_deg, lon_deg, strict=True):
        if math.isnan(lat):
            lines.append([])
            continue
        if lines[-1] and abs(lon - lines[-1][-1][0]) > 180:
            last_lon, last_lat = lines[-1][-1]
            edge = math.copysign(180, last_lon)
            share = (edge - last_lon) / ((lon + 2 * edge - last_lon) or 1)
            crossing_lat = round(last_lat + share * (lat - last_lat), 4)
            lines[-1].append([edge, crossing_lat])
            lines.append([[-edge, crossing_lat]])
        lines[-1].append([round(lon, 4), round(lat, 4)])
    coordinates = [line for line in lines if len(line) > 1]
    return {
        "type": "Feature",
        "geometry": {"type": "MultiLineString", "coordinates": coordinates},
        "properties": properties,
    }
