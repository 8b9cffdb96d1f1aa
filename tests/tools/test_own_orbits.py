"""Ephemerides and state vectors, against passes that astropy found in the same files."""

import gzip
import json
from datetime import datetime

import numpy as np
import pytest

from rig import Rig
from subpoint.motion.fleet import motion_of
from subpoint.tools.files import call_for, open_file

pytestmark = pytest.mark.native


@pytest.fixture(scope="module")
def folder(shared_data):
    return shared_data / "ephemerides"


def truth(folder, key):
    return json.loads((folder / "truth.json").read_text())[key]


def seconds(text):
    return datetime.fromisoformat(text).timestamp()


async def empty():
    rig = Rig()
    await rig.call("new_scene")
    return rig


async def drop(rig, path, data=None):
    (file,) = await open_file(rig.host, path.name, data or path.read_bytes())
    tool, arguments = call_for(file)
    return await rig.call(tool, **arguments)


async def worst_miss_s(rig, case, start):
    name = f"Site {len(rig.workbench.scene.gateways)}"
    await rig.call("add_gateway", name=name, **case["site"])
    subjects = {"gateways": [name], "satellites": case.get("satellite")}
    found = await rig.call("find_passes", start=start, hours=case["hours"], **subjects)
    ours = [[seconds(row["aos"]), seconds(row["los"])] for row in found["tables"]["passes"]["rows"]]
    assert len(ours) == len(case["passes"])
    return abs(np.array(ours) - [[*map(seconds, each)] for each in case["passes"]]).max()


async def test_rises_and_sets_agree_with_astropy_in_every_format(folder):
    rigs = {}
    for case in truth(folder, "passes"):
        if case["file"] not in rigs:
            rigs[case["file"]] = await empty()
            await drop(rigs[case["file"]], folder / case["file"])
        # Times are published to a tenth of a second.
        assert await worst_miss_s(rigs[case["file"]], case, case["start"]) < 0.07, case["file"]


async def test_a_precise_state_gives_the_precise_orbit_for_a_day(folder):
    for case in truth(folder, "states"):
        rig = await empty()
        state = {key: case[key] for key in case.keys() - {"site", "hours", "passes"}}
        await rig.call("add_state_vector", name="State", **state)
        assert await worst_miss_s(rig, case, case["epoch"]) < 0.08
        is_jason = case["epoch"] < "2009"
        await drop(rig, folder / ("jason2-2008-08.sp3" if is_jason else "ajisai-2021-12.sp3"))
        compared = await rig.call("compare_orbits", start=case["epoch"], hours=case["hours"])
        assert compared["summary"]["max_distance_km"] < (0.08 if is_jason else 0.015)
        assert compared["summary"]["max_pass_shift_s"] <= 0.1


async def test_real_files_raise_no_false_alarm_and_may_be_packed(folder):
    for name in ("iss-2023-04.oem", "jason2-2008-08.sp3", "lageos1-2021-12.sp3", "stk-burn.e"):
        packed = gzip.compress((folder / name).read_bytes(), 1)
        assert (await drop(await empty(), folder / f"{name}.gz", packed))["warnings"] == []


async def test_missing_positions_end_an_ephemeris(folder):
    rig = await empty()
    await drop(rig, folder / "gnss-gap-2023-02.sp3")
    found = await rig.call("find_eclipses", start="2023-02-19T01:00Z", hours=22)
    (warning,) = found["warnings"]
    assert warning.startswith("C11 is left out") and "from 2023-02-18 23:59:42 UTC" in warning


async def test_the_sample_opms_open_and_say_what_is_not_applied(folder):
    rig = await empty()
    for name in ("itrf.opm", "tod-opm.xml"):
        assert (await drop(rig, folder / name))["imported"] == 1
    warnings = (await drop(rig, folder / "gcrf-gps-burns.opm"))["warnings"]
    assert sum("before the epoch" in each for each in warnings) == 3
    fleet = rig.workbench.scene.system.fleet
    assert fleet.own[2].epoch_s == seconds("2006-06-02T23:59:46Z")
    radius_km = np.linalg.norm(motion_of(fleet).positions_teme_km([fleet.own[2].epoch_s], [2]))
    assert radius_km == pytest.approx(np.linalg.norm([6655.9942, -40218.5751, -82.9177]))
