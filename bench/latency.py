"""`latency` through the public tool, beside native networkx on the same graphs."""

import csv
import statistics
import time

import networkx
import numpy as np
from sgp4.api import Satrec, SatrecArray

from bench.harness.catalogues import EPOCH, Catalogue
from bench.harness.ground import earth_fixed_km, ground_km_and_up
from bench.harness.session import Bench

PLANES, PER_PLANE, PHASING = 72, 22, 13
STEPS, STEP_S = 200, 30
MASK_DEG = 25
ROUNDS = 5
PLACES = {"London": (51.5, -0.1), "New York": (40.7, -74.0)}


def run(bench: Bench) -> None:
    shell = {
        "satellites": PLANES * PER_PLANE,
        "planes": PLANES,
        "phasing": PHASING,
        "crosslinks": True,
    }
    given = {"hours": STEPS * STEP_S / 3600, "step_s": STEP_S, "mask_deg": MASK_DEG}
    given["places"] = [f"{name} {lat} {lon}" for name, (lat, lon) in PLACES.items()]
    with bench.browser() as tab:
        tab.start()
        tab.call("new_scene")
        tab.call("set_clock", time=EPOCH.isoformat())
        tab.call("add_walker", name="Shell", altitude_km=550, inclination_deg=53, **shell)
        first_s = tab.timed_call("latency", start="+1d", **given)[1]
        rounds = [tab.timed_call("latency", start=f"+{n}h", **given) for n in range(ROUNDS)]
        text = tab.call("export_table", result=rounds[0][0]["id"], table="latency")["text"]
        elements = Catalogue("", tab.call("export_elements", format="tle")["text"])
    ours_ms = [float(row["rtt_ms"] or "nan") for row in csv.DictReader(text.splitlines())]
    peers = [_networkx(elements) for _ in range(3)]
    bench.row(
        f"Latency: {shell['satellites']:,} satellites, {STEPS} steps of {STEP_S} s",
        statistics.median(seconds for _, seconds in rounds),
        "networkx, building each graph and searching it,",
        statistics.median(seconds for _, seconds in peers),
        times_faster=5,
    )
    bench.note(f"the first call, which loads rustworkx, took {first_s:.2f} s")
    worst_ms = np.abs(np.subtract(ours_ms, peers[0][0])).max()
    bench.check(worst_ms < 0.001, f"round trips within {worst_ms:.4f} ms")


def _networkx(elements: Catalogue) -> tuple[list[float], float]:
    """Return networkx's round trips, and its time from the elements to those."""
    fleet = SatrecArray([Satrec.twoline2rv(*pair) for pair in elements.element_lines()])
    count = PLANES * PER_PLANE
    plane, slot = np.divmod(np.arange(count), PER_PLANE)
    ahead = plane * PER_PLANE + (slot + 1) % PER_PLANE
    beside = (plane + 1) % PLANES * PER_PLANE + (slot + PHASING * (plane == PLANES - 1)) % PER_PLANE
    near, far = np.tile(np.arange(count), 2), np.r_[ahead, beside]
    ground, up = ground_km_and_up(*np.array(list(PLACES.values())).T)
    began, rtts_ms = time.perf_counter(), []
    for now in earth_fixed_km(fleet, np.arange(STEPS) * STEP_S / 86_400).swapaxes(0, 1):
        graph = networkx.Graph()
        lengths_km = np.linalg.norm(now[near] - now[far], axis=1).tolist()
        graph.add_weighted_edges_from(zip(near.tolist(), far.tolist(), lengths_km, strict=True))
        for name, here, vertical in zip(PLACES, ground, up, strict=True):
            range_km = np.linalg.norm(now - here, axis=1)
            seen = (now - here) @ vertical >= np.sin(np.radians(MASK_DEG)) * range_km
            graph.add_weighted_edges_from(
                (name, n, range_km[n]) for n in np.flatnonzero(seen).tolist()
            )
        rtts_ms.append(2 * networkx.shortest_path_length(graph, *PLACES, "weight") / 299.792458)
    return rtts_ms, time.perf_counter() - began
