"""Follows how drag shrinks an orbit, by averaging over each revolution.

The rates of the semi-major axis and of a × e are King-Hele's (Satellite Orbits in an Atmosphere,
1987, chapter 4), integrated over eccentric anomaly by the midpoint rule. Averaging holds while one
revolution changes the orbit little, which is true until its last hours.
"""

from typing import NamedTuple

import numpy as np

from subpoint.core.constants import EARTH_RATE_RAD_S, MU_KM3_S2, WGS84_RADIUS_KM, Floats
from subpoint.motion.atmosphere import density_kg_m3
from subpoint.motion.space_weather import Sun

REENTRY_KM = 120.0
HIGHEST_PERIGEE_KM = 2000.0
"""The top of low orbit. Above it, forces other than drag decide an orbit's fate."""

_LOWEST_PERIGEE_KM = 90.0
_AIR_DEPTH_KM = 2500.0
# The ellipsoid lies this far below the equatorial radius, on average under a polar orbit.
_POLAR_DIP_KM = 10.7
_NODES = (np.arange(24) + 0.5) / 24


class DragOrbits(NamedTuple):
    """Orbits that decay by drag. Their heights are radii less the Earth's equatorial radius."""

    perigee_km: Floats
    apogee_km: Floats
    inclination_deg: Floats
    drag_m2_kg: Floats
    """The drag coefficient times the area, over the mass."""

    def take(self, rows: slice | list[int]) -> "DragOrbits":
        return DragOrbits._make(column[rows] for column in self)


class DecayHistory(NamedTuple):
    """The decay of N orbits, as (steps, N) arrays.

    An orbit that has ended repeats its last values.
    """

    elapsed_s: Floats
    perigee_km: Floats
    apogee_km: Floats


def apsis_speed_km_s(here_km: Floats | float, opposite_km: Floats | float) -> Floats:
    """Return the speed at the apsis of height `here_km`, by the vis-viva equation."""
    here, opposite = WGS84_RADIUS_KM + here_km, WGS84_RADIUS_KM + opposite_km
    return np.asarray(np.sqrt(2 * MU_KM3_S2 * opposite / (here * (here + opposite))))


def _sinking_km_s(orbits: DragOrbits, f107: float) -> tuple[Floats, Floats, Floats]:
    """Return how fast the semi-major axis and a × e shrink, and the drag's mean height in km."""
    low_km, high_km, inclination_deg, drag_m2_kg = orbits
    axis_km, swing_km = WGS84_RADIUS_KM + (low_km + high_km) / 2, (high_km - low_km) / 2
    e, inclination = (swing_km / axis_km)[:, None], np.radians(inclination_deg)
    # Only the arc of eccentric anomaly that lies in the air is sampled.
    arc = np.arccos(1 - _AIR_DEPTH_KM / np.maximum(swing_km, _AIR_DEPTH_KM / 2))
    cosine = np.cos(arc[:, None] * _NODES)
    # In Kepler's ellipse the radius is a (1 - e cos E), which gives the height at each node.
    floor_km = low_km + _POLAR_DIP_KM * np.sin(inclination) ** 2
    heights_km = floor_km[:, None] + swing_km[:, None] * (1 - cosine)
    density = density_kg_m3(heights_km, f107)
    weight = density * np.sqrt((1 + e * cosine) / (1 - e * cosine))
    # The air turns with the Earth, which lessens a prograde orbit's speed through it.
    wind_km_s = EARTH_RATE_RAD_S * (WGS84_RADIUS_KM + low_km) * np.cos(inclination)
    headwind = (1 - wind_km_s / apsis_speed_km_s(low_km, high_km)) ** 2
    # The factor of 1000 turns the drag per metre into drag per kilometre.
    scale = 1000 * drag_m2_kg * headwind * np.sqrt(MU_KM3_S2 * axis_km) * arc / np.pi
    return (
        scale * (weight * (1 + e * cosine)).mean(1),
        scale * (weight * (cosine + e)).mean(1),
        (weight * heights_km).sum(1) / np.maximum(weight.sum(1), 1e-300),
    )


def holding_km_s(orbits: DragOrbits, sun: Sun, span_s: float) -> Floats:
    """Return the delta-v, given at perigee, that makes up for the drag of a span of time."""
    axis_km = WGS84_RADIUS_KM + (orbits.perigee_km + orbits.apogee_km) / 2
    speed_km_s = apsis_speed_km_s(orbits.perigee_km, orbits.apogee_km)
    sinking_km_s, _, height_km = _sinking_km_s(orbits, sun.f107)
    sunk_km = sinking_km_s * sun.reference_s(height_km, np.full(len(axis_km), span_s))
    return np.asarray(sunk_km * MU_KM3_S2 / (2 * axis_km**2 * speed_km_s))


def time_to_lead_s(orbits: DragOrbits, f107: float, lead_s: float) -> Floats:
    """Return how long drag takes to bring a satellite this far ahead of one without drag.

    The mean motion grows by 1.5 (da/dt) / a a second, so the lead is 0.75 (da/dt) t² / a.
    """
    axis_km = WGS84_RADIUS_KM + (orbits.perigee_km + orbits.apogee_km) / 2
    sinking_km_s = np.maximum(_sinking_km_s(orbits, f107)[0], 1e-30)
    return np.asarray(np.sqrt(lead_s * axis_km / (0.75 * sinking_km_s)))


def descend(orbits: DragOrbits, sun: Sun) -> DecayHistory:
    """Integrate the decay of orbits down to `REENTRY_KM`, by the midpoint rule.

    No perigee may be above `HIGHEST_PERIGEE_KM`. The steps are in height, so a century costs no
    more than a week.
    """

    def lowered(now: DragOrbits, drop_km: Floats, rates: tuple[Floats, ...]) -> DragOrbits:
        # As a × e shrinks with the semi-major axis, the apogee falls faster than the perigee.
        rounding_km = drop_km * rates[1] / rates[0]
        low_km, high_km = now[0] - drop_km + rounding_km, now[1] - drop_km - rounding_km
        return now._replace(perigee_km=low_km, apogee_km=high_km)

    elapsed_s = np.zeros(len(orbits.perigee_km))
    steps = [(elapsed_s, *orbits[:2])]
    while True:
        low_km, high_km = orbits[:2]
        left_km = np.where(low_km > _LOWEST_PERIGEE_KM, (low_km + high_km) / 2 - REENTRY_KM, 0)
        # A fraction of the scale height, and more while it is mostly the apogee that falls.
        drop_km = np.minimum(low_km / 60 + (high_km - low_km) / 30, left_km).clip(0)
        if drop_km.max(initial=0) < 1e-6:
            return DecayHistory._make(map(np.array, zip(*steps, strict=True)))
        halfway = lowered(orbits, drop_km / 2, _sinking_km_s(orbits, sun.f107))
        sinking_km_s, _, height_km = rates = _sinking_km_s(halfway, sun.f107)
        # The step is timed in the reference air, and then converted to the solar cycle's time.
        reference_s = sun.reference_s(height_km, elapsed_s) + drop_km / sinking_km_s
        elapsed_s = np.where(drop_km > 0, sun.elapsed_s(height_km, reference_s), elapsed_s)
        orbits = lowered(orbits, drop_km, rates)
        steps.append((elapsed_s, *orbits[:2]))


def perigees_lasting_km(orbit: DragOrbits, sun: Sun, lifetimes_s: Floats) -> Floats:
    """Return the perigee to which one orbit must be lowered to decay within each lifetime.

    It is the orbit's own perigee if that is low enough.
    """
    lows_km = np.geomspace(min(REENTRY_KM + 1, orbit.perigee_km[0]), orbit.perigee_km[0], 64)
    trials = orbit.take([0] * len(lows_km))._replace(perigee_km=lows_km)
    lasts_s = descend(trials, sun).elapsed_s[-1]
    return np.asarray(np.interp(np.log(lifetimes_s), np.log(lasts_s.clip(1)), lows_km))
