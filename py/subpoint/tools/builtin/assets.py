"""Add, change and remove gateways, and remove the starter scene."""

from functools import partial
from typing import Any

from pydantic import Field, model_validator

from subpoint.core.arguments import argument
from subpoint.core.errors import InputError
from subpoint.core.values import (
    Frozen,
    GatewayName,
    GatewayNames,
    HeightM,
    LatitudeDeg,
    LongitudeDeg,
    MaskDeg,
    Name,
    validated,
)
from subpoint.core.wording import counted, listed, position_text, shortened
from subpoint.scene import edits
from subpoint.scene.billing import account_of
from subpoint.scene.gateway import DEFAULT_MASK_DEG, AntennaCount, AvoidanceDeg, Gateway, Horizon
from subpoint.scene.hardware_edits import has_left_its_climate
from subpoint.scene.imaging import Targets
from subpoint.scene.link_questions import climate_offers
from subpoint.scene.lookup import find_gateway, find_gateways, folded
from subpoint.tools.builtin.what_ifs import AtGateway
from subpoint.tools.cities import find_city, loaded_gazetteer
from subpoint.tools.context import Context
from subpoint.tools.outcome import Outcome
from subpoint.tools.terms import gateway_site, in_a_phrase
from subpoint.tools.tool import tool

GROUP = "Fleet and gateways"

BASELINE = argument(
    False,
    "Part of the baseline",
    description="Part of the operator's own system, not a what-if.",
    synonyms="baseline, for real, permanent",
    hint="Otherwise it is a what-if, which a reset removes.",
)
_PLACE = argument(
    None,
    "City",
    description="A city or a locator.",
    names="city",
)
_CITY_OR_COORDINATES = "place: Give a city or coordinates, not both."
_horizon = partial(
    argument,
    description="[azimuth, elevation] points in degrees.",
    control="pairs",
    hint="Azimuth and elevation in degrees, like 0 5, 90 12, 180 3.",
)


def _avoidance(label: str, about: str, synonyms: str) -> Any:
    hint = f"Passes and plans keep this far from {about}."
    return argument(None, label, "°", hint=hint, synonyms=synonyms, section="Angles to keep clear")


_SUN = _avoidance(
    "Least Sun angle", "the Sun", "sun, sun angle, sun avoidance, from sun, sun keep out"
)
_ARC = _avoidance(
    "Least arc angle",
    "the geostationary arc",
    "arc, arc angle, arc avoidance, from arc, geo arc, gso",
)


def added_as(baseline: bool) -> str:
    return "to the baseline" if baseline else "as a what-if"


class AddGateway(Frozen):
    name: Name = argument(synonyms="name", stand_in="New gateway")
    lat_deg: LatitudeDeg | None = None
    lon_deg: LongitudeDeg | None = Field(None, description="East is positive.")
    place: Name | None = _PLACE
    height_m: HeightM = 0
    mask_deg: MaskDeg = DEFAULT_MASK_DEG
    antennas: AntennaCount = argument(1, synonyms="antenna, dish")
    horizon: Horizon = _horizon(())
    provider: Name | None = argument(None, names="provider", synonyms="provider, operated by")
    baseline: bool = BASELINE

    @model_validator(mode="before")
    @staticmethod
    def _named_after_its_place(given: Any) -> Any:
        if isinstance(given, dict) and isinstance(given.get("place"), str):
            return {"name": given["place"].partition(",")[0]} | given
        return given


async def _at_city(context: Context, typed: str) -> tuple[dict[str, float], str]:
    """Return the coordinates of a city's centre, and a warning that they are only that."""
    gazetteer = await loaded_gazetteer(context.host)
    found = find_city(gazetteer, typed)
    warning = (
        f"“{shortened(typed)}” is {gazetteer.settled(found)}. The gateway stands at its centre, "
        f"{position_text(found[0].lat_deg, found[0].lon_deg)}, and the gazetteer has no heights. "
        "Edit it once you know the site."
    )
    return {"lat_deg": found[0].lat_deg, "lon_deg": found[0].lon_deg}, warning


@tool(GROUP, "Add a gateway", edits=True)
async def add_gateway(context: Context, args: AddGateway) -> Outcome:
    """Add a gateway (ground station), at coordinates or at a city.

    Synonyms: add gateway, new gateway, create gateway, put gateway, build gateway, place gateway,
        try gateway, add at, own gateway, candidate gateway
    Examples: Add a ground station called Kiruna at 67.9 N, 21.1 E
    """
    fields, warnings = args.model_dump(exclude={"baseline", "place"}, exclude_none=True), []
    if args.lat_deg is None and args.lon_deg is None:
        if not (args.place or (await loaded_gazetteer(context.host)).find(args.name)):
            raise InputError("lat_deg is required. Give a latitude and a longitude, or a city.")
        position, warning = await _at_city(context, args.place or args.name)
        fields, warnings = fields | position, [warning]
    elif args.place:
        raise InputError(_CITY_OR_COORDINATES)
    fields["injected"] = not args.baseline
    wanted = validated(Gateway, fields)
    if twin := next((g for g in context.scene.gateways if g.replace(id="") == wanted), None):
        data = twin.model_dump(include={"id", "name", "lat_deg", "lon_deg"})
        return Outcome(f"{twin.name} is there already, and counts once.", data)
    scene = edits.add_gateways(context.scene, [wanted])
    added = scene.gateways[-1]
    label = scene.gateway_labels[added.id]
    if label != added.name:
        warnings.append(f"Another gateway has this name. Use the id {added.id}.")
    return Outcome(
        f"Added {label} {added_as(args.baseline)}.",
        added.model_dump(include={"id", "name", "lat_deg", "lon_deg"}),
        warnings=warnings,
        scene=scene,
    )


class EditGateway(Frozen):
    gateway: GatewayName
    name: Name | None = argument(None, synonyms="rename to, rename as, name to")
    place: Name | None = _PLACE
    lat_deg: LatitudeDeg | None = None
    lon_deg: LongitudeDeg | None = None
    height_m: HeightM | None = None
    mask_deg: MaskDeg | None = None
    antennas: AntennaCount | None = argument(None, synonyms="antenna, dish")
    horizon: Horizon | None = _horizon(None, emptied=[])
    provider: Name | None = argument(
        None, description='Or "none".', names="provider", synonyms="provider", emptied="none"
    )
    min_sun_angle_deg: AvoidanceDeg | None = _SUN
    min_arc_angle_deg: AvoidanceDeg | None = _ARC


@tool(GROUP, "Edit gateway", present=gateway_site)
async def edit_gateway(context: Context, args: EditGateway) -> Outcome:
    """Change a gateway itself, not as a what-if.

    Synonyms: lower mask, reduce mask, decrease mask,
        edit gateway, change gateway, move, rename, relocate, correct, set height, has
        antenna, permanent mask, real mask, actual mask, actually, own mask, survey, update gateway,
        altitude, set provider, belongs to, operated by, sun avoidance, sun angle, degree from sun,
        arc avoidance, arc angle, degree from arc, degree from geo arc, keep from sun
    Examples: Move Troll to 72.0 S, 2.5 E
    """
    before = find_gateway(context.scene, args.gateway)
    given, warnings = args.model_dump(exclude={"gateway", "place"}, exclude_none=True), []
    if folded(args.provider or "") == "none":
        given["provider"] = ""
    changes = {name: value for name, value in given.items() if value != getattr(before, name)}
    if args.place:
        if changes.keys() & {"lat_deg", "lon_deg"}:
            raise InputError(_CITY_OR_COORDINATES)
        position, warning = await _at_city(context, args.place)
        changes, warnings = changes | position, [warning]
    if not changes:
        return Outcome(f"Nothing changed at {before.name}.")
    after = before.replace(**changes, preset=False)
    if "name" in changes:
        first_name = before.first_name or before.name
        after = after.replace(first_name="" if first_name == after.name else first_name)
    if before.provider and account_of(after) != account_of(before):
        after = after.replace(committed_min_per_month=0)
    offers = []
    if after.climate and has_left_its_climate(before, after):
        after, offers = after.replace(climate=None), climate_offers([after])
        warnings.append("The climate of its former place no longer holds, and was removed.")
    return Outcome(
        f"Changed {before.name}: {in_a_phrase(EditGateway, changes)}.",
        warnings=warnings,
        offers=offers,
        scene=edits.replace_gateways(context.scene, after),
    )


@tool(GROUP, "Remove gateway", edits=True, effect="destroys")
async def remove_gateway(context: Context, args: AtGateway) -> Outcome:
    """Remove a gateway from the scene for good. To see what it is worth, use gateway_outage.

    Synonyms: remove, delete, drop, decommission, get rid, remove for good, permanently remove,
        retire, terminate
    Examples: Delete the Wallops station
    """
    gateway = find_gateway(context.scene, args.gateway)
    return Outcome(
        f"Removed {gateway.name}.", scene=edits.remove_gateways(context.scene, {gateway.id})
    )


class ToggleGateways(Frozen):
    gateways: GatewayNames = argument(
        min_length=1, description='Ids, names or providers. Or "all".', suggestions=("all",)
    )
    enabled: bool | None = argument(
        None,
        otherwise="on, unless all are on",
        choices={"true": "On, enable, activate", "false": "Off, disable, deactivate"},
    )


@tool(GROUP, "Switch gateways on or off", edits=True, verb="Switch", listed_under="edit_gateway")
async def toggle_gateways(context: Context, args: ToggleGateways) -> Outcome:
    """Switch gateways on or off, such as planned sites.

    One that is off is left out of analyses. For a failure, use gateway_outage.

    Synonyms: switch on planned, enable planned, activate planned, planned gateway, enable gateway,
        activate gateway, toggle gateway, switch on, turn on, switch off
    Examples: Activate the planned site Troll
    """
    scene = context.scene
    is_every = [*map(folded, args.gateways)] == ["all"] and "all" not in scene.gateway_labels
    chosen = scene.gateways if is_every else find_gateways(scene, args.gateways)
    enabled = (
        not all(gateway.enabled for gateway in chosen) if args.enabled is None else args.enabled
    )
    switched = [site.replace(enabled=enabled) for site in chosen if site.enabled != enabled]
    ids, state = {site.id for site in switched}, "on" if enabled else "off"
    if not ids:
        return Outcome(f"Nothing changed: all are {state}.", {"enabled": enabled, "switched": 0})
    names = listed([label for key, label in scene.gateway_labels.items() if key in ids])
    booked = sum(
        contact.gateway in ids and contact.start_s >= context.clock.timestamp()
        for contact in (() if enabled else scene.committed.booked)
    )
    return Outcome(
        f"Switched {state} {names}.",
        {"enabled": enabled, "switched": len(ids)},
        warnings=[f"The next plan cancels {counted(booked, 'committed contact')} there."]
        if booked
        else [],
        scene=edits.replace_gateways(scene, *switched),
    )


def _is_removed(own: tuple[str, ...], other: tuple[str, ...]) -> Any:
    """Declare whether a part of the starter goes.

    In words, "the starter fleet" leaves the sites.
    """
    both = [f"{a} {b}, {b} {a}" for a in own for b in other]
    yes = ["Yes", *both, *(f"keep {word}" for word in other)]
    no = ["No", *(f"keep {word}" for word in own), *(f"only {b}, starter {b}" for b in other)]
    no += [f"{b} keep {a}" for a in own for b in other]
    return argument(True, choices={"true": ", ".join(yes), "false": ", ".join(no)})


class RemovePreset(Frozen):
    satellites: bool = _is_removed(("satellite", "fleet"), ("gateway", "site"))
    gateways: bool = _is_removed(("gateway", "site"), ("satellite", "fleet"))


@tool(
    GROUP, "Remove the starter scene", edits=True, effect="destroys", listed_under="remove_gateway"
)
async def remove_preset(context: Context, args: RemovePreset) -> Outcome:
    """Remove what came with the starter scene, and keep the operator's own assets.

    Synonyms: remove starter, remove preset, remove demo, delete sample, delete starter, rid
        starter, rid demo, clear demo
    Examples: Remove the starter scene | Remove the starter fleet
    """
    old = context.scene
    scene = edits.remove_gateways(old, {g.id for g in old.gateways if g.preset and args.gateways})
    for constellation in old.constellations:
        if constellation.preset and args.satellites:
            scene = edits.remove_constellation(scene, constellation)
    if old.targets and args.satellites:
        scene = scene.replace(targets=Targets.of(t for t in old.targets.rows() if not t.preset))
    counts = {
        "constellation": len(old.constellations) - len(scene.constellations),
        "gateway": len(old.gateways) - len(scene.gateways),
        "target": len(old.targets or ()) - len(scene.targets or ()),
    }
    removed = listed([counted(count, noun) for noun, count in counts.items() if count])
    return Outcome(f"Removed {removed or 'nothing'} that came with the preset.", scene=scene)
