"""Which candidates of one satellite exclude each other, and which can never be the better start."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from subpoint.core.arrays import int64s, ranges
from subpoint.core.constants import Flags, Indices, Int64s
from subpoint.core.progress import Progress
from subpoint.planning.imaging.candidates import Candidates
from subpoint.planning.imaging.slews import Agility, Pointing, angle_between_deg

_PAIRS_AT_ONCE = 100_000
_DOMINANCE_ROUNDS = 4

Int32s = NDArray[np.int32]


@dataclass(frozen=True, eq=False)
class SlewRule:
    """Tells whether one candidate can follow another on their satellite."""

    candidates: Candidates
    pointing: Pointing
    agility: Agility
    horizon_ms: Int64s
    """After a gap this long, any candidate of the satellite can follow any other."""

    def fits(self, earlier: Indices, later: Indices) -> Flags:
        """Flag the pairs in which the later candidate leaves time to slew from the earlier."""
        candidates, pointing = self.candidates, self.pointing
        gap_ms = candidates.start_ms[later] - candidates.end_ms[earlier]
        fits: Flags = (gap_ms >= 0) & (candidates.target[earlier] != candidates.target[later])
        earlier, later = earlier[fits], later[fits]
        turn_deg = angle_between_deg(
            pointing.at_end.take(earlier, axis=1), pointing.at_start.take(later, axis=1)
        )
        slew_s = self.agility.slew_s(candidates.satellite[later], turn_deg)
        fits[fits] = slew_s <= gap_ms[fits] / 1000
        return fits


@dataclass(frozen=True, eq=False)
class Conflicts:
    """For each candidate, the candidates of other targets that cannot be taken with it."""

    firsts: Indices
    others: Int32s

    def of(self, candidate: int) -> Int32s:
        return self.others[self.firsts[candidate] : self.firsts[candidate + 1]]

    @classmethod
    async def find(cls, rule: SlewRule, progress: Progress) -> "Conflicts":
        """Find the pairs of one satellite's candidates that leave too little time for the slew."""
        candidates, spans = rule.candidates, rule.candidates.spans
        beyond = spans.start.searchsorted(spans.end + rule.horizon_ms[candidates.satellite])
        counts, others = np.zeros(len(candidates), np.intp), [np.zeros(0, np.int32)]
        for rows in _blocks(beyond):
            keys = [np.zeros(0, np.int64)]
            pairs = beyond[rows] - np.arange(rows.start, rows.stop)
            for some in slices_of_pairs(pairs, rows.start):
                earlier, later = ranges(np.arange(some.start, some.stop) + 1, beyond[some])
                earlier += some.start
                clash = ~rule.fits(earlier, later)
                clash &= candidates.target[earlier] != candidates.target[later]
                first, second = int64s(earlier[clash]), int64s(later[clash])
                keys += [first << 32 | second, second << 32 | first]
                await progress.advance(some.stop / len(candidates))
            ordered = np.sort(np.concatenate(keys))
            counts[rows] = np.diff(ordered.searchsorted(_keys(rows)))
            others.append(ordered.astype(np.int32))
        return cls(np.append(0, counts.cumsum()), np.concatenate(others))


def _keys(rows: slice) -> Int64s:
    return np.arange(rows.start, rows.stop + 1, dtype=np.int64) << 32


def slices_of_pairs(counts: Indices, first: int = 0) -> list[slice]:
    """Cut rows with these counts of pairs into slices that are worked on at once."""
    edges = (np.flatnonzero(np.diff(int64s(counts).cumsum() // _PAIRS_AT_ONCE)) + 1).tolist()
    ends = [*edges, len(counts)] if len(counts) else []
    return [slice(first + low, first + high) for low, high in pairwise([0, *ends])]


def _blocks(beyond: Indices) -> list[slice]:
    """Cut the candidates into blocks of a handy size, with no conflict between two blocks."""
    ends = np.flatnonzero(np.maximum.accumulate(beyond) == np.arange(len(beyond)) + 1) + 1
    wanted = [some.stop for some in slices_of_pairs(beyond - np.arange(len(beyond)))]
    edges = np.unique(ends[ends.searchsorted(wanted)]).tolist()
    return list(map(slice, [0, *edges], edges))


async def undominated(
    candidates: Candidates, conflicts: Conflicts, is_open: Flags, progress: Progress
) -> Flags:
    """Flag the open candidates that a search needs.

    A start is dominated if the start next to it in its window conflicts with nothing that it does
    not conflict with itself: a plan can always take that one instead. Dropping some starts lets
    others become dominated, so this is done several times.
    """
    is_kept = is_open.copy()
    everyone = np.arange(len(candidates))
    last = np.append(-1, conflicts.others)[conflicts.firsts[1:]]
    beyond = np.maximum(np.where(np.diff(conflicts.firsts), last, 0), everyone) + 1
    # A window must lie within one block, for its starts to be compared.
    window_end = np.zeros(candidates.window.max(initial=0) + 1, np.intp)
    window_end[candidates.window] = everyone + 1
    for rows in _blocks(np.maximum(beyond, window_end[candidates.window])):
        window, is_left = candidates.window[rows], is_kept[rows]
        firsts = conflicts.firsts[rows.start : rows.stop + 1]
        owner = np.repeat(np.arange(len(window)), np.diff(firsts))
        other = conflicts.others[firsts[0] : firsts[-1]]
        by_window = np.argsort(window, kind="stable")
        place = np.argsort(by_window)
        keys = np.sort(int64s(owner) << 32 | place[other - rows.start])
        owner, seen = (keys >> 32).astype(np.intp), by_window[keys.astype(np.int32)]
        for _ in range(_DOMINANCE_ROUNDS):
            is_live = is_left[owner] & is_left[seen]
            owner, seen, by_window = owner[is_live], seen[is_live], by_window[is_left[by_window]]
            is_left[by_window] = _are_needed(window, by_window, owner, seen)
            await progress.advance(rows.stop / len(candidates))
    return is_kept


def _are_needed(window: Indices, by_window: Indices, owner: Indices, seen: Indices) -> Flags:
    """Flag the starts, in the order `by_window`, that no neighbour dominates.

    The conflicts are the pairs of `owner` and `seen`, sorted by owner and then in that order.
    """
    place = np.zeros(len(window), np.intp)
    place[by_window] = np.arange(len(by_window))
    at = place[seen]
    goes_on = np.append(False, (owner[1:] == owner[:-1]) & (at[1:] == at[:-1] + 1))[: len(at)]
    opens_window = np.append(True, np.diff(window[by_window]) != 0)[: len(by_window)]
    # Whether a start has a conflict that the one before has not, or that the next has not.
    gains, loses = opens_window.copy(), np.roll(opens_window, -1)
    gains[at[~goes_on]] = True
    loses[at[~np.roll(goes_on, -1)]] = True
    # Neighbours with the same conflicts form a group, of which only the last start can be kept.
    differs = gains | np.roll(loses, 1)
    group_first = np.maximum.accumulate(np.where(differs, np.arange(len(differs)), 0))
    beats_previous, beats_next = np.roll(loses, 1)[group_first], np.roll(gains, -1)
    return np.asarray(np.roll(differs, -1) & beats_previous & beats_next)
