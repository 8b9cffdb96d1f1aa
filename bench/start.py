"""From navigation until a tool can be called, beside an empty PyScript page built the same way."""

import gzip
import statistics
from pathlib import Path
from urllib.request import urlopen

from bench.harness.session import CONSOLE, Bench
from builder.site import Page

ROUNDS = 3
_FOLDER = Path(__file__).parent / "empty_page"
EMPTY = Page(
    html=_FOLDER / "index.html",
    entry=_FOLDER / "entry.py",
    packages=("numpy", "pydantic"),
    modules=("__init__.py", "errors.py", "browser/__init__.py", "browser/bridge.py"),
)


def run(bench: Bench) -> None:
    seconds = {(page, kind): [] for page in (CONSOLE, EMPTY) for kind in ("cold", "warm")}
    downloads = set()
    for _ in range(ROUNDS):
        for page in (CONSOLE, EMPTY):
            with bench.browser(page) as tab:
                if page is CONSOLE:
                    tab.page.context.on("request", lambda request: downloads.add(request.url))
                seconds[page, "cold"].append(tab.start())
                seconds[page, "warm"].append(tab.start())
    for kind in ("cold", "warm"):
        ours_s, empty_s = (statistics.median(seconds[page, kind]) for page in (CONSOLE, EMPTY))
        bench.row(f"Start, {kind}", ours_s, "an empty page", empty_s, within_times=1.5)
    size = sum(len(gzip.compress(urlopen(url).read())) for url in downloads if url[:4] == "http")
    bench.note(f"a first visit downloads {size / 1e6:.1f} MB with gzip (target: under 15)")
