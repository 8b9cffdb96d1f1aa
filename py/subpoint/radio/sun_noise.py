"""The noise that the quiet Sun adds to an antenna, and the beam within which it matters.

The flux is the fit of Benz (Landolt-Börnstein VI/4B, 2009). The Sun is a disc of even brightness
and the beam is Gaussian, so the antenna's temperature is the flux that one polarisation collects,
weighted by the mean gain over the disc (Kraus, Radio Astronomy, chapter 3).
"""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from subpoint.core.constants import LIGHT_KM_S, Floats
from subpoint.radio.examples import USUAL_EFFICIENCY
from subpoint.radio.link import gain_and_diameter

SUN_RADIUS_DEG = 0.267

_BOLTZMANN_J_K = 1.380649e-23
_FLUX_UNIT_W_M2_HZ = 1e-22
# A dish's half-power beam is 70 wavelengths over its diameter, in degrees.
_BEAM_DEG = 70


class Beam(NamedTuple):
    frequency_ghz: float
    width_deg: float
    """This is the full width at half power."""
    gain_dbi: float
    noise_k: float | None
    """This is the system's noise under a clear sky, if the hardware tells it."""

    @property
    def outage_angle_deg(self) -> float:
        """The separation at which the Sun's limb touches the edge of the beam."""
        return self.width_deg / 2 + SUN_RADIUS_DEG


def beam_of(dish: Mapping[str, Any], frequency_ghz: float) -> Beam | None:
    """Return the beam of an antenna with these stated settings, if they tell its size or gain."""
    noise_k, g_over_t_db = dish.get("noise_temperature_k"), dish.get("g_over_t_db")
    if not ("rx_gain_dbi" in dish or "dish_m" in dish or (noise_k and g_over_t_db is not None)):
        return None
    gain_dbi, dish_m = gain_and_diameter({"efficiency": USUAL_EFFICIENCY, **dish}, frequency_ghz)
    if not noise_k and g_over_t_db is not None:
        noise_k = 10 ** ((gain_dbi - g_over_t_db) / 10)
    width_deg = min(_BEAM_DEG * _wavelength_m(frequency_ghz) / dish_m, 180)
    return Beam(frequency_ghz, width_deg, gain_dbi, noise_k)


def quiet_sun_flux_sfu(frequency_ghz: float) -> float:
    """Return the quiet Sun's flux density by Benz's fit, in units of 10⁻²² W/m²/Hz."""
    mhz = 1000 * frequency_ghz
    if mhz < 350:
        return float(1.94e-4 * mhz**1.992)
    return float(0.845 * mhz**0.5617 if mhz < 6000 else 2.79e-5 * mhz**1.748)


def sun_noise_k(beam: Beam, separation_deg: Floats) -> Floats:
    """Return the rise in the antenna's temperature with the Sun's centre this far off its axis."""
    area_m2 = 10 ** (beam.gain_dbi / 10) * _wavelength_m(beam.frequency_ghz) ** 2 / (4 * math.pi)
    flux = quiet_sun_flux_sfu(beam.frequency_ghz) * _FLUX_UNIT_W_M2_HZ
    # The disc is summed in thin rings. About a ring, a Gaussian's mean is a Bessel function.
    rings = 400
    radius_deg = SUN_RADIUS_DEG * (np.arange(rings) + 0.5) / rings
    steepness = 4 * math.log(2) / beam.width_deg**2
    offsets_deg = np.linspace(0, SUN_RADIUS_DEG + 3 * beam.width_deg, 400)[:, None]
    x = 2 * steepness * offsets_deg * radius_deg
    # This is exp(-x) I0(x), by its asymptote where I0 alone would overflow.
    small, large = np.minimum(x, 500), np.maximum(x, 500)
    scaled = np.where(x < 500, np.i0(small) * np.exp(-small), (2 * np.pi * large) ** -0.5)
    gain = np.exp(-steepness * (offsets_deg - radius_deg) ** 2) * scaled
    mean_gain = (gain * radius_deg).sum(axis=1) / radius_deg.sum()
    share = np.interp(separation_deg, offsets_deg[:, 0], mean_gain)
    return np.asarray(flux * area_m2 / (2 * _BOLTZMANN_J_K) * share)


def _wavelength_m(frequency_ghz: float) -> float:
    return LIGHT_KM_S / (frequency_ghz * 1e6)
