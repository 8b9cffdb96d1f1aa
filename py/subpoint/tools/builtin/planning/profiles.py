"""The tool that sets a satellite's profile."""

from typing import Literal

from subpoint.core.arguments import argument
from subpoint.core.errors import InputError
from subpoint.core.values import (
    GatewayNames,
    References,
    validated,
)
from subpoint.core.wording import counted, listed
from subpoint.formats.sites.bands import read_link
from subpoint.scene import edits
from subpoint.scene.lookup import (
    constellation_named,
    find_satellites,
)
from subpoint.scene.profile import Profile, Radio, band_key
from subpoint.scene.profile_edits import with_profiles
from subpoint.tools.builtin.planning.terms import GROUP
from subpoint.tools.context import Context
from subpoint.tools.outcome import Outcome
from subpoint.tools.terms import (
    ForSatellites,
    allowed_gateways,
    in_a_phrase,
    is_all,
    satellite_profile,
)
from subpoint.tools.tool import tool

Unset = Literal["generation_mbps", "storage_gb", "daily_need_min", "mass_kg", "area_m2", "cd"]


class SatelliteProfile(ForSatellites):
    priority: float | None = argument(
        None, description="A weight: 2 counts double.", synonyms="priority, weight", emptied=1
    )
    generation_mbps: float | None = argument(None, synonyms="generate, produce, generation")
    storage_gb: float | None = argument(None, synonyms="storage, recorder, memory")
    daily_need_min: float | None = argument(None, synonyms="need, daily, a day, per day")
    radios: References | None = argument(
        None,
        emptied=["any"],
        description='Band, Mbit/s and transmit minutes an orbit, like "X 300 10". Or "any".',
    )
    gateways: GatewayNames | None = argument(
        None, emptied=["all"], description='Limits a constellation to these. Or "all".'
    )
    unset: tuple[Unset, ...] = argument(
        (),
        "Clear",
        description="Fields to empty.",
        hint="Generation, Storage, Daily need, Mass, Area or Drag coefficient.",
        choices={"cd": "Drag coefficient"},
    )
    mass_kg: float | None = argument(None, synonyms="mass, weigh", section="Drag")
    area_m2: float | None = argument(
        None,
        description="The mean cross-section that meets the air.",
        synonyms="area, cross section",
        section="Drag",
    )
    cd: float | None = argument(
        None, "Drag coefficient", synonyms="cd, drag coefficient", otherwise="2.2", section="Drag"
    )


@tool(
    GROUP,
    "Satellite priority, data and radios",
    present=satellite_profile,
    listed_under="set_gateway_terms",
)
async def set_satellite_profile(context: Context, args: SatelliteProfile) -> Outcome:
    """Set satellites' priority, data rate, storage, daily need, radios, mass and area.

    Synonyms: priority, set storage, has storage, daily need, need per day, generate, profile,
        radio, need a day, have storage, have GB, produce, important, weight, transmit, only use,
        restrict, limit to gateway, only talk, give storage
    Examples: Give Imager priority 2
    """
    scene = context.scene
    changes = args.model_dump(
        exclude={"satellites", "gateways", "unset", "radios"}, exclude_none=True
    )
    changes |= dict.fromkeys(args.unset)
    if args.radios is not None:
        links = [] if is_all(args.radios) else [read_link(radio) for radio in args.radios]
        changes["radios"] = [
            validated(Radio, dict(zip(Radio.model_fields, link, strict=False))) for link in links
        ]
    groups = [group for typed in args.satellites if (group := constellation_named(scene, typed))]
    singles = find_satellites(
        scene, [t for t in args.satellites if not constellation_named(scene, t)]
    )
    if args.gateways is not None:
        if singles and not is_all(args.gateways):
            raise InputError("Only a whole constellation can be limited to certain gateways.")
        allowed = allowed_gateways(scene, args.gateways)
        for group in groups:
            scene = edits.put_constellation(scene, group.replace(gateways=allowed))
    own = dict(scene.own_profiles)
    replaced = [
        satellite_id
        for group in groups
        for satellite_id, profile in own.items()
        if satellite_id in group.elements.index_of
        and any(getattr(profile, n) != getattr(group.profile, n) for n in changes)
    ]
    lost: dict[str, None] = {}

    def change(profile: Profile) -> Profile:
        """Apply the changes to one profile.

        A band that is listed without a rate keeps its hardware.
        """
        profile = profile.replace(from_preset=[n for n in profile.from_preset if n not in changes])
        if "radios" not in changes:
            return profile.replace(**changes)
        had = {band_key(radio.band): radio for radio in profile.radios if radio.hardware}
        radios = [
            radio.replace(hardware=had.pop(band_key(radio.band)).hardware)
            if band_key(radio.band) in had and not radio.rate_mbps
            else radio
            for radio in changes["radios"]
        ]
        lost.update(dict.fromkeys(radio.band for radio in had.values()))
        return profile.replace(**changes | {"radios": radios})

    scene = with_profiles(scene, args.satellites, change)
    warnings = (
        [f"This replaced the own setting of {counted(len(replaced), 'satellite')}."]
        if replaced
        else []
    )
    warnings += [f"This removed the described hardware of {listed([*lost])} band."] if lost else []
    names = listed(args.satellites)
    profile_now = satellite_profile(scene, args.satellites[0]) if len(args.satellites) == 1 else {}
    if scene.hash == context.scene.hash:
        return Outcome(f"Nothing changed in the profile of {names}.", profile_now)
    given = args.model_dump(exclude={"satellites", "unset"}, exclude_none=True)
    return Outcome(
        f"Set the profile of {names}: "
        f"{in_a_phrase(SatelliteProfile, given | dict.fromkeys(args.unset))}.",
        profile_now,
        warnings=warnings,
        scene=scene,
    )
