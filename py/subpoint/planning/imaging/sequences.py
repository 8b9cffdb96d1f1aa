"""The best sequence of images for each satellite, as a longest path in time order.

A candidate can follow another if the slew fits between them, which makes an acyclic graph (Gabrel
and Vanderpooten, European Journal of Operational Research 139, 2002). Dynamic programming finds its
longest paths exactly, for any values of the candidates.

Three things make that quick in numpy. Beyond a gap that fits any slew, all earlier candidates can
precede one, so a running maximum stands for their arcs. Runs of candidates with such a gap between
them are independent, and are solved side by side. Within a run, candidates that cannot follow each
other form a level, which takes a few array operations. Values are whole numbers, so that every
platform breaks ties alike.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from subpoint.core.arrays import int64s, ranges
from subpoint.core.constants import Indices, Int64s
from subpoint.core.intervals import Spans
from subpoint.core.progress import Progress
from subpoint.planning.imaging.conflicts import SlewRule, slices_of_pairs

MOST_VALUE = 2**18 - 1
# A node holds the value of the best path to it, and in its lowest bits that path's last candidate.
_CANDIDATE_BITS = 22
_CANDIDATE_MASK = 2**_CANDIDATE_BITS - 1
_LONGEST_WINDOW_MS = 200_000


class _Level(NamedTuple):
    """One level's part of the graph. Its arrays of values are views, which `best` writes into."""

    sources: Indices
    """The nodes that the candidates can follow. `firsts` says where each one's begin."""
    firsts: Indices
    before: Int64s
    """The best node that each candidate can follow."""
    gains: Int64s
    candidates: Int64s
    maximised: Indices
    """The nodes whose running maximum gives the nodes `maxima`."""
    maxima: Int64s


class Sequences:
    """The graph of some candidates. Its nodes are those, each run's empty path, and the maxima."""

    def __init__(self, spans: Spans, far_ms: Int64s, earlier: Indices, later: Indices) -> None:
        """Build the graph of spans that are in order of start.

        Each can follow all that end by its `far_ms`, and those that the arcs name.
        """
        count = len(spans.start)
        ended_ms = np.append(np.iinfo(np.int64).min, np.maximum.accumulate(spans.end)[:-1])
        opens_run = ended_ms <= np.minimum.accumulate(far_ms[::-1])[::-1]
        run_firsts, run = np.flatnonzero(opens_run), opens_run.cumsum() - 1
        level = _levels(spans, run_firsts, run)
        self.order = np.argsort(level, kind="stable")
        """The index of the span that each candidate's node stands for."""
        node = np.argsort(self.order)

        # The maxima run over each run's candidates by their ends. One is known from the highest
        # level so far, and each level's share begins with a copy of the maximum before it.
        by_end = np.argsort(spans.end, kind="stable")
        known_at = np.maximum.accumulate(run_firsts[run] + level[by_end]) - run_firsts[run]
        opens_share = opens_run | (known_at != np.roll(known_at, 1))
        shares, slot = np.flatnonzero(opens_share), np.arange(count) + opens_share.cumsum()
        slot_level = np.repeat(known_at, 1 + opens_share)
        slot_order = np.argsort(slot_level, kind="stable")
        first_maximum = count + len(run_firsts)
        maximum = (first_maximum + np.argsort(slot_order))[slot]
        maximised = np.repeat(node[by_end], 1 + opens_share)
        maximised[slot[shares] - 1] = np.where(
            opens_run[shares], count + run[shares], maximum[shares - 1]
        )

        far = spans.end[by_end].searchsorted(far_ms, "right") - 1
        far_node = np.where(far >= run_firsts[run], maximum[far], count + run)
        keys = int64s(np.append(node, node[later])) << 32 | np.append(far_node, node[earlier])
        keys.sort()
        firsts = keys.searchsorted(np.arange(count + 1, dtype=np.int64) << 32)
        sources, maximised = keys.astype(np.int32).astype(np.intp), maximised[slot_order]
        edges = (np.append(0, np.bincount(of).cumsum()).tolist() for of in (level, slot_level))
        edges_of_candidates, edges_of_maxima = edges
        self._nodes = np.zeros(first_maximum + len(maximised), np.int64)
        self._before, self._gains = np.zeros((2, count), np.int64)
        self._levels = [
            _Level(
                sources[firsts[low] : firsts[high]],
                firsts[low:high] - firsts[low],
                self._before[low:high],
                self._gains[low:high],
                self._nodes[low:high],
                maximised[start:stop],
                self._nodes[first_maximum + start : first_maximum + stop],
            )
            for (low, high), (start, stop) in zip(
                pairwise(edges_of_candidates), pairwise(edges_of_maxima), strict=True
            )
        ]
        # Each run starts above all that the last can reach, so one running maximum serves them all.
        floor = int64s(run_firsts) * (MOST_VALUE + 1) + np.arange(len(run_firsts))
        self._nodes[count:first_maximum] = floor << _CANDIDATE_BITS | count
        self._lasts = maximum[np.roll(opens_run, -1)]
        self.work = len(sources) + 6 * count + 4000 * len(self._levels)
        """This is proportional to the time that `best` takes."""

    @classmethod
    async def with_slews(cls, rule: SlewRule, rows: Indices, progress: Progress) -> "Sequences":
        """Build the graph of these candidates, with an arc wherever a slew fits."""
        candidates = rule.candidates.take(rows)
        spans = candidates.spans
        far_ms = spans.start - rule.horizon_ms[candidates.satellite]
        # A path should not take a window twice, so a window's own starts are kept near.
        _, first, window = np.unique(candidates.window, return_index=True, return_inverse=True)
        own_ms = np.maximum(spans.end[first][window] - 1, spans.start - _LONGEST_WINDOW_MS)
        far_ms = np.minimum(far_ms, own_ms)
        by_end = np.argsort(spans.end, kind="stable")
        low, high = (spans.end[by_end].searchsorted(ms, "right") for ms in (far_ms, spans.start))
        arcs = [np.zeros((2, 0), np.intp)]
        for some in slices_of_pairs(high - low):
            later, earlier = ranges(low[some], high[some])
            pairs = np.array([by_end[earlier], later + some.start])
            arcs.append(pairs[:, rule.fits(*rows[pairs])])
            await progress.advance(some.stop / len(rows))
        return cls(spans, far_ms, *np.concatenate(arcs, axis=1))

    def best(self, values: Int64s) -> Indices:
        """Return the nodes on the longest paths. `values` are by node, and at most `MOST_VALUE`."""
        count, nodes = len(values), self._nodes
        self._gains[:] = values << _CANDIDATE_BITS | np.arange(count)
        # Levels are small, so the time goes into each call's overhead, which `out` keeps low.
        value_mask = np.array(~_CANDIDATE_MASK, np.int64)
        for sources, firsts, before, gains, candidates, maximised, maxima in self._levels:
            np.maximum.reduceat(nodes[sources], firsts, out=before)
            np.add(before & value_mask, gains, out=candidates)
            np.maximum.accumulate(nodes[maximised], out=maxima)
        previous = (self._before & _CANDIDATE_MASK).astype(np.intp)
        on_path, found = (nodes[self._lasts] & _CANDIDATE_MASK).astype(np.intp), []
        while len(on_path := on_path[on_path < count]):
            found.append(on_path)
            on_path = previous[on_path]
        return np.concatenate([on_path, *found])


def _levels(spans: Spans, run_firsts: Indices, run: Indices) -> Indices:
    """Return each span's level in its run. A level ends where a span could follow one in it."""
    soonest_end = np.minimum.accumulate(spans.end[::-1])[::-1]
    following = spans.start.searchsorted(soonest_end)
    opens_level = np.zeros(len(run), np.intp)
    firsts, run_ends = run_firsts, np.append(run_firsts[1:], len(run))
    while len(firsts):
        opens_level[firsts] = 1
        is_within = following[firsts] < run_ends
        firsts, run_ends = following[firsts][is_within], run_ends[is_within]
    counted = opens_level.cumsum()
    return np.asarray(counted - counted[run_firsts][run], np.intp)
