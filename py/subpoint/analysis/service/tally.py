"""Service at each point, added up over the steps."""

from itertools import pairwise

import numpy as np

from subpoint.analysis.coverage.target import Target
from subpoint.analysis.service.audience import Audience
from subpoint.analysis.service.feeders import Feeders, Feeds
from subpoint.core.constants import Flags, Floats, Indices
from subpoint.core.progress import Progress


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

    def add(self, in_view: Flags, served: Flags) -> None:
        self.steps += len(served)
        self.in_view += in_view.sum(axis=0)
        self.served += served.sum(axis=0)
        for now in served:
            self._outage += 1
            self._outage[now] = 0
            np.maximum(self.longest_outage, self._outage, out=self.longest_outage)

    async def follow_places(self, audience: Audience, feeds: Feeds) -> None:
        _, needed = await audience.dependence(feeds)
        np.add.at(self.needing, (np.arange(len(self.needing)), needed), 1)
        seen, count = audience.seen, len(audience.steps)
        rows = np.flatnonzero(feeds.is_fed[seen.position])
        rows = rows[np.lexsort((seen.sine[rows].round(9), seen.position[rows] % count))]
        place, (satellite, step) = seen.site[rows], np.divmod(seen.position[rows], count)
        edges = step.searchsorted(np.arange(count + 1)).tolist()
        for first, last in pairwise(edges):
            self._hand_over(place[first:last], satellite[first:last])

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
    now: Feeders, before: Feeders | None, target: Target, progress: Progress
) -> Tally:
    """Tally service over the window. `before` has the baseline's feeders, if they differ."""
    study, step_s = now.study, now.users.step_s
    tally = Tally(target, len(study.gateways))
    # Most what-ifs move no satellite, and then one look at the sky does for both.
    is_shared = before is not None and before.study.motion is study.motion
    has_same_sites = before is not None and before.study.gateways == study.gateways
    share = 1 if is_shared or before is None else 0.5
    async for audience in Audience.over(study, target, step_s, progress.part(0, share)):
        feeds = now.at(audience.steps)
        kinds = [feeds.works, feeds.is_fed]
        if before and is_shared:
            kinds.append(before.at(audience.steps, feeds.seen if has_same_sites else None).is_fed)
        in_view, served, *others = await audience.sees_any(*kinds)
        tally.add(in_view, served)
        tally.baseline += (others or [served])[0].sum(axis=0)
        tally.by_step.append(served @ target.weights)
        if target.places:
            await tally.follow_places(audience, feeds)
    if before and not is_shared:
        tally.baseline[:] = 0
        if len(before.study.fleet):
            tally.baseline = (
                await tally_service(before, None, target, progress.part(share, 1))
            ).served
    return tally
