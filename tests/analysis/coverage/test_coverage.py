import json

import numpy as np
import pytest

from analysis.scenes import START, Found, holding, walker, with_site
from orbit_reference import START_S, orbit, reference_teme_km
from subpoint.analysis.coverage.coverage import COVERAGE
from subpoint.analysis.coverage.gaps import Gaps
from subpoint.analysis.coverage.revisit import REVISIT
from subpoint.analysis.passes.listing import FIND_PASSES
from subpoint.core.errors import InputError, LimitError
from subpoint.core.intervals import Spans
from subpoint.motion.elements import ElementSets
from subpoint.motion.frames import geodetic_to_ecef_km, teme_to_ecef
from subpoint.motion.sun import sun_teme_km
from subpoint.scene import edits
from subpoint.scene.mutations import GatewayOutage, SatelliteOutage

MIXED = holding(
    ElementSets.join(
        [
            orbit(700, 98, np.arange(3) * 50.0, np.arange(3) * 100.0, names=["A", "B", "C"]),
            orbit(20_184, 63.4, 70, -20, eccentricity=0.72, arg_perigee_deg=270, first_id=7),
            orbit(35_786, 3, first_id=8),
        ]
    )
)
PACIFIC = {"type": "Polygon", "coordinates": [[[150, -40], [-140, -40], [-140, 50], [150, 50]]]}


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def brute_counts(scene, lat_deg, lon_deg, times_s, mask_deg=0, **sight):
    """(points, times): every satellite against every point, from the `sgp4` package."""
    ground = geodetic_to_ecef_km(lat_deg, lon_deg, 0)
    lat, lon = np.radians(lat_deg), np.radians(lon_deg)
    up = np.stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)], axis=-1)
    counts = np.zeros((len(ground), len(times_s)), int)
    for row in scene.system.fleet.rows:
        satellite = teme_to_ecef(reference_teme_km(row, times_s), times_s)
        line = unit(satellite - ground[:, None])
        seen = (line * up[:, None]).sum(-1) >= np.sin(np.radians(mask_deg))
        if "cone_deg" in sight:
            seen &= (line * unit(satellite)).sum(-1) >= np.cos(np.radians(sight["cone_deg"]))
        if "swath_km" in sight:
            seen &= unit(ground) @ unit(satellite).T >= np.cos(sight["swath_km"] / 2 / 6371.0088)
        counts += seen
    sun = unit(teme_to_ecef(sun_teme_km(times_s), times_s))
    return counts * (up @ sun.T >= np.sin(np.radians(sight.get("min_sun_deg", -90))))


def longest_gaps_s(covered, step_s):
    edges = [np.flatnonzero(np.r_[True, row, True]) for row in covered]
    return np.array([np.diff(each).max() - 1 for each in edges]) * step_s


@pytest.mark.parametrize(
    ("area", "sight"),
    [
        ({}, {"mask_deg": 10}),
        ({}, {"mask_deg": -3, "min_sun_deg": 15}),
        ({"region": PACIFIC}, {"mask_deg": 25}),
        ({"min_lat_deg": 40}, {"mask_deg": 5, "cone_deg": 40}),
    ],
)
def test_every_cell_agrees_with_brute_force(area, sight, monkeypatch):
    monkeypatch.setattr("subpoint.analysis.coverage.coverage._MOST_ACCESSES_FOR_A_SENSOR", 0)
    found = Found(COVERAGE, MIXED, hours=4, grid_deg=10, step_s=120, fold=2, **area, **sight)
    lat, lon, percent, mean = found.values(
        "points", "lat_deg", "lon_deg", "coverage_percent", "mean_in_view"
    )
    counts = brute_counts(MIXED, lat, lon, START_S + 120 * np.arange(120), **sight)
    np.testing.assert_allclose(percent, 100 * (counts >= 2).mean(axis=1), atol=6e-4)
    np.testing.assert_allclose(mean, counts.mean(axis=1), atol=6e-4)
    assert np.array_equal(found.values("points", "most_in_view"), counts.max(axis=1))
    expected = np.average(100 * (counts >= 2).mean(axis=1), weights=np.cos(np.radians(lat)))
    assert expected > 0.1
    assert found.summary["coverage_percent"] == pytest.approx(expected, abs=1e-3)
    assert found.values("folds", "coverage_percent")[1] == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(
    ("fold", "sight"),
    [
        (1, {"mask_deg": 10}),
        (2, {"mask_deg": 0, "min_sun_deg": 10}),
        (1, {"cone_deg": 30}),
        (1, {"swath_km": 900}),
    ],
)
def test_gaps_agree_with_dense_sampling(fold, sight, monkeypatch):
    monkeypatch.setattr("subpoint.analysis.coverage.gaps._ACCESSES_PER_LEG", 100)
    found = Found(REVISIT, MIXED, hours=3, grid_deg=20, fold=fold, at_night=True, **sight)
    lat, lon, longest_min, visits = found.values(
        "points", "lat_deg", "lon_deg", "longest_gap_min", "visits"
    )
    covered = brute_counts(MIXED, lat, lon, START_S + np.arange(1, 10_800, 2), **sight) >= fold
    assert visits.sum() > 20
    assert np.array_equal(visits, (np.diff(covered * 1, prepend=0) == 1).sum(axis=1))
    np.testing.assert_allclose(longest_min * 60, longest_gaps_s(covered, 2), atol=2.4)


def test_a_narrow_swath_is_found_between_steps_whatever_they_are():
    scene = holding(orbit(550, 97.6))
    box = {"type": "Polygon", "coordinates": [[[54, 2], [59, 2], [59, 12], [54, 12]]]}
    given = {"hours": 0.1, "swath_km": 20, "region": box, "grid_deg": 0.25, "at_night": True}
    coarse, fine = (Found(COVERAGE, scene, step_s=step_s, **given) for step_s in (600, 1))
    assert coarse.summary == fine.summary
    lat, lon, visits, percent = coarse.values(
        "points", "lat_deg", "lon_deg", "visits", "coverage_percent"
    )
    seen = brute_counts(scene, lat, lon, START_S + np.arange(0, 220, 0.1), swath_km=20)
    assert visits.sum() > 20
    assert np.array_equal(visits, seen.max(axis=1))
    np.testing.assert_allclose(percent * 3.6, seen.sum(axis=1) * 0.1, atol=0.11)
    assert "edge of the window" in coarse.warnings


def test_pointing_off_nadir_adds_to_the_swath():
    scene = holding(orbit(500, 0))
    reach_deg = np.degrees(np.arcsin(6875 / 6378 * np.sin(np.radians(30)))) - 30 + 50 / 111.2
    places = [f"In {reach_deg - 0.03} 90", f"Out {reach_deg + 0.05} 90"]
    found = Found(REVISIT, scene, hours=2, swath_km=100, off_nadir_deg=30, places=places)
    visits = {row["place"]: row["visits"] for row in found.table("points").rows()}
    assert visits == {"In": 2, "Out": 0}
    assert found.summary["never_seen_percent"] == 50


def test_gaps_of_5_10_and_15_in_100_have_a_time_average_of_3_5():
    gaps = Gaps(2, 100 * 60_000)
    gaps.add(Spans.of(*np.array([[0, 0], [5, 30], [20, 85]], np.int64) * 60_000))
    gaps.close()
    assert gaps.time_average_min.tolist() == [3.5, 100]
    assert gaps.mean_min.tolist() == [10, 100]
    assert gaps.longest_is_at_edge.all()


@pytest.mark.parametrize(("spacing_deg", "guaranteed_deg"), [(31.6, 8.1), (30, 5.1)])
def test_an_iridium_like_star_guarantees_its_elevation(spacing_deg, guaranteed_deg):
    scene = walker(66, 6, 3, 780, 86.4, node_spacing_deg=spacing_deg)
    given = {"hours": 0.16, "min_lat_deg": -5, "max_lat_deg": 20, "grid_deg": 0.5, "step_s": 4}
    fewest = [
        Found(COVERAGE, scene, mask_deg=guaranteed_deg + more, **given).summary["fewest_in_view"]
        for more in (0, 0.2)
    ]
    assert fewest == [1, 0]


def test_a_satellite_over_the_pole_covers_its_cap():
    # 2.71% is for a sphere, 800 km up. The pole lies 21 km lower, and the orbit 11 km.
    scene = holding(orbit(790, 90, mean_anomaly_deg=90))
    found = Found(COVERAGE, scene, hours=1e-4, grid_deg=0.2, min_lat_deg=70, mask_deg=10)
    lat, percent = found.values("latitudes", "lat_deg", "coverage_percent")
    assert lat[percent > 50].min() - 0.1 == pytest.approx(71.04, abs=0.1)
    band = (1 - np.sin(np.radians(70))) / 2
    assert found.summary["coverage_percent"] * band == pytest.approx(2.71, abs=0.03)


def test_a_gateway_keeps_its_mask_horizon_and_outages():
    scene = with_site(walker(6, 2, 1, 800, 80), "Hill", 65, 20, horizon=[(0, 30), (180, 0)])
    scene = edits.add_mutation(scene, GatewayOutage(gateway="hill", end="2026-07-24T03:00"))
    lost = SatelliteOutage(satellite_ids=[1_000_000_002], label="x", start="2026-07-24T06:00")
    scene = edits.add_mutation(scene, lost)
    (row,) = Found(FIND_PASSES, scene).table("gateways").rows()
    summary = Found(COVERAGE, scene, gateways=["Hill"]).summary
    assert summary["coverage_percent"] == pytest.approx(row["in_view_percent"], abs=0.06)
    assert summary["longest_gap_min"] == pytest.approx(row["longest_gap_min"], abs=0.06)


def test_a_satellite_that_is_down_covers_nothing():
    scene = walker(2, 2, 0, 800, 50)
    down = edits.add_mutation(scene, SatelliteOutage(satellite_ids=[1_000_000_002], label="x"))
    given = {"hours": 2, "grid_deg": 10}
    alone = Found(COVERAGE, scene, satellites=["W 1-01"], **given).summary
    assert (
        Found(COVERAGE, down, **given).summary == alone != Found(COVERAGE, scene, **given).summary
    )


def cells_in(*rings):
    region = json.dumps({"type": "Polygon", "coordinates": rings})
    found = Found(COVERAGE, holding(orbit(500, 0)), hours=0.01, grid_deg=10, region=region)
    return set(zip(*found.values("points", "lon_deg", "lat_deg"), strict=True))


def test_regions_cross_the_date_line_and_the_poles():
    across = {(lon, lat) for lon in (175, -175) for lat in (5, 15)}
    assert cells_in([[170, 0], [-170, 0], [-170, 20], [170, 20]]) == across
    assert cells_in([[170, 0], [190, 0], [190, 20], [170, 20]]) == across
    arctic = {(lon, lat) for lon in range(-175, 180, 10) for lat in (75, 85)}
    assert cells_in([[0, 70], [120, 70], [-120, 70]]) == arctic
    assert cells_in([[-180, 70], [180, 70], [180, 90], [-180, 90]]) == arctic
    antarctic = {(lon, -lat) for lon, lat in arctic}
    assert cells_in([[lon, -70] for lon in range(-180, 181, 60)]) == antarctic
    square, hole = [[0, 0], [30, 0], [30, 30], [0, 30]], [[10, 10], [20, 10], [20, 20], [10, 20]]
    assert cells_in(square) - cells_in(square, hole) == {(15, 15)}


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"region": '{"type": "Point", "coordinates": [1, 2]}'}, "no polygon"),
        ({"region": '{"type": "Polygon", "coordinates": [[[1, 2'}, "not whole GeoJSON"),
        ({"region": {"type": "Polygon", "coordinates": [[[1, 120], [2, 3]]]}}, "longitude first"),
        ({"places": ["Atlantis"]}, "Manila 14.6"),
        ({"places": ["Manila 120.98 14.6"]}, "latitude comes first"),
        ({"min_lat_deg": 1.1, "max_lat_deg": 1.2, "grid_deg": 5}, "No cell"),
    ],
)
def test_bad_targets_say_how_to_mend_them(given, message):
    with pytest.raises(InputError, match=message):
        Found(COVERAGE, MIXED, **given)


def test_places_are_read_as_people_type_them():
    typed = ["Manila", "14.6", "120.98", "Site 1 33.9S 18.4 E 50 m", "Lima (-12, -77)", "1 2"]
    rows = Found(COVERAGE, MIXED, places=typed, start=START, hours=1).table("points").rows()
    assert {(row["place"], row["lat_deg"], row["lon_deg"]) for row in rows} == {
        ("Manila", 14.6, 120.98),
        ("Site 1", -33.9, 18.4),
        ("Lima", -12, -77),
        ("1°, 2°", 1, 2),
    }


def test_work_past_the_limits_is_refused():
    scene = walker(1584, 72, 39, 550, 53)
    with pytest.raises(LimitError, match="Raise step_s"):
        Found(COVERAGE, scene, hours=700, step_s=10)
    with pytest.raises(LimitError, match="million accesses"):
        Found(REVISIT, scene, grid_deg=1)
    with pytest.raises(LimitError, match="cells"):
        Found(COVERAGE, scene, grid_deg=0.01)
