"""A headline is shown in the units and digits of its key figures."""

import pytest

from subpoint.results.findings import Figure, headline_for_people


@pytest.mark.parametrize(
    ("stored", "shown"),
    [
        ("289 contacts give 2,749 minutes.", "289 contacts give 45.8 hours."),
        ("1,911 of 3,845 minutes are lost.", "31.9 of 64.1 hours are lost."),
        ("64 of 13,883 minutes are lost.", "64 minutes of 9.6 days are lost."),
        ("It waits 119.4 min, 136.813 km away.", "It waits 119 min, 136.8 km away."),
        ("It goes from 3,845.0 to 3,846.0 min.", "It goes from 3,845.0 to 3,846.0 min."),
        ("SAT-200 s 7.512 km/s at 12:49:17 UTC.", "SAT-200 s 7.512 km/s at 12:49:17 UTC."),
    ],
)
def test_amounts_read_as_people_write_them(stored, shown):
    assert headline_for_people(stored, []) == shown


def test_a_headline_rounds_as_its_tile_does():
    tile = Figure.of("lost_min", "Lost", 183.4, "min", 1)
    assert headline_for_people("183 minutes", [tile]) == f"{tile.for_people[0]} hours"
