"""Shells and planes as mean elements show them, and the +Grid of links between their satellites."""

import itertools
from dataclasses import dataclass

import numpy as np

from subpoint.core.constants import Floats, Indices
from subpoint.motion.protocol import Motion

ALTITUDE_GAP_KM = 15.0
LEAST_IN_PLANE = 3

# A satellite with under this share of its group this near in altitude is taken to be in transit.
_CROWD_KM = 5.0
_CROWD_SHARE = 0.02
_SEAM_RATIO = 2.5
# A bias in phase, in slots, that breaks the tie between two equally near neighbours.
_LEAN = 0.05


@dataclass(frozen=True)
class Plane:
    satellites: Indices
    """The satellites are in their order round the orbit."""
    phase_deg: Floats
    """The mean argument of latitude of each satellite."""
    node_deg: float


Shell = list[Plane]
"""A shell's planes are in order of their ascending nodes."""


def _inclination_gap_deg(count: int) -> float:
    return max(0.3, 30 / count)


def _node_gap_deg(count: int) -> float:
    """Return the least gap between nodes that separates two planes.

    A small fleet has few planes, which may be kept more loosely.
    """
    return min(10.0, max(0.7, 150 / count))


def designed_shell(motion: Motion, satellites: Indices, plane_of: Indices, time_s: float) -> Shell:
    """Return the shell of satellites whose planes are known from their design."""
    angles_deg = _angles_deg(motion, satellites, time_s)
    members = (np.flatnonzero(plane_of == plane) for plane in np.unique(plane_of))
    return [_plane(satellites[rows], *angles_deg[:, rows]) for rows in members]


def inferred_shells(motion: Motion, satellites: Indices, time_s: float) -> list[Shell]:
    """Group satellites into shells and planes by their mean elements, the largest shell first.

    Satellites that fit no plane, as on their way up or down, are left out.
    """
    first_s, last_s = motion.usable_span_s(time_s, time_s, satellites)
    satellites = satellites[first_s <= last_s]
    if not len(satellites):
        return []
    orbits = motion.mean_orbits(satellites)
    inclination_deg, altitude_km = orbits.inclination_deg, orbits.altitude_km
    angles_deg = _angles_deg(motion, satellites, time_s)
    shells = []
    for alike in _runs(inclination_deg, _inclination_gap_deg(len(satellites))):
        heights_km = np.sort(altitude_km[alike])
        low, high = (heights_km.searchsorted(altitude_km[alike] + s * _CROWD_KM) for s in (-1, 1))
        settled = alike[high - low >= _CROWD_SHARE * len(alike)]
        for level in _runs(altitude_km[settled], ALTITUDE_GAP_KM):
            rows = settled[level]
            planes = [rows[members] for members in _by_node(angles_deg[0, rows])]
            shell = [
                _plane(satellites[plane], *angles_deg[:, plane])
                for plane in planes
                if len(plane) >= LEAST_IN_PLANE
            ]
            shells.append(sorted(shell, key=lambda plane: round(plane.node_deg + 0.01, 6) % 360))
    return sorted(filter(None, shells), key=lambda s: -sum(len(plane.satellites) for plane in s))


def _angles_deg(motion: Motion, satellites: Indices, time_s: float) -> Floats:
    """Return the mean node and argument of latitude, rounded so that ties fall alike everywhere."""
    angles_deg: Floats = np.degrees(motion.mean_angles_rad(satellites, time_s)).round(6)
    return angles_deg % 360


def _runs(values: Floats, gap: float) -> list[Indices]:
    """Group the values' indices in rising order, with a new group after each wider gap."""
    order = np.argsort(values, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(values[order]) > gap) + 1) if len(order) else []


def _by_node(node_deg: Floats) -> list[Indices]:
    """Group satellites into planes by the gaps between their ascending nodes."""
    gap_deg, ordered = _node_gap_deg(len(node_deg)), np.sort(node_deg)
    widest = int(np.diff(ordered, prepend=ordered[-1] - 360).round(6).argmax())
    east_deg = (node_deg - ordered[widest]) % 360
    planes, pending = [], _runs(east_deg, gap_deg)
    while pending:
        run = pending.pop()
        # Drifting satellites can chain planes together, so a wide run is cut at its widest gap.
        if east_deg[run[-1]] - east_deg[run[0]] > 3 * gap_deg:
            pending += np.split(run, [int(np.diff(east_deg[run]).round(6).argmax()) + 1])
        else:
            planes.append(run)
    return planes


def _plane(satellites: Indices, node_deg: Floats, phase_deg: Floats) -> Plane:
    """Return these satellites as a plane, in order of phase and with their median node."""
    order = np.argsort(phase_deg, kind="stable")
    middle_deg = node_deg[0] + np.median((node_deg - node_deg[0] + 180) % 360 - 180)
    return Plane(satellites[order], phase_deg[order], float(middle_deg % 360))


def plus_grid(shells: list[Shell]) -> Indices:
    """Return the crosslinks of the +Grid topology, with shape (2, links).

    Each satellite links fore and aft in its plane, and to the nearest in phase in each plane beside
    it. No link crosses a seam, where the nodes are much further apart than elsewhere.
    """
    links = [np.zeros((2, 0), np.intp)]
    for shell in shells:
        links += [np.array([plane.satellites, np.roll(plane.satellites, -1)]) for plane in shell]
        pairs = list(itertools.pairwise([*shell, shell[0]]))
        gaps_deg = [(east.node_deg - west.node_deg) % 360 for west, east in pairs]
        usual_deg = sorted(gaps_deg)[(len(gaps_deg) - 1) // 2]
        for number, ((west, east), gap_deg) in enumerate(zip(pairs, gaps_deg, strict=True)):
            if gap_deg <= _SEAM_RATIO * usual_deg:
                links.append(_across(west, east, -_LEAN if number % 2 else _LEAN))
    low, high = np.sort(np.concatenate(links, axis=1), axis=0).astype(np.int64)
    return np.array(np.divmod(np.unique((low << 32 | high)[low < high]), 2**32), np.intp)


def _across(west: Plane, east: Plane, lean: float) -> Indices:
    """Pair the satellites of two neighbouring planes that are each other's nearest."""
    wanted_deg = west.phase_deg + lean * 360 / len(east.satellites)
    miss_deg = np.abs((east.phase_deg - wanted_deg[:, None] + 180) % 360 - 180).round(5)
    nearest = miss_deg.argmin(axis=1)
    mutual = miss_deg.argmin(axis=0)[nearest] == np.arange(len(nearest))
    return np.array([west.satellites[mutual], east.satellites[nearest[mutual]]])
