"""The rules on clashes, and a schedule that books no contact that would break them."""

from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from subpoint.core.constants import Indices
from subpoint.core.intervals import without
from subpoint.core.progress import Progress
from subpoint.planning.model.network import Contact, Network
from subpoint.planning.model.options import Options

_BLOCK = 2000


class Occupancy:
    """A record of who is busy when, which finds clashes between contacts.

    A satellite talks to one antenna at a time. An antenna serves one satellite at a time, with its
    site's turnaround (tear-down and set-up) between them.
    """

    def __init__(self, turnaround_s: Sequence[int]) -> None:
        self.turnaround_s = turnaround_s
        self.on_antenna: dict[tuple[int, int], list[Contact]] = defaultdict(list)
        self.of_satellite: dict[int, list[Contact]] = defaultdict(list)

    def add(self, contact: Contact) -> None:
        insort(self.on_antenna[contact.site, contact.antenna], contact)
        insort(self.of_satellite[contact.satellite], contact)

    def remove(self, contact: Contact) -> None:
        for own in (
            self.on_antenna[contact.site, contact.antenna],
            self.of_satellite[contact.satellite],
        ):
            del own[bisect_left(own, contact)]

    def on_satellite_during(self, contact: Contact) -> list[Contact]:
        return _overlapping(self.of_satellite[contact.satellite], contact.start_s, contact.end_s)

    def on_antenna_during(self, contact: Contact, antenna: int) -> list[Contact]:
        margin_s = self.turnaround_s[contact.site]
        own = self.on_antenna[contact.site, antenna]
        return _overlapping(own, contact.start_s - margin_s, contact.end_s + margin_s)


class Schedule(Occupancy):
    """Contacts that keep the rules of `Occupancy` and each radio's transmit time in an orbit."""

    def __init__(self, network: Network, contacts: Iterable[Contact] = ()) -> None:
        super().__init__(network.turnaround_s)
        self.network = network
        self._sent_s = network.sent_outside_s.copy()
        self.exchange((), contacts)

    @classmethod
    def holding(cls, options: Options) -> "Schedule":
        return cls(options.network, (contact for contact in options.existing if contact.held))

    @property
    def contacts(self) -> list[Contact]:
        return sorted(contact for own in self.of_satellite.values() for contact in own)

    def add(self, contact: Contact) -> None:
        super().add(contact)
        self._count(contact, 1)

    def remove(self, contact: Contact) -> None:
        super().remove(contact)
        self._count(contact, -1)

    def exchange(self, old: Iterable[Contact], new: Iterable[Contact]) -> None:
        """Replace old contacts by new ones, without checking the rules."""
        for contact in old:
            self.remove(contact)
        for contact in new:
            self.add(contact)

    def book_first(self, choices: Iterable[Contact]) -> Contact | None:
        return next(filter(None, map(self.book, choices)), None)

    def _count(self, contact: Contact, sign: int) -> None:
        """Add a contact to its radio's transmit time by orbit, or with a sign of -1 remove it."""
        link = self.network.links[contact.link]
        if link.budget_s:
            for orbit, seconds in self.network.by_orbit(contact.satellite, *contact[:2]):
                self._sent_s[contact.satellite, link.band, orbit] += sign * seconds

    def affordable_end_s(self, contact: Contact) -> int:
        """Return the latest end that keeps a contact within its radio's transmit time."""
        link, end_s = self.network.links[contact.link], contact.start_s
        if not link.budget_s:
            return contact.end_s
        for orbit, seconds in self.network.by_orbit(contact.satellite, *contact[:2]):
            left_s = link.budget_s - self._sent_s[contact.satellite, link.band, orbit]
            if left_s < seconds:
                return end_s + max(0, left_s)
            end_s += seconds
        return end_s

    def free_antenna(self, contact: Contact, antennas: Sequence[int]) -> int:
        """Return the first of these antennas on which the contact fits, or 0 if there is none."""
        for antenna in antennas:
            if not self.on_antenna_during(contact, antenna):
                is_free = not self.on_satellite_during(contact)
                return antenna if is_free and self.affordable_end_s(contact) == contact.end_s else 0
        return 0

    def book(self, contact: Contact, antennas: Sequence[int] = ()) -> Contact | None:
        """Book a contact on its own antenna or the first free one.

        Return None if it fits nowhere.
        """
        antenna = self.free_antenna(
            contact, (contact.antenna, *antennas) if contact.antenna else antennas
        )
        if not antenna:
            return None
        booked = contact if antenna == contact.antenna else contact._replace(antenna=antenna)
        self.add(booked)
        return booked

    def free_parts(self, contact: Contact, antenna: int) -> list[tuple[int, int]]:
        """List the parts of a contact, long enough to book, with satellite and antenna free."""
        margin_s = self.turnaround_s[contact.site]
        holes = [
            (c.start_s - margin_s, c.end_s + margin_s)
            for c in self.on_antenna_during(contact, antenna)
        ]
        holes += [other[:2] for other in self.on_satellite_during(contact)]
        parts = without([contact[:2]], sorted(holes))
        return [(a, b) for a, b in parts if b - a >= self.network.min_contact_s]

    async def book_in_turn(
        self, options: Options, rows: NDArray[Any], progress: Progress
    ) -> "Schedule":
        """Book each of these options that still fits. Held ones must be booked already."""
        rows = rows[~options.is_held[rows]]
        for first in range(0, len(rows), _BLOCK):
            for contact, antennas in options.contacts(rows[first : first + _BLOCK]):
                self.book(contact, antennas)
            await progress.advance(first / len(rows))
        return self


def assign_antennas(options: Options, rows: NDArray[Any]) -> Schedule:
    """Give each option the first free antenna in order of start, as in interval colouring.

    An existing contact keeps its own, and new ones avoid the antennas that those will need.
    """
    rows = rows[~options.is_held[rows]]
    chosen = list(options.contacts(rows[np.argsort(options.start_s[rows], kind="stable")]))
    schedule = Schedule.holding(options)
    preferred = Occupancy(options.network.turnaround_s)
    for contact, antennas in chosen:
        if contact.antenna and len(antennas) > 1:
            preferred.add(contact)
    for contact, antennas in chosen:
        if len(antennas) > 1 and options.existing:
            wanted = {n: len(preferred.on_antenna_during(contact, n)) for n in antennas}
            antennas = tuple(sorted(antennas, key=wanted.__getitem__))
        schedule.book(contact, antennas)
    return schedule


def with_antennas(options: Options, rows: Indices) -> list[Contact]:
    """Turn options that keep every rule together into contacts, each with its antenna."""
    is_alone = (options.capacity[rows] == 1) & ~options.is_held[rows]
    contacts = [
        contact if contact.antenna else contact._replace(antenna=antennas[0])
        for contact, antennas in options.contacts(rows[is_alone])
    ]
    pooled = rows[options.capacity[rows] > 1]
    if options.is_held[pooled].all():
        return sorted([*contacts, *(contact for contact in options.existing if contact.held)])
    return sorted([*contacts, *assign_antennas(options, pooled).contacts])


def _overlapping(contacts: list[Contact], start_s: int, end_s: int) -> list[Contact]:
    """Return the contacts that overlap a span. They must be in order and apart."""
    last = first = bisect_left(contacts, (end_s,))
    while first and contacts[first - 1].end_s > start_s:
        first -= 1
    return contacts[first:last]
