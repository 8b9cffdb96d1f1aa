"""The pool's workers on CPython: child processes that exchange pickles over their pipes.

They are started as this module, and not by `multiprocessing`, which would run the user's script
again in each one unless that script guards against it.
"""

import asyncio
import os
import pickle
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from subpoint.analysis.declaration import Runtime
from subpoint.core.limits import MOST_WORKERS
from subpoint.core.pool import IDLE_S, Crew, JobRunner, WorkerLostError
from subpoint.core.progress import Progress
from subpoint.native.solver import solve

_BYTES_FOR_A_WORKER = 2**30


class ProcessWorker:
    def __init__(self) -> None:
        # Each worker has one core, so threads for linear algebra would only spin.
        environment = {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"}
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | environment,
            # An interrupt is for the parent, which then ends its workers.
            start_new_session=True,
        )
        # The pipes block, and a worker outlives the event loop of the call that started it.
        self._thread = ThreadPoolExecutor(1)

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    async def ask(self, request: bytes) -> bytes:
        return await asyncio.wrap_future(self._thread.submit(self._exchange, request))

    def _exchange(self, request: bytes) -> bytes:
        """Send a request down the worker's pipe, and block until its answer comes."""
        requests, answers = self._process.stdin, self._process.stdout
        assert requests and answers
        try:
            pickle.dump(request, requests)
            requests.flush()
            answer: bytes = pickle.load(answers)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            raise WorkerLostError from None
        return answer

    def end(self) -> None:
        """Kill the process, and release its thread and its pipes."""
        self._process.kill()
        self._thread.shutdown()
        # Leaving the block closes the pipes, and waits for the process.
        with suppress(OSError), self._process:
            pass


CREW = Crew(ProcessWorker, start_s=1.0)


def usual_workers() -> int:
    """Return one worker for each core that this process may use, and at most one for each GB."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    if sys.platform in ("linux", "darwin"):
        memory_bytes = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
        cores = min(cores, memory_bytes // _BYTES_FOR_A_WORKER)
    return max(1, min(cores, MOST_WORKERS))


def _serve() -> None:
    """Answer requests until the parent has gone, or has asked nothing for a while."""
    runner = JobRunner(Runtime(Progress(), solve))
    with os.fdopen(os.dup(1), "wb") as answers, suppress(EOFError, BrokenPipeError):
        # Whatever a library prints must not get among the answers.
        os.dup2(2, 1)
        while True:
            idling = threading.Timer(IDLE_S, os._exit, [0])
            idling.daemon = True
            idling.start()
            request = pickle.load(sys.stdin.buffer)
            idling.cancel()
            pickle.dump(asyncio.run(runner.answer(request)), answers)
            answers.flush()


if __name__ == "__main__":
    _serve()
