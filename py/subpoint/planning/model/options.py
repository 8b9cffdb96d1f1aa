"""The spans that a plan may book, and the antennas that could take each."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from subpoint.core.arrays import int64s, ranges
from subpoint.core.constants import Flags, Indices, Int64s
from subpoint.core.intervals import Cliques, Spans
from subpoint.planning.model.network import Contact, ContactColumns, Network


class Pool(NamedTuple):
    """The antennas of one site that are alike, so that a search need not tell them apart."""

    site: int
    antennas: tuple[int, ...]


@dataclass(frozen=True)
class Options:
    """The choices of an interval, an antenna pool and a link, as columns with a row for each."""

    network: Network
    pools: Sequence[Pool]
    start_s: Int64s
    end_s: Int64s
    satellite: Indices
    pool: Indices
    link: Indices
    source: Indices
    """The pass in which each option lies or, if negative, `~index` into `existing`."""
    existing: Sequence[Contact] = ()

    def __len__(self) -> int:
        return len(self.start_s)

    def take(self, rows: NDArray[Any]) -> "Options":
        rows = np.flatnonzero(rows) if rows.dtype == bool else rows
        arrays = (attribute.name for attribute in fields(self))
        taken: dict[str, Any] = {
            n: a[rows] for n in arrays if isinstance(a := getattr(self, n), np.ndarray)
        }
        return replace(self, **taken)

    @cached_property
    def site(self) -> Indices:
        return np.array([pool.site for pool in self.pools], np.intp)[self.pool]

    @cached_property
    def capacity(self) -> Indices:
        return np.array([len(pool.antennas) for pool in self.pools], np.intp)[self.pool]

    @cached_property
    def is_held(self) -> Flags:
        held = np.array([*(bool(contact.held) for contact in self.existing), False])
        return held[np.where(self.source < 0, ~self.source, -1)]

    @property
    def columns(self) -> ContactColumns:
        return ContactColumns(
            self.start_s, self.end_s, self.satellite, self.site, self.pool, self.link
        )

    @cached_property
    def on_satellites(self) -> Spans:
        return Spans.of(self.satellite, self.start_s, self.end_s)

    @cached_property
    def on_pools(self) -> Spans:
        """The span for which each option takes its pool, with tear-down and the next set-up."""
        turnaround_s = int64s(self.network.turnaround_s)[self.site]
        return Spans.of(self.pool, self.start_s, self.end_s + turnaround_s)

    @cached_property
    def satellite_cliques(self) -> Cliques:
        return self.on_satellites.cliques()

    @cached_property
    def pool_cliques(self) -> Cliques:
        return self.on_pools.cliques()

    def grouped(self, by: Indices) -> dict[int, Indices]:
        """Group the rows by their value in `by`, each group in order of end."""
        order = np.lexsort((self.end_s, by))
        values, firsts = np.unique(by[order], return_index=True)
        return dict(zip(values.tolist(), np.split(order, firsts[1:]), strict=False))

    def contacts(self, rows: NDArray[Any]) -> Iterator[tuple[Contact, tuple[int, ...]]]:
        """Yield each row as a contact, with the antennas that could take it.

        A new contact has antenna 0.
        """
        columns = (self.start_s, self.end_s, self.satellite, self.pool, self.link, self.source)
        for start_s, end_s, satellite, pool, link, source in zip(
            *(column[rows].tolist() for column in columns), strict=True
        ):
            site, antennas = self.pools[pool]
            if source < 0:
                yield self.existing[~source], antennas
            else:
                yield Contact(start_s, end_s, satellite, site, 0, link), antennas

    def not_before(self, notice_s: int) -> "Options":
        """Return the parts of the options that leave time for set-up after `notice_s`."""
        if notice_s <= self.network.start_s:
            return self
        start_s = np.maximum(self.start_s, notice_s + int64s(self.network.setup_s)[self.site])
        return replace(self, start_s=start_s).long_enough()

    def outside_notice(self, frozen_until_s: Int64s) -> "Options":
        """Return the options that lie after each site's notice period.

        A pass that the period cuts does not count as whole, or each morning would find new ones.
        """
        open_s = frozen_until_s[self.site]
        if (open_s <= self.start_s).all():
            return self
        if not self.network.is_partial:
            return self.take(open_s <= self.start_s)
        return replace(self, start_s=np.maximum(self.start_s, open_s)).long_enough()

    def long_enough(self) -> "Options":
        return self.take(self.end_s - self.start_s >= self.network.min_contact_s)

    def by_band(self) -> tuple[Flags, Flags]:
        """Flag the options in the band that moves most data in their pass, and their stand-ins.

        An option stands in only for bands that may run out of transmit time.
        """
        network, count = self.network, len(self.network.links)
        if all(len(g) < 2 for kind in network.downlinks.by_group for site in kind for g in site):
            return np.ones(len(self), bool), np.zeros(len(self), bool)
        keys = (int64s(self.source) * len(self.pools) + self.pool) * count + self.link
        keys, band = np.unique(keys, return_inverse=True)
        megabits = np.bincount(band, network.megabits(self.columns), len(keys))
        budget_s = network.budget_s[(keys % count).astype(np.intp)]
        seconds = np.bincount(band, self.columns.seconds, len(keys))
        megabits = megabits * np.where(budget_s > 0, np.minimum(budget_s / seconds, 1), 1)
        order = np.lexsort((-megabits.round(3), keys // count))
        first = np.searchsorted(keys[order] // count, keys[order] // count)
        unlimited_before = np.append(0, np.cumsum(budget_s[order] == 0))
        is_best, is_spare = np.zeros((2, len(keys)), bool)
        is_best[order] = first == np.arange(len(keys))
        is_spare[order] = unlimited_before[:-1] == unlimited_before[first]
        return is_best[band], (is_spare & ~is_best)[band]

    def within_budgets(self) -> "Options":
        """Cut a pass that is longer than its radio may transmit to its middle in each orbit."""
        budget_s = self.network.budget_s[self.link]
        if not budget_s.any():
            return self
        period_s = int64s(self.network.orbits)[self.satellite, 1]
        count = np.where(budget_s > 0, -((self.start_s - self.end_s) // period_s), 1)
        rows, orbit = ranges(np.zeros_like(count), count)
        parts, budget_s = self.take(rows), budget_s[rows]
        start_s = parts.start_s + orbit * period_s[rows]
        end_s = np.where(
            budget_s > 0, np.minimum(parts.end_s, start_s + period_s[rows]), parts.end_s
        )
        spare_s = np.where(budget_s > 0, np.maximum(end_s - start_s - budget_s, 0), 0)
        start_s, end_s = start_s + spare_s // 2, end_s - (spare_s + 1) // 2
        return replace(parts, start_s=start_s, end_s=end_s).long_enough()

    def around(self, existing: Sequence[Contact]) -> "Options":
        """Add the existing contacts as options, and drop the options that held ones rule out."""
        if not existing:
            return self
        held = [contact for contact in existing if contact.held]
        # Antennas are assigned in order of start. So a held contact needs its antenna set apart
        # from the pool only if an option could start before it.
        first_s = int(self.start_s.min(initial=self.network.end_s))
        pinned = {(contact.site, contact.antenna) for contact in held if contact.start_s >= first_s}
        options = self._set_apart(pinned).including(existing)
        if not held:
            return options
        spans, is_held = options.on_pools, options.is_held
        options = options.take(is_held | ~spans.meets(spans.take(is_held)) | (options.capacity > 1))
        spans = options.on_satellites
        return options.take((options.source < 0) | ~spans.meets(spans.take(options.is_held)))

    def by_antenna(self) -> tuple[Indices, "Options"]:
        """Give each antenna a pool of its own, and return the row that each new option came from.

        The options stay in their order.
        """
        pools = [Pool(site, (member,)) for site, members in self.pools for member in members]
        firsts = np.cumsum([0, *(len(pool.antennas) for pool in self.pools)])
        rows, pool = ranges(firsts[self.pool], firsts[self.pool + 1])
        own = np.array([*(contact.antenna for contact in self.existing), 0])
        wanted = own[np.where(self.source < 0, ~self.source, -1)][rows]
        fits = (wanted == 0) | (wanted == np.array([pool.antennas[0] for pool in pools])[pool])
        return rows[fits], replace(self.take(rows[fits]), pools=pools, pool=pool[fits])

    def _set_apart(self, antennas: set[tuple[int, int]]) -> "Options":
        """Give each of these (site, antenna) pairs a pool of its own, with the same options."""
        pools: list[Pool] = []
        firsts = [0]
        for site, members in self.pools:
            groups = defaultdict(list)
            for antenna in members:
                groups[antenna if (site, antenna) in antennas else 0].append(antenna)
            pools += [Pool(site, tuple(group)) for group in groups.values()]
            firsts.append(len(pools))
        if pools == list(self.pools):
            return self
        rows, pool = ranges(int64s(firsts)[self.pool], int64s(firsts)[self.pool + 1])
        return replace(self.take(rows), pools=pools, pool=pool)

    def including(self, existing: Sequence[Contact]) -> "Options":
        """Return these options with one more for each existing contact."""
        pool_of = {(site, a): n for n, (site, members) in enumerate(self.pools) for a in members}
        added = ContactColumns.of(existing)
        pool = np.array([pool_of[contact.site, contact.antenna] for contact in existing], np.intp)
        return replace(
            self,
            existing=existing,
            start_s=np.append(self.start_s, added.start_s),
            end_s=np.append(self.end_s, added.end_s),
            satellite=np.append(self.satellite, added.satellite),
            pool=np.append(self.pool, pool),
            link=np.append(self.link, added.link),
            source=np.append(self.source, ~np.arange(len(existing))),
        )
