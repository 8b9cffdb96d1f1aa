"""The latest pass searches, so that another question about the same window repeats none of them."""

from collections.abc import Awaitable, Callable, Hashable
from dataclasses import dataclass, fields, replace

import numpy as np

from subpoint.core.constants import Indices, Int64s
from subpoint.core.progress import Progress
from subpoint.geometry.pass_columns import Passes
from subpoint.geometry.passes import search_passes
from subpoint.geometry.sites import Sites
from subpoint.motion.protocol import Motion, Selection

MOST_PASSES = 1_000_000
"""The most passes that are kept over all searches, which take about 70 MB."""
MOST_SEARCHES = 12


@dataclass(frozen=True, eq=False)
class _KeptSearch:
    motion: Motion
    """The motion that was searched. Fleets with the same orbits share one, so identity tells it."""
    window_s: tuple[float, float]
    sites: list[Hashable]
    passes: Passes


_kept: list[_KeptSearch] = []
"""The kept searches, with the most recently used last."""


def forget_passes() -> None:
    _kept.clear()


async def kept_passes(
    motion: Motion,
    sites: Sites,
    start_s: float,
    end_s: float,
    progress: Progress,
    search_sites: Callable[[Sites, Progress], Awaitable[Passes]] | None = None,
) -> Passes:
    """Return the passes as `search_passes` does, searching only the sites that are not cached.

    `search_sites` may stand in for the search itself. The caller must not change the arrays.
    """
    columns = (sites.lat_deg, sites.lon_deg, sites.height_m, sites.mask_deg)
    wanted: list[Hashable] = list(
        zip(*(column.tolist() for column in columns), sites.horizons, strict=True)
    )
    missing, parts = dict(enumerate(wanted)), []
    for search in [
        search
        for search in reversed(_kept)
        if search.motion is motion and search.window_s == (start_s, end_s)
    ]:
        # Two sites may be alike. A kept one then serves the first, and the other is searched.
        site_of = {key: site for site, key in reversed(missing.items())}
        renumbered = np.array([site_of.pop(key, -1) for key in search.sites], np.intp)
        if (renumbered < 0).all():
            continue
        parts.append(_renumbered(search.passes, renumbered))
        for site in renumbered[renumbered >= 0].tolist():
            del missing[site]
        _kept.append(_kept.pop(_kept.index(search)))
    if missing:
        new = sites.take([*missing])
        if search_sites:
            found = await search_sites(new, progress)
        else:
            found = await passes_by_rise(motion, new, start_s, end_s, progress)
        _keep(_KeptSearch(motion, (start_s, end_s), [*missing.values()], found))
        parts.append(_renumbered(found, np.array([*missing], np.intp)))
    return Passes.join(parts)


async def passes_by_rise(
    motion: Motion,
    sites: Sites,
    start_s: float,
    end_s: float,
    progress: Progress,
    indices: Selection = None,
) -> Passes:
    """Search for passes, and sort them by rise, so that each later table is sorted cheaply."""
    found = await search_passes(motion, sites, start_s, end_s, progress.part(0, 0.85), indices)
    order = np.argsort(rise_keys(found, start_s, len(motion), len(sites)))
    return await found.take_in_steps(order, progress.part(0.85, 1))


def rise_keys(passes: Passes, start_s: float, satellites: int, sites: int) -> Int64s:
    """Return keys that sort passes by their published rise, then by satellite and site."""
    tenths = (np.rint(passes.aos_s * 10) - round(start_s * 10)).astype(np.int64)
    keys: Int64s = (tenths * satellites + passes.satellite) * sites + passes.site
    return keys


def _renumbered(passes: Passes, site_of: Indices) -> Passes:
    """Renumber the passes' sites by `site_of`, and drop the passes of the sites numbered -1."""
    if np.array_equal(site_of, np.arange(len(site_of))):
        return passes
    site = site_of[passes.site]
    return replace(passes, site=site).take(site >= 0)


def _keep(search: _KeptSearch) -> None:
    if len(search.passes) > MOST_PASSES:
        return
    for column in fields(Passes):
        getattr(search.passes, column.name).flags.writeable = False
    _kept.append(search)
    while len(_kept) > MOST_SEARCHES or sum(len(search.passes) for search in _kept) > MOST_PASSES:
        del _kept[0]
