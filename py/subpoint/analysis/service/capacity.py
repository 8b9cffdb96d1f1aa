"""Carried against offered traffic over a window, and what limits it."""

from dataclasses import replace

import numpy as np

from subpoint.analysis.coverage.target import Target
from subpoint.analysis.declaration import Runtime
from subpoint.analysis.service.feeders import Feeders, FleetStates
from subpoint.analysis.service.flow import Flow
from subpoint.core.constants import Floats
from subpoint.core.errors import LimitError
from subpoint.core.times import readable
from subpoint.core.wording import figure, listed, shortened
from subpoint.geometry.sightings import sightings
from subpoint.results import table
from subpoint.results.chart import Series, line_plot
from subpoint.results.findings import Figure, Findings, Insight
from subpoint.scene.links import conditions_at

_MOST_USER_LINKS = 60_000
_SITES_TRIED = 8


def flow_at(
    feeders: Feeders,
    target: Target,
    demand_mbps: Floats,
    given_mbps: tuple[float | None, float | None],
    time_s: float,
) -> Flow:
    """Build the flow problem at one time.

    `given_mbps` override the scene's capacities of a satellite and of an antenna.
    """
    study, system = feeders.study, feeders.study.scene.system
    steps = FleetStates.of(study, np.array([time_s]))
    feeds, seen = feeders.at(steps), sightings(target.points.sites, steps.ecef_km)
    is_used = feeds.is_fed[seen.position] & (demand_mbps[seen.site] > 0)
    if is_used.sum() > _MOST_USER_LINKS:
        raise LimitError(
            f"Capacity takes at most {_MOST_USER_LINKS:,} links to places at once, and this has "
            f"{is_used.sum():,}. Merge some places."
        )
    capacities = [
        given_mbps[0] or constellation.capacity_mbps or np.inf
        for constellation in study.scene.constellations
    ]
    antennas, antenna_mbps = np.zeros((2, len(study.gateways)))
    for site, gateway in enumerate(study.gateways):
        antennas[site] = system.working_antennas(gateway, time_s)
        now = next(
            conditions
            for conditions in conditions_at(system, gateway.id)
            if time_s < conditions.interval[1]
        )
        antenna_mbps[site] = (
            given_mbps[1] or gateway.antenna_mbps or np.inf
        ) * now.fixed_rate_share
    return Flow(
        demand_mbps,
        seen.site[is_used],
        seen.position[is_used],
        feeds.spread(np.arange(len(study.fleet))),
        np.array(capacities, np.float64)[study.constellation_of],
        feeds.state,
        feeds.site,
        antennas,
        antenna_mbps,
    )


async def _bottleneck(flow: Flow, carried_mbps: float, labels: list[str], runtime: Runtime) -> str:
    """Name the limit whose lifting alone would carry the most traffic."""
    gains = {"places that reach no gateway": float(flow.demand_mbps.sum()) - flow.reachable_mbps}
    lifted = {
        "the satellites' capacity": replace(flow, satellite_mbps=flow.satellite_mbps + np.inf),
        "the number of antennas": replace(flow, antennas=flow.antennas + np.inf),
        "the antennas' capacity": replace(flow, antenna_mbps=flow.antenna_mbps + np.inf),
    }
    for name, other in lifted.items():
        gains[name] = (await other.carried_mbps(runtime))[0] - carried_mbps
    least_mbps = 1e-4 * float(flow.demand_mbps.sum())
    worst = max(gains, key=lambda name: round(gains[name] / least_mbps))
    if gains[worst] < least_mbps:
        return "the satellites and the gateways together"
    if "antenna" not in worst:
        return worst
    is_useful = np.isin(flow.cluster_of[flow.fed], flow.cluster_of[flow.satellite])
    crowding = np.bincount(flow.site[is_useful], minlength=len(labels)) / np.maximum(
        flow.antennas, 1
    )
    by_site = {}
    for site in np.argsort(-crowding, kind="stable")[:_SITES_TRIED].tolist():
        gain_mbps = (await flow.without_limits_at(site).carried_mbps(runtime))[0] - carried_mbps
        by_site[shortened(labels[site])] = round(gain_mbps / least_mbps)
    return f"{worst} at {max(by_site, key=by_site.__getitem__)}" if any(by_site.values()) else worst


async def carried_traffic(
    feeders: Feeders,
    before: Feeders | None,
    target: Target,
    demand_mbps: Floats,
    given_mbps: tuple[float | None, float | None],
    samples: int,
    runtime: Runtime,
) -> Findings:
    """Find the carried traffic, with a headline to add to the analysis's own."""
    study, step_s = feeders.study, feeders.users.step_s
    count = study.step_count(step_s)
    times_s = study.start_s + step_s * np.unique(np.arange(samples) * count // samples)
    rows, is_exact = [], True
    for done, time_s in enumerate(times_s.tolist()):
        await runtime.progress.advance(0.9 * done / len(times_s))
        flow = flow_at(feeders, target, demand_mbps, given_mbps, time_s)
        carried, exact = baseline = await flow.carried_mbps(runtime)
        if before:
            has_fleet = len(before.study.fleet)
            other = flow_at(before, target, demand_mbps, given_mbps, time_s) if has_fleet else None
            baseline = await other.carried_mbps(runtime) if other else (0.0, True)
        rows.append((flow.reachable_mbps, carried, baseline[0]))
        is_exact &= exact and baseline[1]
    offered_mbps = float(demand_mbps.sum())
    reachable, carried_mbps, baseline_mbps = np.array(rows).T
    columns = [
        table.times("time", "Time", times_s),
        table.numbers("offered_mbps", "Offered", np.full(len(rows), offered_mbps), "Mbit/s", 1),
        table.numbers("reachable_mbps", "Reaches a gateway", reachable, "Mbit/s", 1),
        table.numbers("carried_mbps", "Carried, at most", carried_mbps, "Mbit/s", 1),
        table.numbers("baseline_mbps", "Carried in the baseline", baseline_mbps, "Mbit/s", 1),
    ]
    worst, limit = int(columns[3].values.argmin()), None
    insights = [_upper_bound(feeders, given_mbps, len(rows), is_exact)]
    if carried_mbps[worst] < offered_mbps * (1 - 1e-6):
        flow = flow_at(feeders, target, demand_mbps, given_mbps, times_s[worst])
        limit = await _bottleneck(flow, carried_mbps[worst], study.gateway_labels, runtime)
        text = (
            f"At the worst step, {readable(times_s[worst])}, {figure(carried_mbps[worst])} "
            "Mbit/s are carried."
        )
        insights.insert(0, Insight(title=f"The bottleneck is {limit}", text=text, tone="caution"))
    shown, x = [columns[1], columns[3], *columns[4:] * bool(before)], Series.of(columns[0])
    percent = 100 * carried_mbps.mean() / offered_mbps if offered_mbps else None
    return Findings(
        headline=f"At most {figure(carried_mbps.mean())} of {figure(offered_mbps)} Mbit/s are "
        "carried on average.",
        figures=[
            Figure.of("offered_mbps", "Offered", offered_mbps, "Mbit/s", 1),
            Figure.of("carried_mbps", "Carried, at most", carried_mbps.mean(), "Mbit/s", 1),
            Figure.of("carried_percent", "Of the offered", percent, "%", 2),
        ],
        tables=[table.Table("traffic", "Traffic", columns)],
        charts=[line_plot("Carried against offered traffic", x, shown, "Traffic", "Of")],
        insights=insights,
        details={
            "bottleneck": limit,
            "baseline_carried_mbps": round(float(baseline_mbps.mean()), 1),
        },
    )


def _upper_bound(
    feeders: Feeders, given_mbps: tuple[float | None, float | None], steps: int, is_exact: bool
) -> Insight:
    """List the assumptions that make the carried traffic an upper bound.

    `given_mbps` holds the call's capacities for a satellite and for an antenna, if any.
    """
    study = feeders.study
    parts = [
        f"It is the best routing at each of {steps} steps, in which a place may use every "
        "satellite in view, an antenna feeds one satellite, and nothing is lost to interference or "
        "hand-overs."
    ]
    parts += ["At this size, an antenna may feed parts of several satellites."] * (not is_exact)
    parts += ["Crosslinks have no limit."] * bool(feeders.linked)
    unlimited = [
        constellation.name
        for constellation in study.constellations
        if not (given_mbps[0] or constellation.capacity_mbps)
    ]
    labelled = list(zip(study.gateway_labels, study.gateways, strict=True))
    unlimited += [name for name, gateway in labelled if not (given_mbps[1] or gateway.antenna_mbps)]
    if unlimited:
        parts.append(f"No capacity is stated, and so none limits: {listed(unlimited)}.")
    if single := [name for name, gateway in labelled if gateway.antennas == 1]:
        parts.append(f"With one antenna, which is also the default: {listed(single)}.")
    return Insight(
        title="Carried traffic is an upper bound",
        text=" ".join(parts),
        tone="caution" if unlimited else "note",
    )
