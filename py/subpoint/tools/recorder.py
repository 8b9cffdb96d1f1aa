"""Decides which calls are recorded."""

from collections.abc import Mapping
from typing import Any

from subpoint.scene.lookup import folded
from subpoint.tools.context import Context
from subpoint.tools.outcome import Outcome
from subpoint.tools.recording import RecordedCall, Recording
from subpoint.tools.tool import Tool

ARTIFACT_FIELDS = ("result", "results", "report", "chart")
_MAKERS = ("draw_chart", "save_chart", "create_report", "add_to_report")


def recorded(recording: Recording, tool: Tool, context: Context, outcome: Outcome) -> Recording:
    """Return the recording after a call, which takes edits, analyses and uses of their results."""
    edits = outcome.scene is not None and outcome.scene is not context.scene
    if outcome.recording:
        return outcome.recording if edits else recording
    result = outcome.result if tool.group == "Analyses" else None
    exports = outcome.download and tool.group not in ("Scenarios", "Workflows")
    if not (edits or result or exports or tool.name in _MAKERS):
        return recording
    # A result's own arguments include the pins that stood in for its subjects.
    arguments = _within(recording, result.provenance.arguments if result else context.given)
    takes_file = "attachment" in tool.arguments.model_fields
    if arguments is None or takes_file or tool.reach != "all" or outcome.scenario_id is not None:
        # No step can repeat this edit, so the recording begins anew from the scene that it left.
        return Recording() if edits else recording
    made = {}
    if result:
        made = {result.id: "id", folded(result.name): "id"}
    elif tool.name in _MAKERS:
        name = outcome.data.get("title") or outcome.data["name"]
        made = {outcome.data["id"]: "id", folded(name): "id"}
    elif mutation := outcome.data.get("mutation"):
        made = {mutation["id"]: "mutation.id"}
    call = RecordedCall(tool.name, arguments, context.clock, context.scene, edits, made)
    return recording.after(call, context.workbench.scene)


def _within(recording: Recording, given: Mapping[str, Any]) -> dict[str, Any] | None:
    """Drop the artifacts from outside the recording, or return None if all of them are."""
    arguments = {name: value for name, value in given.items() if value is not None}
    made = {key for call in recording.calls for key in call.made}
    for name in ARTIFACT_FIELDS:
        if value := arguments.get(name):
            is_list = isinstance(value, list | tuple)
            own = [item for item in (value if is_list else [value]) if folded(str(item)) in made]
            if not own:
                return None
            arguments[name] = own if is_list else value
    return arguments
