"""Workers as processes, and charts under a cap on memory."""

import asyncio
import os
import subprocess
import sys

import pytest

from subpoint.analysis.declaration import Runtime
from subpoint.core.pool import Crew, WorkerPool
from subpoint.native.workers import ProcessWorker

pytestmark = pytest.mark.native


async def where(shared, number, runtime):
    """Return the process's id. The caller holds its job until a worker has begun the last one."""
    parent, last_job = shared
    if os.getpid() == parent:
        while not last_job.exists():
            await runtime.progress.advance(0.5)
            await asyncio.sleep(0.01)
    elif number == 2:
        last_job.touch()
        os._exit(1)
    return os.getpid()


async def test_a_process_takes_jobs_and_the_one_that_it_dies_on_is_done_again(tmp_path):
    runtime, here = Runtime(pool=WorkerPool(Crew(ProcessWorker, 0), 2)), os.getpid()
    ids = await runtime.map(where, (here, tmp_path / "begun"), [(0,), (1,), (2,)])
    assert [process == here for process in ids] == [True, False, True]


_CAPPED = """
import resource
from subpoint.api import Session, SubpointError
resource.setrlimit(resource.RLIMIT_AS, (3 * 2**30, 3 * 2**30))
session = Session()
session.call("new_scene", preset="starter")
result = session.analyse("find_passes", hours=1)
report = session.call("create_report", title="Passes", results=[result.id])["id"]
try:
    print("<svg" in session.call("export_report", report=report, format="html")["text"])
except SubpointError as error:
    print(error)
print(len(session.table(result)["aos"]) > 0)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces a cap on memory.")
def test_under_a_cap_on_address_space_a_chart_is_drawn_or_refused_and_the_session_lives():
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    done = subprocess.run(
        [sys.executable, "-c", _CAPPED], env=environment, capture_output=True, text=True, check=True
    )
    drawing, has_rows = done.stdout.splitlines()
    assert drawing == "True" or "cap of 3.0 GB" in drawing
    assert has_rows == "True"
