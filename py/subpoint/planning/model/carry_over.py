"""Contacts that exist before a plan is made: locks, bookings, and the plan that it replaces."""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from subpoint.core.arrays import int64s, ranges
from subpoint.core.constants import Indices, Int64s
from subpoint.core.errors import InputError
from subpoint.core.times import readable
from subpoint.planning.model.network import Contact, Network
from subpoint.planning.model.problem import Problem
from subpoint.planning.model.schedule import Schedule
from subpoint.scene.bookings import AntennaWindow

# A pass that has moved by more than this counts as a different pass.
_SAME_PASS_S = 1200

_Offer = tuple[Contact, tuple[int, ...]]


class PriorContact(NamedTuple):
    """A contact of an earlier plan, by ids, since its satellite or gateway may be gone."""

    start_s: int
    end_s: int
    satellite_id: int
    gateway: str
    antenna: int
    band: str
    id: str


def contact_id(satellite_id: int, gateway: str, start_s: int) -> str:
    year, month, day, hour, minute, second = time.gmtime(start_s)[:6]
    return f"{satellite_id}-{gateway}-{year}{month:02}{day:02}T{hour:02}{minute:02}{second:02}"


def as_prior(network: Network, contacts: Sequence[Contact]) -> list[PriorContact]:
    """Restate contacts by ids and bands instead of indices, for use in another problem."""
    ids, gateways = network.satellite_ids, network.scope.gateways
    bands = [link.band for link in network.links]
    return [
        PriorContact(*c[:2], ids[c.satellite], gateways[c.site].id, c.antenna, bands[c.link], c.id)
        for c in contacts
    ]


def committed(network: Network) -> list[PriorContact]:
    """List the committed contacts that this plan decides, in order of time."""
    return sorted(
        PriorContact(c.start_s, c.end_s, c.satellite_id, c.gateway, c.antenna, c.band, c.contact_id)
        for c in network.scope.scene.committed.booked
        if network.covers(c)
    )


class CarryOver:
    """A carrier of earlier contacts into a problem whose passes and outages may differ."""

    def __init__(self, problem: Problem, frozen_until_s: Sequence[int] = ()) -> None:
        """Start an empty schedule. `frozen_until_s` has the end of each site's notice period."""
        self._network, self._opportunities = problem.network, problem.opportunities
        self._frozen_until_s = dict(zip(problem.network.site_of, frozen_until_s, strict=False))
        self.schedule = Schedule(problem.network)
        self.warnings: list[str] = []
        self.has_yielded = False
        """Whether any contact has missed its first choice because of another."""

    @cached_property
    def _by_pair(self) -> tuple[Indices, Int64s]:
        """The opportunities' rows in order of pair and end, and the pair of each."""
        opportunities = self._opportunities
        pair = int64s(opportunities.satellite) * len(self._network.site_of) + opportunities.site
        order = np.lexsort((opportunities.end_s, pair))
        return order, pair[order]

    def _offers(self, priors: Sequence[PriorContact], reach_s: int) -> list[list[_Offer]]:
        """List, for each prior contact, the opportunities in its pass, best first.

        They are ranked by overlap, and then by having the contact's own antenna and band.
        """
        offers: list[list[_Offer]] = [[] for _ in priors]
        network, opportunities = self._network, self._opportunities
        index_of, site_of = network.scope.fleet.index_of, network.site_of
        sought = [
            (at, index_of[prior.satellite_id] * len(site_of) + site_of[prior.gateway], *prior[:2])
            for at, prior in enumerate(priors)
            if prior.satellite_id in index_of and prior.gateway in site_of
        ]
        if not sought:
            return offers
        (at, pair, start_s, end_s), (order, pairs) = int64s(sought).T, self._by_pair
        own, place = ranges(pairs.searchsorted(pair), pairs.searchsorted(pair, "right"))
        rows = order[place]
        is_near = opportunities.start_s[rows] < end_s[own] + reach_s
        is_near &= opportunities.end_s[rows] > start_s[own] - reach_s
        near = at[own[is_near]].tolist(), opportunities.contacts(rows[is_near])
        for index, offer in zip(*near, strict=True):
            offers[index].append(offer)
        for prior, several in zip(priors, offers, strict=True):
            if len(several) > 1:
                several.sort(key=partial(self._rank, prior))
        return offers

    def _rank(self, prior: PriorContact, offer: _Offer) -> tuple[int, bool, bool, float]:
        """Return the key that sorts an offer by overlap, own antenna, own band and then rate."""
        contact, antennas = offer
        link = self._network.links[contact.link]
        overlap_s = min(contact.end_s, prior.end_s) - max(contact.start_s, prior.start_s)
        return (
            -overlap_s,
            prior.antenna not in antennas,
            link.band != prior.band,
            -(link.rate_mbps or 0),
        )

    def _book_first(self, choices: list[Contact]) -> Contact | None:
        booked = self.schedule.book_first(choices)
        self.has_yielded |= bool(choices) and booked != choices[0]
        return booked

    def hold_locks(self) -> None:
        """Book the locked contacts, and refuse locks that clash.

        A lock that an outage or the mask cuts gets a warning.
        """
        network = self._network
        for window in network.scope.scene.windows:
            if not (window.is_contact and network.covers(window)):
                continue
            start_s, end_s = max(window.start_s, network.start_s), min(window.end_s, network.end_s)
            if start_s >= end_s:
                continue
            where = window.satellite_id or 0, window.gateway, window.antenna or 1
            lock = PriorContact(start_s, end_s, *where, "", window.contact_id)
            left = _what_is_left(lock, self._offers([lock], 0)[0], window.kind)
            booked = self._book_first(left)
            if left and not booked:
                raise self._clash(window, left[0])
            if not booked or booked[:2] != (start_s, end_s):
                fate = f"is cut to {booked.end_s - booked.start_s:,} s" if booked else "is left out"
                self.warnings.append(
                    f"{self._named(window)} {fate}: the satellite is out of view, something is "
                    "down, or the antenna is not free for it."
                )

    def _named(self, window: AntennaWindow) -> str:
        """Name a window's contact, satellite, gateway and time, as the subject of a warning."""
        scope = self._network.scope
        name = scope.fleet.names[scope.fleet.index_of[window.satellite_id or 0]]
        gateway = scope.scene.gateway_labels[window.gateway]
        return f"The {window.kind} contact of {name} at {gateway}, {window.when},"

    def _clash(self, window: AntennaWindow, contact: Contact) -> InputError:
        """Return the error that says what keeps a locked or booked contact from being held."""
        scope, schedule = self._network.scope, self.schedule
        others = schedule.on_satellite_during(contact)
        others += schedule.on_antenna_during(contact, contact.antenna)
        if not others:
            return InputError(
                f"{self._named(window)} takes its radio past its transmit minutes for that orbit. "
                "Release a contact, or raise the limit."
            )
        other = others[0]
        return InputError(
            f"{self._named(window)} clashes with the {other.held} contact of "
            f"{scope.fleet.names[other.satellite]} at {scope.gateway_labels[other.site]} from "
            f"{readable(other.start_s)}, given {self._network.turnaround_s[contact.site]} s of "
            "tear-down and set-up. Release one, or shorten those times."
        )

    def _open_from_s(self, prior: PriorContact, notice_s: int) -> int:
        return max(notice_s, self._frozen_until_s.get(prior.gateway, notice_s))

    def keep_in_place(self, priors: Sequence[PriorContact], notice_s: int) -> list[PriorContact]:
        """Book what is left of each prior contact, and return those that did not stay whole."""
        locked = {contact.id for contact in self.schedule.contacts}
        priors, disrupted = [prior for prior in priors if prior.id not in locked], []
        least_s = self._network.min_contact_s
        for prior, offers in zip(priors, self._offers(priors, 0), strict=True):
            is_fixed = prior.start_s < self._open_from_s(prior, notice_s)
            left = _what_is_left(prior, offers, "begun" if is_fixed else "kept")
            left = left if is_fixed else [*map(self._not_too_long, left)]
            booked = self._book_first([c for c in left if c.end_s - c.start_s >= least_s])
            if not booked or booked[:2] != prior[:2]:
                disrupted.append(prior)
        return disrupted

    def _not_too_long(self, contact: Contact) -> Contact:
        latest_s = contact.start_s + self._network.limits[contact.site].contact_s
        return contact._replace(end_s=int(latest_s)) if contact.end_s > latest_s else contact

    def shift(self, disrupted: Sequence[PriorContact], notice_s: int) -> None:
        """Move each disrupted contact within its pass, to regain as much length as it can."""
        remains = {contact.id: contact for contact in self.schedule.contacts}
        for prior, offers in zip(disrupted, self._offers(disrupted, _SAME_PASS_S), strict=True):
            open_s = self._open_from_s(prior, notice_s)
            if prior.start_s < open_s:
                continue
            if left := remains.get(prior.id):
                self.schedule.remove(left)
            choices = [*filter(None, [left]), *self._shifted(prior, offers, open_s)]
            choices.sort(
                key=lambda c: (
                    bool(left) and c.antenna != prior.antenna,
                    c.start_s - c.end_s,
                    c.antenna != prior.antenna,
                    abs(c.start_s - prior.start_s),
                )
            )
            self.schedule.book_first(choices)

    def _shifted(
        self, prior: PriorContact, offers: list[_Offer], notice_s: int
    ) -> Iterator[Contact]:
        """Yield a prior contact moved as little as may be into each free part of its pass."""
        least_s = self._network.min_contact_s
        for offer, antennas in offers:
            for antenna in antennas:
                kept = offer._replace(antenna=antenna, id=prior.id, held="kept")
                for from_s, to_s in self.schedule.free_parts(offer, antenna):
                    from_s = max(from_s, notice_s)
                    length_s = min(to_s - from_s, max(prior.end_s - prior.start_s, least_s))
                    start_s = min(max(prior.start_s, from_s), to_s - length_s)
                    if length_s >= least_s:
                        yield self._not_too_long(
                            kept._replace(start_s=start_s, end_s=start_s + length_s)
                        )


def _what_is_left(prior: PriorContact, offers: list[_Offer], held: str) -> list[Contact]:
    """Cut a prior contact to each offer that its antenna can take. Some parts may be empty."""
    left = []
    for offer, antennas in offers:
        if prior.antenna in antennas:
            span_s = max(offer.start_s, prior.start_s), min(offer.end_s, prior.end_s)
            left.append(Contact(*span_s, *offer[2:4], prior.antenna, offer.link, prior.id, held))
    return left


def with_ids(
    network: Network, contacts: Sequence[Contact], priors: Sequence[PriorContact]
) -> list[Contact]:
    """Give each contact an id, which is a prior contact's if both are in the same pass."""
    used = {contact.id for contact in contacts}
    vacant = defaultdict(list)
    for prior in priors:
        if prior.id not in used:
            vacant[prior.satellite_id, prior.gateway].append(prior)
    used |= {prior.id for prior in priors}
    used |= {contact.contact_id for contact in network.scope.scene.committed.contacts}
    named = []
    for contact in contacts:
        if contact.id:
            named.append(contact)
            continue
        pair = network.satellite_ids[contact.satellite], network.scope.gateways[contact.site].id
        same = [
            f
            for f in vacant.get(pair, ())
            if f.start_s < contact.end_s and f.end_s > contact.start_s
        ]
        if same:
            vacant[pair].remove(same[0])
        name = same[0].id if same else contact_id(*pair, contact.start_s)
        while not same and name in used:
            name += "b"
        used.add(name)
        named.append(contact._replace(id=name))
    return named
