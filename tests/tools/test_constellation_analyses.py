import pickle

import numpy as np
import pytest

from orbit_reference import reference_teme_km
from rig import ISS, NOON, Rig
from subpoint.analysis.sweep.designs import Design
from subpoint.analysis.sweep.evaluation import evaluate_design
from subpoint.analysis.sweep.trade import pareto_optimal
from subpoint.core.errors import InputError, LimitError
from subpoint.documents.vega import vega_lite

QUICK = {
    "coverage": {"hours": 1, "grid_deg": 15},
    "revisit": {"hours": 1, "grid_deg": 15, "swath_km": 400, "at_night": True},
    "latency": {"hours": 0.2},
    "link_budget": {"satellites": ["Polar"], "hours": 1},
    "data_budget": {"hours": 3},
    "track_pass": {"satellites": ["Polar"], "hours": 1},
    "find_eclipses": {"hours": 3},
    "close_approaches": {"hours": 1, "threshold_km": 300},
    "sweep": {"hours": 0.5, "planes": [3, 4], "arguments": {"grid_deg": 15}},
}
DIGESTS = {
    "coverage": "0645f46c98eae651056bfb0cc0427c0b",
    "revisit": "de41d7111c4980889359f611a782375e",
    "latency": "59f9a01388f77bbd090504b6afb36961",
    "link_budget": "ccf5756f5cd2e45171e0d24dcda5f77d",
    "data_budget": "7533a6e6bcfc58fa8d2f434cf561be31",
    "track_pass": "ef269fb99df2407aa2dd798e71a4b96c",
    "find_eclipses": "73fc74de66818d786401a1a5bb0e15be",
    "close_approaches": "22b338646dc4edb043c5472886fe695b",
    "sweep": "26691c38522b201e5f71a70b669e3497",
}


async def rows_of(rig, result, table):
    kept = await rig.workbench.results.get(result["id"])
    return kept.table(table).first_rows().rows()


@pytest.mark.parametrize("name", QUICK)
async def test_an_analysis_is_drawn_reported_verified_and_compared(name):
    rig = Rig()
    await rig.call("lose_plane", constellation="Polar")
    result = await rig.call(name, **QUICK[name])
    assert result["digest"] == DIGESTS[name]
    charts = (await rig.workbench.results.get(result["id"])).charts
    assert [vega_lite(chart)["layer"] for chart in charts]
    report = await rig.call("create_report", title="Check", results=[result["id"]])
    exported = await rig.call("export_report", report=report["id"], format="html")
    assert (await Rig().call("verify_report", text=exported["text"]))["status"] == "identical"
    compared = await rig.call("compare_scenarios", analysis=name, arguments=QUICK[name])
    if name in ("coverage", "revisit", "latency"):
        assert any(compared["summary"].values())


async def test_a_designed_shell_has_its_altitude_and_node_drift_when_propagated():
    rig = Rig()
    await rig.call("new_scene")
    await rig.call("add_walker", name="Sun", satellites=4, planes=2, altitude_km=700, ltan_hours=6)
    tilted = {"altitude_km": 1200, "inclination_deg": 54.7356, "ltan_hours": 6}
    await rig.call("add_walker", name="Shell", satellites=4, planes=2, **tilted)
    sun, shell = rig.workbench.scene.constellations

    def drift_deg_day(row):
        nodes_deg = []
        for day in (0, 20):
            path = reference_teme_km(row, NOON.timestamp() + day * 86_400 + np.arange(0, 66e3, 60))
            x, y, _ = np.cross(path[:-1], path[1:]).sum(axis=0)
            nodes_deg.append(np.degrees(np.arctan2(x, -y)))
        return ((nodes_deg[1] - nodes_deg[0] + 180) % 360 - 180) / 20

    for row in sun.elements.rows:
        assert drift_deg_day(row) == pytest.approx(0.98565, abs=1e-3)
    for row in shell.elements.rows:
        path = reference_teme_km(row, NOON.timestamp() + np.arange(0, 65_650, 20))
        assert np.linalg.norm(path, axis=1).mean() == pytest.approx(6378.135 + 1200, abs=0.05)
        stated = shell.design.local_time_drift_min_day()
        assert 4 * (drift_deg_day(row) - 0.98565) == pytest.approx(stated, abs=0.01)
    assert f"drifting {stated:+.2f} min a day" in shell.design.describe()


async def test_a_lost_plane_is_that_planes_satellites():
    rig = Rig()
    ids = (await rig.call("lose_plane", constellation="Polar", plane=3))["mutation"][
        "satellite_ids"
    ]
    fleet = rig.workbench.scene.system.fleet
    assert [fleet.names[fleet.index_of[i]] for i in ids] == [
        f"Polar 3-{n:02}" for n in range(1, 12)
    ]
    with pytest.raises(InputError, match="has 6 planes"):
        await rig.call("lose_plane", constellation="Polar", plane=7)


async def test_a_random_share_follows_its_seed():
    async def lost(**given):
        return set((await Rig().call("lose_random_share", **given))["mutation"]["satellite_ids"])

    tenth = await lost(percent=10, constellation="Polar")
    assert len(tenth) == 7
    assert tenth < await lost(percent=50, constellation="Polar")
    assert tenth != await lost(percent=10, constellation="Polar", seed=2)
    with pytest.raises(InputError, match="is none"):
        await lost(percent=0.1)


async def test_a_rain_fade_lowers_the_rate_by_what_the_margin_cannot_absorb():
    rig = Rig()
    await rig.call("rain_fade", gateway="Troll", fade_db=13, margin_db=3)
    assert rig.workbench.scene.system.rate_shares("troll")[0][1] == 0.1
    rain = {"rain_rate_mm_h": 60, "frequency_ghz": 20, "noise_temperature_k": 250}
    fade_db = (await rig.call("rain_fade", gateway="Wallops", **rain))["mutation"]["fade_db"]
    given = {"gateways": ["Wallops"], "elevations_deg": [20], "rx_line_loss_db": 0} | rain
    given["example"] = "Ka"
    wet = await rig.call("link_budget", **given)
    dry = await rig.call("link_budget", **given | {"rain_rate_mm_h": 0})
    lost_db = dry["summary"]["margin_db"] - wet["summary"]["margin_db"]
    assert fade_db == pytest.approx(lost_db, abs=0.02)
    with pytest.raises(InputError, match="either"):
        await rig.call("rain_fade", gateway="Wallops", fade_db=3, rain_rate_mm_h=60)


async def test_a_sweep_offers_designs_that_give_its_numbers_when_loaded():
    rig, given = Rig(), {"grid_deg": 10, "step_s": 120}
    designs = ["Low 60:12/3/1 600", "Equatorial 0:12/3/1 600"]
    swept = await rig.call("sweep", designs=designs, planes=["3 to 4"], hours=2, arguments=given)
    rows = await rows_of(rig, swept, "designs")
    best = [
        max((row for row in rows if row["satellites"] == n), key=lambda r: r["coverage_percent"])
        for n in (16, 12)
    ]
    assert [row for row in rows if row["unbeaten"]] == best
    _, *maps = (await rig.workbench.results.get(swept["id"])).charts
    assert len(maps) == 4
    assert len({(each.heat.rows, each.heat.low, each.heat.high) for each in maps}) == 1

    offer = swept["summary"]["offers"][0]
    await rig.call(offer["tool"], **offer["arguments"])
    alone = await rig.call("coverage", satellites=["Low 4×4"], hours=2, **given)
    assert alone["summary"]["coverage_percent"] == rows[0]["coverage_percent"]


async def test_a_design_is_evaluated_from_pickled_arguments():
    scene = Rig().workbench.scene
    design = Design(name="Polar", walker=scene.constellations[1].design)
    call = evaluate_design, scene, design, "find_eclipses", {"start": NOON, "hours": 1}
    function, *arguments = pickle.loads(pickle.dumps(call))
    found = pickle.loads(pickle.dumps(await function(*arguments)))
    assert "180 satellites" in found.headline


def test_a_design_is_beaten_only_by_one_as_good_in_every_way():
    scores = np.array([[1, 1], [2, 0], [1, 1], [0, 1], [2, -np.inf]])
    assert pareto_optimal(scores).tolist() == [True, True, True, False, False]


@pytest.mark.parametrize(
    ("given", "error", "message"),
    [
        ({"planes": ["1 to 50"], "masks_deg": [5, 10, 15]}, LimitError, "150 designs"),
        ({"designs": ["Big"]}, InputError, "i:T/P/F"),
        ({"planes": [0]}, InputError, "planes"),
        ({"goals": ["cheap"]}, InputError, "max coverage_percent"),
        ({"analysis": "sweep"}, InputError, "no analysis"),
    ],
)
async def test_a_bad_sweep_is_refused(given, error, message):
    with pytest.raises(error, match=message):
        await Rig().call("sweep", **given)


async def test_an_example_does_not_stand_in_for_imported_satellites_in_a_sweep(rig):
    quick = {"hours": 0.5, "arguments": {"grid_deg": 30}}
    await rig.call("import_elements", text=ISS)
    with pytest.raises(InputError, match="imported satellites have no design"):
        await rig.call("sweep", satellites="ISS", planes=[1, 2], **quick)
    await rig.call("new_scene")
    await rig.call("import_elements", text=ISS)
    for ranges in ({}, {"masks_deg": [5, 10]}, {"altitudes_km": [400, 600]}):
        with pytest.raises(InputError, match="Give planes, per_plane"):
            await rig.call("sweep", **ranges, **quick)
    whole = {"planes": [2], "per_plane": [3], "altitudes_km": [600], "inclinations_deg": [50]}
    for design in ({"designs": ["Low 60:12/3/1 600"]}, whole):
        swept = await rig.call("sweep", masks_deg=[5, 10], **design, **quick)
        assert swept["summary"]["designs"] == 2


async def test_the_pass_of_all_satellites_is_the_next_one_and_not_that_of_the_first(rig):
    await rig.call("import_elements", text=ISS)
    passes = await rig.call("find_passes", gateways="Troll", start="-30m", hours=1)
    rows = (await rig.call("read_table", result=passes["id"], limit=100))["rows"]
    first = min((row for row in rows if row["los"] > "2026-07-24T12"), key=lambda row: row["aos"])
    [asked, *_] = (await rig.call("interpret", text="track the next pass at Troll"))["proposals"]
    for given in ({"satellites": "all", "gateways": "Troll"}, asked["calls"][0]["arguments"]):
        tracked = await rig.call("track_pass", hours=1, **given)
        assert tracked["message"].startswith(f"{first['satellite']} over Troll rises")
    with pytest.raises(InputError, match=r"ISS \(ZARYA\) has 0 passes there"):
        await rig.call("track_pass", gateways="Troll")


async def test_compared_maps_of_a_region_share_one_colour_scale():
    rig = Rig()
    await rig.call("lose_plane", constellation="Polar")
    region = {"type": "Polygon", "coordinates": [[[0, 0], [40, 0], [40, 30], [0, 30], [0, 0]]]}
    arguments = {"region": region, "hours": 1, "grid_deg": 5, "fold": 2}
    compared = await rig.call("compare_scenarios", analysis="coverage", arguments=arguments)
    maps = [each.close_up for each in (await rig.workbench.results.get(compared["id"])).charts]
    assert min(maps[0].values) != min(maps[1].values)
    assert (maps[0].low, maps[0].high) == (maps[1].low, maps[1].high)


async def test_a_sweep_names_the_design_whatever_its_analysis_refuses():
    arguments = {"text": "name,lat,latitude,lon\nA,1,2,3\n"}
    with pytest.raises(InputError, match=r"Polar.*which column"):
        await Rig().call("sweep", analysis="site_gateways", arguments=arguments, hours=1)
