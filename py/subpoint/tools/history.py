"""Undo and redo. Scenes are values, so a step is just the one before."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from subpoint.bookings.record import OperationsRecord
from subpoint.scene.scene import Scene
from subpoint.tools.recording import Recording

DEPTH = 100


@dataclass(frozen=True)
class Checkpoint:
    label: str
    scene: Scene
    view: Mapping[str, Any]
    """The fields of the view that the step changed, so that undoing it moves no other."""
    scenario_id: str
    recording: Recording
    record: OperationsRecord | None
    opened_a_scene: bool
    """Only a step that opened a scene is undone together with its operations record."""


@dataclass(frozen=True)
class History:
    past: tuple[Checkpoint, ...] = ()
    future: tuple[Checkpoint, ...] = ()

    def after(self, checkpoint: Checkpoint) -> "History":
        return History((*self.past, checkpoint)[-DEPTH:])
