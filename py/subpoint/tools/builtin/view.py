"""The tools that set the clock, the camera and the selection."""

import numpy as np
from pydantic import Field

from subpoint.core.arguments import argument
from subpoint.core.errors import InputError
from subpoint.core.times import iso, readable
from subpoint.core.values import (
    Frozen,
    GatewayName,
    GatewayNames,
    LatitudeDeg,
    LongitudeDeg,
    Moment,
    Name,
    SatelliteName,
    SatelliteNames,
)
from subpoint.core.wording import listed
from subpoint.motion.fleet import motion_of
from subpoint.motion.frames import ecef_to_geodetic, teme_to_ecef
from subpoint.scene.lookup import find_gateway, find_satellite, satellite_name
from subpoint.scene.view import Clock, Projection, Subject
from subpoint.tools.cities import find_city, loaded_gazetteer
from subpoint.tools.context import Context
from subpoint.tools.outcome import Outcome
from subpoint.tools.tool import tool

GROUP = "View"

_MOST_SELECTED = 50


class SetClock(Frozen):
    time: Moment = Field(description="Or relative to the clock, as +6h.")


@tool(GROUP, "Set the clock", edits=True)
async def set_clock(context: Context, args: SetClock) -> Outcome:
    """Seek the clock to a time, and pause it there.

    Synonyms: set clock, set time, jump, go to time, skip ahead, fast forward, rewind, move clock,
        advance, go back, seek, clock, ahead, forward, scrub, roll clock, time travel
    Examples: Jump to 18:00
    """
    return Outcome(
        f"The clock is paused at {readable(args.time)}.",
        {"time": iso(args.time)},
        view=context.view.with_clock(context.view.clock.paused_at(args.time)),
    )


class PlayClock(Frozen):
    playing: bool = argument(
        True,
        choices={
            "true": "Playing, play, resume, unpause",
            "false": "Paused, pause, stop, freeze, hold, halt",
        },
    )
    rate: float | None = argument(
        None,
        gt=0,
        le=3600,
        description="Seconds for each real second.",
        synonyms="speed, times, x, faster",
    )


@tool(GROUP, "Play or pause the clock", verb="Apply", edits=True, listed_under="set_clock")
async def play_clock(context: Context, args: PlayClock) -> Outcome:
    """Play or pause the clock, and set its speed.

    Synonyms: play, pause, resume, speed, stop clock, freeze, faster, real time, run clock, start
        clock, slow down, unpause, animate, rate
    Examples: Pause the clock | Play at 60x
    """
    old, wall_s = context.view.clock, context.host.wall_s()
    rate = args.rate or old.rate
    clock = Clock(time_s=old.read_s(wall_s), wall_s=wall_s, playing=args.playing, rate=rate)
    state = f"runs at {rate:g}×" if args.playing else f"is paused at {readable(context.clock)}"
    return Outcome(
        f"The clock {state}.", {"time": iso(context.clock)}, view=context.view.with_clock(clock)
    )


class Select(Frozen):
    satellites: SatelliteNames = Field((), max_length=_MOST_SELECTED)
    gateways: GatewayNames = Field((), max_length=_MOST_SELECTED)


@tool(GROUP, "Select", edits=True)
async def select(context: Context, args: Select) -> Outcome:
    """Select satellites and gateways, which shows their orbits and next contacts.

    With none, clear the selection.

    Synonyms: select, highlight, deselect, clear selection
    Examples: Select Svalbard
    """
    scene = context.scene
    subjects = [Subject.satellite(scene, typed) for typed in args.satellites]
    subjects += [Subject.gateway(scene, typed) for typed in args.gateways]
    selection = list(dict.fromkeys(subjects))
    names = listed([subject.name_in(scene) or "" for subject in selection])
    return Outcome(
        f"Selected {names}." if selection else "Nothing is selected.",
        view=context.view.replace(selection=selection),
    )


class FlyCamera(Frozen):
    gateway: GatewayName | None = None
    satellite: SatelliteName | None = None
    place: Name | None = argument(None, description="A city or a country.", names="city")
    lat_deg: LatitudeDeg | None = None
    lon_deg: LongitudeDeg | None = None
    altitude_km: float | None = argument(
        None, ge=100, le=1_000_000, synonyms="altitude, orbit, height"
    )


@tool(GROUP, "Fly camera", edits=True)
async def fly_camera(context: Context, args: FlyCamera) -> Outcome:
    """Turn the globe to a gateway, a satellite or a place.

    Synonyms: fly, zoom, centre, center, camera, look at, go to, where is, take me, show, turn
        globe, pan, focus, view, rotate, locate
    Examples: Zoom to Singapore
    """
    place = args.model_dump(include={"lat_deg", "lon_deg", "altitude_km"}, exclude_none=True)
    reading = ""
    if args.gateway:
        gateway = find_gateway(context.scene, args.gateway)
        place |= {"lat_deg": gateway.lat_deg, "lon_deg": gateway.lon_deg}
    elif args.satellite:
        lat_deg, lon_deg, height_km = _subpoint(context, args.satellite)
        above_km = max(context.view.camera.altitude_km, 1.5 * height_km)
        place = {"altitude_km": above_km} | place | {"lat_deg": lat_deg, "lon_deg": lon_deg}
    elif args.place:
        gazetteer = await loaded_gazetteer(context.host)
        found = gazetteer.cities(args.place) or gazetteer.find(args.place)
        found = found or find_city(gazetteer, args.place)
        place |= {"lat_deg": found[0].lat_deg, "lon_deg": found[0].lon_deg}
        reading = f": {gazetteer.settled(found)}"
    camera = context.view.camera.replace(**place)
    return Outcome(
        f"The camera is over {camera.lat_deg:.1f}°, {camera.lon_deg:.1f}°{reading}.",
        camera.model_dump(),
        view=context.view.replace(camera=camera),
    )


class SetProjection(Frozen):
    projection: Projection = argument(
        "map", "Show", choices={"map": "Flat map, flat, 2d", "globe": "Globe, 3d, sphere"}
    )


@tool(GROUP, "Globe or flat map", edits=True, verb="Show", listed_under="fly_camera")
async def set_projection(context: Context, args: SetProjection) -> Outcome:
    """Show the scene on the globe, or on a flat map with ground tracks and footprints.

    Synonyms: flat map, map view, globe view, 2d, 3d, projection, switch to globe, switch to map
    Examples: Switch to the flat map
    """
    return Outcome(
        f"The {'flat map' if args.projection == 'map' else 'globe'} is shown.",
        view=context.view.replace(projection=args.projection),
    )


def _subpoint(context: Context, typed: str) -> tuple[float, float, float]:
    """Return a satellite's latitude, longitude and height at the time that the globe shows."""
    fleet, time_s = context.scene.system.fleet, context.view.shown_s(context.host.wall_s())
    satellite_id = find_satellite(context.scene, typed)
    alone = motion_of(fleet.only(satellite_id))
    position_km = alone.positions_teme_km(np.array([time_s]))[0, 0]
    if np.isnan(position_km).any():
        name = satellite_name(context.scene, satellite_id)
        raise InputError(f"{name} has no valid position at that time: its elements fail there.")
    lat_deg, lon_deg, height_km = ecef_to_geodetic(teme_to_ecef(position_km, time_s))
    return round(float(lat_deg), 3), round(float(lon_deg), 3), float(height_km)
