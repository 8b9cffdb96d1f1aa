"""Equal-angle cells on the ellipsoid, each judged at its centre."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from subpoint.core.arrays import ranges
from subpoint.core.constants import WGS84_E2, Flags, Floats, Indices


@dataclass(frozen=True, eq=False)
class Grid:
    """A box of cells out of a world grid of `world_rows` rows and twice as many columns.

    Cells are counted from 90° S, 180° W, and the box may run across the date line. Its points are
    the cells that are `inside`, row by row.
    """

    world_rows: int
    first_row: int
    first_column: int
    inside: Flags

    @property
    def cell_deg(self) -> float:
        return 180 / self.world_rows

    @cached_property
    def row_lat_deg(self) -> Floats:
        return (self.first_row + np.arange(len(self.inside)) + 0.5) * self.cell_deg - 90

    @cached_property
    def row_geocentric_rad(self) -> Floats:
        return np.arctan((1 - WGS84_E2) * np.tan(np.radians(self.row_lat_deg)))

    @cached_property
    def cells(self) -> tuple[Indices, Indices]:
        """The row and the column of each of the grid's points."""
        rows, columns = np.nonzero(self.inside)
        return rows, columns

    @property
    def lat_deg(self) -> Floats:
        return self.row_lat_deg[self.cells[0]]

    @property
    def lon_deg(self) -> Floats:
        east_deg: Floats = (self.first_column + self.cells[1] + 0.5) * self.cell_deg
        return east_deg % 360 - 180

    @cached_property
    def _point_at(self) -> Indices:
        return np.where(self.inside.ravel(), np.cumsum(self.inside) - 1, -1)

    def column_at(self, lon_rad: Floats) -> Floats:
        """Return each longitude as a number of cells east of the box's first centre."""
        cells: Floats = (np.degrees(lon_rad) + 180) / self.cell_deg - 0.5 - self.first_column
        return cells % (2 * self.world_rows)

    def near(self, direction: Floats, reach_rad: Floats) -> tuple[Indices, Indices]:
        """Return every pair of a cap and a grid point within it.

        Caps centre on (3, N) unit vectors.
        """
        x, y, z = direction
        lat, rows = np.arcsin(np.clip(z, -1, 1)), self.row_geocentric_rad
        cap, row = ranges(rows.searchsorted(lat - reach_rad), rows.searchsorted(lat + reach_rad))
        # The spherical law of cosines gives the half-width in longitude of a cap along a row.
        across = np.maximum(np.cos(lat), 1e-12)[cap] * np.cos(rows)[row]
        cosine = (np.cos(reach_rad)[cap] - z[cap] * np.sin(rows)[row]) / across
        half = np.degrees(np.arccos(np.clip(cosine, -1, 1))) / self.cell_deg
        middle, turn = self.column_at(np.arctan2(y, x))[cap], 2 * self.world_rows
        first = np.ceil(middle - half).astype(np.intp)
        count = np.minimum(np.floor(middle + half).astype(np.intp) + 1 - first, turn)
        first %= turn
        width, base = self.inside.shape[1], np.tile(row * self.inside.shape[1], 2)
        # A run that passes the last column goes on as a second run from the first.
        starts = np.concatenate([first, np.zeros_like(first)])
        ends = np.minimum(np.concatenate([first + count, first + count - turn]), width)
        run, cell = ranges(base + starts, base + ends)
        point = self._point_at[cell]
        return np.tile(cap, 2)[run[point >= 0]], point[point >= 0]
