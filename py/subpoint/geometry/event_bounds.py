"""Bounds how soon a satellite could rise or set, from one position and with no propagation.

It is a Lipschitz bound. The clearance over the mask changes no faster than a multiple of the
satellite's greatest speed, so it cannot reach zero sooner than its present value over that rate.
"""

import numpy as np

from subpoint.core.constants import EARTH_RATE_RAD_S, Floats
from subpoint.core.intervals import Interval
from subpoint.geometry.sites import Sites
from subpoint.motion.protocol import Motion


def earliest_rise_and_set_s(
    motion: Motion, window_s: Interval, position_ecef_km: Floats, sites: Sites
) -> tuple[Floats, Floats]:
    """Return (G, N) lower bounds on the time until each satellite is in view, and out of view.

    Positions are those at the window's start. A satellite with no position yet may rise as soon as
    it is usable.
    """
    x, y, z = np.ascontiguousarray(position_ecef_km.T)
    radius_km = np.sqrt(x * x + y * y + z * z)
    first_s, last_s = motion.usable_span_s(*window_s)
    bounds = motion.bounds(motion.select(None), first_s.clip(*window_s), last_s.clip(*window_s))
    # The margins allow for short-period terms, and for drag.
    eccentricity, rate_rad_s = bounds.eccentricity + 0.005, 2 * np.pi / bounds.shortest_period_s
    highest_km = np.maximum(1.015 * bounds.greatest_radius_km, radius_km)
    # By Kepler's second law, the angular rate at perigee is n (1 + e)² / (1 - e²)^1.5.
    roundness = np.maximum(1 - eccentricity**2, 1e-6)
    fastest_rad_s = 1.05 * rate_rad_s * (1 + eccentricity) ** 2 / (roundness * np.sqrt(roundness))
    fastest_km_s = (fastest_rad_s + EARTH_RATE_RAD_S) * highest_km

    delays_s = np.empty((len(sites), len(motion)))
    for site, (site_x, site_y, site_z) in enumerate(sites.ecef_km.tolist()):
        up_x, up_y, up_z, ground_km = sites.axes[2, :, site].tolist()
        sine = np.sin(np.radians(sites.floor_deg[site]))
        range_km = np.sqrt((x - site_x) ** 2 + (y - site_y) ** 2 + (z - site_z) ** 2)
        # Positive above the mask. Neither height nor range changes faster than the speed.
        clearance_km = up_x * x + up_y * y + up_z * z - ground_km - sine * range_km
        delays_s[site] = clearance_km / ((1 + abs(sine)) * fastest_km_s)
    delays_s[:, np.isnan(x)] = np.where(first_s <= last_s, window_s[0] - first_s, -np.inf)[
        np.isnan(x)
    ]
    rise_s, set_s = np.maximum(-delays_s, 0), np.maximum(delays_s, 0)
    # A hill can hide a satellite at any moment.
    set_s[list(sites.horizon_profiles)] = 0
    return rise_s, set_s
