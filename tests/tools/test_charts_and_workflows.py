from collections import Counter

import pytest

from rig import EXPORTING, Rig
from subpoint.core.errors import InputError, LimitError, SubpointError
from subpoint.library.chart import SavedChart
from subpoint.tools.templates import templates


async def drawn(rig, **drawing):
    result = await rig.call("find_passes", hours=6, gateways=["Svalbard", "Troll", "Awarua"])
    rows = (await rig.call("read_table", result=result["id"], limit=10_000))["rows"]
    saved = await rig.call("draw_chart", result=result["id"], **drawing)
    return rows, await rig.workbench.library.read(SavedChart, saved["id"])


async def test_bars_add_up_the_whole_table(rig):
    rows, saved = await drawn(rig, kind="bar", x="gateway", y="duration_s", aggregate="sum")
    totals = Counter()
    for row in rows:
        totals[row["gateway"]] += row["duration_s"]
    assert len(rows) > 300
    assert dict(zip(saved.chart.x.values, saved.chart.y.values, strict=True)) == pytest.approx(
        totals
    )


@pytest.mark.parametrize(
    ("drawing", "series"),
    [
        ({"kind": "histogram", "x": "duration_s"}, "y"),
        ({"kind": "heatmap", "x": "aos", "y": "gateway"}, "color"),
    ],
)
async def test_a_binned_chart_counts_every_row_once(rig, drawing, series):
    rows, saved = await drawn(rig, **drawing)
    assert sum(getattr(saved.chart, series).values) == len(rows)


async def test_a_chart_with_too_many_marks_is_refused_and_never_sampled(rig):
    result = await rig.call("find_passes")
    with pytest.raises(LimitError, match="histogram"):
        await rig.call("draw_chart", result=result["id"], kind="line", x="aos", y="duration_s")


async def test_a_saved_chart_runs_again_and_names_subjects_that_are_gone(rig):
    _, then = await drawn(rig, kind="bar", x="gateway")
    later = rig.next_visit()
    await later.call("remove_gateway", gateway="Troll")
    again = await later.call("rerun_chart", chart=then.id)
    now = await later.workbench.library.read(SavedChart, again["id"])
    assert (again["missing"], now.chart.x.values) == (["Troll"], ["Awarua", "Svalbard"])
    assert await later.workbench.library.read(SavedChart, then.id) == then


async def test_a_chart_of_a_providers_gateways_runs_again(rig):
    await rig.call("edit_gateway", gateway="Troll", provider="Acme")
    result = await rig.call("find_passes", gateways=["Acme"], hours=1)
    chart = await rig.call("draw_chart", result=result["id"], kind="bar", x="gateway")
    again = await rig.call("rerun_chart", chart=chart["id"])
    now = await rig.workbench.library.read(SavedChart, again["id"])
    assert (again["missing"], now.chart.x.values) == ([], ["Troll"])


async def test_a_chart_from_a_file_cannot_run_another_tool(rig):
    _, chart = await drawn(rig, kind="bar", x="gateway")
    backup = (await rig.call("backup_library"))["text"]
    elsewhere = Rig()
    await elsewhere.call("restore_library", text=backup.replace("find_passes", "fetch_celestrak"))
    with pytest.raises(InputError, match="no analysis"):
        await elsewhere.call("rerun_chart", chart=chart.id)


async def test_the_outage_drill_reports_its_loss_and_leaves_the_scene_as_it_was(rig):
    before = rig.workbench.scene.hash
    ran = await rig.call(
        "run_workflow", workflow="Outage drill", parameters={"gateway": "troll", "hours": 8}
    )
    assert rig.workbench.scene.hash == before
    await rig.call("gateway_outage", gateway="Troll", hours=6)
    by_hand = await rig.call("find_passes", hours=8)
    blocks = (await rig.call("open_report", report=ran["report"]))["blocks"]
    assert by_hand["summary"]["passes_lost"] > 0
    assert by_hand["summary"] in [block.get("summary") for block in blocks]


async def test_every_template_can_be_saved_as_a_workflow(rig):
    for template in templates():
        fields = template.model_dump(include={"name", "steps", "parameters"})
        assert (await rig.call("save_workflow", **fields))["name"] == template.name


async def test_an_exported_workflow_runs_elsewhere_with_an_earlier_steps_result(rig):
    await rig.call(
        "save_workflow",
        name="Brief",
        parameters=[
            {"name": "site", "kind": "gateway"},
            {"name": "hours", "kind": "number", "default": 2},
        ],
        steps=[
            {"tool": "find_passes", "arguments": {"gateways": "$site", "hours": "$hours"}},
            {"tool": "create_report", "arguments": {"title": "$$5 a pass", "results": ["$1.id"]}},
        ],
    )
    elsewhere = Rig()
    await elsewhere.call(
        "import_workflow", text=(await rig.call("export_workflow", workflow="Brief"))["text"]
    )
    with pytest.raises(InputError, match="needs a value for site"):
        await elsewhere.call("run_workflow", workflow="Brief")
    ran = await elsewhere.call("run_workflow", workflow="Brief", parameters={"site": "Troll"})
    report = await elsewhere.call("open_report", report=ran["report"])
    assert report["title"] == "$5 a pass"
    assert "Troll" in str(
        await elsewhere.call("read_result", result=report["blocks"][0]["artifact"])
    )


async def test_a_failed_step_stops_it_and_says_what_was_done(rig):
    steps = [
        {"tool": "gateway_outage", "arguments": {"gateway": g}}
        for g in ("Troll", "Atlantis", "Awarua")
    ]
    await rig.call("save_workflow", name="W", steps=steps)
    with pytest.raises(
        SubpointError, match=r"stopped at step 2.*Atlantis.*Done before.*Troll is down"
    ):
        await rig.call("run_workflow", workflow="W", keep=True)
    assert not rig.workbench.scene.mutations


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        ({"tool": "fetch_celestrak"}, "Only the operator"),
        ({"tool": "delete_artifact"}, "Only the operator"),
        ({"tool": "run_workflow"}, "Only the operator"),
        ({"tool": "find_passes", "arguments": {"hour": 1}}, "Nearest: hours"),
        ({"tool": "read_result", "arguments": {"result": "$2.id"}}, "nor an earlier step"),
    ],
)
async def test_a_workflow_cannot_fetch_delete_loop_or_name_what_is_not_there(rig, step, cause):
    with pytest.raises(InputError, match=cause):
        await rig.call("save_workflow", name="W", steps=[step])


async def test_two_edits_of_one_workflow_are_both_kept(rig):
    was = (await rig.call("save_workflow", name="W", steps=[{"tool": "list_scenario"}]))["revision"]
    await rig.next_visit().call("save_workflow", name="W", steps=[{"tool": "find_passes"}], was=was)
    mine = await rig.call("save_workflow", name="W", steps=[{"tool": "reset_scenario"}], was=was)
    assert mine["name"] == "W (2)"


async def test_passes_are_charted_as_a_timeline_unless_a_column_is_named(rig):
    await rig.call("find_passes", hours=3, gateways=["Troll"], satellites=["Imager"])
    for request, kind, lanes in (
        ("plot that", "timeline", "Satellite"),
        ("plot the durations", "histogram", "Count"),
    ):
        [call] = (await rig.call("interpret", text=request))["proposals"][0]["calls"]
        saved = await rig.call(call["tool"], **call["arguments"])
        chart = (await rig.workbench.library.read(SavedChart, saved["id"])).chart
        assert (chart.kind, chart.y.title) == (kind, lanes)


async def test_the_list_of_workflows_has_the_templates_and_those_that_are_not_in_the_trash(rig):
    saved = await rig.call("import_workflow", text=EXPORTING)
    answer = await rig.call("list_workflows")
    by_id = {workflow["id"]: workflow for workflow in answer["workflows"]}
    assert by_id.keys() == {saved["id"], *(template.id for template in templates())}
    assert answer["message"] == f"{len(by_id)} workflows."
    assert by_id[saved["id"]]["name"] == "Export"
    assert "gateway" in [parameter["name"] for parameter in by_id["outage-drill"]["parameters"]]
    await rig.call("delete_artifact", artifact=saved["id"])
    assert len((await rig.call("list_workflows"))["workflows"]) == len(templates())
