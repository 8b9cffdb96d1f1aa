"""Commit a plan to the scene, or discard it."""

import math
from functools import reduce
from typing import Any

from subpoint.analysis.own_outage import OwnOutage
from subpoint.analysis.study import Study, Window
from subpoint.core.arguments import argument
from subpoint.core.errors import InputError, Offer
from subpoint.core.values import (
    Frozen,
    GatewayName,
    Moment,
    Name,
    SatelliteName,
    validated,
)
from subpoint.core.wording import counted, listed, shortened
from subpoint.library.result import Result
from subpoint.planning.model.continuity import is_cancelled
from subpoint.scene.bookings import CommittedContact, CommittedPlan, ContactStatus
from subpoint.scene.commits import PAST_KEPT_S, committed_plan, next_commit
from subpoint.scene.edits import add_mutation, twin_of
from subpoint.scene.lookup import find_gateway, find_satellite
from subpoint.scene.mutations import (
    AntennaOutage,
    GatewayOutage,
    Mutation,
    OfSatellites,
    SatelliteOutage,
)
from subpoint.scene.plan_inputs import plan_inputs
from subpoint.scene.scene import Scene
from subpoint.tools.builtin.planning.terms import RULES
from subpoint.tools.context import Context
from subpoint.tools.outcome import Outcome
from subpoint.tools.tool import NoArguments, tool

GROUP = "Committed plan"

_DAY_S = 86_400
_LEAD_S = 600


class CommitPlan(Frozen):
    result: Name = argument(
        description="The id of a contact plan or an outage impact.", names="plan"
    )


@tool(GROUP, "Commit a plan", edits=True)
async def commit_plan(context: Context, args: CommitPlan) -> Outcome:
    """Commit a plan, to be saved with the scene. Later plans move as little as they can.

    Synonyms: commit, accept plan, approve plan, adopt plan, finalise plan, go with plan, freeze
        plan, freeze schedule, accept schedule, approve schedule, lock in plan, lock in schedule,
        publish plan, confirm plan, confirm schedule, official, go with schedule, finalise schedule
    Examples: Commit that plan
    """
    result = await context.results.get(args.result)
    if result.provenance.tool not in ("plan_contacts", "outage_impact"):
        raise InputError(
            f"{shortened(result.name)} is not a contact plan. Run plan_contacts first."
        )
    rows = await context.results.table(result, "contacts", context.progress)
    scene, planned = context.scene, (await context.results.scenes(result, context.scene))[0]
    resolved: dict[str, Any] = result.provenance.resolved
    outages = _outages_assessed(result, planned)
    planned = reduce(add_mutation, outages, planned)
    added = [each for each in outages if not twin_of(scene, each) and _fits(scene, each)]
    scene = reduce(add_mutation, added, scene)
    study = Study.of(
        planned, validated(Window, {name: resolved.get(name) for name in Window.model_fields})
    )
    id_of = {label: gateway for gateway, label in planned.gateway_labels.items()}
    cells = [
        rows.column(name).cells()
        for name in ("contact_id", "satellite_id", "gateway", "antenna", "band")
    ]
    times_s = [rows.column(name).values.astype("int64").tolist() for name in ("start", "end")]
    fields = ("contact_id", "satellite_id", "gateway", "antenna", "band", "start_s", "end_s")
    contacts = [
        validated(
            CommittedContact, dict(zip(fields, row, strict=True)) | {"gateway": id_of[row[2]]}
        )
        for row in zip(*cells, *times_s, strict=True)
    ]
    former = {each.contact_id: each for each in (scene.plan.contacts if scene.plan else ())}
    ids = {each.contact_id for each in contacts}
    covered = study.start_s, study.end_s, study.satellite_ids, study.gateway_ids
    others = [
        each
        for each in former.values()
        if (each.is_lost or not (each.is_within(*covered) or is_cancelled(study.on(scene), each)))
        and each.end_s > study.start_s - PAST_KEPT_S
        and each.contact_id not in ids
    ]
    staying = sum(not each.is_lost for each in others)
    rules = {
        n: getattr(planned.plan, n, None) if resolved.get(n) is None else resolved[n] for n in RULES
    }
    rules |= _extent(study, scene.plan, is_added_to=bool(staying))
    rules["inputs"] = list(plan_inputs(planned).items())
    time_s = int(context.clock.timestamp())
    plan = next_commit(scene, [*others, *contacts], time_s, study.start_s - PAST_KEPT_S, rules)
    commit = plan.commits[-1]
    counts = commit.model_dump(include={"new", "shifted", "cancelled"})
    changed = ", ".join(f"{count:,} {kind}" for kind, count in counts.items() if count)
    hand_over = [Offer("Hand over as CSV", "export_bookings", {"changes_only": True})]
    is_stale = scene.replace(plan=None).hash != planned.replace(plan=None).hash
    again = {n: value for n, value in resolved.items() if value is not None}
    return Outcome(
        f"Committed {counted(len(contacts), 'contact')}."
        + (f" {staying:,} outside this plan stay committed." if staying else "")
        + "".join(
            f" {each.describe(scene.gateway_labels)}, and later plans keep to that."
            for each in added
        )
        + (f" Against the last commit: {changed or 'no change'}." if scene.plan else ""),
        {"committed": len(contacts), "total": len(contacts) + staying, "commit": plan.number}
        | counts,
        warnings=[
            "The scene has changed since this plan was made. Plan again to see what still holds."
        ]
        if is_stale
        else [],
        offers=[Offer("Plan again", result.provenance.tool, again)]
        if is_stale
        else hand_over[: bool(changed)],
        scene=scene.replace(plan=plan),
    )


def _outages_assessed(result: Result, planned: Scene) -> list[Mutation]:
    """Return the outages that an outage impact planned around, which go with its commit."""
    if result.provenance.tool != "outage_impact":
        return []
    own = validated(
        OwnOutage, {n: result.provenance.resolved.get(n) for n in OwnOutage.model_fields}
    )
    mutations = own.applied_to(planned).mutations
    return [m for m in mutations if isinstance(m, GatewayOutage | AntennaOutage | SatelliteOutage)]


def _fits(scene: Scene, outage: Mutation) -> bool:
    return isinstance(outage, OfSatellites) or outage.gateway in scene.gateway_labels


def _extent(study: Study, former: CommittedPlan | None, *, is_added_to: bool) -> dict[str, Any]:
    """The span and the subjects of the new plan, with those of the part that stays."""
    start_s, end_s = math.ceil(study.start_s), math.floor(study.end_s)
    if former and (span := former.continued_at(start_s)):
        # Old contacts are dropped, so the start moves on too, by whole days.
        skipped_days = max(0, math.ceil((start_s - PAST_KEPT_S - span[0]) / _DAY_S))
        start_s = span[0] + skipped_days * _DAY_S
    if former and is_added_to:
        end_s = max(end_s, former.end_s or 0, *(each.end_s for each in former.contacts))
    extent: dict[str, Any] = {"start_s": start_s, "end_s": end_s, "mask_deg": study.mask_deg}
    for name in ("satellite_ids", "gateway_ids"):
        own, earlier = getattr(study, name), getattr(former, name) if is_added_to else ()
        extent[name] = None if own is None or earlier is None else sorted({*own, *earlier})
    return extent


class MarkContact(Frozen):
    status: ContactStatus = argument(
        choices={
            "flown": "Flown, completed, succeeded",
            "failed": "Failed, missed",
            "refused": "Refused, rejected, declined, denied",
            "planned": "Planned, unmark",
        }
    )
    satellite: SatelliteName | None = None
    gateway: GatewayName | None = None
    time: Moment | None = argument(None, description="In the contact, or up to 10 minutes before.")
    contact: Name | None = argument(None, "Contact id", description="In place of the other three.")


@tool(GROUP, "Mark a contact", edits=True)
async def mark_contact(context: Context, args: MarkContact) -> Outcome:
    """Mark a committed contact as flown, failed or refused by the provider. The next plan makes up
    for a failed or refused one, and does not book its pass again.

    Synonyms: mark contact, mark pass, mark flown, mark failed, mark refused, was flown, provider
        refused, provider rejected, contact refused, booking refused, booking rejected, contact
        failed, pass failed, missed contact
    Examples: Mark the contact of Polar 1-1 at Troll as refused
    """
    scene, plan = context.scene, committed_plan(context.scene)
    if not (args.contact or args.satellite or args.gateway or args.time):
        raise InputError("Say which contact: its satellite, gateway and time, or its id.")
    number = args.satellite and find_satellite(scene, args.satellite)
    gateway = args.gateway and find_gateway(scene, args.gateway).id
    time_s = args.time.timestamp() if args.time else None
    found = [
        each
        for each in plan.contacts
        if args.contact in (None, each.contact_id)
        and number in (None, each.satellite_id)
        and gateway in (None, each.gateway)
        and (time_s is None or each.start_s - _LEAD_S <= time_s < each.end_s)
    ]
    if len(found) != 1:
        when = listed([each.when for each in found], 3)
        raise InputError(
            f"{len(found):,} committed contacts match: {when}. Give more of its satellite, gateway "
            "and time."
            if found
            else "No committed contact matches. For one in the past, give its date too."
        )
    marked = found[0].marked(args.status)
    contacts = [marked if each is found[0] else each for each in plan.contacts]
    # A lock would hold a contact that no longer takes place.
    windows = [w for w in scene.windows if not marked.is_lost or w.contact_id != marked.contact_id]
    where = scene.gateway_labels.get(marked.gateway, marked.gateway)
    return Outcome(
        f"Marked the contact at {where}, {marked.when}, as {args.status}."
        + (" Its lock is released." if len(windows) < len(scene.windows) else ""),
        {"contact_id": marked.contact_id, "status": args.status},
        scene=scene.replace(plan=plan.replace(contacts=contacts), windows=windows),
    )


@tool(GROUP, "Discard the committed plan", edits=True)
async def discard_plan(context: Context, args: NoArguments) -> Outcome:
    """Remove the committed plan, so that the next plan starts afresh.

    Synonyms: discard plan, drop plan, uncommit, delete plan, scrap plan, throw plan, clear plan,
        discard schedule, drop schedule, scrap schedule, throw schedule, forget plan, remove
        committed, cancel plan
    Examples: Discard the committed plan
    """
    discarded = counted(len(committed_plan(context.scene).booked), "committed contact")
    warning = (
        "Its history goes with it, so no later hand-over cancels what providers or calendars "
        "already have. To keep track of that, undo this, and plan again with replan=best."
    )
    return Outcome(f"Discarded {discarded}.", {}, [warning], scene=context.scene.replace(plan=None))
