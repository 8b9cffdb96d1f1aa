"""Places on the ground, and what they can see."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from subpoint.core.arrays import concatenated, rows_as_columns
from subpoint.core.constants import Floats, Indices
from subpoint.motion.frames import geodetic_to_ecef_km

Horizon = tuple[tuple[float, float], ...]

_PAIRS_AT_ONCE = 65_536


@dataclass(frozen=True, eq=False)
class Sites:
    """G sites on the ground, as arrays of shape (G,), each with a mask and perhaps a horizon.

    A horizon is a list of (azimuth, elevation) points in degrees. It is linear between points and
    wraps at north. A site's limit is the higher of its mask and its horizon.
    """

    lat_deg: Floats
    lon_deg: Floats
    height_m: Floats
    mask_deg: Floats
    horizons: tuple[Horizon, ...]

    def __len__(self) -> int:
        return len(self.lat_deg)

    def take(self, indices: Indices | Sequence[int]) -> "Sites":
        chosen = np.asarray(indices, np.intp)
        columns = (self.lat_deg, self.lon_deg, self.height_m, self.mask_deg)
        lat_deg, lon_deg, height_m, mask_deg = (column[chosen] for column in columns)
        horizons = tuple(self.horizons[site] for site in chosen.tolist())
        return Sites(lat_deg, lon_deg, height_m, mask_deg, horizons)

    @cached_property
    def ecef_km(self) -> Floats:
        """The sites' Earth-fixed positions, with shape (G, 3)."""
        return geodetic_to_ecef_km(self.lat_deg, self.lon_deg, self.height_m)

    @cached_property
    def axes(self) -> Floats:
        """The east, north and up unit vectors, each with the site's offset, as (3, 4, G)."""
        lat, lon = np.radians(self.lat_deg), np.radians(self.lon_deg)
        east = [-np.sin(lon), np.cos(lon), np.zeros(len(self))]
        north = [-np.sin(lat) * np.cos(lon), -np.sin(lat) * np.sin(lon), np.cos(lat)]
        up = [np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)]
        x, y, z = self.ecef_km.T
        return np.array([[*v, v[0] * x + v[1] * y + v[2] * z] for v in (east, north, up)])

    @cached_property
    def _axes_by_site(self) -> Floats:
        return np.ascontiguousarray(self.axes.reshape(12, -1).T)

    def axes_of(self, sites: Indices) -> Floats:
        """Return `axes` for each of the given site indices in turn."""
        return rows_as_columns(self._axes_by_site, sites).reshape(3, 4, -1)

    @cached_property
    def floor_deg(self) -> Floats:
        """The lowest usable elevation of each site, over all azimuths."""
        lowest = [min((point[1] for point in horizon), default=-90.0) for horizon in self.horizons]
        floor_deg: Floats = np.maximum(self.mask_deg, np.array(lowest, float))
        return floor_deg

    @cached_property
    def horizon_profiles(self) -> dict[int, tuple[Floats, Floats]]:
        """The horizon of each site whose limit varies, repeated over three turns from -360°."""
        horizon_profiles = {}
        for site, horizon in enumerate(self.horizons):
            if any(point[1] > self.floor_deg[site] for point in horizon):
                azimuth, elevation = np.array(horizon, float).T
                # A point at 360 closes the turn, so it stays after one at 0.
                azimuth = np.where(azimuth == 360, azimuth, azimuth % 360)
                order = np.argsort(azimuth, kind="stable")
                turns = np.concatenate([azimuth[order] + turn for turn in (-360, 0, 360)])
                horizon_profiles[site] = turns, np.tile(elevation[order], 3)
        return horizon_profiles

    def limit_deg(self, site: int, azimuth_deg: Floats) -> Floats:
        """Return the lowest usable elevation of one site at azimuths from 0° to 360°."""
        if site not in self.horizon_profiles:
            return np.full(np.shape(azimuth_deg), self.floor_deg[site])
        limit: Floats = np.maximum(
            np.interp(azimuth_deg, *self.horizon_profiles[site]), self.floor_deg[site]
        )
        return limit

    def look(self, position_ecef_km: Floats) -> tuple[Floats, Floats, Floats]:
        """Return azimuth, elevation and range of (N, 3) positions from every site, each (G, N)."""
        local = to_local(self.axes[..., None], position_ecef_km.T)
        return *look_angles_deg(local), np.sqrt((local * local).sum(axis=0))

    def paired_look(
        self, sites: Indices, position_ecef_km: Floats
    ) -> tuple[Floats, Floats, Floats]:
        """Return the azimuth, elevation and range of position i from `sites[i]`."""
        local = to_local(self.axes_of(sites), position_ecef_km.T)
        return *look_angles_deg(local), np.sqrt((local * local).sum(axis=0))

    def in_view(self, position_ecef_km: Floats) -> tuple[Indices, Indices, Floats]:
        """Return the site, satellite and elevation of each visible pair, sorted in that order."""
        x, y, z = np.ascontiguousarray(position_ecef_km.T)
        radius_km = np.sqrt(x * x + y * y + z * z)
        parts = [(np.zeros(0, np.intp), np.zeros(0, np.intp), np.zeros(0))]
        per_block = max(1, _PAIRS_AT_ONCE // max(len(x), 1))
        for first in range(0, len(self), per_block):
            block = slice(first, first + per_block)
            up = self.axes[2, :, block, None]
            # Below the horizontal, the range is at most the sum of the two radii.
            dip = min(0.0, float(np.sin(np.radians(self.floor_deg[block].min()))))
            lowest_km = up[3] + dip * (radius_km + 6400) if dip else up[3]
            site, satellite = np.nonzero(up[0] * x + up[1] * y + up[2] * z >= lowest_km)
            site += first
            azimuth_deg, elevation_deg, _ = self.paired_look(site, position_ecef_km[satellite])
            seen = elevation_deg >= self.floor_deg[site]
            for profiled in range(first, first + per_block) if self.horizon_profiles else ():
                if profiled in self.horizon_profiles:
                    rows = slice(*np.searchsorted(site, [profiled, profiled + 1]))
                    seen[rows] = elevation_deg[rows] >= self.limit_deg(profiled, azimuth_deg[rows])
            parts.append((site[seen], satellite[seen], elevation_deg[seen]))
        site, satellite, elevation_deg = concatenated(parts)
        return site, satellite, elevation_deg


def to_local(axes: Floats, ecef_km: Floats) -> Floats:
    """Convert (3, ...) Earth-fixed positions to east, north and up, by some of `Sites.axes`."""
    x, y, z = ecef_km
    return np.array([axis[0] * x + axis[1] * y + axis[2] * z - axis[3] for axis in axes])


def look_angles_deg(local_km: Floats) -> tuple[Floats, Floats]:
    east, north, up = local_km
    elevation_deg = np.degrees(np.arctan2(up, np.sqrt(east * east + north * north)))
    return local_azimuth_deg(local_km), elevation_deg


def local_azimuth_deg(local_km: Floats) -> Floats:
    azimuth: Floats = np.degrees(np.arctan2(local_km[0], local_km[1]))
    return azimuth + 360.0 * (azimuth < 0)
