"""The page's entrance: every request from the main thread, and the scripting API."""

import asyncio
from contextlib import suppress
from functools import cached_property
from importlib import import_module
from typing import Any

from subpoint.assistant.conversation import Conversation
from subpoint.assistant.in_page import Activity, InPageTransport, Screen
from subpoint.assistant.transport import Transport
from subpoint.core.errors import InputError, StorageError
from subpoint.core.progress import Progress
from subpoint.core.times import from_unix
from subpoint.library.settings import Settings
from subpoint.library.store import Store
from subpoint.scene.presets import preset_scene
from subpoint.tools.host import Host
from subpoint.tools.registry import load_tools
from subpoint.tools.workbench import Workbench
from subpoint.views.page import ACTIONS, Page

_CONFIGURABLE = set(Settings.model_fields) - {"format", "version", "last_backup", "other_keys"}
# Each view adds its painters, actions and tabs when imported. The first show the scene.
_FIRST_VIEWS = ("globe", "shell", "fleet", "chat")
_OTHER_VIEWS = (
    "timeline",
    "cards",
    "forms.actions",
    "composer",
    "files",
    "recovery",
    "plan",
    "overlay",
    "wide",
    "copying",
    "station",
    "pages.sky",
    "pages.bookings",
    "pages.shared_record",
    "pages.reports",
    "pages.report_look",
    "pages.charts",
    "pages.scenarios",
    "pages.workflows",
    "pages.notes",
    "pages.settings",
    "pages.manual",
    "agents",
    "drafts",
)


class Console:
    def __init__(self, host: Host, store: Store, transport: Transport, screen: Screen) -> None:
        self.workbench = Workbench(host, store, preset_scene("starter", from_unix(host.wall_s())))
        models = InPageTransport(transport, screen, lambda: self.workbench.settings)
        models.on_activity = self._show_activity
        self.chat = Conversation(self.workbench, models)
        self.page = Page(self.chat, screen)
        self._event_queue = asyncio.Lock()

    def another_tab_wrote(self) -> None:
        self.page.library_changed()
        self.page.in_background(self.workbench.follow_other_tabs())

    def _show_activity(self, activity: Activity | None) -> None:
        self.page.model_activity = activity
        self.page.touch()

    async def start(self) -> None:
        """Read the settings, and load the rest of the console in the background."""
        try:
            damage = await self.workbench.read_settings()
        except StorageError as error:
            damage = str(error)
        if damage:
            self.chat.transcript.note(damage, is_error=True)
        if self.workbench.settings.notes:
            # Reading them is what deletes the expired ones.
            self.page.in_background(self.workbench.notes.files())
        self.page.in_background(self._load_the_rest())

    @cached_property
    def _views(self) -> "asyncio.Task[None]":
        return self.page.in_background(self._load_views())

    async def _load_views(self) -> None:
        """Import the views in two batches, yielding between modules and painting after each."""
        # The answer comes after the calls that were waiting for Python, so they go first.
        await self.page.screen.ask("ping")
        for views in (_FIRST_VIEWS, _OTHER_VIEWS):
            for name in views:
                await Progress.yield_control()
                import_module(f"subpoint.views.{name}")
            await self.page.painted()

    async def _load_the_rest(self) -> None:
        """Import the views and then the tools, and let the page's requests in between them."""
        await self._views
        for _ in load_tools():
            await Progress.yield_control()
        self.page.has_tools = True
        await self.page.painted()
        # Thousands of results take a moment to list, which is better spent while nobody waits.
        await self.workbench.library.listing("result")

    async def handle(self, method: str, payload: dict[str, Any]) -> Any:
        """Answer one request from the page: a call of the scripting API, or an action."""
        if method == "call":
            outcome = await self.page.run(str(payload["name"]), payload["arguments"])
            return outcome.for_caller()
        if method == "ask":
            ending = await self.chat.ask(str(payload["text"]))
            return {"text": ending.text, "cancelled": ending.cancelled}
        if method == "cancel":
            return self.chat.cancel()
        if method == "configure":
            return await self._configure(payload)
        return await self._act(method, payload)

    async def _configure(self, changes: dict[str, Any]) -> None:
        """Apply the settings that a script gives, and refuse those that it may not set."""
        if unknown := sorted(changes.keys() - _CONFIGURABLE):
            known = ", ".join(sorted(_CONFIGURABLE))
            raise InputError(f"There is no setting “{unknown[0]}”. There are: {known}.")
        await self.workbench.configure(changes)
        if "agents" in changes:
            # A script may ask for the tools as soon as this call has ended.
            from subpoint.views.agents import offer_tools

            await offer_tools(self.page)

    async def _act(self, name: str, arguments: dict[str, Any]) -> Any:
        """Run the action that an event names, and show any error on the page."""
        with suppress(asyncio.CancelledError):
            # Only the globe asks for frames, and it is among the first views.
            if name != "frame":
                # The lock is fair, so a late event cannot overtake one that has been waiting.
                async with self._event_queue:
                    if not self._views.done():
                        await asyncio.wait([self._views])
            self.page.follow_zone()
            try:
                answer = await ACTIONS[name](self.page, **arguments)
                if answer is not None:
                    return answer
                # An action that gives no answer was run for its effect.
                self.page.touch()
            except Exception as error:
                self.page.fail(error)
        return None
