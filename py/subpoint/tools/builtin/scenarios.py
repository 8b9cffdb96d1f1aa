"""Save a scene under a name, get it back, and hand it on."""

from typing import Literal

from subpoint.bookings.owed import adopted
from subpoint.bookings.present import end_of
from subpoint.bookings.record import OperationsRecord
from subpoint.core.arguments import argument
from subpoint.core.errors import InputError, LimitError, Offer
from subpoint.core.packing import pack
from subpoint.core.times import iso, readable
from subpoint.core.values import (
    Frozen,
    Name,
    Reference,
)
from subpoint.core.wording import counted, shortened
from subpoint.library.library import Writes
from subpoint.library.records import restore
from subpoint.library.scenario import LINK_CHARACTERS, SavedState, Scenario, ScenarioFile
from subpoint.library.upkeep import free_name
from subpoint.library.versions import stage_version
from subpoint.scene.description import contents
from subpoint.scene.scene import Scene
from subpoint.tools.builtin.listing import kept_note, list_kind
from subpoint.tools.builtin.source import Source
from subpoint.tools.context import Context
from subpoint.tools.outcome import Download, Outcome
from subpoint.tools.record_intake import take_in
from subpoint.tools.record_keeping import (
    as_file,
    note_saved,
    open_version,
    require_descent,
    state_now,
)
from subpoint.tools.tool import NoArguments, tool

GROUP = "Scenarios"


def _live_record(context: Context) -> OperationsRecord | None:
    return context.record if context.scene.plan else context.workbench.record


def _which_time(context: Context, state: SavedState) -> str:
    is_earlier = state.clock == context.workbench.analysed_at != context.clock
    return readable(state.clock) + (", the time that the last analysis used" if is_earlier else "")


class SaveScenario(Frozen):
    name: Reference = argument(names="scenario", synonyms="as, under, scenario, scene")


@tool(GROUP, "Save scenario", effect="destroys")
async def save_scenario(context: Context, args: SaveScenario) -> Outcome:
    """Save the scene with its what-ifs and clock. Saving over a name keeps the earlier version.

    Synonyms: save, save scenario, store scene, snapshot, store, save scene, save setup, keep as,
        bookmark, checkpoint
    Examples: Save this as Winter plan
    """
    workbench = context.workbench
    library = context.library
    state = state_now(context, context.scene)
    when, record = _which_time(context, state), _live_record(context)
    overwrites = bool(await library.named("scenario", args.name))
    if overwrites:
        await context.caller.require_approval(f"Overwrite the scenario “{shortened(args.name)}”?")

    async def save(writes: Writes) -> Scenario:
        target: Scenario | str = args.name
        for entry in (await library.named("scenario", args.name))[:1]:
            if context.caller.model and not overwrites:
                raise InputError("Another tab has just saved under that name. Try again.")
            target = await library.read(Scenario, entry.id)
            await require_descent(library, target, record)
        return await stage_version(library, writes, target, state, context.scene, record)

    scenario = await library.transact(save)
    note_saved(context, scenario, context.scene)
    if workbench.scene is context.scene:
        workbench.scenario_id = scenario.id
        workbench.on_change()
    version = scenario.last_version
    return Outcome(
        f"Saved “{scenario.name}”: {state.contents}, at {when}.",
        {
            "id": scenario.id,
            "name": scenario.name,
            "version": version,
            "scene_hash": state.scene_hash,
            "time": iso(state.clock),
        },
        [f"This is version {version}. The earlier ones are kept."] if version > 1 else [],
        kept_note(context),
    )


class OneVersion(Frozen):
    name: Reference = argument(names="scenario")
    version: int | None = argument(None, ge=1, otherwise="the newest", synonyms="version")


@tool(GROUP, "Load scenario", edits=True, effect="destroys")
async def load_scenario(context: Context, args: OneVersion) -> Outcome:
    """Replace the scene by a saved scenario, and pause the clock at its epoch.

    Synonyms: load, load scenario, open scenario, restore scenario, switch to scenario, open, bring
        back, bring up,
        go back scenario, switch scenario, reopen, recall scenario, reload, pull up
    Examples: Load a scenario
    """
    scenario = await context.library.open(Scenario, args.name)
    state, scene, record = await open_version(context, scenario, args.version)
    context.workbench.saved.names[scenario.id] = scenario.name
    context.workbench.saved.add(scene, scenario.id)
    clock = context.view.clock.paused_at(state.clock)
    return Outcome(
        f"Loaded “{scenario.name}”: {contents(scene)}, at {readable(state.clock)}.",
        {
            "id": scenario.id,
            "name": scenario.name,
            "scene_hash": scene.hash,
            "time": iso(state.clock),
            "has_record": record is not None,
        },
        scene.describe_what_ifs(),
        scene=scene,
        view=context.view.with_clock(clock).replace(camera=state.camera, selection=state.selection),
        scenario_id=scenario.id,
        record=record,
        offers=[Offer("Resume at the present", "resume_operations", {"name": scenario.id})]
        if state.clock.timestamp() + 60 < context.host.wall_s() < end_of(scene.plan)
        else [],
    )


@tool(GROUP, "List scenarios", effect="reads")
async def list_scenarios(context: Context, args: NoArguments) -> Outcome:
    """List the saved scenarios.

    Synonyms: list scenario, saved scenario, which scenario, my scenario, scenario, what scenario,
        scenario have
    Examples: Which scenarios have I saved?
    """
    return await list_kind(context, "scenario", "scenarios")


class DuplicateScenario(Frozen):
    name: Reference = argument(names="scenario")
    new_name: Name | None = argument(None, synonyms="as, to")


@tool(GROUP, "Duplicate scenario", listed_under="save_scenario")
async def duplicate_scenario(context: Context, args: DuplicateScenario) -> Outcome:
    """Copy a saved scenario under another name.

    Synonyms: duplicate, copy, clone
    Examples: Duplicate a scenario
    """
    original = await context.library.open(Scenario, args.name)
    name = args.new_name or f"{original.name} copy"
    copy = await _add(context, name, *await open_version(context, original))
    return Outcome(f"Copied to “{copy.name}”.", {"id": copy.id, "name": copy.name})


async def _add(
    context: Context, name: str, state: SavedState, scene: Scene, record: OperationsRecord | None
) -> Scenario:
    """Save a scene as a new scenario, under this name or the next free one like it."""

    async def add(writes: Writes) -> Scenario:
        unused = await free_name(context.library, "scenario", name)
        own = state.replace(scene_hash=scene.hash, is_automatic=False)
        return await stage_version(context.library, writes, unused, own, scene, record)

    return await context.library.transact(add)


class ScenarioOrScene(Frozen):
    name: Reference | None = argument(None, otherwise="the live scene", names="scenario")
    version: int | None = argument(None, ge=1, synonyms="version")


async def _as_file(context: Context, args: ScenarioOrScene) -> ScenarioFile:
    """Return a saved scenario as a file, or the live scene if no name is given."""
    if args.name is None:
        await context.workbench.saved.follow(context.library)
        name = context.workbench.scenario or "Scene"
        return as_file(
            name, state_now(context, context.scene), context.scene, _live_record(context)
        )
    scenario = await context.library.open(Scenario, args.name)
    return as_file(scenario.name, *await open_version(context, scenario, args.version))


@tool(GROUP, "Export scenario", effect="exports", listed_under="save_scenario")
async def export_scenario(context: Context, args: ScenarioOrScene) -> Outcome:
    """Write a scenario as one JSON file that holds all its numbers depend on.

    Synonyms: export scenario, download scenario, scenario file, export scene, save to file,
        scenario JSON
    Examples: Export the scenario as a file
    """
    file = await _as_file(context, args)
    download = Download(file.name, "scenario.json", file.model_dump_json())
    return Outcome(
        f"Exported “{file.name}”, at {_which_time(context, file.state)}.", download=download
    )


@tool(GROUP, "Share scenario", effect="exports", listed_under="save_scenario")
async def share_scenario(context: Context, args: ScenarioOrScene) -> Outcome:
    """Make a link that carries a small scenario in its fragment. No server sees it.

    Synonyms: share, link scenario, URL, send colleague, permalink
    Examples: Give me a link to share this scene
    """
    # A link shows a scene to anyone, so it names no operator and carries no account.
    file = (await _as_file(context, args)).replace(record=None)
    packed = pack(file.model_dump_json())
    if len(packed) > LINK_CHARACTERS:
        raise LimitError(
            f"This scenario needs a link of {counted(len(packed), 'character')}, and the limit is "
            f"{LINK_CHARACTERS:,}. Export it as a file instead."
        )
    url = f"{context.host.site_url}#/shared/{packed}"
    return Outcome(
        f"A link to “{file.name}” is ready, at {_which_time(context, file.state)}.", {"url": url}
    )


class ImportScenario(Source):
    load: bool = argument(False, description="Also make it the live scene.", synonyms="load, open")
    if_diverged: Literal["replan", "separate"] | None = argument(
        None,
        description="If the library's copy of its operations record has changes that it lacks: "
        "re-plan on top of the file, or keep the file as a separate scenario.",
        otherwise="stop",
        control="none",
    )


@tool(GROUP, "Import scenario", effect="destroys", listed_under="load_scenario")
async def import_scenario(context: Context, args: ImportScenario) -> Outcome:
    """Add an exported scenario file to the library.

    It never replaces one of the same name, but one that carries on a saved operations record
    becomes that scenario's next version.

    Synonyms: import scenario, upload scenario
    Examples: Import a scenario file
    """
    file = restore(ScenarioFile, args.content(context))
    scene = file.open_scene()
    state = file.state.replace(scene_hash=scene.hash, contents=contents(scene))
    record = file.record or (adopted(scene) if scene.plan else None)
    continued = None
    if record and args.if_diverged != "separate":
        continued = await take_in(context, file.name, state, scene, record, bool(args.if_diverged))
    if continued and args.if_diverged:
        return await context.call("resume_operations", {"name": continued.id, "replan": True})
    scenario = continued or await _add(context, file.name, state, scene, record)
    if args.load:
        loaded = await context.call("load_scenario", {"name": scenario.id})
        return Outcome(loaded.message, loaded.data, loaded.lines)
    offers = [Offer("Load it", "load_scenario", {"name": scenario.id})]
    if record:
        offers.insert(0, Offer("Resume operations", "resume_operations", {"name": scenario.id}))
    added = f"version {scenario.last_version} of" if continued else "the scenario"
    return Outcome(
        f"Added {added} “{scenario.name}”: {state.contents}, at {readable(state.clock)}.",
        {"id": scenario.id, "name": scenario.name},
        scene.describe_what_ifs(),
        kept_note(context),
        offers,
    )
