"""`orbit_lifetime`: the time until drag ends an orbit, through the solar cycle."""

import math
from collections.abc import Mapping

import numpy as np
from pydantic import JsonValue

from subpoint.analysis.corrections import DRAGLESS_STATES
from subpoint.analysis.declaration import Analysis, Runtime
from subpoint.analysis.lifetime import manoeuvres, remarks
from subpoint.analysis.lifetime.costs import costs_of
from subpoint.analysis.lifetime.manoeuvres import RULES_YEARS
from subpoint.analysis.lifetime.remarks import LifetimeRange
from subpoint.analysis.lifetime.subjects import LifetimeParameters, after_the_burns, subjects_of
from subpoint.analysis.study import Study, satellite_columns
from subpoint.core.constants import DAY_S, YEAR_DAYS, Floats
from subpoint.core.errors import Offer
from subpoint.core.progress import Progress
from subpoint.core.times import iso
from subpoint.core.wording import counted, shortened
from subpoint.motion.atmosphere import HIGH_F107, LOW_F107, MEAN_F107
from subpoint.motion.decay import HIGHEST_PERIGEE_KM, DecayHistory, DragOrbits, descend
from subpoint.motion.space_weather import CyclingSun, SteadySun, Sun
from subpoint.results import table
from subpoint.results.chart import Plot
from subpoint.results.findings import Figure, Findings

_ACTIVITIES = {LOW_F107: "Low", MEAN_F107: "Mean", HIGH_F107: "High"}
_THRUSTERS_S = {"cold gas": 60, "hydrazine": 220, "a Hall thruster": 1500}
_CHUNK = 128


async def _orbit_lifetime(study: Study, given: LifetimeParameters, runtime: Runtime) -> Findings:
    """Report the longest-lived orbit's decay under expected, weak and strong solar activity."""
    subjects = await subjects_of(study, given, runtime.progress.part(0, 0.2))
    orbits, satellites, bodies, warnings = subjects
    suns = _suns(given, study.start_s)
    all_days = await _lifetimes_days(orbits, suns[0], runtime.progress.part(0.2, 0.9))
    are_low = np.isfinite(all_days)
    longest = int(np.where(are_low, all_days, -1).argmax())
    if are_low.any() and not are_low.all():
        high = counted(int((~are_low).sum()), "satellite")
        warnings.append(f"Drag does not bring down the {high} above {HIGHEST_PERIGEE_KM:,.0f} km.")
    orbit, is_low, body = orbits.take([longest]), math.isfinite(all_days[longest]), bodies[longest]
    cases = _cases(suns)
    descents = {sun: descend(orbit, sun) for sun in cases if is_low}
    by_sun = {s: float(descents[s].elapsed_s[-1, 0]) / DAY_S if is_low else math.inf for s in cases}
    days = LifetimeRange(*(by_sun[sun] for sun in suns))

    shape = remarks.orbit_text(orbit)
    subject, who = shape, f"A satellite at {shape}"
    costs = costs_of(orbit, suns, descents.get(suns[0]), body.mass_kg, given)
    tables = [_activity_table(orbit, by_sun, given), costs.table]
    weak, strong = (
        ("a quiet Sun", "a very active Sun") if given.f107 else ("weak cycles", "strong cycles")
    )
    figures = [
        _days_figure("lifetime_days", "Lifetime", days.expected),
        _days_figure("lifetime_low_activity_days", f"With {weak}", days.weak),
        _days_figure("lifetime_high_activity_days", f"With {strong}", days.strong),
        *costs.figures,
    ]
    if given.mission_years:
        left_years = max(days.expected / YEAR_DAYS - given.mission_years, 0) if is_low else None
        figures.append(
            Figure.of("years_after_mission", "After the mission", left_years, "years", 2)
        )
    if satellites is not None:
        subject = shortened(study.fleet.names[satellites[longest]])
        who = f"{subject} ({shape})"
        columns = [*satellite_columns(study, satellites), *_fleet_columns(orbits, all_days, given)]
        tables.append(table.Table("satellites", "Satellites", columns))
    if len(all_days) > 1:
        subject = f"{subject} and {len(all_days) - 1:,} more"
        among = counted(int(are_low.sum()), "satellite") + (
            "" if are_low.all() else " in low orbit"
        )
        who = f"The longest-lived of {among}, {who}," if is_low else f"Like all the others, {who}"
        figures.append(_days_figure("shortest_lifetime_days", "Shortest-lived", all_days.min()))
    if given.mass_kg and given.area_m2:
        subject += f", {given.mass_kg:,g} kg, {given.area_m2:,g} m²"
    is_judged = is_low and not remarks.is_swayed(orbit)
    details: dict[str, JsonValue] = {
        f"meets_{years}_year_rule": days.expected <= _allowed_days(given, years)
        if is_judged
        else None
        for years in RULES_YEARS
    }
    is_dated = not given.f107 and days.expected < 100 * YEAR_DAYS
    details["reentry"] = iso(study.start_s + days.expected * DAY_S)[:10] if is_dated else None
    in_years = days.expected / YEAR_DAYS if is_low else None
    decay = [_decay_table(descents)] if is_low else []
    return Findings(
        headline=remarks.finding_text(who, orbit, days, given, study.start_s),
        figures=figures,
        statistics=[Figure.of("lifetime_years", "In years", in_years, "", 2)],
        tables=[*tables, *decay],
        charts=[_chart(table) for table in decay],
        insights=[
            *([remarks.sun_insight(days, given)] if is_low else []),
            costs.insight,
            *([remarks.basis_insight(given, body)] if is_low else []),
        ],
        warnings=[*remarks.doubts(orbit, days.expected), *warnings],
        details=details | costs.unknown | {"f107": given.f107, "subject": subject},
        offers=_thruster_offers(given) if body.mass_kg and not given.isp_s else [],
    )


def _thruster_offers(given: LifetimeParameters) -> list[Offer]:
    """Offer to run the analysis again with the specific impulse of each kind of thruster."""
    call = given.model_dump(mode="json", exclude_defaults=True)
    return [
        Offer(f"Propellant with {kind} ({isp_s} s)", "orbit_lifetime", call | {"isp_s": isp_s})
        for kind, isp_s in _THRUSTERS_S.items()
    ]


def _suns(given: LifetimeParameters, start_s: float) -> tuple[Sun, Sun, Sun]:
    """Return the expected or the given Sun, then a weaker one and a stronger one."""
    if given.f107:
        return SteadySun(given.f107), SteadySun(LOW_F107), SteadySun(HIGH_F107)
    return (
        CyclingSun(start_s, "expected"),
        CyclingSun(start_s, "weak"),
        CyclingSun(start_s, "strong"),
    )


def _cases(suns: tuple[Sun, Sun, Sun]) -> list[Sun]:
    """Return the Suns that the tables list, from the least active to the most."""
    expected, weak, strong = suns
    if isinstance(expected, CyclingSun):
        return [weak, expected, strong]
    return [SteadySun(f107) for f107 in sorted({expected.f107, *_ACTIVITIES})]


def _allowed_days(given: LifetimeParameters, rule_years: int) -> float:
    """Return the longest lifetime that meets a disposal rule, counted from the start."""
    return (given.mission_years + rule_years) * YEAR_DAYS


async def _lifetimes_days(orbits: DragOrbits, sun: Sun, progress: Progress) -> Floats:
    """Return each orbit's lifetime, which is infinite above low orbit.

    A design's satellites share one orbit, which is followed once.
    """
    distinct, inverse = np.unique(np.array(orbits), axis=1, return_inverse=True)
    days = np.full(distinct.shape[1], np.inf)
    low = np.flatnonzero(distinct[0] <= HIGHEST_PERIGEE_KM)
    for first in range(0, len(low), _CHUNK):
        rows = low[first : first + _CHUNK]
        days[rows] = descend(DragOrbits._make(distinct[:, rows]), sun).elapsed_s[-1] / DAY_S
        await progress.advance(first / len(low))
    return days[inverse.ravel()]


def _days_figure(key: str, label: str, days: float) -> Figure:
    return Figure.of(key, label, days if math.isfinite(days) else None, "days", int(days < 100))


def _activity(sun: Sun) -> str:
    """Name a level of solar activity for a table's row."""
    if isinstance(sun, CyclingSun):
        return "Expected" if sun.strength == "expected" else f"{sun.strength.capitalize()} cycles"
    return f"{_ACTIVITIES.get(sun.f107, 'Given')} ({sun.f107:g})"


def _lifetime_columns(days: Floats, given: LifetimeParameters) -> list[table.Column]:
    """Return a column of lifetimes, and one for each disposal rule that says if it is met."""
    rules = (
        table.flags(
            f"within_{n}_years", f"Meets the {n}-year rule", days <= _allowed_days(given, n)
        )
        for n in RULES_YEARS
    )
    return [table.numbers("lifetime_days", "Lifetime", days, "days", 1), *rules]


def _activity_table(
    orbit: DragOrbits, days: Mapping[Sun, float], given: LifetimeParameters
) -> table.Table:
    """Tabulate the mean F10.7, lifetime and yearly delta-v to hold the orbit, by solar activity."""
    holding = [manoeuvres.holding_m_s_per_year(orbit, s, given.mission_years or 1) for s in days]
    fluxes = [
        sun.mean_f107(min(elapsed_days, 1000 * YEAR_DAYS) * DAY_S)
        for sun, elapsed_days in days.items()
    ]
    columns = [
        table.texts("activity", "Solar activity", [*map(_activity, days)]),
        table.numbers("f107", "Mean F10.7", fluxes, "sfu", 1),
        *_lifetime_columns(np.array([*days.values()]), given),
        table.numbers("hold_m_s_per_year", "To hold", holding, "m/s a year", 3),
    ]
    return table.Table("lifetimes", "By solar activity", columns)


def _fleet_columns(
    orbits: DragOrbits, days: Floats, given: LifetimeParameters
) -> list[table.Column]:
    """Return columns of each satellite's perigee, apogee, lifetime and disposal rules met."""
    return [
        table.numbers("perigee_km", "Perigee", orbits.perigee_km, "km", 1),
        table.numbers("apogee_km", "Apogee", orbits.apogee_km, "km", 1),
        *_lifetime_columns(days, given),
    ]


def _decay_table(descents: Mapping[Sun, DecayHistory]) -> table.Table:
    """Tabulate perigee, apogee and mean height against time, for each level of solar activity."""
    elapsed_s, perigee_km, apogee_km = np.concatenate([*descents.values()], axis=1)[..., 0]
    names = [_activity(sun) for sun, descent in descents.items() for _ in descent.elapsed_s]
    columns = [
        table.texts("activity", "Solar activity", names),
        table.numbers("elapsed_days", "Time", elapsed_s / DAY_S, "days", 2),
        table.numbers("altitude_km", "Mean height", (perigee_km + apogee_km) / 2, "km", 1),
        table.numbers("perigee_km", "Perigee", perigee_km, "km", 1),
        table.numbers("apogee_km", "Apogee", apogee_km, "km", 1),
    ]
    return table.Table("decay", "Height against time", columns)


def _chart(decay: table.Table) -> Plot:
    elapsed = decay.column("elapsed_days")
    if elapsed.values.max() > 2 * YEAR_DAYS:
        elapsed = table.numbers("elapsed_years", "Time", elapsed.values / YEAR_DAYS, "years", 5)
    return Plot.of(
        "line",
        "Height against time, by solar activity",
        elapsed,
        decay.column("altitude_km"),
        color=decay.column("activity"),
    )


ORBIT_LIFETIME = Analysis(
    name="orbit_lifetime",
    listed_under="close_approaches",
    title="Orbit lifetime",
    description=(
        "Give the time until drag brings a satellite or an orbit down, through the solar cycle. "
        "Checks the 5-year and 25-year rules, and gives the delta-v and propellant to hold it "
        "or come down."
    ),
    caption="Lifetime and delta-v",
    synonyms=(
        "lifetime, orbit life, decay, reentry, reenter, re-entry, re-enter, deorbit, de-orbit, "
        "disposal, year rule, delta-v budget, propellant, fuel, stationkeeping, orbit maintenance, "
        "drag, stay in orbit, burn up"
    ),
    examples=("What is the orbit lifetime at 500 km altitude?", "When will Imager decay?"),
    pins={"satellite": "satellites"},
    window_covers="nothing",
    parameters=LifetimeParameters,
    run=_orbit_lifetime,
    defaults=after_the_burns,
    corrections=(
        "The air follows the solar cycle from the start, unless a flux is given. Mass, area and "
        "specific impulse are never taken from an example, and an orbit that the Sun and Moon "
        "sway gets no verdict.",
        DRAGLESS_STATES,
    ),
)
