"""The power budget against a sum over every second, and against its own least sizes."""

import random

import numpy as np
import pytest

from imaging_reference import (
    charge_wh,
    check_sequence,
    is_sunlit,
    orbit_each_second,
    satellites_of,
    unix_s,
)
from imaging_rig import AGILITY, START, START_S, imager, rows, targets_along_the_track, with_targets
from rig import ISS, Rig
from subpoint.core.errors import MissingInputError

pytestmark = pytest.mark.native

SATELLITE = satellites_of(ISS)[25544]
POWER = {
    "battery_wh": 60,
    "initial_wh": 50,
    "max_discharge_percent": 80,
    "idle_w": 12,
    "imaging_w": 90,
    "slew_w": 25,
    "transmit_w": 40,
    "charge_efficiency_percent": 92,
    "discharge_efficiency_percent": 95,
}
PANELS = {"panels": ["zenith 0.12", "600 cm2 port", "wake 0.05"], "cell_efficiency_percent": 27}
AGEING = {"ageing_percent_per_year": 3, "age_years": 4}


def fixed_panels_w(position_km, velocity, sun):
    up = position_km / np.linalg.norm(position_km, axis=0)
    left = np.cross(position_km, velocity, axis=0)
    left /= np.linalg.norm(left, axis=0)
    faces = (0.12, up), (0.06, left), (0.05, np.cross(up, left, axis=0))
    lit_m2 = sum(area_m2 * (normal * sun).sum(axis=0).clip(0) for area_m2, normal in faces)
    # On 24 July the Sun is 1.0158 astronomical units away.
    return lit_m2 * 1361 / 1.0158**2 * 0.27 * 0.97**4


@pytest.mark.parametrize("arrays", [{"solar_w": 35}, PANELS | AGEING], ids=["tracking", "fixed"])
async def test_the_charge_agrees_with_a_sum_over_every_second(arrays):
    rig, window = await imager(**POWER, **arrays), {"start": START, "hours": 12}
    targets = targets_along_the_track(random.Random(3), 40, 40_000)
    await with_targets(rig, targets)
    await rig.call("add_gateway", name="Madrid", lat_deg=40.4, lon_deg=-3.7, baseline=True)
    await rig.call("add_gateway", name="Perth", lat_deg=-32, lon_deg=116, baseline=True)
    contacts = await rig.call("plan_contacts", **window)
    await rig.call("commit_plan", result=contacts["id"])
    images = await rows(rig, await rig.call("plan_imaging", **window), "images")
    budget = await rig.call("power_budget", **window)

    loads = check_sequence(SATELLITE, AGILITY | POWER, images, targets, START_S)
    sent = [
        (unix_s(c["start"]), unix_s(c["end"]), 40) for c in await rows(rig, contacts, "contacts")
    ]
    assert len(images) > 20
    assert len(sent) > 3
    times_s, position_km, velocity, sun = orbit_each_second(SATELLITE, START_S, 43_200)
    solar_w = arrays.get("solar_w") or fixed_panels_w(position_km, velocity, sun)
    expected_wh = charge_wh(POWER, times_s, solar_w * is_sunlit(position_km, sun), loads + sent)
    points = [
        (unix_s(row["time"]), float(row["charge_wh"])) for row in await rows(rig, budget, "charge")
    ]
    assert np.interp(times_s + 0.5, *np.transpose(points)) == pytest.approx(expected_wh, abs=0.05)
    depth_percent = 100 * (1 - expected_wh.min() / 60)
    assert budget["summary"]["depth_of_discharge_percent"] == pytest.approx(depth_percent, abs=0.15)
    assert depth_percent <= 80


async def test_the_worst_day_is_that_of_a_search_through_every_day():
    rig = Rig()
    await rig.call("new_scene")
    await rig.call("add_satellite", name="Dawn", altitude_km=600, ltan_hours=6, baseline=True)
    power = {"battery_wh": 100, "solar_w": 30, "idle_w": 20, "max_discharge_percent": 25}
    await rig.call("set_power", satellites="Dawn", **power)
    summary = (await rig.call("power_budget", start="2026-10-01", hours=24))["summary"]
    eclipses = await rows(
        rig, await rig.call("find_eclipses", start="2026-10-01", hours=365 * 24), "eclipses"
    )
    longest = max(eclipses, key=lambda row: unix_s(row["end"]) - unix_s(row["start"]))
    assert abs(unix_s(summary["worst_day"] + "T00:00Z") - unix_s(longest["start"])) < 3 * 86_400
    # An orbit at 600 km takes 96.7 minutes, and half of each penumbra counts as light.
    dark_h = (unix_s(longest["end"]) - unix_s(longest["start"]) - 22) / 3600
    lit = 1 - dark_h * 60 / 96.8
    assert summary["power_margin_percent"] == 50
    assert summary["worst_day_margin_percent"] == pytest.approx(100 * (1.5 * lit - 1), abs=0.3)
    assert summary["least_solar_w"] == pytest.approx(20 / lit, abs=0.1)
    assert summary["least_battery_wh"] == pytest.approx(20 * dark_h / 0.25, rel=0.01)


async def test_the_least_sizes_do_and_smaller_ones_do_not():
    rig = await imager(battery_wh=5, solar_w=5, idle_w=10, max_discharge_percent=30)
    flat = await rig.call("power_budget", start=START)
    assert "runs flat at 2026-07-24" in flat["message"]
    least = flat["summary"]
    for scale, suffices in ((1.01, True), (0.9, False)):
        sizes = {
            "solar_w": least["least_solar_w"] * scale,
            "battery_wh": least["least_battery_wh"] * scale,
        }
        await rig.call("set_power", satellites="Imagers", **sizes)
        worst = (await rig.call("power_budget", start=least["worst_day"]))["summary"]
        assert (worst["power_margin_percent"] >= 0) == suffices
        assert (worst["depth_of_discharge_percent"] <= 30) == suffices


async def test_a_contact_that_the_battery_cannot_bear_is_not_planned():
    rig, window = await imager(), {"start": START, "hours": 24}
    for lon_deg in range(-180, 180, 30):
        await rig.call("add_gateway", name=f"Site {lon_deg}", lat_deg=45, lon_deg=lon_deg)
    free = await rig.call("plan_contacts", **window)
    own = {"battery_wh": 40, "solar_w": 30, "idle_w": 10, "transmit_w": 80}
    await rig.call("set_power", satellites="Imagers", max_discharge_percent=50, **own)
    plan = await rig.call("plan_contacts", **window)
    assert 0 < plan["summary"]["contacts"] < free["summary"]["contacts"]
    assert "battery cannot bear" in " ".join(plan["warnings"])
    assert "battery" in " ".join(row["reason"] for row in await rows(rig, plan, "unbooked"))
    sent = [(unix_s(c["start"]), unix_s(c["end"]), 80) for c in await rows(rig, plan, "contacts")]
    times_s, position_km, _, sun = orbit_each_second(SATELLITE, START_S, 86_400)
    assert 20 <= charge_wh(own, times_s, 30 * is_sunlit(position_km, sun), sent).min() < 22


async def test_what_is_not_stated_is_asked_for_or_left_out():
    rig = await imager()
    with pytest.raises(MissingInputError, match="What is the power system of Imagers"):
        await rig.call("power_budget")
    await rig.call("set_power", satellites="Imagers", battery_wh=50, panels="zenith 0.1")
    with pytest.raises(MissingInputError, match="cell_efficiency_percent and idle_w"):
        await rig.call("power_budget")
    await rig.call("set_power", satellites="Imagers", idle_w=5, cell_efficiency_percent=25)
    summary = (await rig.call("power_budget"))["summary"]
    assert (summary["least_battery_wh"], summary["least_solar_w"]) == (None, None)
    assert 0 < summary["least_panel_m2"] < 0.5


async def test_a_burn_leaves_out_the_worst_day_since_its_orbit_ends_within_the_year(rig):
    asked = {"satellites": ["Imager 1-01"], "hours": 2}
    assert (await rig.call("power_budget", **asked))["summary"]["worst_day"] == "2027-06-05"
    await rig.call("add_burn", satellite="Imager 1-01", along_track_m_s=1)
    answer = await rig.call("power_budget", **asked)
    assert answer["summary"]["worst_day_margin_percent"] is None
    assert "worst day" not in answer["message"]
    assert "an orbit with a burn" in " ".join(answer["insights"])
