"""The arguments that override a link's hardware and climate. Each is otherwise the scene's."""

from typing import Any

from subpoint.core.values import Frozen
from subpoint.radio.examples import ExampleName
from subpoint.radio.hardware import (
    SETTINGS,
    AvailabilityPercent,
    Decibels,
    DishM,
    Efficiency,
    FrequencyGhz,
    LossDb,
    NoiseK,
    PowerW,
    RateMbps,
    TxPointing,
    example_setting,
    pointing_setting,
    setting,
    watts_setting,
    with_power_in_dbw,
)

_RADIO, _ANTENNA = "In place of the satellite's radio", "In place of the gateway's antenna"
_WEATHER, _LOSSES, _UPLINK = "In place of the gateway's climate", "Losses and margins", "Uplink"


class Downlink(Frozen):
    frequency_ghz: FrequencyGhz | None = setting(
        "frequency_ghz", about="Of the downlink.", otherwise="the scene's"
    )
    availability_percent: AvailabilityPercent | None = setting(
        "availability_percent", otherwise="the radio's, or 99.9 where there is a climate"
    )
    example: ExampleName | None = example_setting(
        "Hardware for what nothing states.", "More options"
    )
    rate_mbps: RateMbps | None = setting("rate_mbps", _RADIO)
    symbol_rate_mbaud: RateMbps | None = setting("symbol_rate_mbaud", _RADIO, "For DVB-S2.")
    power_dbw: Decibels | None = setting("power_dbw", _RADIO)
    power_w: PowerW | None = watts_setting("Power in watts")
    tx_gain_dbi: Decibels | None = setting("tx_gain_dbi", _RADIO)
    tx_pointing: TxPointing | None = pointing_setting(_RADIO)
    eirp_dbw: Decibels | None = setting(
        "eirp_dbw", _RADIO, "In place of power, gain and line loss. It is held towards the site."
    )
    dish_m: DishM | None = setting("dish_m", _ANTENNA)
    efficiency: Efficiency | None = setting("efficiency", _ANTENNA)
    rx_gain_dbi: Decibels | None = setting("rx_gain_dbi", _ANTENNA)
    g_over_t_db: Decibels | None = setting("g_over_t_db", _ANTENNA, "In place of rx_gain_dbi.")
    noise_temperature_k: NoiseK | None = setting(
        "noise_temperature_k", _ANTENNA, "Of the system, under a clear sky."
    )
    rain_rate_mm_h: float | None = setting(
        "rain_rate_mm_h", _WEATHER, "Exceeded 0.01% of a year.", ge=0, le=300
    )
    rain_height_km: float | None = setting(
        "rain_height_km", _WEATHER, "Above sea level.", ge=0, le=10
    )
    tilt_deg: float | None = setting(
        "tilt_deg", _WEATHER, "0 horizontal, 45 circular, 90 vertical.", ge=0, le=90
    )
    atmospheric_loss_db: LossDb | None = setting(
        "atmospheric_loss_db",
        _WEATHER,
        "At the zenith. It takes the place of the climate, and of nothing else.",
    )
    required_ebn0_db: Decibels | None = setting("required_ebn0_db", _LOSSES)
    required_margin_db: Decibels | None = setting(
        "required_margin_db", _LOSSES, "For the link to count as closed."
    )
    modem_loss_db: LossDb | None = setting("modem_loss_db", _LOSSES)
    tx_line_loss_db: LossDb | None = setting("tx_line_loss_db", _LOSSES)
    rx_line_loss_db: LossDb | None = setting("rx_line_loss_db", _LOSSES)
    pointing_loss_db: LossDb | None = setting("pointing_loss_db", _LOSSES)
    polarisation_loss_db: LossDb | None = setting("polarisation_loss_db", _LOSSES)
    other_loss_db: LossDb | None = setting("other_loss_db", _LOSSES)

    @property
    def overrides(self) -> dict[str, Any]:
        names = {*SETTINGS, "power_w", "up_power_w", "example"}
        return with_power_in_dbw(self.model_dump(include=names, exclude_none=True))


class Uplink(Frozen):
    up_frequency_ghz: FrequencyGhz | None = setting("up_frequency_ghz", _UPLINK)
    up_rate_mbps: RateMbps | None = setting("up_rate_mbps", _UPLINK)
    up_power_dbw: Decibels | None = setting("up_power_dbw", _UPLINK)
    up_power_w: PowerW | None = watts_setting("Uplink power in watts")
    up_tx_gain_dbi: Decibels | None = setting("up_tx_gain_dbi", _UPLINK)
    up_rx_gain_dbi: Decibels | None = setting("up_rx_gain_dbi", _UPLINK)
    up_noise_temperature_k: NoiseK | None = setting("up_noise_temperature_k", _UPLINK)
    up_required_ebn0_db: Decibels | None = setting("up_required_ebn0_db", _UPLINK)
    up_eirp_dbw: Decibels | None = setting("up_eirp_dbw", _UPLINK)
    up_g_over_t_db: Decibels | None = setting("up_g_over_t_db", _UPLINK)
