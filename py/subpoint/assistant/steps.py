"""Runs tool calls as steps of the transcript, with progress, approval and cancel."""

import asyncio
import time
import traceback
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from subpoint.assistant.transcript import Step, Transcript
from subpoint.core.errors import (
    DivergedError,
    MissingInputError,
    Offer,
    StorageError,
    SubpointError,
)
from subpoint.core.progress import Progress, time_left
from subpoint.tools.caller import Caller
from subpoint.tools.namesakes import with_satellite_names
from subpoint.tools.outcome import Outcome
from subpoint.tools.tool import DECLARED
from subpoint.tools.workbench import Workbench

_LONG_ARGUMENT = 20_000
_MOST_LINES = 200
# Each report repaints the page, which takes processor time from the work. Long work needs few.
_REPORT_EVERY_S, _LONG_WORK_S, _LONG_REPORT_EVERY_S = 0.25, 4, 1
_INSTEAD = {"save_scenario": [Offer("Download the scenario instead", "export_scenario")]}


class BugError(SubpointError):
    """A bug in Subpoint, which is shown to the operator and never given to a model to mend."""

    @classmethod
    def of(cls, error: BaseException) -> "BugError":
        """Word an unexpected error for the operator. Print its traceback, unless memory ran out."""
        if isinstance(error, MemoryError):
            return cls(
                "The browser ran out of memory. Nothing changed. Narrow the work and try again."
            )
        traceback.print_exception(error)
        return cls(f"This is a bug in Subpoint. {type(error).__name__}: {error}")


class StoppedError(Exception):
    """A signal that the console ends the turn, whose message gives the reason."""


class Steps:
    def __init__(self, workbench: Workbench, transcript: Transcript) -> None:
        self._workbench, self._transcript = workbench, transcript
        self._tasks: dict[int, asyncio.Task[Any]] = {}
        self._approvals: dict[int, asyncio.Future[bool]] = {}

    def begin(self, tool: str, arguments: Any, turn: int | None = None) -> Step:
        """Add a running step for a call to the transcript, with long arguments left out."""
        if tool in DECLARED and isinstance(arguments, Mapping):
            arguments = with_satellite_names(self._workbench.scene, DECLARED[tool], arguments)
        shown = {
            name: f"({size:,} characters)" if (size := len(str(value))) > _LONG_ARGUMENT else value
            for name, value in (arguments.items() if isinstance(arguments, Mapping) else ())
        }
        return self._transcript.add(Step(tool=tool, arguments=shown, turn=turn))

    async def run(self, step: Step, arguments: Any, caller: Caller) -> Outcome:
        """Run a step's call in the caller's own task, which `cancel` cancels."""
        update, began_s = self._transcript.update, time.monotonic()
        due_s = began_s

        def report(done: float, label: str) -> None:
            nonlocal due_s
            if (now_s := time.monotonic()) < due_s:
                return
            every_s = _REPORT_EVERY_S if now_s - began_s < _LONG_WORK_S else _LONG_REPORT_EVERY_S
            due_s, left = now_s + every_s, time_left(done, now_s - began_s)
            update(step, progress=done, message=": ".join(filter(None, (label, left))))

        caller = replace(
            caller,
            progress=Progress(report),
            approve=lambda question: self._ask(step, question),
        )
        if task := asyncio.current_task():
            self._tasks[step.id] = task
        try:
            outcome = await self._workbench.call(step.tool, arguments, caller)
        except asyncio.CancelledError as cancel:
            update(step, status="cancelled", message=f"Cancelled. {cancel}".strip())
            raise
        except MissingInputError as question:
            asked = {"offers": question.offers, "answered_by": question.answered_by}
            status = "failed" if isinstance(question, DivergedError) else "asking"
            update(step, status=status, message=str(question), asked_with=dict(arguments), **asked)
            raise
        except SubpointError as error:
            offers = _INSTEAD.get(step.tool, []) if isinstance(error, StorageError) else []
            url = getattr(error, "url", "")
            update(step, status="failed", message=str(error), offers=offers, url=url)
            raise
        except Exception as error:
            bug = BugError.of(error)
            update(step, status="failed", message=str(bug))
            raise bug from error
        finally:
            self._tasks.pop(step.id, None)
        self.finish(step, outcome)
        return outcome

    def finish(self, step: Step, outcome: Outcome) -> None:
        """Show a call's outcome on its step."""
        offers, lines = list(outcome.offers), list(outcome.lines[:_MOST_LINES])
        # A tool that would write another file the second time makes this offer itself.
        if outcome.download and outcome.download.label not in (offer.label for offer in offers):
            offers.append(Offer(outcome.download.label, step.tool, step.arguments))
        if len(outcome.lines) > _MOST_LINES:
            lines.append(f"… and {len(outcome.lines) - _MOST_LINES:,} more.")
        self._transcript.update(
            step,
            status="done",
            message=outcome.message,
            lines=lines,
            warnings=list(outcome.warnings),
            offers=offers,
            result_id=outcome.result.id if outcome.result else "",
            artifacts=list(outcome.artifacts),
            verdict=str(outcome.data.get("status", "")),
            url=str(outcome.data.get("url", "")),
            changed_scene=bool(outcome.scene or outcome.view),
        )

    async def _ask(self, step: Step, question: str) -> bool:
        """Show a question on a step, and wait until the operator approves or declines."""
        answer: asyncio.Future[bool] = asyncio.get_running_loop().create_future()
        self._approvals[step.id] = answer
        self._transcript.update(step, status="waiting", message=question)
        try:
            return await answer
        finally:
            del self._approvals[step.id]
            self._transcript.update(step, status="running", message="")

    def decide(self, step_id: int, *, approved: bool) -> None:
        if (answer := self._approvals.get(step_id)) and not answer.done():
            answer.set_result(approved)

    def cancel(self, step_id: int | None = None) -> None:
        """Cancel a running step, or all of them if no id is given."""
        for running_id, task in list(self._tasks.items()):
            if step_id in (None, running_id):
                task.cancel()
