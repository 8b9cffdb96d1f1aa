"""A power system's orbit-average margin: in a window, and on the worst day of the year.

The arrays must carry the mean load in sunlight, and recharge what it takes in shadow, with the
battery's losses (Wertz, Space Mission Analysis and Design, equation 11-5). The margin is what they
give beyond that, as a share of it.
"""

from typing import NamedTuple

import numpy as np

from subpoint.analysis.imaging.mission import Mission
from subpoint.core.arrays import exact_sum
from subpoint.core.constants import DAY_S, Floats
from subpoint.power.arrays import orbit_averages
from subpoint.power.system import PowerSystem
from subpoint.results.findings import Figure

_YEAR_DAYS = 365
_COARSE_DAYS = 7


class Balance(NamedTuple):
    """A satellite's supply and use of power, as means over whole orbits."""

    solar_w: float
    load_w: float
    dark_share: float
    needed_w: float
    """The supply that meets the load, with what the battery loses in carrying it through shadow."""

    @classmethod
    def of(cls, power: PowerSystem, solar_w: float, load_w: float, dark_share: float) -> "Balance":
        round_trip = power.charge_efficiency_percent * power.discharge_efficiency_percent / 1e4
        return cls(solar_w, load_w, dark_share, load_w * (1 - dark_share + dark_share / round_trip))

    @property
    def margin_percent(self) -> float:
        return 100 * (self.solar_w / self.needed_w - 1) if self.needed_w else np.nan


class Year(NamedTuple):
    worst_day_s: float
    worst: Balance
    longest_eclipse_s: float
    days_s: Floats
    margins_percent: Floats


def _period_s(mission: Mission, satellite: int) -> float:
    return float(mission.study.motion.mean_orbits([satellite]).period_s[0])


def window_balance(mission: Mission, satellite: int) -> Balance:
    """Return the window's mean load, against the arrays' mean over its whole orbits."""
    battery, period_s = mission.batteries[satellite], _period_s(mission, satellite)
    first_s, last_s = battery.times_s[[0, -1]].tolist()
    loads = mission.loads(satellite)
    drawn_j = (loads.end_s.clip(first_s, last_s) - loads.start_s.clip(first_s, last_s)) * loads.rate
    load_w = (battery.power.idle_w or 0) + exact_sum(drawn_j) / (last_s - first_s)
    if not (whole_s := (last_s - first_s) // period_s * period_s):
        motion = mission.study.motion
        means = orbit_averages(battery.power, motion, satellite, np.array([first_s]), period_s)
        return Balance.of(battery.power, float(means[0][0]), load_w, float(means[1][0]))
    until_s = first_s + whole_s
    given_j = exact_sum(battery.solar_w * np.diff(np.minimum(battery.times_s, until_s)))
    dark_s = exact_sum(np.subtract(*np.minimum(battery.dark_s[::-1], until_s)))
    return Balance.of(battery.power, given_j / whole_s, load_w, dark_s / whole_s)


def year_of(mission: Mission, satellite: int, load_w: float) -> Year | None:
    """Follow a mean load through the year from the window's start, while the orbit lasts.

    One orbit a week is sampled, and then one a day around the worst and around the darkest. An
    ephemeris, a state vector or an orbit with a burn does not reach that far, and gives None.
    """
    study, power = mission.study, mission.batteries[satellite].power
    if study.fleet.own_orbit(satellite):
        return None
    period_s, balances = _period_s(mission, satellite), dict[int, Balance]()

    def sample(wanted: range) -> None:
        days = [day for day in wanted if 0 <= day <= _YEAR_DAYS and day not in balances]
        starts_s = study.start_s + DAY_S * np.array(days, np.float64)
        means = orbit_averages(power, study.motion, satellite, starts_s, period_s)
        for day, solar_w, dark in zip(
            days, *(mean.round(6).tolist() for mean in means), strict=True
        ):
            if np.isfinite(solar_w + dark):
                balances[day] = Balance.of(power, solar_w, load_w, dark)

    def worst_day() -> int:
        return min(
            sorted(balances), key=lambda d: balances[d].solar_w / (balances[d].needed_w or 1)
        )

    sample(range(0, _YEAR_DAYS + 1, _COARSE_DAYS))
    if not (weeks := sorted(balances)):
        return None
    for day in (worst_day(), max(weeks, key=lambda day: balances[day].dark_share)):
        sample(range(day - _COARSE_DAYS + 1, day + _COARSE_DAYS))
    return Year(
        study.start_s + DAY_S * worst_day(),
        balances[worst_day()],
        period_s * max(balance.dark_share for balance in balances.values()),
        study.start_s + DAY_S * np.array(weeks, np.float64),
        np.array([balances[day].margin_percent for day in weeks]),
    )


def least_margin_figure(mission: Mission) -> list[Figure]:
    """Return the figure of the least margin in the window, if any satellite has a power system."""
    margins = [window_balance(mission, satellite).margin_percent for satellite in mission.batteries]
    least = min((margin for margin in margins if np.isfinite(margin)), default=None)
    return [Figure.of("power_margin_percent", "Power margin", least, "%", 1)] if margins else []
