"""Parts of passes, as horizons and outages leave them, each with its own peak and azimuths."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from subpoint.core.arrays import ranges
from subpoint.core.constants import Flags, Floats, Indices
from subpoint.core.progress import Progress
from subpoint.core.roots import roots_between
from subpoint.geometry.pass_columns import Passes
from subpoint.geometry.sites import Sites
from subpoint.motion.protocol import Motion

LookAngles = Callable[[Indices, Indices, Floats], tuple[Floats, Floats]]
"""This gives azimuths and elevations for matching arrays of satellites, sites and times."""

# No orbit's elevation peaks twice in less time than this.
_ONE_PEAK_WITHIN_S = 1800.0
_PEAK_SAMPLE_S = 300.0
_SLOPE_REACH_S = 0.5
_LOOKS_AT_ONCE = 4096


class Parts(NamedTuple):
    """Spans of time, each of which lies within the pass at its `row`."""

    row: Indices
    start_s: Floats
    end_s: Floats

    def take(self, chosen: Flags | slice) -> "Parts":
        return Parts(self.row[chosen], self.start_s[chosen], self.end_s[chosen])


def paired_ecef_km(motion: Motion, satellite: Indices, time_s: Floats) -> Floats:
    """Return the Earth-fixed (3, N) position of each satellite at its own time within a pass."""
    if not len(satellite):
        return np.zeros((3, 0))
    usable_s = motion.clamped_s(time_s, satellite)[:, None]
    return motion.raw_positions_km(satellite, usable_s, earth_fixed=True)[..., 0]


def propagated_look(motion: Motion, sites: Sites) -> LookAngles:
    """Return a function that gives azimuths and elevations by propagating each satellite."""

    def look(satellite: Indices, site: Indices, time_s: Floats) -> tuple[Floats, Floats]:
        return sites.paired_look(site, paired_ecef_km(motion, satellite, time_s).T)[:2]

    return look


async def look_along(
    look: LookAngles, passes: Passes, row: Indices, time_s: Floats, progress: Progress
) -> tuple[Floats, Floats]:
    """Return azimuths and elevations at times within the passes at `row`."""
    angles_deg = np.empty((2, len(row)))
    for first in range(0, len(row), _LOOKS_AT_ONCE):
        block = slice(first, first + _LOOKS_AT_ONCE)
        rows = row[block]
        angles_deg[:, block] = look(passes.satellite[rows], passes.site[rows], time_s[block])
        await progress.advance(0)
    return angles_deg[0], angles_deg[1]


def even_samples(start_s: Floats, end_s: Floats, most_step_s: float) -> tuple[Indices, Floats]:
    """Sample spans evenly, ends included, and return each sample's span and time."""
    steps = np.maximum(np.ceil((end_s - start_s) / most_step_s), 1).astype(np.intp)
    span, count = ranges(np.zeros_like(steps), steps + 1)
    return span, start_s[span] + (end_s - start_s)[span] * (count / steps[span])


async def parts_as_passes(
    passes: Passes, parts: Parts, look: LookAngles, progress: Progress, *, cut: bool
) -> Passes:
    """Turn parts of passes into passes, each with its own peak and azimuths.

    `cut` says whether the new edges are flagged as cut.
    """
    row, aos_s, los_s = parts
    whole = passes.take(row)
    aos_azimuth_deg, aos_elevation_deg = await look_along(look, passes, row, aos_s, progress)
    los_azimuth_deg, los_elevation_deg = await look_along(look, passes, row, los_s, progress)

    has_peak = (aos_s <= whole.peak_s) & (whole.peak_s <= los_s)
    higher_end_s = np.where(aos_elevation_deg >= los_elevation_deg, aos_s, los_s)
    peak_s = np.where(has_peak, whole.peak_s, higher_end_s)
    long = np.flatnonzero(~has_peak & (whole.duration_s > _ONE_PEAK_WITHIN_S))
    if len(long):
        peak_s[long] = await _peaks_s(
            passes, Parts(row[long], aos_s[long], los_s[long]), look, progress
        )
    peak_azimuth_deg, max_elevation_deg = await look_along(look, passes, row, peak_s, progress)
    return Passes(
        satellite=whole.satellite,
        site=whole.site,
        aos_s=aos_s,
        los_s=los_s,
        peak_s=peak_s,
        max_elevation_deg=np.where(has_peak, whole.max_elevation_deg, max_elevation_deg),
        aos_azimuth_deg=aos_azimuth_deg,
        peak_azimuth_deg=np.where(has_peak, whole.peak_azimuth_deg, peak_azimuth_deg),
        los_azimuth_deg=los_azimuth_deg,
        cut_start=np.where(aos_s == whole.aos_s, whole.cut_start, cut),
        cut_end=np.where(los_s == whole.los_s, whole.cut_end, cut),
    )


async def _peaks_s(passes: Passes, parts: Parts, look: LookAngles, progress: Progress) -> Floats:
    """Find the time of each part's peak, by refining its highest sample to a root of the slope."""
    span, time_s = even_samples(parts.start_s, parts.end_s, _PEAK_SAMPLE_S)
    elevation_deg = (await look_along(look, passes, parts.row[span], time_s, progress))[1]
    firsts = np.searchsorted(span, np.arange(len(parts.row)))
    best = np.flatnonzero(elevation_deg == np.maximum.reduceat(elevation_deg, firsts)[span])
    peak_s = time_s[best[np.searchsorted(best, firsts)]]

    def slope(rows: Floats, at_s: Floats) -> Floats:
        """Return the change of elevation, in degrees, across a short span centred on each time."""
        pair = passes.satellite[rows.astype(np.intp)], passes.site[rows.astype(np.intp)]
        return look(*pair, at_s + _SLOPE_REACH_S)[1] - look(*pair, at_s - _SLOPE_REACH_S)[1]

    rows = parts.row.astype(float)
    early_s = np.maximum(peak_s - _PEAK_SAMPLE_S, parts.start_s)
    late_s = np.minimum(peak_s + _PEAK_SAMPLE_S, parts.end_s)
    early, late = slope(rows, early_s), slope(rows, late_s)
    inside = (early > 0) & (late <= 0)
    ends, values = (early_s[inside], late_s[inside]), (early[inside], late[inside])
    peak_s[inside] = roots_between(slope, rows[inside], ends, values, 0.01)
    return peak_s
