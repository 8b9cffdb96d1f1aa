"""The orbits and the spacecraft that a lifetime is asked for."""

import math
from collections.abc import Mapping
from datetime import datetime
from typing import Any, NamedTuple

import numpy as np
from pydantic import AliasChoices

from subpoint.analysis.study import FleetWindow, Study
from subpoint.core.arguments import argument
from subpoint.core.constants import (
    EARTH_RADIUS_KM,
    J2,
    MU_KM3_S2,
    WGS84_RADIUS_KM,
    Flags,
    Floats,
    Indices,
)
from subpoint.core.errors import InputError, MissingInputError, Offer
from subpoint.core.progress import Progress
from subpoint.core.times import from_unix
from subpoint.core.values import Hours, Moment, SatelliteNames, validated
from subpoint.core.wording import counted, listed
from subpoint.motion.atmosphere import LEAST_F107, MOST_F107
from subpoint.motion.decay import HIGHEST_PERIGEE_KM, REENTRY_KM, DragOrbits
from subpoint.motion.elements import ElementSets
from subpoint.motion.own import Manoeuvred, StateVector, Thrust
from subpoint.scene.bodies import Body
from subpoint.scene.lookup import find_satellites
from subpoint.scene.mutations import Burn
from subpoint.scene.scene import Scene

# From 0° to 100°, another inclination changes a lifetime by a few percent.
USUAL_INCLINATION_DEG = 98.0
_SAMPLES, _CHUNK = 48, 256


class LifetimeParameters(FleetWindow):
    start: Moment | None = argument(None, otherwise="the clock, or just after the last burn")
    hours: Hours = argument(24.0, description="No effect here.", control="none", gt=0)
    satellites: SatelliteNames | None = argument(
        None,
        description="Of several, the longest-lived is described.",
        otherwise="all",
        validation_alias=AliasChoices("satellites", "satellite"),
    )
    altitude_km: float | None = argument(
        None,
        description="In place of a satellite: the mean radius less the equatorial radius.",
        synonyms="altitude, height, orbit at",
        gt=REENTRY_KM,
        le=400_000,
    )
    inclination_deg: float | None = argument(
        None, synonyms="inclination, inclined", otherwise="98°", ge=0, le=180
    )
    mass_kg: float | None = argument(
        None, synonyms="mass, weigh", otherwise="the satellite's", ge=1e-3, le=1e7
    )
    area_m2: float | None = argument(
        None,
        description="The mean cross-section that meets the air.",
        synonyms="area, cross section",
        otherwise="the satellite's",
        ge=1e-5,
        le=1e5,
    )
    cd: float | None = argument(
        None,
        "Drag coefficient",
        synonyms="cd, drag coefficient",
        otherwise="the satellite's, or 2.2",
        ge=0.1,
        le=10,
    )
    mission_years: float = argument(
        0.0,
        description="From the start, without thrust. The disposal rules count from its end.",
        synonyms="mission, operate, operations",
        ge=0,
        le=100,
    )
    f107: float | None = argument(
        None,
        "Solar flux F10.7",
        "sfu",
        description="Held constant.",
        synonyms="flux, f107",
        otherwise="the solar cycle",
        ge=LEAST_F107,
        le=MOST_F107,
    )
    eccentricity: float | None = argument(
        None, synonyms="eccentricity", otherwise="0", section="More options", ge=0, lt=1
    )
    isp_s: float | None = argument(
        None,
        "Specific impulse",
        synonyms="isp, specific impulse",
        otherwise="no propellant is given",
        section="More options",
        ge=10,
        le=20_000,
    )

    def scene_studied(self, scene: Scene) -> Scene:
        return scene if self.altitude_km is None else Scene()


def after_the_burns(scene: Scene, given: Mapping[str, Any], start: datetime) -> dict[str, Any]:
    """Return a default start just after these satellites' last burn, so that every burn counts."""
    parameters = {key: given[key] for key in ("satellites", "satellite") if given.get(key)}
    typed = validated(LifetimeParameters, parameters).satellites or ()
    fleet = scene.system.fleet
    chosen = [fleet.index_of[number] for number in find_satellites(scene, typed)]
    orbits = [fleet.own_orbit(index) for index in chosen] if chosen else fleet.own
    ends_s = [
        burn.time_s + (burn.duration_s if isinstance(burn, Thrust) else 0)
        for orbit in orbits
        if isinstance(orbit, StateVector | Manoeuvred)
        for burn in orbit.burns
    ]
    if given.get("altitude_km") or max(ends_s, default=0) < start.timestamp():
        return {}
    return {"start": from_unix(math.ceil(max(ends_s)) + 1)}


class LifetimeSubjects(NamedTuple):
    orbits: DragOrbits
    satellites: Indices | None
    """This is each orbit's index into the fleet, unless the orbit was typed."""
    bodies: list[Body]
    warnings: list[str]


async def subjects_of(
    study: Study, given: LifetimeParameters, progress: Progress
) -> LifetimeSubjects:
    """Return the orbits, each with the call's mass and area or else its satellite's."""
    satellites, stated = None, Body(given.mass_kg, given.area_m2, given.cd)
    if given.altitude_km is not None:
        shapes, warnings = _typed(given, given.altitude_km)
        bodies = [stated]
    elif given.inclination_deg is not None or given.eccentricity is not None:
        raise InputError("Give altitude_km too. A satellite has its own inclination and shape.")
    else:
        shapes, satellites, warnings = await _of_the_fleet(study, progress)
        system, ids = study.scene.system, study.fleet.ids[satellites].tolist()
        places = system.fleet.index_of
        bodies = [stated.over(system.body(places[number])) for number in ids]
    drag_m2_kg = np.array([body.drag_m2_kg or 0.0 for body in bodies])
    is_unknown = (drag_m2_kg == 0) & (shapes[0] <= HIGHEST_PERIGEE_KM)
    if is_unknown.any():
        raise _question(study, satellites, is_unknown)
    return LifetimeSubjects(DragOrbits._make([*shapes, drag_m2_kg]), satellites, bodies, warnings)


def _question(study: Study, satellites: Indices | None, is_unknown: Flags) -> MissingInputError:
    """Return the error that asks for the masses and areas that are not known."""
    why = "A lifetime is in proportion to mass over area."
    offers = [Offer("Enter them for this run", "orbit_lifetime", opens_form=True, focus="mass_kg")]
    if satellites is None:
        return MissingInputError(f"mass_kg: give both mass_kg and area_m2. {why}", offers)
    unknown, known = (study.fleet.take(satellites[rows]) for rows in (is_unknown, ~is_unknown))
    names = {"satellites": _as_names(study, unknown)}
    offers.insert(
        0, Offer("Enter them in the profile", "set_satellite_profile", names, True, "mass_kg")
    )
    if len(known):
        label = f"Only the {counted(len(known), 'other satellite')}"
        offers.append(Offer(label, "orbit_lifetime", {"satellites": _as_names(study, known)}))
    return MissingInputError(
        f"mass_kg: the mass or the area of {listed(unknown.names, 3)} is not known. {why} Give "
        "both mass_kg and area_m2, here or with set_satellite_profile.",
        offers,
    )


def _as_names(study: Study, some: ElementSets) -> list[str]:
    """Return the constellations that are wholly among these satellites, and the others' ids."""
    left, names = set(some.index_of), []
    for group in study.scene.constellations:
        if group.enabled and len(group.elements) > 1 and left.issuperset(group.elements.index_of):
            names.append(group.name)
            left -= group.elements.index_of.keys()
    return [*names, *map(str, sorted(left))]


def _typed(given: LifetimeParameters, altitude_km: float) -> tuple[Floats, list[str]]:
    """Return the perigee, apogee and inclination of a typed orbit, with any warnings."""
    swing_km = (WGS84_RADIUS_KM + altitude_km) * (given.eccentricity or 0)
    if altitude_km - swing_km < REENTRY_KM:
        raise InputError(
            f"That puts the perigee at {altitude_km - swing_km:,.0f} km, and an orbit ends at "
            f"{REENTRY_KM:g} km. Raise the altitude, or lower the eccentricity."
        )
    warnings = ["An altitude was given, so the satellites were not used."] * bool(given.satellites)
    tilt_deg = USUAL_INCLINATION_DEG if given.inclination_deg is None else given.inclination_deg
    return np.array([[altitude_km - swing_km], [altitude_km + swing_km], [tilt_deg]]), warnings


async def _of_the_fleet(study: Study, progress: Progress) -> tuple[Floats, Indices, list[str]]:
    """Return the orbits that can be measured, their satellites, and warnings of the rest."""
    if not len(study.fleet):
        raise InputError("There is no satellite. Add one, or give altitude_km and inclination_deg.")
    shapes = np.empty((3, len(study.fleet)))
    for first in range(0, len(study.fleet), _CHUNK):
        satellites = np.arange(first, min(first + _CHUNK, len(study.fleet)))
        shapes[:, satellites] = _flown(study, satellites)
        await progress.advance(first / len(study.fleet))
    is_known = np.isfinite(shapes).all(axis=0) & (shapes[0] > 0)
    lost = [study.fleet.names[satellite] for satellite in np.flatnonzero(~is_known)]
    unknown = f"No whole orbit is known from the start for {listed(lost, 3)}."
    if not is_known.any():
        raise InputError(" ".join([unknown, *study.failure_warnings()]))
    warnings = [f"{unknown} That leaves out {counted(len(lost), 'satellite')}."] if lost else []
    if any(
        isinstance(mutation, Burn)
        and mutation.time.timestamp() > study.start_s
        and not study.fleet.index_of.keys().isdisjoint(mutation.satellite_ids)
        for mutation in study.scene.mutations
    ):
        warnings.append("A burn after the start is not counted. Set the start after it.")
    return shapes[:, is_known].round(2), np.flatnonzero(is_known), warnings


def _flown(study: Study, satellites: Indices) -> Floats:
    """Measure perigee, apogee and inclination, (3, N), over the window's first revolution.

    Mean elements would miss the decay since their epoch, and are kilometres from the mean radius.
    """
    motion, count = study.motion, len(satellites)
    mean = motion.mean_orbits(satellites)
    first_s, _ = motion.usable_span_s(*study.window_s, satellites)
    first_s = np.clip(first_s, *study.window_s)
    turn_s = np.nan_to_num(mean.period_s)[:, None] * np.arange(_SAMPLES) / _SAMPLES
    states = motion.paired_states_teme(first_s[:, None] + turn_s, satellites.repeat(_SAMPLES))
    at_km, speed_km_s = (state.reshape(count, _SAMPLES, 3) for state in states)
    radius_km = np.linalg.norm(at_km, axis=2, keepdims=True)
    towards_perigee = np.cross(speed_km_s, np.cross(at_km, speed_km_s)) / MU_KM3_S2
    e = np.linalg.norm((towards_perigee - at_km / radius_km).mean(axis=1), axis=1)
    axis_km = radius_km.mean(axis=(1, 2)) / (1 + e * e / 2)
    # A design's altitude counts as if it had been typed here.
    has_design = np.array([group.design is not None for group in study.scene.constellations])
    is_designed = has_design[study.constellation_of[satellites]]
    is_as_designed = is_designed & [study.fleet.own_orbit(index) is None for index in satellites]
    # After a burn it is measured, less what the Earth's bulge adds to a design's mean radius.
    cos2 = np.cos(np.radians(mean.inclination_deg)) ** 2
    axis_km += is_designed * 0.75 * J2 * EARTH_RADIUS_KM**2 / axis_km * (3 * cos2 - 1)
    axis_km = np.where(is_as_designed, mean.axis_km - EARTH_RADIUS_KM + WGS84_RADIUS_KM, axis_km)
    e = np.where(is_as_designed, mean.eccentricity, e)
    heights_km = axis_km * np.array([1 - e, 1 + e]) - WGS84_RADIUS_KM
    return np.array([*heights_km, mean.inclination_deg])
