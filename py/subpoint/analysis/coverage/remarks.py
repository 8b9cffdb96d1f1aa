"""What coverage and revisit both say about gaps."""

import numpy as np

from subpoint.analysis.coverage.gaps import Gaps
from subpoint.analysis.coverage.target import Target
from subpoint.analysis.phrases import minutes_text, percent_text
from subpoint.core.constants import Flags
from subpoint.results import table
from subpoint.results.chart import Place
from subpoint.results.findings import Figure, Insight


def gap_columns(gaps: Gaps) -> list[table.Column]:
    """Return columns of each point's longest, mean and time-average gap, and of its visits."""
    return [
        table.numbers("longest_gap_min", "Longest gap", gaps.longest_min, "min", 2),
        table.numbers("mean_gap_min", "Mean gap", gaps.mean_min, "min", 2),
        table.numbers("time_average_gap_min", "Time-average gap", gaps.time_average_min, "min", 2),
        table.integers("visits", "Visits", gaps.visits),
    ]


def gap_figures(target: Target, gaps: Gaps) -> list[Figure]:
    """Return the mean time-average gap, and the longest gaps' 95th percentile and maximum."""
    p95_min = target.percentile(gaps.longest_min, 95)
    average_min = target.mean(gaps.time_average_min)
    return [
        Figure.of("time_average_gap_min", "Time-average gap", average_min, "min", 2),
        Figure.of("longest_gap_p95_min", "Longest gap, 95th percentile", p95_min, "min", 2),
        Figure.of("longest_gap_min", "Longest gap", gaps.longest_min.max(), "min", 2),
    ]


def gap_statistics(target: Target, gaps: Gaps) -> list[Figure]:
    """Return the mean gap, which cannot rank designs: a lost satellite may open many short gaps."""
    return [Figure.of("mean_gap_min", "Mean gap", target.mean(gaps.mean_min), "min", 2)]


def worst_place(target: Target, point: int) -> Place:
    """Return a map marker that labels a point as the worst."""
    sites = target.points.sites
    lat_deg, lon_deg = (
        round(float(angles_deg[point]), 4) for angles_deg in (sites.lat_deg, sites.lon_deg)
    )
    return Place(name=f"Worst: {target.point_name(point)}", lat_deg=lat_deg, lon_deg=lon_deg)


def gap_insights(target: Target, gaps: Gaps) -> list[Insight]:
    """Name the point with the longest gap among those that are seen, or say that none has a gap."""
    if not gaps.count.any():
        return [Insight(title="No gaps", text="No point is ever out of view.", tone="good")]
    if not gaps.visits.any():
        return []
    point = int(np.where(gaps.visits > 0, gaps.longest_min.round(2), -1).argmax())
    text = (
        f"{'Of the points that are seen, ' if not gaps.visits.all() else ''}"
        f"{target.point_name(point)} has the longest gap: {minutes_text(gaps.longest_min[point])}, "
        f"against its mean of {minutes_text(gaps.mean_min[point])}."
    )
    return [Insight(title="Longest gap", text=text)]


def edge_warnings(target: Target, gaps: Gaps) -> list[str]:
    """Warn if the longest gap runs into an edge of the window, and so may really be longer."""
    longest_min = gaps.longest_min
    if not (gaps.longest_is_at_edge & (longest_min == longest_min.max())).any():
        return []
    share = percent_text(100 * target.mean(gaps.longest_is_at_edge))
    return [
        "The longest gap runs into an edge of the window, so the true one may be longer. That "
        f"holds for {share} of {'the places' if target.places else 'the area'}. "
        "Lengthen the window to be sure."
    ]


def unseen_insights(target: Target, unseen: Flags) -> list[Insight]:
    """Say how much of the target is never covered, and between which latitudes the rest lies."""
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
