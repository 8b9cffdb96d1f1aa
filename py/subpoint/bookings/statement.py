"""A month's account: each contact with its outcome and its price, as its provider would bill it."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from subpoint.bookings.archive import met_by_outage, opened, past_contacts, volumes_during
from subpoint.bookings.names import booked_gateways, satellite_names
from subpoint.bookings.owed import book_of
from subpoint.bookings.record import BookingChange, Channel, HandOver, OperationsRecord
from subpoint.bookings.terms import terms_at, terms_by_gateway, with_terms_noted
from subpoint.core.arrays import exact_sum
from subpoint.core.intervals import Interval
from subpoint.scene.billing import account_of, billed_s, contact_price, has_prices, is_own
from subpoint.scene.bookings import CommittedContact
from subpoint.scene.gateway import Gateway
from subpoint.scene.lookup import folded
from subpoint.scene.scene import Scene

Fate = Literal["planned", "flown", "failed", "refused", "cancelled", "not handed over"]

_HABIT_S = 7 * 86_400
"""A provider is taken to depend on hand-overs for this long after its last one."""


@dataclass(frozen=True)
class StatementLine:
    contact: CommittedContact
    satellite: str
    terms: Gateway
    outcome: Fate
    reason: str
    fee: float

    @property
    def billed_min(self) -> float:
        return billed_s(self.terms, self._seconds) / 60 if self._is_billed else 0.0

    @property
    def price(self) -> float | None:
        """The contact's price, which is None if its provider's prices were never given."""
        if not (has_prices(self.terms) or is_own(self.terms)):
            return None
        return contact_price(self.terms, self._seconds) if self._is_billed else 0.0

    @property
    def _is_billed(self) -> bool:
        return self.outcome in ("planned", "flown")

    @property
    def _seconds(self) -> int:
        return self.contact.end_s - self.contact.start_s


class CommittedUse(NamedTuple):
    provider: str
    committed_min: float
    used_min: float
    unused_cost: float
    """The cost of the committed minutes that are left, at the provider's lowest price."""


class Site(NamedTuple):
    provider: str
    gateway: str
    flown: int
    failed: int
    refused: int
    success_percent: float | None
    """This is the share that was flown, of the contacts that were flown or failed."""


class Statement:
    def __init__(
        self,
        scene: Scene,
        record: OperationsRecord,
        month_s: Interval,
        gateway_ids: set[str],
        now_s: float,
    ) -> None:
        self._scene, self._now_s = scene, now_s
        self._terms = terms_by_gateway(with_terms_noted(record, scene, now_s))
        self._gateways = booked_gateways(scene, record)
        # A shift may have carried a contact across the month's edge.
        near_s = month_s[0] - 86_400, month_s[1] + 86_400
        pasts = [opened(volume) for volume in volumes_during(record, *near_s)]
        hand_overs = [
            *(hand_over for past in pasts for hand_over in past.hand_overs),
            *record.hand_overs,
        ]
        self._names = {n: name for past in pasts for n, name in past.satellites.items()}
        self._names |= satellite_names(scene)
        self._told, self._handed_s = self._what_was_told(hand_overs)
        versions = past_contacts(record, *near_s) + scene.committed.versions
        # A contact that only a provider knows of belongs to a commit that was undone.
        last = {name: change.contact.replace(replaced_in=2) for name, change in self._told.items()}
        last |= {version.contact_id: version for version in versions}
        lines = (self._line(contact) for contact in last.values() if contact.gateway in gateway_ids)
        self.lines = sorted(
            (line for line in lines if month_s[0] <= line.contact.start_s < month_s[1]),
            key=lambda line: (line.contact.start_s, line.contact.contact_id),
        )
        in_force = [terms_at(own, month_s[1] - 1) for own in self._terms.values() if own]
        self.commitments = list(self._commitments([g for g in in_force if g.id in gateway_ids]))

    def _provider(self, contact: CommittedContact) -> str:
        gateway = self._gateways.get(contact.gateway)
        return folded(gateway.provider) if gateway else ""

    def _what_was_told(
        self, hand_overs: Sequence[HandOver]
    ) -> tuple[dict[str, BookingChange], dict[str, Interval]]:
        """Return the providers' books as one, and when each was first and last handed a file."""
        told: dict[str, BookingChange] = {}
        handed_s: dict[str, Interval] = {}
        channel: Channel
        # Where AWS's requests were written, they count, and not any table of the same contacts.
        for channel in ("schedule", "aws"):
            times_s = defaultdict(list)
            for hand_over in hand_overs:
                if hand_over.reaches(channel) and hand_over.format not in ("list", "assumed"):
                    for provider in {self._provider(c.contact) for c in hand_over.changes} - {""}:
                        times_s[provider].append(hand_over.time_s)
            handed_s |= {provider: (min(own), max(own)) for provider, own in times_s.items()}
            book = book_of(hand_overs, channel)
            told = {n: c for n, c in told.items() if self._provider(c.contact) not in times_s}
            told |= {n: c for n, c in book.items() if self._provider(c.contact) in times_s}
        return told, handed_s

    def _line(self, recorded: CommittedContact) -> StatementLine:
        """Return a contact's line of the statement, with the terms in force at its start."""
        contact, outcome, reason, fee = self._fate(recorded)
        history = self._terms.get(contact.gateway)
        unknown = Gateway(name=contact.gateway, provider="unknown", lat_deg=0, lon_deg=0)
        terms = terms_at(history, contact.start_s) if history else unknown
        name = self._names.get(contact.satellite_id, str(contact.satellite_id))
        return StatementLine(contact, name, terms, outcome, reason, fee)

    def _fate(self, contact: CommittedContact) -> tuple[CommittedContact, Fate, str, float]:
        """Return the contact as it is billed, with its outcome, the reason for that, and any fee.

        A provider bills what it was handed. Where it gets no hand-overs, the plan stands for that.
        """
        told, has_begun = self._told.get(contact.contact_id), contact.start_s < self._now_s
        first_s, last_s = self._handed_s.get(self._provider(contact), (math.inf, math.inf))
        gets_files = first_s <= contact.start_s < last_s + _HABIT_S
        told_fee = told.fee if told and told.kind == "cancelled" else None
        contact = met_by_outage(self._scene, contact) if has_begun else contact
        if contact.status != "planned" and not contact.replaced_in:
            return contact, contact.status, contact.reason, told_fee or 0.0
        if contact.is_fee_waived:
            return contact, "cancelled", "The gateway was down.", 0.0
        if told and told_fee is None and told.contact.start_s < self._now_s:
            reason = (
                "Its cancellation was not handed over." if contact.replaced_in else "Not marked."
            )
            return told.contact, "flown", reason, 0.0
        if contact.replaced_in:
            fee = 0.0 if gets_files and not told else contact.fee
            return contact, "cancelled", "", fee if told_fee is None else told_fee
        if not has_begun:
            return contact, "planned", "", 0.0
        if gets_files and (not told or told_fee is not None):
            return contact, "not handed over", "", told_fee or 0.0
        return contact, "flown", "Not marked.", 0.0

    def _commitments(self, gateways: Sequence[Gateway]) -> Iterator[CommittedUse]:
        """Yield how much of each provider's committed minutes the month has used."""
        accounts = defaultdict(list)
        for gateway in filter(has_prices, gateways):
            accounts[account_of(gateway)].append(gateway)
        for account, own in accounts.items():
            if minutes := max(gateway.committed_min_per_month for gateway in own):
                used = exact_sum(n.billed_min for n in self.lines if account_of(n.terms) == account)
                unused_cost = max(0, minutes - used) * min(
                    gateway.price_per_min or 0 for gateway in own
                )
                name = own[0].provider or own[0].name
                yield CommittedUse(name, minutes, round(used, 2), round(unused_cost, 2))

    @property
    def sites(self) -> list[Site]:
        """Each site's counts by outcome, and the percentage flown of those flown or failed."""
        counts: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        for line in self.lines:
            counts[line.terms.provider, line.terms.name][line.outcome] += 1
        sites = []
        for site, own in sorted(counts.items()):
            tried = own["flown"] + own["failed"]
            success_percent = round(100 * own["flown"] / tried, 1) if tried else None
            sites.append(Site(*site, own["flown"], own["failed"], own["refused"], success_percent))
        return sites
