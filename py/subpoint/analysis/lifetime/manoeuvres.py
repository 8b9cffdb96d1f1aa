"""The delta-v and propellant to hold an orbit, and to come down from it."""

import math
from typing import NamedTuple

import numpy as np

from subpoint.core.constants import DAY_S, YEAR_DAYS
from subpoint.motion.decay import (
    HIGHEST_PERIGEE_KM,
    DragOrbits,
    apsis_speed_km_s,
    holding_km_s,
    perigees_lasting_km,
)
from subpoint.motion.space_weather import Sun

RULES_YEARS = (5, 25)
DIRECT_PERIGEE_KM = 50.0

_G0_M_S2 = 9.80665


class Lowering(NamedTuple):
    """A lowering of the perigee by one burn at apogee."""

    perigee_km: float
    delta_v_m_s: float


def holding_m_s_per_year(orbit: DragOrbits, sun: Sun, years: float) -> float:
    """Return the yearly delta-v that holds an orbit against drag, as a mean over these years."""
    return float(holding_km_s(orbit, sun, years * YEAR_DAYS * DAY_S)[0]) * 1000 / years


def lowering(orbit: DragOrbits, perigee_km: float) -> Lowering:
    """Return the burn at apogee that brings an orbit's perigee down to this height."""
    low_km, high_km = float(orbit.perigee_km[0]), float(orbit.apogee_km[0])
    perigee_km = min(perigee_km, low_km)
    slower_km_s = apsis_speed_km_s(high_km, low_km) - apsis_speed_km_s(high_km, perigee_km)
    return Lowering(perigee_km, float(slower_km_s) * 1000)


def lowerings_for_rules(orbit: DragOrbits, sun: Sun) -> dict[int, Lowering]:
    """Return the burn that meets each disposal rule, by its years. Only low orbits have any."""
    if orbit.perigee_km[0] > HIGHEST_PERIGEE_KM:
        return {}
    lows_km = perigees_lasting_km(orbit, sun, np.array(RULES_YEARS) * YEAR_DAYS * DAY_S)
    return {n: lowering(orbit, km) for n, km in zip(RULES_YEARS, lows_km.tolist(), strict=True)}


def propellant_kg(delta_v_m_s: float, mass_kg: float, isp_s: float) -> float:
    """Return a burn's propellant by the rocket equation, from the mass before the burn."""
    return -mass_kg * math.expm1(-delta_v_m_s / (isp_s * _G0_M_S2))
