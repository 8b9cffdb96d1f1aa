"""A satellite as one site sees it: direction, range, and their rates."""

from typing import NamedTuple

import numpy as np

from subpoint.core.arrays import dot
from subpoint.core.constants import EARTH_RATE_RAD_S, Floats
from subpoint.geometry.sites import Sites, look_angles_deg, to_local
from subpoint.motion.frames import teme_to_ecef
from subpoint.motion.protocol import Motion


class Looks(NamedTuple):
    azimuth_deg: Floats
    elevation_deg: Floats
    range_km: Floats
    range_rate_km_s: Floats
    azimuth_rate_deg_s: Floats


def looks_from(sites: Sites, site: int, motion: Motion, satellite: int, times_s: Floats) -> Looks:
    """Return the geometric look angles, range and rates, without refraction or light time."""
    # Rounding may take the first or the last time just outside the usable span.
    usable_s = motion.clamped_s(times_s, np.full(len(times_s), satellite, np.intp))
    teme = motion.states_teme(usable_s, np.array([satellite], np.intp))
    position_km, velocity_km_s = (teme_to_ecef(vectors[0], times_s).T for vectors in teme)
    velocity_km_s[:2] += EARTH_RATE_RAD_S * np.array([position_km[1], -position_km[0]])
    axes = sites.axes[..., [site]]
    local_km = to_local(axes, position_km)
    rate_km_s = np.array([dot(axis[:3], velocity_km_s) for axis in axes])
    range_km, (east, north, _) = np.sqrt(dot(local_km, local_km)), local_km
    turning = (north * rate_km_s[0] - east * rate_km_s[1]) / (east * east + north * north + 1e-12)
    azimuth_deg, elevation_deg = look_angles_deg(local_km)
    range_rate_km_s = dot(local_km, rate_km_s) / range_km
    return Looks(azimuth_deg, elevation_deg, range_km, range_rate_km_s, np.degrees(turning))
