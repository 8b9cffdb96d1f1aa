import json

import pytest

from rig import ISS, Rig
from subpoint.core.errors import InputError, LimitError
from subpoint.core.packing import unpack


@pytest.fixture
def drill(rig):
    async def prepare():
        await rig.call("import_elements", text=ISS, constellation="Stations")
        await rig.call("add_walker", name="Trial", satellites=4, planes=2, altitude_km=700)
        await rig.call("set_clock", time="2026-07-24 02:00")
        await rig.call("set_evaluation", hours=3, mask_deg=5)
        await rig.call("gateway_outage", gateway="Svalbard", hours=1)
        await rig.call("save_scenario", name="Drill")
        return (await rig.call("find_passes"))["digest"]

    return prepare


async def test_a_scenario_gives_the_same_digest_months_later_despite_newer_elements(rig, drill):
    digest = await drill()
    await rig.call(
        "import_elements", text=ISS.replace("26204.8", "26205.8"), constellation="Stations"
    )
    rig.host.now_s += 200 * 86_400
    later = rig.next_visit()
    await later.call("load_scenario", name="drill")
    assert not later.workbench.view.clock.playing
    assert (await later.call("find_passes"))["digest"] == digest


@pytest.mark.parametrize("way", ["file", "file re-saved by Windows", "link"])
async def test_a_scenario_travels_to_an_empty_browser(rig, drill, way):
    digest = await drill()
    text = (await rig.call("export_scenario", name="Drill"))["text"]
    if way == "link":
        text = unpack((await rig.call("share_scenario", name="Drill"))["url"].split("#/shared/")[1])
    elif way != "file":
        text = "\ufeff" + json.dumps(json.loads(text), indent=2, sort_keys=True).replace(
            "\n", "\r\n"
        )
    elsewhere = Rig()
    await elsewhere.call("import_scenario", text=text, load=True)
    assert (await elsewhere.call("find_passes"))["digest"] == digest
    assert (await elsewhere.call("import_scenario", text=text))["name"] == "Drill (2)"


async def test_a_large_scenario_is_no_link(rig):
    await rig.call("add_walker", name="Many", satellites=6000, planes=60, altitude_km=600)
    with pytest.raises(LimitError, match="as a file"):
        await rig.call("share_scenario")


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda text: text[:-50], "cut off"),
        (lambda text: text.replace('"version":2', '"version":99', 1), "newer Subpoint"),
        (lambda text: text.replace('"lat_deg":78.23', '"lat_deg":178.23'), "lat_deg"),
        (lambda text: text.replace('"gateway":"svalbard"', '"gateway":"gone"'), "not there"),
        (lambda text: "[" * 100_000, "nested too deeply|not valid JSON"),
    ],
)
async def test_a_spoilt_file_is_refused_with_the_cause(rig, drill, spoil, cause):
    await drill()
    text = spoil((await rig.call("export_scenario", name="Drill"))["text"])
    with pytest.raises(InputError, match=cause):
        await Rig().call("import_scenario", text=text)


async def test_overwriting_keeps_the_earlier_version(rig, drill):
    digest = await drill()
    await rig.call("reset_scenario")
    assert (await rig.call("save_scenario", name="DRILL"))["version"] == 2
    assert [each["name"] for each in (await rig.call("list_scenarios"))["scenarios"]] == ["Drill"]
    await rig.call("load_scenario", name="Drill", version=1)
    assert (await rig.call("find_passes"))["digest"] == digest


async def test_rename_duplicate_delete_and_undo(rig, drill):
    await drill()
    await rig.call("duplicate_scenario", name="Drill")
    with pytest.raises(InputError, match="already"):
        await rig.call("rename_artifact", artifact="Drill copy", name="drill")
    await rig.call("rename_artifact", artifact="Drill copy", name="Spare")
    [undo] = (await rig.call("delete_artifact", artifact="Drill"))["offers"]
    await rig.call("save_scenario", name="Drill")
    await rig.call(undo["tool"], **undo["arguments"])
    names = {each["name"] for each in (await rig.call("list_scenarios"))["scenarios"]}
    assert names == {"Drill", "Drill (2)", "Spare"}


async def test_a_comparison_gives_what_differs_and_the_deltas(rig, drill):
    await drill()
    with_what_ifs = (await rig.call("find_passes"))["summary"]["passes"]
    await rig.call("reset_scenario")
    await rig.call("edit_gateway", gateway="Troll", mask_deg=20)
    without = (await rig.call("find_passes"))["summary"]["passes"]
    compared = await rig.call("compare_scenarios", first="Drill", second="current")
    assert compared["summary"]["passes_change"] == without - with_what_ifs
    differences = {tuple(row.values()) for row in compared["tables"]["differences"]["rows"]}
    assert ("Gateway Troll: mask_deg", "10.0", "20.0") in differences
    assert any("Svalbard is down" in what for what, _, _ in differences)
    report = await rig.call("create_report", title="T", results=[compared["id"]])
    assert (await rig.next_visit().call("verify_report", report=report["id"]))[
        "status"
    ] == "identical"


async def test_a_saved_scene_bears_its_name_until_the_visit_ends(rig):
    await rig.call("save_scenario", name="Winter")
    assert rig.workbench.scenario == "Winter"
    assert rig.next_visit().workbench.scenario == ""
    await rig.call("new_scene")
    assert rig.workbench.scenario == ""


@pytest.mark.parametrize("way", ["save", "file", "link"])
@pytest.mark.parametrize("start", [None, "+1h", "2026-07-24 18:00"])
async def test_a_running_clock_is_kept_at_the_time_of_the_last_analysis(rig, way, start):
    await rig.call("gateway_outage", gateway="Svalbard", hours=6)
    seen = await rig.call("find_passes", start=start, hours=1)
    rig.host.now_s += 60
    await rig.call("play_clock", rate=10)
    later = rig.next_visit()
    if way == "save":
        kept = await rig.call("save_scenario", name="Drill")
        await later.call("load_scenario", name="Drill")
    else:
        kept = await rig.call("export_scenario" if way == "file" else "share_scenario")
        text = kept.get("text") or unpack(kept["url"].split("#/shared/")[1])
        await later.call("import_scenario", text=text, load=True)
    assert ":00 UTC, the time that the last analysis used" in kept["message"]
    assert (await later.call("find_passes", start=start, hours=1))["digest"] == seen["digest"]


@pytest.mark.parametrize(
    ("tool", "arguments"), [("play_clock", {"playing": False}), ("set_clock", {"time": "now"})]
)
async def test_a_clock_that_was_set_or_paused_since_is_kept_as_it_reads(rig, tool, arguments):
    await rig.call("find_passes", hours=1)
    rig.host.now_s += 60
    await rig.call(tool, **arguments)
    assert (await rig.call("save_scenario", name="Drill"))["time"] == "2026-07-24T12:01:00Z"
