"""What every test shares, on CPython and inside Pyodide."""

import asyncio
import gc
import inspect
import re
import sys
import time
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers

IN_PYODIDE = sys.platform == "emscripten"
SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"

settings.register_profile(
    "repeatable",
    derandomize=True,
    database=None,
    deadline=None,
    # Pyodide is several times slower, and CPython tries the full number.
    max_examples=15 if IN_PYODIDE else 50,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("repeatable")
# Hypothesis would draw constants from every module imported so far, which takes seconds to parse
# and makes a test's examples depend on the tests before it.
providers._get_local_constants = providers.Constants

if IN_PYODIDE:
    import subpoint_page

    import subpoint.native.solver
    from subpoint.browser.solver import request_for, solution_of

    async def solve_as_the_page_does(program):
        return solution_of(subpoint_page.solve(request_for(program)))

    subpoint.native.solver.solve = solve_as_the_page_does


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("needs the real catalogues in ../shared/data, which are not ours to ship")
    return SHARED_DATA


def pytest_ignore_collect(collection_path):
    """Skip a module that is native as a whole, since it may import what Pyodide lacks."""
    if IN_PYODIDE and collection_path.suffix == ".py":
        source = collection_path.read_text(encoding="utf-8")
        if re.search(r"^pytestmark = \[?\s*pytest\.mark\.native", source, re.MULTILINE):
            return True
    return None


def pytest_collection_modifyitems(config, items):
    if IN_PYODIDE:
        config.hook.pytest_deselected(items=[i for i in items if i.get_closest_marker("native")])
        items[:] = [item for item in items if not item.get_closest_marker("native")]


def pytest_collection_finish():
    """Keep the collector of cycles off the imported modules, which took a tenth of the run."""
    gc.freeze()
    gc.set_threshold(50_000)


class SocketlessLoop(asyncio.BaseEventLoop):
    """asyncio's own loop, less the sockets. Pyodide's loop cannot block until a test ends."""

    def __init__(self):
        super().__init__()
        self._selector = self

    def select(self, timeout):
        if timeout is None:
            raise RuntimeError("Deadlock: every task waits, and no timer is set.")
        time.sleep(timeout)
        return []

    def _process_events(self, events):
        pass

    def _write_to_self(self):
        pass


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    """Run each `async def` test on a loop of its own."""
    test = pyfuncitem.obj
    if not inspect.iscoroutinefunction(test):
        return None
    arguments = {name: pyfuncitem.funcargs[name] for name in pyfuncitem._fixtureinfo.argnames}
    # Pyodide and Playwright each leave a loop marked as running.
    outer = asyncio._get_running_loop()
    asyncio._set_running_loop(None)
    try:
        with asyncio.Runner(loop_factory=SocketlessLoop if IN_PYODIDE else None) as runner:
            runner.run(test(**arguments))
    finally:
        asyncio._set_running_loop(outer)
    return True


@pytest.fixture
def rig():
    """Give the starter scene at noon on 24 July 2026, with an empty library in memory."""
    from rig import Rig

    return Rig()
