"""Makes an imaging plan with its bound: greedy first, then by relaxation and local search."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from subpoint.core.arrays import exact_sum, int64s
from subpoint.core.constants import Flags, Floats, Indices
from subpoint.core.progress import Progress
from subpoint.planning.imaging.candidates import Candidates
from subpoint.planning.imaging.conflicts import undominated
from subpoint.planning.imaging.problem import ImagingProblem
from subpoint.planning.imaging.relaxation import Relaxation
from subpoint.planning.imaging.schedule import ImagingSchedule
from subpoint.planning.imaging.sequences import Sequences
from subpoint.planning.imaging.windows import Obstacle
from subpoint.scene.imaging import CommittedImage

# The work that the bound and the search may each do, in the units of `Sequences.work`.
_BOUND_WORK = 300_000_000
_SEARCH_WORK = 900_000_000
_MOST_BOUND_STEPS = 500
_MOST_SEARCH_STEPS = 2000
_LEAST_STEPS = 40
_MOST_SEARCHES = 3
_NEAR_ENOUGH = 0.997
_MOST_IN_A_BOUND = 500_000
_WEIGHT_UNITS = 1e6


@dataclass(frozen=True, eq=False)
class ImagingPlan:
    problem: ImagingProblem
    chosen: Indices
    """The candidates that are taken, in order of satellite and time."""
    weight: float
    bound: float
    greedy_weight: float
    obstacle: Indices
    """What keeps each target out. It means nothing for a target that is taken."""

    @cached_property
    def turns_deg(self) -> Floats:
        """The slew before each chosen image."""
        owners = self.problem.rule.candidates.satellite[self.chosen]
        sequences = np.split(self.chosen, np.flatnonzero(np.diff(owners)) + 1)
        return np.concatenate([self.problem.rule.pointing.turns_deg(own) for own in sequences])

    def images(self) -> list[CommittedImage]:
        """Return the chosen candidates as images that can be committed."""
        request, rule = self.problem.request, self.problem.rule
        taken, targets = rule.candidates.take(self.chosen), request.targets
        columns = (
            request.scope.fleet.ids[taken.satellite],
            taken.target,
            *(times_s.round(3) for times_s in self.problem.resources.times_s(self.chosen)),
            rule.agility.slew_s(taken.satellite, self.turns_deg),
        )
        return [
            CommittedImage(
                satellite_id=satellite_id,
                target=targets.name[target],
                lat_deg=targets.lat_deg[target],
                lon_deg=targets.lon_deg[target],
                start_s=start_s,
                end_s=end_s,
                slew_s=slew_s,
            )
            for satellite_id, target, start_s, end_s, slew_s in zip(
                *(column.tolist() for column in columns), strict=True
            )
        ]


async def make_imaging_plan(problem: ImagingProblem, progress: Progress) -> ImagingPlan:
    """Plan the most weight. Committed images stay, unless a target gains by moving them."""
    candidates, weights = problem.rule.candidates, problem.weights
    schedule = ImagingSchedule(problem.resources, problem.conflicts, weights)
    await schedule.fill(progress.part(0, 0.05, "Planning images"))
    greedy_weight = schedule.weight
    bound = exact_sum(weights[np.unique((problem.unthinned or candidates).target)])
    relaxation = None
    if greedy_weight < bound - 1e-6:
        everything = np.ones(len(candidates), bool)
        relaxation = await _relaxation(problem, everything, progress.part(0.05, 0.15))
        part = progress.part(0.15, 0.35, "Bounding the weight")
        bound = min(bound, await _bound(problem, relaxation, greedy_weight, part))

    held: list[int] = []
    if len(problem.held):
        schedule.is_held[problem.held] = True
        schedule.replace_by(problem.held.tolist())
        held = schedule.chosen.tolist()
        is_open = (schedule.blockers == 0) & (schedule.image_of[candidates.target] < 0)
        await schedule.fill(progress.part(0.35, 0.35))
        relaxation = None
        # With no news nothing fits beside the committed images, and nothing is searched.
        if len(schedule.chosen) > len(held) and schedule.weight < bound - 1e-6:
            relaxation = await _relaxation(problem, is_open, progress.part(0.35, 0.4))
    if relaxation:
        await _search(schedule, relaxation, held, bound, progress.part(0.4, 0.9, "Planning images"))
    await schedule.bring_forward(progress.part(0.9, 0.93))
    await schedule.improve(progress.part(0.93, 1))
    weight = exact_sum(weights[schedule.image_of >= 0])
    obstacle = _obstacles(problem, schedule)
    return ImagingPlan(
        problem, schedule.chosen, weight, max(bound, weight), greedy_weight, obstacle
    )


def _window_spans_s(problem: ImagingProblem) -> tuple[Floats, Floats]:
    origin_s, windows = problem.resources.origin_s, problem.windows
    return origin_s + windows.start_ms / 1000, origin_s + windows.end_ms / 1000


async def _relaxation(
    problem: ImagingProblem, is_open: Flags, progress: Progress
) -> Relaxation | None:
    """Set up the relaxation over the open candidates that no other dominates, if any."""
    candidates = problem.rule.candidates
    if not is_open.any():
        return None
    is_needed = await undominated(candidates, problem.conflicts, is_open, progress.part(0, 0.5))
    rows = np.flatnonzero(is_needed)
    sequences = await Sequences.with_slews(problem.rule, rows, progress.part(0.5, 1))
    spans_s = _window_spans_s(problem)
    return Relaxation(candidates, rows, sequences, problem.weights, problem.resources, spans_s)


def _steps(work: int, relaxation: Relaxation, most: int) -> int:
    # A small problem settles in few steps.
    return max(_LEAST_STEPS, min(work // relaxation.work, most, 200 + 2 * relaxation.size))


async def _bound(
    problem: ImagingProblem, relaxation: Relaxation | None, known: float, progress: Progress
) -> float:
    """Return a bound over all candidates, which is a whole multiple of what the weights share."""
    units = problem.weights * _WEIGHT_UNITS
    is_whole = bool((abs(units - units.round()) < 1e-3).all())
    shared = int(np.gcd.reduce(int64s(units.round()))) / _WEIGHT_UNITS if is_whole else 0
    enough, bound = known + shared * 0.999, math.inf
    if relaxation:
        steps = _steps(_BOUND_WORK, relaxation, _MOST_BOUND_STEPS)
        bound = await relaxation.bound(steps, enough, progress.part(0, 0.5))
    if every := problem.unthinned:
        bound = await _bound_without_turns(problem, every, enough, progress.part(0.5, 1))
    if shared and bound < math.inf:
        return round(math.floor(bound / shared + 1e-6) * shared, 6)
    return bound


async def _bound_without_turns(
    problem: ImagingProblem, every: Candidates, enough: float, progress: Progress
) -> float:
    """Bound the weight over all candidates, with each slew taken as its settling alone.

    To keep that small, a few neighbouring starts stand as one, which holds only the time that they
    all share. That can only raise the bound.
    """
    settle_ms = int64s(problem.rule.agility.settle_s * 1000)[every.satellite]
    shortest_ms = int((every.end_ms - every.start_ms + settle_ms).min())
    step_ms = round(problem.step_s * 1000)
    slot_ms = step_ms * max(1, min(len(every) // _MOST_IN_A_BOUND + 1, shortest_ms // step_ms))
    keys = int64s(every.window) << 32 | every.start_ms // slot_ms
    _, first, count = np.unique(keys, return_index=True, return_counts=True)
    shared = every.take(first)
    shared = replace(
        shared,
        start_ms=shared.start_ms + (count - 1) * step_ms,
        end_ms=shared.end_ms + settle_ms[first],
    )
    shared, no_arcs = shared.take(shared.in_order()), np.zeros(0, np.intp)
    await progress.advance(0)
    sequences = Sequences(shared.spans, shared.spans.start, no_arcs, no_arcs)
    await progress.advance(0)
    rows, spans_s = np.arange(len(shared)), _window_spans_s(problem)
    loose = Relaxation(shared, rows, sequences, problem.weights, None, spans_s)
    return await loose.bound(_steps(_BOUND_WORK, loose, _MOST_BOUND_STEPS), enough, progress)


async def _search(
    schedule: ImagingSchedule,
    relaxation: Relaxation,
    held: list[int],
    bound: float,
    progress: Progress,
) -> None:
    """Leave in the schedule the best of what it holds and of what the relaxation suggests."""
    best, best_weight = schedule.chosen, schedule.weight
    steps = _steps(_SEARCH_WORK, relaxation, _MOST_SEARCH_STEPS)
    searches = max(1, min(_SEARCH_WORK // (steps * relaxation.work), _MOST_SEARCHES))
    for seed in range(searches):
        if best_weight >= bound * (_NEAR_ENOUGH if seed else 1) - 1e-6:
            break
        part = progress.part(seed / searches, (seed + 1) / searches)
        suggested = await relaxation.settle(steps, seed, part.part(0, 0.8))
        schedule.replace_by([*held, *suggested.tolist()])
        await schedule.improve(part.part(0.8, 1))
        if schedule.weight > best_weight + 1e-9:
            best, best_weight = schedule.chosen, schedule.weight
    schedule.replace_by(best.tolist())


def _obstacles(problem: ImagingProblem, schedule: ImagingSchedule) -> Indices:
    """Name the resource that keeps a target out, where its satellite would have the time."""
    obstacle, candidates = problem.obstacle.copy(), schedule.candidates
    free = np.flatnonzero((schedule.blockers == 0) & (schedule.image_of[candidates.target] < 0))
    for satellite in np.unique(candidates.satellite[free]).tolist():
        own = free[candidates.satellite[free] == satellite]
        start_s, end_s = problem.resources.times_s(own)
        for resource, level in problem.resources.loaded(satellite, schedule.sequence(satellite)):
            # A recorder's room is exact. What it does not explain is the battery's doing.
            is_short = resource.use(end_s - start_s, 0) > level.room(resource.base, start_s, end_s)
            targets = candidates.target[own[is_short | (resource.kind == Obstacle.BATTERY)]]
            obstacle[targets] = resource.kind
    return obstacle
