"""Bounds the gain of plans that may book parts of passes, by relaxation.

Dropping a rule can only raise the optimum. Without the rule that a satellite has one contact at a
time, each antenna can be solved alone. Without the antennas' rules, each satellite can.
"""

import math
from bisect import bisect_left, bisect_right
from itertools import pairwise

from subpoint.core.arrays import exact_sum
from subpoint.core.progress import Progress
from subpoint.planning.model.network import Contact
from subpoint.planning.model.options import Options
from subpoint.planning.solvers.partial import GainRate, best_parts


async def bound_with_parts(
    opportunities: Options, gain_rate: GainRate, progress: Progress
) -> tuple[float, dict[int, float]]:
    """Bound the gain of a plan with parts of passes, by two relaxations.

    One is the antennas' gain if satellites never clash. The other is each satellite's gain if
    antennas never do.
    """
    network, by_antennas = opportunities.network, 0.0
    pools = opportunities.grouped(opportunities.pool)
    for done, (pool, rows) in enumerate(pools.items()):
        site, antennas = opportunities.pools[pool]
        offers = [contact for contact, _ in opportunities.contacts(rows)]
        alone = best_parts(offers, gain_rate, network.turnaround_s[site], 0)[1]
        several = len(antennas) > 1
        by_antennas += (
            min(len(antennas) * alone, _in_view(offers, gain_rate, len(antennas)))
            if several
            else alone
        )
        await progress.advance(0.6 * done / len(pools))
    by_satellite = {}
    for satellite, rows in opportunities.grouped(opportunities.satellite).items():
        offers = [contact for contact, _ in opportunities.contacts(rows)]
        by_satellite[satellite] = min(
            _in_view(offers, gain_rate, 1), _within_budgets(opportunities, offers, gain_rate)
        )
        await progress.advance(0.6 + 0.4 * satellite / len(network.profiles))
    return by_antennas, by_satellite


def _in_view(offers: list[Contact], gain_rate: GainRate, at_once: int) -> float:
    """Return the gain of always taking the best few in view, with no time lost between them."""
    events = sorted(
        (time_s, is_start, gain_rate(offer))
        for offer in offers
        for is_start, time_s in enumerate(offer[1::-1])
    )
    rates: list[float] = []
    gained = 0.0
    for (time_s, is_start, rate), (next_s, _, _) in pairwise(events):
        if is_start:
            rates.insert(bisect_right(rates, rate), rate)
        else:
            del rates[bisect_left(rates, rate)]
        gained += (next_s - time_s) * math.fsum(rates[-at_once:])
    return gained


def _within_budgets(opportunities: Options, offers: list[Contact], gain_rate: GainRate) -> float:
    """Bound one satellite's gain by its transmit budgets, or return infinity if a link has none."""
    network = opportunities.network
    if not all(network.links[offer.link].budget_s for offer in offers):
        return float("inf")
    seen: dict[tuple[str, int, int], tuple[int, float]] = {}
    for offer in offers:
        link = network.links[offer.link]
        for orbit, seconds in network.by_orbit(offer.satellite, *offer[:2]):
            had_s, rate = seen.get((link.band, link.budget_s, orbit), (0, 0.0))
            seen[link.band, link.budget_s, orbit] = had_s + seconds, max(rate, gain_rate(offer))
    return exact_sum(min(key[1], seconds) * rate for key, (seconds, rate) in seen.items())
