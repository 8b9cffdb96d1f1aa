"""Element sets for designed satellites."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from subpoint.core.constants import DAY_S, EARTH_RADIUS_KM, KE, Floats, Indices
from subpoint.core.errors import InputError
from subpoint.motion.elements import ELEMENT_DTYPE, ElementSets
from subpoint.motion.frames import gmst_rad
from subpoint.motion.sgp4.secular import (
    RAD_MIN_PER_REV_DAY,
    brouwer_motion,
    gravity_rates,
    initial_terms,
)

MEAN_SUN_DEG_DAY = 360 / 365.2421897
_LOWEST_PERIGEE_KM = 80.0


def designed_elements(
    *,
    first_id: int,
    names: Sequence[str],
    epoch_s: float,
    altitude_km: ArrayLike,
    inclination_deg: ArrayLike,
    raan_deg: ArrayLike,
    mean_anomaly_deg: ArrayLike,
    eccentricity: ArrayLike = 0,
    arg_perigee_deg: ArrayLike = 0,
) -> ElementSets:
    """Make an element set without drag for each name.

    The altitude is the mean semi-major axis less the Earth's radius.
    """
    rows = np.zeros(len(names), ELEMENT_DTYPE)
    rows["id"] = first_id + np.arange(len(names), dtype=np.int64)
    rows["epoch_us"] = round(epoch_s * 1e6)
    rows["eccentricity"] = eccentricity
    rows["inclination_deg"] = inclination_deg
    rows["raan_deg"] = np.mod(raan_deg, 360)
    rows["arg_perigee_deg"] = np.mod(arg_perigee_deg, 360)
    rows["mean_anomaly_deg"] = np.mod(mean_anomaly_deg, 360)
    motion = _motion_rad_min(altitude_km, rows["eccentricity"])
    kozai, inclination = motion, np.radians(rows["inclination_deg"])
    for _ in range(6):
        kozai = kozai * motion / brouwer_motion(kozai, rows["eccentricity"], inclination)
    # Rounded, so that the last bit of a platform's `pow` cannot change a scene's hash.
    rows["mean_motion_rev_day"] = np.round(kozai / RAD_MIN_PER_REV_DAY, 10)
    return ElementSets(rows, tuple(names), ("",) * len(names))


def walker_slots(
    total: int, planes: int, phasing: int, node_spacing_deg: float
) -> tuple[Indices, Indices, Floats, Floats]:
    """Return the plane, slot, node and mean anomaly of each satellite of a Walker T/P/F pattern.

    Planes and slots count from 0.
    """
    if planes < 1 or total < 1 or total % planes:
        raise InputError(
            f"{total} satellites cannot be shared evenly among {planes} planes. "
            "Make the total a multiple of the number of planes."
        )
    plane, slot = np.divmod(np.arange(total), total // planes)
    anomaly_deg = 360.0 * (slot * float(planes) + plane * float(phasing)) / total
    return plane, slot, plane * float(node_spacing_deg) % 360, anomaly_deg % 360


def sun_synchronous_inclination_deg(altitude_km: float, eccentricity: float = 0) -> float:
    """Return the inclination at which SGP4 turns the node with the mean Sun."""
    e = np.array(eccentricity, float)
    motion = _motion_rad_min(altitude_km, e)
    wanted, cosine = np.radians(MEAN_SUN_DEG_DAY) / 1440, -0.5
    for _ in range(8):
        cosine *= wanted / float(gravity_rates(motion, e, np.arccos(np.array(cosine)))[0])
        if cosine < -1:
            raise InputError(
                f"No orbit at {altitude_km:g} km is Sun-synchronous. "
                "A circular one must be below about 5,970 km. Lower it, or give an inclination."
            )
    return round(float(np.degrees(np.arccos(cosine))), 8)


def raan_for_ltan_deg(ltan_hours: float, epoch_s: float) -> float:
    """Return the right ascension of the node that is crossed northwards at this local mean time."""
    utc_hours = epoch_s % DAY_S / 3600
    return round(float(np.degrees(gmst_rad(epoch_s)) + 15 * (ltan_hours - utc_hours)) % 360, 8)


def node_drift_deg_day(elements: ElementSets) -> Floats:
    """Return how fast the Earth's oblateness turns each node, with eastwards positive."""
    return np.degrees(initial_terms(elements.rows).node_1) * 1440


def _motion_rad_min(altitude_km: ArrayLike, eccentricity: Floats) -> Floats:
    """Return the mean motion at an altitude, and refuse an orbit that dips into the air."""
    axis_km = EARTH_RADIUS_KM + np.asarray(altitude_km, float)
    if not np.all((eccentricity >= 0) & (eccentricity < 1)):
        raise InputError("The eccentricity must be at least 0 and less than 1.")
    perigee_km = np.min(axis_km * (1 - eccentricity) - EARTH_RADIUS_KM, initial=np.inf)
    if not perigee_km >= _LOWEST_PERIGEE_KM:
        raise InputError(
            f"The perigee would be at {perigee_km:,.0f} km, and must be at least "
            f"{_LOWEST_PERIGEE_KM:.0f} km. Raise the altitude or lower the eccentricity."
        )
    motion: Floats = KE / (axis_km / EARTH_RADIUS_KM) ** 1.5
    return motion
