"""The Sun and the geostationary arc in the sky of a pass, and the parts that they leave of it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from subpoint.core.arrays import dot, unit
from subpoint.core.constants import (
    EARTH_RADIUS_KM,
    EARTH_RATE_RAD_S,
    MU_KM3_S2,
    Flags,
    Floats,
    Indices,
)
from subpoint.core.progress import Progress
from subpoint.geometry.conditions import parts_where
from subpoint.geometry.partial_passes import Parts, paired_ecef_km
from subpoint.geometry.pass_columns import Passes
from subpoint.geometry.sites import Sites
from subpoint.motion.frames import teme_to_ecef
from subpoint.motion.protocol import Motion
from subpoint.motion.sun import precise_sun_teme_km

GEOSTATIONARY_RADIUS_KM = 42_164.17
CIVIL_TWILIGHT_DEG = -6.0
SUNRISE_DEG = -0.8333
"""Almanacs put sunrise at this elevation of the Sun's centre, for its radius and refraction."""

_EARTH_RATE_DEG_S = float(np.degrees(EARTH_RATE_RAD_S))
# Short-period terms take an orbit at most this far below its mean perigee, and a site is as high.
_BELOW_PERIGEE_KM = 40.0
_BRIEFEST_OUTAGE_S = 0.02
_BRIEFEST_SIGHTING_S = 0.5


def sun_ecef_km(time_s: Floats) -> Floats:
    """Return the Sun's (3, N) Earth-fixed position, interpolated between whole hours."""
    if not len(time_s):
        return np.zeros((3, 0))
    hours_s = 3600 * np.arange(time_s.min() // 3600, time_s.max() // 3600 + 2)
    if len(hours_s) > 2 * len(time_s):
        hours_s = 3600 * np.unique([time_s // 3600, time_s // 3600 + 1])
    teme_km = [np.interp(time_s, hours_s, axis) for axis in precise_sun_teme_km(hours_s).T]
    return teme_to_ecef(np.transpose(teme_km), time_s).T


def sun_elevation_deg(sites: Sites, site: Indices, time_s: Floats) -> Floats:
    return sites.paired_look(site, sun_ecef_km(time_s).T)[1]


async def is_by_day(sites: Sites, passes: Passes, progress: Progress) -> Flags:
    """Tell for each pass whether it peaks between sunrise and sunset at its site."""
    is_day, up = np.zeros(len(passes), bool), sites.axes[2, :3]
    if not len(passes):
        return is_day
    # Between whole minutes the Sun's direction is a straight line to 0.0002 degree.
    minutes_s = 60 * np.arange(passes.peak_s.min() // 60, passes.peak_s.max() // 60 + 2)
    sun = unit(sun_ecef_km(minutes_s))
    for site, rows in enumerate(passes.rows_by_site(len(sites))):
        sine = np.interp(passes.peak_s[rows], minutes_s, dot(sun, up[:, site]))
        is_day[rows] = sine > np.sin(np.radians(SUNRISE_DEG))
        await progress.advance(site / len(sites))
    return is_day


def shadow_clearance_km(position_km: Floats, sun_km: Floats) -> Floats:
    """Return how far the ray from each position to the Sun's centre clears a spherical Earth."""
    along_km = np.minimum(dot(position_km, unit(sun_km - position_km)), 0)
    miss_km: Floats = np.sqrt(np.maximum(dot(position_km, position_km) - along_km**2, 0))
    return miss_km - EARTH_RADIUS_KM


def arc_angle_deg(site_km: Floats, position_km: Floats) -> Floats:
    """Return the angle from each line of sight to the nearest visible point of the arc.

    The arc is the geostationary orbit. Its nearest longitude is found by Gauss-Newton steps from
    where the line of sight, seen from above the pole, meets it. With no arc in view, this is 180°.
    """
    sight, radius_km = unit(position_km - site_km), GEOSTATIONARY_RADIUS_KM
    from_axis_km, site_lon = np.hypot(*site_km[:2]), np.arctan2(site_km[1], site_km[0])
    cos_reach = dot(site_km, site_km) / (radius_km * np.maximum(from_axis_km, 1))
    reach = np.arccos(np.minimum(cos_reach, 1))
    far_km = site_km + radius_km * sight
    offset = (np.arctan2(far_km[1], far_km[0]) - site_lon + np.pi) % (2 * np.pi) - np.pi
    for _ in range(6):
        offset = offset.clip(-reach, reach)
        cos, sin = np.cos(site_lon + offset), np.sin(site_lon + offset)
        to_arc_km = radius_km * np.array([cos, sin, 0 * cos]) - site_km
        to_arc, east = unit(to_arc_km), np.array([-sin, cos, 0 * cos])
        turning = (east - to_arc * dot(east, to_arc)) * radius_km / _length(to_arc_km)
        offset = offset + np.arctan2(dot(sight, unit(turning)), dot(sight, to_arc)) / _length(
            turning
        )
    return np.where(cos_reach < 1, _angle_deg(sight, to_arc), 180.0)


@dataclass(frozen=True)
class Sky:
    """Spans in which a site sees a satellite. A row is an index into these arrays."""

    motion: Motion
    sites: Sites
    satellite: Indices
    site: Indices
    start_s: Floats
    end_s: Floats
    held_ecef_km: Floats | None = None
    """These are the (3, satellites) positions, if the satellites are kept on station."""

    @classmethod
    def of(cls, motion: Motion, sites: Sites, passes: Passes) -> "Sky":
        return cls(motion, sites, passes.satellite, passes.site, passes.aos_s, passes.los_s)

    def whole(self, is_chosen: Flags | None = None) -> Parts:
        row = np.arange(len(self.site)) if is_chosen is None else np.flatnonzero(is_chosen)
        return Parts(row, self.start_s[row], self.end_s[row])

    def sun_angle_deg(self, row: Indices, time_s: Floats) -> Floats:
        """Return the angle between the satellite and the Sun's centre, as the site sees them."""
        site_km = self.sites.ecef_km[self.site[row]].T
        sight = unit(self._positions_km(row, time_s) - site_km)
        return _angle_deg(sight, unit(sun_ecef_km(time_s) - site_km))

    async def visible(self, progress: Progress) -> Parts:
        """Return the parts in which the satellite is sunlit, and the site's sky is dark."""
        dark = await parts_where(
            lambda row, time_s: (
                CIVIL_TWILIGHT_DEG - sun_elevation_deg(self.sites, self.site[row], time_s)
            ),
            self.whole(),
            np.full(len(self.site), _EARTH_RATE_DEG_S),
            _BRIEFEST_SIGHTING_S,
            progress.part(0, 0.2),
        )
        return await parts_where(
            lambda row, time_s: shadow_clearance_km(
                self._positions_km(row, time_s), sun_ecef_km(time_s)
            ),
            dark,
            self._limits[0],
            _BRIEFEST_SIGHTING_S,
            progress.part(0.2, 1),
        )

    async def by_sun_angle(
        self, parts: Parts, limit_deg: Floats, progress: Progress, *, within: bool = False
    ) -> Parts:
        """Return the parts that lie within each row's limit of the Sun, or else those beyond it."""
        sign = 1 if within else -1
        return await parts_where(
            lambda row, time_s: sign * (limit_deg[row] - self.sun_angle_deg(row, time_s)),
            parts,
            self._limits[1],
            _BRIEFEST_OUTAGE_S,
            progress,
        )

    async def clear_of_arc(self, parts: Parts, limit_deg: Floats, progress: Progress) -> Parts:
        """Return the parts that lie beyond each row's limit from the geostationary arc."""
        return await parts_where(
            lambda row, time_s: (
                arc_angle_deg(self.sites.ecef_km[self.site[row]].T, self._positions_km(row, time_s))
                - limit_deg[row]
            ),
            parts,
            self._limits[1] + _EARTH_RATE_DEG_S,
            _BRIEFEST_OUTAGE_S,
            progress,
        )

    def _positions_km(self, row: Indices, time_s: Floats) -> Floats:
        """Return the Earth-fixed (3, N) positions of these rows' satellites."""
        if self.held_ecef_km is not None:
            return self.held_ecef_km[:, self.satellite[row]]
        return paired_ecef_km(self.motion, self.satellite[row], time_s)

    @cached_property
    def _limits(self) -> tuple[Floats, Floats]:
        """The greatest speed in km/s, and the line of sight's greatest turn in degrees a second.

        Both are inertial, and hold for the whole of each row's span.
        """
        if self.held_ecef_km is not None or not len(self.site):
            turn_deg_s = np.full(len(self.site), 1.01 * _EARTH_RATE_DEG_S)
            return np.radians(turn_deg_s) * GEOSTATIONARY_RADIUS_KM, turn_deg_s
        satellites, of_row = np.unique(self.satellite, return_inverse=True)
        first_s, last_s = self.motion.usable_span_s(
            self.start_s.min(), self.end_s.max(), satellites
        )
        _, least_km, greatest_km = self.motion.bounds(satellites, first_s, last_s)
        least_km = least_km - _BELOW_PERIGEE_KM
        # This is the vis-viva equation at perigee.
        speed_km_s = np.sqrt(2 * MU_KM3_S2 * (1 / least_km - 1 / (least_km + greatest_km)))
        speed_km_s *= 1.01
        across_km_s = speed_km_s + EARTH_RATE_RAD_S * EARTH_RADIUS_KM
        turn_deg_s = np.degrees(across_km_s / np.maximum(least_km - EARTH_RADIUS_KM, 40))
        # The Sun itself moves a degree a day.
        return speed_km_s[of_row], turn_deg_s[of_row] + 1.2e-5


def _length(vectors: Floats) -> Floats:
    return np.sqrt(dot(vectors, vectors))


def _angle_deg(first: Floats, second: Floats) -> Floats:
    """Return the angle between unit vectors from their chord, which keeps small angles exact."""
    return np.asarray(np.degrees(2 * np.arcsin(np.minimum(_length(first - second) / 2, 1))))
