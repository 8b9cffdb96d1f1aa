"""Finds the parts of spans of time in which a margin is positive, however brief they are.

The method is Lipschitz branch and bound (Shubert, 1972). A margin that changes no faster than a
known rate cannot reach zero between two samples whose sizes add up to more than that rate allows.
Any other interval is halved, so nothing that lasts longer than the resolution can be missed.
"""

from collections.abc import Callable

import numpy as np

from subpoint.core.arrays import concatenated
from subpoint.core.constants import Floats, Indices
from subpoint.core.progress import Progress
from subpoint.geometry.partial_passes import Parts

Margin = Callable[[Indices, Floats], Floats]
"""This gives a margin for matching arrays of rows and times."""

_SPANS_AT_ONCE = 8192
_GOLDEN = (5**0.5 - 1) / 2


async def parts_where(
    margin: Margin, spans: Parts, rate: Floats, resolution_s: float, progress: Progress
) -> Parts:
    """Return the parts of the spans in which the margin is positive, in the spans' order.

    `rate` bounds the margin's change in a second, for each row.
    """
    found = [(np.zeros(0, np.intp), np.zeros(0), np.zeros(0))]
    for first in range(0, len(spans.row), _SPANS_AT_ONCE):
        block = spans.take(slice(first, first + _SPANS_AT_ONCE))
        found.append(await _parts_of_block(margin, block, rate, resolution_s, progress))
        await progress.advance(min(1, (first + _SPANS_AT_ONCE) / len(spans.row)))
    return Parts(*concatenated(found))


async def _parts_of_block(
    margin: Margin, spans: Parts, rate: Floats, resolution_s: float, progress: Progress
) -> Parts:
    """Halve a block of spans until every change of the margin's sign is found."""
    span, early_s, late_s = np.arange(len(spans.row)), spans.start_s, spans.end_s
    early, late = margin(spans.row, early_s), margin(spans.row, late_s)
    starts, ends = [(span[early > 0], early_s[early > 0])], [(span[late > 0], late_s[late > 0])]
    while len(span):
        width_s, crosses = late_s - early_s, (early > 0) != (late > 0)
        is_narrow = width_s <= resolution_s
        for edges, is_edge in ((starts, late > 0), (ends, early > 0)):
            at = np.flatnonzero(crosses & is_narrow & is_edge)
            edges.append((span[at], early_s[at] + width_s[at] * early[at] / (early - late)[at]))
        may_cross = crosses | (np.abs(early + late) <= rate[spans.row[span]] * width_s)
        at = np.flatnonzero(may_cross & ~is_narrow)
        if not len(at):
            break
        middle_s = early_s[at] + width_s[at] / 2
        middle = margin(spans.row[span[at]], middle_s)
        span = np.tile(span[at], 2)
        early_s, late_s = np.r_[early_s[at], middle_s], np.r_[middle_s, late_s[at]]
        early, late = np.r_[early[at], middle], np.r_[middle, late[at]]
        await progress.advance(0)
    (span, start_s), (end_span, end_s) = concatenated(starts), concatenated(ends)
    order = np.lexsort((start_s, span))
    return Parts(spans.row[span[order]], start_s[order], end_s[np.lexsort((end_s, end_span))])


def lowest_points(value: Margin, spans: Parts) -> tuple[Floats, Floats]:
    """Return the time and the value of each span's one minimum, by golden-section search."""
    low_s, high_s = spans.start_s, spans.end_s
    for _ in range(24):
        reach_s = _GOLDEN * (high_s - low_s)
        is_early = value(spans.row, high_s - reach_s) < value(spans.row, low_s + reach_s)
        low_s, high_s = (
            np.where(is_early, low_s, high_s - reach_s),
            np.where(is_early, low_s + reach_s, high_s),
        )
    time_s = (low_s + high_s) / 2
    return time_s, value(spans.row, time_s)
