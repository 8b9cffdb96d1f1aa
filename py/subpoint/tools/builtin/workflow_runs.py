"""Run a workflow on a copy of a scene, and keep its changes where that is wanted."""

import asyncio
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Any

from pydantic import Field

from subpoint.bookings.record import Deed, OperationsRecord
from subpoint.core.arguments import argument
from subpoint.core.errors import InputError, MissingInputError, Offer, SubpointError
from subpoint.core.times import iso, parse_time, readable
from subpoint.core.values import Frozen, Name, validated
from subpoint.core.wording import listed
from subpoint.library.artifact import kind_of_id
from subpoint.library.scenario import Scenario
from subpoint.library.workflow import Workflow, filled
from subpoint.scene.lookup import find_gateway, find_satellites, unknown_name
from subpoint.scene.scene import Scene
from subpoint.tools.builtin.workflows import GROUP, OneWorkflow, check_steps
from subpoint.tools.commands import read_typed
from subpoint.tools.context import Context
from subpoint.tools.local_times import load_zones_named
from subpoint.tools.outcome import Download, Outcome
from subpoint.tools.record_keeping import open_version
from subpoint.tools.recorder import ARTIFACT_FIELDS
from subpoint.tools.sides import find_side
from subpoint.tools.state import WorkbenchState
from subpoint.tools.templates import find_workflow
from subpoint.tools.tool import tool


class RunWorkflow(OneWorkflow):
    parameters: dict[str, Any] = Field({}, description="Values by name.")
    title: Name | None = Field(None, description="Of the report that it ends with.")
    scene: Name | None = argument(
        None,
        description='To run on a copy of: "current", "baseline" or a saved scenario.',
        otherwise="where its recording began, or else the current one",
    )
    keep: bool | None = argument(
        None,
        "Keep its changes",
        description="Give the live scene what it changed.",
        otherwise="as the workflow says",
    )


@dataclass
class _Made:
    """All that a workflow's steps have made so far."""

    lines: list[str] = field(default_factory=list)
    artifact_ids: list[str] = field(default_factory=list)
    reports: list[str] = field(default_factory=list)
    files: list[Download] = field(default_factory=list)
    filenames: list[str] = field(default_factory=list)
    """The names of `files`, and of the long tables that were saved piece by piece."""
    downloads: list[Offer] = field(default_factory=list)


@tool(GROUP, "Run workflow", reach="direct")
async def run_workflow(context: Context, args: RunWorkflow) -> Outcome:
    """Run a workflow's steps on a copy of the scene, and put what they find into a report.

    Synonyms: run workflow, run, execute, drill
    Examples: Run the daily pass brief
    """
    workflow = await find_workflow(context.library, args.workflow)
    check_steps(context, workflow)
    start, scenario_id, record = await _starting_point(context, workflow, args.scene)
    await load_zones_named(context.workbench, map(str, args.parameters.values()))
    clock = context.clock.astimezone(UTC if context.caller.model else context.workbench.zone)
    values = _parameter_values(workflow, args.parameters, start, clock)
    copy = context.workbench.copy_with(start, context.clock)
    view, copy.scenario_id, copy.record = copy.view, scenario_id, record
    run = await _run_steps(context, copy, workflow, values)
    if run.artifact_ids and not run.reports:
        title = args.title or f"{workflow.name}, {readable(copy.clock)}"
        made = await copy.call("create_report", {"title": title, "results": run.artifact_ids})
        run.reports += made.artifacts

    is_recorded = args.scene is None and start.hash != context.scene.hash
    message = f"Ran “{workflow.name}”{' on the scene that it was recorded from' * is_recorded}."
    moved = {name: value for name, value in copy.view if value != getattr(view, name)}
    opens = (
        copy.scenario_id != context.workbench.scenario_id or record is not context.workbench.record
    )
    has_logged = bool(copy.record) and copy.record is not record
    change = Outcome(
        message,
        scene=copy.scene,
        view=context.view.replace(**moved) if moved else None,
        scenario_id=copy.scenario_id if opens else None,
        record=copy.record,
        deed=Deed("change", message) if has_logged else None,
    )
    runs, offers = context.workbench.workflow_runs, []
    runs.append((context.scene, context.workbench.record, change))
    keeps = workflow.keeps_changes if args.keep is None else args.keep
    # A file for a provider has left the run whether or not anything else of it is kept.
    only_logged = has_logged and not opens and copy.scene.hash == context.scene.hash
    keeps = keeps or (only_logged and args.keep is None)
    if keeps:
        message = (await context.call("keep_workflow_changes", {"run": len(runs)})).message
    elif copy.scene.hash not in (start.hash, context.scene.hash):
        message += " It worked on a copy, so the live scene is as it was."
        label = "Keep its changes" if start.hash == context.scene.hash else "Load its last scene"
        offers.append(Offer(label, "keep_workflow_changes", {"run": len(runs)}))
    if run.filenames:
        message += f" It exported {listed(run.filenames)}."
    if is_recorded:
        today = {"clock": "now"} if "clock" in values else {}
        again = {"workflow": workflow.id, "parameters": args.parameters | today, "scene": "current"}
        offers.append(Offer("Run on the current scene and clock", "run_workflow", again))
    exports = [Offer("Export as HTML", "export_report", {"report": r}) for r in run.reports[:1]]
    return Outcome(
        message,
        {
            "steps": run.lines,
            "results": run.artifact_ids,
            "report": next(iter(run.reports), None),
            "kept": keeps,
        },
        run.lines,
        offers=[*run.downloads, *exports, *offers],
        files=run.files,
        artifacts=[*run.artifact_ids, *run.reports[:1]],
    )


async def _starting_point(
    context: Context, workflow: Workflow, typed: str | None
) -> tuple[Scene, str, OperationsRecord | None]:
    """Return the scene to run on, with the id of its scenario and its operations record."""
    library, live, workbench = context.library, context.scene, context.workbench
    if typed is None:
        scene = await library.scene(workflow.scene_hash, live) if workflow.scene_hash else live
        # The live record is of another plan than the one that the recording began with.
        if workbench.record and scene is not live:
            return scene, "", None
        return scene, workbench.scenario_id, workbench.record
    side = await find_side(library, typed)
    if isinstance(side, str):
        return live if side == "current" else live.baseline, workbench.scenario_id, workbench.record
    _, scene, record = await open_version(context, await library.read(Scenario, side.id))
    return scene, side.id, record


async def _run_steps(
    context: Context, copy: WorkbenchState, workflow: Workflow, values: dict[str, Any]
) -> _Made:
    """Run each step on the copy and return what was made. A failure names its step.

    Each step's outcome is added to `values` under its number, for later steps to use.
    """
    run, share = _Made(), 1 / len(workflow.steps)
    for number, step in enumerate(workflow.steps, 1):
        progress = context.progress.part(
            (number - 1) * share, number * share, f"Step {number}: {step.tool}"
        )
        caller = replace(context.caller, in_workflow=True, progress=progress, pins=())
        try:
            declared = copy.tool(step.tool)
            arguments = filled(step.arguments, lambda path: _look_up(values, path))
            if any(f.control == "file" and arguments.get(f.name) == "" for f in declared.fields):
                run.lines.append(f"{number}. Skipped {step.tool}, as no file was given.")
                continue
            # A parameter is typed as text, and the field that it fills may be a list.
            typed = {k: v for k, v in arguments.items() if step.arguments[k] != v}
            arguments |= read_typed(declared, typed)
            outcome = await copy.call(step.tool, arguments, caller)
        except SubpointError as error:
            text = f"“{workflow.name}” stopped at step {number} ({step.tool}): {error} "
            if isinstance(error, MissingInputError):
                offers = [offer for offer in error.offers if offer.tool != step.tool]
                raise MissingInputError(text + _account(run), offers) from None
            raise SubpointError(text + _account(run)) from None
        except asyncio.CancelledError:
            raise asyncio.CancelledError(_account(run)) from None
        run.lines.append(f"{number}. {outcome.message}")
        run.files += filter(None, [outcome.download])
        if filename := outcome.download.filename if outcome.download else outcome.saved_as:
            run.filenames.append(filename)
            # Any other export would write the live scene the second time, and not the copy.
            if arguments.keys() & ARTIFACT_FIELDS:
                run.downloads.append(Offer(f"Download {filename}", step.tool, arguments))
        values[str(number)] = outcome.for_model()
        for made in [*([outcome.result.id] if outcome.result else []), *outcome.artifacts]:
            (run.reports if kind_of_id(made) == "report" else run.artifact_ids).append(made)
    return run


def _account(run: _Made) -> str:
    """Say what a workflow had done before it stopped."""
    if not run.lines:
        return "Nothing was done."
    return f"The live scene is as it was. Done before that, on a copy: {' '.join(run.lines)}"


def _parameter_values(
    workflow: Workflow, given: dict[str, Any], scene: Scene, clock: datetime
) -> dict[str, Any]:
    """Check all parameters before the first step, and fix `now` once for all steps."""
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
            # What is given is in the clock's zone, and a stored default is in UTC.
            zone = clock.tzinfo if given.get(parameter.name) else None
            value = iso(parse_time(str(value), clock, zone=zone or UTC))
        elif parameter.kind == "gateway" and isinstance(value, str):
            find_gateway(scene, value)
        elif parameter.kind == "satellite" and isinstance(value, str | int):
            find_satellites(scene, [str(value)])
        elif parameter.kind in ("number", "flag"):
            value = getattr(validated(_Typed, {parameter.kind: value}), parameter.kind)
        values[parameter.name] = value
    return values


class _Typed(Frozen):
    number: float = 0
    flag: bool = False


def _look_up(values: dict[str, Any], path: list[str]) -> Any:
    """Return the value at a placeholder's path of keys and indices, or raise `InputError`."""
    found: Any = values
    for key in path:
        if isinstance(found, list) and key.isdecimal() and int(key) < len(found):
            found = found[int(key)]
        elif isinstance(found, dict) and key in found:
            found = found[key]
        else:
            raise InputError(f"There is no ${'.'.join(path)}.")
    return found


class KeepWorkflowChanges(Frozen):
    run: int | None = argument(
        None, ge=1, description="Counted in this visit.", otherwise="the last"
    )


@tool(GROUP, "Keep a workflow's changes", edits=True, reach="direct", listed_under="run_workflow")
async def keep_workflow_changes(context: Context, args: KeepWorkflowChanges) -> Outcome:
    """Make the scene that a workflow's run ended with the live one.

    Synonyms: keep workflow changes, apply workflow changes
    Examples: Keep the workflow's changes
    """
    runs = context.workbench.workflow_runs
    if not 0 < (number := args.run or len(runs)) <= len(runs):
        raise InputError("No such run of a workflow was made in this visit.")
    live, record, change = runs[number - 1]
    if live.hash != context.scene.hash or record is not context.workbench.record:
        raise InputError(
            "The scene has changed since that run began, and keeping the run would undo that. "
            "Run the workflow again."
        )
    return replace(change, message=f"{change.message} The live scene has its changes.")
