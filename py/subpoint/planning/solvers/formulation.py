"""Formulates plans as integer linear programs, with a column for each option.

It is the clique formulation of interval scheduling. Options that overlap form an interval graph,
whose maximal cliques are the sets that share a moment. Interval graphs are perfect, so a choice
fits on k like antennas exactly when no clique has more than k of it (Golumbic, Algorithmic Graph
Theory and Perfect Graphs, chapter 8).
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from subpoint.core.arrays import int64s, ranges
from subpoint.core.constants import Floats, Indices, Int64s
from subpoint.core.errors import UnavailableError
from subpoint.core.intervals import Cliques, Spans
from subpoint.planning.model.options import Options
from subpoint.planning.solvers.interface import Program, Solution, SolverRuntime

MOST_TIE_GAIN = 0.5
"""The most that tie-breaking adds to or takes from a whole plan's gain."""
HEURISTIC_TIE_WEIGHT = 100
"""Where a relaxation only guides a heuristic, ties are broken this many times as firmly."""
FEW_OPTIONS = 120
"""Up to here the solver proves any objective quickly."""

MOST_OPTIONS = 30_000
# Where an option meets more others than this, the Lagrangian search is as good and far quicker.
_MOST_ENTRIES_EACH = 10
_FEW_ENTRIES = 50_000
_MOST_FOR_SIMPLEX = 8_000
_MOST_NODES = 300
_MOST_NODES_FOR_FEW = 20_000
# Lifts the smallest tie-breaks well clear of the solver's tolerances.
_SCALE = 64


def tie_breaks(options: Options) -> Floats:
    """Return tiny gains that leave one best plan, so that every build of HiGHS finds it.

    Existing contacts get a bonus. Every option also pays a small cost, drawn from a hash of it.
    """
    chance = ((_hashes(options) >> np.uint64(40)).astype(np.float64) + 1) / 2**24
    if not options.existing:
        return -MOST_TIE_GAIN * chance / max(1, len(options))
    return MOST_TIE_GAIN * ((options.source < 0) - chance / 8) / max(1, len(options))


def _hashes(options: Options) -> NDArray[np.uint64]:
    """Hash each option's satellite, times, pool and link, so that its row does not matter."""
    mixed = int64s(options.network.satellite_ids)[options.satellite].astype(np.uint64)
    for column in (options.start_s, options.end_s, options.pool, options.link):
        mixed = (mixed ^ int64s(column).astype(np.uint64)) * np.uint64(0x9E3779B97F4A7C15)
        mixed ^= mixed >> np.uint64(29)
    return mixed


def fits_the_solver(options: Options) -> bool:
    """Tell whether the options, and the entries of their clique rows, are few enough for HiGHS."""
    if len(options) > MOST_OPTIONS:
        return False
    cliques = options.pool_cliques, options.satellite_cliques
    entries = sum(int((last - first).sum()) for first, last, _ in cliques)
    return entries <= max(_FEW_ENTRIES, _MOST_ENTRIES_EACH * len(options))


class Formulation:
    """A linear program that starts with the rules of every plan. Options are its first columns."""

    def __init__(self, options: Options, gain: Floats) -> None:
        self.options = options
        self.gain = gain
        self._lower = options.is_held.astype(np.float64)
        self._upper = np.ones(len(options))
        self._entries: list[tuple[Indices, Indices, Floats]] = []
        self._row_lower: Floats = np.zeros(0)
        self._row_upper: Floats = np.zeros(0)
        pools = self._clique_rows(options.on_pools, options.pool_cliques, options.capacity)
        one_each = np.ones(len(options), np.intp)
        satellites = self._clique_rows(options.on_satellites, options.satellite_cliques, one_each)
        self._row_keys = np.append(pools, ~satellites)
        # Satellites that several sites want tie the sites together, which slows simplex.
        is_loose = len(self._entries[-1][0]) <= len(options) or len(options) <= _MOST_FOR_SIMPLEX
        self._plain_rows = len(self._row_lower) if is_loose else -1
        self._transmit_budgets()

    def add_columns(self, gain: Floats, upper: Any) -> Indices:
        """Add continuous columns that run from 0 to `upper`, and return their indices."""
        columns = len(self.gain) + np.arange(len(gain))
        self.gain = np.append(self.gain, gain)
        self._lower = np.append(self._lower, np.zeros(len(gain)))
        self._upper = np.append(self._upper, np.broadcast_to(upper, len(gain)))
        return columns

    def fix(self, columns: NDArray[Any], value: float) -> None:
        self._lower[columns] = self._upper[columns] = value
        self._plain_rows = -1

    def add_rows(
        self, lower: Any, upper: Any, *terms: tuple[NDArray[Any], NDArray[Any], Any]
    ) -> None:
        """Add rows. Each term has row numbers, counted from 0 here, with columns and entries."""
        lower, upper = np.broadcast_arrays(np.atleast_1d(lower), upper)
        for rows, columns, entries in terms:
            values = np.broadcast_to(entries, len(rows)).astype(np.float64)
            self._entries.append((rows + len(self._row_lower), columns, values))
        self._row_lower = np.append(self._row_lower, lower)
        self._row_upper = np.append(self._row_upper, upper)

    def _clique_rows(self, spans: Spans, cliques: Cliques, capacity: Indices) -> Int64s:
        """Add a row for each maximal clique of overlapping options that exceeds its capacity.

        Return the latest start in each clique, by which it is known in another program.
        """
        first, last, count = cliques
        columns, clique = ranges(first, last)
        most = np.zeros(count)
        most[clique] = capacity[columns]
        binds = np.bincount(clique, minlength=count) > most
        kept = binds[clique]
        self.add_rows(
            -np.inf, most[binds], ((np.cumsum(binds) - 1)[clique[kept]], columns[kept], 1)
        )
        latest = np.zeros(count, np.int64)
        np.maximum.at(latest, first, spans.start)
        return latest[binds]

    def _transmit_budgets(self) -> None:
        """Add the rows that limit each radio's transmit time in each orbit."""
        options, network = self.options, self.options.network
        limited = np.flatnonzero(network.budget_s[options.link])
        rows: dict[tuple[int, str, int, int], int] = {}
        terms = []
        for column, (contact, _) in zip(limited.tolist(), options.contacts(limited), strict=True):
            link = network.links[contact.link]
            for orbit, seconds in network.by_orbit(contact.satellite, *contact[:2]):
                row = rows.setdefault(
                    (contact.satellite, link.band, orbit, link.budget_s), len(rows)
                )
                terms.append((row, column, seconds))
        if terms:
            row_of, columns, entries = np.array(terms, np.intp).T
            left_s = [max(0, key[3] - network.sent_outside_s[key[:3]]) for key in rows]
            self.add_rows(-np.inf, left_s, (row_of, columns, entries))
            # A cut that tightens the relaxation: at most one option takes over half a budget.
            is_long = 2 * entries > int64s([key[3] for key in rows])[row_of]
            self.add_rows(-np.inf, np.ones(len(rows)), (row_of[is_long], columns[is_long], 1))

    async def solve(self, runtime: SolverRuntime, *, relaxed: bool = False) -> Solution:
        """Solve the program.

        If it is `relaxed`, options may be booked in part, which gives a bound.
        """
        if not len(self.gain):
            is_feasible = bool((self._row_lower <= 0).all())
            return Solution(np.zeros(0) if is_feasible else None, 0, True)
        if runtime.solver is None:
            raise UnavailableError("Planning needs a solver, and none is available here.")
        rows, columns, entries = map(np.concatenate, zip(*self._entries, strict=True))
        order = np.lexsort((columns, rows))
        order = order[entries[order] != 0]
        is_integer = (np.arange(len(self.gain)) < len(self.options)) & (not relaxed)
        is_plain = len(self._row_lower) == self._plain_rows
        warm = (
            runtime.warm_start
            if is_plain and relaxed and len(self.gain) == len(self.options)
            else None
        )
        keys = _hashes(self.options).view(np.int64) if warm else int64s([]), self._row_keys
        await runtime.progress.advance(0.1)
        solution = await runtime.solver(
            Program(
                gain=self.gain * _SCALE,
                lower=self._lower,
                upper=self._upper,
                is_integer=is_integer.astype(np.int32),
                row_lower=self._row_lower,
                row_upper=self._row_upper,
                starts=np.searchsorted(rows[order], np.arange(len(self._row_lower) + 1)).astype(
                    np.int32
                ),
                columns=columns[order].astype(np.int32),
                entries=entries[order],
                most_nodes=_MOST_NODES if len(self.options) > FEW_OPTIONS else _MOST_NODES_FOR_FEW,
                is_plain=is_plain,
                basis=warm.basis_for(*keys) if warm else None,
                wants_basis=bool(warm and warm.is_empty),
            )
        )
        if warm and solution.basis is not None:
            warm.keep(*keys, solution.basis)
        # Rounded, so that the last bits of one build's arithmetic decide nothing.
        values = None if solution.values is None else solution.values.round(4) + 0.0
        return Solution(values, round(solution.bound / _SCALE, 3), solution.is_proved)
