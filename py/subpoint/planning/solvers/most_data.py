"""Plans for the most data, where a satellite can send only what it has made and could store.

The integer program of `most_time.py` gains an inventory balance for each satellite, as in lot
sizing: what is aboard after an option is at most what was aboard before, plus what was made, less
what was sent. Every plan is scored by simulating its recorders, so its value is exact.
"""

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from subpoint.core.arrays import exact_sum
from subpoint.core.constants import Indices
from subpoint.core.progress import Progress
from subpoint.planning.model.network import MEGABITS_IN_GB, Contact, Network
from subpoint.planning.model.options import Options
from subpoint.planning.model.schedule import Schedule, assign_antennas
from subpoint.planning.solvers.formulation import (
    FEW_OPTIONS,
    HEURISTIC_TIE_WEIGHT,
    MOST_TIE_GAIN,
    Formulation,
    fits_the_solver,
    tie_breaks,
)
from subpoint.planning.solvers.interface import SolverRuntime
from subpoint.planning.solvers.most_time import MostCapacity
from subpoint.planning.solvers.optimiser import BoundBy, BoundedPlan, Score
from subpoint.planning.solvers.partial import fill_free_time
from subpoint.planning.solvers.partial_bound import bound_with_parts

_MOST_FOR_THE_RELAXATION = 8_000


def megabits_sent(network: Network, own: Sequence[Contact]) -> list[float]:
    """Return what each contact of one satellite sends: at most what is aboard at its end."""
    sent, time_s = [], network.start_s
    aboard = network.initial_megabits[own[0].satellite] if own else 0.0
    for contact in own:
        profile = network.profiles[contact.satellite]
        carried = network.full_rate_s(contact) * network.top_mbps(contact)
        if profile.generation_mbps is not None:
            aboard += profile.generation_mbps * (contact.end_s - time_s)
            aboard = min(aboard, (profile.storage_gb or math.inf) * MEGABITS_IN_GB)
            carried = min(carried, aboard)
            aboard, time_s = aboard - carried, contact.end_s
        sent.append(carried)
    return sent


def by_satellite(contacts: Sequence[Contact]) -> dict[int, list[Contact]]:
    """Group contacts by satellite, each group in order of start."""
    own = defaultdict(list)
    for contact in sorted(contacts):
        own[contact.satellite].append(contact)
    return own


class MostData(MostCapacity):
    def _gain_of(self, own: Sequence[Contact]) -> float:
        weight = float(self.weight[own[0].satellite]) if own else 0
        return exact_sum(megabits_sent(self.network, own)) * weight / self.top_rate_mbps

    def score(self, contacts: Sequence[Contact]) -> Score:
        return (exact_sum(map(self._gain_of, by_satellite(contacts).values())),)

    def _helps(self, schedule: Schedule, contact: Contact) -> bool:
        own = schedule.of_satellite[contact.satellite]
        return self._gain_of(sorted([*own, contact])) > self._gain_of(own) + 1e-4

    async def with_whole_passes(
        self, options: Options, runtime: SolverRuntime, is_quick: bool
    ) -> BoundedPlan:
        is_few, progress = len(options) <= FEW_OPTIONS, runtime.progress
        gain, tie_weight = self.gains(options.columns), 1 if is_few else HEURISTIC_TIE_WEIGHT
        if len(options) <= _MOST_FOR_THE_RELAXATION and fits_the_solver(options):
            solution = await self._formulate(options, tie_weight).solve(runtime, relaxed=not is_few)
            if solution.values is not None:
                shares = solution.values[: len(options)]
                schedule = assign_antennas(options, np.flatnonzero(shares == 1))
                if is_few and solution.is_proved:
                    return BoundedPlan(
                        schedule.contacts, self.score(schedule.contacts), BoundBy.MIP
                    )
                await self._repair(schedule, options, np.lexsort((-gain, -shares)), progress)
                return BoundedPlan(
                    schedule.contacts, (solution.bound + tie_weight * MOST_TIE_GAIN,), BoundBy.LP
                )
        found = await super().with_whole_passes(options, runtime, is_quick)
        schedule = Schedule(self.network, found.contacts)
        await self._repair(schedule, options, np.argsort(-gain, kind="stable"), progress.part(1, 1))
        bound = min(found.bound[0], exact_sum(self._at_most(options).values()))
        return BoundedPlan(schedule.contacts, (bound,), BoundBy.EACH_ASSET)

    async def sparing_contacts(
        self, options: Options, runtime: SolverRuntime, is_quick: bool
    ) -> BoundedPlan:
        # A contact's data depend on the other contacts, so keeping one cannot be given a price.
        return await self.with_whole_passes(options, runtime, is_quick)

    async def _repair(
        self, schedule: Schedule, options: Options, order: Indices, progress: Progress
    ) -> None:
        """Drop the contacts that bring no data, and book the options that bring some."""
        for _ in range(2):
            for contact in schedule.contacts:
                if not contact.held:
                    schedule.remove(contact)
                    if self._helps(schedule, contact):
                        schedule.add(contact)
                await progress.advance(0.5)
            for done, (contact, antennas) in enumerate(options.contacts(order)):
                if schedule.free_antenna(contact, antennas) and self._helps(schedule, contact):
                    schedule.book(contact, antennas)
                if done % 100 == 0:
                    await progress.advance(0.5)

    def _at_most(self, options: Options) -> dict[int, float]:
        """Bound each satellite's gain by the data that it makes before its last chance to send."""
        most = {}
        for satellite, rows in options.grouped(options.satellite).items():
            rate_mbps = self.network.profiles[satellite].generation_mbps
            seconds = int(options.end_s[rows[-1]]) - self.network.start_s
            made = math.inf if rate_mbps is None else rate_mbps * seconds
            made += self.network.initial_megabits[satellite]
            most[satellite] = made / self.top_rate_mbps * float(self.weight[satellite])
        return most

    def _formulate(self, options: Options, tie_weight: int) -> Formulation:
        """Formulate the plan with columns for what each option sends and what it leaves aboard."""
        network, unit = self.network, self.top_rate_mbps
        profiles = network.profiles
        made = np.array(
            [np.nan if p.generation_mbps is None else p.generation_mbps for p in profiles]
        )
        room = np.array([(p.storage_gb or np.inf) * MEGABITS_IN_GB for p in profiles])
        is_limited = ~np.isnan(made)[options.satellite]
        formulation = Formulation(
            options,
            np.where(is_limited, 0, self.gains(options.columns)) + tie_weight * tie_breaks(options),
        )
        rows = np.lexsort((options.end_s, options.satellite))
        rows = rows[is_limited[rows]]
        satellite, end_s, place = options.satellite[rows], options.end_s[rows], np.arange(len(rows))
        follows = place[1:][satellite[1:] == satellite[:-1]]
        since_s = np.full(len(rows), network.start_s, np.int64)
        since_s[follows] = end_s[follows - 1]
        can_carry = network.megabits(options.columns)[rows]
        initial = np.array(network.initial_megabits)[satellite]
        at_most = initial + made[satellite] * (end_s - network.start_s)
        can_carry = np.minimum(can_carry, np.minimum(room[satellite], at_most))
        initial[follows] = 0
        sent = formulation.add_columns(self.weight[satellite], np.inf)
        left = formulation.add_columns(np.zeros(len(rows)), np.inf)
        aboard = (place, sent, 1), (place, left, 1)
        formulation.add_rows(
            -np.inf, np.zeros(len(rows)), (place, sent, 1), (place, rows, -can_carry / unit)
        )
        formulation.add_rows(-np.inf, room[satellite] / unit, *aboard)
        formulation.add_rows(
            -np.inf,
            (initial + made[satellite] * (end_s - since_s)) / unit,
            *aboard,
            (follows, left[follows - 1], -1),
        )
        return formulation

    async def with_parts(
        self, opportunities: Options, start: list[Contact], progress: Progress
    ) -> BoundedPlan:
        schedule = Schedule(self.network, start)
        await fill_free_time(
            schedule,
            opportunities,
            lambda part: part if self._helps(schedule, part) else None,
            progress.part(0, 0.2),
        )
        by_capacity = await super().with_parts(opportunities, start, progress.part(0.2, 0.8))
        alone = (await bound_with_parts(opportunities, self.gain_rate, progress.part(0.8, 1)))[1]
        made = self._at_most(opportunities)
        bound = min(
            by_capacity.bound[0],
            exact_sum(min(made[satellite], alone[satellite]) for satellite in made),
        )
        return BoundedPlan(
            max(schedule.contacts, by_capacity.contacts, key=self.score),
            (bound,),
            BoundBy.EACH_ASSET,
        )
