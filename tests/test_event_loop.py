"""The loop that `async def` tests get must be a real one, inside Pyodide too."""

import asyncio

import pytest


async def test_tasks_timers_and_cancellation_work():
    task = asyncio.create_task(asyncio.Event().wait())
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(task, 0.01)
    assert task.cancelled()
    assert await asyncio.gather(asyncio.sleep(0.002, "a"), asyncio.sleep(0, "b")) == ["a", "b"]
