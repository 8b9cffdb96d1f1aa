"""What each provider has been handed, and what it is still owed."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from subpoint.bookings.commits import cancellation_of, change_to, changes_between, in_order
from subpoint.bookings.names import booked_gateways, providers_of
from subpoint.bookings.record import (
    BookingChange,
    Channel,
    Deed,
    FileFormat,
    HandOver,
    OperationsRecord,
    channel_of,
    short_hash,
)
from subpoint.core.wording import listed
from subpoint.scene.billing import account_of, fee_to_cancel
from subpoint.scene.bookings import CommittedContact
from subpoint.scene.lookup import folded
from subpoint.scene.provider_limits import NO_LIMITS, is_aws, limits_of
from subpoint.scene.scene import Scene

Book = dict[str, BookingChange]
"""A book maps each contact's id to the last thing that a provider was told of it."""


class Owed(NamedTuple):
    format: FileFormat
    kinds: Counter[str]


def book_of(hand_overs: Iterable[HandOver], channel: Channel) -> Book:
    """Return the last thing that these hand-overs told a reader about each contact."""
    ordered = sorted(hand_overs, key=lambda hand_over: hand_over.number)
    told = [hand_over.changes for hand_over in ordered if hand_over.reaches(channel)]
    return {change.contact.contact_id: change for changes in told for change in changes}


def held_in(book: Book, contact_id: str) -> CommittedContact | None:
    """Return the contact that a provider holds under this id, unless it was cancelled."""
    last = book.get(contact_id)
    return last.contact if last and last.kind != "cancelled" else None


def is_same(first: CommittedContact, second: CommittedContact, channel: Channel) -> bool:
    """Return whether two contacts are one booking. To AWS, their antennas do not count."""
    return first.slot[:3] == second.slot[:3] if channel == "aws" else first.slot == second.slot


def adopted(scene: Scene) -> OperationsRecord:
    """Return the record of a scene that comes without one, such as from an earlier release.

    Its plan is taken to have been handed over: the last commit's changes, and all before them.
    """
    record, plan = OperationsRecord(), scene.plan
    if not plan:
        return record
    time_s = plan.commits[-1].time_s if plan.commits else 0
    for first, second in ((0, plan.number - 1), (plan.number - 1, plan.number)):
        changes = [
            change for change in changes_between(plan, first, second) if change.kind != "kept"
        ]
        if changes:
            hand_over = HandOver(
                number=record.last_hand_over + 1,
                format="assumed",
                commit=second,
                commit_hash=plan.head,
                time_s=time_s,
                wall_s=0,
                changes=tuple(changes),
            )
            record = record.with_hand_over(hand_over)
    first_event = Deed("change", f"The record begins at commit {plan.number}.")
    return record.after(first_event, short_hash(plan.model_dump_json()), time_s, 0)


def owed(scene: Scene, book: Book, channel: Channel, now_s: float) -> list[BookingChange]:
    """Return the changes that would make a book agree with the plan, in order of time.

    A provider is asked nothing about a contact that has begun. A calendar hears of those too.
    """
    plan = scene.committed
    is_calendar = channel == "ics"
    confirmed = {w.contact_id: w for w in scene.windows if w.kind == "booked" and not is_calendar}
    changes = []
    for contact in plan.contacts:
        held, window = held_in(book, contact.contact_id), confirmed.get(contact.contact_id)
        is_open = held and (is_calendar or held.start_s >= now_s)
        if contact.is_lost:
            # A provider need not hear of what it has refused itself.
            if held and is_open and (is_calendar or contact.status == "failed"):
                changes.append(cancellation_of(held.replace(status=contact.status)))
        elif window and window.is_near(contact):
            continue
        elif not held:
            changes += [change_to(contact, None)] if contact.start_s >= now_s else []
        elif is_open and not is_same(held, contact, channel):
            is_coming = is_calendar or contact.start_s >= now_s
            changes.append(change_to(contact, held) if is_coming else cancellation_of(held))
    standing = {contact.contact_id for contact in plan.contacts}
    ended = {contact.contact_id for contact in plan.replaced} if is_calendar else set()
    changes += [
        cancellation_of(held)
        for name in book.keys() - standing
        if (held := held_in(book, name)) and (held.start_s >= now_s or name in ended)
    ]
    return completed(scene, book, in_order(changes), now_s)


def completed(
    scene: Scene, book: Book, changes: Iterable[BookingChange], now_s: float
) -> list[BookingChange]:
    """Return the changes with their fees, and with sequences above any that was handed over."""
    last_versions = {contact.contact_id: contact for contact in scene.committed.replaced}
    done = []
    for change in changes:
        contact, told = change.contact, book.get(change.contact.contact_id)
        last, sequence, fee = last_versions.get(contact.contact_id), change.sequence, 0.0
        if told:
            is_news = (told.kind == "cancelled") != (change.kind == "cancelled")
            sequence = max(sequence, told.sequence + (is_news or told.contact.slot != contact.slot))
        if change.kind == "cancelled" and not (last and last.is_fee_waived):
            fee = fee_to_cancel(scene, contact.gateway, contact.antenna, contact.span_s, now_s)
        is_complete = (sequence, fee) == (change.sequence, change.fee)
        done.append(change if is_complete else change.replace(sequence=sequence, fee=fee))
    return done


def within_limits(
    scene: Scene, book: Book, changes: Sequence[BookingChange], now_s: float
) -> list[BookingChange]:
    """Return the changes that their providers would accept now. The others stay owed."""
    limited = {
        g.id: (account_of(g), limits_of(g)) for g in scene.gateways if limits_of(g) != NO_LIMITS
    }
    refused = {c.contact_id for c in scene.committed.contacts if c.status == "refused"}
    count, booked_s = Counter[tuple[str, str]](), Counter[tuple[str, str]]()

    def tally(contact: CommittedContact | None, sign: int) -> None:
        if contact and contact.gateway in limited and contact.end_s > now_s:
            count[limited[contact.gateway][0]] += sign
            booked_s[limited[contact.gateway][0]] += sign * (contact.end_s - contact.start_s)

    for name in book.keys() - refused:
        tally(held_in(book, name), 1)
    accepted = []
    # Cancellations and shifts go first, since they make room.
    for change in sorted(
        changes, key=lambda change: (change.kind != "cancelled", not change.former)
    ):
        contact, held = change.contact, held_in(book, change.contact.contact_id)
        if contact.gateway not in limited:
            accepted.append(change)
            continue
        account, limits = limited[contact.gateway]
        if change.former and change.former.start_s < now_s + limits.cancel_until_s:
            continue
        wanted = None if change.kind == "cancelled" else contact
        tally(held, -1)
        tally(wanted, 1)
        is_within_limits = (
            count[account] <= limits.contacts
            and booked_s[account] <= limits.booked_s
            and contact.end_s - contact.start_s <= limits.contact_s
            and contact.end_s <= now_s + limits.ahead_s
        )
        if not wanted or (held and held.span_s == contact.span_s) or is_within_limits:
            accepted.append(change)
        else:
            tally(wanted, -1)
            tally(held, 1)
    return in_order(accepted)


def with_providers_ids(scene: Scene, changes: Iterable[BookingChange]) -> Iterator[BookingChange]:
    """Yield the changes with the ids that providers' lists have given their contacts since."""
    known = [contact for contact in scene.committed.versions if contact.provider_id]
    ids = {(contact.contact_id, contact.span_s): contact.provider_id for contact in known}

    def with_id(contact: CommittedContact) -> CommittedContact:
        found = ids.get((contact.contact_id, contact.span_s))
        return contact.replace(provider_id=found) if found else contact

    for change in changes:
        before = change.before and with_id(change.before)
        yield change.replace(contact=with_id(change.contact), before=before) if ids else change


def with_list(
    record: OperationsRecord, before: Scene, after: Scene, now_s: float, wall_s: float
) -> OperationsRecord:
    """Return the record with what a provider's list says that it holds. The list made `after`."""
    if not (before.plan and after.plan):
        return record
    old = {contact.contact_id: contact for contact in before.plan.contacts}
    seen = set(before.windows)
    confirmed = {w.contact_id: w for w in after.windows if w.kind == "booked" and w not in seen}
    changes = []
    for contact in after.plan.contacts:
        if contact.is_lost and not old[contact.contact_id].is_lost:
            changes.append(cancellation_of(contact))
        elif window := confirmed.get(contact.contact_id):
            changes.append(
                change_to(contact.replace(start_s=window.start_s, end_s=window.end_s), None)
            )
    if not changes:
        return record
    number, commit = record.last_hand_over + 1, after.plan.number
    listing = HandOver(
        number=number,
        format="list",
        commit=commit,
        time_s=int(now_s),
        wall_s=wall_s,
        changes=tuple(changes),
    )
    return record.with_hand_over(listing)


def owed_by_provider(scene: Scene, record: OperationsRecord, now_s: float) -> dict[str, Owed]:
    """Return what each provider is owed in the kind of file that it last had.

    Gateways without a provider are under "".
    """
    gateways = booked_gateways(scene, record)
    spellings = providers_of(scene, record) | {"": ""}

    def provider(change: BookingChange) -> str:
        gateway = gateways.get(change.contact.gateway)
        return spellings[folded(gateway.provider if gateway else "")]

    formats: dict[str, FileFormat] = {}
    for hand_over in record.hand_overs:
        if hand_over.is_sent and hand_over.format not in ("list", "assumed", "ics"):
            for name in {*map(provider, hand_over.changes)}:
                if formats.get(name) != "aws":
                    formats[name] = hand_over.format
    channels: tuple[Channel, ...] = ("schedule", "aws")
    due = {c: owed(scene, book_of(record.hand_overs, c), c, now_s) for c in channels}
    used = {provider(change_to(c, None)) for c in scene.committed.contacts}
    found = {}
    for name in sorted({*used, *(provider(change) for own in due.values() for change in own)}):
        format = formats.get(name, "aws" if is_aws(name) else "csv")
        kinds = Counter[str](c.kind for c in due[channel_of(format)] if provider(c) == name)
        if kinds or name in used:
            found[name] = Owed(format, kinds)
    return found


def changes_text(kinds: Mapping[str, int]) -> str:
    """Spell counts of changes by kind, as in "2 new and 1 cancelled", or return "nothing"."""
    named = [
        f"{kinds[kind]:,} {kind}" for kind in ("new", "shifted", "cancelled") if kinds.get(kind)
    ]
    return listed(named) or "nothing"
