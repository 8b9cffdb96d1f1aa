"""`coverage` through the public tool, beside every satellite against every cell in native numpy."""

import statistics
import time
from datetime import timedelta

import numpy as np
from sgp4.api import Satrec, SatrecArray

from bench.harness.catalogues import EPOCH, Catalogue, catalogue
from bench.harness.ground import earth_fixed_km, ground_km_and_up
from bench.harness.session import Bench, Tab
from builder.workspace import SHARED

MASK_DEG = 10
STEP_S = 60
ROUNDS = 3
# About the median in view of OneWeb, so that the check can tell right from wrong.
FOLD = 24
_PAIRS_AT_ONCE = 65_536


def run(bench: Bench) -> None:
    _against_all_pairs(bench, _oneweb())
    _by_footprint(bench, catalogue("starlink"))


def _oneweb() -> Catalogue:
    file = SHARED / f"data/elements/oneweb-{EPOCH:%Y-%m-%d}.tle"
    if file.exists():
        return Catalogue("OneWeb", file.read_text())
    lines = catalogue("active").element_lines()[11_000:11_651]
    return Catalogue("synthetic", "\n".join(line for pair in lines for line in pair))


def _load(tab: Tab, elements: Catalogue) -> None:
    tab.start()
    tab.call("new_scene")
    tab.call("import_elements", text=elements.text, constellation="Fleet")
    tab.call("set_clock", time=EPOCH.isoformat())


def _against_all_pairs(bench: Bench, elements: Catalogue) -> None:
    sampled, steps = 24, 24 * 3600 // STEP_S
    given = {"grid_deg": 2, "mask_deg": MASK_DEG, "fold": FOLD}
    with bench.browser() as tab:
        _load(tab, elements)
        starts = [(EPOCH + timedelta(days=day)).isoformat() for day in range(ROUNDS)]
        ours_s = [
            tab.timed_call("coverage", start=start, hours=24, step_s=STEP_S, **given)[1]
            for start in starts
        ]
        ours = tab.call("coverage", hours=24, step_s=86_400 / sampled, **given)["summary"]
    rounds = [_all_pairs(elements, 2, np.arange(sampled) / sampled, FOLD) for _ in range(ROUNDS)]
    bench.row(
        f"Coverage: {elements.title}, {len(elements.element_lines())} satellites, 2° grid, "
        f"24 hours at {STEP_S} s",
        statistics.median(ours_s),
        f"all pairs in numpy, scaled from {sampled} steps,",
        statistics.median(seconds for *_, seconds in rounds) * steps / sampled,
        times_faster=10,
    )
    _compare(bench, ours, rounds[0])


def _by_footprint(bench: Bench, elements: Catalogue) -> None:
    with bench.browser() as tab:
        _load(tab, elements)
        seconds = {
            (grid_deg, mask_deg): tab.timed_call(
                "coverage", hours=2, grid_deg=grid_deg, step_s=STEP_S, mask_deg=mask_deg
            )[1]
            for grid_deg, mask_deg in ((2, MASK_DEG), (1, MASK_DEG), (1, 60))
        }
        memory_mb = tab.peak_memory_mb()
        ours = tab.call("coverage", hours="60s", grid_deg=1, mask_deg=MASK_DEG, fold=6 * FOLD)[
            "summary"
        ]
    theirs = _all_pairs(elements, 1, np.zeros(1), 6 * FOLD)
    bench.row(
        f"Coverage: {elements.title}, {len(elements.element_lines()):,} satellites, 1° grid, "
        "2 hours",
        seconds[1, MASK_DEG],
        "all pairs in numpy, scaled from 1 step,",
        theirs[2] * 7200 / STEP_S,
    )
    bench.note(
        f"a quarter of the cells: {seconds[2, MASK_DEG]:.2f} s; small footprints (a 60° mask): "
        f"{seconds[1, 60]:.2f} s; peak memory {memory_mb:.0f} MB "
        f"(target under 1,000: {'met' if memory_mb < 1000 else 'MISSED'})"
    )
    _compare(bench, ours, theirs)


def _all_pairs(elements: Catalogue, grid_deg: float, days: np.ndarray, fold: int) -> tuple:
    """Open WebKitGTK through Selenium."""
    lat_deg, lon_deg = np.mgrid[-90:90:grid_deg, -180:180:grid_deg].reshape(2, -1) + grid_deg / 2
    ground, up = ground_km_and_up(lat_deg, lon_deg)
    level, size2 = (ground * up).sum(axis=1)[:, None], (ground * ground).sum(axis=1)[:, None]
    fleet = SatrecArray([Satrec.twoline2rv(*pair) for pair in elements.element_lines()])
    began = time.perf_counter()
    counts = np.zeros((len(days), len(ground)))
    for step, now in enumerate(earth_fixed_km(fleet, days).swapaxes(0, 1)):
        radius2, at_once = (now * now).sum(axis=1), _PAIRS_AT_ONCE // len(now)
        for first in range(0, len(ground), at_once):
            cells = slice(first, first + at_once)
            range_km = np.sqrt(radius2 + size2[cells] - (2 * ground[cells]) @ now.T)
            seen = up[cells] @ now.T - level[cells] >= np.sin(np.radians(MASK_DEG)) * range_km
            counts[step, cells] = np.count_nonzero(seen, axis=1)
    weights = np.cos(np.radians(lat_deg))
    percent = 100 * np.average((counts >= fold).mean(axis=0), weights=weights)
    return percent, np.average(counts.mean(axis=0), weights=weights), time.perf_counter() - began


def _compare(bench: Bench, ours: dict, theirs: tuple) -> None:
    bench.check(
        abs(ours["coverage_percent"] - theirs[0]) < 0.002
        and abs(ours["mean_in_view"] - theirs[1]) < 0.01,
        f"on those steps, coverage {ours['coverage_percent']}% and {theirs[0]:.3f}%; "
        f"mean in view {ours['mean_in_view']} and {theirs[1]:.2f}",
    )
