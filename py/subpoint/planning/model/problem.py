"""Cuts passes into opportunities, which are the parts that have a link and a free antenna."""

import math
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from subpoint.core.arrays import concatenated, int64s
from subpoint.core.constants import Flags, Indices, Int64s
from subpoint.core.errors import LimitError
from subpoint.core.intervals import FAR, Interval, Spans, merged, without
from subpoint.core.progress import Progress
from subpoint.geometry.pass_columns import Passes
from subpoint.planning.model.limits import within_limits
from subpoint.planning.model.network import Network
from subpoint.planning.model.options import Options, Pool
from subpoint.planning.model.throughput import Stretches, Throughput, rates_along
from subpoint.scene.bookings import AntennaWindow, CommittedContact

_MOST_HOURS_WITH_BUDGETS = 30_000

Span = tuple[int, int]
Calendar = tuple[tuple[int, tuple[Span, ...]], ...]
"""A calendar says when an antenna is free for any satellite (-1), and for each with offers."""


class PassTimes(NamedTuple):
    """Passes, rounded inwards to whole seconds, in order of start, satellite and site."""

    start_s: Int64s
    end_s: Int64s
    satellite: Indices
    site: Indices


@dataclass(frozen=True)
class Problem:
    network: Network
    passes: PassTimes
    is_barred: Flags
    opportunities: Options
    """All opportunities, even those under the shortest contact, which `bookable` leaves out."""
    overruns: int = 0
    """Bookings that overrun their pass by more than the tolerance, and are too near to move."""

    @cached_property
    def bookable(self) -> Options:
        return within_limits(self.bookable_without_limits)

    @cached_property
    def bookable_without_limits(self) -> Options:
        """The options that may be booked, before providers' limits on length and lead time.

        Those that are too short are left out, as are leftovers of passes that a continued plan saw
        whole, unless parts of passes may be booked.
        """
        options = self.opportunities.long_enough()
        if self.network.is_partial or not self.network.continuity.is_continued:
            return options
        return options.take(~_is_a_leftover(self.network, options))

    def only(self, is_kept: Flags) -> "Problem":
        """Return the problem with only the flagged ones of its opportunities."""
        return replace(self, opportunities=self.opportunities.take(is_kept))


async def build_problem(network: Network, found: Passes, progress: Progress) -> Problem:
    """Build the planning problem from the scope's passes, which outages have already cut."""
    start_s, end_s = int64s(np.ceil(found.aos_s)), int64s(np.floor(found.los_s))
    order = np.lexsort((found.site, found.satellite, start_s))
    order = order[(end_s > start_s)[order]]
    passes = PassTimes(start_s[order], end_s[order], found.satellite[order], found.site[order])
    await progress.advance(0.95)
    is_barred = _barred(network, passes)
    if network.downlinks.has_budget.any():
        network.throughput = await _throughput(network, passes, progress)
    return Problem(
        network, passes, is_barred, await _opportunities(network, passes, is_barred, progress)
    )


async def _throughput(network: Network, passes: PassTimes, progress: Progress) -> Throughput:
    """Work out the rates along every pass of each link that has a budget."""
    downlinks, parts = network.downlinks, []
    hours = math.ceil((passes.end_s - passes.start_s).sum() / 3600)
    if hours > _MOST_HOURS_WITH_BUDGETS:
        raise LimitError(
            f"A plan with link budgets takes at most {_MOST_HOURS_WITH_BUDGETS:,} hours of passes, "
            f"and this has {hours:,}. Narrow the hours, satellites or gateways."
        )
    kind = downlinks.kind[passes.satellite]
    for site, gateway in enumerate(network.scope.gateways):
        here = np.flatnonzero(passes.site == site)
        for fleet_kind in np.unique(kind[here]).tolist():
            own = here[kind[here] == fleet_kind]
            satellite = passes.satellite[own]
            span_s = passes.start_s[own] * 1.0, passes.end_s[own] * 1.0
            for link in downlinks.at(fleet_kind, site):
                if downlinks.has_budget[link]:
                    found = rates_along(
                        network.scope, gateway, network.links[link], satellite, *span_s
                    )
                    rows = network.throughput_row(link, satellite[found.row])
                    parts.append(found._replace(row=rows))
        await progress.advance(0.95)
    return Throughput(network.start_s, Stretches.joined(parts))


def _while_links_close(options: Options) -> Options:
    """Cut the options to the times at which their links close.

    A committed contact that overruns its link by no more than the tolerance stays covered.
    """
    network = options.network
    closed, links_of = network.throughput.closed_s(), defaultdict(list)
    for number, link in enumerate(network.links):
        links_of[link.gateway, link.band].append(number)
    index_of = network.scope.fleet.index_of
    booked = [
        (network.throughput_row(link, index_of[c.satellite_id]), c.start_s, c.end_s)
        for c in network.scope.scene.committed.booked
        for link in (links_of[c.gateway, c.band] if c.satellite_id in index_of else ())
    ]
    spans = Spans.of(*int64s(booked).reshape(-1, 3).T)
    rows, within = spans.intersection(closed)
    overrun_s = np.maximum(within.start - spans.start[rows], spans.end[rows] - within.end)
    covered = spans.take(rows[overrun_s <= network.tolerance_s])
    closed = Spans(*concatenated([closed, covered])).union()

    has_budget = network.downlinks.has_budget[options.link]
    fixed, own = np.flatnonzero(~has_budget), np.flatnonzero(has_budget)
    groups = network.throughput_row(options.link[own], options.satellite[own])
    rows, parts = Spans.of(groups, options.start_s[own], options.end_s[own]).intersection(closed)
    _, start_s, end_s = parts.unpacked()
    return replace(
        options.take(np.append(fixed, own[rows])),
        start_s=np.append(options.start_s[fixed], start_s),
        end_s=np.append(options.end_s[fixed], end_s),
    )


def _is_a_leftover(network: Network, options: Options) -> Flags:
    """Flag the options that this window's edge or the committed plan's other contacts cut.

    The committed plan saw those passes whole. Booking what is left of them would be a change with
    no news behind it.
    """
    continuity, scope = network.continuity, network.scope
    is_cut = np.zeros(len(options), bool)
    if continuity.origin_s < network.start_s < continuity.committed_until_s:
        is_cut |= options.start_s == network.start_s
    if network.end_s < continuity.committed_until_s:
        is_cut |= options.end_s == network.end_s
    edges = []
    # A provider's confirmation of a committed contact is no news either.
    committed = {contact.contact_id for contact in scope.scene.committed.booked}
    confirmed = [w for w in scope.scene.windows if w.kind == "booked" and w.contact_id in committed]
    for contact in (*network.others_contacts, *confirmed):
        if contact.contact_id in committed:
            if (site := network.site_of.get(contact.gateway)) is not None:
                margin_s = network.turnaround_s[site]
                edges.append((-1 - site, contact.start_s - margin_s, contact.end_s + margin_s))
            if (satellite := scope.fleet.index_of.get(contact.satellite_id or 0)) is not None:
                edges.append((satellite, contact.start_s, contact.end_s))
    owner, from_s, to_s = int64s(edges).reshape(-1, 3).T
    taken = Spans.of(owner + len(network.site_of), from_s, to_s)
    for own in (-1 - options.site, options.satellite):
        spans = Spans.of(own + len(network.site_of), options.start_s, options.end_s)
        is_cut |= np.isin(spans.start, taken.end) | np.isin(spans.end, taken.start)
    return is_cut


def _barred(network: Network, passes: PassTimes) -> Flags:
    """Flag the passes that a bar or a lost contact rules out."""
    sites, index_of = len(network.site_of), network.scope.fleet.index_of
    scene = network.scope.scene
    closed: list[CommittedContact | AntennaWindow] = [
        *(window for window in scene.windows if window.kind == "barred"),
        *(contact for contact in scene.committed.contacts if contact.is_lost),
    ]
    bars = [
        (index_of[span.satellite_id] * sites + network.site_of[span.gateway], *span.span_s)
        for span in closed
        if span.satellite_id in index_of and span.gateway in network.site_of
    ]
    spans = Spans.of(int64s(passes.satellite) * sites + passes.site, passes.start_s, passes.end_s)
    return spans.meets(Spans.of(*int64s(bars).reshape(-1, 3).T))


async def _opportunities(
    network: Network, passes: PassTimes, is_barred: Flags, progress: Progress
) -> Options:
    """Cut the passes into the parts for which each pool of antennas is free and has a link."""
    scope = network.scope
    windows, taken, elsewhere = defaultdict(list), defaultdict(list), defaultdict(list)
    for window in scope.scene.windows:
        windows[window.gateway].append(window)
    for contact in network.others_contacts:
        taken[contact.gateway, contact.antenna].append(contact.span_s)
        if contact.satellite_id in scope.fleet.index_of:
            satellite = scope.fleet.index_of[contact.satellite_id]
            elsewhere[satellite].append(contact.span_s)

    pools: list[Pool] = []
    found = [np.zeros((5, 0), np.int64)]
    downlinks = network.downlinks
    kind = downlinks.kind[passes.satellite]
    for site, gateway in enumerate(scope.gateways):
        alike = defaultdict(list)
        groups = downlinks.antenna_groups[site] if gateway.antennas else []
        for group, antennas in enumerate(groups):
            for n in antennas:
                calendar = _calendar(network, site, n, windows[gateway.id], taken[gateway.id, n])
                alike[calendar, group].append(n)
        here = np.flatnonzero((passes.site == site) & ~is_barred)
        here = here[downlinks.is_allowed[kind[here], site]]
        visible = passes.satellite[here], passes.start_s[here], passes.end_s[here]
        for (calendar, group), antennas in alike.items():
            rows, start_s, end_s = _free_parts(*visible, calendar)
            rows = here[rows]
            for fleet_kind in np.unique(kind[rows]).tolist():
                own = kind[rows] == fleet_kind
                for link in downlinks.by_group[fleet_kind][site][group]:
                    columns = rows[own], start_s[own], end_s[own], len(pools), link
                    found.append(int64s(np.broadcast_arrays(*columns)))
            pools.append(Pool(site, tuple(antennas)))
        await progress.advance(0.95)
    source, start_s, end_s, pool, link = np.concatenate(found, axis=1)
    rows = source.astype(np.intp)
    owners = passes.satellite[rows], pool.astype(np.intp), link.astype(np.intp)
    options = Options(network, pools, start_s, end_s, *owners, rows)
    if downlinks.has_budget.any():
        options = _while_links_close(options)
    if elsewhere:
        options = _while_satellites_are_free(options, elsewhere)
    return options.take(np.lexsort((options.source, options.start_s)))


def _calendar(
    network: Network, site: int, antenna: int, windows: list[AntennaWindow], taken: list[Span]
) -> Calendar:
    """Return the times at which one antenna may be booked, and for which satellites."""
    scope = network.scope
    setup_s, teardown_s = network.setup_s[site], network.teardown_s[site]
    own = [window for window in windows if window.antenna in (None, antenna)]
    down = scope.scene.system.antenna_downtime(scope.gateways[site].id, antenna)
    closed = [*map(_outwards, down)]
    closed += [(w.start_s - teardown_s, w.end_s + setup_s) for w in own if w.kind == "busy"]
    closed += [(a - setup_s - teardown_s, b + setup_s + teardown_s) for a, b in taken]
    closed = merged((a, b) for a, b in closed if a < network.end_s and b > network.start_s)
    own = [w for w in own if w.overlaps(network.start_s - 86_400, network.end_s + 86_400)]
    booked = [window for window in own if window.kind == "booked"]
    offers: dict[int | None, list[Span]] = defaultdict(list)
    for window in own:
        if window.kind in ("offered", "booked"):
            offers[window.satellite_id].append(window.span_s)
    # An open offer must hold the set-up and tear-down too. One to a satellite is all contact time.
    for_any = [(a + setup_s, b - teardown_s) for a, b in merged(offers.pop(None, []))]
    if not any(window.kind == "offered" for window in windows):
        for_any = [(network.start_s, network.end_s)]
    # A booking takes its whole window, even where our own mask makes the contact shorter.
    margin_s = setup_s + teardown_s
    around_bookings = merged(
        (window.start_s - margin_s, window.end_s + margin_s) for window in booked
    )
    free = {-1: without(without(for_any, closed), around_bookings)}
    for number, spans in offers.items():
        if number in scope.fleet.index_of:
            its = [window.span_s for window in booked if window.satellite_id == number]
            usable = [*without(merged(spans), around_bookings), *its]
            free[scope.fleet.index_of[number]] = merged(free[-1] + without(usable, closed))
    return tuple((satellite, tuple(spans)) for satellite, spans in sorted(free.items()))


def _outwards(interval: Interval) -> Span:
    return math.floor(max(interval[0], -FAR)), math.ceil(min(interval[1], FAR))


def _free_parts(
    satellite: Indices, start_s: Int64s, end_s: Int64s, calendar: Calendar
) -> tuple[Indices, Int64s, Int64s]:
    """Return the parts of the intervals that the calendar has free, and the row of each."""
    group = np.where(np.isin(satellite, [satellite for satellite, _ in calendar]), satellite, -1)
    free = int64s([(satellite, *span) for satellite, spans in calendar for span in spans])
    rows, parts = Spans.of(group, start_s, end_s).intersection(Spans.of(*free.reshape(-1, 3).T))
    return rows, *parts.unpacked()[1:]


def _while_satellites_are_free(options: Options, taken: dict[int, list[Span]]) -> Options:
    """Cut the options to the parts that lie outside their satellite's `taken` spans."""
    calendar = tuple(
        (n, tuple(without([(-FAR, FAR)], merged(taken.get(n, ()))))) for n in [-1, *sorted(taken)]
    )
    rows, start_s, end_s = _free_parts(options.satellite, options.start_s, options.end_s, calendar)
    return replace(options.take(rows), start_s=start_s, end_s=end_s)
