"""HiGHS on CPython."""

from typing import Any

import numpy as np

from subpoint.core.errors import UnavailableError
from subpoint.planning.solvers.interface import Program, Solution
from subpoint.planning.solvers.warm_start import Statuses


async def solve(program: Program) -> Solution:
    """Solve a program with HiGHS in this process, on one thread."""
    try:
        import highspy
    except ImportError:
        raise UnavailableError("Planning needs highspy. Install it with pip.") from None

    untyped: Any = highspy
    highs = untyped.Highs()
    for name, value in (program.options | {"threads": 1}).items():
        highs.setOptionValue(name, value)
    highs.passModel(
        len(program.gain),
        len(program.row_lower),
        len(program.entries),
        int(highspy.MatrixFormat.kRowwise),
        int(highspy.ObjSense.kMaximize),
        0.0,
        program.gain,
        program.lower,
        program.upper,
        program.row_lower,
        program.row_upper,
        program.starts,
        program.columns,
        program.entries,
        program.is_integer,
    )
    if program.basis is not None:
        basis, kinds = highspy.HighsBasis(), [untyped.HighsBasisStatus(n) for n in range(5)]
        given = [kinds[code] for code in program.basis.tolist()]
        basis.col_status, basis.row_status = given[: len(program.gain)], given[len(program.gain) :]
        highs.setBasis(basis)
    highs.run()
    info, statuses = highs.getInfo(), highspy.HighsModelStatus
    is_found = info.primal_solution_status == int(highspy.SolutionStatus.kSolutionStatusFeasible)
    return Solution(
        np.array(highs.getSolution().col_value) if is_found else None,
        info.mip_dual_bound if program.is_integer.any() else info.objective_function_value,
        highs.getModelStatus() in (statuses.kOptimal, statuses.kInfeasible),
        _statuses(highs.getBasis()) if program.wants_basis and is_found else None,
    )


def _statuses(basis: Any) -> Statuses:
    return np.array([status.value for status in (*basis.col_status, *basis.row_status)], np.int32)
