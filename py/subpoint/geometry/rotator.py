"""Turns a pass into commands that an azimuth-elevation rotator can follow.

The azimuth is fitted between the stops, or else the antenna is flipped. Each axis then follows the
best uniform approximation whose slope keeps within the rotator's rate.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from subpoint.core.constants import Floats
from subpoint.core.values import Frozen

_CLOSE_ENOUGH_DEG = 0.05
_KEYHOLES_DEG = (2, 5, 10, 20, 40, 90)


class Rotator(Frozen):
    azimuth_min_deg: float = Field(0, ge=-720, le=720)
    azimuth_max_deg: float = Field(360, ge=-720, le=720)
    elevation_min_deg: float = Field(0, ge=-10, lt=90)
    elevation_max_deg: float = Field(90, gt=0, le=180)
    azimuth_rate_deg_s: float | None = Field(None, gt=0, le=1000)
    elevation_rate_deg_s: float | None = Field(None, gt=0, le=1000)

    @model_validator(mode="after")
    def _has_travel(self) -> Self:
        """Refuse an axis whose upper stop does not lie above its lower one."""
        for axis in ("azimuth", "elevation"):
            if getattr(self, f"{axis}_max_deg") <= getattr(self, f"{axis}_min_deg"):
                raise ValueError(f"The greatest {axis} must lie above the least")
        return self


class Commands(NamedTuple):
    azimuth_deg: Floats
    elevation_deg: Floats
    is_flipped: bool
    """Whether the elevation goes past 90°, for the whole pass or a part of it."""
    swings: bool
    """Whether the rotator meets its azimuth stop, and turns all the way round during the pass."""
    error_deg: float
    """The greatest angle between a command and the satellite."""


def commands_for(
    rotator: Rotator, times_s: Floats, azimuth_deg: Floats, elevation_deg: Floats
) -> Commands:
    """Return the commands for one pass, over the top if that follows it more closely."""
    best = _in_one_attitude(rotator, times_s, azimuth_deg, elevation_deg)
    if best.error_deg > _CLOSE_ENOUGH_DEG and rotator.elevation_max_deg > 90:
        for commands in _over_the_top(rotator, times_s, azimuth_deg, elevation_deg):
            best = commands if commands.error_deg < best.error_deg - _CLOSE_ENOUGH_DEG else best
    return best


def _over_the_top(
    rotator: Rotator, times_s: Floats, azimuth_deg: Floats, elevation_deg: Floats
) -> Iterator[Commands]:
    """Yield ways of carrying the elevation on past 90°, in place of a half turn in azimuth.

    Within a keyhole about the zenith, the azimuth moves evenly and the elevation points as near
    as it can. Keyholes of several sizes are tried, starting upright and starting flipped.
    """
    unwrapped, peak = np.unwrap(azimuth_deg, period=360), int(elevation_deg.argmax())
    half_turn_deg = math.copysign(180, unwrapped[-1] - unwrapped[0])
    folded = unwrapped - half_turn_deg * (np.arange(len(times_s)) > peak)
    for radius_deg in _KEYHOLES_DEG:
        is_outside = elevation_deg < 90 - radius_deg
        is_outside[[0, -1]] = True
        path_deg = np.interp(times_s, times_s[is_outside], folded[is_outside])
        for turn_deg in (0, 180):
            azimuths = _within(
                path_deg + turn_deg, rotator.azimuth_min_deg, rotator.azimuth_max_deg
            )
            if azimuths is not None:
                tilt, aside = np.radians(elevation_deg), np.radians(azimuth_deg - azimuths)
                forward = np.cos(tilt) * np.cos(aside)
                elevations = 90 - np.degrees(np.arctan2(forward, np.sin(tilt)))
                yield _followed(
                    rotator, times_s, (azimuths, elevations), (azimuth_deg, elevation_deg)
                )


def _in_one_attitude(
    rotator: Rotator, times_s: Floats, azimuth_deg: Floats, elevation_deg: Floats
) -> Commands:
    """Command a pass in the first attitude that the rotator allows.

    The azimuth is unwrapped if the travel allows it. Otherwise the antenna is flipped over, or else
    swings round at its stop.
    """
    low_deg, high_deg = rotator.azimuth_min_deg, rotator.azimuth_max_deg
    unwrapped = np.unwrap(azimuth_deg, period=360)
    azimuths, elevations = _within(unwrapped, low_deg, high_deg), elevation_deg
    if azimuths is None and rotator.elevation_max_deg >= 180 - max(elevation_deg.min(), 0):
        azimuths = _within(unwrapped + 180, low_deg, high_deg)
        if azimuths is not None:
            elevations = 180 - elevation_deg
    if azimuths is None:
        # Centred on the travel, so that a direction out of reach goes to the nearer stop.
        from_deg = (low_deg + high_deg) / 2 - 180
        azimuths = ((azimuth_deg - from_deg) % 360 + from_deg).clip(low_deg, high_deg)
    return _followed(rotator, times_s, (azimuths, elevations), (azimuth_deg, elevation_deg))


def _followed(
    rotator: Rotator, times_s: Floats, wanted: tuple[Floats, Floats], true: tuple[Floats, Floats]
) -> Commands:
    """Hold the wanted azimuths and elevations to the rotator's limits, and measure the error."""
    azimuths, elevations = wanted
    swings = bool((np.abs(np.diff(azimuths)) > 180).any())
    elevations = elevations.clip(rotator.elevation_min_deg, rotator.elevation_max_deg)
    azimuths = _rate_limited(times_s, azimuths, rotator.azimuth_rate_deg_s)
    elevations = _rate_limited(times_s, elevations, rotator.elevation_rate_deg_s)
    chord = _direction(azimuths, elevations) - _direction(*true)
    error_deg = 2 * math.degrees(math.asin(min(1, np.linalg.norm(chord, axis=0).max() / 2)))
    return Commands(azimuths, elevations, bool(elevations.max() > 90), swings, error_deg)


def _within(angles_deg: Floats, low_deg: float, high_deg: float) -> Floats | None:
    """Shift the angles by the fewest whole turns that bring all between the stops, if any do."""
    least = math.ceil((low_deg - angles_deg.min()) / 360)
    most = math.floor((high_deg - angles_deg.max()) / 360)
    return angles_deg + 360 * min(max(0, least), most) if least <= most else None


def _rate_limited(times_s: Floats, angles_deg: Floats, rate_deg_s: float | None) -> Floats:
    """Return the curve within the rate limit that has the least greatest error from the angles.

    It is the mean of McShane and Whitney's Lipschitz envelopes below and above the angles. It
    starts a fast turn early.
    """
    if rate_deg_s is None:
        return angles_deg
    travel_deg = (times_s - times_s[0]) * rate_deg_s

    def below(curve: Floats) -> Floats:
        after = np.minimum.accumulate(curve - travel_deg) + travel_deg
        before = np.minimum.accumulate((curve + travel_deg)[::-1])[::-1] - travel_deg
        return np.asarray(np.minimum(after, before))

    return (below(angles_deg) - below(-angles_deg)) / 2


def _direction(azimuth_deg: Floats, elevation_deg: Floats) -> Floats:
    """Return the unit vectors, as east, north and up, for these azimuths and elevations."""
    azimuth, elevation = np.radians(azimuth_deg), np.radians(elevation_deg)
    level = np.cos(elevation)
    return np.array([level * np.sin(azimuth), level * np.cos(azimuth), np.sin(elevation)])
