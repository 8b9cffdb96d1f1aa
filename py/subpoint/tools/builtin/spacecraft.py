"""The tools that describe a satellite's payload and its power system."""

import re
from collections.abc import Mapping
from functools import partial
from typing import Any, Literal, get_args

from subpoint.core.arguments import argument
from subpoint.core.errors import InputError, Offer
from subpoint.core.quantities import read_quantity
from subpoint.core.values import Name, References, Seconds, validated
from subpoint.core.wording import listed, shortened
from subpoint.power.system import Facing, Panel
from subpoint.scene.lookup import find_profile
from subpoint.scene.profile import Profile
from subpoint.scene.profile_edits import with_profiles
from subpoint.scene.scene import Scene
from subpoint.scene.spacecraft_edits import with_equipment
from subpoint.tools.context import Context
from subpoint.tools.outcome import Outcome
from subpoint.tools.terms import ForSatellites, in_a_phrase
from subpoint.tools.tool import tool

GROUP = "Imaging and power"

_FACINGS = get_args(Facing)
_OfAPayload = Literal["sensor", "duration_s", "min_sun_deg", "swath_km", "data_rate_mbps"]
_unset = partial(argument, (), "Clear", description="Fields to empty.", section="Remove")
_of_the_panels = partial(argument, section="Fixed panels and ageing")
_efficiency = partial(argument, None, otherwise="100", emptied=100, section="Losses")


def _payload_now(scene: Scene, reference: str) -> dict[str, Any]:
    """Return a satellite's or a constellation's payload, as the arguments that set it."""
    payload = find_profile(scene, reference).payload
    return {"satellites": [reference]} | (
        payload.model_dump(exclude_defaults=True) if payload else {}
    )


def _power_now(scene: Scene, reference: str) -> dict[str, Any]:
    """Return a satellite's or a constellation's power system, as the arguments that set it."""
    power = find_profile(scene, reference).power
    values = power.model_dump(exclude_defaults=True) if power else {}
    if power and power.panels:
        values["panels"] = [f"{panel.facing} {panel.area_m2:g}" for panel in power.panels]
    return {"satellites": [reference]} | values


def _changed(
    context: Context,
    args: "SetPayload | SetPower",
    part: Literal["payload", "power"],
    read: Mapping[str, Any],
    offer: Offer,
) -> Outcome:
    """Apply a tool's arguments, of which `read` has those that needed reading."""
    what, names = "power system" if part == "power" else part, listed(args.satellites)
    given = args.model_dump(exclude={"satellites", "unset", "remove"}, exclude_none=True)
    given |= dict.fromkeys(args.unset)

    def change(profile: Profile) -> Profile:
        if args.remove:
            return profile.replace(**{part: None})
        return with_equipment(profile, given | {**read})

    scene = with_profiles(context.scene, args.satellites, change)
    if scene.hash == context.scene.hash:
        return Outcome(f"Nothing changed in the {what} of {names}.")
    if args.remove:
        return Outcome(f"Removed the {what} of {names}.", scene=scene)
    return Outcome(
        f"Set the {what} of {names}: {in_a_phrase(type(args), given)}.", offers=[offer], scene=scene
    )


class SetPayload(ForSatellites):
    sensor: Name | None = argument(
        None,
        description="It takes the targets that name this sensor, or none.",
        suggestions=("visible", "infrared", "SAR"),
        synonyms="sensor",
    )
    max_off_nadir_deg: float | None = argument(None, synonyms="off nadir, roll, point, tilt")
    slew_deg_s: float | None = argument(None, "Slew rate", synonyms="slew, slew rate")
    slew_deg_s2: float | None = argument(None, "Slew acceleration", "°/s²", synonyms="acceleration")
    settle_s: Seconds | None = argument(None, "Settling", synonyms="settle, settling")
    duration_s: Seconds | None = argument(
        None,
        "Image duration",
        description="Of an image, where its target states none.",
        synonyms="each image, per image, image duration, images of, dwell",
    )
    min_sun_deg: float | None = argument(
        None,
        description="Sun elevation needed. -90 for none.",
        otherwise="0, or -90 for radar and thermal",
        synonyms="sun, sun above, sun elevation",
    )
    swath_km: float | None = argument(None, synonyms="swath")
    data_rate_mbps: float | None = argument(
        None, description="Into the recorder, while imaging.", synonyms="data rate, records"
    )
    unset: tuple[_OfAPayload, ...] = _unset(choices={"duration_s": "Image duration"})
    remove: bool = argument(
        False, "Remove the payload", synonyms="remove, no payload", section="Remove"
    )


@tool(GROUP, "Payload", present=_payload_now, listed_under="plan_imaging")
async def set_payload(context: Context, args: SetPayload) -> Outcome:
    """Describe satellites' imaging payload: its sensor, pointing, slews, swath and data rate.

    Synonyms: payload, set payload, camera, slew rate, can slew, can point, set swath, settling,
        settle, has swath, give swath, agility, slews at
    Examples: Give Imager a slew rate of 2 deg/s
    """
    return _changed(context, args, "payload", {}, Offer("Plan imaging", "plan_imaging"))


def _load(label: str, synonyms: str) -> Any:
    return argument(None, label, "W", description="Above idle.", synonyms=synonyms)


class SetPower(ForSatellites):
    battery_wh: float | None = argument(None, synonyms="battery, capacity")
    initial_wh: float | None = argument(
        None, "Initial charge", otherwise="full", synonyms="initial, starts with, starting"
    )
    max_discharge_percent: float | None = argument(
        None, otherwise="100", synonyms="discharge, depth of discharge, dod"
    )
    solar_w: float | None = argument(
        None, "Solar array", description="An array that tracks the Sun.", synonyms="solar, array"
    )
    idle_w: float | None = argument(
        None, "Idle load", description="Always drawn.", synonyms="idle, bus, housekeeping"
    )
    imaging_w: float | None = _load("Imaging load", "imaging, payload, camera")
    slew_w: float | None = _load("Slewing load", "slew, slewing, wheels")
    transmit_w: float | None = _load("Transmitting load", "transmit, transmitting, downlink")
    panels: References | None = _of_the_panels(
        None,
        description=f'Facing and m², like "zenith 0.06". Facings: {", ".join(_FACINGS)}.',
        emptied=["none"],
    )
    cell_efficiency_percent: float | None = _of_the_panels(
        None, "Panels' efficiency", synonyms="cell efficiency, panel efficiency"
    )
    ageing_percent_per_year: float | None = _of_the_panels(
        None, "Yearly ageing", "%", otherwise="0", synonyms="ageing, aging, degrade", emptied=0
    )
    age_years: float | None = _of_the_panels(None, synonyms="age, old")
    charge_efficiency_percent: float | None = _efficiency(synonyms="charge efficiency")
    discharge_efficiency_percent: float | None = _efficiency(synonyms="discharge efficiency")
    unset: tuple[Literal["initial_wh", "max_discharge_percent", "solar_w"], ...] = _unset(
        choices={"initial_wh": "Initial charge", "solar_w": "Solar array"}
    )
    remove: bool = argument(False, "Remove the power system", synonyms="remove", section="Remove")


def _panel(typed: str) -> Panel:
    """Read a solar panel from its facing and its area, as in "zenith 0.06"."""
    facings = re.findall(rf"(?i)\b({'|'.join(_FACINGS)})\b", typed)
    if len(facings) != 1:
        raise InputError(
            f"The panel “{shortened(typed, 30)}” needs one facing and an area, like “zenith 0.06”. "
            f"The facings are {listed(_FACINGS, 7)}."
        )
    area_m2 = read_quantity(typed.replace(facings[0], "").strip(" :="), "m²", "The panel's area")
    return validated(Panel, {"facing": facings[0].lower(), "area_m2": area_m2})


@tool(GROUP, "Power system", present=_power_now, listed_under="plan_imaging")
async def set_power(context: Context, args: SetPower) -> Outcome:
    """Describe satellites' power system: the battery, the solar arrays and the loads.

    Synonyms: set power, power system, set battery, give battery, has battery, Wh battery, solar
        array, solar panel, idle, draws, EPS
    Examples: Give Imager a 120 Wh battery
    """
    typed = [panel for panel in args.panels or () if panel.lower() != "none"]
    panels = {} if args.panels is None else {"panels": [*map(_panel, typed)]}
    return _changed(context, args, "power", panels, Offer("Power budget", "power_budget"))
