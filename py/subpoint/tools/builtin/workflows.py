"""Workflows: list, save, run, and hand on."""

import asyncio
from typing import Any

from pydantic import Field

from subpoint.core.arguments import argument
from subpoint.core.errors import InputError, Offer, SubpointError
from subpoint.core.times import iso, parse_time, readable
from subpoint.core.values import (
    Frozen,
    Name,
    Reference,
    validated,
)
from subpoint.core.wording import counted, listed, shortened
from subpoint.library.artifact import kind_of_id, new_id
from subpoint.library.library import Writes
from subpoint.library.records import restore
from subpoint.library.upkeep import free_name
from subpoint.library.workflow import Parameter, Workflow, WorkflowStep, filled
from subpoint.scene.lookup import find_gateway, find_satellites, unknown_name
from subpoint.tools.builtin.listing import kept_note
from subpoint.tools.builtin.source import Source
from subpoint.tools.caller import Caller
from subpoint.tools.commands import read_typed
from subpoint.tools.context import Context
from subpoint.tools.history import UndoGroup
from subpoint.tools.outcome import Download, Outcome
from subpoint.tools.templates import all_workflows, find_workflow
from subpoint.tools.tool import NoArguments, tool

GROUP = "Workflows"


@tool(GROUP, "List workflows")
async def list_workflows(context: Context, args: NoArguments) -> Outcome:
    """List the saved workflows and the built-in templates, with their parameters.

    Synonyms: list workflow, which workflow, template, my workflow, workflow
    Examples: Which workflows are there?
    """
    workflows, warnings = await all_workflows(context.library)
    shown = {"id", "name", "description", "parameters"}
    return Outcome(
        f"{counted(len(workflows), 'workflow')}.",
        {"workflows": [each.model_dump(mode="json", include=shown) for each in workflows]},
        [f"{each.name}: {each.gist()}" for each in workflows],
        warnings,
    )


def _check_steps(context: Context, workflow: Workflow) -> None:
    for number, step in enumerate(workflow.steps, 1):
        try:
            known = context.workbench.tool(
                step.tool, Caller(in_workflow=True)
            ).arguments.model_fields
            for name in step.arguments.keys() - known.keys():
                raise unknown_name(f"argument of {step.tool} called", name, known)
        except InputError as error:
            raise InputError(f"Step {number}: {error}") from None


class SaveWorkflow(Frozen):
    name: Name = argument(synonyms="as")
    steps: tuple[WorkflowStep, ...]
    parameters: tuple[Parameter, ...] = ()
    description: str = ""
    was: str | None = argument(
        None,
        description="The revision that was edited. If it has changed since, both are kept.",
        control="none",
    )


@tool(GROUP, "Save workflow", reach="direct")
async def save_workflow(context: Context, args: SaveWorkflow) -> Outcome:
    """Save a list of tool calls under a name, to run again with other parameters.

    Synonyms: save workflow, create workflow, new workflow, record, macro, save as workflow, save
        steps
    Examples: Save these steps as a workflow
    """
    fields = {name: value for name, value in args if name != "was"}
    workflow = validated(Workflow, fields | {"id": new_id("workflow")})
    replaces = bool(await context.library.named("workflow", args.name))
    if replaces:
        await context.caller.require_approval(f"Overwrite the workflow “{shortened(args.name)}”?")
    return await _store(context, workflow, replace=replaces, was=args.was)


async def _store(
    context: Context, workflow: Workflow, *, replace: bool, was: str | None = None
) -> Outcome:
    _check_steps(context, workflow)
    library = context.library

    async def save(writes: Writes) -> Workflow:
        saved = workflow
        for entry in (await library.named("workflow", workflow.name))[:1]:
            if replace and was in (None, (await library.read(Workflow, entry.id)).revision):
                saved = workflow.replace(id=entry.id)
            else:
                saved = workflow.replace(name=await free_name(library, "workflow", workflow.name))
        await library.stage(writes, saved)
        return saved

    saved = await library.transact(save)
    both = [f"Another workflow is called “{workflow.name}”. Both are kept."]
    return Outcome(
        f"Saved the workflow “{saved.name}”.",
        {"id": saved.id, "name": saved.name, "revision": saved.revision},
        warnings=[*kept_note(context), *(both if saved.name != workflow.name else [])],
        artifacts=[saved.id],
    )


class OneWorkflow(Frozen):
    workflow: Reference = argument(description="Its id or name.", names="workflow")


class RunWorkflow(OneWorkflow):
    parameters: dict[str, Any] = Field({}, description="Values by name.")
    title: Name | None = Field(None, description="Of the report that it ends with.")


@tool(GROUP, "Run workflow", reach="direct")
async def run_workflow(context: Context, args: RunWorkflow) -> Outcome:
    """Run a workflow's steps in order, and put what they find into a report.

    Synonyms: run workflow, run, execute, drill
    Examples: Run the daily pass brief
    """
    workflow = await find_workflow(context.library, args.workflow)
    _check_steps(context, workflow)
    values = _parameter_values(context, workflow, args.parameters)
    done: list[str] = []
    artifact_ids: list[str] = []
    reports: list[str] = []
    files: list[Download] = []
    offers: list[Offer] = []
    group = UndoGroup(f"Ran “{workflow.name}”.")
    for number, step in enumerate(workflow.steps, 1):
        share = 1 / len(workflow.steps)
        progress = context.progress.part(
            (number - 1) * share, number * share, f"Step {number}: {step.tool}"
        )
        try:
            arguments = filled(step.arguments, lambda path: _look_up(values, path))
            fields = context.workbench.tool(step.tool).fields
            if any(each.control == "file" and arguments.get(each.name) == "" for each in fields):
                done.append(f"{number}. Skipped {step.tool}, as no file was given.")
                continue
            # A parameter is typed as text, and the field that it fills may be a list.
            typed = {k: v for k, v in arguments.items() if step.arguments[k] != v}
            arguments |= read_typed(context.workbench.tool(step.tool), typed)
            outcome = await context.call(
                step.tool, arguments, in_workflow=True, progress=progress, undo_group=group
            )
        except SubpointError as error:
            raise SubpointError(
                f"“{workflow.name}” stopped at step {number} ({step.tool}): {error} "
                + _account(done)
            ) from None
        except asyncio.CancelledError:
            raise asyncio.CancelledError(_account(done)) from None
        done.append(f"{number}. {outcome.message}")
        if file := outcome.download:
            files.append(file)
            offers.append(Offer(f"Download {file.filename}", step.tool, arguments))
        values[str(number)] = outcome.for_model()
        for made in [*([outcome.result.id] if outcome.result else []), *outcome.artifacts]:
            (reports if kind_of_id(made) == "report" else artifact_ids).append(made)
    if artifact_ids and not reports:
        title = args.title or f"{workflow.name}, {readable(context.clock)}"
        made_report = await context.call("create_report", {"title": title, "results": artifact_ids})
        reports += made_report.artifacts
    offers += [Offer("Export as HTML", "export_report", {"report": r}) for r in reports[:1]]
    wrote = f", and exported {listed([each.filename for each in files])}" if files else ""
    return Outcome(
        f"Ran “{workflow.name}”{wrote}.",
        {"steps": done, "results": artifact_ids, "report": next(iter(reports), None)},
        done,
        offers=offers,
        files=files,
        artifacts=[*artifact_ids, *reports[:1]],
    )


def _account(done: list[str]) -> str:
    return f"Done before that, and kept: {' '.join(done)}" if done else "Nothing was done."


def _parameter_values(
    context: Context, workflow: Workflow, given: dict[str, Any]
) -> dict[str, Any]:
    """All are checked before the first step, and `now` is fixed once for all steps."""
    names = [parameter.name for parameter in workflow.parameters]
    for name in given.keys() - set(names):
        raise unknown_name("parameter", name, names)
    values = {}
    for parameter in workflow.parameters:
        value = given.get(parameter.name)
        value = parameter.default if value in (None, "") else value
        if value is None:
            raise InputError(f"“{workflow.name}” needs a value for {parameter.name}.")
        if value == "" and parameter.kind != "text":
            value = None
        elif parameter.kind == "time":
            value = iso(parse_time(str(value), context.clock))
        elif parameter.kind == "gateway" and isinstance(value, str):
            find_gateway(context.scene, value)
        elif parameter.kind == "satellite" and isinstance(value, str | int):
            find_satellites(context.scene, [str(value)])
        elif parameter.kind in ("number", "flag"):
            value = getattr(validated(_Typed, {parameter.kind: value}), parameter.kind)
        values[parameter.name] = value
    return values


class _Typed(Frozen):
    number: float = 0
    flag: bool = False


def _look_up(values: dict[str, Any], path: list[str]) -> Any:
    found: Any = values
    for key in path:
        if isinstance(found, list) and key.isdecimal() and int(key) < len(found):
            found = found[int(key)]
        elif isinstance(found, dict) and key in found:
            found = found[key]
        else:
            raise InputError(f"There is no ${'.'.join(path)}.")
    return found


@tool(GROUP, "Export workflow")
async def export_workflow(context: Context, args: OneWorkflow) -> Outcome:
    """Write a workflow as a JSON file.

    Synonyms: export workflow, download workflow
    Examples: Export the outage drill workflow
    """
    workflow = await find_workflow(context.library, args.workflow)
    download = Download(workflow.name, "workflow.json", workflow.model_dump_json(indent=2))
    return Outcome(f"Exported “{workflow.name}”.", download=download)


@tool(GROUP, "Import workflow", reach="direct")
async def import_workflow(context: Context, args: Source) -> Outcome:
    """Add an exported workflow to the library, without running it.

    Synonyms: import workflow, upload workflow
    Examples: Import a workflow
    """
    workflow = restore(Workflow, args.content(context)).replace(id=new_id("workflow"))
    return await _store(context, workflow, replace=False)
