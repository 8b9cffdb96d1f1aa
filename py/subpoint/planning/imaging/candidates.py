"""Candidates: each start at which a window can hold its image."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np

from subpoint.core.arrays import int64s, ranges
from subpoint.core.constants import Flags, Floats, Indices, Int64s
from subpoint.core.errors import LimitError
from subpoint.core.intervals import Spans
from subpoint.planning.imaging.windows import Windows

MOST_CANDIDATES = 2_500_000
_USUAL_CANDIDATES = 1_000_000
_USUAL_STEPS_S = (5, 10, 20, 30, 60, 120, 300, 600, 1800, 3600, 21_600, 86_400)

_SLOT_MS = 60_000
_LEAST_IN_A_SLOT = 6
_MOST_PAIRS = 14_000_000
_GOLDEN_SHARE = (5**0.5 - 1) / 2


@dataclass(frozen=True, eq=False)
class Candidates:
    """Candidates in order of satellite and start, in milliseconds from the scope's start."""

    window: Indices
    satellite: Indices
    target: Indices
    start_ms: Int64s
    end_ms: Int64s

    def __len__(self) -> int:
        return len(self.window)

    def take(self, rows: Any) -> "Candidates":
        return Candidates(*(getattr(self, field.name)[rows] for field in fields(self)))

    @cached_property
    def spans(self) -> Spans:
        return Spans.of(self.satellite, self.start_ms, self.end_ms)

    def of_satellite(self, satellite: int) -> slice:
        return slice(*self.satellite.searchsorted([satellite, satellite + 1]))

    def in_order(self) -> Indices:
        return np.argsort(self.spans.start, kind="stable")


def _grid(windows: Windows, duration_ms: Int64s, step_ms: int, origin_ms: int) -> Spans:
    """Return each window's first step of the grid, and the one after its last."""
    first = -((origin_ms - windows.start_ms) // step_ms)
    after = (windows.end_ms - duration_ms - origin_ms) // step_ms + 1
    return Spans(first, np.maximum(after, first))


def usual_step_s(windows: Windows, duration_ms: Int64s) -> int:
    """Return 5 s, or the next longer step that keeps the candidates few enough to be quick."""
    for step_s in _USUAL_STEPS_S:
        if _grid(windows, duration_ms, step_s * 1000, 0).length.sum() <= _USUAL_CANDIDATES:
            return step_s
    return _USUAL_STEPS_S[-1]


def candidates_in(
    windows: Windows, duration_ms: Int64s, step_ms: int, whole_second_ms: int | None
) -> Candidates:
    """Return the starts on a grid from the scope's start.

    If `whole_second_ms` is given, the grid begins there instead, and a window that it misses gets
    the whole second nearest to its middle.
    """
    origin_ms = whole_second_ms or 0
    steps = _grid(windows, duration_ms, step_ms, origin_ms)
    if (count := int(steps.length.sum())) > MOST_CANDIDATES:
        raise LimitError(
            f"A step of {step_ms / 1000:g} s gives {count:,} possible starts, and the limit is "
            f"{MOST_CANDIDATES:,}. Lengthen step_s or leave it out, or narrow the hours."
        )
    window, step = ranges(*steps)
    start_ms = origin_ms + int64s(step) * step_ms
    if whole_second_ms is not None:
        seconds = _grid(windows, duration_ms, 1000, origin_ms)
        missed = np.flatnonzero((steps.length == 0) & (seconds.length > 0))
        window = np.append(window, missed)
        middle = (seconds.start + seconds.end - 1)[missed] // 2
        start_ms = np.append(start_ms, origin_ms + middle * 1000)
    return at_starts(windows, duration_ms, window, start_ms)


def at_starts(
    windows: Windows, duration_ms: Int64s, window: Indices, start_ms: Int64s
) -> Candidates:
    """Return a candidate for each pair of `window` and `start_ms`, by satellite and start."""
    owners = windows.satellite[window], windows.target[window]
    found = Candidates(window, *owners, start_ms, start_ms + duration_ms[window])
    return found.take(found.in_order())


def thinned(candidates: Candidates, weights: Floats, horizon_ms: Int64s) -> Flags:
    """Choose the candidates to search, which are all unless too many lie close together.

    Work grows with the pairs that are within a slew of each other. A satellite takes only a few
    images a minute, so each crowded minute keeps its most valuable candidates, of many targets.
    """
    slot = np.unique(candidates.spans.start // _SLOT_MS, return_inverse=True)[1]
    busy_ms = candidates.end_ms - candidates.start_ms + horizon_ms[candidates.satellite]
    crowd = np.bincount(slot)
    reach = np.bincount(slot, busy_ms) / np.maximum(crowd, 1) / _SLOT_MS
    most = int(crowd.max(initial=0))
    while most > _LEAST_IN_A_SLOT and (
        int64s(np.minimum(crowd, most) ** 2.0 * reach).sum() > _MOST_PAIRS
    ):
        most = most * 9 // 10
    if most >= crowd.max(initial=0):
        return np.ones(len(candidates), bool)
    # Multiples of the golden ratio spread what is kept over each window and over the windows.
    spread = (candidates.window * 0.41 + candidates.start_ms // 1000) * _GOLDEN_SHARE % 1
    value = weights[candidates.target] / busy_ms * (1 + spread)
    order = np.lexsort((-value, slot))
    is_kept = np.zeros(len(candidates), bool)
    is_kept[order] = np.arange(len(order)) - (crowd.cumsum() - crowd)[slot[order]] < most
    return is_kept
