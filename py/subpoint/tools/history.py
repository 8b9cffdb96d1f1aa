"""Undo and redo. Scenes are values, so a step is just the one before."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from subpoint.scene.scene import Scene
from subpoint.tools.recording import Recording

DEPTH = 100


@dataclass(frozen=True, eq=False)
class UndoGroup:
    """Calls that one Undo takes back together, such as the steps of one run of a workflow."""

    label: str


@dataclass(frozen=True)
class Checkpoint:
    label: str
    scene: Scene
    view: Mapping[str, Any]
    """The fields of the view that the step changed, so that undoing it moves no other."""
    scenario_id: str
    recording: Recording
    group: UndoGroup | None = None


@dataclass(frozen=True)
class History:
    past: tuple[Checkpoint, ...] = ()
    future: tuple[Checkpoint, ...] = ()

    def after(self, checkpoint: Checkpoint) -> "History":
        """An edit from outside a group splits it, so that no Undo takes that edit unasked."""
        if checkpoint.group and self.past and self.past[-1].group is checkpoint.group:
            *earlier, first = self.past
            return History((*earlier, replace(first, view={**checkpoint.view, **first.view})))
        return History((*self.past, checkpoint)[-DEPTH:])
