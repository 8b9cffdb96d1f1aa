"""What the users at a target's points have in view, step by step."""

from collections.abc import Awaitable, Callable
from functools import cached_property
from typing import TypeVar

import numpy as np

from subpoint.analysis.coverage.sampled import refuse_past_limit, step_blocks
from subpoint.analysis.coverage.target import Target
from subpoint.analysis.declaration import Runtime
from subpoint.analysis.service.feeders import Feeders, Feeds, FleetStates
from subpoint.analysis.study import Study
from subpoint.core.constants import Flags, Floats, Indices
from subpoint.core.errors import LimitError
from subpoint.core.progress import Progress
from subpoint.core.wording import times_over
from subpoint.geometry.runs import counts_in_row, footprints
from subpoint.geometry.sightings import Sightings, sightings

T = TypeVar("T")

MOST_PAIRS = 2e10
MOST_STEPS = 200_000

_STATES_AT_ONCE = 60_000
_POINT_STEPS_AT_ONCE = 1_000_000
# Counts travel side by side in the 53 exact bits of one float.
_BITS = 17


def refuse_past_work_limit(study: Study, target: Target, step_s: float) -> None:
    """Raise `LimitError` if finding service at this step would take too many steps or pairs."""
    if grid := target.points.grid:
        refuse_past_limit(study, target, grid, step_s)
    steps = study.step_count(step_s)
    # Propagating a state costs about as much as trying it against a hundred sites.
    pairs = steps * len(study.fleet) * (100 + len(study.gateways) + len(target.places))
    if (excess := max(pairs / MOST_PAIRS, steps / MOST_STEPS)) > 1:
        raise LimitError(
            f"That is about {times_over(excess)} the limit on the work of finding service. Raise "
            "step_s, or narrow the hours, satellites, gateways or places."
        )


class Audience:
    """The view that a target's users have of the fleet during some steps."""

    def __init__(self, target: Target, steps: FleetStates, progress: Progress) -> None:
        self.target, self.steps, self._progress = target, steps, progress

    @cached_property
    def seen(self) -> Sightings:
        """The sightings from a target that is a list of places."""
        return sightings(self.target.points.sites, self.steps.ecef_km)

    async def sums(self, weights: Floats) -> Floats:
        """Sum the weights of the satellite states that each point sees, as (steps, points)."""
        steps, target, grid = self.steps, self.target, self.target.points.grid
        if not grid:
            cell = self.seen.position % len(steps) * len(target.points) + self.seen.site
            sums = np.bincount(cell, weights[self.seen.position], len(steps) * len(target.points))
            return sums.astype(np.float64).reshape(len(steps), -1)
        used = np.flatnonzero(weights)
        states = steps.teme_km.take(used, axis=1), used % len(steps), steps.times_s
        groups = footprints(*states, target.constraints, grid, weights[used])
        south = min((group.lat_rad[0] - group.reach_rad for group in groups), default=0)
        north = max((group.lat_rad[-1] + group.reach_rad for group in groups), default=0)
        by_row = np.zeros((len(steps), *grid.inside.shape))
        for row in range(*grid.row_geocentric_rad.searchsorted([south, north])):
            by_row[:, row] = counts_in_row(groups, target.constraints, grid, row, len(steps))
            await self._progress.advance(0)
        return by_row.reshape(len(steps), -1) if grid.inside.all() else by_row[:, grid.inside]

    async def sees_any(self, *kinds: Flags) -> list[Flags]:
        """Tell for up to three kinds of state whether one is in view, as (steps, points)."""
        weights = np.sum([kind * 2.0 ** (_BITS * at) for at, kind in enumerate(kinds)], axis=0)
        sums = (await self.sums(weights)).astype(np.int64)
        return [sums & ((1 << _BITS) - 1 << _BITS * at) != 0 for at in range(len(kinds))]

    async def dependence(self, feeds: Feeds) -> tuple[Flags, Indices]:
        """Tell, as (steps, points), whether each is served, and the gateway that it depends on.

        Gateways count from 1. The fed satellites in view all reach one gateway alone just when
        their gateway numbers do not vary.
        """
        is_fed, only = feeds.is_fed, feeds.only_gateway().astype(np.float64)
        totals, count = np.divmod(await self.sums(only * 2.0**_BITS + is_fed), 2.0**_BITS)
        is_sole = count * await self.sums(only * only) == totals * totals
        return count > 0, (is_sole * totals / np.maximum(count, 1)).astype(np.intp)


Look = Callable[[Audience, Feeds], Awaitable[T]]
"""This reduces what users and gateways see in one block of steps. It must survive pickling."""


async def watch(
    feeders: Feeders, target: Target, look: Look[T], take: Callable[[T], object], runtime: Runtime
) -> None:
    """Look at the window block by block, and give what each look finds to `take`, in order."""
    study, grid = feeders.study, target.points.grid
    cells = grid.inside.size if grid else len(target.points) * 30
    at_once = max(1, min(_STATES_AT_ONCE // len(study.fleet), _POINT_STEPS_AT_ONCE // cells))
    blocks = step_blocks(study.step_count(feeders.users.step_s), at_once)
    await runtime.fold(_watch_block, (feeders, target, look), blocks, take)


async def _watch_block(
    shared: tuple[Feeders, Target, Look[T]], block: range, runtime: Runtime
) -> T:
    """Propagate the fleet over one block of steps, and return what `look` makes of it."""
    feeders, target, look = shared
    times_s = feeders.study.start_s + feeders.users.step_s * np.arange(block.start, block.stop)
    steps = FleetStates.of(feeders.study, times_s)
    return await look(Audience(target, steps, runtime.progress), feeders.at(steps))
