"""What a tool may see and use."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from typing import TYPE_CHECKING, Any

from subpoint.bookings.present import end_of, now_for
from subpoint.bookings.record import OperationsRecord
from subpoint.core.progress import Progress
from subpoint.core.times import from_unix
from subpoint.library.library import Library
from subpoint.notes.notebook import Notebook
from subpoint.scene.scene import Scene
from subpoint.scene.view import View
from subpoint.tools.caller import Caller
from subpoint.tools.host import Host
from subpoint.tools.outcome import Outcome
from subpoint.tools.state import WorkbenchState

if TYPE_CHECKING:
    from subpoint.tools.results import Results


@dataclass(frozen=True)
class Context:
    """All that a tool may use. The scene and view stay those of the call's start."""

    workbench: WorkbenchState
    caller: Caller
    scene: Scene
    view: View
    clock: datetime
    given: Mapping[str, Any]

    @property
    def progress(self) -> Progress:
        return self.caller.progress

    @property
    def host(self) -> Host:
        return self.workbench.host

    @property
    def library(self) -> Library:
        return self.workbench.library

    @property
    def notes(self) -> Notebook:
        return self.workbench.notes

    @property
    def results(self) -> "Results":
        return self.workbench.results

    @property
    def wall_time(self) -> datetime:
        return from_unix(int(self.host.wall_s()))

    @property
    def now_s(self) -> float:
        """The time that is "now" for the committed plan, as `now_for` decides it."""
        return now_for(end_of(self.scene.plan), self.clock.timestamp(), self.host.wall_s())

    @property
    def record(self) -> OperationsRecord:
        """The operations record. A scene that has none yet gets the one that its plan implies."""
        # Imported late: the page starts without it.
        from subpoint.bookings.owed import adopted

        return self.workbench.record or adopted(self.scene)

    async def call(self, name: str, arguments: Mapping[str, Any], **caller: Any) -> Outcome:
        """Call another tool with this caller's rights."""
        return await self.workbench.call(name, arguments, replace(self.caller, **caller))
