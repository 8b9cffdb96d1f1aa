"""Array types, and the Earth: WGS-72 for orbits, as SGP4 requires, and WGS-84 for sites."""

import math

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Flags = NDArray[np.bool_]
Int64s = NDArray[np.int64]
"""Times and keys need this type, because in Pyodide `Indices` have only 32 bits."""

DAY_S = 86_400.0
YEAR_DAYS = 365.25
"""The length of the mean (Julian) year, in which lifetimes and rates are given."""
J2000_S = 946_728_000.0

EARTH_RADIUS_KM = 6378.135
MU_KM3_S2 = 398_600.8
J2 = 0.001082616
J3 = -0.00000253881
J4 = -0.00000165597
# The square root of mu in SGP4's own units, Earth radii and minutes.
KE = 60.0 / math.sqrt(EARTH_RADIUS_KM**3 / MU_KM3_S2)

WGS84_RADIUS_KM = 6378.137
WGS84_FLATTENING = 1 / 298.257223563
WGS84_E2 = WGS84_FLATTENING * (2 - WGS84_FLATTENING)
EARTH_RATE_RAD_S = 7.29211514668855e-5
LIGHT_KM_S = 299_792.458
