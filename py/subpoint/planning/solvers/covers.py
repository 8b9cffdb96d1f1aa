"""Solves a large `least_cost` problem as one covering knapsack for each daily need.

Each knapsack is solved by dynamic programming, at prices that include the Lagrange multipliers of
`congestion.py`. The knapsacks' total, less the worth of all antenna time, is a lower bound on the
cost of any plan, since no plan uses more antenna time than there is. The multipliers are fitted by
multiplicative weights (Arora, Hazan and Kale, Theory of Computing 8, 2012).
"""

import math

import numpy as np

from subpoint.core import kernels
from subpoint.core.arrays import int64s
from subpoint.core.constants import Floats, Indices, Int64s
from subpoint.core.progress import Progress
from subpoint.planning.model.options import Options
from subpoint.planning.model.schedule import Schedule
from subpoint.planning.solvers.congestion import Cliques, Ejection, total

_MOST_STEPS = 1500
_SHORTLIST = 16
_MOST_ROUNDS = 120
_MOST_KNAPSACKS = 30_000
_MOST_SEARCH_WORK = 3_000_000
_MOST_SWEEPS = 100
_PENALTIES = 0.04, 0.4
# With full multipliers a dear antenna looks as good as a cheap one, which is left with holes.
_MULTIPLIER_SHARE = 0.6


def cheapest_cover(
    start_s: Int64s, end_s: Int64s, prices: Floats, wanted_s: int, *, is_bound: bool = False
) -> tuple[list[int], float, bool]:
    """Find the cheapest offers that do not overlap and come nearest to meeting a need.

    Return them, their price, and whether they meet it. The method is the dynamic program for a
    covering knapsack, over offers in order of end and steps of contact time. Lengths are rounded
    down to steps, or up for a bound.
    """
    if wanted_s <= 0:
        return [], 0.0, True
    step_s = math.ceil(wanted_s / _MOST_STEPS)
    steps = math.ceil(wanted_s / step_s)
    lengths = np.minimum((end_s - start_s + (step_s - 1) * is_bound) // step_s, steps)
    # For each offer, this counts the offers that end before it starts.
    earlier = end_s.searchsorted(start_s, "right")
    solve = _knapsack_by_kernel if kernels.HAS_KERNELS else _knapsack
    cover, price, reached = solve(np.maximum(prices, 0), lengths, earlier, steps)
    return cover, price, reached == steps


def _knapsack_by_kernel(
    prices: Floats, lengths: Int64s, earlier: Indices, steps: int
) -> tuple[list[int], float, int]:
    """Return the cheapest cover, its price and its steps as `_knapsack` does, but by a kernel."""
    # One array holds the offers, the answer and the table, since passing each one is slow.
    count = len(prices)
    memory = np.empty(4 * count + 3 + (count + 1) * (steps + 1))
    memory[: 3 * count] = np.concatenate([prices, lengths, earlier])
    kernels.call("cheapestCover", memory, count, steps)
    price, reached, taken, *cover = memory[3 * count : 4 * count + 3].tolist()
    return [int(offer) for offer in cover[: int(taken)]], price, int(reached)


def _knapsack(
    prices: Floats, all_lengths: Int64s, all_earlier: Indices, steps: int
) -> tuple[list[int], float, int]:
    """Return the cheapest offers that reach the most steps, their price, and those steps."""
    lengths, earlier = all_lengths.tolist(), all_earlier.tolist()
    # cheapest[n, steps + k]: the least that k steps or more cost, from the first n offers.
    cheapest = np.zeros((len(lengths) + 1, 2 * steps + 1))
    least = cheapest[:, steps + 1 :]
    least[0] = np.inf
    rows = zip(prices.tolist(), lengths, earlier, strict=True)
    for n, (price, length, before) in enumerate(rows):
        # Taking this offer leaves `length` fewer steps to find among those before it.
        shifted = cheapest[before, steps + 1 - length : 2 * steps + 1 - length]
        np.minimum(least[n], shifted + price, out=least[n + 1])
    reached = int(np.isfinite(least[-1]).sum())
    # Walk back through the table: an offer was taken where it lowered the cost.
    cover, count, left = [], len(lengths), reached
    while count and left > 0:
        if cheapest[count, steps + left] < cheapest[count - 1, steps + left]:
            cover.append(count - 1)
            left, count = left - lengths[count - 1], earlier[count - 1]
        else:
            count -= 1
    return cover, float(cheapest[-1, steps + reached]), reached


class CoverSearch:
    def __init__(
        self,
        options: Options,
        need: Indices,
        wanted_s: Floats,
        prices: Floats,
        prepaid: list[tuple[Floats, float]],
    ) -> None:
        """Prepare the needs' knapsacks, from options in order of need and then of end.

        Held options are paid for already. `prepaid` has, for each commitment, the money that every
        option bills to it and the money that is owed.
        """
        self.options, self.need, self._prices, self._prepaid = options, need, prices, prepaid
        self.wanted_s: list[int] = int64s(wanted_s).tolist()
        self.cliques = Cliques(options)
        self.starts = np.searchsorted(need, np.arange(len(wanted_s) + 1)).tolist()
        self.due = [n for n in np.unique(need).tolist() if self.wanted_s[n] > 0]
        self.multipliers = np.zeros(self.cliques.count)
        self._shares = [0.5] * len(prepaid)
        """The share of each commitment's price that counts as paid already."""

    def _costs(self, multiplier_share: float) -> tuple[Floats, float]:
        """Return each option's Lagrangian cost, and the constant that a bound must add."""
        multipliers = self.multipliers * multiplier_share
        costs, rest = (
            self._prices + self.cliques.charges(multipliers),
            -total(multipliers * self.cliques.room),
        )
        for share, (billed, owed) in zip(self._shares, self._prepaid, strict=True):
            costs, rest = costs - share * billed, rest + share * owed
        return costs, rest

    @property
    def net_prices(self) -> Floats:
        """Each option's price, less the share of it that counts as paid by a commitment."""
        return self._costs(0)[0]

    def _choose(
        self, need: int, rows: Indices, costs: Floats, *, is_bound: bool = False
    ) -> tuple[Indices, float]:
        """Choose one need's cover, and return its places among `rows` and its cost.

        A search tries the likeliest options first.
        """
        options, wanted_s = self.options, self.wanted_s[need]
        start_s, end_s = options.start_s[rows], options.end_s[rows]
        tries = [usable := np.flatnonzero(~options.is_held[rows] & (costs < np.inf))]
        if len(usable) > _SHORTLIST and not is_bound:
            seconds = np.minimum(end_s - start_s, wanted_s)[usable]
            rates = costs[usable] / seconds
            order = np.argsort(rates, kind="stable")
            # The offer that completes a greedy cover sets the going price of a second.
            enough = min(int(np.searchsorted(np.cumsum(seconds[order]), wanted_s)), len(order) - 1)
            # Offers are ranked by their reduced cost at that price.
            likeliest = np.argsort(costs[usable] - rates[order[enough]] * seconds, kind="stable")
            tries.insert(0, np.sort(usable[likeliest[: _SHORTLIST + 2 * enough]]))
        for places in tries:
            offers = start_s[places], end_s[places], costs[places]
            cover, cost, is_met = cheapest_cover(*offers, wanted_s, is_bound=is_bound)
            if is_met:
                break
        return places[cover], cost

    async def _alone(
        self, costs: Floats, progress: Progress, *, is_bound: bool = False
    ) -> tuple[Indices, float]:
        """Cover each need as if it were alone, and return the options chosen and their cost."""
        chosen, paid = [np.flatnonzero(costs < 0)], total(costs[costs < 0])
        for need in self.due:
            rows = np.arange(*self.starts[need : need + 2])
            places, cost = self._choose(need, rows, costs[rows], is_bound=is_bound)
            chosen.append(rows[places])
            paid += cost
            await progress.advance(0)
        return np.unique(np.concatenate(chosen)), paid

    async def bound(self, progress: Progress) -> float:
        """Return a lower bound on the cost of covering all needs, with the present multipliers."""
        costs, rest = self._costs(1)
        return (await self._alone(costs, progress, is_bound=True))[1] + rest

    async def fit_multipliers(self, progress: Progress) -> None:
        """Fit the multipliers by multiplicative weights, raising them where the covers crowd."""
        cliques, rounds = self.cliques, min(_MOST_ROUNDS, _MOST_KNAPSACKS // (len(self.due) + 1))
        usual = total(np.abs(self._prices)) / int((cliques.last - cliques.first).sum())
        self.multipliers, crowding = np.full(cliques.count, usual / 10), np.ones(cliques.count)
        for done in range(rounds):
            chosen, _ = await self._alone(self._costs(1)[0], progress.part(done / rounds, 1))
            left = (1 - done / rounds) * (1 - done / rounds)
            # The load is smoothed over rounds, since the covers jump between like antennas.
            crowding = (crowding + cliques.load(chosen) / np.maximum(cliques.room, 1)) / 2
            self.multipliers *= 1 + 0.5 * left * np.minimum(crowding - 1, 2)
            for n, (billed, owed) in enumerate(self._prepaid):
                unused = max(1 - total(billed[chosen]) / owed, -0.3)
                self._shares[n] = min(max(self._shares[n] + left * unused, 0), 1)

    async def plan(self, progress: Progress) -> Schedule:
        """Schedule the needs' covers by ejection, at costs that include part of the multipliers."""
        ejection, costs = Ejection(self.options, self.need), self._costs(_MULTIPLIER_SHARE)[0]
        chosen, paid = await self._alone(costs, progress)
        # What a contact costs, even where committed minutes make it look free.
        usual = max(paid, total(self._prices[chosen]), 1e-6) / max(1, len(chosen))

        def choose(need: int, own: Floats) -> list[int]:
            rows = ejection.origin[slice(*ejection.starts[need : need + 2])]
            places: list[int] = self._choose(need, rows, own)[0].tolist()
            return places

        work = min(_MOST_SEARCH_WORK, _MOST_SWEEPS * len(ejection.origin))
        penalties = usual * _PENALTIES[0], usual * _PENALTIES[1]
        await ejection.settle(costs[ejection.origin], choose, self.due, penalties, work, progress)
        return ejection.schedule()
