"""Take up a saved operations record."""

from pydantic_core import to_jsonable_python

from subpoint.analysis.planning.parameters import rest_of_the_plan
from subpoint.bookings.archive import descends_from
from subpoint.bookings.merging import event_text, scene_on_top, since_last_shift
from subpoint.bookings.owed import changes_text, owed_by_provider
from subpoint.bookings.present import end_of, was_real
from subpoint.core.arguments import argument
from subpoint.core.errors import InputError, Offer
from subpoint.core.times import from_unix, iso, readable
from subpoint.core.values import Frozen, Reference
from subpoint.library.operations import read_record
from subpoint.library.scenario import Scenario
from subpoint.scene.description import contents
from subpoint.scene.scene import Scene
from subpoint.scene.view import Clock
from subpoint.tools.builtin.planning.commitment import GROUP
from subpoint.tools.builtin.planning.history import event_row
from subpoint.tools.context import Context
from subpoint.tools.outcome import Outcome
from subpoint.tools.record_intake import take_in
from subpoint.tools.record_keeping import open_version, read_shared_file, ways_to_rejoin
from subpoint.tools.tool import tool

_EVENTS_LISTED = 30


class ResumeOperations(Frozen):
    name: Reference | None = argument(None, otherwise="the last", names="scenario")
    replan: bool = argument(
        False,
        "Re-plan on top of it",
        description="Keep the live scene's what-ifs and newer elements, and plan again.",
        hint="Keeps the what-ifs and the newer elements that you have now.",
    )


@tool(
    GROUP,
    "Resume operations",
    edits=True,
    verb="Resume",
    reach="direct",
    effect="destroys",
    listed_under="commit_plan",
)
async def resume_operations(context: Context, args: ResumeOperations) -> Outcome:
    """Take up a saved operations record at the present time.

    Gives what was done since the operator's last shift, and what each provider is still owed.

    Synonyms: resume operations, resume ops, continue operations, start shift, begin shift, take up
        record, open operations, since last shift, take over shift
    Examples: Resume operations
    """
    workbench = context.workbench
    scenario = await _with_shared_file(context, await _find(context, args.name), args.replan)
    state, saved, record = await open_version(context, scenario)
    if not record:
        raise InputError(
            f"“{scenario.name}” has no committed plan or real outage. Load it instead."
        )
    scene, clock_s, present_s = saved, state.clock.timestamp(), context.host.wall_s()
    if args.replan and workbench.scenario_id == scenario.id:
        scene = scene_on_top(scene, context.scene, with_facts=False)
        clock_s = max(clock_s, context.clock.timestamp())
    is_real = end_of(scene.plan) > present_s or was_real(record, scene.plan)
    is_real |= not scene.plan and bool(scene.outages_during(present_s))
    is_real |= any(image.end_s > present_s for image in scene.images)
    clock = context.view.clock.paused_at(from_unix(clock_s))
    if is_real and present_s >= clock_s:
        clock = Clock(time_s=present_s, wall_s=present_s, playing=True)
    workbench.saved.names[scenario.id] = scenario.name
    workbench.saved.add(saved, scenario.id)
    events = since_last_shift(record, workbench.settings.author.strip(), workbench.began_s)
    owed = owed_by_provider(scene, record, clock.time_s)
    debts = [
        f"Owed to {name or 'gateways without a provider'}: {changes_text(other.kinds)}."
        for name, other in owed.items()
        if other.kinds
    ]
    commit = f" at commit {scene.plan.number}" if scene.plan else ""
    return Outcome(
        f"Resumed “{scenario.name}”{commit}: {contents(scene)}, at {readable(clock.time_s)}.",
        {
            "id": scenario.id,
            "name": scenario.name,
            "commit": scene.plan.number if scene.plan else None,
            "scene_hash": scene.hash,
            "time": iso(clock.time_s),
            "since_your_last_shift": [*map(event_row, events[-_EVENTS_LISTED:])],
            "owed": {name: dict(other.kinds) for name, other in owed.items()},
        },
        [*debts, *map(event_text, events[-_EVENTS_LISTED:]), *scene.describe_what_ifs()],
        offers=[Offer("Check the plan", "check_plan")] if scene.plan else [],
        scene=scene,
        view=context.view.with_clock(clock).replace(camera=state.camera, selection=state.selection),
        scenario_id=scenario.id,
        record=record,
        then=_replanning(scene, clock.time_s) if args.replan else None,
    )


def _replanning(scene: Scene, now_s: float) -> Offer:
    call = to_jsonable_python(rest_of_the_plan(scene, {}, from_unix(now_s)))
    return Offer("Re-plan", "plan_contacts", {k: v for k, v in call.items() if v is not None})


async def _find(context: Context, name: str | None) -> Scenario:
    """Open the named scenario, or else the newest one that has an operations record."""
    if name:
        return await context.library.open(Scenario, name)
    for entry in (await context.library.listing("scenario")).entries:
        if entry.has_operations:
            return await context.library.read(Scenario, entry.id)
    raise InputError("No operations record is saved. Commit a plan, or import a scenario file.")


async def _with_shared_file(context: Context, scenario: Scenario, may_merge: bool) -> Scenario:
    """Return the scenario with whatever its shared file has gained since it was last read."""
    shared = await read_shared_file(context, scenario.record_id)
    if not shared or not (theirs := shared[1].record) or theirs.head == scenario.record_head:
        return scenario
    if descends_from(await read_record(context.library, scenario.state().record_hash), theirs.head):
        return scenario
    scene = shared[1].open_scene()
    state = shared[1].state.replace(scene_hash=scene.hash, contents=contents(scene))
    offers = ways_to_rejoin(scenario.id)[:1]
    return (
        await take_in(context, scenario.name, state, scene, theirs, may_merge, offers) or scenario
    )
