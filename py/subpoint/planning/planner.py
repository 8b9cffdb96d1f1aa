"""Makes a plan with its bound, from a problem and the plan that stood before."""

from collections import Counter
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from subpoint.core.constants import Floats, Int64s
from subpoint.core.progress import Progress
from subpoint.planning.model.batteries import past_batteries
from subpoint.planning.model.carry_over import (
    CarryOver,
    PriorContact,
    as_prior,
    committed,
    with_ids,
)
from subpoint.planning.model.limits import most_within_quotas, past_quotas
from subpoint.planning.model.network import Contact, Network
from subpoint.planning.model.notice import fees_to_cancel, frozen_until_s, held_until_s
from subpoint.planning.model.options import Options
from subpoint.planning.model.problem import Problem
from subpoint.planning.model.schedule import Schedule
from subpoint.planning.solvers.interface import SolverRuntime
from subpoint.planning.solvers.least_cost import LeastCost
from subpoint.planning.solvers.most_data import MostData
from subpoint.planning.solvers.most_time import MostCapacity, MostTime
from subpoint.planning.solvers.optimiser import (
    BoundBy,
    BoundedPlan,
    ObjectiveValue,
    Optimiser,
    Replan,
    Score,
)
from subpoint.planning.solvers.shortest_gap import ShortestGap
from subpoint.scene.billing import account_of

# Why a search may not move a contact that an earlier search of the same plan has booked.
_FASTER, _QUOTA, _BATTERY = "faster", "quota", "battery"
_GOLDEN_RATIO = (1 + 5**0.5) / 2


@dataclass(frozen=True)
class Plan:
    problem: Problem
    optimiser: Optimiser
    contacts: list[Contact]
    bound: Score
    bound_by: str
    whole: BoundedPlan
    """The plan of whole passes, from which any booking of parts began."""
    unchanged: list[Contact]
    """These contacts are what is left of the former plan if nothing is moved."""
    first_come: list[Contact]
    warnings: list[str]
    frozen_until_s: Int64s
    """This is the end of the provider's notice period at each site."""
    full_sites: tuple[int, ...] = ()
    """The sites at which a provider's quota left no room for more."""
    drained: tuple[int, ...] = ()
    """The satellites whose batteries could bear no more contacts."""

    @property
    def objective(self) -> ObjectiveValue:
        return self.evaluate(self.contacts, self.bound)

    def evaluate(self, contacts: Sequence[Contact], bound: Score | None = None) -> ObjectiveValue:
        score = self.optimiser.score(contacts)
        return self.optimiser.objective_value(score, max(bound or score, score))


def _optimiser_for(
    problem: Problem, fees: Mapping[str, float], passed_on_s: Floats | None
) -> Optimiser:
    network = problem.network
    match network.objective:
        case "contact_time":
            return MostTime(network)
        case "data_volume":
            is_limited = any(profile.generation_mbps is not None for profile in network.profiles)
            return MostData(network) if is_limited else MostCapacity(network)
        case "least_cost":
            return LeastCost(network, fees, passed_on_s)
        case "worst_gap":
            return ShortestGap(network, problem.bookable.satellite)


@dataclass(frozen=True)
class ReplanStart:
    """The start of a search: the locks, and the prior contacts where they still fit."""

    priors: Sequence[PriorContact]
    replan: Replan
    notice_s: int
    frozen_until_s: Int64s
    locks: list[Contact]
    unchanged: list[Contact]
    existing: list[Contact]
    """The prior contacts that are unchanged, or were moved within their pass."""
    warnings: list[str]
    has_no_conflicts: bool
    """Whether each contact is whole and has its first choice of antenna."""
    passed_on_s: Floats | None = None
    """Each satellite's lost time that the first day cannot make up, and the second day must."""

    @classmethod
    async def of(
        cls,
        problem: Problem,
        priors: Sequence[PriorContact],
        replan: Replan,
        notice_s: int | None,
        progress: Progress,
    ) -> "ReplanStart":
        """Hold the locks, keep the prior contacts that still fit, and try to shift the others."""
        network = problem.network
        notice_s = network.start_s if notice_s is None else notice_s
        told_s = network.told_at_s(notice_s)
        frozen_s = frozen_until_s(network, told_s)
        carry_over = CarryOver(problem, held_until_s(network, told_s).tolist())
        carry_over.hold_locks()
        locks = carry_over.schedule.contacts
        disrupted = carry_over.keep_in_place(priors, notice_s)
        unchanged = carry_over.schedule.contacts
        await progress.advance(0.02)
        carry_over.shift(disrupted, notice_s)
        existing = carry_over.schedule.contacts
        if replan != "keep":
            existing, unchanged = _released(existing, "kept"), _released(unchanged, "kept")
        contacts = locks, unchanged, existing
        has_no_conflicts = not (disrupted or carry_over.has_yielded)
        return cls(
            priors, replan, notice_s, frozen_s, *contacts, carry_over.warnings, has_no_conflicts
        )

    async def without(self, site: int, problem: Problem, progress: Progress) -> "ReplanStart":
        """Return this start for the same problem less one site.

        The start is not always built anew, so its warnings may still speak of that site.
        """
        if not self.has_no_conflicts:
            return await self.of(problem, self.priors, self.replan, self.notice_s, progress)
        locks, kept = ([c for c in own if c.site != site] for own in (self.locks, self.existing))
        return replace(self, locks=locks, unchanged=kept, existing=kept)

    def holding(
        self, network: Network, kept: list[Contact], is_held: Callable[[Contact], bool], reason: str
    ) -> "ReplanStart":
        """Return a start from the kept contacts, of which those that `is_held` picks stay put."""
        kept = [c._replace(held=c.held or reason) if is_held(c) else c for c in kept]
        return replace(self, existing=kept, unchanged=kept, priors=as_prior(network, kept))


async def make_plan(
    problem: Problem,
    runtime: SolverRuntime,
    priors: Sequence[PriorContact] = (),
    replan: Replan = "keep",
    notice_s: int | None = None,
    *,
    is_quick: bool = False,
) -> Plan:
    """Make the best plan for a problem, around the prior contacts as `replan` says.

    Prior contacts that start before `notice_s` do not move, and no new one starts before it.
    """
    replan_start = await ReplanStart.of(problem, priors, replan, notice_s, runtime.progress)
    return await plan_around(problem, replan_start, runtime, is_quick)


async def plan_around(
    problem: Problem, replan_start: ReplanStart, runtime: SolverRuntime, is_quick: bool
) -> Plan:
    """Return the best plan around what stands. Lost time that today cannot make up moves on."""
    plan = await _within_quotas(problem, replan_start, runtime, is_quick)
    if isinstance(plan.optimiser, LeastCost):
        left_s = plan.optimiser.left_to_make_up_s(plan.contacts)
        if left_s.any():
            again = replace(replan_start, passed_on_s=left_s)
            return await _within_quotas(problem, again, runtime.part(1, 1), is_quick)
    return plan


async def _within_quotas(
    problem: Problem, replan_start: ReplanStart, runtime: SolverRuntime, is_quick: bool
) -> Plan:
    """Plan without quotas, hold what fits a quota that is exceeded, and plan the other sites anew.

    A quota can only make a plan worse, so the first plan's bound holds. Where no contact adds more
    than its own gain, so does the sum of the most that the quotas allow and the bound of the
    contacts that no quota limits.
    """
    network, offered, later = problem.network, problem.opportunities, runtime.part(1, 1)
    free = await _within_batteries(problem, replan_start, runtime, is_quick)
    accounts = [account_of(gateway) for gateway in network.scope.gateways]
    is_full = np.zeros(len(accounts), bool)

    async def replan(past: set[Contact], kept: list[Contact]) -> Plan:
        exceeded = {accounts[contact.site] for contact in past}
        is_full[[account in exceeded for account in accounts]] = True
        rest = replan_start.holding(network, kept, lambda contact: is_full[contact.site], _QUOTA)
        others = problem.only(~is_full[offered.site])
        return await _within_batteries(others, rest, later, is_quick)

    plan = await _trimmed(
        free, lambda plan: past_quotas(network, plan.contacts, _quota_rank(plan)), replan, _QUOTA
    )
    plan = replace(plan, full_sites=tuple(np.flatnonzero(is_full).tolist()))
    if is_full.any() and isinstance(plan.optimiser, MostTime | LeastCost) and not is_quick:
        # A contact that is over when the providers are told takes none of a quota.
        told_s = network.told_s
        unlimited = problem.only(~is_full[offered.site] | (offered.start_s < told_s))
        others = [c for c in replan_start.existing if not is_full[c.site] or c.start_s < told_s]
        alone = replace(replan_start, existing=others, unchanged=others)
        bound = (await _search(unlimited, alone, later, True)).bound[0]
        options = problem.bookable if network.is_partial else problem.bookable.within_budgets()
        options = options.including(replan_start.existing)
        bound += most_within_quotas(options, plan.optimiser.gains(options.columns), is_full)
        if not replan_start.locks and bound < plan.bound[0]:
            plan = replace(plan, bound=(bound, *plan.bound[1:]), bound_by=BoundBy.QUOTAS)
    past = set(past_quotas(network, plan.first_come, lambda contact: contact.start_s))
    return replace(
        plan,
        contacts=with_ids(network, plan.contacts, replan_start.priors),
        first_come=[contact for contact in plan.first_come if contact not in past],
    )


async def _within_batteries(
    problem: Problem, replan_start: ReplanStart, runtime: SolverRuntime, is_quick: bool
) -> Plan:
    """Plan without batteries, hold what fits one that is overdrawn, and plan the others anew.

    A battery can only make a plan worse, so the first plan's bound holds.
    """
    network, later = problem.network, runtime.part(1, 1)
    free = await _search(problem, replan_start, runtime, is_quick)
    is_drained = np.zeros(len(network.profiles), bool)

    async def replan(past: set[Contact], kept: list[Contact]) -> Plan:
        is_drained[[contact.satellite for contact in past]] = True
        rest = replan_start.holding(network, kept, lambda c: is_drained[c.satellite], _BATTERY)
        others = problem.only(~is_drained[problem.opportunities.satellite])
        return await _search(others, rest, later, is_quick)

    plan = await _trimmed(
        free, lambda plan: past_batteries(network, plan.contacts), replan, _BATTERY
    )
    if not is_drained.any():
        return free
    first_come = sorted(set(free.first_come) - set(past_batteries(network, free.first_come)))
    return replace(plan, first_come=first_come, drained=tuple(np.flatnonzero(is_drained).tolist()))


async def _trimmed(
    free: Plan,
    past_limit: Callable[[Plan], Iterable[Contact]],
    replan: Callable[[set[Contact], list[Contact]], Awaitable[Plan]],
    reason: str,
) -> Plan:
    """Drop the contacts that pass a limit and plan again around the rest, until none passes it.

    `replan` is given the dropped contacts and the kept ones. Those that it holds for `reason` are
    released at the end, and the plan keeps the bound of `free`, which ignored the limit.
    """
    plan = free
    while past := set(past_limit(plan)):
        plan = await replan(past, [contact for contact in plan.contacts if contact not in past])
    if plan is free:
        return free
    whole = replace(free.whole, contacts=plan.whole.contacts)
    return replace(free, contacts=_released(plan.contacts, reason), whole=whole)


def _quota_rank(plan: Plan) -> Callable[[Contact], float]:
    """Return the order in which new contacts get a quota's room."""
    optimiser = plan.optimiser
    if isinstance(optimiser, MostTime):
        return lambda contact: -optimiser.gain(contact)
    if isinstance(optimiser, LeastCost):
        # A quota comes free as contacts end, so a later day's needs can be booked later.
        return lambda contact: contact.start_s
    # Multiples of the golden ratio spread any share of a satellite's contacts evenly over time.
    seen, ranks = Counter[int](), {}
    for contact in plan.contacts:
        seen[contact.satellite] += 1
        ranks[contact] = seen[contact.satellite] * _GOLDEN_RATIO % 1
    return ranks.__getitem__


async def _search(
    problem: Problem, replan_start: ReplanStart, runtime: SolverRuntime, is_quick: bool
) -> Plan:
    """Plan whole passes and then any parts, in the fastest bands and then in the slower."""
    network, progress = problem.network, runtime.progress
    priors, notice_s = replan_start.priors, replan_start.notice_s
    frozen_s = replan_start.frozen_until_s
    locks, unchanged, existing = replan_start.locks, replan_start.unchanged, replan_start.existing
    fees = _fees_at_stake(network, existing, network.told_at_s(notice_s))
    optimiser = _optimiser_for(problem, fees, replan_start.passed_on_s)
    bookable = problem.bookable.outside_notice(frozen_s)
    is_best, is_spare = bookable.by_band()
    if network.objective == "data_volume":
        is_best, is_spare = is_best | is_spare, is_spare & False
    best = bookable.take(is_best)
    first_come = (
        [] if is_quick else await _first_come(best, optimiser, locks, progress.part(0.02, 0.07))
    )
    # A heuristic must never do worse than the prior plan, or than first-come booking.
    fallbacks = [existing] if existing is unchanged else [existing, unchanged]
    last_resort = [first_come] if first_come and not priors and notice_s <= network.start_s else []
    search = _PlanSearch(optimiser, replan_start.replan == "sparing" and bool(priors), is_quick)
    share = 0.4 if is_spare.any() else 1
    whole, found = await search.around(
        best.not_before(notice_s), fallbacks, last_resort, runtime.part(0.07, share)
    )
    if is_spare.any():
        # Slower bands take what the faster leave. The bound is of all plans, whatever their bands.
        spare = bookable.take(is_spare).not_before(notice_s)
        held = [contact._replace(held=contact.held or _FASTER) for contact in found.contacts]
        _, filled = await search.around(spare, [held], [], runtime.part(share, 0.7))
        every = bookable.take(is_best | is_spare).not_before(notice_s)
        loose = await replace(search, is_quick=True).around(
            every, fallbacks, [], runtime.part(0.7, 1)
        )
        booked = _released(filled.contacts, _FASTER)
        whole = replace(loose[0], contacts=whole.contacts if network.is_partial else booked)
        found = replace(loose[1], contacts=booked)
    return Plan(
        problem,
        optimiser,
        found.contacts,
        found.bound,
        found.bound_by,
        whole,
        unchanged,
        first_come,
        replan_start.warnings,
        frozen_s,
    )


@dataclass(frozen=True)
class _PlanSearch:
    optimiser: Optimiser
    is_sparing: bool
    is_quick: bool

    async def around(
        self,
        opportunities: Options,
        priors: list[list[Contact]],
        others: list[list[Contact]],
        runtime: SolverRuntime,
    ) -> tuple[BoundedPlan, BoundedPlan]:
        """Return the plan of whole passes and the final plan, around the first of `priors`.

        A prior plan wins a tie with what is found, and what is found wins a tie with `others`.
        """
        optimiser, existing = self.optimiser, priors[0]
        is_partial = optimiser.network.is_partial
        search = optimiser.sparing_contacts if self.is_sparing else optimiser.with_whole_passes
        options = opportunities.within_budgets().around(existing)
        found = await search(options, runtime.part(0, 0.5 if is_partial else 1), self.is_quick)
        whole = replace(
            found, contacts=max([*priors, found.contacts, *others], key=optimiser.score)
        )
        if not is_partial:
            return whole, whole
        progress = runtime.progress.part(0.5, 1, "Booking parts of passes")
        held = [contact for contact in existing if contact.held]
        parts = await optimiser.with_parts(opportunities.including(held), whole.contacts, progress)
        return whole, replace(
            parts, contacts=max(whole.contacts, parts.contacts, key=optimiser.score)
        )


def _fees_at_stake(network: Network, existing: list[Contact], told_s: int) -> dict[str, float]:
    """Return the cancelling fee, by id, of each committed contact that this plan may give up."""
    free = {contact.id for contact in existing if not contact.held}
    booked = [prior for prior in committed(network) if prior.id in free] if free else []
    fees = fees_to_cancel(network.scope.scene, booked, told_s)
    return {prior.id: fee for prior, fee in zip(booked, fees, strict=True) if fee}


def _released(contacts: list[Contact], reason: str) -> list[Contact]:
    """Return the contacts, with those that were held for this reason free to move again."""
    return [c._replace(held="") if c.held == reason else c for c in contacts]


async def _first_come(
    bookable: Options, optimiser: Optimiser, locks: list[Contact], progress: Progress
) -> list[Contact]:
    """Book each whole pass, in order of rise, if it still fits and is still needed."""
    options, network = bookable.within_budgets(), bookable.network
    schedule, order = Schedule(network, locks), np.argsort(options.start_s, kind="stable")
    # Most passes clash with the latest booking. These two lists show that without a search.
    satellite_free_s = [network.start_s] * len(network.profiles)
    antenna_free_s = [dict.fromkeys(pool.antennas, network.start_s) for pool in options.pools]
    columns = options.start_s, options.end_s, options.satellite, options.pool, options.link
    rows = zip(*(column[order].tolist() for column in columns), strict=True)
    for done, (start_s, end_s, satellite, pool, link) in enumerate(rows):
        if done % 1000 == 0:
            await progress.advance(done / len(order))
        if start_s < satellite_free_s[satellite] or start_s < min(antenna_free_s[pool].values()):
            continue
        site, antennas = options.pools[pool]
        offer = Contact(start_s, end_s, satellite, site, 0, link)
        is_wanted = not isinstance(optimiser, LeastCost) or optimiser.still_wanted_s(
            schedule, offer
        )
        if is_wanted and (booked := schedule.book(offer, antennas)):
            satellite_free_s[satellite] = end_s
            antenna_free_s[pool][booked.antenna] = end_s + network.turnaround_s[site]
    return schedule.contacts
