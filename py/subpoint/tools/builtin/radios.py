"""Satellites' radios and gateways' antennas."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator

from subpoint.analysis.link.remarks import setting_text
from subpoint.core.arguments import Declared, argument
from subpoint.core.errors import Offer
from subpoint.core.values import Frozen, GatewayNames
from subpoint.core.wording import counted, listed
from subpoint.formats.sites.bands import usual_band
from subpoint.radio.examples import ExampleName
from subpoint.radio.hardware import (
    SETTINGS,
    Dish,
    PowerW,
    Transceiver,
    example_setting,
    stated,
    watts_setting,
    with_power_in_dbw,
)
from subpoint.scene.edits import replace_gateways
from subpoint.scene.gateway import AntennaCount, Gateway
from subpoint.scene.hardware_edits import with_dish, with_radio
from subpoint.scene.links import Pairing, dishes_of, pairings
from subpoint.scene.lookup import (
    find_gateway,
    find_gateways,
    find_profile,
)
from subpoint.scene.profile import Radio, band_key
from subpoint.scene.profile_edits import with_profiles
from subpoint.scene.scene import Scene
from subpoint.tools.builtin.planning.terms import OfGateways
from subpoint.tools.context import Context
from subpoint.tools.outcome import Outcome
from subpoint.tools.terms import ForSatellites
from subpoint.tools.tool import NoArguments, tool

GROUP = "Radios and antennas"

_BANDS = ("UHF", "S", "X", "Ka", "VHF", "L", "C", "Ku", "K", "Q", "V", "E")
_MOST_LINES = 60
_ANYWHERE = Gateway(name="Anywhere", lat_deg=0, lon_deg=0)

UsualBand = Annotated[
    Literal["UHF", "S", "X", "Ka", "VHF", "L", "C", "Ku", "K", "Q", "V", "E"],
    BeforeValidator(lambda typed: usual_band(str(typed))),
    Declared(names="band", choices={b: f"{b} band" + f", {b}" * (len(b) > 1) for b in _BANDS}),
]


def unset_argument(model: type[Frozen]) -> Any:
    """Return the declaration of the argument that lists which of a model's fields to empty."""
    names = list(model.model_fields)
    return argument(
        (),
        "Clear",
        description="Fields to empty.",
        choices={name: SETTINGS[name][0] for name in names},
        control="none",
        json_schema_extra={"items": {"type": "string", "enum": names}},
    )


def changes_of(args: Frozen, model: type[Frozen], unset: Sequence[str]) -> dict[str, Any]:
    """Return the settings of a model that a call gives, with None for those that it unsets."""
    given = with_power_in_dbw(stated(args))
    return {n: v for n, v in given.items() if n in model.model_fields} | dict.fromkeys(unset)


def settings_text(settings: Mapping[str, Any]) -> str:
    return ", ".join(setting_text(name, value) for name, value in settings.items())


def _radio_line(who: str, radio: Radio) -> str:
    """Describe a radio in a line: its hardware, and its fixed rate if it has no link budget."""
    pairing = Pairing(radio, None, None, _ANYWHERE, radio.band)
    own = settings_text(stated(radio.hardware))
    if pairing.has_budget:
        return f"{who}, {radio.band}: {own}."
    rate = f"a fixed {pairing.fixed_mbps:,g} Mbit/s" if pairing.fixed_mbps else "no stated rate"
    return f"{who}, {radio.band}: {rate}, with no link budget.{own and f' It has {own}.'}"


def _dish_lines(label: str, gateway: Gateway) -> Iterator[str]:
    """Yield a line for each of a gateway's dishes, with its band and the settings that apply."""
    for dish in gateway.dishes:
        own = (
            settings_text(dishes_of(gateway, dish.antenna or 0)[band_key(dish.band)])
            or "nothing stated"
        )
        yield f"{label}{f' antenna {dish.antenna}' if dish.antenna else ''}, {dish.band}: {own}."


def radio_settings(scene: Scene, reference: str, band: str = "") -> dict[str, Any]:
    """Return a radio's settings as arguments of `set_radio`, for that band or the first."""
    radios = find_profile(scene, reference).radios
    band = band or next((b for r in radios for b in _BANDS if band_key(r.band) == b.lower()), "X")
    radio = next(
        (radio for radio in radios if band_key(radio.band) == band_key(band)), Radio(band=band)
    )
    own = radio.hardware or Transceiver(rate_mbps=radio.rate_mbps)
    return {"satellites": [reference], "band": band} | own.model_dump(
        mode="json", exclude_none=True
    )


def antenna_settings(scene: Scene, reference: str, band: str = "") -> dict[str, Any]:
    """Return the settings for all of a gateway's antennas, as arguments of `set_antenna`."""
    gateway = find_gateway(scene, reference)
    band = band or next((dish.band for dish in gateway.dishes), "X")
    return {"gateway": gateway.id, "band": band} | dishes_of(gateway, 0).get(band_key(band), {})


class _WhichRadio(ForSatellites):
    band: UsualBand = argument(stand_in="X")


class SetRadio(Transceiver, _WhichRadio):
    power_w: PowerW | None = watts_setting("Power in watts")
    example: ExampleName | None = example_setting(
        "Fills the frequency, power, gain, rate and uplink."
    )
    unset: tuple[str, ...] = unset_argument(Transceiver)
    remove: bool = argument(False, description="Take this radio away.", synonyms="remove radio")


@tool(GROUP, "A satellite's radio", present=radio_settings, listed_under="link_budget")
async def set_radio(context: Context, args: SetRadio) -> Outcome:
    """Describe satellites' radio in one band, so that a link budget sets its rate.

    Synonyms: transmitter, set radio, give radio, radio power, radio eirp, set eirp, symbol rate,
        adaptive coding, ACM, DVB-S2, polarisation, transmit power, radio hardware
    Examples: Give Imager an X band transmitter with 14 dBW EIRP
    """
    changes = None if args.remove else changes_of(args, Transceiver, args.unset)
    scene = with_profiles(
        context.scene, args.satellites, lambda p: with_radio(p, args.band, changes, args.example)
    )
    names, first = listed(args.satellites), args.satellites[0]
    now = radio_settings(scene, first, args.band)
    if scene.hash == context.scene.hash:
        return Outcome(f"Nothing changed in the radios of {names}.", now)
    radios = find_profile(scene, first).radios
    unheard = radios and not any(
        pairings(radios, gateway, n + 1)
        for gateway in scene.gateways
        for n in range(gateway.antennas)
    )
    return Outcome(
        f"{'Removed' if args.remove else 'Set'} the {args.band} band radio of {names}.",
        now,
        [_radio_line(first, radio) for radio in radios],
        ["No gateway has any of these bands."] if unheard and scene.gateways else [],
        [] if args.remove else [Offer("Link budget", "link_budget", {"satellites": [first]})],
        scene=scene,
    )


class _WhichAntenna(OfGateways):
    band: UsualBand = argument(stand_in="X")
    antenna: AntennaCount | None = argument(None, description="Its number.", otherwise="all")


class SetAntenna(Dish, _WhichAntenna):
    example: ExampleName | None = example_setting("Fills the dish or gain, and the uplink EIRP.")
    also: GatewayNames = argument((), description="Further gateways that get the same.")
    unset: tuple[str, ...] = unset_argument(Dish)
    remove: bool = argument(False, description="Take this band away.", synonyms="remove band")


def band_warnings(before: Scene, after: Scene) -> list[str]:
    """Warn of antennas left with no band, and of gateways that begin or cease to take any band."""
    was = {gateway.id: gateway for gateway in before.gateways}
    changed = [
        gateway for gateway in after.gateways if gateway.dishes and gateway != was[gateway.id]
    ]
    narrowed = [g for g in changed if not (was[g.id].dishes or g.bands)]
    idle = [
        f"{after.gateway_labels[g.id]} antenna {n}"
        for g in changed
        for n in range(1, g.antennas + 1)
        if not pairings((), g, n)
    ]
    warnings = [f"Without a band, and so unused until described: {listed(idle)}."] if idle else []
    if narrowed:
        names = listed([after.gateway_labels[gateway.id] for gateway in narrowed])
        warnings.append(f"Only the described bands now work at {names}, where any band did before.")
    if widened := [
        after.gateway_labels[g.id]
        for g in after.gateways
        if (was[g.id].dishes or was[g.id].bands) and not (g.dishes or g.bands)
    ]:
        warnings.append(
            f"No band is stated at {listed(widened)} now, so any band works there. "
            "To stop all contacts, take the gateway down."
        )
    return warnings


@tool(GROUP, "A gateway's antenna", present=antenna_settings, listed_under="link_budget")
async def set_antenna(context: Context, args: SetAntenna) -> Outcome:
    """Describe a gateway's antennas, or one of them, in a band: dish, gain or G/T, and uplink EIRP.

    Synonyms: dish size, dish diameter, antenna diameter, antenna size, G/T, figure of merit,
        metre antenna, m antenna, noise temperature, antenna hardware
    Examples: Svalbard has an X band dish with a diameter of 7.3 m
    """
    scene, changes = context.scene, None if args.remove else changes_of(args, Dish, args.unset)
    named = {
        gateway.id: gateway for gateway in [*args.chosen(scene), *find_gateways(scene, args.also)]
    }
    chosen = [with_dish(g, args.band, args.antenna, changes, args.example) for g in named.values()]
    labels, after = scene.gateway_labels, replace_gateways(scene, *chosen)
    names = listed([labels[gateway.id] for gateway in chosen]) or "no gateway"
    now = antenna_settings(after, chosen[0].id, args.band) if len(chosen) == 1 else {}
    if after.hash == scene.hash:
        return Outcome(f"Nothing changed in the antennas of {names}.", now)
    where = f"antenna {args.antenna} at {names}" if args.antenna else names
    return Outcome(
        f"{'Removed' if args.remove else 'Set'} the {args.band} band of {where}.",
        now,
        list(_dish_lines(labels[chosen[0].id], chosen[0])),
        band_warnings(scene, after),
        scene=after,
    )


@tool(GROUP, "List radios and antennas", effect="reads", listed_under="link_budget")
async def list_hardware(context: Context, args: NoArguments) -> Outcome:
    """List the scene's radios, antennas and climates.

    Synonyms: list hardware, show hardware, which hardware, what hardware, list radio, which radio,
        show radio, what radio
    Examples: Which hardware is described?
    """
    scene, labels = context.scene, context.scene.gateway_labels
    profiles = [
        (constellation.name, constellation.profile) for constellation in scene.constellations
    ]
    profiles += [(str(profile.satellite_id), profile.profile) for profile in scene.profiles]
    radios = [(who, radio) for who, profile in profiles for radio in profile.radios]
    dishes = [(labels[g.id], dish) for g in scene.gateways for dish in g.dishes]
    climates = {labels[g.id]: stated(g.climate) for g in scene.gateways if g.climate}
    lines = [_radio_line(*radio) for radio in radios[:_MOST_LINES]]
    described = [gateway for gateway in scene.gateways if gateway.dishes][:_MOST_LINES]
    lines += [line for gateway in described for line in _dish_lines(labels[gateway.id], gateway)]
    lines += [f"{label}: {settings_text(own)}." for label, own in [*climates.items()][:_MOST_LINES]]
    return Outcome(
        f"{counted(len(radios), 'radio')}, {counted(len(dishes), 'antenna band')} and "
        f"{counted(len(climates), 'climate')} are described.",
        {
            "radios": [
                {"satellites": w} | r.model_dump(mode="json", exclude_none=True) for w, r in radios
            ],
            "antennas": [
                {"gateway": w} | d.model_dump(mode="json", exclude_none=True) for w, d in dishes
            ],
            "climates": climates,
        },
        lines,
    )
