"""What each satellite can send on each day, if it always finds a free antenna."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce

import numpy as np

from subpoint.analysis.study import Study
from subpoint.core.arrays import concatenated, int64s, ranges
from subpoint.core.constants import Floats, Indices
from subpoint.core.intervals import Spans, intersection, milliseconds, outside_downtime
from subpoint.core.progress import Progress
from subpoint.geometry.pass_columns import Passes
from subpoint.planning.model.downlinks import Downlinks
from subpoint.planning.model.throughput import Stretches, rates_along

_DAY_MS = 86_400_000
_PASSES_AT_ONCE = 5_000


@dataclass(frozen=True)
class Daily:
    closed_s: Floats
    """The time with a closed link, as (satellites, days). Overlapping gateways count once."""
    megabits: Floats
    site_s: Floats
    """This is the time in which each site's links close."""


def _by_day(study: Study, spans: Spans, days: int, weights: Floats | float = 1) -> Floats:
    """Sum weighted seconds by satellite and day, from spans that do not overlap."""
    satellite, start_ms, end_ms = spans.unpacked()
    row, day = ranges(
        (start_ms // _DAY_MS).astype(np.intp), (-(-end_ms // _DAY_MS)).astype(np.intp)
    )
    dawn_ms = day.astype(np.int64) * _DAY_MS
    length_ms = np.minimum(end_ms[row], dawn_ms + _DAY_MS) - np.maximum(start_ms[row], dawn_ms)
    cell = satellite[row] * days + day
    weighted = length_ms * np.broadcast_to(weights, len(satellite))[row]
    return np.bincount(cell, weighted, len(study.fleet) * days).reshape(-1, days) / 1000


async def daily_volumes(
    study: Study, downlinks: Downlinks, passes: Passes, days: int, progress: Progress
) -> Daily:
    """Sum each satellite's link time and data by day, over these passes."""
    closed_s, megabits = np.zeros((2, len(study.fleet), days))
    site_s = np.zeros(len(study.gateways))
    # Whole satellites at a time, since their passes compete.
    block = np.cumsum(np.bincount(passes.satellite))[passes.satellite] // _PASSES_AT_ONCE
    blocks = np.unique(block).tolist()
    for done, number in enumerate(blocks):
        some = passes.take(block == number)
        sent, link = _in_best_bands(study, downlinks, some)
        site_s += np.bincount(some.site[sent.row], sent.end_s - sent.start_s, len(site_s))
        edges_ms = (milliseconds(times_s, study.start_s) for times_s in (sent.start_s, sent.end_s))
        rows, spans = _fastest(Spans.of(some.satellite[sent.row], *edges_ms), sent.rate_mbps)
        kept, spans = _within_transmit_time(
            study, downlinks, spans, link[rows], sent.rate_mbps[rows]
        )
        closed_s += _by_day(study, spans, days)
        megabits += _by_day(study, spans, days, sent.rate_mbps[rows][kept])
        await progress.advance((done + 1) / len(blocks))
    return Daily(closed_s, megabits, site_s)


def _offers(study: Study, downlinks: Downlinks, passes: Passes) -> Iterator[tuple[int, Stretches]]:
    """Yield each link with its stretches in the passes that can use it on a working antenna."""
    sites, system = len(study.gateways), study.scene.system
    pair = downlinks.kind[passes.satellite] * sites + passes.site
    for kind, site in (divmod(key, sites) for key in np.unique(pair).tolist()):
        own, gateway = np.flatnonzero(pair == kind * sites + site), study.gateways[site]
        for link in downlinks.at(kind, site) if downlinks.is_allowed[kind, site] else ():
            antennas = downlinks.antennas_with(kind, site, link)
            down = reduce(intersection, (system.antenna_downtime(gateway.id, n) for n in antennas))
            row, *span_s = outside_downtime(
                passes.aos_s[own], passes.los_s[own], (own * 0, {0: down})
            )
            found = rates_along(
                study, gateway, downlinks.links[link], passes.satellite[own[row]], *span_s
            )
            yield link, found._replace(row=own[row][found.row])


def _in_best_bands(study: Study, downlinks: Downlinks, passes: Passes) -> tuple[Stretches, Indices]:
    """Put each pass on the link that moves most data, and return each stretch's link too."""
    offers = list(_offers(study, downlinks, passes))
    most, best = np.zeros(len(passes)), np.full(len(passes), -1, np.intp)
    for link, found in offers:
        megabits = np.bincount(found.row, found.megabits, len(passes)).astype(np.float64)
        if budget_s := downlinks.links[link].budget_s:
            seconds = np.bincount(found.row, found.end_s - found.start_s, len(passes))
            megabits = megabits * budget_s / np.maximum(seconds, budget_s)
        best[megabits > most], most = link, np.maximum(most, megabits)
    sent = Stretches.joined([found.take(best[found.row] == link) for link, found in offers])
    return sent, best[sent.row]


def _fastest(spans: Spans, rate_mbps: Floats) -> tuple[Indices, Spans]:
    """Where spans overlap keep the fastest, and return the pieces with the row of each."""
    edges = np.unique(np.concatenate(spans))
    row, piece = ranges(np.searchsorted(edges, spans.start), np.searchsorted(edges, spans.end))
    order = np.lexsort((-rate_mbps[row], piece))
    piece, first = np.unique(piece[order], return_index=True)
    return row[order][first], Spans(edges[piece], edges[piece + 1])


def _within_transmit_time(
    study: Study, downlinks: Downlinks, spans: Spans, link: Indices, rate_mbps: Floats
) -> tuple[Indices, Spans]:
    """Spend each radio's transmit time on the fastest seconds of each orbit, as plans do."""
    budget_ms = 1000 * int64s([link.budget_s for link in downlinks.links])[link]
    free, own = np.flatnonzero(budget_ms == 0), np.flatnonzero(budget_ms)
    if not len(own):
        return free, spans
    satellite, start_ms, end_ms = spans.take(own).unpacked()
    mean = study.motion.mean_orbits()
    epoch_ms = milliseconds(np.rint(mean.epoch_s), study.start_s)[satellite]
    period_ms = 1000 * int64s(np.rint(mean.period_s))[satellite]
    row, orbit = ranges((start_ms - epoch_ms) // period_ms, -((epoch_ms - end_ms) // period_ms))
    from_ms = np.maximum(start_ms[row], epoch_ms[row] + orbit * period_ms[row])
    length_ms = np.minimum(end_ms[row], epoch_ms[row] + (orbit + 1) * period_ms[row]) - from_ms
    band = np.unique([link.band for link in downlinks.links], return_inverse=True)[1][
        link[own[row]]
    ]
    group = np.unique([satellite[row], band, orbit], axis=1, return_inverse=True)[1].ravel()
    order = np.lexsort((-rate_mbps[own[row]], group))
    row, group, from_ms, length_ms = row[order], group[order], from_ms[order], length_ms[order]
    before_ms = np.cumsum(length_ms) - length_ms
    before_ms -= before_ms[np.searchsorted(group, group)]
    length_ms = np.clip(budget_ms[own[row]] - before_ms, 0, length_ms)
    limited = Spans.of(satellite[row], from_ms, from_ms + length_ms)
    return np.append(free, own[row]), Spans(*concatenated([spans.take(free), limited]))
