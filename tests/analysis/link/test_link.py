import numpy as np
import pytest
from skyfield.api import EarthSatellite, load, wgs84

from analysis.scenes import Found, holding, with_site
from orbit_reference import START_S, elements_of, orbit, reference_teme_km, unix
from rig import ISS
from subpoint.analysis.link.budget import LINK_BUDGET
from subpoint.analysis.link.tracking import TRACK_PASS
from subpoint.analysis.link.volume import DATA_BUDGET
from subpoint.core.errors import InputError
from subpoint.motion.frames import teme_to_ecef
from subpoint.scene import edits
from subpoint.scene.gateway import sites_of
from subpoint.scene.mutations import RainFade
from subpoint.scene.scene import Scene

STATION = with_site(holding(elements_of(ISS)), "Wallops", 37.94, -75.46)


def items(found, column="downlink_worst"):
    return {row["item"]: row[column] for row in found.table("budget").rows()}


def test_rain_in_london_costs_signal_and_raises_the_noise_on_the_way_down():
    london = {"place": "London 51.5 -0.14 31.383 m", "elevations_deg": [31.07699124]}
    rain = {"rain_rate_mm_h": 26.48052, "rain_height_km": 2.452733, "tilt_deg": 0}
    given = london | {"altitude_km": 35_786, "frequency_ghz": 29, "up_frequency_ghz": 29}
    given |= {"example": "Ka", "noise_temperature_k": 150}
    given |= {"atmospheric_loss_db": 0.05, "rx_line_loss_db": 0, "availability_percent": 99.99}
    wet, dry = Found(LINK_BUDGET, Scene(), **given, **rain), Found(LINK_BUDGET, Scene(), **given)
    assert items(wet)["Rain loss"] == pytest.approx(23.4444, abs=1e-3)
    lost_db = {key: dry.summary[key] - wet.summary[key] for key in ("margin_db", "up_margin_db")}
    noise_db = 10 * np.log10((150 + 272.3 * 10**-0.0097 * (1 - 10**-2.34444)) / 150)
    assert list(lost_db.values()) == pytest.approx([23.4444 + noise_db, 23.4444], abs=0.011)


@pytest.mark.parametrize(
    "transmitter", [{"eirp_dbw": 46}, {"power_dbw": 17, "tx_line_loss_db": 9, "tx_gain_dbi": 38}]
)
def test_it_reproduces_matlabs_example(transmitter):
    none = dict.fromkeys(("pointing_loss_db", "polarisation_loss_db", "atmospheric_loss_db"), 0)
    link = {"range_km": 40_215, "frequency_ghz": 11, "g_over_t_db": 25, "rate_mbps": 10}
    losses = {"other_loss_db": 6.0103, "rx_line_loss_db": 2}
    found = items(Found(LINK_BUDGET, Scene(), **transmitter, **none, **link, **losses))
    ours = [found[name] for name in ("Free-space path loss", "C/N0", "Eb/N0")]
    assert ours == pytest.approx([205.3634, 86.2255, 16.2255], abs=1e-4)


def test_pointing_and_doppler_agree_with_skyfield():
    found = Found(TRACK_PASS, STATION, pass_number=2, frequency_ghz=0.437)
    times_s, *ours = found.values(
        "pointing", "time", "azimuth_deg", "elevation_deg", "range_km", "doppler_khz"
    )
    site, t = (
        wgs84.latlon(37.94, -75.46),
        load.timescale().utc(2026, 7, 24, 0, 0, times_s - START_S),
    )
    seen = (EarthSatellite(*ISS.splitlines()[1:]) - site).at(t).frame_latlon_and_rates(site)
    theirs = seen[1].degrees, seen[0].degrees, seen[2].km, -seen[5].km_per_s * 437e3 / 299_792.458
    for mine, other, within in zip(ours, theirs, (0.02, 0.01, 0.1, 0.003), strict=True):
        np.testing.assert_allclose(mine, other, atol=within, rtol=0)
    assert ours[1][[0, -1]] == pytest.approx([10, 10], abs=0.01)


def test_a_pass_under_way_is_followed_from_its_rise():
    whole = Found(TRACK_PASS, STATION)
    midway = whole.table("pointing").rows()[8]["time"]
    assert Found(TRACK_PASS, STATION, start=midway).summary == whole.summary
    with pytest.raises(InputError, match="Lengthen the window"):
        Found(TRACK_PASS, STATION, pass_number=99)


def test_the_budget_along_a_pass_meets_the_one_at_its_elevations():
    scene = with_site(holding(orbit(700, 0)), "Quito", 0, -78)
    along = Found(LINK_BUDGET, scene, example="X").summary
    fixed = Found(LINK_BUDGET, scene, example="X", elevations_deg=[10, 90]).summary
    assert along["margin_db"] == pytest.approx(fixed["margin_db"], abs=0.1)
    # The site turns with the satellite, at a fifteenth of its rate.
    assert along["max_doppler_khz"] == pytest.approx(fixed["max_doppler_khz"] * 0.932, rel=0.005)


# The reference is too slow without its compiled part.
@pytest.mark.native
def test_a_data_budget_counts_each_second_in_which_some_link_closes():
    scene = with_site(STATION, "Boston", 42.4, -71.1)
    fade = RainFade(gateway="wallops", rate_percent=25, start="2026-07-25", end="2026-07-26")
    scene = edits.add_mutation(scene, fade)
    given = {"hours": 60, "rate_mbps": 800, "atmospheric_loss_db": 0}
    given |= {"frequency_ghz": 8.2, "eirp_dbw": 14, "rx_gain_dbi": 51}
    found = Found(DATA_BUDGET, scene, **given)

    times_s = START_S + np.arange(0.5, 60 * 3600)
    ecef_km = teme_to_ecef(reference_teme_km(scene.system.fleet.rows[0], times_s), times_s)
    _, elevation_deg, range_km = sites_of(scene.gateways).look(ecef_km)
    path_db = 92.4478 + 20 * np.log10(8.2 * range_km)
    ebn0_db = 14 - path_db - 1.3 + 51 - 10 * np.log10(150 * 800e6) + 228.599
    share = ((elevation_deg >= 10) & (ebn0_db >= 8.5)) * 1.0
    share[0, (times_s > unix("2026-07-25T00:00Z")) & (times_s < unix("2026-07-26T00:00Z"))] *= 0.25
    daily_gb = np.add.reduceat(share.max(axis=0), [0, 86_400, 172_800]) * 0.1
    assert 20 < found.summary["closes_percent"] < 80
    assert found.values("days", "mean_gb") == pytest.approx(daily_gb[:2], abs=0.4)
    assert found.summary["worst_day_gb"] == pytest.approx(daily_gb[:2].min(), abs=0.4)
    assert found.summary["mean_day_gb"] == pytest.approx(daily_gb.sum() / 2.5, abs=0.3)
    wet = Found(DATA_BUDGET, scene, site_rain=["Wallops 60 4"], **given).table("gateways").rows()
    dry = found.table("gateways").rows()
    assert [row["gateway"] for row in wet if row not in dry] == ["Wallops"]
