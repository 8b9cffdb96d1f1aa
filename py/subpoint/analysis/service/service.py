"""`service`: the share of places and time with a way to a gateway, and what the what-ifs take."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from pydantic import JsonValue

from subpoint.analysis.corrections import DRAGLESS_STATES, STATED_CROSSLINKS, STATED_LINKS
from subpoint.analysis.coverage.charts import by_latitude, latitude_curve, point_charts
from subpoint.analysis.coverage.target import RegionText, Target, places_argument, region_argument
from subpoint.analysis.declaration import Analysis, Runtime
from subpoint.analysis.link.remarks import budget_warnings
from subpoint.analysis.own_outage import OwnOutage
from subpoint.analysis.phrases import fleet_text, minutes_text, percent_text, window_text
from subpoint.analysis.places import Places, find_places
from subpoint.analysis.service.audience import refuse_past_work_limit
from subpoint.analysis.service.capacity import carried_traffic
from subpoint.analysis.service.feeders import Feeders
from subpoint.analysis.service.parameters import Through, Users, mask_of_the_fleet, through_argument
from subpoint.analysis.service.tally import Tally, tally_service
from subpoint.analysis.study import Study, Window
from subpoint.core.arguments import argument
from subpoint.core.constants import Floats
from subpoint.core.errors import InputError
from subpoint.core.values import GatewayNames, MaskDeg
from subpoint.core.wording import figure, listed
from subpoint.formats.remarks import Remarks
from subpoint.formats.sites.demand import read_demand
from subpoint.results import table
from subpoint.results.chart import Chart, Series, line_plot
from subpoint.results.findings import Figure, Findings, Insight
from subpoint.scene.lookup import folded

_WORLD_CELL_DEG = 2
_MOST_CHARTED_STEPS = 1_500
_of_capacity = partial(argument, section="Demand and capacity")


class ServiceParameters(Window, Users, OwnOutage):
    places: Places | None = places_argument()
    region: RegionText | None = region_argument()
    through: Through | None = through_argument()
    mask_deg: MaskDeg | None = argument(
        None, "Gateways' mask", description="Replaces each gateway's own."
    )
    gateways: GatewayNames | None = argument(None, description="Those that serve.", otherwise="all")
    demand: str | None = _of_capacity(
        None,
        description="A table of places: name, lat, lon, and demand_mbps or a weight such as "
        "subscribers.",
        control="file",
    )
    demand_mbps: float | None = _of_capacity(
        None, gt=0, le=1e9, description="Of each place.", synonyms="demand"
    )
    satellite_mbps: float | None = _of_capacity(
        None, "A satellite's capacity", gt=0, le=1e9, otherwise="its own"
    )
    antenna_mbps: float | None = _of_capacity(
        None, "An antenna's capacity", gt=0, le=1e9, otherwise="its own"
    )
    traffic_steps: int = _of_capacity(48, ge=1, le=1000, description="At which traffic is routed.")


@dataclass(frozen=True)
class _Customers:
    target: Target
    demand_mbps: Floats | None
    weights: Floats | None


def _customers(study: Study, p: ServiceParameters) -> _Customers:
    """Return where the users are, with each place's demand and weight if those are given."""
    if not (p.demand and p.demand.strip()):
        target = p.target(study, _WORLD_CELL_DEG)
        if p.demand_mbps and not target.places:
            raise InputError("demand_mbps is for places. Name some, or give a table as demand.")
        return _Customers(
            target, np.full(len(target.places), p.demand_mbps) if p.demand_mbps else None, None
        )
    if p.region:
        raise InputError("Give a table of demand or a region, not both.")
    remarks = Remarks()
    named = {folded(gateway.name): gateway for gateway in find_places(study, p.places or ())}
    rows = read_demand(p.demand, remarks)
    if lost := [row.name for row in rows if not (row.place or folded(row.name) in named)]:
        raise InputError(
            f"demand: {listed(lost)} has no coordinates. Add lat and lon, or name it in places too."
        )
    if extra := named.keys() - {folded(row.name) for row in rows}:
        raise InputError(
            "places: the table of demand has no row for "
            f"{listed([named[n].name for n in sorted(extra)])}."
        )
    places = [row.place or named[folded(row.name)] for row in rows]
    target = replace(p.at(places), warnings=remarks.all_warnings)
    asked = [p.demand_mbps or row.demand_mbps for row in rows], [row.weight for row in rows]
    demand, weights = (None if own[0] is None else np.array(own, np.float64) for own in asked)
    return _Customers(target, demand, demand if weights is None else weights)


async def _service(study: Study, p: ServiceParameters, runtime: Runtime) -> Findings:
    """Find how often users are served, beside the baseline and with any traffic."""
    study.require_satellites()
    study.require_gateways()
    study, customers = study.on(p.applied_to(study.scene)), _customers(study, p)
    target, has_traffic = customers.target, customers.demand_mbps is not None
    refuse_past_work_limit(study, target, p.step_s)
    now = Feeders(study, p)
    before = Feeders(study.on(study.scene.baseline), p) if study.scene.has_what_ifs else None
    share = 0.4 if has_traffic else 0.97
    tally = await tally_service(
        now, before, target, runtime.part(0, share, "Finding who is served")
    )
    served, baseline, in_view = (
        100 * steps / tally.steps for steps in (tally.served, tally.baseline, tally.in_view)
    )
    outage_min = np.minimum(tally.longest_outage * p.step_s / 60, study.hours * 60)
    columns = [
        table.numbers("service_percent", "Service", served, "%", 3),
        table.numbers("baseline_percent", "In the baseline", baseline, "%", 3),
        table.numbers("lost_percent", "Taken by the what-ifs", baseline - served, "%", 3),
        table.numbers("no_gateway_percent", "In view, but no gateway", in_view - served, "%", 3),
        table.numbers("longest_outage_min", "Longest outage", outage_min, "min", 1),
    ]
    figures = [
        Figure.of("service_percent", "Service", target.mean(served), "%", 3),
        Figure.of("baseline_service_percent", "In the baseline", target.mean(baseline), "%", 3),
        Figure.of("coverage_percent", "A satellite in view", target.mean(in_view), "%", 3),
        Figure.of("worst_point_percent", "Worst point", served.min(), "%", 3),
        Figure.of("longest_outage_min", "Longest outage", outage_min.max(), "min", 1),
    ]
    if (weights := customers.weights) is not None and weights.sum():
        key = "weighted_service_percent"
        actual, usual = (np.average(share, weights=weights) for share in (served, baseline))
        figures.append(Figure.of(key, "Weighted service", actual, "%", 3))
        figures.append(Figure.of(f"baseline_{key}", "Weighted, baseline", usual, "%", 3))
    found = Findings(
        headline=_headline(study, p, target, target.mean(served), target.mean(baseline)),
        figures=figures,
        tables=_tables(study, tally, columns),
        charts=list(_charts(study, tally, columns, p.step_s)),
        insights=[*_insights(study, tally, columns, p.step_s), *now.insights()],
        warnings=[
            *target.warnings,
            *(study.what_ifs_outside() if p.gateway else ()),
            *_unsampled(study, p.step_s),
            *budget_warnings(now.downlinks.links),
            *study.failure_warnings(),
        ],
        details=_details(study, target, p),
    )
    if customers.demand_mbps is None:
        return found
    given = p.satellite_mbps, p.antenna_mbps
    routing = runtime.part(share, 1, "Routing traffic")
    traffic = await carried_traffic(
        now, before, target, customers.demand_mbps, given, p.traffic_steps, routing
    )
    return replace(
        found,
        headline=f"{found.headline} {traffic.headline}",
        figures=[*found.figures, *traffic.figures],
        tables=[*found.tables, *traffic.tables],
        charts=[*traffic.charts, *found.charts],
        insights=[*traffic.insights, *found.insights],
        details={**found.details, **traffic.details},
    )


def _details(study: Study, target: Target, p: ServiceParameters) -> dict[str, JsonValue]:
    """Return the result's details, with the users' mask named apart from the gateways'."""
    details = {name: value for name, value in target.details.items() if name != "mask_deg"}
    details["user_mask_deg"] = p.user_mask_deg
    if p.gateway:
        details["what_ifs"] = [study.scene.describe(study.scene.mutations[-1])]
    return details


def _unsampled(study: Study, step_s: float) -> Iterator[str]:
    """Yield a warning for each what-if that is too brief for the step to be sure of."""
    for mutation in study.scene.mutations:
        start_s, end_s = getattr(mutation, "interval", study.window_s)
        if end_s - start_s < 2 * step_s < study.end_s - study.start_s:
            yield (
                "Shorter than two steps, so its effect may be missed: "
                f"{study.scene.describe(mutation)}. Lower step_s."
            )


def _headline(
    study: Study, p: ServiceParameters, target: Target, served: float, baseline: float
) -> str:
    text = (
        f"With {fleet_text(study)} over {window_text(study)} (a {p.user_mask_deg:g}° mask for "
        f"users), {target.name} {'are' if len(target.places) > 1 else 'is'} served "
        f"{percent_text(served)} of the time"
    )
    if not study.scene.has_what_ifs:
        return f"{text}."
    if served == baseline:
        return f"{text}, as in the baseline."
    return f"{text}, against {percent_text(baseline)} in the baseline."


def _tables(study: Study, tally: Tally, columns: list[table.Column]) -> list[table.Table]:
    """Tabulate service by point and by latitude for a grid, or else by place, worst first."""
    target, labels = tally.target, study.gateway_labels
    if grid := target.points.grid:
        points = table.Table("points", "By point", [*target.leading_columns(), *columns])
        return [
            points.sorted_by("-lost_percent", "service_percent", "lat_deg", "lon_deg"),
            by_latitude(grid, columns),
        ]
    needs = [
        ", ".join(
            f"{labels[site]} ({percent_text(100 * own[site] / tally.steps)})"
            for site in np.argsort(-own, kind="stable")[: np.count_nonzero(own)].tolist()
        )
        for own in tally.needing[:, 1:]
    ]
    name, *position = target.leading_columns()
    more = [
        table.integers("handovers", "Hand-overs", tally.handovers),
        table.texts("depends_on", "Depends on", needs),
    ]
    places = table.Table("places", "By place", [name, *columns, *more, *position])
    return [places.sorted_by("-lost_percent", "service_percent", "place")]


def _charts(
    study: Study, tally: Tally, columns: list[table.Column], step_s: float
) -> Iterator[Chart]:
    target, (served, _, lost, unfed, _) = tally.target, columns
    shown = [*[lost] * bool(lost.values.any()), served, *[unfed] * bool(unfed.values.any())]
    yield from (point_charts(target, column)[0] for column in shown)
    by_step = np.concatenate(tally.by_step)
    # The least of each group of steps, so that no dip is lost.
    firsts = np.arange(0, len(by_step), len(by_step) // _MOST_CHARTED_STEPS + 1)
    percent = table.numbers("y", "Served", 100 * np.minimum.reduceat(by_step, firsts), "%", 2)
    x = Series.times("Time", study.start_s + step_s * firsts)
    yield line_plot("Service over time", x, [percent], "Served", legend="")
    if grid := target.points.grid:
        names = ["service_percent", *["baseline_percent"] * study.scene.has_what_ifs]
        yield latitude_curve(
            by_latitude(grid, columns), "Service by latitude", "Time served", *names
        )
    else:
        yield point_charts(target, served)[1]


def _insights(
    study: Study, tally: Tally, columns: list[table.Column], step_s: float
) -> Iterator[Insight]:
    target = tally.target
    (served, baseline, lost, unfed, outage_min) = (column.values for column in columns)
    whole = "the places" if target.places else "the area"
    if lost.max() > 0:
        worst = int(lost.argmax())
        text = (
            f"{target.point_name(worst)} falls from {percent_text(baseline[worst])} to "
            f"{percent_text(served[worst])}, and is out for up to "
            f"{minutes_text(outage_min[worst])}. {percent_text(100 * target.mean(lost > 0))} of "
            f"{whole} loses some service."
        )
        yield Insight(title="Worst hit", text=text, tone="caution")
    if unfed.any():
        text = (
            f"For {percent_text(target.mean(unfed))} of {whole} and time, a satellite is in "
            "view that reaches no gateway."
        )
        yield Insight(title="Coverage without service", text=text)
    text = (
        f"Each step of {figure(step_s, 1 if step_s % 1 else 0)} s is judged at its start. A "
        "working gateway is taken to feed every satellite in its view, whatever its antennas. Give "
        "a demand to count those."
    )
    yield Insight(title="Service is an upper bound", text=text)


SERVICE = Analysis(
    name="service",
    listed_under="coverage",
    title="Service",
    description=(
        "Find the share of places and time in which users reach a gateway through a satellite, and "
        "what an outage takes from them. For a fleet that serves users, this says what is lost."
    ),
    caption="Service to users",
    synonyms=(
        "service, user lose, customer, subscriber, user, served, lose service, service "
        "availability, connectivity, who lose, who affected, user affected, customer lose, offered "
        "traffic, carried traffic, internet access"
    ),
    examples=("What do our customers lose if Troll is down tonight?",),
    pins={},
    parameters=ServiceParameters,
    run=_service,
    defaults=mask_of_the_fleet,
    corrections=(STATED_LINKS, STATED_CROSSLINKS, DRAGLESS_STATES),
)
