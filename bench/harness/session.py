"""One run of the benchmarks: built pages, fresh browsers, and the printed rows."""

import os
import platform
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from playwright.sync_api import Page as BrowserPage
from playwright.sync_api import Playwright, sync_playwright

from builder.browser import hosted, launch_options
from builder.site import Page, build_site
from builder.workspace import run

CONSOLE = Page()


class Tab:
    """A tab holds a page that offers `window.subpoint.ready`."""

    def __init__(self, page: BrowserPage, url: str) -> None:
        self.page = page
        self._url = url

    def load(self) -> None:
        self.page.goto("about:blank")
        self.page.goto(self._url)

    def start(self) -> float:
        """Load the page, and return the seconds from navigation until it is ready."""
        self.load()
        return self.page.evaluate("() => subpoint.ready.then(() => performance.now() / 1000)")

    def call(self, tool: str, /, **arguments: Any) -> Any:
        return self.timed_call(tool, **arguments)[0]

    def timed_call(self, tool: str, /, **arguments: Any) -> tuple[Any, float]:
        """Return a tool's answer, and the seconds that the page waited for it."""
        script = """async ([tool, args]) => {
            const began = performance.now();
            return [await subpoint.call(tool, args), (performance.now() - began) / 1000];
        }"""
        answer, seconds = self.page.evaluate(script, [tool, arguments])
        return answer, seconds

    def peak_memory_mb(self) -> float:
        """Return the Python worker's peak memory since its start."""
        (worker,) = [worker for worker in self.page.workers if worker.url.startswith("blob:")]
        return worker.evaluate("() => subpointPeakBytes()") / 1e6


class Bench:
    def __init__(self, playwright: Playwright, stack: ExitStack) -> None:
        self.disagreed = False
        self._playwright = playwright
        self._stack = stack
        self._urls: dict[Page, str] = {}

    def url(self, page: Page = CONSOLE) -> str:
        """Build and serve a page once for the whole run, and return its address."""
        if page not in self._urls:
            folder = Path(self._stack.enter_context(tempfile.TemporaryDirectory()))
            self._urls[page] = self._stack.enter_context(hosted(build_site(folder, page))).url
        return self._urls[page]

    @contextmanager
    def browser(self, page: Page = CONSOLE) -> Iterator[Tab]:
        """Open a browser on a new profile, with the page served but not yet loaded."""
        url = self.url(page)
        with (
            tempfile.TemporaryDirectory() as profile,
            self._playwright.chromium.launch_persistent_context(
                profile, **launch_options(), service_workers="block"
            ) as context,
        ):
            yield Tab(context.new_page(), url)

    def row(
        self,
        work: str,
        ours_s: float,
        peer: str,
        peer_s: float,
        *,
        times_faster: float | None = None,
        within_times: float | None = None,
    ) -> None:
        """Print both times for the same work, their ratio, and how that meets the target."""
        if within_times is None:
            ratio = peer_s / ours_s
            verdict = f"{ratio:.3g} times as fast"
            if times_faster is not None:
                verdict += f" (target {times_faster:g}: {_met(ratio >= times_faster)})"
        else:
            ratio = ours_s / peer_s
            verdict = f"{ratio:.3g} times as long"
            verdict += f" (target {within_times:g}: {_met(ratio <= within_times)})"
        print(f"\n{work}")
        self.note(f"Subpoint {ours_s:.3g} s; {peer} {peer_s:.4g} s; {verdict}")

    def note(self, text: str) -> None:
        print(f"  {text}", flush=True)

    def check(self, agreed: bool, what: str) -> None:
        """Note whether two results agree.

        A disagreement fails the run; a missed target does not.
        """
        self.disagreed |= not agreed
        self.note(f"{'agrees' if agreed else 'DISAGREES'}: {what}")


def _met(met: bool) -> str:
    return "met" if met else "MISSED"


@contextmanager
def open_bench() -> Iterator[Bench]:
    browser = run(launch_options()["executable_path"], "--version", doing="run Chromium").strip()
    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    print(browser, flush=True)
    with sync_playwright() as playwright, ExitStack() as stack:
        yield Bench(playwright, stack)
