"""What was done to the live scene since it was last replaced, to make a workflow of."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from subpoint.scene.scene import Scene

# Each may need a step that sets the clock, and a workflow has at most 100 steps.
_MOST_CALLS = 50


@dataclass(frozen=True)
class RecordedCall:
    tool: str
    arguments: Mapping[str, Any]
    clock: datetime
    scene: Scene
    """The scene with which the call started."""
    edits: bool
    made: Mapping[str, str]
    """The ids and names of what it made, each with the path of its id in the tool's answer."""


@dataclass(frozen=True)
class Recording:
    calls: tuple[RecordedCall, ...] = ()

    def after(self, call: RecordedCall, live: Scene) -> "Recording":
        """Add a call. An analysis that ends after an edit goes before it, with the scene it saw."""
        calls = list(self.calls)
        later = [
            at
            for at, recorded_call in enumerate(calls)
            if recorded_call.edits and recorded_call.scene is call.scene
        ]
        if call.scene is live:
            calls.append(call)
        elif later:
            calls.insert(later[-1], call)
        return Recording(tuple(calls[-_MOST_CALLS:]))
