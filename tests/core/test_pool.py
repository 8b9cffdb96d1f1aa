"""The pool, with workers that live in this process but see only pickles."""

import asyncio

import pytest

from subpoint.analysis.declaration import Runtime
from subpoint.analysis.passes import usable
from subpoint.core import pool, progress
from subpoint.core.errors import InputError
from subpoint.core.pool import Crew, JobRunner, WorkerLostError, WorkerPool
from subpoint.geometry.kept_passes import forget_passes
from subpoint.native import host, solver


class NearWorker:
    def __init__(self, dies_at_request=0):
        self.is_alive, self.requests, self.failures = True, 0, 0
        self._dies_at_request = dies_at_request
        self._runner = JobRunner(Runtime(solver=solver.solve))

    async def ask(self, request):
        self.requests += 1
        if self.requests == self._dies_at_request:
            raise WorkerLostError
        answer = await self._runner.answer(request)
        self.failures += not answer
        return answer

    def end(self):
        self.is_alive = False


class EagerCrew(Crew):
    """Its workers cost nothing to start, so any work repays them."""

    def __init__(self, start_s=0, **options):
        self.launched = []
        super().__init__(lambda: self._launch(options), start_s)

    def _launch(self, options):
        self.launched.append(NearWorker(**options))
        return self.launched[-1]


@pytest.fixture(autouse=True)
def yielding_at_every_step(monkeypatch):
    monkeypatch.setattr(progress, "_SLICE_S", 0)
    monkeypatch.setattr(pool, "_WORTH_SENDING_S", 0)


async def times(factor, number, runtime):
    for _ in range(3 if number != 3 else 30):
        await runtime.progress.advance(0.5)
    if factor < 0 and number in (3, 5):
        raise InputError(f"No {number}.")
    return factor * number


JOBS = [(number,) for number in range(40)]


@pytest.mark.parametrize("size", [1, 2, 5])
async def test_results_come_in_order_and_the_workers_wait_for_more(size):
    crew = EagerCrew()
    for _ in range(2):
        assert await Runtime(pool=WorkerPool(crew, size)).map(times, 2, JOBS) == [*range(0, 80, 2)]
    assert len(crew.launched) == len(crew.idle) == size - 1
    assert all(worker.requests > 3 for worker in crew.launched)


async def test_no_worker_starts_for_work_that_would_not_repay_it():
    crew = EagerCrew(start_s=3600)
    await Runtime(pool=WorkerPool(crew, 8)).map(times, 2, JOBS)
    assert not crew.launched


async def test_workers_that_start_ahead_take_the_jobs():
    crew = EagerCrew(start_s=3600)
    workers = WorkerPool(crew, 8)
    workers.start_ahead(3)
    crew.launched[0].end()
    workers.start_ahead(3)
    assert await Runtime(pool=workers).map(times, 1, JOBS) == [*range(40)]
    assert [worker.requests > 1 for worker in crew.launched] == [False, True, True]


@pytest.mark.parametrize("request_number", [1, 2, 3, 4])
async def test_a_dead_workers_share_is_done_again(request_number):
    crew = EagerCrew(dies_at_request=request_number)
    assert await Runtime(pool=WorkerPool(crew, 3)).map(times, 1, JOBS) == [*range(40)]
    assert [worker.is_alive for worker in crew.launched] == [False, False]


@pytest.mark.parametrize("size", [1, 2, 4])
async def test_the_earliest_failure_is_the_one_that_is_reported(size):
    with pytest.raises(InputError, match="No 3"):
        await Runtime(pool=WorkerPool(EagerCrew(), size)).map(times, -1, JOBS[:8])


async def test_a_cancel_ends_the_workers():
    crew = EagerCrew()
    work = asyncio.ensure_future(Runtime(pool=WorkerPool(crew, 3)).map(times, 1, JOBS))
    while sum(worker.requests for worker in crew.launched) < 4:
        await asyncio.sleep(0)
    work.cancel()
    with pytest.raises(asyncio.CancelledError):
        await work
    assert not crew.idle
    assert not any(worker.is_alive for worker in crew.launched)


USERS = {"through": "gateways", "step_s": 10, "hours": 2}
SITES = "name,lat,lon\nA,60,10\nB,-40,170\nC,0,-50\nD,70,-140"
CALLS = [
    ("find_passes", {"hours": 2}),
    ("coverage", {"hours": 1, "step_s": 2, "grid_deg": 15}),
    ("revisit", {"hours": 3, "grid_deg": 8}),
    ("service", USERS | {"grid_deg": 4}),
    ("service", USERS | {"places": ["Oslo 60 10", "Nome 64 -165"], "step_s": 3}),
    ("resilience", {"hours": 1}),
    ("resilience", USERS | {"objective": "service"}),
    ("site_gateways", {"hours": 1, "text": SITES, "count": 2}),
    ("site_gateways", USERS | {"text": SITES, "objective": "service"}),
    ("compare_scenarios", {"analysis": "find_eclipses", "arguments": {"hours": 2}}),
    (
        "sweep",
        {"analysis": "find_passes", "hours": 1, "designs": ["Imager", "Polar"]},
    ),
]


@pytest.mark.parametrize(("tool", "arguments"), CALLS)
async def test_any_number_of_workers_gives_the_same_result(rig, monkeypatch, tool, arguments):
    monkeypatch.setattr(host, "CREW", crew := EagerCrew())
    await rig.call("gateway_outage", gateway="Svalbard", start="+10m", hours=1)
    alone = await rig.call(tool, **arguments)
    forget_passes()
    monkeypatch.setattr(usable, "MOST_PASSES", 0 if tool == "find_passes" else usable.MOST_PASSES)
    monkeypatch.setattr(usable, "_PASSES_IN_A_PART", 100)
    await rig.workbench.configure({"workers": 3})
    shared = await rig.call(tool, **arguments)
    for part in ("digest", "summary", "warnings"):
        assert shared[part] == alone[part]
    assert any(worker.requests > 1 for worker in crew.launched)
    assert not any(worker.failures for worker in crew.launched)
