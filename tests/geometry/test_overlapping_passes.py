"""Passes that are taken from an overlapping window are those of a search of their own."""

from dataclasses import fields, replace

import numpy as np
import pytest

from orbit_reference import START_S, elements_of, orbit, site
from subpoint.core.progress import Progress, finish
from subpoint.geometry import kept_passes, overlapping_passes
from subpoint.geometry.overlapping_passes import can_reuse, passes_from_overlap
from subpoint.geometry.passes import search_passes
from subpoint.geometry.sites import Sites
from subpoint.motion.sgp4.propagator import Propagator

NETWORK = Sites(
    np.array([78.2, 1.3, -34.0]),
    np.array([15.4, 103.7, 18.4]),
    np.zeros(3),
    np.array([5.0, 10, -2]),
    ((), (), ()),
)


def window_s(first_h, last_h):
    return START_S + 7.25 + 3600 * first_h, START_S + 7.25 + 3600 * last_h


def in_order(passes):
    return passes.take(np.lexsort((passes.aos_s, passes.site, passes.satellite)))


def search(motion, window):
    return in_order(finish(search_passes(motion, NETWORK, *window, Progress())))


def reused(motion, known, known_s, wanted_s):
    found = passes_from_overlap(motion, NETWORK, known, known_s, wanted_s, Progress())
    return in_order(finish(found))


@pytest.fixture
def searches(monkeypatch):
    """Record the hours and the number of satellites of each search that reuse makes."""
    made = []

    def counting(motion, sites, start_s, end_s, progress, satellites):
        made.append((round((end_s - start_s) / 3600, 2), len(satellites)))
        return search_passes(motion, sites, start_s, end_s, progress, satellites)

    monkeypatch.setattr(overlapping_passes, "search_passes", counting)
    return made


@pytest.fixture(scope="module")
def real_day(shared_data):
    """Give the motion of real orbits of every kind, and their passes in one day."""
    elements = elements_of((shared_data / "elements/active-2026-07-24.tle").read_text())
    unusual = (elements.rows["eccentricity"] > 0.1) | (elements.rows["mean_motion_rev_day"] > 16.2)
    chosen = np.union1d(np.arange(0, len(elements), 100), np.flatnonzero(unusual))
    motion = Propagator(elements.take(chosen))
    return motion, search(motion, window_s(0, 24))


@pytest.mark.native
@pytest.mark.parametrize("hours", [(2, 26), (-5, 19), (0, 6), (7, 15), (-3, 30), (1 / 3, 24)])
def test_real_orbits_of_every_kind_give_the_passes_of_a_new_search(real_day, hours, searches):
    (motion, known), known_s, wanted_s = real_day, window_s(0, 24), window_s(*hours)
    assert can_reuse(known_s, wanted_s, NETWORK)
    found = reused(motion, known, known_s, wanted_s)
    expected = search(motion, wanted_s)
    for field in fields(found):
        ours, theirs = (getattr(passes, field.name).astype(float) for passes in (found, expected))
        np.testing.assert_allclose(ours, theirs, rtol=0, atol=3e-7, err_msg=field.name)
    assert 0 < searches[-1][1] < len(motion) / 2


def test_a_time_at_a_rounding_boundary_is_found_again(searches):
    motion, known_s, wanted_s = Propagator(orbit(600, 98)), window_s(0, 12), window_s(1, 12)
    known = search(motion, known_s)
    found = reused(motion, known, known_s, wanted_s)
    assert searches == [(0.33, 1), (0.33, 1), (11, 0)]
    at_boundaries = replace(known, los_s=np.floor(known.los_s) + 0.45)
    assert (reused(motion, at_boundaries, known_s, wanted_s).los_s == found.los_s).all()
    assert searches[-1] == (11, 1)


@pytest.mark.parametrize("hours", [(0.01, 24.01), (0, 12.5), (13, 37), (30, 40)])
def test_a_window_with_other_samples_or_little_overlap_is_not_reused(hours):
    assert not can_reuse(window_s(0, 24), window_s(*hours), NETWORK)


def test_passes_behind_a_horizon_are_not_reused():
    walled = site(40, 0, 5, horizon=[(0, 5), (90, 30), (180, 5)])
    assert not can_reuse(window_s(0, 24), window_s(1, 24), walled)


async def test_a_later_question_has_its_own_digest_after_a_burn(rig, searches, monkeypatch):
    monkeypatch.setattr(kept_passes, "FEWEST_PASSES_TO_REUSE", 0)
    await rig.call("add_burn", satellite="Polar 1-01", time="+2h", along_track_m_s=2)
    kept_passes.forget_passes()
    await rig.call("find_passes", hours=4)
    later = {"start": "+1h", "hours": 4, "gateways": ["Troll", "Svalbard"]}
    digest = (await rig.call("find_passes", **later))["digest"]
    assert [hours for hours, _ in searches] == [0.33, 1.33, 4]
    assert 1 <= searches[-1][1] < searches[0][1]
    kept_passes.forget_passes()
    assert (await rig.call("find_passes", **later))["digest"] == digest
