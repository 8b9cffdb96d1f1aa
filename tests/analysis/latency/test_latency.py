from dataclasses import replace

import networkx
import numpy as np
import pytest

from analysis.scenes import Found, holding, walker, with_site
from orbit_reference import START_S, elements_of, orbit, reference_teme_km, unix
from subpoint.analysis.latency.delay import LATENCY
from subpoint.analysis.latency.network import grid_links
from subpoint.analysis.study import Study
from subpoint.core.errors import LimitError
from subpoint.geometry.planes import inferred_shells
from subpoint.motion.frames import teme_to_ecef
from subpoint.motion.sgp4.propagator import Propagator
from subpoint.scene import edits
from subpoint.scene.mutations import GatewayOutage, SatelliteOutage

CITIES = {
    "manila": "14.6042 120.9822",
    "st-petersburg": "59.929858 30.326228",
    "dalian": "38.913811 121.602322",
}


def hypatia(places, **given):
    plane, slot = np.divmod(np.arange(34 * 34), 34)
    shell = orbit(
        *(630, 51.9, plane * 360 / 34, (slot + plane % 2 / 2) * 360 / 34),
        names=[f"K{n}" for n in range(34 * 34)],
        epoch_s=unix("2000-01-01T00:00Z"),
        eccentricity=1e-7,
    )
    rows = shell.rows.copy()
    rows["mean_motion_rev_day"] = 14.80
    typed = [f"{name} {CITIES[name]}" for name in places]
    scene = holding(replace(shell, rows=rows))
    given |= {"places": typed, "max_range_km": 1260, "through": "links"}
    return Found(LATENCY, scene, start="2000-01-01", **given)


def test_manila_to_dalian_starts_as_hypatia_published():
    found = hypatia(["manila", "dalian"], hours="1s")
    assert found.values("latency", "rtt_ms") == pytest.approx([29.4231], abs=0.01)
    assert "34 planes" in found.findings.insights[-1].text


def test_manila_to_dalian_goes_on_as_hypatia_published():
    found = hypatia(["manila", "dalian"], hours="151s", step_s=50)
    published_ms = [29.4231, 41.1858, 42.7766, 42.2340]
    assert found.values("latency", "rtt_ms") == pytest.approx(published_ms, abs=0.01)


def test_it_reproduces_hypatias_three_traces(shared_data):
    found = hypatia(CITIES, hours="200s", step_s=0.1)
    ours_ms = found.values("latency", "rtt_ms").reshape(3, -1)
    for pair, rtt_ms in zip(found.table("pairs").rows(), ours_ms, strict=True):
        trace = shared_data / f"checks/hypatia-rtt-{pair['from']}-{pair['to']}.csv"
        theirs_ms = np.loadtxt(trace, delimiter=",")[:2000, 1] / 1e6
        theirs_ms[theirs_ms == 0] = np.nan
        # Twice a satellite is within 50 m of the greatest range, and is taken up a step sooner.
        early = [32, 1651] if "st-petersburg" in pair.values() else []
        np.testing.assert_allclose(*(np.delete(ms, early) for ms in (rtt_ms, theirs_ms)), atol=1e-3)
        np.testing.assert_allclose(rtt_ms[early], theirs_ms[1:][early], atol=0.01)


@pytest.mark.parametrize("through", ["links", "gateways", "both"])
def test_paths_are_as_short_as_networkx_finds_on_the_whole_graph(through):
    scene = walker(96, 8, 3, 1400, 60)
    for name, lat_deg, lon_deg in (("A", 48, 2), ("B", 35, 100), ("R", 45, 35), ("S", 42, 68)):
        scene = with_site(scene, name, lat_deg, lon_deg)
    lost = scene.system.fleet.ids[::7].tolist()
    scene = edits.add_mutation(scene, SatelliteOutage(satellite_ids=lost, label="Some"))
    scene = edits.add_mutation(scene, GatewayOutage(gateway="r", start="2026-07-24T00:30"))
    found = Found(LATENCY, scene, places=["A", "B"], through=through, hours=1, step_s=60)

    study, times_s = Study(scene, START_S, START_S + 3600), START_S + 60 * np.arange(60)
    paths = [teme_to_ecef(reference_teme_km(row, times_s), times_s) for row in study.fleet.rows]
    expected_ms = []
    for step, now in enumerate(np.swapaxes(paths, 0, 1)):
        graph = networkx.empty_graph("AB")
        for a, b in grid_links(study, ["W"])[0].T.tolist() if through != "gateways" else ():
            if np.linalg.norm(np.linspace(now[a], now[b], 99), axis=1).min() > 6458.135:
                graph.add_edge(a, b, weight=np.linalg.norm(now[a] - now[b]))
        _, elevation_deg, range_km = study.sites.look(now)
        for site, satellite in np.argwhere(elevation_deg >= 10).tolist():
            if site < 2 or (through != "links" and (site == 3 or step < 30)):
                graph.add_edge("ABRS"[site], satellite, weight=range_km[site, satellite])
        graph.remove_nodes_from(range(0, 96, 7))
        km = networkx.single_source_dijkstra_path_length(graph, "A").get("B", np.nan)
        expected_ms.append(2 * km / 299.792458)
    assert np.isfinite(expected_ms).sum() > 10
    np.testing.assert_allclose(found.values("latency", "rtt_ms"), expected_ms, atol=5e-4)
    assert found.summary["mean_rtt_ms"] == pytest.approx(np.nanmean(expected_ms), abs=0.01)


def test_a_delta_has_four_links_each_and_a_star_has_none_across_its_seam():
    for pattern, links in (("delta", 132), ("star", 121)):
        scene = walker(66, 6, 3, 780, 86.4, pattern=pattern)
        assert grid_links(Study(scene, START_S, START_S + 1), ["W"])[0].shape == (2, links)


@pytest.mark.parametrize(("name", "planes"), [("iridium-NEXT", 6), ("oneweb", 12), ("gps-ops", 6)])
def test_the_planes_of_real_constellations_are_inferred(shared_data, name, planes):
    fleet = elements_of((shared_data / f"elements/{name}-2026-07-24.tle").read_text())
    shell = inferred_shells(Propagator(fleet), np.arange(len(fleet)), START_S)[0]
    assert len(shell) == planes
    assert sum(len(plane.satellites) for plane in shell) > 0.8 * len(fleet)


def test_unreachable_is_never_zero():
    found = Found(LATENCY, walker(2, 1, 0, 500, 0), places=["A 80 0", "B -80 0"], through="links")
    assert (found.summary["mean_rtt_ms"], found.summary["reachable_percent"]) == (None, 0)
    assert found.summary["fibre_rtt_ms"] == pytest.approx(17_791 * 2 * 1.468 / 299.79, abs=0.02)
    with pytest.raises(LimitError, match="Raise step_s"):
        Found(
            LATENCY,
            walker(2, 1, 0, 500, 0),
            places=["A 80 0", "B -80 0"],
            through="links",
            step_s=0.01,
        )
