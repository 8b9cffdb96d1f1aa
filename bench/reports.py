"""Exporting a report of 100 results, beside one of 10."""

from bench.harness.catalogues import EPOCH
from bench.harness.session import Bench

FEW, MANY = 10, 100


def run(bench: Bench) -> None:
    with bench.browser() as tab:
        tab.start()
        given = {"start": EPOCH.isoformat(), "satellites": ["Imager 1-01"], "hours": 12}
        ids = [tab.call("find_passes", **given, mask_deg=5 + n / 10)["id"] for n in range(MANY)]
        seconds, sizes_mb = {}, {}
        # The first export loads the charts' library, and is not counted.
        for count in (1, FEW, MANY):
            report = tab.call("create_report", title=f"{count} results", results=ids[:count])
            file, seconds[count] = tab.timed_call("export_report", report=report["id"])
            sizes_mb[count] = len(file["text"]) / 1e6
        verdict = tab.call("verify_report", text=file["text"])
    bench.row(
        f"Exporting a report of {MANY} results",
        seconds[MANY],
        f"one of {FEW}",
        seconds[FEW],
        within_times=1.2 * MANY / FEW,
    )
    bench.note(f"the files have {sizes_mb[MANY]:.1f} MB and {sizes_mb[FEW]:.1f} MB")
    bench.check(verdict["status"] == "identical", "the long report verifies")
