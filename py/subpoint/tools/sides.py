"""The two sides of a comparison: the live scene, its baseline, or a saved scenario."""

from dataclasses import dataclass
from typing import Any

from subpoint.core.errors import InputError
from subpoint.core.wording import shortened
from subpoint.library.artifact import Entry
from subpoint.library.library import Library
from subpoint.library.result import Result
from subpoint.scene.lookup import folded
from subpoint.tools.local_times import with_utc_marked
from subpoint.tools.state import WorkbenchState

LIVE_SIDES = {"baseline": "The baseline", "current": "The scene, with its what-ifs"}


async def find_side(library: Library, typed: str) -> Entry | str:
    """Find a scenario or a key of `LIVE_SIDES`. Spelled just as that key, it is no scenario."""
    if typed in LIVE_SIDES or (
        folded(typed) in LIVE_SIDES and not await library.named("scenario", typed)
    ):
        return folded(typed)
    return await library.find(["scenario"], typed)


def reference_to(scenario: Entry) -> str:
    return scenario.id if scenario.name in LIVE_SIDES else scenario.name


@dataclass(frozen=True)
class Side:
    """One side of a comparison that was run, as the library has it now."""

    label: str
    scenario: Entry | None = None
    is_live: bool = False

    @property
    def change(self) -> str:
        """A sentence on what has since become of the side's scenario, if anything has."""
        was = f"The scenario “{shortened(self.label)}”"
        if self.scenario is None:
            return "" if self.is_live else f"{was} has been deleted."
        if self.scenario.trashed:
            return f"{was} is in the trash."
        if folded(self.label) in (self.scenario.id, folded(self.scenario.name)):
            return ""
        return f"{was} is now called “{shortened(self.scenario.name)}”."

    def reference(self) -> str:
        """Return the text that names this side in a new call, unless its scenario is gone."""
        if self.is_live:
            return folded(self.label)
        if self.scenario is None or self.scenario.trashed:
            raise InputError(f"{self.change} Restore it, or make a new comparison.")
        return reference_to(self.scenario)


async def sides_of(library: Library, result: Result) -> list[Side]:
    """List the two sides of a comparison, or none for any other result."""
    call = result.provenance
    if not call.compared_scene_hash:
        return []
    saved = await library.entries_with_trash("scenario")
    sides = []
    for label, key, scene_hash in zip(
        result.side_labels, call.sides or ("", ""), result.scene_hashes(), strict=True
    ):
        # A result without `sides`, or from another library, knows only a name and a scene.
        holders = [entry for entry in saved if scene_hash in entry.scene_hashes]
        named = [entry for entry in saved if folded(label) in (entry.id, folded(entry.name))]
        found = [entry for entry in saved if entry.id == key]
        found += [holder for holder in holders if holder in named]
        if key in LIVE_SIDES or (not key and not found and folded(label) in LIVE_SIDES):
            sides.append(Side(label, is_live=True))
        else:
            found += named if key else [*holders, *named]
            sides.append(Side(label, next(iter(found), None)))
    return sides


async def arguments_now(workbench: WorkbenchState, result: Result) -> dict[str, Any]:
    """Return the arguments with which a result's call is run again.

    Each scenario has the name that it has now, and each stored time is marked as UTC.
    """
    call, sides = result.provenance, await sides_of(workbench.library, result)
    renamed = dict(zip(("first", "second"), (side.reference() for side in sides), strict=False))
    return with_utc_marked(workbench, call.tool, call.arguments | renamed)
