"""What the page shows beyond the scene, and when each region is sent anew."""

import asyncio
import time
import traceback
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

from subpoint.assistant.conversation import Conversation
from subpoint.assistant.in_page import Activity, Screen
from subpoint.assistant.steps import BugError
from subpoint.core.errors import MissingInputError, SubpointError
from subpoint.core.zones import SHOWN_ZONE
from subpoint.tools.caller import Caller
from subpoint.tools.outcome import Download, Outcome

WIDE = "results"
"""The route of the wide view, which stands in the console and not in a tab."""

_PAINT_DELAY_S = 0.025
# After a painting the page rests for this many times as long as it took, up to a limit.
_REST_RATIO = 4
_LONGEST_REST_S = 0.15

State = TypeVar("State")
Action = Callable[..., Awaitable[Any]]
Painter = Callable[["Page"], Awaitable[None]]
Tab = Callable[["Page", str], Awaitable[str]]

ACTIONS: dict[str, Action] = {}
PAINTERS: list[Painter] = []
TABS: dict[str, Tab] = {}
LIVE_TABS: set[str] = set()
"""The tabs that are painted again when the clock is set or the operations record changes."""
DESTINATIONS: dict[str, Callable[["Page", Outcome], str | None]] = {}
"""By a tool's name, this gives the address to which the page goes once the operator has run it."""


def action(function: Action) -> Action:
    """Register a function as an action, which `data-action` in a template can then name.

    Unless it returns an answer, the page is painted when it ends.
    """
    ACTIONS[function.__name__] = function
    return function


def painter(function: Painter) -> Painter:
    """Register a function to run after any change.

    It should ask `Page.is_stale` before costly work.
    """
    PAINTERS.append(function)
    return function


def tab(name: str, *, follows_clock: bool = False) -> Callable[[Tab], Tab]:
    """Register a function that returns the HTML for the address `#/name/rest`."""
    if follows_clock:
        LIVE_TABS.add(name)
    return lambda function: TABS.setdefault(name, function)


def _render(template: str, /, **values: Any) -> str:
    """Render a template, importing the renderer only on first use."""
    # Imported late: tools can be called before any view is in.
    from subpoint.views.rendering import render

    return render(template, **values)


@dataclass
class Page:
    chat: Conversation
    screen: Screen
    route: str = ""
    filters: dict[str, str] = field(default_factory=dict)
    """Searches, filters and page lengths, by the name of their list."""
    filling_since: int | None = None
    """While the wide view hides all else, this is the id of the last transcript entry before it."""
    may_be_evicted: bool = False
    """The browser has refused to make the library's storage persistent."""
    model_activity: Activity | None = None
    library_revision: int = 0
    has_tools: bool = False
    """Whether all tools have been imported. The scene is shown before that."""

    def __post_init__(self) -> None:
        self.workbench = self.chat.workbench
        self._keys: dict[str, Hashable] = {}
        self._sent: dict[str, str] = {}
        self._states: dict[type, Any] = {}
        self._zone = self.workbench.zone
        self._is_dirty = False
        self._rests_until_s = 0.0
        self._painting: asyncio.Task[None] | None = None
        self._next_pass: asyncio.Event | None = None
        self._background: set[asyncio.Task[Any]] = set()
        self._latest: dict[str, asyncio.Task[Any]] = {}
        self.workbench.on_change = self.chat.transcript.on_change = self.touch
        self.workbench.library.on_change = self.library_changed

    def state(self, kind: type[State]) -> State:
        """Return what a view keeps between events. Its class gives the state of a new page."""
        if kind not in self._states:
            self._states[kind] = kind()
        state: State = self._states[kind]
        return state

    def library_changed(self) -> None:
        self.library_revision += 1
        self.touch()

    def refresh_tab(self) -> None:
        self._keys.pop("tab", None)
        self.touch()

    def resend(self, region: str) -> None:
        """Send a region again at the next painting, even if it has not changed."""
        self._keys.pop(region, None)
        self._sent.pop(region, None)
        self.touch()

    def touch(self) -> None:
        self._is_dirty = True
        if not self._painting or self._painting.done():
            self._painting = asyncio.ensure_future(self._paint())

    async def painted(self) -> None:
        """Wait until a whole pass of the painters, begun after this call, is done."""
        self._next_pass = self._next_pass or asyncio.Event()
        self.touch()
        await self._next_pass.wait()

    async def _paint(self) -> None:
        """Run every painter, again and again until nothing has changed meanwhile."""
        while self._is_dirty:
            await asyncio.sleep(max(_PAINT_DELAY_S, self._rests_until_s - time.monotonic()))
            began_s = time.monotonic()
            self._is_dirty = False
            done, self._next_pass = self._next_pass, None
            self.follow_zone()
            for paint in PAINTERS:
                try:
                    await paint(self)
                except Exception as error:
                    self.fail(error)
            # Painting after each of a script's calls would take longer than the calls do.
            ended_s = time.monotonic()
            self._rests_until_s = ended_s + min(_REST_RATIO * (ended_s - began_s), _LONGEST_REST_S)
            if done:
                done.set()

    def follow_zone(self) -> None:
        """Have this task show times in the operator's zone, and paint all anew if that changed."""
        zone = self.workbench.zone
        SHOWN_ZONE.set(zone)
        if zone != self._zone:
            self._zone, self._keys = zone, {}

    def is_stale(self, part: str, *key: Hashable) -> bool:
        """Return whether `key` differs from the one that a part last had, and remember it."""
        stale, self._keys[part] = self._keys.get(part) != key, key
        return stale

    def show(self, region: str, html: str) -> None:
        if self._sent.get(region) != html:
            self._sent[region] = html
            self.screen.send("region", {"id": region, "html": html})

    def dialog(self, template: str, /, **values: Any) -> None:
        self.screen.send("dialog", _render(template, **values))

    def close_dialog(self) -> None:
        self.screen.send("dialog", "")

    def toast(self, said: Outcome | str, *, is_error: bool = False) -> None:
        """Show a message for a moment. An outcome is shown with its warnings and offers."""
        outcome = Outcome(said) if isinstance(said, str) else said
        self.screen.send("toast", _render("toast.html", outcome=outcome, is_error=is_error))

    def fail(self, error: Exception) -> None:
        """Show an error as a toast, with those of its offers that need no form."""
        shown = error if isinstance(error, SubpointError) else BugError.of(error)
        offers = error.offers if isinstance(error, MissingInputError) else []
        answers = [offer for offer in offers if not offer.opens_form]
        self.toast(Outcome(str(shown), offers=answers), is_error=True)

    def download(self, file: Download) -> None:
        """Send a file to the browser. A CSV that is not ASCII gets a byte order mark."""
        content = file.content
        if isinstance(content, str):
            # Without the mark, Excel reads a CSV in the system's old code page.
            needs_mark = file.extension == "csv" and not content.isascii()
            content = content.encode("utf-8-sig" if needs_mark else "utf-8", errors="replace")
        self.screen.send(
            "download", {"name": file.filename, "type": file.media_type, "data": content}
        )

    async def _save(self, name: str, media_type: str, pieces: AsyncIterator[str]) -> None:
        """Send a file to the browser in pieces, which it collects and may keep on disk."""
        file, is_plain = {"id": id(pieces), "name": name, "type": media_type}, True
        try:
            async for piece in pieces:
                is_plain &= piece.isascii()
                # Waiting for each piece keeps them from piling up ahead of a slow disk.
                await self.screen.ask("filePiece", file | {"data": piece.encode(errors="replace")})
            self.screen.send("fileEnd", file | {"hasMark": name.endswith(".csv") and not is_plain})
        except BaseException:
            self.screen.send("fileEnd", file | {"isDropped": True})
            raise

    def go_to(self, route: str) -> None:
        self.screen.send("navigate", route)

    @property
    def is_wide(self) -> bool:
        return self.route.partition("/")[0] == WIDE

    def show_globe(self) -> None:
        """Go to the console's globe, unless the wide view is open, which has a small one."""
        if not self.is_wide:
            self.go_to("#/")

    def limit(self, name: str, step: int) -> int:
        """Return how many items of a list to show, which grows by `step` with each "Show more"."""
        return step * int(self.filters.get(f"{name}-pages", 1))

    async def run(
        self,
        tool: str,
        arguments: Mapping[str, Any],
        filename: str = "",
        *,
        by_id: bool = False,
        downloads: bool = False,
    ) -> Outcome:
        """Run a tool as a step of the transcript, with progress and cancel.

        With `downloads`, a long table goes straight to the browser, and is not in the outcome.
        """
        files = {name: filename for name in ("text", "files") if filename and name in arguments}
        # Pins belong to a message, so of the operator's own calls only its reading sees them.
        pins = tuple(self.chat.pins) if tool == "interpret" else ()
        caller = Caller(pins=pins, by_id=by_id, save=self._save if downloads else None)
        step = self.chat.steps.begin(tool, {**arguments, **files})
        return await self.chat.steps.run(step, arguments, caller)

    def restart(self, job: str, work: Coroutine[Any, Any, Any] | None) -> None:
        """Cancel the background work that a job last started, and start this in its place."""
        if running := self._latest.pop(job, None):
            running.cancel()
        if work:
            self._latest[job] = self.in_background(work)

    def in_background(self, work: Coroutine[Any, Any, Any]) -> "asyncio.Task[Any]":
        """Start work as a task. Its refusals are dropped, since the transcript shows them."""

        def ended(task: "asyncio.Task[Any]") -> None:
            self._background.discard(task)
            error = None if task.cancelled() else task.exception()
            if error and not isinstance(error, SubpointError):
                traceback.print_exception(error)

        task = asyncio.ensure_future(work)
        self._background.add(task)
        task.add_done_callback(ended)
        return task
