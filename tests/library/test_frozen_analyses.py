"""Every analysis, held to what a release computed. `freeze.py` wrote the samples."""

import json

import pytest

from library.release import CALLS, RELEASED_CALLS, frozen, with_the_released_store
from subpoint.analysis.catalogue import ANALYSES
from subpoint.core.errors import InputError
from subpoint.core.progress import Progress
from subpoint.tools.computing import corrections_since

NEED_THE_SOLVER = {
    "plan_contacts",
    "outage_impact",
    "resilience",
    "site_gateways",
    "data_delivery",
    "gaps_and_use",
}
# The released calls whose numbers have been corrected since, each with words of that correction.
CORRECTED = {
    ("1.1", "orbit_lifetime"): "follows the solar cycle",
    ("1.0", "data_delivery"): "generates no data while it cannot be propagated",
    ("1.0", "plan_contacts, least cost"): "has no need or gap",
    ("1.0", "gaps_and_use"): "has no need or gap",
    ("1.0", "link_budget"): "closes is solved for",
    ("1.0", "data_budget"): "Two elevations",
    ("1.0", "plan_contacts"): "has no cost",
    ("1.0", "site_gateways"): "has no cost",
}


def calls_of(*releases):
    def marks(call):
        solves = call["tool"] in NEED_THE_SOLVER or "demand" in call["arguments"]
        return [pytest.mark.native] * solves

    cases = [
        pytest.param(release, label, marks=marks(call))
        for release in releases
        for label, call in RELEASED_CALLS[release].items()
    ]
    return pytest.mark.parametrize(("release", "label"), cases)


@pytest.mark.parametrize(("release", "count"), [("1.0", 17), ("1.1", 23)])
def test_the_samples_hold_every_released_analysis_and_long_tables(release, count):
    calls = RELEASED_CALLS[release].values()
    tools = {call["tool"] for call in calls}
    assert len(tools) == count
    assert tools <= {*ANALYSES, "compare_scenarios"}
    assert sum(t["count"] > 300 for call in calls for t in call["tables"].values()) >= 17


@calls_of(*RELEASED_CALLS)
async def test_a_released_call_gives_the_released_answer(release, label):
    call = RELEASED_CALLS[release][label]
    rig = await with_the_released_store(release)
    await rig.call("load_scenario", name=call["scenario"])
    answer = await rig.call(call["tool"], **call["arguments"])
    assert set(call["answer"]) <= set(answer)
    assert set(call["summary"]) <= set(answer["summary"])
    result = await rig.workbench.results.get(answer["id"])
    for name, table in call["tables"].items():
        assert set(table["columns"]) <= {column.name for column in result.table(name).columns}
    if words := CORRECTED.get((release, label)):
        stored = await rig.workbench.results.get(call["id"])
        assert words in " ".join(corrections_since(stored.provenance))
        return
    assert answer["digest"] == call["digest"]
    assert {key: answer["summary"][key] for key in call["summary"]} == call["summary"]


@pytest.mark.native
@pytest.mark.parametrize("release", RELEASED_CALLS)
async def test_a_released_report_verifies(rig, release):
    calls = RELEASED_CALLS[release]
    verdict = await rig.call("verify_report", text=frozen("report.html", release))
    labels = {call["id"]: label for label, call in calls.items()}
    changed = [labels[each["id"]] for each in verdict["results"] if not each["reproduces"]]
    assert verdict["intact"], verdict["differences"]
    assert [label for label in changed if (release, label) not in CORRECTED] == []
    assert all(CORRECTED[release, label] in " ".join(verdict["corrections"]) for label in changed)
    assert len(verdict["results"]) == len(calls)


@pytest.mark.parametrize("release", RELEASED_CALLS)
async def test_a_released_backup_restores_with_its_plan_workflow_and_notes(rig, release):
    calls = RELEASED_CALLS[release]
    await rig.workbench.configure({"notes": True})
    restored = await rig.call("restore_library", text=frozen("backup.json", release))
    assert (restored["added"], restored["warnings"]) == (len(calls) + 5, [])
    for call in calls.values():
        answer = await rig.call("read_result", result=call["id"])
        assert (answer["digest"], answer["summary"]) == (call["digest"], call["summary"])
    await rig.call("load_scenario", name="Committed")
    assert len(rig.workbench.scene.plan.contacts) == calls["plan_contacts"]["summary"]["contacts"]
    [ran] = (await rig.call("run_workflow", workflow="Passes"))["results"]
    assert (await rig.call("read_result", result=ran))["digest"] == calls["find_passes"]["digest"]
    assert (await rig.call("search_notes", query="dishes"))["hits"][0]["text"] == "Two dishes."


@calls_of("1.0")
async def test_a_released_result_gets_its_missing_rows_from_its_stored_call(release, label):
    call, rig = CALLS[label], await with_the_released_store(release)
    result = await rig.workbench.results.get(call["id"])
    for name in call["tables"]:
        await rig.call("read_table", result=result.id, table=name, offset=300)
    results = rig.next_visit().workbench.results
    result = await results.get(result.id)
    assert all(table.is_whole for table in result.tables)
    tables = [await results.table(result, name, Progress()) for name in call["tables"]]
    assert [len(each) for each in tables] == [each["count"] for each in call["tables"].values()]


@pytest.mark.parametrize("release", RELEASED_CALLS)
async def test_a_stored_call_has_only_arguments_that_its_analysis_still_takes(release):
    results = (await with_the_released_store(release)).workbench.results
    for call in RELEASED_CALLS[release].values():
        if analysis := ANALYSES.get(call["tool"]):
            stored = (await results.get(call["id"])).provenance
            assert {*stored.resolved, *stored.arguments} <= set(analysis.parameters.model_fields)


@pytest.mark.parametrize("tool", ["find_eclipses", "close_approaches"])
@pytest.mark.parametrize("given", [{"mask_deg": 5}, {"gateways": ["Troll"]}])
async def test_an_analysis_refuses_an_argument_that_it_would_not_use(rig, tool, given):
    with pytest.raises(InputError, match=next(iter(given))):
        await rig.call(tool, hours=1, **given)


async def test_a_released_workflow_loses_the_arguments_that_are_gone(rig):
    window = {"hours": 1, "mask_deg": 5, "gateways": ["Troll"]}
    steps = [
        {"tool": "find_eclipses", "arguments": window},
        {
            "tool": "compare_scenarios",
            "arguments": {"analysis": "find_eclipses", "arguments": window},
        },
        {"tool": "find_passes", "arguments": window},
    ]
    stored = {"format": "subpoint.workflow", "version": 1, "id": "w", "name": "Old", "steps": steps}
    await rig.call("import_workflow", text=json.dumps(stored))
    await rig.call("set_evaluation", mask_deg=20)
    ids = (await rig.call("run_workflow", workflow="Old"))["results"]
    masks = [(await rig.call("read_result", result=each))["inputs"]["mask"] for each in ids]
    assert masks == ["not used", "not used", "5°"]
