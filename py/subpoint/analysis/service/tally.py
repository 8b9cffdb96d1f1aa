"""Service at each point, added up over the steps."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from subpoint.analysis.coverage.target import Target
from subpoint.analysis.declaration import Runtime
from subpoint.analysis.service.audience import Audience, watch
from subpoint.analysis.service.feeders import Feeders, Feeds
from subpoint.core.constants import Flags, Floats, Indices


class _Block(NamedTuple):
    """The service during some steps. `in_view` and `baseline` count steps at each point."""

    served: Flags
    in_view: Indices
    baseline: Indices
    needed: Indices | None = None
    """The gateway on which each place depends at each step, counted from 1."""
    choices: Sequence[tuple[Indices, Indices]] = ()
    """For each step, the pairs of a place and a fed satellite that it sees, lowest first."""


class Tally:
    """Counts of the steps at which each point is served, and of how it is served."""

    def __init__(self, target: Target, gateways: int) -> None:
        points = len(target.points)
        self.target, self.steps = target, 0
        self.served, self.in_view, self.baseline = np.zeros((3, points), np.intp)
        self.longest_outage, self._outage, self.handovers = np.zeros((3, points), np.intp)
        self.needing = np.zeros((len(target.places), gateways + 1), np.intp)
        """These are the steps that each place would lose without each gateway, counted from 1."""
        self.by_step: list[Floats] = []
        self._satellite = np.full(points, -1, np.intp)

    def add(self, block: _Block) -> None:
        """Count the next block of steps. Blocks must come in order, since outages span them."""
        self.steps += len(block.served)
        self.in_view += block.in_view
        self.served += block.served.sum(axis=0)
        self.baseline += block.baseline
        self.by_step.append(block.served @ self.target.weights)
        for now in block.served:
            self._outage += 1
            self._outage[now] = 0
            np.maximum(self.longest_outage, self._outage, out=self.longest_outage)
        if block.needed is not None:
            np.add.at(self.needing, (np.arange(len(self.needing)), block.needed), 1)
        for place, satellite in block.choices:
            self._hand_over(place, satellite)

    def _hand_over(self, place: Indices, satellite: Indices) -> None:
        """Count hand-overs.

        A terminal keeps its satellite while it can, and then takes the highest.
        """
        chosen = np.full(len(self._satellite), -1, np.intp)
        chosen[place] = satellite
        stays = satellite == self._satellite[place]
        chosen[place[stays]] = satellite[stays]
        self.handovers += (chosen != self._satellite) & (chosen >= 0) & (self._satellite >= 0)
        self._satellite = chosen


async def tally_service(
    now: Feeders, before: Feeders | None, target: Target, runtime: Runtime
) -> Tally:
    """Tally service over the window. `before` has the baseline's feeders, if they differ."""
    tally = Tally(target, len(now.study.gateways))
    # Most what-ifs move no satellite, and then one look at the sky does for both.
    if before is None or before.study.motion is now.study.motion:
        await watch(now, target, partial(_served, before), tally.add, runtime)
        return tally
    await watch(now, target, partial(_served, None), tally.add, runtime.part(0, 0.5))
    tally.baseline[:] = 0
    if len(before.study.fleet):
        tally.baseline = (await tally_service(before, None, target, runtime.part(0.5, 1))).served
    return tally


async def _served(before: Feeders | None, audience: Audience, feeds: Feeds) -> _Block:
    """Judge who is served in one block of steps, now and in the baseline if there is one."""
    kinds = [feeds.works, feeds.is_fed]
    if before:
        has_same_sites = before.study.gateways == feeds.feeders.study.gateways
        kinds.append(before.at(audience.steps, feeds.seen if has_same_sites else None).is_fed)
    in_view, served, *others = await audience.sees_any(*kinds)
    block = _Block(served, in_view.sum(axis=0), (others or [served])[0].sum(axis=0))
    if not audience.target.places:
        return block
    seen, count = audience.seen, len(audience.steps)
    rows = np.flatnonzero(feeds.is_fed[seen.position])
    rows = rows[np.lexsort((seen.sine[rows].round(9), seen.position[rows] % count))]
    place, (satellite, step) = seen.site[rows], np.divmod(seen.position[rows], count)
    edges = step.searchsorted(np.arange(count + 1)).tolist()
    return block._replace(
        needed=(await audience.dependence(feeds))[1],
        choices=[(place[first:last], satellite[first:last]) for first, last in pairwise(edges)],
    )
