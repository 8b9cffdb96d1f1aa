"""Passes, held as columns."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from subpoint.core.constants import Flags, Floats, Indices
from subpoint.core.progress import Progress


@dataclass(frozen=True, eq=False)
class Passes:
    """Passes as columns, in which `satellite` and `site` are indices.

    An edge is flagged as cut if the window, an outage or a failure of the orbit made it.
    """

    satellite: Indices
    site: Indices
    aos_s: Floats
    los_s: Floats
    peak_s: Floats
    max_elevation_deg: Floats
    aos_azimuth_deg: Floats
    peak_azimuth_deg: Floats
    los_azimuth_deg: Floats
    cut_start: Flags
    cut_end: Flags

    @classmethod
    def join(cls, parts: Sequence["Passes"]) -> "Passes":
        if len(parts) == 1:
            return parts[0]
        kinds = [np.intp] * 2 + [np.float64] * 7 + [np.bool_] * 2
        return cls(
            *(
                np.concatenate([np.zeros(0, kind), *(getattr(part, field.name) for part in parts)])
                for field, kind in zip(fields(cls), kinds, strict=True)
            )
        )

    def __len__(self) -> int:
        return len(self.aos_s)

    @property
    def duration_s(self) -> Floats:
        return self.los_s - self.aos_s

    def rows_by_site(self, sites: int) -> list[Indices]:
        """Return the rows of each site's passes, in their order."""
        # A stable sort of 16-bit keys is a radix sort.
        rows = np.argsort(self.site.astype(np.int16), kind="stable")
        return np.split(rows, np.cumsum(np.bincount(self.site, minlength=sites))[:-1])

    def take(self, rows: NDArray[Any] | slice) -> "Passes":
        """Return the passes at these indices, or where this mask is true."""
        if isinstance(rows, np.ndarray) and rows.dtype == bool:
            rows = np.flatnonzero(rows)
        return Passes(*(getattr(self, field.name)[rows] for field in fields(self)))

    async def take_in_steps(self, rows: Indices, progress: Progress) -> "Passes":
        """Return the passes at these indices, yielding to the page between columns."""
        columns: list[NDArray[Any]] = []
        for field in fields(self):
            await progress.advance(len(columns) / len(fields(self)))
            columns.append(getattr(self, field.name)[rows])
        return Passes(*columns)
