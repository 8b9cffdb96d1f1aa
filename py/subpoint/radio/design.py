"""One link from all that states its numbers: a call, the scene and conventional values."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, Literal

from subpoint.core.errors import InputError
from subpoint.radio.atmosphere import Atmosphere
from subpoint.radio.climate import CLIMATE_FIELDS, reference_air
from subpoint.radio.examples import usual_settings
from subpoint.radio.hardware import SETTINGS, Dish
from subpoint.radio.link import (
    HEMISPHERE_DBI,
    Link,
    gain_and_diameter,
    nadir_pattern,
)
from subpoint.radio.rain import HIGHEST_GHZ, LOWEST_GHZ, Rain

Origin = Literal["given", "satellite", "gateway", "example", "usual"]
Layer = tuple[Origin, Mapping[str, Any]]
LinkPart = Literal[
    "frequency", "transmitter", "pointing", "rate", "antenna", "uplink", "rain height", "climate"
]

# A setting, those that it replaces, and those that replace it from a higher layer.
_ALTERNATIVES = (
    ("tx_gain_pattern", ("tx_gain_dbi",), ("tx_gain_dbi", "eirp_dbw")),
    ("eirp_dbw", ("power_dbw", "tx_line_loss_db"), ("power_dbw", "tx_gain_dbi")),
    ("g_over_t_db", ("rx_gain_dbi",), ("rx_gain_dbi", "dish_m")),
    ("rx_gain_dbi", (), ("dish_m",)),
    ("dish_m", (), ("rx_gain_dbi", "g_over_t_db")),
    ("symbol_rate_mbaud", ("rate_mbps", "required_ebn0_db"), ("rate_mbps",)),
    ("up_eirp_dbw", ("up_power_dbw", "up_tx_gain_dbi"), ("up_power_dbw", "up_tx_gain_dbi")),
    ("up_g_over_t_db", ("up_rx_gain_dbi",), ("up_rx_gain_dbi",)),
)
_LINK_FIELDS = {attribute.name for attribute in fields(Link)}
_SHARED_WITH_THE_UPLINK = {n for n in _LINK_FIELDS if n.endswith(("_loss_db", "margin_db"))}
_WEATHER = {"cloud": "cloud_liquid_kg_m2", "scintillation": "wet_refractivity_n"}


class IncompleteLinkError(InputError):
    """An error that is raised when nothing states a part that decides the link."""

    def __init__(self, part: LinkPart) -> None:
        super().__init__(f"The link's {part} is not stated.")
        self.part = part


@dataclass(frozen=True)
class LinkDesign:
    downlink: Link
    uplink: Link | None
    """The uplink is None unless both of its ends are described."""
    sky: Atmosphere
    inputs: tuple[tuple[str, Any, Origin], ...]
    """These are the settings in use, each with its value and origin, in the order of `SETTINGS`."""

    @property
    def links(self) -> tuple[Link, ...]:
        """The downlink, and then the uplink if there is one."""
        return (self.downlink, self.uplink) if self.uplink else (self.downlink,)

    def origin_of(self, name: str) -> Origin | None:
        return next((origin for own, _, origin in self.inputs if own == name), None)

    @property
    def has_climate(self) -> bool:
        return all(self.origin_of(name) not in (None, "usual") for name in CLIMATE_FIELDS)

    @property
    def is_clear_sky(self) -> bool:
        return self.sky.zenith_db is None and not self.origin_of("availability_percent")

    @property
    def weather(self) -> str:
        """The sky that the budget is for, in the words of a headline."""
        if self.is_clear_sky:
            return "under a clear sky"
        percent = f"{round(100 - self.sky.rain.exceeded_percent, 9):g}%"
        rain = f"the rain that is not exceeded for {percent} of a year"
        if self.sky.zenith_db is not None:
            stated = f"with a stated loss of {self.sky.zenith_db:g} dB at the zenith"
            return f"{stated} and {rain}" if self.sky.rain.rate_mm_h else stated
        if not LOWEST_GHZ <= self.downlink.frequency_ghz <= HIGHEST_GHZ:
            return "without rain or scintillation"
        unknown = [part for part, name in _WEATHER.items() if not self.origin_of(name)]
        if self.has_climate:
            return f"at {percent} availability"
        return f"in {rain}" + (f", without {' or '.join(unknown)}" if unknown else "")


class _Settings:
    """The settings in use, each with the rank of the first layer that states it."""

    def __init__(self, layers: Sequence[Layer]) -> None:
        self._layers = layers
        stated = {name: at for at, (_, own) in reversed([*enumerate(layers)]) for name in own}
        self.rank = dict(stated)
        for name, replaced, rivals in _ALTERNATIVES:
            if name in self and any(stated.get(rival, math.inf) < stated[name] for rival in rivals):
                self.drop(name)
            elif name in self:
                self.drop(*replaced)

    def __contains__(self, name: str) -> bool:
        return name in self.rank

    def __getitem__(self, name: str) -> Any:
        return self._layers[self.rank[name]][1][name]

    def get(self, name: str, default: Any = None) -> Any:
        return default if self.origin(name) is None else self[name]

    def origin(self, name: str) -> Origin | None:
        return self._layers[self.rank[name]][0] if name in self else None

    def drop(self, *names: str) -> None:
        for name in names:
            self.rank.pop(name, None)

    def require(self, part: LinkPart, *alternatives: str) -> None:
        if not any(name in self for name in alternatives):
            raise IncompleteLinkError(part)


def design_link(layers: Sequence[Layer], lat_deg: float, height_km: float) -> LinkDesign:
    """Return the link in which the first layer that states a setting decides it.

    Conventional values fill in the losses, the margins and the noise, and nothing else.
    """
    stated = _Settings(layers)
    stated.require("frequency", "frequency_ghz")
    usual = usual_settings(stated["frequency_ghz"]) | reference_air(height_km)
    settings = _Settings([*layers, ("usual", usual)])
    line_loss_db = next(
        (own["tx_line_loss_db"] for _, own in layers if "tx_line_loss_db" in own),
        usual["tx_line_loss_db"],
    )
    sent = _transmitter(settings)
    settings.require("antenna", "dish_m", "rx_gain_dbi", "g_over_t_db")
    dish = {name: settings[name] for name in Dish.model_fields if name in settings}
    gain_dbi, dish_m = gain_and_diameter(dish, settings["frequency_ghz"])
    values = {name: settings[name] for name in _LINK_FIELDS if name in settings}
    values |= sent | {"rx_gain_dbi": gain_dbi}
    downlink = Link(**values)
    uplink = _uplink(settings, line_loss_db)
    sky = _sky(settings, lat_deg, height_km, dish_m * math.sqrt(settings["efficiency"]))
    inputs = tuple((n, settings[n], origin) for n in SETTINGS if (origin := settings.origin(n)))
    return LinkDesign(downlink, uplink, sky, inputs)


def _transmitter(settings: _Settings) -> dict[str, Any]:
    """Check the satellite's side, and return its peak gain and pattern where it has them."""
    settings.require("transmitter", "eirp_dbw", "power_dbw")
    settings.require("transmitter", "eirp_dbw", "tx_gain_dbi", "tx_gain_pattern")
    settings.require("rate", "rate_mbps", "symbol_rate_mbaud")
    if "symbol_rate_mbaud" not in settings:
        settings.drop("modem_loss_db")
    rank = settings.rank
    if "tx_gain_pattern" in settings:
        peak = {"tx_gain_dbi": max(gain for _, gain in settings["tx_gain_pattern"])}
        is_said = rank.get("tx_pointing", math.inf) <= rank["tx_gain_pattern"]
        if is_said and settings["tx_pointing"] == "steered":
            return peak | {"tx_gain_pattern": ()}
        settings.drop("tx_pointing")
        return peak
    if "eirp_dbw" in settings and not (
        rank.get("tx_pointing", math.inf) <= rank["eirp_dbw"] and settings["tx_pointing"] == "nadir"
    ):
        settings.drop("tx_gain_dbi", "tx_pointing")
        return {"tx_gain_dbi": math.nan}
    # The width of a fixed beam follows from its gain, so an EIRP alone does not describe one.
    settings.require("transmitter", "tx_gain_dbi")
    if settings["tx_gain_dbi"] <= HEMISPHERE_DBI:
        settings.drop("tx_pointing")
        return {}
    if settings.origin("tx_pointing") == "example" != settings.origin("tx_gain_dbi"):
        settings.drop("tx_pointing")
    settings.require("pointing", "tx_pointing")
    is_fixed = settings["tx_pointing"] == "nadir"
    return {"tx_gain_pattern": nadir_pattern(settings["tx_gain_dbi"])} if is_fixed else {}


def _uplink(settings: _Settings, line_loss_db: float) -> Link | None:
    """Return the uplink. There is none to a satellite, or from a station, that describes none."""
    own = [name for name in settings.rank if name.startswith("up_")]
    sends = "up_eirp_dbw" in own or {"up_power_dbw", "up_tx_gain_dbi"} <= {*own}
    listens = "up_g_over_t_db" in own or "up_rx_gain_dbi" in own
    if sends and listens and {"up_frequency_ghz", "up_rate_mbps"} <= {*own}:
        values = {name: settings[name] for name in _SHARED_WITH_THE_UPLINK if name in settings}
        values |= {name.removeprefix("up_"): settings[name] for name in own}
        values["tx_line_loss_db"] = line_loss_db
        return Link(**values, is_down=False)
    if (sends and listens) or any(settings.origin(name) == "given" for name in own):
        raise IncompleteLinkError("uplink")
    settings.drop(*own)
    return None


def _sky(settings: _Settings, lat_deg: float, height_km: float, dish_m: float) -> Atmosphere:
    """Return the sky with as much weather as is stated. With no rain stated, it is clear."""
    air = {name: settings[name] for name in reference_air(height_km)}
    zenith_db = settings.get("atmospheric_loss_db")
    if zenith_db is not None:
        # The stated loss is the whole atmosphere, but for any rain that the same call gives.
        settings.drop(*air, *_WEATHER.values())
        if settings.origin("rain_rate_mm_h") != "given":
            settings.drop("rain_rate_mm_h")
    elif "rain_rate_mm_h" not in settings:
        is_asked_for = settings.origin("availability_percent") != "usual"
        if is_asked_for and settings["frequency_ghz"] >= LOWEST_GHZ:
            raise IncompleteLinkError("climate")
        settings.drop(*_WEATHER.values())
    rate_mm_h = settings.get("rain_rate_mm_h", 0)
    if rate_mm_h:
        settings.require("rain height", "rain_height_km")
    depth_km = settings["rain_height_km"] - height_km if rate_mm_h else 0
    exceeded_percent = round(100 - settings["availability_percent"], 9)
    rain = Rain(rate_mm_h, depth_km, lat_deg, exceeded_percent, settings["tilt_deg"])
    weather = {name: settings.get(name, 0) for name in _WEATHER.values()}
    if not (rate_mm_h or any(name in settings for name in weather)):
        settings.drop("availability_percent", "tilt_deg", "rain_rate_mm_h", "rain_height_km")
    # An endless dish averages all scintillation out.
    dish_m = dish_m if "wet_refractivity_n" in settings else math.inf
    return Atmosphere(
        rain, height_km, effective_dish_m=dish_m, zenith_db=zenith_db, **air, **weather
    )
