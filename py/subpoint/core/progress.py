"""Progress and cancellation for long work on a single thread."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Coroutine
from functools import partial
from typing import Any, ClassVar, TypeVar

T = TypeVar("T")

_SLICE_S = 0.02


class Progress:
    """A reporter of progress that yields to the event loop, and raises once it is cancelled.

    The wall clock decides only when to yield, never what is computed.
    """

    yield_control: ClassVar[Callable[[], Awaitable[None]]] = staticmethod(partial(asyncio.sleep, 0))
    """An entrance whose loop starves its own input on a bare yield puts another way here."""

    def __init__(self, report: Callable[[float, str], None] | None = None) -> None:
        self._report = report
        self._root = self
        self._yield_at = time.monotonic() + _SLICE_S
        self._start, self._span, self._label = 0.0, 1.0, ""

    def part(self, start: float, end: float, label: str = "") -> "Progress":
        """Return the progress of a stage whose 0 to 1 covers `start` to `end` of this one."""
        part = Progress(self._report)
        part._root = self._root
        part._start = self._start + self._span * start
        part._span = self._span * (end - start)
        part._label = label or self._label
        return part

    def watched(self, report: Callable[[float, str], None]) -> "Progress":
        """Return the progress of a stage that tells `report`, and not this one's listener."""
        stage = Progress(report)
        stage._root = self._root
        return stage

    def report(self, done: float, label: str = "") -> None:
        """Say which share is done, without yielding."""
        if self._report:
            self._report(self._start + self._span * done, label or self._label)

    async def advance(self, done: float) -> None:
        """Say which share is done. Cheap enough to call after every few ms of work."""
        if time.monotonic() < self._root._yield_at:
            return
        self.report(done)
        await Progress.yield_control()
        self._root._yield_at = time.monotonic() + _SLICE_S


def time_left(done: float, elapsed_s: float) -> str:
    """Say roughly how much time is left, unless it is too early to tell or hardly matters."""
    if elapsed_s < 3 or not 0.005 < done < 1 or (left_s := elapsed_s * (1 - done) / done) < 5:
        return ""
    if left_s < 90:
        return f"about {round(left_s / 5) * 5} s left"
    return f"about {round(left_s / 60):,} min left"


def finish(work: Coroutine[Any, Any, T]) -> T:
    """Run work that awaits nothing but `advance`, with or without an event loop around it."""
    try:
        while work.send(None) is None:
            pass
    except StopIteration as stop:
        value: T = stop.value
        return value
    work.close()
    raise RuntimeError("This work waits on an event loop: await it instead.")
