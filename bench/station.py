"""A year of Sun outages beside Skyfield, and the frame rate of the pass view."""

import sys
import time

import numpy as np

from bench.harness.catalogues import EPOCH
from bench.harness.session import Bench
from builder.workspace import ROOT

sys.path.append(str(ROOT / "tests"))

from rig import ISS
from sky_reference import ASTRA, Observer, moments, runs, seconds

SITES = [(36.0 + 2 * n, -5.0 + 4 * n) for n in range(10)]
SEPARATION_DEG = 1.0
MASK_DEG = 10
_FRAMES = """() => new Promise((resolve) => {
    let frames = 0;
    const mark = document.querySelector("[data-mark=satellite]");
    new MutationObserver(() => frames++).observe(mark, { attributeFilter: ["transform"] });
    setTimeout(() => resolve(frames / 5), 5000);
})"""


def run(bench: Bench) -> None:
    with bench.browser() as tab:
        tab.start()
        tab.call("set_clock", time=EPOCH.isoformat())
        tab.call("new_scene")
        tab.call("import_elements", text=ASTRA)
        for number, (lat_deg, lon_deg) in enumerate(SITES):
            tab.call("add_gateway", name=f"Site {number}", lat_deg=lat_deg, lon_deg=lon_deg)
        found, ours_s = tab.timed_call("sun_outages", separation_deg=SEPARATION_DEG, hours=8760)
        ours = tab.call("read_table", result=found["id"], where={"gateway": "Site 0"}, limit=50)
        began_s = time.perf_counter()
        theirs = _skyfield_outages(Observer(ASTRA, *SITES[0]))
        peer_s = (time.perf_counter() - began_s) * len(SITES)
        bench.row("Sun outages: a year at ten sites (target 5 s)", ours_s, "Skyfield", peer_s)
        spans = [(seconds(row["start"]), seconds(row["end"])) for row in ours["rows"]]
        agrees = len(spans) == len(theirs) and np.abs(np.subtract(spans, theirs)).max() < 3
        bench.check(bool(agrees), f"the {len(theirs)} outages of one site, within 3 s")

        tab.call("import_elements", text=ISS)
        tab.call("new_scene", preset="station", place="48.14 11.58", satellites=["ISS"])
        tab.call("set_clock", time="2026-07-24T13:11:00Z")
        tab.call("play_clock", playing=True)
        tab.page.evaluate("location.hash = '#/sky/my-station'")
        tab.page.get_by_text("Sets in").wait_for()
        bench.note(
            f"the pass view draws {tab.page.evaluate(_FRAMES):.0f} frames a second (target 10)"
        )


def _skyfield_outages(sky: Observer) -> list[tuple[float, float]]:
    """Sample every half hour, then every minute near the Sun, and then every second."""
    times_s = EPOCH.timestamp() + np.arange(0, 365 * 86_400, 1800.0)
    for near_deg, around_s in ((5, np.arange(-900, 900, 60)), (1.2, np.arange(-30, 31))):
        times_s = np.unique(times_s[sky.sun_angle_deg(times_s) < near_deg, None] + around_s)
    is_up = sky.sight(moments(times_s)).altaz()[0].degrees > MASK_DEG
    return runs(times_s, is_up & (sky.sun_angle_deg(times_s) < SEPARATION_DEG))
