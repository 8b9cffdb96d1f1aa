"""From navigation until a tool has answered, beside an empty PyScript page built the same way."""

import gzip
import statistics
from pathlib import Path
from urllib.request import urlopen

from bench.harness.session import CONSOLE, Bench, Tab
from builder.site import Page

ROUNDS = 9
TARGETS = {"cold": 1.4, "warm": 1.25}
_FOLDER = Path(__file__).parent / "empty_page"
EMPTY = Page(
    html=_FOLDER / "index.html",
    entry=_FOLDER / "entry.py",
    packages=("numpy", "pydantic"),
    modules=(
        "__init__.py",
        "core/__init__.py",
        "core/errors.py",
        "browser/__init__.py",
        "browser/bridge.py",
    ),
)


# The console goes on importing after `ready`, so the clock runs until a first call has its answer.
_FIRST_ANSWER = """async () => {
    await subpoint.ready;
    await subpoint.call("list_scenario");
    return performance.now() / 1000;
}"""
# The page tells the globe's worker to paint. Without satellites, `elapsed` is null.
_WATCH_GLOBE = """window.globeShown = new Promise((resolve) => {
    const { postMessage } = Worker.prototype;
    Worker.prototype.postMessage = function (message, ...rest) {
        if (message?.name === "paint" && message.body.elapsed !== null)
            this.addEventListener("message", ({ data }) => {
                if (data.id === message.id) resolve(performance.now() / 1000);
            });
        postMessage.call(this, message, ...rest);
    };
})"""
# The fleet and the message box are in the HTML, and a message can be sent once its script has run.
_TAKES_TYPING = """() => Math.max(
    performance.getEntriesByName("first-contentful-paint")[0].startTime,
    performance.getEntriesByType("navigation")[0].domContentLoadedEventStart) / 1000"""
_WATCH_SCENE = """window.sceneShown = new Promise((resolve) => new MutationObserver(() => {
    if (document.querySelector("#metrics dd") && document.querySelector("#fleet li"))
        resolve(performance.now() / 1000);
}).observe(document, { childList: true, subtree: true }))"""


def _seconds_to_answer(tab: Tab) -> float:
    tab.load()
    return tab.page.evaluate(_FIRST_ANSWER)


def run(bench: Bench) -> None:
    kinds = ("cold", "warm")
    seconds = {(page, kind): [] for page in (CONSOLE, EMPTY) for kind in kinds}
    milestones = {
        "the fleet is listed and typing is taken (target 1 s)": _TAKES_TYPING,
        "the globe has its satellites": "globeShown",
        "the live figures are shown": "sceneShown",
    }
    reached_s = {(what, kind): [] for what in milestones for kind in kinds}
    downloads = set()
    for _ in range(ROUNDS):
        with bench.browser() as tab:
            tab.page.add_init_script(_WATCH_SCENE)
            tab.page.add_init_script(_WATCH_GLOBE)
            tab.page.context.on("request", lambda request: downloads.add(request.url))
            for kind in kinds:
                seconds[CONSOLE, kind].append(_seconds_to_answer(tab))
                for what, script in milestones.items():
                    reached_s[what, kind].append(tab.page.evaluate(script))
        with bench.browser(EMPTY) as tab:
            for kind in kinds:
                seconds[EMPTY, kind].append(_seconds_to_answer(tab))
    for kind in kinds:
        ours_s, empty_s = (statistics.median(seconds[page, kind]) for page in (CONSOLE, EMPTY))
        bench.row(f"Start, {kind}", ours_s, "an empty page", empty_s, within_times=TARGETS[kind])
        for what in milestones:
            bench.note(f"{what}: {statistics.median(reached_s[what, kind]):.3g} s")
    size = sum(len(gzip.compress(urlopen(url).read())) for url in downloads if url[:4] == "http")
    bench.note(f"a first visit downloads {size / 1e6:.1f} MB with gzip (target: under 15)")
