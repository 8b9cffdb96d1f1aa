"""What a plan adds up to: by contact, by satellite and by antenna."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from subpoint.analysis.study import satellite_columns
from subpoint.core.arrays import exact_sum, int64s
from subpoint.core.constants import Floats, Indices
from subpoint.planning.model.network import MEGABITS_IN_GB, Contact, ContactColumns, Network
from subpoint.planning.solvers.least_cost import DAY_S, LeastCost
from subpoint.planning.solvers.most_data import by_satellite, megabits_sent
from subpoint.planning.solvers.shortest_gap import longest_gaps
from subpoint.results import table


def shortfalls_table(needs: LeastCost, contacts: Sequence[Contact]) -> table.Table:
    """Tabulate the minutes by which each satellite misses its need on each day."""
    short_s = needs.shortfall_s(ContactColumns.of(contacts))
    rows = np.flatnonzero(short_s)
    satellite, day = np.divmod(rows, needs.days)
    columns = [
        *satellite_columns(needs.network.scope, satellite),
        table.times("day", "Day from", needs.first_day_s + day.astype(np.int64) * DAY_S),
        table.numbers("need_min", "Need", needs.need_s[rows] / 60, "min", 2),
        table.numbers("shortfall_min", "Shortfall", short_s[rows] / 60, "min", 2),
    ]
    return table.Table("shortfalls", "Needs not met", columns)


class PlanTotals:
    def __init__(self, network: Network, contacts: Sequence[Contact]) -> None:
        self.network, self.contacts = network, contacts
        self.spans = ContactColumns.of(contacts)
        self.minutes = exact_sum(self.spans.seconds) / 60
        self.is_priced = network.bill.is_known[self.spans.site]
        costs = network.cost(self.spans) if self.is_priced.any() else 0.0
        self._costs = np.where(self.is_priced, costs, 0)
        self.has_rate = network.downlinks.has_rate[self.spans.link]
        """This tells for each contact whether its volume is known."""
        self.unused_cost = network.bill.unused_cost(self.spans.site, self.spans.seconds)
        """This is the price of the committed minutes that the plan leaves unused."""
        total = exact_sum(np.append(self._costs, self.unused_cost))
        self.cost = total if network.bill.has_money else math.nan
        """The bill at the gateways that have prices. NaN, and so published empty, if none has."""

    @cached_property
    def gigabytes(self) -> Floats:
        """The volume of each contact.

        A satellite that states its generation sends what is aboard.
        """
        if all(profile.generation_mbps is None for profile in self.network.profiles):
            return self.network.megabits(self.spans) / MEGABITS_IN_GB
        sent: dict[Contact, float] = {}
        for own in by_satellite(self.contacts).values():
            sent.update(zip(own, megabits_sent(self.network, own), strict=True))
        return np.array([sent[contact] for contact in self.contacts], np.float64) / MEGABITS_IN_GB

    @property
    def data_gb(self) -> float:
        """The total of the contacts whose volume is known, or NaN if there are none such."""
        rates = self.has_rate if self.contacts else self.network.downlinks.has_rate
        return exact_sum(self.gigabytes) if rates.any() else math.nan

    def _known_gb(self, owner: Indices, count: int) -> Floats:
        """Return the volumes by owner. It is NaN for one that has only unknown volumes."""
        total_gb, known, unknown = (
            np.bincount(owner, values, count).astype(np.float64)
            for values in (self.gigabytes, self.has_rate, ~self.has_rate)
        )
        return np.where(((unknown > 0) & (known == 0)) | math.isnan(self.data_gb), np.nan, total_gb)

    @cached_property
    def satellite_gb(self) -> Floats:
        return self._known_gb(self.spans.satellite, len(self.network.profiles))

    def per_satellite(self, values: Floats) -> Floats:
        sums = np.bincount(self.spans.satellite, values, len(self.network.profiles))
        return sums.astype(np.float64)

    @cached_property
    def satellite_minutes(self) -> Floats:
        return self.per_satellite(self.spans.seconds) / 60

    @cached_property
    def longest_gap_min(self) -> Floats:
        """The longest gap of each satellite, which is 0 for one that cannot be propagated."""
        return longest_gaps(self.network, self.spans)[0] / 60 * ~self.network.is_left_out

    def contacts_table(self) -> table.Table:
        """Tabulate each contact's antenna and times, and its rate, data and cost where known."""
        study, spans = self.network.scope, self.spans
        bands = [link.band for link in self.network.links]
        mean_mbps = self.network.megabits(spans) / spans.seconds
        has_budget = self.network.downlinks.has_budget[spans.link]
        rate_mbps = np.where(has_budget, mean_mbps, self.network.rate_mbps[spans.link])
        held = [
            contact.held if contact.held in ("locked", "booked") else "planned"
            for contact in self.contacts
        ]
        columns = [
            *satellite_columns(study, spans.satellite),
            table.categories("gateway", "Gateway", spans.site, study.gateway_labels),
            table.ids("antenna", "Antenna", spans.antenna),
            table.times("start", "Start", spans.start_s),
            table.times("end", "End", spans.end_s),
            table.integers("duration_s", "Duration", spans.end_s - spans.start_s, "s"),
            table.categories("band", "Band", spans.link, bands),
            table.numbers(
                "rate_mbps", "Rate", np.where(self.has_rate, rate_mbps, np.nan), "Mbit/s", 3
            ),
            table.numbers(
                "data_gb", "Data", np.where(self.has_rate, self.gigabytes, np.nan), "GB", 3
            ),
            table.numbers("cost", "Cost", np.where(self.is_priced, self._costs, np.nan), "", 2),
            table.texts("status", "Status", held),
            table.texts("contact_id", "Contact", [contact.id for contact in self.contacts]),
        ]
        return table.Table("contacts", "Contacts", columns)

    def satellites_table(self, *more: table.Column) -> table.Table:
        """Tabulate each satellite's contacts, data, cost and longest gap, and `more` columns."""
        counts = self.per_satellite(np.ones(len(self.contacts)))
        costs = self.per_satellite(self._costs)
        has_unpriced = self.per_satellite((~self.is_priced).astype(np.float64)) > 0
        costs[(has_unpriced & (costs == 0)) | (not self.network.bill.has_money)] = np.nan
        gap_s, from_s = longest_gaps(self.network, self.spans)
        columns = [
            *satellite_columns(self.network.scope),
            table.integers("contacts", "Contacts", counts),
            table.numbers("contact_min", "Contact time", self.satellite_minutes, "min", 1),
            *more,
            table.numbers("data_gb", "Data", self.satellite_gb, "GB", 2),
            table.numbers("cost", "Cost", costs, "", 2),
            table.numbers("longest_gap_min", "Longest gap", gap_s / 60, "min", 1),
            table.times("start", "Gap from", from_s),
            table.times("end", "Gap to", from_s + gap_s),
        ]
        in_orbit = np.flatnonzero(~self.network.is_left_out)
        return table.Table("satellites", "By satellite", columns).take(in_orbit)

    @cached_property
    def antennas(self) -> tuple[list[tuple[int, int]], Indices]:
        """Every site and antenna, and each contact's place among them."""
        counts = [gateway.antennas for gateway in self.network.scope.gateways]
        listed = [(site, n + 1) for site, count in enumerate(counts) for n in range(count)]
        firsts = np.cumsum([0, *counts])
        return listed, (firsts[self.spans.site] + self.spans.antenna - 1).astype(np.intp)

    @property
    def antenna_names(self) -> list[str]:
        """Each antenna's gateway label, followed by its number if the gateway has several."""
        study = self.network.scope
        labels = study.gateway_labels
        return [
            f"{labels[site]} {n}" if study.gateways[site].antennas > 1 else labels[site]
            for site, n in self.antennas[0]
        ]

    def antennas_table(self) -> table.Table:
        """Tabulate each antenna's contacts, data, cost, and load including set-up and tear-down."""
        network, (listed, place) = self.network, self.antennas
        sites = np.array([site for site, _ in listed], np.intp)

        def sums(values: Floats) -> Floats:
            return np.bincount(place, values, len(listed)).astype(np.float64)

        from_s = np.maximum(
            self.spans.start_s - int64s(network.setup_s)[self.spans.site], network.start_s
        )
        to_s = np.minimum(
            self.spans.end_s + int64s(network.teardown_s)[self.spans.site], network.end_s
        )
        costs = np.where(network.bill.is_known[sites], sums(self._costs), np.nan)
        to_percent = 100 / max(1, network.end_s - network.start_s)
        seconds, busy_s = sums(self.spans.seconds), sums((to_s - from_s).astype(np.float64))
        columns = [
            table.categories("gateway", "Gateway", sites, network.scope.gateway_labels),
            table.ids("antenna", "Antenna", [n for _, n in listed]),
            table.integers("contacts", "Contacts", sums(np.ones(len(place)))),
            table.numbers("contact_min", "Contact time", seconds / 60, "min", 1),
            table.numbers("in_contact_percent", "In contact", seconds * to_percent, "%", 1),
            table.numbers("load_percent", "Load, with set-up", busy_s * to_percent, "%", 1),
            table.numbers("data_gb", "Data", self._known_gb(place, len(listed)), "GB", 2),
            table.numbers("cost", "Cost", costs, "", 2),
        ]
        return table.Table("antennas", "By antenna", columns)
