from pathlib import Path

import pytest

from language.dialogues import graded
from language.grading import furnished
from subpoint.assistant.conversation import Conversation
from subpoint.language.result_questions import FORESEEN

HERE = Path(__file__).parent


async def answer(rig, text):
    """Run the first proposal, and return what its last call gives."""
    for call in (await rig.call("interpret", text=text))["proposals"][0]["calls"]:
        given = await rig.call(call["tool"], **call["arguments"])
    return given


@pytest.mark.native
async def test_dialogues_are_followed_and_none_gets_a_harmful_proposal():
    rig = await furnished()
    tuned = await graded(rig, HERE / "dialogues_tuned.txt")
    assert len(tuned.wrong) <= 0.03 * tuned.count, tuned.wrong
    assert tuned.harmful == []
    # The counts alone: whoever tunes the reader must not learn which ones fail.
    aside = await graded(rig, HERE / "dialogues_set_aside.txt")
    wrong, harmful = len(aside.wrong), len(aside.harmful)
    assert wrong <= 0.15 * aside.count
    assert harmful == 0


async def test_a_new_chat_leaves_nothing_to_follow_up(rig):
    chat = Conversation(rig.workbench, None)
    await rig.call("find_passes", hours=0.5)
    assert (await rig.call("interpret", text="same but for Troll"))["proposals"]
    await chat.clear()
    for text in ("same but for Troll", "which is the longest?"):
        assert (await rig.call("interpret", text=text))["proposals"] == []


async def test_the_columns_that_are_foreseen_are_the_analyses_own(rig):
    for tool, table in FORESEEN.items():
        made = await rig.call(tool, hours=0.2)
        real = (await rig.workbench.results.get(made["id"])).table(table.name)
        heads = {(column.name, column.kind == "time", column.unit) for column in real.columns}
        assert {(c.name, c.kind == "time", c.unit) for c in table.columns} <= heads


async def test_groups_and_totals_agree_with_the_rows(rig):
    await rig.call("find_passes", hours=0.5)
    rows = (await rig.call("read_table", result="latest", limit=10_000))["rows"]
    for aggregate, of in {"sum": sum, "max": max, "mean": lambda v: sum(v) / len(v)}.items():
        asked = {"result": "latest", "aggregate": aggregate, "column": "duration_s"}
        whole = await rig.call("read_table", **asked)
        assert whole["value"] == pytest.approx(of([row["duration_s"] for row in rows]), abs=0.051)
        for group in (await rig.call("read_table", group_by="gateway", **asked))["rows"]:
            own = [row["duration_s"] for row in rows if row["gateway"] == group["gateway"]]
            assert group["count"] == len(own)
            assert group["duration_s"] == pytest.approx(of(own), abs=0.051)


async def test_a_cost_that_nobody_stated_is_not_given_as_zero(rig):
    await rig.call("plan_contacts", hours=0.2)
    assert (await answer(rig, "how much does it cost?"))["message"].startswith("No cost is known")


async def test_a_look_up_follows_the_what_ifs_and_agrees_with_the_analyses(rig):
    await rig.call("raise_mask", gateway="Troll", mask_deg=25)
    assert (await answer(rig, "what's the mask at Troll?"))["message"] == "Troll has a mask of 25°."
    eclipses = (await rig.call("find_eclipses", hours=0.1))["tables"]["eclipses"]["rows"]
    dark = [row["satellite"] for row in eclipses if row["cut_start"]]
    assert (await answer(rig, "how many are in eclipse now?"))["message"].startswith(
        f"{len(dark)} "
    )
    assert " is in eclipse " in (await answer(rig, f"is {dark[0]} in eclipse?"))["message"]


async def test_what_cannot_be_done_is_said_with_the_nearest_tool(rig):
    said = await rig.call("interpret", text="email the report to my boss")
    assert said["message"].startswith("I can't")
    assert "report" in said["nearest"][0]


async def test_help_offers_the_form(rig):
    said = await rig.call("help", text="how do I add a ground station?")
    assert [offer["tool"] for offer in said["offers"]] == ["add_gateway"]


async def read(rig, text):
    """Return the calls that a request is read as, or none if the reading has a problem."""
    proposals = (await rig.call("interpret", text=text))["proposals"]
    return [(call["tool"], call["arguments"]) for first in proposals[:1] for call in first["calls"]]


async def test_later_counts_from_the_last_analysis_and_a_second_place_is_listed(rig):
    await rig.call("find_passes", start="2026-07-26T00:00:00Z", hours=1)
    [(_, moved)] = await read(rig, "an hour later")
    assert moved == {"start": "2026-07-26T01:00:00Z", "hours": 1}
    [(_, rows)] = await read(rig, "what is the second longest?")
    assert (rows["sort"], rows["limit"]) == ("-duration_s", 2)


@pytest.mark.native
async def test_a_second_gateway_replaces_none_and_a_loss_is_the_findings(rig):
    found = await rig.call("outage_impact", gateway="Svalbard", hours=1)
    assert await read(rig, "and Troll too") == []
    for question in ("how many minutes do we lose?", "how many contacts are lost?"):
        [(tool, arguments)] = await read(rig, question)
        assert "With the plan unchanged" in (await rig.call(tool, **arguments))["message"]
        assert arguments["result"] == found["id"]
