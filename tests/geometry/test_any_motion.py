"""The searches on a motion that is not SGP4, against dense sampling of that motion."""

from itertools import combinations

import numpy as np
import pytest

from orbit_reference import START_S, site
from subpoint.core.constants import EARTH_RADIUS_KM, MU_KM3_S2
from subpoint.core.intervals import Spans, milliseconds
from subpoint.core.progress import Progress, finish
from subpoint.geometry.accesses import Points, find_accesses
from subpoint.geometry.approaches import find_approaches
from subpoint.geometry.footprint import AccessConstraints
from subpoint.geometry.partial_passes import Parts, parts_as_passes, propagated_look
from subpoint.geometry.passes import search_passes
from subpoint.geometry.sampling import positions_ecef_km
from subpoint.geometry.shadow import find_eclipses
from subpoint.geometry.track import sampled_tracks
from subpoint.motion.frames import teme_to_ecef
from subpoint.motion.protocol import MeanOrbits, Motion, OrbitBounds
from subpoint.motion.sun import SUN_RADIUS_KM, sun_teme_km

HOURS = 8
END_S = START_S + HOURS * 3600
STEP_S = 0.5
TIMES_S = START_S + np.arange(0, HOURS * 3600 + STEP_S, STEP_S)
PLACE = site(78, 15, 5)


def two_body(state, elapsed_s):
    """States (6, T), by Lagrange's f and g in the change of eccentric anomaly."""
    r, v = state[:3, None], state[3:, None]
    radius = np.linalg.norm(r)
    axis = 1 / (2 / radius - (v * v).sum() / MU_KM3_S2)
    rate = np.sqrt(MU_KM3_S2 / axis**3)
    e_cos, e_sin = 1 - radius / axis, (r * v).sum() / np.sqrt(MU_KM3_S2 * axis)
    x = rate * elapsed_s
    for _ in range(12):
        distance = 1 - e_cos * np.cos(x) + e_sin * np.sin(x)
        step = (x - e_cos * np.sin(x) + e_sin * (1 - np.cos(x)) - rate * elapsed_s) / distance
        x = x - step
        if np.abs(step).max(initial=0) < 1e-12:
            break
    f, g = 1 - axis / radius * (1 - np.cos(x)), elapsed_s - (x - np.sin(x)) / rate
    f_dot, g_dot = -rate * axis * np.sin(x) / (distance * radius), 1 - (1 - np.cos(x)) / distance
    return np.vstack([f * r + g * v, f_dot * r + g_dot * v])


class Ephemeris(Motion):
    """Polar two-body orbits with burns. It refuses any time outside its spans."""

    def __init__(self, spans_s, burns_s):
        self.ids, self.spans_s, self.segments = np.arange(3), np.array(spans_s, float), []
        for node, speed, own_s in zip((0, 1.5, 2.9), (1, 1.001, 1.06), burns_s, strict=True):
            position_km = 7100 * np.array([np.cos(node), np.sin(node), 0])
            state = np.r_[position_km, 0, 0, speed * np.sqrt(MU_KM3_S2 / 7100)]
            segments = [(START_S, state)]
            for burn_s in own_s:
                from_s, state = segments[-1]
                state = two_body(state, np.array([burn_s - from_s]))[:, 0]
                segments.append((burn_s, state * [1, 1, 1, 1.01, 1.01, 1.01]))
            self.segments.append(segments)

    def raw_states_teme(self, satellites, times_s, with_velocity):
        times_s = np.broadcast_to(times_s, (len(satellites), times_s.shape[1]))
        first_s, last_s = self.spans_s[satellites].T[..., None]
        assert ((first_s <= times_s) & (times_s <= last_s)).all(), "asked outside the span"
        states = np.empty((6, *times_s.shape))
        for satellite, segments in enumerate(self.segments):
            for from_s, state in segments:
                held = (satellites == satellite)[:, None] & (times_s >= from_s)
                states[:, held] = two_body(state, times_s[held] - from_s)
        return states if with_velocity else states[:3]

    def usable_span_s(self, start_s, end_s, indices=None):
        first_s, last_s = self.spans_s[self.select(indices)].T
        return np.maximum(first_s, start_s), np.minimum(last_s, end_s)

    def breaks_s(self, start_s, end_s, satellites):
        rows = [[t for t, _ in own[1:] if start_s < t <= end_s] for own in self.segments]
        width = max(map(len, rows))
        return np.array([row + [np.inf] * (width - len(row)) for row in rows])[satellites]

    def bounds(self, satellites, first_s, last_s):
        return OrbitBounds(*np.outer([5900, 7050, 10_500], np.ones(len(satellites))))

    def failures(self, start_s, end_s):
        raise NotImplementedError

    def mean_orbits(self, indices=None) -> MeanOrbits:
        raise NotImplementedError

    def mean_angles_rad(self, satellites, time_s):
        raise NotImplementedError


WHOLE = [(START_S, END_S)] * 3
# Some burns fall within the first pass and near the first approach, and one on a step's edge.
BURNS_S = [START_S + np.array(each) for each in ([1400, 1490, 3200], [1403.7, 1404.2, 9000], [])]
CASES = {
    "span equals window": Ephemeris(WHOLE, [[]] * 3),
    "breaks": Ephemeris(WHOLE, BURNS_S),
    "break at the window's end": Ephemeris(WHOLE, [[END_S]] * 3),
    "short spans": Ephemeris(
        START_S + np.array([[0, 7400], [1300, 1450], [1500, 20_000]]), BURNS_S
    ),
    "one never usable": Ephemeris([*WHOLE[:2], (END_S + 9, END_S + 99)], BURNS_S),
}
every_motion = pytest.mark.parametrize("motion", CASES.values(), ids=CASES)


def ecef_km(motion, satellite):
    return teme_to_ecef(motion.positions_teme_km(TIMES_S, [satellite])[0], TIMES_S)


def assert_same_intervals(start_s, end_s, is_inside):
    edges = np.flatnonzero(np.diff(np.r_[False, is_inside, False]))
    assert np.sort(start_s) == pytest.approx(TIMES_S[edges[::2]], abs=STEP_S, rel=0)
    assert np.sort(end_s) == pytest.approx(TIMES_S[edges[1::2] - 1], abs=STEP_S, rel=0)


@every_motion
async def test_arcs_follow_it_to_metres_right_up_to_edges_and_breaks(motion):
    everyone = motion.select(None)
    async for track, _ in sampled_tracks(
        motion, everyone, START_S, END_S, Progress(), earth_fixed=False
    ):
        for satellite, *span_s in zip(track.satellites, track.start_s, track.end_s, strict=True):
            times_s = np.linspace(*span_s, 3000)
            on_arcs_km = track.positions_km(np.full(3000, satellite), times_s).T
            assert np.abs(on_arcs_km - motion.positions_teme_km(times_s, [satellite])).max() < 0.005


@every_motion
@pytest.mark.parametrize("place", [PLACE, site(78, 15, 5, horizon=[(0, 0), (180, 20)])])
def test_passes(motion, place):
    passes = finish(search_passes(motion, place, START_S, END_S, Progress()))
    assert len(passes) >= 4
    for satellite in range(3):
        own = passes.take(passes.satellite == satellite)
        (azimuth_deg,), (elevation_deg,), _ = place.look(ecef_km(motion, satellite))
        assert_same_intervals(own.aos_s, own.los_s, elevation_deg > place.limit_deg(0, azimuth_deg))
        for row in range(len(own)):
            during = (own.aos_s[row] <= TIMES_S) & (own.los_s[row] >= TIMES_S)
            assert own.max_elevation_deg[row] == pytest.approx(elevation_deg[during].max(), abs=0.2)
        assert (own.cut_start == np.isin(own.aos_s.round(3), motion.spans_s[satellite])).all()
        assert (own.cut_end == np.isin(own.los_s.round(3), motion.spans_s[satellite])).all()
    last_thirds = Parts(np.arange(len(passes)), passes.los_s - passes.duration_s / 3, passes.los_s)
    look = propagated_look(motion, place)
    parts = finish(parts_as_passes(passes, last_thirds, look, Progress(), cut=True))
    assert parts.los_azimuth_deg == pytest.approx(passes.los_azimuth_deg, abs=0.01)


@every_motion
def test_accesses(motion):
    search = motion, Points(PLACE), AccessConstraints(5), START_S, END_S, Progress()
    found = finish(find_accesses(*search))
    times_ms = (milliseconds(each, START_S) for each in (found.start_s, found.end_s))
    owner, *edges_ms = Spans.of(found.satellite, *times_ms).union().unpacked()
    for satellite in range(3):
        start_s, end_s = (START_S + each[owner == satellite] / 1000 for each in edges_ms)
        assert_same_intervals(start_s, end_s, PLACE.look(ecef_km(motion, satellite))[1][0] > 5)


@every_motion
def test_eclipses(motion):
    eclipses = finish(find_eclipses(motion, START_S, END_S, Progress()))
    assert len(eclipses) >= 2
    for satellite, position_km in enumerate(motion.positions_teme_km(TIMES_S)):
        to_sun_km = sun_teme_km(TIMES_S) - position_km
        radius_km, sun_km = (np.linalg.norm(each, axis=1) for each in (position_km, to_sun_km))
        apart = np.arccos(-(position_km * to_sun_km).sum(axis=1) / radius_km / sun_km)
        discs = np.arcsin(EARTH_RADIUS_KM / radius_km) + np.arcsin(SUN_RADIUS_KM / sun_km)
        own = eclipses.take(eclipses.satellite == satellite)
        assert_same_intervals(own.start_s, own.end_s, apart < discs)


@every_motion
def test_approaches(motion):
    found, _ = finish(find_approaches(motion, np.arange(3), (START_S, END_S), 3000, 0, Progress()))
    positions_km, met = motion.positions_teme_km(TIMES_S), 0
    for primary, other in combinations(range(3), 2):
        range_km = np.linalg.norm(positions_km[primary] - positions_km[other], axis=1)
        padded = np.r_[np.inf, np.nan_to_num(range_km, nan=np.inf), np.inf]
        is_least = (range_km < padded[:-2]) & (range_km < padded[2:]) & (range_km < 3000)
        times_s = np.sort(found.time_s[(found.primary == primary) & (found.other == other)])
        own_km, other_km = motion.positions_teme_km(times_s, [primary, other])
        is_near = np.linalg.norm(own_km - other_km, axis=1) < 3000
        assert times_s[is_near] == pytest.approx(TIMES_S[is_least], abs=STEP_S, rel=0)
        met += is_least.sum()
    assert met >= 2


@every_motion
def test_positions_at_many_times(motion):
    found_km = finish(positions_ecef_km(motion, TIMES_S[::20], Progress()))
    expected_km = np.array([ecef_km(motion, satellite)[::20] for satellite in range(3)])
    np.testing.assert_allclose(found_km.T, expected_km, atol=0.005, rtol=0)


def test_a_crossing_within_a_brief_span_is_no_formation():
    motion = Ephemeris([WHOLE[0], (START_S + 1200, START_S + 1600), WHOLE[0]], [[]] * 3)
    search = motion, np.array([1]), (START_S, END_S), 100, 3000, Progress()
    found, formations = finish(find_approaches(*search))
    assert 0 in found.other
    assert not len(formations.other)
