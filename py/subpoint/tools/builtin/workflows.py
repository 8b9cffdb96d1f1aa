"""The tools that list, save, export and import workflows."""

from collections.abc import Sequence

from pydantic import Field

from subpoint.core.arguments import argument
from subpoint.core.errors import InputError, explained_as
from subpoint.core.values import (
    Frozen,
    Name,
    Reference,
    validated,
)
from subpoint.core.wording import counted, shortened
from subpoint.library.artifact import new_id
from subpoint.library.library import Writes
from subpoint.library.records import restore
from subpoint.library.upkeep import free_name
from subpoint.library.workflow import Parameter, Workflow, WorkflowFile, WorkflowStep
from subpoint.scene.lookup import unknown_name
from subpoint.scene.scene import Scene
from subpoint.tools.builtin.listing import kept_note
from subpoint.tools.builtin.source import Source
from subpoint.tools.caller import Caller
from subpoint.tools.context import Context
from subpoint.tools.outcome import Download, Outcome
from subpoint.tools.templates import all_workflows, find_workflow
from subpoint.tools.tool import NoArguments, tool

GROUP = "Workflows"


@tool(GROUP, "List workflows", effect="reads", listed_under="run_workflow")
async def list_workflows(context: Context, args: NoArguments) -> Outcome:
    """List the saved workflows and the built-in templates, with their parameters.

    Synonyms: list workflow, which workflow, template, my workflow, workflow
    Examples: Which workflows are there?
    """
    workflows, warnings = await all_workflows(context.library)
    shown = {"id", "name", "description", "parameters", "keeps_changes"}
    return Outcome(
        f"{counted(len(workflows), 'workflow')}.",
        {"workflows": [workflow.model_dump(mode="json", include=shown) for workflow in workflows]},
        [f"{workflow.name}: {workflow.gist()}" for workflow in workflows],
        warnings,
    )


def check_steps(context: Context, workflow: Workflow) -> None:
    """Refuse a step whose tool a workflow cannot call, or that has an unknown argument."""
    for number, step in enumerate(workflow.steps, 1):
        with explained_as(InputError, f"Step {number}:"):
            declared = context.workbench.tool(step.tool, Caller(in_workflow=True))
            known = declared.arguments.model_fields
            for name in step.arguments.keys() - known.keys():
                raise unknown_name(f"argument of {step.tool} called", name, known)


class SaveWorkflow(Frozen):
    name: Name = argument(synonyms="as")
    steps: tuple[WorkflowStep, ...]
    parameters: tuple[Parameter, ...] = ()
    description: str = ""
    keeps_changes: bool = Field(False, description="A run's changes go to the live scene.")
    scene_hash: str | None = argument(
        None, description="Of the scene that its recording began from.", control="none"
    )
    was: str | None = argument(
        None,
        description="The revision that was edited. If it has changed since, both are kept.",
        control="none",
    )


@tool(GROUP, "Save workflow", reach="direct", effect="destroys", listed_under="run_workflow")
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
    scenes = [
        context.workbench.recorded_from.get(scene_hash)
        or await context.library.scene(scene_hash, context.scene)
        for scene_hash in workflow.scene_hashes()
    ]
    return await _store(context, workflow, scenes, replace=replaces, was=args.was)


async def _store(
    context: Context,
    workflow: Workflow,
    scenes: Sequence[Scene],
    *,
    replace: bool,
    was: str | None = None,
) -> Outcome:
    """Check and save a workflow. It replaces its namesake only if that has not changed since."""
    check_steps(context, workflow)
    library = context.library

    async def save(writes: Writes) -> Workflow:
        saved = workflow
        for entry in (await library.named("workflow", workflow.name))[:1]:
            if replace and was in (None, (await library.read(Workflow, entry.id)).revision):
                saved = workflow.replace(id=entry.id)
            else:
                saved = workflow.replace(name=await free_name(library, "workflow", workflow.name))
        await library.stage(writes, saved, scenes)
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


@tool(GROUP, "Export workflow", effect="exports", listed_under="run_workflow")
async def export_workflow(context: Context, args: OneWorkflow) -> Outcome:
    """Write a workflow as a JSON file, with the scene that its recording began from.

    Synonyms: export workflow, download workflow
    Examples: Export the outage drill workflow
    """
    workflow = await find_workflow(context.library, args.workflow)
    scenes = {
        key: await context.library.scene(key, context.scene) for key in workflow.scene_hashes()
    }
    file = WorkflowFile.carrying(scenes, **dict(workflow))
    download = Download(
        workflow.name, "workflow.json", file.model_dump_json(indent=None if scenes else 2)
    )
    more = ", with the scene that it was recorded from" if scenes else ""
    return Outcome(f"Exported “{workflow.name}”{more}.", download=download)


@tool(GROUP, "Import workflow", reach="direct", listed_under="run_workflow")
async def import_workflow(context: Context, args: Source) -> Outcome:
    """Add an exported workflow to the library, without running it.

    Synonyms: import workflow, upload workflow
    Examples: Import a workflow
    """
    file = restore(WorkflowFile, args.content(context))
    scene = file.open_scenes().get(file.scene_hash or "")
    workflow = file.without_scenes().replace(id=new_id("workflow"), scene_hash=scene and scene.hash)
    return await _store(context, workflow, [scene] if scene else [], replace=False)
