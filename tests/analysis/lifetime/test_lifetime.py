import json

import numpy as np
import pytest

from rig import ISS
from subpoint.core.constants import EARTH_RATE_RAD_S, MU_KM3_S2, WGS84_RADIUS_KM
from subpoint.core.errors import InputError, MissingInputError
from subpoint.core.times import parse_time
from subpoint.motion import solar
from subpoint.motion.atmosphere import densities_kg_m3, density_kg_m3
from subpoint.motion.decay import DragOrbits, descend
from subpoint.motion.fleet import motion_of
from subpoint.motion.space_weather import CyclingSun, SteadySun

native = pytest.mark.native
CUBESAT = {"mass_kg": 4, "area_m2": 0.03, "cd": 2.2}


async def summary(rig, **arguments):
    return (await rig.call("orbit_lifetime", **CUBESAT | arguments))["summary"]


async def test_a_cubesat_lasts_as_in_a_full_integration(rig):
    """Cowell's method with J2 and NRLMSISE-00 gives 1,089 days."""
    found = await summary(rig, altitude_km=500, inclination_deg=97.4, f107=150)
    assert found["lifetime_days"] == pytest.approx(1089, rel=0.04)
    assert found["lifetime_high_activity_days"] < 5 * 365 < found["lifetime_low_activity_days"]
    assert found["meets_5_year_rule"] is found["meets_25_year_rule"] is True


@pytest.mark.parametrize(
    ("altitude_km", "inclination_deg", "mass_kg", "area_m2", "f107", "days"),
    [(300, 51.6, 420, 1, 70, 205), (550, 53, 260, 4, 230, 426)],
)
async def test_a_quiet_and_an_active_sun_give_the_lifetimes_of_a_full_integration(
    rig, altitude_km, inclination_deg, mass_kg, area_m2, f107, days
):
    orbit = {"altitude_km": altitude_km, "inclination_deg": inclination_deg}
    found = await summary(rig, **orbit, mass_kg=mass_kg, area_m2=area_m2, f107=f107)
    assert found["lifetime_days"] == pytest.approx(days, rel=0.04)


@native
async def test_the_reference_lifetimes(rig, shared_data):
    for case in json.loads((shared_data / "ephemerides/truth.json").read_text())["lifetimes"]:
        days, _ = case.pop("days"), case.pop("method")
        assert (await summary(rig, **case))["lifetime_days"] == pytest.approx(days, rel=0.04)


@native
def test_an_eccentric_orbit_falls_as_it_does_step_by_step():
    low_km, high_km, drag_m2_kg = 200.0, 1500.0, 2.0

    def rates(state):
        at, velocity = state[:2], state[2:]
        radius, wind = np.hypot(*at), velocity - EARTH_RATE_RAD_S * at[::-1] * [-1, 1]
        drag = 500 * drag_m2_kg * density_kg_m3(radius - WGS84_RADIUS_KM) * np.hypot(*wind)
        return np.concatenate([velocity, -MU_KM3_S2 * at / radius**3 - drag * wind])

    near, far = WGS84_RADIUS_KM + low_km, WGS84_RADIUS_KM + high_km
    state = np.array([far, 0, 0, np.sqrt(2 * MU_KM3_S2 * near / far / (near + far))])
    elapsed_s, step_s = 0, 60
    while np.hypot(*state[:2]) > WGS84_RADIUS_KM + 130:
        a = rates(state)
        b = rates(state + step_s / 2 * a)
        c = rates(state + step_s / 2 * b)
        state = state + step_s / 6 * (a + 2 * b + 2 * c + rates(state + step_s * c))
        elapsed_s += step_s
    orbit = DragOrbits(*np.array([[low_km], [high_km], [0], [drag_m2_kg]]))
    assert descend(orbit, SteadySun(150)).elapsed_s[-1, 0] == pytest.approx(elapsed_s, rel=0.03)


@native
async def test_delta_v_and_propellant_follow_the_textbook(rig):
    given = {"altitude_km": 800, "inclination_deg": 90, "isp_s": 300, "f107": 150} | CUBESAT
    answer = await rig.call("orbit_lifetime", **given)
    found, radius_km = answer["summary"], WGS84_RADIUS_KM + 800
    speed_m_s = 1000 * (MU_KM3_S2 / radius_km) ** 0.5
    hohmann_m_s = speed_m_s * (1 - (2 * (radius_km - 750) / (2 * radius_km - 750)) ** 0.5)
    assert found["deorbit_delta_v_m_s"] == pytest.approx(hohmann_m_s, abs=0.06)
    burnt_kg = 4 - 4 / np.exp(hohmann_m_s / 9.80665 / 300)
    assert found["deorbit_propellant_kg"] == pytest.approx(burnt_kg, abs=1e-3)
    drag_m_s2 = density_kg_m3(810.7) * speed_m_s**2 / 2 * 2.2 * 0.03 / 4
    assert found["hold_delta_v_m_s_per_year"] == pytest.approx(drag_m_s2 * 31_557_600, abs=0.006)
    assert "rules are missed in all these cases" in answer["message"]

    low_km = answer["tables"]["manoeuvres"]["rows"][1]["perigee_km"]
    eccentricity = (800 - low_km) / (2 * WGS84_RADIUS_KM + 800 + low_km)
    lowered = given | {"altitude_km": (800 + low_km) / 2, "eccentricity": eccentricity}
    assert (await summary(rig, **lowered))["lifetime_years"] == pytest.approx(5, rel=0.02)


@native
async def test_a_satellite_is_taken_at_the_height_at_which_it_flies(rig):
    await rig.call("import_elements", text=ISS)
    answer = await rig.call("orbit_lifetime", satellite=25544, **CUBESAT)
    [row] = answer["tables"]["satellites"]["rows"]
    assert (row["perigee_km"], row["apogee_km"]) == pytest.approx((414, 424), abs=3)
    assert answer["summary"]["deorbit_propellant_kg"] is None


@native
async def test_a_sweep_gives_each_design_the_lifetime_of_its_altitude(rig):
    ranges = {"altitudes_km": [400, 500], "inclinations_deg": [53]}
    swept = await rig.call("sweep", analysis="orbit_lifetime", arguments=CUBESAT, **ranges)
    best = swept["tables"]["designs"]["rows"][0]
    typed = await summary(rig, altitude_km=500, inclination_deg=53)
    assert (best["altitude_km"], best["lifetime_days"]) == (500, typed["lifetime_days"])


@native
async def test_a_high_orbit_has_no_lifetime_and_its_report_verifies(rig):
    high = await rig.call("orbit_lifetime", altitude_km=35_786, inclination_deg=0)
    assert high["summary"]["lifetime_days"] is high["summary"]["meets_25_year_rule"] is None
    assert high["inputs"]["satellites"] == "none"
    report = await rig.call("create_report", title="T", results=[high["id"]])
    assert (await rig.call("verify_report", report=report["id"]))["status"] == "identical"


@native
@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"altitude_km": 500, "mass_kg": 4}, "both mass_kg and area_m2"),
        ({"inclination_deg": 53}, "altitude_km too"),
        ({"altitude_km": 500, "eccentricity": 0.1}, "perigee at -188 km"),
        ({"altitude_km": 500, "f107": 20}, "f107"),
    ],
)
async def test_what_cannot_be_meant_is_refused(rig, arguments, cause):
    with pytest.raises(InputError, match=cause):
        await rig.call("orbit_lifetime", **arguments)


@native
async def test_a_state_vector_keeps_its_own_drag(rig):
    state = {"position_km": [6800, 0, 0], "velocity_km_s": [0, 0, 7.66], "frame": "TEME"}
    await rig.call("add_state_vector", name="Cube", epoch="now", **state, **CUBESAT)
    own = await rig.call("orbit_lifetime", satellites="Cube", isp_s=220)
    typed = await summary(rig, satellites="Cube", isp_s=220)
    doubled = await rig.call("orbit_lifetime", satellites="Cube", cd=4.4)
    assert (
        doubled["summary"]["lifetime_days"]
        == (await summary(rig, satellites="Cube", cd=4.4))["lifetime_days"]
    )
    for key in ("lifetime_days", "deorbit_propellant_kg", "hold_propellant_kg_per_year"):
        assert own["summary"][key] == typed[key]
    assert "example" not in " ".join([own["message"], *own["warnings"]])

    await rig.call("slip_launch", satellites="Cube", slip_s=-60)
    await rig.call("add_burn", satellite="Cube", time="+1m", along_track_m_s=0.01)
    await rig.call("import_scenario", text=(await rig.call("export_scenario"))["text"], load=True)
    later = (await rig.call("orbit_lifetime", satellites="Cube", start="+2m", isp_s=220))["summary"]
    assert later["deorbit_propellant_kg"] == pytest.approx(typed["deorbit_propellant_kg"], rel=0.05)


@native
async def test_the_burn_for_the_five_year_rule_meets_it(rig):
    given = {"satellites": "Polar 1-01", "start": "+1h"}
    needed_m_s = (await summary(rig, **given))["five_year_delta_v_m_s"]
    await rig.call("add_burn", satellite="Polar 1-01", time="now", along_track_m_s=-needed_m_s)
    assert (await summary(rig, **given))["lifetime_years"] == pytest.approx(5, rel=0.2)


@pytest.mark.parametrize(
    ("start", "altitude_km", "inclination_deg", "mass_kg", "area_m2", "days"),
    [
        ("2000-03-01", 480, 51.6, 4, 0.03, 586),
        ("2016-03-01", 500, 97.4, 12, 0.06, 3330),
        ("2022-09-01", 490, 97.5, 100, 1.2, 574),
    ],
)
async def test_a_past_lifetime_follows_the_observed_sun(
    rig, start, altitude_km, inclination_deg, mass_kg, area_m2, days
):
    """The reference integrates NRLMSISE-00 with each day's observed flux and Ap."""
    orbit = {"altitude_km": altitude_km, "inclination_deg": inclination_deg}
    found = await summary(rig, start=start, mass_kg=mass_kg, area_m2=area_m2, **orbit)
    assert found["lifetime_days"] == pytest.approx(days, rel=0.08)


@native
@pytest.mark.parametrize(("year", "height_km"), [(2027, 500.0), (2034, 450.0), (2060, 620.0)])
def test_a_descent_through_the_cycle_agrees_with_daily_steps(year, height_km):
    start_s, drag_m2_kg = (year - 1970) * 365.25 * 86_400, 0.011
    heights_km = np.arange(100.0, 700)
    densities = densities_kg_m3(heights_km, *solar.activity("expected"))
    days, now_km, last_cycle = 0, height_km, densities.shape[1] - 132
    while now_km > 200:
        month = int(solar.months_from_first(start_s + days * 86_400))
        month = min(month, last_cycle + (month - last_cycle) % 132)
        density = np.interp(now_km + 10.7, heights_km, densities[:, month])
        now_km -= 86_400e3 * density * drag_m2_kg * (MU_KM3_S2 * (WGS84_RADIUS_KM + now_km)) ** 0.5
        days += 1
    orbit = DragOrbits(*np.array([[height_km], [height_km], [90], [drag_m2_kg]]))
    found_s = descend(orbit, CyclingSun(start_s, "expected")).elapsed_s[-1, 0]
    assert found_s / 86_400 == pytest.approx(days, rel=0.02)


@native
async def test_the_rules_depend_on_the_start_and_count_from_the_mission_s_end(rig):
    given = {"altitude_km": 500, "inclination_deg": 97.4, "mass_kg": 12, "area_m2": 0.06}
    found = await summary(rig, start="2027-01-01", **given)
    assert 7.5 < found["lifetime_years"] < 9.5 and found["meets_5_year_rule"] is False
    assert (
        found["lifetime_high_activity_days"]
        < found["lifetime_days"]
        < found["lifetime_low_activity_days"]
    )
    assert found["five_year_delta_v_m_s"] > 0
    later = await summary(rig, start="2027-01-01", mission_years=5, **given)
    assert later["meets_5_year_rule"] is True and later["five_year_delta_v_m_s"] == 0
    assert later["years_after_mission"] == pytest.approx(found["lifetime_years"] - 5, abs=0.011)


@native
async def test_a_missing_mass_is_asked_for_and_the_profile_answers(rig):
    with pytest.raises(MissingInputError, match="mass or the area of Imager") as asked:
        await rig.call("orbit_lifetime", satellites="Imager")
    offer = asked.value.offers[0]
    await rig.call(offer.tool, **offer.arguments, **CUBESAT)
    own = await rig.call("orbit_lifetime", satellites="Imager")
    assert (
        own["summary"]["lifetime_days"]
        == (await summary(rig, satellites="Imager"))["lifetime_days"]
    )
    with pytest.raises(MissingInputError) as asked:
        await rig.call("orbit_lifetime")
    others = asked.value.offers[-1]
    assert (await rig.call(others.tool, **others.arguments))["digest"] == own["digest"]


@native
@pytest.mark.parametrize("radius_km", [6700, 6850])
async def test_a_state_vector_without_a_mass_is_used_while_drag_cannot_matter(rig, radius_km):
    velocity_km_s = [0, 0, (MU_KM3_S2 / radius_km) ** 0.5]
    state = {"position_km": [radius_km, 0, 0], "velocity_km_s": velocity_km_s, "frame": "TEME"}
    answer = await rig.call("add_state_vector", name="Cube", epoch="now", **state)
    end_s = parse_time(answer["satellites"][0]["end"]).timestamp()

    def positions_km():
        fleet = rig.workbench.scene.system.fleet
        return motion_of(fleet.take([len(fleet) - 1])).positions_teme_km([end_s, end_s + 60])[0]

    without_km = positions_km()
    assert np.isnan(without_km[1]).all() and "Without a mass and an area" in answer["message"]
    await rig.call("set_satellite_profile", satellites="Cube", mass_kg=100, area_m2=1)
    assert np.isfinite(with_km := positions_km()).all()
    assert 1 < np.linalg.norm(with_km[0] - without_km[0]) / velocity_km_s[2] < 5


@native
async def test_a_coming_burn_counts_unless_the_start_is_given(rig):
    before = await summary(rig, satellites="Imager 1-01")
    await rig.call("add_burn", satellite="Imager 1-01", time="+5h", along_track_m_s=-60)
    assert (await summary(rig, satellites="Imager 1-01"))["lifetime_days"] < before[
        "lifetime_days"
    ] / 2
    given = await summary(rig, satellites="Imager 1-01", start="now")
    assert given["lifetime_days"] == pytest.approx(before["lifetime_days"], rel=0.02)


@native
async def test_an_orbit_that_the_sun_and_moon_sway_gets_no_verdict(rig):
    found = await summary(rig, altitude_km=18_000, eccentricity=0.727, inclination_deg=7)
    assert found["meets_5_year_rule"] is found["meets_25_year_rule"] is None


@native
async def test_a_what_if_state_vector_leaves_the_baseline_s_profile_alone(rig):
    await rig.call("import_elements", text=ISS)
    before = rig.workbench.scene.hash
    state = {"position_km": [6800, 0, 0], "velocity_km_s": [0, 0, 7.66], "frame": "TEME"}
    given = {"name": "Trial", "epoch": "now", "replaces": "25544", "baseline": False}
    await rig.call("add_state_vector", **given, **state, **CUBESAT)
    own = (await rig.call("orbit_lifetime", satellites="25544"))["summary"]
    assert own["lifetime_days"] == (await summary(rig, satellites="25544"))["lifetime_days"]
    await rig.call("reset_scenario")
    assert rig.workbench.scene.hash == before
