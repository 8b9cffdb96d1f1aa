"""The window holds the whole question, by every entrance."""

import pytest

from rig import NOON

pytestmark = pytest.mark.native

FEW = {"satellites": ["Imager 1-01", "Imager 2-01"]}


def window(answer):
    resolved = answer["provenance"]["resolved"]
    resolved = resolved.get("arguments") if "first" in resolved else resolved
    return resolved["start"], resolved["hours"]


@pytest.mark.parametrize("tool", ["find_passes", "outage_impact"])
async def test_with_no_hours_the_window_holds_an_outage_that_is_still_to_come(rig, tool):
    await rig.call("gateway_outage", gateway="Svalbard", start="+20h", hours=12)
    answer = await rig.call(tool, **FEW)
    assert answer["digest"] == (await rig.call(tool, hours=32, **FEW))["digest"]
    assert "window" not in answer["message"]
    cut = await rig.call(tool, hours=24, **FEW)
    assert "holds only 4 of the 12 hours of this: Svalbard is down" in cut["message"]
    assert "before this begins" in (await rig.call(tool, hours=6, **FEW))["message"]


async def test_a_comparison_a_template_and_a_calls_own_outage_hold_it_too(rig):
    own = {"gateway": "Svalbard", "down_from": "+20h", "down_until": "+32h"}
    assert window(await rig.call("outage_impact", **own, **FEW))[1] == 32
    await rig.call("toggle_constellation", constellation="Polar")
    await rig.call("gateway_outage", gateway="Troll", start="+30h", hours=5)
    assert window(await rig.call("compare_scenarios", arguments=FEW))[1] == 35
    [passes, _] = (await rig.call("run_workflow", workflow="Daily pass brief"))["results"]
    assert window(await rig.call("read_result", result=passes))[1] == 35


async def test_what_is_past_or_cannot_matter_leaves_the_window_alone(rig):
    await rig.call("gateway_outage", gateway="Troll", start="-30h", hours=5)
    assert window(await rig.call("find_passes", **FEW))[1] == 24
    await rig.call("gateway_outage", gateway="Troll", start="+30h", hours=5)
    assert window(await rig.call("find_eclipses", **FEW))[1] == 24


async def test_an_outage_beyond_any_window_from_the_clock_is_assessed_where_it_lies(rig):
    await rig.call("gateway_outage", gateway="Svalbard", start="+60d", hours=6)
    answer = await rig.call("outage_impact", **FEW)
    assert window(answer) == ("2026-09-22T12:00:00Z", 24)
    assert answer["summary"]["lost_min"] > 0


async def test_a_chart_runs_again_from_the_clock_and_keeps_its_warnings(rig):
    await rig.call("find_passes", start=NOON.isoformat(), hours=3, **FEW)
    chart = await rig.call("save_chart", result="latest")
    await rig.call("gateway_outage", gateway="Troll", hours=1)
    await rig.call("set_clock", time="+2d")
    again = await rig.call("rerun_chart", chart=chart["id"])
    assert (
        window(await rig.call("read_result", result=again["result"]))[0] == "2026-07-26T12:00:00Z"
    )
    assert any("Outside this window" in warning for warning in again["warnings"])


async def test_a_chart_of_a_dated_outage_runs_again_for_that_outage(rig):
    outage = {"gateway": "Troll", "down_from": "2026-07-24 14:00", "down_until": "2026-07-24 15:00"}
    then = await rig.call("outage_impact", start=NOON.isoformat(), hours=4, **outage, **FEW)
    chart = await rig.call("save_chart", result="latest")
    await rig.call("set_clock", time="+2d")
    again = await rig.call("rerun_chart", chart=chart["id"])
    assert (await rig.call("read_result", result=again["result"]))["digest"] == then["digest"]


async def test_a_sweep_of_a_narrow_swath_takes_two_weeks(rig):
    sensor = {"swath_km": 100, "places": ["Oslo 59.9 10.7"]}
    swept = await rig.call(
        "sweep",
        analysis="revisit",
        designs=["A sso:2/1/0 500", "B sso:2/1/0 561"],
        arguments=sensor,
    )
    assert swept["provenance"]["resolved"]["hours"] == 14 * 24
