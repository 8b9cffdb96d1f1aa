"""How far from its epoch each element set can be used.

SGP4 judges each instant alone, so a decayed object comes back with no error and an absurd orbit.
Here the slowly changing mean elements are followed outwards from the epoch until they are
implausible, and SGP4 is then sampled for its first error. No answer depends on earlier calls.
"""

import numpy as np

from subpoint.core.constants import DAY_S, EARTH_RADIUS_KM, Flags, Floats, Indices
from subpoint.motion.sgp4.model import Sgp4
from subpoint.motion.sgp4.secular import Terms, axis_scale

REASONS = (
    "",
    "it has decayed",
    "drag has taken its eccentricity out of range",
    "its drag term gives an impossible orbit",
    "its elements describe no orbit",
    "its epoch is over 100 years away",
)
_DECAYED, _ECCENTRICITY, _DIVERGED, _UNSOUND, _TOO_OLD = range(1, 6)

LONGEST_MIN = 100 * 365.25 * DAY_S / 60
# SGP4's periodic terms can take a satellite about this far below its mean perigee.
_PERIGEE_MARGIN_KM = 20.0
_FIRST_STEP_MIN = 720.0
_STEP_RATIO = 1.25
_GRACE_MIN = 180


class Lifetimes:
    """The minutes at which satellites fail on one side of their epochs, found on demand."""

    def __init__(self, model: Sgp4, direction: int) -> None:
        self._model, self._direction = model, direction
        everyone = np.arange(len(model.is_sound))
        self.reasons = np.where(
            model.is_sound, self._faults(everyone, model.terms(everyone), np.zeros(1)), _UNSOUND
        )
        self._end_min = np.where(self.reasons > 0, 0.0, np.inf)
        self._end_min[~model.is_sound] = -np.inf
        self._is_exact = ~model.is_sound
        self._searched_min = 0.0

    def ends_min(self, satellites: Indices, nearest_min: Floats, furthest_min: Floats) -> Floats:
        """Return the minutes at which each satellite fails.

        The value is exact if it lies in the given reach, and is otherwise on the right side of it.
        """
        self._search_outwards(float(furthest_min.max(initial=0)))
        ends = self._end_min[satellites]
        is_rough = ~self._is_exact[satellites] & (ends <= furthest_min)
        is_rough &= ends + _GRACE_MIN + self._model.period_min[satellites] >= nearest_min
        if is_rough.any():
            self._find_first_errors(np.unique(satellites[is_rough]))
            ends = self._end_min[satellites]
        return ends

    def _search_outwards(self, reach_min: float) -> None:
        """Try times in geometric steps, and bisect the step in which each object fails."""
        if self._searched_min >= min(reach_min, LONGEST_MIN):
            return
        alive = np.flatnonzero(self._end_min == np.inf)
        terms = self._model.terms(alive)
        bad = np.full(len(alive), np.inf)
        while self._searched_min < min(reach_min, LONGEST_MIN):
            self._searched_min = min(
                max(self._searched_min * _STEP_RATIO, _FIRST_STEP_MIN), LONGEST_MIN
            )
            is_faulty = self._faults(alive, terms, np.array([self._searched_min])) > 0
            bad[is_faulty & (bad == np.inf)] = self._searched_min
        if self._searched_min == LONGEST_MIN:
            self._end_min[alive], self.reasons[alive] = LONGEST_MIN, _TOO_OLD
            self._is_exact[alive] = bad == np.inf

        ended, bad = alive[bad < np.inf], bad[bad < np.inf]
        if not len(ended):
            return
        good = np.where(bad > _FIRST_STEP_MIN, bad / _STEP_RATIO, 0.0)
        terms = self._model.terms(ended)
        for _ in range(18):
            middle = (good + bad) / 2
            is_faulty = self._faults(ended, terms, middle) > 0
            good, bad = np.where(is_faulty, good, middle), np.where(is_faulty, middle, bad)
        self._end_min[ended], self.reasons[ended] = good, self._faults(ended, terms, bad)

    def _faults(self, satellites: Indices, k: Terms, minutes: Floats) -> Indices:
        """Return the code of the fault that each satellite has at its time, or 0 for none."""
        t = np.broadcast_to(self._direction * minutes[:, None], k.axis.shape)
        with np.errstate(all="ignore"):
            scale = axis_scale(k, t)
            least_e, greatest_e = self._model.eccentricity_range(satellites, k, t)
            perigee = k.axis * scale * np.abs(scale) * (1 - np.maximum(greatest_e, 0))
            lead_rate = t * (
                2 * k.lead_2 + t * (3 * k.lead_3 + t * (4 * k.lead_4 + t * 5 * k.lead_5))
            )
            # Kepler's third law makes this 1. The drag series drift apart as they diverge.
            kepler = (1 + lead_rate / k.motion) * scale * scale * scale
        faults = [
            ~(perigee > 1 + _PERIGEE_MARGIN_KM / EARTH_RADIUS_KM),
            least_e < -0.001,
            (scale > 1.2) | (np.abs(kepler - 1) > 0.5),
        ]
        return np.select(faults, [_DECAYED, _ECCENTRICITY, _DIVERGED], 0)[:, 0]

    def _find_first_errors(self, satellites: Indices) -> None:
        """Refine these satellites' rough ends to the minute before SGP4 first gives an error."""
        fault_min = self._end_min[satellites]
        spared = ~self._scan(satellites, fault_min)
        # A high orbit with its perigee underground is good until it gets there.
        high = spared & self._model.is_deep[satellites] & (self.reasons[satellites] == _DECAYED)
        t = self._direction * fault_min[high, None]
        wait_min = self._model.minutes_to_perigee(satellites[high], t, self._direction)[:, 0]
        self._scan(satellites[high], fault_min[high] + np.maximum(wait_min - _GRACE_MIN / 2, 0))
        self._is_exact[satellites] = True

    def _scan(self, satellites: Indices, from_min: Floats) -> Flags:
        """End each satellite just before its first error, or else after `_GRACE_MIN`.

        Return which of them had an error.
        """
        minutes = from_min[:, None] + np.arange(_GRACE_MIN + 1.0)
        failed = self._model.error_codes(satellites, self._direction * minutes) > 0
        has_error: Flags = failed.sum(axis=1) > 0
        ends = from_min + np.where(has_error, np.maximum(failed.argmax(axis=1) - 1, 0), _GRACE_MIN)
        self._end_min[satellites] = np.where(failed[:, 0] & (ends == 0), -np.inf, ends)
        return has_error
