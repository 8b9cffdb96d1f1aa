"""Finds every pass of some satellites over some sites.

Each satellite is propagated once for all sites, into the arcs of `track.py`. `pass_edges.py` finds
the passes over level masks as roots on those arcs, and `horizon.py` cuts them by any horizon.
"""

from dataclasses import replace

import numpy as np

from subpoint.core.constants import EARTH_RADIUS_KM, EARTH_RATE_RAD_S, Floats, Indices
from subpoint.core.progress import Progress
from subpoint.geometry.horizon import HorizonMask
from subpoint.geometry.partial_passes import LookAngles
from subpoint.geometry.pass_columns import Passes
from subpoint.geometry.pass_edges import level_passes
from subpoint.geometry.sites import Sites
from subpoint.geometry.track import Track, sampled_tracks
from subpoint.motion.protocol import Motion, Selection


async def search_passes(
    motion: Motion,
    sites: Sites,
    start_s: float,
    end_s: float,
    progress: Progress,
    indices: Selection = None,
) -> Passes:
    """Find every pass of the satellites over the sites, in no promised order.

    No pass depends on the other satellites or sites. An object that fails has no pass after that,
    and a pass that is under way is cut there.
    """
    horizon_profiles = {
        site: HorizonMask(*points, float(sites.floor_deg[site]))
        for site, points in sites.horizon_profiles.items()
    }
    satellites = motion.select(indices if len(sites) else ())
    found = []
    async for track, part in sampled_tracks(
        motion, satellites, start_s, end_s, progress, earth_fixed=True
    ):
        for passes in level_passes(track, sites):
            kept = passes.los_s > passes.aos_s
            for profiled in np.unique(passes.site).tolist() if horizon_profiles else ():
                if profiled in horizon_profiles:
                    here = passes.site == profiled
                    look = _look_on(track, sites)
                    found.append(
                        await horizon_profiles[profiled].visible(passes.take(here), look, part)
                    )
                    kept &= ~here
            found.append(passes if kept.all() else passes.take(kept))
            await part.advance(0)
    passes = Passes.join(found)
    return (
        _joined_across_breaks(passes)
        if motion.breaks_s(start_s, end_s, satellites).size
        else passes
    )


def _joined_across_breaks(parts: Passes) -> Passes:
    """Join the parts of passes that were searched apart, on each side of a break in motion."""
    parts = parts.take(np.lexsort((parts.aos_s, parts.site, parts.satellite)))
    continues = (np.diff(parts.satellite) == 0) & (np.diff(parts.site) == 0)
    continues &= (
        parts.cut_end[:-1] & parts.cut_start[1:] & (parts.aos_s[1:] - parts.los_s[:-1] < 1e-3)
    )
    if not continues.any():
        return parts
    is_first = np.r_[True, ~continues]
    last = parts.take(np.r_[~continues, True])
    peak = parts.take(np.lexsort((-parts.max_elevation_deg, np.cumsum(is_first)))[is_first])
    return replace(
        parts.take(is_first),
        los_s=last.los_s,
        los_azimuth_deg=last.los_azimuth_deg,
        cut_end=last.cut_end,
        peak_s=peak.peak_s,
        peak_azimuth_deg=peak.peak_azimuth_deg,
        max_elevation_deg=peak.max_elevation_deg,
    )


def _look_on(track: Track, sites: Sites) -> LookAngles:
    """Return a function that gives the look angles from sites to satellites on the track's arcs."""

    def look(satellite: Indices, site: Indices, time_s: Floats) -> tuple[Floats, Floats]:
        return sites.paired_look(site, track.positions_km(satellite, time_s).T)[:2]

    return look


def estimate_pass_count(
    motion: Motion, sites: Sites, start_s: float, end_s: float, indices: Selection = None
) -> float:
    """Estimate how many passes a search would find, from the orbits' sizes and inclinations."""
    satellites = motion.select(indices)
    first_s, last_s = motion.usable_span_s(start_s, end_s, satellites)
    satellites = satellites[first_s < last_s]
    if not len(satellites) or not len(sites):
        return 0.0
    orbits = motion.mean_orbits(satellites[:: len(satellites) // 199 + 1])
    inclination = np.radians(orbits.inclination_deg)[:, None]
    few = sites.take(np.argsort(sites.lat_deg)[:: len(sites) // 150 + 1])
    mask, lat = np.radians(few.floor_deg), np.radians(few.lat_deg)
    surface = np.minimum((EARTH_RADIUS_KM + few.height_m / 1000) / orbits.axis_km[:, None], 1)
    reach = np.arccos(surface * np.cos(mask)) - mask
    # The share of the time in which the orbit's plane comes within reach of the site.
    swing = np.maximum(np.sin(inclination) * np.cos(lat), 1e-9)
    low, high = (
        np.arcsin(
            np.clip((side * np.sin(reach) - np.cos(inclination) * np.sin(lat)) / swing, -1, 1)
        )
        for side in (-1, 1)
    )
    rate_rad_s = orbits.mean_motion_rad_s[:, None] - EARTH_RATE_RAD_S * np.cos(inclination)
    revolutions = np.abs(rate_rad_s) * (end_s - start_s) / (2 * np.pi)
    per_pair = (high - low) / np.pi * (revolutions + reach / np.pi)
    return float(per_pair.mean()) * len(satellites) * len(sites)
