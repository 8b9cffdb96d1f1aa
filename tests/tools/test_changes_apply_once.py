"""A what-if, a workflow's steps and a commit each take effect once, and only where meant."""

import numpy as np
import pytest

from made_cdm import made_cdm
from orbit_files import unix
from rig import ISS, Rig
from subpoint.analysis.catalogue import ANALYSES
from subpoint.core.errors import InputError
from subpoint.tools.replay import as_workflow
from subpoint.views.forms.texts import read_form

pytestmark = pytest.mark.native

FEW = ["Imager 1-01", "Imager 2-01", "Imager 3-01"]
COARSE = {"grid_deg": 30}
QUICK = {name: {"hours": 2, "satellites": FEW} for name in ANALYSES} | {
    "coverage": {"hours": 0.5, **COARSE},
    "revisit": {"hours": 0.5, **COARSE},
    "service": {"hours": 0.2, "through": "gateways", **COARSE},
    "latency": {"hours": 0.05, "satellites": ["Polar"], "through": "links"},
    "sweep": {"hours": 0.2, "planes": [3], "arguments": COARSE},
    "site_gateways": {"hours": 2, "satellites": FEW, "count": 1},
    "compare_orbits": {"hours": 2, "satellites": FEW[:1]},
    "orbit_lifetime": {"satellites": FEW[:1], "mass_kg": 12, "area_m2": 0.2},
    "assess_conjunction": {"text": made_cdm(80)},
}


async def digests(rig, run):
    made = [each for each in run["results"] if each.startswith("res-")]
    return [(await rig.call("read_result", result=each))["digest"] for each in made]


async def save_recording(rig):
    recording = rig.workbench.recording
    workflow = as_workflow(recording)
    rig.workbench.recorded_from[workflow.scene_hash] = recording.calls[0].scene
    fields = workflow.model_dump(include={"name", "steps", "parameters", "scene_hash"})
    await rig.call("save_workflow", **fields)
    return workflow


async def test_a_recorded_workflow_gives_every_analysis_as_it_was_seen_however_often_it_runs(rig):
    plan = await rig.call("plan_contacts", **QUICK["plan_contacts"])
    await rig.call("commit_plan", result=plan["id"])
    await rig.call("add_gateway", name="Kiruna", lat_deg=67.9, lon_deg=21, baseline=True)
    await rig.call("add_gateway", name="Inuvik", lat_deg=68.3, lon_deg=-133.5)
    await rig.call("set_antenna", gateway="Kiruna", also=["Inuvik"], band="X", dish_m=5)
    await rig.call("change_antennas", gateway="Troll", change=1)
    await rig.call("reduce_capacity", gateway="Svalbard", rate_percent=50, hours=1)
    await rig.call("add_burn", satellite=FEW[0], along_track_m_s=1)
    # A call that reads a file is not recorded.
    recorded = [name for name in ANALYSES if "text" not in QUICK[name]]
    seen = [plan["digest"]] + [(await rig.call(name, **QUICK[name]))["digest"] for name in recorded]
    await save_recording(rig)
    live = rig.workbench.scene, rig.workbench.view
    for visit in (rig, rig.next_visit()):
        assert (
            await digests(visit, await visit.call("run_workflow", workflow="My workflow")) == seen
        )
    assert (rig.workbench.scene, rig.workbench.view) == live


async def test_a_recording_travels_with_its_scene_and_can_run_on_the_current_one(rig):
    await rig.call("import_elements", text=ISS)
    seen = await rig.call("find_passes", hours=3)
    await save_recording(rig)
    elsewhere = Rig()
    await elsewhere.call(
        "import_workflow", text=(await rig.call("export_workflow", workflow="My workflow"))["text"]
    )
    run = await elsewhere.call("run_workflow", workflow="My workflow")
    assert await digests(elsewhere, run) == [seen["digest"]]
    assert "recorded from" in run["message"]
    offer = run["offers"][-1]
    here = await elsewhere.call(offer["tool"], **offer["arguments"])
    assert await digests(elsewhere, here) == [
        (await elsewhere.call("find_passes", hours=3))["digest"]
    ]


async def test_a_run_offers_its_changes_and_a_template_that_commits_keeps_them(rig):
    steps = [{"tool": "gateway_outage", "arguments": {"gateway": "Troll"}}]
    await rig.call("save_workflow", name="W", steps=steps)
    [offer] = (await rig.call("run_workflow", workflow="W"))["offers"]
    assert not rig.workbench.scene.mutations
    await rig.call(offer["tool"], **offer["arguments"])
    assert len(rig.workbench.scene.mutations) == 1
    await rig.call("run_workflow", workflow="Tomorrow's plan", parameters={"hours": 0.5})
    assert rig.workbench.scene.plan.contacts


async def test_two_equal_values_are_two_parameters(rig):
    await rig.call("gateway_outage", gateway="Troll", hours=1)
    await rig.call("find_passes", hours=1, satellites=FEW)
    hours = [step.arguments.get("hours") for step in as_workflow(rig.workbench.recording).steps]
    assert hours == [None, "$hours", "$find_passes_hours"]


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("reduce_capacity", {"gateway": "Troll", "rate_percent": 50, "hours": 3}),
        ("gateway_outage", {"gateway": "Troll", "start": "14:00", "end": "15:00"}),
        ("change_antennas", {"gateway": "Troll", "change": 1}),
        ("slip_launch", {"satellites": ["Imager"], "slip_s": 60}),
        ("add_burn", {"satellite": "Polar 1-01", "along_track_m_s": 1}),
        ("add_gateway", {"name": "Kiruna", "lat_deg": 67.9, "lon_deg": 21}),
    ],
)
async def test_a_repeated_what_if_is_one_even_as_the_clock_runs(rig, tool, arguments):
    await rig.call(tool, **arguments)
    once = rig.workbench.scene.hash
    rig.host.now_s += 20
    assert "counts once" in (await rig.call(tool, **arguments))["message"]
    assert rig.workbench.scene.hash == once


async def test_an_outage_goes_with_the_commit_of_its_impact(rig):
    scope = {"satellites": ["Imager"], "hours": 3}
    await rig.call(
        "outage_impact", gateway="Svalbard", down_from="13:00", down_until="15:00", **scope
    )
    assert (await rig.call("commit_plan", result="latest"))["warnings"] == []
    await rig.call("plan_contacts", replan="best", **scope)
    where = {"gateway": "=Svalbard", "start": "<15:00", "end": ">13:00"}
    assert (await rig.call("read_table", result="latest", where=where))["count"] == 0


async def test_latest_is_never_another_tabs_result(rig):
    other = rig.next_visit()
    own = await rig.call("plan_contacts", hours=1, satellites=FEW)
    with pytest.raises(InputError, match="no result yet in this tab"):
        await other.call("read_result", result="latest")
    await other.call("plan_contacts", hours=2, satellites=FEW)
    assert (await rig.call("read_result", result="latest"))["id"] == own["id"]
    [proposal, *_] = (await rig.call("interpret", text="commit that plan"))["proposals"]
    assert proposal["calls"][0]["arguments"] == {"result": own["id"]}


async def test_a_constellations_own_gateways_bind_its_passes(rig):
    scope = {"satellites": ["Imager"], "hours": 1}
    only = await rig.call("find_passes", gateways=["Troll"], **scope)
    await rig.call("set_satellite_profile", satellites=["Imager"], gateways=["Troll"])
    assert (await rig.call("find_passes", **scope))["tables"]["passes"] == only["tables"]["passes"]
    assert (await rig.call("find_passes", places=["Tromso 69.6 19"], **scope))["summary"]["passes"]


async def rises_s(rig):
    rows = (await rig.call("find_passes", hours=20, satellites=["25544"]))["tables"]["passes"][
        "rows"
    ]
    return np.array([unix(row["aos"]) for row in rows])


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("slip_launch", {"satellites": ["25544"], "slip_s": 1200}),
        ("add_burn", {"satellite": "25544", "time": "+2h", "along_track_m_s": 0.5}),
        ("add_burn", {"satellite": "25544", "time": "-2h", "along_track_m_s": 0.5}),
    ],
)
async def test_an_ephemeris_that_holds_a_slip_or_a_burn_retires_it(rig, tool, arguments):
    await rig.call("import_elements", text=ISS)
    await rig.call(tool, **arguments)
    before = await rises_s(rig)
    flown = await rig.call("export_ephemeris", satellites=["25544"], hours=21)
    answer = await rig.call("import_ephemeris", text=flown["text"], replaces="25544")
    assert "retires" in answer["message"]
    assert await rises_s(rig) == pytest.approx(before, abs=0.2)


async def test_a_burn_that_the_new_ephemeris_lacks_stays(rig):
    await rig.call("import_elements", text=ISS)
    ballistic = await rig.call("export_ephemeris", satellites=["25544"], hours=21)
    await rig.call("add_burn", satellite="25544", time="+2h", along_track_m_s=0.5)
    before = await rises_s(rig)
    await rig.call("import_ephemeris", text=ballistic["text"], replaces="25544")
    assert await rises_s(rig) == pytest.approx(before, abs=0.2)


async def test_a_form_sends_the_choice_that_it_shows(rig):
    await rig.call("new_scene", preset="bent_pipe")
    tool, shown = rig.workbench.tool("site_gateways"), {"objective": "contact_time"}
    assert read_form(rig.workbench, tool, shown, shown) == shown
