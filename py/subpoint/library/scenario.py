"""A named scene with its clock: in the library, as a file and as a link."""

from typing import ClassVar, Literal

from pydantic import Field

from subpoint.bookings.record import OperationsRecord
from subpoint.core.errors import DamagedError, InputError
from subpoint.core.values import Frozen, Moment, Name
from subpoint.library.artifact import Artifact, Kind
from subpoint.library.records import MIGRATIONS, fields_added
from subpoint.library.scenes import FileWithScenes
from subpoint.scene.scene import Scene
from subpoint.scene.view import Camera, Subject

LINK_CHARACTERS = 30_000


class SavedState(Frozen):
    scene_hash: str = Field(description="A key of `scenes`.")
    clock: Moment
    camera: Camera = Field(default_factory=Camera)
    selection: tuple[Subject, ...] = ()
    saved: Moment
    contents: str = Field("", description="What the scene holds, in words.")
    number: int | None = Field(None, description="Of the version. Empty for its place in the list.")
    record_hash: str = Field("", description="Of the stored operations record, if it has one.")
    is_automatic: bool = Field(False, description="A change to the record saved it.")


class Scenario(Artifact):
    kind: ClassVar[Kind] = "scenario"

    format: Literal["subpoint.scenario"] = "subpoint.scenario"
    version: int = 2
    states: tuple[SavedState, ...] = Field(min_length=1, description="Oldest first.")
    record_id: str = Field("", description="Of the newest version's operations record.")
    record_head: str = Field("", description="The hash of that record's last event.")

    @property
    def versions(self) -> dict[int, SavedState]:
        return {state.number or place: state for place, state in enumerate(self.states, 1)}

    @property
    def last_version(self) -> int:
        return self.states[-1].number or len(self.states)

    def state(self, version: int | None = None) -> SavedState:
        """Return one version, counted from 1, or else the newest."""
        if version is None:
            return self.states[-1]
        if version > self.last_version:
            raise InputError(f"“{self.name}” has versions 1 to {self.last_version}, not {version}.")
        if version not in self.versions:
            raise InputError(
                f"Version {version} of “{self.name}” was saved automatically, and has given way to "
                "newer ones. Its commits and contacts are in the newest version's record."
            )
        return self.versions[version]

    def gist(self) -> str:
        return self.state().contents

    def topic(self) -> str:
        return f"version {self.last_version}"

    def scene_hashes(self) -> list[str]:
        return [state.scene_hash for state in self.states]

    def record_hashes(self) -> list[str]:
        return [state.record_hash for state in self.states if state.record_hash]

    def record_state(self) -> tuple[str, str]:
        return self.record_id, self.record_head


class ScenarioFile(FileWithScenes):
    format: Literal["subpoint.scenario-file"] = "subpoint.scenario-file"
    version: int = 2
    name: Name
    state: SavedState
    record: OperationsRecord | None = None

    def open_scene(self) -> Scene:
        """Return the scenario's own scene from the file, or raise `DamagedError`."""
        scene = self.open_scenes().get(self.state.scene_hash)
        if scene is None:
            raise DamagedError("Its scene is missing.")
        return scene


MIGRATIONS["subpoint.scenario", 1] = MIGRATIONS["subpoint.scenario-file", 1] = fields_added
