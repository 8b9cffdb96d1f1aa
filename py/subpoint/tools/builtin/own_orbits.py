"""Ephemerides and state vectors into the scene."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any

from pydantic import Field

from subpoint.core.arguments import argument
from subpoint.core.constants import DAY_S
from subpoint.core.errors import InputError, Offer
from subpoint.core.intervals import Interval
from subpoint.core.limits import ANALYSIS_DAYS
from subpoint.core.times import iso, readable
from subpoint.core.values import Frozen, Moment, Name, SatelliteName, Validated
from subpoint.core.wording import counted, listed, shortened
from subpoint.formats.remarks import Rejection, Remarks
from subpoint.motion.elements import ElementSets
from subpoint.motion.fleet import motion_of
from subpoint.motion.own import StateVector
from subpoint.scene import edits
from subpoint.scene.bodies import Body, body_of, with_drag
from subpoint.scene.lookup import (
    find_satellite,
    folded,
    satellite_label,
    satellites_named,
    unknown_name,
)
from subpoint.scene.orbit_identity import INTERNATIONAL
from subpoint.scene.orbit_sources import own_span_s
from subpoint.scene.own_orbits import as_satellite, namesake_of, numbered, put_orbits, with_bodies
from subpoint.scene.scene import Scene
from subpoint.tools.builtin.source import Source, import_outcome
from subpoint.tools.context import Context
from subpoint.tools.outcome import Outcome
from subpoint.tools.tool import tool

GROUP = "Import"

_LISTED = 12

_Vector = Annotated[tuple[float, ...], Field(min_length=3, max_length=3)]


class _OwnOrbit(Validated):
    replaces: SatelliteName | None = argument(
        None,
        description="A satellite that is to follow this orbit. It keeps its number, name, profile "
        "and bookings.",
        otherwise="none",
        synonyms="replace, instead of, in place of",
    )
    f107: float | None = argument(
        None,
        "Solar flux",
        "sfu",
        ge=65,
        le=300,
        description="F10.7, for the drag on a state vector.",
        otherwise="that of the epoch's month",
        section="Drag",
        synonyms="flux, F10.7",
    )
    baseline: bool = argument(
        True, "Part of the baseline", description="Otherwise it is a what-if."
    )


class _EphemerisFile(Source):
    constellation: Name = argument("Ephemerides", names="constellation")
    object: Name | None = argument(
        None, "Only this object", description="Its name in the file, such as G05.", otherwise="all"
    )


class ImportEphemeris(_OwnOrbit, _EphemerisFile):
    pass


@tool(GROUP, "Import an ephemeris", edits=True, listed_under="import_elements")
async def import_ephemeris(context: Context, args: ImportEphemeris) -> Outcome:
    """Import ephemerides (CCSDS OEM, SP3, STK .e) or a state vector (OPM) into a constellation.

    One that it already has of the same object is replaced.

    Synonyms: import ephemeris, import OEM, ephemeris, OEM, SP3, OPM, precise orbit
    Examples: Import an ephemeris
    """
    text, remarks = args.content(context), Remarks()
    await context.host.require("skyfield")
    # Imported late: the page starts without the readers.
    from subpoint.formats.orbits.reading import read_orbits

    orbits, bodies = await read_orbits(
        text, args.constellation, remarks, context.progress, args.f107
    )
    if args.object:
        chosen = [at for at, name in enumerate(orbits.names) if folded(name) == folded(args.object)]
        if not chosen:
            raise unknown_name("object in the file called", args.object, orbits.names)
        orbits, bodies = orbits.take(chosen), [bodies[at] for at in chosen]
    return _added(
        context, args, args.constellation, orbits, bodies, remarks.warnings, remarks.rejected
    )


class _State(Frozen):
    name: Name = argument(synonyms="called, named")
    epoch: Moment
    frame: Name = argument(
        description="EME2000 (J2000), GCRF, ITRF (Earth-fixed), TEME, TOD or MOD.",
        suggestions=("EME2000", "ITRF", "GCRF", "TEME", "TOD", "MOD"),
        synonyms="frame",
    )
    position_km: _Vector = argument(description="x, y, z.", synonyms="position")
    velocity_km_s: _Vector = argument(
        description="x, y, z, as seen in that frame.", synonyms="velocity"
    )
    constellation: Name | None = argument(None, names="constellation", otherwise="one of its name")
    mass_kg: float | None = argument(None, gt=0, otherwise="its profile's", section="Drag")
    area_m2: float | None = argument(None, ge=0, otherwise="its profile's", section="Drag")
    cd: float | None = argument(
        None, "Drag coefficient", ge=0, le=10, otherwise="2.2", section="Drag"
    )


class AddStateVector(_OwnOrbit, _State):
    pass


@tool(GROUP, "Add a state vector", edits=True, listed_under="add_walker")
async def add_state_vector(context: Context, args: AddStateVector) -> Outcome:
    """Add a satellite by a position and a velocity, such as a launch provider's at separation.

    It is propagated forwards for 31 days, with gravity to 20x20, the Sun, the Moon and drag.

    Synonyms: state vector, add state vector, position and velocity, separation state, injection
        state, cartesian state
    Examples: Add a state vector
    """
    await context.host.require("skyfield")
    from subpoint.motion.given_state import GivenState
    from subpoint.motion.named_frames import NamedFrame
    from subpoint.motion.own_fleet import own_fleet

    frame, state = NamedFrame.called(args.frame), (*args.position_km, *args.velocity_km_s)
    body = Body(args.mass_kg, args.area_m2 or None, args.cd or None)
    orbit, warnings = GivenState(args.epoch.timestamp(), frame, state, args.f107).to_orbit()
    orbits = own_fleet([args.name], [""], [orbit])
    return _added(context, args, args.constellation or args.name, orbits, [body], warnings)


def _added(
    context: Context,
    args: _OwnOrbit,
    name: str,
    orbits: ElementSets,
    bodies: list[Body],
    warnings: list[str],
    rejected: Sequence[Rejection] = (),
) -> Outcome:
    """Add imported orbits to the scene, or put one in place of a satellite's, and report it."""
    old, offers = context.scene, list[Offer]()
    if args.replaces and len(orbits) > 1:
        raise InputError(
            f"The file holds {listed(orbits.names)}. Say with object which of them replaces "
            f"{shortened(args.replaces)}."
        )
    if args.replaces:
        stated = orbits.designators[0]
        orbits = as_satellite(old, orbits, find_satellite(old, args.replaces))
        if INTERNATIONAL.fullmatch(stated) and stated != (held := orbits.designators[0]):
            warnings.append(f"The file is of {stated}, and {shortened(orbits.names[0])} is {held}.")
    else:
        orbits = numbered(old, name, orbits)
    if args.replaces and not args.baseline and isinstance(state := orbits.own[0], StateVector):
        # A what-if must leave the baseline's profile as it is, so it holds its own drag.
        state = replace(state, drag_m2_kg=bodies[0].drag_m2_kg or 0.0, mass_kg=bodies[0].mass_kg)
        orbits, bodies = replace(orbits, own=(state,)), [Body()]
    scene = put_orbits(old, name, orbits, injected=not args.baseline)
    scene = with_bodies(scene, dict(zip(orbits.index_of, bodies, strict=True)))
    orbits = _as_flown(scene, orbits)
    replaced = [
        n for n in orbits.index_of if any(n in c.elements.index_of for c in old.constellations)
    ]
    is_state = isinstance(orbits.own[0], StateVector)
    what = counted(len(orbits), *(("state vector",) if is_state else ("ephemeris", "ephemerides")))
    message = f"Imported {what} into {name}."
    if replaced:
        names = listed([orbits.name_of(n) for n in replaced])
        message += f" {names} now {'follow theirs' if replaced[1:] else 'follows it'}."
        scene, retired = _without_flown(scene, replaced)
        message += retired
    elif len(orbits) == 1 and (twin := namesake_of(scene, orbits)) is not None:
        other, own = satellite_label(scene, twin), str(orbits.ids[0])
        warnings.append(
            f"{other} has the same name or id. If it is the same object, it now counts twice."
        )
        offers.append(
            Offer(f"Use it for {other}", "adopt_orbit", {"satellite": str(twin), "orbit_of": own})
        )
        offers.append(
            Offer("Compare the two orbits", "compare_orbits", {"satellites": [own, str(twin)]})
        )
    elif twins := [name for name in orbits.names if len(satellites_named(scene, name)) > 1]:
        warnings.append(
            f"The scene has {listed(twins)} already, and now counts each twice. To replace them, "
            "import into their constellation, with the same ids."
        )
    spans_s = [_span_s(orbits, index) for index in range(len(orbits))]
    if not any(start_s <= context.clock.timestamp() < end_s for start_s, end_s in spans_s):
        start_s = math.ceil(min(spans_s)[0])
        message += " The clock is outside its span."
        offers.append(
            Offer(f"Move the clock to {readable(start_s)}", "set_clock", {"time": iso(start_s)})
        )
    if brief := [
        index
        for index, (start_s, end_s) in enumerate(spans_s)
        if is_state and end_s < start_s + ANALYSIS_DAYS * DAY_S
    ]:
        message += (
            f" Without a mass and an area, {listed([orbits.names[at] for at in brief])} can be "
            f"used only to {readable(min(spans_s[at][1] for at in brief))}, as drag is unknown."
        )
        ids = {"satellites": [str(orbits.ids[at]) for at in brief]}
        offers.append(Offer("Give mass and area", "set_satellite_profile", ids, True, "mass_kg"))
    if is_state and len(orbits) == 1:
        offers.append(
            Offer("Launch timeline", "launch_timeline", {"satellites": [str(orbits.ids[0])]})
        )
    satellites: list[dict[str, Any]] = [
        {"satellite_id": number, "satellite": own_name, "start": iso(start_s), "end": iso(end_s)}
        for number, own_name, (start_s, end_s) in zip(
            orbits.index_of, orbits.names, spans_s, strict=True
        )
    ]
    data = {
        "imported": len(orbits),
        "replaced": len(replaced),
        "constellation": name,
        "satellites": satellites,
    }
    return import_outcome(scene, rejected, message, data, _lines(orbits), warnings, offers)


def _as_flown(scene: Scene, orbits: ElementSets) -> ElementSets:
    """Return the new orbits with the drag that their profiles give them."""
    places = scene.system.fleet.index_of
    drags_m2_kg = tuple(
        (index, scene.system.body(places[number]).drag_m2_kg or 0.0)
        for number, index in orbits.index_of.items()
        if number in places
    )
    return with_drag(orbits, drags_m2_kg)


def _without_flown(scene: Scene, renewed_ids: list[int]) -> tuple[Scene, str]:
    """Return the scene less the what-ifs that the renewed orbits already hold, and a receipt."""
    # Imported late: the page starts without the integrator.
    from subpoint.scene.retirement import without_flown

    return without_flown(scene, renewed_ids)


def _span_s(orbits: ElementSets, index: int) -> Interval:
    return own_span_s(orbits.own[index]) or (0, 0)


def _lines(orbits: ElementSets) -> list[str]:
    """Describe the span, the heights and the inclination of each of the first orbits."""
    shown = orbits.take(range(min(len(orbits), _LISTED)))
    mean, lines = motion_of(shown).mean_orbits(), []
    for index, (name, orbit) in enumerate(zip(shown.names, shown.own, strict=True)):
        start, end = map(readable, _span_s(shown, index))
        swing_km = mean.axis_km[index] * mean.eccentricity[index]
        low_km, high_km = mean.altitude_km[index] - swing_km, mean.altitude_km[index] + swing_km
        has_burns = isinstance(orbit, StateVector) and orbit.burns
        lines.append(
            f"{shortened(name)}: {start} to {end}, about {low_km:,.0f} by {high_km:,.0f} km at "
            f"{mean.inclination_deg[index]:.1f}°{', before its burns' if has_burns else ''}."
        )
    return lines + [f"And {len(orbits) - _LISTED:,} more."] * (len(orbits) > _LISTED)


class AdoptOrbit(Frozen):
    satellite: SatelliteName
    orbit_of: SatelliteName = argument(
        ...,
        "Takes the orbit of",
        description="A satellite with an ephemeris or a state vector.",
        synonyms="of, from",
    )


@tool(
    GROUP,
    "Use an ephemeris for a satellite",
    edits=True,
    verb="Apply",
    listed_under="import_elements",
)
async def adopt_orbit(context: Context, args: AdoptOrbit) -> Outcome:
    """Make two satellites one: the first follows the second's ephemeris or state vector.

    It keeps its own number, name, profile and bookings.

    Synonyms: adopt orbit, use ephemeris, adopt ephemeris, follow ephemeris
    Examples: Use an ephemeris for a satellite
    """
    scene = context.scene
    kept, given = (find_satellite(scene, typed) for typed in (args.satellite, args.orbit_of))
    holder = scene.constellation_holding(given)
    held, index = holder.elements, holder.elements.index_of[given]
    if kept == given or held.is_element_set[index]:
        raise InputError(
            f"{shortened(args.orbit_of)} must be another satellite, which has only an "
            "ephemeris or a state vector."
        )
    orbit = as_satellite(scene, held.take([index]), kept)
    body = body_of(scene.profile_of(given), None)
    scene = put_orbits(scene, holder.name, orbit, injected=holder.injected)
    scene = with_bodies(scene, {kept: body})
    scene, retired = _without_flown(edits.remove_satellite(scene, given), [kept])
    return Outcome(
        f"{orbit.names[0]} now follows the orbit in {holder.name}.{retired}", scene=scene
    )
