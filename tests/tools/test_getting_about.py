"""One Undo for a workflow, and one meaning for each way to remove the starter scene."""

import asyncio

import pytest

from subpoint.core.errors import SubpointError


def outage(gateway):
    return {"tool": "gateway_outage", "arguments": {"gateway": gateway}}


async def test_one_undo_takes_back_a_kept_run_with_its_clock_and_no_more(rig):
    await rig.call("raise_mask", gateway="Troll", mask_deg=20)
    seek = {"tool": "set_clock", "arguments": {"time": "+6h"}}
    await rig.call("save_workflow", name="W", steps=[outage("Troll"), seek, outage("Awarua")])
    bench, clock, before = rig.workbench, rig.workbench.clock, rig.workbench.scene.hash
    await rig.call("run_workflow", workflow="W", keep=True)
    assert (await rig.call("undo"))["message"].startswith("Undone: Ran “W”.")
    assert (bench.scene.hash, bench.clock, len(bench.history.past)) == (before, clock, 1)
    await rig.call("redo")
    assert (len(bench.scene.mutations), (bench.clock - clock).seconds) == (3, 6 * 3600)


async def test_an_edit_during_a_workflow_is_not_undone_by_keeping_the_run(rig):
    steps = [outage("Troll"), {"tool": "find_passes", "arguments": {"hours": 1}}, outage("Awarua")]
    await rig.call("save_workflow", name="W", steps=steps)
    edits = []

    def edit_once():
        if not edits:
            edits.append(
                asyncio.ensure_future(rig.call("raise_mask", gateway="Troll", mask_deg=20))
            )

    rig.workbench.library.on_change = edit_once
    with pytest.raises(SubpointError, match="has changed since that run began"):
        await rig.call("run_workflow", workflow="W", keep=True)
    assert [each.kind for each in rig.workbench.scene.mutations] == ["raised_mask"]


@pytest.mark.parametrize(
    ("words", "arguments"),
    [
        ("Remove the starter scene", {}),
        ("Remove the starter fleet", {"gateways": False}),
        ("Remove the starter sites", {"satellites": False}),
        ("Remove the starter but keep the sites", {"gateways": False}),
        ("Get rid of the demo satellites but keep the ground stations", {"gateways": False}),
        ("Remove the starter sites and satellites", {}),
    ],
)
async def test_a_buttons_words_do_what_the_button_does(rig, words, arguments):
    [call] = (await rig.call("interpret", text=words))["proposals"][0]["calls"]
    kept = {name: value for name, value in call["arguments"].items() if not value}
    assert (call["tool"], kept) == ("remove_preset", arguments)
