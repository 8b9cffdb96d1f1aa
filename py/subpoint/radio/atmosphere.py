"""What the atmosphere takes from a slant path, and the noise that it adds: ITU-R P.618-13."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from subpoint.core.constants import Floats
from subpoint.radio import gas
from subpoint.radio.rain import (
    HIGHEST_GHZ,
    LOWEST_GHZ,
    RAIN_TEMPERATURE_K,
    Rain,
    slant_km,
)

LOWEST_ELEVATION_DEG = 5
HIGHEST_CLOUD_GHZ, HIGHEST_GAS_GHZ = 200, 350

_AIR_DEPTH_KM = 6.0
_TURBULENCE_HEIGHT_M = 1000
_COSMIC_K = 2.7


class Losses(NamedTuple):
    gas_db: Floats
    cloud_db: Floats
    rain_db: Floats
    scintillation_db: Floats
    total_db: Floats
    added_noise_k: Floats
    """This is added at a ground antenna, over the clear sky that its noise temperature includes."""


@dataclass(frozen=True)
class Atmosphere:
    """The atmosphere over one site. Each loss is exceeded for the rain's share of a year."""

    rain: Rain
    height_km: float
    vapour_density_g_m3: float
    total_vapour_kg_m2: float
    cloud_liquid_kg_m2: float
    wet_refractivity_n: float
    temperature_k: float
    effective_dish_m: float
    """The dish's diameter times the square root of its efficiency."""
    zenith_db: float | None = None
    """A stated loss at the zenith, which takes the place of the gas."""

    def exceeded_for(self, percent: float) -> "Atmosphere":
        return replace(self, rain=replace(self.rain, exceeded_percent=percent))

    def clear(self) -> "Atmosphere":
        """Return this atmosphere with gas alone: no rain, cloud or scintillation."""
        dry = replace(self.rain, rate_mm_h=0)
        return replace(self, rain=dry, cloud_liquid_kg_m2=0, effective_dish_m=math.inf)

    def losses(self, frequency_ghz: float, elevation_deg: Floats) -> Losses:
        """Return the losses at each elevation.

        A loss is 0 at a frequency outside its method's range.
        """
        f = frequency_ghz
        gas_db = cloud_db = rain_db = fading_db = np.zeros(len(elevation_deg))
        held_deg = np.maximum(elevation_deg, LOWEST_ELEVATION_DEG)
        # Under 5° the cosecant runs away, so the path goes on through a curved layer.
        curved = slant_km(_AIR_DEPTH_KM, elevation_deg) / slant_km(_AIR_DEPTH_KM, held_deg)
        air_mass = curved / np.sin(np.radians(held_deg))
        if self.zenith_db is not None:
            zenith_km = slant_km(_AIR_DEPTH_KM, np.array([90.0]))
            gas_db = self.zenith_db * slant_km(_AIR_DEPTH_KM, elevation_deg) / zenith_km
        elif LOWEST_GHZ <= f <= HIGHEST_GAS_GHZ:
            air = self.vapour_density_g_m3, self.temperature_k, self.total_vapour_kg_m2
            gas_db = _gas_zenith_db(f, self.height_km, *air) * air_mass
        if LOWEST_GHZ <= f <= HIGHEST_CLOUD_GHZ:
            cloud_db = self.cloud_liquid_kg_m2 * cloud_db_per_kg_m2(f) * air_mass
        if LOWEST_GHZ <= f <= HIGHEST_GHZ:
            rain_db = self.rain.attenuation_db(f, elevation_deg)
            site = self.wet_refractivity_n, self.effective_dish_m, self.rain.exceeded_percent
            fading_db = scintillation_db(f, held_deg, *site)
        total_db = gas_db + np.hypot(rain_db + cloud_db, fading_db)
        darkening = 10 ** (-gas_db / 10) - 10 ** (-(gas_db + cloud_db + rain_db) / 10)
        added_k = (RAIN_TEMPERATURE_K - _COSMIC_K) * darkening
        return Losses(gas_db, cloud_db, rain_db, fading_db, total_db, added_k)


# This holds eight frequencies at each of the most gateways that a scene may have, in 4 MB.
@lru_cache(maxsize=16_384)
def _gas_zenith_db(
    f_ghz: float, height_km: float, density_g_m3: float, temperature_k: float, total_kg_m2: float
) -> float:
    """Return the attenuation by oxygen and water vapour on a vertical path.

    `density_g_m3` is the vapour's density at the surface, and `total_kg_m2` its columnar content.
    """
    pressure_hpa = gas.standard_pressure_hpa(height_km)
    oxygen_db = gas.oxygen_zenith_db(f_ghz, pressure_hpa, density_g_m3, temperature_k)
    return oxygen_db + gas.vapour_zenith_db(f_ghz, total_kg_m2, height_km)


def cloud_db_per_kg_m2(frequency_ghz: float) -> float:
    """Return the clouds' specific attenuation by ITU-R P.840-8.

    It is the Rayleigh absorption of water at 0 °C, from its double Debye permittivity.
    """
    cold = 300 / 273.15 - 1
    static, principal_ghz = 77.66 + 103.3 * cold, 20.2 - 146 * cold + 316 * cold**2
    middle, optical = 0.0671 * static, 3.52
    permittivity = (
        optical
        + (static - middle) / (1 - 1j * frequency_ghz / principal_ghz)
        + (middle - optical) / (1 - 1j * frequency_ghz / (39.8 * principal_ghz))
    )
    return 0.819 * frequency_ghz * permittivity.imag / abs(2 + permittivity) ** 2


def scintillation_db(
    frequency_ghz: float,
    elevation_deg: Floats,
    wet_refractivity_n: float,
    effective_dish_m: float,
    exceeded_percent: float,
) -> Floats:
    """Return the scintillation fade by ITU-R P.618-13 section 2.4.1.

    A large enough dish averages all of it out.
    """
    sine = np.sin(np.radians(elevation_deg))
    path_m = 2 * _TURBULENCE_HEIGHT_M / (np.sqrt(sine**2 + 2.35e-4) + sine)
    x = np.minimum(1.22 * effective_dish_m**2 * frequency_ghz / path_m, 7)
    squared = 3.86 * (x**2 + 1) ** (11 / 12) * np.sin(11 / 6 * np.arctan2(1, x))
    averaging = np.sqrt(np.where(x < 7, np.maximum(squared - 7.08 * x ** (5 / 6), 0), 0))
    sigma_db = (3.6e-3 + 1e-4 * wet_refractivity_n) * frequency_ghz ** (7 / 12) / sine**1.2
    log_p = math.log10(exceeded_percent)
    time_factor = -0.061 * log_p**3 + 0.072 * log_p**2 - 1.71 * log_p + 3
    fade_db: Floats = time_factor * sigma_db * averaging
    return fade_db
