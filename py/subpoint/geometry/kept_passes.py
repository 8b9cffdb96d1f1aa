"""The latest pass searches, so that another question about the same time repeats none of them."""

from collections.abc import Awaitable, Callable, Hashable, Mapping
from dataclasses import dataclass, fields, replace

import numpy as np

from subpoint.core.constants import Indices, Int64s
from subpoint.core.intervals import Interval
from subpoint.core.progress import Progress
from subpoint.geometry.overlapping_passes import can_reuse, passes_from_overlap
from subpoint.geometry.pass_columns import Passes
from subpoint.geometry.passes import search_passes
from subpoint.geometry.sites import Sites
from subpoint.motion.protocol import Motion, Selection

MOST_PASSES = 1_000_000
"""The most passes that are kept over all searches, which take about 70 MB."""
MOST_SEARCHES = 12
FEWEST_PASSES_TO_REUSE = 20_000
"""Below this many, a new search is as quick as one of the ends of an overlapping window."""


@dataclass(frozen=True, eq=False)
class _KeptSearch:
    motion: Motion
    """The motion that was searched. Fleets with the same orbits share one, so identity tells it."""
    window_s: Interval
    sites: list[Hashable]
    passes: Passes

    def places_among(self, wanted: Mapping[int, Hashable]) -> Indices:
        """Return the number that each of its sites has among the wanted ones, or else -1."""
        # Two sites may be alike. A kept one then serves the first, and the other is searched.
        site_of = {key: site for site, key in reversed(list(wanted.items()))}
        return np.array([site_of.pop(key, -1) for key in self.sites], np.intp)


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
    missing, parts = dict(enumerate(_site_keys(sites))), []
    for search in [
        search
        for search in reversed(_kept)
        if search.motion is motion and search.window_s == (start_s, end_s)
    ]:
        renumbered = search.places_among(missing)
        if (renumbered < 0).all():
            continue
        parts.append(_renumbered(search.passes, renumbered))
        for site in renumbered[renumbered >= 0].tolist():
            del missing[site]
        _kept.append(_kept.pop(_kept.index(search)))
    if missing:
        new = sites.take([*missing])
        if known := _overlapping(motion, new, (start_s, end_s)):
            found = await passes_from_overlap(
                motion, new, *known, (start_s, end_s), progress.part(0, 0.85)
            )
            found = await _by_rise(found, start_s, len(motion), len(new), progress.part(0.85, 1))
        elif search_sites:
            found = await search_sites(new, progress)
        else:
            found = await passes_by_rise(motion, new, start_s, end_s, progress)
        _keep(_KeptSearch(motion, (start_s, end_s), [*missing.values()], found))
        parts.append(_renumbered(found, np.array([*missing], np.intp)))
    return Passes.join(parts)


def _site_keys(sites: Sites) -> list[Hashable]:
    columns = (sites.lat_deg, sites.lon_deg, sites.height_m, sites.mask_deg)
    return list(zip(*(column.tolist() for column in columns), sites.horizons, strict=True))


def _overlapping(
    motion: Motion, sites: Sites, window_s: Interval
) -> tuple[Passes, Interval] | None:
    """Return the kept passes over all these sites in a window worth reusing, with that window."""
    for search in reversed(_kept):
        if search.motion is motion and can_reuse(search.window_s, window_s, sites):
            places = search.places_among(dict(enumerate(_site_keys(sites))))
            if (places >= 0).sum() == len(sites) and len(search.passes) >= FEWEST_PASSES_TO_REUSE:
                return _renumbered(search.passes, places), search.window_s
    return None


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
    return await _by_rise(found, start_s, len(motion), len(sites), progress.part(0.85, 1))


async def _by_rise(
    passes: Passes, start_s: float, satellites: int, sites: int, progress: Progress
) -> Passes:
    """Return the passes sorted by their time of rise."""
    order = np.argsort(rise_keys(passes, start_s, satellites, sites))
    return await passes.take_in_steps(order, progress)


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
    """Keep a search read-only unless it is too large, and evict the least recently used to fit."""
    if len(search.passes) > MOST_PASSES:
        return
    for column in fields(Passes):
        getattr(search.passes, column.name).flags.writeable = False
    _kept.append(search)
    while len(_kept) > MOST_SEARCHES or sum(len(search.passes) for search in _kept) > MOST_PASSES:
        del _kept[0]
