"""What the what-ifs do to the passes, searching again only where they change the geometry."""

from dataclasses import dataclass, replace

import numpy as np

from subpoint.analysis.passes.usable import permitted
from subpoint.analysis.study import Study
from subpoint.core.arrays import int64s
from subpoint.core.constants import Flags, Floats, Indices, Int64s
from subpoint.core.intervals import Spans
from subpoint.core.progress import Progress
from subpoint.geometry.pass_columns import Passes
from subpoint.geometry.passes import search_passes


@dataclass(frozen=True)
class PassChange:
    """The change in each gateway's passes from the baseline.

    A lost pass is gone entirely, and the minutes lost also count the shortened ones.
    """

    baseline_passes: Floats
    baseline_minutes: Floats
    passes_lost: Floats
    passes_shortened: Floats
    minutes_lost: Floats
    passes_gained: Floats
    minutes_gained: Floats


def tenths(study: Study, time_s: Floats) -> Int64s:
    """Return times as whole tenths of a second into the window, so that sums are exact."""
    count = time_s * 10
    np.rint(count, out=count)
    count -= round(study.start_s * 10)
    return count.astype(np.int64)


def is_listed(passes: Passes, min_peak_deg: float | None) -> Flags:
    lasts: Flags = np.rint(passes.los_s * 10) > np.rint(passes.aos_s * 10)
    return lasts if min_peak_deg is None else lasts & (passes.max_elevation_deg >= min_peak_deg)


async def change_from_baseline(
    study: Study,
    geometric: Passes,
    is_hit: Flags,
    remains: Passes,
    min_peak_deg: float | None,
    progress: Progress,
) -> PassChange:
    """Compare the study's passes with the baseline's, searching only where the geometry differs.

    `is_hit` and `remains` are what `cut_by_outages` makes of the study's `geometric` passes.
    """
    baseline = study.on(study.scene.baseline)
    # What-ifs only add assets, so each of the baseline's has a place in the study.
    satellite_of = np.searchsorted(study.fleet.ids, baseline.fleet.ids)
    places = {gateway.id: index for index, gateway in enumerate(study.gateways)}
    site_of = np.array([places[gateway.id] for gateway in baseline.gateways], np.intp)
    same_orbit = study.fleet.moves_as(baseline.fleet)
    same_view = study.sites.mask_deg[site_of] == baseline.sites.mask_deg

    is_shared = np.isin(np.arange(len(study.fleet)), satellite_of[same_orbit])[geometric.satellite]
    is_shared &= np.isin(np.arange(len(study.gateways)), site_of[same_view])[geometric.site]
    old = [geometric.take(is_shared & is_hit)]
    again = [(~same_orbit, np.ones(len(site_of), bool)), (same_orbit, ~same_view)]
    for half, (satellites, sites) in enumerate(again):
        if satellites.any() and sites.any():
            found = await search_passes(
                baseline.motion,
                baseline.sites.take(np.flatnonzero(sites)),
                study.start_s,
                study.end_s,
                progress.part(half / 2, (half + 1) / 2),
                np.flatnonzero(satellites),
            )
            site = site_of[sites][found.site]
            found = replace(found, satellite=satellite_of[found.satellite], site=site)
            old.append(await permitted(study, found, progress.part(1, 1)))

    before, after = Passes.join(old), Passes.join([geometric.take(~is_shared & ~is_hit), remains])
    before, after = (passes.take(is_listed(passes, min_peak_deg)) for passes in (before, after))
    await progress.advance(1)
    unchanged = is_shared & ~is_hit & is_listed(geometric, min_peak_deg)
    old_spans, new_spans = _spans(study, before), _spans(study, after)
    old_length, new_length = old_spans.length, new_spans.length
    kept, known = _overlap(old_spans, new_spans), _overlap(new_spans, old_spans)
    length = np.rint(geometric.los_s * 10) - np.rint(geometric.aos_s * 10)

    def by_site(site: Indices, amount: Flags | Int64s | Floats) -> Floats:
        return np.bincount(site, amount, len(study.gateways)).astype(float)

    return PassChange(
        baseline_passes=by_site(geometric.site, unchanged) + by_site(before.site, old_length > 0),
        baseline_minutes=(
            by_site(geometric.site, length * unchanged) + by_site(before.site, old_length)
        )
        / 600,
        passes_lost=by_site(before.site, kept == 0),
        passes_shortened=by_site(before.site, (kept > 0) & (kept < old_length)),
        minutes_lost=by_site(before.site, old_length - kept) / 600,
        passes_gained=by_site(after.site, known == 0),
        minutes_gained=by_site(after.site, new_length - known) / 600,
    )


def _spans(study: Study, passes: Passes) -> Spans:
    """Return the passes as spans in tenths of a second, grouped by satellite and gateway."""
    pair = passes.satellite.astype(np.int64) * len(study.gateways) + passes.site
    return Spans.of(pair, tenths(study, passes.aos_s), tenths(study, passes.los_s))


def _overlap(spans: Spans, others: Spans) -> Int64s:
    """Return how much of each span the others cover. Those must not overlap each other."""
    rows, parts = spans.intersection(Spans(np.sort(others.start), np.sort(others.end)))
    return int64s(np.bincount(rows, parts.length, len(spans.start)))
