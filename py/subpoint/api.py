"""Subpoint for notebooks and scripts: the page's tools, called from Python.

The names in `__all__` are the whole public API, which later releases keep. All else is internal.
"""

from collections.abc import AsyncIterator, Callable, Mapping, Sequence, Set
from datetime import date, timedelta
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from subpoint.core.errors import InputError, SubpointError
from subpoint.core.progress import Progress
from subpoint.core.wording import listed
from subpoint.documents.report_file import refuse_other_exports
from subpoint.library.result import Result
from subpoint.library.store import MemoryStore
from subpoint.native.batch import run_batch
from subpoint.native.cluster import ClusterHost
from subpoint.native.files import free_path, read_bytes, write_pieces
from subpoint.native.host import NativeHost
from subpoint.native.waiting import wait
from subpoint.tools.caller import Caller
from subpoint.tools.files import FORMS_BY_KIND, call_for, open_file
from subpoint.tools.outcome import Outcome
from subpoint.tools.workbench import Workbench

__all__ = ["Result", "Session", "SubpointError"]


class Session:
    """A workspace for scripts, which starts with an empty scene and keeps its library in memory.

    `author` signs commits and marks. `scheduler` is the address of a Dask scheduler, for sweeps
    and batches. `progress` is called with the share done and a label. `workers` is the most
    processes that long work may use, by default one for each core. A refusal raises
    `SubpointError`, and changes nothing.
    """

    def __init__(
        self,
        *,
        author: str = "",
        scheduler: str | None = None,
        progress: Callable[[float, str], None] | None = None,
        workers: int | None = None,
    ) -> None:
        host = ClusterHost(scheduler) if scheduler else NativeHost()
        self._workbench = Workbench(host, MemoryStore())
        self._progress = progress
        wait(self._workbench.configure({"author": author, "workers": workers}))
        self.call("play_clock", playing=False)

    def call(self, tool: str, /, **arguments: Any) -> dict[str, Any]:
        """Call any tool, and return the answer that `window.subpoint.call` gives in the page."""
        return self._outcome(tool, arguments).for_caller()

    def open(self, path: str | PathLike[str]) -> list[dict[str, Any]]:
        """Import a file as dropping it on the page does. A scenario is loaded too."""
        refuse_other_exports(data := read_bytes(Path(path)))
        answers = []
        files = wait(open_file(self._workbench.host, Path(path).name, data))
        # An archive's read-me must not stop the import halfway.
        usable = [file for file in files if file.kind not in ("unknown", *FORMS_BY_KIND)] or files
        for incoming in usable:
            tool, arguments = call_for(incoming)
            loading = {"load": True} if tool == "import_scenario" else {}
            answers.append(self.call(tool, **arguments, **loading))
            answers[-1]["warnings"] += incoming.warnings
        if others := [file.name for file in files if file not in usable]:
            answers[0]["warnings"].append(f"Files that were not read: {listed(others, 30)}.")
        return answers

    def analyse(self, tool: str, /, **arguments: Any) -> Result:
        """Run an analysis. Its result has a `headline`, `summary`, `digest` and `provenance`."""
        result = self._outcome(tool, arguments).result
        if result is None:
            raise InputError(f"{tool} is not an analysis. Use call for it.")
        return result

    def table(self, result: Result | str, name: str | None = None) -> dict[str, NDArray[Any]]:
        """Return every row, as columns that `pandas.DataFrame` takes. Times are UTC `datetime64`.

        `result` may be the `id` in an answer of `call` or `batch`.
        """
        if isinstance(result, str):
            result = wait(self._workbench.results.get(result))
        elif not isinstance(result, Result):
            raise InputError('table takes a Result, or the "id" in an analysis\'s answer.')
        table = wait(self._workbench.results.table(result, name, Progress(self._progress)))
        return {column.name: column.to_numpy() for column in table.columns}

    def batch(self, name: str, rows: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
        """Run a tool or a workflow for each row of arguments, each on its own copy of the scene."""
        plain = _plain(list(rows))
        if not all(isinstance(row, dict) for row in plain):
            raise InputError('Give a list of dicts. Of a DataFrame, that is to_dict("records").')
        return wait(run_batch(self._workbench, name, plain, Progress(self._progress)))

    def write_table(self, path: str | PathLike[str], **arguments: Any) -> dict[str, Any]:
        """Write what `export_table` gives with these arguments, a long table piece by piece.

        Returns that tool's answer, less the file's content.
        """

        async def save(_name: str, _media_type: str, pieces: AsyncIterator[str]) -> None:
            await write_pieces(Path(path), pieces)

        caller = Caller(progress=Progress(self._progress), save=save)
        outcome = wait(self._workbench.call("export_table", _plain(arguments), caller))
        if outcome.download:
            _write(Path(path), outcome.download.content)
        return {k: v for k, v in outcome.for_caller().items() if k not in ("text", "base64")}

    def write_workflow(self, folder: str | PathLike[str], **arguments: Any) -> dict[str, Any]:
        """Call `run_workflow`, and write what its steps export into a folder, under free names.

        A long table is written piece by piece. Each of the answer's `files` has its `path`, and
        only a short one has its content too.
        """
        long: list[dict[str, Any]] = []

        async def save(name: str, _media_type: str, pieces: AsyncIterator[str]) -> None:
            long.append({"filename": name, "path": str(path := free_path(Path(folder), name))})
            await write_pieces(path, pieces)

        caller = Caller(progress=Progress(self._progress), save=save)
        outcome = wait(self._workbench.call("run_workflow", _plain(arguments), caller))
        answer = outcome.for_caller()
        for file, described in zip(outcome.files, answer.get("files", ()), strict=True):
            described["path"] = str(path := free_path(Path(folder), file.filename))
            _write(path, file.content)
        return answer | {"files": [*answer.get("files", ()), *long]} if long else answer

    def _outcome(self, tool: str, arguments: Mapping[str, Any]) -> Outcome:
        caller = Caller(progress=Progress(self._progress))
        return wait(self._workbench.call(tool, _plain(arguments), caller))


def _write(path: Path, content: str | bytes) -> None:
    path.write_bytes(content.encode() if isinstance(content, str) else content)


def _plain(value: Any) -> Any:
    """Return a value as JSON has it, so that what `Session.table` gives can be passed back."""
    if isinstance(value, Result):
        return value.id
    if isinstance(value, np.timedelta64):
        return f"{value / np.timedelta64(1, 's'):f}s"
    if isinstance(value, timedelta):
        return f"{value.total_seconds():f}s"
    if isinstance(value, np.datetime64):
        return str(value)
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, Mapping):
        return {name: _plain(inner) for name, inner in value.items()}
    if isinstance(value, list | tuple | range | Set):
        return [_plain(inner) for inner in (sorted(value) if isinstance(value, Set) else value)]
    # Numbers and arrays of numpy, and columns of pandas.
    return _plain(value.tolist()) if hasattr(value, "tolist") else value
