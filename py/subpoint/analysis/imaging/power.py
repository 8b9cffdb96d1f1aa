"""`power_budget`: the battery through eclipses, images and contacts, and the sizes needed."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from subpoint.analysis.declaration import Analysis, Runtime
from subpoint.analysis.imaging.deliveries import deliveries_of
from subpoint.analysis.imaging.margins import Balance, Year, window_balance, year_of
from subpoint.analysis.imaging.mission import Mission, plan_mission
from subpoint.analysis.imaging.parameters import MissionParameters
from subpoint.analysis.planning.parameters import mask_of_the_plan
from subpoint.analysis.study import Study, refuse_past_row_limit, satellite_columns
from subpoint.core.constants import Floats, Indices
from subpoint.core.errors import InputError, MissingInputError, Offer
from subpoint.core.intervals import meets
from subpoint.core.reservoir import Reservoir
from subpoint.core.times import iso, readable
from subpoint.core.wording import counted, figure, listed, shortened
from subpoint.power.system import PowerSystem
from subpoint.results import table
from subpoint.results.chart import Plot, satellite_lines
from subpoint.results.findings import Figure, Findings, Insight
from subpoint.scene.lookup import satellite_label

_LINES = 3
_MOST_POINTS = 1500
_ROWS_AN_HOUR = 125


class _Budget(NamedTuple):
    """One satellite's budget."""

    satellite: int
    power: PowerSystem
    times_s: Floats
    charge_wh: Floats
    balance: Balance
    year: Year | None
    deepest_wh: float
    """The deepest discharge from a full battery, were the battery as large as need be."""

    @property
    def depth_percent(self) -> float:
        return float(100 * (1 - self.charge_wh.min() / (self.power.battery_wh or 1)))

    @property
    def array_scale(self) -> float:
        """The factor by which the arrays must grow, or may shrink, to suffice on every day."""
        balances = [self.balance, *([self.year.worst] if self.year else [])]
        return max(own.needed_w / own.solar_w if own.solar_w else np.nan for own in balances)

    @property
    def of_the_year(self) -> tuple[float, float, float]:
        """The worst day, the margin on it and the longest eclipse, or NaN without a year."""
        if not (year := self.year):
            return np.nan, np.nan, np.nan
        return year.worst_day_s, year.worst.margin_percent, year.longest_eclipse_s

    @property
    def least_solar_w(self) -> float:
        return self.array_scale * (self.power.solar_w or np.nan)

    @property
    def least_panel_m2(self) -> float:
        return self.array_scale * (sum(panel.area_m2 for panel in self.power.panels) or np.nan)

    @property
    def least_battery_wh(self) -> float:
        """The capacity that bears this window, and the year's longest eclipse at the mean load."""
        power, eclipse_h = self.power, self.year.longest_eclipse_s / 3600 if self.year else 0
        eclipse_wh = self.balance.load_w * eclipse_h * 100 / power.discharge_efficiency_percent
        return max(self.deepest_wh, eclipse_wh) * 100 / (power.max_discharge_percent or np.nan)


def _charge(discharge: Reservoir, battery_wh: float) -> tuple[Floats, Floats]:
    """Return the times at which the charge changes its slope, and the charge at each."""
    times_s, levels = [float(discharge.times_s[0])], [discharge.initial]
    for until_s, rate in zip(
        discharge.times_s[1:].tolist(), discharge.net_rates.tolist(), strict=True
    ):
        level = levels[-1] + rate * (until_s - times_s[-1])
        held = min(max(level, 0), battery_wh)
        # The battery is full or flat from a moment within this step.
        if held != level and held != levels[-1]:
            times_s.append(times_s[-1] + (held - levels[-1]) / rate)
            levels.append(held)
        times_s.append(until_s)
        levels.append(held)
    is_flat = np.diff(levels) == 0
    is_kept = ~np.concatenate([[False], is_flat[1:] & is_flat[:-1], [False]])
    return np.array(times_s)[is_kept], battery_wh - np.array(levels)[is_kept]


def _budget(mission: Mission, satellite: int) -> _Budget:
    """Work out one satellite's charge over the window, and its balance over a year."""
    battery, balance = mission.batteries[satellite], window_balance(mission, satellite)
    discharge, power = mission.discharge(satellite), battery.power
    year = year_of(mission, satellite, balance.load_w)
    budget = _Budget(satellite, power, *_charge(discharge, power.battery_wh or 0), balance, year, 0)
    # A battery is sized for arrays that suffice, since none is large enough for any others.
    scale = max(1, np.nan_to_num(balance.needed_w / (balance.solar_w or np.nan), nan=1))
    sized = replace(battery, solar_w=battery.solar_w * scale).idle
    deepest_wh = replace(sized, initial=0).plus(mission.loads(satellite)).levels.max()
    return budget._replace(deepest_wh=float(deepest_wh))


async def _power_budget(study: Study, parameters: MissionParameters, runtime: Runtime) -> Findings:
    """Follow each battery through the planned mission, and size the least array and battery."""
    study.require_satellites()
    ids = study.fleet.ids.tolist()
    unstated = [number for number in ids if not study.scene.profile_of(number).power]
    if len(unstated) == len(ids):
        names = study.profile_names(ids)
        raise MissingInputError(
            f"What is the power system of {listed(names)}? Give its battery, its solar array and "
            "its loads with set_power.",
            [Offer("Enter it…", "set_power", {"satellites": names}, True)],
        )
    refuse_past_row_limit(
        (len(ids) - len(unstated)) * study.hours * _ROWS_AN_HOUR, "states of charge"
    )
    mission = await plan_mission(study, parameters, runtime.part(0, 0.6), "power_budget")
    budgets, progress = [], runtime.progress.part(0.6, 1, "Searching the year")
    for done, satellite in enumerate(mission.batteries):
        budgets.append(_budget(mission, satellite))
        await progress.advance(done / len(mission.batteries))
    if not budgets:
        raise InputError("No satellite with a power system is in orbit in this window.")
    budgets.sort(key=lambda budget: -round(budget.depth_percent, 3))
    satellites = _satellites_table(mission, budgets)

    def extreme(name: str, label: str, sign: int, decimals: int) -> Figure:
        """Make a figure of a column's greatest value, or with a sign of -1 its least."""
        column = satellites.column(name)
        value = sign * np.fmax.reduce(sign * column.values)
        return Figure.of(name, label, None if np.isnan(value) else value, column.unit, decimals)

    figures = [
        Figure.of(
            "depth_of_discharge_percent", "Depth of discharge", budgets[0].depth_percent, "%", 1
        ),
        margin := extreme("power_margin_percent", "Power margin", -1, 1),
        extreme("worst_day_margin_percent", "Margin on the worst day", -1, 1),
        extreme("least_solar_w", "Least array", 1, 1),
        extreme("least_panel_m2", "Least panel area", 1, 3),
        extreme("least_battery_wh", "Least battery", 1, 1),
    ]
    unknown = {tile.key: None for tile in figures if tile.value is None}
    statistics = [extreme("min_charge_wh", "Lowest charge", -1, 2)]
    if mission.imaging:
        statistics.append(Figure.of("images", "Images", len(mission.planned)))
    if mission.contacts:
        delivered = deliveries_of(mission).delivered
        statistics.append(Figure.of("images_delivered", "Images delivered", delivered))
    years = [(b.year.worst.margin_percent, b.year.worst_day_s) for b in budgets if b.year]
    worst = min((year for year in years if np.isfinite(year[0])), default=None)
    return Findings(
        headline=_headline(study, budgets, margin.exact, worst),
        figures=[tile for tile in figures if tile.key not in unknown],
        statistics=statistics,
        tables=[satellites, _charge_table(study, budgets)],
        charts=list(_charts(study, budgets)),
        insights=list(_insights(mission, budgets, unstated)),
        warnings=[*_warnings(study, budgets), *study.failure_warnings()],
        details={**unknown, "worst_day": iso(worst[1])[:10] if worst else None},
    )


def _headline(
    study: Study,
    budgets: Sequence[_Budget],
    margin: float | None,
    worst: tuple[float, float] | None,
) -> str:
    deepest = budgets[0]
    name = shortened(study.fleet.names[deepest.satellite])
    whose = (
        f"Of {counted(len(budgets), 'battery', 'batteries')}, that of {name}"
        if budgets[1:]
        else f"The battery of {name}"
    )
    headline = f"{whose} is discharged by {figure(deepest.depth_percent, 1)}% at most."
    if (flat := np.flatnonzero(deepest.charge_wh <= 0)).size:
        headline = f"{whose} runs flat at {readable(deepest.times_s[flat[0]] // 60 * 60)}."
    if margin is None:
        return headline
    headline += (
        f" The {'least ' if budgets[1:] else ''}orbit-average margin is {figure(margin, 1)}%"
    )
    if worst:
        headline += f", and {figure(worst[0], 1)}% on the year's worst day, {iso(worst[1])[:10]}"
    return headline + "."


def _satellites_table(mission: Mission, budgets: Sequence[_Budget]) -> table.Table:
    """Tabulate each satellite's discharge, margins and least sizes, deepest discharge first."""

    def column(
        name: str, title: str, unit: str, decimals: int, value: Callable[[_Budget], Any]
    ) -> table.Column:
        return table.numbers(name, title, [*map(value, budgets)], unit, decimals)

    worst_day_s, worst_percent, eclipse_s = np.transpose([budget.of_the_year for budget in budgets])
    columns = [
        *satellite_columns(mission.study, np.array([budget.satellite for budget in budgets])),
        column(
            "depth_of_discharge_percent", "Depth of discharge", "%", 2, lambda b: b.depth_percent
        ),
        column("min_charge_wh", "Lowest charge", "Wh", 2, lambda b: b.charge_wh.min()),
        column("end_charge_wh", "Charge at the end", "Wh", 2, lambda b: b.charge_wh[-1]),
        column("mean_solar_w", "Arrays, mean", "W", 2, lambda b: b.balance.solar_w),
        column("mean_load_w", "Load, mean", "W", 2, lambda b: b.balance.load_w),
        column("eclipse_percent", "In eclipse", "%", 1, lambda b: 100 * b.balance.dark_share),
        column("power_margin_percent", "Margin", "%", 1, lambda b: b.balance.margin_percent),
        table.times("worst_day", "Worst day", worst_day_s),
        table.numbers("worst_day_margin_percent", "Margin on it", worst_percent, "%", 1),
        table.numbers("longest_eclipse_min", "Year's longest eclipse", eclipse_s / 60, "min", 1),
        column("least_solar_w", "Least array", "W", 2, lambda b: b.least_solar_w),
        column("least_panel_m2", "Least panel area", "m²", 4, lambda b: b.least_panel_m2),
        column("least_battery_wh", "Least battery", "Wh", 2, lambda b: b.least_battery_wh),
    ]
    rows = table.Table("satellites", "By satellite", columns)
    return rows.sorted_by("-depth_of_discharge_percent", "satellite_id")


def _charge_table(study: Study, budgets: Sequence[_Budget]) -> table.Table:
    """Tabulate each battery's charge against time, in Wh and as a percentage of its capacity."""
    counts = [len(budget.times_s) for budget in budgets]
    charge_wh = np.concatenate([budget.charge_wh for budget in budgets])
    full_wh = np.repeat([budget.power.battery_wh or 1 for budget in budgets], counts)
    columns = [
        *satellite_columns(study, np.repeat([budget.satellite for budget in budgets], counts)),
        table.times("time", "Time", np.concatenate([budget.times_s for budget in budgets]), 1),
        table.numbers("charge_wh", "Charge", charge_wh, "Wh", 3),
        table.numbers("charge_percent", "State of charge", 100 * charge_wh / full_wh, "%", 2),
    ]
    return table.Table("charge", "Charge against time", columns).sorted_by("satellite_id", "time")


def _extremes(values: Floats) -> Indices:
    """Choose few enough points for a chart, keeping the lowest and the highest of each stretch."""
    stretches = np.array_split(np.arange(len(values)), min(len(values), _MOST_POINTS // 2))
    rounded = values.round(6)
    return np.unique(
        [own[pick(rounded[own])] for own in stretches for pick in (np.argmin, np.argmax)]
    )


def _charts(study: Study, budgets: Sequence[_Budget]) -> Iterator[Plot]:
    shown = {
        satellite_label(study.scene, int(study.fleet.ids[b.satellite])): b for b in budgets[:_LINES]
    }
    part = f" (the {_LINES} deepest of {len(budgets):,})" if budgets[_LINES:] else ""
    lines = [
        (name, b.times_s[rows], 100 * b.charge_wh[rows] / (b.power.battery_wh or 1))
        for name, b in shown.items()
        for rows in [_extremes(b.charge_wh)]
    ]
    yield satellite_lines(f"State of charge{part}", "State of charge", "%", lines)
    if years := [(n, b.year.days_s, b.year.margins_percent) for n, b in shown.items() if b.year]:
        yield satellite_lines(f"Orbit-average margin through the year{part}", "Margin", "%", years)


def _warnings(study: Study, budgets: Sequence[_Budget]) -> Iterator[str]:
    """Name the satellites that discharge past their limit, or whose arrays are too small."""

    def names(holds: Callable[[_Budget], bool]) -> str:
        return listed([study.fleet.names[budget.satellite] for budget in budgets if holds(budget)])

    if deep := names(lambda b: b.depth_percent > (b.power.max_discharge_percent or 100) + 0.005):
        yield f"The discharge goes past its limit on {deep}."
    if short := names(lambda budget: budget.array_scale > 1):
        yield f"The arrays give less than the load needs, on some days at least, on {short}."


def _insights(
    mission: Mission, budgets: Sequence[_Budget], unstated: list[int]
) -> Iterator[Insight]:
    study, own = mission.study, mission.batteries.keys()
    images_s = (image.span_s for n in own for image in mission.images.get(n, ()))
    contacts_s = (span_s for n in own for span_s in mission.transmitting.get(n, ()))
    images = sum(meets([span_s], *study.window_s) for span_s in images_s)
    contacts = sum(meets([span_s], *study.window_s) for span_s in contacts_s)
    source = "planned" if mission.contacts else "committed"
    starts = (
        "full" if all(b.power.initial_wh is None for b in budgets) else "as stated, or else full"
    )
    yield Insight(
        title="What is counted",
        text=f"The idle load, {counted(images, 'image')} with their slews, and "
        f"{counted(contacts, f'{source} contact')}. Batteries start {starts}. The year and the "
        "least sizes take this window's mean load, and have no margin of their own.",
    )
    if any(budget.power.max_discharge_percent is None for budget in budgets):
        text = (
            "That needs the deepest discharge allowed. Give max_discharge_percent with set_power."
        )
        yield Insight(title="No least battery", text=text)
    if not all(budget.year for budget in budgets):
        text = (
            "An ephemeris, a state vector or an orbit with a burn cannot be followed for a year, "
            "so only this window counts."
        )
        yield Insight(title="No worst day", text=text)
    if unstated:
        text = f"No power system is stated for {listed(study.profile_names(unstated))}."
        yield Insight(title=f"{counted(len(unstated), 'satellite')} left out", text=text)


POWER_BUDGET = Analysis(
    name="power_budget",
    listed_under="plan_imaging",
    title="Power budget",
    description=(
        "Follow each battery through eclipses, images and contacts. Gives the depth of discharge, "
        "the orbit-average margin, the year's worst day, and the least array and battery."
    ),
    synonyms=(
        "power budget, power margin, energy budget, energy balance, depth of discharge, state of "
        "charge, battery last, battery enough, battery big, enough power, power positive, size "
        "battery, size array, battery run, battery drain, array big, how deep battery"
    ),
    examples=("Is there enough power?",),
    pins={"satellite": "satellites"},
    parameters=MissionParameters,
    run=_power_budget,
    defaults=mask_of_the_plan,
    corrections=(
        "A satellite with a burn has no worst day, since its orbit is not followed for a year.",
    ),
)
