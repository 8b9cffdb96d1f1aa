"""One satellite's recorder, first in and first out. While it is full, new data is dropped."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from subpoint.core.arrays import exact_sum
from subpoint.core.constants import Floats
from subpoint.core.intervals import Interval

Phase = tuple[float, float]
"""A phase is its end time and the rate, in Mbit/s, at which data can be sent until then."""


@dataclass(frozen=True)
class Recorder:
    """A recorder's running totals in megabits, which are linear between `times_s`."""

    times_s: Floats
    taken_in: Floats
    sent: Floats
    dropped: float

    @classmethod
    def run(
        cls,
        phases: Iterable[Phase],
        making_mbps: float,
        room: float,
        initial: float,
        making_s: Sequence[Interval] = ((0, math.inf),),
    ) -> "Recorder":
        """Simulate a recorder from time 0, at which the `initial` megabits count as made.

        Data is made in the spans `making_s`, which are in order and apart.
        """
        time_s, level, dropped = 0.0, min(initial, room), max(0.0, initial - room)
        points, edges_s = [(0.0, 0.0, 0.0), (0.0, level, 0.0)], [*chain.from_iterable(making_s)]
        for until_s, sending_mbps in _split(phases, edges_s):
            generation_mbps = making_mbps if bisect_left(edges_s, until_s) % 2 else 0
            net_mbps = generation_mbps - sending_mbps
            limit = room if net_mbps > 0 else 0.0
            turn_s = min(until_s, time_s + (limit - level) / net_mbps) if net_mbps else until_s
            # Once full or empty, it takes in just what it sends.
            through_mbps = min(generation_mbps, sending_mbps)
            for to_s, in_mbps, out_mbps in (
                (turn_s, generation_mbps, sending_mbps),
                (until_s, through_mbps, through_mbps),
            ):
                if to_s > time_s:
                    seconds, time_s = to_s - time_s, to_s
                    level = min(room, max(0.0, level + (in_mbps - out_mbps) * seconds))
                    dropped += (generation_mbps - in_mbps) * seconds
                    _, taken, out = points[-1]
                    points.append((to_s, taken + in_mbps * seconds, out + out_mbps * seconds))
        times_s, taken_in, sent = np.array(points).T
        return cls(times_s, taken_in, np.minimum(sent, taken_in), dropped)

    @property
    def levels(self) -> Floats:
        return self.taken_in - self.sent

    def fates(self, start_s: Floats, end_s: Floats) -> tuple[Floats, Floats]:
        """Return the megabits taken in during each span, and when the last of them is sent.

        That time is NaN if some are still aboard at the end.
        """
        first, last = (
            np.interp(at_s, self.times_s[1:], self.taken_in[1:]) for at_s in (start_s, end_s)
        )
        after = self.sent.searchsorted(last - 1e-6)
        step = after.clip(1, len(self.sent) - 1)
        share = (last - self.sent[step - 1]) / np.maximum(np.diff(self.sent)[step - 1], 1e-12)
        sent_s = self.times_s[step - 1] + share.clip(0, 1) * np.diff(self.times_s)[step - 1]
        return last - first, np.where(after < len(self.sent), np.maximum(sent_s, end_s), np.nan)

    def ages(self) -> Floats:
        """Return rows of megabits, their least and greatest age, and whether they were sent.

        What is still aboard has the age that it has reached at the end.
        """
        marks = np.unique(np.append(self.taken_in, self.sent))
        is_wide = np.diff(marks) > 1e-6
        low, high = marks[:-1][is_wide], marks[1:][is_wide]
        middle = (low + high) / 2

        def when(totals: Floats, times_s: Floats, mark: Floats) -> Floats:
            after = np.searchsorted(totals, middle)
            share = (mark - totals[after - 1]) / (totals[after] - totals[after - 1])
            return times_s[after - 1] + share * (times_s[after] - times_s[after - 1])

        out = np.append(self.sent, self.taken_in[-1])
        out_s = np.append(self.times_s, self.times_s[-1])
        ages_s = [
            np.maximum(when(out, out_s, m) - when(self.taken_in, self.times_s, m), 0)
            for m in (low, high)
        ]
        return np.column_stack(
            [high - low, np.minimum(*ages_s), np.maximum(*ages_s), middle < self.sent[-1]]
        )


def _split(phases: Iterable[Phase], times_s: Sequence[float]) -> Iterator[Phase]:
    """Yield the phases, divided further at these times."""
    from_s = 0.0
    for until_s, rate_mbps in phases:
        within = slice(bisect_right(times_s, from_s), bisect_left(times_s, until_s))
        yield from ((time_s, rate_mbps) for time_s in times_s[within])
        yield until_s, rate_mbps
        from_s = until_s


def age_percentiles_s(ages: Floats, never: float, percents: Sequence[float]) -> list[float]:
    """Return percentiles of the data's age, from rows like those of `Recorder.ages`.

    `never` counts the megabits that never arrive, and a percentile that falls among those is NaN.
    """
    megabits, least_s, most_s = ages.T[:3]
    span_s = np.maximum(most_s - least_s, 1e-3)
    edges_s = np.concatenate([least_s, least_s + span_s])
    order = np.argsort(edges_s, kind="stable")
    slope = np.cumsum(np.concatenate([megabits / span_s, -megabits / span_s])[order])
    edges_s = edges_s[order]
    younger = np.append(0, np.cumsum(np.maximum(slope[:-1], 0) * np.diff(edges_s)))
    arriving = exact_sum(megabits)
    wanted = [(arriving + never) * percent / 100 for percent in percents]
    return [
        float(np.interp(level, younger, edges_s)) if arriving and level <= arriving else math.nan
        for level in wanted
    ]
