"""The Sun's position, to about 0.01 degree within a century of 2000.

The longitude is the low-accuracy series in Meeus, "Astronomical Algorithms", without nutation.
"""

import numpy as np
from numpy.typing import ArrayLike

from subpoint.core.constants import DAY_S, J2000_S, Floats

AU_KM = 149_597_870.7
SUN_RADIUS_KM = 695_700.0
# Terrestrial time has been this far ahead of UTC since 2017. A minute's error is 0.0007 degree.
_TT_MINUS_UTC_S = 69.184


def sun_teme_km(time_s: ArrayLike) -> Floats:
    """Return the apparent position of the Sun from the Earth's centre, with shape (..., 3)."""
    centuries = (np.asarray(time_s, float) + _TT_MINUS_UTC_S - J2000_S) / (36525 * DAY_S)
    anomaly = np.radians(357.52911 + 35999.05029 * centuries)
    centre_deg = (
        (1.914602 - 0.004817 * centuries) * np.sin(anomaly)
        + 0.019993 * np.sin(2 * anomaly)
        + 0.000289 * np.sin(3 * anomaly)
    )
    aberration_deg = 0.00569
    longitude = np.radians(280.46646 + 36000.76983 * centuries + centre_deg - aberration_deg)
    obliquity = np.radians(23.439291 - 0.0130042 * centuries)
    distance_km = AU_KM * (1.00014 - 0.01671 * np.cos(anomaly) - 0.00014 * np.cos(2 * anomaly))
    across_km = distance_km * np.sin(longitude)
    parts = (
        distance_km * np.cos(longitude),
        across_km * np.cos(obliquity),
        across_km * np.sin(obliquity),
    )
    return np.stack(parts, axis=-1)
