"""What the console's own reading of a message gives a model: tools, a hint, and the right call."""

from collections.abc import Collection, Sequence
from typing import Any

from subpoint.assistant.messages import compact
from subpoint.core.wording import shortened
from subpoint.language.calls import Proposal, ProposedCall
from subpoint.tools.tool import Tool

_LONGEST_FINDING = 400
_AFTER_AN_EDIT = "Now answer the operator from that alone, in one sentence."
_AFTER_A_QUESTION = "Tell the operator this in one sentence, with its own numbers and no others."
_BEYOND_THE_FINDING = ("digest", "inputs", "insights", "tables")
_SAVED_WORK = ("result", "plan", "report", "chart", "scenario", "workflow", "artifact", "side")


class Guidance:
    def __init__(
        self, message: str, proposals: Sequence[Proposal], on_screen: Collection[str]
    ) -> None:
        self.calls = [call for proposal in proposals for call in proposal.calls]
        best = proposals[0].calls if proposals and not proposals[0].problems else []

        def is_in_view(value: Any) -> bool:
            values = value if isinstance(value, list) else [value]
            return all(value in on_screen or value.lower() in message.lower() for value in values)

        # Saved work is no memory: a hint may name only what the operator has typed or has in view.
        self.needs_the_library = not all(
            is_in_view(call.arguments[field.name])
            for call in best
            for field in call.tool.fields
            if field.names in _SAVED_WORK and field.name in call.arguments
        )
        self.best = [] if self.needs_the_library else best

    def hint(self, made: Sequence[tuple[str, str]]) -> str:
        """Return the hint that ends a request. `made` has this turn's tools and what each said."""
        waiting = list(self.best)
        for name, _ in made:
            if done := next((call for call in waiting if call.tool.name == name), None):
                waiting.remove(done)
        if waiting:
            return f"If it fits the message, call the function {_spelt(waiting[0])}"
        if not self.best:
            return ""
        # A small model answers from what it read last, and would mix the snapshot into the result.
        finding = compact(shortened(made[-1][1], _LONGEST_FINDING)).replace("<", "\\u003c")
        how = _AFTER_AN_EDIT if self.best[-1].tool.edits else _AFTER_A_QUESTION
        return f"The tool said: {finding}\n{how}"

    def trimmed(self, tool: str, result: dict[str, Any]) -> dict[str, Any]:
        """Return a result without its tables, if its finding answers the message.

        The rest would only tempt a small model to mix figures.
        """
        is_read = "digest" in result and any(call.tool.name == tool for call in self.best)
        return {key: v for key, v in result.items() if not (is_read and key in _BEYOND_THE_FINDING)}

    def right_form(self, tool: Tool) -> str:
        """Return a right call of this tool in words, for a refusal to show."""
        blank = {field.name: f"({field.label})" for field in tool.fields if field.required}
        call = next(
            (call for call in self.best if call.tool is tool), ProposedCall(tool, blank, {})
        )
        return f"Call the function {_spelt(call)}"


def _spelt(call: ProposedCall) -> str:
    """Write a call in words. Shown JSON, a small model copies it out in place of calling."""
    given = ", ".join(f"{name} = {compact(value)}" for name, value in call.arguments.items())
    # Escaped, a name cannot pass for one of the snapshot's tags.
    return f"{call.tool.name} with {given or 'no arguments'}.".replace("<", "\\u003c")
