"""Which side of a ring is inside. The counts are of cells of 10°, of which the Earth has 648."""

import json

import pytest

from subpoint.analysis.coverage.cells import grid_over
from subpoint.formats.sites.region import read_region

BOTH_POLES = [[20, -70], [20, 70], [100, 70], [170, 70], [-170, 70], [-100, 70], [-20, 70]]
BOTH_POLES += [[-20, -70], [-100, -70], [-170, -70], [170, -70], [100, -70]]


def box(west, south, east, north):
    return [[west, south], [east, south], [east, north], [west, north]]


def cells(text):
    region = read_region(text)
    return int(grid_over(region, (-90, 90), 10, 2).inside.sum()), bool(region.warnings)


@pytest.mark.parametrize(
    ("ring", "count", "is_remarked_on"),
    [
        (BOTH_POLES, 200, True),
        (BOTH_POLES[::-1], 448, False),
        ([[-120, -90], [0, -90], [120, -90], [120, 90], [-120, 90]], 432, False),
        (box(-120, -90, 120, 90), 432, False),
        (box(-179.9, -90, 179.9, 90), 648, False),
        (box(-180, -90, 180, 90)[::-1], 648, False),
        (box(-180, -60, 180, 60)[::-1], 432, False),
        (box(-179.9, -60, 179.9, 60), 432, True),
        (box(-120, -60, 120, 60), 288, True),
        ([[-120, -60], [0, -60], [120, -60], [120, 60], [-120, 60]], 288, True),
        ([[-120, 60], [0, 60], [120, 60], [120, 90], [-120, 90]], 72, False),
        (box(170, 60, -170, 90), 6, False),
        (box(170, -90, -170, 90), 36, False),
        (box(170, 0, -170, 20), 4, False),
        (box(170, 0, -170, 20)[::-1], 4, True),
        (box(0, 0, 20, 20)[::-1], 4, False),
        ([[lon, -30] for lon in range(-180, 180, 30)], 216, True),
        ([[-lon, -30] for lon in range(-180, 180, 30)], 216, False),
    ],
    ids=lambda _: "",
)
def test_the_inside_is_the_one_that_was_drawn_and_a_doubt_is_stated(ring, count, is_remarked_on):
    for first in range(len(ring)):
        polygon = {"type": "Polygon", "coordinates": [ring[first:] + ring[:first]]}
        assert cells(json.dumps(polygon)) == (count, is_remarked_on)


def test_a_kml_polygon_is_a_region_with_its_holes():
    def ring(side, corners):
        text = " ".join(f"{lon},{lat},0" for lon, lat in corners)
        return f"<{side}><LinearRing><coordinates>{text}</coordinates></LinearRing></{side}>"

    rings = ring("outerBoundaryIs", box(0, 0, 30, 30)) + ring(
        "innerBoundaryIs", box(10, 10, 20, 20)
    )
    assert cells(f"<kml><Placemark><Polygon>{rings}</Polygon></Placemark></kml>") == (8, False)
