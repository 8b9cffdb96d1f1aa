"""A workflow: tool calls with parameters. It is data, and nothing in it is ever evaluated."""

import hashlib
import re
from collections.abc import Callable
from typing import Any, ClassVar, Literal, Self

from pydantic import Field, JsonValue, model_validator

from subpoint.core.texts import map_texts
from subpoint.core.values import Frozen
from subpoint.library.artifact import Artifact, Kind
from subpoint.library.records import MIGRATIONS
from subpoint.library.scenes import FileWithScenes
from subpoint.library.stored_calls import lifted_arguments

ParameterKind = Literal["text", "number", "time", "flag", "gateway", "satellite"]

_PLACEHOLDER = re.compile(r"\$(\w+(?:\.\w+)*)")


class Parameter(Frozen):
    name: str = Field(pattern=r"^[a-z][a-z0-9_]*$")
    kind: ParameterKind = "text"
    default: str | float | bool | None = Field(
        None, description="Without one, it is required. An empty one leaves the argument out."
    )


def parameter_for(name: str, kind: str, default: str | float | bool | None = None) -> Parameter:
    """Make the workflow parameter for a tool's field of this name and kind."""
    by_name: dict[str, ParameterKind] = {"gateway": "gateway", "satellite": "satellite"}
    by_kind: dict[str, ParameterKind] = {"number": "number", "time": "time", "flag": "flag"}
    own_kind = by_name.get(name.removesuffix("s")) or by_kind.get(kind, "text")
    return Parameter(name=name, kind=own_kind, default=default)


class WorkflowStep(Frozen):
    tool: str
    arguments: dict[str, JsonValue] = Field(
        {}, description='A value "$name" is a parameter, and "$2.id" the id that step 2 gave.'
    )


class Workflow(Artifact):
    kind: ClassVar[Kind] = "workflow"

    format: Literal["subpoint.workflow"] = "subpoint.workflow"
    version: int = 2
    description: str = ""
    scene_hash: str | None = Field(None, description="Of the scene that a recording began from.")
    keeps_changes: bool = Field(False, description="A run's changes go to the live scene.")
    parameters: tuple[Parameter, ...] = ()
    steps: tuple[WorkflowStep, ...] = Field(min_length=1, max_length=100)

    @model_validator(mode="after")
    def _placeholders_are_known(self) -> Self:
        known = {parameter.name for parameter in self.parameters}
        for number, step in enumerate(self.steps, 1):
            used: list[list[str]] = []
            filled(step.arguments, used.append)
            if unknown := [path[0] for path in used if path[0] not in known]:
                raise ValueError(
                    f"Step {number} uses ${unknown[0]}, which is neither a parameter "
                    "nor an earlier step"
                )
            known.add(str(number))
        return self

    @property
    def revision(self) -> str:
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()[:12]

    def gist(self) -> str:
        return self.description or " → ".join(step.tool for step in self.steps)

    def scene_hashes(self) -> list[str]:
        return [self.scene_hash] if self.scene_hash else []


class WorkflowFile(Workflow, FileWithScenes):
    """An exported workflow, which brings the scene that it began from."""

    def without_scenes(self) -> Workflow:
        return Workflow(**{name: getattr(self, name) for name in Workflow.model_fields})


def _with_todays_calls(record: dict[str, Any]) -> dict[str, Any]:
    """Migrate a workflow of version 1, by lifting its steps to the arguments of today's tools."""
    steps = [
        step | {"arguments": lifted_arguments(step["tool"], step.get("arguments", {}))}
        if isinstance(step, dict) and "tool" in step
        else step
        for step in record["steps"]
    ]
    # Version 1 ran on the live scene. One that commits a plan would be of no use on a copy.
    commits = any(isinstance(step, dict) and step.get("tool") == "commit_plan" for step in steps)
    return record | {"steps": steps, "keeps_changes": commits}


MIGRATIONS["subpoint.workflow", 1] = _with_todays_calls


def filled(value: Any, look_up: Callable[[list[str]], Any]) -> Any:
    """Replace each value that is wholly a placeholder. `$$` stands for a leading `$`."""

    def fill(text: str) -> Any:
        if match := _PLACEHOLDER.fullmatch(text):
            return look_up(match[1].split("."))
        return text[1:] if text.startswith("$$") else text

    return map_texts(value, fill)
