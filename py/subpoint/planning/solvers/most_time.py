"""Plans for the objectives that add up over contacts: contact time, and the links' capacity.

HiGHS solves the linear relaxation of `formulation.py`, whose value bounds every plan. If its
solution is fractional, branch and bound proves a small problem's optimum, and a diving heuristic
rounds a larger one's. A problem that is too large for the solver goes to `lagrangian.py`.
"""

from collections.abc import Sequence

import numpy as np

from subpoint.core.arrays import exact_sum
from subpoint.core.constants import Floats
from subpoint.core.progress import Progress
from subpoint.planning.model.network import MEGABITS_IN_GB, Contact, ContactColumns, Network
from subpoint.planning.model.options import Options
from subpoint.planning.model.schedule import Schedule, assign_antennas, with_antennas
from subpoint.planning.solvers.formulation import (
    FEW_OPTIONS,
    HEURISTIC_TIE_WEIGHT,
    MOST_TIE_GAIN,
    Formulation,
    fits_the_solver,
    tie_breaks,
)
from subpoint.planning.solvers.interface import SolverRuntime
from subpoint.planning.solvers.lagrangian import LagrangianSearch
from subpoint.planning.solvers.optimiser import (
    WORTH_A_CHANGE_S,
    BoundBy,
    BoundedPlan,
    ObjectiveValue,
    Optimiser,
    Score,
)
from subpoint.planning.solvers.partial import fill_free_time, improve_antennas
from subpoint.planning.solvers.partial_bound import bound_with_parts

# The most fractional options times all options: HiGHS cannot limit the work in its root node.
_MOST_TO_BRANCH_ON = 600_000
_DIVES = 24


class MostTime(Optimiser):
    """The objective of the most contact time, in seconds at the lowest priority."""

    def __init__(self, network: Network) -> None:
        super().__init__(network)
        self.lowest = float(network.priority.min())
        self.weight = network.priority / self.lowest
        self._weights: list[float] = self.weight.tolist()
        self.weighted = "" if (network.priority == 1).all() else "weighted "

    def gains(self, spans: ContactColumns) -> Floats:
        return spans.seconds * self.weight[spans.satellite]

    def gain_rate(self, contact: Contact) -> float:
        """Return the most that one second of the contact can gain."""
        return self._weights[contact.satellite]

    def gain(self, contact: Contact) -> float:
        return self.gain_rate(contact) * (contact.end_s - contact.start_s)

    def score(self, contacts: Sequence[Contact]) -> Score:
        return (exact_sum(self.gains(ContactColumns.of(contacts))),)

    def objective_value(self, score: Score, bound: Score) -> ObjectiveValue:
        """Convert a score and its bound to minutes of contact time, weighted by priority."""
        unit = self.lowest / 60
        return ObjectiveValue(
            f"{self.weighted}contact time", "min", score[0] * unit, bound[0] * unit
        )

    async def with_whole_passes(
        self, options: Options, runtime: SolverRuntime, is_quick: bool
    ) -> BoundedPlan:
        return await self._search(options, self.gains(options.columns), runtime, is_quick)

    async def sparing_contacts(
        self, options: Options, runtime: SolverRuntime, is_quick: bool
    ) -> BoundedPlan:
        gain = self.gains(options.columns)
        # The bound must be of the objective itself, with no reward for keeping.
        best = await self._search(options, gain, runtime.part(0, 0.4), is_quick=True)
        rewarded = np.where(options.source < 0, gain + WORTH_A_CHANGE_S, gain)
        spared = await self._search(options, rewarded, runtime.part(0.4, 1), is_quick)
        return BoundedPlan(spared.contacts, best.bound, best.bound_by)

    async def _search(
        self, options: Options, gain: Floats, runtime: SolverRuntime, is_quick: bool
    ) -> BoundedPlan:
        """Maximise the total gain with HiGHS if it can, or else by Lagrangian relaxation."""
        gain = gain + tie_breaks(options)
        if fits_the_solver(options) and (found := await self._solve(options, gain, runtime)):
            return found
        contacts, bound = await LagrangianSearch(options, gain).search(runtime.progress, is_quick)
        return BoundedPlan(contacts, (round(bound + MOST_TIE_GAIN, 3),), BoundBy.LAGRANGIAN)

    async def _solve(
        self, options: Options, gain: Floats, runtime: SolverRuntime
    ) -> BoundedPlan | None:
        """Maximise the total gain with HiGHS, or return None if the relaxation gives no solution.

        A small problem's optimum is proved. Otherwise a dive rounds the relaxation's solution.
        """
        is_few = len(options) <= FEW_OPTIONS
        # Transmit budgets are knapsacks, which branch and bound does not close in useful time.
        is_hard = not is_few and options.network.budget_s[options.link].any()
        tie_weight = HEURISTIC_TIE_WEIGHT if is_hard else 1
        formulation = Formulation(options, gain + (tie_weight - 1) * tie_breaks(options))
        relaxation = await formulation.solve(runtime, relaxed=True)
        if (shares := relaxation.values) is None:
            return None
        fractions = np.count_nonzero(shares % 1)
        is_proved = not fractions and not is_hard
        if fractions and not is_hard and fractions * len(options) <= _MOST_TO_BRANCH_ON:
            solution = await formulation.solve(runtime)
            # An unproved solution may differ between builds of HiGHS, so it is not used.
            if is_proved := solution.is_proved and solution.values is not None:
                shares = shares if solution.values is None else solution.values
        if is_proved:
            contacts = with_antennas(options, np.flatnonzero(shares == 1))
            gained = exact_sum(self.gains(ContactColumns.of(contacts)))
            return BoundedPlan(contacts, (gained,), BoundBy.MIP)
        shares = await _dive(formulation, shares, runtime)
        schedule = assign_antennas(options, np.flatnonzero(shares == 1))
        await schedule.book_in_turn(options, np.lexsort((-gain, -shares)), runtime.progress)
        return BoundedPlan(
            schedule.contacts, (relaxation.bound + tie_weight * MOST_TIE_GAIN,), BoundBy.LP
        )

    async def with_parts(
        self, opportunities: Options, start: list[Contact], progress: Progress
    ) -> BoundedPlan:
        schedule = Schedule(self.network, start)
        free = opportunities.take(opportunities.source >= 0)
        await improve_antennas(schedule, free, self.gain_rate, self.gain, progress.part(0, 0.65))
        if self.network.budget_s.any():
            await fill_free_time(schedule, free, lambda part: part, progress.part(0.65, 0.7))
        by_antennas, by_satellite = await bound_with_parts(
            opportunities, self.gain_rate, progress.part(0.7, 1)
        )
        return BoundedPlan(
            schedule.contacts,
            (min(by_antennas, exact_sum(by_satellite.values())),),
            BoundBy.EACH_ASSET,
        )


class MostCapacity(MostTime):
    """The objective of the most capacity, in seconds at the lowest priority and highest rate."""

    def __init__(self, network: Network) -> None:
        super().__init__(network)
        self.top_rate_mbps = float(network.rate_mbps.max(initial=1e-6))

    def gains(self, spans: ContactColumns) -> Floats:
        return self.network.megabits(spans) / self.top_rate_mbps * self.weight[spans.satellite]

    def gain_rate(self, contact: Contact) -> float:
        share = self.network.peak_mbps(contact) / self.top_rate_mbps
        return super().gain_rate(contact) * share

    def gain(self, contact: Contact) -> float:
        share = self.network.top_mbps(contact) / self.top_rate_mbps
        return super().gain_rate(contact) * share * self.network.full_rate_s(contact)

    def objective_value(self, score: Score, bound: Score) -> ObjectiveValue:
        unit = self.lowest * self.top_rate_mbps / MEGABITS_IN_GB
        return ObjectiveValue(f"{self.weighted}data volume", "GB", score[0] * unit, bound[0] * unit)


async def _dive(formulation: Formulation, shares: Floats, runtime: SolverRuntime) -> Floats:
    """Round a relaxed solution by diving: fix the largest fractions, and solve again."""
    options = formulation.options
    for _ in range(_DIVES):
        rows = np.flatnonzero(shares % 1)
        if not len(rows):
            break
        rows = rows[np.lexsort((-formulation.gain[rows], -shares[rows]))][: 1 + len(rows) // 6]
        schedule = assign_antennas(options, np.flatnonzero(shares == 1))
        fits = [schedule.book(*offer) is not None for offer in options.contacts(rows)]
        formulation.fix(np.append(np.flatnonzero(shares == 1), rows[fits]), 1)
        formulation.fix(rows[:0] if any(fits) else rows[:1], 0)
        narrower = (await formulation.solve(runtime, relaxed=True)).values
        if narrower is None:
            break
        shares = narrower
    return shares
