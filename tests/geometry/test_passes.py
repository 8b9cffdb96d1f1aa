import json
from dataclasses import fields, replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from orbit_reference import (
    START_S,
    assert_matches_sampling,
    elements_of,
    orbit,
    reference_look,
    site,
    unix,
)
from subpoint.core.progress import Progress, finish
from subpoint.geometry.passes import estimate_pass_count, search_passes
from subpoint.geometry.sites import Sites
from subpoint.motion.sgp4.propagator import Propagator

END_S = START_S + 86_400
NETWORK = Sites(
    np.array([78.2, 1.3, -34.0, 45.5]),
    np.array([15.4, 103.7, 18.4, -119.4]),
    np.array([450.0, 0, 30, 3000]),
    np.array([5.0, 10, -2, 40]),
    ((), (), (), ()),
)


def search(elements, sites, start_s=START_S, end_s=END_S, indices=None):
    passes = finish(search_passes(Propagator(elements), sites, start_s, end_s, Progress(), indices))
    return passes.take(np.lexsort((passes.aos_s, passes.site, passes.satellite)))


def test_a_grazing_pass_is_found_where_skyfield_has_it():
    elements = elements_of(
        "1 00172U 19029BR  21063.59692852  .00001103  00000-0  33518-4 0  9998\n"
        "2 00172 53.00000  36.7036 0003481 299.7327  99.3331 15.05527065  1779"
    )
    start_s, place = unix("2021-03-04T00:00Z"), site(53, 9, height_m=0, mask_deg=25.07)
    passes = search(elements, place, start_s, start_s + 3600)
    assert [*passes.aos_s, *passes.los_s] == pytest.approx(
        start_s + np.array([1174.8, 1186.5]), abs=0.5
    )


def test_a_molniya_pass_with_two_peaks_ends_where_skyfield_has_it():
    elements = elements_of(
        "1 17328U 87008A   24305.23833080  .00000500  00000-0  22722-2 0  9997\n"
        "2 17328  63.0833   7.8955 7415190 253.9972  19.6892  2.00632911273252"
    )
    start_s, place = unix("2024-10-31T05:00Z"), site(33, -118, height_m=0, mask_deg=10)
    passes = search(elements, place, start_s, start_s + 86_400)
    edges_s = [unix("2024-10-31T05:30:31.23Z"), unix("2024-10-31T16:43:34.31Z")]
    assert [*passes.aos_s, *passes.los_s] == pytest.approx(edges_s, abs=0.5)


@pytest.mark.parametrize("number", range(11))
def test_cases_from_public_bug_reports(shared_data, number):
    case = json.loads((shared_data / "checks/pass-cases.json").read_text())[number]
    elements, start_s = elements_of("\n".join(case["tle"])), unix(case["start"])
    end_s = start_s + case["hours"] * 3600
    passes = search(elements, site(**case["site"], mask_deg=case["mask_deg"]), start_s, end_s)
    failures = Propagator(elements).failures(start_s, end_s)
    assert bool(failures) == case.get("unusable", False)
    assert all(np.all(passes.los_s <= failure.time_s) for failure in failures)
    if "passes" in case:
        assert len(passes) == len(case["passes"])
    for index, expected in enumerate(case.get("passes", ())):
        assert passes.aos_s[index] == pytest.approx(unix(expected["aos"]), abs=0.5)
        assert passes.los_s[index] == pytest.approx(unix(expected["los"]), abs=0.5)
        assert passes.max_elevation_deg[index] == pytest.approx(
            expected["max_elevation_deg"], abs=0.02
        )
        assert passes.cut_start[index] == expected["cut_start"]
        assert passes.cut_end[index] == expected["cut_end"]


def test_the_access_intervals_of_matlabs_example():
    start_s = unix("2020-05-01T11:36Z")
    elements = orbit(10_000 - 6378.135, 10, epoch_s=start_s)
    # The example's semi-major axis gives its mean motion by Kepler's law alone.
    rows = elements.rows.copy()
    rows["mean_motion_rev_day"] = np.sqrt(398_600.4418 / 1e12) * 86_400 / (2 * np.pi)
    passes = search(replace(elements, rows=rows), site(10, -30, 0), start_s, start_s + 20 * 3600)
    minutes = zip(np.ceil(passes.aos_s / 60) % 1440, passes.los_s // 60 % 1440, strict=True)
    found = " ".join(
        f"{a // 60:02.0f}:{a % 60:02.0f}-{b // 60:02.0f}:{b % 60:02.0f}" for a, b in minutes
    )
    assert found == (
        "11:36-12:04 14:20-15:11 17:27-18:18 20:34-21:25 23:41-00:32 02:50-03:39 05:59-06:47"
    )


@st.composite
def orbits(draw):
    altitude_km, eccentricity, inclination_deg = draw(
        st.one_of(
            st.tuples(st.floats(300, 2000), st.floats(0, 0.01), st.floats(0, 179)),
            st.tuples(st.floats(3000, 20_000), st.floats(0, 0.25), st.floats(0, 140)),
            st.tuples(st.just(20_184), st.floats(0.65, 0.74), st.just(63.4)),
            st.tuples(st.just(18_100), st.floats(0.7, 0.728), st.floats(1, 28)),
            st.tuples(st.floats(35_700, 35_900), st.floats(0, 0.01), st.floats(0.05, 10)),
        )
    )
    node, anomaly, perigee = (draw(st.integers(0, 359)) for _ in range(3))
    return orbit(
        altitude_km,
        inclination_deg,
        node,
        anomaly,
        eccentricity=eccentricity,
        arg_perigee_deg=perigee,
    )


places = st.tuples(st.integers(-90, 90), st.integers(-180, 180))
horizons = st.lists(
    st.tuples(st.integers(0, 359), st.integers(0, 50)),
    min_size=2,
    max_size=30,
    unique_by=lambda p: p[0],
)


@given(orbits(), places, st.integers(-5, 70), st.floats(0.01, 14))
def test_passes_match_dense_sampling(elements, place, mask_deg, hours):
    sites, end_s = site(*place, mask_deg), START_S + hours * 3600
    passes = search(elements, sites, end_s=end_s)
    assert_matches_sampling(passes, elements.rows[0], sites, START_S, end_s, 15)


@given(orbits(), places)
def test_a_pass_that_barely_clears_the_mask_is_found(elements, place):
    times_s = np.arange(START_S, START_S + 43_200, 20.0)
    elevation_deg = reference_look(elements.rows[0], site(*place, 0), times_s)[1][0]
    best = elevation_deg.argmax()
    mask_deg = max(elevation_deg[best] - 0.002, -5)
    passes = search(elements, site(*place, mask_deg), end_s=times_s[-1])
    is_found = np.any((passes.aos_s <= times_s[best]) & (times_s[best] <= passes.los_s))
    assert is_found == (elevation_deg[best] > mask_deg)


@given(orbits(), places, horizons)
def test_passes_behind_a_horizon_match_dense_sampling(elements, place, horizon):
    sites, end_s = site(*place, 5, horizon=sorted(horizon)), START_S + 43_200
    passes = search(elements, sites, end_s=end_s)
    assert_matches_sampling(passes, elements.rows[0], sites, START_S, end_s, 10, within_deg=0.01)


def test_a_mast_a_fifth_of_a_degree_wide_splits_a_pass():
    elements, end_s = orbit(700, 98), START_S + 6000
    (whole,) = (level := search(elements, site(78, 15, 5), end_s=end_s)).peak_azimuth_deg
    mast = [(whole - 0.1, 0), (whole - 0.099, 89), (whole + 0.099, 89), (whole + 0.1, 0)]
    split = search(elements, site(78, 15, 5, horizon=mast), end_s=end_s)
    assert len(split) == 2
    assert (split.aos_s[0], split.los_s[1]) == (level.aos_s[0], level.los_s[0])
    hidden = sorted([split.los_azimuth_deg[0], split.aos_azimuth_deg[1]])
    assert hidden == pytest.approx([whole - 0.1, whole + 0.1], abs=0.01)
    assert not split.cut_end.any()


@pytest.fixture(scope="module")
def catalogue(shared_data):
    elements = elements_of((shared_data / "elements/active-2026-07-24.tle").read_text())
    eccentric = np.flatnonzero(elements.rows["eccentricity"] > 0.1)[::4]
    return elements.take(np.union1d(np.arange(0, len(elements), 250), eccentric))


def test_real_objects_match_dense_sampling(catalogue):
    passes = search(catalogue, NETWORK)
    for index, row in enumerate(catalogue.rows):
        own = passes.take(passes.satellite == index)
        assert_matches_sampling(own, row, NETWORK, START_S, END_S, 60)
    estimate = estimate_pass_count(Propagator(catalogue), NETWORK, START_S, END_S)
    assert estimate == pytest.approx(len(passes), rel=0.15)


def test_a_pass_does_not_depend_on_what_else_is_searched(catalogue):
    sites = replace(NETWORK, horizons=((), (), ((0, 20), (100, 3)), ()))
    together = search(catalogue, sites)
    for satellite, place in [(each, each % 4) for each in range(0, len(catalogue), 3)]:
        alone = search(catalogue.take([satellite]), sites.take([place]))
        same = together.take((together.satellite == satellite) & (together.site == place))
        for field in fields(alone)[2:]:
            np.testing.assert_array_equal(getattr(alone, field.name), getattr(same, field.name))


def test_no_satellites_or_no_sites_give_no_passes():
    assert len(search(orbit(500, 50), NETWORK, indices=[])) == 0
    assert len(search(orbit(500, 50), NETWORK.take([]))) == 0
