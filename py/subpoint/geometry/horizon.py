"""What a horizon profile leaves of the passes above a site's lowest limit.

Passes are cut into pieces on which elevation is monotonic. A piece is settled once its elevations
lie wholly above or below the horizon over its azimuths, and is halved otherwise. So a mast or a
notch is found however narrow it is.
"""

import numpy as np

from subpoint.core.arrays import concatenated
from subpoint.core.constants import Flags, Floats, Indices
from subpoint.core.progress import Progress
from subpoint.geometry.partial_passes import (
    LookAngles,
    Parts,
    even_samples,
    look_along,
    parts_as_passes,
)
from subpoint.geometry.pass_columns import Passes

_FIRST_PIECE_S = 120.0
# Over one straight stretch of horizon, a piece this short or this small is taken as straight too.
_STRAIGHT_S = 1.0
_STRAIGHT_DEG = 1e-4
_SHORTEST_S = 0.004


class HorizonMask:
    """A site's horizon profile together with its floor, which can clip the site's passes."""

    def __init__(self, azimuth_deg: Floats, elevation_deg: Floats, floor_deg: float) -> None:
        self._azimuth_deg, self._elevation_deg = azimuth_deg, elevation_deg
        self._floor_deg = floor_deg
        # A sparse table for range maxima: level k holds the highest elevation, and the negated
        # lowest, of each run of 2**k points.
        levels = [np.array([elevation_deg, -elevation_deg])]
        while 2 ** len(levels) <= len(elevation_deg):
            levels.append(np.maximum(levels[-1], np.roll(levels[-1], -(2 ** (len(levels) - 1)), 1)))
        self._extremes = np.stack(levels, axis=1)

    async def visible(self, passes: Passes, look: LookAngles, progress: Progress) -> Passes:
        """Return the parts of the passes that lie above the horizon, each as a pass."""

        async def sample(row: Indices, time_s: Floats) -> Floats:
            azimuth, elevation = await look_along(look, passes, row, time_s, progress)
            horizon = np.interp(azimuth, self._azimuth_deg, self._elevation_deg)
            return np.array([time_s, azimuth, np.maximum(elevation, self._floor_deg), horizon])

        # Elevation is monotonic from rise to peak and from peak to set, so each half is sampled.
        halves = np.stack([passes.aos_s, passes.peak_s, passes.los_s], axis=1)
        half, time_s = even_samples(halves[:, :2].ravel(), halves[:, 1:].ravel(), _FIRST_PIECE_S)
        samples = await sample(half // 2, time_s)
        seen = samples[2] >= samples[3]
        rows = np.arange(len(passes))
        opens = seen[np.searchsorted(half, 2 * rows)]
        closes = seen[np.searchsorted(half, 2 * rows + 2) - 1]
        rises, sets = [(rows[opens], passes.aos_s[opens])], [(rows[closes], passes.los_s[closes])]

        # A sample's rows are its time, azimuth and elevation, and the horizon's elevation.
        piece = np.flatnonzero(half[1:] // 2 == half[:-1] // 2)
        row, early, late = half[piece] // 2, samples[:, piece], samples[:, piece + 1]
        while len(row):
            gap_early, gap_late = early[2] - early[3], late[2] - late[3]
            is_clear, is_small = self._classify(early, late)
            for edges, crosses in (
                (rises, (gap_early < 0) & (gap_late >= 0)),
                (sets, (gap_early >= 0) & (gap_late < 0)),
            ):
                at = np.flatnonzero(crosses & is_small)
                share = gap_early[at] / (gap_early[at] - gap_late[at])
                edges.append((row[at], early[0, at] + share * (late[0, at] - early[0, at])))
            unsettled = np.flatnonzero(~is_clear & ~is_small)
            row, early, late = row[unsettled], early[:, unsettled], late[:, unsettled]
            middle = await sample(row, (early[0] + late[0]) / 2)
            row = np.tile(row, 2)
            early = np.hstack([early, middle])
            late = np.hstack([middle, late])

        (row, start_s), (_, end_s) = _in_order(rises), _in_order(sets)
        kept = end_s > start_s
        parts = Parts(row[kept], start_s[kept], end_s[kept])
        return await parts_as_passes(passes, parts, look, progress, cut=False)

    def _classify(self, early: Floats, late: Floats) -> tuple[Flags, Flags]:
        """Flag the pieces that are all on one side of the horizon, and those small enough."""
        sweep = late[1] - early[1]
        # The sweep of azimuth is taken the short way round.
        sweep -= 360 * np.rint(sweep / 360)
        first = np.searchsorted(self._azimuth_deg, early[1] + np.minimum(sweep, 0))
        stop = np.searchsorted(self._azimuth_deg, early[1] + np.maximum(sweep, 0))
        # Where the horizon has corners within the sweep, its extremes may lie at those.
        bent = np.flatnonzero(stop > first)
        level = np.frexp((stop - first)[bent])[1] - 1
        high, depth = np.maximum(early[3], late[3]), -np.minimum(early[3], late[3])
        # Two overlapping runs of 2**level points cover any range in the sparse table.
        for start in (first[bent], stop[bent] - (1 << level)):
            high[bent] = np.maximum(high[bent], self._extremes[0, level, start])
            depth[bent] = np.maximum(depth[bent], self._extremes[1, level, start])
        is_clear = (np.minimum(early[2], late[2]) >= high) | (
            np.maximum(early[2], late[2]) < -depth
        )
        duration_s, size_deg = late[0] - early[0], np.abs(sweep) + np.abs(late[2] - early[2])
        is_straight = (stop == first) & ((duration_s <= _STRAIGHT_S) | (size_deg < _STRAIGHT_DEG))
        return is_clear, is_straight | ~(duration_s > _SHORTEST_S)


def _in_order(edges: list[tuple[Indices, Floats]]) -> tuple[Indices, Floats]:
    row, time_s = concatenated(edges)
    order = np.lexsort((time_s, row))
    return row[order], time_s[order]
