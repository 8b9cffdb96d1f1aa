"""Computes the traffic that can be carried at one instant, as a maximum flow.

The flow runs from places through satellites to gateways, and HiGHS solves it as a linear program.
An antenna feeds one satellite at a time, which makes some columns integers. Their relaxation gives
an upper bound where the exact answer would take too long.
"""

from dataclasses import dataclass, replace

import numpy as np

from subpoint.core.arrays import concatenated, exact_sum
from subpoint.core.constants import Floats, Indices
from subpoint.core.errors import UnavailableError
from subpoint.planning.solvers.interface import Program, SolverRuntime

_MOST_WHOLE_CHOICES = 200
_MOST_NODES = 200


@dataclass(frozen=True)
class Flow:
    """A maximum flow from places through satellites to gateways.

    A *cluster* is satellites that crosslinks join, or one satellite without any.
    """

    demand_mbps: Floats
    place: Indices
    satellite: Indices
    """With `place`, this lists each user link to a satellite that reaches a gateway."""
    cluster_of: Indices
    satellite_mbps: Floats
    fed: Indices
    site: Indices
    """With `fed`, which is a satellite, this lists each feeder link."""
    antennas: Floats
    antenna_mbps: Floats
    """This is the capacity of an antenna at each site. Any capacity may be infinite."""

    @property
    def reachable_mbps(self) -> float:
        return exact_sum(self.demand_mbps[np.unique(self.place)])

    def without_limits_at(self, site: int) -> "Flow":
        """Return the same problem with unlimited antennas and antenna capacity at one gateway."""
        is_it = np.arange(len(self.antennas)) == site
        return replace(
            self,
            antennas=np.where(is_it, np.inf, self.antennas),
            antenna_mbps=np.where(is_it, np.inf, self.antenna_mbps),
        )

    async def carried_mbps(self, runtime: SolverRuntime) -> tuple[float, bool]:
        """Return the most traffic that can be carried, and whether that figure is exact.

        If it is not exact it is an upper bound, in which one antenna may feed parts of several
        satellites.
        """
        if not (unit := self.reachable_mbps):
            return 0.0, True
        if runtime.solver is None:
            raise UnavailableError("Capacity needs the solver HiGHS, which was not supplied.")
        program = self._program(unit)
        if program.is_integer.sum() <= _MOST_WHOLE_CHOICES:
            solution = await runtime.solver(program)
            if solution.is_proved and solution.values is not None:
                return min(unit, float(solution.values @ program.gain) * unit), True
        relaxed = await runtime.solver(replace(program, is_integer=program.is_integer * 0))
        if relaxed.values is None:
            raise UnavailableError("The solver found no flow. Narrow the places or the satellites.")
        return min(unit, relaxed.bound * unit), not program.is_integer.any()

    def _program(self, unit: float) -> Program:
        """Formulate the maximum flow as a linear program, in shares of `unit`.

        Its columns are the user links' flows, then those from clusters to sites, and then the
        antennas that each of those takes.
        """
        cluster, sites = self.cluster_of[self.satellite], len(self.antennas)
        is_useful = np.isin(self.cluster_of[self.fed], cluster)
        pairs = self.cluster_of[self.fed[is_useful]].astype(np.int64) * sites + self.site[is_useful]
        pairs, in_view = np.unique(pairs, return_counts=True)
        source, site = (indices.astype(np.intp) for indices in np.divmod(pairs, sites))
        user = np.arange(len(self.place))
        down = len(user) + np.arange(len(pairs))
        antennas = down + len(pairs)
        entries: list[tuple[Indices, Indices, Floats]] = []
        limits: list[Floats] = []

        def at_most(limit: Floats, *terms: tuple[Indices, Indices, Floats | float]) -> None:
            """Add a row for each index into `limit` that occurs.

            Terms are rows, columns and factors.
            """
            used = np.unique(np.concatenate([rows for rows, _, _ in terms]))
            first = sum(map(len, limits))
            for rows, columns, factor in terms:
                entries.append(
                    (first + used.searchsorted(rows), columns, factor * np.ones(len(rows)))
                )
            limits.append(limit[used])

        none, pair_row = np.zeros(len(self.cluster_of) + len(pairs) + 1), np.arange(len(pairs))
        at_most(self.demand_mbps / unit, (self.place, user, 1))
        at_most(np.minimum(self.satellite_mbps / unit, 1), (self.satellite, user, 1))
        at_most(none, (cluster, user, 1), (source, down, -1))
        at_most(
            none,
            (pair_row, down, 1),
            (pair_row, antennas, -np.minimum(self.antenna_mbps[site] / unit, 1)),
        )
        at_most(np.minimum(self.antennas, len(self.fed)), (site, antennas, 1))
        row, column, factor = concatenated(entries)
        order, upper = np.argsort(row, kind="stable"), np.concatenate(limits)
        # Where a site has antennas to spare, which of them are taken is no choice.
        is_short = (np.bincount(site, in_view, sites) > self.antennas)[site]
        flows = len(user) + len(pairs)
        return Program(
            gain=np.append(np.ones(len(user)), np.zeros(2 * len(pairs))),
            lower=np.zeros(flows + len(pairs)),
            upper=np.append(np.ones(flows), in_view),
            is_integer=np.append(np.zeros(flows), is_short).astype(np.int32),
            row_lower=np.full(len(upper), -np.inf),
            row_upper=upper,
            starts=row[order].searchsorted(np.arange(len(upper) + 1)).astype(np.int32),
            columns=column[order].astype(np.int32),
            entries=factor[order],
            most_nodes=_MOST_NODES,
        )
