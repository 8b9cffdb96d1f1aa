"""Long work in the page with a worker for each core, beside the same work with one."""

import os

from bench.harness.catalogues import EPOCH, catalogue, twelve_sites
from bench.harness.session import Bench, Tab
from builder.workspace import SHARED

CORES = os.cpu_count() or 1
ONEWEB = "elements/oneweb-2026-07-24.tle", "gateways/provider-networks.csv"
SWEEP = {
    "analysis": "coverage",
    "planes": [12, 16, 20],
    "per_plane": [20, 24],
    "altitudes_km": [600, 900, 1200],
    "inclinations_deg": [55, 87],
}

_CANCEL = """async () => {
    const began = performance.now();
    await subpoint.cancel();
    await window.running;
    return performance.now() - began;
}"""


def run(bench: Bench) -> None:
    _compare(bench, "A sweep of 36 designs by coverage", None, "sweep", SWEEP, 1.6)
    if all((SHARED / "data" / name).exists() for name in ONEWEB):
        files = tuple((SHARED / "data" / name).read_text() for name in ONEWEB)
        _compare(bench, "Resilience of OneWeb x 117 sites", files, "resilience", {}, 1.6)
    files = catalogue("starlink").text, twelve_sites()
    _compare(bench, "A week of Starlink's passes", files, "find_passes", {"hours": 168}, 1.3)
    _cancel(bench)


def _open(tab: Tab, files: tuple[str, ...] | None, workers: int) -> None:
    tab.start()
    tab.page.evaluate("(workers) => subpoint.configure({ workers })", workers)
    if files:
        tab.call("new_scene")
        tab.call("import_elements", text=files[0])
        tab.call("import_gateways", text=files[1])
    tab.call("set_clock", time=EPOCH.isoformat())
    tab.call("find_passes", hours=0.1)


def _compare(
    bench: Bench, work: str, files: tuple[str, ...] | None, tool: str, given: dict, target: float
) -> None:
    """Time one call in a new browser for each number of workers, so their start is included."""
    runs = []
    for workers in (1, CORES):
        with bench.browser() as tab:
            _open(tab, files, workers)
            runs.append(tab.timed_call(tool, **given))
    (alone, alone_s), (shared, shared_s) = runs
    bench.row(f"Workers: {work}, on {CORES}", shared_s, "one worker", alone_s, times_faster=target)
    if CORES > 1:
        # This is Karp and Flatt's measure, so it also holds the workers' start and all contention.
        serial = (CORES * shared_s / alone_s - 1) / (CORES - 1)
        on_eight = 1 / (serial + (1 - serial) / 8)
        bench.note(f"serial share {serial:.0%}, which implies {on_eight:.1f} times on eight cores")
    bench.check(alone["digest"] == shared["digest"], "both give the same digest")


def _cancel(bench: Bench) -> None:
    with bench.browser() as tab:
        _open(tab, None, max(2, CORES))
        with tab.page.expect_worker(lambda worker: "pool-worker" in worker.url):
            tab.page.evaluate(
                "(sweep) => { window.running = subpoint.call('sweep', sweep).catch(() => {}); }",
                SWEEP,
            )
        # By then the workers are computing.
        tab.page.wait_for_timeout(5000)
        print("\nWorkers: cancelling that sweep")
        bench.note(f"{tab.page.evaluate(_CANCEL):.0f} ms (target 200)")
