"""A figure rests on what is stated. Otherwise it is left out, or the tool asks."""

import base64
import csv
import io
import zipfile
from datetime import UTC, datetime

import numpy as np
import pytest

from analysis.planning.test_radio_model import DAY, rows, station, volumes_gb
from plan_desk import Desk
from subpoint.core.errors import MissingInputError
from subpoint.radio.link import nadir_pattern
from subpoint.scene.presets import preset_scene

pytestmark = pytest.mark.native

X_BAND = {"band": "X", "frequency_ghz": 8.2, "symbol_rate_mbaud": 100}
UPLINK = {"up_frequency_ghz": 2.05, "up_rate_mbps": 1, "up_g_over_t_db": -30}


async def settled(rig, tool, /, **arguments):
    """Take the first offer that needs no form until the call is answered. Return the questions."""
    questions = []
    for _ in range(5):
        try:
            return await rig.call(tool, **arguments), questions
        except MissingInputError as question:
            questions.append(str(question))
            offer = next(each for each in question.offers if not each.opens_form)
            if offer.tool == tool:
                arguments = offer.arguments
            else:
                await rig.call(offer.tool, **offer.arguments)
    raise AssertionError(questions)


async def test_no_radio_gives_no_volume_and_no_frequency_no_doppler():
    rig = await station()
    tracked, plan = await rig.call("track_pass"), await rig.call("plan_contacts", **DAY)
    assert (tracked["summary"]["data_gb"], tracked["summary"]["max_doppler_khz"]) == (None, None)
    assert "doppler_khz" not in (await rows(rig, tracked))[0]
    assert plan["summary"]["contact_min"] > 0
    assert plan["summary"]["data_gb"] is None
    for table in ("contacts", "satellites", "antennas"):
        assert {row["data_gb"] for row in await rows(rig, plan, table)} == {None}
    impact = await rig.call("outage_impact", gateway="Perth")
    assert impact["summary"]["lost_gb"] is None
    assert "GB" not in str([impact["message"], impact["insights"]])

    await rig.call("commit_plan", result=plan["id"])
    archive = base64.b64decode((await rig.call("export_pointing"))["base64"])
    with zipfile.ZipFile(io.BytesIO(archive)) as files:
        first = files.read(files.namelist()[0]).decode().splitlines()
    assert {row["doppler_khz"] for row in csv.DictReader(first)} == {""}

    await rig.call("set_radio", satellites="Station", band="VHF", frequency_ghz=0.1458)
    summary = (await rig.call("track_pass"))["summary"]
    assert summary["data_gb"] is None
    # Amateurs allow 3.5 kHz for the ISS on 2 m.
    assert 1 < summary["max_doppler_khz"] < 3.5


@pytest.mark.parametrize(
    ("tool", "given", "count"),
    [
        ("data_budget", {}, 2),
        ("link_budget", {}, 2),
        ("data_delivery", {}, 3),
        ("plan_contacts", {"objective": "data_volume"}, 2),
        ("plan_contacts", {"objective": "least_cost"}, 1),
        (
            "compare_scenarios",
            {"analysis": "gaps_and_use", "arguments": {"objective": "least_cost"}},
            1,
        ),
    ],
)
async def test_each_question_is_settled_by_one_press(tool, given, count):
    window = {} if "analysis" in given else {"hours": 24}
    _, questions = await settled(await station(), tool, **window, **given)
    assert len(questions) == len(set(questions)) == count


async def test_a_gain_is_steered_or_fixed_and_an_eirp_is_held():
    rig = await station(X_BAND | {"eirp_dbw": 14})
    held = await rig.call("data_budget", hours=24)
    assert "EIRP of 14 dBW is held towards the site" in " ".join(held["insights"])
    await rig.call("set_radio", satellites="Station", band="X", power_w=2, tx_gain_dbi=12)
    for tool in ("link_budget", "plan_contacts", "service"):
        with pytest.raises(MissingInputError, match="steered at the site, or fixed to nadir"):
            await rig.call(tool, hours=24)
    steered, _ = await settled(rig, "data_budget", hours=24)
    steered_gb = steered["summary"]["mean_day_gb"]
    assert steered_gb == pytest.approx(held["summary"]["mean_day_gb"], rel=0.002)
    await rig.call("set_radio", satellites="Station", band="X", tx_pointing="nadir")
    assert 0 < (await rig.call("data_budget", hours=24))["summary"]["mean_day_gb"] < steered_gb / 4
    overhead = {"elevations_deg": [90]}
    margins_db = [
        (await rig.call("link_budget", tx_pointing=each, **overhead))["summary"]["cn0_dbhz"]
        for each in ("steered", "nadir")
    ]
    assert margins_db[0] == margins_db[1]


@pytest.mark.parametrize("peak_dbi", [4, 12, 30])
def test_a_fixed_beam_radiates_no_more_power_than_it_is_given(peak_dbi):
    angles_deg = np.linspace(0, 90, 90_001)
    gains = 10 ** (np.interp(angles_deg, *np.array(nadir_pattern(peak_dbi)).T) / 10)
    share = np.trapezoid(gains * np.sin(np.radians(angles_deg)), np.radians(angles_deg)) / 2
    # The sidelobes add up to a twentieth.
    assert share == pytest.approx(1.025, abs=0.03)


async def test_a_yagi_has_its_own_gain_and_a_gateway_without_an_antenna_no_volume():
    rig = await station()
    radio = {"band": "UHF", "power_w": 1, "tx_gain_dbi": 0, "rate_mbps": 0.0096}
    await rig.call("set_radio", satellites="Station", **radio)
    await rig.call("set_antenna", gateway="Perth", band="UHF", rx_gain_dbi=11)
    found = await rig.call("link_budget", gateways="Perth", range_km=1000, frequency_ghz=0.437)
    # 0 dBW, 145.26 dB of path, 11 dBi, 600 K, and 7 dB of conventional losses.
    assert found["summary"]["cn0_dbhz"] == pytest.approx(-145.26 + 11 - 27.78 - 7 + 228.6, abs=0.02)
    assert found["summary"]["up_margin_db"] is None
    contacts = await rows(rig, await rig.call("plan_contacts", **DAY))
    assert {row["gateway"] for row in contacts if row["data_gb"] is not None} == {"Perth"}
    with pytest.raises(MissingInputError, match="antenna is described at Wallops and Madrid"):
        await rig.call("data_budget")


async def test_a_stated_loss_replaces_the_atmosphere_alone():
    rig = await station(X_BAND | {"eirp_dbw": 5})
    path = {"elevations_deg": [10, 90], "gateways": "Perth"}
    mapped, none, stated = [
        await rows(rig, await rig.call("link_budget", **path, **more), "link")
        for more in ({}, {"atmospheric_loss_db": 0}, {"atmospheric_loss_db": 2})
    ]
    assert none[1]["cn0_dbhz"] - stated[1]["cn0_dbhz"] == pytest.approx(2, abs=1e-3)
    assert 0 < none[1]["cn0_dbhz"] - mapped[1]["cn0_dbhz"] < 2
    volumes = [
        (await rig.call("data_budget", hours=24, **more))["summary"]["mean_day_gb"]
        for more in ({"atmospheric_loss_db": 2}, {}, {"atmospheric_loss_db": 0})
    ]
    assert volumes[0] < volumes[1] < volumes[2] < 2 * volumes[1]


async def test_a_pass_is_booked_only_while_its_described_uplink_closes():
    rig = await station(X_BAND | {"eirp_dbw": 30} | UPLINK)
    whole = (await rig.call("plan_contacts", **DAY))["summary"]["contact_min"]
    await rig.call("set_antenna", gateway="all", band="X", up_eirp_dbw=35)
    plan = await rig.call("plan_contacts", **DAY)
    assert 0 < plan["summary"]["contact_min"] < 0.7 * whole
    first = (await rows(rig, plan))[0]
    pass_ = {"gateways": first["gateway"], "start": first["start"], "pass_number": 1, "step_s": 1}
    along = await rows(rig, await rig.call("link_budget", **pass_), "link")
    closing = [row["time"] for row in along if row["up_margin_db"] >= 3]
    assert len(closing) == pytest.approx(first["duration_s"], abs=3)
    assert closing == [row["time"] for row in along if row["rate_mbps"]]
    volumes = await volumes_gb(rig)
    assert volumes == pytest.approx([volumes[0]] * 3, rel=0.015)
    await rig.call("set_antenna", gateway="all", band="X", up_eirp_dbw=0)
    assert (await rig.call("plan_contacts", **DAY))["summary"]["contacts"] == 0


@pytest.mark.parametrize(
    ("tool", "given"), [("latency", {"places": ["North", "South"]}), ("service", {"grid_deg": 30})]
)
async def test_latency_and_service_ask_for_one_fact_about_crosslinks(tool, given):
    desk = await Desk.with_fleet(48, 6, altitude_km=1400)
    found, [question] = await settled(desk, tool, hours=0.1, **given)
    assert "Does Fleet have crosslinks?" in question
    assert found["digest"] == (await desk.call(tool, hours=0.1, through="links", **given))["digest"]
    await desk.call("set_service", constellation="Fleet", crosslinks=False)
    bent = await desk.call(tool, hours=0.1, through="gateways", **given)
    assert (await desk.call(tool, hours=0.1, **given))["digest"] == bent["digest"]


async def test_known_fleets_have_their_published_crosslinks_and_users_mask(rig, shared_data):
    for name in ("iridium-NEXT", "oneweb", "gps-ops"):
        text = (shared_data / f"elements/{name}-2026-07-24.tle").read_text()
        await rig.call("import_elements", text=text, constellation=name)
    assert [each.crosslinks for each in rig.workbench.scene.constellations[2:]] == [
        True,
        False,
        None,
    ]
    assert (await rig.call("latency", satellites="oneweb", hours=0.02))["summary"]["links"] == 0
    ship = await rig.call("service", satellites="iridium-NEXT", places=["Ship -30 -130"], hours=2)
    assert ship["summary"]["service_percent"] > 95


async def test_a_calls_value_replaces_a_presets_and_not_the_users(rig):
    async def generated_gb(**given):
        answer = await rig.call("data_delivery", satellites="Imager 1-01", hours=2, **given)
        return answer["summary"]["generated_gb"]

    assert await generated_gb(generation_mbps=10) == 9
    await rig.call("set_satellite_profile", satellites="Imager", generation_mbps=20)
    assert await generated_gb(generation_mbps=10) == 18


async def test_candidates_take_the_antennas_that_the_user_picks(rig):
    given = {"text": "name,lat,lon\nInuvik,68.3,-133.5", "satellites": "Imager", "hours": 2}
    found, [question] = await settled(
        rig, "site_gateways", objective="data_volume", gateways="Singapore", **given
    )
    assert "Which antennas" in question
    assert found["summary"]["gain"] > 0


@pytest.mark.parametrize("clock", ["2026-03-09T02:10", "2027-01-01T17:30", "2031-09-30T23:50"])
async def test_on_the_starter_replanning_wins_back_most_of_the_readmes_outage(rig, clock):
    rig.workbench.scene = preset_scene("starter", datetime.fromisoformat(clock).replace(tzinfo=UTC))
    await rig.call("set_clock", time=clock)
    read = await rig.call("interpret", text="Svalbard is down tonight: what do we lose?")
    [call] = read["proposals"][0]["calls"]
    answer = await rig.call(call["tool"], **call["arguments"])
    assert answer["summary"]["won_back_min"] > answer["summary"]["lost_min"] / 2 > 30
    assert answer["warnings"] == []


async def test_a_frequency_alone_chooses_among_the_radios(rig):
    both, alone = [
        await rig.call("data_budget", satellites=each, hours=3, frequency_ghz=8.2)
        for each in (["Imager 1-01", "Polar 1-01"], ["Imager 1-01"])
    ]
    assert both["summary"]["link_min"] == pytest.approx(alone["summary"]["link_min"] / 2, abs=0.1)


async def test_a_pattern_stays_fixed_to_nadir_and_a_steered_one_holds_its_peak(rig):
    async def eirps_dbw(**given):
        found = await rig.call("link_budget", elevations_deg=[90], **given)
        return next(r["downlink_best"] for r in await rows(rig, found) if r["item"] == "EIRP")

    assert await eirps_dbw() == await eirps_dbw(tx_pointing="nadir") == 10 - 1 - 2
    await rig.call("set_radio", satellites="Imager", band="X", tx_pointing="steered")
    assert await eirps_dbw() == 10 - 1 + 6


async def test_a_city_is_offered_a_way_to_a_climate(rig):
    given = {"place": "Oslo 59.9 10.7", "altitude_km": 600, "example": "X"}
    for tool in ("add_gateway", "fill_climate"):
        with pytest.raises(MissingInputError, match="Oslo has no climate") as asked:
            await rig.call("link_budget", availability_percent=99, **given)
        offer = asked.value.offers[0]
        assert offer.tool == tool
        if tool == "add_gateway":
            await rig.call(tool, **offer.arguments)


async def test_a_swept_design_has_the_profile_of_the_constellation_that_it_varies(rig):
    sweep = {"analysis": "data_budget", "hours": 24, "per_plane": [1], "goals": ["max link_min"]}
    [varied] = await rows(rig, await rig.call("sweep", designs=["Imager"], **sweep))
    # Two minutes in each of about fifteen orbits.
    assert varied["link_min"] == pytest.approx(31, abs=2)
    _, [question] = await settled(rig, "sweep", designs=["New 80:2/2/1 600"], **sweep)
    assert "No radio is described for New" in question


@pytest.mark.parametrize(
    ("text", "arguments"),
    [
        ("Polar has no crosslinks", {"constellation": "Polar", "crosslinks": False}),
        ("Imager has crosslinks", {"constellation": "Imager", "crosslinks": True}),
        ("Troll has a 3.7 m X band dish", {"gateway": "Troll", "dish_m": 3.7, "band": "X"}),
    ],
)
async def test_plain_words_state_what_was_said_and_pick_no_example(rig, text, arguments):
    read = await rig.call("interpret", text=text)
    assert read["proposals"][0]["calls"][0]["arguments"] == arguments
