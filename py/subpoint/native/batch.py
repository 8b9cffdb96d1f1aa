"""One tool or workflow for each row of a list, every row on its own copy of the scene."""

from collections.abc import Mapping, Sequence
from typing import Any

from subpoint.analysis.declaration import Runtime
from subpoint.core.errors import SubpointError
from subpoint.core.progress import Progress
from subpoint.library.store import MemoryStore
from subpoint.native.host import NativeHost
from subpoint.tools.caller import Caller
from subpoint.tools.workbench import Workbench

Setting = tuple[str, str | None]
"""The texts of a scenario file and, if a workflow is run, of the workflow's file."""


async def run_batch(
    workbench: Workbench, name: str, rows: Sequence[Mapping[str, Any]], progress: Progress
) -> list[dict[str, Any]]:
    """Run a tool or a workflow for each row, keep the results, and return the answers in order."""

    async def exported(tool: str, **arguments: str) -> str:
        return str((await workbench.call(tool, arguments)).for_caller()["text"])

    workflow = (
        None if name in workbench.tools() else await exported("export_workflow", workflow=name)
    )
    setting = await exported("export_scenario"), workflow
    jobs = [(number, name, dict(row)) for number, row in enumerate(rows, 1)]
    done = await workbench.host.runtime(progress).map(_run_row, setting, jobs)
    for _, backup in done:
        await workbench.call("restore_library", {"text": backup})
    return [answer for answer, _ in done]


async def _run_row(
    setting: Setting, number: int, name: str, row: dict[str, Any], runtime: Runtime
) -> tuple[dict[str, Any], str]:
    """Run one row in a workbench of its own, and return its answer and a backup of its results."""
    workbench, (scenario, workflow) = Workbench(NativeHost(), MemoryStore()), setting
    # A row that is one of several has no cores to spare.
    workbench.host.workers = runtime.pool.size if runtime.pool else 1
    scratch = [await workbench.call("import_scenario", {"text": scenario, "load": True})]
    if workflow:
        scratch.append(await workbench.call("import_workflow", {"text": workflow}))
        name, row = "run_workflow", {"workflow": scratch[-1].data["id"], "parameters": row}
    try:
        answer = (await workbench.call(name, row, Caller(progress=runtime.progress))).for_caller()
    except SubpointError as error:
        raise SubpointError(f"Row {number}: {error}") from None
    for outcome in scratch:
        await workbench.call("delete_artifact", {"artifact": outcome.data["id"]})
    await workbench.call("empty_trash")
    return answer, str((await workbench.call("backup_library")).for_caller()["text"])
