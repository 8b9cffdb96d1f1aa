"""`plan_contacts` in the page, beside native HiGHS's time on the same program."""

import asyncio
import itertools
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

from bench.harness.catalogues import EPOCH
from bench.harness.session import Bench, Tab
from builder.workspace import SHARED
from subpoint.analysis.declaration import Runtime
from subpoint.library.store import MemoryStore
from subpoint.native.host import NativeHost
from subpoint.native.solver import solve
from subpoint.planning.solvers.interface import Program
from subpoint.tools.workbench import Workbench

ROUNDS = 5
_CALLS = itertools.count()
WINDOW = {"start": EPOCH.isoformat(), "hours": 24}
PLANET = "elements/planet-2026-07-24.tle", "gateways/aws.geojson"
ONEWEB = "elements/oneweb-2026-07-24.tle", "gateways/ksat.geojson"
# AWS's default quota is 100 contacts, which would leave the solver little to do for 123 satellites.
_NO_QUOTAS = "set_gateway_terms", {"gateway": "all", "max_contacts": 0, "max_booked_min": 0}


class StockProgram(Program):
    """This is the same program for HiGHS as it comes: in whole numbers, to the target's gap."""

    @property
    def options(self):
        return {"output_flag": False, "mip_rel_gap": 0.001}


class TimingHost(NativeHost):
    """This host keeps the last program, and adds up the time inside the solver."""

    program = None
    solver_s = 0.0

    def runtime(self, progress):
        return Runtime(progress, self.timed)

    async def timed(self, program):
        began = time.perf_counter()
        solution = await solve(program)
        self.program, self.solver_s = program, self.solver_s + time.perf_counter() - began
        return solution


def run(bench: Bench) -> None:
    if not all((SHARED / "data" / name).exists() for name in (*PLANET, *ONEWEB)):
        print("\nPlanning: skipped, as it needs the real fleets and sites in ../shared/data")
        return
    _one_day(bench)
    _adaptive_rates(bench)
    _no_news(bench)
    _large_fleet(bench)
    _other_objectives(bench)
    _growth(bench)


def _set_up(files: tuple[str, str], has_quotas: bool = False) -> list[tuple[str, dict]]:
    elements, gateways = ((SHARED / "data" / name).read_text() for name in files)
    return [
        ("new_scene", {}),
        ("set_clock", {"time": EPOCH.isoformat()}),
        ("import_elements", {"text": elements}),
        ("import_gateways", {"text": gateways}),
        *([] if has_quotas else [_NO_QUOTAS]),
    ]


def _open(tab: Tab, files: tuple[str, str], has_quotas: bool = False) -> None:
    tab.start()
    for tool, arguments in _set_up(files, has_quotas):
        tab.call(tool, **arguments)


def _on_cpython(files: tuple[str, str], rounds: int) -> tuple[str, float, float]:
    """Return the plan's digest, the solver's time as we drive it, and its time as it comes."""

    async def work() -> tuple[str, float, float]:
        host = TimingHost()
        workbench = Workbench(host, MemoryStore())
        for tool, arguments in _set_up(files):
            await workbench.call(tool, arguments)
        for _ in range(2 if rounds else 1):
            host.solver_s = 0
            digest = (await workbench.call("plan_contacts", WINDOW)).result.digest
        driven_s, stock_s = host.solver_s, []
        for _ in range(rounds):
            host.solver_s = 0
            all_whole = {"is_integer": host.program.is_integer | 1}
            await host.timed(StockProgram(**vars(host.program) | all_whole))
            stock_s.append(host.solver_s)
        return digest, driven_s, statistics.median(stock_s or [0])

    # Playwright holds this thread's event loop.
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, work()).result()


def _plan(tab: Tab, **arguments) -> tuple[dict, float]:
    # Drawing the last result's charts is not this call's work.
    tab.page.wait_for_timeout(2000)
    # Each call's window ends a little later, so that no kept passes answer it.
    given = WINDOW | arguments
    return tab.timed_call(
        "plan_contacts", **given | {"hours": given["hours"] + 1e-7 * next(_CALLS)}
    )


def _quality(result: dict) -> str:
    summary = result["summary"]
    return (
        f"{summary['passes']:,} passes, {summary['objective_value']:,.0f} min, "
        f"{summary['gap_percent']}% from the bound, "
        f"{summary['gain_over_first_come_percent']}% over first-come"
    )


def _one_day(bench: Bench) -> None:
    with bench.browser() as tab:
        _open(tab, PLANET)
        rounds = [_plan(tab) for _ in range(ROUNDS)]
        parts, parts_s = _plan(tab, partial=True)
    whole, (digest, driven_s, solver_s) = rounds[0][0], _on_cpython(PLANET, ROUNDS)
    bench.row(
        "Planning: Planet, 123 satellites x 12 sites x 24 hours, whole passes, the whole call",
        statistics.median(seconds for _, seconds in rounds),
        "native HiGHS at its default settings, solving alone,",
        solver_s,
        within_times=3,
    )
    bench.note(f"rounds {', '.join(f'{s:.2f}' for _, s in rounds)} s; the first loads the solver")
    bench.note(f"native HiGHS takes {driven_s:.3f} s as we drive it: the relaxation first")
    bench.note(f"{_quality(whole)} (target 0.1%)")
    bench.note(f"with parts of passes: {parts_s:.2f} s; {_quality(parts)}")
    bench.check(whole["digest"] == digest, "the page and CPython give the same plan")
    gain_min = parts["summary"]["objective_value"] - whole["summary"]["objective_value"]
    bench.check(gain_min >= 0, f"parts of passes add {gain_min:,.0f} min to that plan")


def _adaptive_rates(bench: Bench) -> None:
    fixed_s, adaptive_s = [], []
    with bench.browser() as tab:
        _open(tab, PLANET)
        tab.call("set_antenna", gateway="all", band="X", dish_m=5.4)
        tab.call("set_gateway_climate", gateway="all", rain_rate_mm_h=34, rain_height_km=3.7)
        for _ in range(ROUNDS):
            tab.call("set_satellite_profile", satellites="Imported", radios=["X 300"])
            fixed_s.append(_plan(tab, objective="data_volume")[1])
            tab.call(
                "set_radio", satellites="Imported", band="X", symbol_rate_mbaud=150, eirp_dbw=14
            )
            adaptive_s.append(_plan(tab, objective="data_volume")[1])
    bench.row(
        "Planning: Planet's day for the most data, with DVB-S2 through the ITU's atmosphere",
        statistics.median(adaptive_s),
        "the same at a fixed rate",
        statistics.median(fixed_s),
        within_times=2,
    )


def _large_fleet(bench: Bench) -> None:
    with bench.browser() as tab:
        _open(tab, ONEWEB)
        result, seconds = _plan(tab)
        memory_mb = tab.peak_memory_mb()
    is_met = seconds < 60 and result["summary"]["gap_percent"] <= 2
    print("\nPlanning: OneWeb, 651 satellites x 36 sites x 24 hours")
    bench.note(f"{seconds:.1f} s, {memory_mb:.0f} MB; {_quality(result)}")
    bench.note(f"target 2% in under a minute: {'met' if is_met else 'MISSED'}")
    bench.check(
        result["digest"] == _on_cpython(ONEWEB, 0)[0], "the page and CPython give the same plan"
    )


def _no_news(bench: Bench) -> None:
    with bench.browser() as tab:
        _open(tab, PLANET, has_quotas=True)
        _plan(tab, hours=1)
        quota_s = _plan(tab, hours=168, objective="least_cost", daily_need_min=20)[1]
        tab.call(_NO_QUOTAS[0], **_NO_QUOTAS[1])
        first, first_s = _plan(tab, hours=168, objective="least_cost", daily_need_min=20)
        tab.call("commit_plan", result=first["id"])
        morning = (EPOCH + timedelta(hours=30)).isoformat()
        tab.call("set_clock", time=morning)
        again, again_s = _plan(tab, start=morning, hours=138)
    work = "Planning: Planet's week at least cost, again on the second morning with no news"
    bench.row(work, again_s, "the first plan", first_s, within_times=1)
    verdict = "met" if max(first_s, quota_s) <= 6 else "MISSED"
    bench.note(f"the first plan within AWS's default quotas {quota_s:.1f} s; target 6 s: {verdict}")
    changes = sum(again["summary"][key] for key in ("new", "shifted", "cancelled"))
    bench.check(changes == 0, f"{changes} contacts change")


def _other_objectives(bench: Bench) -> None:
    print("\nPlanning: least cost and worst gap for 24 hours, against their bounds")
    for name, files, gap_target in (("Planet", PLANET, 10), ("OneWeb", ONEWEB, 25)):
        with bench.browser() as tab:
            _open(tab, files)
            _against_target(bench, tab, f"{name}, worst gap", "worst_gap", gap_target)
            _against_target(bench, tab, f"{name}, no prices", "least_cost", 2)
            terms = {"price_per_min": 10, "round_up": True, "minimum_min": 3}
            tab.call("set_gateway_terms", gateway="all", **terms)
            _against_target(bench, tab, f"{name}, one price, rounded up", "least_cost", 2)
            for at, gateway in enumerate(tab.call("describe_scene")["gateways"]):
                price = (10, 15, 22)[at % 3]
                tab.call("set_gateway_terms", gateway=gateway["id"], price_per_min=price)
            _against_target(bench, tab, f"{name}, three prices, rounded up", "least_cost", 2)


def _against_target(bench: Bench, tab: Tab, case: str, objective: str, target: float) -> None:
    result, seconds = _plan(tab, objective=objective, daily_need_min=20)
    summary = result["summary"]
    bench.note(
        f"{case}: {seconds:.1f} s; {summary['objective_value']:,.1f} against "
        f"{summary['bound']:,.1f}, {summary['gap_percent']}%; target {target}%: "
        f"{'met' if summary['gap_percent'] <= target else 'MISSED'}"
    )


def _growth(bench: Bench) -> None:
    print("\nPlanning: Planet x 12 sites, from one day to ten. Memory is the Python worker's peak.")
    with bench.browser() as tab:
        _open(tab, PLANET)
        tab.call("plan_contacts", **WINDOW | {"hours": 1})
        for days in (1, 2, 5, 10):
            result, seconds = _plan(tab, hours=24 * days)
            bench.note(
                f"{days:2} d: {seconds:.2f} s, {tab.peak_memory_mb():.0f} MB; {_quality(result)}"
            )
