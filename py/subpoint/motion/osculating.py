"""What one position and velocity say about an orbit. Vectors are (..., 3), in km and km/s."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from subpoint.core.constants import DAY_S, EARTH_RADIUS_KM, J2, Floats
from subpoint.motion.elements import ELEMENT_DTYPE

GM_KM3_S2 = 398_600.4415
FARTHEST_KM = 2e6
"""A distance beyond the Earth's hold. An open orbit is described as one that turns back here."""


def length(vectors: Floats) -> Floats:
    return np.asarray(np.sqrt((vectors * vectors).sum(axis=-1)))


def orbit_axes(position_km: Floats, velocity_km_s: Floats) -> Floats:
    """Return the radial, along-track and cross-track unit vectors (RTN), as rows of (..., 3, 3)."""
    radial = position_km / length(position_km)[..., None]
    normal = np.cross(position_km, velocity_km_s)
    normal /= length(normal)[..., None]
    return np.stack([radial, np.cross(normal, radial), normal], axis=-2)


class Conic(NamedTuple):
    perigee_km: Floats
    apogee_km: Floats
    """The apogee, which like the perigee is a radius and not a height."""
    inclination_rad: Floats
    node_rad: Floats
    latitude_argument_rad: Floats
    true_anomaly_rad: Floats

    @property
    def axis_km(self) -> Floats:
        return (self.perigee_km + self.apogee_km) / 2

    @property
    def eccentricity(self) -> Floats:
        return 1 - self.perigee_km / self.axis_km


def period_s(axis_km: Floats) -> Floats:
    return np.asarray(2 * np.pi * np.sqrt(axis_km**3 / GM_KM3_S2))


def conic_of(position_km: Floats, velocity_km_s: Floats) -> Conic:
    """Return the two-body orbit through each position and velocity."""
    momentum = np.cross(position_km, velocity_km_s)
    radius_km, size = length(position_km), np.maximum(length(momentum), 1e-9)
    parameter_km = size * size / GM_KM3_S2
    e_cos = parameter_km / radius_km - 1
    e_sin = (position_km * velocity_km_s).sum(axis=-1) * size / (GM_KM3_S2 * radius_km)
    e = np.hypot(e_cos, e_sin)
    node = np.arctan2(momentum[..., 0], -momentum[..., 1])
    to_node = np.stack([np.cos(node), np.sin(node), np.zeros_like(node)], axis=-1)
    ahead = np.cross(momentum, to_node) / size[..., None]
    return Conic(
        parameter_km / (1 + e),
        np.maximum(parameter_km / np.maximum(1 - e, parameter_km / FARTHEST_KM), radius_km),
        np.arccos((momentum[..., 2] / size).clip(-1, 1)),
        node,
        np.arctan2((position_km * ahead).sum(axis=-1), (position_km * to_node).sum(axis=-1)),
        np.arctan2(e_sin, e_cos),
    )


def summary_rows(
    epochs_s: Floats, positions_km: Floats, velocities_km_s: Floats
) -> NDArray[np.void]:
    """Return rows of osculating elements, which describe orbits but are unfit for SGP4."""
    conic, radius_km = conic_of(positions_km, velocities_km_s), length(positions_km)
    e, axis_km = conic.eccentricity.clip(0, 0.999), conic.axis_km
    # The equator's bulge swings a low orbit's size by 10 km, which is taken out.
    here = (axis_km / radius_km) ** 3 * (1 - 3 * (positions_km[:, 2] / radius_km) ** 2)
    mean = (1 - 1.5 * np.sin(conic.inclination_rad) ** 2) / (1 - e * e) ** 1.5
    swing_km = (J2 * EARTH_RADIUS_KM**2 / axis_km * (here - mean)).clip(-axis_km / 9, axis_km / 9)
    true = conic.true_anomaly_rad
    eccentric = np.arctan2(np.sqrt(1 - e * e) * np.sin(true), e + np.cos(true))
    rows = np.zeros(len(epochs_s), ELEMENT_DTYPE)
    rows["epoch_us"] = np.rint(epochs_s * 1e6)
    rows["mean_motion_rev_day"] = (DAY_S / period_s(axis_km - swing_km)).round(8)
    rows["eccentricity"] = e.round(7)
    for field, angle_rad in (
        ("inclination_deg", conic.inclination_rad),
        ("raan_deg", conic.node_rad),
        ("arg_perigee_deg", conic.latitude_argument_rad - true),
        ("mean_anomaly_deg", eccentric - e * np.sin(eccentric)),
    ):
        rows[field] = (np.degrees(angle_rad) % 360).round(4)
    return rows
