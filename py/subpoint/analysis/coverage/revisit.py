"""`revisit`: how long each point waits between accesses."""

from subpoint.analysis.corrections import DAYLIGHT, DRAGLESS_STATES, HORIZON_STEPS, REGION_SIDES
from subpoint.analysis.coverage.charts import by_latitude, latitude_curve, point_charts
from subpoint.analysis.coverage.gaps import find_gaps
from subpoint.analysis.coverage.looks import MOST_LOOKS, look_figures, look_insights, looks_table
from subpoint.analysis.coverage.payloads import target_of_payloads
from subpoint.analysis.coverage.remarks import (
    edge_warnings,
    gap_columns,
    gap_figures,
    gap_insights,
    gap_statistics,
    unseen_insights,
    worst_place,
)
from subpoint.analysis.coverage.target import TargetParameters, of_the_sensor
from subpoint.analysis.declaration import Analysis, Runtime
from subpoint.analysis.phrases import fleet_text, minutes_text, percent_text, window_text
from subpoint.analysis.study import Study
from subpoint.core.values import Hours
from subpoint.core.wording import figure
from subpoint.geometry.accesses import estimate_access_count
from subpoint.results import table
from subpoint.results.chart import Chart
from subpoint.results.findings import Figure, Findings

_WORLD_CELL_DEG = 5


class RevisitParameters(TargetParameters):
    within_hours: Hours | None = of_the_sensor(
        24,
        "Seen within",
        gt=0,
        description="For the share of targets seen that soon.",
        synonyms="within",
    )


async def _revisit(study: Study, parameters: RevisitParameters, runtime: Runtime) -> Findings:
    """Find the gaps between accesses at each point of the target."""
    study.require_satellites()
    study, target = target_of_payloads(study, parameters, _WORLD_CELL_DEG)
    finding = runtime.part(0, 0.97, "Finding every access")
    gaps, _ = await find_gaps(study, target, parameters.fold, finding)
    covered = table.numbers("coverage_percent", "Time covered", 100 * gaps.covered, "%", 3)
    columns = [*gap_columns(gaps), covered]
    at_edge = table.flags("at_edge", "Longest at the window's edge", gaps.longest_is_at_edge)
    points = table.Table("points", "By point", [*target.leading_columns(), *columns, at_edge])
    tables = [points.sorted_by("-longest_gap_min", "lat_deg", "lon_deg")]
    worst = worst_place(target, int(columns[0].values.argmax()))
    marks = [worst] if gaps.count.any() else []
    charts: list[Chart] = point_charts(target, columns[0], marks)
    if target.points.grid:
        tables.append(by_latitude(target.points.grid, columns))
        names = (column.name for column in columns[:3])
        charts.append(latitude_curve(tables[-1], "Gaps by latitude", "Gap", *names))
        charts += point_charts(target, columns[1])

    figures, insights, warnings = [], [], []
    if parameters.within_hours:
        figures = look_figures(study, target, gaps, parameters.within_hours)
        insights = look_insights(target, gaps)
        sought = study.motion, target.points, target.constraints, study.hours * 3600
        if target.places and estimate_access_count(*sought) <= MOST_LOOKS:
            tables.append(await looks_table(study, target, runtime.progress.part(0.97, 1)))
        elif target.places:
            warnings.append(
                f"There are over {MOST_LOOKS:,} looks, so they are not listed. Narrow the "
                "hours or places."
            )
    unseen_percent = 100 * target.mean(gaps.visits == 0)
    are_several = len(target.places) > 1
    waits = "have no gap" if are_several else "has no gap"
    if gaps.count.any():
        looks_per_day = target.mean(gaps.looks * 24 / study.hours)
        sun_deg = target.constraints.min_sun_deg
        by_day = "daylight " if sun_deg is not None and sun_deg >= 0 else ""
        waits = (
            f"{'get' if are_several else 'gets'} {figure(looks_per_day, 2)} {by_day}looks a day on "
            f"average, and {'wait' if are_several else 'waits'} "
            f"{minutes_text(gaps.longest_min.max())} at worst"
        )
    if unseen_percent:
        waits += f"; {percent_text(unseen_percent)} is never seen"
    subject = target.name if target.places else f"a point of {target.name}"
    fold = f", {parameters.fold} at once" if parameters.fold > 1 else ""
    return Findings(
        headline=f"With {fleet_text(study)} over {window_text(study)} "
        f"({target.conditions}{fold}), {subject} {waits}.",
        figures=[
            *gap_figures(target, gaps),
            Figure.of("never_seen_percent", "Never seen", unseen_percent, "%", 2),
            Figure.of("coverage_percent", "Time covered", 100 * target.mean(gaps.covered), "%", 3),
            *figures,
        ],
        statistics=gap_statistics(target, gaps),
        tables=tables,
        charts=charts,
        insights=[
            *gap_insights(target, gaps),
            *unseen_insights(target, gaps.visits == 0),
            *insights,
        ],
        warnings=[
            *target.warnings,
            *edge_warnings(target, gaps),
            *warnings,
            *study.failure_warnings(),
        ],
        details=target.details | {"worst_point": worst.model_dump(include={"lat_deg", "lon_deg"})},
    )


REVISIT = Analysis(
    name="revisit",
    listed_under="coverage",
    title="Revisit",
    description=(
        "Find how long the Earth, a region or places wait between accesses: the mean, longest and "
        "time-average gap. It finds every access, even of a narrow swath, and so has no time step. "
        "Without a swath or pointing, it takes the satellites' payloads."
    ),
    synonyms=(
        "revisit, how often image, how often see, between looks, revisit gap, response time, "
        "how often, how frequently, repeat, cadence"
    ),
    examples=("What is the revisit time with a 200 km swath?",),
    parameters=RevisitParameters,
    run=_revisit,
    corrections=(
        HORIZON_STEPS,
        REGION_SIDES,
        DAYLIGHT,
        "Each satellite's access is a look, and a place with under two looks waits the whole "
        "window.",
        DRAGLESS_STATES,
    ),
)
