"""The constraints on access to a point on the ground: mask, sensor and sunlight."""

import math
from dataclasses import dataclass

import numpy as np

from subpoint.core.arrays import unit
from subpoint.core.constants import Floats
from subpoint.motion.frames import teme_to_ecef
from subpoint.motion.sun import sun_teme_km

MEAN_RADIUS_KM = 6371.0088
_LEAST_RADIUS_KM = 6356.0
# The vertical leans from the line to the Earth's centre by no more than this.
_LEAN_RAD = math.radians(0.2)


@dataclass(frozen=True)
class Sensor:
    """A sensor that sees to `angle_deg` from nadir, and half a swath further along the ground."""

    angle_deg: float
    swath_km: float

    @property
    def terms(self) -> tuple[float, float, float]:
        """The sine of the off-nadir angle, and the cosine and sine of half the swath as an arc."""
        further = self.swath_km / 2 / MEAN_RADIUS_KM
        return math.sin(math.radians(min(self.angle_deg, 90))), math.cos(further), math.sin(further)

    def cos_reach(self, radius_km: Floats, ground_radius_km: Floats | float) -> Floats:
        """Return the cosine of the footprint's radius, as an angle at the Earth's centre.

        That angle is the zenith angle at the edge less the nadir angle, by the law of sines.
        """
        sin_angle, cos_further, sin_further = self.terms
        ratio = radius_km / ground_radius_km
        sin_zenith = np.minimum(ratio * sin_angle, 1)
        sin_nadir = np.minimum(sin_zenith / ratio, 1)
        cos_zenith, cos_nadir = np.sqrt(1 - sin_zenith**2), np.sqrt(1 - sin_nadir**2)
        cosine: Floats = (cos_zenith * cos_nadir + sin_zenith * sin_nadir) * cos_further
        cosine -= (sin_zenith * cos_nadir - cos_zenith * sin_nadir) * sin_further
        # A cone that is wider than the Earth leaves the limit to the mask.
        return np.where(sin_zenith < 1, cosine, -1.0)


@dataclass(frozen=True)
class AccessConstraints:
    """The conditions that must all hold for an access. `mask_deg` is the lowest point's mask."""

    mask_deg: float
    sensor: Sensor | None = None
    min_sun_deg: float | None = None

    def widest_rad(self, radius_km: Floats) -> Floats:
        """Return an upper bound on the footprint's radius, as an angle at the Earth's centre."""
        mask = math.radians(self.mask_deg) - _LEAN_RAD
        radius_km = np.maximum(radius_km, _LEAST_RADIUS_KM)
        reach: Floats = np.arccos(_LEAST_RADIUS_KM / radius_km * math.cos(mask)) - mask
        if self.sensor:
            cosine = self.sensor.cos_reach(radius_km, _LEAST_RADIUS_KM)
            reach = np.minimum(reach, np.arccos(np.minimum(cosine, 1)))
        return reach


def sun_direction_ecef(times_s: Floats) -> Floats:
    """Return Earth-fixed unit vectors towards the Sun, with shape (3, T)."""
    return unit(teme_to_ecef(sun_teme_km(times_s), times_s).T)
