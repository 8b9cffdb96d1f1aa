"""What a turn costs in the page, with the tests' scripted model standing in for a server."""

import statistics
import sys
from pathlib import Path

from bench.harness.catalogues import EPOCH, catalogue, twelve_sites
from bench.harness.session import Bench, Tab

sys.path.append(str(Path(__file__).parent.parent / "tests"))

from scripted.model import Say, Served, history_bytes, refuse, use
from scripted.server import model_server

TURNS = 1000

_TIMED_TURNS = """async ([text, count]) => {
    const seconds = [];
    for (let turn = 0; turn < count; turn++) {
        const began = performance.now();
        await subpoint.ask(text);
        seconds.push((performance.now() - began) / 1000);
    }
    return seconds;
}"""
_TIMED_CANCEL = """async () => {
    const turn = subpoint.ask("go");
    await new Promise((resolve) => setTimeout(resolve, 1500));
    const began = performance.now();
    subpoint.cancel();
    return [(await turn).cancelled, performance.now() - began];
}"""
# From a key to the frame after it.
_TIMED_TYPING = """async () => {
    const box = document.querySelector("#message"), seconds = [];
    box.focus();
    for (let key = 0; key < 60; key++) {
        const began = performance.now();
        document.execCommand("insertText", false, "x");
        await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
        seconds.push((performance.now() - began) / 1000);
    }
    box.value = "";
    return seconds;
}"""


def run(bench: Bench) -> None:
    for measure in (_snapshot_and_cancel, _long_conversation):
        with bench.browser() as tab, model_server() as model:
            tab.start()
            tab.page.evaluate("(url) => subpoint.configure({base_url: url, model: 'm'})", model.url)
            tab.call("set_clock", time=EPOCH.isoformat())
            measure(bench, tab, model)


def _turn_s(tab: Tab) -> float:
    tab.page.wait_for_timeout(3000)
    return statistics.median(tab.page.evaluate(_TIMED_TURNS, ["hello", 15]))


def _snapshot_and_cancel(bench: Bench, tab: Tab, model) -> None:
    tab.call("new_scene")
    empty_s = _turn_s(tab)
    elements = catalogue("active")
    tab.call("import_elements", text=elements.text)
    tab.call("import_gateways", text=twelve_sites())
    gateways = [gateway["id"] for gateway in tab.call("describe_scene")["gateways"]]
    satellites = [
        match["satellite_id"] for match in tab.call("search_scene", query="1")["satellites"]
    ]
    print(
        f"\nThe snapshot with {elements.title}: a turn, less one on an empty scene (target 100 ms)"
    )
    for label, subjects in {
        "no subject": {},
        "one satellite": {"satellites": satellites[:1]},
        "one gateway": {"gateways": gateways[1:2]},
        "five satellites and five gateways": {
            "satellites": satellites[:5],
            "gateways": gateways[:5],
        },
    }.items():
        tab.call("select", **subjects)
        tab.page.wait_for_timeout(3000)
        fresh_s = []
        for _ in range(7):
            # A new time for each turn, so that nothing is answered from a cache.
            tab.call("set_clock", time="+7m")
            tab.page.wait_for_timeout(700)
            fresh_s += tab.page.evaluate(_TIMED_TURNS, ["hello", 1])
        bench.note(f"{label}: {1000 * (statistics.median(fresh_s) - empty_s):.0f} ms")

    tab.call("select")
    print("\nFrom cancel to the turn's end, the worst of five (target 200 ms)")
    for moment, step in {
        "connecting": Served(stalls=True),
        "streaming": Say("So far", fault="stall"),
        "backing off": refuse(429, "Wait", retry_after="30"),
        "computing": use("find_passes"),
    }.items():
        model.script = [step] * 5
        endings = [tab.page.evaluate(_TIMED_CANCEL) for _ in range(5)]
        worst_ms = max(ms for _, ms in endings)
        bench.check(all(cancelled for cancelled, _ in endings), f"{moment}: {worst_ms:.0f} ms")


def _long_conversation(bench: Bench, tab: Tab, model) -> None:
    tab.call("play_clock", playing=False)
    first_turn_s = _turn_s(tab)
    first_key_s = statistics.median(tab.page.evaluate(_TIMED_TYPING))
    largest, turns_s = 0, []
    for _ in range(TURNS // 50):
        model.script = ["All **114** satellites are working. " * 10] * 50
        turns_s = tab.page.evaluate(_TIMED_TURNS, ["Статус? 🛰 " * 60, 50])
        largest = max(largest, *map(history_bytes, model.requests))
        model.requests.clear()
        model.raw_requests.clear()
    tab.page.wait_for_timeout(1000)
    last_key_s = statistics.median(tab.page.evaluate(_TIMED_TYPING))
    bench.row(
        f"A key press after {TURNS:,} turns",
        last_key_s,
        "at the start",
        first_key_s,
        within_times=1.1,
    )
    bench.check(490_000 < largest <= 500_000, f"the largest history sent was {largest:,} bytes")
    bench.note(
        f"a turn took {1000 * first_turn_s:.0f} ms at the start and "
        f"{1000 * statistics.median(turns_s):.0f} ms at the end; "
        f"peak memory {tab.peak_memory_mb():.0f} MB"
    )
