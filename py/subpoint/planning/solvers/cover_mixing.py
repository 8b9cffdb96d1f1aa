"""Searches further for a cheap plan, by column generation over each need's covers.

This is the Dantzig-Wolfe decomposition of the problem in `covers.py` (Operations Research 8, 1960).
Each need takes a mixture of the covers that are known for it, with most weight on the cheapest at
the present multipliers. That smooths the dual, so that the multipliers can follow its gradient with
Nesterov's momentum (Mathematical Programming 103, 2005). The knapsacks keep adding better covers.

A mixture becomes a plan by reinforcement (Braunstein and Zecchina, Physical Review Letters 96,
2006): an option grows dearer the less it is used, until each need settles on one cover. A settled
cover is fixed if it has room. The weights are polynomials, and every sum is
in order, so every machine finds the same plan.
"""

from collections.abc import Iterator
from copy import copy
from itertools import chain, compress

import numpy as np

from subpoint.core.constants import Floats, Indices
from subpoint.core.progress import Progress
from subpoint.planning.ranges import load_on
from subpoint.planning.solvers.congestion import Cliques
from subpoint.planning.solvers.covers import CoverSearch, cheapest_cover

# These costs are shares of the mean cost of a cover. A cover has no weight in a mixture once it
# costs a width more than its need's cheapest.
_FIRST_WIDTH, _LAST_WIDTH, _SETTLING_WIDTH = 0.12, 0.012, 0.03
_FORGOTTEN_ABOVE = 0.4
_SHORTFALL_COST = 10.0
# Each search starts with more reinforcement than the last, and so stays nearer to its plan.
_REINFORCEMENTS = 0.04, 0.056, 0.08, 0.11, 0.15, 0.15, 0.15
# A second series follows only if the first ends too far from the bound.
_LATER_REINFORCEMENTS = 0.15, 0.11, 0.15, 0.2, 0.11, 0.15, 0.2

# These are the factors by which the width and the reinforcement change in a round.
_NARROWING, _GROWTH = 0.92, 1.06
_STEP, _SHARPENING_STEP, _SETTLING_STEP = 0.018, 0.05, 0.08
_MOMENTUM = 0.9
_STEPS_A_ROUND = 25

_MOST_ROUNDS_TO_FIT, _KNAPSACKS_TO_FIT = 44, 5_500
_MOST_KNAPSACKS = 70_000
_NEEDS_FOR_A_SEARCH = 18
_ROUNDS_TO_SHARPEN = 30
_ROUNDS_TO_SETTLE, _ROUNDS_BEFORE_FIXING = 45, 6
_SETTLED_WEIGHT = 0.9
_SHARE_FIXED_AT_ONCE = 0.12

_Cover = tuple[int, tuple[int, ...]]
"""A need, and the rows of the options that cover it."""


class _Columns:
    """Some covers in order of need, as flat arrays with an entry for each option of each."""

    def __init__(self, covers: dict[_Cover, float]) -> None:
        self.covers = sorted(covers)
        self.penalty = np.array([covers[cover] for cover in self.covers])
        need = np.array([need for need, _ in self.covers], np.intp)
        self.row = np.fromiter(chain.from_iterable(rows for _, rows in self.covers), np.intp)
        self.cover = np.repeat(np.arange(len(need)), [len(rows) for _, rows in self.covers])
        self.needs, self.firsts, self.group = np.unique(
            need, return_index=True, return_inverse=True
        )

    def sums(self, by_entry: Floats) -> Floats:
        return np.bincount(self.cover, by_entry, len(self.covers)).astype(np.float64)

    def usage(self, weights: Floats, options: int) -> Floats:
        """Return for each option the total weight of the covers that it is in."""
        return np.bincount(self.row, weights[self.cover], options).astype(np.float64)

    def least(self, costs: Floats) -> Floats:
        """Return the least of the covers' costs for each need."""
        return np.minimum.reduceat(costs, self.firsts)


class _Fixed:
    """The options that a search has fixed, and the needs and the room that they leave."""

    def __init__(self, cliques: Cliques, needs: list[int]) -> None:
        self._cliques, self.left, self.rows = cliques, set(needs), list[int]()
        self.room, self.is_closed = cliques.room.copy(), cliques.is_held

    def add(self, columns: _Columns, weights: Floats, least_weight: float) -> None:
        """Fix the weightiest covers that have room, but few enough for the rest to adapt."""
        first, last = self._cliques.first, self._cliques.last
        fewest = len(self.left) - max(3, _SHARE_FIXED_AT_ONCE * len(self.left))
        for at in np.argsort(-weights, kind="stable").tolist():
            if len(self.left) <= fewest or weights[at] < least_weight:
                break
            need, rows = columns.covers[at]
            spans = [slice(first[row], last[row]) for row in rows]
            if need in self.left and all(self.room[span].min() >= 1 for span in spans):
                for span in spans:
                    self.room[span] -= 1
                self.left.remove(need)
                self.rows += rows
        full = np.append(0, np.cumsum(self.room < 1))
        self.is_closed = self._cliques.is_held | (full[last] > full[first])


class CoverMixture:
    def __init__(self, search: CoverSearch, mean_cost: float) -> None:
        """Take over a search's knapsacks. `mean_cost` is about what one need's cover costs."""
        options, self._cliques = search.options, search.cliques
        self._options, self._starts, self._due = options, search.starts, search.due
        self._wanted_s, self._seconds = search.wanted_s, options.columns.seconds
        self._prices, self._mean_cost = np.maximum(search.net_prices, 0), mean_cost
        wanted_s = np.maximum(self._wanted_s, 1)[search.need]
        self._share_of_need = np.minimum(self._seconds / wanted_s, 1)
        self.multipliers, self._velocity = np.zeros((2, self._cliques.count))
        self._covers: dict[_Cover, float] = {}
        """Each known cover, with the cost of the shortfall that it leaves."""
        self._usage: Floats = np.zeros(len(options))
        self._knapsacks = 0
        # An option pays for every clique that it is in, so a step is shared out among those.
        count, first, last = self._cliques.count, self._cliques.first, self._cliques.last
        spanned = load_on(count, first, last, (last - first).astype(np.float64))
        self._step_share = 1 / np.maximum(spanned / np.maximum(load_on(count, first, last), 1), 1)

    async def fit_multipliers(self, progress: Progress) -> None:
        """Add covers and fit the multipliers in turn, while the mixtures narrow."""
        rounds = min(_MOST_ROUNDS_TO_FIT, max(4, _KNAPSACKS_TO_FIT // len(self._due)))
        width, prices = _FIRST_WIDTH, np.where(self._options.is_held, np.inf, self._prices)
        for done in range(rounds):
            part = progress.part(done / rounds, (done + 1) / rounds)
            await self._add_covers(self._covers, self._due, prices, part.part(0, 0.5))
            columns, room = _Columns(self._covers), self._cliques.room
            weights, _ = await self._mix(columns, prices, room, width, _STEP, part.part(0.5, 1))
            self._usage = columns.usage(weights, len(prices))
            width = max(width * _NARROWING, _LAST_WIDTH)

    async def sharpened(self, progress: Progress) -> Floats:
        """Return the multipliers of far narrower mixtures, which bound better but settle worse."""
        narrow, prices = copy(self), np.where(self._options.is_held, np.inf, self._prices)
        covers, width = dict(self._covers), _LAST_WIDTH
        for _ in range(min(_ROUNDS_TO_SHARPEN, _KNAPSACKS_TO_FIT // len(self._due))):
            await narrow._add_covers(covers, self._due, prices, progress)
            mixing = _Columns(covers), prices, self._cliques.room, width, _SHARPENING_STEP, progress
            for _ in range(2):
                await narrow._mix(*mixing)
            width *= _NARROWING
        return narrow.multipliers

    def searches(self, is_first: bool) -> Iterator[float]:
        """Yield the first reinforcement of each search in a series, while the work allows."""
        series = _REINFORCEMENTS if is_first else _LATER_REINFORCEMENTS
        for reinforcement in series[: 1 + len(self._due) // _NEEDS_FOR_A_SEARCH]:
            if self._knapsacks < _MOST_KNAPSACKS:
                yield reinforcement

    async def settle(self, reinforcement: float, progress: Progress) -> Indices:
        """Return the options of a plan, which starts from the use that the last one made."""
        fixed = _Fixed(self._cliques, self._due)
        covers, unsettled = self._covers, self.multipliers
        for done in range(2 * _ROUNDS_TO_SETTLE):
            share = 1 - len(fixed.left) / len(self._due)
            part = progress.part(share, share)
            unused = (1 - np.sqrt(self._usage)) * self._share_of_need
            prices = self._prices + reinforcement * self._mean_cost * unused
            prices[fixed.is_closed] = np.inf
            await self._add_covers(covers, sorted(fixed.left), prices, part)
            columns = _Columns(covers)
            weights, excess = await self._mix(
                columns, prices, fixed.room, _SETTLING_WIDTH, _SETTLING_STEP, part
            )
            used = columns.usage(weights, len(prices))
            used[fixed.rows] = 1
            self._usage = np.minimum((self._usage + used) / 2, 1)
            if done < _ROUNDS_BEFORE_FIXING:
                # The next search starts from here, where all needs are still open.
                self._covers, unsettled = covers, self.multipliers
            else:
                # Two covers that cost the same never settle, so in the end any weight will do.
                fixed.add(columns, weights, _SETTLED_WEIGHT if done < _ROUNDS_TO_SETTLE else 0.1)
                self.multipliers = np.where(fixed.room < 1, 0, self.multipliers)
            if not fixed.left:
                break
            is_open = columns.sums(fixed.is_closed[columns.row].astype(np.float64)) == 0
            kept = compress(columns.covers, (is_open & (excess < _FORGOTTEN_ABOVE)).tolist())
            covers = {cover: covers[cover] for cover in kept if cover[0] in fixed.left}
            reinforcement *= _GROWTH
        self.multipliers = unsettled
        return np.array(fixed.rows, np.intp)

    async def _add_covers(
        self, covers: dict[_Cover, float], needs: list[int], prices: Floats, progress: Progress
    ) -> None:
        """Add each need's cheapest cover at the present multipliers."""
        options, costs = self._options, prices + self._cliques.charges(self.multipliers)
        known = np.full(len(self._wanted_s), np.inf)
        if covers:
            columns = _Columns(covers)
            known[columns.needs] = columns.least(columns.sums(costs[columns.row]) + columns.penalty)
        for done, need in enumerate(needs):
            first, end = self._starts[need : need + 2]
            own, share = costs[first:end], self._share_of_need[first:end]
            rows = np.flatnonzero(own < np.inf)
            # No cover with an option beats that option plus the rest of the need at the best rate.
            rest = (own[rows] / share[rows]).min(initial=np.inf) * (1 - share[rows])
            rows = first + rows[own[rows] + rest <= known[need] + 1e-6]
            wanted_s = self._wanted_s[need]
            offers = options.start_s[rows], options.end_s[rows], costs[rows]
            rows = rows[cheapest_cover(*offers, wanted_s)[0]]
            short = max(0, 1 - float(self._seconds[rows].sum()) / wanted_s)
            # Any shortfall costs more than a whole cover, since meeting the need comes first.
            penalty = self._mean_cost * (1 + _SHORTFALL_COST * short) if short else 0
            covers[need, tuple(rows.tolist())] = penalty
            await progress.advance(done / len(needs))
        self._knapsacks += len(needs)

    async def _mix(
        self,
        columns: _Columns,
        prices: Floats,
        room: Floats,
        width: float,
        step: float,
        progress: Progress,
    ) -> tuple[Floats, Floats]:
        """Move the multipliers, and return each cover's recent weight and its excess of cost."""
        first, last = self._cliques.first[columns.row], self._cliques.last[columns.row]
        own = columns.sums(prices[columns.row]) + columns.penalty
        steps = step * width * self._mean_cost * self._step_share
        recent, paid = np.zeros(len(own)), np.zeros(len(room) + 1)
        for done in range(_STEPS_A_ROUND):
            ahead = np.maximum(self.multipliers + _MOMENTUM * self._velocity, 0)
            np.cumsum(ahead, out=paid[1:])
            costs = own + columns.sums(paid[last] - paid[first])
            excess = (costs - columns.least(costs)[columns.group]) / self._mean_cost
            weights = np.square(np.square(np.maximum(1 - excess / width, 0)))
            weights /= np.bincount(columns.group, weights)[columns.group]
            # The gradient is each clique's load beyond its room.
            crowding = np.minimum(load_on(len(room), first, last, weights[columns.cover]) - room, 2)
            moved = np.maximum(ahead + steps * crowding, 0)
            self.multipliers, self._velocity = moved, moved - self.multipliers
            recent += (weights - recent) * (0.1 if done else 1)
            await progress.advance(done / _STEPS_A_ROUND)
        return recent, excess
