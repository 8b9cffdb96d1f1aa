"""`service` through the public tool, beside `coverage` on the same grid."""

import statistics

from bench.harness.catalogues import EPOCH
from bench.harness.session import Bench
from builder.workspace import SHARED

ROUNDS = 3
CASES = (("oneweb", "ksat.geojson", 24), ("starlink", "starlink-gateways.csv", 2))


def run(bench: Bench) -> None:
    if not (SHARED / "data").is_dir():
        print("\nService: skipped, as it needs the real fleets and sites in ../shared/data")
        return
    for fleet, sites, hours in CASES:
        _compare(bench, fleet, sites, {"hours": hours, "grid_deg": 2, "step_s": 60})


def _compare(bench: Bench, fleet: str, sites: str, given: dict) -> None:
    calls = [
        ("coverage", {"mask_deg": 25}),
        *(("service", {"through": route, "user_mask_deg": 25}) for route in ("gateways", "links")),
    ]
    with bench.browser() as tab:
        tab.start()
        tab.call("new_scene")
        tab.call("set_clock", time=EPOCH.isoformat())
        elements = SHARED / f"data/elements/{fleet}-{EPOCH:%Y-%m-%d}.tle"
        tab.call("import_elements", text=elements.read_text())
        tab.call("import_gateways", text=(SHARED / "data/gateways" / sites).read_text())
        tab.call("toggle_gateways", gateways="all", enabled=True)
        rounds = [
            [tab.timed_call(tool, **given, **more) for tool, more in calls] for _ in range(ROUNDS)
        ]
        peak_mb = tab.peak_memory_mb()
    covered_s, *ours_s = (
        statistics.median(s for _, s in runs) for runs in zip(*rounds, strict=True)
    )
    for through, seconds in zip(("a bent pipe", "crosslinks"), ours_s, strict=True):
        work = f"Service: {fleet} with {sites}, {given['hours']} hours, through {through}"
        bench.row(work, seconds, "coverage", covered_s, within_times=3)
    bench.note(f"peak memory {peak_mb:,.0f} MB (target 1,000)")
    covered, served = (answer["summary"] for answer, _ in rounds[0][:2])
    bench.check(
        served["service_percent"] <= served["coverage_percent"] == covered["coverage_percent"],
        f"{served['service_percent']}% is served, of {covered['coverage_percent']}% covered",
    )
