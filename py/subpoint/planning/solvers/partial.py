"""Books parts of passes by block coordinate ascent, with an antenna as the block.

Each antenna in turn takes its best schedule, given the others, by dynamic programming. A change is
kept only if it gains, so the plan is never worse than the one that it started from.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from subpoint.core.arrays import exact_sum
from subpoint.core.progress import Progress
from subpoint.planning.model.network import Contact
from subpoint.planning.model.options import Options
from subpoint.planning.model.schedule import Schedule

GainRate = Callable[[Contact], float]
"""The gain from one second of a contact."""

_SWEEPS = 3
_MANY_OPPORTUNITIES = 60_000


async def improve_antennas(
    schedule: Schedule,
    opportunities: Options,
    gain_rate: GainRate,
    gain: GainRate,
    progress: Progress,
) -> None:
    """Re-plan each antenna in turn with parts of passes, keeping changes that raise the `gain`."""
    network, pools = opportunities.network, opportunities.grouped(opportunities.pool)
    sweeps = _SWEEPS if len(opportunities) <= _MANY_OPPORTUNITIES else 1
    for sweep in range(sweeps):
        is_changed = False
        for done, (pool, rows) in enumerate(pools.items()):
            site, antennas = opportunities.pools[pool]
            offers = sorted(contact for contact, _ in opportunities.contacts(rows))
            for antenna in antennas:
                old = [
                    contact for contact in schedule.on_antenna[site, antenna] if not contact.held
                ]
                schedule.exchange(old, ())
                free = _free_parts(schedule, offers, antenna, gain_rate)
                schedule.exchange((), old)
                await progress.advance((sweep + done / len(pools)) / sweeps)
                margin_s = network.turnaround_s[site]
                new, _ = best_parts(free, gain_rate, margin_s, network.min_contact_s)
                for before, after in _stretches(old, new, margin_s):
                    is_changed |= _exchange(schedule, before, after, gain)
                await progress.advance((sweep + done / len(pools)) / sweeps)
        if not is_changed:
            return


def _free_parts(
    schedule: Schedule, offers: list[Contact], antenna: int, gain_rate: GainRate
) -> list[Contact]:
    """List the free parts of offers in order of start, but none inside an equally good part."""
    free: list[Contact] = []
    cover = (0, 0, 0.0)
    for offer in offers:
        rate = gain_rate(offer)
        if cover[0] <= offer.start_s and offer.end_s <= cover[1] and rate <= cover[2]:
            continue
        for start_s, end_s in schedule.free_parts(offer, antenna):
            free.append(Contact(start_s, end_s, offer.satellite, offer.site, antenna, offer.link))
            if end_s > cover[1] and start_s == offer.start_s:
                cover = start_s, end_s, rate
    return free


def best_parts(
    offers: Sequence[Contact], gain_rate: GainRate, margin_s: int, least_s: int
) -> tuple[list[Contact], float]:
    """Return one antenna's best schedule of parts and its gain, by dynamic programming.

    It is optimal if `least_s` is 0. A hand-over can slide, with linear effect, until one contact
    ends with its pass or the next starts with its own. So only those times are tried.
    """
    offered = _undominated(offers, gain_rate)
    edges = {contact.end_s for contact, _ in offered} | {
        contact.start_s - margin_s for contact, _ in offered
    }
    if len({rate for _, rate in offered}) > 1 and least_s:
        edges |= {contact.start_s + least_s for contact, _ in offered}
    ends_s = sorted(edges)
    starting: dict[int, list[tuple[Contact, float]]] = {}
    for offer, rate in offered:
        starting.setdefault(bisect_left(ends_s, offer.start_s - margin_s), []).append((offer, rate))

    earned = [0.0] * len(ends_s)
    last: list[tuple[Contact, int] | None] = [None] * len(ends_s)
    # For each offer in view: its rate, the best start so far, and what was earned before that.
    in_view: list[tuple[Contact, float, int, float]] = []
    most, next_start = 0.0, 0
    for place, end_s in enumerate(ends_s):
        while next_start < place and ends_s[next_start] + margin_s + least_s <= end_s:
            start_s, before = ends_s[next_start] + margin_s, earned[next_start]
            in_view = [
                (offer, rate, next_start, before - rate * start_s)
                if before - rate * start_s > base + 1e-3
                else (offer, rate, after, base)
                for offer, rate, after, base in in_view
                if offer.end_s >= end_s
            ]
            for offer, rate in starting.get(next_start, ()):
                in_view.append((offer, rate, next_start, before - rate * start_s))
            next_start += 1
        for offer, rate, after, base in in_view:
            if offer.end_s >= end_s and base + rate * end_s > most + 1e-3:
                most, last[place] = base + rate * end_s, (offer, after)
        earned[place] = most

    chosen, place = [], len(ends_s) - 1
    while place >= 0:
        if step := last[place]:
            chosen.append(step[0]._replace(start_s=ends_s[step[1]] + margin_s, end_s=ends_s[place]))
        place = step[1] if step else place - 1
    return _rejoined(chosen[::-1]), most


def _rejoined(contacts: list[Contact]) -> list[Contact]:
    """Join the pieces of one pass that touch, as they may where there is no turnaround."""
    joined: list[Contact] = []
    for contact in contacts:
        if joined and joined[-1].end_s == contact.start_s and joined[-1][2:] == contact[2:]:
            joined[-1] = joined[-1]._replace(end_s=contact.end_s)
        else:
            joined.append(contact)
    return joined


def _undominated(offers: Sequence[Contact], gain_rate: GainRate) -> list[tuple[Contact, float]]:
    """Return the offers with their rates, less those inside an offer of at least that rate."""
    kept = []
    reach_s: dict[float, int] = {}
    for offer in sorted(offers, key=lambda offer: (offer.start_s, -offer.end_s, offer[2:])):
        rate = gain_rate(offer)
        if not any(other >= rate and end_s >= offer.end_s for other, end_s in reach_s.items()):
            reach_s = {other: end_s for other, end_s in reach_s.items() if end_s > offer.start_s}
            reach_s[rate] = offer.end_s
            kept.append((offer, rate))
    return kept


def _stretches(
    old: list[Contact], new: list[Contact], margin_s: int
) -> Iterator[tuple[list[Contact], list[Contact]]]:
    """Cut two schedules where both are idle, so that each stretch can be exchanged alone."""
    stretch: tuple[list[Contact], list[Contact]] = [], []
    busy_until_s = None
    for contact, side in sorted(
        [*((contact, 0) for contact in old), *((contact, 1) for contact in new)]
    ):
        if busy_until_s is not None and contact.start_s >= busy_until_s:
            yield stretch
            stretch = [], []
        stretch[side].append(contact)
        busy_until_s = max(busy_until_s or contact.end_s, contact.end_s + margin_s)
    yield stretch


def _exchange(schedule: Schedule, old: list[Contact], new: list[Contact], gain: GainRate) -> bool:
    """Replace the old contacts with what can be booked of the new if that gains, and say if so."""
    had = exact_sum(map(gain, old))
    if exact_sum(map(gain, new)) <= had:
        return False
    schedule.exchange(old, ())
    booked: list[Contact] = []
    for contact in new:
        affordable = contact._replace(end_s=schedule.affordable_end_s(contact))
        if affordable.end_s - affordable.start_s >= schedule.network.min_contact_s:
            booked += filter(None, [schedule.book(affordable)])
    if exact_sum(map(gain, booked)) > had:
        return True
    schedule.exchange(booked, old)
    return False


async def fill_free_time(
    schedule: Schedule,
    opportunities: Options,
    useful: Callable[[Contact], Contact | None],
    progress: Progress,
) -> None:
    """Lengthen contacts and book what is left. `useful` cuts an offer down to what helps."""
    order = np.argsort(-opportunities.columns.seconds, kind="stable")
    for done, (offer, antennas) in enumerate(opportunities.contacts(order)):
        if done % 200 == 0:
            await progress.advance(done / len(order))
        if offer.antenna:
            continue
        for own in schedule.on_satellite_during(offer):
            if (own.site, own.link) == (offer.site, offer.link) and own.antenna in antennas:
                _lengthen(schedule, own, offer, useful)
        for antenna in antennas:
            for start_s, end_s in schedule.free_parts(offer, antenna):
                part = offer._replace(start_s=start_s, end_s=end_s, antenna=antenna)
                if wanted := _affordable(schedule, part, useful):
                    schedule.book(wanted)


def _affordable(
    schedule: Schedule, part: Contact, useful: Callable[[Contact], Contact | None]
) -> Contact | None:
    """Cut a part to the transmit time left, and return what is useful of it, or else None."""
    part = part._replace(end_s=schedule.affordable_end_s(part))
    return useful(part) if part.end_s - part.start_s >= schedule.network.min_contact_s else None


def _lengthen(
    schedule: Schedule, own: Contact, offer: Contact, useful: Callable[[Contact], Contact | None]
) -> None:
    """Extend a contact that is not held into the free time around it, within its offer."""
    if own.held:
        return
    schedule.remove(own)
    for start_s, end_s in schedule.free_parts(offer, own.antenna):
        if start_s <= own.start_s and own.end_s <= end_s:
            for from_s in (start_s, own.start_s):
                longer = _affordable(schedule, own._replace(start_s=from_s, end_s=end_s), useful)
                if longer and longer.start_s <= own.start_s and longer.end_s >= own.end_s:
                    own = longer
                    break
    schedule.add(own)
