"""The interface to a linear and integer solver. The page and CPython each supply HiGHS."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from subpoint.core.constants import Floats
from subpoint.core.progress import Progress
from subpoint.planning.solvers.warm_start import Statuses, WarmStart


@dataclass(frozen=True)
class Program:
    """A program to maximise `gain @ x`, with bounds on `x` and on the rows of `A @ x`."""

    gain: Floats
    lower: Floats
    upper: Floats
    is_integer: NDArray[np.int32]
    row_lower: Floats
    row_upper: Floats
    starts: NDArray[np.int32]
    """With `columns` and `entries`, this holds the matrix A in compressed sparse row form."""
    columns: NDArray[np.int32]
    entries: Floats
    most_nodes: int
    is_plain: bool = False
    """Whether all rows are cliques. Simplex solves such a program faster than presolve runs."""
    basis: Statuses | None = None
    """The simplex method may start from this basis, which has the columns and then the rows."""
    wants_basis: bool = False

    @property
    def options(self) -> dict[str, bool | int | float | str]:
        """The options for HiGHS, in which every limit counts work and none counts time."""
        return {
            "output_flag": False,
            "solver": "choose" if self.is_plain or self.is_integer.any() else "ipx",
            "presolve": "off" if self.is_plain else "choose",
            # HiGHS's own perturbation would swamp the tie-breaks, and so spoil a good basis.
            "dual_simplex_cost_perturbation_multiplier": float(self.basis is None),
            "mip_rel_gap": 0.0,
            "mip_abs_gap": 1e-6,
            "mip_max_nodes": self.most_nodes,
            "mip_heuristic_run_feasibility_jump": False,
            "mip_detect_symmetry": False,
        }


@dataclass(frozen=True)
class Solution:
    values: Floats | None
    """The values of the columns, or None if no solution was found."""
    bound: float
    is_proved: bool
    """Whether it is proved that the values are optimal, or that the program is infeasible."""
    basis: Statuses | None = None


Solver = Callable[[Program], Awaitable[Solution]]


@dataclass(frozen=True)
class SolverRuntime:
    progress: Progress = field(default_factory=Progress)
    solver: Solver | None = None
    warm_start: WarmStart | None = field(default=None, kw_only=True)
    """A warm start serves work that solves many programs that are much alike."""

    def part(self, start: float, end: float, label: str = "") -> Self:
        """Return the runtime for the stage of the work from the share `start` to `end`."""
        return replace(self, progress=self.progress.part(start, end, label))
