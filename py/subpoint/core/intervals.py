"""Half-open intervals of time: a few as lists of pairs, or many as arrays."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np

from subpoint.core.arrays import int64s, ranges
from subpoint.core.constants import Flags, Floats, Indices, Int64s

Time = TypeVar("Time", bound=float)
Interval = tuple[float, float]
Downtime = Mapping[int, Sequence[Interval]]
"""This maps the index of a satellite or site to the intervals in which it is down."""

FAR = 2**33
"""No time in `Spans` is this large, whether it is in Unix seconds or milliseconds of a window."""
_GROUP_BITS = 35


def merged(intervals: Iterable[tuple[Time, Time]]) -> list[tuple[Time, Time]]:
    """Return the union of the intervals, in order, with those that touch joined."""
    joined: list[tuple[Time, Time]] = []
    for start, end in sorted(intervals):
        if joined and start <= joined[-1][1]:
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        else:
            joined.append((start, end))
    return joined


def without(
    intervals: Iterable[tuple[Time, Time]], holes: Sequence[tuple[Time, Time]]
) -> list[tuple[Time, Time]]:
    """Return the parts of the intervals outside the holes, which must be in order of start."""
    left = []
    for start, end in intervals:
        for hole_start, hole_end in holes:
            if hole_start >= end:
                break
            if hole_start > start:
                left.append((start, hole_start))
            start = max(start, hole_end)
        if start < end:
            left.append((start, end))
    return left


def intersection(first: Iterable[Interval], second: Sequence[Interval]) -> list[Interval]:
    shared = ((max(a[0], b[0]), min(a[1], b[1])) for a in first for b in second)
    return [(start, end) for start, end in shared if start < end]


def meets(intervals: Iterable[Interval], start: float, end: float) -> bool:
    """Tell whether any of the intervals overlaps the one from `start` to `end`."""
    return any(since < end and until > start for since, until in intervals)


def is_within(intervals: Iterable[Interval], time: float) -> bool:
    return any(start <= time < end for start, end in intervals)


def milliseconds(times_s: Floats | float, origin_s: float) -> Int64s:
    return int64s(np.rint((np.asarray(times_s) - origin_s) * 1000))


Cliques = tuple[Indices, Indices, int]


class Spans(NamedTuple):
    """Intervals of whole numbers, each in a group such as an antenna or a point on the ground.

    The groups are laid far apart on one number line, so that one sort or search serves them all
    and spans of different groups never meet.
    """

    start: Int64s
    end: Int64s

    @classmethod
    def of(cls, group: Any, start: Any, end: Any) -> "Spans":
        offset = int64s(group) << _GROUP_BITS
        return cls(offset + int64s(start), offset + int64s(end))

    def unpacked(self) -> tuple[Indices, Int64s, Int64s]:
        """Return the group, start and end of each span, as they were given to `of`."""
        group = (self.start + 2 * FAR) >> _GROUP_BITS
        offset = group << _GROUP_BITS
        return group.astype(np.intp), self.start - offset, self.end - offset

    @property
    def length(self) -> Int64s:
        return self.end - self.start

    def take(self, rows: Indices | Flags) -> "Spans":
        return Spans(self.start[rows], self.end[rows])

    def overlaps(self, others: "Spans") -> Indices:
        """Count, for each span, the other spans that it overlaps."""
        # Those that begin before a span ends overlap it, unless they end before it begins.
        begun = np.searchsorted(np.sort(others.start), self.end, "left")
        return begun - np.searchsorted(np.sort(others.end), self.start, "right")

    def intersection(self, others: "Spans") -> tuple[Indices, "Spans"]:
        """Return the parts of these spans that lie within the others, and the row of each part.

        The others must be in order and must not overlap.
        """
        first = np.searchsorted(others.end, self.start, "right")
        rows, within = ranges(first, np.searchsorted(others.start, self.end, "left"))
        start = np.maximum(self.start[rows], others.start[within])
        return rows, Spans(start, np.minimum(self.end[rows], others.end[within]))

    def depths(self) -> tuple["Spans", Int64s]:
        """Return each stretch that the same spans cover, in order, and how many spans cover it."""
        # The lowest bit marks a start, so that an end at the same time sorts before it.
        events = np.concatenate([self.start * 2 + 1, self.end * 2])
        events.sort()
        depth = np.cumsum((events & 1) * 2 - 1)
        events >>= 1
        at = np.flatnonzero((depth[:-1] > 0) & (events[1:] > events[:-1]))
        return Spans(events[at], events[at + 1]), depth[at]

    def union(self) -> "Spans":
        return self.depths()[0].joined()

    def meets(self, others: "Spans") -> Flags:
        """Tell for each span whether it overlaps any of the others, twice as fast as `overlaps`."""
        order = np.argsort(others.start)
        # A span is met if the latest end among those that begin before its end is after its start.
        latest_end = np.append(np.iinfo(np.int64).min, np.maximum.accumulate(others.end[order]))
        return np.asarray(latest_end[others.start[order].searchsorted(self.end)] > self.start)

    def joined(self) -> "Spans":
        """Join the spans that touch. They must be in order and must not overlap."""
        if not len(self.start):
            return self
        is_apart = self.start[1:] > self.end[:-1]
        return Spans(self.start[np.r_[True, is_apart]], self.end[np.r_[is_apart, True]])

    def cliques(self) -> Cliques:
        """Find the maximal cliques, which are the largest sets of spans that share a moment.

        Span i is in the cliques from first[i] to last[i] - 1. The third value is their count.
        """
        moments = np.unique(self.start)
        first, last = np.searchsorted(moments, self.start), np.searchsorted(moments, self.end)
        is_maximal = np.zeros(len(moments) + 1, np.intp)
        # The spans that share a start are maximal only if one ends before the next start.
        is_maximal[last] = 1
        number = np.cumsum(is_maximal)
        return number[first], number[last], int(number[-1])


def outages(*owners: tuple[Indices, Downtime]) -> Iterator[tuple[Interval, Flags]]:
    """Yield each distinct outage, and which rows have a satellite or site that is down in it."""
    down: dict[Interval, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    for kind, (_, downtime) in enumerate(owners):
        for index, intervals in downtime.items():
            for interval in intervals:
                down[interval][kind].append(index)
    for interval in sorted(down):
        by_kind = [np.isin(owners[kind][0], owned) for kind, owned in down[interval].items()]
        yield interval, np.logical_or.reduce(by_kind)


def outside_downtime(
    start_s: Floats, end_s: Floats, *owners: tuple[Indices, Downtime]
) -> tuple[Indices, Floats, Floats]:
    """Return the parts of the intervals in which all their owners are up, with each part's row."""
    row: Indices = np.arange(len(start_s))
    for (down_s, up_s), is_row_down in outages(*owners):
        is_down = is_row_down[row]
        # An outage leaves of an interval a part before it, a part after it, both or neither.
        before, after = ~is_down | (start_s < down_s), is_down & (end_s > up_s)
        cut_s = np.where(is_down, np.minimum(end_s, down_s), end_s)
        row = np.concatenate([row[before], row[after]])
        start_s = np.concatenate([start_s[before], np.maximum(start_s[after], up_s)])
        end_s = np.concatenate([cut_s[before], end_s[after]])
    return row, start_s, end_s


def blank_downtime(positions_km: Floats, times_s: Floats, downtime: Downtime) -> None:
    """Set the (N, T, 3) positions to NaN while their owner is down."""
    for index, intervals in downtime.items():
        for interval in intervals:
            positions_km[index, slice(*times_s.searchsorted(interval))] = np.nan
