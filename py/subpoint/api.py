"""Subpoint for notebooks and scripts: the page's tools, called from Python."""

import asyncio
from collections.abc import Callable, Coroutine, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

from numpy.typing import NDArray

from subpoint.errors import InputError, SubpointError
from subpoint.formats.text import refuse_past_size
from subpoint.library.result import Result
from subpoint.library.store import MemoryStore
from subpoint.native.batch import run_batch
from subpoint.native.cluster import ClusterHost
from subpoint.native.host import NativeHost
from subpoint.pacing import Pace
from subpoint.tools.context import Caller
from subpoint.tools.files import call_for, open_file
from subpoint.tools.outcome import Outcome
from subpoint.tools.workbench import Workbench

__all__ = ["Result", "Session", "SubpointError"]

T = TypeVar("T")


class Session:
    """An empty scene, and a library that lasts as long as this object.

    `scheduler` is the address of a Dask scheduler, for sweeps and batches. `progress` is called
    with the share done and a label. A refusal raises `SubpointError`, and changes nothing.
    """

    def __init__(
        self,
        *,
        scheduler: str | None = None,
        progress: Callable[[float, str], None] | None = None,
    ) -> None:
        host = ClusterHost(scheduler) if scheduler else NativeHost()
        self._workbench = Workbench(host, MemoryStore())
        self._progress = progress
        self.call("play_clock", playing=False)

    def call(self, tool: str, /, **arguments: Any) -> dict[str, Any]:
        """Any tool, with the answer that `window.subpoint.call` gives in the page."""
        return self._outcome(tool, arguments).for_caller()

    def open(self, path: str | PathLike[str]) -> list[dict[str, Any]]:
        """As dropping the file on the page does, but a scenario is loaded too."""
        file = Path(path)
        try:
            refuse_past_size(file.stat().st_size, str(file))
            data = file.read_bytes()
        except OSError as error:
            raise InputError(f"{file} cannot be read: {error.strerror}.") from None
        answers = []
        for incoming in _wait(open_file(self._workbench.host, file.name, data)):
            tool, arguments = call_for(incoming)
            answers.append(
                self.call(
                    tool, **arguments, **({"load": True} if tool == "import_scenario" else {})
                )
            )
        return answers

    def analyse(self, tool: str, /, **arguments: Any) -> Result:
        """An analysis, with its `headline`, `summary`, `digest`, `warnings` and `provenance`."""
        result = self._outcome(tool, arguments).result
        if result is None:
            raise InputError(f"{tool} is not an analysis. Use call for it.")
        return result

    def table(self, result: Result, name: str | None = None) -> dict[str, NDArray[Any]]:
        """Every row, as columns that `pandas.DataFrame` takes. Times are UTC `datetime64`."""
        table = _wait(self._workbench.results.table(result, name, Pace(self._progress)))
        return {column.name: column.to_numpy() for column in table.columns}

    def batch(self, name: str, rows: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
        """A tool or workflow once for each row of arguments, each on its own copy of the scene."""
        return _wait(run_batch(self._workbench, name, rows, Pace(self._progress)))

    def _outcome(self, tool: str, arguments: Mapping[str, Any]) -> Outcome:
        return _wait(self._workbench.call(tool, arguments, Caller(pace=Pace(self._progress))))


def _wait(work: Coroutine[Any, Any, T]) -> T:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        # A notebook's own loop is running in this thread.
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(asyncio.run, work).result()
    return asyncio.run(work)
