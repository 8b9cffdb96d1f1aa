"""The closest approaches of some objects to all the others, with none missed.

Two objects above the ground accelerate apart at no more than twice surface gravity. So in a step of
h seconds their relative path strays at most a h² / 8 from its chord. A step is dropped only if its
chord, less that, stays beyond the threshold; the others are halved and tried again. The bound
does not hold across a break or an end of an ephemeris, so a step with one is never dropped.
"""

import math
from typing import NamedTuple

import numpy as np

from subpoint.core.arrays import columns, concatenated, dot
from subpoint.core.constants import EARTH_RADIUS_KM, MU_KM3_S2, Flags, Floats, Indices
from subpoint.core.progress import Progress
from subpoint.core.roots import roots_between
from subpoint.motion.protocol import Motion

STEP_S = 640.0

# A tenth more allows for oblateness and drag.
_MOST_ACCELERATION_KM_S2 = 2.2 * MU_KM3_S2 / EARTH_RADIUS_KM**2
_FINEST_STEP_S = 20.0
_STATES_AT_ONCE = 32_768
_STEPS_AT_ONCE = 8_000
_TOLERANCE_S = 1e-5
_BESIDE_S = 1e-4


class Approaches(NamedTuple):
    """Minima of range, which may lie at an end of the window or of an object's usable span."""

    primary: Indices
    other: Indices
    time_s: Floats


class Formations(NamedTuple):
    """Pairs of objects that keep together, with the greatest range that was sampled."""

    primary: Indices
    other: Indices
    furthest_km: Floats


async def find_approaches(
    motion: Motion,
    primaries: Indices,
    window_s: tuple[float, float],
    threshold_km: float,
    together_km: float,
    progress: Progress,
) -> tuple[Approaches, Formations]:
    """Find the closest approaches within `threshold_km`, and some just beyond it.

    A pair of primaries is reported once. A pair with identical positions throughout is a formation,
    and has no approaches.
    """
    steps = max(1, math.ceil((window_s[1] - window_s[0]) / STEP_S))
    times_s, step_s = np.linspace(*window_s, steps + 1), (window_s[1] - window_s[0]) / steps
    is_primary = np.isin(np.arange(len(motion)), primaries)
    none = np.zeros(0, np.intp)
    found, together = [Approaches(none, none, np.zeros(0))], [Formations(none, none, np.zeros(0))]
    at_once = max(1, _STATES_AT_ONCE // len(times_s))

    edges_s = _edges_s(motion, *window_s)

    def sampled(satellites: Indices) -> Floats:
        return np.moveaxis(motion.positions_teme_km(times_s, satellites), -1, 0)

    own_km = []
    for first in range(0, len(primaries), at_once):
        own_km += list(sampled(primaries[first : first + at_once]).swapaxes(0, 1))
        await progress.advance(0)
    waiting: list[Floats] = []
    for first in range(0, len(motion), at_once):
        others = np.arange(first, min(first + at_once, len(motion)))
        others_km = sampled(others)
        part = progress.part(first / len(motion), int(others[-1]) / len(motion))
        for done, (primary, primary_km) in enumerate(zip(primaries.tolist(), own_km, strict=True)):
            # A pair of two primaries is tried only from its lower index.
            rows = np.flatnonzero(~is_primary[others] | (others > primary))
            rivals_km = others_km if len(rows) == len(others) else others_km[:, rows]
            apart_km = rivals_km - primary_km[:, None]
            # `fmax` skips the times at which either object has no position.
            furthest_km = np.sqrt(np.fmax.reduce(dot(apart_km, apart_km), axis=1))
            # In a brief window, objects that cross at speed also stay near.
            is_close = furthest_km <= together_km * min(1, step_s * steps / STEP_S)
            if edges_s.size:
                # One sample, of two spans that barely overlap, does not show a formation.
                is_close &= np.isfinite(apart_km[0]).sum(axis=1) > 1
            close = others[rows[is_close]]
            together.append(Formations(np.full_like(close, primary), close, furthest_km[is_close]))
            may_meet = _may_meet(apart_km[..., :-1], apart_km[..., 1:], step_s, threshold_km)
            if edges_s.size:
                for satellite in (others[rows, None], primary):
                    may_meet |= _holds_edge(edges_s[satellite], times_s[:-1], times_s[1:])
            row, step = np.nonzero(may_meet & (furthest_km != 0)[:, None])
            ends_km = *apart_km[:, row, step], *apart_km[:, row, step + 1]
            waiting.append(
                np.array([np.full_like(row, primary), others[rows[row]], step, *ends_km])
            )
            is_last = others[-1] == len(motion) - 1 and done == len(primaries) - 1
            if is_last or sum(batch.shape[1] for batch in waiting) >= _STEPS_AT_ONCE:
                batch, waiting = np.concatenate(waiting, axis=1), []
                found += await _narrowed(motion, batch, times_s, edges_s, threshold_km, part)
            await part.advance(done / len(primaries))
    return Approaches(*concatenated(found)), Formations(*concatenated(together))


def _edges_s(motion: Motion, start_s: float, end_s: float) -> Floats:
    """Return the times at which each object's motion breaks or ends, padded with infinity."""
    everyone = motion.select(None)
    ends_s = np.stack(motion.usable_span_s(start_s, end_s), axis=1)
    is_edge = (start_s < ends_s) & (ends_s < end_s) & (motion.overrun_s(everyone) == 0)[:, None]
    ends_s = np.where(is_edge, ends_s, np.inf)[:, is_edge.any(axis=0)]
    return np.hstack([motion.breaks_s(start_s, end_s, everyone), ends_s])


def _holds_edge(edges_s: Floats, from_s: Floats, to_s: Floats) -> Flags:
    """Flag the steps within which an object's motion breaks or ends."""
    return np.asarray(((from_s[:, None] <= edges_s) & (edges_s <= to_s[:, None])).any(axis=-1))


def _may_meet(early_km: Floats, late_km: Floats, step_s: float, threshold_km: float) -> Flags:
    """Flag the steps in which two objects, so far apart at its ends, could meet the threshold."""
    # The chord's nearest point to the origin is the projection onto it, kept within its ends.
    chord_km = late_km - early_km
    with np.errstate(invalid="ignore"):
        share = (-dot(early_km, chord_km) / (dot(chord_km, chord_km) + 1e-30)).clip(0, 1)
    nearest_km = early_km + chord_km * share
    reach_km = threshold_km + _MOST_ACCELERATION_KM_S2 * step_s**2 / 8
    # A step in which an object fails has no chord, and is halved until the failure is pinned.
    fails = np.isnan(early_km[0]) != np.isnan(late_km[0])
    may_meet: Flags = (dot(nearest_km, nearest_km) <= reach_km**2) | fails
    return may_meet


async def _narrowed(
    motion: Motion,
    batch: Floats,
    times_s: Floats,
    edges_s: Floats,
    threshold_km: float,
    progress: Progress,
) -> list[Approaches]:
    """Subdivide each candidate step until its closest approach is found or ruled out.

    A column of `batch` holds a pair of objects, a time in steps, and the pair's offsets at that
    step's two ends.
    """
    found, pending, step_s = [], [(batch, 1.0)], (times_s[-1] - times_s[0]) / (len(times_s) - 1)
    while pending:
        batch, width = pending.pop()
        await progress.advance(1)
        if batch.shape[1] > _STEPS_AT_ONCE:
            pending += [(half, width) for half in np.array_split(batch, 2, axis=1)]
        elif width * step_s <= _FINEST_STEP_S:
            found.append(_minima(motion, batch, times_s, edges_s, step_s, width))
        else:
            width /= 2
            middle_s = times_s[0] + (batch[2] + width) * step_s
            own_km, other_km = (
                motion.paired_positions_teme_km(middle_s, satellites.astype(np.intp)).T
                for satellites in batch[:2]
            )
            early, late = batch.copy(), batch.copy()
            # The midpoint's offset ends the first half of the step and starts the second.
            early[6:] = late[3:6] = other_km - own_km
            late[2] += width
            batch = np.concatenate([early, late], axis=1)
            kept = _may_meet(batch[3:6], batch[6:], width * step_s, threshold_km)
            if edges_s.size:
                from_s, to_s = (times_s[0] + (batch[2] + offset) * step_s for offset in (0, width))
                kept |= _holds_edge(edges_s[batch[:2].astype(np.intp)], from_s, to_s).any(axis=0)
            pending.append((columns(batch, np.flatnonzero(kept)), width))
    return found


def _minima(
    motion: Motion, batch: Floats, times_s: Floats, edges_s: Floats, step_s: float, width: float
) -> Approaches:
    """Refine a batch of candidate pairs to the times at which their distance is least."""

    def range_rate(pairs: Floats, elapsed_s: Floats) -> Floats:
        """Return the range times the range rate, which is zero at a closest approach."""
        own, other = (
            motion.paired_states_teme(times_s[0] + elapsed_s, pair.astype(np.intp))
            for pair in pairs
        )
        return dot((other[0] - own[0]).T, (other[1] - own[1]).T)

    pairs, early_s, late_s = batch[:2], batch[2] * step_s, (batch[2] + width) * step_s
    is_first, is_last = batch[2] == 0, batch[2] + width == len(times_s) - 1
    if edges_s.size:
        # Cut at each edge and just beside it: the range is smooth between, and may turn at one.
        own_s = np.hstack(list(edges_s[pairs.astype(np.intp)])) - times_s[0]
        cuts_s = np.column_stack([early_s, late_s, own_s - _BESIDE_S, own_s, own_s + _BESIDE_S])
        cuts_s = np.sort(cuts_s.clip(early_s[:, None], late_s[:, None]))
        row, cut = np.nonzero(np.diff(cuts_s) > 0)
        from_s, to_s = cuts_s[row, cut], cuts_s[row, cut + 1]
        is_first, is_last = is_first[row] & (from_s == 0), is_last[row] & (to_s == late_s[row])
        pairs, early_s, late_s = pairs[:, row], from_s, to_s
    early, late = range_rate(pairs, early_s), range_rate(pairs, late_s)
    # The range has a minimum where its rate turns from falling to rising.
    turns = np.flatnonzero((early <= 0) & (late > 0))
    ends, values = (early_s[turns], late_s[turns]), (early[turns], late[turns])
    roots_s = roots_between(range_rate, columns(pairs, turns), ends, values, _TOLERANCE_S)
    is_beside = late_s - early_s < 2 * _BESIDE_S
    opens = np.flatnonzero((is_first & (early > 0)) | (is_beside & np.isnan(early) & (late > 0)))
    closes = np.flatnonzero((is_last & (late <= 0)) | (is_beside & np.isnan(late) & (early <= 0)))
    primary, other = pairs[:, np.r_[turns, opens, closes]].astype(np.intp)
    opens_s = np.where(np.isnan(early), late_s, early_s)[opens]
    closes_s = np.where(np.isnan(late), early_s, late_s)[closes]
    return Approaches(primary, other, times_s[0] + np.r_[roots_s, opens_s, closes_s])
