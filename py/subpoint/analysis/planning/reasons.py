"""Why each pass that a plan leaves out is left out."""

import numpy as np

from subpoint.analysis.study import satellite_columns
from subpoint.core.arrays import int64s
from subpoint.core.constants import Flags, Indices, Int64s
from subpoint.core.intervals import Spans
from subpoint.planning.model.network import ContactColumns
from subpoint.planning.model.schedule import Schedule
from subpoint.planning.planner import Plan
from subpoint.results import table

_REASONS = (
    "Barred",
    "Its constellation is limited to other gateways",
    "No shared band",
    "Shorter than the shortest contact",
    "No antenna is offered, free and working for long enough",
    "The satellite is talking to another gateway",
    "The antennas are serving other satellites",
    "The antennas are setting up or tearing down",
    "The radio's transmit time for this orbit is spent",
    "Not needed for the objective",
    "Cut by the window's edge or by a committed contact",
    "Inside the provider's notice period",
    "The link does not close for long enough",
    "Further ahead than the provider books",
    "The provider's quota is full",
    "The battery cannot bear it",
)


def unbooked_table(plan: Plan) -> table.Table:
    """Tabulate the passes with no contact, each with the reason and any contact it gave way to."""
    network, passes = plan.problem.network, plan.problem.passes
    study, booked = network.scope, ContactColumns.of(plan.contacts)
    sites = len(study.gateways)
    of_pairs = Spans.of(
        int64s(passes.satellite) * sites + passes.site, passes.start_s, passes.end_s
    )
    booked_pairs = Spans.of(int64s(booked.satellite) * sites + booked.site, *booked[:2])
    is_left = of_pairs.overlaps(booked_pairs) == 0

    downlinks = network.downlinks
    kind = downlinks.kind[passes.satellite]
    options = plan.problem.bookable
    everything = np.arange(len(is_left))
    margin_s = int64s(network.turnaround_s)[passes.site]
    antennas = np.array([gateway.antennas for gateway in study.gateways])[passes.site]
    clash, in_pass = _clashing(booked, booked.site, passes.site, passes.start_s, passes.end_s)
    near_clash, near = _clashing(
        booked, booked.site, passes.site, passes.start_s - margin_s, passes.end_s + margin_s
    )
    own, elsewhere = _clashing(
        booked, booked.satellite, passes.satellite, passes.start_s, passes.end_s
    )
    is_free = _has_free_antenna(plan, is_left & (elsewhere == 0) & (near > 0) & (antennas > 1)) | (
        near == 0
    )
    causes = [
        plan.problem.is_barred,
        ~downlinks.is_allowed[kind, passes.site],
        ~downlinks.has_link[kind, passes.site],
        passes.end_s - passes.start_s < network.min_contact_s,
        ~np.isin(everything, options.source),
        elsewhere > 0,
        ~is_free & (in_pass >= np.minimum(antennas, near)),
        ~is_free,
        _is_past_budget(plan, is_left & (elsewhere == 0) & is_free),
    ]
    reason = np.select(causes, list(range(len(causes))), len(causes))
    usable = np.isin(everything, plan.problem.opportunities.long_enough().source)
    reason[(reason == 4) & usable] = len(causes) + 1
    if downlinks.has_budget.any():
        reason[(reason == 4) & _stays_open(plan)] = len(causes) + 3
    is_too_far = np.isin(everything, plan.problem.bookable_without_limits.source)
    reason[is_too_far & ~np.isin(everything, options.source)] = len(causes) + 4
    reason[(reason == len(causes)) & np.isin(passes.site, plan.full_sites)] = len(causes) + 5
    reason[(reason == len(causes)) & np.isin(passes.satellite, plan.drained)] = len(causes) + 6
    is_frozen = passes.start_s < plan.frozen_until_s[passes.site]
    reason[is_frozen & np.isin(everything, options.source)] = len(causes) + 2
    lost_to = np.select([reason == 5, reason == 6, reason == 7], [own, clash, near_clash], -1)
    rows = np.flatnonzero(is_left)
    ids = [*(contact.id for contact in plan.contacts), ""]
    columns = [
        *satellite_columns(study, passes.satellite[rows]),
        table.categories("gateway", "Gateway", passes.site[rows], study.gateway_labels),
        table.times("aos", "Rise", passes.start_s[rows]),
        table.times("los", "Set", passes.end_s[rows]),
        table.categories("reason", "Reason", reason[rows], _REASONS),
        table.categories("lost_to", "Gave way to", lost_to[rows] % len(ids), ids),
    ]
    return table.Table("unbooked", "Unbooked passes", columns)


def _clashing(
    booked: ContactColumns, booked_group: Indices, group: Indices, start_s: Int64s, end_s: Int64s
) -> tuple[Indices, Indices]:
    """Return, for each span, a contact of its group that overlaps it, and how many do."""
    spans, others = Spans.of(group, start_s, end_s), Spans.of(booked_group, *booked[:2])
    order = np.argsort(others.start, kind="stable")
    ends = others.end[order]
    # Of the contacts that start before a span ends, the one that ends last meets it if any does.
    latest = np.maximum.accumulate(
        np.where(ends == np.maximum.accumulate(ends), np.arange(len(ends)), 0)
    )
    clash = np.append(-1, order[latest])[np.searchsorted(others.start[order], spans.end, "left")]
    return clash, spans.overlaps(others)


def _has_free_antenna(plan: Plan, is_asked: Flags) -> Flags:
    """Flag the passes in `is_asked` that some antenna is free to take, turnaround included."""
    options = plan.problem.bookable
    options = options.take(is_asked[options.source])
    booked, is_free = ContactColumns.of(plan.contacts), np.zeros(len(is_asked), bool)
    for pool, rows in options.grouped(options.pool).items():
        site, antennas = options.pools[pool]
        margin_s = plan.problem.network.turnaround_s[site]
        spans = Spans(options.start_s[rows] - margin_s, options.end_s[rows] + margin_s)
        for antenna in antennas:
            own = (booked.site == site) & (booked.antenna == antenna)
            is_met = spans.overlaps(Spans(booked.start_s[own], booked.end_s[own])) > 0
            is_free[options.source[rows[~is_met]]] = True
    return is_free


def _is_past_budget(plan: Plan, is_asked: Flags) -> Flags:
    """Flag the passes in `is_asked` that have no option within the radio's transmit time left."""
    network = plan.problem.network
    if not network.budget_s.any():
        return np.zeros(len(is_asked), bool)
    options = plan.problem.bookable.within_budgets()
    rows = np.flatnonzero(is_asked[options.source])
    schedule, is_past = Schedule(network, plan.contacts), is_asked.copy()
    fits = [schedule.affordable_end_s(offer) == offer.end_s for offer, _ in options.contacts(rows)]
    is_past[options.source[rows[np.array(fits, bool)]]] = False
    return is_past


def _stays_open(plan: Plan) -> Flags:
    """Flag the passes in which no link closes for as long as the shortest contact."""
    network, passes = plan.problem.network, plan.problem.passes
    closed = network.throughput.closed_s()
    closed = closed.take(closed.length >= network.min_contact_s)
    pair = network.downlinks.kind[passes.satellite] * len(network.site_of) + passes.site
    is_open = np.ones(len(pair), bool)
    for key in np.unique(pair).tolist():
        own = np.flatnonzero(pair == key)
        for link in network.downlinks.at(*divmod(key, len(network.site_of))):
            rows = network.throughput_row(link, passes.satellite[own])
            closes = Spans.of(rows, passes.start_s[own], passes.end_s[own]).overlaps(closed) > 0
            is_open[own] &= ~closes & network.downlinks.has_budget[link]
    return is_open
