"""Every access of some satellites to many points, however brief. Edges are roots, not samples.

Each arc of a track is cut into strides about as long as the footprint is wide. Only the points
within a spherical cap around a stride are tried, so the cost follows the area of the footprints.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from subpoint.core import kernels
from subpoint.core.arrays import columns, concatenated, dot, rows_as_columns
from subpoint.core.constants import Floats, Indices
from subpoint.core.progress import Progress
from subpoint.core.roots import roots_between
from subpoint.geometry.footprint import AccessConstraints, sun_direction_ecef
from subpoint.geometry.grid import Grid
from subpoint.geometry.sites import Sites
from subpoint.geometry.track import Track, point_on, sampled_tracks
from subpoint.motion.protocol import Motion

_MOST_STRIDES_PER_ARC = 8
_PAIRS_AT_ONCE = 14_000
_NUDGE = 1e-4
_TOLERANCE = 1e-6


class Accesses(NamedTuple):
    """Accesses in no particular order, of which a long one comes in pieces that touch."""

    satellite: Indices
    point: Indices
    start_s: Floats
    end_s: Floats


@dataclass(frozen=True, eq=False)
class Points:
    sites: Sites
    grid: Grid | None = None
    """The grid whose cells the sites are, if there is one. Cells are quicker to look up."""

    def __len__(self) -> int:
        return len(self.sites)

    @cached_property
    def table(self) -> Floats:
        """A table with a row for each point: position, vertical, mask's sine, and radius."""
        ecef_km, sin_mask = self.sites.ecef_km.T, np.sin(np.radians(self.sites.floor_deg))
        radius_km = np.sqrt(dot(ecef_km, ecef_km))
        return np.stack([*ecef_km, *self.sites.axes[2, :3], sin_mask, radius_km], axis=1)

    def near(self, direction: Floats, reach_rad: Floats) -> tuple[Indices, Indices]:
        """Return every pair of a cap, centred on a (3, N) unit vector, and a point within it."""
        if self.grid:
            return self.grid.near(direction, reach_rad)
        own = self.table.T[:3] / self.table.T[7]
        point, cap = np.nonzero(dot(direction, own[..., None]) >= np.cos(reach_rad))
        return cap, point

    def cost_per_cap(self, reach_rad: float) -> float:
        """Estimate the work, in pairs tried, of searching one cap of this radius."""
        within = len(self) * (1 - math.cos(reach_rad)) / 2
        tried = len(self.grid.inside) * reach_rad / 2 if self.grid else len(self) / 10
        return 2 + within + tried


def estimate_access_count(
    motion: Motion, points: Points, constraints: AccessConstraints, seconds: float
) -> float:
    """Estimate the number of accesses from the area that the footprints sweep, spread evenly."""
    orbits = motion.mean_orbits()
    reach, travel_rad = constraints.widest_rad(orbits.axis_km), orbits.mean_motion_rad_s * seconds
    # A cap that moves along a great circle sweeps a band, plus its own area.
    swept = 2 * np.sin(reach) * travel_rad + 2 * np.pi * (1 - np.cos(reach))
    return float(np.nansum(swept)) / (4 * np.pi) * len(points)


async def find_accesses(
    motion: Motion,
    points: Points,
    constraints: AccessConstraints,
    start_s: float,
    end_s: float,
    progress: Progress,
) -> Accesses:
    """Find every access of the satellites to the points between two times.

    Each point is judged by the lowest limit of its horizon. The caller applies horizon profiles.
    """
    found = [Accesses(np.zeros(0, np.intp), np.zeros(0, np.intp), np.zeros(0), np.zeros(0))]
    async for track, part in sampled_tracks(
        motion, motion.select(None), start_s, end_s, progress, earth_fixed=True
    ):
        # Every node but each satellite's last starts an arc.
        nodes = np.flatnonzero(np.arange(1, len(track.taylor) + 1) % track.length)
        radius_km = np.sqrt(dot(track.nodes_km, track.nodes_km))
        velocity = track.taylor.T[3:6]
        travel_rad = float((np.sqrt(dot(velocity, velocity)) / radius_km).max())
        reach_rad = float(constraints.widest_rad(radius_km).mean())
        strides = min(math.ceil(travel_rad / (1.5 * reach_rad + 1e-9)), _MOST_STRIDES_PER_ARC) or 1
        cost = strides * points.cost_per_cap(reach_rad + travel_rad / strides / 2)
        at_once = max(1, int(_PAIRS_AT_ONCE / cost))
        for first in range(0, len(nodes), at_once):
            found.append(
                _accesses_on(track, nodes[first : first + at_once], strides, points, constraints)
            )
            await part.advance(first / len(nodes))
    return Accesses(*concatenated(found))


def _margin(
    constraints: AccessConstraints, position_km: Floats, point: Floats, sun: Floats | None
) -> Floats:
    """Return a value that is positive while a point meets every constraint on access.

    `point` has the columns of `Points.table` as its rows.
    """
    line = position_km - point[:3]
    # The mask's margin is the sine of the elevation less the sine of the mask.
    margin: Floats = dot(line, point[3:6]) / np.sqrt(dot(line, line)) - point[6]
    if constraints.sensor:
        radius_km = np.sqrt(dot(position_km, position_km))
        # The sensor's margin compares cosines of angles at the Earth's centre.
        cosine = dot(position_km, point[:3]) / (radius_km * point[7])
        margin = np.minimum(margin, cosine - constraints.sensor.cos_reach(radius_km, point[7]))
    if sun is not None and constraints.min_sun_deg is not None:
        height = dot(sun, point[3:6]) / np.sqrt(dot(sun, sun))
        margin = np.minimum(margin, height - math.sin(math.radians(constraints.min_sun_deg)))
    return margin


def _margin_on(constraints: AccessConstraints, data: Floats, x: Floats) -> Floats:
    """Return the access margin at the fraction `x` along each arc.

    `data` has the point's 8 rows, the arc's 18 and, if daylight matters, the Sun's position and
    motion.
    """
    sun = data[26:29] + data[29:32] * x if len(data) > 26 else None
    return _margin(constraints, point_on(data[8:26].reshape(6, 3, -1), x), data[:8], sun)


class _Strides(NamedTuple):
    """The arcs that start at `nodes`, each cut into `per_arc` equal strides.

    Strides are numbered with the first of every arc, then the second of every arc, and so on.
    """

    track: Track
    nodes: Indices
    per_arc: int
    paths: Floats
    """A column for each arc: its 18 coefficients, and perhaps the Sun's place and motion."""


def _accesses_on(
    track: Track, nodes: Indices, strides: int, points: Points, constraints: AccessConstraints
) -> Accesses:
    """Find the accesses on the arcs that start at these nodes, each cut into so many strides."""
    paths = track.arcs(nodes).reshape(18, -1)
    cap, point = points.near(*_caps(paths.reshape(6, 3, -1), strides, constraints))
    if constraints.min_sun_deg is not None:
        # The satellites of a track share their times.
        times_s = np.concatenate([track.times_s(nodes, x) for x in (0.0, 1.0)])
        distinct_s, place = np.unique(times_s, return_inverse=True)
        early, late = np.split(columns(sun_direction_ecef(distinct_s), place), 2, axis=1)
        paths = np.concatenate([paths, early, late - early])
    search = _by_kernel if kernels.HAS_KERNELS else _by_numpy
    return search(_Strides(track, nodes, strides, paths), cap, point, points, constraints)


def _by_kernel(
    strides: _Strides,
    stride: Indices,
    point: Indices,
    points: Points,
    constraints: AccessConstraints,
) -> Accesses:
    """Find the access, if any, of each pair of a stride and a point, in the compiled kernel."""
    track, (row, steps) = strides.track, np.divmod(strides.nodes, strides.track.length)
    clocks = [track.satellites[row], track.start_s[row], track.step_s[row], steps]
    paths = np.ascontiguousarray(np.concatenate([clocks, strides.paths]).T)
    limits = np.full(4, np.nan)
    if constraints.sensor:
        limits[:3] = constraints.sensor.terms
    if constraints.min_sun_deg is not None:
        limits[3] = math.sin(math.radians(constraints.min_sun_deg))
    pairs = stride.astype(np.float64), point.astype(np.float64), len(point)
    found, count = np.empty((4, len(point))), np.empty(1)
    search = paths, *paths.shape, strides.per_arc, np.ascontiguousarray(points.table), limits
    kernels.call("accessEdges", *search, *pairs, found, count)
    found = found[:, : int(count[0])]
    return Accesses(*found[:2].astype(np.intp), *found[2:])


def _by_numpy(
    strides: _Strides,
    stride: Indices,
    point: Indices,
    points: Points,
    constraints: AccessConstraints,
) -> Accesses:
    """Find the access, if any, of each pair of a stride and a point, as the kernel does."""
    track, nodes, per_arc = strides[:3]
    node, paths = np.tile(nodes, per_arc), np.tile(strides.paths, per_arc)
    arcs, before = paths[:18].reshape(6, 3, -1), np.repeat(np.arange(per_arc), len(nodes))
    x0, x1 = before / per_arc, (before + 1) / per_arc

    def sampled(x: Floats, rows: Indices, ground: Floats) -> Floats:
        position_km = rows_as_columns(np.ascontiguousarray(point_on(arcs, x).T), rows)
        sun = columns(paths[18:21] + paths[21:] * x, rows) if len(paths) > 18 else None
        return _margin(constraints, position_km, ground, sun)

    by_stride = np.ascontiguousarray(paths.T)

    def data_of(pairs: Indices) -> Floats:
        parts = (points.table, point[pairs]), (by_stride, stride[pairs])
        return np.concatenate([rows_as_columns(*part) for part in parts])

    ground = rows_as_columns(points.table, point)
    first, last = sampled(x0, stride, ground), sampled(x1, stride, ground)
    starts, ends = x0[stride], x1[stride]
    margin: Callable[[Floats, Floats], Floats] = partial(_margin_on, constraints)

    # An access that fits within a stride has a margin that rises at one end and falls at the other.
    hidden = np.flatnonzero((first <= 0) & (last <= 0))
    rise = sampled(x0 + _NUDGE, stride[hidden], ground[:, hidden]) - first[hidden]
    hidden, rise = hidden[rise > 0], rise[rise > 0]
    fall = last[hidden] - sampled(x1 - _NUDGE, stride[hidden], ground[:, hidden])
    hidden, rise, fall = hidden[fall <= 0], rise[fall <= 0], fall[fall <= 0]
    data = data_of(hidden)
    peak = roots_between(
        lambda data, x: margin(data, x + _NUDGE / 2) - margin(data, x - _NUDGE / 2),
        data,
        (starts[hidden], ends[hidden]),
        (rise, fall),
        _NUDGE,
    )
    top = margin(data, peak)
    brief, peak, top = hidden[top > 0], peak[top > 0], top[top > 0]

    opens = np.flatnonzero((first <= 0) & (last > 0))
    closes = np.flatnonzero((first > 0) & (last <= 0))
    edges = np.concatenate([opens, closes])
    roots = roots_between(
        margin,
        data_of(np.concatenate([edges, brief, brief])),
        (np.r_[starts[edges], starts[brief], peak], np.r_[ends[edges], peak, ends[brief]]),
        (np.r_[first[edges], first[brief], top], np.r_[last[edges], top, last[brief]]),
        _TOLERANCE,
    )
    starts[opens], ends[closes], starts[brief], ends[brief] = np.split(
        roots, np.cumsum([len(opens), len(closes), len(brief)])
    )
    seen = np.r_[np.flatnonzero((first > 0) | (last > 0)), brief]
    node = node[stride[seen]]
    return Accesses(
        track.satellites[node // track.length],
        point[seen],
        track.times_s(node, starts[seen]),
        track.times_s(node, ends[seen]),
    )


def _caps(arcs: Floats, strides: int, constraints: AccessConstraints) -> tuple[Floats, Floats]:
    """Return, for each stride, the centre and radius of a cap that holds all that it can see."""
    ends_and_middles = np.arange(2 * strides + 1)[:, None] / (2 * strides)
    places_km = point_on(arcs[:, :, None], ends_and_middles)
    radius_km = np.sqrt(dot(places_km, places_km))
    direction = places_km / radius_km
    travel_rad = np.arccos(np.minimum(dot(direction[:, :-1], direction[:, 1:]).min(axis=0), 1))
    reach_rad = constraints.widest_rad(radius_km.max(axis=0) * 1.001) + 1.02 * travel_rad + 1e-4
    return direction[:, 1::2].reshape(3, -1), np.tile(np.minimum(reach_rad, np.pi), strides)
