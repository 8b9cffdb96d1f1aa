"""Attenuation by rain on a slant path: Recommendations ITU-R P.838-3 and P.618-14."""

import math
from dataclasses import dataclass

import numpy as np

from subpoint.core.constants import Floats
from subpoint.core.errors import InputError

LOWEST_GHZ, HIGHEST_GHZ = 1, 55
RAIN_TEMPERATURE_K = 275.0

_EFFECTIVE_RADIUS_KM = 8500.0


@dataclass(frozen=True)
class _Fit:
    """A curve fit of P.838: Gaussians in log frequency (height, centre, width), plus a line."""

    gaussians: tuple[tuple[float, float, float], ...]
    slope: float
    offset: float

    def at(self, frequency_ghz: float) -> float:
        x = math.log10(frequency_ghz)
        gaussians = sum(a * math.exp(-(((x - b) / c) ** 2)) for a, b, c in self.gaussians)
        return gaussians + self.slope * x + self.offset


_LOG_K_HORIZONTAL = _Fit(
    (
        (-5.33980, -0.10008, 1.13098),
        (-0.35351, 1.26970, 0.45400),
        (-0.23789, 0.86036, 0.15354),
        (-0.94158, 0.64552, 0.16817),
    ),
    -0.18961,
    0.71147,
)
_LOG_K_VERTICAL = _Fit(
    (
        (-3.80595, 0.56934, 0.81061),
        (-3.44965, -0.22911, 0.51059),
        (-0.39902, 0.73042, 0.11899),
        (0.50167, 1.07319, 0.27195),
    ),
    -0.16398,
    0.63297,
)
_ALPHA_HORIZONTAL = _Fit(
    (
        (-0.14318, 1.82442, -0.55187),
        (0.29591, 0.77564, 0.19822),
        (0.32177, 0.63773, 0.13164),
        (-5.37610, -0.96230, 1.47828),
        (16.1721, -3.29980, 3.43990),
    ),
    0.67849,
    -1.95537,
)
_ALPHA_VERTICAL = _Fit(
    (
        (-0.07771, 2.33840, -0.76284),
        (0.56727, 0.95545, 0.54039),
        (-0.20238, 1.14520, 0.26809),
        (-48.2991, 0.791669, 0.116226),
        (48.5833, 0.791459, 0.116479),
    ),
    -0.053739,
    0.83433,
)


def specific_attenuation_db_km(
    rate_mm_h: float, frequency_ghz: float, elevation_deg: Floats, tilt_deg: float
) -> Floats:
    """Return rain's k R^α by ITU-R P.838-3, for a polarisation `tilt_deg` from the horizontal."""
    k_h, k_v = (10 ** fit.at(frequency_ghz) for fit in (_LOG_K_HORIZONTAL, _LOG_K_VERTICAL))
    ka_h, ka_v = k_h * _ALPHA_HORIZONTAL.at(frequency_ghz), k_v * _ALPHA_VERTICAL.at(frequency_ghz)
    lean = np.cos(np.radians(elevation_deg)) ** 2 * math.cos(math.radians(2 * tilt_deg))
    k = (k_h + k_v + (k_h - k_v) * lean) / 2
    attenuation: Floats = k * rate_mm_h ** ((ka_h + ka_v + (ka_h - ka_v) * lean) / (2 * k))
    return attenuation


def slant_km(depth_km: float, elevation_deg: Floats) -> Floats:
    """Return the length of a slant path through a layer over a curved Earth."""
    sine = np.sin(np.radians(elevation_deg.clip(0, 90)))
    length: Floats = 2 * depth_km / (np.sqrt(sine**2 + 2 * depth_km / _EFFECTIVE_RADIUS_KM) + sine)
    return length


@dataclass(frozen=True)
class Rain:
    """The rain at one site, whose `rate_mm_h` is exceeded for 0.01% of an average year."""

    rate_mm_h: float
    depth_km: float
    """The depth runs from the site up to the rain height."""
    lat_deg: float
    exceeded_percent: float
    tilt_deg: float

    def attenuation_db(self, frequency_ghz: float, elevation_deg: Floats) -> Floats:
        """Return the attenuation that is exceeded for `exceeded_percent` of an average year.

        The method is that of ITU-R P.618, section 2.2.1.1.
        """
        if self.rate_mm_h <= 0 or self.depth_km <= 0 or frequency_ghz < LOWEST_GHZ:
            return np.zeros(len(elevation_deg))
        if frequency_ghz > HIGHEST_GHZ:
            raise InputError(
                f"The ITU's rain method holds up to {HIGHEST_GHZ} GHz. At {frequency_ghz:g} GHz, "
                "leave the rain rate out and put an allowance in other_loss_db."
            )
        angle_deg, f, lat_deg = elevation_deg.clip(0.01, 90), frequency_ghz, abs(self.lat_deg)
        sine, cosine = np.sin(np.radians(angle_deg)), np.cos(np.radians(angle_deg))
        gamma = specific_attenuation_db_km(self.rate_mm_h, f, angle_deg, self.tilt_deg)
        # Steps 2 and 3 give the slant path below the rain height, and its length on the ground.
        below_km = np.where(angle_deg < 5, slant_km(self.depth_km, angle_deg), self.depth_km / sine)
        ground_km = below_km * cosine
        # Step 6 shortens the path, since a cell of heavy rain is only so wide.
        reduction = 1 + 0.78 * np.sqrt(ground_km * gamma / f) - 0.38 * (1 - np.exp(-2 * ground_km))
        # Step 7 adjusts for the cell's height, and steps 8 and 9 give the loss at 0.01%.
        leaves_by_side = np.degrees(np.arctan2(self.depth_km, ground_km / reduction)) > angle_deg
        wet_km = np.where(leaves_by_side, below_km / reduction, self.depth_km / sine)
        rise = 31 * (1 - np.exp(-angle_deg / (1 + max(36 - lat_deg, 0))))
        adjustment = 1 + np.sqrt(sine) * (rise * np.sqrt(wet_km * gamma) / f**2 - 0.45)
        reference_db = gamma * wet_km / adjustment

        p = self.exceeded_percent
        # Step 10 scales that loss to other percentages of the year.
        beta = -0.005 * (lat_deg - 36) + np.where(angle_deg >= 25, 0, 1.8 - 4.25 * sine)
        beta = beta if p < 1 and lat_deg < 36 else np.zeros_like(beta)
        power = 0.655 + 0.033 * math.log(p) - 0.045 * np.log(reference_db) - beta * (1 - p) * sine
        attenuation_db: Floats = reference_db * (p / 0.01) ** -power
        return attenuation_db
