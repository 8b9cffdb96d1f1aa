"""A rain fade as a what-if."""

from dataclasses import replace
from functools import partial

import numpy as np

from subpoint.analysis.link.remarks import refuse_rain_out_of_range
from subpoint.core.arguments import argument
from subpoint.core.errors import InputError, MissingInputError, Offer
from subpoint.core.wording import shortened
from subpoint.radio.examples import EXAMPLES, example_for
from subpoint.radio.hardware import (
    SETTINGS,
    AvailabilityPercent,
    FrequencyGhz,
    LossDb,
    NoiseK,
    setting,
    stated,
)
from subpoint.scene.gateway import Gateway
from subpoint.scene.link_questions import climate_offers
from subpoint.scene.links import ANY_BAND, Pairing, pairings, unlike_antennas
from subpoint.scene.lookup import find_gateway
from subpoint.scene.mutations import Downpour, RainFade
from subpoint.scene.scene import Scene
from subpoint.tools.builtin.what_ifs import AtGateway, During, apply_mutation, what_if
from subpoint.tools.context import Context
from subpoint.tools.outcome import Outcome

_LEAST_RATE_PERCENT = 0.001
_MODEL, _FIXED = "Rain model", "For links with a fixed rate"


_of_a_fixed_rate = partial(argument, section=_FIXED)


class _Fade(AtGateway):
    fade_db: LossDb | None = argument(
        None, description="In place of a rain rate.", synonyms="fade, attenuation"
    )
    rain_rate_mm_h: float | None = setting(
        "rain_rate_mm_h", about="Exceeded 0.01% of a year.", ge=0, le=300, otherwise="the gateway's"
    )


class FadeDuring(During, _Fade):
    rain_height_km: float | None = setting(
        "rain_height_km", _MODEL, "Above sea level.", ge=0, le=10, otherwise="the gateway's"
    )
    availability_percent: AvailabilityPercent = argument(
        99.9, synonyms="availability", section=_MODEL
    )
    frequency_ghz: FrequencyGhz | None = setting("frequency_ghz", _FIXED, otherwise="the band's")
    elevation_deg: float = _of_a_fixed_rate(20, ge=0, le=90)
    tilt_deg: float = _of_a_fixed_rate(
        45, ge=0, le=90, description="0 horizontal, 45 circular, 90 vertical."
    )
    margin_db: LossDb = _of_a_fixed_rate(
        0, description="Absorbed before the rate drops.", synonyms="margin"
    )
    noise_temperature_k: NoiseK = _of_a_fixed_rate(250, "Noise temperature", "K", synonyms="noise")


def _pairings_at(scene: Scene, gateway: Gateway) -> list[Pairing]:
    """Pair every kind of radio in the scene with every kind of antenna at a gateway."""
    profiles = [
        constellation.profile for constellation in scene.constellations if constellation.enabled
    ]
    kinds = dict.fromkeys(p.radios for p in (*profiles, *(own.profile for own in scene.profiles)))
    antennas = [group[0] for group in unlike_antennas(gateway)]
    return [
        pairing for radios in kinds for n in antennas for pairing in pairings(radios, gateway, n)
    ]


def _fastest_ghz(links: list[Pairing]) -> float:
    """Return the frequency of the fastest link, and of one with a fixed rate if there is any."""
    known = [(p, ghz) for p in links if (ghz := p.frequency_ghz)]
    if not known:
        raise MissingInputError(
            "What frequency does the link use? Rain's fade depends on it. Give frequency_ghz.",
            [
                Offer(f"{ghz:g} GHz", "rain_fade", {"frequency_ghz": ghz})
                for ghz in (EXAMPLES[name]["frequency_ghz"] for name in ("S", "X", "Ka"))
            ],
        )
    return max(known, key=lambda k: (not k[0].has_budget, k[0].fixed_mbps or 0, k[1]))[1]


@what_if("Rain fade", listed_under="gateway_outage")
async def rain_fade(context: Context, args: FadeDuring) -> Outcome:
    """Weaken a gateway's links as rain would: by a fade in dB, or from the site's rain rate.

    Synonyms: rain, fade, storm, weather, attenuation, downpour, monsoon, snow, wet, shower,
        typhoon, hurricane
    Examples: A 6 dB rain fade at Singapore tonight
    """
    gateway = find_gateway(context.scene, args.gateway)
    climate, links = stated(gateway.climate), _pairings_at(context.scene, gateway)
    fade_db, basis, rain = args.fade_db, "", None
    rate_mm_h = args.rain_rate_mm_h or (climate.get("rain_rate_mm_h") if fade_db is None else None)
    if (fade_db is None) == (not rate_mm_h):
        raise InputError("Give either fade_db or rain_rate_mm_h.")
    if rate_mm_h:
        height_km = (
            climate.get("rain_height_km") if args.rain_height_km is None else args.rain_height_km
        )
        if height_km is None:
            raise MissingInputError(
                f"Rain at {shortened(gateway.name)} needs its rain height. Give rain_height_km, "
                "or fill its climate.",
                climate_offers([gateway]),
            )
        frequency_ghz = args.frequency_ghz or _fastest_ghz(links)
        given = {name: value for name, value in stated(args).items() if name in SETTINGS}
        given |= {"rain_rate_mm_h": rate_mm_h, "frequency_ghz": frequency_ghz, "rx_line_loss_db": 0}
        refuse_rain_out_of_range(given)
        # The fade is a difference between two skies, so the example's hardware drops out of it.
        given["example"] = example_for(frequency_ghz)
        pairing = Pairing(None, None, None, gateway, ANY_BAND)
        wet, dry = pairing.design(given), pairing.design(given | {"rain_rate_mm_h": 0})
        elevation_deg = np.array([args.elevation_deg])
        [dry_db] = dry.downlink.reception_db(dry.sky.losses(frequency_ghz, elevation_deg))
        [wet_db] = wet.downlink.reception_db(wet.sky.losses(frequency_ghz, elevation_deg))
        fade_db, percent = round(float(dry_db - wet_db), 2), wet.sky.rain.exceeded_percent
        rain = Downpour(rate_mm_h=rate_mm_h, height_km=height_km, exceeded_percent=percent)
        basis = (
            f"{rate_mm_h:g} mm/h, {frequency_ghz:g} GHz, {args.elevation_deg:g}°, "
            f"{args.availability_percent:g}% availability"
        )
    rate_percent = 100 * 10 ** (-max((fade_db or 0) - args.margin_db, 0) / 10)
    rate_percent = max(float(f"{rate_percent:.3g}"), _LEAST_RATE_PERCENT)
    met_budgets = any(link.has_budget for link in links)
    outcome = apply_mutation(
        context,
        RainFade,
        gateway=args.gateway,
        rate_percent=rate_percent,
        fade_db=fade_db,
        basis=basis,
        rain=rain,
        met_budgets=met_budgets,
        **args.window(context.clock),
    )
    lines = [
        "Links with a budget already allow for the weather of their availability, and lose only "
        f"what goes beyond it. Links with a fixed rate keep {rate_percent:g}%."
    ]
    return replace(outcome, lines=lines if met_budgets else [])
