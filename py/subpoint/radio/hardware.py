"""A satellite's radio and a gateway's antenna, as far as the user has stated them."""

import math
from bisect import bisect_right
from typing import Annotated, Any, Literal

from pydantic import Field

from subpoint.core.arguments import argument
from subpoint.core.errors import InputError
from subpoint.core.values import Frozen
from subpoint.radio.examples import EXAMPLES

Decibels = Annotated[float, Field(ge=-300, le=300)]
LossDb = Annotated[float, Field(ge=0, le=300)]
FrequencyGhz = Annotated[float, Field(ge=0.01, le=1000)]
RateMbps = Annotated[float, Field(ge=1e-7, le=1e7)]
NoiseK = Annotated[float, Field(ge=1, le=1e6)]
AvailabilityPercent = Annotated[float, Field(ge=95, le=99.999)]
DishM = Annotated[float, Field(ge=0.01, le=500)]
Efficiency = Annotated[float, Field(ge=0.01, le=1)]
Polarisation = Literal["rhcp", "lhcp", "horizontal", "vertical"]
PowerW = Annotated[float, Field(gt=0, le=1e9)]
TxPointing = Literal["steered", "nadir"]
GainPattern = tuple[tuple[Annotated[float, Field(ge=0, le=180)], Decibels], ...]

SETTINGS = {
    "frequency_ghz": ("Frequency", "GHz", "frequency, downlink"),
    "rate_mbps": ("Rate", "Mbit/s", "rate, downlink"),
    "symbol_rate_mbaud": ("Symbol rate", "Mbaud", "symbol rate, mbaud, msps"),
    "power_dbw": ("Power", "dBW", "power"),
    "tx_gain_dbi": ("Transmit gain", "dBi", "transmit gain"),
    "tx_pointing": ("Transmit antenna", None, None),
    "tx_gain_pattern": ("Gain off nadir", None, None),
    "tx_line_loss_db": ("Transmit line loss", "dB", None),
    "eirp_dbw": ("EIRP", "dBW", "eirp"),
    "polarisation": ("Polarisation", None, None),
    "dish_m": ("Dish", "m", "dish, diameter, antenna"),
    "efficiency": ("Efficiency", None, "efficiency"),
    "rx_gain_dbi": ("Receive gain", "dBi", "receive gain, gain, yagi"),
    "g_over_t_db": ("G/T", "dB/K", "g/t, figure of merit"),
    "noise_temperature_k": ("Noise temperature", "K", "noise"),
    "rx_line_loss_db": ("Receive line loss", "dB", None),
    "pointing_loss_db": ("Pointing loss", "dB", None),
    "polarisation_loss_db": ("Polarisation loss", "dB", None),
    "other_loss_db": ("Other loss", "dB", None),
    "required_ebn0_db": ("Required Eb/N0", "dB", "ebn0, eb"),
    "modem_loss_db": ("Modem loss", "dB", None),
    "required_margin_db": ("Required margin", "dB", "margin"),
    "most_mbps": ("Gateway's highest rate", "Mbit/s", None),
    "availability_percent": ("Availability", "%", "availability"),
    "tilt_deg": ("Tilt", "°", None),
    "atmospheric_loss_db": ("Atmospheric loss", "dB", None),
    "rain_rate_mm_h": ("Rain rate", "mm/h", "rain"),
    "rain_height_km": ("Rain height", "km", None),
    "vapour_density_g_m3": ("Vapour density", "g/m³", None),
    "total_vapour_kg_m2": ("Total vapour", "kg/m²", None),
    "cloud_liquid_kg_m2": ("Cloud liquid", "kg/m²", None),
    "wet_refractivity_n": ("Wet refractivity", "N", None),
    "temperature_k": ("Temperature", "K", None),
    "up_frequency_ghz": ("Uplink frequency", "GHz", "uplink"),
    "up_rate_mbps": ("Uplink rate", "Mbit/s", "uplink"),
    "up_power_dbw": ("Uplink power", "dBW", None),
    "up_tx_gain_dbi": ("Uplink transmit gain", "dBi", None),
    "up_eirp_dbw": ("Uplink EIRP", "dBW", "uplink eirp"),
    "up_rx_gain_dbi": ("Uplink receive gain", "dBi", None),
    "up_noise_temperature_k": ("Uplink noise temperature", "K", None),
    "up_g_over_t_db": ("Uplink G/T", "dB/K", None),
    "up_required_ebn0_db": ("Uplink required Eb/N0", "dB", None),
}
"""Every number of a link, with its label, unit and synonyms."""

_POLARISATIONS = {
    "rhcp": "Right-hand circular, RHCP",
    "lhcp": "Left-hand circular, LHCP",
    "horizontal": "Horizontal",
    "vertical": "Vertical",
}
_DETAILS, _UPLINK = "Losses and margins", "Uplink"


def setting(name: str, section: str | None = None, about: str | None = None, **more: Any) -> Any:
    """Declare one of `SETTINGS` as an optional argument. `more` may give it other synonyms."""
    label, unit, synonyms = SETTINGS[name]
    more.setdefault("synonyms", synonyms)
    return argument(None, label, unit, section=section, description=about, **more)


def pointing_setting(section: str | None = None) -> Any:
    """Declare the field that says whether a satellite's antenna is steered or fixed to nadir."""
    return setting(
        "tx_pointing",
        section,
        "Whether its gain is steered at the site, or fixed to nadir.",
        choices={"steered": "Steered at the site, steered", "nadir": "Fixed to nadir, nadir"},
    )


def example_setting(about: str, section: str | None = None) -> Any:
    """Declare the argument that picks an example. A band's name alone does not pick one."""
    choices = {str(name): f"{name} band example" for name in EXAMPLES}
    return argument(None, description=about, choices=choices, section=section)


def watts_setting(label: str) -> Any:
    """Declare a power in watts. A form needs none, since its field in dBW reads “2 W” too."""
    return argument(None, label, "W", description="In place of dBW.", control="none")


def with_power_in_dbw(settings: dict[str, Any]) -> dict[str, Any]:
    """Return the settings with `power_w` and `up_power_w` turned into their twins in dBW."""
    converted = dict(settings)
    for stem in ("power", "up_power"):
        if (watts := converted.pop(f"{stem}_w", None)) is not None:
            if f"{stem}_dbw" in converted:
                raise InputError(f"Give {stem}_w or {stem}_dbw, and not both.")
            converted[f"{stem}_dbw"] = round(10 * math.log10(watts), 6)
    return converted


class Transceiver(Frozen):
    """A satellite's radio in one band."""

    frequency_ghz: FrequencyGhz | None = setting("frequency_ghz")
    rate_mbps: RateMbps | None = setting("rate_mbps", about="If it is fixed.")
    symbol_rate_mbaud: RateMbps | None = setting(
        "symbol_rate_mbaud", about="For DVB-S2 with adaptive coding, in place of a rate."
    )
    power_dbw: Decibels | None = setting("power_dbw", hint="Or in watts, like 2 W.")
    tx_gain_dbi: Decibels | None = setting("tx_gain_dbi")
    tx_pointing: TxPointing | None = pointing_setting()
    eirp_dbw: Decibels | None = setting(
        "eirp_dbw", about="In place of power and gain. It is held towards the site."
    )
    polarisation: Polarisation | None = setting("polarisation", choices=_POLARISATIONS)
    tx_gain_pattern: GainPattern | None = setting(
        "tx_gain_pattern",
        _DETAILS,
        "Pairs of degrees off nadir and dBi, in place of the gain.",
        control="pairs",
        min_length=1,
        max_length=400,
    )
    tx_line_loss_db: LossDb | None = setting("tx_line_loss_db", _DETAILS)
    other_loss_db: LossDb | None = setting("other_loss_db", _DETAILS)
    required_ebn0_db: Decibels | None = setting("required_ebn0_db", _DETAILS, "For a fixed rate.")
    modem_loss_db: LossDb | None = setting("modem_loss_db", _DETAILS, "Beyond ideal DVB-S2.")
    required_margin_db: Decibels | None = setting("required_margin_db", _DETAILS)
    availability_percent: AvailabilityPercent | None = setting(
        "availability_percent", _DETAILS, "Plans allow for the weather of this share of a year."
    )
    up_frequency_ghz: FrequencyGhz | None = setting("up_frequency_ghz", _UPLINK)
    up_rate_mbps: RateMbps | None = setting("up_rate_mbps", _UPLINK)
    up_g_over_t_db: Decibels | None = setting("up_g_over_t_db", _UPLINK)
    up_required_ebn0_db: Decibels | None = setting("up_required_ebn0_db", _UPLINK)


class Dish(Frozen):
    """A gateway's antenna in one band."""

    dish_m: DishM | None = setting("dish_m", about="The diameter.")
    efficiency: Efficiency | None = setting("efficiency", about="Of the aperture, up to 1.")
    rx_gain_dbi: Decibels | None = setting(
        "rx_gain_dbi", about="In place of a dish, as for a Yagi."
    )
    g_over_t_db: Decibels | None = setting(
        "g_over_t_db", about="Under a clear sky, in place of the dish's gain."
    )
    noise_temperature_k: NoiseK | None = setting(
        "noise_temperature_k", about="Of the system, under a clear sky."
    )
    up_eirp_dbw: Decibels | None = setting("up_eirp_dbw")
    polarisation: Polarisation | None = setting(
        "polarisation", _DETAILS, choices=_POLARISATIONS, otherwise="the satellite's"
    )
    rx_line_loss_db: LossDb | None = setting("rx_line_loss_db", _DETAILS)
    pointing_loss_db: LossDb | None = setting("pointing_loss_db", _DETAILS)


def stated(model: Frozen | None) -> dict[str, Any]:
    return {name: value for name, value in model or () if value is not None}


USUAL_GHZ = {"vhf": 0.145, "uhf": 0.437, "l": 1.7, "s": 2.25, "c": 5.0, "x": 8.2, "ku": 12.0}
USUAL_GHZ |= {"k": 20.0, "ka": 26.0, "q": 40.0, "v": 50.0, "e": 75.0}
_BAND_FROM_GHZ = {"VHF": 0, "UHF": 0.3, "L": 1, "S": 2, "C": 4, "X": 7, "Ku": 10, "Ka": 17}
_BAND_FROM_GHZ |= {"V": 37, "E": 60}


def band_at(frequency_ghz: float) -> str:
    """Return the letter of a frequency's band, where Ka begins with its downlinks at 17 GHz."""
    return [*_BAND_FROM_GHZ][bisect_right([*_BAND_FROM_GHZ.values()], frequency_ghz) - 1]
