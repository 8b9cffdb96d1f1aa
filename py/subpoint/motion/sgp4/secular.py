"""SGP4's secular part: how gravity and drag move the mean elements.

The equations are those of Spacetrack Report 3 as revised by Vallado and others (AIAA 2006-6753).
Lengths are in Earth radii, times in minutes from the epoch, and angles in radians.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from subpoint.core.constants import EARTH_RADIUS_KM, J2, J3, J4, KE, Floats

DEEP_SPACE_PERIOD_MIN = 225.0
RAD_MIN_PER_REV_DAY = 2 * np.pi / 1440


class Terms(NamedTuple):
    """SGP4's constants for each satellite. A numbered term multiplies that power of time.

    The drag terms act on the semi-major axis (`shrink`), the mean longitude (`lead`), the
    eccentricity (`rounding`), and the argument of perigee against the mean anomaly (`twist`). A
    `swing` is the amplitude of a term that varies over each revolution.
    """

    motion: Floats
    axis: Floats
    eccentricity: Floats
    inclination: Floats
    sin_inclination: Floats
    cos_inclination: Floats
    node: Floats
    perigee: Floats
    anomaly: Floats
    node_1: Floats
    node_2: Floats
    perigee_1: Floats
    anomaly_1: Floats
    shrink_1: Floats
    shrink_2: Floats
    shrink_3: Floats
    shrink_4: Floats
    lead_2: Floats
    lead_3: Floats
    lead_4: Floats
    lead_5: Floats
    rounding_0: Floats
    rounding_1: Floats
    rounding_swing: Floats
    twist_0: Floats
    twist_1: Floats
    twist_swing: Floats
    eta: Floats


class MeanElements(NamedTuple):
    axis: Floats
    eccentricity: Floats
    sin_inclination: Floats
    cos_inclination: Floats
    node: Floats
    perigee: Floats
    anomaly: Floats


def brouwer_motion(kozai_motion: Floats, eccentricity: Floats, inclination: Floats) -> Floats:
    """Convert Kozai's mean motion, which element sets publish, to Brouwer's, which SGP4 uses."""
    oblateness = 0.75 * J2 * (3 * np.cos(inclination) ** 2 - 1) / (1 - eccentricity**2) ** 1.5
    first_axis = (KE / kozai_motion) ** (2 / 3)
    delta = oblateness / first_axis**2
    axis = first_axis * (1 - delta / 3 - delta**2 - 134 / 81 * delta**3)
    motion: Floats = kozai_motion / (1 + oblateness / axis**2)
    return motion


def gravity_rates(motion: Floats, e: Floats, inclination: Floats) -> tuple[Floats, Floats, Floats]:
    """Return the secular rates of the node, the perigee and the mean anomaly under J2 and J4."""
    cos_i = np.cos(inclination)
    c2, c4 = cos_i**2, cos_i**4
    beta = np.sqrt(1 - e * e)
    latus2 = ((KE / motion) ** (2 / 3) * beta**2) ** 2
    first = 1.5 * J2 * motion / latus2
    second = 0.5 * first * J2 / latus2
    fourth = -15 / 32 * J4 * motion / latus2**2
    node = cos_i * (-first + second * (2 - 9.5 * c2) + fourth * (6 - 14 * c2))
    perigee = (
        first * (5 * c2 - 1) / 2
        + second * (7 - 114 * c2 + 395 * c4) / 16
        + fourth * (3 - 36 * c2 + 49 * c4)
    )
    anomaly = motion + beta * (first * (3 * c2 - 1) / 2 + second * (13 - 78 * c2 + 137 * c4) / 16)
    return node, perigee, anomaly


def initial_terms(rows: NDArray[np.void]) -> Terms:
    """Compute SGP4's constants from element sets, as the reference code's `sgp4init` does."""
    e, bstar = rows["eccentricity"], rows["bstar"]
    inclination = np.radians(rows["inclination_deg"])
    perigee, anomaly = np.radians(rows["arg_perigee_deg"]), np.radians(rows["mean_anomaly_deg"])
    motion = brouwer_motion(rows["mean_motion_rev_day"] * RAD_MIN_PER_REV_DAY, e, inclination)
    axis = (KE / motion) ** (2 / 3)
    sin_i, cos_i = np.sin(inclination), np.cos(inclination)
    beta2, legendre = 1 - e * e, 3 * cos_i**2 - 1
    node_rate, perigee_rate, anomaly_rate = gravity_rates(motion, e, inclination)

    # The power-law atmosphere starts at 78 km, or lower under a very low perigee.
    perigee_km = (axis * (1 - e) - 1) * EARTH_RADIUS_KM
    floor_km = np.clip(perigee_km - 78, 20, 78)
    floor = 1 + floor_km / EARTH_RADIUS_KM
    xi = 1 / (axis - floor)
    eta = axis * e * xi
    eta2, e_eta = eta * eta, e * eta
    psi2 = np.abs(1 - eta2)
    density = ((120 - floor_km) / EARTH_RADIUS_KM * xi) ** 4
    drag = bstar * density / psi2**3.5

    spherical = axis * (1 + 1.5 * eta2 + e_eta * (4 + eta2))
    oblate = 0.375 * J2 * xi / psi2 * legendre * (8 + 3 * eta2 * (8 + eta2))
    c1 = drag * motion * (spherical + oblate)
    spherical = eta * (2 + eta2 / 2) + e * (0.5 + 2 * eta2)
    oblate = -3 * legendre * (1 - 2 * e_eta + eta2 * (1.5 - e_eta / 2))
    oblate += 0.75 * (1 - cos_i**2) * (2 * eta2 - e_eta * (1 + eta2)) * np.cos(2 * perigee)
    c4 = 2 * motion * drag * axis * beta2 * (spherical - J2 * xi / (axis * psi2) * oblate)

    # Low perigees and deep space keep only the leading drag terms.
    full = (perigee_km >= 220) & (2 * np.pi / motion < DEEP_SPACE_PERIOD_MIN)
    c5 = full * 2 * drag * axis * beta2 * (1 + 2.75 * (eta2 + e_eta) + e_eta * eta2)
    d2 = full * 4 * axis * xi * c1**2
    d3 = d2 * xi * c1 * (17 * axis + floor) / 3
    d4 = d2 * xi**2 * c1**2 * axis * (221 * axis + 31 * floor) / 6
    twist = np.where(full & (e > 1e-4), bstar * density / np.maximum(e, 1e-4), 0.0)
    twist_swing = -2 / 3 * twist / (axis * xi * np.maximum(e, 1e-4))
    lead_5 = 3 * d4 + 12 * c1 * d3 + 6 * d2**2 + 15 * c1**2 * (2 * d2 + c1**2)
    return Terms(
        motion=motion,
        axis=axis,
        eccentricity=e,
        inclination=inclination,
        sin_inclination=sin_i,
        cos_inclination=cos_i,
        node=np.radians(rows["raan_deg"]),
        perigee=perigee,
        anomaly=anomaly,
        node_1=node_rate,
        node_2=-5.25 * J2 * motion * cos_i * c1 / (axis**2 * beta2),
        perigee_1=perigee_rate,
        anomaly_1=anomaly_rate,
        shrink_1=c1,
        shrink_2=d2,
        shrink_3=d3,
        shrink_4=d4,
        lead_2=motion * 1.5 * c1,
        lead_3=full * motion * (d2 + 2 * c1**2),
        lead_4=full * motion * (3 * d3 + c1 * (12 * d2 + 10 * c1**2)) / 4,
        lead_5=full * motion * lead_5 / 5,
        rounding_0=-c5 * np.sin(anomaly),
        rounding_1=c4,
        rounding_swing=c5,
        twist_0=-twist_swing * (1 + eta * np.cos(anomaly)) ** 3,
        twist_1=-2 * twist * xi * J3 / J2 * motion * sin_i * np.cos(perigee),
        twist_swing=twist_swing,
        eta=eta,
    )


def axis_scale(k: Terms, t: Floats) -> Floats:
    """Return the square root of the share of the semi-major axis that drag has left."""
    return 1 - t * (k.shrink_1 + t * (k.shrink_2 + t * (k.shrink_3 + t * k.shrink_4)))


def drag_lead(k: Terms, t: Floats) -> Floats:
    """Return the angle by which drag has moved the satellite ahead along its orbit."""
    return t * t * (k.lead_2 + t * (k.lead_3 + t * (k.lead_4 + t * k.lead_5)))


def near_earth_elements(k: Terms, t: Floats) -> MeanElements:
    """Return the mean elements of near-Earth orbits at these minutes from their epochs."""
    anomaly = k.anomaly + k.anomaly_1 * t
    swing = 1 + k.eta * np.cos(anomaly)
    twist = k.twist_0 + k.twist_1 * t + k.twist_swing * (swing * swing * swing)
    anomaly += twist
    scale = axis_scale(k, t)
    return MeanElements(
        axis=k.axis * scale * scale,
        eccentricity=(k.eccentricity - k.rounding_0)
        - k.rounding_1 * t
        - k.rounding_swing * np.sin(anomaly),
        sin_inclination=k.sin_inclination,
        cos_inclination=k.cos_inclination,
        node=k.node + t * (k.node_1 + t * k.node_2),
        perigee=k.perigee + k.perigee_1 * t - twist,
        anomaly=anomaly + drag_lead(k, t),
    )
