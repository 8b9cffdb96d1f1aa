"""The longest main-thread task while Starlink's passes are found and their card is drawn."""

from bench.harness.catalogues import EPOCH, catalogue, twelve_sites
from bench.harness.session import Bench

TARGET_MS = 100

_WATCH = """() => {
    window.longTasks = [];
    new PerformanceObserver((list) => longTasks.push(...list.getEntries().map((t) => t.duration)))
        .observe({ type: "longtask" });
}"""
# A task of known length shows that the observer works. It is the last one reported.
_CONTROL = """() => new Promise((resolve) => setTimeout(() => {
    const count = longTasks.length;
    for (const end = performance.now() + 60; performance.now() < end; );
    setTimeout(() => resolve([longTasks.splice(0, count), longTasks.splice(0)]), 200);
}))"""


def run(bench: Bench) -> None:
    elements = catalogue("starlink")
    print(f"\nThe longest main-thread task: passes of {elements.title} over 12 sites, and the card")
    with bench.browser() as tab:
        tab.start()
        tab.call("new_scene")
        tab.call("import_elements", text=elements.text)
        tab.call("import_gateways", text=twelve_sites())
        tab.call("set_clock", time=EPOCH.isoformat())
        tab.call("play_clock")
        tab.page.wait_for_timeout(2000)
        tab.page.evaluate(_WATCH)
        observed = True
        for title, hours in (("the first analysis, which loads Vega", 24), ("the next", 23)):
            tab.call("find_passes", hours=hours)
            tab.page.wait_for_timeout(500)
            tab.page.wait_for_selector("#entries > :last-child .chart-view svg", state="attached")
            tab.page.wait_for_timeout(1000)
            tasks_ms, control = tab.page.evaluate(_CONTROL)
            observed &= bool(control)
            longest = f"{max(tasks_ms):.0f} ms" if tasks_ms else "under 50 ms"
            verdict = "met" if max(tasks_ms, default=0) <= TARGET_MS else "MISSED"
            bench.note(f"{title}: {longest} (target {TARGET_MS}: {verdict})")
    bench.check(observed, "the browser also reported a task that was made long on purpose")
