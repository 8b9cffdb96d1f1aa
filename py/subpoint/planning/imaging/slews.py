"""Lines of sight to targets, and the time that it takes to turn from one to another.

A slew is a rest-to-rest turn about one axis, with limits on rate and acceleration: its rate against
time is a triangle, or a trapezoid once the rate limit is reached (Wertz, Mission Geometry, 2001).
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from subpoint.core.arrays import columns, dot, unit
from subpoint.core.constants import Floats, Indices
from subpoint.motion.frames import gmst_rad, turned_east
from subpoint.motion.protocol import Motion
from subpoint.scene.imaging import Payload

# The engines take UT1 as UTC. This keeps a plan valid for a model that has the Earth's true turn.
POINTING_MARGIN_DEG = 0.005
# Nothing in orbit moves round the Earth's centre faster than at escape speed at its surface.
_FASTEST_NADIR_DEG_S = 0.101


class Agility(NamedTuple):
    """How fast each satellite turns. The arrays run over the satellites."""

    rate_deg_s: Floats
    acceleration_deg_s2: Floats
    settle_s: Floats

    @classmethod
    def of(cls, payloads: Sequence[Payload | None]) -> "Agility":
        """Gather the payloads' limits. A satellite that has none never turns, so any will do."""
        rows = [
            (payload.slew_deg_s or 1, payload.slew_deg_s2 or 1, payload.settle_s or 0)
            for payload in (payload or Payload() for payload in payloads)
        ]
        return cls(*np.array(rows, np.float64).reshape(-1, 3).T)

    def slew_s(self, satellite: Any, angle_deg: Any) -> Floats:
        """Return the time to turn through each angle and to settle, in whole milliseconds."""
        rate, acceleration = self.rate_deg_s[satellite], self.acceleration_deg_s2[satellite]
        angle_deg = angle_deg + POINTING_MARGIN_DEG
        turn_s = np.where(
            angle_deg * acceleration <= rate * rate,
            2 * np.sqrt(angle_deg / acceleration),
            angle_deg / rate + rate / acceleration,
        )
        # Rounding hides the last bits of an arc cosine, which differ between platforms.
        return np.asarray(np.ceil((turn_s + self.settle_s[satellite]) * 1000) / 1000)

    def horizon_s(self, max_off_nadir_deg: Floats) -> Floats:
        """Return, for each satellite, a gap between two images from which on every slew fits.

        The turn is at most twice the angle off nadir, plus what nadir itself turns in the gap.
        """
        everyone = np.arange(len(self.settle_s))
        gap_s = self.slew_s(everyone, 180.0)
        for _ in range(8):
            turn_deg = 2 * max_off_nadir_deg + _FASTEST_NADIR_DEG_S * gap_s
            gap_s = self.slew_s(everyone, np.minimum(turn_deg, 180))
        return gap_s


class Pointing(NamedTuple):
    """Where the satellite looks during each candidate, with unit vectors of shape (3, N)."""

    at_start: Floats
    at_end: Floats
    first_turn_deg: Floats
    """The slew before it, if it is the satellite's first image of the plan."""
    off_nadir_deg: Floats
    """The greater of the angles at its start and at its end."""

    def take(self, rows: Any) -> "Pointing":
        return Pointing(*(columns(part, rows) for part in self))

    def turns_deg(self, sequence: Indices) -> Floats:
        """Return the slew before each of one satellite's images, which are in order of time."""
        between = angle_between_deg(self.at_end[:, sequence[:-1]], self.at_start[:, sequence[1:]])
        return np.concatenate([self.first_turn_deg[sequence[:1]], between])


def angle_between_deg(first: Floats, second: Floats) -> Floats:
    """Return the angles between unit vectors of shape (3, ...)."""
    return np.asarray(np.degrees(np.arccos(np.minimum(np.maximum(dot(first, second), -1), 1))))


def lines_of_sight(
    motion: Motion, satellite: Indices, target_ecef_km: Floats, times_s: Floats
) -> tuple[Floats, Floats]:
    """Return unit vectors in TEME from each satellite to its target and to nadir, as (3, N)."""
    position_km = motion.paired_positions_teme_km(times_s, satellite).T
    line_km = turned_east(target_ecef_km, gmst_rad(times_s)).T - position_km
    return unit(line_km), unit(-position_km)
