"""Terms, profiles, windows and locks. None of these needs the solver."""

import pytest

from plan_desk import Desk
from plan_rules import seconds
from rig import ISS
from subpoint.core.errors import InputError
from subpoint.scene.description import differences
from subpoint.tools.terms import gateway_terms, satellite_profile

CLEAN = "gateway,antenna,start,end,kind\nNorth,1,2026-07-24T14:00:00Z,2026-07-24T15:30:00Z,busy\n"
UNZONED = "2026-07-24 14:00,2026-07-24 15:30"


async def desk_and_passes():
    desk = await Desk.with_fleet(24, 2)
    passes = await desk.rows(await desk.call("find_passes", hours=3, gateways="South"), "passes")
    return desk, [row for row in passes if not row["cut_start"]]


@pytest.mark.parametrize(
    ("tool", "given", "cause"),
    [
        ("set_gateway_terms", {"gateway": "North", "bands": ["X -5"]}, "greater than 0"),
        ("set_gateway_terms", {"gateway": "North", "bands": ["X 0"]}, "greater than 0"),
        ("set_gateway_terms", {"gateway": "North", "price_per_min": -1}, "price_per_min"),
        (
            "set_satellite_profile",
            {"satellites": "Fleet", "generation_mbps": -1},
            "generation_mbps",
        ),
        (
            "set_satellite_profile",
            {"satellites": "Fleet", "radios": ["X 1", "x-band"]},
            "same band",
        ),
        ("set_satellite_profile", {"satellites": "Fleet", "radios": ["X 1 2 3"]}, "not a band"),
        ("set_satellite_profile", {"satellites": "Fleet", "gateways": ["Nort"]}, "Nearest: North"),
        ("import_windows", {"text": CLEAN.replace("15:30", "13:30")}, "must come after"),
        ("import_windows", {"text": CLEAN.replace("North,1", "North,2")}, "no antenna 2"),
        (
            "import_windows",
            {"text": "site,start,end\nNorth,2026-07-24,2026-07-25"},
            "no kind column",
        ),
        (
            "import_windows",
            {"text": "site,from,to,status\nNorth,1/2/2026 1:00,1/2/2026 2:00,busy"},
            "ambiguous",
        ),
        (
            "import_windows",
            {"text": f"site,start,end,kind,Time zone\nNorth,{UNZONED},busy,Europe/Oslo"},
            "marked “Europe/Oslo”",
        ),
        (
            "import_windows",
            {
                "text": f"site,Start (CEST),End (CEST),kind\nNorth,{UNZONED},busy",
                "columns": {"start": "Start (CEST)", "end": "End (CEST)"},
            },
            "marked “CEST”",
        ),
        ("discard_plan", {}, "No plan"),
    ],
)
async def test_bad_input_is_refused_with_its_cause_and_changes_nothing(tool, given, cause):
    desk = await Desk.with_fleet()
    before = desk.scene
    with pytest.raises(InputError, match=cause):
        await desk.call(tool, **given)
    assert desk.scene is before


@pytest.mark.parametrize(
    "text",
    [
        "Week 30\n\nGround Station;Dish;Start (UTC);End (UTC);Status\r\n"
        "north;ANT-1;24.07.2026 14:00;24.07.2026 15:30;Maintenance",
        "site\tantenna\tfrom\tuntil\ttype\nNorth\t1.0\t7/24/2026 2:00 PM\t7/24/2026 3:30 PM\tBUSY",
        "station,antenna,startTime,endTime,kind\nNorth,1,2026-07-24T16:00+02:00,46227.6458333,busy",
        "site,antenna,start,stop,kind\nNorth,1,24 Jul 2026 14:00:00.000,24-JUL-2026 15:30,busy",
        f"site,antenna,start,end,kind,timezone\nNorth,1,{UNZONED},busy,UTC",
        f"site,antenna,start_utc,end_utc,kind,timezone\nNorth,1,{UNZONED},busy,Europe/Oslo",
        "site,antenna,start,end,kind,tz\nNorth,1,2026-07-24T16:00+02,2026-07-24T15:30Z,busy,CEST",
        CLEAN + CLEAN,
    ],
)
async def test_windows_as_people_save_them_read_as_the_clean_file(text):
    clean, other = await Desk.with_fleet(), await Desk.with_fleet()
    await clean.call("import_windows", text=CLEAN)
    assert (await other.call("import_windows", text=text))["rejected"] == []
    assert other.scene.windows == clean.scene.windows
    assert clean.scene.windows[0].end_s == seconds("2026-07-24T15:30:00Z")


async def test_a_lock_of_a_whole_pass_keeps_to_the_radios_transmit_time():
    desk, passes = await desk_and_passes()
    long = max(passes, key=lambda row: seconds(row["los"]) - seconds(row["aos"]))
    number, middle_s = str(long["satellite_id"]), (seconds(long["aos"]) + seconds(long["los"])) / 2
    await desk.call("set_satellite_profile", satellites=[number], radios=["X 100 2"])
    lock = await desk.call("lock_contact", satellite=number, gateway="South", start=long["peak"])
    assert seconds(lock["end"]) - seconds(lock["start"]) == 120
    assert seconds(lock["start"]) + 60 == pytest.approx(middle_s, abs=2)


async def test_locks_that_clash_or_see_nothing_are_refused():
    desk, passes = await desk_and_passes()
    first, second = passes[:2]
    assert second["aos"] < first["los"]
    await desk.call(
        "lock_contact", satellite=first["satellite_id"], gateway="South", start=first["peak"]
    )
    before = desk.scene
    with pytest.raises(InputError, match="clashes with the locked contact"):
        await desk.call(
            "lock_contact", satellite=second["satellite_id"], gateway="South", start=second["peak"]
        )
    with pytest.raises(InputError, match="clashes with the locked contact"):
        await desk.call(
            "bar_contact", satellite=first["satellite_id"], gateway="South", start=first["peak"]
        )
    with pytest.raises(InputError, match="out of view"):
        await desk.call(
            "lock_contact",
            satellite=second["satellite_id"],
            gateway="North",
            start=second["aos"],
            end=second["los"],
        )
    assert desk.scene is before
    assert (await desk.call("list_windows", kind="locked"))["count"] == 1
    await desk.call("remove_windows", gateway="South")
    assert desk.scene.windows == ()


async def test_forms_give_back_what_was_set():
    desk = await Desk.with_fleet()
    await desk.call(
        "set_gateway_terms", gateway="all", bands=["Ka-band: 1.2 Gbps", "S 2"], setup_s="2m"
    )
    await desk.call(
        "set_satellite_profile", satellites="Fleet", radios=["X 150 8 min"], gateways=["Near"]
    )
    before = desk.scene
    assert [band.rate_mbps for band in before.gateways[2].bands] == [1200, 2]
    assert before.constellations[0].profile.radios[0].transmit_min_per_orbit == 8
    await desk.call("set_gateway_terms", **gateway_terms(before, "North"))
    await desk.call("set_satellite_profile", **satellite_profile(before, "Fleet"))
    await desk.call(
        "set_satellite_profile", **satellite_profile(before, before.system.fleet.names[0])
    )
    assert desk.scene.hash == before.hash


async def test_settings_follow_a_new_number_and_leave_with_their_assets():
    desk = await Desk.with_fleet()
    await desk.call("import_elements", text=ISS, constellation="Station")
    plain = desk.scene
    await desk.call("set_satellite_profile", satellites=25544, priority=4)
    await desk.call(
        "set_satellite_profile", satellites="Station", storage_gb=9, gateways=["North", "Near"]
    )
    await desk.call("bar_contact", satellite=25544, gateway="Near", start="+1h", end="+2h")
    await desk.call("import_windows", text=CLEAN)
    assert ("Windows, locks and bars", "0 windows", "2 windows") in differences(plain, desk.scene)
    await desk.call("renumber_satellite", satellite=25544, number=99)
    await desk.call("remove_gateway", gateway="North")
    profile = desk.scene.profile_of(99)
    assert (profile.priority, profile.storage_gb) == (4, 9)
    assert [window.satellite_id for window in desk.scene.windows] == [99]
    assert desk.scene.constellations[1].gateways == ("near",)
    await desk.call("remove_constellation", constellation="Station")
    assert desk.scene.profiles == desk.scene.windows == ()


async def test_a_profile_keeps_mass_area_and_drag_coefficient(rig):
    await rig.call("new_scene", preset="starter")
    await rig.call("set_satellite_profile", satellites="Imager", mass_kg=12, area_m2=0.06, cd=2.4)
    await rig.call("set_satellite_profile", satellites=1_000_000_001, unset=["cd"])
    first, second = (rig.workbench.scene.profile_of(1_000_000_000 + n) for n in (1, 2))
    assert (first.mass_kg, first.area_m2, first.cd, second.cd) == (12, 0.06, None, 2.4)
