"""`find_eclipses`: when satellites are in the Earth's shadow, and their beta angles."""

import math

import numpy as np

from subpoint.analysis.corrections import DRAGLESS_STATES
from subpoint.analysis.declaration import Analysis, Runtime
from subpoint.analysis.phrases import fleet_text, minutes_text, percent_text, window_text
from subpoint.analysis.study import FleetWindow, Study, refuse_past_row_limit, satellite_columns
from subpoint.core.arrays import dot
from subpoint.core.constants import DAY_S, Floats, Indices
from subpoint.core.errors import InputError
from subpoint.core.limits import ECLIPSE_DAYS
from subpoint.core.progress import Progress
from subpoint.core.times import readable
from subpoint.core.wording import counted, listed, shortened
from subpoint.geometry.shadow import Eclipses, find_eclipses
from subpoint.motion.sun import sun_teme_km
from subpoint.results import table
from subpoint.results.chart import Plot, satellite_lines
from subpoint.results.findings import Figure, Findings, Insight

_MOST_LINES = 6
_MOST_LANES = 12
_MOST_SPANS = 600
_STATES_AT_ONCE = 20_000


async def _find_eclipses(study: Study, _: FleetWindow, runtime: Runtime) -> Findings:
    """Report each satellite's eclipses, its share of time in sunlight and its beta angle."""
    study.require_satellites()
    motion, fleet, progress = study.motion, study.fleet, runtime.progress
    first_s, last_s = motion.usable_span_s(study.start_s, study.end_s)
    usable_s = np.where(last_s > first_s, last_s - first_s - motion.gaps_s(first_s, last_s), np.nan)
    if np.isnan(usable_s).all():
        raise InputError(study.failure_warnings()[0])
    # A high orbit is sampled as often as one of six hours, so it counts as one.
    revolutions = usable_s / np.minimum(motion.mean_orbits().period_s, 6 * 3600)
    refuse_past_row_limit(float(np.nansum(revolutions)), "eclipses")
    searching = progress.part(0, 0.85, "Searching for shadows")
    eclipses = await find_eclipses(motion, study.start_s, study.end_s, searching)
    times_s, beta_deg = await _beta_angles(
        study, progress.part(0.85, 1, "Following the beta angle")
    )

    owner, shadow_s = eclipses.satellite, eclipses.end_s - eclipses.start_s
    umbra_s = np.nan_to_num(eclipses.umbra_end_s - eclipses.umbra_start_s)
    sunlit = 100 - 100 * np.bincount(owner, shadow_s, len(fleet)) / usable_s
    longest_s, counts = np.zeros(len(fleet)), np.bincount(owner, minlength=len(fleet))
    np.maximum.at(longest_s, owner, shadow_s)
    in_umbra = 100 * np.bincount(owner, umbra_s, len(fleet)) / usable_s
    low_deg, high_deg = np.fmin.reduce(beta_deg, axis=1), np.fmax.reduce(beta_deg, axis=1)
    by_satellite = [
        *satellite_columns(study),
        table.numbers("sunlit_percent", "Sunlit", sunlit, "%", 2),
        table.numbers("umbra_percent", "In umbra", in_umbra, "%", 2),
        table.integers("eclipses", "Eclipses", counts),
        table.numbers("longest_eclipse_min", "Longest", longest_s / 60, "min", 2),
        table.numbers("min_beta_deg", "Least beta", low_deg, "°", 2),
        table.numbers("max_beta_deg", "Greatest beta", high_deg, "°", 2),
    ]
    betas = [
        *satellite_columns(study, np.repeat(np.arange(len(fleet)), len(times_s))),
        table.times("time", "Time", np.tile(times_s, len(fleet))),
        table.numbers("beta_deg", "Beta angle", beta_deg.ravel(), "°", 2),
    ]
    is_one, mean_percent = len(fleet) == 1, float(np.nanmean(sunlit))
    shadows = "with no eclipse"
    if len(eclipses):
        shadows = f"with {counted(len(eclipses), 'eclipse')} of up to "
        shadows += minutes_text(longest_s.max() / 60)
    return Findings(
        headline=f"Over {window_text(study)}, {fleet_text(study)} {'is' if is_one else 'are'} "
        f"sunlit {percent_text(mean_percent)} of the time, {shadows}.",
        figures=[
            Figure.of("sunlit_percent", "Sunlit", mean_percent, "%", 2),
            Figure.of("eclipses", "Eclipses", len(eclipses)),
            Figure.of("longest_eclipse_min", "Longest eclipse", longest_s.max() / 60, "min", 2),
            Figure.of("min_beta_deg", "Least beta", _known(np.fmin.reduce(low_deg)), "°", 1),
            Figure.of("max_beta_deg", "Greatest beta", _known(np.fmax.reduce(high_deg)), "°", 1),
        ],
        tables=[
            _eclipse_table(study, eclipses),
            table.Table("satellites", "By satellite", by_satellite).sorted_by(
                "sunlit_percent", "satellite_id"
            ),
            table.Table("beta", "Beta angle", betas),
        ],
        charts=_charts(study, eclipses, times_s, beta_deg),
        insights=_insights(study, eclipses, sunlit),
        warnings=study.failure_warnings(),
    )


def _known(value: float) -> float | None:
    """Return the value, or None if it is NaN."""
    return None if math.isnan(value) else value


async def _beta_angles(study: Study, progress: Progress) -> tuple[Floats, Floats]:
    """Return some times, and the Sun's angle north of each orbit's plane at them, as (N, T)."""
    seconds, count = study.end_s - study.start_s, len(study.fleet)
    times_s = np.linspace(study.start_s, study.end_s, max(math.ceil(seconds / DAY_S), 24) + 1)
    sun_km = sun_teme_km(times_s).T[:, None]
    beta_deg, at_once = np.empty((count, len(times_s))), _STATES_AT_ONCE // len(times_s)
    for first in range(0, count, at_once):
        rows = np.arange(first, min(first + at_once, count))
        normal = np.moveaxis(np.cross(*study.motion.states_teme(times_s, rows)), -1, 0)
        sine = dot(normal, sun_km) / np.sqrt(dot(normal, normal) * dot(sun_km, sun_km))
        beta_deg[rows] = np.degrees(np.arcsin(sine.clip(-1, 1)))
        await progress.advance(first / count)
    return times_s, beta_deg


def _eclipse_table(study: Study, eclipses: Eclipses) -> table.Table:
    """Tabulate each eclipse's entries into and exits from penumbra and umbra, in order of time."""
    start = table.times("start", "Enters penumbra", eclipses.start_s, 1)
    end = table.times("end", "Leaves penumbra", eclipses.end_s, 1)
    umbra_start = table.times("umbra_start", "Enters umbra", eclipses.umbra_start_s, 1)
    umbra_end = table.times("umbra_end", "Leaves umbra", eclipses.umbra_end_s, 1)
    total_s = end.values - start.values
    umbra_s = np.nan_to_num(umbra_end.values - umbra_start.values)
    columns = [
        *satellite_columns(study, eclipses.satellite),
        start,
        end,
        table.numbers("duration_s", "Duration", total_s, "s", 1),
        umbra_start,
        umbra_end,
        table.numbers("umbra_s", "In umbra", umbra_s, "s", 1),
        table.numbers("penumbra_s", "In penumbra", total_s - umbra_s, "s", 1),
        table.flags("cut_start", "Start cut", eclipses.cut_start),
        table.flags("cut_end", "End cut", eclipses.cut_end),
    ]
    return table.Table("eclipses", "Eclipses", columns).sorted_by("start", "satellite_id")


def _charts(study: Study, eclipses: Eclipses, times_s: Floats, beta_deg: Floats) -> list[Plot]:
    """Chart the eclipses, as a timeline or else by day, and the beta angles."""
    count = len(study.fleet)

    def spread(most: int) -> tuple[Indices, str]:
        shown = np.linspace(0, count - 1, min(count, most)).astype(np.intp)
        return shown, f" ({most} of {count:,} satellites)" if count > most else ""

    def lines(title: str, at_s: Floats, values: Floats, y_title: str, unit: str) -> Plot:
        shown, scope = spread(_MOST_LINES)
        named = [(study.fleet.names[n], at_s, own) for n, own in zip(shown, values, strict=True)]
        return satellite_lines(title + scope, y_title, unit, named)

    few = spread(_MOST_LINES)[0]
    beta = lines("Beta angle", times_s, beta_deg[few], "Beta angle", "°")
    lanes, scope = spread(_MOST_LANES)
    spans = eclipses.take(np.isin(eclipses.satellite, lanes))
    if study.hours <= 72 and len(spans) <= _MOST_SPANS:
        start = table.times("start", "Time", spans.start_s)
        end = table.times("end", "Time", spans.end_s)
        _, names = satellite_columns(study, spans.satellite)
        timeline = Plot.of("timeline", "Eclipses" + scope, start, names, x_end=end)
        return [timeline, beta] if len(spans) else [beta]

    days = math.ceil(study.hours / 24)
    spans, longest_min = eclipses.take(np.isin(eclipses.satellite, few)), np.zeros((len(few), days))
    day = np.minimum((spans.start_s - study.start_s) // DAY_S, days - 1).astype(np.intp)
    np.maximum.at(
        longest_min, (few.searchsorted(spans.satellite), day), (spans.end_s - spans.start_s) / 60
    )
    days_s = study.start_s + DAY_S * np.arange(days)
    return [lines("Longest eclipse of each day", days_s, longest_min, "Eclipse", "min"), beta]


def _insights(study: Study, eclipses: Eclipses, sunlit_percent: Floats) -> list[Insight]:
    names, found = study.fleet.names, []
    if len(eclipses):
        lengths_s = (eclipses.end_s - eclipses.start_s).round(1)
        row = int(lengths_s.argmax())
        text = (
            f"{shortened(names[eclipses.satellite[row]])} is in shadow for "
            f"{minutes_text(lengths_s[row] / 60)} from {readable(eclipses.start_s[row])}."
        )
        found.append(Insight(title="Longest eclipse", text=text))
    if len(names) > 1 and len(eclipses):
        darkest = int(np.nanargmin(sunlit_percent.round(2)))
        text = (
            f"{shortened(names[darkest])} is sunlit {percent_text(sunlit_percent[darkest])} "
            "of the time."
        )
        found.append(Insight(title="Least sunlight", text=text))
    if len(names) == 1 and len(eclipses):
        ends_s = np.r_[study.start_s, eclipses.end_s]
        spells_s = np.r_[eclipses.start_s, study.end_s] - ends_s
        if spells_s.max() > 2 * DAY_S:
            text = (
                f"No eclipse for {minutes_text(spells_s.max() / 60)} from "
                f"{readable(ends_s[spells_s.argmax()])}."
            )
            found.append(Insight(title="Longest time without an eclipse", text=text, tone="good"))
    if lit := [names[satellite] for satellite in np.flatnonzero(sunlit_percent == 100)]:
        text = f"No eclipse for {listed(lit, 3)}."
        found.append(Insight(title="Always sunlit", text=text, tone="good"))
    return found


FIND_ECLIPSES = Analysis(
    name="find_eclipses",
    title="Eclipses",
    description=(
        "Find when satellites are in the Earth's umbra and penumbra, with the sunlit share and "
        "the beta angle. The window may be up to a year (8784 hours)."
    ),
    caption="Find eclipses",
    synonyms=(
        "eclipse, shadow, umbra, penumbra, sunlit, sunlight, beta angle, darkness, in the dark,"
        " night side, sun, illumination, lit, shade"
    ),
    examples=("When is Imager in eclipse this week?",),
    pins={"satellite": "satellites"},
    window_covers="burns",
    parameters=FleetWindow,
    run=_find_eclipses,
    most_days=ECLIPSE_DAYS,
    corrections=(DRAGLESS_STATES,),
)
