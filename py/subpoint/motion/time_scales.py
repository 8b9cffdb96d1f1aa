"""Files' time scales, from Skyfield and the IERS. Call `host.require("skyfield")` first.

A *reading* counts seconds from 1970 on a scale's own calendar, at 86,400 to the day.
"""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from subpoint.core.constants import DAY_S, Floats
from subpoint.core.errors import InputError
from subpoint.core.wording import listed, shortened
from subpoint.motion.earth_orientation import known_span_s, tai_minus_ut1_s

_UNIX_JD = 2_440_587.5
_TT_AHEAD_OF_TAI_S = 32.184
_BEHIND_TAI_S = (
    {"TAI": 0.0, "BDT": 33.0}
    | dict.fromkeys(("GPS", "GAL", "QZS", "IRN"), 19.0)
    | dict.fromkeys(("TT", "TDT"), -_TT_AHEAD_OF_TAI_S)
)
_SCALES = ("UTC", "UT1", "TDB", *_BEHIND_TAI_S)


@cache
def _timescale() -> Any:
    """Return Skyfield's time scale with its own leap seconds, and the IERS's turn of the Earth."""
    from skyfield.api import load
    from skyfield.timelib import Timescale

    builtin = load.timescale(builtin=True)

    def delta_t_s(tt_jd: Floats) -> Floats:
        times_s = (tt_jd - _UNIX_JD) * DAY_S
        known_s = _TT_AHEAD_OF_TAI_S + tai_minus_ut1_s(times_s)
        return np.where(times_s < known_span_s()[0], builtin.delta_t_function(tt_jd), known_s)

    return Timescale(delta_t_s, builtin.leap_dates, builtin.leap_offsets)


@cache
def leap_seconds() -> tuple[Floats, Floats]:
    """Return when each leap second took effect, and TAI's lead before the first and after each."""
    leads_s = np.asarray(_timescale().leap_offsets, float)
    return (_timescale().leap_dates - _UNIX_JD) * DAY_S, np.r_[leads_s[0] - 1, leads_s]


def tai_lead_s(times_s: ArrayLike) -> Floats:
    """Return how far TAI is ahead of UTC at these Unix times."""
    dates_s, leads_s = leap_seconds()
    return np.asarray(leads_s[dates_s.searchsorted(np.asarray(times_s), "right")])


def skyfield_time(tai_s: Floats) -> Any:
    days, seconds = np.divmod(tai_s, DAY_S)
    return _timescale().tai_jd(_UNIX_JD + days, seconds / DAY_S)


def tai_readings_s(scale: str, readings_s: Floats) -> Floats:
    """Convert readings of a named time scale, such as GPS, to readings of TAI."""
    name = scale.strip().upper()
    if name not in _SCALES:
        raise InputError(
            f"The time system “{shortened(scale)}” is not known. Subpoint reads "
            f"{listed(_SCALES, 12)}."
        )
    if name == "UTC":
        return readings_s + tai_lead_s(readings_s)
    if name in _BEHIND_TAI_S:
        return readings_s + _BEHIND_TAI_S[name]
    near = skyfield_time(readings_s)
    to_tt_s = near.delta_t if name == "UT1" else (near.tt_fraction - near.tdb_fraction) * DAY_S
    return np.asarray(readings_s + (to_tt_s - _TT_AHEAD_OF_TAI_S))


def unix_s(scale: str, reading_s: float) -> float:
    """Convert one reading of a named time scale to Unix seconds in UTC."""
    tai_s = float(tai_readings_s(scale, np.array([reading_s]))[0])
    dates_s, leads_s = leap_seconds()
    return tai_s - float(leads_s[(dates_s + leads_s[1:]).searchsorted(tai_s, "right")])
