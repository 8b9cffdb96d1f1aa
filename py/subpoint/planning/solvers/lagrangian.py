"""Plans whole passes by Lagrangian relaxation, for problems too large for the solver.

The rule that a satellite has one contact at a time is replaced by a Lagrange multiplier on its time
(Fisher, Management Science 27, 1981). Each antenna's schedule is then weighted interval scheduling,
solved exactly by dynamic programming. By weak duality, the antennas' total plus the multipliers
bounds every plan. The multipliers follow a deflected subgradient with Polyak's step size.
"""

import math

import numpy as np

from subpoint.core import kernels
from subpoint.core.arrays import exact_sum
from subpoint.core.constants import Flags, Floats, Indices
from subpoint.core.intervals import Spans
from subpoint.core.progress import Progress
from subpoint.planning.model.network import Contact, ContactColumns
from subpoint.planning.model.options import Options
from subpoint.planning.model.schedule import Schedule
from subpoint.planning.ranges import load_on

# Visits of an option, in all rounds of pricing together.
_WORK = 6_000_000
_MOST_ROUNDS = 120
_CLOSE_ENOUGH = 0.001


class _PoolOptions:
    """The options of one antenna pool, in order of end."""

    def __init__(self, options: Options, rows: Indices) -> None:
        self.rows = rows
        self.site, self.antennas = options.pools[options.pool[rows[0]]]
        self.spans = options.on_pools.take(rows)
        self.earlier = np.searchsorted(self.spans.end, self.spans.start, "right")
        self._earlier: list[int] = self.earlier.tolist()
        self._earlier_floats = self.earlier.astype(np.float64)

    def best(self, gain: Floats) -> tuple[list[int], Floats]:
        """Solve one antenna's weighted interval scheduling, by dynamic programming.

        Return its choice as indices into `rows`, and its best gain from the first n options for
        every n.
        """
        if kernels.HAS_KERNELS:
            table, chosen = np.empty(len(gain) + 1), np.empty(len(gain) + 1)
            kernels.call("bestIntervals", gain, self._earlier_floats, len(gain), table, chosen)
            return chosen[1 : 1 + int(chosen[0])].astype(np.intp).tolist(), table
        # `earned[n]` is the best gain from the first n options: without the last, or with it.
        earned, most, earlier = [0.0], 0.0, self._earlier
        for before, own_gain in zip(earlier, gain.tolist(), strict=True):
            if (with_it := earned[before] + own_gain) > most:
                most = with_it
            earned.append(most)
        places, count = [], len(earlier)
        while count:
            if earned[count] > earned[count - 1]:
                places.append(count - 1)
                count = earlier[count - 1]
            else:
                count -= 1
        return places, np.fromiter(earned, np.float64, len(earned))

    def upper_bound(self, gain: Floats) -> tuple[list[int], float]:
        """Return a greedy choice for all the antennas, and a bound on the gain of any choice.

        What one antenna earns over time is a price on time. No schedule earns more than all the
        antennas' time at that price, plus what options are worth above it.
        """
        left, bound = gain.copy(), math.inf
        taken: list[int] = []
        for _ in self.antennas:
            places, earned = self.best(left)
            above = 0.0
            if taken:
                rows = np.array(taken)
                worth = gain[rows] - earned[rows + 1] + earned[self.earlier[rows]]
                above = exact_sum(np.maximum(worth, 0))
            bound = min(bound, len(self.antennas) * float(earned[-1]) + above)
            taken += places
            left[places] = 0
            if not places:
                break
        return taken, bound


class LagrangianSearch:
    def __init__(self, options: Options, gain: Floats) -> None:
        self._options, self._gain = options, gain
        self._pools = [
            _PoolOptions(options, rows) for rows in options.grouped(options.pool).values()
        ]
        self._first, self._last, self._cliques = options.satellite_cliques

    async def search(self, progress: Progress, is_quick: bool) -> tuple[list[Contact], float]:
        """Return a plan, and an upper bound on the gain of any plan."""
        best, gained = await self._plan(self._gain, progress.part(0, 0.1))
        visits = int(self._options.capacity.sum())
        rounds = max(1, min(_MOST_ROUNDS, _WORK // max(1, visits)) // (8 if is_quick else 1))
        multipliers, direction = np.zeros(self._cliques), np.zeros(self._cliques)
        bound, best_net, step_scale = math.inf, self._gain, 0.5
        for done in range(rounds):
            # An option pays the multipliers of its satellite's cliques, which are consecutive.
            paid = np.append(0, np.cumsum(multipliers))
            net = self._gain - (paid[self._last] - paid[self._first])
            upper_bound, wanted = float(paid[-1]), []
            for pool in self._pools:
                places, most = pool.upper_bound(net[pool.rows])
                wanted.append(pool.rows[places])
                upper_bound += most
                await progress.advance(0.1 + 0.8 * done / rounds)
            if upper_bound < bound:
                bound, best_net, step_scale = upper_bound, net, step_scale * 1.1
            else:
                step_scale *= 0.8
            # The subgradient is each clique's bookings beyond the one that is allowed.
            taken = np.concatenate([np.zeros(0, np.intp), *wanted])
            excess = load_on(self._cliques, self._first[taken], self._last[taken]) - 1
            # Keeping some of the last direction damps the zigzag of plain subgradients.
            direction = excess + 0.6 * direction
            direction[(multipliers == 0) & (direction < 0)] = 0
            length = exact_sum(np.square(direction[direction != 0]))
            if not length or bound - gained <= _CLOSE_ENOUGH * bound:
                break
            # Polyak's step takes the best plan's gain as its estimate of the optimum.
            multipliers = np.maximum(
                multipliers + direction * (step_scale * (upper_bound - gained) / length), 0
            )
        if best_net is not self._gain:
            priced, priced_gain = await self._plan(best_net, progress.part(0.9, 1))
            best = priced if priced_gain > gained else best
        return best, bound

    async def plan(self, progress: Progress) -> list[Contact]:
        """Return a plan that is made without multipliers, and so has no bound."""
        return (await self._plan(self._gain, progress))[0]

    async def _plan(self, first_gain: Floats, progress: Progress) -> tuple[list[Contact], float]:
        """Re-plan each antenna in turn around the others, by `first_gain` and then unpriced."""
        options, schedule = self._options, Schedule.holding(self._options)
        booked: dict[tuple[int, int], dict[Contact, int]] = {}
        is_booked, spans = options.source < 0, options.on_satellites
        rows = np.flatnonzero(is_booked & ~options.is_held)
        for row, (contact, _) in zip(rows.tolist(), options.contacts(rows), strict=True):
            booked.setdefault((contact.site, contact.antenna), {})[contact] = row
            schedule.add(contact)
        for sweep, gain in enumerate((first_gain, self._gain, self._gain)):
            for done, pool in enumerate(self._pools):
                for antenna in () if options.is_held[pool.rows].all() else pool.antennas:
                    await progress.advance((sweep + done / len(self._pools)) / 3)
                    old = new = booked.get((pool.site, antenna), {})
                    old_gain = self._total(list(old.values()))
                    is_booked[list(old.values())] = False
                    is_open = ~spans.take(pool.rows).meets(spans.take(np.flatnonzero(is_booked)))
                    # Booking is slow, so it is not tried if even the best choice gains no more.
                    best = pool.best(np.where(is_open, self._gain[pool.rows], 0))[0] if old else []
                    if not old or self._total(pool.rows[best]) > old_gain:
                        schedule.exchange(old, ())
                        new = self._fill(schedule, pool, antenna, gain, is_open)
                        if self._total(list(new.values())) <= old_gain:
                            schedule.exchange(new, old)
                            new = old
                    booked[pool.site, antenna] = new
                    is_booked[list(new.values())] = True
        return schedule.contacts, exact_sum(self._gain[is_booked])

    def _total(self, rows: Indices | list[int]) -> float:
        return exact_sum(self._gain[rows])

    def _fill(
        self, schedule: Schedule, pool: _PoolOptions, antenna: int, gain: Floats, is_open: Flags
    ) -> dict[Contact, int]:
        """Book an antenna's best choice among the options whose satellites are free."""
        options = self._options
        margin_s = options.network.turnaround_s[pool.site]
        times = Spans(options.start_s[pool.rows], options.end_s[pool.rows])
        filled = {}
        # A booking fails where a radio's time is spent, and another option may then fit.
        for _ in range(4):
            there = ContactColumns.of(schedule.on_antenna[pool.site, antenna])
            is_open &= ~times.meets(Spans(there.start_s - margin_s, there.end_s + margin_s))
            places = pool.best(np.where(is_open, gain[pool.rows], 0))[0]
            rows, failures = pool.rows[places], 0
            for row, (contact, _) in zip(rows.tolist(), options.contacts(rows), strict=True):
                if booked := schedule.book(contact._replace(antenna=antenna)):
                    filled[booked] = row
                else:
                    failures += 1
            is_open[places] = False
            if not failures:
                break
        return filled
