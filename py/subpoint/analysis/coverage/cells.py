"""The cells whose centres lie in a region and a band of latitudes."""

import math

import numpy as np

from subpoint.core.arrays import ranges
from subpoint.core.constants import Flags, Floats
from subpoint.core.errors import InputError, LimitError
from subpoint.formats.sites.region import Region
from subpoint.formats.sites.rings import Ring
from subpoint.geometry.grid import Grid

MOST_CELLS = 1_100_000

_ROUND_SIZES_DEG = (0.005, 0.01, 0.02, 0.05, 0.1, 0.25, 0.5, 1, 2, 3, 5, 10)
_FEWEST_CELLS, _MOST_REFINED_CELLS = 200, 300_000
_MOST_CROSSINGS = 5_000_000


def grid_over(
    region: Region | None,
    band_deg: tuple[float, float],
    cell_deg: float | None,
    world_deg: float,
    *,
    may_be_empty: bool = False,
) -> Grid:
    """Make the grid of cells whose centres lie in a region and a band of latitudes.

    By default a smaller area gets finer cells, about as many as `world_deg` gives the Earth.
    """
    (south, north), west, width = band_deg, -180.0, 360.0
    if region:
        south = max(south, min(float(ring.lat_deg.min()) for ring in region.rings))
        north = min(north, max(float(ring.lat_deg.max()) for ring in region.rings))
        west, width = _longitudes(region.rings)
    may_refine = cell_deg is None and region is not None and bool(region.name)
    if cell_deg is None:
        wanted_deg = world_deg * math.sqrt(max(north - south, 0) * width / (180 * 360))
        cell_deg = next(size for size in _ROUND_SIZES_DEG if size >= wanted_deg)
    world_rows = round(180 / cell_deg)
    cell_deg = 180 / world_rows

    first_row = max(0, math.ceil((south + 90) / cell_deg - 0.5))
    rows = max(0, min(math.floor((north + 90) / cell_deg + 0.5), world_rows) - first_row)
    first_column = math.floor((west + 180) / cell_deg)
    columns = min(math.ceil((west + width + 180) / cell_deg) - first_column, 2 * world_rows)
    if rows * columns > MOST_CELLS:
        raise LimitError(
            f"That grid has {rows * columns:,} cells, and the limit is {MOST_CELLS:,}. "
            "Raise grid_deg, or narrow the area."
        )
    grid = Grid(world_rows, first_row, first_column, np.ones((rows, columns), bool))
    if region:
        grid = Grid(world_rows, first_row, first_column, _inside(region.rings, grid))
    # Islands and overseas parts make a country's box large, and leave few cells on its land.
    finer = [size for size in _ROUND_SIZES_DEG if size < cell_deg * 0.99]
    while may_refine and finer and grid.inside.sum() < _FEWEST_CELLS:
        if grid.inside.size * (grid.cell_deg / finer[-1]) ** 2 > _MOST_REFINED_CELLS:
            break
        grid = grid_over(region, band_deg, finer.pop(), world_deg, may_be_empty=True)
    if not (may_be_empty or grid.inside.any()):
        raise InputError(
            f"No cell of {cell_deg:.4g}° has its centre in that area. Lower grid_deg, check that "
            "the region meets the latitudes, or name the spot in places."
        )
    return grid


def _longitudes(rings: list[Ring]) -> tuple[float, float]:
    """Return the western edge and the width of the narrowest box that holds the rings."""
    wests = np.array([ring.lon_deg.min() for ring in rings])
    widths = np.array([ring.lon_deg.max() for ring in rings]) - wests
    order = np.argsort(wests := (wests + 180) % 360 - 180)
    wests, easts = wests[order], (wests + widths)[order]
    reached = np.maximum.accumulate(np.r_[easts.max() - 360, easts[:-1]])
    widest = int((wests - reached).argmax())
    gap_deg = float(wests[widest] - reached[widest])
    return (float(wests[widest]), 360 - gap_deg) if gap_deg > 0 else (-180.0, 360.0)


def _inside(rings: list[Ring], box: Grid) -> Flags:
    """Flag the cells inside the rings, by scanline filling between pairs of crossings."""

    def edges(corners: list[Floats]) -> tuple[Floats, Floats]:
        return np.concatenate([c[:-1] for c in corners]), np.concatenate([c[1:] for c in corners])

    lon0, lon1 = edges([ring.lon_deg for ring in rings])
    lat0, lat1 = edges([ring.lat_deg for ring in rings])
    # Each edge crosses the rows whose latitudes lie between those of its ends.
    first, last = (box.row_lat_deg.searchsorted(f(lat0, lat1)) for f in (np.minimum, np.maximum))
    if (last - first).sum(dtype=np.int64) > _MOST_CROSSINGS:
        raise LimitError("The region's outline is too intricate. Simplify it, or raise grid_deg.")
    edge, row = ranges(first, last)
    share = (box.row_lat_deg[row] - lat0[edge]) / (lat1 - lat0)[edge]
    lon_deg = lon0[edge] + share * (lon1 - lon0)[edge]
    column = np.ceil((lon_deg + 180) / box.cell_deg - 0.5).astype(np.intp) - box.first_column
    ring = np.repeat(np.arange(len(rings)), [len(ring.lon_deg) - 1 for ring in rings])[edge]
    # Along one row, a ring's crossings alternate between entering and leaving it.
    order = np.lexsort((column, row, ring))
    enters, leaves = order[::2], order[1::2]

    turn, width = 2 * box.world_rows, box.inside.shape[1]
    sign = np.array([-1 if ring.is_hole else 1 for ring in rings])[ring[enters]]
    start = column[enters] % turn
    end = start + np.minimum(column[leaves] - column[enters], turn)
    # Each run's ends are marked, again where it wraps, and a running sum fills between them.
    steps = np.zeros((len(box.inside), width + 1), np.intp)
    for at, change in ((start, sign), (end, -sign), (0 * start, sign), (end - turn, -sign)):
        np.add.at(steps, (row[enters], np.clip(at, 0, width)), change)
    return steps.cumsum(axis=1)[:, :-1] > 0
