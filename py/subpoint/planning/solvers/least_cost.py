"""Plans for the least shortfall against each satellite's daily need, and then the least cost.

The objective is lexicographic, so two integer programs are solved in turn, and the second keeps the
shortfall of the first. A large problem takes the linear relaxation as its bound and guide, and then
improves each need's cover in turn. Where that ends far from the bound, `covers.py` takes over, and
after it `cover_mixing.py`.
"""

import math
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from subpoint.core.arrays import exact_sum
from subpoint.core.constants import Floats, Indices
from subpoint.core.progress import Progress
from subpoint.planning.model.limits import past_quotas
from subpoint.planning.model.network import Contact, ContactColumns, Network
from subpoint.planning.model.options import Options
from subpoint.planning.model.schedule import Schedule, assign_antennas
from subpoint.planning.solvers.congestion import MOST_OPTIONS
from subpoint.planning.solvers.cover_mixing import CoverMixture
from subpoint.planning.solvers.covers import CoverSearch
from subpoint.planning.solvers.descent import CoordinateDescent
from subpoint.planning.solvers.formulation import (
    FEW_OPTIONS,
    HEURISTIC_TIE_WEIGHT,
    MOST_TIE_GAIN,
    Formulation,
    fits_the_solver,
    tie_breaks,
)
from subpoint.planning.solvers.interface import SolverRuntime
from subpoint.planning.solvers.most_time import MostTime
from subpoint.planning.solvers.optimiser import (
    BoundBy,
    BoundedPlan,
    ObjectiveValue,
    Optimiser,
    Score,
)
from subpoint.planning.solvers.partial import fill_free_time

DAY_S = 86_400

# Costs are scaled to hundredths, so that tie-breaks stay below the smallest difference in price.
_CENTS = 100
# Shares of the cost: the gaps to the bound that call for `covers.py`, and then `cover_mixing.py`.
_CLOSE, _FAR = 0.01, 0.02
_MOST_FOR_THE_RELAXATION = 12_000


class LeastCost(Optimiser):
    """The objective of the least shortfall against daily needs, and then the least cost.

    A need is of one satellite on one day. A contact counts for the day on which it starts.
    """

    def __init__(
        self,
        network: Network,
        fees: Mapping[str, float] | None = None,
        passed_on_s: Floats | None = None,
    ) -> None:
        """Take what giving up each existing contact costs, and what the first day passes on."""
        super().__init__(network)
        self._bill, self._fees = network.bill, fees or {}
        self._all_fees = exact_sum(self._fees.values())
        continuity = network.continuity
        self.first_day_s = continuity.first_day_s
        self.days = math.ceil(max(1, network.end_s - self.first_day_s) / DAY_S)
        span_s = max(1, continuity.until_s - self.first_day_s)
        shares = np.minimum(span_s / DAY_S - np.arange(self.days), 1)
        daily_min = [need_min or 0 for need_min in network.daily_needs_min]
        need_s = np.rint(np.outer(np.where(network.is_left_out, 0, daily_min), 60 * shares))
        self._to_make_up_s = np.zeros(len(need_s))
        for satellite in continuity.lost:
            carried_s, lost_today_s = self._carried_s(satellite, need_s[satellite, 0] > 0)
            need_s[satellite, 0] += carried_s
            self._to_make_up_s[satellite] = carried_s + lost_today_s
        if passed_on_s is not None:
            need_s[:, 1] += passed_on_s
        self._all_needs_s = exact_sum(need_s.sum(1) * network.priority)
        for satellite, contacts in continuity.outside.items():
            for contact in contacts:
                if 0 <= (day := (contact.start_s - self.first_day_s) // DAY_S) < self.days:
                    need_s[satellite, day] -= contact.end_s - contact.start_s
        self.need_s: Floats = np.maximum(need_s, 0).ravel()
        """The committed contacts outside this plan leave this much of each need."""
        self._weight = np.repeat(network.priority, self.days)

    def _carried_s(self, satellite: int, has_need: bool) -> tuple[int, int]:
        """Return the shortfall that earlier days carry into the first, and what that day has lost.

        A day carries on only what lost contacts took from it, and not what it never could have had.
        """
        continuity = self.network.continuity
        daily_s = round(60 * (self.network.daily_needs_min[satellite] or 0)) if has_need else 0
        flown_s, lost_s = Counter[int](), Counter[int]()
        for totals_s, contacts in ((flown_s, continuity.outside), (lost_s, continuity.lost)):
            for contact in contacts.get(satellite, ()):
                totals_s[(contact.start_s - self.first_day_s) // DAY_S] += (
                    contact.end_s - contact.start_s
                )
        carried_s = 0
        for day in range((continuity.origin_s - self.first_day_s) // DAY_S, 0):
            carried_s = max(0, carried_s + min(daily_s - flown_s[day], lost_s[day]))
        return carried_s, lost_s[0]

    def left_to_make_up_s(self, contacts: Sequence[Contact]) -> Floats:
        """Return by satellite the lost time that the first day cannot make up, for the second."""
        short_s = self.shortfall_s(ContactColumns.of(contacts))[:: self.days]
        return np.minimum(short_s, self._to_make_up_s) * (self.days > 1)

    def _need_of(self, spans: ContactColumns) -> Indices:
        day = (spans.start_s - self.first_day_s) // DAY_S
        return (spans.satellite * self.days + day).astype(np.intp)

    def shortfall_s(self, spans: ContactColumns) -> Floats:
        met_s = np.bincount(self._need_of(spans), spans.seconds, len(self.need_s))
        return np.maximum(self.need_s - met_s, 0)

    def gains(self, spans: ContactColumns) -> Floats:
        """Return the most by which a contact within each span can lessen the weighted shortfall."""
        has_need = self.need_s.reshape(-1, self.days).any(axis=1)
        gains: Floats = spans.seconds * (self.network.priority * has_need)[spans.satellite]
        return gains

    def score(self, contacts: Sequence[Contact]) -> Score:
        """Return the weighted shortfall in seconds and the cost with any fees, both negated."""
        spans = ContactColumns.of(contacts)
        spared = (-self._fees.get(contact.id, 0) for contact in contacts) if self._fees else ()
        unused = self._bill.unused_cost(spans.site, spans.seconds)
        cost = exact_sum([*self.network.cost(spans), unused, self._all_fees, *spared])
        return -exact_sum(self.shortfall_s(spans) * self._weight), -cost

    def objective_value(self, score: Score, bound: Score) -> ObjectiveValue:
        """Return the shortfall if any, or else the cost, or billed time if nothing is priced."""
        if score[0] < 0:
            what = "shortfall" if (self._weight == 1).all() else "weighted shortfall"
            least_s = max(0, -bound[0])
            return ObjectiveValue(what, "min", -score[0] / 60, least_s / 60, self._all_needs_s / 60)
        cost, least = -score[1], max(0, -bound[1])
        if not self._bill.has_money:
            return ObjectiveValue("billed time", "min", cost, least)
        return ObjectiveValue("cost", "", cost, least)

    def _net_prices(self, options: Options) -> Floats:
        """Return each option's price, less the cancelling fee that keeping a contact spares."""
        fees = np.array([*(self._fees.get(contact.id, 0.0) for contact in options.existing), 0.0])
        spared: Floats = fees[np.where(options.source < 0, ~options.source, -1)]
        return self.network.cost(options.columns) - spared

    async def with_whole_passes(
        self, options: Options, runtime: SolverRuntime, is_quick: bool
    ) -> BoundedPlan:
        is_few, progress = len(options) <= FEW_OPTIONS, runtime.progress
        schedule, bound, bound_by = (
            Schedule.holding(options),
            self._bound_apart(options),
            BoundBy.EACH_ASSET,
        )
        if len(options) <= _MOST_FOR_THE_RELAXATION and fits_the_solver(options):
            least = await self._formulate(options, None).solve(runtime, relaxed=not is_few)
            best = await self._formulate(options, -least.bound).solve(runtime, relaxed=not is_few)
            if best.values is not None:
                shares = best.values[: len(options)]
                schedule = assign_antennas(options, np.flatnonzero(shares == 1))
                if is_few and least.is_proved and best.is_proved:
                    return BoundedPlan(
                        schedule.contacts, self.score(schedule.contacts), BoundBy.MIP
                    )
                halves = np.argsort(-shares, kind="stable")[: np.count_nonzero(shares)]
                await schedule.book_in_turn(
                    options, halves[shares[halves] < 1], progress.part(0.2, 0.2)
                )
                saved = (best.bound + HEURISTIC_TIE_WEIGHT * MOST_TIE_GAIN) / _CENTS
                bound = min(bound[0], least.bound), min(bound[1], saved - self._all_fees)
                bound_by = BoundBy.LP
        await self._improve(schedule, options, progress.part(0.2, 0.5))
        contacts = schedule.contacts
        may_search = not is_quick and 0 < options.capacity.sum() <= MOST_OPTIONS
        if may_search and bound_by != BoundBy.LP and self.score(contacts)[0] < bound[0] == 0:
            # Where antennas are not scarce, ejection alone meets the last needs, and soonest.
            ordered, search, _ = self._cover_search(options, None)
            ejected = await self._ejected(ordered, search, progress.part(0.5, 0.5))
            if not self._is_open(BoundedPlan(ejected, bound, bound_by)):
                return BoundedPlan(ejected, bound, bound_by)
        if self.score(contacts)[0] < bound[0]:
            # Where antennas are scarce, packing them tightly counts for more than low prices.
            packing = runtime.part(0.5, 0.6)
            packed = await MostTime(self.network).with_whole_passes(options, packing, True)
            schedule = Schedule(self.network, packed.contacts)
            await self._improve(schedule, options, progress.part(0.6, 0.7))
            contacts = max(contacts, schedule.contacts, key=self.score)
            at_most_s = packed.bound[0] * float(self.network.priority.min())
            bound = min(bound[0], at_most_s - exact_sum(self.need_s * self._weight)), bound[1]
        found = BoundedPlan(contacts, bound, bound_by)
        if may_search and self._is_open(found):
            return await self._by_lagrangian(options, found, progress.part(0.7, 1))
        return found

    def _is_open(self, plan: BoundedPlan) -> bool:
        """Tell whether a plan is far from its bound, or short although all needs might be met."""
        short, cost = (-term for term in self.score(plan.contacts))
        return cost + plan.bound[1] > _CLOSE * cost or (short > 0 and not plan.bound[0])

    def _cover_search(
        self, options: Options, shortfall_s: Floats | None
    ) -> tuple[Options, CoverSearch, float]:
        """Return the options in order of need, their search, and the cost that is sunk already.

        The search covers what held contacts leave of each need, less any accepted shortfall.
        """
        options = options.take(np.lexsort((options.end_s, self._need_of(options.columns))))
        spans, is_free = options.columns, ~options.is_held
        held = ContactColumns.of([contact for contact in options.existing if contact.held])
        wanted_s = self.shortfall_s(held) - (0 if shortfall_s is None else shortfall_s)
        billed_s = self._bill.all_billed_s(spans.site, spans.seconds) * is_free
        unused = zip(
            self._bill.commitments, self._bill.unused_s(held.site, held.seconds), strict=True
        )
        prepaid = [
            (
                commitment.price_per_s * billed_s * np.isin(spans.site, commitment.sites),
                commitment.price_per_s * left_s,
            )
            for commitment, left_s in unused
            if left_s * commitment.price_per_s > 0
        ]
        prices = self._net_prices(options) * is_free
        search = CoverSearch(options, self._need_of(spans), wanted_s, prices, prepaid)
        return options, search, exact_sum(self.network.cost(held)) + self._all_fees

    async def _ejected(
        self, options: Options, search: CoverSearch, progress: Progress
    ) -> list[Contact]:
        """Return the contacts that the ejection search finds, improved by coordinate descent."""
        schedule = await search.plan(progress.part(0, 0.7))
        await self._improve(schedule, options, progress.part(0.7, 1))
        return schedule.contacts

    async def _by_lagrangian(
        self, options: Options, found: BoundedPlan, progress: Progress
    ) -> BoundedPlan:
        """Improve a plan and tighten the bound on its cost, by Lagrangian relaxation."""
        contacts, could_meet_all = found.contacts, not found.bound[0]
        shortfall_s = None if could_meet_all else self.shortfall_s(ContactColumns.of(contacts))
        options, search, sunk = self._cover_search(options, shortfall_s)
        least = sunk + await search.bound(progress.part(0, 0.05))
        short, cost = (-term for term in self.score(contacts))
        if short or cost - least > _CLOSE * cost:
            await search.fit_multipliers(progress.part(0.05, 0.3))
            least = max(least, sunk + await search.bound(progress.part(0.3, 0.3)))
            ejected = await self._ejected(options, search, progress.part(0.3, 0.5))
            contacts = max(contacts, ejected, key=self.score)
        short, cost = (-term for term in self.score(contacts))
        # A plan that is past a quota will lose most of its contacts, so it is not worth refining.
        is_whole = not (short or past_quotas(self.network, contacts, lambda _: 0))
        if is_whole and search.due and cost - max(least, -found.bound[1]) > _FAR * cost:
            mixture = CoverMixture(search, cost / int(np.count_nonzero(self.need_s)))
            await mixture.fit_multipliers(progress.part(0.5, 0.6))
            # If the first searches end too far from the bound, it is sharpened and more follow.
            for is_first, part in ((True, progress.part(0.6, 0.8)), (False, progress.part(0.8, 1))):
                search.multipliers = (
                    mixture.multipliers if is_first else await mixture.sharpened(part.part(0, 0))
                )
                least = max(least, sunk + await search.bound(part.part(0, 0)))
                enough = max(least, -found.bound[1]) / (1 - _FAR)
                contacts = await self._settled(mixture, is_first, options, contacts, enough, part)
                if -self.score(contacts)[1] <= enough:
                    break
        # Another plan might share a shortfall out differently, and cost less.
        if could_meet_all and (tighter := round(0.001 - least, 3)) < found.bound[1]:
            return BoundedPlan(contacts, (found.bound[0], tighter), BoundBy.LAGRANGIAN)
        return BoundedPlan(contacts, found.bound, found.bound_by)

    async def _settled(
        self,
        mixture: CoverMixture,
        is_first: bool,
        options: Options,
        contacts: list[Contact],
        enough: float,
        progress: Progress,
    ) -> list[Contact]:
        """Search for cheaper plans than this one, until one costs no more than `enough`."""
        for done, reinforcement in enumerate(mixture.searches(is_first), 1):
            if -self.score(contacts)[1] <= enough:
                break
            part = progress.part(1 - 1 / done, 1 - 1 / (done + 1))
            schedule = assign_antennas(options, await mixture.settle(reinforcement, part))
            await self._improve(schedule, options, part.part(1, 1))
            contacts = max(contacts, schedule.contacts, key=self.score)
        return contacts

    def _formulate(self, options: Options, most_short: float | None) -> Formulation:
        """Formulate the least shortfall or, once that is known, the least cost."""
        spans, needs = options.columns, np.arange(len(self.need_s))
        tie_weight = 1 if len(options) <= FEW_OPTIONS else HEURISTIC_TIE_WEIGHT
        saving = tie_weight * tie_breaks(options) - _CENTS * self._net_prices(options)
        if most_short is None:
            formulation = Formulation(options, np.zeros(len(options)))
            short = formulation.add_columns(-self._weight, self.need_s)
        else:
            formulation = Formulation(options, saving)
            short = formulation.add_columns(np.zeros(len(needs)), self.need_s)
        need = self._need_of(spans)
        met = need, np.arange(len(options)), np.minimum(spans.seconds, self.need_s[need])
        formulation.add_rows(self.need_s, np.inf, met, (needs, short, 1))
        if most_short is not None:
            formulation.add_rows(
                -np.inf, most_short + 0.002, (np.zeros_like(needs), short, self._weight)
            )
            billed_s = self._bill.all_billed_s(spans.site, spans.seconds)
            for commitment in self._bill.commitments:
                unused = formulation.add_columns(
                    np.array([-_CENTS * commitment.price_per_s]), commitment.owed_s
                )
                own = np.flatnonzero(np.isin(spans.site, commitment.sites))
                used = np.zeros_like(own), own, billed_s[own]
                formulation.add_rows(
                    commitment.owed_s, np.inf, used, (np.zeros_like(unused), unused, 1)
                )
        return formulation

    def _bound_apart(self, options: Options, *, by_parts: bool = False) -> Score:
        """Bound the score by filling each need from its cheapest seconds, ignoring all clashes.

        Unused committed minutes cost at least nothing, and at least their price however negative.
        Each commitment in turn takes whichever of the two gives the better bound.
        """
        spans = options.columns
        prices, billed_s = (
            self._net_prices(options),
            self._bill.all_billed_s(spans.site, spans.seconds),
        )
        if by_parts:
            # A part may dodge the rounding, and so cost less for each second than its pass.
            prices = prices - (billed_s - spans.seconds) * self._bill.prices_per_s[spans.site]
            billed_s = spans.seconds
        paid = 0.0 if by_parts else self._all_fees
        short, least = self._filled(spans, prices, by_parts)
        for commitment in self._bill.commitments:
            lower = prices - commitment.price_per_s * billed_s * np.isin(
                spans.site, commitment.sites
            )
            rest, owed = (
                self._filled(spans, lower, by_parts)[1],
                commitment.price_per_s * commitment.owed_s,
            )
            if rest - owed < least:
                prices, least, paid = lower, rest, paid + owed
        return short, round(least - paid, 6)

    def _filled(self, spans: ContactColumns, prices: Floats, by_parts: bool) -> Score:
        """Return the score of filling each need from its cheapest seconds, ignoring all clashes."""
        seconds, need = spans.seconds, self._need_of(spans)
        price = np.maximum(prices, 0) / seconds
        if by_parts and self.days > 1:
            # A part may start on a later day than its pass, so take all days together.
            need = spans.satellite
            wanted_s, weight = self.need_s.reshape(-1, self.days).sum(1), self.network.priority
        else:
            wanted_s, weight = self.need_s, self._weight
        order = np.lexsort((price, need))
        before_s = np.cumsum(seconds[order]) - seconds[order]
        before_s -= before_s[np.searchsorted(need[order], need[order])]
        used_s = np.clip(wanted_s[need[order]] - before_s, 0, seconds[order])
        short_s = wanted_s - np.bincount(need[order], used_s, len(wanted_s))
        cost = exact_sum(used_s * price[order]) + exact_sum(prices[prices < 0])
        return -exact_sum(short_s * weight), -cost

    async def _improve(self, schedule: Schedule, options: Options, progress: Progress) -> None:
        needs = options.grouped(self._need_of(options.columns))
        search = CoordinateDescent(schedule, self.need_s, self._contacts_for, self._price)
        await search.improve(options, needs, progress)

    def _contacts_for(self, schedule: Schedule, need: int) -> list[Contact]:
        satellite, day = divmod(need, self.days)
        own = schedule.of_satellite[satellite]
        return [contact for contact in own if (contact.start_s - self.first_day_s) // DAY_S == day]

    def still_wanted_s(self, schedule: Schedule, offer: Contact) -> int:
        """Return how far the schedule falls short of the daily need that an offer counts for."""
        need = offer.satellite * self.days + (offer.start_s - self.first_day_s) // DAY_S
        met_s = sum(
            contact.end_s - contact.start_s for contact in self._contacts_for(schedule, need)
        )
        return max(0, int(self.need_s[need]) - met_s)

    def _price(self, contact: Contact) -> float:
        price = self._bill.price(contact.site, contact.end_s - contact.start_s)
        return price - self._fees.get(contact.id, 0)

    async def with_parts(
        self, opportunities: Options, start: list[Contact], progress: Progress
    ) -> BoundedPlan:
        schedule, least_s = Schedule(self.network, start), self.network.min_contact_s

        def useful(part: Contact) -> Contact | None:
            wanted_s = self.still_wanted_s(schedule, part)
            # The rest of a billed minute is free, and may spare another contact.
            paid_s = int(self._bill.billed_s(part.site, max(wanted_s, least_s)))
            end_s = min(part.end_s, part.start_s + paid_s)
            return part._replace(end_s=end_s) if wanted_s else None

        for stage in range(2):
            dearest = sorted(
                schedule.contacts, key=lambda c: -self._price(c) / (c.end_s - c.start_s)
            )
            for contact in dearest:
                if not contact.held:
                    schedule.remove(contact)
                    if needed := useful(contact):
                        schedule.add(needed)
                await progress.advance(stage / 2)
            if not stage:
                await fill_free_time(schedule, opportunities, useful, progress.part(0, 0.5))
        return BoundedPlan(
            schedule.contacts, self._bound_apart(opportunities, by_parts=True), BoundBy.EACH_ASSET
        )
