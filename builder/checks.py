"""`run.py test`: every check, in lanes that run side by side."""

import subprocess
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from builder import in_pyodide, node_python
from builder.toolchain import chromium, development_python, node
from builder.workspace import NODE_MODULES, ROOT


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
    job = in_pyodide.job(["-m", "pytest", "-q", "--ignore=tests/browser", *options, *arguments])
    return [Check("unit tests in Pyodide", node_python.command(), job)]


def _browser(arguments: Sequence[str]) -> list[Check]:
    chromium()
    pytest = ["-m", "pytest", "-q", "-o", "testpaths=tests/browser", *arguments]
    return [Check("browser tests", [development_python(), *pytest])]


STAGES: dict[str, Callable[[Sequence[str]], list[Check]]] = {
    "lint": _lint,
    "unit": _unit,
    "pyodide": _pyodide,
    "browser": _browser,
}


def run_checks(stage: str | None, arguments: Sequence[str]) -> bool:
    """Runs one stage or all, to the end even after a failure. True if all passed."""
    if stage:
        failed = _run_lane(STAGES[stage](arguments), live=True)
    else:
        lanes = [_browser([]), _lint([]) + _unit([]) + _pyodide([])]
        with ThreadPoolExecutor() as pool:
            failed = [name for names in pool.map(_run_lane, lanes) for name in names]
    print(f"\nFailed: {', '.join(failed)}." if failed else "\nAll checks passed.")
    return not failed


def _run_lane(checks: list[Check], live: bool = False) -> list[str]:
    failed = []
    for check in checks:
        started = time.monotonic()
        done = subprocess.run(
            check.command,
            cwd=ROOT,
            input=check.stdin,
            stdout=None if live else subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        )
        verdict = (
            f"{'FAILED' if done.returncode else 'passed'} in {time.monotonic() - started:.0f} s"
        )
        print(f"{done.stdout or ''}== {check.name}: {verdict}", flush=True)
        if done.returncode:
            failed.append(check.name)
    return failed
