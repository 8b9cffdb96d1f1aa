"""Service against brute force over every satellite, gateway and place."""

from itertools import combinations

import networkx
import numpy as np
import pytest

from analysis.scenes import START, Found, walker, with_site
from rig import Rig
from subpoint.analysis.coverage.coverage import COVERAGE
from subpoint.analysis.coverage.revisit import REVISIT
from subpoint.analysis.latency.network import grid_links
from subpoint.analysis.live import Instant
from subpoint.analysis.service.objective import RESILIENCE, SITE_GATEWAYS
from subpoint.analysis.service.service import SERVICE
from subpoint.analysis.study import Study
from subpoint.core.errors import InputError
from subpoint.core.intervals import is_within
from subpoint.geometry.footprint import sun_direction_ecef
from subpoint.motion.frames import teme_to_ecef
from subpoint.scene import edits
from subpoint.scene.gateway import Gateway, sites_of
from subpoint.scene.mutations import (
    AntennaOutage,
    GatewayOutage,
    RainFade,
    RaisedMask,
    SatelliteOutage,
)

WINDOW = {"hours": 2, "step_s": 240}
PLACES = ["Lagos 6.5 3.4", "Oslo 59.9 10.8", "Fiji -17.8 179.9", "Lima -12 -77"]


def small_scene():
    scene = walker(40, 5, 1, 2200, 70)
    scene = walker(6, 2, 1, 8000, 10, scene, "High")
    horizon = [(0, 5), (90, 40), (180, 5), (270, 20)]
    scene = with_site(scene, "Accra", 5.6, -0.2, horizon=horizon, antennas=2)
    for site in (("Sofia", 42.7, 23.3), ("Sydney", -33.9, 151.2), ("Miami", 25.8, -80.2)):
        scene = with_site(scene, *site)
    high = scene.constellations[1].replace(gateways=["accra", "sydney"])
    return edits.put_constellation(scene, high)


def with_what_ifs(scene):
    early, late = "2026-07-24T00:30Z", "2026-07-24T01:10Z"
    for each in (
        GatewayOutage(gateway="accra", start=early, end=late),
        AntennaOutage(gateway="accra", antenna=1),
        RainFade(gateway="sydney", rate_percent=0.1, fade_db=30, start=late),
        RaisedMask(gateway="miami", mask_deg=30),
        SatelliteOutage(
            satellite_ids=scene.system.fleet.ids[3:14].tolist(), label="Some", end=late
        ),
    ):
        scene = edits.add_mutation(scene, each)
    return scene


def brute_force(scene, lat_deg, lon_deg, through):
    """Return each serving satellite's elevation, or else -1, as (steps, points, satellites)."""
    study = Study(scene, START.timestamp(), START.timestamp() + 7200)
    users = sites_of(
        [Gateway(name="U", lat_deg=a, lon_deg=b) for a, b in zip(lat_deg, lon_deg, strict=True)]
    )
    links = grid_links(study, ["W", "High"] if through == "links" else [])[0].T.tolist()
    found = []
    for time_s in study.start_s + 240 * np.arange(30):
        ecef_km = teme_to_ecef(study.motion.positions_teme_km([time_s])[:, 0], time_s)
        works = [
            not is_within(study.satellite_downtime.get(n, ()), time_s) for n in range(len(ecef_km))
        ]
        graph = networkx.Graph()
        graph.add_node("ground")
        azimuth_deg, elevation_deg, _ = study.sites.look(ecef_km)
        for site, gateway in enumerate(study.gateways):
            is_faded = any(
                share < 0.01 and is_within([when], time_s)
                for when, share in scene.system.rate_shares(gateway.id)
            )
            if is_faded or is_within(study.gateway_downtime.get(site, ()), time_s):
                continue
            for n in np.flatnonzero(
                elevation_deg[site] >= study.sites.limit_deg(site, azimuth_deg[site])
            ):
                only = scene.constellation_holding(study.fleet.ids[n]).gateways
                if works[n] and (only is None or gateway.id in only):
                    graph.add_edge("ground", int(n))
        for a, b in links:
            line_km = np.linspace(ecef_km[a], ecef_km[b], 200)
            if works[a] and works[b] and np.linalg.norm(line_km, axis=1).min() >= 6378.137 + 80:
                graph.add_edge(a, b)
        is_fed = np.isin(
            range(len(works)), [*networkx.node_connected_component(graph, "ground") - {"ground"}]
        )
        elevation_deg = users.look(ecef_km)[1]
        found.append(np.where(is_fed & (elevation_deg >= 25), elevation_deg, -1))
    return np.array(found)


@pytest.mark.parametrize("through", ["gateways", "links"])
@pytest.mark.parametrize("area", [{"grid_deg": 15}, {"places": PLACES}], ids=["grid", "places"])
def test_every_point_agrees_with_brute_force(through, area):
    scene = with_what_ifs(small_scene())
    found = Found(SERVICE, scene, through=through, **area, **WINDOW)
    rows = found.findings.tables[0]
    position = [rows.column(name).values for name in ("lat_deg", "lon_deg")]
    now, before = (brute_force(each, *position, through) for each in (scene, scene.baseline))
    is_served = now.max(axis=2) > 0
    assert 5 < found.summary["service_percent"] < found.summary["baseline_service_percent"] < 100
    assert rows.column("service_percent").values == pytest.approx(100 * is_served.mean(0), abs=1e-3)
    assert rows.column("baseline_percent").values == pytest.approx(
        100 * (before.max(axis=2) > 0).mean(0), abs=1e-3
    )
    runs = ["".join(" x"[int(not each)] for each in own).split() for own in is_served.T]
    assert rows.column("longest_outage_min").values.tolist() == [
        4 * max(map(len, own), default=0) for own in runs
    ]
    covered = Found(COVERAGE, scene, mask_deg=25, **area, **WINDOW).summary["coverage_percent"]
    if "grid_deg" in area:
        assert found.summary["service_percent"] <= covered == found.summary["coverage_percent"]
        return
    for own, handovers in zip(now.swapaxes(0, 1), rows.column("handovers").values, strict=True):
        held, count = None, 0
        for elevations in own:
            if held is None or elevations[held] < 0:
                taken = int(elevations.argmax()) if elevations.max() > 0 else None
                held, count = taken, count + (held is not None and taken is not None)
        assert handovers == count


@pytest.mark.parametrize("through", ["gateways", "links"])
@pytest.mark.parametrize("area", [{"grid_deg": 15}, {"places": PLACES}], ids=["grid", "places"])
def test_resilience_and_siting_agree_with_running_service_for_each(through, area):
    scene, given = small_scene(), {"through": through, **area, **WINDOW}

    def percent(scene, **more):
        return Found(SERVICE, scene, **given, **more).summary["service_percent"]

    ranked = Found(RESILIENCE, scene, objective="service", **given).table("gateways").rows()
    for row in ranked:
        assert row["lost_percent"] >= 0
        assert row["service_percent"] == pytest.approx(
            percent(scene, gateway=row["gateway"]), abs=2e-3
        )
    sites = [("Lima", -12, -77), ("Quito", 0, -78), ("Suva", -18, 178), ("Delhi", 28, 77)]
    text = "name,lat,lon\n" + "\n".join(",".join(map(str, each)) for each in sites)
    scene = edits.put_constellation(scene, scene.constellations[1].replace(gateways=None))
    sited = Found(SITE_GATEWAYS, scene, objective="service", text=text, count=2, **given).summary
    best = max(percent(with_site(with_site(scene, *a), *b)) for a, b in combinations(sites, 2))
    assert (sited["before"], sited["after"]) == pytest.approx((percent(scene), best), abs=2e-3)


async def rows(rig, answer, table=None):
    return (await rig.call("read_table", result=answer["id"], table=table, limit=1000))["rows"]


@pytest.mark.native
async def test_lagos_has_oneweb_in_view_and_no_service_without_accra(rig, shared_data):
    await rig.call("new_scene")
    await rig.call(
        "import_elements", text=(shared_data / "elements/oneweb-2026-07-24.tle").read_text()
    )
    await rig.call("import_gateways", text="name,lat,lon\nAccra,5.6,-0.2\nSofia,42.7,23.3\n")
    [place] = await rows(rig, await rig.call("service", places="Lagos", hours=2))
    assert (place["service_percent"], place["depends_on"]) == (100, "Accra (100%)")
    [proposal, other, *_] = (
        await rig.call("interpret", text="Accra is down tonight: what do we lose?")
    )["proposals"]
    assert [each["calls"][0]["tool"] for each in (proposal, other)] == ["service", "outage_impact"]
    lost = (await rig.call("service", places="Lagos", **proposal["calls"][0]["arguments"]))[
        "summary"
    ]
    assert (
        lost["service_percent"],
        lost["baseline_service_percent"],
        lost["coverage_percent"],
    ) == (50, 100, 100)
    assert not rig.workbench.scene.has_what_ifs


DEMAND = (
    "City;Lat;Lon;Demand "
    "(Gbps);Subscribers\nLagos;6,5;3,4;3;12.000\nAbuja;9,1;7,5;1;4.000\nSuva;-18;178;0,5;4.000\n"
)


@pytest.mark.parametrize(
    ("antennas", "capacities", "carried_mbps", "bottleneck"),
    [
        (12, {}, 4000, "places that reach no gateway"),
        (2, {"satellite_mbps": 400, "antenna_mbps": 400}, 800, "the number of antennas at Accra"),
        (1, {"antenna_mbps": 250, "satellite_mbps": 5000}, 250, "the antennas' capacity at Accra"),
    ],
)
async def test_carried_traffic_meets_its_bottleneck(
    rig, antennas, capacities, carried_mbps, bottleneck
):
    await rig.call("new_scene", preset="bent_pipe")
    await rig.call("edit_gateway", gateway="Accra", antennas=antennas)
    given = {"gateways": "Accra", "hours": 0.1, "user_mask_deg": 10, "demand": DEMAND}
    answer = await rig.call("service", **given, **capacities)
    assert ", own demand" in (await rig.workbench.results.get(answer["id"])).name
    found = answer["summary"]
    assert (found["offered_mbps"], found["carried_mbps"], found["bottleneck"]) == (
        4500,
        carried_mbps,
        bottleneck,
    )
    assert (found["service_percent"], found["weighted_service_percent"]) == (66.667, 80)


@pytest.mark.parametrize("through", ["gateways", "links"])
async def test_traffic_is_the_maximum_flow_where_antennas_are_to_spare(rig, through):
    await rig.call("new_scene", preset="bent_pipe")
    await rig.call("edit_gateway", gateway="Accra", antennas=200)
    await rig.call(
        "set_service",
        constellation="Bent pipe",
        capacity_mbps=900,
        gateways="Accra",
        crosslinks=through == "links",
    )
    await rig.call("set_gateway_terms", gateway="all", antenna_mbps=1000)
    await rig.call("reduce_capacity", gateway="Accra", rate_percent=30)
    [row] = await rows(rig, await rig.call("service", hours=0.01, demand=DEMAND), "traffic")
    study = Study(rig.workbench.scene, rig.host.now_s, rig.host.now_s)
    ecef_km = teme_to_ecef(study.motion.positions_teme_km([study.start_s])[:, 0], study.start_s)
    graph = networkx.DiGraph()
    for n in range(len(ecef_km)):
        graph.add_edge(("users", n), n, capacity=900)
    for lat_deg, lon_deg, mbps in ((6.5, 3.4, 3000), (9.1, 7.5, 1000), (-18, 178, 500)):
        graph.add_edge("source", f"at {lat_deg}", capacity=mbps)
        seen = sites_of([Gateway(name="U", lat_deg=lat_deg, lon_deg=lon_deg, mask_deg=25)]).in_view(
            ecef_km
        )[1]
        graph.add_edges_from((f"at {lat_deg}", ("users", n)) for n in seen.tolist())
    accra = sites_of([each for each in study.gateways if each.id == "accra"])
    graph.add_edges_from(((n, "sink") for n in accra.in_view(ecef_km)[1].tolist()), capacity=300)
    links = grid_links(study, ["Bent pipe"] * (through == "links"))[0].T.tolist()
    graph.add_edges_from([*links, *(each[::-1] for each in links)])
    assert (
        0
        < row["carried_mbps"]
        == networkx.maximum_flow_value(graph, "source", "sink")
        < row["baseline_mbps"]
    )


async def test_a_stated_fleet_decides_latency_resilience_and_the_live_figure(rig):
    await rig.call("new_scene", preset="bent_pipe")
    short = {"hours": 0.05}
    assert (
        "through gateways"
        in (await rig.call("latency", places=["Lisbon", "Sofia"], **short))["message"]
    )
    assert (await rig.call("resilience", **short))["summary"]["ranked_by"] == "service"
    live = Instant.of(rig.workbench.scene, rig.host.now_s).metrics()["service_percent"]
    one_step = await rig.call("service", hours=0.01, grid_deg=3)
    assert live == pytest.approx(one_step["summary"]["service_percent"], abs=0.05)
    assert (
        await rig.call(
            "run_workflow",
            workflow="service-outage-report",
            parameters={"gateway": "Accra", **short},
        )
    )["report"]
    await rig.call("set_service", constellation="Bent pipe", gateways="Tokyo")
    far = await rig.call("latency", places=["Lisbon", "Nairobi"], **short)
    assert far["summary"]["reachable_percent"] == 0
    with pytest.raises(InputError, match="line 3"):
        await rig.call("service", demand="name,lat,lon,demand\nA,1,2,3\nB,1,2,many\n")


def test_looks_are_counted_and_listed_as_sampling_finds_them():
    scene, given = walker(3, 3, 1, 700, 60), {"off_nadir_deg": 40, "min_sun_deg": 10, "hours": 48}
    found = Found(REVISIT, scene, places=PLACES[:2], within_hours=9, **given)
    looks, study = found.table("looks"), Study(scene, 0, 0)
    assert (
        len(looks)
        == found.values("points", "visits").sum()
        == round(4 * found.summary["looks_per_day"])
        > 4
    )
    times_s, firsts_h, between_h = looks.column("time").values, [], []
    for name, position in (("Lagos", (6.5, 3.4)), ("Oslo", (59.9, 10.8))):
        site = sites_of([Gateway(name=name, lat_deg=position[0], lon_deg=position[1])])
        own = [
            (row, s) for row, s in zip(looks.rows(), times_s, strict=True) if row["place"] == name
        ]
        firsts_h.append((own[0][1] - START.timestamp()) / 3600)
        between_h.append(48 / len(own))
        for row, time_s in own:
            around_s = time_s + np.arange(-1, 2) * 2.0
            index = study.fleet.index_of[row["satellite_id"]]
            ecef_km = teme_to_ecef(study.motion.positions_teme_km(around_s)[index], around_s)
            elevation = np.radians(site.look(ecef_km)[1][0])
            nadir_deg = np.degrees(
                np.arcsin(
                    np.linalg.norm(site.ecef_km)
                    * np.cos(elevation)
                    / np.linalg.norm(ecef_km, axis=1)
                )
            )
            assert row["off_nadir_deg"] == pytest.approx(nadir_deg.min(), abs=0.3)
            sun_deg = site.look(1.5e8 * sun_direction_ecef(around_s).T)[1][0, 1]
            assert 9.9 < row["sun_elevation_deg"] == pytest.approx(sun_deg, abs=0.06)
    assert found.summary["seen_within_percent"] == 50 * sum(each < 9 for each in firsts_h)
    assert found.summary["between_looks_h"] == pytest.approx(np.mean(between_h), abs=0.03)


async def test_a_sweep_finds_the_smallest_design_that_meets_its_constraints():
    rig = Rig()
    given = {"planes": [3, 6, 9], "hours": 1, "arguments": {"grid_deg": 30}}
    free = await rig.call("sweep", **given)
    assert "too short for these figures" in free["warnings"][0]
    assert "these vary Polar, the scene's last designed constellation" in str(free)
    _, middle, _ = sorted(await rows(rig, free), key=lambda row: row["satellites"])
    wanted = [f"coverage at least {middle['coverage_percent']}%", "longest gap under 2 h"]
    bound = await rig.call("sweep", constraints=wanted, **given)
    assert (bound["summary"]["smallest"], bound["summary"]["meeting"]) == (middle["design"], 2)
    assert (
        "No design meets"
        in (await rig.call("sweep", constraints=["satellites < 5"], **given))["message"]
    )
    few = await rig.call("sweep", constraints=["satellites at most 66"], **given)
    assert few["summary"]["best"] == middle["coverage_percent"]
    with pytest.raises(InputError, match="is in %"):
        await rig.call("sweep", constraints=["coverage over 3 km"], **given)
