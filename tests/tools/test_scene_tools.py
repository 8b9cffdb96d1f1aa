import asyncio

import pytest

from rig import ISS
from subpoint.core.errors import InputError, LimitError

OLDER_ISS = """ISS (ZARYA)
1 25544U 98067A   26200.83049110  .00009620  00000+0  18169-3 0  9990
2 25544  51.6314 118.7564 0006921 330.4598  29.5998 15.49124476577435
"""
CSS = """CSS (TIANHE)
1 48274U 21035A   26204.73936068  .00010440  00000+0  13794-3 0  9997
2 48274  41.4707 100.0404 0002755 309.6784  50.3810 15.58301417298871
"""


async def digest(rig):
    return (await rig.call("find_passes", hours=2))["digest"]


async def epoch_day(rig):
    return (await rig.call("search_scene", query=25544))["satellites"][0]["epoch"][:10]


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("gateway_outage", {"gateway": "SVALBARD", "hours": "90m"}),
        ("antenna_outage", {"gateway": "Troll"}),
        ("satellite_outage", {"satellites": "Imager 1-01"}),
        ("raise_mask", {"gateway": "Troll", "mask_deg": 30}),
        ("change_antennas", {"gateway": "Troll", "change": -1}),
        ("add_gateway", {"name": "Kiruna", "lat_deg": 67.9, "lon_deg": 21.1}),
        ("add_satellite", {"name": "Scout", "altitude_km": 600, "ltan_hours": 10.5}),
    ],
)
async def test_a_what_if_changes_the_passes_and_each_way_back_restores_them(rig, tool, arguments):
    baseline = await digest(rig)
    await rig.call(tool, **arguments)
    changed = await digest(rig)
    listed = await rig.call("list_scenario")
    [what_if] = listed["mutations"] + listed["assets"]
    assert changed != baseline
    for way_back in ({"tool": "reset_scenario"}, {"tool": "remove_what_if", "id": what_if["id"]}):
        await rig.call(way_back.pop("tool"), **way_back)
        assert await digest(rig) == baseline
        await rig.call("undo")
        assert await digest(rig) == changed
    await rig.call("undo")
    assert await digest(rig) == baseline
    await rig.call("redo")
    assert await digest(rig) == changed


async def test_reset_leaves_imports_and_kept_assets(rig):
    await rig.call("import_elements", text=ISS, constellation="Stations")
    await rig.call("add_gateway", name="Own", lat_deg=1, lon_deg=2, baseline=True)
    await rig.call("add_gateway", name="Kept", lat_deg=3, lon_deg=350)
    await rig.call("add_gateway", name="Trial", lat_deg=5, lon_deg=6)
    await rig.call("keep_asset", id="kept")
    await rig.call("reset_scenario")
    scene = await rig.call("describe_scene")
    assert [(g["name"], g["lon_deg"]) for g in scene["gateways"][8:]] == [("Own", 2), ("Kept", -10)]
    assert scene["satellites"] == 115


async def test_the_hash_covers_what_numbers_depend_on_and_nothing_else(rig):
    hashes = [rig.workbench.scene.hash]
    await rig.call("set_clock", time="+1d")
    await rig.call("select", gateways=["Troll"])
    await rig.call("fly_camera", satellite="Polar 1-01")
    assert rig.workbench.scene.hash == hashes[0]
    await rig.call("toggle_constellation", constellation="polar")
    hashes.append(rig.workbench.scene.hash)
    await rig.call("set_evaluation", hours=1, mask_deg=5)
    assert len({*hashes, rig.workbench.scene.hash}) == 3
    inputs = (await rig.call("find_passes"))["inputs"]
    assert (inputs["end"], inputs["mask"]) == ("2026-07-25 13:00 UTC", "5°")
    assert inputs["satellites"] == "48: Imager (synthetic)"


async def test_a_second_import_never_wipes_the_first_and_an_object_counts_once(rig):
    await rig.call("new_scene")
    await rig.call("import_elements", text=ISS, constellation="A")
    await rig.call("import_elements", text=CSS, constellation="a")
    await rig.call("import_elements", text=OLDER_ISS, constellation="B")
    assert ((await rig.call("describe_scene"))["satellites"], await epoch_day(rig)) == (
        2,
        "2026-07-23",
    )
    await rig.call("import_elements", text=OLDER_ISS, constellation="B", force=True)
    assert await epoch_day(rig) == "2026-07-19"


async def test_updating_the_fleet_adds_none_and_names_those_left_stale(rig):
    await rig.call("import_elements", text=OLDER_ISS)
    await rig.call("satellite_outage", satellites=[25544])
    updated = await rig.call("update_fleet", text=ISS + CSS)
    assert (updated["updated"], updated["stale"], await epoch_day(rig)) == (1, [], "2026-07-23")
    assert 48274 not in rig.workbench.scene.system.fleet.index_of
    assert (await rig.call("update_fleet", text=CSS))["stale"][0]["satellite"] == "ISS (ZARYA)"
    await rig.call("renumber_satellite", satellite="iss (zarya)", number=100_001)
    assert list(rig.workbench.scene.system.satellite_downtime) == [100_001]


async def test_an_import_far_from_the_clock_offers_its_date_and_results_warn(rig):
    await rig.call("set_clock", time="2026-12-25")
    offer = (await rig.call("import_elements", text=ISS))["offers"][0]
    assert "days from the epoch" in (await rig.call("find_passes", hours=1))["warnings"][0]
    await rig.call(offer["tool"], **offer["arguments"])
    assert (await rig.call("find_passes", hours=1))["warnings"] == []


async def test_namesakes_are_kept_apart_and_a_file_imported_twice_is_not_doubled(rig):
    for _ in range(2):
        await rig.call("import_gateways", text="name,lat,lon\nTwin,1,2\nTwin,3,4\n")
    assert len(rig.workbench.scene.gateways) == 10
    with pytest.raises(InputError, match=r"ambiguous.*twin-1 and twin-2"):
        await rig.call("gateway_outage", gateway="twin")
    await rig.call("gateway_outage", gateway="Twin (twin-2)")
    assert rig.workbench.scene.mutations[0].gateway == "twin-2"


@pytest.mark.parametrize(
    ("tool", "arguments", "cause"),
    [
        ("import_elements", {"text": 'Invalid query: "GROUP=noaa"'}, "Invalid query"),
        ("import_elements", {}, "text is required"),
        ("import_gateways", {"text": ISS}, "."),
        ("add_gateway", {"name": "X", "lat_deg": 91, "lon_deg": 0}, "lat_deg.*90.*91"),
        ("add_gateway", {"name": "X", "lat_deg": float("nan"), "lon_deg": 0}, "finite"),
        ("add_gateway", {"name": "X", "lat": 1, "lon_deg": 0}, "lat is not known.*takes: name"),
        ("gateway_outage", {"gateway": "Troll", "start": "+2h", "end": "+1h"}, "must come after"),
        ("gateway_outage", {"gateway": "Trol"}, "Nearest: Troll"),
        ("antenna_outage", {"gateway": "Wallops", "antenna": 2}, "only 1 antenna"),
        (
            "add_walker",
            {"name": "W", "satellites": 7, "planes": 2, "altitude_km": 500},
            "cannot share",
        ),
        ("add_satellite", {"name": "S", "altitude_km": 20_000}, "Sun-synchronous"),
        ("find_passes", {"hours": 745}, "at most 31 days"),
        ("find_passes", {"satellites": ["Imagr"]}, "Nearest: Imager"),
        ("find_pases", {}, "Nearest: find_passes"),
        ("load_scenario", {"name": "nothing"}, "no scenario"),
        ("create_report", {"title": "T", "results": ["res-0"]}, "res-0"),
        ("undo", {}, "nothing to undo"),
    ],
)
async def test_bad_input_names_its_cause_and_changes_nothing(rig, tool, arguments, cause):
    scene = rig.workbench.scene
    with pytest.raises(InputError, match=cause):
        await rig.call(tool, **arguments)
    assert rig.workbench.scene is scene
    assert await rig.store.keys("") == []


async def test_a_scene_holds_at_most_2000_gateways(rig):
    rows = "".join(f"S{n},{n % 80},{n % 170}\n" for n in range(1995))
    with pytest.raises(LimitError, match="2,000 gateways"):
        await rig.call("import_gateways", text="name,lat,lon\n" + rows)


async def test_edits_during_an_analysis_are_all_kept_and_do_not_reach_its_result(rig):
    before = rig.workbench.scene.hash
    result, *_ = await asyncio.gather(
        rig.call("find_passes", hours=48),
        rig.call("import_elements", text=ISS * 3000),
        rig.call("gateway_outage", gateway="Troll"),
        rig.call("satellite_outage", satellites=[25544]),
    )
    assert (result["provenance"]["scene_hash"], result["inputs"]["what_ifs"]) == (before, [])
    assert len(rig.workbench.scene.mutations) == 2


async def test_provenance_keeps_arguments_as_given_and_as_resolved(rig):
    provenance = (await rig.call("find_passes", start="+1h", hours="90m"))["provenance"]
    assert provenance["arguments"] == {"start": "+1h", "hours": "90m"}
    assert provenance["resolved"].items() >= {"start": "2026-07-24T13:00:00Z", "hours": 1.5}.items()


async def test_removing_the_preset_names_only_what_went(rig):
    for arguments, removed in (
        ({"satellites": False}, "8 gateways"),
        ({}, "2 constellations and 36 targets"),
        ({}, "nothing"),
    ):
        said = (await rig.call("remove_preset", **arguments))["message"]
        assert said == f"Removed {removed} that came with the preset."


async def test_sets_forced_in_as_a_what_if_leave_the_baseline_as_it_was(rig):
    await rig.call("import_elements", text=ISS)
    baseline = rig.workbench.scene.hash
    await rig.call("import_elements", text=OLDER_ISS, constellation="B", force=True, baseline=False)
    await rig.call("reset_scenario")
    assert rig.workbench.scene.hash == baseline


async def test_a_mask_raised_to_less_than_it_is_says_so(rig):
    await rig.call("edit_gateway", gateway="Troll", mask_deg=10)
    [warning] = (await rig.call("raise_mask", gateway="Troll", mask_deg=5))["warnings"]
    assert "10° already" in warning
    assert (await rig.call("raise_mask", gateway="Troll", mask_deg=15))["warnings"] == []


@pytest.mark.parametrize(
    ("start", "end", "expected"),
    [
        ("02:00", "08:00", ("25T02", "25T08")),
        ("10:00", "14:00 UTC", ("24T10", "24T14")),
        ("06:00", "12:00", ("25T06", "25T12")),
        ("12:00", "13:00", ("24T12", "24T13")),
        ("22:00", "02:00", ("24T22", "25T02")),
        ("2026-07-30 22:00", "02:00", ("30T22", "31T02")),
        ("+1h", "+3h", ("24T13", "24T15")),
    ],
)
async def test_times_of_day_give_the_outage_under_way_or_else_the_next(rig, start, end, expected):
    """The clock stands at noon on the 24th."""
    wanted = tuple(f"2026-07-{each}:00:00Z" for each in expected)
    outage = (await rig.call("gateway_outage", gateway="Troll", start=start, end=end))["mutation"]
    assert (outage["start"], outage["end"]) == wanted


@pytest.mark.native
async def test_an_analysis_reads_its_own_outage_in_the_same_way(rig):
    result = await rig.call(
        "outage_impact", gateway="Troll", down_from="11:00", down_until="13:00", hours=2
    )
    assert result["provenance"]["resolved"]["down_from"] == "2026-07-24T11:00:00Z"


async def test_a_real_outage_under_way_ends_now_and_one_to_come_is_removed(rig):
    began_s = rig.host.now_s
    for gateway, start in (("Svalbard", "+0h"), ("Troll", "+5h")):
        await rig.call("gateway_outage", gateway=gateway, start=start, hours=4, baseline=True)
    under_way, to_come = rig.workbench.scene.outages
    rig.host.now_s += 3600

    assert (await rig.call("remove_what_if", id=to_come.id))["message"].startswith("Removed: Troll")
    ended = await rig.call("remove_what_if", id=under_way.id)
    assert ended["message"].startswith("Ended: Svalbard")
    [kept] = rig.workbench.scene.outages
    assert kept.interval == (began_s, began_s + 3600)
    assert (await rig.call("list_scenario"))["real_outages"] == []
