"""One radio model: budgets, plans and a second-by-second sum agree."""

import numpy as np
import pytest

from analysis.scenes import TEMPERATE
from library.freeze import _seeded_elements
from orbit_reference import reference_teme_km
from rig import ISS, NOON, Rig
from subpoint.core.errors import InputError
from subpoint.motion.frames import teme_to_ecef
from subpoint.radio.dvb_s2 import MODCODS
from subpoint.scene.gateway import sites_of

pytestmark = pytest.mark.native

SITES = "name,lat,lon\nWallops,37.94,-75.46\nPerth,-31.9,115.9\nMadrid,40.4,-3.7\n"
ADAPTIVE = {"band": "Ka", "frequency_ghz": 26, "symbol_rate_mbaud": 300, "eirp_dbw": 27}
FIXED = {"band": "X", "rate_mbps": 800, "power_dbw": 3, "tx_gain_dbi": 12, "tx_pointing": "steered"}
PATTERN = [[0, -2], [60, 6], [75, 4]]
ISOFLUX = {"band": "X", "symbol_rate_mbaud": 150, "power_dbw": 4, "tx_gain_pattern": PATTERN}
DAY = {"hours": 24, "min_contact_s": 1}


async def station(radio=None, sites=SITES):
    rig = Rig()
    await rig.call("new_scene")
    await rig.call("import_elements", text=ISS, constellation="Station")
    await rig.call("import_gateways", text=sites)
    if "Rain rate" not in sites and "rain_rate" not in sites:
        await rig.call("set_gateway_climate", gateway="all", **TEMPERATE)
    if radio:
        await rig.call("set_radio", satellites="Station", **radio)
        await rig.call("set_antenna", gateway="all", band=radio["band"], g_over_t_db=30)
    return rig


async def rows(rig, answer, table=None):
    return (await rig.call("read_table", result=answer["id"], table=table, limit=1000))["rows"]


async def summed_gb(rig, radio):
    """By each second of the reference's orbit. Only the atmosphere's table is Subpoint's."""
    scene, times_s = rig.workbench.scene, NOON.timestamp() + np.arange(0.5, 86_400)
    ecef_km = teme_to_ecef(reference_teme_km(scene.system.fleet.rows[0], times_s), times_s)
    total_megabits, grid_deg = 0, np.arange(10, 90.1, 0.5).tolist()
    for site, _, elevation_deg, range_km in zip(
        scene.gateways, *sites_of(scene.gateways).look(ecef_km), strict=True
    ):
        is_seen = elevation_deg >= 10
        elevation_deg, range_km = elevation_deg[is_seen], range_km[is_seen]
        table = await rows(
            rig,
            await rig.call("link_budget", gateways=site.id, elevations_deg=grid_deg),
            "atmosphere",
        )
        gas, cloud, rain, total = (
            np.interp(elevation_deg, grid_deg, [row[f"{part}_db"] for row in table])
            for part in ("gas", "cloud", "rain", "total")
        )
        f_ghz, system_k = (26, 250) if radio["band"] == "Ka" else (8.2, 150)
        rise_k = 272.3 * (10 ** (-gas / 10) - 10 ** (-(gas + cloud + rain) / 10)) * 10**-0.05
        nadir_deg = np.degrees(
            np.arcsin(
                6371 * np.cos(np.radians(elevation_deg)) / np.linalg.norm(ecef_km[is_seen], axis=1)
            )
        )
        gain_dbi = radio.get("tx_gain_dbi") or np.interp(nadir_deg, *np.array(PATTERN).T)
        eirp_dbw = radio.get("eirp_dbw") or radio["power_dbw"] - 1 + gain_dbi
        cn0_dbhz = eirp_dbw - 92.4478 - 20 * np.log10(f_ghz * range_km) - total - 1.3 + 228.599
        cn0_dbhz += 30 - 10 * np.log10(1 + rise_k / system_k)
        if baud := radio.get("symbol_rate_mbaud"):
            esn0_db = cn0_dbhz - 10 * np.log10(baud * 1e6) - 1 - 3
            total_megabits += np.max(
                [baud * m.bits_per_symbol * (esn0_db >= m.esn0_db) for m in MODCODS], axis=0
            ).sum()
        else:
            total_megabits += 800 * (cn0_dbhz - 10 * np.log10(800e6) >= 8.5).sum()
    return total_megabits / 8000


async def volumes_gb(rig):
    budget = await rig.call("data_budget", hours=24)
    plan = await rig.call("plan_contacts", **DAY)
    delivery = await rig.call("data_delivery", generation_mbps=1e5, storage_gb=1e6, **DAY)
    return [
        budget["summary"]["mean_day_gb"],
        plan["summary"]["data_gb"],
        delivery["summary"]["delivered_gb"],
    ]


@pytest.mark.parametrize("radio", [ADAPTIVE, FIXED, ISOFLUX])
async def test_the_budget_the_plan_and_each_second_agree(radio):
    rig = await station(radio)
    assert await volumes_gb(rig) == pytest.approx([await summed_gb(rig, radio)] * 3, rel=0.01)
    first = (await rows(rig, await rig.call("plan_contacts", **DAY)))[0]
    pass_ = {"gateways": first["gateway"], "start": first["start"], "pass_number": 1, "step_s": 1}
    tracked, budget = await rig.call("track_pass", **pass_), await rig.call("link_budget", **pass_)
    along = await rows(rig, budget, "link")
    assert [row["rate_mbps"] for row in await rows(rig, tracked)] == [
        row["rate_mbps"] for row in along
    ]
    assert tracked["summary"]["data_gb"] == pytest.approx(first["data_gb"], rel=0.02)
    assert sum(row["rate_mbps"] > 0 for row in along) == pytest.approx(first["duration_s"], abs=4)


@pytest.mark.parametrize("radios", [["X 300"], ["X 300 4"]])
async def test_a_fixed_rate_has_no_budget_behind_it_and_agrees_too(radios):
    rig = await station()
    await rig.call("set_satellite_profile", satellites="Station", radios=radios)
    await rig.call(
        "reduce_capacity", gateway="Perth", rate_percent=100 if "4" in radios[0] else 40, hours=12
    )
    budget_gb = (await rig.call("data_budget", hours=24))["summary"]["mean_day_gb"]
    plan = await rig.call("plan_contacts", partial=True, objective="data_volume", **DAY)
    assert budget_gb == pytest.approx(plan["summary"]["data_gb"], rel=0.01)
    assert "Plans take this link at a fixed" in " ".join(
        (await rig.call("link_budget", example="X"))["warnings"]
    )


async def test_a_fade_comes_off_the_margin_beyond_the_weather_that_is_allowed_for():
    rig = await station(ADAPTIVE)
    clear_gb = await volumes_gb(rig)
    await rig.call("rain_fade", gateway="Madrid", fade_db=1)
    assert await volumes_gb(rig) == clear_gb
    await rig.call("reset_scenario")
    await rig.call("commit_plan", result=(await rig.call("plan_contacts", **DAY))["id"])
    await rig.call("rain_fade", gateway="Madrid", rain_rate_mm_h=60, availability_percent=99.99)
    impact = await rig.call("outage_impact")
    await rig.call("discard_plan")
    wet_gb = await volumes_gb(rig)
    assert wet_gb == pytest.approx([wet_gb[0]] * 3, rel=0.01)
    assert wet_gb[0] < 0.9 * clear_gb[0]
    assert impact["summary"]["lost_gb"] == pytest.approx(clear_gb[1] - wet_gb[1], rel=0.03)


async def test_rain_is_worked_out_for_the_band_that_the_scene_uses():
    rig = await station()
    await rig.call("set_satellite_profile", satellites="Station", radios=["X 300"])
    assert "8.2 GHz" in (await rig.call("rain_fade", gateway="Perth", rain_rate_mm_h=30))["message"]


@pytest.mark.parametrize("objective", ["contact_time", "least_cost", "worst_gap", "data_volume"])
@pytest.mark.parametrize("partial", [False, True])
async def test_the_band_that_moves_more_data_comes_first(objective, partial):
    rig = await station(sites=SITES + "Rome,41.9,12.5\n")
    await rig.call("set_satellite_profile", satellites="Station", radios=["S 2", "X 300 3"])
    await rig.call("set_satellite_profile", satellites="Station", daily_need_min=20)
    plan = await rig.call("plan_contacts", objective=objective, partial=partial, hours=24)
    contacts = await rows(rig, plan)
    await rig.call("set_satellite_profile", satellites="Station", radios=["X 300 3"])
    alone = await rig.call("plan_contacts", objective=objective, partial=partial, hours=24)
    fast_s = sum(row["duration_s"] for row in contacts if row["band"] == "X")
    assert fast_s / 60 == pytest.approx(alone["summary"]["contact_min"], rel=0.03)
    if objective == "contact_time":
        assert any(row["band"] == "S" for row in contacts)


async def test_a_slower_band_takes_the_passes_in_which_the_faster_does_not_close():
    rig = await station(FIXED)
    await rig.call("set_satellite_profile", satellites="Station", radios=["X", "S 2"])
    await rig.call("set_gateway_terms", gateway="all", bands=["S"])
    contacts = await rows(rig, await rig.call("plan_contacts", **DAY))
    assert {(row["band"], row["rate_mbps"]) for row in contacts} == {("X", 800), ("S", 2)}
    volumes = await volumes_gb(rig)
    assert volumes == pytest.approx([volumes[0]] * 3, rel=0.01)


async def test_antennas_at_one_site_may_differ():
    rig = await station(ADAPTIVE, "name,lat,lon,antennas\nMadrid,40.4,-3.7,2\n")
    await rig.call("set_antenna", gateway="Madrid", band="Ka", antenna=2, dish_m=11)
    plan = await rig.call("plan_contacts", objective="data_volume", **DAY)
    assert {row["antenna"] for row in await rows(rig, plan)} == {2}
    large_gb = (await rig.call("data_budget", hours=24))["summary"]["mean_day_gb"]
    assert large_gb == pytest.approx(plan["summary"]["data_gb"], rel=0.01)
    await rig.call("antenna_outage", gateway="Madrid", antenna=2)
    small_gb = await volumes_gb(rig)
    assert small_gb == pytest.approx([small_gb[0]] * 3, rel=0.015)
    assert small_gb[0] < large_gb / 2


async def test_a_committed_plan_with_budgets_is_kept_the_next_morning():
    rig = await station(ADAPTIVE)
    await rig.call("set_satellite_profile", satellites="Station", generation_mbps=50)
    week = await rig.call("plan_contacts", hours=72)
    await rig.call("commit_plan", result=week["id"])
    await rig.call("set_clock", time="+18h")
    again = await rig.call("plan_contacts", hours=54)
    later, first = await rows(rig, again), await rows(rig, week)
    assert later == [pytest.approx(row, abs=0.02) for row in first[-len(later) :]]


async def test_the_closing_elevation_is_solved_for():
    rig = await station(FIXED)
    listed = await rig.call("link_budget", elevations_deg=[5, 90])
    from_deg = listed["summary"]["closes_from_deg"]
    assert 10 < from_deg < 60
    assert f"closes from {from_deg:.0f}° up" in str(listed)
    at = await rig.call("link_budget", elevations_deg=[from_deg])
    assert at["summary"]["margin_db"] == pytest.approx(3, abs=0.03)
    weak = await rig.call("link_budget", elevations_deg=[5, 90], power_dbw=-30)
    assert "does not close at any elevation" in str(weak)
    await rig.call("set_radio", satellites="Station", band="X", power_dbw=-30)
    plan = await rig.call("plan_contacts")
    assert "do not close in any pass" in " ".join(plan["warnings"])
    assert {row["reason"] for row in await rows(rig, plan, "unbooked")} == {
        "The link does not close for long enough"
    }


async def test_each_number_says_where_it_came_from_and_an_argument_overrides_the_scene():
    rig = await station(ADAPTIVE)
    await rig.call("set_gateway_climate", gateway="Perth", rain_rate_mm_h=30)
    answer = await rig.call("link_budget", gateways="Perth", dish_m=7.3, pfd_limit_dbw_m2=-150)
    inputs = {
        row["item"]: (row["value"], row["source"]) for row in await rows(rig, answer, "inputs")
    }
    assert inputs["EIRP"] == (27, "The satellite's radio")
    assert (inputs["Dish"], inputs["Rain rate"]) == (
        (7.3, "Given in this call"),
        (30, "The gateway"),
    )
    assert inputs["Efficiency"] == (0.6, "Conventional value")
    assert "G/T" not in inputs
    nearest = min(await rows(rig, answer, "link"), key=lambda row: row["range_km"])
    flux = 27 - 10 * np.log10(4 * np.pi * (nearest["range_km"] * 1e3) ** 2 * 300e6 / 4e3)
    assert answer["summary"]["pfd_dbw_m2"] == pytest.approx(flux, abs=0.06)
    assert "over the limit" in str(answer)


async def test_a_decayed_satellite_counts_in_no_figure():
    rig = await station(FIXED)
    recorder = {"initial_gb": 1, "generation_mbps": 1, "storage_gb": 32}
    calls = [("data_delivery", recorder), ("data_budget", {}), ("gaps_and_use", {})]
    calls.append(("plan_contacts", {"objective": "least_cost", "daily_need_min": 20}))
    before = [(await rig.call(tool, **more))["summary"] for tool, more in calls]
    await rig.call(
        "import_elements",
        text="\n".join(_seeded_elements().splitlines()[-3:]),
        constellation="Gone",
    )
    assert [(await rig.call(tool, **more))["summary"] for tool, more in calls] == before
    plan = await rig.call("plan_contacts")
    assert plan["tables"]["satellites"]["count"] == 1
    assert "without a contact" not in str(plan["insights"])
    states = await rows(rig, await rig.call("outage_impact", gateway="Perth"), "states")
    assert states[0]["worst_gap_min"] == before[2]["worst_gap_min"]


HARDWARE = """\
Satellite;Site;Antenna;Band;Freq (MHz);Power (W);Gain;Symbol rate (Msps);Pol;Dish (m);G/T;EIRP
Station;;;x-band;8125;2;12 dBi;150;RHCP;;;
;Perth;;X;;;;;LHCP;5,4;;
;Madrid;1;X;;;;;;;30,5;55
;Madrid;2;X;;;;;;3;;
;Oslo;;X;;;;;;3;;
"""


async def test_hardware_comes_from_a_table_and_lasts_in_a_scenario():
    rig = await station()
    answer = await rig.call("import_hardware", text=HARDWARE)
    assert (answer["imported"], [each["line"] for each in answer["rejected"]]) == (3, [5, 6])
    listed = await rig.call("list_hardware")
    assert listed["radios"][0]["hardware"] == pytest.approx(
        {
            "frequency_ghz": 8.125,
            "power_dbw": 3.0103,
            "tx_gain_dbi": 12,
            "symbol_rate_mbaud": 150,
            "polarisation": "rhcp",
        },
        abs=1e-4,
    )
    assert [each["dish"] for each in listed["antennas"]] == [
        {"dish_m": 5.4, "polarisation": "lhcp"},
        {"g_over_t_db": 30.5, "up_eirp_dbw": 55},
    ]
    await rig.call("set_radio", satellites="Station", band="X", tx_pointing="steered")
    crossed = await rows(rig, await rig.call("link_budget", gateways="Perth"), "inputs")
    assert {
        "item": "Polarisation loss",
        "value": 20,
        "unit": "dB",
        "source": "The gateway",
    } in crossed
    await rig.call("save_scenario", name="Described")
    later = rig.next_visit()
    await later.call("load_scenario", name="Described")
    assert later.workbench.scene == rig.workbench.scene
    with pytest.raises(InputError, match="not in the X band"):
        await rig.call("set_radio", satellites="Station", band="X", frequency_ghz=26)
    with pytest.raises(InputError, match="goes to Import hardware"):
        await rig.call("import_elements", text=HARDWARE)
    replaced = await rig.call("set_satellite_profile", satellites="Station", radios=["X 300"])
    assert "removed the described hardware" in replaced["warnings"][0]


async def test_a_gateway_list_carries_climates_both_ways():
    header = "name,lat,lon,Rain rate (mm/h),rain_height_km,Temperature (°C),height_m"
    rig = await station(sites=f"{header}\nPerth,-31.9,115.9,27,3.1,18,20\nOslo,60,10,,,,0\n")
    await rig.call(
        "import_gateways", text="name,lat,lon,cloud_liquid_kg_m2\nPerth,-31.9,115.9,0.7\n"
    )
    climate = {
        "rain_rate_mm_h": 27,
        "rain_height_km": 3.1,
        "temperature_k": 291.15,
        "cloud_liquid_kg_m2": 0.7,
    }
    assert (await rig.call("list_hardware"))["climates"] == {"Perth": climate}
    for kind in ("csv", "geojson"):
        other = await station(sites=(await rig.call("export_gateways", format=kind))["text"])
        assert other.workbench.scene.gateways == rig.workbench.scene.gateways
