"""Lagrangian relaxation of the imaging problem, which gives both a bound and plans.

Satellites depend on each other only because a target counts once. With a multiplier on each target
in place of that rule, each satellite's best sequence is a longest path. Spans in which a battery or
a recorder overflows get multipliers too, as knapsack constraints. Any multipliers give an upper
bound, and subgradient steps lower it (Fisher, Management Science 27, 1981).

The paths then still share some targets. To settle those, each window's value is raised by how often
recent paths took it, more strongly at each step, until the paths agree. That is the reinforcement
of message-passing solvers (Bayati and others, Physical Review Letters 101, 2008).
"""

import math
from dataclasses import dataclass, field

import numpy as np

from subpoint.core.arrays import int64s
from subpoint.core.constants import Floats, Indices
from subpoint.core.progress import Progress
from subpoint.planning.imaging.candidates import Candidates
from subpoint.planning.imaging.resources import Overflow, Resource, Resources
from subpoint.planning.imaging.sequences import MOST_VALUE, Sequences
from subpoint.planning.ranges import load_on, sums_within

_FIRST_STEP = 0.15
_SETTLING_STEP = 0.01
_MEMORY_SHARE = 0.05
_WINDOW_PULL = 0.5
_START_PULL = 0.15
_SIMULATED_EVERY = 20
_MOST_KNAPSACKS = 3000


@dataclass
class _Knapsacks:
    """Limits on one kind of resource. Each holds a range of windows, which are in order of time."""

    least_use: Floats
    """The least that each window's image can draw from the resource."""
    usual_use: Floats
    """What each window's image draws with the slews that plans really make."""
    rows: dict[tuple[int, int], float] = field(default_factory=dict)
    """The room that each range of windows has."""
    multipliers: Floats = field(default_factory=lambda: np.zeros(0))
    low: Indices = field(default_factory=lambda: np.zeros(0, np.intp))
    high: Indices = field(default_factory=lambda: np.zeros(0, np.intp))
    room: Floats = field(default_factory=lambda: np.zeros(0))

    def add(self, low: int, high: int, room: float) -> None:
        """Limit a range of windows to `room`, unless it is empty, known already or one too many."""
        if low < high and (low, high) not in self.rows and len(self.rows) < _MOST_KNAPSACKS:
            self.rows[low, high] = room
            self.low, self.high = np.append(self.low, low), np.append(self.high, high)
            self.room, self.multipliers = np.append(self.room, room), np.append(self.multipliers, 0)

    def over_windows(self, amounts: Floats) -> Floats:
        """Add up, for each window, the amounts of the limits that hold it."""
        return load_on(len(self.least_use), self.low, self.high, amounts)

    def over_limits(self, amounts: Floats) -> Floats:
        """Add up, for each limit, the amounts of the windows that it holds."""
        return sums_within(amounts, self.low, self.high)

    def move(self, use: Floats, taken: Floats, weights: Floats, step: float) -> None:
        """Take a subgradient step, scaled to the weight that a unit of the resource can buy."""
        need = np.maximum(self.over_limits(use), 1e-12)
        typical = need / (self.high - self.low)
        excess = (self.over_limits(use * taken) - self.room) / np.maximum(self.room, typical)
        # Limits that overlap would all move for the same excess.
        is_active = (self.multipliers > 0) | (excess > 0)
        crowd = self.over_limits(self.over_windows(is_active * 1.0)) / (self.high - self.low)
        price = self.over_limits(weights) / need / np.maximum(crowd, 1)
        self.multipliers = np.maximum(self.multipliers + step * price * excess.clip(-1, 1), 0)


class Relaxation:
    def __init__(
        self,
        candidates: Candidates,
        rows: Indices,
        sequences: Sequences,
        weights: Floats,
        resources: Resources | None,
        spans_s: tuple[Floats, Floats],
    ) -> None:
        """Set up the relaxation over these rows of the candidates, whose graph is `sequences`.

        `spans_s` has each window's first and last Unix time.
        """
        self._sequences, self._resources, self._candidates = sequences, resources, candidates
        self._rows = rows[sequences.order]
        windows, first, self._window = np.unique(
            candidates.window[self._rows], return_index=True, return_inverse=True
        )
        self._sample = self._rows[first]
        targets, self._target = np.unique(candidates.target[self._sample], return_inverse=True)
        self._satellite = candidates.satellite[self._sample]
        self._spans_s = spans_s[0][windows], spans_s[1][windows]
        self._scale = MOST_VALUE / 2 / weights[targets].max()
        self._weights = weights[targets] * self._scale
        self._multipliers = self._weights / 2 * (np.bincount(self._target) > 1)
        self._knapsacks: dict[int, _Knapsacks] = {}
        self._taken_share = np.zeros(len(windows))
        self.work, self.size = sequences.work, len(windows)

    async def bound(self, steps: int, enough: float, progress: Progress) -> float:
        """Return an upper bound on the weight. The search for it stops at `enough`."""
        least = math.inf
        for done in range(steps):
            values = int64s(np.ceil(self._window_values(is_bound=True)))
            values = np.maximum(values, -1)[self._window]
            nodes = self._sequences.best(values)
            paid = [k.multipliers * k.room for k in self._knapsacks.values()]
            total = int(values[nodes].sum()) + np.concatenate([self._multipliers, *paid]).cumsum()
            least = min(least, float(total[-1]) / self._scale)
            if least <= enough:
                break
            step = _FIRST_STEP / (1 + done * 50 / steps) * min(1, 3 * (1 - done / steps))
            self._move(nodes, step, done, is_bound=True)
            await progress.advance(done / steps)
        return least

    async def settle(self, steps: int, seed: int, progress: Progress) -> Indices:
        """Return candidates on paths that share few targets, and seldom overflow a resource."""
        weights = self._weights[self._target]
        node_weights, start_share = weights[self._window], np.zeros(len(self._rows))
        # Ties are broken differently for each seed, by Knuth's multiplicative hash.
        hashed = (int64s(self._rows) + 1) * (2_654_435_761 + 40_504 * seed) % 2**32
        noise = node_weights * hashed / 2**32 / 1000
        self._taken_share[:] = 0
        nodes = np.zeros(0, np.intp)
        for done in range(steps):
            pull = (done / steps) * (done / steps)
            values = self._window_values(is_bound=False)
            values += _WINDOW_PULL * pull * weights * (self._taken_share - 0.5)
            values = values[self._window] + noise
            values += _START_PULL * pull * node_weights * (start_share - 1)
            nodes = self._sequences.best(int64s(values.clip(-1, MOST_VALUE)))
            start_share *= 1 - _MEMORY_SHARE
            start_share[nodes] += _MEMORY_SHARE
            self._move(nodes, _SETTLING_STEP, done, is_bound=False, floor=-_WINDOW_PULL * pull)
            await progress.advance(done / steps)
        # Of two paths that share a target, the one that took it more often comes first.
        return self._rows[nodes[np.argsort(-self._taken_share[self._window[nodes]], kind="stable")]]

    def _window_values(self, is_bound: bool) -> Floats:
        """Return each window's weight, less its target's multiplier and the price of its resources.

        A bound charges the least that an image can use, and a plan charges the usual amount.
        """
        values: Floats = (self._weights - self._multipliers)[self._target]
        for limits in self._knapsacks.values():
            use = limits.least_use if is_bound else limits.usual_use
            values -= limits.over_windows(limits.multipliers) * use
        return values

    def _move(
        self, nodes: Indices, step: float, done: int, is_bound: bool, floor: float = 0
    ) -> None:
        """Take one subgradient step for the targets' and the resources' multipliers."""
        taken = np.bincount(self._window[nodes], minlength=len(self._target)).astype(np.float64)
        self._taken_share += _MEMORY_SHARE * (np.minimum(taken, 1) - self._taken_share)
        surplus = np.bincount(self._target, taken, len(self._weights)) - 1
        moved = self._multipliers + step * self._weights * np.minimum(surplus, 3)
        self._multipliers = np.maximum(moved, floor * self._weights)
        if self._resources and done % (_SIMULATED_EVERY * (1 if is_bound else 4)) == 0:
            self._add_limits(self._resources, np.sort(self._rows[nodes]))
        for limits in self._knapsacks.values():
            use = limits.least_use if is_bound else limits.usual_use
            limits.move(use, taken, self._weights[self._target], 2 * step)

    def _add_limits(self, resources: Resources, chosen: Indices) -> None:
        """Simulate the paths, and add a limit for each span in which a resource overflows."""
        owners = self._candidates.satellite[chosen]
        for satellite in resources.by_satellite:
            sequence = chosen[slice(*owners.searchsorted([satellite, satellite + 1]))]
            for overflow in resources.overflows(satellite, sequence) if len(sequence) else ():
                self._add_limit(resources, satellite, sequence, overflow)

    def _add_limit(
        self, resources: Resources, satellite: int, sequence: Indices, overflow: Overflow
    ) -> None:
        """Add a knapsack constraint on the windows in which a sequence overdraws a resource."""
        resource: Resource = overflow.resource
        limits = self._knapsacks.setdefault(
            resource.kind, _Knapsacks(*np.zeros((2, len(self._target))))
        )
        own = slice(*self._satellite.searchsorted([satellite, satellite + 1]))
        start_s, end_s = resources.times_s(self._sample[own])
        settle_s = float(resources.rule.agility.settle_s[satellite])
        limits.least_use[own] = resource.use(end_s - start_s, settle_s)
        slew_s = resources.slews_s(satellite, sequence).cumsum()[-1] / len(sequence)
        limits.usual_use[own] = resource.use(end_s - start_s, slew_s)

        opens_s, closes_s = self._spans_s[0][own], self._spans_s[1][own]
        low = int(np.maximum.accumulate(closes_s).searchsorted(overflow.start_s, "right"))
        high = int(opens_s.searchsorted(overflow.end_s))
        if low < high:
            span_s = np.array([[opens_s[low] - settle_s], [closes_s[low:high].max()]])
            room = float(resource.base.room(resource.base, *span_s)[0]) + resource.reserve
            limits.add(own.start + low, own.start + high, max(room, 0))
