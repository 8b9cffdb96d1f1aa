"""The page's compiled kernels against the numpy code that every other Python runs."""

import sys
from dataclasses import fields, replace
from unittest import mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from orbit_reference import START_S, elements_of, orbit
from subpoint.core import kernels
from subpoint.core.progress import Progress, finish
from subpoint.geometry.accesses import Points, find_accesses
from subpoint.geometry.footprint import AccessConstraints, Sensor
from subpoint.geometry.passes import search_passes
from subpoint.geometry.sites import Sites
from subpoint.motion.sgp4.model import Sgp4
from subpoint.motion.sgp4.propagator import Propagator
from subpoint.planning.solvers.covers import cheapest_cover

pytestmark = pytest.mark.skipif(sys.platform != "emscripten", reason="they are WebAssembly")


def both_ways(work):
    with mock.patch.object(kernels, "call", wraps=kernels.call) as call:
        compiled = work()
    assert call.called
    with mock.patch.object(kernels, "HAS_KERNELS", False):
        return compiled, work()


class ByNumpy(Propagator):
    """So that both searches are given the same bits."""

    def raw_positions_km(self, *arguments, **options):
        with mock.patch.object(kernels, "HAS_KERNELS", False):
            return super().raw_positions_km(*arguments, **options)


def assert_same_passes(elements, sites, hours):
    search = ByNumpy(elements), sites, START_S, START_S + 3600 * hours, Progress()
    compiled, expected = (
        each.take(np.lexsort((each.aos_s, each.site, each.satellite)))
        for each in both_ways(lambda: finish(search_passes(*search)))
    )
    for field in fields(expected):
        assert getattr(compiled, field.name).tolist() == getattr(expected, field.name).tolist()
    return len(expected)


def spread_sites(count, mask_deg):
    index = np.arange(float(count))
    lat_deg = np.degrees(np.arcsin(2 * index / (count - 1) - 1))
    return Sites(lat_deg, index * 137.5 % 360, index * 30, index * 0 + mask_deg, ((),) * count)


@settings(max_examples=25)
@given(
    perigee_km=st.floats(200, 36_000),
    eccentricity=st.sampled_from([0, 0.004, 0.1, 0.72]),
    inclination_deg=st.floats(0, 180),
    mask_deg=st.floats(-5, 85),
    hours=st.sampled_from([0.01, 2, 30]),
)
def test_passes_of_any_orbit_have_the_same_bits(
    perigee_km, eccentricity, inclination_deg, mask_deg, hours
):
    elements = orbit((6378 + perigee_km) / (1 - eccentricity) - 6378, inclination_deg)
    rows = elements.rows.copy()
    rows["eccentricity"] = eccentricity
    assert_same_passes(replace(elements, rows=rows), spread_sites(70, mask_deg), hours)


@pytest.fixture(scope="module")
def real_elements(shared_data):
    files = ("active-2026-07-24.tle", 60), ("decaying-2026-04.tle", 1)
    lines = []
    for name, every in files:
        text = (shared_data / "elements" / name).read_text()
        numbered = [line for line in text.splitlines() if line[:2] in ("1 ", "2 ")]
        lines += map("\n".join, zip(numbered[:: 2 * every], numbered[1 :: 2 * every], strict=True))
    return elements_of("\n".join(lines))


def test_passes_of_real_objects_have_the_same_bits(real_elements):
    assert assert_same_passes(real_elements, spread_sites(9, 5), 12) > 3000


@pytest.mark.parametrize("days", [1, 400, 36_525])
def test_states_of_real_objects_differ_by_rounding_alone(real_elements, days):
    rows = real_elements.rows.copy()
    if days > 400:
        # A resonant orbit is integrated half a day at a time, by numpy either way.
        rows = rows[rows["mean_motion_rev_day"] > 2.2]
    rows["bstar"] *= days == 1
    rows["eccentricity"][::7] = np.linspace(0.005, 0.9, len(rows[::7]))
    satellites = np.arange(len(rows))
    minutes = np.tile(np.linspace(-1440, 1440, 41) * days, (len(rows), 1))
    model = Sgp4(rows)
    compiled, expected = both_ways(lambda: model.vectors(satellites, minutes, True, minutes / 200))
    is_sound = model.error_codes(satellites, minutes) == 0
    assert is_sound.mean() > 0.8
    # An angle of a million radians has a last bit of a millimetre.
    assert np.abs(compiled - expected)[:, is_sound].max() < 1e-8 * days


@pytest.mark.parametrize(
    "constraints",
    [
        AccessConstraints(10),
        AccessConstraints(0, Sensor(0, 200)),
        AccessConstraints(25, Sensor(55, 20), 10),
        AccessConstraints(-2, None, -90),
    ],
)
def test_accesses_of_real_objects_have_the_same_bits(real_elements, constraints):
    points = Points(spread_sites(60, constraints.mask_deg))
    search = ByNumpy(real_elements), points, constraints, START_S, START_S + 3600, Progress()
    compiled, expected = (
        sorted(np.stack(each, axis=1).tolist())
        for each in both_ways(lambda: finish(find_accesses(*search)))
    )
    assert len(expected) > 50
    assert compiled == expected


def test_an_array_that_a_kernel_would_misread_is_refused():
    for array in (np.zeros(4, np.float32), np.zeros(8)[::2]):
        with pytest.raises(TypeError, match="float64 in C order"):
            kernels.call("taylorRows", array)


@settings(max_examples=100)
@given(
    st.lists(st.tuples(st.integers(0, 9000), st.integers(1, 900), st.floats(-5, 300)), max_size=30),
    st.integers(1, 5000),
    st.booleans(),
)
def test_the_cheapest_cover_is_the_same(offers, wanted_s, is_bound):
    end_s, length_s, prices = np.array(sorted(offers)).reshape(-1, 3).T
    spans_s = (end_s - length_s).astype(np.int64), end_s.astype(np.int64)
    compiled, expected = both_ways(
        lambda: cheapest_cover(*spans_s, prices, wanted_s, is_bound=is_bound)
    )
    assert compiled == expected
