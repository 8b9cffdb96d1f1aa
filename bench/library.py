"""A large library beside an empty one, and saving a catalogue beside importing it."""

import statistics

from bench.harness.catalogues import EPOCH, catalogue
from bench.harness.session import Bench, Tab
from subpoint.library.artifact import new_id
from subpoint.library.store import MemoryStore
from subpoint.native.host import NativeHost
from subpoint.native.waiting import wait
from subpoint.scene.presets import preset_scene
from subpoint.tools.workbench import Workbench

RESULTS, SCENARIOS, STARTS = 5000, 200, 7


def run(bench: Bench) -> None:
    _large_library(bench)
    _large_catalogue(bench)


async def _backup() -> str:
    """Return a backup that holds one small real result under many names."""
    workbench = Workbench(NativeHost(), MemoryStore(), preset_scene("starter", EPOCH))
    arguments = {"start": EPOCH, "hours": 0.1, "gateways": ["Wallops"]}
    result = (await workbench.call("find_passes", arguments)).result
    for number in range(1, RESULTS):
        await workbench.library.add(result.replace(id=new_id("result"), name=f"Passes {number}"))
    for number in range(SCENARIOS):
        await workbench.call("add_gateway", {"name": "Trial", "lat_deg": number / 3, "lon_deg": 0})
        await workbench.call("save_scenario", {"name": f"Trial {number}"})
        await workbench.call("reset_scenario")
    return (await workbench.call("backup_library")).download.content


def _rest(tab: Tab) -> None:
    """Leave the page, so that two open browsers do not compete."""
    tab.page.goto("about:blank")


def _large_library(bench: Bench) -> None:
    with bench.browser() as empty, bench.browser() as full:
        full.start()
        full.call("restore_library", text=wait(_backup()))
        starts_s, at_once_s = {empty: [], full: []}, []
        for _ in range(STARTS + 1):
            for tab, other in ((empty, full), (full, empty)):
                _rest(other)
                starts_s[tab].append(tab.start())
            at_once_s.append(full.timed_call("search_library", kind="result")[1])
        bench.row(
            f"Start with {RESULTS:,} results and {SCENARIOS} scenarios",
            statistics.median(starts_s[full][1:]),
            "an empty library",
            statistics.median(starts_s[empty][1:]),
            within_times=1.1,
        )
        bench.note(
            f"a list asked for while the page still loads: "
            f"{1000 * statistics.median(at_once_s):.0f} ms (target 200), "
            f"from {1000 * min(at_once_s):.0f} to {1000 * max(at_once_s):.0f}"
        )
        full.start()
        full.page.wait_for_timeout(5000)
        for label, tool, arguments, key, expected in (
            ("first list of results", "search_library", {"kind": "result"}, "count", RESULTS),
            ("list again", "search_library", {}, "count", RESULTS + SCENARIOS),
            ("search", "search_library", {"query": "passes 4999"}, "count", 1),
            ("list scenarios", "list_scenarios", {}, "count", SCENARIOS),
        ):
            answer, seconds = full.timed_call(tool, **arguments)
            bench.check(answer[key] >= expected, f"{label}: {1000 * seconds:.0f} ms (target 200)")


def _large_catalogue(bench: Bench) -> None:
    elements = catalogue("active")
    with bench.browser() as tab:
        tab.start()
        tab.page.evaluate("() => location.assign('#/settings')")
        tab.page.wait_for_timeout(2000)
        _, import_s = tab.timed_call("import_elements", text=elements.text)
        tab.page.wait_for_timeout(3000)
        saved, save_s = tab.timed_call("save_scenario", name="All")
        tab.start()
        tab.page.wait_for_timeout(2000)
        loaded, load_s = tab.timed_call("load_scenario", name="All")
    for work, seconds in (("Saving", save_s), ("Loading", load_s)):
        bench.row(f"{work} {elements.title}", seconds, "importing it", import_s, within_times=1)
    bench.check(saved["scene_hash"] == loaded["scene_hash"], "the loaded scene is the saved one")
