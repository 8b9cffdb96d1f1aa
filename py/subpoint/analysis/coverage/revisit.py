"""`revisit`: how long each point waits between looks."""

import numpy as np

from subpoint.analysis import table
from subpoint.analysis.chart import Chart, Place
from subpoint.analysis.coverage.gaps import Gaps, find_gaps
from subpoint.analysis.coverage.pictures import by_latitude, latitude_curve, pictures
from subpoint.analysis.coverage.target import Target, TargetParameters, target_of
from subpoint.analysis.declaration import Analysis, Runtime
from subpoint.analysis.findings import Figure, Findings, Insight
from subpoint.analysis.passes_usable import failure_warnings
from subpoint.analysis.phrases import fleet_text, minutes_text, percent_text, window_text
from subpoint.analysis.study import Study

_WORLD_CELL_DEG = 5


def gap_columns(gaps: Gaps) -> list[table.Column]:
    return [
        table.numbers("longest_gap_min", "Longest gap", gaps.longest_min, "min", 2),
        table.numbers("mean_gap_min", "Mean gap", gaps.mean_min, "min", 2),
        table.numbers("time_average_gap_min", "Time-average gap", gaps.time_average_min, "min", 2),
        table.integers("visits", "Visits", gaps.visits),
    ]


def gap_figures(target: Target, gaps: Gaps) -> list[Figure]:
    p95_min = target.percentile(gaps.longest_min, 95)
    average_min = target.mean(gaps.time_average_min)
    return [
        Figure.of("mean_gap_min", "Mean gap", target.mean(gaps.mean_min), "min", 2),
        Figure.of("time_average_gap_min", "Time-average gap", average_min, "min", 2),
        Figure.of("longest_gap_p95_min", "Longest gap, 95th percentile", p95_min, "min", 2),
        Figure.of("longest_gap_min", "Longest gap", gaps.longest_min.max(), "min", 2),
    ]


def worst_place(target: Target, point: int) -> Place:
    sites = target.points.sites
    lat_deg, lon_deg = (round(float(each[point]), 4) for each in (sites.lat_deg, sites.lon_deg))
    return Place(name=f"Worst: {target.point_name(point)}", lat_deg=lat_deg, lon_deg=lon_deg)


def gap_insights(target: Target, gaps: Gaps) -> list[Insight]:
    if not gaps.count.any():
        return [Insight(title="No gaps", text="No point is ever out of sight.", tone="good")]
    if not gaps.visits.any():
        return []
    point = int(np.where(gaps.visits > 0, gaps.longest_min.round(2), -1).argmax())
    text = (
        f"{'Of the points that are seen, ' if not gaps.visits.all() else ''}"
        f"{target.point_name(point)} waits longest: {minutes_text(gaps.longest_min[point])}, "
        f"against its mean of {minutes_text(gaps.mean_min[point])}."
    )
    return [Insight(title="Longest wait", text=text)]


def edge_warnings(target: Target, gaps: Gaps) -> list[str]:
    longest_min = gaps.longest_min
    if not (gaps.longest_is_at_edge & (longest_min == longest_min.max())).any():
        return []
    share = percent_text(100 * target.mean(gaps.longest_is_at_edge))
    return [
        "The longest gap runs into an edge of the window, so the true one may be longer. That "
        f"holds for {share} of {'the places' if target.places else 'the area'}. "
        "Lengthen the window to be sure."
    ]


def unseen_insights(target: Target, unseen: np.typing.NDArray[np.bool_]) -> list[Insight]:
    if not unseen.any():
        return []
    share = percent_text(100 * target.mean(unseen))
    text = f"{share} of {'the places' if target.places else 'the area'} is never covered"
    if unseen.all():
        text += ". Try a lower mask or fold, a wider sensor or a longer window."
    else:
        seen_deg = target.points.sites.lat_deg[~unseen]
        text += f", such as {target.point_name(int(unseen.argmax()))}. What is covered lies "
        text += f"between latitudes {seen_deg.min():.4g}° and {seen_deg.max():.4g}°."
    return [Insight(title="Never seen", text=text, tone="caution")]


async def _revisit(study: Study, parameters: TargetParameters, runtime: Runtime) -> Findings:
    study.require_satellites()
    target = target_of(study, parameters, _WORLD_CELL_DEG)
    pace = runtime.pace.part(0, 0.97, "Finding every look")
    gaps, _ = await find_gaps(study, target, parameters.fold, pace)
    covered = table.numbers("coverage_percent", "Time covered", 100 * gaps.covered, "%", 3)
    columns = [*gap_columns(gaps), covered]
    at_edge = table.flags("at_edge", "Longest at the window's edge", gaps.longest_is_at_edge)
    points = table.Table("points", "By point", [*target.leading_columns(), *columns, at_edge])
    tables = [points.sorted_by("-longest_gap_min", "lat_deg", "lon_deg")]
    worst = worst_place(target, int(columns[0].values.argmax()))
    marks = [worst] * bool(gaps.count.any())
    charts: list[Chart] = pictures(target, columns[0], marks)
    if target.points.grid:
        tables.append(by_latitude(target.points.grid, columns))
        names = (each.name for each in columns[:3])
        charts.append(latitude_curve(tables[-1], "Gaps by latitude", "Gap", *names))
        charts += pictures(target, columns[1])

    unseen_percent = 100 * target.mean(gaps.visits == 0)
    are_several = len(target.places) > 1
    waits = "have no gap" if are_several else "has no gap"
    if gaps.count.any():
        waits = (
            f"{'wait' if are_several else 'waits'} {minutes_text(target.mean(gaps.mean_min))} "
            "between looks on average, and "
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
        ],
        tables=tables,
        charts=charts,
        insights=[*gap_insights(target, gaps), *unseen_insights(target, gaps.visits == 0)],
        warnings=[*target.warnings, *edge_warnings(target, gaps), *failure_warnings(study)],
        details=target.details
        | {"worst_point": {"lat_deg": worst.lat_deg, "lon_deg": worst.lon_deg}},
    )


REVISIT = Analysis(
    name="revisit",
    title="Revisit",
    description=(
        "Find how long the Earth, a region or places wait between looks: the mean, longest and "
        "time-average gap. It finds every look, even of a narrow swath, and so has no time step."
    ),
    parameters=TargetParameters,
    run=_revisit,
)
