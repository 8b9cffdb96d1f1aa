"""SGP4's resonance of 12-hour and 24-hour orbits with the Earth's uneven gravity."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from subpoint.core.constants import Floats, Indices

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
    """An integrator for the satellites of one resonance, in fixed steps from their epochs.

    Steps are grouped in legs, numbered from 0 forwards and from -1 backwards. Each satellite keeps
    the start of every leg it has reached, and all the steps of the one it was last asked about.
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
        # By direction, legs from the epoch and satellite: the longitude and the mean motion.
        at_epoch = np.stack([column("xlamo"), column("no_unkozai")], axis=1)
        self._starts = np.array([[at_epoch], [at_epoch]])
        self._reached = np.zeros((2, len(records)), np.intp)
        self._held_leg = np.full(len(records), np.iinfo(np.intp).min)
        self._held = np.empty((len(records), _STEPS_PER_LEG, 5))

    def at(self, members: Indices, t: Floats) -> tuple[Floats, Floats]:
        """Return the resonant longitude and the mean motion of members (N,) at minutes (N, T)."""
        steps = (np.abs(t) / _STEP_MIN).astype(np.intp)
        legs, within = np.divmod(steps.ravel(), _STEPS_PER_LEG)
        legs = np.where(t.ravel() < 0, -1 - legs, legs)
        member, pending = np.repeat(members, t.shape[1]), np.arange(t.size)
        found = np.empty((t.size, 5))
        while True:
            is_held = self._held_leg[member] == legs
            found[pending[is_held]] = self._held[member[is_held], within[is_held]]
            if is_held.all():
                break
            member, legs, within, pending = (a[~is_held] for a in (member, legs, within, pending))
            wanting, first = np.unique(member, return_index=True)
            self._hold(wanting, legs[first])
        longitude, rate, motion, pull, pull_rate = found.T.reshape(5, *t.shape)
        rest = t - np.sign(t) * steps * _STEP_MIN
        return (
            longitude + rest * (rate + rest * pull / 2),
            motion + rest * (pull + rest * pull_rate / 2),
        )

    def _hold(self, members: Indices, legs: Indices) -> None:
        """Integrate each satellite's resonance as far as its leg, and keep that leg at hand."""
        self._held_leg[members] = legs
        backward, goal = (legs < 0).astype(np.intp), np.maximum(legs, -1 - legs)
        if (lacking := int(goal.max()) + 2 - self._starts.shape[1]) > 0:
            self._starts = np.pad(self._starts, ((0, 0), (0, lacking), (0, 0), (0, 0)))
        current = np.minimum(self._reached[backward, members], goal)
        self._reached[backward, members] = np.maximum(self._reached[backward, members], goal + 1)
        while len(members):
            self._integrate_leg(members, backward, current)
            going = current < goal
            members, backward, goal = members[going], backward[going], goal[going]
            current = current[going] + 1

    def _integrate_leg(self, members: Indices, backward: Indices, leg: Indices) -> None:
        """Integrate one leg for each satellite, and keep its steps and the next leg's start."""
        longitude, motion = self._starts[backward, leg, members].T
        step = _STEP_MIN * (1 - 2 * backward)
        half_square = _STEP_MIN**2 / 2
        strength, rate_offset = self._strength[:, members], self._rate_offset[members]
        steps = leg * _STEPS_PER_LEG + np.arange(_STEPS_PER_LEG)[:, None, None]
        phases = self._phase[:, members] + self._phase_rate[:, members] * (step * steps)
        slope = strength * self._of_longitude
        table = []
        for phase in phases:
            angle, rate = phase + self._of_longitude * longitude, motion + rate_offset
            # A running sum adds in one order, however many satellites there are.
            pull = (strength * np.sin(angle)).cumsum(axis=0)[-1]
            pull_rate = rate * (slope * np.cos(angle)).cumsum(axis=0)[-1]
            table.append((longitude, rate, motion, pull, pull_rate))
            longitude = longitude + rate * step + pull * half_square
            motion = motion + pull * step + pull_rate * half_square
        self._held[members] = np.array(table).transpose(2, 0, 1)
        self._starts[backward, leg + 1, members] = np.stack([longitude, motion], axis=1)
