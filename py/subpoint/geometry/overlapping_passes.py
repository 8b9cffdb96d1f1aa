"""The passes of one window, taken from the search of another that overlaps it.

A pass depends only on its satellite's samples. Two searches that sample a satellite at the same
times therefore find the same passes wherever neither window cuts them, and only the ends of the
overlap need a search. That holds for windows that start and end whole hours apart. Any other
satellite is searched again, so the answer never depends on what was asked before.
"""

import numpy as np

from subpoint.core.constants import Flags, Floats
from subpoint.core.intervals import Interval
from subpoint.core.progress import Progress
from subpoint.geometry.pass_columns import Passes
from subpoint.geometry.passes import search_passes
from subpoint.geometry.sites import Sites
from subpoint.geometry.track import LONGEST_STEP_S, even_steps_s
from subpoint.motion.protocol import Motion

# The ends of the overlap are searched this far inwards, which holds a low orbit's longest pass.
_MARGIN_S = 3 * LONGEST_STEP_S
# Rounding a time to a tenth of a second, or to a whole one in any direction, turns at these.
_ROUNDING_STEP_S = 0.05


def can_reuse(known_s: Interval, wanted_s: Interval, sites: Sites) -> bool:
    """Tell whether a known window has the samples of at least half of a wanted one.

    A horizon is sampled along each pass as the window cut it, so its passes are not reused.
    """
    shared_s = min(known_s[1], wanted_s[1]) - max(known_s[0], wanted_s[0]) - 2 * _MARGIN_S
    is_in_step = all((edge_s - known_s[0]) % LONGEST_STEP_S == 0 for edge_s in known_s + wanted_s)
    return is_in_step and shared_s >= (wanted_s[1] - wanted_s[0]) / 2 and not sites.horizon_profiles


async def passes_from_overlap(
    motion: Motion,
    sites: Sites,
    known: Passes,
    known_s: Interval,
    wanted_s: Interval,
    progress: Progress,
) -> Passes:
    """Return what `search_passes` finds in the wanted window, given those of the known one."""
    from_s, until_s = max(known_s[0], wanted_s[0]), min(known_s[1], wanted_s[1])
    head_s, tail_s = (wanted_s[0], from_s + _MARGIN_S), (until_s - _MARGIN_S, wanted_s[1])
    steps_s = [even_steps_s(motion, *window_s) for window_s in (known_s, wanted_s, head_s, tail_s)]
    is_reused = (np.array(steps_s) == steps_s[0]).all(axis=0)
    alike = np.flatnonzero(is_reused)
    head = await search_passes(motion, sites, *head_s, progress.part(0, 0.4), alike)
    tail = await search_passes(motion, sites, *tail_s, progress.part(0.4, 0.8), alike)
    is_early, is_late = head.aos_s <= from_s, tail.los_s >= until_s
    # A pass that outlasts a margin is whole in none of the three searches.
    is_reused[head.satellite[is_early & head.cut_end]] = False
    is_reused[tail.satellite[is_late & tail.cut_start]] = False
    parts = [(head, is_early), (known, (known.aos_s > from_s) & (known.los_s < until_s))]
    parts.append((tail, is_late))
    for passes, is_taken in parts:
        is_reused[passes.satellite[is_taken & _could_round_otherwise(passes)]] = False
    others = np.flatnonzero(~is_reused)
    return Passes.join(
        [
            *(passes.take(is_taken & is_reused[passes.satellite]) for passes, is_taken in parts),
            await search_passes(motion, sites, *wanted_s, progress.part(0.8, 1), others),
        ]
    )


def _could_round_otherwise(passes: Passes) -> Flags:
    """Flag the passes with a time so near a rounding boundary that its last bit could matter.

    Times are counted from the window's start, so another start can change that bit. The time of a
    cut edge is exact.
    """

    def is_near(time_s: Floats) -> Flags:
        steps = (time_s - np.floor(time_s)) / _ROUNDING_STEP_S
        return np.abs(steps - np.rint(steps)) < 1e-6 / _ROUNDING_STEP_S

    is_peak_inside = (passes.aos_s < passes.peak_s) & (passes.peak_s < passes.los_s)
    return (
        is_near(passes.aos_s) & ~passes.cut_start
        | is_near(passes.los_s) & ~passes.cut_end
        | is_near(passes.peak_s) & is_peak_inside
    )
