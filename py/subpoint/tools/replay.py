"""Turns a recording into a workflow."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from pydantic_core import to_jsonable_python

from subpoint.core.errors import InputError
from subpoint.core.texts import map_texts
from subpoint.core.times import is_dated, iso
from subpoint.library.workflow import Parameter, Workflow, WorkflowStep, parameter_for
from subpoint.scene.lookup import find_gateway, find_satellites, folded
from subpoint.scene.scene import Scene
from subpoint.tools.recorder import ARTIFACT_FIELDS
from subpoint.tools.recording import Recording
from subpoint.tools.registry import TOOLS

_BECOME_PARAMETERS = ("gateway", "satellite", "start", "hours", "mask_deg")


def as_workflow(recording: Recording) -> Workflow:
    """Return a workflow that gives the same numbers when it is run with its defaults."""
    if not recording.calls:
        raise InputError(
            "Nothing has been done to this scene yet to make a workflow of. Run an analysis first."
        )
    steps: list[WorkflowStep] = []
    parameters: dict[str, Parameter] = {}
    links: dict[str, str] = {}
    clock: datetime | None = None
    start = recording.calls[0].scene
    for call in recording.calls:
        fields = TOOLS[call.tool].fields
        reads_clock = any(field.kind == "time" or field.name == "analysis" for field in fields)
        if reads_clock and call.clock != clock:
            time = f"{(call.clock - clock).total_seconds():+.0f}s" if clock else "$clock"
            parameter = Parameter(name="clock", kind="time", default=iso(call.clock))
            parameters.setdefault("clock", parameter)
            steps.append(WorkflowStep(tool="set_clock", arguments={"time": time}))
            clock = call.clock
        arguments = {
            name: _linked(value, links if name in (*ARTIFACT_FIELDS, "id") else {})
            for name, value in to_jsonable_python(call.arguments).items()
        }
        for field in fields:
            value = arguments.get(field.name)
            if field.name in _BECOME_PARAMETERS and isinstance(value, str | int | float):
                # An outage's hours and a window's are two things, even where they are equal.
                names = field.name, f"{call.tool}_{field.name}", f"{field.name}_{len(steps) + 1}"
                name = next(name for name in names if name not in parameters)
                parameter = parameter_for(field.name, field.kind, value).replace(name=name)
                if _holds_from_the_start(parameter, start):
                    parameters[name], arguments[field.name] = parameter, f"${name}"
        steps.append(WorkflowStep(tool=call.tool, arguments=arguments))
        links |= {key: f"${len(steps)}.{path}" for key, path in call.made.items()}
    return Workflow(
        id="",
        name="My workflow",
        scene_hash=start.hash,
        parameters=(*parameters.values(),),
        steps=(*steps,),
    )


def _linked(value: Any, links: Mapping[str, str]) -> Any:
    """Return a recorded value with placeholders for its linked texts, and other `$` escaped."""

    def link(text: str) -> str:
        return links.get(folded(text), "$" + text if text.startswith("$") else text)

    return map_texts(value, link)


def _holds_from_the_start(parameter: Parameter, scene: Scene) -> bool:
    """Tell whether a parameter's value can be read before the first step has changed the scene."""
    typed = str(parameter.default)
    try:
        if parameter.kind == "gateway":
            find_gateway(scene, typed)
        elif parameter.kind == "satellite":
            find_satellites(scene, [typed])
        elif parameter.kind == "number":
            float(typed)
    except (InputError, ValueError):
        return False
    return parameter.kind != "time" or is_dated(typed)
