"""A site's climate from the ITU's digital maps, as the `itur` package carries them."""

import io
import math
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from subpoint.core.constants import Floats
from subpoint.core.errors import InputError

_RAIN_ABOVE_FREEZING_KM = 0.36
_HEADER_BYTES = 1024


@dataclass(frozen=True)
class _Map:
    """A file of values on a regular grid, which has a row for each latitude."""

    path: str
    first_lat_deg: float
    first_lon_deg: float
    step_deg: float

    @property
    def file(self) -> str:
        return f"itur/data/{self.path}.npz"

    def read(self, files: Mapping[str, bytes]) -> Floats:
        """Load this map's grid, or raise `InputError` if its file is missing or damaged."""
        rows = round(2 * abs(self.first_lat_deg) / self.step_deg) + 1
        shape = rows, rows + round(180 / self.step_deg)
        try:
            with zipfile.ZipFile(io.BytesIO(files[self.file])) as archive:
                if archive.getinfo("arr_0.npy").file_size <= 8 * math.prod(shape) + _HEADER_BYTES:
                    values: Floats = np.load(io.BytesIO(archive.read("arr_0.npy")))
                    if values.shape == shape and values.dtype.kind == "f":
                        return values
        except (KeyError, ValueError, EOFError, MemoryError, zipfile.BadZipFile, zlib.error):
            pass
        raise InputError(f"The map {self.file} is missing, damaged, or not that of itur 0.4.0.")

    def place(self, lat_deg: Floats, lon_deg: Floats) -> tuple[Floats, Floats]:
        """Return the rows and columns of these points, with their fractions."""
        west_deg = -180 if self.first_lon_deg == -180 else 0
        east_deg = (lon_deg - west_deg) % 360 + west_deg - self.first_lon_deg
        return np.abs(lat_deg - self.first_lat_deg) / self.step_deg, east_deg / self.step_deg

    def corners(self, lat_deg: Floats, lon_deg: Floats) -> Iterator[tuple[Floats, Floats, Floats]]:
        """Yield the four nodes around each point: row, column and bilinear weight (P.1144)."""
        row, column = self.place(lat_deg, lon_deg)
        first_row = np.minimum(np.floor(row), 180 / self.step_deg - 1)
        first_column = np.minimum(np.floor(column), 360 / self.step_deg - 1)
        for r, c in ((first_row + down, first_column + east) for down, east in np.ndindex(2, 2)):
            yield r, c, (1 - np.abs(row - r)) * (1 - np.abs(column - c))

    def bilinear(self, files: Mapping[str, bytes], lat_deg: Floats, lon_deg: Floats) -> Floats:
        values = self.read(files)
        parts = [_at(values, r, c) * weight for r, c, weight in self.corners(lat_deg, lon_deg)]
        return np.asarray(np.sum(parts, axis=0))


_RAIN_RATE = _Map("837/v7_r001", -90, -180, 0.125)
_FREEZING_HEIGHT = _Map("839/v4_esa0height", 90, 0, 1.5)
_CLOUD = _Map("840/v7_lred_1", 90, 0, 1.125)
_REFRACTIVITY = _Map("453/v13_nwet_annual_50", -90, -180, 0.75)
_TEMPERATURE = _Map("1510/v1_t_annual", -90, -180, 0.75)
_DENSITY, _TOTAL_VAPOUR, _SCALE_HEIGHT = (
    _Map(f"836/v6_{name}_1", 90, 0, 1.125) for name in ("rho", "v", "vsch")
)
_TERRAIN = _Map("836/v6_topo_0dot5", 90.5, -0.5, 0.5)

MAP_FILES = tuple(
    other.file
    for other in (
        *(_RAIN_RATE, _FREEZING_HEIGHT, _CLOUD, _REFRACTIVITY, _TEMPERATURE),
        *(_DENSITY, _TOTAL_VAPOUR, _SCALE_HEIGHT, _TERRAIN),
    )
)
"""The files that a climate needs, by their paths in the wheel."""


def mapped_climates(
    files: Mapping[str, bytes], lat_deg: Floats, lon_deg: Floats, height_km: Floats
) -> list[dict[str, float]]:
    """Return each site's climate. Near the North Pole the maps lack vapour and cloud."""
    place = files, lat_deg, lon_deg
    columns = {
        "rain_rate_mm_h": _RAIN_RATE.bilinear(*place),
        "rain_height_km": _FREEZING_HEIGHT.bilinear(*place) + _RAIN_ABOVE_FREEZING_KM,
        "vapour_density_g_m3": _vapour(_DENSITY, *place, height_km),
        "total_vapour_kg_m2": np.maximum(_vapour(_TOTAL_VAPOUR, *place, height_km), 0.01),
        "cloud_liquid_kg_m2": _CLOUD.bilinear(*place),
        "wet_refractivity_n": _REFRACTIVITY.bilinear(*place),
        "temperature_k": _TEMPERATURE.bilinear(*place),
    }
    return [
        {name: round(x, 4) for name, x in zip(columns, row, strict=True) if math.isfinite(x)}
        for row in np.array([*columns.values()]).T.tolist()
    ]


def _vapour(
    grid: _Map, files: Mapping[str, bytes], lat_deg: Floats, lon_deg: Floats, height_km: Floats
) -> Floats:
    """Scale each node's value to the site's height, and then interpolate, as P.836-6 says."""
    values, scale_km, terrain_km = (other.read(files) for other in (grid, _SCALE_HEIGHT, _TERRAIN))
    total = np.zeros(len(lat_deg))
    for row, column, weight in grid.corners(lat_deg, lon_deg):
        node = _TERRAIN.place(90 - row * grid.step_deg, column * grid.step_deg)
        above_km = height_km - _bicubic(terrain_km, *node)
        total += weight * _at(values, row, column) * np.exp(-above_km / _at(scale_km, row, column))
    return total


def _bicubic(values: Floats, row: Floats, column: Floats) -> Floats:
    """Interpolate over the 16 nearest nodes, with the kernel of P.1144."""

    def kernel(distance: Floats) -> Floats:
        d = np.abs(distance)
        near, far = 1.5 * d**3 - 2.5 * d**2 + 1, -0.5 * d**3 + 2.5 * d**2 - 4 * d + 2
        weights: Floats = np.where(d <= 1, near, far)
        return weights

    total = np.zeros(len(row))
    for down, east in np.ndindex(4, 4):
        r, c = np.floor(row) + down - 1, np.floor(column) + east - 1
        total += (
            _at(values, np.minimum(r, len(values) - 1), c) * kernel(row - r) * kernel(column - c)
        )
    return total


def _at(values: Floats, row: Floats, column: Floats) -> Floats:
    return values[row.astype(np.intp), column.astype(np.intp)]
