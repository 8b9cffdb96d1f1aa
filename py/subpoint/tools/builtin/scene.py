"""The scene as a whole: start one, read it, set its defaults, undo."""

from typing import Literal

from subpoint.core.arguments import argument
from subpoint.core.errors import InputError
from subpoint.core.limits import ANALYSIS_DAYS
from subpoint.core.times import iso
from subpoint.core.values import (
    Frozen,
    GatewayNames,
    Hours,
    MaskDeg,
    Moment,
    Name,
    Reference,
    SatelliteNames,
)
from subpoint.core.wording import counted, listed
from subpoint.motion.fleet import motion_of
from subpoint.scene.billing import as_given
from subpoint.scene.description import contents
from subpoint.scene.lookup import (
    find_gateways,
    find_satellites,
    folded,
    satellite_label,
    search_satellites,
    unknown_name,
)
from subpoint.scene.presets import Preset, preset_scene
from subpoint.scene.scene import Evaluation, Scene
from subpoint.tools.context import Context
from subpoint.tools.history import Checkpoint, History
from subpoint.tools.outcome import Outcome
from subpoint.tools.tool import NoArguments, tool

GROUP = "Scene"

_MOST_IN_A_MESSAGE = 12


class NewScene(Frozen):
    preset: Literal[Preset, "station"] | None = argument(
        None,
        otherwise="an empty scene",
        choices={
            "starter": "Starter, demo, sample",
            "polar_star": "Polar star, polar",
            "broadband": "Broadband",
            "bent_pipe": "Bent pipe with users, bent pipe",
            "station": "One station, my station, amateur station, single station, home station",
        },
    )
    place: Name | None = argument(
        None,
        hint="A town, a Maidenhead locator or coordinates.",
        names="city",
        section="One station",
    )
    satellites: SatelliteNames = argument((), section="One station")


@tool(GROUP, "New scene", edits=True, verb="Replace the scene", effect="destroys")
async def new_scene(context: Context, args: NewScene) -> Outcome:
    """Replace the scene by an empty one, a synthetic fleet or one station.

    Synonyms: new scene, empty scene, blank, start over, from scratch, preset, clear scene, start
        fresh, wipe, clean slate, clean scene, starter scene, set up my station
    Examples: Start over with an empty scene
    """
    if args.preset == "station" or (not args.preset and (args.place or args.satellites)):
        # Imported late: the page starts without the engines.
        from subpoint.tools.builtin.station import station_outcome

        return await station_outcome(context, args.place, args.satellites)
    if args.place or args.satellites:
        raise InputError("place and satellites are for the preset station alone.")
    scene = preset_scene(args.preset, context.clock) if args.preset else Scene()
    context.workbench.saved.add(scene)
    return Outcome(f"A new scene: {contents(scene)}.", scene=scene, scenario_id="")


_FACTS = {
    "mask": "Mask, elevation mask, minimum elevation, elevation limit, cutoff",
    "antennas": "Antennas, how many antenna, number of antenna",
    "position": "Position, where, location, located, coordinates, latitude, longitude, lat, lon",
    "altitude": "Altitude, height, how high, above sea level",
    "provider": "Provider, who operates, who runs, who owns, operator, owner",
    "price": "Price, charge, cost, tariff, fee, cost per minute, charge per minute, price per "
    "minute, cost per pass, charge per pass, price per pass",
    "setup": "Set-up, setup time, teardown, teardown time, turnaround, turnaround time",
    "bands": "Bands, antenna size, antenna diameter, how big antenna, radio",
    "status": "Status, down, up, working, online, out, fail, outage, available, operational, "
    "maintenance, alive, running, resumed, healthy, back, back up, active, "
    "planned outage, scheduled outage",
    "in_view": "In view, visible, see, overhead, above horizon, over, above, in sight, in range",
    "eclipse": "Eclipse, shadow, sunlight, sunlit, dark, darkness, sun, umbra, daylight, lit",
    "element_age": "Age of the elements, old TLE, age TLE, fresh TLE, stale TLE, recent TLE, "
    "epoch, TLE epoch, current TLE, TLE up to date",
    "orbit": "Orbit, period, orbital period, inclination, inclined, how long orbit",
    "number": "Catalogue number, catalog number, NORAD, NORAD id, NORAD number, id, which "
    "constellation",
    "priority": "Priority",
    "storage": "Storage, recorder size, onboard storage",
    "count": "Number of satellites, how many satellite, how big, size",
    "clock": "Clock, what time, date, clock say, clock time",
}


class DescribeScene(Frozen):
    fact: str | None = argument(
        None, otherwise="an overview", choices=_FACTS, json_schema_extra={"enum": list(_FACTS)}
    )
    gateways: GatewayNames = argument((), otherwise="all", needs="fact")
    satellites: SatelliteNames = argument((), otherwise="all", needs="fact")
    time: Moment | None = argument(None, otherwise="the clock", needs="fact")


async def _look_up(context: Context, args: DescribeScene) -> Outcome:
    """Return one fact of the chosen gateways and satellites. With none chosen, their position."""
    # Imported late: the page starts without the engines.
    from subpoint.analysis.facts import Subjects, sentences
    from subpoint.analysis.live import Instant

    scene, fact = context.scene, args.fact or "position"
    if fact not in _FACTS:
        raise unknown_name("fact", fact, _FACTS)
    now = Instant.of(scene, (args.time or context.clock).timestamp())
    wanted = {gateway.id for gateway in find_gateways(scene, args.gateways, working=True)}
    gateways = [at for at, gateway in enumerate(now.study.gateways) if gateway.id in wanted]
    satellites = [now.study.fleet.index_of[key] for key in find_satellites(scene, args.satellites)]
    label = listed(args.satellites) if len(satellites) > len(args.satellites) else ""
    told = await sentences(Subjects(now, gateways, satellites, label), fact, context.progress)
    more = told[_MOST_IN_A_MESSAGE:]
    return Outcome(" ".join(told[:_MOST_IN_A_MESSAGE]), {"more": more} if more else {}, more)


@tool(GROUP, "Describe scene", effect="reads")
async def describe_scene(context: Context, args: DescribeScene) -> Outcome:
    """List the constellations and gateways, with the clock, the view and the scene's hash.

    Or state one fact of some gateways or satellites.

    Synonyms: describe scene, what in scene, overview, how many satellite, how many gateway, list
        gateway, list constellation, which gateway have, summary, inventory, what gateway, what
        constellation, what loaded, status, show gateway, scene, list satellite
    Examples: What is in the scene?
    """
    if args.fact or args.gateways or args.satellites:
        return await _look_up(context, args)
    scene, view = context.scene, context.view
    constellations = [
        {
            "name": constellation.name,
            "satellites": len(constellation.elements),
            "median_epoch": iso(constellation.median_epoch_s),
            **constellation.model_dump(mode="json", exclude={"name", "elements"}),
            "synthetic": constellation.synthetic,
        }
        for constellation in scene.constellations
    ]
    data = {
        "scene_hash": scene.hash,
        "clock": {
            "time": iso(context.clock),
            "playing": view.clock.playing,
            "rate": view.clock.rate,
        },
        "satellites": len(scene.system.fleet),
        "constellations": constellations,
        "gateways": [as_given(gateway) for gateway in scene.gateways],
        "what_ifs": scene.describe_what_ifs(),
        "real_outages": scene.describe_outages(context.now_s),
        "evaluation": scene.evaluation.model_dump(),
        **view.model_dump(mode="json", include={"camera", "selection"}),
    }
    lines = [f"{c.name}: {counted(len(c.elements), 'satellite')}" for c in scene.constellations]
    return Outcome(f"The scene holds {contents(scene)}.", data, lines)


class SearchScene(Frozen):
    query: Reference = argument(
        synonyms="look up, for, about, of, find",
        description="Part of a name, or a catalogue number.",
    )
    limit: int = argument(20, ge=1, le=1000, synonyms="first, top, row")


@tool(GROUP, "Search scene", effect="reads")
async def search_scene(context: Context, args: SearchScene) -> Outcome:
    """Find satellites and gateways by name or number, with their orbits and positions.

    Synonyms: search, find satellite, look up, orbit of, inclination of, period of, details, about,
        what orbit, altitude of, info, find, where located, coordinates
    Examples: Look up Polar 1-1
    """
    fleet, wanted = context.scene.system.fleet, folded(args.query)
    indices, total = search_satellites(fleet, args.query, args.limit)
    orbits = motion_of(fleet.take(indices)).mean_orbits()
    satellites = [
        {
            "satellite_id": int(fleet.ids[index]),
            "satellite": fleet.names[index],
            "epoch": iso(float(orbits.epoch_s[row])),
            "period_min": round(float(orbits.period_s[row]) / 60, 2),
            "inclination_deg": round(float(orbits.inclination_deg[row]), 4),
            "eccentricity": float(orbits.eccentricity[row]),
        }
        for row, index in enumerate(indices)
    ]
    gateways = [
        gateway
        for gateway in context.scene.gateways
        if wanted in folded(f"{gateway.provider} {gateway.name}")
    ]
    return Outcome(
        f"{counted(total, 'satellite')} and {counted(len(gateways), 'gateway')} match.",
        {
            "satellites": satellites,
            "gateways": [as_given(gateway) for gateway in gateways[: args.limit]],
        },
        [
            *(satellite_label(context.scene, int(fleet.ids[index])) for index in indices),
            *(f"Gateway {gateway.name} ({gateway.id})" for gateway in gateways[: args.limit]),
        ],
    )


class SetEvaluation(Frozen):
    hours: Hours | None = argument(None, gt=0, le=ANALYSIS_DAYS * 24, otherwise="24")
    mask_deg: MaskDeg | None = argument(None, otherwise="each gateway's own")


@tool(GROUP, "Analysis defaults", edits=True, verb="Save", listed_under="set_clock")
async def set_evaluation(context: Context, args: SetEvaluation) -> Outcome:
    """Set the window length and the mask that analyses use unless they are told otherwise.

    Synonyms: default mask, default window, analysis default, by default, default, mask everywhere
    Examples: Use a 5 degree mask by default
    """
    evaluation = Evaluation(**args.model_dump(exclude_none=True))
    mask = "each gateway's own mask" if args.mask_deg is None else f"a {args.mask_deg:g}° mask"
    return Outcome(
        f"Analyses now default to {evaluation.hours:g} hours and {mask}.",
        evaluation.model_dump(),
        scene=context.scene.replace(evaluation=evaluation),
    )


@tool(GROUP, "Undo", edits=True, reach="direct")
async def undo(context: Context, args: NoArguments) -> Outcome:
    """Take back the last change to the scene.

    Synonyms: undo, take back, revert last, oops, roll back, go back one step, cancel that, scratch
        that, wrong, ctrl z
    Examples: Undo that
    """
    history = context.workbench.history
    if not history.past:
        raise InputError("There is nothing to undo.")
    *past, target = history.past
    future = (*history.future, _here(context, target))
    return _go_to(context, target, "Undone", History(tuple(past), future))


@tool(GROUP, "Redo", edits=True, reach="direct", listed_under="undo")
async def redo(context: Context, args: NoArguments) -> Outcome:
    """Make an undone change again.

    Synonyms: redo, do it again, put it back, reapply
    Examples: Redo
    """
    history = context.workbench.history
    if not history.future:
        raise InputError("There is nothing to redo.")
    *future, target = history.future
    return _go_to(
        context, target, "Redone", History((*history.past, _here(context, target)), tuple(future))
    )


def _here(context: Context, target: Checkpoint) -> Checkpoint:
    """Return the present state as a checkpoint, by which a move to `target` can be reversed."""
    return context.workbench.checkpoint(target.label, target.view, target.opened_a_scene)


def _go_to(context: Context, target: Checkpoint, verb: str, history: History) -> Outcome:
    """Return the outcome that restores a checkpoint, for an undo or a redo.

    An open operations record stays as it is, unless the step opened another scene.
    """
    goes_on = context.workbench.record and not target.opened_a_scene
    return Outcome(
        f"{verb}: {target.label}",
        scene=target.scene,
        view=context.view.replace(**target.view) if target.view else None,
        scenario_id=None if goes_on else target.scenario_id,
        record=None if goes_on else target.record,
        recording=target.recording,
        history=history,
    )
