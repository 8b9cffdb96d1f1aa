"""The pool's workers in the page: further copies of Pyodide. The other end is pool-worker.js."""

import asyncio
from collections import deque
from typing import Any

import js
import subpoint_page
from pyodide.ffi import create_once_callable, to_js

from subpoint.analysis.declaration import Runtime
from subpoint.browser import wheels
from subpoint.browser.solver import solve, start_worker
from subpoint.core.limits import MOST_WORKERS
from subpoint.core.pool import IDLE_S, Crew, JobRunner, WorkerLostError
from subpoint.core.progress import Progress

# Only Chromium tells the memory, so other browsers are taken to have a small laptop's.
_USUAL_MEMORY_GB = 4


class PageWorker:
    def __init__(self) -> None:
        self.is_alive = True
        self._waiting: deque[asyncio.Future[bytes]] = deque()
        self._worker = start_worker(subpoint_page.addresses.poolWorker, "pool")
        self._worker.onmessage = self._worker.onerror = self._hear
        self._post(subpoint_page.addresses, idle_s=IDLE_S)

    async def ask(self, request: bytes) -> bytes:
        if not self.is_alive:
            raise WorkerLostError
        answer: asyncio.Future[bytes] = asyncio.get_running_loop().create_future()
        self._waiting.append(answer)
        self._post(None, request=request, packages=wheels.for_engines())
        return await answer

    def _post(self, start: Any, **fields: object) -> None:
        message = to_js({"start": start, **fields}, dict_converter=js.Object.fromEntries)
        self._worker.postMessage(message)

    def _hear(self, event: Any) -> None:
        """Take an answer or a lock's name. Anything else says that the worker has ended."""
        data = getattr(event, "data", None)
        if lock := getattr(data, "lock", None):
            # No event says that a worker was killed, but the browser then frees its locks.
            js.navigator.locks.request(lock, create_once_callable(lambda _: self.end()))
        elif not hasattr(data, "byteLength"):
            event.preventDefault()
            self.end()
        elif not (answer := self._waiting.popleft()).done():
            answer.set_result(event.data.to_bytes())

    def end(self) -> None:
        """Terminate the worker, and fail every unanswered request with `WorkerLostError`."""
        self.is_alive = False
        self._worker.onmessage = self._worker.onerror = None
        self._worker.terminate()
        while self._waiting:
            if not (answer := self._waiting.popleft()).done():
                answer.set_exception(WorkerLostError())


CREW = Crew(PageWorker, start_s=2.0)


def usual_workers() -> int:
    """Return one worker for each core, and at most one for each GB of the device's memory."""
    memory_gb = getattr(js.navigator, "deviceMemory", _USUAL_MEMORY_GB)
    return max(1, int(min(js.navigator.hardwareConcurrency or 1, memory_gb, MOST_WORKERS)))


_runner = JobRunner(Runtime(Progress(), solve))


async def answer(request: Any, packages: Any) -> Any:
    """Answer a request inside a worker, once it has the late packages that the page has."""
    await wheels.require(*packages)
    return to_js(await _runner.answer(request.to_bytes()))
