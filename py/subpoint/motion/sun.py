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
_ARCSEC = np.pi / 648_000
# Each term has a power of time, an amplitude in 1e-8 rad, a phase, and a rate in rad a millennium.
_VSOP87_LONGITUDE = (
    (0, 175_347_046, 0, 0),
    (0, 3_341_656, 4.6692568, 6283.07585),
    (0, 34_894, 4.6261, 12566.1517),
    (0, 3497, 2.7441, 5753.3849),
    (0, 3418, 2.8289, 3.5231),
    (0, 3136, 3.6277, 77713.7715),
    (0, 2676, 4.4181, 7860.4194),
    (0, 2343, 6.1352, 3930.2097),
    (0, 1324, 0.7425, 11506.7698),
    (0, 1273, 2.0371, 529.691),
    (0, 1199, 1.1096, 1577.3435),
    (0, 990, 5.233, 5884.927),
    (0, 902, 2.045, 26.298),
    (0, 857, 3.508, 398.149),
    (0, 780, 1.179, 5223.694),
    (0, 753, 2.533, 5507.553),
    (0, 505, 4.583, 18849.228),
    (0, 492, 4.205, 775.523),
    (0, 357, 2.92, 0.067),
    (0, 317, 5.849, 11790.629),
    (1, 628_331_966_747, 0, 0),
    (1, 206_059, 2.678235, 6283.07585),
    (1, 4303, 2.6351, 12566.1517),
    (2, 52_919, 0, 0),
    (2, 8720, 1.0721, 6283.0758),
)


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


def precise_sun_teme_km(time_s: Floats) -> Floats:
    """Return what `sun_teme_km` does, to 0.001 degree, for times that depend on the Sun's angle.

    The longitude is the Earth's in VSOP87 (Bretagnon and Francou, 1988), truncated at 0.6 arcsec.
    The two largest terms of the IAU 1980 nutation and the annual aberration are applied to it.
    """
    millennia = (time_s + _TT_MINUS_UTC_S - J2000_S) / (365_250 * DAY_S)
    longitude = np.pi + 1e-8 * sum(
        amplitude * np.cos(phase + rate * millennia) * millennia**power
        for power, amplitude, phase, rate in _VSOP87_LONGITUDE
    )
    moons_node = np.radians(125.04452 - 19_341.36261 * millennia)
    nutation = _ARCSEC * (-17.20 * np.sin(moons_node) - 1.32 * np.sin(2 * longitude))
    obliquity = np.radians(23.439291 - 0.130042 * millennia)
    obliquity += _ARCSEC * (9.20 * np.cos(moons_node) + 0.57 * np.cos(2 * longitude))
    distance_km = np.linalg.norm(sun_teme_km(time_s), axis=-1)
    longitude += nutation - 20.4898 * _ARCSEC * AU_KM / distance_km
    x, across = np.cos(longitude), np.sin(longitude)
    y, z = across * np.cos(obliquity), across * np.sin(obliquity)
    # TEME counts right ascension from the mean equinox, so the equation of the equinoxes goes.
    turn = nutation * np.cos(obliquity)
    return np.asarray(np.stack([x + turn * y, y - turn * x, z], axis=-1) * distance_km[..., None])
