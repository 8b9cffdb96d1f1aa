"""Improves a `least_cost` plan by coordinate descent, in which each need chooses again in turn.

A need gives up its contacts and takes the cheapest cover among the passes that are then free. It
keeps the old contacts unless that is better, so the plan never gets worse.
"""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np

from subpoint.core.arrays import exact_sum, int64s
from subpoint.core.constants import Floats, Indices
from subpoint.core.progress import Progress
from subpoint.planning.model.network import Contact, ContactColumns
from subpoint.planning.model.options import Options
from subpoint.planning.model.schedule import Schedule
from subpoint.planning.solvers.covers import cheapest_cover

_MOST_SWEEPS = 3

_Offer = tuple[Contact, tuple[int, ...]]
"""A contact, with the antennas that could take it."""


class CoordinateDescent:
    def __init__(
        self,
        schedule: Schedule,
        need_s: Floats,
        contacts_for: Callable[[Schedule, int], list[Contact]],
        price: Callable[[Contact], float],
    ) -> None:
        """Take the schedule to change, each need's size and contacts, and a contact's price."""
        self._schedule, self._need_s, self._bill = schedule, need_s, schedule.network.bill
        self._contacts_for, self._price = contacts_for, price
        self._commitment_at = {
            site: n
            for n, commitment in enumerate(self._bill.commitments)
            for site in commitment.sites
        }
        booked = ContactColumns.of(schedule.contacts)
        self._unused_s = self._bill.unused_s(booked.site, booked.seconds)

    async def improve(
        self, options: Options, needs: Mapping[int, Indices], progress: Progress
    ) -> None:
        """Sweep over the needs, which come with their options' rows, until nothing changes."""
        schedule, usage = self._schedule, _Usage(options, self._schedule)
        for sweep in range(_MOST_SWEEPS):
            has_changed = False
            for done, (need, rows) in enumerate(needs.items()):
                own = self._contacts_for(schedule, need)
                old = [contact for contact in own if not contact.held]
                wanted_s = self._need_s[need] - sum(c.end_s - c.start_s for c in own if c.held)
                self._count(old, -1, usage)
                offers = options.contacts(usage.with_room(rows))
                free = [offer for offer in offers if schedule.free_antenna(*offer)]
                new = self._best(old, free, wanted_s)
                self._count(new, 1, usage)
                has_changed |= sorted(new) != old
                await progress.advance((sweep + done / len(needs)) / _MOST_SWEEPS)
            if not has_changed:
                break

    def _count(self, contacts: list[Contact], sign: int, usage: "_Usage") -> None:
        """Book contacts, or with a negative sign give them up."""
        self._schedule.exchange(*(((), contacts) if sign > 0 else (contacts, ())))
        self._unused_s = self._left_after(contacts, sign)
        usage.add(contacts, sign)

    def _best(self, old: list[Contact], free: list[_Offer], wanted_s: float) -> list[Contact]:
        """Return a need's old contacts, or a new cover with less shortfall or else less cost."""
        best, merit = old, partial(self._shortfall_and_cost, wanted_s=wanted_s)
        for prepaid_s in ([], self._unused_s) if any(s > 0 for s in self._unused_s) else ([],):
            new = self._cover(free, int(wanted_s), prepaid_s)
            self._schedule.exchange(new, ())
            best = min(best, new, key=merit)
        return best

    def _cover(self, free: list[_Offer], wanted_s: int, prepaid_s: list[float]) -> list[Contact]:
        """Book one need's cheapest cover. A commitment's `prepaid_s` are all but free."""
        if wanted_s <= 0:
            return []
        schedule, offers = self._schedule, [contact for contact, _ in free]
        prices = [self._price(offer) for offer in offers]
        for at, other in enumerate(offers if prepaid_s else ()):
            if (n := self._commitment_at.get(other.site)) is not None and prepaid_s[n] > 0:
                billed_s = min(prepaid_s[n], self._billed_s(other))
                prices[at] -= 0.999 * self._bill.commitments[n].price_per_s * billed_s
        spans_s = int64s([c.start_s for c in offers]), int64s([c.end_s for c in offers])
        cover = cheapest_cover(*spans_s, np.array(prices), wanted_s)[0]
        new = [booked for n in cover if (booked := schedule.book(*free[n]))]
        # Two of a cover may still clash, over a turnaround or a radio's time.
        for offer in sorted(free, key=lambda offer: offer[0].start_s - offer[0].end_s):
            if sum(c.end_s - c.start_s for c in new) >= wanted_s:
                break
            new += filter(None, [schedule.book(*offer)])
        return new

    def _left_after(self, contacts: list[Contact], sign: int) -> list[float]:
        """Return each commitment's unused seconds once these contacts are booked, or given up."""
        left_s = list(self._unused_s)
        for contact in contacts:
            if (n := self._commitment_at.get(contact.site)) is not None:
                left_s[n] -= sign * self._billed_s(contact)
        return left_s

    def _billed_s(self, contact: Contact) -> float:
        return self._bill.billed_s(contact.site, contact.end_s - contact.start_s)

    def _shortfall_and_cost(self, contacts: list[Contact], wanted_s: float) -> tuple[float, float]:
        """Return the seconds still wanted, and the price of the contacts and unused commitments."""
        met_s = sum(contact.end_s - contact.start_s for contact in contacts)
        left = zip(self._bill.commitments, self._left_after(contacts, 1), strict=True)
        unused = (commitment.price_per_s * max(0, left_s) for commitment, left_s in left)
        return max(0, wanted_s - met_s), exact_sum([*map(self._price, contacts), *unused])


class _Usage:
    """Counts of each site's antennas in use, by the minute, which rule most options out quickly."""

    def __init__(self, options: Options, schedule: Schedule) -> None:
        network = options.network
        self._start_s = network.start_s
        self._minutes = (network.end_s - network.start_s) // 60 + 1
        self._used = np.zeros(len(network.site_of) * self._minutes, np.int16)
        antennas = np.array([gateway.antennas for gateway in network.scope.gateways])
        self._antennas = antennas[options.site]
        # An option is tried at its first and its last whole minute, if it has any.
        first = -((self._start_s - options.start_s) // 60)
        last = (options.end_s - 1 - self._start_s) // 60
        self._is_untried = (first > last) | (first < 0) | (last >= self._minutes)
        minutes = np.stack([first, last]).clip(0, self._minutes - 1)
        self._places = (int64s(options.site) * self._minutes + minutes).astype(np.intp)
        self.add(schedule.contacts, 1)

    def add(self, contacts: list[Contact], sign: int) -> None:
        """Count contacts into the minutes that they occupy, or with a sign of -1 take them out."""
        for contact in contacts:
            first = max(0, -((self._start_s - contact.start_s) // 60))
            end = min(self._minutes, max(0, (contact.end_s - 1 - self._start_s) // 60 + 1))
            offset = contact.site * self._minutes
            self._used[offset + first : offset + end] += sign

    def with_room(self, rows: Indices) -> Indices:
        """Return the options among these that do not surely find every antenna in use."""
        used = self._used[self._places[:, rows]]
        has_room = np.maximum(used[0], used[1]) < self._antennas[rows]
        return rows.compress(has_room | self._is_untried[rows])
