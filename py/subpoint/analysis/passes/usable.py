"""The passes that a scene can use: those that geometry gives, less its outages."""

import math
from collections.abc import Awaitable, Callable
from functools import partial

import numpy as np

from subpoint.analysis.declaration import Runtime
from subpoint.analysis.study import Study, refuse_past_row_limit
from subpoint.core.constants import Flags, Floats, Indices
from subpoint.core.errors import LimitError
from subpoint.core.intervals import outages, outside_downtime
from subpoint.core.pool import WorkerPool
from subpoint.core.progress import Progress
from subpoint.core.wording import rounded_up
from subpoint.geometry.kept_passes import MOST_PASSES, kept_passes, passes_by_rise, rise_keys
from subpoint.geometry.partial_passes import Parts, parts_as_passes, propagated_look
from subpoint.geometry.pass_columns import Passes
from subpoint.geometry.passes import estimate_pass_count
from subpoint.geometry.sites import Sites
from subpoint.geometry.sky import Sky
from subpoint.motion.elements import ElementSets
from subpoint.motion.fleet import motion_of

_PASSES_IN_A_PART = 100_000
_Clearance = Callable[[Sky, Parts, Floats, Progress], Awaitable[Parts]]


async def usable_passes(study: Study, progress: Progress) -> Passes:
    """Find the study's passes less its outages, in no promised order.

    Their indices are into `study.fleet` and `study.gateways`. A pass that an outage interrupts is
    split, and its parts are flagged as cut.
    """
    passes = await geometric_passes(study, progress.part(0, 0.95))
    return await less_outages(study, passes, progress.part(0.95, 1))


async def less_outages(study: Study, passes: Passes, progress: Progress) -> Passes:
    is_hit, remains = await cut_by_outages(study, passes, progress)
    return Passes.join([passes.take(~is_hit), remains]) if is_hit.any() else passes


async def geometric_passes(
    study: Study, progress: Progress, pool: WorkerPool | None = None
) -> Passes:
    """Return the passes that the gateways' limits and the satellites' allow, outages aside."""
    passes = await passes_in_view(study, progress, pool)
    return await permitted(study, passes, progress.part(1, 1))


async def passes_in_view(
    study: Study, progress: Progress, pool: WorkerPool | None = None
) -> Passes:
    """Return every pass above the masks and horizons.

    A search that would pass the row limit is refused before it starts.
    """
    search = study.motion, study.sites, study.start_s, study.end_s
    await progress.advance(0)
    count = estimate_pass_count(*search)
    refuse_past_row_limit(count, "passes")
    in_parts = None
    if pool and count > MOST_PASSES:
        in_parts = partial(_search_in_parts, study, count, pool)
    return await kept_passes(*search, progress, in_parts)


async def _search_in_parts(
    study: Study, count: float, pool: WorkerPool, sites: Sites, progress: Progress
) -> Passes:
    """Search for about `count` passes in groups of satellites, which a pool can share."""
    groups = min(math.ceil(count / _PASSES_IN_A_PART), len(study.fleet))
    jobs = [(group,) for group in np.array_split(np.arange(len(study.fleet)), groups)]
    parts: list[Passes] = []
    runtime = Runtime(progress.part(0, 0.9), pool=pool)
    await runtime.fold(_search_part, (study.fleet, sites, *study.window_s), jobs, parts.append)
    found = Passes.join(parts)
    parts.clear()
    # Passes that are kept must be as one search leaves them. The caller sorts any others itself.
    if len(found) > MOST_PASSES:
        return found
    # A stable sort merges the parts, each of which is in order already.
    keys = rise_keys(found, study.start_s, len(study.fleet), len(sites))
    return await found.take_in_steps(np.argsort(keys, kind="stable"), progress.part(0.9, 1))


async def _search_part(
    search: tuple[ElementSets, Sites, float, float], satellites: Indices, runtime: Runtime
) -> Passes:
    return await passes_by_rise(motion_of(search[0]), *search[1:], runtime.progress, satellites)


async def permitted(study: Study, passes: Passes, progress: Progress) -> Passes:
    """Return the passes over the gateways that their satellites' constellations are limited to.

    They lose the parts that lie too near the Sun or the geostationary arc for their gateway.
    """
    is_allowed = study.may_use(passes.satellite, passes.site)
    passes = passes if is_allowed.all() else passes.take(is_allowed)
    sun_deg = np.array([gateway.min_sun_angle_deg for gateway in study.gateways])
    arc_deg = np.array([gateway.min_arc_angle_deg for gateway in study.gateways])
    for search, by_site_deg in ((Sky.by_sun_angle, sun_deg), (Sky.clear_of_arc, arc_deg)):
        if by_site_deg.any():
            passes = await _kept_clear(study, passes, search, by_site_deg[passes.site], progress)
    return passes


async def _kept_clear(
    study: Study, passes: Passes, search: _Clearance, limit_deg: Floats, progress: Progress
) -> Passes:
    """Return the passes less the parts that `search` finds within each one's limit."""
    sky = Sky.of(study.motion, study.sites, passes)
    parts = await search(sky, sky.whole(limit_deg > 0), limit_deg, progress)
    is_whole = (parts.start_s == passes.aos_s[parts.row]) & (parts.end_s == passes.los_s[parts.row])
    is_kept = limit_deg == 0
    is_kept[parts.row[is_whole]] = True
    shortened = parts.take(~is_whole)
    look = propagated_look(study.motion, study.sites)
    remains = await parts_as_passes(passes, shortened, look, progress, cut=False)
    return Passes.join([passes.take(is_kept), remains])


async def cut_by_outages(study: Study, passes: Passes, progress: Progress) -> tuple[Flags, Passes]:
    """Flag the passes that meet an outage, and return what remains of those."""
    is_hit = np.zeros(len(passes), bool)
    owners = (passes.site, study.gateway_downtime), (passes.satellite, study.satellite_downtime)
    for (start_s, end_s), is_down in outages(*owners):
        is_hit |= is_down & (passes.aos_s < end_s) & (passes.los_s > start_s)
        await progress.advance(0)
    hit = np.flatnonzero(is_hit)
    row, aos_s, los_s = outside_downtime(
        passes.aos_s[hit], passes.los_s[hit], *((owner[hit], down) for owner, down in owners)
    )
    parts, look = Parts(hit[row], aos_s, los_s), propagated_look(study.motion, study.sites)
    return is_hit, await parts_as_passes(passes, parts, look, progress, cut=True)


def refuse_past_pass_limit(study: Study, most: int, what: str) -> None:
    """Raise `LimitError` if the estimated passes exceed `most`. `what` names the analysis."""
    count = estimate_pass_count(study.motion, study.sites, *study.window_s)
    if count > most:
        raise LimitError(
            f"{what} takes at most {most:,} passes, and this has about {rounded_up(count):,.0f}. "
            "Narrow the hours, satellites or gateways."
        )
