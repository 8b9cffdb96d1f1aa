"""The seven values of a site's climate that ITU-R P.618 needs."""

import math

from subpoint.core.arguments import argument
from subpoint.core.values import Frozen
from subpoint.radio.hardware import setting

_VAPOUR_SCALE_KM = 2


class Climate(Frozen):
    rain_rate_mm_h: float | None = setting(
        "rain_rate_mm_h",
        about="Exceeded 0.01% of a year (P.837).",
        ge=0,
        le=300,
        synonyms="rain rate, rain",
    )
    rain_height_km: float | None = argument(
        None, ge=0, le=10, description="Above sea level (P.839).", synonyms="rain height"
    )
    vapour_density_g_m3: float | None = setting(
        "vapour_density_g_m3",
        about="At the surface, exceeded 1% (P.836).",
        ge=0,
        le=60,
        synonyms="vapour density, vapor density",
    )
    total_vapour_kg_m2: float | None = setting(
        "total_vapour_kg_m2",
        about="In the column, exceeded 1% (P.836).",
        ge=0.01,
        le=150,
        synonyms="total vapour, total vapor",
    )
    cloud_liquid_kg_m2: float | None = setting(
        "cloud_liquid_kg_m2",
        about="Reduced to 0 °C, exceeded 1% (P.840).",
        ge=0,
        le=20,
        synonyms="cloud",
    )
    wet_refractivity_n: float | None = setting(
        "wet_refractivity_n",
        about="The median (P.453).",
        ge=0,
        le=250,
        synonyms="refractivity, nwet",
    )
    temperature_k: float | None = setting(
        "temperature_k",
        about="The yearly mean at the surface (P.1510).",
        ge=180,
        le=330,
        synonyms="temperature",
    )


CLIMATE_FIELDS = tuple(Climate.model_fields)


def reference_air(height_km: float) -> dict[str, float]:
    """Return the vapour and temperature of ITU-R P.835's reference atmosphere at a height.

    They give the gas loss of a clear sky where a site's own values are not known.
    """
    density_g_m3 = 7.5 * math.exp(-height_km / _VAPOUR_SCALE_KM)
    return {
        "vapour_density_g_m3": round(density_g_m3, 4),
        "total_vapour_kg_m2": round(density_g_m3 * _VAPOUR_SCALE_KM, 4),
        "temperature_k": round(288.15 - 6.5 * min(height_km, 11), 2),
    }
