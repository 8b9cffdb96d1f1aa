"""Contacts that every plan must hold, and passes that none may book."""

import math

from pydantic import Field

from subpoint.analysis.passes.usable import geometric_passes
from subpoint.analysis.planning.parameters import PlanParameters
from subpoint.analysis.planning.problem import problem_of
from subpoint.analysis.study import Study
from subpoint.core.arguments import argument
from subpoint.core.errors import InputError, LimitError
from subpoint.core.limits import ANALYSIS_DAYS
from subpoint.core.progress import Progress
from subpoint.core.times import iso, readable
from subpoint.core.values import (
    Frozen,
    GatewayName,
    Moment,
    SatelliteName,
    read_as_span,
)
from subpoint.planning.model.carry_over import CarryOver
from subpoint.scene.gateway import Gateway
from subpoint.scene.lookup import find_satellite, find_working_gateway, satellite_name
from subpoint.scene.scene import Scene
from subpoint.tools.builtin.planning.terms import GROUP
from subpoint.tools.builtin.planning.window_editor import WindowEditor, described
from subpoint.tools.context import Context
from subpoint.tools.outcome import Outcome
from subpoint.tools.tool import tool

_NEAR_S = 3 * 3600


class OneContact(Frozen):
    satellite: SatelliteName
    gateway: GatewayName
    start: Moment = Field(description="Without end: any time in the pass, or before it.")
    end: Moment | None = argument(None, ends="start")

    _span = read_as_span("start", "end")


class LockContact(OneContact):
    antenna: int | None = argument(None, ge=1, otherwise="a free one", synonyms="antenna, dish")


async def _find_pass(
    scene: Scene, args: OneContact, progress: Progress
) -> tuple[int, Gateway, int, int]:
    """Return the satellite's number, the gateway, and the given times or else those of the pass."""
    number = find_satellite(scene, args.satellite)
    gateway, time_s = find_working_gateway(scene, args.gateway), args.start.timestamp()
    if args.end:
        return number, gateway, math.ceil(time_s), math.floor(args.end.timestamp())
    subjects = scene.evaluation.mask_deg, frozenset([number]), frozenset([gateway.id])
    passes = await geometric_passes(
        Study(scene, time_s - _NEAR_S, time_s + 86_400, *subjects), progress
    )
    later = [span for span in zip(passes.aos_s, passes.los_s, strict=True) if span[1] > time_s]
    if not later:
        raise InputError(
            f"{satellite_name(scene, number)} has no pass over {gateway.name} "
            f"in the day from {readable(time_s)}."
        )
    return number, gateway, math.ceil(min(later)[0]), math.floor(min(later)[1])


async def _within_transmit_time(study: Study, progress: Progress) -> tuple[int, int]:
    """Cut a pass that is longer than any radio may transmit to the part that a plan would book."""
    start_s, end_s = int(study.start_s), int(study.end_s)
    options = (await problem_of(study, PlanParameters(), progress)).bookable
    budgets_s = options.network.budget_s[options.link]
    if not budgets_s.all() or (options.columns.seconds <= budgets_s).all():
        return start_s, end_s
    parts = options.within_budgets()
    if not len(parts):
        return start_s, end_s
    longest = int(parts.columns.seconds.argmax())
    return int(parts.start_s[longest]), int(parts.end_s[longest])


@tool(GROUP, "Lock a contact", edits=True)
async def lock_contact(context: Context, args: LockContact) -> Outcome:
    """Make every plan hold this contact.

    Synonyms: lock, must keep contact, guarantee contact, force contact, reserve pass, must have,
        pin contact, always, reserve, make sure, must keep, pin pass, hold pass, keep pass, must
        have pass, book the pass
    Examples: Lock Polar 1-1 at Svalbard at 14:00
    """
    scene = context.scene
    number, gateway, start_s, end_s = await _find_pass(scene, args, context.progress)
    if end_s - start_s > ANALYSIS_DAYS * 86_400:
        raise LimitError(f"A locked contact lasts {ANALYSIS_DAYS} days at most.")
    plan = scene.plan and scene.plan.replace(contacts=(), start_s=None)
    pass_s = start_s, end_s
    if not args.end:
        subjects = scene.evaluation.mask_deg, frozenset([number]), frozenset([gateway.id])
        alone = Study(scene.replace(plan=plan, windows=()), start_s, end_s, *subjects)
        start_s, end_s = await _within_transmit_time(alone, context.progress)
    editor = WindowEditor(scene, scene.windows)
    lock = editor.enter("locked", gateway, args.antenna, number, start_s, end_s)
    scene = editor.scene()

    # The planner's own rules decide, among the locks near this one.
    from_s, to_s = start_s - _NEAR_S, end_s + _NEAR_S
    near = {w.satellite_id or 0 for w in scene.windows if w.is_contact and w.overlaps(from_s, to_s)}
    study = Study(
        scene.replace(plan=plan), from_s, to_s, scene.evaluation.mask_deg, frozenset(near)
    )
    carry_over = CarryOver(await problem_of(study, PlanParameters(), context.progress))
    carry_over.hold_locks()
    held = next(
        (contact for contact in carry_over.schedule.contacts if contact.id == lock.contact_id), None
    )
    if not held:
        raise InputError(
            f"{satellite_name(scene, number)} cannot be reached from {gateway.name}, "
            f"{lock.when}. It is out of view, barred or down, shares no band with it, or the "
            "antenna is not free."
        )
    is_cut = held[:2] != (start_s, end_s)
    why = " That is as long as its radio may transmit." if pass_s != (start_s, end_s) else ""
    return Outcome(
        f"Added {described(scene, lock)}.{why}",
        {
            "contact_id": lock.contact_id,
            "start": iso(start_s),
            "end": iso(end_s),
            "antenna": lock.antenna,
        },
        warnings=[f"Only {held.end_s - held.start_s:,} s of it can be used."] if is_cut else [],
        scene=scene,
    )


@tool(GROUP, "Bar a contact", edits=True, listed_under="lock_contact")
async def bar_contact(context: Context, args: OneContact) -> Outcome:
    """Keep a satellite's pass at a gateway, or all of them from start to end, out of plans.

    Synonyms: bar, block pass, block contact, exclude pass, forbid, ban, skip pass, never schedule,
        never book, never use, keep off, prohibit, no contact, avoid
    Examples: Bar Polar 1-1 at Troll at 14:00
    """
    scene = context.scene
    number, gateway, start_s, end_s = await _find_pass(scene, args, context.progress)
    editor = WindowEditor(scene, scene.windows)
    bar = editor.enter("barred", gateway, None, number, start_s, end_s)
    for other in scene.windows:
        is_same = other.is_contact and (other.satellite_id, other.gateway) == (number, gateway.id)
        if is_same and other.overlaps(start_s, end_s):
            raise InputError(f"It clashes with {described(scene, other)}. Remove that first.")
    return Outcome(
        f"Added {described(scene, bar)}.",
        {"start": iso(start_s), "end": iso(end_s)},
        scene=editor.scene(),
    )
