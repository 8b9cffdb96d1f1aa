"""A store that fills and drains at rates that change in steps: a recorder, or a battery's deficit.

Its level is the running total of the net inflow, less the lowest total so far, since it cannot
drain below empty (Lindley's recursion for a queue, 1952). Between steps the total is linear, so the
level is exact, and is highest at a step.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from subpoint.core.arrays import concatenated
from subpoint.core.constants import Floats

_ROUNDING = 1e-9


class Flows(NamedTuple):
    """Inflows, each at a steady rate through a span. They may overlap, and a drain is negative."""

    start_s: Floats
    end_s: Floats
    rate: Floats

    @classmethod
    def of(cls, start_s: Any, end_s: Any, rate: Any) -> "Flows":
        start_s = np.asarray(start_s, np.float64)
        return cls(start_s, np.asarray(end_s, np.float64), np.zeros(len(start_s)) + rate)

    @classmethod
    def joined(cls, *parts: "Flows") -> "Flows":
        return cls(*concatenated([np.zeros((3, 0)), *parts]))


@dataclass(frozen=True, eq=False)
class Reservoir:
    times_s: Floats
    rates: Floats
    """The net inflow for each second from one time to the next, before the two factors below."""
    initial: float
    capacity: float
    """The level may exceed the capacity, and `overflows` says where it does."""
    filling_factor: float = 1.0
    draining_factor: float = 1.0

    def plus(self, flows: Flows) -> "Reservoir":
        """Return the reservoir with these flows added, as far as they lie within its times."""
        edges_s = np.concatenate(flows[:2]).clip(self.times_s[0], self.times_s[-1])
        times_s = np.unique(np.concatenate([self.times_s, edges_s]))
        changes = np.concatenate([flows.rate, -flows.rate])
        added = np.bincount(times_s.searchsorted(edges_s), changes, len(times_s)).cumsum()[:-1]
        return replace(self, times_s=times_s, rates=self.rates[self._step(times_s[:-1])] + added)

    def _step(self, times_s: Floats) -> Any:
        return self.times_s[1:-1].searchsorted(times_s, "right")

    @cached_property
    def net_rates(self) -> Floats:
        return self.rates * np.where(self.rates > 0, self.filling_factor, self.draining_factor)

    @cached_property
    def totals(self) -> Floats:
        """The level at each time, were it allowed to fall below zero."""
        return np.append(self.initial, self.net_rates * np.diff(self.times_s)).cumsum()

    @cached_property
    def levels(self) -> Floats:
        return self.totals - np.minimum(np.minimum.accumulate(self.totals), 0)

    def _between_steps(self, values: Floats, times_s: Floats) -> Floats:
        step = self._step(times_s)
        return np.asarray(values[step] + self.net_rates[step] * (times_s - self.times_s[step]))

    def level_at(self, times_s: Floats) -> Floats:
        return np.maximum(self._between_steps(self.levels, times_s), 0)

    def limits(self, base: "Reservoir") -> Floats:
        """Return the most that is allowed at each time: the capacity, or what `base` reaches."""
        return np.maximum(base.level_at(self.times_s), self.capacity) * (1 + _ROUNDING)

    def overflows(self, base: "Reservoir") -> list[tuple[float, float]]:
        """Find where the flows that were added to `base` take the level past its limit.

        For each time that it fills from empty, this gives that time and the time of the worst.
        """
        excess = self.levels - self.limits(base)
        over = np.flatnonzero(excess > 0)
        if not len(over):
            return []
        empty = np.append(0, np.flatnonzero(self.levels <= 0))
        since = empty[empty.searchsorted(over) - 1]
        order = np.lexsort((-excess[over], since))
        firsts, worst = np.unique(since[order], return_index=True)
        spans_s = self.times_s[firsts].tolist(), self.times_s[over[order[worst]]].tolist()
        return list(zip(*spans_s, strict=True))

    def room(self, base: "Reservoir", start_s: Floats, end_s: Floats) -> Floats:
        """Return the most that could be added within each span, were it timed at best."""
        least_ahead = np.minimum.accumulate((self.limits(base) - self.totals)[::-1])[::-1]
        ahead = least_ahead[self._step(end_s) + 1]
        limit_at_end = np.maximum(base.level_at(end_s), self.capacity) * (1 + _ROUNDING)
        ahead = np.minimum(ahead, limit_at_end - self._between_steps(self.totals, end_s))
        return np.asarray(
            ahead + self._between_steps(self.totals, start_s) - self.level_at(start_s)
        )
