"""How the air's density changes with time: not at all, or through the solar cycle.

Drag is worked out at one reference flux. A time in the real, changing air is then converted to the
time in that reference air which has the same effect, by integrating the ratio of the two densities.
"""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from subpoint.core.constants import Floats, Indices
from subpoint.motion.atmosphere import MEAN_F107, densities_kg_m3, density_kg_m3
from subpoint.motion.solar import CYCLE_MONTHS, MONTH_S, Strength, activity, months_from_first

_HEIGHTS_KM = np.r_[np.arange(80, 1000, 5), np.arange(1000, 2501, 20)].astype(float)


@dataclass(frozen=True)
class SteadySun:
    f107: float

    def after(self, elapsed_s: float) -> "SteadySun":
        return self

    def reference_s(self, height_km: Floats, elapsed_s: Floats) -> Floats:
        return elapsed_s

    def elapsed_s(self, height_km: Floats, reference_s: Floats) -> Floats:
        return reference_s

    def mean_f107(self, elapsed_s: float) -> float:
        return self.f107


@dataclass(frozen=True)
class CyclingSun:
    start_s: float
    strength: Strength
    f107: float = MEAN_F107
    """The flux of the reference air."""

    def after(self, elapsed_s: float) -> "CyclingSun":
        return replace(self, start_s=self.start_s + elapsed_s)

    def reference_s(self, height_km: Floats, elapsed_s: Floats) -> Floats:
        """Return the time in the reference air that drags as much as this time from the start."""
        sums, rows = _density_sums(self.strength), _rows(height_km)
        first = months_from_first(np.full(len(rows), self.start_s))
        return (
            _sum_at(sums, rows, first + elapsed_s / MONTH_S) - _sum_at(sums, rows, first)
        ) * MONTH_S

    def elapsed_s(self, height_km: Floats, reference_s: Floats) -> Floats:
        """Return the inverse of `reference_s`."""
        sums, rows = _density_sums(self.strength), _rows(height_km)
        first = months_from_first(np.full(len(rows), self.start_s))
        wanted = _sum_at(sums, rows, first) + reference_s / MONTH_S
        per_cycle = sums[rows, -1] - sums[rows, -1 - CYCLE_MONTHS]
        cycles = np.ceil((wanted - sums[rows, -1]) / per_cycle).clip(0)
        wanted -= cycles * per_cycle
        # A bisection along each orbit's own row finds the month.
        month, step = np.zeros(len(rows), np.intp), 1 << sums.shape[1].bit_length()
        while step := step // 2:
            later = np.minimum(month + step, sums.shape[1] - 2)
            month = np.where(sums[rows, later] <= wanted, later, month)
        share = (wanted - sums[rows, month]) / (sums[rows, month + 1] - sums[rows, month])
        return np.asarray((month + share + cycles * CYCLE_MONTHS - first) * MONTH_S)

    def mean_f107(self, elapsed_s: float) -> float:
        """Return the mean 10.7 cm solar flux, in sfu, over the first `elapsed_s` from the start."""
        sums = np.r_[0, activity(self.strength).f107.cumsum()]
        months = max(elapsed_s / MONTH_S, 1e-3)
        ends = months_from_first(self.start_s) + np.array([0, months])
        return float(np.diff(_sum_at(sums[None], np.zeros(2, np.intp), ends))[0] / months)


Sun = SteadySun | CyclingSun


def _rows(height_km: Floats) -> Indices:
    return np.asarray(((_HEIGHTS_KM[1:] + _HEIGHTS_KM[:-1]) / 2).searchsorted(height_km))


@cache
def _density_sums(strength: Strength) -> Floats:
    """Return the running sum over months of the density over the reference's, for each height."""
    ratios = densities_kg_m3(_HEIGHTS_KM, *activity(strength)) / density_kg_m3(_HEIGHTS_KM)[:, None]
    return np.hstack([np.zeros((len(ratios), 1)), ratios.cumsum(axis=1)])


def _sum_at(sums: Floats, rows: Indices, months: Floats) -> Floats:
    """Interpolate running sums, whose last cycle repeats."""
    last = sums.shape[1] - 1
    cycles = np.ceil((months - last) / CYCLE_MONTHS).clip(0)
    months = months - cycles * CYCLE_MONTHS
    month = np.minimum(months.astype(np.intp), last - 1)
    within = sums[rows, month] + (months - month) * (sums[rows, month + 1] - sums[rows, month])
    return np.asarray(within + cycles * (sums[rows, -1] - sums[rows, -1 - CYCLE_MONTHS]))
