"""`run.py test`: every check, side by side."""

import os
import subprocess
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from builder import in_pyodide, node_python
from builder.toolchain import chromium, development_python, node
from builder.workspace import NODE_MODULES, ROOT

_ENVIRONMENT = {
    # Where that is set, every process that a test starts compiles numpy and Dask anew.
    "PYTHONDONTWRITEBYTECODE": "",
    # The checks already fill the cores, and idle BLAS threads spin.
    "OPENBLAS_NUM_THREADS": "1",
}


class Check(NamedTuple):
    name: str
    command: Sequence[str | Path]
    stdin: str | None = None


def _lint(arguments: Sequence[str]) -> list[Check]:
    python = development_python()
    return [
        Check("ruff check", [python, "-m", "ruff", "check", *arguments]),
        Check("ruff format", [python, "-m", "ruff", "format", "--check", *arguments]),
        Check("mypy", [python, "-m", "mypy"]),
        Check("import-linter", [python.with_name("lint-imports"), "--no-cache"]),
        Check("biome", [node(), NODE_MODULES / "@biomejs/biome/bin/biome", "ci", "--colors=off"]),
        Check("tsc", [node(), NODE_MODULES / "typescript/bin/tsc"]),
    ]


def _unit(arguments: Sequence[str]) -> list[Check]:
    pytest = ["-m", "pytest", "-q", "--ignore=tests/browser", *arguments]
    return [Check("unit tests", [development_python(), *pytest])]


def _pyodide(arguments: Sequence[str]) -> list[Check]:
    # Pyodide can neither duplicate a file descriptor for capture nor catch a signal.
    options = ["--capture=sys", "-p", "no:faulthandler", "-o", "cache_dir=.cache/pytest-wasm"]
    # These hold no numerics, so CPython and the browser tests say all that Pyodide could.
    options += [f"--ignore=tests/{each}" for each in ("browser", "assistant", "language", "views")]
    job = in_pyodide.job(["-m", "pytest", "-q", *options, *arguments])
    return [Check("unit tests in Pyodide", node_python.command(), job)]


def _browser(arguments: Sequence[str], name: str = "browser tests") -> list[Check]:
    chromium()
    pytest = ["-m", "pytest", "-q", "-o", "testpaths=tests/browser", *arguments]
    return [Check(name, [development_python(), *pytest])]


def _browser_parts() -> list[Check]:
    """Of about equal length, so that no core is idle at the end."""
    platform = "tests/browser/platform"
    stored = ("notes", "nothing_lost", "offline_console", "own_work", "storage")
    work = [f"tests/browser/test_{name}.py" for name in stored]
    others = [f"--ignore={each}" for each in (platform, *work)]
    return [
        *_browser([*others, "-m", "not own_page"], "browser tests, console"),
        *_browser([*work, "-m", "not own_page"], "browser tests, stored work"),
        *_browser([platform], "browser tests, platform"),
        *_browser([f"--ignore={platform}", "-m", "own_page"], "browser tests, own pages"),
    ]


STAGES: dict[str, Callable[[Sequence[str]], list[Check]]] = {
    "lint": _lint,
    "unit": _unit,
    "pyodide": _pyodide,
    "browser": _browser,
}


def run_checks(stage: str | None, arguments: Sequence[str]) -> bool:
    """Runs one stage or all, to the end even after a failure. True if all passed."""
    if stage:
        checks = STAGES[stage](arguments)
        outcomes = [_run(check, live=True) for check in checks]
    else:
        # The longest go first, so that the short ones fill the gaps at the end.
        checks = [*_browser_parts(), *_unit([]), *_lint([])]
        checks[2:2] = _pyodide([])
        # One more than the cores, since a browser test spends part of its time waiting.
        with ThreadPoolExecutor((os.cpu_count() or 1) + 1) as pool:
            outcomes = list(pool.map(_run, checks))
    failed = [check.name for check, done in zip(checks, outcomes, strict=True) if done.returncode]
    # What failed is printed last, where a reader and a cut log both look.
    print(*(done.stdout for done in outcomes if done.returncode and done.stdout), sep="\n")
    print(f"\nFailed: {', '.join(failed)}." if failed else "\nAll checks passed.")
    return not failed


def _run(check: Check, live: bool = False) -> subprocess.CompletedProcess[str]:
    started = time.monotonic()
    done = subprocess.run(
        check.command,
        cwd=ROOT,
        env=os.environ | _ENVIRONMENT,
        input=check.stdin,
        stdout=None if live else subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    )
    verdict = f"{'FAILED' if done.returncode else 'passed'} in {time.monotonic() - started:.0f} s"
    shown = "" if done.returncode else done.stdout or ""
    print(f"{shown}== {check.name}: {verdict}", flush=True)
    return done
