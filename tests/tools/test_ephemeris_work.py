"""Working with own orbits: replacing, storing, burning, slipping, comparing and exporting."""

import json

import numpy as np
import pytest
from oem import OrbitEphemerisMessage

from imaging_rig import AGILITY
from orbit_files import oem, opm, segment, stamp, states, unix
from rig import ISS, NOON, Rig
from subpoint.analysis.sweepable import SWEEPABLE
from subpoint.core.errors import InputError
from subpoint.motion.fleet import motion_of
from subpoint.tools.registry import TOOLS
from subpoint.tools.typed_values import read_field

pytestmark = pytest.mark.native

T0 = NOON.timestamp()
HALF_DAY = np.arange(0, 43_201, 120)
OEM = oem(segment(HALF_DAY))
WITH_A_GAP = oem(segment(HALF_DAY[10:60]), segment(HALF_DAY[90:150]))
START = states([0])[0].tolist()
STATE = {"epoch": stamp(0), "frame": "GCRF", "position_km": START[:3], "velocity_km_s": START[3:]}


async def station(kind="elements"):
    rig = Rig()
    await rig.call("new_scene")
    await rig.call("add_gateway", name="Paris", lat_deg=48.9, lon_deg=2.3, baseline=True)
    await rig.call("add_gateway", name="Perth", lat_deg=-32, lon_deg=115.9, baseline=True)
    if kind == "state":
        await rig.call("add_state_vector", name="Own", **STATE)
    elif kind == "ephemeris":
        await rig.call("import_ephemeris", text=OEM, constellation="Own")
    else:
        await rig.call("import_elements", text=ISS, constellation="Own")
    return rig


async def rows(rig, tool, table="passes", **arguments):
    return (await rig.call(tool, **{"hours": 12} | arguments))["tables"][table]["rows"]


async def rises_s(rig, **arguments):
    return np.array([unix(row["aos"]) for row in await rows(rig, "find_passes", **arguments)])


async def test_an_ephemeris_replaces_an_element_set_and_keeps_its_profile_and_bookings():
    rig = await station()
    await rig.call("set_satellite_profile", satellites=["Own"], priority=3)
    await rig.call("commit_plan", result=(await rig.call("plan_contacts", hours=11))["id"])
    before, scene = await rises_s(rig), rig.workbench.scene
    answer = await rig.call("import_ephemeris", text=OEM, replaces="25544")
    assert (answer["imported"], answer["replaced"], answer["warnings"]) == (1, 1, [])
    assert rig.workbench.scene.system.fleet.names == ("ISS (ZARYA)",)
    assert rig.workbench.scene.profile_of(25544) == scene.profile_of(25544)
    assert await rises_s(rig) == pytest.approx(before, abs=0.11)
    checked = (await rig.call("check_plan", hours=11))["summary"]
    assert checked["contacts"] == len(scene.plan.contacts) > 0 and checked["lost_min"] < 0.1
    assert (await rig.call("compare_orbits", hours=12))["summary"]["max_distance_km"] < 0.1
    await rig.call("set_satellite_profile", satellites=["Ephemerides"], priority=5)
    assert rig.workbench.scene.profile_of(25544).priority == 5
    assert "still holds" in (await rig.call("import_elements", text=ISS))["warnings"][0]
    with pytest.raises(InputError, match="export_ephemeris"):
        await rig.call("export_elements")
    (warning,) = (await rig.call("find_passes", hours=24))["warnings"]
    assert "from 2026-07-24 12:00 UTC to 2026-07-25 00:00 UTC" in warning


async def test_a_dropped_ephemeris_is_offered_to_its_element_set_and_a_newer_one_follows():
    rig = await station()
    answer = await rig.call("import_ephemeris", text=OEM)
    assert "counts twice" in answer["warnings"][0]
    offer = next(each for each in answer["offers"] if each["tool"] == "adopt_orbit")
    await rig.call(offer["tool"], **offer["arguments"])
    await rig.call("import_ephemeris", text=WITH_A_GAP)
    fleet = rig.workbench.scene.system.fleet
    assert (fleet.ids.tolist(), len(fleet.own[0].pieces)) == ([25544], 2)
    await rig.call("import_ephemeris", text=oem(segment(HALF_DAY[:30]), segment(HALF_DAY[-30:])))
    compared = (await rig.call("compare_orbits", hours=12))["summary"]
    assert compared["passes_lost"] == compared["passes_gained"] == 0


async def mixed():
    rig = Rig()
    await rig.call("import_ephemeris", text=WITH_A_GAP, constellation="Gappy")
    await rig.call(
        "add_state_vector", name="New", **STATE | {"epoch": stamp(900)}, mass_kg=4, area_m2=0.03
    )
    for satellite in ("Own", "New", "Polar 1-10"):
        await rig.call("add_burn", satellite=satellite, time=stamp(3000), along_track_m_s=1)
    return rig


async def test_every_analysis_runs_on_a_mixed_fleet_and_gives_the_span():
    rig = await mixed()
    few = {"satellites": ["Own", "New", "Polar 1-10", "Polar 1-11"], "hours": 6}
    await rig.call("set_radio", satellites=["Own", "New"], band="X", example="X")
    await rig.call("set_payload", satellites=["Own", "New"], duration_s=10, **AGILITY)
    loads = dict.fromkeys(("idle_w", "imaging_w", "slew_w", "transmit_w"), 5)
    await rig.call("set_power", satellites=["Own", "New"], battery_wh=90, solar_w=40, **loads)
    more = {
        "data_delivery": {"generation_mbps": 1, "storage_gb": 32},
        "coverage": {"grid_deg": 20},
        "orbit_lifetime": {"mass_kg": 4, "area_m2": 0.03},
        "revisit": {"grid_deg": 20},
        "outage_impact": {"gateway": "Troll"},
        "service": {"grid_deg": 20},
        "latency": {"places": ["Svalbard", "Troll"]},
        "site_gateways": {"text": "name,lat,lon\nParis,48.9,2.3", "count": 1},
    }
    for name in SWEEPABLE:
        found = await rig.call(name, **few, **more.get(name, {}))
        assert "with a gap from 2026-07-24 13:58 UTC" in " ".join(found["warnings"]), name
    by_satellite = await rows(rig, "find_eclipses", "satellites", satellites=["Own"], hours=6)
    fleet = rig.workbench.scene.system.fleet
    assert not np.isnan(motion_of(fleet).mean_angles_rad(np.arange(len(fleet)), T0)).any()
    eclipses = await rows(rig, "find_eclipses", "eclipses", satellites=["Own"], hours=6)
    dark_s = sum(unix(row["end"]) - unix(row["start"]) for row in eclipses)
    assert by_satellite[0]["sunlit_percent"] == pytest.approx(100 - dark_s / (108 * 1.2), abs=0.05)


async def test_orbits_are_stored_once_and_verify_from_a_file():
    rig = await mixed()
    ids = [
        (await rig.call(tool, hours=3, satellites=["Own", "New"]))["id"]
        for tool in ("find_passes", "compare_orbits", "launch_timeline")
    ]
    await rig.call("save_scenario", name="Mixed")
    report = await rig.call("create_report", title="Mixed", results=ids)
    text = (await rig.call("export_report", report=report["id"], format="html"))["text"]
    assert (await Rig().call("verify_report", text=text))["status"] == "identical"
    assert (await rig.call("backup_library"))["text"].count("pieces") == 1
    later = rig.next_visit()
    await later.call("load_scenario", name="Mixed")
    assert later.workbench.scene.hash == rig.workbench.scene.hash
    file = json.loads((await rig.call("export_scenario", name="Mixed"))["text"])
    for catalogue in file["catalogues"].values():
        for orbit in catalogue["columns"]["own"]:
            orbit.get("pieces", [0]).pop()
    with pytest.raises(InputError, match="damaged"):
        await Rig().call("import_scenario", text=json.dumps(file), load=True)


@pytest.mark.parametrize("kind", ["elements", "ephemeris", "state"])
async def test_a_burn_moves_any_satellite_as_hill_s_equations_say(kind):
    rig = await station(kind)
    await rig.call("commit_plan", result=(await rig.call("plan_contacts", hours=11))["id"])
    before, name = await rises_s(rig), rig.workbench.scene.system.fleet.names[0]
    await rig.call("add_burn", satellite=name, time=stamp(600), along_track_m_s=0.5)
    apart = await rows(rig, "compare_orbits", "differences", step_s=600)
    rate, since_s = 15.4912 * 2 * np.pi / 86_400, (np.arange(len(apart)) * 600 - 600).clip(0)
    hill_km = 0.5e-3 * (4 * np.sin(rate * since_s) / rate - 3 * since_s)
    assert [row["along_track_km"] for row in apart] == pytest.approx(hill_km, rel=0.01, abs=0.05)
    moved = [row["aos_shift_s"] for row in await rows(rig, "compare_orbits")]
    assert moved == pytest.approx(await rises_s(rig) - before, abs=0.11) and max(moved) > 3
    await rig.call("add_burn", satellite=name, time=stamp(900), along_track_m_s=5)
    checked = (await rig.call("check_plan", hours=11))["summary"]
    assert checked["at_risk"] and "burns +0.5 m/s along-track" in checked["changes_since_commit"][0]
    await rig.call("reset_scenario")
    assert (await rises_s(rig) == before).all()


async def test_a_burn_outside_the_span_is_refused_and_one_that_deorbits_is_said():
    rig = await station("ephemeris")
    with pytest.raises(InputError, match=r"no state at .* its ephemeris runs from"):
        await rig.call("add_burn", satellite="Own", time=stamp(-60), radial_m_s=1)
    assert not rig.workbench.scene.mutations
    await rig.call("add_burn", satellite="Own", time=stamp(60), along_track_m_s=-150)
    assert "falls below 100 km" in (await rig.call("find_passes", hours=6))["warnings"][0]


async def test_an_opm_s_burn_is_the_same_as_a_what_if():
    rig = await station("state")
    await rig.call("add_burn", satellite="Own", time=stamp(630), along_track_m_s=2, radial_m_s=1)
    burn = f"MAN_EPOCH_IGNITION = {stamp(600)}\nMAN_DURATION = 60\nMAN_REF_FRAME = RTN\n"
    burn += "MAN_DV_1 = 0.001\nMAN_DV_2 = 0.002 [km/s]\nMAN_DV_3 = 0"
    await rig.call("import_ephemeris", text=opm(START, burn))
    assert (await rig.call("compare_orbits", hours=6))["summary"]["max_distance_km"] < 0.001


@pytest.mark.parametrize("kind", ["elements", "ephemeris", "state"])
async def test_a_slipped_launch_has_the_same_contacts_later(kind):
    rig = await station(kind)
    before = await rows(rig, "launch_timeline")
    await rig.call("slip_launch", satellites="Own", slip_s="40m")
    after = await rows(rig, "launch_timeline", start=stamp(2400) if kind == "elements" else None)
    assert len(before) > 2
    for old, new in zip(before, after, strict=True):
        assert unix(new["aos"]) - unix(old["aos"]) == pytest.approx(2400, abs=0.11)
        assert new["after_separation_min"] == pytest.approx((unix(old["aos"]) - T0) / 60, abs=0.01)


async def test_the_oem_package_reads_an_export_with_skyfield_s_states(tmp_path):
    for kind in ("elements", "ephemeris"):
        rig = await station(kind)
        name = rig.workbench.scene.system.fleet.names[0]
        await rig.call("add_burn", satellite=name, time=stamp(1800), cross_track_m_s=5)
        text = (await rig.call("export_ephemeris", hours=1, frame="GCRF"))["text"]
        (path := tmp_path / "own.oem").write_text(text)
        first, second = (
            np.array([state.vector for state in each]) for each in OrbitEphemerisMessage.open(path)
        )
        assert first == pytest.approx(states(np.arange(0, 1801, 60)), abs=1e-4)
        assert np.linalg.norm(second[0, 3:] - first[-1, 3:]) == pytest.approx(0.005, abs=1e-5)
        assert (await rig.call("import_ephemeris", text=text))["imported"] == 1


@pytest.mark.parametrize("typed", ["6900 -1.5e2 0.123", "6900,-150,0.123", "6900; -150; 0.123"])
def test_a_vector_is_read_as_people_paste_it(typed):
    field = next(each for each in TOOLS["add_state_vector"].fields if each.name == "position_km")
    assert [*map(float, read_field(field, typed))] == [6900, -150, 0.123]


async def test_an_element_set_has_no_separation_of_its_own(rig):
    answer = await rig.call("launch_timeline", satellites="Imager 1-01", hours=3)
    assert "after the window's start (taken as separation)" in answer["message"]
