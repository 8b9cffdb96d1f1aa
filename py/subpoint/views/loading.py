"""Imports the rest of the console after the start, without keeping a call waiting."""

import asyncio
import json
import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

from subpoint.core.progress import Progress

# Each adds its painters, actions and tabs when imported. The first show the scene.
FIRST_VIEWS = ("globe", "shell", "fleet", "chat")
OTHER_VIEWS = (
    "timeline",
    "cards",
    "forms.actions",
    "composer",
    "files",
    "recovery",
    "plan",
    "overlay",
    "wide",
    "pages.bookings",
    "pages.shared_record",
    "pages.reports",
    "pages.charts",
    "pages.scenarios",
    "pages.workflows",
    "pages.notes",
    "pages.settings",
    "drafts",
)
ORDER = Path(__file__).with_name("import_order.json")
"""The modules of the views and then of the tools, each after those that it imports.

The page's build writes it. Without it, a view and all that it needs are one step.
"""

_SLICE_S = 0.02
# How long a call goes first. One that runs on needs the views, to show its progress.
_BEFORE_VIEWS_S = 1
_BEFORE_TOOLS_S = 4


class Loader:
    def __init__(self) -> None:
        self._calls: dict[asyncio.Future[None], float] = {}
        self._ahead = deque[str](json.loads(ORDER.read_bytes()) if ORDER.exists() else ())
        self._pause_at_s = 0.0
        self._right_of_way_s = _BEFORE_VIEWS_S

    @contextmanager
    def held_back(self) -> Iterator[None]:
        """Otherwise a call would wait for an import at each of its awaits."""
        ended: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._calls[ended] = time.monotonic()
        try:
            yield
        finally:
            del self._calls[ended]
            ended.set_result(None)

    async def give_way(self) -> None:
        if time.monotonic() < self._pause_at_s:
            return
        await Progress.yield_control()
        for ended, began_s in list(self._calls.items()):
            if (left_s := began_s + self._right_of_way_s - time.monotonic()) > 0:
                await asyncio.wait([ended], timeout=left_s)
        self._pause_at_s = time.monotonic() + _SLICE_S

    async def load_views(self, views: Sequence[str]) -> None:
        for module in (f"subpoint.views.{name}" for name in views):
            while module in self._ahead:
                await self._load(self._ahead.popleft())
            await self._load(module)

    async def load_the_rest(self) -> None:
        self._right_of_way_s = _BEFORE_TOOLS_S
        while self._ahead:
            await self._load(self._ahead.popleft())

    async def _load(self, module: str) -> None:
        await self.give_way()
        import_module(module)
