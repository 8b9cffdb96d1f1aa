"""Comparisons compare like with like, and no figure of merit rewards a loss."""

import random

import pytest

from subpoint.documents.vega import vega_lite

pytestmark = pytest.mark.native

LESS_IS_BETTER = ("gap", "never", "between", "unserved", "outage", "without", "lost")
MERIT_OF = {
    "coverage": {"hours": 2, "grid_deg": 20, "step_s": 120},
    "revisit": {"hours": 6, "grid_deg": 20, "within_hours": 3},
    "service": {"hours": 1, "grid_deg": 20, "step_s": 120, "through": "gateways"},
}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("tool", MERIT_OF)
async def test_removing_a_satellite_or_a_gateway_improves_no_figure(rig, tool, seed):
    dice = random.Random(seed)
    await rig.call("toggle_constellation", constellation=dice.choice(["Imager", "Polar"]))
    arguments = MERIT_OF[tool] | ({} if tool == "service" else {"fold": dice.choice([1, 2])})
    arguments |= {"swath_km": 1500} if tool == "revisit" and seed else {}

    async def figures():
        result = await rig.workbench.results.get((await rig.call(tool, **arguments))["id"])
        return {figure.key: figure.value for figure in result.figures if figure.value is not None}

    first = before = await figures()
    for _ in range(3):
        scene = rig.workbench.scene
        await rig.call("remove_gateway", gateway=dice.choice(scene.gateways).id)
        for name in dice.sample(scene.system.fleet.names, 8):
            await rig.call("remove_satellite", satellite=name)
        after = await figures()
        for key in before.keys() & after.keys():
            sign = -1 if any(word in key for word in LESS_IS_BETTER) else 1
            assert sign * after[key] <= sign * before[key], key
        before = after
    assert before != first


async def test_a_change_is_computed_before_rounding(rig):
    await rig.call("satellite_outage", satellites=["Polar 1-01"])
    arguments = {"hours": 24, "places": ["Oslo 59.9 10.7"], "satellites": ["Polar"], "mask_deg": 20}
    sides = []
    for _ in range(2):
        answer = await rig.call("coverage", **arguments)
        sides.append(answer["tables"]["points"]["rows"][0]["mean_in_view"])
        await rig.call("undo" if len(sides) == 1 else "redo")
    compared = await rig.call("compare_scenarios", analysis="coverage", arguments=arguments)
    [row] = [r for r in compared["tables"]["deltas"]["rows"] if r["figure"] == "Mean in view"]
    assert row["change_percent"] == pytest.approx(100 * (sides[0] / sides[1] - 1), abs=0.15)
    assert row["change_percent"] != 0


async def test_an_outage_improves_no_link_budget(rig):
    arguments = {"satellites": ["Imager 1-01"], "hours": 6}
    passes = (await rig.call("find_passes", **arguments))["tables"]["passes"]["rows"]
    highest = max(passes, key=lambda row: row["max_elevation_deg"])
    await rig.call("gateway_outage", gateway=highest["gateway"])
    compared = await rig.call("compare_scenarios", analysis="link_budget", arguments=arguments)
    assert set(compared["summary"].values()) == {0}
    assert "lacks all or part of the first's own choice" in compared["insights"][0]


async def test_both_sides_are_drawn_on_the_same_scales(rig):
    await rig.call("gateway_outage", gateway="Svalbard")
    compared = await rig.call("compare_scenarios", arguments={"hours": 2, "satellites": ["Polar"]})
    charts = (await rig.workbench.results.get(compared["id"])).charts
    first, second = (
        {name: channel.get("scale") for name, channel in encoding.items() if name != "tooltip"}
        for encoding in (vega_lite(chart)["layer"][0]["encoding"] for chart in charts)
    )
    assert first == second
    assert "Svalbard" in second["y"]["domain"]


async def test_a_burns_effect_leaves_out_an_earlier_slip(rig):
    await rig.call("slip_launch", satellites=["Polar 1-01"], slip_s=1200)
    [offer] = (await rig.call("add_burn", satellite="Polar 1-01", along_track_m_s=0.1))["offers"]
    effect = await rig.call(offer["tool"], **offer["arguments"])
    # By the Clohessy-Wiltshire equations, the drift is three times the impulse times the time.
    assert effect["summary"]["max_along_track_km"] == pytest.approx(3 * 0.1 * 86.4, rel=0.05)


async def test_a_camera_counts_daylight_looks_unless_it_works_at_night(rig):
    sensor = {"satellites": ["Imager"], "hours": 24, "swath_km": 300, "places": ["Quito 0 -78"]}
    by_day, said, always = [
        await rig.call("revisit", **sensor, **more)
        for more in ({}, {"min_sun_deg": 0}, {"at_night": True})
    ]
    assert by_day["digest"] == said["digest"]
    assert "daylight looks" in by_day["message"]
    assert 0 < by_day["summary"]["looks_per_day"] < always["summary"]["looks_per_day"]
