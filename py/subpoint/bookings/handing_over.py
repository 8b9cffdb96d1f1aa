"""Which changes go into one file for a provider, and how the record notes it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from subpoint.bookings.commits import cancellation_of, change_to, changes_between, in_order
from subpoint.bookings.names import gateway_ids_of
from subpoint.bookings.owed import Book, book_of, completed, held_in, is_same, owed, within_limits
from subpoint.bookings.record import (
    BookingChange,
    FileFormat,
    HandOver,
    OperationsRecord,
    channel_of,
)
from subpoint.scene.bookings import CommittedPlan
from subpoint.scene.lookup import folded
from subpoint.scene.scene import Scene


class Chosen(NamedTuple):
    changes: list[BookingChange]
    held_back: int = 0
    """The provider's limits keep this many changes out of the file."""


@dataclass(frozen=True)
class Recipient:
    """One provider, or all, as the reader of one kind of file."""

    scene: Scene
    record: OperationsRecord
    provider: str | None
    format: FileFormat
    now_s: float

    @property
    def plan(self) -> CommittedPlan:
        return self.scene.committed

    @cached_property
    def book(self) -> Book:
        return book_of(self.record.hand_overs, channel_of(self.format))

    def own(self, changes: Iterable[BookingChange]) -> list[BookingChange]:
        ids = gateway_ids_of(self.scene, self.record, self.provider)
        return [change for change in changes if change.contact.gateway in ids]

    @cached_property
    def owed(self) -> list[BookingChange]:
        return self.own(owed(self.scene, self.book, channel_of(self.format), self.now_s))

    def whole(self) -> Chosen:
        """Return every contact to come. A calendar also has the past, and what was cancelled."""
        if self.format == "ics":
            gone = {contact.contact_id: cancellation_of(contact) for contact in self.plan.replaced}
            gone |= {change.contact.contact_id: change for change in self.owed}
            every = gone | {
                contact.contact_id: change_to(contact, None) for contact in self.plan.contacts
            }
            for name, change in every.items():
                if change.contact.is_lost:
                    every[name] = cancellation_of(change.contact).replace(sequence=change.sequence)
            return self._chosen([*every.values()])
        coming = {
            c.contact_id: change_to(c, None) for c in self.plan.booked if c.start_s >= self.now_s
        }
        # A table of the whole plan has no place for a cancellation, which therefore stays owed.
        if self.format in ("aws", "ccsds"):
            coming |= {change.contact.contact_id: change for change in self.owed if change.former}
        return self._chosen([*coming.values()])

    def since(self, commit: int) -> Chosen:
        """Return the changes since a commit, whatever was handed over."""
        changes = changes_between(self.plan, commit, self.plan.number)
        is_calendar = self.format == "ics"
        wanted = [
            change
            for change in changes
            if change.kind != "kept" and not change.contact.is_lost
            if is_calendar or (change.former or change.contact).start_s >= self.now_s
            if self.format != "aws"
            or not change.before
            or not is_same(change.before, change.contact, "aws")
        ]
        lost = [change for change in self.owed if change.contact.is_lost]
        return self._chosen([*wanted, *lost])

    def changes(self) -> Chosen:
        return self._chosen(self.owed)

    def _chosen(self, changes: list[BookingChange]) -> Chosen:
        """Keep this provider's changes that its limits allow now, with their fees."""
        wanted = completed(self.scene, self.book, in_order(self.own(changes)), self.now_s)
        if self.format == "ics":
            return Chosen(wanted)
        accepted = within_limits(self.scene, self.book, wanted, self.now_s)
        return Chosen(accepted, len(wanted) - len(accepted))

    def last_changes(self) -> HandOver | None:
        """Return this provider's last file of changes, if no commit has come since."""
        for hand_over in reversed(self.record.hand_overs):
            reader = hand_over.provider
            is_theirs = reader is None or folded(reader) == folded(self.provider or "")
            is_file = hand_over.reaches(channel_of(self.format)) and hand_over.format != "list"
            if not (is_theirs and is_file):
                continue
            commit = hand_over.commit, hand_over.commit_hash
            if hand_over.is_whole or commit != (self.plan.number, self.plan.head):
                return None
            if self.own(hand_over.changes):
                return hand_over
        return None

    def is_news(self, change: BookingChange) -> bool:
        """Return whether a change differs from what this recipient already holds."""
        held = held_in(self.book, change.contact.contact_id)
        if change.kind == "cancelled":
            return held is not None
        return not held or not is_same(held, change.contact, channel_of(self.format))

    def restated(self, changes: list[BookingChange]) -> list[BookingChange]:
        """Return the changes with the other contacts of their span, for a file that replaces it."""
        start_s, end_s = span_of(changes, self.now_s)
        named = {change.contact.contact_id for change in changes}
        others = [
            change_to(contact, contact)
            for contact in self.plan.booked
            if start_s <= contact.start_s < end_s and contact.contact_id not in named
        ]
        return in_order([*changes, *self.own(others)])


def span_of(changes: Iterable[BookingChange], now_s: float) -> tuple[int, int]:
    """Return the span that the changes touch. Kept contacts do not widen it."""
    moved = [change for change in changes if change.kind != "kept"]
    touched = [
        contact for change in moved for contact in (change.contact, change.before) if contact
    ]
    return (
        min((contact.start_s for contact in touched), default=int(now_s)),
        max((contact.end_s for contact in touched), default=int(now_s)),
    )
