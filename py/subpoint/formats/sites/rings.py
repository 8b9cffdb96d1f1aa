"""Which part of the Earth a ring of corners encloses.

RFC 7946 draws edges straight on the flat map, cuts shapes at the date line, and has the inside to
a ring's left. Many files jump the date line instead, and many run clockwise. So a side is taken in
silence only where it is both the left one and the plain one, and any other choice is stated.
"""

from dataclasses import dataclass

import numpy as np

from subpoint.core.constants import Flags, Floats

_SAME_DEG = 1e-3
_PLAIN_JUMP_DEG = 300
"""A longer step is how a coast crosses the date line. A shorter one may be the side of a box."""


@dataclass(frozen=True)
class Ring:
    """A ring is closed, and its edges are straight on a flat map. Longitudes run on past 180°."""

    lon_deg: Floats
    lat_deg: Floats
    is_hole: bool


_WORLD = Ring(np.array([-180.0, 180, 180, -180, -180]), np.array([-90.0, -90, 90, 90, -90]), False)


def rings_of(lon_deg: Floats, lat_deg: Floats, is_hole: bool, notes: list[str]) -> list[Ring]:
    """Return the ring of these corners, or the whole Earth with a hole if it holds both poles."""
    if is_hole:
        # Holes run the other way round.
        lon_deg, lat_deg = lon_deg[::-1], lat_deg[::-1]
    step_deg = np.diff(lon_deg)
    is_polar = np.abs(lat_deg[1:] + lat_deg[:-1]) > 180 - _SAME_DEG
    is_upright = np.abs(step_deg) < _SAME_DEG
    before, after = np.roll(is_upright, 1), np.roll(is_upright, -1)
    # The side of a box that spans the world meets the map's edge. Any other long step may jump.
    is_whole_turn = np.abs(np.abs(step_deg) - 360) < _SAME_DEG
    is_long = (np.abs(step_deg) > 180) & ~(is_whole_turn & (before | after))
    flat_share = _left_share(lon_deg, lat_deg)

    # An edge along a pole has no length, and so no short way: it goes the way that closes the ring.
    jumps = np.sign(step_deg) * (is_long & ~is_polar)
    if is_polar.any():
        if not jumps.any() and flat_share < 0:
            jumps = np.sign(step_deg) * is_long
        jumps[np.argmax(np.where(is_polar, np.abs(step_deg), -1))] -= jumps.sum()
    short_deg = lon_deg - 360 * np.r_[0, np.cumsum(jumps)]
    if not jumps.any():
        if flat_share < -0.5 and not is_hole and np.ptp(lon_deg) < 360 - _SAME_DEG:
            notes.append(_choice("runs clockwise, and its inside on the flat map", -flat_share))
        return [Ring(lon_deg, lat_deg, is_hole)]

    is_cap = bool(jumps.sum())
    share = 0.0 if is_cap else _left_share(short_deg, lat_deg)
    is_box_side = (before & after)[jumps != 0].all()
    if flat_share > 0 and (is_box_side if is_cap else share < 0):
        is_sliver = is_box_side and np.ptp(short_deg) <= 2 and np.ptp(lat_deg) > 20
        if is_sliver or not _has_plain_jump(step_deg, jumps != 0):
            notes.append(_choice("has an edge of over 180°, and the side to its left", flat_share))
            return [Ring(lon_deg, lat_deg, is_hole)]
    if is_cap:
        return [_cap(short_deg, lat_deg, is_hole, notes)]
    if share < -0.5 and not is_hole:
        notes.append(_choice("goes round both poles, and the side to its left", 1 + share))
        return [_WORLD, Ring(short_deg, lat_deg, True)]
    if not is_hole and (share < 0 or flat_share > 0 or not _has_plain_jump(step_deg, jumps != 0)):
        notes.append(
            "An edge of the region spans over 180° of longitude, and was taken the short way, "
            f"across the date line: {_percent(abs(share))} of the Earth. For the long way, add a "
            "corner midway."
        )
    return [Ring(short_deg, lat_deg, is_hole)]


def _has_plain_jump(step_deg: Floats, jumps: Flags) -> bool:
    """Tell whether any of these steps is so long that it can only cross the date line."""
    return bool((np.abs(step_deg[jumps]) >= _PLAIN_JUMP_DEG).any())


def _left_share(lon_deg: Floats, lat_deg: Floats) -> float:
    """Return the share of the Earth that lies left of a ring, which is negative if it is clockwise.

    This is the trapezium rule on Lambert's cylindrical equal-area map, where y is the sine of the
    latitude.
    """
    sine = np.sin(np.radians(lat_deg))
    return float(-(np.diff(lon_deg) * (sine[1:] + sine[:-1])).sum() / (4 * 360))


def _cap(lon_deg: Floats, lat_deg: Floats, is_hole: bool, notes: list[str]) -> Ring:
    """Close a ring that runs round the Earth's axis, so that it encloses the nearer pole."""
    is_eastward = lon_deg[-1] > lon_deg[0]
    north_share = 0.5 + _left_share(lon_deg, lat_deg) * (1 if is_eastward else -1)
    is_north = is_eastward if abs(north_share - 0.5) < 1e-9 else north_share < 0.5
    pole, share = ("north", north_share) if is_north else ("south", 1 - north_share)
    if is_north != is_eastward or np.abs(np.diff(lon_deg)).max() > 360 - _PLAIN_JUMP_DEG:
        notes.append(
            f"A ring of the region goes round the Earth, and the side with the {pole} pole was "
            f"taken: {_percent(share)} of the Earth. If that is wrong, add a corner midway along "
            "its longest edge, or lead it along the other pole."
        )
    pole_deg = 90 if is_north else -90
    return Ring(
        np.r_[lon_deg, lon_deg[-1], lon_deg[0], lon_deg[0]],
        np.r_[lat_deg, pole_deg, pole_deg, lat_deg[0]],
        is_hole,
    )


def _choice(what: str, share: float) -> str:
    """Say which side of an ambiguous ring was taken, and how to get the other."""
    return (
        f"A ring of the region {what} was taken: {_percent(share)} of the Earth. For the other "
        "side, cut the region at the date line, and list each ring anticlockwise."
    )


def _percent(share: float) -> str:
    return f"{100 * share:.3g}%"
