"""Element sets as a `Motion`: SGP4, usable up to an object's first failure."""

import numpy as np

from subpoint.core.constants import DAY_S, EARTH_RADIUS_KM, Floats, Indices
from subpoint.motion.elements import ElementSets
from subpoint.motion.frames import gmst_rad
from subpoint.motion.protocol import Failure, MeanOrbits, Motion, OrbitBounds, Selection
from subpoint.motion.sgp4.lifetime import REASONS, Lifetimes
from subpoint.motion.sgp4.model import Sgp4

# SGP4's formulas stay smooth for a few minutes after an object is judged to have failed.
_OVERRUN_S = 300.0
_ON_RECORD = "it has decayed, as its catalogue records"


class Propagator(Motion):
    def __init__(self, elements: ElementSets) -> None:
        self._rows, self.ids, self.epochs_s = elements.rows, elements.ids, elements.epochs_s
        self._decays_s = elements.ends_s
        self.model = Sgp4(elements.rows)
        self._after, self._before = Lifetimes(self.model, 1), Lifetimes(self.model, -1)

    def _minutes(self, satellites: Indices, times_s: Floats) -> Floats:
        return (times_s - self.epochs_s[satellites, None]) / 60

    def raw_states_teme(self, satellites: Indices, times_s: Floats, with_velocity: bool) -> Floats:
        return self.model.vectors(satellites, self._minutes(satellites, times_s), with_velocity)

    def raw_positions_km(
        self, satellites: Indices, times_s: Floats, *, earth_fixed: bool
    ) -> Floats:
        turn_rad = None
        if earth_fixed:
            # Turning the node costs less than turning the positions. Most fleets share their times.
            distinct_s = times_s[:1] if (times_s == times_s[:1]).all() else times_s
            turn_rad = np.broadcast_to(gmst_rad(distinct_s), times_s.shape)
        return self.model.vectors(satellites, self._minutes(satellites, times_s), False, turn_rad)

    def usable_span_s(
        self, start_s: Floats | float, end_s: Floats | float, indices: Selection = None
    ) -> tuple[Floats, Floats]:
        satellites = self.select(indices)
        epochs_s = self.epochs_s[satellites]
        start_min, end_min = (start_s - epochs_s) / 60, (end_s - epochs_s) / 60
        end_s = np.minimum(end_s, self._decays_s[satellites])
        return (
            np.maximum(
                start_s, epochs_s - 60 * self._before.ends_min(satellites, -end_min, -start_min)
            ),
            np.minimum(end_s, epochs_s + 60 * self._after.ends_min(satellites, start_min, end_min)),
        )

    def failures(self, start_s: float, end_s: float) -> list[Failure]:
        """List the satellites that are unusable in a window, each with the reason.

        A failure well outside the window is timed only to within about two revolutions.
        """
        first_s, last_s = self.usable_span_s(start_s, end_s)
        failures = []
        for row in np.flatnonzero((first_s > start_s) | (last_s < end_s)).tolist():
            side, edge_s = (self._after, last_s) if last_s[row] < end_s else (self._before, first_s)
            epoch_s = float(self.epochs_s[row])
            time_s = float(edge_s[row]) if np.isfinite(edge_s[row]) else epoch_s
            reason = _ON_RECORD if time_s == self._decays_s[row] else REASONS[side.reasons[row]]
            failures.append(Failure(row, time_s, time_s < epoch_s, reason))
        return failures

    def mean_orbits(self, indices: Selection = None) -> MeanOrbits:
        """Return the mean orbits at their epochs. The axis is NaN for unsound elements."""
        satellites = self.select(indices)
        axis_km = self.model.axis[satellites] * EARTH_RADIUS_KM
        return MeanOrbits(
            epoch_s=self.epochs_s[satellites],
            period_s=DAY_S / self._rows["mean_motion_rev_day"][satellites],
            mean_motion_rad_s=2 * np.pi / 60 / self.model.period_min[satellites],
            axis_km=np.where(self.model.is_sound[satellites], axis_km, np.nan),
            eccentricity=self._rows["eccentricity"][satellites],
            inclination_deg=self._rows["inclination_deg"][satellites],
        )

    def bounds(self, satellites: Indices, first_s: Floats, last_s: Floats) -> OrbitBounds:
        """Bound each orbit by its size at the epoch, which drag changes too little to matter."""
        k = self.model.terms(satellites)
        minutes = self._minutes(satellites, np.stack([first_s, last_s], axis=1))
        with np.errstate(all="ignore"):
            e = self.model.eccentricity_range(satellites, k, minutes)[1].max(axis=1, initial=0)
        axis_km, e = k.axis[:, 0] * EARTH_RADIUS_KM, np.minimum(e, 1)
        period_s = 60 * self.model.period_min[satellites]
        return OrbitBounds(period_s, axis_km * (1 - e), axis_km * (1 + e))

    def mean_angles_rad(self, satellites: Indices, time_s: float) -> Floats:
        return self.model.mean_angles(satellites, (time_s - self.epochs_s[satellites]) / 60)

    def overrun_s(self, satellites: Indices) -> Floats:
        return np.full(len(satellites), _OVERRUN_S)

    def relative_cost(self, satellites: Indices) -> Indices:
        return np.where(self.model.is_deep[satellites], 2, 1)
