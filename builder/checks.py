"""`run.py test` runs these checks."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from builder import in_pyodide, node_python
from builder.toolchain import chromium, development_python, node
from builder.workspace import NODE_MODULES, ROOT

_CORES = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
_ENVIRONMENT = {
    # Where that is set, every process that a test starts compiles numpy and Dask anew.
    "PYTHONDONTWRITEBYTECODE": "",
    # The checks already fill the cores, and idle BLAS threads spin.
    "OPENBLAS_NUM_THREADS": "1",
}
# The page has its own numpy with 32-bit integers, its kernels, its HiGHS and a shallow stack.
# The latest frozen samples in library/ hold every analysis to its digest there.
_DIFFERENT_IN_PYODIDE = (
    "analysis/coverage",
    "analysis/passes/test_passes.py",
    "analysis/planning/test_plans.py",
    "analysis/service",
    "analysis/test_approaches.py",
    "formats/test_intake.py",
    "geometry/test_kernels.py",
    "geometry/test_passes.py",
    "geometry/test_shadow.py",
    "library",
    "motion",
    "planning",
    "test_event_loop.py",
)
# Without the compiled `sgp4` package, these references take most of the time. CPython holds the
# searches to them, and test_kernels.py holds the page's searches to the same bits.
_NOT_DENSE_SAMPLING = "not match_dense_sampling and not with_dense_sampling and not barely_clears"
# mypy frees next to nothing, and would spend a fifth of its time on looking for cycles.
_MYPY = """import gc, mypy.__main__
gc.set_threshold(0)
gc.set_threshold = lambda *thresholds: None
mypy.__main__.console_entry()"""


class Check(NamedTuple):
    name: str
    command: Sequence[str | Path]
    stdin: str | None = None


def _lint(arguments: Sequence[str]) -> list[Check]:
    python = development_python()
    return [
        Check("ruff check", [python, "-m", "ruff", "check", *arguments]),
        Check("ruff format", [python, "-m", "ruff", "format", "--check", *arguments]),
        Check("mypy", [python, "-c", _MYPY]),
        Check("import-linter", [python.with_name("lint-imports"), "--no-cache"]),
        Check("biome", [node(), NODE_MODULES / "@biomejs/biome/bin/biome", "ci", "--colors=off"]),
        Check("tsc", [node(), NODE_MODULES / "typescript/bin/tsc"]),
    ]


def _pytest(
    name: str, options: Sequence[str], arguments: Sequence[str], processes: int
) -> list[Check]:
    # A file's tests stay in one process, since they share what they have computed or started.
    # Reordered by their counts, the files with one long test would come last and leave cores idle.
    sharing = [f"--numprocesses={processes}", "--dist=loadfile", "--no-loadscope-reorder"]
    shared_out = sharing if processes > 1 and not arguments else []
    pytest = ["-m", "pytest", "-q", *shared_out, *options, *arguments]
    return [Check(name, [development_python(), *pytest])]


def _unit(arguments: Sequence[str], processes: int = _CORES) -> list[Check]:
    return _pytest("unit tests", ["--ignore=tests/browser"], arguments, processes)


def _pyodide(arguments: Sequence[str]) -> list[Check]:
    # Pyodide can neither duplicate a file descriptor for capture nor catch a signal.
    options = ["--capture=sys", "-p", "no:faulthandler", "-o", "cache_dir=.cache/pytest-wasm"]
    options += ["-o", "testpaths=" + " ".join(f"tests/{path}" for path in _DIFFERENT_IN_PYODIDE)]
    options += ["-k", _NOT_DENSE_SAMPLING]
    job = in_pyodide.job(["-m", "pytest", "-q", *options, *arguments])
    return [Check("unit tests in Pyodide", node_python.command(), job)]


def _browser(arguments: Sequence[str]) -> list[Check]:
    chromium()
    # A browser keeps more than one core busy, and each further process starts pages of its own.
    return _pytest("browser tests", ["-o", "testpaths=tests/browser"], arguments, _CORES // 2)


STAGES: dict[str, Callable[[Sequence[str]], list[Check]]] = {
    "lint": _lint,
    "unit": _unit,
    "pyodide": _pyodide,
    "browser": _browser,
}


def run_checks(stage: str | None, arguments: Sequence[str]) -> bool:
    """Run one stage or all, to the end even after a failure, and return whether all passed."""
    if stage:
        checks = STAGES[stage](arguments)
        outcomes = [_run(check, live=True) for check in checks]
    else:
        # The two longest start first, on half of the cores each, and the short ones fill the end.
        # More processes would each import every test, and take turns on the same cores.
        checks = [*_browser([]), *_unit([], _CORES // 2), *_pyodide([]), *_lint([])]
        with ThreadPoolExecutor(2) as pool:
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
