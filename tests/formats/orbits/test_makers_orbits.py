"""Orbit files as their makers write them. The right values are from astropy, scipy and Skyfield."""

import json

import numpy as np
import pytest

from formats.desk import case, rig_with, sample
from rig import ISS
from subpoint.core.errors import InputError
from subpoint.core.times import parse_time
from subpoint.geometry.rotator import Rotator, commands_for

IN_GCRF_KM = [3523.804, 1933.162, 5721.975]
TERN_A, TERN_B = case("default-id-1.oem"), case("default-id-2.oem")


async def exported_km(rig, start, frame, hours=0.1):
    await rig.call("set_clock", time=start)
    answer = await rig.call("export_ephemeris", start=start, hours=hours, frame=frame, step_s=60)
    rows = [line.split()[1:4] for line in answer["text"].splitlines() if line[:2] == "20"]
    return np.array(rows, float)


@pytest.mark.native
@pytest.mark.parametrize(
    ("name", "minute", "frame", "position_km"),
    [
        ("inertial.sp3", 15, "ITRF", [-3168.282, -2452.052, 5731.033]),
        ("hour-24.sp3", 0, "ITRF", [-3000.651, -2654.555, 5731.033]),
        ("offset-times.oem", 15, "GCRF", IN_GCRF_KM),
        ("older-keyword.e", 15, "GCRF", IN_GCRF_KM),
    ],
)
async def test_a_file_puts_the_satellite_where_its_maker_did(name, minute, frame, position_km):
    found_km = await exported_km(await rig_with(case(name)), f"2026-03-10 00:{minute:02}", frame)
    assert found_km[0] == pytest.approx(position_km, abs=0.1)


@pytest.mark.native
async def test_an_offset_moves_the_times():
    rig = await rig_with(case("offset-times.oem").replace("+00:00", "-01:30"))
    assert (await exported_km(rig, "2026-03-10 01:45", "GCRF"))[0] == pytest.approx(
        IN_GCRF_KM, abs=1e-3
    )


@pytest.mark.native
async def test_an_inertial_sp3_that_does_not_say_so_is_refused():
    with pytest.raises(InputError, match="only in an inertial frame"):
        await rig_with(case("inertial.sp3").replace("GCRF ", "UNDEF"))


@pytest.mark.native
@pytest.mark.parametrize(
    ("frame", "axis"), [("RSW_ROTATING", 2), ("NTW_INERTIAL", 2), ("VNC", 1), ("LVLH_ROTATING", 1)]
)
async def test_a_burn_may_be_in_any_frame_that_follows_the_orbit(frame, axis):
    text = case("burn-frame.opm").replace("RSW_ROTATING", frame)
    if axis == 1:
        text = text.replace("DV_1", "DV_0").replace("DV_2", "DV_1").replace("DV_0", "DV_2")
    found_km = await exported_km(await rig_with(text), "2026-03-10 00:15", "GCRF")
    # The reference has no flattening, which moves the satellite by kilometres but not the burn.
    plain = await rig_with(text.partition("MAN_EPOCH")[0])
    moved_km = found_km[0] - (await exported_km(plain, "2026-03-10 00:15", "GCRF"))[0]
    assert moved_km == pytest.approx(
        np.subtract([3525.068, 1932.784, 5730.019], IN_GCRF_KM), abs=0.05
    )


@pytest.mark.native
async def test_a_long_burn_is_steady_thrust_and_is_stored_so():
    rig = await rig_with(case("long-burn.opm"))
    scene = rig.workbench.scene
    await rig.call("import_scenario", text=(await rig.call("export_scenario"))["text"])
    assert rig.workbench.scene.hash == scene.hash
    radii_km = np.linalg.norm(await exported_km(rig, "2026-03-14 05:00", "GCRF", 2), axis=1)
    assert (radii_km.min(), radii_km.max()) == pytest.approx((7230, 7233), abs=2)


@pytest.mark.native
@pytest.mark.parametrize(
    ("first", "second", "count"),
    [
        (TERN_A, TERN_B, 2),
        (case("same-name-1.oem"), case("same-name-2.oem"), 2),
        (TERN_A, TERN_B.replace("TERN B", "TERN A"), 1),
        (TERN_A.replace("2000-000A", "2026-901A"), TERN_B.replace("2000-000A", "2026-901A"), 2),
        (TERN_A.replace("TERN A", "UNKNOWN"), TERN_B.replace("TERN B", "UNKNOWN"), 2),
        (case("same-name-1.oem"), case("same-name-1.oem").replace("UNKNOWN", "Tern"), 1),
        (case("older-keyword.e"), case("older-keyword.e"), 1),
    ],
    ids=lambda _: "",
)
async def test_a_later_file_replaces_only_the_same_object(first, second, count):
    assert len((await rig_with(first, second)).workbench.scene.system.fleet) == count


async def test_slow_neighbours_are_beyond_the_2d_method(rig):
    summary = (await rig.call("assess_conjunction", text=case("slow-neighbours.cdm")))["summary"]
    assert (summary["method_valid"], summary["method_violation"]) == (False, "slow")


@pytest.mark.parametrize("travel_deg", [360, 450])
def test_a_rotator_that_tilts_over_carries_on_past_the_zenith(travel_deg):
    angles = json.loads(case("overhead-angles.json"))
    times_s = np.array([parse_time(each).timestamp() for each in angles])
    rates = {"azimuth_rate_deg_s": 6, "elevation_rate_deg_s": 2.7}
    rotator = Rotator(azimuth_max_deg=travel_deg, elevation_max_deg=180, **rates)
    true = np.array([*angles.values()]).T
    commands = commands_for(rotator, times_s, *true)
    (az, el), (true_az, true_el) = np.radians(commands[:2]), np.radians(true)
    cosines = np.sin(el) * np.sin(true_el) + np.cos(el) * np.cos(true_el) * np.cos(az - true_az)
    assert np.degrees(np.arccos(cosines.min())) == pytest.approx(commands.error_deg, abs=1e-3)
    assert commands.error_deg < 1
    assert (abs(np.diff(commands[:2])).max(axis=1) <= [6.001, 2.701]).all()


@pytest.mark.parametrize("encoding", ["json", "csv"])
async def test_a_set_with_a_decay_date_is_used_only_until_then(encoding):
    source = await rig_with(ISS)
    text = (await source.call("export_elements", format=encoding))["text"]
    if encoding == "json":
        text = json.dumps([json.loads(text)[0] | {"DECAY_DATE": "2026-07-25"}])
    else:
        text = "{},DECAY_DATE\n{},2026-07-25\n".format(*text.splitlines())
    rig = await rig_with(text, sample("sites.csv"))
    await rig.call("import_scenario", text=(await rig.call("export_scenario"))["text"])
    answer = await rig.call("find_passes", hours=48)
    rows = (await rig.call("read_table", result=answer["id"]))["rows"]
    assert rows and max(row["los"] for row in rows) < "2026-07-25T00:00:01"
    assert "as its catalogue records" in " ".join(answer["warnings"])
    await rig.call("set_clock", time="2026-07-26")
    assert "1 had decayed" in (await rig.call("import_elements", text=text))["message"]


async def test_an_omm_s_own_units_are_converted_or_refused():
    text = sample("elements-omm-root.xml")
    usual = (await rig_with(text)).workbench.scene.system.fleet.rows["inclination_deg"][0]
    start, _, rest = text.partition("<INCLINATION")
    end = rest[rest.index("</") :]
    rig = await rig_with(f'{start}<INCLINATION units="rad">{np.radians(usual)}{end}')
    assert rig.workbench.scene.system.fleet.rows["inclination_deg"][0] == pytest.approx(usual)
    with pytest.raises(InputError, match="must be in °"):
        await rig_with(f'{start}<INCLINATION units="km">1{end}')


@pytest.mark.parametrize(
    ("name", "clock", "course"),
    [
        ("geo.tle", "00:00", "is in view throughout the 24.0 h from 2026-03-18 00:00 UTC"),
        ("under-way.tle", "04:00", "rises at 2026-03-18 00:49:39 UTC"),
    ],
)
async def test_a_tracked_pass_claims_only_a_true_rise(name, clock, course):
    rig = await rig_with(case(name))
    await rig.call("add_gateway", name="Site", lat_deg=48, lon_deg=11, mask_deg=5)
    assert course in (await rig.call("track_pass", start=f"2026-03-18 {clock}"))["message"]
