"""The assumptions and warnings that every analysis of a plan reports."""

import math
from collections.abc import Iterator

import numpy as np
from pydantic import JsonValue

from subpoint.analysis.link.remarks import budget_warnings, link_insights, weather_text
from subpoint.analysis.study import Study
from subpoint.core.times import readable
from subpoint.core.wording import counted, figure, listed
from subpoint.planning.model.network import Network
from subpoint.planning.planner import Plan
from subpoint.planning.solvers.optimiser import ObjectiveValue
from subpoint.results.findings import Figure, Insight, known_figures
from subpoint.scene.billing import is_own

LOOSE_PERCENT = 25
_WARNINGS_OF_LOCKS = 5
_NAMED = 4


def amount(objective: ObjectiveValue, value: float) -> str:
    return f"{figure(value, 1 if objective.unit else 2)} {objective.unit}".rstrip()


def assumptions(network: Network) -> Iterator[Insight]:
    """Say what the plan's volumes and costs rest on, and which of them are left out."""
    bill, labels = network.bill, network.scope.gateway_labels
    if bill.assumed:
        names = listed(
            [network.scope.scene.gateway_labels[gateway_id] for gateway_id in sorted(bill.assumed)]
        )
        text = f"As this call says, a minute is taken to cost {bill.assumed_per_min:g} at {names}."
        yield Insight(title="An assumed price", text=text)
    own = [
        n for n, g in enumerate(network.scope.gateways) if is_own(g) and g.id not in bill.assumed
    ]
    if own and bill.has_money:
        text = f"These have no provider and no prices: {listed([labels[n] for n in own])}."
        yield Insight(title="Own antennas are free", text=text)
    if not network.downlinks.has_rate.all():
        text = (
            "A contact's volume is left out unless the satellite's radio has a rate. A radio with "
            "a link budget also needs the gateway's antenna, or its pass is booked as seen."
        )
        yield Insight(title="No data volume without a radio", text=text)
    yield from link_insights([link.design for link in network.links if link.design])
    links = (own for kind in network.downlinks.by_group for site in kind for own in site)
    if network.objective != "data_volume" and any(
        own[1:] and network.budget_s[own[0]] for own in links
    ):
        yield Insight(
            title="The faster band first",
            text="Each pass takes the band that moves more data, and the slower one where the "
            "faster has spent its transmit time. The bound is of all plans, so it may be further "
            "off.",
        )
    is_least_cost = network.objective == "least_cost"
    if is_least_cost and not bill.has_money:
        yield Insight(
            title="No prices",
            text="No gateway has a price, so “least cost” books the fewest minutes that meet the "
            "needs. Set providers' terms to minimise the bill instead.",
        )
    elif bill.has_money and not bill.is_known.all():
        unpriced = [labels[site] for site in np.flatnonzero(~bill.is_known).tolist()]
        yield Insight(
            title=f"{counted(len(unpriced), 'gateway')} without prices",
            text=f"Costs leave out {listed(unpriced)}.",
            tone="caution",
        )
    if network.continuity.origin_s < network.start_s:
        yield Insight(
            title="Continues the committed plan",
            text=f"Days, gaps and recorders count from {readable(network.continuity.origin_s)}. "
            "Its earlier contacts are taken as flown, unless they are marked or met an outage.",
        )


def plan_warnings(study: Study, plan: Plan) -> list[str]:
    """Gather a plan's warnings on locks, offered windows, links, limits, batteries and orbits."""
    network, warnings = plan.problem.network, plan.warnings[:_WARNINGS_OF_LOCKS]
    if len(plan.warnings) > len(warnings):
        warnings.append(f"{len(plan.warnings) - len(warnings):,} more are cut or left out.")
    offers = [
        w for w in study.scene.windows if w.kind == "offered" and w.gateway in network.site_of
    ]
    timely = {w.gateway for w in offers if w.overlaps(network.start_s, network.end_s)}
    if closed := sorted(
        {study.scene.gateway_labels[w.gateway] for w in offers if w.gateway not in timely}
    ):
        warnings.append(
            f"No offered window of {listed(closed)} falls in this period, so nothing new is booked "
            "there. Import newer windows, or clear them."
        )
    warnings += budget_warnings(network.links)
    warnings += _of_limits(plan)
    if plan.drained:
        names = listed([study.fleet.names[satellite] for satellite in plan.drained])
        warnings.append(f"The battery cannot bear every contact of {names}, so fewer are booked.")
    return [*warnings, *_links_that_never_close(plan), *_of_notice(plan), *study.failure_warnings()]


def _of_limits(plan: Plan) -> list[str]:
    """Warn of the providers whose quota the plan fills, or whose booking horizon ends within it."""
    network, sentences = plan.problem.network, []
    for site, (gateway, limits) in enumerate(
        zip(network.scope.gateways, network.limits, strict=True)
    ):
        name, last_s = gateway.provider or gateway.name, network.told_s + limits.ahead_s
        if site in plan.full_sites:
            amounts = (limits.contacts, "contacts"), (limits.booked_s / 60, "minutes")
            quota = " and ".join(f"{most:,.0f} {noun}" for most, noun in amounts if most < math.inf)
            sentences.append(
                f"{name} books at most {quota} at once, and the plan has filled that. "
                "If your quota is higher, set it in the provider's terms."
            )
        elif last_s < network.end_s:
            sentences.append(f"{name} takes no booking past {readable(last_s)}.")
    return [*dict.fromkeys(sentences)][:_NAMED]


def _links_that_never_close(plan: Plan) -> Iterator[str]:
    """Warn of the links that never close, at gateways that do have passes."""
    network = plan.problem.network
    closing = set((network.throughput.closed_s().unpacked()[0] // len(network.profiles)).tolist())
    seen = {
        network.scope.gateways[site].id for site in np.unique(plan.problem.passes.site).tolist()
    }
    labels = network.scope.scene.gateway_labels
    never = {
        f"{link.band} at {labels[link.gateway]}": None
        for number, link in enumerate(network.links)
        if link.gateway in seen and number not in closing
    }
    if never:
        yield f"These links do not close in any pass: {listed([*never])}. A link budget shows why."


def _of_notice(plan: Plan) -> Iterator[str]:
    """Warn of the notice periods that freeze the plan, and of overruns too near to be moved."""
    network = plan.problem.network
    names: dict[int, dict[str, None]] = {}
    for gateway, until_s in zip(network.scope.gateways, plan.frozen_until_s.tolist(), strict=True):
        if until_s > network.start_s:
            names.setdefault(until_s, {})[gateway.provider or gateway.name] = None
    if names:
        periods = [f"at {listed([*names[s]])} before {readable(s)}" for s in sorted(names)]
        yield f"Notice periods: nothing is booked or moved {'; nor '.join(periods[:_NAMED])}" + (
            "; and so on." if periods[_NAMED:] else "."
        )
    if plan.problem.overruns:
        yield (
            f"Too near to move, and so kept and counted in full: "
            f"{counted(plan.problem.overruns, 'contact')} whose pass has moved by more than the "
            "tolerance."
        )


def money(*figures: tuple[str, str, float]) -> tuple[list[Figure], dict[str, JsonValue]]:
    """Make figures from keys, labels and amounts, and empty entries for unknown amounts."""
    return known_figures(*((key, label, x, "", 2) for key, label, x in figures))


def volumes(
    network: Network, *figures: tuple[str, str, float]
) -> tuple[list[Figure], dict[str, JsonValue]]:
    """Make figures of gigabytes, as `money` does of amounts."""
    where = "" if network.downlinks.has_rate.all() else ", where known"
    return known_figures(*((key, label + where, x, "GB", 1) for key, label, x in figures))


def sky_of(network: Network) -> str:
    """Return the words with which a headline about data names the weather, if any."""
    weather = weather_text(network.scope.scene, network.links)
    return weather and f" {weather}"


def loose_bound(objective: ObjectiveValue) -> str:
    """Return a sentence if the gap says more about the bound than about the plan."""
    if objective.gap_percent < LOOSE_PERCENT:
        return ""
    return (
        " That bound is too loose to tell how good this plan is: the best plan lies somewhere "
        "between the two, and may be this one."
    )
