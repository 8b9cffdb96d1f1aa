"""How many satellites each cell has in view at each step."""

import math
from dataclasses import dataclass

import numpy as np

from subpoint.analysis.coverage.target import Target
from subpoint.analysis.study import Study
from subpoint.core.constants import Floats, Indices
from subpoint.core.errors import LimitError
from subpoint.core.intervals import blank_downtime
from subpoint.core.progress import Progress
from subpoint.core.wording import times_over
from subpoint.geometry.footprint import sun_direction_ecef
from subpoint.geometry.grid import Grid
from subpoint.geometry.runs import counts_in_row, footprints

MOST_FOLDS = 64
MOST_WORK = 2e9

_STATES_AT_ONCE = 40_000
_CELL_STEPS_AT_ONCE = 100_000


@dataclass(frozen=True)
class CoverageStatistics:
    """The coverage of each point, as shares from 0 to 1, and the overall counts in view."""

    covered: Floats
    mean_in_view: Floats
    fewest: Indices
    most: Indices
    by_count: Floats
    """The share of area and time with 0, 1, 2, ... in view. The last entry is that many or more."""


def refuse_past_limit(study: Study, target: Target, grid: Grid, step_s: float) -> None:
    reach_rad = target.constraints.widest_rad(study.motion.mean_orbits().axis_km)
    rows = np.nansum(reach_rad) * 2 / np.pi * len(grid.inside)
    # The unit is one footprint on one row. A state costs about ten, and a cell about a third.
    work = study.step_count(step_s) * (rows + 10 * len(study.fleet) + grid.inside.size / 3)
    if work > MOST_WORK:
        raise LimitError(
            f"That is about {times_over(work / MOST_WORK)} the limit on coverage's work. "
            "Raise step_s or grid_deg, or narrow the hours, satellites or area."
        )


async def sample_shares(
    study: Study, target: Target, grid: Grid, step_s: float, fold: int, progress: Progress
) -> CoverageStatistics:
    rows, width = grid.inside.shape
    covered, total, most = np.zeros((3, rows, width), np.int64)
    fewest = np.full((rows, width), len(study.fleet), np.int64)
    by_count = np.zeros((rows, MOST_FOLDS + 1), np.int64)
    steps = study.step_count(step_s)
    at_once = max(1, min(_STATES_AT_ONCE // len(study.fleet), _CELL_STEPS_AT_ONCE // width))
    for first in range(0, steps, at_once):
        times_s = study.start_s + step_s * np.arange(first, min(first + at_once, steps))
        positions_km = study.motion.positions_teme_km(times_s)
        blank_downtime(positions_km, times_s, study.satellite_downtime)
        teme_km = np.moveaxis(positions_km, -1, 0).reshape(3, -1)
        step = np.tile(np.arange(len(times_s)), len(study.fleet))
        groups = footprints(teme_km, step, times_s, target.constraints, grid)
        sun = None if target.constraints.min_sun_deg is None else sun_direction_ecef(times_s)
        for row, inside in enumerate(grid.inside):
            await progress.advance((first + len(times_s) * row / rows) / steps)
            counts = counts_in_row(groups, target.constraints, grid, row, len(times_s))
            if sun is not None and target.constraints.min_sun_deg is not None:
                counts *= _sun_elevation_deg(sun, grid, row) >= target.constraints.min_sun_deg
            lowest, highest = counts.min(axis=0), counts.max(axis=0)
            np.minimum(fewest[row], lowest, out=fewest[row])
            np.maximum(most[row], highest, out=most[row])
            covered[row] += len(counts) if lowest.min() >= fold else (counts >= fold).sum(axis=0)
            total[row] += counts.sum(axis=0)
            tally = np.bincount((counts if inside.all() else counts[:, inside]).ravel())
            by_count[row, : min(len(tally), MOST_FOLDS)] += tally[:MOST_FOLDS]
            by_count[row, MOST_FOLDS] += tally[MOST_FOLDS:].sum()
    areas = (by_count * np.cos(np.radians(grid.row_lat_deg))[:, None]).sum(axis=0)
    return CoverageStatistics(
        covered[grid.inside] / steps,
        total[grid.inside] / steps,
        fewest[grid.inside].astype(np.intp),
        most[grid.inside].astype(np.intp),
        areas / areas.sum(),
    )


def _sun_elevation_deg(sun: Floats, grid: Grid, row: int) -> Floats:
    lat = math.radians(grid.row_lat_deg[row])
    column = grid.first_column + np.arange(grid.inside.shape[1]) + 0.5
    lon = np.radians(column * grid.cell_deg - 180)
    x, y, z = sun[..., None]
    sine = math.cos(lat) * (x * np.cos(lon) + y * np.sin(lon)) + math.sin(lat) * z
    elevation_deg: Floats = np.degrees(np.arcsin(sine.clip(-1, 1)))
    return elevation_deg
