"""Earth-fixed positions for the peers, from the `sgp4` package and Skyfield alone."""

import numpy as np
from sgp4.api import SatrecArray, jday
from sgp4.propagation import gstime
from skyfield.api import wgs84

from bench.harness.catalogues import EPOCH

EPOCH_JD = sum(jday(*EPOCH.timetuple()[:6]))


def earth_fixed_km(fleet: SatrecArray, days: np.ndarray) -> np.ndarray:
    """Return Earth-fixed positions of shape (satellites, times, 3), at days from `EPOCH`."""
    x, y, z = np.moveaxis(fleet.sgp4(np.full(len(days), EPOCH_JD), days)[1], -1, 0)
    turn = np.array([gstime(EPOCH_JD + day) for day in days])
    return np.stack(
        [x * np.cos(turn) + y * np.sin(turn), y * np.cos(turn) - x * np.sin(turn), z], -1
    )


def ground_km_and_up(lat_deg: np.ndarray, lon_deg: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    lat, lon = np.radians(lat_deg), np.radians(lon_deg)
    up = np.stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)], axis=1)
    return np.ascontiguousarray(wgs84.latlon(lat_deg, lon_deg).itrs_xyz.km.T), up
