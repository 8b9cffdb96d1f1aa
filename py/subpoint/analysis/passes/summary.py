"""What a list of passes comes to: totals by gateway, key figures, a headline and insights."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from subpoint.analysis.passes.change import PassChange, tenths
from subpoint.analysis.phrases import fleet_text
from subpoint.analysis.study import Study
from subpoint.core.constants import Floats, Indices
from subpoint.core.progress import Progress
from subpoint.core.times import iso, readable, readable_span
from subpoint.core.wording import counted, figure, listed, named_or_counted, shortened
from subpoint.geometry.partial_passes import Parts
from subpoint.geometry.pass_columns import Passes
from subpoint.results import table
from subpoint.results.findings import Figure, Insight

_LOW_PEAK_MARGIN_DEG = 5
_LONG_GAP_MIN = 60


@dataclass(frozen=True)
class Totals:
    """The totals of each gateway. A gap is a time with none in view, at the window's edges too."""

    passes: Indices
    satellites: Indices
    minutes: Floats
    in_view_percent: Floats
    longest_gap_min: Floats


class Visibility(NamedTuple):
    """When each pass can first and last be seen by eye, and for how long in all."""

    from_s: Floats
    until_s: Floats
    duration_s: Floats


def visibility_in(parts: Parts) -> tuple[Indices, Visibility]:
    """Return the passes that have visible parts, and what those parts come to."""
    rows, first, count = np.unique(parts.row, return_index=True, return_counts=True)
    duration_s = np.bincount(parts.row, parts.end_s - parts.start_s)[rows].astype(float)
    return rows, Visibility(parts.start_s[first], parts.end_s[first + count - 1], duration_s)


async def totals_by_gateway(study: Study, passes: Passes, progress: Progress) -> Totals:
    """Add up each gateway's passes, which must be in order of their published start."""
    sites, window = len(study.gateways), max(1, round(study.hours * 36_000))
    by_site = passes.rows_by_site(sites)
    counts = np.array([len(rows) for rows in by_site], np.intp)
    satellites, minutes, dark, longest = np.zeros((4, sites))
    for site, rows in enumerate(by_site):
        starts, ends = tenths(study, passes.aos_s[rows]), tenths(study, passes.los_s[rows])
        gaps = np.maximum(np.r_[starts, window] - np.r_[0, np.maximum.accumulate(ends)], 0)
        satellites[site] = np.count_nonzero(np.bincount(passes.satellite[rows]))
        minutes[site], dark[site], longest[site] = (
            (ends - starts).sum() / 600,
            gaps.sum(),
            gaps.max(),
        )
        await progress.advance(site / sites)
    return Totals(
        counts, satellites.astype(np.intp), minutes, 100 - 100 * dark / window, longest / 600
    )


def gateway_table(study: Study, totals: Totals, change: PassChange | None) -> table.Table:
    """Tabulate each gateway's pass totals, with its losses and gains if there is a change."""
    columns = [
        table.texts("gateway", "Gateway", study.gateway_labels),
        table.numbers("mask_deg", "Mask", study.sites.mask_deg, "°", 1),
        table.integers("passes", "Passes", totals.passes),
        table.integers("satellites", "Satellites", totals.satellites),
        table.numbers("pass_minutes", "Pass time", totals.minutes, "min", 1),
        table.numbers("in_view_percent", "Any in view", totals.in_view_percent, "%", 1),
        table.numbers("longest_gap_min", "Longest gap", totals.longest_gap_min, "min", 1),
    ]
    if change:
        columns += [
            table.integers("passes_lost", "Passes lost", change.passes_lost),
            table.numbers("minutes_lost", "Time lost", change.minutes_lost, "min", 1),
            table.integers("passes_gained", "Passes gained", change.passes_gained),
            table.numbers("minutes_gained", "Time gained", change.minutes_gained, "min", 1),
        ]
    return table.Table("gateways", "By gateway", columns).sorted_by("-passes", "gateway")


def key_figures(passes: Passes, totals: Totals, change: PassChange | None) -> list[Figure]:
    minutes = totals.minutes.sum()
    mean_min = minutes / len(passes) if len(passes) else None
    figures = [
        Figure.of("passes", "Passes", len(passes)),
        Figure.of("pass_minutes", "Pass time", minutes, "min", 1),
        Figure.of("mean_pass_min", "Mean pass", mean_min, "min", 1),
        Figure.of("satellites_seen", "Satellites seen", _satellites_seen(passes)),
    ]
    if change:
        figures += [
            Figure.of("passes_lost", "Passes lost", change.passes_lost.sum()),
            Figure.of("minutes_lost", "Time lost", change.minutes_lost.sum(), "min", 1),
        ]
    if change and change.minutes_gained.any():
        figures += [
            Figure.of("passes_gained", "Passes gained", change.passes_gained.sum()),
            Figure.of("minutes_gained", "Time gained", change.minutes_gained.sum(), "min", 1),
        ]
    return figures


def headline(
    study: Study, passes: Passes, totals: Totals, change: PassChange | None, *, is_visible: bool
) -> str:
    one_satellite = len(study.fleet) == 1
    who = fleet_text(study)
    where = named_or_counted(study.gateway_labels, "gateway")
    hours = f"{round(study.hours, 2):g} hour{'' if study.hours == 1 else 's'}"
    noun = "visible pass" if is_visible else "pass"
    found = counted(len(passes), noun) if len(passes) else f"no {noun}"
    sentence = f"{who} {'makes' if one_satellite else 'make'} {found} over {where} in {hours}"
    if not change:
        return sentence + (
            f", {_minutes(totals.minutes)} in all." if len(passes) and not is_visible else "."
        )
    effects = [
        f"{verb} {counted(int(count.sum()), 'pass')} and {_minutes(minutes)}"
        for verb, count, minutes in (
            ("lose", change.passes_lost, change.minutes_lost),
            ("gain", change.passes_gained, change.minutes_gained),
        )
        if minutes.any()
    ]
    effect = ", and ".join(effects) or "change nothing"
    return f"{sentence}; against the baseline, the what-ifs {effect}."


def next_pass_text(study: Study, passes: Passes, visibility: Visibility | None) -> str:
    """Describe the next pass to rise, and count those under way. Passes are in order of rise."""
    from_s = visibility.from_s if visibility else passes.aos_s
    later = np.flatnonzero(from_s > study.start_s + 0.05)
    later = later[np.argsort(from_s[later].round(1), kind="stable")] if visibility else later
    under_way = len(passes) - len(later)
    now = f"{counted(under_way, 'pass')} {'is' if under_way == 1 else 'are'} under way. "
    if not len(later):
        return now if under_way else ""
    text = f"The next pass is {pass_text(study, passes, later[0], visibility)}. "
    return text + (now if under_way else "")


def pass_text(study: Study, passes: Passes, at: int, visibility: Visibility | None) -> str:
    """Describe pass `at` by its satellite, gateway, peak, and AOS and LOS or visible span."""
    who, where = study.fleet.names[passes.satellite[at]], study.gateway_labels[passes.site[at]]
    times = f"AOS {readable(passes.aos_s[at])}, LOS {iso(passes.los_s[at])[11:19]}"
    if visibility:
        times = f"visible from {readable_span(visibility.from_s[at], visibility.until_s[at])}"
    return (
        f"{shortened(who)} over {shortened(where)}: {times}, "
        f"peak {passes.max_elevation_deg[at]:.0f}°"
    )


def insights(
    study: Study, passes: Passes, totals: Totals, change: PassChange | None
) -> list[Insight]:
    labels = study.gateway_labels
    found = _change_insights(labels, change) if change else []
    if not len(passes):
        text = "Try a longer window, a lower mask or minimum peak, or gateways nearer the tracks."
        return [*found, Insight(title="No passes", text=text, tone="caution")]

    if idle := [labels[site] for site in np.flatnonzero(totals.passes == 0)]:
        text = f"No pass at {listed(idle)} in this window."
        found.append(Insight(title=counted(len(idle), "idle gateway"), text=text, tone="caution"))
    unseen = np.flatnonzero(np.bincount(passes.satellite, minlength=len(study.fleet)) == 0)
    if len(unseen):
        text = f"No pass of {listed([study.fleet.names[index] for index in unseen])}."
        title = f"{counted(len(unseen), 'satellite')} never seen"
        found.append(Insight(title=title, text=text, tone="caution"))
    if len(labels) > 1:
        best = int(totals.minutes.argmax())
        text = (
            f"{shortened(labels[best])} has the most pass time: {_minutes(totals.minutes[best])} "
            f"in {counted(int(totals.passes[best]), 'pass')}, "
            f"{totals.minutes[best] / totals.minutes.sum():.0%} of the total."
        )
        found.append(Insight(title="Busiest gateway", text=text))
    worst = int(np.where(totals.passes > 0, totals.longest_gap_min, 0).argmax())
    if not totals.longest_gap_min.any():
        text = "Every gateway has a satellite in view throughout the window."
        found.append(Insight(title="No gaps", text=text, tone="good"))
    elif totals.passes[worst] and totals.longest_gap_min[worst] >= _LONG_GAP_MIN:
        hours = figure(totals.longest_gap_min[worst] / 60, 1)
        text = f"{shortened(labels[worst])} goes {hours} hours without a pass."
        found.append(Insight(title="Longest gap", text=text))
    low_deg = study.sites.floor_deg[passes.site] + _LOW_PEAK_MARGIN_DEG
    if (low_share := float((passes.max_elevation_deg < low_deg).mean())) >= 0.25:
        text = (
            f"{low_share:.0%} of the passes peak less than {_LOW_PEAK_MARGIN_DEG}° above the mask. "
            "Set a minimum peak elevation to leave them out."
        )
        found.append(Insight(title="Many low passes", text=text))
    return found


def _change_insights(labels: list[str], change: PassChange) -> list[Insight]:
    """Name the gateways that lose and gain the most pass time against the baseline."""
    found = []
    if change.minutes_lost.any():
        site = int(change.minutes_lost.argmax())
        text = (
            f"{shortened(labels[site])} loses {_minutes(change.minutes_lost[site])}, "
            f"{change.minutes_lost[site] / change.baseline_minutes[site]:.1%} of its baseline: "
            f"{counted(int(change.passes_lost[site]), 'pass')} lost and "
            f"{change.passes_shortened[site]:,.0f} shortened. The network loses "
            f"{change.minutes_lost.sum() / change.baseline_minutes.sum():.1%} of its pass time."
        )
        found.append(Insight(title="Largest loss", text=text, tone="caution"))
    if change.minutes_gained.any():
        site = int(change.minutes_gained.argmax())
        text = (
            f"{shortened(labels[site])} gains {counted(int(change.passes_gained[site]), 'pass')} "
            f"and {_minutes(change.minutes_gained[site])}."
        )
        found.append(Insight(title="Largest gain", text=text, tone="good"))
    return found


def _satellites_seen(passes: Passes) -> int:
    return int(np.count_nonzero(np.bincount(passes.satellite)))


def _minutes(minutes: Floats | float) -> str:
    total = float(np.sum(minutes))
    return f"{figure(total, 1 if total < 100 else 0)} minutes"
