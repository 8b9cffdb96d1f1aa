"""The gaps between accesses at each point, gathered leg by leg so that memory stays small."""

import math
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from subpoint.analysis.coverage.sampled import MOST_FOLDS, CoverageStatistics
from subpoint.analysis.coverage.target import Target
from subpoint.analysis.declaration import Runtime
from subpoint.analysis.study import Study
from subpoint.core.arrays import concatenated
from subpoint.core.constants import Flags, Floats, Indices, Int64s
from subpoint.core.errors import LimitError
from subpoint.core.intervals import Interval, Spans, milliseconds, outside_downtime
from subpoint.core.progress import Progress
from subpoint.core.wording import rounded_up
from subpoint.geometry.accesses import Accesses, estimate_access_count, find_accesses
from subpoint.geometry.passes import search_passes
from subpoint.motion.fleet import motion_of

MOST_ACCESSES = 20_000_000

_ACCESSES_PER_LEG = 60_000
_SHORTEST_LEG_S = 300
# Following a satellite for this long costs about as much as finding one access.
_SECONDS_PER_ACCESS = 800


class Gaps:
    """The gaps at each point, which are times with too few in view, at the window's edges too."""

    def __init__(self, points: int, window_ms: int) -> None:
        self.window_ms = window_ms
        self.visits, self.count, self._seen_ms = np.zeros((3, points), np.int64)
        self.looks = np.zeros(points, np.int64)
        """Each satellite's access is one look, whereas accesses that overlap are one visit."""
        self._total_ms, self._squares_ms2, self._inner_ms, self._edge_ms = np.zeros((4, points))
        self.first_ms = np.full(points, np.inf)

    def add(self, visits: Spans) -> None:
        """Add visits, which must be in order and later than any that were added before."""
        point, start_ms, end_ms = visits.unpacked()
        if not len(point):
            return
        is_first = np.r_[True, point[1:] != point[:-1]]
        # A gap runs from the point's last visit, which may have been in an earlier leg.
        from_ms = np.where(is_first, self._seen_ms[point], np.roll(end_ms, 1))
        # A visit that touches the one before it is the same visit, cut at a leg's edge.
        is_new = (start_ms > from_ms) | (from_ms == 0)
        self.visits += np.bincount(point[is_new], minlength=len(self.visits))
        np.minimum.at(self.first_ms, point, start_ms.astype(float))
        self._note(point, start_ms - from_ms, from_ms == 0)
        is_last = np.roll(is_first, -1)
        self._seen_ms[point[is_last]] = end_ms[is_last]

    def close(self) -> None:
        everywhere = np.arange(len(self.count))
        self._note(everywhere, self.window_ms - self._seen_ms, everywhere >= 0)

    def _note(self, point: Indices, length_ms: Int64s, at_edge: Flags) -> None:
        """Add these gaps to the count, the sums and the longest gap of their points."""
        gap_ms, points = length_ms.astype(float), len(self.count)
        self.count += np.bincount(point[gap_ms > 0], minlength=points)
        self._total_ms += np.bincount(point, gap_ms, points)
        self._squares_ms2 += np.bincount(point, gap_ms * gap_ms, points)
        np.maximum.at(self._edge_ms, point[at_edge], gap_ms[at_edge])
        np.maximum.at(self._inner_ms, point[~at_edge], gap_ms[~at_edge])

    @property
    def covered(self) -> Floats:
        return 1 - self._total_ms / self.window_ms

    @property
    def mean_min(self) -> Floats:
        return self._total_ms / np.maximum(self.count, 1) / 60_000

    @property
    def longest_min(self) -> Floats:
        return np.maximum(self._inner_ms, self._edge_ms) / 60_000

    @property
    def time_average_min(self) -> Floats:
        # Each gap is weighted by its own length, as a moment that is picked at random would be.
        return self._squares_ms2 / self.window_ms / 60_000

    @property
    def longest_is_at_edge(self) -> Flags:
        return self._edge_ms > self._inner_ms


class _Leg(NamedTuple):
    """What one leg of the window adds: its visits, sums for each point, and time by the count."""

    covered: Spans
    looks: Indices
    any_ms: NDArray[Any]
    access_ms: NDArray[Any]
    fewest: Indices
    most: Indices
    by_count: NDArray[Any]


def effort(study: Study, target: Target) -> float:
    """Estimate the work of the search, as a number of accesses."""
    seconds = study.end_s - study.start_s
    accesses = estimate_access_count(study.motion, target.points, target.constraints, seconds)
    tried = len(target.points) * 2e-3 if target.constraints.sensor else 0
    return accesses + len(study.fleet) * seconds * (1 + tried) / _SECONDS_PER_ACCESS


async def find_gaps(
    study: Study, target: Target, fold: int, runtime: Runtime
) -> tuple[Gaps, CoverageStatistics]:
    """Return each point's gaps and coverage, where it needs `fold` satellites in view at once."""
    accesses, seconds = effort(study, target), study.end_s - study.start_s
    if accesses > MOST_ACCESSES:
        raise LimitError(
            f"That means finding about {rounded_up(accesses / 1e6):,.10g} million accesses, and "
            f"the limit is {MOST_ACCESSES // 10**6} million. Raise grid_deg, or narrow the hours, "
            "satellites or area."
        )
    points, window_ms = len(target.points), max(1, round(seconds * 1000))
    gaps = Gaps(points, window_ms)
    access_ms, any_ms = np.zeros((2, points))
    fewest, most = np.full(points, len(study.fleet), np.intp), np.zeros(points, np.intp)
    by_count = np.zeros(MOST_FOLDS + 1)

    def add(leg: _Leg) -> None:
        gaps.add(leg.covered)
        gaps.looks += leg.looks
        any_ms[:] += leg.any_ms
        access_ms[:] += leg.access_ms
        np.minimum(fewest, leg.fewest, out=fewest)
        np.maximum(most, leg.most, out=most)
        by_count[:] += leg.by_count

    leg_s = max(_SHORTEST_LEG_S, math.ceil(seconds * _ACCESSES_PER_LEG / max(accesses, 1)))
    edges_s = [*np.arange(0, seconds - 1e-3, leg_s).tolist(), seconds]
    await runtime.fold(_search_leg, (study, target, fold), [*pairwise(edges_s)], add)
    gaps.close()
    by_count[0] = target.mean(window_ms - any_ms)
    fewest[any_ms < window_ms] = 0
    return gaps, CoverageStatistics(
        gaps.covered, access_ms / window_ms, fewest, most, by_count / window_ms
    )


async def _search_leg(
    shared: tuple[Study, Target, int], early_s: float, late_s: float, runtime: Runtime
) -> _Leg:
    """Find the accesses between two times, which count from the window's start."""
    study, target, fold = shared
    spans, satellite = await accesses_between(
        study, target, study.start_s + early_s, study.start_s + late_s, runtime.progress
    )
    stretches, depth = spans.depths()
    await runtime.progress.advance(1)
    covered = stretches.take(np.flatnonzero(depth >= fold)).joined()
    is_look = _begin_a_look(spans, satellite, round(early_s * 1000))
    if fold > 1:
        is_look &= spans.meets(covered)
    points, point, count = len(target.points), stretches.unpacked()[0], depth.astype(np.intp)
    length_ms = stretches.length.astype(float)
    fewest, most = np.full(points, len(study.fleet), np.intp), np.zeros(points, np.intp)
    np.minimum.at(fewest, point, count)
    np.maximum.at(most, point, count)
    area_ms = length_ms * target.weights[point]
    return _Leg(
        covered,
        np.bincount(spans.unpacked()[0][is_look], minlength=points),
        np.bincount(point, length_ms, points),
        np.bincount(point, length_ms * count, points),
        fewest,
        most,
        np.bincount(np.minimum(count, MOST_FOLDS), area_ms, MOST_FOLDS + 1),
    )


def _begin_a_look(pieces: Spans, satellite: Indices, leg_start_ms: int) -> Flags:
    """Tell which pieces of accesses do not continue an earlier piece, of this leg or the last."""
    begins: Flags = (pieces.unpacked()[1] > leg_start_ms) | (leg_start_ms == 0)
    # Two sorts are faster than `lexsort`, because a stable sort of small integers is a radix sort.
    order = np.argsort(pieces.start)
    owner = satellite[order].astype(np.min_scalar_type(satellite.max(initial=0)))
    order = order[np.argsort(owner, kind="stable")]
    before, after = order[:-1], order[1:]
    touches = pieces.start[after] <= pieces.end[before]
    begins[after[touches & (satellite[after] == satellite[before])]] = False
    return begins


async def _accesses(study: Study, target: Target, span_s: Interval, progress: Progress) -> Accesses:
    """Find the accesses to the target in a span, with each satellite's own payload."""
    if not target.by_payload[1:]:
        return await find_accesses(
            study.motion, target.points, target.constraints, *span_s, progress
        )
    parts, count = [], len(target.by_payload)
    for done, (satellites, constraints) in enumerate(target.by_payload):
        motion = motion_of(study.fleet.take(satellites))
        part = progress.part(done / count, (done + 1) / count)
        found = await find_accesses(motion, target.points, constraints, *span_s, part)
        parts.append(found._replace(satellite=satellites[found.satellite]))
    return Accesses(*concatenated(parts))


async def accesses_between(
    study: Study, target: Target, start_s: float, end_s: float, progress: Progress
) -> tuple[Spans, Indices]:
    """Return the accesses of each point, less outages and horizons, and each one's satellite."""
    sites = target.points.sites
    accesses = await _accesses(study, target, (start_s, end_s), progress)
    row, *times_s = outside_downtime(
        accesses.start_s,
        accesses.end_s,
        (accesses.satellite, study.satellite_downtime),
        (accesses.point, study.downtime_of(target.places)),
    )
    times_ms = [milliseconds(time_s, study.start_s) for time_s in times_s]
    point, count = accesses.point[row].astype(np.int64), len(study.fleet)
    if not (target.places and sites.horizon_profiles):
        return Spans.of(point, *times_ms), accesses.satellite[row]
    passes = await search_passes(study.motion, sites, start_s, end_s, progress.part(1, 1))
    clear = Spans.of(
        passes.site.astype(np.int64) * count + passes.satellite,
        *(milliseconds(times_s, study.start_s) for times_s in (passes.aos_s, passes.los_s)),
    )
    seen = Spans.of(point * count + accesses.satellite[row], *times_ms)
    pair, *shared_ms = seen.intersection(clear.take(np.argsort(clear.start)))[1].unpacked()
    return Spans.of(pair // count, *shared_ms), pair % count
