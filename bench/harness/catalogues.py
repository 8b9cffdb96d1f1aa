"""Real inputs from ../shared/data, or seeded synthetic ones of the same size."""

import json
import math
import random
from datetime import UTC, datetime
from typing import NamedTuple

from sgp4.api import WGS72, Satrec
from sgp4.exporter import export_tle

from builder.workspace import SHARED

EPOCH = datetime(2026, 7, 24, tzinfo=UTC)

# Count, revolutions a day, eccentricity, inclinations.
_STARLINK = [(10_778, 15.2, 0.0002, (43, 53, 53, 70, 97.6))]
_SYNTHETIC = {
    "starlink": _STARLINK,
    "active": [
        *_STARLINK,
        (4_548, 14.4, 0.002, (51.6, 87.9, 98)),
        (560, 1.0027, 0.0003, (0.05, 3, 12)),
        (200, 2.0056, 0.01, (55, 64.8)),
        (40, 2.006, 0.7, (63.4,)),
    ],
}


class Catalogue(NamedTuple):
    title: str
    text: str

    def element_lines(self) -> list[tuple[str, str]]:
        lines = [line for line in self.text.splitlines() if line[:2] in ("1 ", "2 ")]
        return list(zip(lines[::2], lines[1::2], strict=True))


def catalogue(name: str) -> Catalogue:
    """Return the catalogue "starlink" or "active", or a seeded one of its size if it is absent."""
    file = SHARED / f"data/elements/{name}-{EPOCH:%Y-%m-%d}.tle"
    if file.exists():
        return Catalogue(name, file.read_text())
    dice, lines = random.Random(1), []
    days = (EPOCH - datetime(1949, 12, 31, tzinfo=UTC)).days
    for count, revolutions, eccentricity, inclinations in _SYNTHETIC[name]:
        for _ in range(count):
            perigee, anomaly, node = (dice.uniform(0, math.tau) for _ in range(3))
            tilt = math.radians(dice.choice(inclinations))
            rate = revolutions * dice.uniform(0.995, 1.005) * math.tau / 1440
            orbit, number = Satrec(), len(lines) // 2 + 1
            shape = (eccentricity, perigee, tilt, anomaly, rate, node)
            orbit.sgp4init(WGS72, "i", number, days, 1e-4, 0, 0, *shape)
            lines += export_tle(orbit)
    return Catalogue(f"{name} (synthetic)", "\n".join(lines))


def twelve_sites() -> str:
    """Return twelve gateways as GeoJSON."""
    file = SHARED / "data/gateways/aws.geojson"
    if file.exists():
        return file.read_text()
    features = [
        {
            "type": "Feature",
            "geometry": {
                "type": "Point",
                "coordinates": [index * 137 % 360 - 180, 70 - 11 * index],
            },
            "properties": {"name": f"Site {index + 1}"},
        }
        for index in range(12)
    ]
    return json.dumps({"type": "FeatureCollection", "features": features})
