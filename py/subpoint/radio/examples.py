"""The conventional values of a link, and the example hardware that a user may pick."""

from typing import Any, Literal

ExampleName = Literal["UHF", "S", "X", "Ka"]

USUAL_EFFICIENCY = 0.6

_USUAL = {
    "tx_line_loss_db": 1,
    "rx_line_loss_db": 0.5,
    "pointing_loss_db": 0.5,
    "polarisation_loss_db": 0.3,
    "other_loss_db": 0,
    "efficiency": USUAL_EFFICIENCY,
    "required_ebn0_db": 5.5,
    "modem_loss_db": 1,
    "required_margin_db": 3,
    "availability_percent": 99.9,
    "tilt_deg": 45,
    "up_noise_temperature_k": 600,
    "up_required_ebn0_db": 9.6,
}
_USUAL_BY_BAND: dict[ExampleName, dict[str, float]] = {
    # A linear antenna into a circular one, with an allowance for the ionosphere.
    "UHF": {
        "noise_temperature_k": 600,
        "required_ebn0_db": 9.6,
        "polarisation_loss_db": 3,
        "other_loss_db": 2,
    },
    "S": {"noise_temperature_k": 240},
    "X": {"noise_temperature_k": 150},
    "Ka": {"noise_temperature_k": 250},
}
_S_BAND_UPLINK = {
    "up_frequency_ghz": 2.05,
    "up_rate_mbps": 0.256,
    "up_eirp_dbw": 47,
    "up_g_over_t_db": -27.8,
}
_MAIN = ("frequency_ghz", "rate_mbps", "power_dbw", "tx_gain_dbi")


def _example(*main: float, **more: float) -> dict[str, Any]:
    return _S_BAND_UPLINK | dict(zip(_MAIN, main, strict=True)) | {"tx_pointing": "steered"} | more


EXAMPLES: dict[ExampleName, dict[str, Any]] = {
    # A dipole into a Yagi.
    "UHF": _example(
        *(0.437, 0.0096, 0.6, 2.2),
        rx_gain_dbi=19,
        up_frequency_ghz=0.435,
        up_rate_mbps=0.0096,
        up_eirp_dbw=32,
    ),
    "S": _example(2.25, 2, 3, 5, dish_m=3.7),
    "X": _example(8.2, 150, 3, 12, dish_m=5.4),
    "Ka": _example(26, 1200, 3, 28, dish_m=3.7),
}
"""No figure rests on one of these unless the user picks it."""


def example_for(frequency_ghz: float) -> ExampleName:
    """Return the name of the example whose band is nearest."""
    limits_ghz: dict[ExampleName, float] = {"UHF": 1, "S": 4, "X": 17}
    return next((name for name, limit in limits_ghz.items() if frequency_ghz < limit), "Ka")


def usual_settings(frequency_ghz: float) -> dict[str, float]:
    """Return the conventional losses, margins and noise at a frequency."""
    return _USUAL | _USUAL_BY_BAND[example_for(frequency_ghz)]
