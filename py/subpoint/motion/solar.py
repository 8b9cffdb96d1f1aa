"""The Sun's activity by month: as observed, then as forecast, and then a mean cycle for ever."""

from functools import cache
from typing import Literal, NamedTuple

import numpy as np

from subpoint.core.constants import DAY_S, Floats
from subpoint.motion.solar_table import AP, F107, FIRST_YEAR

Strength = Literal["weak", "expected", "strong"]

MONTH_S = 365.25 * DAY_S / 12
CYCLE_MONTHS = 132
_FIRST_S = (FIRST_YEAR - 1970) * 12 * MONTH_S
_QUIET_F107 = 66.0
# The minima that bound cycles 20 to 24, as a year and a month.
_MINIMA = ((1964, 10), (1976, 3), (1986, 9), (1996, 8), (2008, 12), (2019, 12))
# Once a cycle has peaked, its decline is known to about this share of the flux above a quiet Sun's.
_DECLINE_ERROR = 0.25


class SolarActivity(NamedTuple):
    """Monthly means of solar flux and Ap, of which the last `CYCLE_MONTHS` repeat without end."""

    f107: Floats
    ap: Floats


def months_from_first(time_s: Floats | float) -> Floats:
    """Return the months of equal length from the start of a `SolarActivity` to a time."""
    return np.asarray(np.maximum(time_s - _FIRST_S, 0) / MONTH_S)


@cache
def _table() -> tuple[Floats, Floats]:
    return np.array(F107.split(), float), np.array(AP.split(), float)


def _months_with_a_value(values: Floats) -> int:
    return int(np.flatnonzero(np.isfinite(values))[-1]) + 1


def observed_until_s() -> float:
    return _FIRST_S + _months_with_a_value(_table()[1]) * MONTH_S


def forecast_until_s() -> float:
    return _FIRST_S + _months_with_a_value(_table()[0]) * MONTH_S


def _filled(values: Floats) -> Floats:
    """Return the values up to the last known one, with gaps bridged by straight lines."""
    known = np.flatnonzero(np.isfinite(values))
    return np.asarray(np.interp(np.arange(known[-1] + 1), known, values[known]))


def _past_cycles(values: Floats) -> Floats:
    """Return each whole observed cycle, stretched from minimum to minimum to the mean length."""
    edges = np.array([(year - FIRST_YEAR) * 12 + month - 1 for year, month in _MINIMA])
    months = np.linspace(edges[:-1], edges[1:], CYCLE_MONTHS, endpoint=False).T
    return np.asarray(np.interp(months, np.arange(len(values)), values))


@cache
def activity(strength: Strength) -> SolarActivity:
    """Return the expected activity, or that with every coming cycle as weak or as strong as any.

    The forecast ends at a minimum, one cycle after the minimum that ends the present cycle. It has
    no Ap, which is taken from the same phase of the past cycles.
    """
    f107, observed_ap = map(_filled, _table())
    past = np.array([_past_cycles(f107), _past_cycles(observed_ap)])
    by_strength = past[0].mean(axis=1).argsort()
    mean = past.mean(axis=1)
    cycle = {"weak": past[:, by_strength[0]], "strong": past[:, by_strength[-1]]}.get(
        strength, mean
    )
    coming = np.arange(len(observed_ap), len(f107))
    phases = (coming - len(f107)) % CYCLE_MONTHS
    forecast = np.array([f107[coming], mean[1, phases]])
    if strength != "expected":
        scale = 1 + _DECLINE_ERROR * (1 if strength == "strong" else -1)
        forecast[0] = _QUIET_F107 + scale * (forecast[0] - _QUIET_F107)
        bound = np.maximum if strength == "strong" else np.minimum
        next_cycle = forecast[:, -CYCLE_MONTHS:]
        next_cycle[:] = bound(next_cycle, cycle[:, phases[-CYCLE_MONTHS:]])
    observed = np.array([f107[: len(observed_ap)], observed_ap])
    return SolarActivity(*np.hstack([observed, forecast, cycle]))


def expected_f107(time_s: float) -> float:
    """Return the observed or expected flux in the month of a time."""
    f107, month = activity("expected").f107, int(months_from_first(time_s))
    last_cycle = len(f107) - CYCLE_MONTHS
    return round(float(f107[min(month, last_cycle + (month - last_cycle) % CYCLE_MONTHS)]), 1)
