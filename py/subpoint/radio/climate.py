"""The seven values of a site's climate that ITU-R P.618 needs."""

import math

from subpoint.core.arguments import argument
from subpoint.core.values import Frozen

_VAPOUR_SCALE_KM = 2


class Climate(Frozen):
    rain_rate_mm_h: float | None = argument(
        None,
        "Rain rate",
        "mm/h",
        ge=0,
        le=300,
        description="Exceeded 0.01% of a year (P.837).",
        synonyms="rain rate, rain",
    )
    rain_height_km: float | None = argument(
        None, ge=0, le=10, description="Above sea level (P.839).", synonyms="rain height"
    )
    vapour_density_g_m3: float | None = argument(
        None,
        "Vapour density",
        "g/m³",
        ge=0,
        le=60,
        description="At the surface, exceeded 1% (P.836).",
        synonyms="vapour density, vapor density",
    )
    total_vapour_kg_m2: float | None = argument(
        None,
        "Total vapour",
        "kg/m²",
        ge=0.01,
        le=150,
        description="In the column, exceeded 1% (P.836).",
        synonyms="total vapour, total vapor",
    )
    cloud_liquid_kg_m2: float | None = argument(
        None,
        "Cloud liquid",
        "kg/m²",
        ge=0,
        le=20,
        description="Reduced to 0 °C, exceeded 1% (P.840).",
        synonyms="cloud",
    )
    wet_refractivity_n: float | None = argument(
        None,
        "Wet refractivity",
        "N",
        ge=0,
        le=250,
        description="The median (P.453).",
        synonyms="refractivity, nwet",
    )
    temperature_k: float | None = argument(
        None,
        "Temperature",
        "K",
        ge=180,
        le=330,
        description="The yearly mean at the surface (P.1510).",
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
