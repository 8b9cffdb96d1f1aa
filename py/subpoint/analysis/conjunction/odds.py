"""An encounter's numbers, and the words for how far they can be trusted."""

from typing import NamedTuple

import numpy as np

from subpoint.geometry.encounter import EncounterPlane, Pair
from subpoint.geometry.encounter_validity import Violation, violation

_CAUSES: dict[Violation, str] = {
    "impossible_covariance": "a position covariance is not positive definite",
    "slow": "the objects pass each other too slowly for their paths to count as straight",
    "curved": "the errors bend with the orbits, or change while the objects pass",
}
_LEAST_PROBABILITY = 1e-300


class Odds(NamedTuple):
    plane: EncounterPlane
    probability: float
    miss_m: float
    speed_m_s: float
    violation: Violation | None

    @classmethod
    def of(cls, pair: Pair, radius_m: float) -> "Odds":
        """Assess an encounter by the 2D method, for a combined hard-body radius of `radius_m`."""
        plane = EncounterPlane.of(pair)
        relative = (pair[1].state - pair[0].state).reshape(2, 3)
        miss_m, speed_m_s = (np.linalg.norm(relative, axis=1) * 1000).tolist()
        return cls(plane, plane.probability(radius_m), miss_m, speed_m_s, violation(pair, radius_m))

    @property
    def is_valid(self) -> bool:
        return self.violation is None

    @property
    def cause(self) -> str:
        return _CAUSES[self.violation] if self.violation else ""


def probability_text(probability: float, digits: int = 3) -> str:
    """Write a probability of collision, which is never zero because a Gaussian has no edge."""
    if probability < _LEAST_PROBABILITY:
        return f"under {_LEAST_PROBABILITY:g}"
    return f"{probability:.{digits - 1}e}"
