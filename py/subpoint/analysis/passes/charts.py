"""Passes as charts that stay small, however many there are."""

import numpy as np

from subpoint.analysis.study import Study
from subpoint.core.constants import Floats, Indices
from subpoint.core.intervals import intersection
from subpoint.core.wording import shortened
from subpoint.geometry.pass_columns import Passes
from subpoint.results.chart import Plot, Series

_MOST_LANES = 30
_MOST_SPANS = 600
_DEEPEST_OVERLAP = 3
_MOST_CELLS = 1_800
_MOST_BINS = 100
_BIN_MINUTES = (1, 2, 5, 10, 15, 20, 30, 60, 120, 180, 360, 720, 1440)


def timeline(study: Study, passes: Passes) -> Plot:
    """Chart each pass while they can be told apart, and otherwise the count in view."""
    counts = np.bincount(passes.site, minlength=len(study.gateways))
    is_down = np.isin(np.arange(len(counts)), list(study.gateway_downtime))
    lanes = np.sort(np.lexsort((-counts, ~is_down))[:_MOST_LANES])
    labels = study.gateway_labels
    outages = [
        (labels[site], *shown_s)
        for site in lanes.tolist()
        for shown_s in intersection(study.gateway_downtime.get(site, ()), [study.window_s])
    ]
    scope = f" ({len(lanes)} of {len(counts):,} gateways)" if len(lanes) < len(counts) else ""
    busiest_s = np.bincount(passes.site, passes.duration_s).max(initial=0)
    if counts[lanes].sum() <= _MOST_SPANS and busiest_s <= _DEEPEST_OVERLAP * 3600 * study.hours:
        rows = np.flatnonzero(np.isin(passes.site, lanes))
        shown = passes.take(rows[np.argsort(passes.site[rows], kind="stable")])
        hints = [
            f"{shortened(study.fleet.names[satellite])}, up to {peak_deg:.0f}°"
            for satellite, peak_deg in zip(shown.satellite, shown.max_elevation_deg, strict=True)
        ]
        return Plot(
            kind="timeline",
            title="Passes by gateway" + scope,
            x=Series.times("Rise", shown.aos_s.round(1)),
            x_end=Series.times("Set", shown.los_s.round(1)),
            y=Series.texts("Gateway", [labels[site] for site in shown.site]),
            label=Series.texts("Satellite", hints),
            outages=outages,
        )

    least_minutes = study.hours * 60 / min(_MOST_BINS, _MOST_CELLS // len(lanes))
    bin_s = 60 * next((size for size in _BIN_MINUTES if size >= least_minutes), least_minutes)
    bins = study.step_count(bin_s)
    edges_s = np.minimum(study.start_s + bin_s * np.arange(bins + 1.0), study.end_s)
    in_view = _mean_in_view(passes, len(counts), edges_s, bin_s)[lanes]
    return Plot(
        kind="heatmap",
        title="Satellites in view by gateway" + scope,
        x=Series.times("From", np.tile(edges_s[:-1], len(lanes)).round(1)),
        x_end=Series.times("To", np.tile(edges_s[1:], len(lanes)).round(1)),
        y=Series.texts("Gateway", [labels[s] for s in lanes.repeat(bins)]),
        color=Series(title="Mean in view", values=(in_view.round(2) + 0.0).ravel().tolist()),
        outages=outages,
    )


def peak_histogram(passes: Passes) -> Plot:
    """Plot the number of passes by peak elevation, in bins of 5°."""
    bins: Indices = np.minimum((passes.max_elevation_deg.round(2) + 10) / 5, 19).astype(np.intp)
    counts = np.bincount(bins, minlength=20)
    lows_deg = (5.0 * np.arange(20) - 10)[bins.min() :]
    return Plot(
        kind="histogram",
        title="Passes by peak elevation",
        x=Series(title="Peak elevation", unit="°", values=lows_deg.tolist()),
        x_end=Series(title="Peak elevation", unit="°", values=(lows_deg + 5).tolist()),
        y=Series(title="Passes", values=counts[bins.min() :].tolist()),
    )


def _mean_in_view(passes: Passes, sites: int, edges_s: Floats, bin_s: float) -> Floats:
    """Return the mean number of satellites in view, as (sites, bins).

    A rise or set counts for the rest of its own bin, and for all of each later one.
    """
    bins, widths_s = len(edges_s) - 1, np.diff(edges_s)
    seconds = np.zeros((sites, bins))
    for sign, time_s in ((1, passes.aos_s), (-1, passes.los_s)):
        column = np.clip(((time_s - edges_s[0]) / bin_s).astype(np.intp), 0, bins - 1)
        cell = passes.site * bins + column
        count = np.bincount(cell, minlength=seconds.size).reshape(seconds.shape)
        rest_s = np.bincount(cell, edges_s[column + 1] - time_s, seconds.size)
        seconds += sign * (rest_s.reshape(seconds.shape) + (count.cumsum(1) - count) * widths_s)
    return seconds / widths_s
