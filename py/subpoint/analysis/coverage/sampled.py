"""How many satellites each cell has in view at each step."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from subpoint.analysis.coverage.target import Target
from subpoint.analysis.declaration import Runtime
from subpoint.analysis.study import Study
from subpoint.core.constants import Flags, Floats, Indices
from subpoint.core.errors import LimitError
from subpoint.core.intervals import blank_downtime
from subpoint.core.wording import times_over
from subpoint.geometry.footprint import AccessConstraints, sun_direction_ecef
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
    """Raise `LimitError` if sampling this grid at this step would take too much work."""
    reach_rad = target.constraints.widest_rad(study.motion.mean_orbits().axis_km)
    rows = np.nansum(reach_rad) * 2 / np.pi * len(grid.inside)
    # The unit is one footprint on one row. A state costs about ten, and a cell about a third.
    work = study.step_count(step_s) * (rows + 10 * len(study.fleet) + grid.inside.size / 3)
    if work > MOST_WORK:
        raise LimitError(
            f"That is about {times_over(work / MOST_WORK)} the limit on coverage's work. "
            "Raise step_s or grid_deg, or narrow the hours, satellites or area."
        )


class _Counts:
    """Counts of the satellites in view over some steps, for each cell and for each row."""

    def __init__(self, grid: Grid, satellites: int) -> None:
        self.covered, self.total, self.most = np.zeros((3, *grid.inside.shape), np.int64)
        self.fewest = np.full(grid.inside.shape, satellites, np.int64)
        self.by_count = np.zeros((len(grid.inside), MOST_FOLDS + 1), np.int64)

    def add_row(self, row: int, counts: NDArray[Any], inside: Flags, fold: int) -> None:
        """Add one row's counts, which have the shape (steps, columns)."""
        lowest, highest = counts.min(axis=0), counts.max(axis=0)
        np.minimum(self.fewest[row], lowest, out=self.fewest[row])
        np.maximum(self.most[row], highest, out=self.most[row])
        self.covered[row] += len(counts) if lowest.min() >= fold else (counts >= fold).sum(axis=0)
        self.total[row] += counts.sum(axis=0)
        tally = np.bincount((counts if inside.all() else counts[:, inside]).ravel())
        self.by_count[row, : min(len(tally), MOST_FOLDS)] += tally[:MOST_FOLDS]
        self.by_count[row, MOST_FOLDS] += tally[MOST_FOLDS:].sum()

    def add(self, other: "_Counts") -> None:
        """Merge in the counts of another block of steps."""
        self.covered += other.covered
        self.total += other.total
        self.by_count += other.by_count
        np.minimum(self.fewest, other.fewest, out=self.fewest)
        np.maximum(self.most, other.most, out=self.most)


def step_blocks(steps: int, at_once: int) -> list[tuple[range]]:
    """Cut the steps into jobs of at most `at_once` steps each."""
    return [(range(steps)[first : first + at_once],) for first in range(0, steps, at_once)]


async def sample_shares(
    study: Study, target: Target, grid: Grid, step_s: float, fold: int, runtime: Runtime
) -> CoverageStatistics:
    """Return each cell's coverage by at least `fold` satellites, sampled every `step_s`."""
    steps, width = study.step_count(step_s), grid.inside.shape[1]
    at_once = max(1, min(_STATES_AT_ONCE // len(study.fleet), _CELL_STEPS_AT_ONCE // width))
    counts = _Counts(grid, len(study.fleet))
    shared = study, target.constraints, grid, step_s, fold
    await runtime.fold(_count_in_view, shared, step_blocks(steps, at_once), counts.add)
    areas = (counts.by_count * np.cos(np.radians(grid.row_lat_deg))[:, None]).sum(axis=0)
    return CoverageStatistics(
        counts.covered[grid.inside] / steps,
        counts.total[grid.inside] / steps,
        counts.fewest[grid.inside].astype(np.intp),
        counts.most[grid.inside].astype(np.intp),
        areas / areas.sum(),
    )


async def _count_in_view(
    shared: tuple[Study, AccessConstraints, Grid, float, int], steps: range, runtime: Runtime
) -> _Counts:
    """Count the working satellites that each cell has in view during one block of steps."""
    study, constraints, grid, step_s, fold = shared
    times_s = study.start_s + step_s * np.arange(steps.start, steps.stop)
    positions_km = study.motion.positions_teme_km(times_s)
    blank_downtime(positions_km, times_s, study.satellite_downtime)
    teme_km = np.moveaxis(positions_km, -1, 0).reshape(3, -1)
    step = np.tile(np.arange(len(times_s)), len(study.fleet))
    groups = footprints(teme_km, step, times_s, constraints, grid)
    sun = None if constraints.min_sun_deg is None else sun_direction_ecef(times_s)
    found = _Counts(grid, len(study.fleet))
    for row, inside in enumerate(grid.inside):
        await runtime.progress.advance(row / len(grid.inside))
        counts = counts_in_row(groups, constraints, grid, row, len(times_s))
        if sun is not None and constraints.min_sun_deg is not None:
            counts *= _sun_elevation_deg(sun, grid, row) >= constraints.min_sun_deg
        found.add_row(row, counts, inside, fold)
    return found


def _sun_elevation_deg(sun: Floats, grid: Grid, row: int) -> Floats:
    """Return the Sun's elevation along a row, as (steps, columns), from its ECEF directions."""
    lat = math.radians(grid.row_lat_deg[row])
    column = grid.first_column + np.arange(grid.inside.shape[1]) + 0.5
    lon = np.radians(column * grid.cell_deg - 180)
    x, y, z = sun[..., None]
    sine = math.cos(lat) * (x * np.cos(lon) + y * np.sin(lon)) + math.sin(lat) * z
    elevation_deg: Floats = np.degrees(np.arcsin(sine.clip(-1, 1)))
    return elevation_deg
