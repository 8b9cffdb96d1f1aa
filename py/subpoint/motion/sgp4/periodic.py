"""SGP4's periodic part: from mean elements to a position and a velocity.

Sines cost most here, so small corrections turn a known sine and cosine by a series instead.
"""

from typing import NamedTuple

import numpy as np

from subpoint.core.constants import EARTH_RADIUS_KM, J2, J3, KE, Floats
from subpoint.motion.sgp4.secular import MeanElements

# Below this eccentricity one high-order step solves Kepler's equation to 1e-11 rad.
_NEARLY_CIRCULAR = 0.005


class State(NamedTuple):
    """SGP4's state, with each vector's components first. SGP4 fails where `latus` is negative."""

    position_km: Floats
    velocity_km_s: Floats | None
    radius: Floats
    latus: Floats


def osculating_state(mean: MeanElements, with_velocity: bool) -> State:
    """Add the periodic terms of J2 and J3 to mean elements, and return the state in TEME."""
    axis, sin_i, cos_i = mean.axis, mean.sin_inclination, mean.cos_inclination
    e = mean.eccentricity
    pear = (-0.5 * J3 / J2 * sin_i) / (axis * (1 - e * e))
    e_x = e * np.cos(mean.perigee)
    e_y = e * np.sin(mean.perigee) + pear
    tilt = (1.5 + 2.5 * cos_i) / np.maximum(1 + cos_i, 1.5e-12)
    e2 = e_x * e_x + e_y * e_y
    sin_w, cos_w = _solve_kepler(mean.anomaly + mean.perigee + pear * tilt * e_x, e_x, e_y, e2)

    e_sin = e_x * sin_w - e_y * cos_w
    distance = 1 - (e_x * cos_w + e_y * sin_w)
    beta2 = 1 - e2
    beta = np.sqrt(beta2)
    latus = axis * beta2
    bend = e_sin / (1 + beta)
    sin_u = (sin_w - e_y - e_x * bend) / distance
    cos_u = (cos_w - e_x + e_y * bend) / distance
    sin_2u, cos_2u = 2 * sin_u * cos_u, 1 - 2 * sin_u * sin_u

    first = 0.5 * J2 / latus
    second = first / latus
    cos2_i = cos_i * cos_i
    sin2_i, legendre = 1 - cos2_i, 1.5 * (3 * cos2_i - 1)
    kepler_radius = axis * distance
    radius = kepler_radius * (1 - second * beta * legendre) + first * (0.5 * sin2_i) * cos_2u
    wobble = second * sin_2u
    sin_u, cos_u = _turn_any(sin_u, cos_u, wobble * (0.25 - 1.75 * cos2_i))
    node = mean.node + wobble * (1.5 * cos_i)
    sin_i, cos_i = _turn_any(sin_i, cos_i, second * cos_2u * (1.5 * cos_i * sin_i))
    plane = np.sin(node), np.cos(node), sin_i, cos_i

    radius_km = radius * EARTH_RADIUS_KM
    position_km = _from_plane(radius_km * cos_u, radius_km * sin_u, *plane)
    if not with_velocity:
        return State(position_km, None, radius, latus)
    root_axis = np.sqrt(axis)
    first /= axis * root_axis
    km_s = EARTH_RADIUS_KM * KE / 60
    outward = km_s * (root_axis * e_sin / kepler_radius - first * sin2_i * sin_2u)
    forward = km_s * (root_axis * beta / kepler_radius + first * (sin2_i * cos_2u + legendre))
    velocity_km_s = _from_plane(
        outward * cos_u - forward * sin_u, outward * sin_u + forward * cos_u, *plane
    )
    return State(position_km, velocity_km_s, radius, latus)


def _from_plane(
    along_node: Floats, across: Floats, sin_n: Floats, cos_n: Floats, sin_i: Floats, cos_i: Floats
) -> Floats:
    """Rotate a vector from the orbit's plane into TEME, by the node and the inclination."""
    vector = np.empty((3, *along_node.shape))
    level = across * cos_i
    np.subtract(along_node * cos_n, level * sin_n, out=vector[0])
    np.add(along_node * sin_n, level * cos_n, out=vector[1])
    np.multiply(across, sin_i, out=vector[2])
    return vector


def _turn(sine: Floats, cosine: Floats, angle: Floats) -> tuple[Floats, Floats]:
    """Advance a sine and cosine by a small angle, accurately to 3e-11 for up to 0.005 rad."""
    half_square = 0.5 * angle * angle
    cos_a, sin_a = 1 - half_square, angle * (1 - half_square * (1 / 3))
    return sine * cos_a + cosine * sin_a, cosine * cos_a - sine * sin_a


def _turn_any(sine: Floats, cosine: Floats, angle: Floats) -> tuple[Floats, Floats]:
    """Advance a sine and cosine by any angle, as an orbit that dips into the Earth needs."""
    turned = _turn(sine, cosine, angle)
    large = np.abs(angle) > _NEARLY_CIRCULAR
    if not large.any():
        return turned
    exact = np.arctan2(sine, cosine) + angle
    return np.where(large, np.sin(exact), turned[0]), np.where(large, np.cos(exact), turned[1])


def _solve_kepler(mean: Floats, e_x: Floats, e_y: Floats, e2: Floats) -> tuple[Floats, Floats]:
    """Solve Kepler's equation for the sine and cosine of the eccentric argument of latitude.

    No entry depends on another.
    """
    sine, cosine = np.sin(mean), np.cos(mean)
    e_sin, e_cos = e_x * sine - e_y * cosine, e_x * cosine + e_y * sine
    slope = 1 - e_cos
    step = e_sin / slope
    step -= step * step * step * (0.5 + e_cos * (1 / 6))
    sine, cosine = _turn(sine, cosine, step)

    hard = np.flatnonzero(e2 > _NEARLY_CIRCULAR**2)
    if not len(hard):
        return sine, cosine
    target, e_x, e_y = mean.take(hard) % (2 * np.pi), e_x.take(hard), e_y.take(hard)
    angle = target + np.clip((e_sin / slope).take(hard), -0.95, 0.95)
    for _ in range(12):
        sin_w, cos_w = np.sin(angle), np.cos(angle)
        step = (target - angle + e_x * sin_w - e_y * cos_w) / (1 - e_x * cos_w - e_y * sin_w)
        sine.put(hard, sin_w + step * cos_w)
        cosine.put(hard, cos_w - step * sin_w)
        going = np.flatnonzero(np.abs(step) > 1e-7)
        if not len(going):
            break
        angle = (angle + np.clip(step, -0.95, 0.95))[going]
        hard, target, e_x, e_y = hard[going], target[going], e_x[going], e_y[going]
    return sine, cosine
