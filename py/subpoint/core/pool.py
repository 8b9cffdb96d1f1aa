"""Shares independent jobs between this Python and workers that it starts when they will repay it.

The caller works through the jobs itself, and so learns how long they take. Workers that have
started take batches from the same queue, by guided self-scheduling (Polychronopoulos and Kuck, IEEE
Transactions on Computers 36, 1987). The wall clock decides only where a job runs. Results are
handed on in the order of the jobs, so that any number of workers gives the same answer.
"""

import asyncio
import heapq
import pickle
import time
import traceback
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Protocol

from subpoint.core.errors import SubpointError
from subpoint.core.progress import Progress

Work = Callable[..., Awaitable[Any]]
Job = Sequence[Any]
RunHere = Callable[[int, Progress], Awaitable[Any]]
"""This runs the job at an index in the caller's own Python."""

IDLE_S = 30
"""A worker ends itself after this long without a request."""

# A new worker must have this many times its own start to do, since its start also takes a core.
_REPAYMENT = 1.5
# For one that is running already, the cost is that of sending what the jobs share.
_WORTH_SENDING_S = 0.3
# A batch is long enough to hide its round trip, and short enough for progress and for memory.
_BATCH_S = 1.0


class WorkerLostError(Exception):
    """A worker has died, or could not do what it was asked."""


class Worker(Protocol):
    """Another Python, which gives each request to a `JobRunner`, in order."""

    @property
    def is_alive(self) -> bool: ...

    async def ask(self, request: bytes) -> bytes:
        """Return the answer to a request, or raise `WorkerLostError`."""

    def end(self) -> None: ...


class JobRunner:
    """A worker's end of the pool. A request holds either the work or a batch of its jobs."""

    def __init__(self, runtime: object) -> None:
        """Keep the last argument of every job."""
        self._runtime = runtime

    async def answer(self, request: bytes) -> bytes:
        """Return the pickled results of a batch, or nothing at all if a job fails."""
        try:
            content = pickle.loads(request)
            if isinstance(content, tuple):
                (self._work, self._shared), content = content, []
            results = [await self._work(self._shared, *job, self._runtime) for job in content]
            return pickle.dumps(results, pickle.HIGHEST_PROTOCOL)
        except Exception as error:
            if not isinstance(error, SubpointError | MemoryError):
                traceback.print_exc()
            return b""


@dataclass
class Crew:
    """The workers that an entrance can start, and those of them that are idle."""

    launch: Callable[[], Worker]
    start_s: float
    """About how long a worker takes to start."""
    idle: list[Worker] = field(default_factory=list)

    def idle_worker(self) -> Worker | None:
        """Take a worker that is idle, if one has not ended yet."""
        while self.idle:
            if (worker := self.idle.pop()).is_alive:
                return worker
            worker.end()
        return None


@dataclass
class WorkerPool:
    """The workers that one call may use. `size` counts the caller as one."""

    crew: Crew
    size: int
    spent_s: float = 0.0
    """The time that this call has spent on earlier jobs, which suggests that more will come."""

    def start_ahead(self, jobs: int) -> None:
        """Start the workers now, for this many jobs that will surely repay them."""
        self.crew.idle = [*iter(self.crew.idle_worker, None)]
        with suppress(OSError):
            while len(self.crew.idle) < min(self.size, jobs) - 1:
                self.crew.idle.append(self.crew.launch())


class Sharing:
    """One list of jobs on its way through a pool. Each result goes to `take`, in order."""

    def __init__(
        self,
        pool: WorkerPool,
        work: tuple[Work, object],
        jobs: Sequence[Job],
        take: Callable[[Any], object],
        progress: Progress,
    ) -> None:
        """Take the function with its first argument, which all jobs share, and the jobs."""
        self._pool, self._work, self._jobs = pool, work, jobs
        self._take, self._progress = take, progress
        self._queue = list(range(len(jobs)))
        """The jobs that nobody has begun, as a heap."""
        self._results: dict[int, Any] = {}
        self._taken = 0
        self._failure: tuple[int, Exception | None] = len(jobs), None
        """The earliest job that has failed. No later one is needed."""
        self._helpers: list[asyncio.Task[None]] = []
        self._has_news = asyncio.Event()
        self._pickled_work = b""
        self._done_here, self._busy_s, self._job_s = 0, 0.0, 0.0

    async def run(self, run_here: RunHere) -> None:
        """Run every job, on a worker or through `run_here`."""
        try:
            while self._taken < self._failure[0]:
                if self._taken in self._results:
                    self._take(self._results.pop(self._taken))
                    self._taken += 1
                elif self._has_jobs():
                    await self._run_one(run_here)
                else:
                    self._has_news.clear()
                    await self._has_news.wait()
                    self._progress.report(self._share_done(0))
        finally:
            self._pool.spent_s += self._busy_s
            for helper in self._helpers:
                helper.cancel()
            await asyncio.gather(*self._helpers, return_exceptions=True)
        if error := self._failure[1]:
            raise error

    def _has_jobs(self) -> bool:
        return bool(self._queue) and self._queue[0] < self._failure[0]

    def _share_done(self, of_this_job: float) -> float:
        return (self._taken + len(self._results) + of_this_job) / len(self._jobs)

    async def _run_one(self, run_here: RunHere) -> None:
        """Run the earliest waiting job here, record its outcome, and call in workers as needed."""
        at, began_s = heapq.heappop(self._queue), time.monotonic()

        def report(done: float, label: str) -> None:
            self._progress.report(self._share_done(done), label)
            self._recruit(time.monotonic() - began_s, done)

        try:
            self._results[at] = await run_here(at, self._progress.watched(report))
        except Exception as error:
            # An earlier job that is on a worker may fail too, and one worker would meet that first.
            self._failure = at, error
            return
        self._done_here += 1
        self._busy_s += time.monotonic() - began_s
        self._recruit(0, 0)

    def _recruit(self, this_job_s: float, of_this_job: float) -> None:
        """Call in as many workers as the jobs that are left will repay, at the pace so far."""
        crew, busy_s = self._pool.crew, self._busy_s + this_job_s
        self._job_s = busy_s / max(self._done_here + of_this_job, 0.1)
        left_s = self._job_s * len(self._queue)
        while len(self._helpers) < min(self._pool.size - 1, len(self._queue)):
            worker = crew.idle_worker() if left_s >= _WORTH_SENDING_S else None
            each_s = (left_s + self._pool.spent_s) / (len(self._helpers) + 1)
            # The first moments are mostly imports, and say little about the pace.
            is_known = busy_s + self._pool.spent_s >= crew.start_s / 8
            if not (worker or (is_known and each_s >= _REPAYMENT * crew.start_s)):
                return
            self._helpers.append(asyncio.create_task(self._help(worker)))

    async def _help(self, worker: Worker | None) -> None:
        """Feed one worker until the queue is empty. What it fails to do goes back in the queue."""
        sent: deque[tuple[list[int], asyncio.Task[list[Any]]]] = deque()
        is_sound = False
        try:
            worker = worker or self._pool.crew.launch()
            self._pickled_work = self._pickled_work or pickle.dumps(self._work, -1)
            await _results_of(worker, self._pickled_work)
            while sent or self._has_jobs():
                # A second batch waits at the worker, which would else idle until this Python
                # yields. The last jobs are left for whoever is free first.
                has_room = len(sent) == 1 and len(self._queue) > 2 * self._pool.size
                if self._has_jobs() and (has_room or not sent):
                    batch = [heapq.heappop(self._queue) for _ in range(self._batch_size())]
                    request = pickle.dumps([self._jobs[at] for at in batch])
                    sent.append((batch, asyncio.create_task(_results_of(worker, request))))
                else:
                    self._results.update(zip(sent[0][0], await sent[0][1], strict=True))
                    sent.popleft()
                    self._has_news.set()
            is_sound = True
        except asyncio.CancelledError:
            # A worker that was still starting when the jobs ran out can serve the next ones.
            is_sound = not sent and self._taken == len(self._jobs)
            raise
        except (WorkerLostError, OSError, MemoryError):
            pass
        except Exception:
            traceback.print_exc()
        finally:
            # A job that failed there fails here too, and so is reported as without workers.
            for batch, answer in sent:
                answer.cancel()
                for at in batch:
                    heapq.heappush(self._queue, at)
            self._has_news.set()
            if worker and is_sound:
                self._pool.crew.idle.append(worker)
            elif worker:
                worker.end()

    def _batch_size(self) -> int:
        fair = len(self._queue) // (2 * (len(self._helpers) + 1))
        return max(1, min(fair, int(_BATCH_S / max(self._job_s, 1e-3))))


async def run_apart(crew: Crew, work: Work, shared: object, job: Job) -> Any:
    """Run one job on a worker, which it may crash. Raise `WorkerLostError` if it fails there."""
    worker = crew.idle_worker() or crew.launch()
    try:
        await _results_of(worker, pickle.dumps((work, shared)))
        [result] = await _results_of(worker, pickle.dumps([job]))
    except BaseException:
        worker.end()
        raise
    crew.idle.append(worker)
    return result


async def _results_of(worker: Worker, request: bytes) -> list[Any]:
    """Send a worker a request and unpickle its answer, or raise `WorkerLostError` without one."""
    if not (answer := await worker.ask(request)):
        raise WorkerLostError
    results: list[Any] = pickle.loads(answer)
    return results
