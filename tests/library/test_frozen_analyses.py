"""Every analysis, held to what a release computed. `freeze.py` wrote the samples."""

import json
import pickle
import re
from dataclasses import replace

import pytest

from library.release import CALLS, RELEASED_CALLS, frozen, with_the_released_store
from subpoint.analysis.catalogue import ANALYSES
from subpoint.analysis.imaging import mission
from subpoint.core.errors import InputError, MissingInputError
from subpoint.core.progress import Progress
from subpoint.core.values import validated
from subpoint.planning.imaging.planner import make_imaging_plan
from subpoint.tools import computing
from subpoint.tools.computing import corrections_since

_NO_RADIO, _NO_NEED = "no radio gives no data volume", "asks for a daily need"
_WITH_DATA = (
    *("plan_contacts", "plan_contacts, data", "plan_contacts, parts", "plan_contacts, again"),
    *("resilience", "site_gateways", "outage_impact", "data_delivery", "gaps_and_use"),
    *("link_budget", "data_budget", "track_pass"),
)
# The released calls whose numbers have been corrected since, each with words of that correction.
CORRECTED = {
    **{(release, label): _NO_RADIO for release in ("1.0", "1.1") for label in _WITH_DATA},
    **{(release, "plan_contacts, least cost"): _NO_NEED for release in ("1.0", "1.1")},
    **{(release, "revisit"): "looks only by day" for release in ("1.0", "1.1")},
    **{(release, "compare_scenarios"): "before rounding" for release in ("1.0", "1.1")},
    ("1.1", "plan_contacts, worst gap"): _NO_RADIO,
    ("1.1", "orbit_lifetime"): "follows the solar cycle",
    ("1.0", "latency"): "Crosslinks are those",
    ("1.1", "service"): "Crosslinks are those",
    ("1.1", "service, traffic"): "Crosslinks are those",
    ("1.1", "resilience, service"): "Crosslinks are those",
    ("1.1", "site_gateways, service"): "Crosslinks are those",
}
# Of those, the calls that rested on an input that their scene lacks, and now ask for it.
ASKING = {
    *("plan_contacts, least cost", "plan_contacts, data", "data_delivery", "data_budget"),
    *(
        "link_budget",
        "service",
        "service, traffic",
        "resilience, service",
        "site_gateways, service",
    ),
    "latency",
}


_FOUND = {}


@pytest.fixture(autouse=True)
def each_call_computed_once(monkeypatch):
    """Keep each analysis's findings, since several tests here make the same call on one scene."""
    analyse = computing._analyse

    async def analyse_once(name, resolved, scene, runtime):
        parameters = validated(ANALYSES[name].parameters, resolved)
        key = name, parameters.model_dump_json(), scene.hash
        if key not in _FOUND:
            _FOUND[key] = await analyse(name, resolved, scene, runtime)
        return _FOUND[key]

    async def plan_images_once(problem, progress):
        # Four analyses of one scene each begin by planning its images.
        inputs = problem.rule.candidates, problem.weights, problem.held
        key = pickle.dumps([*inputs, problem.resources.by_satellite])
        if key not in _FOUND:
            _FOUND[key] = await make_imaging_plan(problem, progress)
        return replace(_FOUND[key], problem=problem)

    monkeypatch.setattr(computing, "_analyse", analyse_once)
    monkeypatch.setattr(mission, "make_imaging_plan", plan_images_once)


def calls_of(*releases):
    # The latest release has every analysis, so it alone holds the page's engines to their digests.
    *_, latest = RELEASED_CALLS
    cases = [
        pytest.param(release, label, marks=() if release == latest else pytest.mark.native)
        for release in releases
        for label in RELEASED_CALLS[release]
    ]
    return pytest.mark.parametrize(("release", "label"), cases)


@pytest.mark.parametrize(("release", "count"), [("1.0", 17), ("1.1", 23), ("1.2", 26)])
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
    words = CORRECTED.get((release, label))
    if words:
        stored = await rig.workbench.results.get(call["id"])
        assert words in " ".join(corrections_since(stored.provenance))
    if words and label in ASKING:
        with pytest.raises(MissingInputError) as asked:
            await rig.call(call["tool"], **call["arguments"])
        assert asked.value.offers
        return
    answer = await rig.call(call["tool"], **call["arguments"])
    assert set(call["answer"]) <= set(answer)
    assert set(call["summary"]) <= set(answer["summary"])
    result = await rig.workbench.results.get(answer["id"])
    for name, table in call["tables"].items():
        gone = set(table["columns"]) - {column.name for column in result.table(name).columns}
        assert gone <= ({"doppler_khz", "margin_db", "rate_mbps"} if words else set())
    if words:
        # No link had a budget in the first release, so only its volumes and shifts have changed.
        same = [key for key in call["summary"] if not re.search("_gb|doppler|median_gap", key)]
        for key in same if (release, words) == ("1.0", _NO_RADIO) else ():
            assert answer["summary"][key] == call["summary"][key], key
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
    scenarios = {call["scenario"] for call in calls.values()}
    # The other three are the chart, the workflow and the report.
    assert (restored["added"], restored["warnings"]) == (len(calls) + len(scenarios) + 3, [])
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
    if (release, label) in CORRECTED and not all(table.is_whole for table in result.tables):
        cut = next(table for table in result.tables if not table.is_whole)
        rows, [why] = await results.rows_at_hand(result, cut.name, Progress())
        assert len(rows) == 300
        assert "kept as they were" in why
        return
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


async def test_once_crosslinks_are_stated_the_released_latency_returns():
    call, rig = CALLS["latency"], await with_the_released_store()
    await rig.call("load_scenario", name=call["scenario"])
    await rig.call("set_service", constellation="Relay", crosslinks=True)
    assert (await rig.call(call["tool"], **call["arguments"]))["digest"] == call["digest"]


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
