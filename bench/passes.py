"""`find_passes` through the public tool, beside Skyfield and Brahe on one native core."""

import csv
import importlib.util
import itertools
import json
import random
import statistics
import time
from collections import defaultdict
from datetime import datetime, timedelta

from skyfield.api import EarthSatellite, load, wgs84

from bench.harness.catalogues import EPOCH, catalogue, twelve_sites
from bench.harness.session import Bench, Tab

MASK_DEG = 10
SAMPLE = 100
ROUNDS = 3
BRAHE_STEP_S = 60.0
TARGETS = {"starlink": 200, "active": 170}
# Skyfield finds edges to half a second. An edge that is further off in time must be a slow one:
# Skyfield's own elevation at our time must then be at the mask.
TOLERANCE_S = 1.0
TOLERANCE_DEG = 0.005

_SAMPLED_ROWS = """async ([result, ids]) => {
    const { text } = await subpoint.call("export_table", {result, table: "passes", format: "csv"});
    const [header, ...rows] = text.split(/\\r?\\n/);
    return [header, ...rows.filter((row) => ids.includes(Number.parseInt(row)))];
}"""


def run(bench: Bench) -> None:
    for name, target in TARGETS.items():
        _measure(bench, name, target)


def _measure(bench: Bench, name: str, target: float) -> None:
    elements, gateways = catalogue(name), twelve_sites()
    lines = elements.element_lines()
    sampled_lines = random.Random(1).sample(lines, SAMPLE)
    sample = [EarthSatellite(*pair) for pair in sampled_lines]
    sites = {
        site["properties"]["name"]: wgs84.latlon(*site["geometry"]["coordinates"][1::-1])
        for site in json.loads(gateways)["features"]
    }
    with bench.browser() as tab:
        tab.start()
        tab.call("new_scene")
        tab.call("import_elements", text=elements.text, constellation=name)
        tab.call("import_gateways", text=gateways)
        tab.call("set_clock", time=EPOCH.isoformat())
        ours_s = []
        # Each round has a day of its own, so that nothing can be answered from a cache.
        for day in reversed(range(ROUNDS)):
            start = (EPOCH + timedelta(days=day)).isoformat()
            result, seconds = tab.timed_call(
                "find_passes", start=start, hours=24, mask_deg=MASK_DEG
            )
            ours_s.append(seconds)
        memory_mb = tab.peak_memory_mb()
        agains_s = []
        for gateway in list(sites)[:ROUNDS]:
            tab.call("gateway_outage", gateway=gateway, start="+6h", hours=6)
            again = tab.timed_call("find_passes", start=start, hours=24, mask_deg=MASK_DEG)
            agains_s.append(again[1])
        overlapping = (EPOCH - timedelta(hours=1)).isoformat()
        overlap_s = tab.timed_call("find_passes", start=overlapping, hours=24, mask_deg=MASK_DEG)[1]
        # A clock that runs gives each call a start of its own.
        later = (EPOCH + timedelta(seconds=20)).isoformat()
        later_s = tab.timed_call("find_passes", start=later, hours=24, mask_deg=MASK_DEG)[1]
        ours = _our_edges(tab, result["id"], sample)
    first_s, again_s = statistics.median(ours_s), statistics.median(agains_s)
    bench.row(
        f"Passes: {elements.title} again, after an outage",
        again_s,
        "the first search",
        first_s,
        within_times=0.3,
    )
    bench.note(f"from an hour earlier: {overlap_s / first_s:.2f} times as long")
    bench.note(f"from 20 s later, as under a running clock: {later_s / first_s:.2f} times as long")
    rounds = [_skyfield_edges(sample, sites) for _ in range(ROUNDS)]
    skyfield_s = statistics.median(seconds for _, seconds in rounds) * len(lines) / SAMPLE
    bench.row(
        f"Passes: {elements.title}, {len(lines):,} objects x {len(sites)} sites x 24 hours",
        statistics.median(ours_s),
        f"Skyfield, scaled from {SAMPLE} objects,",
        skyfield_s,
        times_faster=target,
    )
    bench.note(f"rounds {', '.join(f'{s:.2f}' for s in ours_s)} s; peak memory {memory_mb:.0f} MB")
    bench.note(
        f"the visit's first call, made while the page still loads, is "
        f"{skyfield_s / ours_s[0]:.0f} times Skyfield, and asking again takes "
        f"{again_s / ours_s[0]:.2f} of it"
    )
    _compare(bench, ours, rounds[0][0], sample, sites)
    if not importlib.util.find_spec("brahe"):
        bench.note("Brahe: skipped. It needs `.venv/bin/python -m pip install brahe`.")
        return
    theirs, seconds = _brahe_edges(sampled_lines, sites)
    seconds *= len(lines) / SAMPLE
    bench.note(
        f"Brahe, scaled from {SAMPLE} objects, {seconds:.4g} s; "
        f"{seconds / statistics.median(ours_s):.3g} times as fast"
    )
    _compare(bench, _without_missed_short_passes(bench, ours, theirs), theirs, sample, sites)


def _our_edges(tab: Tab, result: str, sample: list[EarthSatellite]) -> dict:
    ids = [satellite.model.satnum for satellite in sample]
    header, *rows = tab.page.evaluate(_SAMPLED_ROWS, [result, ids])
    edges = defaultdict(list)
    for row in csv.DictReader([header.lstrip("\ufeff"), *rows]):
        for edge, cut in (("aos", "cut_start"), ("los", "cut_end")):
            if row[cut].lower() != "true":
                moment = datetime.fromisoformat(row[edge])
                edges[int(row["satellite_id"]), row["gateway"]].append(moment)
    return edges


def _skyfield_edges(sample: list[EarthSatellite], sites: dict) -> tuple[dict, float]:
    start = load.timescale().from_datetime(EPOCH)
    began = time.perf_counter()
    events = {
        (satellite.model.satnum, name): satellite.find_events(site, start, start + 1, MASK_DEG)
        for satellite in sample
        for name, site in sites.items()
    }
    seconds = time.perf_counter() - began
    return {
        pair: [moment.utc_datetime() for moment, kind in zip(*found, strict=True) if kind != 1]
        for pair, found in events.items()
    }, seconds


def _brahe_edges(lines: list[tuple[str, str]], sites: dict) -> tuple[dict, float]:
    import brahe

    # Measured Earth orientation would have to be downloaded, and Subpoint uses none either.
    brahe.set_global_eop_provider(brahe.StaticEOPProvider.from_zero())
    start = brahe.Epoch.from_datetime(*EPOCH.timetuple()[:5], 0.0, 0.0, brahe.TimeSystem.UTC)
    search = brahe.AccessSearchConfig(initial_time_step=BRAHE_STEP_S, parallel=False)
    mask = brahe.ElevationConstraint(MASK_DEG)
    places = {
        name: brahe.PointLocation(site.longitude.degrees, site.latitude.degrees, 0.0)
        for name, site in sites.items()
    }
    orbits = {int(pair[0][2:7]): brahe.SGPPropagator.from_tle(*pair, 60.0) for pair in lines}
    began = time.perf_counter()
    windows = {
        (number, name): brahe.location_accesses(
            place, orbit, start, start + 86_400.0, mask, config=search
        )
        for number, orbit in orbits.items()
        for name, place in places.items()
    }
    seconds = time.perf_counter() - began
    return {
        pair: [
            EPOCH + timedelta(seconds=edge - start)
            for window in found
            for edge in (window.window_open, window.window_close)
            if 0.01 < edge - start < 86_399.99
        ]
        for pair, found in windows.items()
    }, seconds


def _without_missed_short_passes(bench: Bench, ours: dict, theirs: dict) -> dict:
    """Drop our passes that Brahe steps over because they are shorter than its step."""
    kept, missed = {}, 0
    for pair, edges in ours.items():
        kept[pair] = sorted(edges)
        for first, second in itertools.pairwise(sorted(edges)):
            near = [edge for edge in theirs[pair] if abs((edge - first).total_seconds()) < 60]
            if (second - first).total_seconds() < BRAHE_STEP_S and not near:
                kept[pair] = [edge for edge in kept[pair] if edge not in (first, second)]
                missed += 1
    bench.note(f"Brahe missed {missed} passes shorter than its step of {BRAHE_STEP_S:g} s")
    return kept


def _compare(bench: Bench, ours: dict, theirs: dict, sample: list, sites: dict) -> None:
    satellites = {satellite.model.satnum: satellite for satellite in sample}
    timescale = load.timescale()

    def at_mask(pair: tuple[int, str], moment: datetime) -> bool:
        seen = (satellites[pair[0]] - sites[pair[1]]).at(timescale.from_datetime(moment))
        return abs(seen.altaz()[0].degrees - MASK_DEG) <= TOLERANCE_DEG

    close = slow = wrong = 0
    for pair, expected in theirs.items():
        found = sorted(ours.get(pair, []))
        if len(found) != len(expected):
            wrong += max(len(found), len(expected))
            bench.note(f"{pair}: {len(found)} rises and sets, and the peer has {len(expected)}")
            continue
        for mine, other in zip(found, expected, strict=True):
            if abs((mine - other).total_seconds()) <= TOLERANCE_S:
                close += 1
            elif at_mask(pair, mine):
                slow += 1
            else:
                wrong += 1
    bench.check(
        close > 0 and wrong == 0,
        f"{close:,} rises and sets within {TOLERANCE_S:g} s, "
        f"{slow} slow ones within {TOLERANCE_DEG}°, {wrong} neither",
    )
