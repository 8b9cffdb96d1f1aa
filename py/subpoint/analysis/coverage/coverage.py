"""`coverage`: the share of area and time with enough satellites in view."""

import numpy as np

from subpoint.analysis.corrections import DAYLIGHT, DRAGLESS_STATES, HORIZON_STEPS, REGION_SIDES
from subpoint.analysis.coverage.charts import by_latitude, latitude_curve, point_charts
from subpoint.analysis.coverage.gaps import Gaps, effort, find_gaps
from subpoint.analysis.coverage.remarks import (
    edge_warnings,
    gap_columns,
    gap_figures,
    gap_insights,
    gap_statistics,
    unseen_insights,
    worst_place,
)
from subpoint.analysis.coverage.sampled import CoverageStatistics, refuse_past_limit, sample_shares
from subpoint.analysis.coverage.target import Target, TargetParameters, target_of
from subpoint.analysis.declaration import Analysis, Runtime
from subpoint.analysis.phrases import fleet_text, percent_text, window_text
from subpoint.analysis.study import Study
from subpoint.core.arguments import argument
from subpoint.core.values import Seconds
from subpoint.core.wording import figure
from subpoint.results import table
from subpoint.results.chart import Plot
from subpoint.results.findings import Figure, Findings, Insight

_WORLD_CELL_DEG = 2
_MOST_ACCESSES_FOR_GAPS = 500_000
_MOST_ACCESSES_FOR_A_SENSOR = 5_000_000


class CoverageParameters(TargetParameters):
    step_s: Seconds = argument(
        60, ge=0.1, le=86_400, synonyms="step, every, sample", section="More options"
    )


async def _measure(
    study: Study, target: Target, parameters: CoverageParameters, runtime: Runtime
) -> tuple[CoverageStatistics, Gaps | None]:
    """Measure coverage and gaps, by exact accesses where steps would not do.

    Steps would miss a narrow sensor's accesses, and places are few, so those are exact.
    """
    grid, fold = target.points.grid, parameters.fold
    accesses = effort(study, target)
    if not grid or (target.constraints.sensor and accesses <= _MOST_ACCESSES_FOR_A_SENSOR):
        gaps, shares = await find_gaps(
            study, target, fold, runtime.part(0, 1, "Finding every access")
        )
        return shares, gaps
    refuse_past_limit(study, target, grid, parameters.step_s)
    adds_gaps = accesses <= _MOST_ACCESSES_FOR_GAPS
    counting = runtime.part(0, 0.3 if adds_gaps else 1, "Counting satellites in view")
    shares = await sample_shares(study, target, grid, parameters.step_s, fold, counting)
    if not adds_gaps:
        return shares, None
    return shares, (await find_gaps(study, target, fold, runtime.part(0.3, 1, "Finding gaps")))[0]


async def _coverage(study: Study, parameters: CoverageParameters, runtime: Runtime) -> Findings:
    """Find the share of the time for which each point of the target is covered."""
    study.require_satellites()
    target = target_of(study, parameters, _WORLD_CELL_DEG)
    shares, gaps = await _measure(study, target, parameters, runtime)
    columns = [
        table.numbers("coverage_percent", "Time covered", 100 * shares.covered, "%", 3),
        table.numbers("mean_in_view", "Mean in view", shares.mean_in_view, "", 3),
        table.integers("fewest_in_view", "Fewest in view", shares.fewest),
        table.integers("most_in_view", "Most in view", shares.most),
        *(gap_columns(gaps) if gaps else ()),
    ]
    points = table.Table("points", "By point", [*target.leading_columns(), *columns])
    folds = _fold_table(shares)
    tables = [points.sorted_by("coverage_percent", "mean_in_view", "lat_deg", "lon_deg"), folds]

    is_whole = bool(shares.covered.min() == 1)
    point = int(np.lexsort((columns[1].values, columns[0].values))[0])
    worst = worst_place(target, point)
    charts = point_charts(target, columns[0], [] if is_whole else [worst])
    in_view = point_charts(target, columns[1])[:1]
    # A map that is 100% everywhere says little, so then the other leads.
    charts = [*in_view, *charts] if is_whole else [*charts, *in_view]
    if target.points.grid:
        tables.insert(1, by_latitude(target.points.grid, columns))
        counts = (column.name for column in columns[1:4])
        charts += [
            latitude_curve(tables[1], "Coverage by latitude", "Time covered", "coverage_percent"),
            latitude_curve(tables[1], "Satellites in view by latitude", "Satellites", *counts),
        ]
    charts.append(Plot.of("line", "Coverage by fold", folds.columns[0], folds.columns[1]))
    if gaps and gaps.count.any():
        charts += point_charts(target, columns[4])[:1]

    percent = 100 * target.mean(shares.covered)
    p95_percent = 100 * target.percentile(shares.covered, 5)
    unseen = gaps.visits == 0 if gaps else shares.covered == 0
    needed = f"at least {parameters.fold} satellites" if parameters.fold > 1 else "a satellite"
    mean_in_view = target.mean(shares.mean_in_view)
    has = "have" if len(target.places) > 1 else "has"
    return Findings(
        headline=f"With {fleet_text(study)} over {window_text(study)} ({target.conditions}), "
        f"{target.name} {has} {needed} in view {percent_text(percent)} of the time"
        + (f", and {figure(mean_in_view, 1)} on average." if mean_in_view >= 1 else "."),
        figures=[
            Figure.of("coverage_percent", "Coverage", percent, "%", 3),
            Figure.of("worst_point_percent", "Worst point", 100 * shares.covered[point], "%", 3),
            Figure.of("coverage_p95_percent", "95% have at least", p95_percent, "%", 3),
            Figure.of("never_seen_percent", "Never seen", 100 * target.mean(unseen), "%", 2),
            Figure.of("mean_in_view", "Mean in view", mean_in_view, "", 2),
            Figure.of("fewest_in_view", "Fewest in view", shares.fewest.min()),
            *(gap_figures(target, gaps) if gaps else ()),
        ],
        statistics=gap_statistics(target, gaps) if gaps else (),
        tables=tables,
        charts=charts,
        insights=[
            *_insights(target, shares, gaps, point, parameters),
            *unseen_insights(target, unseen),
        ],
        warnings=[
            *target.warnings,
            *(edge_warnings(target, gaps) if gaps else ()),
            *study.failure_warnings(),
        ],
        details=target.details | {"worst_point": worst.model_dump(include={"lat_deg", "lon_deg"})},
    )


def _fold_table(shares: CoverageStatistics) -> table.Table:
    """Tabulate the coverage by at least one satellite at once, by at least two, and so on."""
    at_least = np.cumsum(shares.by_count[::-1])[::-1][1 : max(int(shares.most.max()), 1) + 1]
    columns = [
        table.integers("fold", "Satellites at once", np.arange(len(at_least)) + 1),
        table.numbers("coverage_percent", "Coverage", 100 * at_least, "%", 3),
    ]
    return table.Table("folds", "By fold", columns)


def _insights(
    target: Target,
    shares: CoverageStatistics,
    gaps: Gaps | None,
    worst: int,
    parameters: CoverageParameters,
) -> list[Insight]:
    found = gap_insights(target, gaps) if gaps else []
    always = shares.covered == 1
    if always.all() and not gaps:
        text = (
            f"Every cell has at least {shares.fewest.min()} in view at every step of "
            f"{parameters.step_s:g} s. Revisit also finds gaps that are shorter than a step."
        )
        return [Insight(title="Covered throughout", text=text, tone="good")]
    if not always.all() and shares.covered[worst]:
        text = (
            f"{target.point_name(worst)} is covered {percent_text(100 * shares.covered[worst])} of "
            f"the time. {percent_text(100 * target.mean(always))} of "
            f"{'the places' if target.places else 'the area'} is covered throughout."
        )
        found.insert(0, Insight(title="Worst point", text=text))
    if not gaps:
        text = f"These figures are from steps of {parameters.step_s:g} s. Run Revisit for the gaps."
        found.append(Insight(title="Gaps", text=text))
    return found


COVERAGE = Analysis(
    name="coverage",
    title="Coverage",
    description=(
        "Find the share of area and time with enough satellites in view, over the Earth, a band "
        "of latitudes, a region or places. Gives a heat map, and gaps where that is quick."
    ),
    synonyms=(
        "coverage, cover, share of Earth, heat map coverage, percent planet, percent Earth, "
        "percent globe, how much Earth, how much world, footprint, fraction Earth, fraction "
        "globe, share globe, share world, holes, blind spot, served"
    ),
    examples=("How much of the globe does Polar cover?",),
    parameters=CoverageParameters,
    run=_coverage,
    corrections=(HORIZON_STEPS, REGION_SIDES, DAYLIGHT, DRAGLESS_STATES),
)
