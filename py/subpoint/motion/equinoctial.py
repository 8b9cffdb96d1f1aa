"""Two-body motion in equinoctial elements, which have no singularity in a circular orbit.

The elements are (n, af, ag, chi, psi, mean longitude). Their reference axes are the orbit's own
RTN axes at time 0, so no inclination is singular either.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from subpoint.core.constants import MU_KM3_S2, Floats
from subpoint.motion.osculating import orbit_axes

_COMPLEX_STEP = 1e-30


def rtn_rows(state: Floats) -> Floats:
    return orbit_axes(state[:3], state[3:])


class KeplerOrbit(NamedTuple):
    """A two-body orbit, whose states are in km and km/s in the frame that it was made from."""

    elements: Floats
    axes: Floats

    @classmethod
    def through(cls, state: Floats) -> "KeplerOrbit":
        """Return the orbit through a state, which must be bound to the Earth."""
        axes, radius = rtn_rows(state), float(np.linalg.norm(state[:3]))
        rising, along, _ = axes @ state[3:]
        axis_km = 1 / (2 / radius - (rising**2 + along**2) / MU_KM3_S2)
        af, ag = radius * along**2 / MU_KM3_S2 - 1, -radius * rising * along / MU_KM3_S2
        e, perigee = math.hypot(af, ag), math.atan2(ag, af)
        anomaly = math.atan2(-math.sqrt(1 - e * e) * math.sin(perigee), e + math.cos(perigee))
        longitude = perigee + anomaly - e * math.sin(anomaly)
        return cls(np.array([math.sqrt(MU_KM3_S2 / axis_km**3), af, ag, 0, 0, longitude]), axes)

    @property
    def period_s(self) -> float:
        return float(2 * np.pi / self.elements[0])

    def states(self, elapsed_s: Floats) -> Floats:
        """Return the states at the elapsed times, with shape (T, 6)."""
        return self._states(self.elements[:, None], elapsed_s)

    def linearised(self, elements: Floats, elapsed_s: float) -> tuple[Floats, Floats]:
        """Return the state that other elements give, and its Jacobian by the complex step."""
        nudged = self._states(elements[:, None] + 1j * _COMPLEX_STEP * np.eye(6), elapsed_s)
        return nudged[0].real, nudged.imag.T / _COMPLEX_STEP

    def _states(self, elements: NDArray[Any], elapsed_s: Floats | float) -> NDArray[Any]:
        """Solve Kepler's equation, and return the positions and velocities after these times."""
        n, af, ag, chi, psi, longitude = elements
        mean = longitude + n * elapsed_s
        # Danby's start, from which Newton's method converges at any eccentricity.
        side = np.sign((af * np.sin(mean) - ag * np.cos(mean)).real)
        eccentric = mean + 0.85 * side * np.hypot(af.real, ag.real)
        for _ in range(12):
            sine, cosine = np.sin(eccentric), np.cos(eccentric)
            nearness = 1 - af * cosine - ag * sine
            eccentric = eccentric - (eccentric + ag * cosine - af * sine - mean) / nearness
        axis_km, b = (MU_KM3_S2 / n**2) ** (1 / 3), 1 / (1 + np.sqrt(1 - af**2 - ag**2))
        f = np.array([1 - chi**2 + psi**2, 2 * chi * psi, -2 * chi]) / (1 + chi**2 + psi**2)
        g = np.array([2 * chi * psi, 1 + chi**2 - psi**2, 2 * psi]) / (1 + chi**2 + psi**2)
        by_cosine = (1 - ag**2 * b) * f + af * ag * b * g
        by_sine = af * ag * b * f + (1 - af**2 * b) * g
        position = axis_km * (by_cosine * cosine + by_sine * sine - af * f - ag * g)
        velocity = axis_km * n / nearness * (by_sine * cosine - by_cosine * sine)
        return np.hstack([position.T @ self.axes, velocity.T @ self.axes])
