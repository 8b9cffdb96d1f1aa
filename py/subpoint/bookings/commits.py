"""A committed plan's history: each commit's contacts, and the changes between any two."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from subpoint.bookings.names import booked_gateways
from subpoint.bookings.record import BookingChange, ChangeKind, short_hash
from subpoint.core.errors import InputError
from subpoint.core.values import validated
from subpoint.scene.billing import fee_to_cancel, is_fee_waived
from subpoint.scene.bookings import AntennaWindow, Commit, CommittedContact, CommittedPlan
from subpoint.scene.scene import Scene

PAST_IN_SCENE_S = 7 * 86_400
"""Plans look back this far. Older contacts move from the scene to the record's archive."""
_COMMITS_IN_SCENE = 60
_MARKS = {"status", "was_lost", "reason", "marked_in"}


def committed_plan(scene: Scene) -> CommittedPlan:
    if not scene.plan:
        raise InputError("No plan is committed.")
    return scene.plan


def contacts_of(plan: CommittedPlan, number: int) -> dict[str, CommittedContact]:
    """Return a commit's contacts by id. Commit 0 stands for the time before the first."""
    if not 0 <= number <= plan.number:
        raise InputError(f"There is no commit {number}. The latest is {plan.number}.")
    return {
        contact.contact_id: contact
        for contact in plan.versions
        if contact.commit <= number < (contact.replaced_in or number + 1)
    }


def changes_between(plan: CommittedPlan, first: int, second: int) -> list[BookingChange]:
    """Return what became of each contact between two commits, in order of time."""
    old, changes = contacts_of(plan, first), []
    for contact in contacts_of(plan, second).values():
        changes.append(change_to(contact, old.pop(contact.contact_id, None)))
    return in_order([*changes, *map(cancellation_of, old.values())])


def change_to(contact: CommittedContact, before: CommittedContact | None) -> BookingChange:
    kind = _kind(before, contact)
    former = before if kind == "shifted" else None
    return BookingChange(kind=kind, contact=contact, before=former, sequence=contact.sequence)


def cancellation_of(contact: CommittedContact) -> BookingChange:
    return BookingChange(kind="cancelled", contact=contact, sequence=contact.sequence + 1)


def in_order(changes: list[BookingChange]) -> list[BookingChange]:
    return sorted(changes, key=lambda change: (change.contact.start_s, change.contact.contact_id))


def _kind(before: CommittedContact | None, contact: CommittedContact) -> ChangeKind:
    return "new" if before is None else "kept" if before.slot == contact.slot else "shifted"


def next_sequence(plan: CommittedPlan) -> dict[str, int]:
    """Return by contact id the calendar sequence of its next change. Any other id takes 0."""
    # A cancellation has taken one number already.
    gone = {contact.contact_id: contact.sequence + 2 for contact in plan.replaced}
    return gone | {contact.contact_id: contact.sequence + 1 for contact in plan.contacts}


def cancelled(
    scene: Scene, contact: CommittedContact, number: int, time_s: float
) -> CommittedContact:
    """Return the contact as a commit cancels it. An outage that spares the fee may not last."""
    where = contact.gateway, contact.antenna, contact.span_s
    return contact.replace(
        replaced_in=number,
        is_fee_waived=is_fee_waived(scene, *where),
        fee=fee_to_cancel(scene, *where, time_s),
    )


def next_commit(
    scene: Scene,
    contacts: Sequence[CommittedContact],
    time_s: int,
    past_until_s: float,
    fields: dict[str, Any],
) -> CommittedPlan:
    """Return the plan that holds these contacts, and none that ended by `past_until_s`.

    Any later contact that the scene's plan had, and that is not among them, is cancelled.
    """
    plan = scene.committed
    number, sequences = plan.number + 1 if scene.plan else 1, next_sequence(plan)
    former = {
        contact.contact_id: contact for contact in plan.contacts if contact.end_s > past_until_s
    }
    replaced = [contact for contact in plan.replaced if contact.end_s > past_until_s]
    confirmed = {(w.contact_id, w.start_s, w.end_s) for w in scene.windows if w.kind == "booked"}
    held, counts = [], Counter[str]()
    for contact in contacts:
        before = former.pop(contact.contact_id, None)
        counts[kind := _kind(before, contact)] += 1
        if before and kind == "kept":
            held.append(before)
            continue
        sequence = sequences.get(contact.contact_id, 0)
        marks = before.model_dump(include=_MARKS) if before else {}
        # A contact that takes the times which its provider confirmed is still that booking.
        is_confirmed = (contact.contact_id, *contact.span_s) in confirmed
        if before and (is_confirmed or before.slot[:3] == contact.slot[:3]):
            marks["provider_id"] = before.provider_id
        held.append(contact.replace(commit=number, sequence=sequence, **marks))
        replaced += [before.replace(replaced_in=number)] if before else []
    replaced += [cancelled(scene, contact, number, time_s) for contact in former.values()]
    held.sort(key=lambda contact: (contact.start_s, contact.contact_id))
    commit = Commit(
        number=number,
        time_s=time_s,
        hash=short_hash(plan.head, number, time_s, [(c.contact_id, c.slot) for c in held]),
        parent=plan.head,
        contacts=sum(not contact.is_lost for contact in held),
        new=counts["new"],
        shifted=counts["shifted"],
        cancelled=len(former),
    )
    used = {contact.gateway for contact in (*held, *replaced)}
    history = {
        "contacts": held,
        "replaced": replaced,
        "commits": [*plan.commits, commit][-_COMMITS_IN_SCENE:],
        "gateways": [gateway for gateway in booked_gateways(scene).values() if gateway.id in used],
        "series": plan.series if scene.plan else commit.hash,
    }
    return validated(CommittedPlan, fields | history)


def without_the_past(scene: Scene, until_s: float) -> Scene:
    """Return the scene without the windows and real outages that were over by then."""
    # Were a gateway's last offer to go, all of its time would be free.
    last_offers = set({w.gateway: w for w in scene.windows if w.kind == "offered"}.values())
    windows = [own for own in scene.windows if own.end_s > until_s or own in last_offers]
    return scene.replace(windows=windows, outages=scene.outages_during(until_s))


def with_plan(scene: Scene, plan: CommittedPlan) -> Scene:
    """Return the scene with its next commit, and without the confirmations that it gives up.

    One that stayed would hold its contact again, after the provider has cancelled it.
    """
    standing = {contact.contact_id: contact for contact in plan.contacts}
    given_up = {
        contact.contact_id for contact in plan.replaced if contact.replaced_in == plan.number
    }

    def stands(window: AntennaWindow) -> bool:
        contact = standing.get(window.contact_id)
        return window.contact_id not in given_up or bool(contact and contact.is_near(window))

    windows = [window for window in scene.windows if window.kind != "booked" or stands(window)]
    return scene.replace(plan=plan, windows=windows)
