"""The links that a satellite and an antenna have in common. Every analysis takes them from here."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from subpoint.core.constants import Floats
from subpoint.core.intervals import Interval, is_within
from subpoint.radio.design import IncompleteLinkError, Layer, LinkDesign, LinkPart, design_link
from subpoint.radio.examples import EXAMPLES
from subpoint.radio.hardware import USUAL_GHZ, band_at, stated
from subpoint.radio.link import Link
from subpoint.scene.gateway import Band, Gateway
from subpoint.scene.mutations import RainFade, ReducedCapacity
from subpoint.scene.profile import Radio, band_key
from subpoint.scene.system import System

ANY_BAND = "any"

_TILT_DEG = {"horizontal": 0, "vertical": 90}
_LINEAR_TO_CIRCULAR_DB = 3
_CROSS_POLAR_DB = 20
_RECEIVING = {"dish_m", "rx_gain_dbi", "g_over_t_db"}
_ASK_FOR_A_BUDGET = {
    *("power_dbw", "tx_gain_dbi", "tx_gain_pattern", "eirp_dbw", "symbol_rate_mbaud"),
    *("up_g_over_t_db", "example"),
}


class BandLink(NamedTuple):
    band: str
    rate_mbps: float | None
    """This is the highest rate if the link has a budget, and None if the rate is not known."""
    budget_s: int
    """The time for which the radio may transmit in one orbit, or 0 for no limit."""
    design: LinkDesign | None = None
    """Without a design, the rate holds through every pass."""
    gateway: str = ""
    """A link with a budget holds at this gateway alone."""


class Pairing(NamedTuple):
    """A radio and an antenna's band that can work together.

    A side with no band takes the other's.
    """

    radio: Radio | None
    band: Band | None
    dish: Mapping[str, Any] | None
    """The stated settings of the antenna in this band, if it is described."""
    gateway: Gateway
    name: str

    @property
    def has_budget(self) -> bool:
        """Whether the radio states more than a frequency and a rate."""
        return not _ASK_FOR_A_BUDGET.isdisjoint(stated(self.radio and self.radio.hardware))

    @property
    def stated_ghz(self) -> float | None:
        return self.radio.hardware.frequency_ghz if self.radio and self.radio.hardware else None

    @property
    def frequency_ghz(self) -> float | None:
        """The radio's own frequency, or else the usual one of the band."""
        return self.stated_ghz or USUAL_GHZ.get(band_key(self.name))

    @property
    def fixed_mbps(self) -> float | None:
        """The lower of the rates that the two ends state, or None if there is no radio."""
        if not self.radio:
            return None
        own = self.radio.hardware or self.radio
        return min(
            filter(None, (own.rate_mbps, self.band.rate_mbps if self.band else None)), default=None
        )

    def link(self, given: Mapping[str, Any], needs_rate: bool = False) -> BandLink:
        """Return the link. Unless its rate is needed, one of unknown rate is of use too."""
        budget_s = round(60 * (self.radio.transmit_min_per_orbit or 0)) if self.radio else 0
        if not self.has_budget and _ASK_FOR_A_BUDGET.isdisjoint(given):
            rate_mbps = given.get("rate_mbps", self.fixed_mbps)
            if needs_rate and not rate_mbps:
                raise UndescribedLinkError("rate", self)
            return BandLink(self.name, rate_mbps, budget_s)
        has_antenna = self.dish is not None or given.keys() & {*_RECEIVING, "example"}
        if not (has_antenna or needs_rate):
            return BandLink(self.name, None, budget_s)
        design = self.design(given)
        top_mbps = float(design.downlink.modes.rate_mbps[-1])
        return BandLink(self.name, top_mbps, budget_s, design, self.gateway.id)

    def design(self, given: Mapping[str, Any]) -> LinkDesign:
        """Return the link with its budget. `given` may name an `example` for what is not stated."""
        gateway, band = self.gateway, self.band
        aboard, ground = stated(self.radio and self.radio.hardware), dict(self.dish or {})
        sent, received = aboard.pop("polarisation", None), ground.pop("polarisation", None)
        if sent in _TILT_DEG:
            aboard["tilt_deg"] = _TILT_DEG[sent]
        if sent and received and sent != received:
            is_crossed = (sent in _TILT_DEG) == (received in _TILT_DEG)
            loss_db = _CROSS_POLAR_DB if is_crossed else _LINEAR_TO_CIRCULAR_DB
            ground["polarisation_loss_db"] = loss_db
        if not self.has_budget and self.fixed_mbps:
            aboard["rate_mbps"] = self.fixed_mbps
        elif band and band.rate_mbps and "rate_mbps" not in given:
            ground["most_mbps"] = band.rate_mbps
        example = EXAMPLES[given["example"]] if "example" in given else {}
        if up_ghz := {**example, **aboard, **given}.get("up_frequency_ghz"):
            for dish in gateway.dishes:
                is_in_band = band_key(dish.band) == band_key(band_at(up_ghz))
                if is_in_band and dish.dish.up_eirp_dbw is not None:
                    ground.setdefault("up_eirp_dbw", dish.dish.up_eirp_dbw)
        layers: list[Layer] = [
            ("given", given),
            ("satellite", aboard),
            ("gateway", ground | stated(gateway.climate)),
            ("example", example),
            ("usual", {"frequency_ghz": self.frequency_ghz} if self.frequency_ghz else {}),
        ]
        try:
            return design_link(layers, gateway.lat_deg, gateway.height_m / 1000)
        except IncompleteLinkError as error:
            raise UndescribedLinkError(error.part, self) from None


class UndescribedLinkError(IncompleteLinkError):
    """A pairing lacks a part of its link, which `link_questions.py` then asks the user for."""

    def __init__(self, part: LinkPart, pairing: Pairing) -> None:
        super().__init__(part)
        self.pairing = pairing


def asked_ghz(given: Mapping[str, Any]) -> float | None:
    """Return the frequency by which a call chooses its band: its own, or its example's."""
    example = EXAMPLES[given["example"]] if "example" in given else {}
    return {**example, **given}.get("frequency_ghz")


def dishes_of(gateway: Gateway, antenna: int) -> dict[str, dict[str, Any]]:
    """Return an antenna's settings by band, with its own laid over those of the whole gateway."""
    found: dict[str, dict[str, Any]] = {}
    for dish in sorted(gateway.dishes, key=lambda antenna_band: antenna_band.antenna or 0):
        if dish.antenna in (None, antenna):
            settings, own = found.setdefault(band_key(dish.band), {}), stated(dish.dish)
            for name in _RECEIVING if own.keys() & _RECEIVING else ():
                settings.pop(name, None)
            settings.update(own)
    return found


def unlike_antennas(gateway: Gateway) -> list[list[int]]:
    """Group a gateway's antennas by their hardware."""
    groups: dict[object, list[int]] = {}
    for antenna in range(1, max(gateway.antennas, 1) + 1):
        own = tuple((dish.band, dish.dish) for dish in gateway.dishes if dish.antenna == antenna)
        groups.setdefault(own, []).append(antenna)
    return list(groups.values())


def pairings(
    radios: Sequence[Radio], gateway: Gateway, antenna: int, frequency_ghz: float | None = None
) -> list[Pairing]:
    """List the ways in which these radios can work with one antenna.

    A band that is described for some antennas exists on those alone. With a frequency, only the
    pairings in its band are listed, or one without a radio if the satellite has none there.
    """
    dishes, listed = dishes_of(gateway, antenna), {band_key(b.name): b for b in gateway.bands}
    described = {band_key(dish.band): dish.band for dish in gateway.dishes}
    names = {key: band.name for key, band in listed.items() if key not in described}
    names |= {key: described[key] for key in dishes}
    if radios:
        takes_any = not (listed or described)
        shared = [
            (r, band_key(r.band), r.band) for r in radios if takes_any or band_key(r.band) in names
        ]
        found = [Pairing(r, listed.get(key), dishes.get(key), gateway, n) for r, key, n in shared]
    else:
        names = names if listed or described else {"": ANY_BAND}
        found = [Pairing(None, listed.get(k), dishes.get(k), gateway, n) for k, n in names.items()]
    if frequency_ghz is None:
        return found
    wanted = band_at(frequency_ghz)
    found = [
        pairing for pairing in found if band_at(pairing.frequency_ghz or frequency_ghz) == wanted
    ]
    if found or any(band_key(radio.band) == band_key(wanted) for radio in radios):
        return found
    return [Pairing(None, None, dishes.get(band_key(wanted)), gateway, ANY_BAND)]


def links_between(
    radios: Sequence[Radio],
    gateway: Gateway,
    antenna: int,
    given: Mapping[str, Any],
    needs_rates: bool = False,
) -> list[BandLink]:
    """Return the links, fastest first.

    A slower link serves where a faster runs out of time, or does not close. Of links whose rates
    are not known, the one in the highest band comes first.
    """
    found = pairings(radios, gateway, antenna, asked_ghz(given))
    if radios and given.keys().isdisjoint({*_ASK_FOR_A_BUDGET, "rate_mbps"}):
        # A frequency alone chooses among the satellite's radios, and stands in for none.
        found = [pairing for pairing in found if pairing.radio]
    ranked = sorted(
        ((pairing.link(given, needs_rates), pairing) for pairing in found),
        key=lambda both: (
            -(both[0].rate_mbps or 0),
            both[0].budget_s,
            0 if both[0].rate_mbps else -(both[1].frequency_ghz or 0),
        ),
    )
    links = [link for link, _ in ranked]
    sure = (n for n, link in enumerate(links) if not (link.budget_s or link.design))
    return links[: next(sure, len(links)) + 1]


class Conditions(NamedTuple):
    """The effect of the what-ifs on a gateway's links during one interval."""

    interval: Interval
    rate_share: float
    fades: tuple[RainFade, ...]

    @property
    def fixed_rate_share(self) -> float:
        """The share of its rate that a link without a budget keeps."""
        return self.rate_share * math.prod(fade.rate_percent / 100 for fade in self.fades)

    def fade_db(self, design: LinkDesign, link: Link, elevation_deg: Floats) -> Floats:
        """Return how far the fades take C/N0 below the weather that the budget allows for."""
        sky = design.sky
        if not self.fades:
            return np.zeros(len(elevation_deg))
        skies = [sky, sky.clear()]
        for rain in (fade.rain for fade in self.fades if fade.rain):
            wet = replace(
                sky.rain, rate_mm_h=rain.rate_mm_h, depth_km=rain.height_km - sky.height_km
            )
            skies.append(replace(sky, rain=wet).exceeded_for(rain.exceeded_percent))
        allowed_db, *others_db = (
            link.reception_db(sky.losses(link.frequency_ghz, elevation_deg)) for sky in skies
        )
        stated_db = sum(fade.fade_db or 0 for fade in self.fades if not fade.rain)
        beyond_db: Floats = np.maximum(allowed_db - np.min(others_db, axis=0) + stated_db, 0)
        return beyond_db


def conditions_at(system: System, gateway_id: str) -> Iterator[Conditions]:
    """Yield a gateway's conditions in order, so that together they cover all time."""
    cuts = [m for m in system.mutations_at(gateway_id) if isinstance(m, ReducedCapacity | RainFade)]
    for piece in pairwise(sorted({-math.inf, math.inf, *(s for m in cuts for s in m.interval)})):
        now = [cut for cut in cuts if is_within([cut.interval], piece[0])]
        fades = tuple(m for m in now if isinstance(m, RainFade) and m.fade_db is not None)
        share = math.prod(mutation.rate_percent / 100 for mutation in now if mutation not in fades)
        yield Conditions(piece, share, fades)
