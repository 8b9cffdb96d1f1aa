"""Solves a large `worst_gap` problem as one shortest path for each satellite.

A satellite needs a chain of contacts with no gap longer than the aim. With the Lagrange multipliers
of `congestion.py` as costs, its cheapest chain is a shortest path in an acyclic graph. Any feasible
plan pays at most what all antenna time is worth. So if even the cheapest chains pay more, no plan
has that gap. The multipliers are fitted by multiplicative weights, as for fractional packing
(Plotkin, Shmoys and Tardos, 1995).
"""

import math
from collections.abc import Callable
from functools import cached_property

import numpy as np

from subpoint.core.arrays import ranges
from subpoint.core.constants import Flags, Floats, Indices, Int64s
from subpoint.core.intervals import Spans
from subpoint.core.progress import Progress
from subpoint.planning.model.options import Options
from subpoint.planning.model.schedule import Schedule
from subpoint.planning.solvers.congestion import Cliques, Ejection, total

_CLOSE = 0.004
_PROOF = 1 + 1e-6
_MOST_ROUNDS = 300
_MOST_PRICING_WORK = 32_000_000
_MOST_SEARCH_WORK = 5_000_000
_MOST_TO_PRICE_AGAIN = 20_000
_MOST_SWEEPS = 250
_PENALTIES = 0.05, 0.7
# Without it, antenna time that no multiplier protects would be wasted on long passes.
_LEAST_PRICE = 0.1


class _Chains:
    """The graph of which option may follow which within one gap, by satellite and then end."""

    def __init__(self, options: Options, rows: Indices, is_served: Flags, gap_s: int) -> None:
        network, satellite = options.network, options.satellite[rows]
        start_s, served_s = options.start_s[rows], network.continuity.served_until_s
        ends = Spans.of(satellite, options.end_s[rows], 0).start

        def place(owner: Indices, time_s: Int64s) -> Indices:
            return np.searchsorted(
                ends, Spans.of(owner, np.maximum(time_s, network.start_s), 0).start
            )

        self.opens = start_s <= served_s[satellite] + gap_s
        self.low, self.high = place(satellite, start_s - gap_s), place(satellite, start_s + 1)
        """The range of the rows that may come just before each row in a chain."""
        self.due = np.flatnonzero(is_served & (served_s + gap_s < network.end_s))
        """The satellites that need a chain."""
        everyone = np.arange(len(is_served))
        self.starts = np.searchsorted(satellite, np.append(everyone, len(everyone)))
        self.closing = place(everyone, np.full(len(everyone), network.end_s - gap_s, np.int64))
        """This is each satellite's first row that may come last in a chain."""

    def cheapest_of(self, satellite: int, costs: Floats) -> list[int]:
        """Return one satellite's cheapest chain as places among its rows, if it has a chain."""
        first, end = self.starts[satellite : satellite + 2].tolist()
        opens = self.opens[first:end].tolist()
        lows, highs = ((edges[first:end] - first).tolist() for edges in (self.low, self.high))
        # `least[n]` is the cost of the cheapest chain from the start that ends with row n.
        least: list[float] = []
        for cost, is_first, low, high in zip(costs.tolist(), opens, lows, highs, strict=True):
            least.append(cost if is_first else cost + min(least[low:high], default=math.inf))
        # Walk back from the cheapest row that may come last.
        chain, low, high = [], int(self.closing[satellite]) - first, end - first
        while (best := min(least[low:high], default=math.inf)) < math.inf:
            chain.append(place := least.index(best, low, high))
            low, high = (0, 0) if opens[place] else (lows[place], highs[place])
        return chain

    @cached_property
    def _steps(self) -> list[tuple[Indices, Indices]]:
        """The rows in steps that depend only on earlier steps, with the ranges that they read."""
        steps, done, reach = [], self.starts[:-1], np.maximum.accumulate(self.high)
        while (done < self.starts[1:]).any():
            until = np.minimum(np.searchsorted(reach, done, "right"), self.starts[1:])
            # Descending, so that `reduceat` finds nothing to do between two ranges.
            rows, done = ranges(done, until)[1][::-1], until
            rows = rows[~self.opens[rows] & (self.low[rows] < self.high[rows])]
            steps.append((rows, np.stack([self.low[rows], self.high[rows]], 1).ravel()))
        return steps

    def cheapest(self, costs: Floats) -> tuple[float, Indices]:
        """Return the total cost and the rows of all satellites' cheapest chains, found at once."""
        # The extra infinite entry stands for "no row" in the padded ranges below.
        least = np.append(np.where(self.opens, costs, np.inf), np.inf)
        for rows, edges in self._steps:
            least[rows] = costs[rows] + np.minimum.reduceat(least, edges)[::2]
        # All satellites walk back together, each until it reaches a row that opens a chain.
        low, high, chosen = self.closing[self.due], self.starts[self.due + 1], [self.due[:0]]
        while len(low):
            places = low[:, None] + np.arange(max(1, int((high - low).max())))
            places[places >= high[:, None]] = len(costs)
            best = places[np.arange(len(low)), least[places].argmin(1)]
            if np.isinf(least[best]).any():
                return math.inf, best[:0]
            chosen.append(best)
            best = best[~self.opens[best]]
            low, high = self.low[best], self.high[best]
        rows = np.concatenate(chosen)
        return total(costs[rows]), rows


class _Multipliers:
    """Lagrange multipliers on cliques, fitted to the chains by multiplicative weights."""

    def __init__(self, cliques: Cliques, least: float) -> None:
        self._cliques, self._least = cliques, least
        self._room = np.maximum(cliques.room, 1)
        self._prices, self._crowding = np.ones(cliques.count), np.ones(cliques.count)

    @property
    def by_option(self) -> Floats:
        return self._cliques.charges(self._prices + self._least)

    def demand(self, chains: _Chains, step: float = 0) -> float:
        """Return what the cheapest chains pay, as a share of what all antenna time is worth.

        With a `step`, the multipliers then grow where the chains crowd.
        """
        paid, chosen = chains.cheapest(self.by_option)
        share = paid / max(total((self._prices + self._least) * self._cliques.room), 1e-9)
        if step and 0 < share < math.inf:
            load = self._cliques.load(chosen) / self._room / share
            self._crowding = 0.85 * self._crowding + 0.15 * load
            prices = self._prices * (1 + step * np.minimum(self._crowding - 1, 2))
            # Only the multipliers' ratios matter, so their mean is held at 1.
            self._prices = prices / (total(prices) / len(prices))
        return share


class ChainSearch:
    def __init__(self, options: Options, is_served: Flags, effort: float) -> None:
        """Prepare the search, which may do the share `effort` of the usual work."""
        self._options = options.take(np.lexsort((options.end_s, options.satellite)))
        self._is_served, self._effort = is_served, effort
        self._cliques = Cliques(self._options)
        round_work = len(options) + 100 * int(np.bincount(options.satellite).max())
        self._rounds = max(8, int(effort * min(_MOST_ROUNDS, _MOST_PRICING_WORK / round_work)))

    def _chains(self, gap_s: int) -> _Chains:
        return _Chains(self._options, np.arange(len(self._options)), self._is_served, gap_s)

    async def bound_s(self, floor_s: int, worst_s: int, progress: Progress) -> int:
        """Return a gap that no plan beats, with multipliers fitted to where demand is about 1."""
        multipliers, gap_s, stages = (
            _Multipliers(self._cliques, 0),
            (floor_s + worst_s) // 2,
            self._rounds // 8,
        )
        for stage in range(stages):
            chains, left = self._chains(gap_s), 1 - stage / stages
            for _ in range(8):
                demand = multipliers.demand(chains, 0.7 * left * left)
                floor_s = max(floor_s, gap_s + 1) if demand > _PROOF else floor_s
                await progress.advance(0.9 * stage / stages)
            if floor_s >= worst_s:
                break
            # Demand falls about as the gap grows, and better multipliers are still to raise it.
            hoped = min(demand + 0.15 * left * left, 1.3)
            gap_s = min(max(int(gap_s * (1 + hoped) / 2), floor_s), worst_s - 1)
        while worst_s - floor_s > _CLOSE * floor_s / 4:
            gap_s = (floor_s + worst_s) // 2
            is_proved = multipliers.demand(self._chains(gap_s)) > _PROOF
            floor_s, worst_s = (gap_s + 1, worst_s) if is_proved else (floor_s, gap_s)
            await progress.advance(0.9)
        return floor_s

    async def _guide(self, gap_s: int, progress: Progress) -> Floats:
        """Return costs that spread the chains of this gap evenly, about 1 for a chosen option."""
        multipliers, chains = _Multipliers(self._cliques, _LEAST_PRICE), self._chains(gap_s)
        rounds = self._rounds // 3
        for done in range(rounds):
            multipliers.demand(chains, 0.4 * (1 - done / rounds) * (1 - done / rounds))
            await progress.advance(0)
        paid, chosen = chains.cheapest(multipliers.by_option)
        scale = len(chosen) / paid if 0 < paid < math.inf else 1
        # Of two that serve alike, the contact that exists already is kept.
        return multipliers.by_option * np.where(self._options.source < 0, scale / 2, scale)

    async def better(
        self, floor_s: int, worst_s: int, measure: Callable[[Schedule], int], progress: Progress
    ) -> Schedule | None:
        """Search for ever shorter gaps, and return the best schedule that beats `worst_s`, if any.

        Each aim starts from the last chains. The search stops after an aim that took most of its
        work, since a lower one would fail.
        """
        options, best, priced_s = self._options, None, math.inf
        ejection = Ejection(options, options.satellite)
        most = int(self._effort * min(_MOST_SEARCH_WORK, _MOST_SWEEPS * len(ejection.origin)))
        aim_s = (floor_s + worst_s) // 2
        while ejection.work < 0.9 * most and worst_s - aim_s > _CLOSE * worst_s:
            began, work = ejection.work, min(most // 2, most - ejection.work)
            step = progress.part(ejection.work / most, (ejection.work + work) / most)
            if aim_s < 0.9 * priced_s or len(options) < _MOST_TO_PRICE_AGAIN:
                costs, priced_s = (await self._guide(aim_s, step))[ejection.origin], aim_s
            chains = _Chains(options, ejection.origin, self._is_served, aim_s)
            due = [n for n in chains.due.tolist() if chains.starts[n] < chains.starts[n + 1]]
            await ejection.settle(costs, chains.cheapest_of, due, _PENALTIES, work, step)
            schedule = ejection.schedule()
            if (reached_s := measure(schedule)) < worst_s:
                best, worst_s = schedule, reached_s
            if best and ejection.work - began > 0.6 * work:
                break
            floor_s = aim_s if reached_s > aim_s else floor_s
            aim_s = worst_s - (worst_s - floor_s) // (2 if reached_s > aim_s else 7)
        return best
