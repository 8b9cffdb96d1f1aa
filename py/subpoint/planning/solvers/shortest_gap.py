"""Plans for the shortest worst gap between contacts, and then books the time that is left.

A plan that meets one gap meets every longer gap, so the best is found by bisection. A small problem
asks an integer program, a set cover with clash constraints, whether each gap is feasible. A large
one uses earliest deadline first (Jackson's rule), and then `gap_chains.py`.
"""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from heapq import heapify, heappop, heappush

import numpy as np

from subpoint.core.arrays import int64s, ranges
from subpoint.core.constants import Indices, Int64s
from subpoint.core.intervals import Spans
from subpoint.core.progress import Progress
from subpoint.planning.model.network import Contact, ContactColumns, Network
from subpoint.planning.model.options import Options
from subpoint.planning.model.schedule import Schedule, assign_antennas
from subpoint.planning.solvers.congestion import MOST_OPTIONS
from subpoint.planning.solvers.formulation import (
    FEW_OPTIONS,
    Formulation,
    tie_breaks,
)
from subpoint.planning.solvers.gap_chains import ChainSearch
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

_CLOSE_S = 30
_MOST_EVICTIONS = 2_500
_LATEST_OFFERS = 40


def longest_gaps(network: Network, spans: ContactColumns) -> tuple[Int64s, Int64s]:
    """Return each satellite's longest gap between contacts, and when it starts.

    The window's edges count as contacts, unless the plan continues another. The first gap then
    begins with the last contact before the window.
    """
    count = len(network.profiles)
    satellite = np.append(spans.satellite, np.arange(count))
    edge_s = np.full(count, network.end_s, np.int64)
    start_s, end_s = np.append(spans.start_s, edge_s), np.append(spans.end_s, edge_s)
    order = np.lexsort((start_s, satellite))
    satellite, line = satellite[order], Spans.of(satellite[order], start_s[order], end_s[order])
    since_s = network.continuity.served_until_s[satellite]
    origin = Spans.of(satellite, since_s, 0).start
    gap_from = np.maximum(np.append(origin[:1], np.maximum.accumulate(line.end)[:-1]), origin)
    gap_s = np.maximum(line.start - gap_from, 0)
    longest = np.lexsort((-gap_s, satellite))[np.searchsorted(satellite, np.arange(count))]
    return gap_s[longest], (gap_from - origin + since_s)[longest]


class ShortestGap(Optimiser):
    """The objective of the shortest worst gap between a satellite's contacts.

    Satellites that no gateway can serve are left out, since their gap would always be the worst.
    """

    def __init__(self, network: Network, served: Indices) -> None:
        super().__init__(network)
        self._is_served = np.isin(np.arange(len(network.profiles)), served)
        self._time = MostTime(network)

    def _worst_s(self, spans: ContactColumns) -> int:
        return int(longest_gaps(self.network, spans)[0][self._is_served].max(initial=0))

    def score(self, contacts: Sequence[Contact]) -> Score:
        return -self._worst_s(ContactColumns.of(contacts)), *self._time.score(contacts)

    def objective_value(self, score: Score, bound: Score) -> ObjectiveValue:
        return ObjectiveValue("worst gap", "min", -score[0] / 60, -bound[0] / 60)

    async def with_whole_passes(
        self, options: Options, runtime: SolverRuntime, is_quick: bool
    ) -> BoundedPlan:
        progress, floor_s = runtime.progress, self._worst_s(options.columns)
        is_few = len(options) <= FEW_OPTIONS
        is_priced = not is_few and int(options.capacity.sum()) <= MOST_OPTIONS
        # The search for chains knows no transmit limits, and so may not improve on this.
        is_rough = is_priced and not self.network.budget_s.any()
        schedule = await self._by_deadlines(options, progress.part(0, 0.2), is_rough=is_rough)
        worst_s, bound_by = self._measure(schedule), BoundBy.EACH_ASSET
        if is_priced and floor_s < worst_s:
            search = ChainSearch(options, self._is_served, 0.15 if is_quick else 1)
            floor_s = await search.bound_s(floor_s, worst_s, progress.part(0.2, 0.45))
            found = await search.better(floor_s, worst_s, self._measure, progress.part(0.45, 0.9))
            schedule, bound_by = found or schedule, BoundBy.LAGRANGIAN
        order = np.argsort(-self._time.gains(options.columns), kind="stable")
        await schedule.book_in_turn(options, order, progress.part(0.9, 0.95))
        if is_few:
            solving = runtime.part(0.95, 1)
            floor_s, worst_s = await self._bisect(
                options, floor_s, self._measure(schedule), solving
            )
            best = await self._formulate(options, worst_s, with_time=True).solve(solving)
            if best.values is not None:
                schedule, bound_by = (
                    assign_antennas(options, np.flatnonzero(best.values == 1)),
                    BoundBy.MIP,
                )
        return BoundedPlan(schedule.contacts, (-floor_s, np.inf), bound_by)

    def _measure(self, schedule: Schedule) -> int:
        return self._worst_s(ContactColumns.of(schedule.contacts))

    async def _bisect(
        self, options: Options, floor_s: int, worst_s: int, runtime: SolverRuntime
    ) -> tuple[int, int]:
        """Narrow, by bisection, the range from a gap that no plan beats to one that a plan has."""
        while floor_s < worst_s:
            gap_s = (floor_s + worst_s) // 2
            solution = await self._formulate(options, gap_s).solve(runtime)
            if solution.values is not None:
                worst_s = gap_s
            elif solution.is_proved:
                floor_s = gap_s + 1
            else:
                break
        return floor_s, worst_s

    def _formulate(self, options: Options, gap_s: int, *, with_time: bool = False) -> Formulation:
        """Formulate that a contact follows the window's start, and each option, within `gap_s`."""
        gain = self._time.gains(options.columns) + tie_breaks(options)
        formulation = Formulation(options, gain if with_time else np.zeros(len(options)))
        served = np.flatnonzero(self._is_served)
        satellite = np.append(served, options.satellite)
        time_s = np.append(self.network.continuity.served_until_s[served], options.end_s)
        is_due = time_s + gap_s < self.network.end_s
        moments = np.unique(Spans.of(satellite, time_s, time_s).start[is_due])
        spans = options.on_satellites
        first = np.searchsorted(moments, spans.start - gap_s, "left")
        columns, rows = ranges(first, np.searchsorted(moments, spans.end, "left"))
        formulation.add_rows(np.ones(len(moments)), np.inf, (rows, columns, 1))
        return formulation

    async def _by_deadlines(
        self, options: Options, progress: Progress, *, is_rough: bool = False
    ) -> Schedule:
        """Return the best schedule of earliest deadline first, by bisection on the gap aimed at."""
        deadlines = _Deadlines(options, longest_gaps(self.network, options.columns)[0].tolist())
        best, best_s = (
            Schedule.holding(options),
            self.network.end_s - self.network.continuity.origin_s,
        )
        low_s, high_s, done = 0, best_s, 0
        while high_s - low_s > max(_CLOSE_S, high_s // 12 * is_rough):
            aim_s, done = (low_s + high_s) // 2, done + 1
            schedule, is_met = await deadlines.meet(aim_s, progress.part(done / 18, done / 18))
            worst_s = self._measure(schedule)
            if worst_s <= best_s:
                best, best_s = schedule, worst_s
            low_s, high_s = (low_s, aim_s) if is_met else (aim_s, high_s)
        return best

    async def with_parts(
        self, opportunities: Options, start: list[Contact], progress: Progress
    ) -> BoundedPlan:
        """Shorten the worst gap with the shortest contacts, and lengthen them afterwards."""
        least_s, spare_s = self.network.min_contact_s, opportunities.end_s - opportunities.start_s
        count = np.where(opportunities.source < 0, 1, np.clip(spare_s // (2 * least_s), 1, 3))
        count = np.maximum(count, np.where(opportunities.source < 0, 1, spare_s // 600))
        rows, part = ranges(np.zeros_like(count), count)
        slices = opportunities.take(rows)
        from_s = slices.start_s + (spare_s[rows] - least_s) * part // np.maximum(count[rows] - 1, 1)
        to_s = np.where(slices.source < 0, slices.end_s, from_s + least_s)
        sliced = await self._by_deadlines(
            replace(slices, start_s=int64s(from_s), end_s=int64s(to_s)), progress.part(0, 0.7)
        )
        schedules = [Schedule(self.network, start), sliced]
        for schedule in schedules:
            await fill_free_time(schedule, opportunities, lambda part: part, progress.part(0.7, 1))
        contacts = max((schedule.contacts for schedule in schedules), key=self.score)
        return BoundedPlan(
            contacts, (-self._worst_s(opportunities.columns), np.inf), BoundBy.EACH_ASSET
        )


class _Deadlines:
    """Earliest deadline first, in which the satellite most due gets its latest timely option."""

    def __init__(self, options: Options, floors_s: list[int]) -> None:
        self._options, self._floors_s = options, floors_s
        self._offers = {
            satellite: sorted(options.contacts(rows))
            for satellite, rows in options.grouped(options.satellite).items()
        }
        self._starts_s = {n: [c.start_s for c, _ in own] for n, own in self._offers.items()}

    async def meet(self, aim_s: int, progress: Progress) -> tuple[Schedule, bool]:
        """Schedule for a gap of `aim_s`, and tell whether it was met.

        No satellite is asked for a shorter gap than its passes allow.
        """
        network, schedule = self._options.network, Schedule.holding(self._options)
        gaps_s = [max(aim_s, floor_s) for floor_s in self._floors_s]
        queue = [(int(network.continuity.served_until_s[n]) + gaps_s[n], n) for n in self._offers]
        heapify(queue)
        evictions = min(20 * len(queue), _MOST_EVICTIONS)
        while queue:
            _, satellite = heappop(queue)
            served_s = self._served_until(schedule, satellite, gaps_s[satellite])
            due_s = served_s + gaps_s[satellite]
            if due_s >= network.end_s:
                continue
            offers = self._offers[satellite][: bisect_right(self._starts_s[satellite], due_s)]
            timely = [offer for offer in offers[:-200:-1] if offer[0].end_s > served_s]
            if not any(schedule.book(*offer) for offer in timely):
                evicted = (
                    self._evict(schedule, timely[:_LATEST_OFFERS], evictions) if evictions else None
                )
                if evicted is None:
                    return schedule, False
                evictions -= 1
                heappush(queue, (served_s, evicted))
            served_s = self._served_until(schedule, satellite, gaps_s[satellite])
            heappush(queue, (served_s + gaps_s[satellite], satellite))
            await progress.advance(0)
        return schedule, True

    def _served_until(self, schedule: Schedule, satellite: int, gap_s: int) -> int:
        """Return the time up to which a satellite's contacts leave no gap longer than `gap_s`."""
        served_s = int(self._options.network.continuity.served_until_s[satellite])
        for contact in schedule.of_satellite[satellite]:
            if contact.start_s > served_s + gap_s:
                break
            served_s = contact.end_s
        return served_s

    def _evict(
        self, schedule: Schedule, timely: list[tuple[Contact, tuple[int, ...]]], turn: int
    ) -> int | None:
        """Book one offer in place of a single contact, and return that contact's satellite."""
        choices = []
        for offer, antennas in timely:
            for antenna in antennas:
                blockers = {
                    *schedule.on_antenna_during(offer, antenna),
                    *schedule.on_satellite_during(offer),
                }
                if len(blockers) == 1 and not (blocker := blockers.pop()).held:
                    choices.append((offer, antenna, blocker))
        for step in range(len(choices)):
            # Varying the choice from turn to turn keeps two satellites from swapping for ever.
            offer, antenna, blocker = choices[(turn * 7919 // 13 + step) % len(choices)]
            schedule.remove(blocker)
            if schedule.book(offer._replace(antenna=antenna)):
                return blocker.satellite
            schedule.add(blocker)
        return None
