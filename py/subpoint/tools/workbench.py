"""The live scene, and the one door through which it changes."""

import asyncio
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from subpoint.core.errors import InputError, MissingInputError, Offer
from subpoint.core.wording import listed
from subpoint.tools.caller import Caller
from subpoint.tools.context import Context
from subpoint.tools.dialogue import Asked
from subpoint.tools.local_times import with_times_read
from subpoint.tools.namesakes import settled, with_matches_said, with_satellite_names
from subpoint.tools.outcome import Outcome
from subpoint.tools.recorder import recorded
from subpoint.tools.recording import Recording
from subpoint.tools.state import WorkbenchState
from subpoint.tools.tool import Tool


class Workbench(WorkbenchState):
    def context(self, caller: Caller, given: Mapping[str, Any] | None = None) -> Context:
        """Return what a tool runs with: its caller and arguments, and the scene, view and clock.

        Those three are taken now, so the tool does not see them change while it runs.
        """
        return Context(self, caller, self.scene, self.view, self.clock, given or {})

    async def call(
        self, name: str, arguments: Mapping[str, Any] | None = None, caller: Caller | None = None
    ) -> Outcome:
        """Call a tool. Calls start in order, and one that fails or is cancelled changes nothing."""
        raise_if_cancelling()
        caller, given = caller or Caller(), {} if arguments is None else arguments
        tool = self.tool(name, caller)
        if not isinstance(given, Mapping):
            raise InputError(f"The arguments of {name} must be an object of names and values.")
        tool.check_texts(given)
        try:
            outcome = await self._run(tool, given, caller)
        except MissingInputError as question:
            question.offers = [_completed(offer, name, given) for offer in question.offers]
            raise
        if outcome.then:
            last = await self.call(outcome.then.tool, outcome.then.arguments, caller)
            warnings = [*dict.fromkeys([*outcome.warnings, *last.warnings])]
            return replace(last, message=f"{outcome.message} {last.message}", warnings=warnings)
        return outcome

    async def _run(self, tool: Tool, given: Mapping[str, Any], caller: Caller) -> Outcome:
        """Read a call's arguments and run its tool. An edit takes its turn, and is applied."""
        approved: set[str] = set()
        while True:
            async with self._scene_turn:
                is_typed = not (caller.by_id or caller.in_workflow)
                meant = await with_times_read(self, tool, given, caller)
                meant = await settled(self, tool, meant) if is_typed else meant
                if tool.edits:
                    meant = with_satellite_names(self.scene, tool, meant)
                context = self.context(caller, meant)
                args = tool.parse(meant, clock=context.clock)
                if not tool.edits:
                    break
                outcome = with_matches_said(self.scene, meant, await tool.run(context, args))
                is_live = caller.model and not caller.in_workflow
                lost = self.saved.imports_lost(self.scene, outcome.scene) if is_live else []
                if approved.issuperset(lost):
                    recording = recorded(self.recording, tool, context, outcome)
                    outcome, scenario_id = await self._with_record_kept(context, outcome)
                    self._apply(outcome, recording, caller, scenario_id)
                    return outcome
            # The operator may edit while deciding, so the tool runs again afterwards.
            await caller.require_approval(f"Discard what is not saved: {listed(lost)}?")
            approved.update(lost)
        outcome = with_matches_said(context.scene, meant, await tool.run(context, args))
        self.recording = recorded(self.recording, tool, context, outcome)
        if not caller.in_workflow:
            self._remember(tool, meant, outcome)
        return outcome

    def _remember(self, tool: Tool, given: Mapping[str, Any], outcome: Outcome) -> None:
        """Add a call to the dialogue, if a follow-up could refer to it."""
        if result := outcome.result:
            call = result.provenance
            self.dialogue.append(Asked(call.tool, call.arguments, result.id))
        elif tool.effect == "reads" and tool.group in ("Results", "Scene") and tool.reach == "all":
            self.dialogue.append(Asked(tool.name, given, str(outcome.data.get("result", ""))))

    async def _with_record_kept(self, context: Context, outcome: Outcome) -> tuple[Outcome, str]:
        """Return the outcome with its record, and the id of the scenario that saved it, if any."""
        scene = outcome.scene or self.scene
        if not (outcome.deed or self.record or scene.plan or self.scene.plan):
            return outcome, ""
        # Imported late: the page starts without it.
        from subpoint.tools.record_keeping import kept

        return await kept(context, outcome)

    async def apply(self, outcome: Outcome) -> None:
        """Apply a change that no tool made. It can be undone like any other."""
        async with self._scene_turn:
            self._apply(outcome, Recording(), Caller())

    def _apply(
        self, outcome: Outcome, recording: Recording, caller: Caller, saved_in: str = ""
    ) -> None:
        """Make an outcome's scene and view the live ones, and note the change for Undo."""
        scene, view = outcome.scene or self.scene, outcome.view or self.view
        opens = outcome.scenario_id is not None
        if outcome.history:
            self.history = outcome.history
        elif scene is not self.scene or (caller.model and view != self.view):
            moved = [name for name, old in self.view if getattr(view, name) != old]
            self.history = self.history.after(self.checkpoint(outcome.message, moved, opens))
        if outcome.scenario_id is not None:
            self.scenario_id = outcome.scenario_id
        self.scenario_id = saved_in or self.scenario_id
        self.record = outcome.record if opens else outcome.record or self.record
        is_paused_anew = view.clock != self.view.clock and not view.clock.playing
        if is_paused_anew or (opens and not outcome.history):
            self.analysed_at = None
        self.scene, self.recording = scene, recording
        self.view = view.replace(
            selection=[subject for subject in view.selection if subject.name_in(scene)]
        )
        self.on_change()


def _completed(offer: Offer, tool: str, given: Mapping[str, Any]) -> Offer:
    """Return the offer with the refused call's own arguments, which an engine does not know."""
    if offer.tool == tool:
        return replace(offer, arguments={**given, **offer.arguments})
    if offer.tool == given.get("analysis"):
        inner = {**(given.get("arguments") or {}), **offer.arguments}
        return replace(offer, tool=tool, arguments={**given, "arguments": inner})
    return offer


def raise_if_cancelling() -> None:
    """Raise a cancellation that came while a write was being committed."""
    task = asyncio.current_task()
    if task and task.cancelling():
        raise asyncio.CancelledError
