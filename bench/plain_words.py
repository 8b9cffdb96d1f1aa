"""How long `interpret` takes in the page, beside a call that computes nothing."""

import statistics

from bench.harness.catalogues import catalogue
from bench.harness.session import Bench, Tab
from builder.workspace import ROOT

_REQUESTS = ROOT / "tests/language/requests_set_aside.txt"


def run(bench: Bench) -> None:
    with bench.browser() as tab:
        tab.start()
        tab.page.evaluate("() => location.assign('#/settings')")
        _measure(bench, tab, "the starter scene")
        tab.call("import_elements", text=catalogue("active").text)
        _measure(bench, tab, "all active objects")


def _measure(bench: Bench, tab: Tab, scene: str) -> None:
    tab.page.wait_for_timeout(4000)
    lines = _REQUESTS.read_text("utf-8").splitlines()
    requests = [line.partition(" =>")[0] for line in lines if " =>" in line]
    first_s, *times_s = [tab.timed_call("interpret", text=text)[1] for text in requests]
    idle_s = statistics.median(tab.timed_call("list_scenario")[1] for _ in range(30))
    bench.row(
        f"Reading a request: {scene}",
        statistics.median(times_s),
        "an empty call",
        idle_s,
        within_times=0.1 / idle_s,
    )
    slow_ms = 1000 * statistics.quantiles(times_s, n=20)[-1]
    bench.note(f"95th percentile {slow_ms:.0f} ms (target 100); the first {1000 * first_s:.0f} ms")
