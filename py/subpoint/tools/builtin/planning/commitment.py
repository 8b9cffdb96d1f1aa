"""Commit a plan, mark its contacts, or discard it."""

import math
from collections.abc import Sequence
from typing import Any

from subpoint.analysis.own_outage import OwnOutage
from subpoint.analysis.phrases import counted_changes
from subpoint.analysis.study import Study, Window
from subpoint.bookings.archive import amended, archived, past_contacts
from subpoint.bookings.commits import (
    PAST_IN_SCENE_S,
    cancelled,
    committed_plan,
    next_commit,
    with_plan,
    without_the_past,
)
from subpoint.bookings.inputs import plan_inputs
from subpoint.bookings.names import satellite_names
from subpoint.bookings.overtaken import without_overtaken
from subpoint.bookings.owed import owed_by_provider
from subpoint.bookings.present import end_of, now_for
from subpoint.bookings.record import Deed, OperationsRecord
from subpoint.core.arguments import argument
from subpoint.core.errors import InputError, Offer
from subpoint.core.times import from_unix, parse_time, readable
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
from subpoint.results.table import Table
from subpoint.scene.bookings import CommittedContact, CommittedPlan, ContactStatus
from subpoint.scene.edits import add_mutation, add_outage, can_take
from subpoint.scene.lookup import find_gateway, find_satellite
from subpoint.scene.mutations import (
    Outage,
)
from subpoint.scene.scene import Scene
from subpoint.tools.builtin.planning.committed_images import commit_images, discard_images
from subpoint.tools.builtin.planning.terms import RULES
from subpoint.tools.context import Context
from subpoint.tools.outcome import Outcome
from subpoint.tools.tool import tool

GROUP = "Committed plan"

_DAY_S = 86_400
_LEAD_S = 600


class CommitPlan(Frozen):
    result: Name = argument(
        description="The id of a contact plan, an outage impact or an imaging plan.", names="plan"
    )
    note: str | None = argument(
        None, max_length=2000, description="For the next shift.", synonyms="note, because"
    )


@tool(GROUP, "Commit a plan", edits=True)
async def commit_plan(context: Context, args: CommitPlan) -> Outcome:
    """Commit a plan, and save the operations record. Later plans move as little as they can.

    Synonyms: commit, accept plan, approve plan, adopt plan, finalise plan, go with plan, freeze
        plan, freeze schedule, accept schedule, approve schedule, lock in plan, lock in schedule,
        publish plan, confirm plan, confirm schedule, official, go with schedule, finalise schedule
    Examples: Commit that plan
    """
    result = await context.results.get(args.result)
    if result.provenance.tool not in ("plan_contacts", "outage_impact", "plan_imaging"):
        raise InputError(
            f"{shortened(result.name)} is not a plan. Run plan_contacts or plan_imaging first."
        )
    planned = (await context.results.scenes(result, context.scene))[0]
    resolved: dict[str, Any] = result.provenance.resolved
    study = Study.of(planned, validated(Window, {n: resolved.get(n) for n in Window.model_fields}))
    if result.provenance.tool == "plan_imaging":
        as_of = parse_time(resolved["as_of"]) if resolved.get("as_of") else None
        return await commit_images(context, result, study, as_of, args.note or "")
    table = await context.results.table(result, "contacts", context.progress)
    scene, planned, outages = _with_its_outages(result, context.scene, planned, study.start_s)
    former = scene.plan and scene.plan.with_scope()
    rules = {
        n: getattr(planned.plan, n, None) if resolved.get(n) is None else resolved[n] for n in RULES
    }
    present_s, end_s = context.host.wall_s(), max(study.end_s, end_of(former))
    now_s = now_for(end_s, context.clock.timestamp(), present_s)
    past_until_s = min(study.start_s, now_s) - PAST_IN_SCENE_S

    own = _contacts_in(table, planned)
    others = _staying(study.on(scene), {contact.contact_id for contact in own})
    contacts, left_out = [*others, *own], 0
    # The first commit of a study, or one of a window that is over, asks nothing of anyone.
    if end_s > present_s or (former and now_s < study.end_s):
        told_s = parse_time(resolved["as_of"]).timestamp() if resolved.get("as_of") else now_s
        turnarounds_s = _turnarounds_s(scene, rules)
        contacts, left_out = without_overtaken(scene, contacts, told_s, now_s, turnarounds_s)
    contacts = [contact for contact in contacts if contact.end_s > past_until_s]
    staying = sum(not other.is_lost and other.end_s > past_until_s for other in others)
    is_stale = scene.replace(plan=None).hash != planned.replace(plan=None).hash
    rules |= _extent(study, former, past_until_s, is_added_to=bool(staying))
    plan = next_commit(scene, contacts, int(now_s), past_until_s, rules)
    inputs = plan_inputs(without_the_past(planned, past_until_s).replace(plan=plan))
    plan = plan.replace(inputs=[*inputs.items()])
    versions = (*former.replaced, *former.contacts) if former else ()
    over = [version for version in versions if version.end_s <= past_until_s]
    record = archived(context.record, scene, over, past_until_s)
    after = with_plan(without_the_past(scene, past_until_s), plan)

    commit, slots = plan.commits[-1], {(contact.contact_id, contact.slot) for contact in contacts}
    committed = sum((contact.contact_id, contact.slot) in slots for contact in own)
    counts = commit.model_dump(include={"new", "shifted", "cancelled"})
    changed = counted_changes(counts)
    sentences = [
        f"Committed {counted(committed, 'contact')}.",
        f"{staying:,} outside this plan stay committed." if staying else "",
        *(f"{outage}, and later plans keep to that." for outage in outages),
        f"Against the last commit: {changed}." if former else "",
        f"Left out: {counted(left_out, 'change')} that it is too late for, at {readable(now_s)}."
        if left_out
        else "",
    ]
    again = {n: v for n, v in result.provenance.arguments.items() if n != "as_of"}
    return Outcome(
        " ".join(filter(None, sentences)),
        {"committed": committed, "total": commit.contacts, "commit": plan.number, **counts}
        | {"left_out": left_out, "hash": commit.hash, "parent": commit.parent}
        | {"author": context.workbench.settings.author, "note": args.note or ""},
        warnings=[
            "The scene has changed since this plan was made. Plan again to see what still holds."
        ]
        if is_stale
        else [],
        offers=[Offer("Plan again", result.provenance.tool, again)]
        if is_stale
        else hand_over_offers(after, record, now_s),
        scene=after,
        record=record,
        deed=Deed("commit", f"Commit {plan.number}: {changed}.", args.note or "", commit),
    )


def hand_over_offers(scene: Scene, record: OperationsRecord, now_s: float) -> list[Offer]:
    """Return a hand-over for each provider that is owed one, or else one for all gateways."""
    owed = {
        name: owed for name, owed in owed_by_provider(scene, record, now_s).items() if owed.kinds
    }
    offers = [
        Offer(
            f"Hand over to {shortened(name, 30)}",
            "export_bookings",
            {"provider": name, "format": other.format, "changes_only": True},
        )
        for name, other in owed.items()
        if name
    ]
    return offers[:6] or [
        Offer("Hand over as CSV", "export_bookings", {"changes_only": True})
    ] * bool(owed)


def _contacts_in(table: Table, planned: Scene) -> list[CommittedContact]:
    """Read a plan's table of contacts as contacts to commit."""
    id_of = {label: gateway for gateway, label in planned.gateway_labels.items()}
    names = ("contact_id", "satellite_id", "gateway", "antenna", "band")
    cells = [table.column(name).cells() for name in names]
    times_s = [table.column(name).values.astype("int64").tolist() for name in ("start", "end")]
    fields = (*names, "start_s", "end_s")
    return [
        validated(
            CommittedContact, dict(zip(fields, row, strict=True)) | {"gateway": id_of[row[2]]}
        )
        for row in zip(*cells, *times_s, strict=True)
    ]


def _staying(study: Study, planned_ids: set[str]) -> list[CommittedContact]:
    """Return the committed contacts that the new plan does not decide, and the lost ones."""
    return [
        contact
        for contact in study.scene.committed.contacts
        if (contact.is_lost or not (study.covers(contact) or is_cancelled(study, contact)))
        and contact.contact_id not in planned_ids
    ]


def _turnarounds_s(scene: Scene, rules: dict[str, Any]) -> dict[str, float]:
    """Return setup plus teardown time by gateway id, from the rules or else the gateway's own."""
    return {
        gateway.id: sum(
            getattr(gateway, n) if rules[n] is None else rules[n] for n in ("setup_s", "teardown_s")
        )
        for gateway in scene.gateways
    }


def _with_its_outages(
    result: Result, live: Scene, planned: Scene, start_s: float
) -> tuple[Scene, Scene, list[str]]:
    """Return both scenes with the outages that an outage impact planned around, and the new ones.

    To commit the answer to "Svalbard is down tonight" is to say that it really is.
    """
    if result.provenance.tool != "outage_impact":
        return live, planned, []
    own = validated(
        OwnOutage, {n: result.provenance.resolved.get(n) for n in OwnOutage.model_fields}
    )
    supposed, before = own.applied_to(planned).mutations, live
    for mutation in supposed:
        if not isinstance(mutation, Outage) or not can_take(live, mutation):
            continue
        if mutation in planned.mutations:
            live = add_mutation(live, mutation)
        else:
            real = mutation.replace(start=mutation.start or from_unix(start_s))
            live, planned = add_outage(live, real), add_outage(planned, real)
    added = [
        m for m in (*live.outages, *live.mutations) if m not in (*before.outages, *before.mutations)
    ]
    return live, planned, [*map(live.describe, added)]


def _extent(
    study: Study, former: CommittedPlan | None, past_until_s: float, *, is_added_to: bool
) -> dict[str, Any]:
    """Return the span and the subjects of the new plan, with those of the part that stays."""
    start_s, end_s = math.ceil(study.start_s), math.floor(study.end_s)
    if former and (span := former.continued_at(start_s)):
        # Old contacts are dropped, so the start moves on too, by whole days.
        skipped_days = max(0, math.ceil((past_until_s - span[0]) / _DAY_S))
        start_s = span[0] + skipped_days * _DAY_S
    if former and is_added_to:
        end_s = max(end_s, former.end_s or 0, *(contact.end_s for contact in former.contacts))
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
    reason: str | None = argument(None, max_length=500, synonyms="because, reason")


@tool(GROUP, "Mark a contact", edits=True, listed_under="commit_plan")
async def mark_contact(context: Context, args: MarkContact) -> Outcome:
    """Mark a committed contact as flown, failed or refused by the provider.

    The next plan makes up for a failed or refused one, and does not book its pass again.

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

    def matching(contacts: Sequence[CommittedContact]) -> list[CommittedContact]:
        return [
            contact
            for contact in contacts
            if args.contact in (None, contact.contact_id)
            and number in (None, contact.satellite_id)
            and gateway in (None, contact.gateway)
            and (time_s is None or contact.start_s - _LEAD_S <= time_s < contact.end_s)
            and not contact.replaced_in
        ]

    found, record = matching(plan.contacts), context.record
    if is_archived := not found:
        span_s = (-math.inf, math.inf) if time_s is None else (time_s - _DAY_S, time_s + _DAY_S)
        found = matching(past_contacts(record, *span_s))
    if len(found) != 1:
        when = listed([contact.when for contact in found], 3)
        raise InputError(
            f"{len(found):,} committed contacts match: {when}. Give more of its satellite, gateway "
            "and time."
            if found
            else "No committed contact matches. For one in the past, give its date too."
        )
    marked = found[0].marked(args.status, plan.number, args.reason or "")
    contacts = [marked if contact is found[0] else contact for contact in plan.contacts]
    # A lock would hold a contact that no longer takes place.
    windows = [w for w in scene.windows if not marked.is_lost or w.contact_id != marked.contact_id]
    where = scene.gateway_labels.get(marked.gateway, marked.gateway)
    who = satellite_names(scene).get(marked.satellite_id, marked.satellite_id)
    text = f"Marked the contact of {who} at {where}, {marked.when}, as {args.status}."
    after = scene.replace(plan=plan.replace(contacts=contacts), windows=windows)
    is_to_cancel = args.status == "failed" and marked.start_s > context.now_s
    return Outcome(
        text + (" Its lock is released." if len(windows) < len(scene.windows) else ""),
        {"contact_id": marked.contact_id, "status": args.status, "reason": marked.reason},
        offers=hand_over_offers(after, record, context.now_s) if is_to_cancel else [],
        scene=None if is_archived else after,
        record=amended(record, {marked.contact_id: marked}) if is_archived else record,
        deed=Deed("mark", text, args.reason or ""),
    )


class DiscardPlan(Frozen):
    images: bool = argument(
        False,
        "The images",
        description="Discard the committed images, and keep the contacts.",
        synonyms="images, imaging",
    )


@tool(
    GROUP, "Discard the committed plan", edits=True, effect="destroys", listed_under="commit_plan"
)
async def discard_plan(context: Context, args: DiscardPlan) -> Outcome:
    """Remove the committed plan, so that the next plan starts afresh.

    Synonyms: discard plan, drop plan, uncommit, delete plan, scrap plan, throw plan, clear plan,
        discard schedule, drop schedule, scrap schedule, throw schedule, forget plan, remove
        committed, cancel plan
    Examples: Discard the committed plan
    """
    if args.images or (context.scene.images and not context.scene.plan):
        return discard_images(context)
    scene, plan, now_s = context.scene, committed_plan(context.scene), context.now_s
    ended = [
        contact
        if contact.start_s < now_s or contact.is_lost
        else cancelled(scene, contact, plan.number + 1, now_s)
        for contact in plan.contacts
    ]
    record = archived(context.record, scene, [*plan.replaced, *ended], -math.inf)
    after = scene.replace(plan=None)
    text = f"Discarded {counted(len(plan.booked), 'committed contact')}."
    offers = hand_over_offers(after, record, now_s)
    owed = " What was handed over stays booked until its cancellations are handed over too."
    return Outcome(
        text + owed * bool(offers),
        offers=offers,
        scene=after,
        record=record,
        deed=Deed("change", text),
    )
