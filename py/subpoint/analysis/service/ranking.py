"""Gateways by the service that their loss takes, and candidates by the service that they add."""

import math
from functools import partial
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from subpoint.analysis.coverage.target import Target
from subpoint.analysis.declaration import Runtime
from subpoint.analysis.phrases import percent_text, window_text
from subpoint.analysis.planning.charts import bars, site_columns, sites_map
from subpoint.analysis.service.audience import Audience, refuse_past_work_limit, watch
from subpoint.analysis.service.feeders import Feeders, Feeds
from subpoint.analysis.service.parameters import Users
from subpoint.analysis.study import Study
from subpoint.core.constants import Indices, Int64s
from subpoint.core.errors import LimitError
from subpoint.core.wording import counted, listed, times_over
from subpoint.results import table
from subpoint.results.findings import Figure, Findings, Insight

_WORLD_CELL_DEG = 5
_MOST_KEPT_BITS = 2e9
_MOST_SETS = 200
_POINTS = "percentage points"

Bits = NDArray[np.uint8]
"""These bits, as (steps, points / 8), tell whether each point is served."""


class _Dependence(NamedTuple):
    """Counts of steps: those at which each point is served, and at which it needs one gateway."""

    served: Indices
    keys: Int64s
    """Each key is a gateway's index times the number of points, plus a point's."""
    counts: Indices


def _prepared(study: Study, users: Users) -> tuple[Target, Feeders]:
    """Check that service can be judged, and return the users' target and the feeder links."""
    study.require_satellites()
    study.require_gateways()
    target = users.target(study, _WORLD_CELL_DEG)
    refuse_past_work_limit(study, target, users.step_s)
    return target, Feeders(study, users)


def _terms(study: Study, users: Users, target: Target) -> str:
    """Say over what area, window and mask service was judged, for a headline."""
    return (
        f"of {target.name} over {window_text(study)}, with a {users.user_mask_deg:g}° mask "
        "for users"
    )


async def _dependence(audience: Audience, feeds: Feeds) -> _Dependence:
    """Count the steps at which each point is served, and at which it needs each gateway."""
    is_served, needed = await audience.dependence(feeds)
    step, point = np.nonzero(needed)
    keys = (needed[step, point] - 1).astype(np.int64) * len(audience.target.points) + point
    return _Dependence(is_served.sum(axis=0), *np.unique(keys, return_counts=True))


async def gateways_by_service(study: Study, users: Users, runtime: Runtime) -> Findings:
    """Rank the gateways by the service that is lost when each alone is taken away."""
    target, feeders = _prepared(study, users)
    sites, points, steps = len(study.gateways), len(target.points), study.step_count(users.step_s)
    served, keys, counts = np.zeros(points), np.zeros(0, np.int64), np.zeros(0)

    def add(block: _Dependence) -> None:
        nonlocal keys, counts
        served[:] += block.served
        keys, which = np.unique(np.append(keys, block.keys), return_inverse=True)
        counts = np.bincount(which, np.append(counts, block.counts), len(keys)).astype(np.float64)

    await watch(feeders, target, _dependence, add, runtime)
    site, point = (indices.astype(np.intp) for indices in np.divmod(keys, points))

    def by_site(values: NDArray[np.float64] | NDArray[np.bool_]) -> NDArray[np.float64]:
        return np.round(100.0 * np.bincount(site, values * target.weights[point], sites), 9)

    lost = by_site(counts / steps)
    before = 100 * target.mean(served / steps)
    worst_point = np.zeros(sites)
    np.maximum.at(worst_point, site, 100 * counts / steps)
    order = np.argsort(-lost, kind="stable")
    names = [study.gateway_labels[site] for site in order.tolist()]
    columns = [
        table.integers("rank", "Rank", np.arange(sites) + 1),
        table.texts("gateway", "Gateway", names),
        table.numbers("lost_percent", "Service lost", lost[order], "%", 3),
        table.numbers("service_percent", "Service without it", before - lost[order], "%", 3),
        table.numbers("worst_point_percent", "Lost at the worst point", worst_point[order], "%", 2),
        table.numbers(
            "cut_off_percent", "Left with none", by_site(counts == served[point])[order], "%", 3
        ),
    ]
    spare = [name for name, loss in zip(names, lost[order], strict=True) if not loss]
    insights = [
        Insight(title="Each can be lost alone", text=f"Others stand in for {listed(spare)}.")
    ] * bool(spare)
    return Findings(
        headline=f"Losing {names[0]} does most harm: the service {_terms(study, users, target)}, "
        f"falls from {percent_text(before)} to {percent_text(max(before - lost.max(), 0))}."
        if lost.any()
        else f"No single gateway's loss lowers the service "
        f"{_terms(study, users, target)}: {percent_text(before)}.",
        figures=[
            Figure.of("service_percent", "Service", before, "%", 3),
            Figure.of("worst_lost_percent", "Worst loss", lost.max(), "%", 3),
        ],
        tables=[table.Table("gateways", "Gateways by harm", columns)],
        charts=[bars("Service lost", "Gateway", names, _POINTS, {"Lost": lost[order]})],
        insights=[*insights, *feeders.insights()],
        warnings=[*target.warnings, *study.failure_warnings()],
        details={"worst_gateway": names[0], "ranked_by": "service"},
    )


async def _served_through(
    feeders: Feeders, target: Target, candidates: list[int], runtime: Runtime
) -> tuple[Bits, dict[int, Bits]]:
    """Find what is served through the built gateways, and through each candidate alone.

    A set of gateways serves the union of what its members serve.
    """
    study, step_s = feeders.study, feeders.users.step_s
    if (bits := len(candidates) * study.step_count(step_s) * len(target.points)) > _MOST_KEPT_BITS:
        raise LimitError(
            f"That is {times_over(bits / _MOST_KEPT_BITS)} the limit on candidates times "
            "steps times points. Raise step_s or grid_deg, or narrow the hours or the candidates."
        )
    parts: dict[int, list[Bits]] = {site: [] for site in (-1, *candidates)}

    def add(block: list[Bits]) -> None:
        for own, served in zip(parts.values(), block, strict=True):
            own.append(served)

    await watch(feeders, target, partial(_served_by_each, candidates), add, runtime)
    found = {site: np.concatenate(parts.pop(site)) for site in (-1, *candidates)}
    return found.pop(-1), found


async def _served_by_each(candidates: list[int], audience: Audience, feeds: Feeds) -> list[Bits]:
    """Return what the built gateways serve, and then what each candidate adds."""
    is_fed, served = feeds.reaching(~np.isin(feeds.site, candidates)), []
    for site in (-1, *candidates):
        # A satellite that is fed already brings a candidate nothing.
        states = is_fed if site < 0 else feeds.reaching(feeds.site == site) & ~is_fed
        served.append(np.packbits(await audience.sums(states.astype(np.float64)) > 0, axis=1))
    return served


async def candidates_by_service(
    study: Study, users: Users, candidates: list[int], count: int, runtime: Runtime
) -> Findings:
    """Choose up to `count` candidates that add most service: by every set if few, else greedily."""
    target, feeders = _prepared(study, users)
    served, through = await _served_through(
        feeders, target, candidates, runtime.part(0, 0.85, "Trying each site")
    )

    async def percent(bits: Bits) -> float:
        await runtime.progress.advance(0.9)
        used = np.flatnonzero(bits.any(axis=0))
        steps = np.zeros((bits.shape[1], 8))
        steps[used] = np.unpackbits(bits[:, used], axis=1).sum(axis=0).reshape(-1, 8)
        return round(100 * target.mean(steps.ravel()[: len(target.points)] / len(bits)), 9)

    count, before = min(count, len(candidates)), await percent(served)
    alone = {site: await percent(own & ~served) for site, own in through.items()}
    left = {site: gain for site, gain in alone.items() if gain}
    is_exhaustive = math.comb(len(left), min(count, len(left))) <= _MOST_SETS
    if is_exhaustive and len(left) > count:
        sets = {
            sites: await percent(np.bitwise_or.reduce([through[site] for site in sites]) & ~served)
            for sites in combinations(left, count)
        }
        left = {site: left[site] for site in max(sets, key=sets.__getitem__)}
    chosen: dict[int, float] = {}
    while left and len(chosen) < count:
        # A site's gain only falls as others are built, so only the leader needs weighing again.
        site = max(left, key=left.__getitem__)
        if (gain := await percent(through[site] & ~served)) < left[site]:
            left[site] = gain
        elif left.pop(site):
            chosen[site], served = gain, served | through[site]
    names, gains = [study.gateway_labels[site] for site in chosen], np.array([*chosen.values()])
    after = before + float(gains.sum())
    relative_percent = 100 * (after / before - 1) if before else None
    method = (
        "Every set of that size was tried."
        if is_exhaustive
        else "Sites were added one at a time, each the best at its turn. Another set may do better."
    )
    chosen_columns = [
        table.integers("rank", "Rank", np.arange(len(chosen)) + 1),
        *site_columns(study, [*chosen]),
        table.numbers("gain", "Gain", gains, "%", 3),
        table.numbers("total", "Total with it", before + np.cumsum(gains), "%", 3),
    ]
    all_columns = [
        *site_columns(study, candidates),
        table.numbers("gain_alone", "Gain alone", [*alone.values()], "%", 3),
    ]
    return Findings(
        headline=f"Adding {listed(names)} raises the service {_terms(study, users, target)}, from "
        f"{percent_text(before)} to {percent_text(after)}: the best of "
        f"{counted(len(alone), 'candidate')}."
        if chosen
        else f"No candidate raises the service "
        f"{_terms(study, users, target)}: {percent_text(before)}.",
        figures=[
            Figure.of("before", "Without them", before, "%", 3),
            Figure.of("after", "With them", after, "%", 3),
            Figure.of("gain", "Gain", after - before, "%", 3),
            Figure.of("gain_percent", "Relative gain", relative_percent, "%", 1),
        ],
        tables=[
            table.Table("sites", "Sites to add", chosen_columns),
            table.Table("candidates", "All candidates", all_columns).sorted_by(
                "-gain_alone", "site"
            ),
        ],
        charts=[
            sites_map(study, candidates, [*chosen]),
            *([bars("Service added", "Site", names, _POINTS, {"Gain": gains})] if chosen else []),
        ],
        insights=[
            Insight(
                title="How they were chosen",
                text=f"{method} Each gain counts the sites above it as built.",
            ),
            *feeders.insights(),
        ],
        warnings=[*target.warnings, *study.failure_warnings()],
        details={"chosen": [*names], "objective": "service", "objective_unit": "%"},
    )
