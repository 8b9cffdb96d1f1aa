"""Independent jobs on a Dask cluster. A job that was on a lost worker runs again on another."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from typing import Any

from subpoint.analysis.declaration import Runtime
from subpoint.core.errors import SubpointError, UnavailableError
from subpoint.core.progress import Progress
from subpoint.native.host import NativeHost
from subpoint.native.solver import solve

_POLL_S = 0.1
_PATIENCE_S = 15


def _run_on_worker(work: Callable[..., Awaitable[Any]], shared: Any, job: Sequence[Any]) -> Any:
    """Run one job to its end on a Dask worker, in an event loop and a runtime of its own."""

    async def run() -> Any:
        return await work(shared, *job, Runtime(Progress(), solve))

    return asyncio.run(run())


class ClusterHost(NativeHost):
    def __init__(self, scheduler: str) -> None:
        """Keep the Dask scheduler's address. No connection is made until jobs are spread."""
        self._scheduler = scheduler

    def runtime(self, progress: Progress) -> Runtime:
        return replace(super().runtime(progress), spread=self._spread)

    async def _spread(
        self,
        work: Callable[..., Awaitable[Any]],
        shared: Any,
        jobs: Sequence[Sequence[Any]],
        progress: Progress,
    ) -> list[Any]:
        """Run the jobs on the Dask cluster, and return their results in order."""
        try:
            import dask
            from distributed import Client, KilledWorker
        except ImportError:
            raise UnavailableError(
                'A scheduler needs Dask: pip install "dask[distributed]".'
            ) from None
        try:
            client = await Client(self._scheduler, asynchronous=True, timeout=_PATIENCE_S)
        except (OSError, ValueError) as error:
            raise UnavailableError(
                f"No Dask scheduler answers at {self._scheduler}: {error}"
            ) from None
        async with client:
            # As part of the graph it is sent once, and unlike scattered data it outlives a worker.
            once = dask.delayed(shared, traverse=False)
            tasks = [
                dask.delayed(_run_on_worker)(work, once, dask.delayed(job, traverse=False))
                for job in jobs
            ]
            futures = client.compute(tasks)
            try:
                return await _gathered(client, futures, progress)
            except KilledWorker:
                raise SubpointError(
                    "One job ended every worker that tried it, probably for lack of memory."
                ) from None
            except ModuleNotFoundError as error:
                raise UnavailableError(
                    f"The cluster lacks {error.name}. Install the same Subpoint on its scheduler "
                    "and its workers."
                ) from None
            except OSError:
                raise UnavailableError(
                    f"The Dask scheduler at {self._scheduler} was lost."
                ) from None


async def _gathered(client: Any, futures: list[Any], progress: Progress) -> list[Any]:
    """Wait for a cluster's results. Having no workers is no failure, as they may start later."""
    while not await client.nthreads():
        await progress.part(0, 1, "Waiting for a Dask worker").advance(0)
        await asyncio.sleep(_POLL_S)
    while (done := sum(future.done() for future in futures)) < len(futures):
        if any(future.status == "error" for future in futures):
            break
        await progress.part(0, 1, f"{done} of {len(futures)}").advance(done / len(futures))
        await asyncio.sleep(_POLL_S)
    if any(future.cancelled() for future in futures):
        raise ConnectionError
    return list(await client.gather(futures))
