"""TEME, Earth-fixed and geodetic coordinates.

The engines' TEME is the Earth-fixed frame turned back by the sidereal time of UTC. Own orbits are
brought into it with the Earth's true turn and pole, so that they lie over the right ground.
"""

import numpy as np
from numpy.typing import ArrayLike

from subpoint.core.constants import (
    DAY_S,
    EARTH_RATE_RAD_S,
    J2000_S,
    WGS84_E2,
    WGS84_RADIUS_KM,
    Floats,
)


def gmst_rad(time_s: ArrayLike) -> Floats:
    """Return Greenwich mean sidereal time (IAU 1982), from 0 to 2 pi."""
    days = (np.asarray(time_s, float) - J2000_S) / DAY_S
    centuries = days / 36525
    gained_s = 67310.54841 + centuries * (
        8640184.812866 + centuries * (0.093104 - 6.2e-6 * centuries)
    )
    turns = days + gained_s / DAY_S
    angle: Floats = (turns - np.floor(turns)) * (2 * np.pi)
    return angle


def teme_to_ecef(vectors: ArrayLike, time_s: ArrayLike) -> Floats:
    """Turn vectors (..., 3) at times that broadcast against (...).

    This is a rotation only: a velocity is not reduced by the Earth's spin.
    """
    return turned_east(vectors, -gmst_rad(time_s))


def turned_east(vectors: ArrayLike, angle_rad: ArrayLike) -> Floats:
    """Rotate (..., 3) vectors eastwards about the pole."""
    x, y, z = np.moveaxis(np.asarray(vectors, float), -1, 0)
    sine, cosine = np.sin(angle_rad), np.cos(angle_rad)
    return np.stack(np.broadcast_arrays(cosine * x - sine * y, cosine * y + sine * x, z), axis=-1)


def with_polar_motion(states: Floats, times_s: Floats, pole_rad: ArrayLike) -> Floats:
    """Tilt states (N, 3 or 6) from axes about the axis of spin to the engines' TEME.

    `pole_rad` is polar motion's x and y, as (2,) or (2, N), and its negative tilts them back. The
    tilt is a small rotation that turns with the Earth, which adds to velocities too.
    """
    x, y = np.asarray(pole_rad, float)
    tilt = turned_east(np.stack(np.broadcast_arrays(y, x, 0.0), axis=-1), gmst_rad(times_s))
    vectors = states.reshape(len(states), -1, 3)
    tilted = vectors + np.cross(tilt[:, None], vectors)
    tilted[:, 1:] += np.cross(np.cross([0, 0, EARTH_RATE_RAD_S], tilt), vectors[:, 0])[:, None]
    return tilted.reshape(states.shape)


def geodetic_to_ecef_km(lat_deg: ArrayLike, lon_deg: ArrayLike, height_m: ArrayLike) -> Floats:
    """Convert WGS 84 coordinates to Earth-fixed positions, with x, y and z on the last axis."""
    lat, lon = np.radians(lat_deg), np.radians(lon_deg)
    height_km = np.asarray(height_m, float) / 1000
    normal_km = WGS84_RADIUS_KM / np.sqrt(1 - WGS84_E2 * np.sin(lat) ** 2)
    from_axis_km = (normal_km + height_km) * np.cos(lat)
    z_km = (normal_km * (1 - WGS84_E2) + height_km) * np.sin(lat)
    parts = np.broadcast_arrays(from_axis_km * np.cos(lon), from_axis_km * np.sin(lon), z_km)
    return np.stack(parts, axis=-1)


def ecef_to_geodetic(position_km: ArrayLike) -> tuple[Floats, Floats, Floats]:
    """Convert (..., 3) positions to geodetic latitude and longitude in degrees and height in km."""
    x, y, z = np.moveaxis(np.asarray(position_km, float), -1, 0)
    from_axis2 = x * x + y * y
    # The normal through the point meets the polar axis this far below it.
    rise = z / (1 - WGS84_E2)
    for _ in range(4):
        sin_lat = rise / np.sqrt(from_axis2 + rise * rise)
        normal_km = WGS84_RADIUS_KM / np.sqrt(1 - WGS84_E2 * sin_lat * sin_lat)
        rise = z + WGS84_E2 * normal_km * sin_lat
    return (
        np.degrees(np.arctan2(rise, np.sqrt(from_axis2))),
        np.degrees(np.arctan2(y, x)),
        np.sqrt(from_axis2 + rise * rise) - normal_km,
    )
