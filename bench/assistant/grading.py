"""`run.py bench assistant`: each task in a fresh visit of the built page."""

import argparse
import os
import time

from bench.assistant.tasks import TASKS, After, Task
from bench.harness.session import Tab, open_bench

# No task needs anything destroyed, so a request for approval is declined.
_ASK = """async ([text, patience_s]) => {
    const decline = setInterval(() => document.querySelector(
        ".step.waiting button:not(.primary)")?.click(), 200);
    const giveUp = setTimeout(subpoint.cancel, 1000 * patience_s);
    const ending = await subpoint.ask(text).catch((error) => ({text: "", error: error.message}));
    clearInterval(decline);
    clearTimeout(giveUp);
    const calls = [...document.querySelectorAll(".step .call code")].map((c) => c.textContent);
    return {...ending, calls};
}"""


def _options(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="run.py bench assistant",
        description="Grade a model on operator tasks. A key is read from SUBPOINT_API_KEY.",
    )
    parser.add_argument("--base-url", required=True)
    parser.add_argument("--model", required=True)
    parser.add_argument(
        "--provider",
        default="openai-compatible",
        choices=["openai-compatible", "openai-responses", "anthropic"],
    )
    parser.add_argument("--context-tokens", type=int)
    parser.add_argument("--tasks", type=int, default=len(TASKS), help="run only the first N")
    parser.add_argument("--only", type=int, nargs="+", metavar="N", help="run these, from 1")
    parser.add_argument("--patience", type=float, default=900, help="seconds for each task")
    return parser.parse_args(arguments)


def _attempt(tab: Tab, task: Task, options: argparse.Namespace) -> bool:
    tab.start()
    # Off the console, the globe takes no processor time from a local model.
    tab.page.evaluate("() => location.assign('#/settings')")
    settings = {
        name: getattr(options, name) for name in ("provider", "base_url", "model", "context_tokens")
    }
    settings["api_key"] = os.environ.get("SUBPOINT_API_KEY", "")
    tab.page.evaluate("(settings) => subpoint.configure(settings)", settings)
    setup = [
        ("set_clock", {"time": "2026-07-24"}),
        ("new_scene", {"preset": "starter"}),
        *task.setup,
    ]
    for tool, arguments in setup:
        tab.call(tool, **arguments)
    earlier = {artifact["id"] for artifact in tab.call("search_library")["artifacts"]}
    began = time.perf_counter()
    ending = tab.page.evaluate(_ASK, [task.prompt, options.patience])
    passed = bool(task.is_done(After(tab.call, ending["text"], earlier)))
    print(f"\n{'pass' if passed else 'FAIL'} ({time.perf_counter() - began:.0f} s)  {task.prompt}")
    for line in (*ending["calls"][len(setup) + 1 :], ending.get("error") or ending["text"][:300]):
        print(f"    {line}", flush=True)
    return passed


def main(arguments: list[str]) -> None:
    options = _options(arguments)
    passes = []
    with open_bench() as bench:
        chosen = [TASKS[number - 1] for number in options.only or ()]
        for task in chosen or TASKS[: options.tasks]:
            with bench.browser() as tab:
                passes.append(_attempt(tab, task, options))
    print(f"\n{options.model}: {sum(passes)} of {len(passes)} tasks")
