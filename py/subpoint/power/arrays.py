"""The power that solar arrays give along an orbit.

A fixed panel gives the sunlight on its area, times the cosine of the Sun's angle from its normal,
times its efficiency (Wertz, Space Mission Analysis and Design, section 11.4). The body points at
nadir throughout. Nothing shades a panel, and light from the Earth is left out.
"""

import numpy as np

from subpoint.core.arrays import dot, unit
from subpoint.core.constants import EARTH_RADIUS_KM, Floats
from subpoint.geometry.shadow import Eclipses
from subpoint.motion.protocol import Motion
from subpoint.motion.sun import AU_KM, sun_teme_km
from subpoint.power.system import PowerSystem

SOLAR_CONSTANT_W_M2 = 1361.0
"""The total solar irradiance at one astronomical unit (Kopp and Lean, 2011)."""

_SAMPLES_PER_ORBIT = 180


def dark_spans_s(eclipses: Eclipses) -> tuple[Floats, Floats]:
    """Return the spans in which arrays count as dark: from the middle of each penumbra.

    Half of a penumbra's light is lost, so this keeps the energy. It is within a second of the
    cylindrical shadow that other tools use. A graze with no umbra is dark for its middle half.
    """
    middle_s = (eclipses.start_s + eclipses.end_s) / 2
    entry_s = np.where(np.isnan(eclipses.umbra_start_s), middle_s, eclipses.umbra_start_s)
    exit_s = np.where(np.isnan(eclipses.umbra_end_s), middle_s, eclipses.umbra_end_s)
    return ((eclipses.start_s + entry_s) / 2).round(2), ((eclipses.end_s + exit_s) / 2).round(2)


def sunlit_w(power: PowerSystem, motion: Motion, satellite: int, times_s: Floats) -> Floats:
    """Return what the arrays would give at these times if the satellite were sunlit."""
    total_w = np.full(len(times_s), power.solar_w or 0.0)
    if power.panels:
        position_km, velocity = (part[0].T for part in motion.states_teme(times_s, [satellite]))
        to_sun_km = sun_teme_km(times_s).T - position_km
        sun, zenith = unit(to_sun_km), unit(position_km)
        port = unit(np.cross(position_km, velocity, axis=0))
        ram = np.cross(port, zenith, axis=0)
        normals = {"sun": sun, "zenith": zenith, "ram": ram, "port": port}
        normals |= {"nadir": -zenith, "wake": -ram, "starboard": -port}
        flux_w_m2 = SOLAR_CONSTANT_W_M2 * AU_KM**2 / dot(to_sun_km, to_sun_km)
        for panel in power.panels:
            lit_m2 = panel.area_m2 * np.maximum(dot(normals[panel.facing], sun), 0)
            total_w += flux_w_m2 * lit_m2 * (power.cell_efficiency_percent or 0) / 100
    return np.asarray((total_w * power.remaining_share).round(6))


def orbit_averages(
    power: PowerSystem, motion: Motion, satellite: int, starts_s: Floats, period_s: float
) -> tuple[Floats, Floats]:
    """Return the mean power and the share in shadow of the orbit that begins at each time.

    The shadow is a cylinder, and its edges are interpolated between samples. An orbit that cannot
    be propagated gives NaN.
    """
    times_s = starts_s[:, None] + np.linspace(0, period_s, _SAMPLES_PER_ORBIT + 1)
    position_km = motion.positions_teme_km(times_s.ravel(), [satellite])[0].T
    sun = unit(sun_teme_km(times_s.ravel()).T)
    # The distance from the half of the shadow's axis that points away from the Sun.
    behind_km = np.minimum(dot(position_km, sun), 0)
    off_axis_km = np.sqrt(np.maximum(dot(position_km, position_km) - behind_km**2, 0))
    clear_km = (off_axis_km - EARTH_RADIUS_KM).reshape(times_s.shape)
    early_km, late_km = clear_km[:, :-1], clear_km[:, 1:]
    lit = (np.maximum(early_km, 0) + np.maximum(late_km, 0)) / (abs(early_km) + abs(late_km))
    middles_s = (times_s[:, :-1] + times_s[:, 1:]) / 2
    given_w = sunlit_w(power, motion, satellite, middles_s.ravel()).reshape(lit.shape)
    return (given_w * lit).mean(axis=1), 1 - lit.mean(axis=1)
