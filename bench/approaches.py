"""`close_approaches` through the public tool, beside native `sgp4` sampled every 10 s."""

import csv
import statistics
import time

import numpy as np
from sgp4.api import Satrec, SatrecArray

from bench.harness.catalogues import EPOCH, catalogue
from bench.harness.ground import EPOCH_JD
from bench.harness.session import Bench

THRESHOLD_KM = 50
STEP_S = 10
ONE_IN = 16
ROUNDS = 3


def run(bench: Bench) -> None:
    elements = catalogue("active")
    fleet = [Satrec.twoline2rv(*pair) for pair in elements.element_lines()]
    primary = fleet[len(fleet) // 2]
    given = {"satellites": [primary.satnum], "hours": 24, "threshold_km": THRESHOLD_KM}
    with bench.browser() as tab:
        tab.start()
        tab.call("new_scene")
        tab.call("import_elements", text=elements.text, constellation="Active")
        tab.call("set_clock", time=EPOCH.isoformat())
        rounds = [
            tab.timed_call("close_approaches", start=f"+{n}d", **given) for n in range(ROUNDS)
        ]
        text = tab.call("export_table", result=rounds[0][0]["id"], table="approaches")["text"]
    sample = [other for other in fleet[::ONE_IN] if other is not primary]
    theirs, seconds = _sampled(primary, sample)
    bench.row(
        f"Close approaches: 1 satellite against {len(fleet):,} ({elements.title}), 24 hours",
        statistics.median(seconds for _, seconds in rounds),
        f"sgp4 every {STEP_S} s, scaled from {len(sample):,} objects,",
        seconds * len(fleet) / len(sample),
        times_faster=5,
    )
    ours: dict[int, float] = {}
    for row in csv.DictReader(text.splitlines()):
        ours.setdefault(int(row["other_id"]), float(row["miss_km"]))
    ours = {other.satnum: ours[other.satnum] for other in sample if other.satnum in ours}
    worst_km = max(abs(ours.get(n, np.inf) - theirs.get(n, 0)) for n in ours.keys() | theirs.keys())
    bench.check(
        worst_km < 0.1,
        f"{len(ours)} and {len(theirs)} of those come within {THRESHOLD_KM} km; "
        f"their least ranges are within {worst_km * 1000:.0f} m",
    )


def _sampled(primary: Satrec, others: list[Satrec]) -> tuple[dict[int, float], float]:
    """Return each object's least range in km, along the chords beside its nearest samples."""
    days = np.arange(0, 86_401, STEP_S) / 86_400
    whole = np.full(len(days), EPOCH_JD)
    began, least_km = time.perf_counter(), {}
    own = primary.sgp4_array(whole, days)[1]
    for other in others:
        apart = SatrecArray([other]).sgp4(whole, days)[1][0] - own
        near = np.flatnonzero(np.einsum("ij,ij->i", apart, apart)[:-1] < 250**2)
        chord = apart[near + 1] - apart[near]
        share = (-(apart[near] * chord).sum(axis=1) / (chord * chord).sum(axis=1)).clip(0, 1)
        miss_km = np.linalg.norm(apart[near] + chord * share[:, None], axis=1).min(initial=np.inf)
        if miss_km <= THRESHOLD_KM:
            least_km[other.satnum] = miss_km
    return least_km, time.perf_counter() - began
