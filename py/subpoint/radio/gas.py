"""Absorption by oxygen and water vapour: Recommendation ITU-R P.676-12."""

import math

import numpy as np

from subpoint.radio.spectral_lines import OXYGEN, WATER_VAPOUR

_OXYGEN, _VAPOUR = np.array(OXYGEN).T, np.array(WATER_VAPOUR).T
# Table 3: the weights of the last seven oxygen lines in the equivalent height.
_HEIGHT_WEIGHTS = np.array([0.1597, 0.1066, 0.1325, 0.1242, 0.0938, 0.1448, 0.1374])
_REFERENCE_GHZ, _REFERENCE_HPA = 20.6, 845


def standard_pressure_hpa(height_km: float) -> float:
    """Return the pressure in the lowest layer of the standard atmosphere of ITU-R P.835-6."""
    geopotential_km = 6356.766 * height_km / (6356.766 + height_km)
    return 1013.25 * math.pow(288.15 / (288.15 - 6.5 * geopotential_km), -34.1632 / 6.5)


def _vapour_hpa(density_g_m3: float, temperature_k: float) -> float:
    return density_g_m3 * temperature_k / 216.7


def oxygen_db_km(f_ghz: float, dry_hpa: float, density_g_m3: float, temperature_k: float) -> float:
    """Return oxygen's specific attenuation with the dry continuum, by ITU-R P.676-12 Annex 1."""
    centre, a1, a2, a3, a4, a5, a6 = _OXYGEN
    theta, wet_hpa = 300 / temperature_k, _vapour_hpa(density_g_m3, temperature_k)
    strength = a1 * 1e-7 * dry_hpa * theta**3 * np.exp(a2 * (1 - theta))
    pressure_width = a3 * 1e-4 * (dry_hpa * theta ** (0.8 - a4) + 1.1 * wet_hpa * theta)
    width = np.sqrt(pressure_width**2 + 2.25e-6)
    broadening = 1e-4 * (dry_hpa + wet_hpa) * theta**0.8
    overlap = (a5 + a6 * theta) * broadening
    offsets = np.array([centre - f_ghz, centre + f_ghz])
    shape = f_ghz / centre * ((width - overlap * offsets) / (offsets**2 + width**2)).sum(axis=0)
    debye_ghz = 5.6 * broadening
    debye = 6.14e-5 / (debye_ghz * (1 + (f_ghz / debye_ghz) ** 2))
    nitrogen = 1.4e-12 * dry_hpa * theta**1.5 / (1 + 1.9e-5 * f_ghz**1.5)
    continuum = f_ghz * dry_hpa * theta**2 * (debye + nitrogen)
    return float(0.182 * f_ghz * (math.fsum(strength * shape) + continuum))


def vapour_db_km(f_ghz: float, dry_hpa: float, density_g_m3: float, temperature_k: float) -> float:
    """Return water vapour's specific attenuation, by ITU-R P.676-12 Annex 1."""
    centre, b1, b2, b3, b4, b5, b6 = _VAPOUR
    theta, wet_hpa = 300 / temperature_k, _vapour_hpa(density_g_m3, temperature_k)
    strength = b1 * 0.1 * wet_hpa * theta**3.5 * np.exp(b2 * (1 - theta))
    width = b3 * 1e-4 * (dry_hpa * theta**b4 + b5 * wet_hpa * theta**b6)
    width = 0.535 * width + np.sqrt(0.217 * width**2 + 2.1316e-12 * centre**2 / theta)
    offsets = np.array([centre - f_ghz, centre + f_ghz])
    shape = f_ghz / centre * (width / (offsets**2 + width**2)).sum(axis=0)
    return 0.182 * f_ghz * math.fsum(strength * shape)


def oxygen_zenith_db(
    f_ghz: float, dry_hpa: float, density_g_m3: float, temperature_k: float
) -> float:
    """Return oxygen's zenith loss as its ground value times an equivalent height (Annex 2)."""
    f, ratio = f_ghz, (dry_hpa + _vapour_hpa(density_g_m3, temperature_k)) / 1013.25
    near_60 = math.exp(-(((f - 59.7) / (2.87 + 12.4 * math.exp(-7.9 * ratio))) ** 2))
    t1 = 5.104 / (1 + 0.066 * ratio**-2.3) * near_60
    distances = (f - _OXYGEN[0, -7:]) ** 2 + 0.025 * math.exp(2.2 * ratio)
    t2 = math.fsum(_HEIGHT_WEIGHTS / distances) * math.exp(2.12 * ratio)
    fit = (15.02 * f**2 - 1353 * f + 53_330) / (f**3 - 151.3 * f**2 + 9629 * f - 6803)
    t3 = 0.0114 * f / (1 + 0.14 * ratio**-2.6) * fit
    warmth = 0.7832 + 0.00709 * (temperature_k - 273.15)
    height_km = 6.1 * warmth / (1 + 0.17 * ratio**-1.1) * (1 + t1 + t2 + t3)
    height_km = min(height_km, 10.7 * ratio**0.3) if f < 70 else height_km
    return float(height_km * oxygen_db_km(f, dry_hpa, density_g_m3, temperature_k))


def vapour_zenith_db(f_ghz: float, total_kg_m2: float, height_km: float) -> float:
    """Return water vapour's zenith loss from the vapour in the whole column (Annex 2)."""
    density_g_m3 = total_kg_m2 / 2.38
    air = _REFERENCE_HPA, density_g_m3, 14 * math.log(0.22 * density_g_m3) + 276.15
    loss_db = 0.0176 * total_kg_m2 * vapour_db_km(f_ghz, *air) / vapour_db_km(_REFERENCE_GHZ, *air)
    if f_ghz < 20:
        return loss_db
    peaks = ((0.2048, 22.43, 3.097), (0.2326, 183.5, 4.096), (0.2073, 325, 3.651))
    a = sum(top * math.exp(-(((f_ghz - at) / width) ** 2)) for top, at, width in peaks) - 0.1113
    b = 87_410 * math.exp(-0.587 * f_ghz) + 312.2 * f_ghz**-2.38 + 0.723
    return loss_db * (a * math.pow(min(max(height_km, 0), 4), b) + 1)
