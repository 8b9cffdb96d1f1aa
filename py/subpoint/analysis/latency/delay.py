"""`latency`: the round-trip time between places, over time."""

from itertools import combinations, pairwise
from typing import Literal

import numpy as np
from pydantic import Field

from subpoint.analysis.corrections import DRAGLESS_STATES, HORIZON_STEPS, STATED_CROSSLINKS
from subpoint.analysis.declaration import Analysis, Runtime
from subpoint.analysis.latency.crosslinks import Crosslinks
from subpoint.analysis.latency.network import RelayNetwork
from subpoint.analysis.latency.routing import Route
from subpoint.analysis.phrases import minutes_text, percent_text, window_text
from subpoint.analysis.places import PLACE_HINT, Places, find_places, labelled, on_map
from subpoint.analysis.study import Study, Window
from subpoint.core.arguments import argument
from subpoint.core.constants import LIGHT_KM_S, Floats
from subpoint.core.errors import InputError, LimitError
from subpoint.core.times import readable
from subpoint.core.values import (
    GatewayNames,
    Hours,
    Seconds,
)
from subpoint.core.wording import counted, figure, shortened, times_over
from subpoint.geometry.footprint import MEAN_RADIUS_KM
from subpoint.motion.frames import ecef_to_geodetic, teme_to_ecef
from subpoint.results import table
from subpoint.results.chart import Chart, Plot, WorldMap
from subpoint.results.findings import Figure, Findings, Insight
from subpoint.scene.gateway import Gateway, sites_of

FIBRE_INDEX = 1.468
MOST_PLACES = 30
MOST_PATHS = 200_000
MOST_WORK = 200_000_000

_DEFAULT_PLACES = 3
_MOST_LINES = 6
_POINTS_PER_LINE = 800
_THROUGH = {"links": "satellite links", "gateways": "gateways", "both": "links and gateways"}


class LatencyParameters(Window):
    hours: Hours = Field(2, gt=0)
    gateways: GatewayNames | None = argument(None, description="The relays.", otherwise="all")
    places: Places | None = argument(
        None, description=f"Two or more. {PLACE_HINT}", otherwise="some gateways", names="place"
    )
    through: Literal["links", "gateways", "both"] | None = argument(
        None,
        otherwise="as each constellation states",
        description="+Grid links between satellites, or bent pipes.",
        choices={
            "links": "Crosslinks, inter satellite links, isl, laser",
            "gateways": "Gateways, bent pipe",
            "both": "Both",
        },
    )
    step_s: Seconds = argument(
        30, ge=0.001, le=86_400, synonyms="step, every, sample", section="More options"
    )
    max_range_km: float | None = argument(
        None, gt=0, description="Of a link to the ground.", synonyms="range"
    )


def _ends_and_relays(
    study: Study, parameters: LatencyParameters, through: str
) -> tuple[list[Gateway], list[Gateway]]:
    """Return the places between which paths are found, and the gateways that may relay."""
    if (count := len(parameters.places or ())) > MOST_PLACES:
        raise LimitError(f"Latency takes at most {MOST_PLACES} places, not {count:,}. Name fewer.")
    everywhere = labelled(study, study.scene.system.gateways(study.mask_deg))
    places, relays = find_places(study, parameters.places or ()), labelled(study, study.gateways)
    if not places and study.gateway_ids:
        others = [gateway for gateway in everywhere if gateway.id not in study.gateway_ids]
        places = (relays + others[:1] if len(relays) == 1 else relays)[:MOST_PLACES]
        relays = everywhere
    places = places or everywhere[:_DEFAULT_PLACES]
    if len(places) < 2:
        raise InputError(
            "Latency needs two different places. Give gateways' names, or places like "
            "“Manila 14.6 120.98, Dalian 38.91 121.6”."
        )
    return places, [] if through == "links" else relays


async def _latency(study: Study, parameters: LatencyParameters, runtime: Runtime) -> Findings:
    """Find the least round-trip time between each pair of places at each step."""
    study.require_satellites()
    crosslinks = Crosslinks.of(study, parameters.through)
    has_all = len(crosslinks.linked) == len(study.constellations)
    stated = "links" if has_all else "both" if crosslinks.linked else "gateways"
    through = parameters.through or stated
    places, relays = _ends_and_relays(study, parameters, through)
    pairs = list(combinations(range(len(places)), 2))
    steps = study.step_count(parameters.step_s)
    work = steps * len(study.fleet) * (len(pairs) + 1) * (1 + len(relays) / 30)
    if (excess := max(steps * len(pairs) / MOST_PATHS, work / MOST_WORK)) > 1:
        raise LimitError(
            f"{counted(steps * len(pairs), 'path')} through this network is {times_over(excess)} "
            "the limit. Raise step_s, or narrow the hours, places, satellites or gateways."
        )
    links = crosslinks.links
    limits = [group.gateways for group in study.scene.constellations]
    allowed = [[only is None or relay.id in only for relay in relays] for only in limits]
    may_relay = np.array(allowed, bool)[study.constellation_of]
    network = RelayNetwork(study, links, relays, places, parameters.max_range_km, may_relay)
    times_s = study.start_s + parameters.step_s * np.arange(steps)
    routes = await network.routes(pairs, times_s, runtime.progress.part(0, 0.97, "Finding paths"))

    ends = [(places[start], places[end]) for start, end in pairs]
    series = _series_table(network, ends, times_s, routes)
    summary = _pair_table(ends, series, parameters.step_s)
    rtt_ms, hops = series.column("rtt_ms").values, series.column("hops").values
    reached, fibre_ms = ~np.isnan(rtt_ms), summary.column("fibre_rtt_ms").values
    fibre_mean_ms = (fibre_ms.repeat(steps)[reached] if reached.any() else fibre_ms).mean()
    mean_ms, least_ms, most_ms, mean_hops = (
        (rtt_ms[reached].mean(), np.nanmin(rtt_ms), np.nanmax(rtt_ms), hops[reached].mean())
        if reached.any()
        else (None,) * 4
    )
    between = f"{shortened(places[0].name)} and {shortened(places[1].name)}"
    between = between if len(pairs) == 1 else counted(len(places), "place")
    outcome = "there is never a path"
    if mean_ms is not None:
        outcome = (
            f"the round trip averages {figure(mean_ms, 1)} ms, against {figure(fibre_mean_ms, 1)} "
            f"ms in fibre, and there is a path {percent_text(100 * reached.mean())} of the time"
        )
    return Findings(
        headline=f"Between {between} through {_THROUGH[through]} over "
        f"{window_text(study)}, {outcome}.",
        figures=[
            Figure.of("mean_rtt_ms", "Mean round trip", mean_ms, "ms", 2),
            Figure.of("min_rtt_ms", "Shortest", least_ms, "ms", 2),
            Figure.of("max_rtt_ms", "Longest", most_ms, "ms", 2),
            Figure.of("fibre_rtt_ms", "In fibre", fibre_mean_ms, "ms", 2),
            Figure.of("reachable_percent", "Reachable", 100 * reached.mean(), "%", 2),
            Figure.of("mean_hops", "Mean hops", mean_hops, "", 1),
            Figure.of("path_changes", "Path changes", series.column("path_changed").values.sum()),
        ],
        tables=[series, summary],
        charts=[*_curves(ends, series, fibre_ms), _paths_map(network, times_s, routes)],
        insights=[*_insights(ends, summary, through), *crosslinks.insights],
        warnings=study.failure_warnings(),
        details={"links": links.shape[1]},
    )


Ends = list[tuple[Gateway, Gateway]]


def _label(ends: tuple[Gateway, Gateway]) -> str:
    return " to ".join(shortened(end.name, 30) for end in ends)


def _end_columns(ends: Ends, repeats: int) -> list[table.Column]:
    """Return the "From" and "To" columns, with `repeats` consecutive rows for each pair."""
    codes = np.arange(len(ends)).repeat(repeats)
    return [
        table.categories(name, name.title(), codes, [pair[side].name for pair in ends])
        for side, name in enumerate(("from", "to"))
    ]


def _series_table(
    network: RelayNetwork, ends: Ends, times_s: Floats, routes: list[list[Route]]
) -> table.Table:
    """Tabulate each pair's round-trip time, hops and path at each step."""
    flat, names = [route for over_time in routes for route in over_time], network.names
    codes: dict[tuple[int, ...], int] = {}
    path = np.array([codes.setdefault(route.nodes, len(codes)) for route in flat])
    short = {node: shortened(names[node], 40) for node in set().union(*codes)}
    texts = [" > ".join([short[node] for node in nodes[1:-1]]) for nodes in codes]
    rtt_ms = np.array([route.length_km for route in flat]) * 2000 / LIGHT_KM_S
    changed = [
        bool(before.nodes and now.nodes) and before.nodes != now.nodes
        for over_time in routes
        for before, now in pairwise([over_time[0], *over_time])
    ]
    decimals = 3 if (times_s % 1).any() else 0
    columns = [
        table.times("time", "Time", np.tile(times_s, len(ends)), decimals),
        *_end_columns(ends, len(times_s)),
        table.numbers("rtt_ms", "Round trip", rtt_ms, "ms", 4),
        table.numbers(
            "hops", "Hops", [len(r.nodes) - 1 if r.nodes else np.nan for r in flat], "", 0
        ),
        table.flags("reachable", "Reachable", np.isfinite(rtt_ms)),
        table.flags("path_changed", "Path changed", changed),
        table.categories("path", "Through", path, texts),
    ]
    return table.Table("latency", "Over time", columns)


def _pair_table(ends: Ends, series: table.Table, step_s: float) -> table.Table:
    """Sum up each pair's round trips and outages, beside the time in a great-circle fibre."""
    rtt_ms, hops, reached, changed = (
        series.column(name).values.reshape(len(ends), -1)
        for name in ("rtt_ms", "hops", "reachable", "path_changed")
    )
    counts = np.where(reached.any(axis=1), reached.sum(axis=1), np.nan)
    mean_ms = np.rint(np.nan_to_num(rtt_ms) * 1e4).sum(axis=1) / counts / 1e4
    outage_s = [(np.diff(np.flatnonzero(np.r_[1, row, 1])).max() - 1) * step_s for row in reached]
    ups = (sites_of([pair[side] for pair in ends]).axes[2, :3] for side in (0, 1))
    distance_km = MEAN_RADIUS_KM * np.arccos(np.multiply(*ups).sum(axis=0).clip(-1, 1))
    fibre_ms = distance_km * FIBRE_INDEX * 2000 / LIGHT_KM_S
    columns = [
        *_end_columns(ends, 1),
        table.numbers("mean_rtt_ms", "Mean round trip", mean_ms, "ms", 3),
        table.numbers("min_rtt_ms", "Shortest", np.fmin.reduce(rtt_ms, axis=1), "ms", 3),
        table.numbers("max_rtt_ms", "Longest", np.fmax.reduce(rtt_ms, axis=1), "ms", 3),
        table.numbers("fibre_rtt_ms", "In fibre", fibre_ms, "ms", 3),
        table.numbers("distance_km", "Great circle", distance_km, "km", 0),
        table.numbers("reachable_percent", "Reachable", 100 * reached.mean(axis=1), "%", 2),
        table.numbers("longest_outage_s", "Longest without a path", outage_s, "s", 1),
        table.numbers("mean_hops", "Mean hops", np.nansum(hops, axis=1) / counts, "", 1),
        table.integers("path_changes", "Path changes", changed.sum(axis=1)),
    ]
    return table.Table("pairs", "By pair", columns)


def _curves(ends: Ends, series: table.Table, fibre_ms: Floats) -> list[Chart]:
    """Chart the first pairs' round-trip times. A single pair is set beside fibre."""
    rtt_ms, times_s = (series.column(n).values.reshape(len(ends), -1) for n in ("rtt_ms", "time"))
    if np.isnan(rtt_ms).all():
        return []
    every = slice(None, None, rtt_ms.shape[1] // _POINTS_PER_LINE + 1)
    lines = [
        (_label(pair), times_s[0, every], rtt_ms[row, every])
        for row, pair in enumerate(ends[:_MOST_LINES])
    ]
    if len(ends) == 1:
        lines.append(("Great-circle fibre", times_s[0, [0, -1]], fibre_ms[[0, 0]]))
    x, y = (np.concatenate([line[side] for line in lines]) for side in (1, 2))
    scope = f" ({_MOST_LINES} of {len(ends)} pairs)" if len(ends) > _MOST_LINES else ""
    times = table.times("time", "Time", x, 3)
    trips = table.numbers("rtt_ms", "Round trip", y, "ms", 3)
    pairs = table.texts("pair", "Pair", [name for name, own_s, _ in lines for _ in own_s])
    return [Plot.of("line", "Round-trip time" + scope, times, trips, color=pairs)]


def _paths_map(network: RelayNetwork, times_s: Floats, routes: list[list[Route]]) -> WorldMap:
    """Map the routes at the first time at which the most pairs of places have one."""
    step = int(np.sum([[bool(route.nodes) for route in own] for own in routes], axis=0).argmax())
    time_s, ground = times_s[step], [*network.relays, *network.places]
    satellites_km = teme_to_ecef(network.study.motion.positions_teme_km([time_s])[:, 0], time_s)
    nodes_km = np.concatenate([satellites_km, sites_of(ground).ecef_km])
    paths = []
    for nodes in filter(None, (route[step].nodes for route in routes[:45])):
        # A straight link is curved on a flat map, so it gets points along the way.
        legs = [np.linspace(a, b, 6, endpoint=False) for a, b in pairwise(nodes_km[list(nodes)])]
        points = np.array(ecef_to_geodetic(np.vstack([*legs, nodes_km[nodes[-1]]]))).T.round(2)
        paths.append([tuple(point) for point in points.tolist()])
    used = {
        node - len(satellites_km) for over_time in routes for node in over_time[step].nodes[1:-1]
    }
    return WorldMap(
        title=f"{'Paths' if len(routes) > 1 else 'Path'} at {readable(time_s)}",
        paths=paths,
        places=[
            *(on_map(place, "Place") for place in network.places),
            *(on_map(relay, "Relay") for at, relay in enumerate(network.relays) if at in used),
        ],
    )


def _insights(ends: Ends, summary: table.Table, through: str) -> list[Insight]:
    mean_ms, fibre_ms, percent, outage_s = (
        summary.column(name).values
        for name in ("mean_rtt_ms", "fibre_rtt_ms", "reachable_percent", "longest_outage_s")
    )
    found = []
    if percent[worst := int(percent.argmin())] < 100:
        text = (
            f"{_label(ends[worst])} has no path {percent_text(100 - percent[worst])} of the time, "
            f"for up to {minutes_text(outage_s[worst] / 60)}. Those times are in no average."
        )
        if not percent[worst]:
            other = "both" if through != "both" else "more gateways"
            text = f"{_label(ends[worst])} never has a path. Try a lower mask, or through {other}."
        found.append(Insight(title="Unreachable", text=text, tone="caution"))
    if percent.any():
        best = int(np.nanargmin(mean_ms - fibre_ms))
        lead_ms = fibre_ms[best] - mean_ms[best]
        text = (
            f"{_label(ends[best])} is {figure(abs(lead_ms), 1)} ms "
            f"{'quicker' if lead_ms > 0 else 'slower'} than fibre laid along the great circle"
            f"{', and fares best' if len(ends) > 1 else ''}. Real cables run longer, and neither "
            "figure counts processing or queues."
        )
        found.append(
            Insight(title="Against fibre", text=text, tone="good" if lead_ms > 0 else "note")
        )
    return found


LATENCY = Analysis(
    name="latency",
    title="Latency",
    description=(
        "Find the round-trip time between places over time, along the shortest path through the "
        "satellites. Gives hops, reachability and path changes, beside great-circle fibre."
    ),
    synonyms=("latency, round trip, RTT, ping, delay, hop, routing, lag, millisecond"),
    examples=("Round-trip time from Wallops to Singapore",),
    pins={"gateway": "places"},
    parameters=LatencyParameters,
    run=_latency,
    corrections=(
        HORIZON_STEPS,
        "A constellation is relayed only by the gateways that it may use.",
        STATED_CROSSLINKS,
        DRAGLESS_STATES,
    ),
    packages=("rustworkx",),
)
