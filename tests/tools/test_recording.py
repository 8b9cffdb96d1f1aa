"""A workflow made of what was done gives the numbers that were seen."""

import asyncio

import pytest

from rig import ISS, Rig
from subpoint.core.errors import InputError
from subpoint.tools.replay import as_workflow


def tools(rig):
    steps = as_workflow(rig.workbench.recording).steps
    return [step.tool for step in steps if step.tool != "set_clock"]


async def replayed(rig):
    """Run it a week later, in another library, on the scene that it began from."""
    rig.host.now_s += 7 * 86_400
    elsewhere = Rig(host=rig.host)
    text = as_workflow(rig.workbench.recording).model_dump_json()
    await elsewhere.call("import_workflow", text=text)
    answer = await elsewhere.call("run_workflow", workflow="My workflow")
    made = [each for each in answer["results"] if each.startswith("res-")]
    return answer, [(await elsewhere.call("read_result", result=each))["digest"] for each in made]


async def test_what_was_undone_is_left_out_and_the_clock_is_replayed(rig):
    await rig.call("gateway_outage", gateway="Troll")
    await rig.call("find_passes", hours=1)
    await rig.call("undo")
    await rig.call("gateway_outage", gateway="Svalbard", start="+10m", hours="30m")
    await rig.call("undo")
    await rig.call("redo")
    rig.host.now_s += 95
    first = await rig.call("find_passes", hours=1)
    await rig.call("set_clock", time="-3h")
    second = await rig.call("find_passes", start="+1h", hours=1)
    assert tools(rig) == ["gateway_outage", "find_passes", "find_passes"]
    assert (await replayed(rig))[1] == [first["digest"], second["digest"]]


async def test_a_step_may_use_what_an_earlier_one_added(rig):
    await rig.call("add_gateway", name="Kiruna", lat_deg=67.9, lon_deg=21)
    await rig.call("raise_mask", gateway="Kiruna", mask_deg=30)
    outage = await rig.call("gateway_outage", gateway="Troll")
    await rig.call("remove_what_if", id=outage["mutation"]["id"])
    seen = await rig.call("find_passes", hours=1)
    assert (await replayed(rig))[1] == [seen["digest"]]


async def test_unrelated_steps_are_left_out_and_an_export_is_delivered(rig):
    old = await rig.call("find_passes", hours=0.5)
    await rig.call("create_report", title="Old", results=[old["id"]])
    await rig.call("new_scene", preset="starter")
    seen = await rig.call("find_passes", hours=1)
    await rig.call("export_table", result=old["id"])
    await rig.call("add_to_report", report="Old", results=[seen["id"]])
    await rig.call("save_scenario", name="Aside")
    await rig.call("export_scenario", name="Aside")
    await rig.call("list_reports")
    await rig.call("select", gateways=["Troll"])
    await rig.call("create_report", title="New", results=[old["id"], seen["id"]])
    await rig.call("add_to_report", report="new", text="$5 a minute")
    table = await rig.call("export_table", result=seen["id"])
    assert tools(rig) == ["find_passes", "create_report", "add_to_report", "export_table"]
    answer, _ = await replayed(rig)
    assert answer["files"] == [{"filename": table["filename"], "text": table["text"]}]
    assert table["filename"] in answer["message"]


async def test_a_recording_begins_after_an_import(rig):
    await rig.call("gateway_outage", gateway="Troll")
    await rig.call("import_elements", text=ISS, constellation="Stations")
    with pytest.raises(InputError, match="Nothing has been done"):
        tools(rig)
    await rig.call("undo")
    assert tools(rig) == ["gateway_outage"]


async def test_an_analysis_stays_before_an_edit_that_overtook_it(rig):
    await asyncio.gather(
        rig.call("find_passes", hours=1), rig.call("gateway_outage", gateway="Troll")
    )
    assert tools(rig) == ["find_passes", "gateway_outage"]
