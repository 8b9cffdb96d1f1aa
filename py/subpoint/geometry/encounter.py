"""Computes the probability that two uncertain objects collide, by the 2D method.

A brief encounter is a straight line, so the objects collide if their offset in the plane normal to
that line is less than the hard-body radius (Foster and Estes, NASA JSC-25898, 1992). The Gaussian
is integrated over that disc in closed form along one axis, and by the midpoint rule along the other
(Alfano, Journal of the Astronautical Sciences 53, 2005).
"""

import math
from typing import NamedTuple

import numpy as np

from subpoint.core.constants import Floats
from subpoint.motion.equinoctial import rtn_rows

_STRIPS = 2000
# Past this many standard deviations, a Gaussian underflows.
_REACH = 39
_THINNEST_M = 1e-3


class UncertainState(NamedTuple):
    state: Floats
    """The state is inertial, with shape (6,), in km and km/s."""
    covariance_rtn: Floats
    """The covariance is (6, 6), in km and km/s, along the object's own RTN axes."""

    @property
    def covariance(self) -> Floats:
        """The covariance, rotated from RTN axes into the frame of the state."""
        turn = np.kron(np.eye(2), rtn_rows(self.state))
        return np.asarray(turn.T @ self.covariance_rtn @ turn)


Pair = tuple[UncertainState, UncertainState]


class EncounterPlane(NamedTuple):
    """The miss and its errors in the plane that is normal to the relative velocity.

    Components lie along the summed covariance's major axis and then its minor axis, each signed
    towards the miss.
    """

    miss_m: Floats
    sigma_m: Floats
    axes: Floats
    """The two axes are inertial unit vectors, with shape (2, 3)."""

    @classmethod
    def of(cls, pair: Pair) -> "EncounterPlane":
        """Project two objects' miss vector and summed position covariance onto the plane."""
        first, second = pair
        relative = second.state - first.state
        # The last two right singular vectors span the plane normal to the relative velocity.
        basis = np.linalg.svd(relative[None, 3:])[2][1:]
        summed_m2 = (first.covariance + second.covariance)[:3, :3] * 1e6
        # On the projected covariance's principal axes, the Gaussian factors into two.
        variances_m2, turn = np.linalg.eigh(basis @ summed_m2 @ basis.T)
        axes = turn.T[::-1] @ basis
        axes[axes @ relative[:3] < 0] *= -1
        return cls(
            axes @ relative[:3] * 1000, np.sqrt(variances_m2[::-1].clip(_THINNEST_M**2)), axes
        )

    def probability(self, radius_m: float, scale: float = 1) -> float:
        """Integrate the Gaussian over the hard body's disc, with its errors times `scale`."""
        (along_m, across_m), (wide_m, narrow_m) = self.miss_m, self.sigma_m * scale
        # Only the strips of the disc where the Gaussian has not underflowed are summed.
        ends_m = along_m + _REACH * wide_m * np.array([-1, 1])
        first, last = np.arcsin((ends_m / radius_m).clip(-1, 1))
        # With x = R sin(angle), the integrand has no square root at the disc's edge.
        angle = first + (last - first) * (np.arange(_STRIPS) + 0.5) / _STRIPS
        half_chord_m = radius_m * np.cos(angle)
        # Both edges are taken on the tail's side, where erfc keeps its digits.
        near, far = ((across_m + side * half_chord_m) / (narrow_m * 2**0.5) for side in (-1, 1))
        inside = np.array([math.erfc(a) - math.erfc(b) for a, b in zip(near, far, strict=True)]) / 2
        density = np.exp(-(((radius_m * np.sin(angle) - along_m) / wide_m) ** 2) / 2)
        total = (density * inside * half_chord_m).mean() * (last - first)
        return min(1.0, float(total / (wide_m * math.sqrt(2 * math.pi))))
