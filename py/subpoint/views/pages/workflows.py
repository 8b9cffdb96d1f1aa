"""Workflows: run one from a form, and edit one as slash commands."""

import re

from subpoint.core.errors import InputError, explained_as
from subpoint.core.values import validated
from subpoint.library.artifact import kind_of_id
from subpoint.library.workflow import Parameter, Workflow, WorkflowStep
from subpoint.scene.description import contents
from subpoint.tools.commands import read_arguments, split_command, write_command
from subpoint.tools.replay import as_workflow
from subpoint.tools.templates import all_workflows, field_of, find_workflow
from subpoint.views.forms.actions import show_form, submit
from subpoint.views.page import Page, action, tab
from subpoint.views.pages.listing import mark_open
from subpoint.views.rendering import render
from subpoint.views.shell import run_and_download

_PARAMETER_LINE = re.compile(r"\$?(\S+?)\s*(?::\s*(\w+)\s*)?(?:=\s*(.*))?")


@tab("workflows")
async def workflows(page: Page, rest: str) -> str:
    """Render the Workflows tab, with the saved workflows and the built-in ones."""
    if rest:
        mark_open(page, await find_workflow(page.workbench.library, rest))
    found, warnings = await all_workflows(page.workbench.library)
    return render("workflows.html", workflows=found, warnings=warnings, kind_of_id=kind_of_id)


@action
async def open_workflow(page: Page, workflow: str) -> None:
    """Open the form that asks for a workflow's parameters and runs it."""
    found = await find_workflow(page.workbench.library, workflow)
    fields = [field_of(parameter, found) for parameter in found.parameters]
    await show_form(
        page,
        fields,
        {},
        tool="run_workflow",
        title=found.name,
        description=f"{found.gist().rstrip('.')}. {_where_it_runs(found)}",
        verb="Run",
        submit={"action": "start_workflow", "arguments": {"workflow": found.id}},
    )


def _where_it_runs(workflow: Workflow) -> str:
    """Say which scene a workflow runs on, and whether the live scene keeps its changes."""
    scene = "the scene that it was recorded from" if workflow.scene_hash else "the current scene"
    if workflow.keeps_changes:
        return f"It runs on {scene}, and the live scene keeps its changes."
    return f"It runs on a copy of {scene}."


@action
async def start_workflow(page: Page, workflow: str, values: dict[str, str]) -> None:
    given = {name: value for name, value in values.items() if value}
    arguments = {"workflow": workflow, "parameters": given}
    await submit(page, run_and_download(page, "run_workflow", arguments))


@action
async def edit_workflow(page: Page, workflow: str = "") -> None:
    """Open the editor for a workflow or, with none named, for one made of what was just done."""
    library, recording = page.workbench.library, page.workbench.recording
    found = await find_workflow(library, workflow) if workflow else as_workflow(recording)
    is_saved, began_with = kind_of_id(found.id) == "workflow", ""
    if not workflow:
        page.workbench.recorded_from[recording.calls[0].scene.hash] = recording.calls[0].scene
    for scene_hash in found.scene_hashes():
        scene = page.workbench.recorded_from.get(scene_hash) or await library.scene(scene_hash)
        began_with = contents(scene)
    page.dialog(
        "workflow-editor.html",
        workflow=found,
        name=found.name if is_saved or not workflow else f"{found.name} (mine)",
        parameters="\n".join(map(_parameter_line, found.parameters)),
        steps="\n".join(write_command(step.tool, step.arguments) for step in found.steps),
        began_with=began_with,
    )


def _parameter_line(parameter: Parameter) -> str:
    """Write a parameter as the editor shows it, as in `hours: number = 24`."""
    default = (
        "" if parameter.default is None else f" = {parameter.default}".removesuffix(".0").rstrip()
    )
    return f"{parameter.name}: {parameter.kind}{default}"


@action
async def store_workflow(
    page: Page, was: str, values: dict[str, str], scene_hash: str | None = None
) -> None:
    """Save the workflow in the editor's form, reading a parameter or a step from each line."""

    async def work() -> None:
        arguments = {
            "name": values["name"],
            "description": values["description"],
            "parameters": [_read_parameter(line) for line in _lines(values["parameters"])],
            "steps": [
                _read_step(page, n, line) for n, line in enumerate(_lines(values["steps"]), 1)
            ],
            "was": was,
            "keeps_changes": values.get("keeps_changes") == "true",
            "scene_hash": None if values.get("scene") == "current" else scene_hash,
        }
        page.toast(await page.workbench.call("save_workflow", arguments))

    await submit(page, work())


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.split("\n") if line.strip()]


def _read_parameter(line: str) -> Parameter:
    """Read a line such as `hours: number = 24`. The kind is text unless it is given."""
    match = _PARAMETER_LINE.fullmatch(line)
    if not match:
        raise InputError(f"Write the parameter “{line}” like hours: number = 24.")
    return validated(Parameter, {"name": match[1], "kind": match[2] or "text", "default": match[3]})


def _read_step(page: Page, number: int, line: str) -> WorkflowStep:
    """Read a slash command as a workflow's step. `number` names the step in errors."""
    name, rest = split_command(line)
    with explained_as(InputError, f"Step {number}:"):
        return WorkflowStep(tool=name, arguments=read_arguments(page.workbench.tool(name), rest))
