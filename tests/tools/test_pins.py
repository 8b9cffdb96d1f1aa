"""A pin names the subject of a question. It never shrinks a network that is studied."""

import pytest

from subpoint.analysis.catalogue import ANALYSES
from subpoint.scene.view import Subject
from subpoint.tools.caller import Caller
from subpoint.tools.pins import with_pins
from subpoint.tools.registry import TOOLS

pytestmark = pytest.mark.native


async def pinned(rig, tool, *pins, **arguments):
    scene = rig.workbench.scene
    kinds = {True: Subject.gateway, False: Subject.satellite}
    subjects = [kinds[pin in scene.gateway_labels.values()](scene, pin) for pin in pins]
    return (await rig.workbench.call(tool, arguments, Caller(pins=subjects))).for_caller()


async def test_a_pinned_gateway_is_the_one_that_is_down_in_the_whole_network(rig):
    answer = await pinned(rig, "outage_impact", "Svalbard", hours=1)
    assert (
        answer["digest"] == (await rig.call("outage_impact", gateway="Svalbard", hours=1))["digest"]
    )
    assert answer["inputs"]["gateways"].startswith("8: ")
    assert answer["insights"][-1] == "Pins: Svalbard stood in for “Gateway”."


@pytest.mark.parametrize(
    "tool", ["plan_contacts", "resilience", "gaps_and_use", "data_delivery", "latency"]
)
async def test_an_analysis_of_the_network_is_not_narrowed_and_says_so(rig, tool):
    answer = await pinned(rig, tool, "Troll", "Polar 1-01", hours=0.3)
    assert answer["digest"] == (await rig.call(tool, hours=0.3))["digest"]
    assert answer["insights"][-1] == "Pins: Troll and Polar 1-01 did not narrow this analysis."


async def test_two_pinned_gateways_are_the_ends_of_a_route(rig):
    answer = await pinned(rig, "latency", "Troll", "Awarua", hours=0.1)
    assert answer["provenance"]["resolved"]["gateways"] is None
    assert (
        answer["digest"]
        == (await rig.call("latency", places=["Troll", "Awarua"], hours=0.1))["digest"]
    )


async def test_a_result_that_used_pins_verifies(rig):
    answer = await pinned(rig, "find_passes", "Troll", "Polar 1-01", hours=3)
    assert answer["inputs"]["satellites"] == "1: Polar 1-01"
    report = await rig.call("create_report", title="R", results=["latest"])
    assert (await rig.call("verify_report", report=report["id"]))["status"] == "identical"


NAMED = {
    "gateway": {"gateways": ["Svalbard"], "gateway": "Svalbard", "places": ["Oslo 59.9 10.7"]}
    | {"place": "Oslo 59.9 10.7", "region": "the Earth", "min_lat_deg": 10},
    "satellite": {"satellites": ["Imager 1-01"]},
}
EVERYTHING = {"gateway": {"gateways": []}, "satellite": {"satellites": ["all"]}}


@pytest.mark.parametrize("name", ANALYSES)
def test_a_named_subject_beats_any_pin(rig, name):
    scene, tool = rig.workbench.scene, TOOLS[name]
    taken = {field.name for field in tool.fields}
    for kind, pins in {
        "gateway": [Subject.gateway(scene, "Troll"), Subject.gateway(scene, "Awarua")],
        "satellite": [
            Subject.satellite(scene, "Polar 1-01"),
            Subject(kind="constellation", id="Polar"),
        ],
    }.items():
        for field, value in [*NAMED[kind].items(), *EVERYTHING[kind].items()]:
            for count in (1, 2) if field in taken else ():
                unpinned, _ = with_pins(tool, {field: value}, [], scene)
                assert with_pins(tool, {field: value}, pins[:count], scene)[0] == unpinned, field


@pytest.mark.parametrize("name", sorted(ANALYSES.keys() - {"outage_impact"}))
def test_a_pin_takes_no_gateway_down(rig, name):
    scene = rig.workbench.scene
    assert "gateway" not in with_pins(TOOLS[name], {}, [Subject.gateway(scene, "Troll")], scene)[0]


async def test_a_pin_on_a_gateway_that_is_down_asks_about_that_outage(rig):
    await rig.call("gateway_outage", gateway="Svalbard", hours=0.5)
    answer = await pinned(rig, "outage_impact", "Svalbard", hours=1)
    assert answer["digest"] == (await rig.call("outage_impact", hours=1))["digest"]


@pytest.mark.parametrize(
    ("text", "is_used"),
    [
        ("next pass?", True),
        ("all passes here", True),
        ("passes of all satellites", True),
        ("take it down for 2 hours", True),
        ("passes over all gateways", False),
        ("show all passes", False),
        ("passes for the whole network", False),
        ("next pass over London", False),
        ("passes over Svalbard", False),
        ("coverage of the Earth", False),
        ("revisit of Norway", False),
        ("service to users", False),
        ("outage for 2 hours", False),
    ],
)
async def test_in_plain_words_a_pin_fills_only_what_is_left_open(rig, text, is_used):
    caller = Caller(pins=[Subject.gateway(rig.workbench.scene, "Troll")])
    answer = (await rig.workbench.call("interpret", {"text": text}, caller)).data
    [best, *_] = answer["proposals"] or answer["incomplete"]
    assert ("Troll" in str(best["calls"])) == is_used


@pytest.mark.parametrize(
    ("text", "is_used"),
    [
        ("when is the next pass here?", True),
        ("passes over this site", True),
        ("next pass?", False),
        ("is there a pass soon?", False),
        ("passes that peak above 40 degrees", False),
        ("passes in this scene", False),
    ],
)
async def test_a_selection_stands_in_only_where_the_words_point_at_it(rig, text, is_used):
    await rig.call("select", gateways=["Troll"])
    [best, *_] = (await rig.call("interpret", text=text))["proposals"]
    assert ("Troll" in str(best["calls"])) == is_used
