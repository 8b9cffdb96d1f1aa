"""HiGHS in a worker of its own, since it cannot yield. The other end is solver-worker.js."""

import asyncio
from typing import Any

import js
import numpy as np
import subpoint_page
from pyodide.ffi import to_js

from subpoint.core.errors import UnavailableError
from subpoint.planning.solvers.interface import Program, Solution

# WebAssembly memory never shrinks, so a worker that has solved a large program is let go.
_MOST_ENTRIES_KEPT = 300_000

_idle: list[Any] = []


async def solve(program: Program) -> Solution:
    """Solve a program in a worker, which is ended if the call is cancelled."""
    worker = _idle.pop() if _idle else start_worker(subpoint_page.solver.worker, "solver")
    answered: asyncio.Future[Any] = asyncio.get_running_loop().create_future()

    def settle(event: Any) -> None:
        if not answered.done():
            answered.set_result(getattr(event, "data", None))

    worker.onmessage = worker.onerror = settle
    is_reusable = False
    try:
        worker.postMessage(request_for(program, folder=subpoint_page.solver.folder))
        answer = await answered
        if answer is None or answer.error:
            raise UnavailableError(
                "The solver, which is downloaded on first use, could not be run"
                f"{f' ({answer.error})' if answer else ''}. Check the connection and try again."
            )
        is_reusable = not _idle and len(program.entries) <= _MOST_ENTRIES_KEPT
        return solution_of(answer)
    finally:
        if is_reusable:
            _idle.append(worker)
        else:
            worker.terminate()


def request_for(program: Program, **more: str) -> Any:
    """Return the program as the JavaScript object that static/js/solver.js takes."""
    arrays = {name: part for name, part in vars(program).items() if isinstance(part, np.ndarray)}
    settings = {"options": program.options, "wants_basis": program.wants_basis}
    return to_js(arrays | settings | more, dict_converter=js.Object.fromEntries)


def solution_of(answer: Any) -> Solution:
    values = np.array(answer.x.to_py(), np.float64) if answer.isFound else None
    basis = np.array(answer.basis.to_py(), np.int32) if answer.basis else None
    return Solution(values, float(answer.bound), bool(answer.isProved), basis)


def start_worker(url: str, name: str) -> Any:
    options = to_js({"type": "module", "name": name}, dict_converter=js.Object.fromEntries)
    return js.Worker.new(url, options)
