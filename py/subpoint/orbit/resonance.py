"""SGP4's resonance of 12-hour and 24-hour orbits with the Earth's uneven gravity."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from subpoint.orbit.constants import Floats, Indices

_STEP_MIN = 720.0
_STEPS_PER_LEG = 16

# Each harmonic: its coefficient, the multiples of perigee and of longitude, and a phase.
_HARMONICS = {
    1: (("del1", 0, 1, 0.13130908), ("del2", 0, 2, 2 * 2.8843198), ("del3", 0, 3, 3 * 0.37448087)),
    2: (
        ("d2201", 2, 1, 5.7686396),
        ("d2211", 0, 1, 5.7686396),
        ("d3210", 1, 1, 0.95240898),
        ("d3222", -1, 1, 0.95240898),
        ("d4410", 2, 2, 1.8014998),
        ("d4422", 0, 2, 1.8014998),
        ("d5220", 1, 1, 1.0508330),
        ("d5232", -1, 1, 1.0508330),
        ("d5421", 1, 2, 4.4108898),
        ("d5433", -1, 2, 4.4108898),
    ),
}


class Resonance:
    """Integrates all satellites of one resonance together, in fixed steps from their epochs.

    Only the start of each leg of steps is kept for good, so memory stays small over years.
    """

    def __init__(self, revs_per_day: int, records: Sequence[Any]) -> None:
        def column(name: str) -> Floats:
            return np.array([getattr(record, name) for record in records], float)

        harmonics = _HARMONICS[revs_per_day]
        self._strength = np.array([column(harmonic[0]) for harmonic in harmonics])
        multiples = np.array([harmonic[1:] for harmonic in harmonics], float).T[:, :, None]
        self._of_longitude = multiples[1]
        self._phase = multiples[0] * column("argpo") - multiples[2]
        self._phase_rate = multiples[0] * column("argpdot")
        self._rate_offset = column("xfact")
        at_epoch = column("xlamo"), column("no_unkozai")
        self._leg_starts = {1: [at_epoch], -1: [at_epoch]}
        self._leg = lru_cache(maxsize=32)(self._integrate_leg)

    def at(self, members: Indices, t: Floats) -> tuple[Floats, Floats]:
        """The resonant longitude and the mean motion of members (N,) at minutes (N, T)."""
        steps = (np.abs(t) / _STEP_MIN).astype(np.intp)
        legs, within = np.divmod(steps, _STEPS_PER_LEG)
        legs = np.where(t < 0, -1 - legs, legs)
        cells = within * len(self._rate_offset) + members[:, None]
        found = np.empty((5, *t.shape))
        for leg in np.unique(legs).tolist():
            here = legs == leg
            table = self._leg(1, leg) if leg >= 0 else self._leg(-1, -1 - leg)
            found[:, here] = table.take(cells[here], axis=1)
        longitude, rate, motion, pull, pull_rate = found
        rest = t - np.sign(t) * steps * _STEP_MIN
        return (
            longitude + rest * (rate + rest * pull / 2),
            motion + rest * (pull + rest * pull_rate / 2),
        )

    def _integrate_leg(self, direction: int, leg: int) -> Floats:
        starts = self._leg_starts[direction]
        step = direction * _STEP_MIN
        table = np.empty((5, _STEPS_PER_LEG, len(self._rate_offset)))
        for current in range(min(leg, len(starts) - 1), leg + 1):
            longitude, motion = starts[current]
            for index in range(_STEPS_PER_LEG):
                t = step * (current * _STEPS_PER_LEG + index)
                angle = self._phase + self._phase_rate * t + self._of_longitude * longitude
                rate = motion + self._rate_offset
                pull = sum(self._strength * np.sin(angle))
                pull_rate = rate * sum(self._strength * self._of_longitude * np.cos(angle))
                table[:, index] = longitude, rate, motion, pull, pull_rate
                longitude = longitude + rate * step + pull * (step * step / 2)
                motion = motion + pull * step + pull_rate * (step * step / 2)
            if current + 1 == len(starts):
                starts.append((longitude, motion))
        return table.reshape(5, -1)
