"""A scope's satellites and gateways as the planner sees them: rules, rates and prices."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np

from subpoint.core.arrays import exact_sum, int64s
from subpoint.core.constants import Flags, Floats, Indices, Int64s
from subpoint.planning.model.bill import Bill
from subpoint.planning.model.continuity import Continuity, is_cancelled
from subpoint.planning.model.downlinks import Downlinks
from subpoint.planning.model.recorder import Phase, Recorder
from subpoint.planning.model.throughput import Stretches, Throughput, rates_along
from subpoint.power.battery import Battery
from subpoint.scene.bookings import AntennaWindow, CommittedContact, Objective
from subpoint.scene.gateway import Gateway
from subpoint.scene.link_questions import asking_about_links
from subpoint.scene.links import links_between
from subpoint.scene.provider_limits import limits_of
from subpoint.scene.scope import Scope

DEFAULT_MIN_CONTACT_S = 60
MEGABITS_IN_GB = 8000
NEVER_GIVEN_UP = ("locked", "booked", "begun")
"""A contact that is held for one of these reasons stays, whatever limit it passes."""

_NOWHERE = Gateway(name="Removed", lat_deg=0, lon_deg=0)


class Contact(NamedTuple):
    """A booked span, in which `satellite`, `site` and `link` are indices. Antennas count from 1."""

    start_s: int
    end_s: int
    satellite: int
    site: int
    antenna: int
    link: int
    id: str = ""
    held: str = ""
    """This says why the planner may not move it: locked, booked, begun or kept."""


class ContactColumns(NamedTuple):
    """Contacts, or spans that might become contacts, held as columns."""

    start_s: Int64s
    end_s: Int64s
    satellite: Indices
    site: Indices
    antenna: Indices
    link: Indices

    @classmethod
    def of(cls, contacts: Sequence[Contact]) -> "ContactColumns":
        numbers = chain.from_iterable(contact[:6] for contact in contacts)
        rows = np.fromiter(numbers, np.int64, 6 * len(contacts)).reshape(-1, 6).T
        return cls(rows[0], rows[1], *rows[2:].astype(np.intp))

    @property
    def seconds(self) -> Floats:
        return (self.end_s - self.start_s).astype(np.float64)


class Network:
    def __init__(
        self,
        scope: Scope,
        rules: Mapping[str, Any],
        needs_rates: bool = False,
        is_solved: bool = False,
    ) -> None:
        """Gather the rules, rates and prices of a scope.

        A rule that is missing or None comes from the committed plan, or has its default. A link of
        unknown rate is asked about with `needs_rates`, and in a plan of data that is to be solved.
        """
        self.scope, self._rules = scope, rules
        self.objective: Objective = self._stated("objective", "contact_time")
        self.is_partial: bool = self._stated("partial", False)
        self.start_s, self.end_s = math.ceil(scope.start_s), math.floor(scope.end_s)
        self.continuity = Continuity(scope)
        self.bill = Bill(scope, self.continuity, rules.get("assumed_price_per_min"))
        told_s = rules["as_of"].timestamp() if rules.get("as_of") else math.inf
        # A window that is over is a study, and not a request to anyone.
        self.told_s = math.floor(told_s) if told_s < scope.end_s else self.start_s
        """Providers learn of the plan at this time. Notice and cancelling periods count from it."""
        gateways = scope.gateways
        self.site_of = {gateway.id: site for site, gateway in enumerate(gateways)}
        self.limits = [limits_of(gateway) for gateway in gateways]
        self.setup_s = [self._rule("setup_s", gateway.setup_s) for gateway in gateways]
        self.teardown_s = [self._rule("teardown_s", gateway.teardown_s) for gateway in gateways]
        self.turnaround_s = [a + b for a, b in zip(self.setup_s, self.teardown_s, strict=True)]
        self.min_contact_s = max(1, self._rule("min_contact_s", DEFAULT_MIN_CONTACT_S))
        self.satellite_ids: list[int] = scope.fleet.ids.tolist()
        self.image_mbps = [
            profile.image_mbps(rules.get("generation_mbps")) if scope.scene.targets else None
            for profile in scope.profiles
        ]
        """The rate at which each satellite's images fill its recorder, in place of a generation."""
        self.profiles = [
            profile.model_copy(update={"generation_mbps": None}) if image_mbps else profile
            for profile, image_mbps in zip(scope.profiles, self.image_mbps, strict=True)
        ]
        self.batteries: dict[int, Battery] = {}
        """A plan that is to be solved has these, for the satellites with a power system."""
        self.priority = np.array([profile.priority for profile in self.profiles], np.float64)
        need_min = self._stated("daily_need_min", None)
        self.daily_needs_min = [
            profile.own_or("daily_need_min", need_min) for profile in self.profiles
        ]
        """This is each satellite's daily need, or None where nothing states one."""

        self.tolerance_s = math.floor(rules.get("tolerance_s") or 0)
        needs_rates |= is_solved and self.objective == "data_volume"
        self.downlinks = Downlinks(scope, {}, {}, needs_rates)
        self.links = self.downlinks.links
        self.throughput = Throughput(self.start_s, Stretches.joined([]))
        """`build_problem` fills this for the links with a budget, once the passes are known."""
        self._known_megabits: dict[tuple[int, int, int], float] = {}
        self.rate_mbps = np.array([link.rate_mbps or 0 for link in self.links], np.float64)
        """This is each link's rate, or 0 where `downlinks.has_rate` says that it is unknown."""
        self.budget_s = int64s([link.budget_s for link in self.links])

    def told_at_s(self, notice_s: int) -> int:
        """Return when providers can be told, which is no sooner than the news at `notice_s`."""
        return max(self.told_s, notice_s) if notice_s > self.start_s else self.told_s

    def covers(self, contact: CommittedContact | AntennaWindow) -> bool:
        """Return whether this plan decides the contact. It cancels one whose asset is gone."""
        scope = self.scope
        if isinstance(contact, CommittedContact):
            return scope.covers(contact)
        # A plan that took the part within its window would shift a contact that is booked whole.
        is_cut = contact.start_s < self.start_s or contact.end_s > self.end_s
        is_under_way = self.continuity.is_continued and contact.start_s < self.start_s
        if is_under_way or (is_cut and contact.contact_id in self._committed_outside):
            return False
        return contact.satellite_id in scope.fleet.index_of and contact.gateway in self.site_of

    @cached_property
    def _committed_outside(self) -> set[str]:
        booked = self.scope.scene.committed.booked
        return {contact.contact_id for contact in booked if not self.covers(contact)}

    @cached_property
    def others_contacts(self) -> list[CommittedContact | AntennaWindow]:
        """The contacts outside this plan's window or subjects, which still take their time."""
        scene = self.scope.scene
        contacts: list[CommittedContact | AntennaWindow]
        contacts = [window for window in scene.windows if window.is_contact]
        locked = {contact.contact_id for contact in contacts}
        contacts += [
            contact
            for contact in scene.committed.contacts
            if contact.contact_id not in locked and not is_cancelled(self.scope, contact)
        ]
        return [
            contact
            for contact in contacts
            if not (self.covers(contact) and contact.overlaps(self.start_s, self.end_s))
        ]

    def _stated(self, name: str, default: Any) -> Any:
        stated = self._rules.get(name), getattr(self.scope.scene.plan, name, None)
        return next((value for value in stated if value is not None), default)

    def _rule(self, name: str, default_s: float) -> int:
        return math.ceil(float(self._stated(name, default_s)))

    def aboard_megabits(self, satellite: int, generation_mbps: float, room: float) -> float:
        """Return the data aboard at the window's start, after the earlier committed contacts."""
        return float(Recorder.run(self.past_phases(satellite), generation_mbps, room, 0).levels[-1])

    def phases(self, own: Iterable[Contact], origin_s: float) -> Iterator[Phase]:
        """Yield a satellite's phases up to the window's end, in seconds from `origin_s`."""
        for contact in own:
            yield contact.start_s - origin_s, 0
            for until_s, rate_mbps in self.rates_during(contact):
                yield until_s - origin_s, rate_mbps
        yield self.end_s - origin_s, 0

    def past_phases(self, satellite: int) -> list[Phase]:
        """List a satellite's phases from the committed plan's start to this window's."""
        origin_s, radios = self.continuity.origin_s, self.profiles[satellite].radios
        gateways = {gateway.id: gateway for gateway in self.scope.scene.gateways}
        phases: list[Phase] = []
        for contact in self.continuity.past(satellite):
            # A gateway that has left the scene is taken to have had the band.
            gateway = gateways.get(contact.gateway)
            with asking_about_links(self.scope):
                links = links_between(radios, gateway or _NOWHERE, contact.antenna, {})
            link = next((link for link in links if link.band == contact.band), None)
            until_s, rate_mbps = min(contact.end_s, self.start_s), (link and link.rate_mbps) or 0
            if link and link.design and gateway and until_s > contact.start_s:
                span = np.array([[contact.start_s], [until_s]], np.float64)
                sent = rates_along(self.scope, gateway, link, np.array([satellite]), *span)
                rate_mbps = exact_sum(sent.megabits) / (until_s - contact.start_s)
            phases += [(contact.start_s - origin_s, 0), (until_s - origin_s, rate_mbps)]
        return [*phases, (self.start_s - origin_s, 0)]

    @cached_property
    def is_left_out(self) -> Flags:
        """A flag for each satellite that cannot be propagated at all, and so has no need or gap."""
        first_s, last_s = self.scope.motion.usable_span_s(*self.scope.window_s)
        return last_s <= first_s

    @cached_property
    def initial_megabits(self) -> list[float]:
        """The data aboard each satellite at the start, or 0 if it states no generation."""
        return [
            self.aboard_megabits(n, p.generation_mbps, (p.storage_gb or math.inf) * MEGABITS_IN_GB)
            if p.generation_mbps and self.continuity.origin_s < self.start_s
            else 0.0
            for n, p in enumerate(self.profiles)
        ]

    @cached_property
    def orbits(self) -> list[tuple[int, int]]:
        """Each satellite's epoch and period, by which its orbits are counted."""
        mean = self.scope.motion.mean_orbits()
        epochs_s, periods_s = (
            int64s(np.rint(values_s)).tolist() for values_s in (mean.epoch_s, mean.period_s)
        )
        return list(zip(epochs_s, periods_s, strict=True))

    def by_orbit(self, satellite: int, start_s: int, end_s: int) -> Iterator[tuple[int, int]]:
        """Yield each orbit that a span touches, and the span's seconds in it."""
        epoch_s, period_s = self.orbits[satellite]
        while start_s < end_s:
            orbit = (start_s - epoch_s) // period_s
            until_s = min(end_s, epoch_s + (orbit + 1) * period_s)
            yield orbit, until_s - start_s
            start_s = until_s

    @cached_property
    def sent_outside_s(self) -> Counter[tuple[int, str, int]]:
        """The seconds that contacts outside this plan transmit, by satellite, band and orbit."""
        sent_s: Counter[tuple[int, str, int]] = Counter()
        # What the window holds of a lock is booked anew.
        locks = {
            window.contact_id
            for window in self.scope.scene.windows
            if self.covers(window) and window.overlaps(self.start_s, self.end_s)
        }
        for satellite, contacts in self.continuity.outside.items() if self.budget_s.any() else ():
            for contact in (c for c in contacts if c.contact_id not in locks):
                for orbit, seconds in self.by_orbit(satellite, contact.start_s, contact.end_s):
                    sent_s[satellite, contact.band, orbit] += seconds
        return sent_s

    @cached_property
    def _full_rate_clocks(self) -> dict[int, tuple[Floats, Floats]]:
        """For each site with a reduced rate, some times and the full-rate seconds up to each."""
        clocks = {}
        for site, gateway in enumerate(self.scope.gateways):
            if shares := self.scope.scene.system.rate_shares(gateway.id):
                edges = [edge for interval, _ in shares for edge in interval]
                times_s = np.unique(np.clip([*edges, -np.inf, np.inf], self.start_s, self.end_s))
                share = np.ones(len(times_s) - 1)
                for (start_s, end_s), part in shares:
                    share[(times_s[:-1] >= start_s) & (times_s[:-1] < end_s)] *= part
                clocks[site] = times_s, np.append(0, np.cumsum(share * np.diff(times_s)))
        return clocks

    def throughput_row(self, link: Any, satellite: Any) -> Any:
        return link * len(self.profiles) + satellite

    def _on_clock_s(self, site: int, start_s: Any, end_s: Any) -> Any:
        if clock := self._full_rate_clocks.get(site):
            return np.interp(end_s, *clock) - np.interp(start_s, *clock)
        return end_s - start_s

    def megabits(self, spans: ContactColumns) -> Floats:
        """Return what the links can carry in each span, however much there is to send."""
        seconds = spans.seconds
        for site in self._full_rate_clocks:
            own = spans.site == site
            seconds[own] = self._on_clock_s(site, spans.start_s[own], spans.end_s[own])
        megabits = seconds * self.rate_mbps[spans.link]
        if (own := self.downlinks.has_budget[spans.link]).any():
            rows = self.throughput_row(spans.link[own], spans.satellite[own])
            megabits[own] = self.throughput.megabits(rows, spans.start_s[own], spans.end_s[own])
        return megabits

    def full_rate_s(self, contact: Contact) -> float:
        """Return the seconds at its link's highest rate that carry as much as the contact."""
        link = self.links[contact.link]
        if not link.design:
            return float(self._on_clock_s(contact.site, *contact[:2]))
        key = self.throughput_row(contact.link, contact.satellite), *contact[:2]
        if key not in self._known_megabits:
            self._known_megabits[key] = float(self.throughput.megabits(*key))
        return self._known_megabits[key] / self.top_mbps(contact)

    def top_mbps(self, contact: Contact) -> float:
        """Return the highest rate of a contact's link, or 0 if that is not known."""
        return self.links[contact.link].rate_mbps or 0.0

    def peak_mbps(self, contact: Contact) -> float:
        """Return the highest rate reached during a contact, by its link budget if it has one."""
        if not self.links[contact.link].design:
            return self.top_mbps(contact)
        row = self.throughput_row(contact.link, contact.satellite)
        return self.throughput.peak_mbps(row, *contact[:2])

    def rates_during(self, contact: Contact) -> Iterator[Phase]:
        """Yield the contact's phases, each as the Unix time of its end and the rate until then."""
        link, clock = self.links[contact.link], self._full_rate_clocks.get(contact.site)
        if link.design:
            row = self.throughput_row(contact.link, contact.satellite)
            yield from self.throughput.rates(row, *contact[:2])
            return
        changes_s = [s for s in (clock[0].tolist() if clock else ()) if contact[0] < s < contact[1]]
        for from_s, to_s in pairwise([contact.start_s, *changes_s, contact.end_s]):
            share = float(self._on_clock_s(contact.site, from_s, to_s)) / (to_s - from_s)
            yield to_s, self.top_mbps(contact) * share

    def cost(self, spans: ContactColumns) -> Floats:
        """Return each span's cost for a search. It is money only where `bill.is_known`."""
        return self.bill.prices(spans.site, spans.seconds)
