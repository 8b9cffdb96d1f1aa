"""Computes accelerations in km/s², at positions (N, 3) in TEME.

Gravity is EGM96 to degree 20, in Pines' uniform representation (AIAA Journal 11, 1973). The Sun and
the Moon are point masses, and drag is that of air which turns with the Earth (Montenbruck and Gill,
Satellite Orbits, sections 3.3 and 3.5).
"""

from functools import cache

import numpy as np

from subpoint.core.constants import (
    DAY_S,
    EARTH_RATE_RAD_S,
    J2,
    J2000_S,
    WGS84_FLATTENING,
    WGS84_RADIUS_KM,
    Floats,
)
from subpoint.motion.atmosphere import density_kg_m3
from subpoint.motion.egm96 import COEFFICIENTS, DEGREE, RADIUS_KM
from subpoint.motion.frames import gmst_rad, turned_east
from subpoint.motion.osculating import GM_KM3_S2, length
from subpoint.motion.sun import sun_teme_km

_SUN_GM_KM3_S2, _MOON_GM_KM3_S2 = 1.32712440018e11, 4902.800
_POLE = np.array([0.0, 0.0, 1.0])
# The Astronomical Almanac's short series for the Moon: amplitude, phase and rate a century, in
# degrees. It is good to about 0.3 degree.
_MOON_LONGITUDE = np.array(
    [
        (6.29, 135.0, 477198.87),
        (-1.27, 259.3, -413335.36),
        (0.66, 235.7, 890534.22),
        (0.21, 269.9, 954397.74),
        (-0.19, 357.5, 35999.05),
        (-0.11, 186.5, 966404.03),
    ]
)
_MOON_LATITUDE = np.array(
    [
        (5.13, 93.3, 483202.02),
        (0.28, 228.2, 960400.89),
        (-0.28, 318.3, 6003.15),
        (-0.17, 217.6, -407332.21),
    ]
)
_MOON_PARALLAX_DEG = np.array([0.0518, 0.0095, 0.0078, 0.0028])


def moon_teme_km(times_s: Floats) -> Floats:
    """Return the Moon's positions (N, 3), to about 0.3°, by the Astronomical Almanac's series."""
    centuries = (times_s - J2000_S) / (36525 * DAY_S)
    along, across = (
        np.radians(terms[:, 1] + terms[:, 2] * centuries[:, None])
        for terms in (_MOON_LONGITUDE, _MOON_LATITUDE)
    )
    longitude = np.radians(218.32 + 481267.881 * centuries + np.sin(along) @ _MOON_LONGITUDE[:, 0])
    latitude = np.radians(np.sin(across) @ _MOON_LATITUDE[:, 0])
    parallax = np.radians(0.9508 + np.cos(along[:, :4]) @ _MOON_PARALLAX_DEG)
    x, y, z = np.cos(longitude), np.sin(longitude), np.tan(latitude)
    obliquity = np.radians(23.439291 - 0.0130042 * centuries)
    sine, cosine = np.sin(obliquity), np.cos(obliquity)
    distance_km = RADIUS_KM * np.cos(latitude) / np.sin(parallax)
    return np.asarray(np.array([x, cosine * y - sine * z, sine * y + cosine * z]) * distance_km).T


def height_km(positions_km: Floats) -> Floats:
    """Return the height over the ellipsoid, to about 100 m."""
    radius_km = length(positions_km)
    flattened = 1 - WGS84_FLATTENING * (positions_km[..., 2] / radius_km) ** 2
    return np.asarray(radius_km - WGS84_RADIUS_KM * flattened)


def main_gravity(positions_km: Floats) -> Floats:
    """Return the gravity of the point mass and J2, which is all but 1e-5 of the whole."""
    inverse2 = 1 / (positions_km * positions_km).sum(axis=1)
    z_km, bulge = positions_km[:, 2], 1.5 * J2 * RADIUS_KM**2 * inverse2
    pull = -GM_KM3_S2 * inverse2 * np.sqrt(inverse2)
    total: Floats = positions_km * (pull * (1 + bulge * (1 - 5 * z_km * z_km * inverse2)))[:, None]
    total[:, 2] += 2 * pull * bulge * z_km
    return total


@cache
def _harmonics() -> tuple[Floats, Floats, Floats, Floats]:
    """Return the Legendre recursion's factors and diagonal, and the weights of Pines' six sums."""
    n, m = np.indices((DEGREE + 1, DEGREE + 1), float)
    rows = np.array(COEFFICIENTS.split(), float).reshape(-1, 4)
    # C and S are held as one complex number, C - iS, so that each sum is one product.
    c = np.zeros(n.shape, complex)
    c[rows[:, 0].astype(np.intp), rows[:, 1].astype(np.intp)] = rows[:, 2] - 1j * rows[:, 3]
    c *= 1e-6
    c[0, 0] = 1
    # These factors give a normalised Legendre function from those of the two degrees below.
    shared = np.where(m < n, (2 * n + 1) / np.maximum((n - m) * (n + m), 1), 0)
    first = np.sqrt(shared * abs(2 * n - 1))
    second = np.sqrt(shared * abs((n + m - 1) * (n - m - 1) / (2 * n - 3)))
    orders = m[0, 1:]
    diagonal = np.cumprod(np.sqrt(np.r_[1, (2 * orders + 1) / (2 * orders) * (1 + (orders == 1))]))
    # A function's derivative is a multiple of that of the next order.
    slope = np.roll(c * np.sqrt((n - m).clip(0) * (n + m + 1) / (1 + (m == 0))), 1, axis=1)
    sums = np.array([m * c, slope, (n + m + 1) * c])
    weights = np.concatenate([sums.real, sums.imag]).transpose(2, 0, 1).copy()
    return first[..., None], second[..., None], diagonal.astype(float), weights


def earth_gravity(fixed_km: Floats) -> Floats:
    """Return gravity in Earth-fixed axes, by Pines' form, which is regular at the poles."""
    first, second, diagonal, weights = _harmonics()
    radius_km = length(fixed_km)
    unit, ratio = fixed_km / radius_km[:, None], RADIUS_KM / radius_km
    # The powers of the radius ratio are folded into the recursion.
    up, down = first * (unit[:, 2] * ratio), second * (ratio * ratio)
    degrees = np.arange(DEGREE + 1)
    legendre = np.zeros(up.shape)
    legendre[degrees, degrees] = diagonal[:, None] * ratio ** degrees[:, None]
    for n in range(1, DEGREE + 1):
        legendre[n] += up[n] * legendre[n - 1] - down[n] * legendre[n - 2]
    parts = weights @ legendre.transpose(1, 0, 2)
    sums = parts[:, :3] + 1j * parts[:, 3:]
    # Powers of x + iy stand for the cosines and sines of the order times the longitude.
    turns = np.ones((DEGREE + 1, len(unit)), complex)
    turns[1:] = unit[:, 0] + 1j * unit[:, 1]
    turns = turns.cumprod(axis=0)
    sideways, polar = (sums[1:, :2] * turns[:-1, None]).sum(axis=0)
    outward = -(sums[:, 2] * turns).real.sum(axis=0) - unit[:, 2] * polar.real
    total = np.array([sideways.real, -sideways.imag, polar.real]).T + outward[:, None] * unit
    return np.asarray(total * (GM_KM3_S2 / radius_km**2)[:, None])


class Forces:
    """The forces at fixed times, for an iteration that tries several paths through them."""

    def __init__(self, times_s: Floats, drag_m2_kg: float, f107: float) -> None:
        self._drag_m2_kg, self._f107, self._turn_rad = drag_m2_kg, f107, gmst_rad(times_s)
        self._bodies = (
            (_SUN_GM_KM3_S2, sun_teme_km(times_s)),
            (_MOON_GM_KM3_S2, moon_teme_km(times_s)),
        )

    def on(self, positions_km: Floats, velocities_km_s: Floats) -> Floats:
        """Return the whole acceleration along a path: gravity, the Sun, the Moon and drag."""
        fixed_km = turned_east(positions_km, -self._turn_rad)
        total = turned_east(earth_gravity(fixed_km), self._turn_rad)
        for gm_km3_s2, body_km in self._bodies:
            # A third body pulls on the Earth too, and only the difference moves the orbit.
            to_body_km = body_km - positions_km
            total += gm_km3_s2 * to_body_km / length(to_body_km)[:, None] ** 3
            total -= gm_km3_s2 * body_km / length(body_km)[:, None] ** 3
        if self._drag_m2_kg:
            wind_km_s = EARTH_RATE_RAD_S * np.cross(_POLE, positions_km) - velocities_km_s
            per_km = 1000 * self._drag_m2_kg * density_kg_m3(height_km(positions_km), self._f107)
            total += (per_km / 2 * length(wind_km_s))[:, None] * wind_km_s
        return total
