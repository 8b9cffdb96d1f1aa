"""The link equation in decibels: C/N0 = EIRP - losses + G/T - k, and the rate that follows."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from subpoint.core.constants import EARTH_RADIUS_KM, LIGHT_KM_S, MU_KM3_S2, Floats, Indices
from subpoint.radio.atmosphere import Atmosphere, Losses
from subpoint.radio.dvb_s2 import USEFUL_MODCODS

BOLTZMANN_DB = -10 * math.log10(1.380649e-23)
HEMISPHERE_DBI = 3.02
"""An antenna with no more gain covers the whole Earth, wherever it points."""

_SIDELOBE_DBI = -10


class Line(NamedTuple):
    label: str
    unit: str
    values: Floats


class Modes(NamedTuple):
    """The rates at which a link can run, slowest first."""

    names: tuple[str, ...]
    rate_mbps: Floats
    ebn0_db: Floats
    closing_cn0_dbhz: Floats
    """The least C/N0 at which each mode keeps the required margin."""

    def at(self, cn0_dbhz: Floats) -> Indices:
        """Return the index of the fastest mode that closes at each C/N0, or -1 if none does."""
        return np.searchsorted(self.closing_cn0_dbhz, cn0_dbhz, "right") - 1


@dataclass(frozen=True)
class Link:
    """One direction of a radio link.

    `eirp_dbw` and `g_over_t_db` replace the terms that make them.
    """

    frequency_ghz: float
    required_margin_db: float
    tx_line_loss_db: float = math.nan
    power_dbw: float = math.nan
    tx_gain_dbi: float = math.nan
    eirp_dbw: float | None = None
    tx_gain_pattern: tuple[tuple[float, float], ...] = ()
    """The gain pattern, as (degrees off nadir, dBi). The link's gain and EIRP are at its peak."""
    rx_gain_dbi: float = math.nan
    noise_temperature_k: float = math.nan
    g_over_t_db: float | None = None
    rx_line_loss_db: float = 0
    pointing_loss_db: float = 0
    polarisation_loss_db: float = 0
    other_loss_db: float = 0
    rate_mbps: float = math.nan
    required_ebn0_db: float = math.nan
    symbol_rate_mbaud: float | None = None
    """A link with DVB-S2's adaptive coding has this in place of a rate and its Eb/N0."""
    modem_loss_db: float = 0
    most_mbps: float = math.inf
    """This is the highest rate that the gateway's demodulator takes."""
    is_down: bool = True

    @property
    def name(self) -> str:
        return "Downlink" if self.is_down else "Uplink"

    @cached_property
    def modes(self) -> Modes:
        """The rates at which this link can run, as far as the gateway can take them."""
        rows = [("", self.rate_mbps, self.required_ebn0_db)]
        if self.symbol_rate_mbaud:
            mbaud, loss_db = self.symbol_rate_mbaud, self.modem_loss_db
            rows = [
                (name, mbaud * bits, db - 10 * math.log10(bits) + loss_db)
                for name, bits, db in USEFUL_MODCODS
            ]
        taken = [row for row in rows if row[1] <= self.most_mbps]
        names, *columns = zip(*taken or [(rows[0][0], self.most_mbps, rows[0][2])], strict=True)
        rate_mbps, ebn0_db = np.array(columns)
        closing_dbhz = 10 * np.log10(rate_mbps * 1e6) + ebn0_db + self.required_margin_db
        return Modes(names, rate_mbps, ebn0_db, closing_dbhz)

    def off_peak_db(self, range_km: Floats, elevation_sine: Floats) -> Floats | float:
        """Return a nadir-pointing antenna's transmit gain towards the site, less its peak."""
        if not self.tx_gain_pattern:
            return 0.0
        level_km = EARTH_RADIUS_KM * np.sqrt(np.maximum(1 - elevation_sine**2, 0))
        off_nadir_deg = np.degrees(
            np.arctan2(level_km, range_km + EARTH_RADIUS_KM * elevation_sine)
        )
        angles_deg, gains_dbi = np.array(sorted(self.tx_gain_pattern)).T
        below_db: Floats = np.interp(off_nadir_deg, angles_deg, gains_dbi - gains_dbi.max())
        return below_db

    @property
    def _peak_eirp_dbw(self) -> float:
        built_dbw = self.power_dbw - self.tx_line_loss_db + self.tx_gain_dbi
        return built_dbw if self.eirp_dbw is None else self.eirp_dbw

    def _path_loss_db(self, range_km: Floats) -> Floats:
        return 20 * np.log10(4e9 * np.pi * self.frequency_ghz / LIGHT_KM_S * range_km)

    def isotropic_dbw(self, range_km: Floats, elevation_sine: Floats) -> Floats:
        """Return the power that an isotropic antenna would receive in free space."""
        eirp_dbw = self._peak_eirp_dbw + self.off_peak_db(range_km, elevation_sine)
        return eirp_dbw - self._path_loss_db(range_km)

    def _added_noise_k(self, losses: Losses) -> Floats:
        # A satellite's antenna already looks at the warm Earth, so rain adds it no noise.
        return losses.added_noise_k * 10 ** (-self.rx_line_loss_db / 10) * self.is_down

    def _merit_db(self, losses: Losses) -> Floats:
        """Return the receiver's G/T in dB/K, less the rise in noise that the atmosphere causes."""
        clear_db = self.rx_gain_dbi - 10 * math.log10(self.noise_temperature_k)
        merit_db = clear_db if self.g_over_t_db is None else self.g_over_t_db
        rise_db: Floats = 10 * np.log10(1 + self._added_noise_k(losses) / self.noise_temperature_k)
        return merit_db - rise_db

    def reception_db(self, losses: Losses) -> Floats:
        """Return the terms of C/N0 beyond `isotropic_dbw`, which depend on the elevation alone."""
        fixed_db = self.pointing_loss_db + self.polarisation_loss_db + self.other_loss_db
        lost_db = losses.total_db + fixed_db + self.rx_line_loss_db
        return self._merit_db(losses) - lost_db + BOLTZMANN_DB

    def budget(
        self,
        sky: Atmosphere,
        range_km: Floats,
        elevation_deg: Floats,
        fade_db: Floats | float = 0,
    ) -> dict[str, Line]:
        """Return each line of the budget, from the transmitter to the margin.

        A line that was overridden is NaN.
        """
        r, sine = self, np.sin(np.radians(elevation_deg))
        losses = sky.losses(r.frequency_ghz, elevation_deg)
        off_peak_db = r.off_peak_db(range_km, sine)
        cn0_dbhz = r.isotropic_dbw(range_km, sine) + r.reception_db(losses) - fade_db
        mode = np.maximum(r.modes.at(cn0_dbhz), 0)
        rate_dbhz, required_db = 10 * np.log10(r.modes.rate_mbps[mode] * 1e6), r.modes.ebn0_db[mode]
        unless_eirp = 0 if r.eirp_dbw is None else math.nan
        rx_gain_dbi = r.rx_gain_dbi if r.g_over_t_db is None else math.nan
        air: dict[str, tuple[str, str, Floats | float]] = {
            "gas": ("Gas loss", "dB", losses.gas_db),
            "cloud": ("Cloud loss", "dB", losses.cloud_db),
            "rain": ("Rain loss", "dB", losses.rain_db),
            "scintillation": ("Scintillation loss", "dB", losses.scintillation_db),
            "air": ("Atmospheric loss", "dB", losses.total_db),
        }
        if sky.zenith_db is not None:
            air["gas"] = ("Stated loss along the path", "dB", losses.gas_db)
        if np.any(fade_db):
            air["fade"] = ("What-if fade, beyond those", "dB", fade_db)
        lines: dict[str, tuple[str, str, Floats | float]] = {
            "frequency": ("Frequency", "GHz", r.frequency_ghz),
            "elevation": ("Elevation", "°", elevation_deg),
            "range": ("Range", "km", range_km),
            "power": ("Transmitter power", "dBW", r.power_dbw + unless_eirp),
            "tx_line": ("Transmit line loss", "dB", r.tx_line_loss_db + unless_eirp),
            "tx_gain": ("Transmit antenna gain", "dBi", r.tx_gain_dbi + off_peak_db + unless_eirp),
            "eirp": ("EIRP", "dBW", r._peak_eirp_dbw + off_peak_db),
            "path": ("Free-space path loss", "dB", r._path_loss_db(range_km)),
            **air,
            "pointing": ("Pointing loss", "dB", r.pointing_loss_db),
            "polarisation": ("Polarisation loss", "dB", r.polarisation_loss_db),
            "other": ("Other losses", "dB", r.other_loss_db),
            "rx_line": ("Receive line loss", "dB", r.rx_line_loss_db),
            "rx_gain": ("Receive antenna gain", "dBi", rx_gain_dbi),
            "noise": ("System noise temperature", "K", r.noise_temperature_k),
            "rain_noise": ("Noise from rain", "K", r._added_noise_k(losses)),
            "merit": ("G/T", "dB/K", r._merit_db(losses)),
            "boltzmann": ("Boltzmann's constant", "dBW/K/Hz", -BOLTZMANN_DB),
            "cn0": ("C/N0", "dB-Hz", cn0_dbhz),
            "rate": ("Data rate", "dB-Hz", rate_dbhz),
            "ebn0": ("Eb/N0", "dB", cn0_dbhz - rate_dbhz),
            "required": ("Required Eb/N0", "dB", required_db),
            "margin": ("Margin", "dB", cn0_dbhz - rate_dbhz - required_db),
            "required_margin": ("Required margin", "dB", r.required_margin_db),
        }
        rate_mbps = np.append(r.modes.rate_mbps, 0)[r.modes.at(cn0_dbhz)]
        lines["carried"] = ("Rate carried", "Mbit/s", rate_mbps)
        return {
            key: Line(label, unit, np.broadcast_to(values, range_km.shape))
            for key, (label, unit, values) in lines.items()
        }


Budgets = list[tuple[Link, dict[str, Line]]]
"""The downlink with its lines, and then the uplink if there is one."""


def carried_mbps(budgets: Budgets) -> Floats:
    """Return the downlink's rate at each sample, which is 0 unless every direction closes."""
    closes = np.all([lines["carried"].values > 0 for _, lines in budgets], axis=0)
    rate_mbps: Floats = budgets[0][1]["carried"].values * closes
    return rate_mbps


def gain_and_diameter(dish: Mapping[str, Any], frequency_ghz: float) -> tuple[float, float]:
    """Return an antenna's gain in dBi and diameter in metres, each from the other if need be.

    Its settings must hold its efficiency, and its gain, its diameter, or its G/T and noise.
    """
    if "rx_gain_dbi" in dish:
        gain_dbi = dish["rx_gain_dbi"]
    elif "dish_m" in dish:
        gain_dbi = dish_gain_dbi(dish["dish_m"], dish["efficiency"], frequency_ghz)
    else:
        gain_dbi = dish["g_over_t_db"] + 10 * math.log10(dish["noise_temperature_k"])
    one_metre_dbi = dish_gain_dbi(1, dish["efficiency"], frequency_ghz)
    return gain_dbi, dish.get("dish_m", 10 ** ((gain_dbi - one_metre_dbi) / 20))


def dish_gain_dbi(dish_m: float, efficiency: float, frequency_ghz: float) -> float:
    return 10 * math.log10(efficiency * (math.pi * dish_m * frequency_ghz * 1e6 / LIGHT_KM_S) ** 2)


def nadir_pattern(peak_dbi: float) -> tuple[tuple[float, float], ...]:
    """Return the gain off nadir of a fixed beam of which only the peak is known.

    The beam is cosⁿ, whose directivity is 2 (n + 1): Balanis, Antenna Theory, section 15.4. It
    falls no lower than far sidelobes do.
    """
    exponent = 10 ** (peak_dbi / 10) / 2 - 1
    gains_dbi = np.linspace(peak_dbi, _SIDELOBE_DBI, 200)
    angles_deg = np.degrees(np.arccos(10 ** ((gains_dbi - peak_dbi) / (10 * exponent))))
    return tuple(zip(angles_deg.round(6).tolist(), gains_dbi.round(6).tolist(), strict=True))


def flux_density_dbw_m2(eirp_dbw: Floats, range_km: Floats, share: float) -> Floats:
    """Return the free-space flux density of the `share` of the power in the reference bandwidth."""
    spreading_db: Floats = 10 * np.log10(4 * np.pi * (range_km * 1000) ** 2)
    return eirp_dbw - spreading_db + 10 * math.log10(min(share, 1))


def doppler_khz(range_rate_km_s: Floats, frequency_ghz: float) -> Floats:
    """Return the Doppler shift to first order, which is positive while the range shrinks."""
    return -range_rate_km_s / LIGHT_KM_S * frequency_ghz * 1e6


def overhead_pass(
    ground_km: float, orbit_km: float, elevation_deg: Floats
) -> tuple[Floats, Floats]:
    """Return the range in km and its rate in km/s, as a circular orbit rises towards the zenith.

    Both radii are from the centre of a sphere that does not turn.
    """
    level_km, up_km = (ground_km * f(np.radians(elevation_deg)) for f in (np.cos, np.sin))
    return np.sqrt(orbit_km**2 - level_km**2) - up_km, -level_km * np.sqrt(MU_KM3_S2 / orbit_km**3)
