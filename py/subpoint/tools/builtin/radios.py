"""Satellites' radios, gateways' antennas and their climates."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from subpoint.analysis.link.remarks import setting_text
from subpoint.core.arguments import Declared, argument
from subpoint.core.errors import Offer
from subpoint.core.values import Frozen, SatelliteNames
from subpoint.core.wording import counted, listed
from subpoint.formats.bands import usual_band
from subpoint.radio.climate import CLIMATE_FIELDS, Climate
from subpoint.radio.hardware import SETTINGS, Dish, Transceiver, stated
from subpoint.scene.gateway import AntennaCount, Gateway
from subpoint.scene.hardware_edits import with_climate, with_dish, with_radio
from subpoint.scene.links import Pairing, dishes_of, pairings
from subpoint.scene.lookup import constellation_named, find_gateway, find_satellite
from subpoint.scene.profile import Profile, Radio, band_key
from subpoint.scene.profile_edits import with_profiles
from subpoint.scene.scene import Scene
from subpoint.tools.builtin.planning.terms import OfGateways
from subpoint.tools.context import Context
from subpoint.tools.outcome import Outcome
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


def _unset(model: type[Frozen]) -> Any:
    names = list(model.model_fields)
    return argument(
        (),
        "Clear",
        description="Fields to empty.",
        choices={name: SETTINGS[name][0] for name in names},
        control="none",
        json_schema_extra={"items": {"type": "string", "enum": names}},
    )


def _changes(args: Frozen, model: type[Frozen], unset: Sequence[str]) -> dict[str, Any]:
    return {n: v for n, v in stated(args).items() if n in model.model_fields} | dict.fromkeys(unset)


def _texts(settings: Mapping[str, Any]) -> str:
    return ", ".join(setting_text(name, value) for name, value in settings.items())


def _with_examples(own: Mapping[str, Any], pairing: Pairing, model: type[Frozen]) -> str:
    """What is stated, and the examples that stand in for the rest."""
    design = pairing.design({})
    names = {*model.model_fields, *(["rx_gain_dbi"] if model is Dish else [])}
    examples = {n: v for n, v, origin in design.inputs if origin == "example" and n in names}
    examples = {n: v for n, v in examples.items() if not n.startswith("up_")}
    parts = [
        f"{_texts(own)}." if own else "",
        f"Examples stand in for: {_texts(examples)}." * bool(examples),
    ]
    return " ".join(filter(None, parts))


def _radio_line(who: str, radio: Radio) -> str:
    pairing = Pairing(radio, None, None, _ANYWHERE, radio.band)
    if not radio.hardware:
        return f"{who}, {radio.band}: a fixed {pairing.fixed_mbps:,g} Mbit/s, with no link budget."
    return f"{who}, {radio.band}: {_with_examples(stated(radio.hardware), pairing, Transceiver)}"


def _dish_lines(label: str, gateway: Gateway) -> Iterator[str]:
    for each in gateway.dishes:
        own = dishes_of(gateway, each.antenna or 0)[band_key(each.band)]
        radio = Radio(band=each.band, hardware=Transceiver())
        text = _with_examples(own, Pairing(radio, None, own, gateway, each.band), Dish)
        yield f"{label}{f' antenna {each.antenna}' if each.antenna else ''}, {each.band}: {text}"


def _profile(scene: Scene, reference: str) -> Profile:
    group = constellation_named(scene, reference)
    return group.profile if group else scene.profile_of(find_satellite(scene, reference))


def radio_settings(scene: Scene, reference: str, band: str = "") -> dict[str, Any]:
    """As the arguments of `set_radio`, for that band or the first."""
    radios = _profile(scene, reference).radios
    band = band or next((b for r in radios for b in _BANDS if band_key(r.band) == b.lower()), "X")
    radio = next(
        (each for each in radios if band_key(each.band) == band_key(band)), Radio(band=band)
    )
    own = radio.hardware or Transceiver(rate_mbps=radio.rate_mbps)
    return {"satellites": [reference], "band": band} | own.model_dump(
        mode="json", exclude_none=True
    )


def antenna_settings(scene: Scene, reference: str, band: str = "") -> dict[str, Any]:
    """As the arguments of `set_antenna`: those for all of a gateway's antennas."""
    gateway = find_gateway(scene, reference)
    band = band or next((each.band for each in gateway.dishes), "X")
    return {"gateway": gateway.id, "band": band} | dishes_of(gateway, 0).get(band_key(band), {})


def climate_settings(scene: Scene, reference: str) -> dict[str, Any]:
    gateway = find_gateway(scene, reference)
    return {"gateway": gateway.id} | stated(gateway.climate)


class _WhichRadio(Frozen):
    satellites: SatelliteNames = Field(
        min_length=1, description="Constellations, numbers or names."
    )
    band: UsualBand = argument(
        stand_in="X", hint="Examples for the band stand in for what you leave empty."
    )


class SetRadio(Transceiver, _WhichRadio):
    unset: tuple[str, ...] = _unset(Transceiver)
    remove: bool = argument(False, description="Take this radio away.", synonyms="remove radio")


@tool(GROUP, "A satellite's radio", edits=True, verb="Save", present=radio_settings)
async def set_radio(context: Context, args: SetRadio) -> Outcome:
    """Describe satellites' radio in one band, so that a link budget sets its rate.

    Synonyms: transmitter, set radio, give radio, radio power, radio eirp, set eirp, symbol rate,
        adaptive coding, ACM, DVB-S2, polarisation, transmit power, radio hardware
    Examples: Give Imager an X band transmitter with 14 dBW EIRP
    """
    changes = None if args.remove else _changes(args, Transceiver, args.unset)
    scene = with_profiles(
        context.scene, args.satellites, lambda p: with_radio(p, args.band, changes)
    )
    names, first = listed(args.satellites), args.satellites[0]
    now = radio_settings(scene, first, args.band)
    if scene.hash == context.scene.hash:
        return Outcome(f"Nothing changed in the radios of {names}.", now)
    radios = _profile(scene, first).radios
    unheard = radios and not any(
        pairings(radios, each, n + 1) for each in scene.gateways for n in range(each.antennas)
    )
    return Outcome(
        f"{'Removed' if args.remove else 'Set'} the {args.band} band radio of {names}.",
        now,
        [_radio_line(first, each) for each in radios],
        ["No gateway has any of these bands."] if unheard and scene.gateways else [],
        [] if args.remove else [Offer("Link budget", "link_budget", {"satellites": [first]})],
        scene=scene,
    )


class _WhichAntenna(OfGateways):
    band: UsualBand = argument(
        stand_in="X", hint="Examples for the band stand in for what you leave empty."
    )
    antenna: AntennaCount | None = argument(None, description="Its number.", otherwise="all")


class SetAntenna(Dish, _WhichAntenna):
    unset: tuple[str, ...] = _unset(Dish)
    remove: bool = argument(False, description="Take this band away.", synonyms="remove band")


def band_warnings(before: Scene, after: Scene) -> list[str]:
    """Describing a first antenna ends a gateway's taking any band, which must not go unsaid."""
    was = {each.id: each for each in before.gateways}
    changed = [each for each in after.gateways if each.dishes and each != was[each.id]]
    narrowed = [g for g in changed if not (was[g.id].dishes or g.bands)]
    idle = [
        f"{after.gateway_labels[g.id]} antenna {n}"
        for g in changed
        for n in range(1, g.antennas + 1)
        if not pairings((), g, n)
    ]
    warnings = [f"Without a band, and so unused until described: {listed(idle)}."] if idle else []
    if narrowed:
        names = listed([after.gateway_labels[each.id] for each in narrowed])
        warnings.append(f"Only the described bands now work at {names}, where any band did before.")
    return warnings


@tool(GROUP, "A gateway's antenna", edits=True, verb="Save", present=antenna_settings)
async def set_antenna(context: Context, args: SetAntenna) -> Outcome:
    """Describe a gateway's antennas, or one of them, in a band: dish or G/T, and uplink EIRP.

    Synonyms: dish size, dish diameter, antenna diameter, antenna size, G/T, figure of merit,
        metre antenna, m antenna, noise temperature, antenna hardware
    Examples: Svalbard has an X band dish with a diameter of 7.3 m
    """
    scene, changes = context.scene, None if args.remove else _changes(args, Dish, args.unset)
    chosen = [with_dish(each, args.band, args.antenna, changes) for each in args.chosen(scene)]
    labels, after = scene.gateway_labels, _with_gateways(scene, chosen)
    names = listed([labels[each.id] for each in chosen]) or "no gateway"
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


def _with_gateways(scene: Scene, changed: Sequence[Gateway]) -> Scene:
    by_id = {each.id: each for each in changed}
    return scene.replace(gateways=[by_id.get(each.id, each) for each in scene.gateways])


class GatewayClimate(Climate, OfGateways):
    unset: tuple[str, ...] = _unset(Climate)


@tool(GROUP, "A gateway's climate", edits=True, verb="Save", present=climate_settings)
async def set_gateway_climate(context: Context, args: GatewayClimate) -> Outcome:
    """Set a site's climate for ITU-R P.618. Defaults by latitude stand in for what is left out.

    Synonyms: climate, set climate, rain height, rain zone, water vapour, cloud liquid,
        refractivity, yearly rain rate, rain statistics
    Examples: Set the climate of Troll to a rain rate of 5 mm/h
    """
    scene, changes = context.scene, _changes(args, Climate, args.unset)
    chosen = [with_climate(each, changes) for each in args.chosen(scene)]
    names = listed([scene.gateway_labels[each.id] for each in chosen]) or "no gateway"
    after = _with_gateways(scene, chosen)
    now = climate_settings(after, chosen[0].id) if len(chosen) == 1 else {}
    if after.hash == scene.hash:
        return Outcome(f"Nothing changed in the climate of {names}.", now)
    own = stated(chosen[0].climate)
    missing = [SETTINGS[name][0].lower() for name in CLIMATE_FIELDS if name not in own]
    return Outcome(
        f"The climate of {names} is now: {_texts(own) or 'by latitude'}.",
        now,
        warnings=[f"Defaults by latitude stand in for the {listed(missing, 7)}."]
        if missing
        else [],
        scene=after,
    )


@tool(GROUP, "List radios and antennas")
async def list_hardware(context: Context, args: NoArguments) -> Outcome:
    """List the scene's radios, antennas and climates, and the examples that stand in for the rest.

    Synonyms: list hardware, show hardware, which hardware, what hardware, list radio, which radio,
        show radio, what radio
    Examples: Which hardware is described?
    """
    scene, labels = context.scene, context.scene.gateway_labels
    profiles = [(each.name, each.profile) for each in scene.constellations]
    profiles += [(str(each.satellite_id), each.profile) for each in scene.profiles]
    radios = [(who, radio) for who, profile in profiles for radio in profile.radios]
    dishes = [(labels[g.id], each) for g in scene.gateways for each in g.dishes]
    climates = {labels[g.id]: stated(g.climate) for g in scene.gateways if g.climate}
    lines = [_radio_line(*each) for each in radios[:_MOST_LINES]]
    described = [each for each in scene.gateways if each.dishes][:_MOST_LINES]
    lines += [line for each in described for line in _dish_lines(labels[each.id], each)]
    lines += [f"{label}: {_texts(own)}." for label, own in [*climates.items()][:_MOST_LINES]]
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
