"""SGP4 for the active catalogue in the page's worker, beside satellite.js's WebAssembly."""

import statistics
from pathlib import Path

from bench.harness.catalogues import EPOCH, catalogue
from bench.harness.session import Bench
from builder.site import Page
from builder.workspace import NODE_MODULES

ROUNDS = 5
TIMES = 96
TOLERANCE_KM = 0.01
_FOLDER = Path(__file__).parent / "sgp4_page"


def run(bench: Bench) -> None:
    if not (NODE_MODULES / "satellite.js").exists():
        print("\nPositions: skipped. It needs `npm install --no-save satellite.js@7.2.0`.")
        return
    elements = catalogue("active")
    lines = elements.element_lines()
    times_s = [EPOCH.timestamp() + step * 86_400 / TIMES for step in range(TIMES)]
    with bench.browser(Page(_FOLDER / "index.html", _FOLDER / "entry.py")) as tab:
        tab.start()
        job = {"text": elements.text, "lines": list(map(list, lines)), "times_s": times_s}
        race = tab.page.evaluate("(job) => subpoint.race(job)", job | {"rounds": ROUNDS})
    ours_s, peer_s = race["seconds"]["ours"], race["seconds"]["peer"]
    bench.row(
        f"Positions: {elements.title}, {len(lines):,} objects x {TIMES} times in 24 hours",
        statistics.median(ours_s),
        "satellite.js, which gives velocities too,",
        statistics.median(peer_s),
        times_faster=0.8,
    )
    bench.note(
        f"first round {ours_s[0]:.2f} s and {peer_s[0]:.2f} s: "
        "in it, Subpoint also searches each orbit for its first failure"
    )
    bench.check(
        race["compared"] > 0.99 * len(lines) * TIMES
        and race["worst_km"] < TOLERANCE_KM
        and not race["only_peer_refuses"],
        f"{race['compared']:,} positions within {1000 * race['worst_km']:.2g} m; "
        f"{race['only_we_refuse']:,} refused by Subpoint alone, "
        f"{race['only_peer_refuses']:,} by satellite.js alone",
    )
