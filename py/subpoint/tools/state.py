"""What a visit holds, and tools may read. `Workbench` adds the one door that changes it."""

import asyncio
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from copy import copy
from datetime import UTC, datetime, tzinfo
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from subpoint.bookings.present import end_of, now_for
from subpoint.bookings.record import OperationsRecord
from subpoint.core import zones
from subpoint.core.errors import InputError, StorageError, SubpointError
from subpoint.core.texts import check_texts
from subpoint.library.artifact import Kind
from subpoint.library.library import Library
from subpoint.library.settings import Settings, load_settings, save_settings
from subpoint.library.store import Store
from subpoint.notes.notebook import Notebook
from subpoint.scene.lookup import unknown_name
from subpoint.scene.scene import Scene
from subpoint.scene.view import Clock, View
from subpoint.tools.caller import Caller
from subpoint.tools.dialogue import MOST_ASKED, Asked
from subpoint.tools.drafts import Drafts
from subpoint.tools.history import Checkpoint, History
from subpoint.tools.host import Host
from subpoint.tools.outcome import Outcome
from subpoint.tools.recording import Recording
from subpoint.tools.registry import TOOLS
from subpoint.tools.tool import NOTES, Tool
from subpoint.tools.unsaved import SavedWork

if TYPE_CHECKING:
    from subpoint.library.report import RemovedBlock
    from subpoint.tools.results import Results


class WorkbenchState(ABC):
    def __init__(self, host: Host, store: Store, scene: Scene | None = None) -> None:
        self.host = host
        self.library = Library(store, host.wall_s)
        self.notes = Notebook(self.library, host.wall_s)
        self._settings = self._stored_settings = Settings()
        self._settings_turn = asyncio.Lock()
        self.scene = scene or Scene()
        now_s = host.wall_s()
        self.view = View(clock=Clock(time_s=now_s, wall_s=now_s, playing=True))
        self.history = History()
        self.saved = SavedWork(self.scene)
        self.scenario_id = ""
        """This is the id of the scenario that was loaded or saved in this visit, if one was."""
        self.record: OperationsRecord | None = None
        """The operations record that goes with the scene, once there is one."""
        self.is_copy = False
        """A workflow's copy saves nothing by itself."""
        self.began_s = now_s
        self.analysed_at: datetime | None = None
        """The time that the last analysis used, until the clock is set or paused."""
        self.recording = Recording()
        self.recorded_from: dict[str, Scene] = {}
        """These are the scenes at which the workflows of this visit's recordings begin, by hash."""
        self.workflow_runs: list[tuple[Scene, OperationsRecord | None, Outcome]] = []
        """Each run has the live scene and record of its time, and the change that would keep it."""
        self.dialogue = deque[Asked](maxlen=MOST_ASKED)
        """This is what the conversation has asked, oldest first. It goes with the conversation."""
        self.drafts = Drafts()
        self.removed_blocks: dict[str, list[RemovedBlock]] = {}
        """The blocks that were removed from each report in this visit, kept for undo."""
        self.open_artifact: tuple[Kind, str, str] | None = None
        """The kind, id and name of the artifact that the operator has opened."""
        self.climate_maps: dict[str, bytes] = {}
        """The ITU's maps, once they have been fetched or dropped. They last for the visit."""
        self.on_change: Callable[[], None] = lambda: None
        self.download_turn = asyncio.Lock()
        self._scene_turn = asyncio.Lock()

    @property
    def settings(self) -> Settings:
        return self._settings

    @settings.setter
    def settings(self, settings: Settings) -> None:
        self._settings, self.host.workers = settings, settings.workers

    @cached_property
    def results(self) -> "Results":
        """The store of results, imported and made on first use."""
        # Imported late: the page starts without the engines.
        from subpoint.tools.results import Results

        return Results(self.host, self.library)

    def copy_with(self, scene: Scene, clock: datetime) -> Self:
        """Return a workbench with a scene and a paused clock of its own, over the same library."""
        other = copy(self)
        other.results, other.scene, other.is_copy = self.results, scene, True
        other.view = self.view.with_clock(self.view.clock.paused_at(clock))
        other.history, other.recording, other.analysed_at = History(), Recording(), None
        other.on_change, other._scene_turn = lambda: None, asyncio.Lock()
        return other

    def checkpoint(self, label: str, view_fields: Iterable[str], opens: bool) -> Checkpoint:
        """Return the present state, to which a step that changes these fields can be undone."""
        view = {name: getattr(self.view, name) for name in view_fields}
        return Checkpoint(
            label, self.scene, view, self.scenario_id, self.recording, self.record, opens
        )

    @property
    def clock(self) -> datetime:
        return self.view.clock.read(self.host.wall_s())

    @property
    def zone(self) -> tzinfo:
        """The zone in which the operator reads and types times."""
        return zones.zone_named(self.settings.time_zone)

    def zone_of(self, caller: Caller) -> tzinfo:
        """Return the zone of a caller's times. A workflow must not change with the settings."""
        return UTC if caller.in_workflow else self.zone

    async def zone_named(self, name: str) -> tzinfo:
        """Return a zone by any of its names, and load the zones' rules if it needs them."""
        if zones.needs_rules(name):
            await self.host.require(zones.PACKAGE)
        return zones.zone_named(name)

    @property
    def now_s(self) -> float:
        """The time that is "now" for the committed plan, as `now_for` decides it."""
        return now_for(end_of(self.scene.plan), self.clock.timestamp(), self.host.wall_s())

    @property
    def shown_s(self) -> float:
        """The time that the globe shows, on which no result may depend."""
        return self.view.shown_s(self.host.wall_s())

    @property
    def scenario(self) -> str:
        """The name of the loaded scenario, or "" once it is deleted."""
        return self.saved.names.get(self.scenario_id, "")

    def tools(self, caller: Caller | None = None) -> dict[str, Tool]:
        """Return the tools that this caller may use, by name."""
        return {name: tool for name, tool in TOOLS.items() if self._allows(tool, caller)}

    def tool(self, name: str, caller: Caller | None = None) -> Tool:
        """Return the tool of this name, or say why this caller cannot use it."""
        if tool := TOOLS.get(name):
            if self._allows(tool, caller):
                return tool
            if self._allows(tool, None):
                raise InputError(f"Only the operator can run {name}, and only directly.")
            if not (caller and caller.model):
                raise InputError("Notes are off. Turn them on in the Notes tab.")
        raise unknown_name("tool", name, self.tools(caller))

    def _allows(self, tool: Tool, caller: Caller | None) -> bool:
        """Return whether a caller may use a tool, given its reach and whether Notes are on."""
        barred = {"operator"} if caller and caller.model else set()
        barred |= {"operator", "direct"} if caller and caller.in_workflow else set()
        has_notes = self.settings.notes and not (caller and caller.is_agent)
        return tool.reach not in barred and (has_notes or tool.group != NOTES)

    @abstractmethod
    async def call(
        self, name: str, arguments: Mapping[str, Any] | None = None, caller: Caller | None = None
    ) -> Outcome: ...

    async def read_settings(self) -> str:
        """Take the stored settings. Return why they could not be opened, if so."""
        stored, damage = await load_settings(self.library.store)
        self._stored_settings = stored
        try:
            await self.zone_named(stored.time_zone)
        except SubpointError as error:
            stored, damage = stored.replace(time_zone="UTC"), f"Times are shown in UTC. {error}"
        self.settings = stored
        return damage

    async def configure(self, changes: dict[str, Any]) -> None:
        """Change settings. They apply to this visit even if they cannot be stored."""
        check_texts(changes, "A setting")
        if "time_zone" in changes:
            zone = await self.zone_named(str(changes["time_zone"] or ""))
            changes = changes | {"time_zone": str(zone)}
        old = self.settings
        self._change_settings(changes)
        new = self.settings
        async with self._settings_turn:
            self._stored_settings = await save_settings(self.library.store, old, new)

    async def follow_other_tabs(self) -> None:
        """Take in what another tab has withdrawn: Notes, the keeping of the key, or an entry."""
        with suppress(StorageError):
            async with self._settings_turn:
                was, (now, damage) = self._stored_settings, await load_settings(self.library.store)
                self._stored_settings = was if damage else now
            names = () if damage else ("notes", "remember_key", "agents")
            if off := [name for name in names if getattr(was, name) and not getattr(now, name)]:
                self._change_settings(dict.fromkeys(off, False))
            if self.settings.notes:
                await self.notes.follow_forgetting()

    def _change_settings(self, changes: dict[str, Any]) -> None:
        """Apply changes to the settings in memory, and tell the notebook if Notes went off."""
        old, self.settings = self.settings, self.settings.changed(changes)
        if old.notes and not self.settings.notes:
            self.notes.on_turned_off()
        self.on_change()
