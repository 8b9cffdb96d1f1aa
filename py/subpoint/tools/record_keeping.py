"""Logs each change to the operations record, and saves it with its scene before it takes effect."""

from contextlib import suppress
from dataclasses import replace

from subpoint.bookings.archive import descends_from
from subpoint.bookings.merging import only_in, side_text
from subpoint.bookings.owed import adopted
from subpoint.bookings.present import end_of, now_for
from subpoint.bookings.record import Deed, OperationsRecord
from subpoint.bookings.terms import with_terms_noted
from subpoint.core.errors import DamagedError, DivergedError, Offer, StorageError, SubpointError
from subpoint.core.times import from_unix
from subpoint.core.wording import shortened
from subpoint.library.library import Library, Writes
from subpoint.library.operations import read_record
from subpoint.library.records import restore
from subpoint.library.scenario import SavedState, Scenario, ScenarioFile
from subpoint.library.upkeep import free_name
from subpoint.library.versions import stage_version
from subpoint.scene.description import contents
from subpoint.scene.scene import Scene
from subpoint.tools.context import Context
from subpoint.tools.outcome import Outcome

DEFAULT_NAME = "Operations"
_LONGEST_TEXT = 300


def state_now(context: Context, scene: Scene) -> SavedState:
    """Return the state to save. A running clock has left the numbers seen, so theirs is kept."""
    clock = context.view.clock
    shown = context.clock if clock.playing else from_unix(clock.time_s)
    return SavedState(
        scene_hash=scene.hash,
        clock=context.workbench.analysed_at or shown,
        camera=context.view.camera,
        selection=context.view.selection,
        saved=context.wall_time,
        contents=contents(scene),
    )


async def open_version(
    context: Context, scenario: Scenario, number: int | None = None
) -> tuple[SavedState, Scene, OperationsRecord | None]:
    """Return the state, the scene and the operations record of a version, by default the newest.

    A record is begun for a plan that has none.
    """
    state = scenario.state(number)
    scene = await context.library.scene(state.scene_hash, context.scene)
    if state.record_hash:
        return state, scene, await read_record(context.library, state.record_hash)
    return state, scene, adopted(scene) if scene.plan else None


def as_file(
    name: str, state: SavedState, scene: Scene, record: OperationsRecord | None
) -> ScenarioFile:
    """Return the file of a scenario, which carries its scene and its operations record."""
    own = state.replace(scene_hash=scene.hash, number=None, record_hash="", is_automatic=False)
    return ScenarioFile.carrying({scene.hash: scene}, name=name, state=own, record=record)


def diverged(
    where: str,
    theirs: OperationsRecord,
    mine: OperationsRecord,
    offers: list[Offer],
    here: str = "This tab",
) -> DivergedError:
    """Return the error for two copies of a record that each have changes of their own."""
    return DivergedError(
        f"Stopped, since {where} has changes that would be lost. It has: "
        f"{side_text(only_in(theirs, mine))} {here} has: {side_text(only_in(mine, theirs))} "
        "Nothing was changed. Re-plan on top of the other side, to keep the news of both.",
        offers,
    )


def ways_to_rejoin(scenario_id: str) -> list[Offer]:
    """Return the offers that settle a conflict with a saved operations record."""
    return [
        Offer("Re-plan on top of it", "resume_operations", {"name": scenario_id, "replan": True}),
        Offer("Take it up as it is", "resume_operations", {"name": scenario_id}),
    ]


async def require_descent(
    library: Library, stored: Scenario, record: OperationsRecord | None
) -> None:
    """Refuse to save over a scenario whose record has an event that this record lacks."""
    mine = record or OperationsRecord()
    if stored.record_head and not descends_from(mine, stored.record_head):
        theirs = await read_record(library, stored.state().record_hash)
        apart = Offer("Save this side under another name", "save_scenario", {"name": ""}, True)
        where = f"the saved record “{shortened(stored.name)}”"
        raise diverged(where, theirs, mine, [*ways_to_rejoin(stored.id), apart])


async def read_shared_file(context: Context, record_id: str) -> tuple[str, ScenarioFile] | None:
    """Return the text and the content of the file that the record is tied to, if there is one."""
    files = context.host.shared_files
    text = await files.read(record_id) if files and record_id else None
    if text is None:
        return None
    try:
        return text, restore(ScenarioFile, text)
    except DamagedError as error:
        raise DamagedError(
            f"The shared file cannot be opened. {error} Wait until its folder is in step, or stop "
            "sharing under Bookings."
        ) from None


async def kept(context: Context, outcome: Outcome) -> tuple[Outcome, str]:
    """Return the outcome with its record, and the id of the scenario that has saved it, if any.

    A tool names its deed. Any other edit of the plan or the real outages, such as Undo, is logged
    in its own words.
    """
    workbench, before = context.workbench, context.scene
    scene, deed, opens = outcome.scene or before, outcome.deed, outcome.scenario_id is not None
    facts = [(own.plan, own.outages, own.images) for own in (scene, before)]
    if not (deed or opens) and facts[0] != facts[1]:
        deed = Deed("change", outcome.message)
    record = outcome.record or (None if opens else workbench.record)
    wall_s = context.host.wall_s()
    end_s = max(end_of(scene.plan), end_of(None if opens else before.plan))
    now_s = now_for(end_s, context.clock.timestamp(), wall_s)
    if not deed:
        if record and not opens and scene.gateways != before.gateways:
            return replace(outcome, record=with_terms_noted(record, scene, now_s)), ""
        return outcome, ""
    record = record or (
        adopted(scene) if opens else with_terms_noted(context.record, before, now_s)
    )
    author = workbench.settings.author.strip()
    deed = deed._replace(author=author, text=shortened(deed.text, _LONGEST_TEXT))
    record = with_terms_noted(record, scene, now_s).after(deed, scene.hash, now_s, wall_s)
    if workbench.is_copy:
        return replace(outcome, record=record), ""
    target = outcome.scenario_id if outcome.scenario_id is not None else workbench.scenario_id
    state = state_now(context, scene).replace(is_automatic=True)
    try:
        scenario = await _save(context, target, state, scene, record)
    except StorageError as error:
        raise type(error)(f"Nothing was changed, as the record cannot be saved. {error}") from None
    where = f" The record is saved as “{scenario.name}”."
    if not context.library.store.durable:
        where = f" The record “{scenario.name}” lasts for this session alone. Export it to keep it."
    return replace(
        outcome,
        message=outcome.message + (where if scenario.id != target else ""),
        data={**outcome.data, "scenario": scenario.name, "version": scenario.last_version},
        record=record,
    ), scenario.id


async def _save(
    context: Context, scenario_id: str, state: SavedState, scene: Scene, record: OperationsRecord
) -> Scenario:
    """Save to the shared file, if there is one, and to the library; or else to neither."""
    library, files = context.library, context.host.shared_files

    async def stored() -> Scenario | None:
        entries = (await library.listing("scenario")).entries
        if all(entry.id != scenario_id for entry in entries):
            return None
        scenario = await library.read(Scenario, scenario_id)
        await require_descent(library, scenario, record)
        return scenario

    async def save(writes: Writes) -> Scenario:
        target = await stored() or await free_name(library, "scenario", DEFAULT_NAME)
        return await stage_version(library, writes, target, state, scene, record)

    shared = await read_shared_file(context, record.id)
    if files and shared:
        await stored()
        if (theirs := shared[1].record) and not descends_from(record, theirs.head):
            raise diverged("the shared file", theirs, record, ways_to_rejoin(scenario_id))
        await files.write(
            record.id, as_file(shared[1].name, state, scene, record).model_dump_json()
        )
    try:
        scenario = await library.transact(save)
    except SubpointError:
        if files and shared:
            with suppress(StorageError):
                await files.write(record.id, shared[0])
        raise
    note_saved(context, scenario, scene)
    return scenario


def note_saved(context: Context, scenario: Scenario, scene: Scene) -> None:
    """Remember a saved scenario's name, and that its scene is safe if the store lasts."""
    saved = context.workbench.saved
    saved.names[scenario.id] = scenario.name
    if context.library.store.durable:
        saved.add(scene, scenario.id)
