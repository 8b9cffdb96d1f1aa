"""How many satellites each cell of a grid has in view.

Along a row of cells a footprint is one run of longitudes, whose ends have a closed form. Only the
ends are marked, and a running sum fills the runs, so no satellite is ever tried against a cell.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from subpoint.core.constants import EARTH_RADIUS_KM, WGS84_E2, WGS84_RADIUS_KM, Floats, Indices
from subpoint.geometry.footprint import AccessConstraints
from subpoint.geometry.grid import Grid
from subpoint.motion.frames import gmst_rad


@dataclass(frozen=True)
class Footprints:
    """The footprints of satellites with a like reach at some time steps, from south to north."""

    lat_rad: Floats
    z_km: Floats
    radius2_km2: Floats
    per_axis_km: Floats
    """This is the reciprocal of the distance from the Earth's axis."""
    column: Floats
    step: Indices
    reach_rad: float
    weight: Floats | None


def footprints(
    teme_km: Floats,
    steps: Indices,
    times_s: Floats,
    constraints: AccessConstraints,
    grid: Grid,
    weights: Floats | None = None,
) -> list[Footprints]:
    """Group the footprints of (3, N) positions by reach. Each position is at one of the steps.

    Without weights, each footprint counts once.
    """
    x, y, z = teme_km
    axis2_km2 = np.maximum(x * x + y * y, 1e-12)
    radius2_km2 = axis2_km2 + z * z
    usable = np.flatnonzero(radius2_km2 > EARTH_RADIUS_KM**2)
    radius_km = np.sqrt(radius2_km2[usable])
    lat_rad = np.arcsin(np.clip(z[usable] / radius_km, -1, 1))
    # A few high satellites must not widen the search for many low ones.
    kind = np.frexp(radius_km - 6350)[1]
    groups = []
    for one_kind in np.flatnonzero(np.bincount(kind)).tolist():
        alike = np.flatnonzero(kind == one_kind)
        # Sixteen bits are sorted by counting, which is far quicker.
        rank = np.floor(lat_rad[alike] * 10_000).astype(np.int16)
        order = np.argsort(rank, kind="stable")
        at = usable[alike[order]]
        step = steps[at]
        groups.append(
            Footprints(
                rank[order] / 10_000,
                z[at],
                radius2_km2[at],
                1 / np.sqrt(axis2_km2[at]),
                grid.column_at(np.arctan2(y[at], x[at]) - gmst_rad(times_s)[step]),
                step,
                float(constraints.widest_rad(radius_km[alike].max())) + 2e-4,
                None if weights is None else weights[at],
            )
        )
    return groups


def counts_in_row(
    groups: list[Footprints], constraints: AccessConstraints, grid: Grid, row: int, steps: int
) -> NDArray[Any]:
    """Sum the weights of the satellites in view of each cell of a row, as (steps, columns)."""
    turn, width = 2 * grid.world_rows, grid.inside.shape[1]
    is_weighted = any(group.weight is not None for group in groups)
    marks: NDArray[Any] = np.zeros(steps * (width + 1), np.float64 if is_weighted else np.intp)
    lat_rad = grid.row_geocentric_rad[row]
    for group in groups:
        south, north = group.lat_rad.searchsorted(lat_rad + group.reach_rad * np.array([-1, 1]))
        if south == north:
            continue
        near = slice(south, north)
        half = _cos_half_run(group, near, constraints, math.radians(grid.row_lat_deg[row]))
        np.arccos(half.clip(-1, 1, out=half), out=half)
        # Slightly short, so that a run right round the Earth does not meet itself.
        half *= (turn / 2 - 1e-9) / math.pi
        # A whole turn is added so that truncation rounds down on both sides of column 0.
        middle = group.column[near] + (turn + 1)
        start, end = (middle - half).astype(np.intp), (middle + half).astype(np.intp)
        start_turns, end_turns = start // turn, end // turn
        start -= start_turns * turn
        end -= end_turns * turn
        if width < turn:
            start, end = np.minimum(start, width), np.minimum(end, width)
        base = group.step[near] * (width + 1)
        wraps = end_turns > start_turns
        weight = None if group.weight is None else group.weight[near]
        # A run that wraps past the last column also opens again at the first.
        opening = None if weight is None else np.append(weight, weight[wraps])
        marks += np.bincount(np.r_[start + base, base[wraps]], opening, len(marks))
        marks -= np.bincount(end + base, weight, len(marks))
    return marks.reshape(steps, -1)[:, :width].cumsum(axis=1)


def _cos_half_run(
    group: Footprints, near: slice, constraints: AccessConstraints, lat_rad: float
) -> Floats:
    """Return the cosine of the longitude, from each satellite, at which a row leaves its footprint.

    A row lies on a sphere that touches the ellipsoid along it, and there the mask is a plain cap.
    """
    sin_lat = math.sin(lat_rad)
    cos_lat = math.cos(lat_rad)
    mask = math.radians(constraints.mask_deg)
    normal_km = WGS84_RADIUS_KM / math.sqrt(1 - WGS84_E2 * sin_lat**2)
    drop_km, level_km = normal_km * WGS84_E2 * sin_lat, normal_km * math.cos(mask)
    z_km, radius2_km2 = group.z_km[near], group.radius2_km2[near]
    # The tangent sphere's centre is `drop_km` below the Earth's. The sums are made in place.
    least: Floats = z_km * (2 * drop_km)
    least += radius2_km2
    least += drop_km**2 - level_km**2
    np.sqrt(np.abs(least, out=least), out=least)
    least *= math.sin(mask) / cos_lat
    least += (level_km * math.cos(mask) - drop_km * sin_lat) / cos_lat
    least -= z_km * (sin_lat / cos_lat)
    if constraints.sensor:
        from_axis_km, row_z_km = normal_km * cos_lat, normal_km * sin_lat - drop_km
        ground_km, radius_km = math.hypot(from_axis_km, row_z_km), np.sqrt(radius2_km2)
        # The sensor's footprint is a second cap, and the narrower run holds.
        edge = constraints.sensor.cos_reach(radius_km, ground_km) * radius_km * ground_km
        least = np.maximum(least, (edge - z_km * row_z_km) / from_axis_km)
    least *= group.per_axis_km[near]
    return least
