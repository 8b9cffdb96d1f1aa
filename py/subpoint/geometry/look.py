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


def refracted_deg(elevation_deg: Floats, height_m: float) -> Floats:
    """Return apparent elevations in standard air, by iterating Bennett's formula (1982).

    The air is at 10 °C and 1010 hPa at sea level, and thins with a scale height of 9.1 km.
    """
    density, apparent_deg = np.exp(-height_m / 9100), elevation_deg
    for _ in range(12):
        seen_deg = apparent_deg.clip(-1, 89.9)
        bending_deg = density / 60 / np.tan(np.radians(seen_deg + 7.31 / (seen_deg + 4.4)))
        apparent_deg = elevation_deg + np.where(elevation_deg < -1, 0, bending_deg)
    return apparent_deg
