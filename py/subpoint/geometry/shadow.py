"""Finds eclipses, in the conical shadow of a spherical Earth without an atmosphere.

The model compares the apparent discs of the Earth and the Sun (Montenbruck and Gill, Satellite
Orbits, section 3.4.2). Entries and exits are roots of that comparison along a track's arcs. The
light has one minimum in a revolution, so searching beside each minimum finds the briefest graze.
"""

import math
from dataclasses import dataclass, fields
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from subpoint.core.arrays import dot
from subpoint.core.constants import DAY_S, EARTH_RADIUS_KM, Flags, Floats, Indices
from subpoint.core.progress import Progress
from subpoint.core.roots import roots_between
from subpoint.geometry.track import Track, point_on, sampled_tracks
from subpoint.motion.protocol import Motion, Selection
from subpoint.motion.sun import SUN_RADIUS_KM, sun_teme_km

_PENUMBRA, _UMBRA = 1, -1
_LEG_S = 16 * DAY_S
_NUDGE = 1e-4
_TOLERANCE = 1e-5


@dataclass(frozen=True, eq=False)
class Eclipses:
    """Eclipses from penumbra entry to exit, in order of satellite and time.

    The umbra's times are NaN for an eclipse that has no umbra.
    """

    satellite: Indices
    start_s: Floats
    end_s: Floats
    umbra_start_s: Floats
    umbra_end_s: Floats
    cut_start: Flags
    cut_end: Flags

    def __len__(self) -> int:
        return len(self.start_s)

    def take(self, rows: NDArray[Any] | slice) -> "Eclipses":
        return Eclipses(*(getattr(self, field.name)[rows] for field in fields(self)))


async def find_eclipses(
    motion: Motion,
    start_s: float,
    end_s: float,
    progress: Progress,
    indices: Selection = None,
) -> Eclipses:
    """Find every eclipse of the satellites between two times."""
    kinds: list[Any] = [np.intp] + [np.float64] * 4 + [np.bool_] * 2
    found = [Eclipses(*(np.zeros(0, kind) for kind in kinds))]
    legs = max(1, math.ceil((end_s - start_s) / _LEG_S))
    for leg, (first_s, last_s) in enumerate(pairwise(np.linspace(start_s, end_s, legs + 1))):
        leg_progress = progress.part(leg / legs, (leg + 1) / legs)
        async for track, part in sampled_tracks(
            motion, motion.select(indices), first_s, last_s, leg_progress, earth_fixed=False
        ):
            found.append(await _eclipses_on(track, part))
    columns = ([getattr(part, field.name) for part in found] for field in fields(Eclipses))
    eclipses = Eclipses(*map(np.concatenate, columns))
    return _joined(eclipses.take(np.lexsort((eclipses.start_s, eclipses.satellite))))


def _joined(parts: Eclipses) -> Eclipses:
    """Join the parts of eclipses that span two legs of the search, or a break in the motion."""
    goes_on = (
        (parts.satellite[1:] == parts.satellite[:-1]) & parts.cut_end[:-1] & parts.cut_start[1:]
    )
    goes_on &= parts.start_s[1:] - parts.end_s[:-1] < 1e-3
    if not goes_on.any():
        return parts
    first, last = np.flatnonzero(np.r_[True, ~goes_on]), np.flatnonzero(np.r_[~goes_on, True])
    return Eclipses(
        parts.satellite[first],
        parts.start_s[first],
        parts.end_s[last],
        np.fmin.reduceat(parts.umbra_start_s, first),
        np.fmax.reduceat(parts.umbra_end_s, first),
        parts.cut_start[first],
        parts.cut_end[last],
    )


async def _eclipses_on(track: Track, progress: Progress) -> Eclipses:
    """Find each passage through the penumbra on a track, with any umbra that lies within it."""
    sun_km = sun_teme_km(track.times_s(np.arange(len(track.taylor)), 0.0)).T.copy()
    await progress.advance(0)
    entry, leave = _shadow_spans(track, sun_km, _PENUMBRA)
    await progress.advance(0.5)
    dark_entry, dark_leave = _shadow_spans(track, sun_km, _UMBRA)
    # Each umbra belongs to the last penumbra that was entered before it.
    owner = np.searchsorted(entry[0] + entry[1], dark_entry[0] + dark_entry[1], side="right") - 1
    umbra_s = np.full((2, len(entry[0])), np.nan)
    np.fmin.at(umbra_s[0], owner, track.times_s(*dark_entry))
    np.fmax.at(umbra_s[1], owner, track.times_s(*dark_leave))
    return Eclipses(
        satellite=track.satellites[entry[0] // track.length],
        start_s=track.times_s(*entry),
        end_s=track.times_s(*leave),
        umbra_start_s=umbra_s[0],
        umbra_end_s=umbra_s[1],
        cut_start=(entry[0] % track.length == 0) & (entry[1] == 0),
        cut_end=leave[0] % track.length == track.length - 1,
    )


def _light(cone: int, position_km: Floats, sun_km: Floats) -> Floats:
    """Return a value that is positive outside the given shadow cone.

    Seen from the satellite, it compares the angle between the centres of the Earth and the Sun with
    the sum (penumbra) or the difference (umbra) of their angular radii, all as cosines.
    """
    to_sun = sun_km - position_km
    radius_km, distance_km = np.sqrt(dot(position_km, position_km)), np.sqrt(dot(to_sun, to_sun))
    earth, sun = np.minimum(EARTH_RADIUS_KM / radius_km, 1), SUN_RADIUS_KM / distance_km
    # This is cos(earth ± sun), from the sines of the two angular radii.
    touching = np.sqrt((1 - earth * earth) * (1 - sun * sun)) - cone * earth * sun
    light: Floats = touching + dot(position_km, to_sun) / (radius_km * distance_km)
    # Beyond the umbra's tip the Earth is too small to hide the Sun.
    return light if cone == _PENUMBRA else np.where(earth > sun, light, 1.0)


def _light_on(cone: int, arcs: Floats, x: Floats) -> Floats:
    """Return `_light` along arcs whose last two rows are the Sun's position and its motion."""
    return _light(cone, point_on(arcs, x), arcs[6] + arcs[7] * x)


def _shadow_spans(
    track: Track, sun_km: Floats, cone: int
) -> tuple[tuple[Indices, Floats], tuple[Indices, Floats]]:
    """Find where each span in a shadow cone starts and ends, as a node and a share of its arc."""

    def arcs_at(nodes: Indices) -> Floats:
        sun = sun_km[:, nodes]
        return np.concatenate([track.arcs(nodes), [sun, sun_km[:, nodes + 1] - sun]])

    def slope(arcs: Floats, x: Floats) -> Floats:
        return _light_on(cone, arcs, x + _NUDGE) - _light_on(cone, arcs, x - _NUDGE)

    light = _light(cone, track.nodes_km, sun_km)
    lit, column = light > 0, np.arange(len(light)) % track.length
    is_first, is_last = column == 0, column == track.length - 1
    crossing = np.flatnonzero(~is_last[:-1] & (lit[:-1] != lit[1:]))

    # A graze may fit between two lit nodes, beside the dimmest of a revolution.
    dimmest = (is_first | (light <= np.roll(light, 1))) & (is_last | (light <= np.roll(light, -1)))
    dip = np.flatnonzero(~is_last[:-1] & lit[:-1] & lit[1:] & (dimmest[:-1] | dimmest[1:]))
    arcs, zero, one = arcs_at(dip), np.zeros(len(dip)), np.ones(len(dip))
    early, late = slope(arcs, zero), slope(arcs, one)
    turns = (early <= 0) & (late > 0)
    dip, arcs = dip[turns], arcs[..., turns]
    x = roots_between(slope, arcs, (zero[turns], one[turns]), (early[turns], late[turns]), 1e-4)
    deepest = _light_on(cone, arcs, x)
    dip, x, deepest = dip[deepest <= 0], x[deepest <= 0], deepest[deepest <= 0]

    # A crossing has one root on its arc. A graze has one on each side of its deepest point.
    node = np.concatenate([crossing, dip, dip])
    ends = (
        np.concatenate([np.zeros(len(crossing) + len(dip)), x]),
        np.concatenate([np.ones(len(crossing)), x, np.ones(len(dip))]),
    )
    values = (
        np.concatenate([light[crossing], light[dip], deepest]),
        np.concatenate([light[crossing + 1], deepest, light[dip + 1]]),
    )
    x = roots_between(partial(_light_on, cone), arcs_at(node), ends, values, _TOLERANCE)

    def edges(roots: Flags, cut: Flags) -> tuple[Indices, Floats]:
        nodes = np.concatenate([node[roots], np.flatnonzero(cut)])
        shares = np.concatenate([x[roots], np.zeros(cut.sum())])
        order = np.argsort(nodes)
        return nodes[order], shares[order]

    return edges(values[0] > 0, is_first & ~lit), edges(values[1] > 0, is_last & ~lit)
