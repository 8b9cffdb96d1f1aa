"""Keeps a plan within what its providers let a customer book."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from subpoint.core.arrays import exact_sum, int64s, ranges
from subpoint.core.constants import Flags, Floats
from subpoint.core.intervals import FAR
from subpoint.planning.model.network import NEVER_GIVEN_UP, Contact, Network
from subpoint.planning.model.options import Options
from subpoint.scene.billing import account_of


def within_limits(options: Options) -> Options:
    """Cut long options into contacts of the greatest length, and drop those too far ahead."""
    network = options.network
    if all(math.isinf(min(limits.ahead_s, limits.contact_s)) for limits in network.limits):
        return options
    by_site_s = int64s([max(1, min(limits.contact_s, FAR)) for limits in network.limits])
    longest_s = by_site_s[options.site]
    stride_s = longest_s + np.maximum(int64s(network.turnaround_s), 1)[options.site]
    count = (options.end_s - options.start_s - 1) // stride_s + 1
    rows, piece = ranges(np.zeros_like(count), count)
    start_s = options.start_s[rows] + piece * stride_s[rows]
    end_s = np.minimum(options.end_s[rows], start_s + longest_s[rows])
    pieces = replace(options.take(rows), start_s=start_s, end_s=end_s).long_enough()
    ahead_s = np.array([limits.ahead_s for limits in network.limits])[pieces.site]
    pieces = pieces.take(pieces.end_s <= network.told_s + ahead_s)
    return pieces.take(np.lexsort((pieces.source, pieces.start_s)))


def past_quotas(
    network: Network, contacts: Sequence[Contact], rank: Callable[[Contact], float]
) -> list[Contact]:
    """Return the contacts for which their providers' quotas have no room.

    Contacts that cannot move stay first, then prior ones, and then those of the lowest `rank`.
    """
    if not any(limits.has_quota for limits in network.limits):
        return []
    scope = network.scope
    accounts = {gateway.id: account_of(gateway) for gateway in scope.scene.gateways}
    count, booked_s = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    for other in network.others_contacts:
        if other.end_s > network.told_s and other.gateway in accounts:
            count[accounts[other.gateway]] += 1
            booked_s[accounts[other.gateway]] += other.end_s - other.start_s
    limited = [
        contact
        for contact in contacts
        if network.limits[contact.site].has_quota and contact.end_s > network.told_s
    ]
    past = []
    limited.sort(key=lambda c: (c.held not in NEVER_GIVEN_UP, not c.id, rank(c), c))
    for contact in limited:
        account, limits = accounts[scope.gateways[contact.site].id], network.limits[contact.site]
        count[account] += 1
        booked_s[account] += contact.end_s - contact.start_s
        has_room = count[account] <= limits.contacts and booked_s[account] <= limits.booked_s
        if not has_room and contact.held not in NEVER_GIVEN_UP:
            past.append(contact)
    return past


def most_within_quotas(options: Options, gains: Floats, is_full: Flags) -> float:
    """Return a bound on what the full sites can gain, from their quotas alone.

    No plan gains more than the best options that the count allows, or than all of the minutes at
    the best rate. Clashes are ignored, which only loosens the bound.
    """
    network, total = options.network, 0.0
    accounts = [account_of(gateway) for gateway in network.scope.gateways]
    for account in {accounts[site] for site in np.flatnonzero(is_full).tolist()}:
        sites = [site for site, site_account in enumerate(accounts) if site_account == account]
        rows = np.flatnonzero(np.isin(options.site, sites))
        # The antennas of one site that differ offer the same span more than once.
        spans = np.stack([options.source[rows], options.start_s[rows], options.end_s[rows]])
        _, distinct = np.unique(spans, axis=1, return_inverse=True)
        best = np.zeros(len(rows))
        np.maximum.at(best, distinct.ravel(), gains[rows])
        count = int(min(len(best), max(network.limits[site].contacts for site in sites)))
        rate = float((gains[rows] / options.columns.seconds[rows]).max(initial=0))
        by_time = rate * max(network.limits[site].booked_s for site in sites) if rate else 0
        total += min(exact_sum(np.sort(best)[::-1][:count]), by_time)
    return total
