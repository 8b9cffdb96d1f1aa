"""Earth-fixed positions at many close times, read off arcs instead of propagated one by one."""

import numpy as np

from subpoint.core.constants import Floats
from subpoint.core.progress import Progress
from subpoint.geometry.track import sampled_tracks
from subpoint.motion.frames import teme_to_ecef
from subpoint.motion.protocol import Motion

_SECONDS_PER_NODE = 400
_NODES_AT_LEAST = 12
_STATES_AT_ONCE = 20_000


async def positions_ecef_km(motion: Motion, times_s: Floats, progress: Progress) -> Floats:
    """Return Earth-fixed positions (3, T, N) at rising times, accurate to a few metres.

    A position is NaN where its object has failed.
    """
    positions_km = np.empty((3, len(times_s), len(motion)))
    is_done = np.zeros(len(motion), bool)
    start_s, end_s = float(times_s[0]), float(times_s[-1])
    if len(times_s) > 2 * ((end_s - start_s) / _SECONDS_PER_NODE + _NODES_AT_LEAST):
        first_s, last_s = motion.usable_span_s(start_s, end_s)
        has_break = np.isfinite(motion.breaks_s(start_s, end_s, motion.select(None))).any(axis=1)
        whole = np.flatnonzero((first_s == start_s) & (last_s == end_s) & ~has_break)
        async for track, part in sampled_tracks(
            motion, whole, start_s, end_s, progress, earth_fixed=True
        ):
            steps = (times_s - start_s) / track.step_s[0]
            arc = np.minimum(steps.astype(np.intp), track.length - 2)
            powers = np.vander(steps - arc, 6, increasing=True)
            first_nodes = np.arange(len(track.satellites)) * track.length
            block = np.empty((len(times_s), 3 * len(first_nodes)))
            for arc_number in np.unique(arc).tolist():
                rows = slice(*arc.searchsorted([arc_number, arc_number + 1]))
                arcs = track.arcs(first_nodes + arc_number).reshape(6, -1)
                np.einsum("tp,pn->tn", powers[rows], arcs, out=block[rows])
                await part.advance(arc_number / track.length)
            low, high = track.satellites[[0, -1]].tolist()
            is_run = high - low + 1 == len(first_nodes)
            columns = slice(low, high + 1) if is_run else track.satellites
            positions_km[:, :, columns] = block.reshape(len(times_s), 3, -1).swapaxes(0, 1)
            is_done[columns] = True
    rest, at_once = np.flatnonzero(~is_done), max(1, _STATES_AT_ONCE // len(times_s))
    for first in range(0, len(rest), at_once):
        some = rest[first : first + at_once]
        positions_km[:, :, some] = teme_to_ecef(motion.positions_teme_km(times_s, some), times_s).T
        await progress.advance(1 - (len(rest) - first) / len(motion))
    return positions_km
