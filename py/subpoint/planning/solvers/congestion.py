"""Lagrangian relaxation and ejection chains, for objectives in which antennas are the difficulty.

Each clique of options that overlap on a pool of antennas gets a Lagrange multiplier in place of its
capacity (Fisher, Management Science 27, 1981). The satellites' problems then part, and each is easy
alone. By weak duality, their optima less the worth of all antenna time bound every plan, whatever
the multipliers are.

An ejection chain search (Glover, Discrete Applied Mathematics 65, 1996), led by the multipliers,
then finds choices that do not clash. It is a heuristic, and the schedule checks every contact that
it proposes.
"""

from collections import deque
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from subpoint.core.arrays import ranges
from subpoint.core.constants import Floats, Indices
from subpoint.core.progress import Progress
from subpoint.planning.model.options import Options
from subpoint.planning.model.schedule import Schedule
from subpoint.planning.ranges import load_on, sums_within

MOST_OPTIONS = 400_000
"""The most options for this search. With more, the work that is allowed would not get far."""

_AGEING = 0.1
_LEAST_WORK = 40

Choose = Callable[[int, Floats], Sequence[int]]
"""This takes a group and its options' costs, and gives the places of those that it chooses."""


def total(values: Floats) -> float:
    """Sum the values in order, so that the sum is the same on every machine."""
    return float(np.cumsum(values)[-1]) if len(values) else 0.0


class Cliques:
    """The cliques of options that compete for a pool, with the room that held contacts leave."""

    def __init__(self, options: Options) -> None:
        self.first, self.last, self.count = options.on_pools.cliques()
        self.is_held = options.is_held
        # Cliques are numbered pool by pool, so each pool's first clique gives its count.
        pools, starts = np.unique(options.pool, return_index=True)
        lowest = np.full(len(options.pools), self.count)
        np.minimum.at(lowest, options.pool, self.first)
        sizes = np.diff(np.append(lowest[pools], self.count))
        held = np.flatnonzero(self.is_held)
        self.room: Floats = np.repeat(options.capacity[starts], sizes) - self._covered(held)

    def _covered(self, rows: Indices) -> Floats:
        return load_on(self.count, self.first[rows], self.last[rows])

    def load(self, rows: Indices) -> Floats:
        return self._covered(rows[~self.is_held[rows]])

    def charges(self, multipliers: Floats) -> Floats:
        """Return what each option pays: the sum of the multipliers of the cliques that it is in."""
        return np.where(self.is_held, 0, sums_within(multipliers, self.first, self.last))


class Ejection:
    """An ejection chain search, in which groups choose their options in turn.

    A group may take an antenna that is in use, at a penalty, and the group that it ejects chooses
    again. Penalties start low, so that the multipliers decide, and then rise.
    """

    def __init__(self, options: Options, group: Indices) -> None:
        """Prepare the search. `group` has each option's group, in ascending order."""
        self.origin, self._options = options.by_antenna()
        """Each option here has one antenna, and `origin` has its row among the given ones."""
        self._group = group[self.origin]
        self.starts = np.searchsorted(self._group, np.arange(int(group.max(initial=-1)) + 2))
        cliques = Cliques(self._options)
        self._first, self._last = cliques.first, cliques.last
        self._is_held = self._options.is_held
        self._holder = np.full(cliques.count, -1, np.intp)
        self._defence = np.where(cliques.room < 1, np.inf, 0)
        # So that no two swap for ever, an option that ejects grows firmer, and its victim warier.
        self._firmness, self._reluctance = np.zeros(len(self.origin)), np.zeros(len(self.origin))
        self._taken: list[set[int]] = [set() for _ in self.starts[1:]]
        self._cliques_of: dict[int, tuple[Indices, Indices]] = {}
        self.work = 0
        """The options that have been looked at."""

    async def settle(
        self,
        costs: Floats,
        choose: Choose,
        groups: Iterable[int],
        penalties: tuple[float, float],
        work: int,
        progress: Progress,
    ) -> bool:
        """Let the groups choose until none is ejected, and tell whether that happened in time.

        `work` limits the options that are looked at, and the penalty rises as it is spent.
        """
        queue = deque(groups)
        self._firmness[:] = self._reluctance[:] = 0
        waiting, began = set(queue), self.work
        while queue and (share := (self.work - began) / work) < 1:
            group = queue.popleft()
            waiting.remove(group)
            for row in [*self._taken[group]]:
                self._release(row)
            first, end = self.starts[group : group + 2].tolist()
            penalty = penalties[0] + (penalties[1] - penalties[0]) * share
            own = costs[first:end] + penalty * (
                self._resistance(group, first, end) + self._reluctance[first:end]
            )
            for place in choose(group, own):
                ejected = self._take(first + place)
                queue.extend(index for index in ejected if index not in waiting)
                waiting.update(ejected)
            self.work += max(end - first, _LEAST_WORK)
            await progress.advance(share)
        return not queue

    def _resistance(self, group: int, first: int, end: int) -> Floats:
        """Return the strength of the holders that each of a group's options would have to eject.

        It is that of the strongest holder, plus a second if the option's ends meet two.
        """
        opens, closes = self._first[first:end], self._last[first:end]
        if group not in self._cliques_of:
            lengths = closes - opens
            self._cliques_of[group] = ranges(opens, closes)[1], np.cumsum(lengths) - lengths
        # `cliques` lists every option's cliques end to end, and `starts` says where each begins.
        cliques, starts = self._cliques_of[group]
        weaker = np.minimum(self._defence[opens], self._defence[closes - 1])
        second = np.where(self._holder[opens] != self._holder[closes - 1], weaker, 0)
        strongest = np.maximum.reduceat(self._defence[cliques], starts)
        return np.where(self._is_held[first:end], 0, strongest + second)

    def _take(self, row: int) -> list[int]:
        """Give an option to its group, ejecting those in its way, and return the ejected groups."""
        if self._is_held[row]:
            return []
        span = slice(self._first[row], self._last[row])
        rivals = sorted(set(self._holder[span].tolist()) - {-1})
        for rival in rivals:
            self._release(rival)
            self._reluctance[rival] += _AGEING
        self._firmness[row] += _AGEING * len(rivals)
        self._holder[span], self._defence[span] = row, 1 + self._firmness[row]
        self._taken[self._group[row]].add(row)
        return list(dict.fromkeys(self._group[rivals].tolist()))

    def _release(self, row: int) -> None:
        span = slice(self._first[row], self._last[row])
        self._holder[span], self._defence[span] = -1, 0
        self._taken[self._group[row]].remove(row)

    def schedule(self) -> Schedule:
        """Book the present choices, less any that break a rule which this search ignores."""
        schedule = Schedule.holding(self._options)
        rows = np.array(sorted(row for own in self._taken for row in own), np.intp)
        for offer in self._options.contacts(rows):
            schedule.book(*offer)
        return schedule
