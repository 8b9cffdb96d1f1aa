"""The analyses need nothing of SGP4, and no state outside their window."""

import numpy as np
import pytest

from analysis.scenes import START, walker, with_site
from imaging_rig import AGILITY
from subpoint.analysis.sweepable import SWEEPABLE
from subpoint.core.progress import Progress
from subpoint.motion.fleet import motion_of
from subpoint.motion.protocol import Motion
from subpoint.native.host import NativeHost
from subpoint.scene import scope
from subpoint.scene.starter_imaging import starter_targets

START_S, HOURS = START.timestamp(), 4
END_S = START_S + HOURS * 3600
ARGUMENTS = {
    "close_approaches": {"threshold_km": 900},
    "coverage": {"grid_deg": 15},
    "revisit": {"grid_deg": 15},
    "track_pass": {"pass_number": 2},
    "outage_impact": {"gateway": "North"},
    "site_gateways": {"text": "name,lat,lon\nEast,60,100", "count": 1},
}


class Limited(Motion):
    """The same orbits through the protocol alone: only within the window, and with two breaks."""

    def __init__(self, fleet):
        self._source, self.ids = motion_of(fleet), fleet.ids

    def raw_states_teme(self, satellites, times_s, with_velocity):
        assert ((times_s >= START_S) & (times_s <= END_S)).all(), "asked outside the span"
        return self._source.raw_states_teme(satellites, times_s, with_velocity)

    def usable_span_s(self, start_s, end_s, indices=None):
        each = np.ones(len(self.select(indices)))
        return np.maximum(start_s, START_S * each), np.minimum(end_s, END_S * each)

    def breaks_s(self, start_s, end_s, satellites):
        breaks_s = START_S + np.array([3000, 7777.7])
        return np.tile(breaks_s[(start_s < breaks_s) & (breaks_s <= end_s)], (len(satellites), 1))

    def failures(self, start_s, end_s):
        return []

    def mean_orbits(self, indices=None):
        return self._source.mean_orbits(indices)

    def bounds(self, satellites, first_s, last_s):
        return self._source.bounds(satellites, first_s, last_s)

    def mean_angles_rad(self, satellites, time_s):
        return self._source.mean_angles_rad(satellites, time_s)


@pytest.mark.native
@pytest.mark.parametrize("name", SWEEPABLE)
async def test_an_analysis_gives_the_same_figures(name, monkeypatch):
    scene = with_site(with_site(walker(24, 4, 1, 1200, 80), "North", 78, 15), "South", -72, 2)
    radio = {"band": "X", "hardware": {"frequency_ghz": 8.2, "eirp_dbw": 17, "rate_mbps": 150}}
    profile = {
        "radios": [radio],
        "generation_mbps": 1,
        "storage_gb": 32,
        "mass_kg": 9,
        "area_m2": 1,
        "payload": AGILITY | {"duration_s": 10},
        "power": {"battery_wh": 90, "solar_w": 50, "idle_w": 20}
        | dict.fromkeys(("imaging_w", "slew_w", "transmit_w"), 10),
    }
    scene = scene.replace(
        targets=starter_targets(),
        constellations=[scene.constellations[0].replace(profile=profile, crosslinks=True)],
        gateways=[g.replace(dishes=[{"band": "X", "dish": {"dish_m": 5}}]) for g in scene.gateways],
    )

    async def figures():
        given = {"start": START, "hours": HOURS} | ARGUMENTS.get(name, {})
        found = await SWEEPABLE[name].apply(scene, NativeHost().runtime(Progress()), **given)
        return {each.key: each.value for each in found.figures if each.value is not None}

    expected = await figures()
    monkeypatch.setattr(scope, "motion_of", Limited)
    # The worst day of the year lies beyond the limited span.
    compared = (
        ("depth_of_discharge_percent", "power_margin_percent")
        if name == "power_budget"
        else expected
    )
    limited = await figures()
    assert limited.keys() == expected.keys()
    assert [limited[key] for key in compared] == pytest.approx(
        [expected[key] for key in compared], rel=1e-3
    )
