"""Changes to radios, antennas and climates. A value of None takes a setting away."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from subpoint.core.errors import InputError
from subpoint.core.values import Frozen, validated
from subpoint.core.wording import counted, shortened
from subpoint.radio.climate import Climate
from subpoint.radio.climate_maps import mapped_climates
from subpoint.radio.examples import EXAMPLES, ExampleName
from subpoint.radio.hardware import SETTINGS, USUAL_GHZ, Dish, Transceiver, stated
from subpoint.scene.gateway import AntennaBand, Gateway, sites_of
from subpoint.scene.profile import Profile, Radio, band_key

# Stating one side takes the other away.
_EITHER = (
    ({"rate_mbps"}, {"symbol_rate_mbaud"}),
    ({"eirp_dbw"}, {"power_dbw"}),
    ({"tx_gain_dbi"}, {"tx_gain_pattern"}),
)
# A new value of the first puts an end to the old values of the others, which would override it.
_OUTDATES = {
    "tx_gain_dbi": ("eirp_dbw",),
    "eirp_dbw": ("tx_gain_pattern", "tx_pointing"),
    "tx_gain_pattern": ("tx_pointing",),
    "dish_m": ("g_over_t_db", "rx_gain_dbi"),
    "rx_gain_dbi": ("g_over_t_db", "dish_m"),
}
# The settings that each describe one part, so that an example gives all of them or none.
_PARTS = (
    {"rate_mbps", "symbol_rate_mbaud"},
    {"tx_gain_dbi", "tx_gain_pattern", "tx_pointing"},
    {"dish_m", "rx_gain_dbi", "g_over_t_db"},
)
_MOST_OFF_BAND = 2
_ONE_CLIMATE_KM = 100


def _changed(old: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """Apply changes to some settings, and drop the old ones that the changes replace."""
    given, gone = {name for name, value in changes.items() if value is not None}, set[str]()
    for first, second in _EITHER:
        if given & first and given & second:
            labels = " or ".join(SETTINGS[name][0] for name in (*first, *second))
            raise InputError(f"Give one of these, and not both: {labels}.")
        gone |= second if given & first else first if given & second else set()
    gone |= {old for name in given for old in _OUTDATES.get(name, ())}
    return {name: value for name, value in old.items() if name not in gone} | dict(changes)


def _filled(
    settings: dict[str, Any], example: ExampleName | None, model: type[Frozen]
) -> dict[str, Any]:
    """Return the settings with the example's values for each part that they leave open."""
    own = {name for name, value in settings.items() if value is not None}
    taken = {name for part in _PARTS if own & part for name in part}
    taken |= {"power_dbw", "tx_gain_dbi", "tx_pointing"} if "eirp_dbw" in own else set()
    values = EXAMPLES[example] if example else {}
    left_open = model.model_fields.keys() - own - taken
    return settings | {name: value for name, value in values.items() if name in left_open}


def with_radio(
    profile: Profile,
    band: str,
    changes: Mapping[str, Any] | None,
    example: ExampleName | None = None,
) -> Profile:
    """Return the profile with one band's radio changed, or removed if `changes` is None.

    A radio that had a fixed rate keeps it.
    """
    key = band_key(band)
    radios = {band_key(radio.band): radio for radio in profile.radios}
    if changes is None:
        return profile.replace(radios=[radio for own, radio in radios.items() if own != key])
    old = radios.get(key) or Radio(band=band)
    settings = _changed(stated(old.hardware) or {"rate_mbps": old.rate_mbps}, changes)
    hardware = validated(Transceiver, _filled(settings, example, Transceiver))
    ratio = (hardware.frequency_ghz or USUAL_GHZ[key]) / USUAL_GHZ[key]
    if not 1 / _MOST_OFF_BAND < ratio < _MOST_OFF_BAND:
        raise InputError(
            f"frequency_ghz: {hardware.frequency_ghz:g} GHz is not in the {band} band, which lies "
            f"near {USUAL_GHZ[key]:g} GHz."
        )
    radios[key] = old.replace(rate_mbps=None, hardware=hardware)
    return profile.replace(radios=list(radios.values()))


def with_dish(
    gateway: Gateway,
    band: str,
    antenna: int | None,
    changes: Mapping[str, Any] | None,
    example: ExampleName | None = None,
) -> Gateway:
    """Return the gateway with one band's dish changed, on one antenna or else on all.

    If `changes` is None, the band is removed.
    """
    if antenna and antenna > gateway.antennas:
        raise InputError(
            f"antenna: {shortened(gateway.name)} has {counted(gateway.antennas, 'antenna')}."
        )
    key, bands = band_key(band), list(gateway.bands)
    dishes = {(band_key(dish.band), dish.antenna): dish for dish in gateway.dishes}
    if changes is None:
        described_on = {number for described, number in dishes if described == key}
        is_listed = any(band_key(listed.name) == key for listed in bands)
        is_on_all = None in described_on or (is_listed and not described_on)
        if antenna and antenna not in described_on and is_on_all:
            raise InputError(
                f"The {band} band of {shortened(gateway.name)} is described for all of its "
                "antennas. Remove it from all, and describe it for those that have it."
            )
        dishes = {
            at: dish for at, dish in dishes.items() if at[0] != key or antenna not in (None, at[1])
        }
        # A band that is listed and not described works on every antenna.
        if all(described != key for described, _ in dishes):
            bands = [listed for listed in gateway.bands if band_key(listed.name) != key]
    else:
        old = dishes.get((key, antenna))
        dish = validated(Dish, _filled(_changed(stated(old and old.dish), changes), example, Dish))
        dishes[key, antenna] = AntennaBand(band=band, antenna=antenna, dish=dish)
    return gateway.replace(bands=bands, dishes=list(dishes.values()))


def with_climate(gateway: Gateway, changes: Mapping[str, Any]) -> Gateway:
    climate = validated(Climate, stated(gateway.climate) | dict(changes))
    return gateway.replace(climate=climate if stated(climate) else None)


def with_mapped_climates(gateways: Sequence[Gateway], maps: Mapping[str, bytes]) -> list[Gateway]:
    """Return the gateways with the ITU's values for all that their climates leave out."""
    places = [(gateway.lat_deg, gateway.lon_deg, gateway.height_m / 1000) for gateway in gateways]
    lat_deg, lon_deg, height_km = np.array(places).reshape(-1, 3).T
    mapped = mapped_climates(maps, lat_deg, lon_deg, height_km)
    return [
        with_climate(g, own | stated(g.climate)) for g, own in zip(gateways, mapped, strict=True)
    ]


def has_left_its_climate(before: Gateway, after: Gateway) -> bool:
    """Return whether a gateway has moved by more than a cell of the ITU's climate maps."""
    start_km, end_km = sites_of([before, after]).ecef_km
    return math.dist(start_km, end_km) > _ONE_CLIMATE_KM
