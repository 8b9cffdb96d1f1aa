"""SGP4 for periods of 225 minutes and more, where the Sun and the Moon matter.

The `sgp4` package works out each satellite's coefficients. Propagation is on arrays, here.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sgp4.model import WGS72, Satrec

from subpoint.core.constants import DAY_S, EARTH_RATE_RAD_S, KE, Floats, Indices
from subpoint.motion.sgp4.resonance import Resonance
from subpoint.motion.sgp4.secular import (
    RAD_MIN_PER_REV_DAY,
    MeanElements,
    Terms,
    axis_scale,
    drag_lead,
)

_UNIX_EPOCH_JD = 2440587.5
_SGP4_EPOCH_JD = 2433281.5
_LYDDANE_BELOW_RAD = 0.2

# For the Sun and the Moon: mean motion, eccentricity, and the names of the phase and amplitudes.
_BODIES = (
    (1.19459e-5, 0.01675, "zmos se2 se3 si2 si3 sl2 sl3 sl4 sgh2 sgh3 sgh4 sh2 sh3"),
    (1.5835218e-4, 0.05490, "zmol ee2 e3 xi2 xi3 xl2 xl3 xl4 xgh2 xgh3 xgh4 xh2 xh3"),
)


class DeepSpace:
    """The deep-space terms of some satellites. Methods take row indices (N,) and times (N, T)."""

    def __init__(self, rows: NDArray[np.void]) -> None:
        records = [_initialised(row) for row in rows]

        def columns(names: str) -> Floats:
            listed = [[getattr(record, name) for record in records] for name in names.split()]
            return np.array(listed, float)

        self._drifts = columns("dedt didt dnodt domdt dmdt gsto")
        self._bodies = [(rate, e, columns(names)) for rate, e, names in _BODIES]
        self._revs_per_day = columns("irez")[0]
        self._place = np.zeros(len(records), np.intp)
        self._resonances = {}
        for revs in (1, 2):
            resonant = np.flatnonzero(self._revs_per_day == revs)
            self._place[resonant] = np.arange(len(resonant))
            self._resonances[revs] = Resonance(revs, [records[index] for index in resonant])

    def eccentricities(self, members: Indices, k: Terms, t: Floats) -> tuple[Floats, Floats]:
        """Return the mean eccentricity, without and with the lunisolar periodic terms."""
        mean = k.eccentricity + (self._drifts[0, members, None] - k.rounding_1) * t
        return mean, np.maximum(mean, 1e-6) + self._periodics(members, t)[0]

    def elements(self, members: Indices, k: Terms, t: Floats) -> MeanElements:
        """Return the mean elements at these times, with the Sun, the Moon and any resonance."""
        drifts = self._drifts[:, members, None]
        e_rate, tilt_rate, node_rate, perigee_rate, anomaly_rate, sidereal = drifts
        node = k.node + t * (k.node_1 + node_rate + t * k.node_2)
        perigee = k.perigee + t * (k.perigee_1 + perigee_rate)
        anomaly = k.anomaly + t * (k.anomaly_1 + anomaly_rate)
        axis = np.broadcast_to(k.axis, t.shape).copy()
        for revs, resonance in self._resonances.items():
            rows = np.flatnonzero(self._revs_per_day[members] == revs)
            if len(rows):
                longitude, motion = resonance.at(self._place[members[rows]], t[rows])
                turned = sidereal[rows] + t[rows] * (60 * EARTH_RATE_RAD_S) - node[rows]
                anomaly[rows] = longitude + (turned - perigee[rows] if revs == 1 else 2 * turned)
                axis[rows] = (KE / motion) ** (2 / 3)

        d_e, d_tilt, d_anomaly, d_perigee, d_node = self._periodics(members, t)
        inclination = k.inclination + tilt_rate * t + d_tilt
        sin_i, cos_i = np.sin(inclination), np.cos(inclination)
        node = np.fmod(node, 2 * np.pi)
        # Near the equator the node is ill-defined, so Lyddane's form turns the orbit's pole.
        low = inclination < _LYDDANE_BELOW_RAD
        node_turn = np.where(low, np.arctan2(d_node, sin_i + d_tilt * cos_i), d_node / sin_i)
        perigee += d_perigee - cos_i * node_turn - low * d_tilt * sin_i * node
        flip = np.pi * (inclination < 0)
        return MeanElements(
            axis=axis * axis_scale(k, t) ** 2,
            eccentricity=np.maximum(k.eccentricity + (e_rate - k.rounding_1) * t, 1e-6) + d_e,
            sin_inclination=np.where(inclination < 0, -sin_i, sin_i),
            cos_inclination=cos_i,
            node=node + node_turn + flip,
            perigee=perigee - flip,
            anomaly=anomaly + drag_lead(k, t) + d_anomaly,
        )

    def _periodics(self, members: Indices, t: Floats) -> Floats:
        """Return the lunisolar shifts of eccentricity, inclination, anomaly, perigee and node."""
        shifts = np.zeros((5, *t.shape))
        for rate, eccentricity, table in self._bodies:
            phase, e2, e3, i2, i3, m2, m3, m4, w2, w3, w4, n2, n3 = table[:, members, None]
            mean = phase + rate * t
            true = mean + 2 * eccentricity * np.sin(mean)
            sine = np.sin(true)
            even, odd = 0.5 * sine * sine - 0.25, -0.5 * sine * np.cos(true)
            shifts[0] += e2 * even + e3 * odd
            shifts[1] += i2 * even + i3 * odd
            shifts[2] += m2 * even + m3 * odd + m4 * sine
            shifts[3] += w2 * even + w3 * odd + w4 * sine
            shifts[4] += n2 * even + n3 * odd
        return shifts


def _initialised(row: np.void) -> Any:
    """Return the `sgp4` package's record for one element set, set up with WGS-72."""
    record = Satrec()
    # The reference code holds the epoch as one Julian date, and its rounding shows in millimetres.
    epoch_jd = int(row["epoch_us"]) / (DAY_S * 1e6) + _UNIX_EPOCH_JD
    record.sgp4init(
        WGS72,
        "i",
        0,
        epoch_jd - _SGP4_EPOCH_JD,
        float(row["bstar"]),
        0.0,
        0.0,
        float(row["eccentricity"]),
        float(np.radians(row["arg_perigee_deg"])),
        float(np.radians(row["inclination_deg"])),
        float(np.radians(row["mean_anomaly_deg"])),
        float(row["mean_motion_rev_day"]) * RAD_MIN_PER_REV_DAY,
        float(np.radians(row["raan_deg"])),
    )
    return record
