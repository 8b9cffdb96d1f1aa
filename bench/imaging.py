"""`plan_imaging` on a public benchmark's cases, beside a greedy plan and a long annealing."""

import math
import random
import sys

from bench.harness.session import Bench
from builder.workspace import ROOT, SHARED

sys.path.append(str(ROOT / "tests"))

from imaging_cases import TRIAL_SHARES, arguments_of, calls_to_load

CASES = SHARED / "data/imaging"
SIZES = (2_000, 20_000)


def run(bench: Bench) -> None:
    if not CASES.is_dir():
        print("\nImaging: skipped, as it needs the benchmark's cases in ../shared/data")
        return
    with bench.browser() as tab:
        tab.start()
        for case, annealed in TRIAL_SHARES.items():
            for tool, arguments in calls_to_load(CASES / case):
                tab.call(tool, **arguments)
            plan, seconds = tab.timed_call("plan_imaging", **arguments_of(case))
            ours, greedy, bound = (
                plan["summary"][key] / plan["summary"]["total_weight"]
                for key in ("weight", "greedy_weight", "bound")
            )
            print(f"\nImaging: {case} in {seconds:.1f} s (target 30), digest {plan['digest']}")
            bench.check(
                ours >= annealed - 0.002,
                f"{ours:.4f} of the weight, beside {greedy:.4f} greedily and {annealed} by "
                f"annealing; the bound is {bound:.4f}",
            )
        for tool, arguments in calls_to_load(CASES / "medium-1"):
            tab.call(tool, **arguments)
        times_s = []
        for count in SIZES:
            tab.call("import_targets", text=_scattered(count), replace=True)
            times_s.append(tab.timed_call("plan_imaging", **arguments_of("medium-1"))[1])
        work = f"Imaging: {SIZES[1]:,} targets"
        bench.row(work, times_s[1], f"{SIZES[0]:,} targets", times_s[0], within_times=15)
        bench.note(f"peak memory {tab.peak_memory_mb():,.0f} MB (target 1,000)")


def _scattered(count: int) -> str:
    """Write targets that are spread evenly over the Earth, and may be taken at any time."""
    chance = random.Random(1)
    rows = (
        f"T{number},{math.degrees(math.asin(chance.uniform(-0.9, 0.9))):.4f},"
        f"{chance.uniform(-180, 180):.4f},{chance.randint(1, 5)},{chance.choice((20, 40, 60))}"
        for number in range(count)
    )
    return "\n".join(["name,lat,lon,weight,duration_s", *rows])
