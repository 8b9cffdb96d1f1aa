"""The upper air's density, as a mean over the globe, the day and the year.

At any one place and time it may be half or twice this, and more in a geomagnetic storm.
"""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from subpoint.core.constants import Floats
from subpoint.motion.atmosphere_table import AP, CALM_AP, CALM_ROWS, FLUXES_SFU, ROWS

LOW_F107, MEAN_F107, HIGH_F107 = 70.0, 150.0, 230.0
"""The 10.7 cm flux of a quiet, a moderate and a very active Sun, in solar flux units."""
LEAST_F107, MOST_F107 = FLUXES_SFU[0], FLUXES_SFU[-1]

_TABLE = np.array(ROWS.split(), float).reshape(-1, 1 + len(FLUXES_SFU))


@lru_cache(maxsize=64)
def _logarithms(f107: float) -> Floats:
    return np.array([np.interp(f107, FLUXES_SFU, row) for row in _TABLE[:, 1:]])


def density_kg_m3(height_km: ArrayLike, f107: float = MEAN_F107) -> Floats:
    """Return the air's density at heights over the ellipsoid.

    Below 80 km it is that of 80 km, and above 2,500 km it is zero.
    """
    at_km = np.asarray(height_km, float)
    return np.asarray(np.exp(np.interp(at_km, _TABLE[:, 0], _logarithms(f107), right=-np.inf)))


def densities_kg_m3(heights_km: Floats, f107: Floats, ap: Floats) -> Floats:
    """Return (heights, times) for a flux and a geomagnetic index at each time.

    The logarithm is taken as linear in the square root of Ap, through the two tabulated values.
    """

    def logarithms(table: Floats) -> Floats:
        by_flux = [np.interp(heights_km, table[:, 0], column) for column in table[:, 1:].T]
        return np.array([np.interp(f107, FLUXES_SFU, row) for row in np.transpose(by_flux)])

    usual = logarithms(_TABLE)
    calm = logarithms(np.array(CALM_ROWS.split(), float).reshape(_TABLE.shape))
    return np.asarray(
        np.exp(usual + (usual - calm) * (np.sqrt(ap) - AP**0.5) / (AP**0.5 - CALM_AP**0.5))
    )
