"""Values at a target's points, as a map and by latitude."""

import math
from collections.abc import Sequence

import numpy as np

from subpoint.analysis.coverage.target import Target
from subpoint.analysis.places import on_map
from subpoint.core.constants import Floats
from subpoint.geometry.grid import Grid
from subpoint.results import table
from subpoint.results.chart import Chart, Extent, Heat, Place, Plot, Series, WorldMap, line_plot

_MOST_ROWS = 180
_MOST_BARS = 30
_EXTREMES: dict[str, np.ufunc] = {"longest": np.maximum, "most": np.maximum, "fewest": np.minimum}


def point_charts(target: Target, column: table.Column, marks: Sequence[Place] = ()) -> list[Chart]:
    """Chart a value as a heat map of a grid, or as bars and a map of places."""
    grid = target.points.grid
    if not grid:
        names = [place.name for place in target.places]
        scope = f" (the first {_MOST_BARS})" if len(names) > _MOST_BARS else ""
        by_place = table.Table("", "", [table.texts("place", "Place", names), column])
        x, y = by_place.take(slice(_MOST_BARS)).columns
        bars = Plot.of("bar", f"{column.title} by place{scope}", x, y)
        return [bars, WorldMap(title="Places", places=[on_map(place) for place in target.places])]

    def heat(extent: Extent, rows: int, columns: int) -> Heat:
        low, high = float(column.values.min()), float(column.values.max())
        return Heat(
            title=column.title,
            unit=column.unit,
            rows=rows,
            columns=columns,
            values=_binned(grid, column, extent, rows, columns),
            low=low if low < high else 0,
            high=high or 1,
            extent=extent,
        )

    rows = min(grid.world_rows, _MOST_ROWS)
    close_up = None
    height, width = grid.inside.shape
    if width < grid.world_rows:
        south, west = grid.first_row * grid.cell_deg - 90, grid.first_column * grid.cell_deg - 180
        box = Extent(south, south + height * grid.cell_deg, west, west + width * grid.cell_deg)
        close_up = heat(box, min(height, _MOST_ROWS), min(width, 2 * _MOST_ROWS))
    world = heat(Extent(), rows, 2 * rows)
    return [WorldMap(title=column.title, heat=world, close_up=close_up, places=list(marks))]


def _binned(
    grid: Grid, column: table.Column, extent: Extent, rows: int, columns: int
) -> list[float | None]:
    """Return the mean of the points' values in each of a map's cells."""
    south, north, west, east = extent
    row = ((grid.lat_deg - south) / (north - south) * rows).astype(np.intp)
    cell = row * columns + ((grid.lon_deg - west) % 360 / (east - west) * columns).astype(np.intp)
    with np.errstate(invalid="ignore"):
        means = np.bincount(cell, column.values, rows * columns) / np.bincount(
            cell, None, rows * columns
        )
    return [None if math.isnan(mean) else mean for mean in means.round(column.decimals).tolist()]


def by_latitude(grid: Grid, columns: Sequence[table.Column]) -> table.Table:
    """Tabulate each row of cells by its mean, or by its extreme for a column of extremes."""
    rows, first, counts = np.unique(grid.cells[0], return_index=True, return_counts=True)

    def reduced(column: table.Column) -> table.Column:
        extreme = _EXTREMES.get(column.name.partition("_")[0])
        # Sums of whole numbers are exact, and so the same on every platform.
        scale = 10**column.decimals
        whole: Floats = np.rint(column.values * float(scale))
        values = (
            extreme.reduceat(whole, first) if extreme else np.add.reduceat(whole, first) / counts
        )
        return table.numbers(
            column.name, column.title, np.rint(values) / scale, column.unit, column.decimals
        )

    latitudes = table.numbers("lat_deg", "Latitude", grid.row_lat_deg[rows], "°", 4)
    return table.Table("latitudes", "By latitude", [latitudes, *map(reduced, columns)])


def latitude_curve(latitudes: table.Table, title: str, y_title: str, *names: str) -> Plot:
    shown = latitudes.take(slice(None, None, len(latitudes) // 400 + 1))
    x, lines = Series.of(shown.columns[0]), [shown.column(name) for name in names]
    return line_plot(title, x, lines, y_title, "Measure" if names[1:] else "")
