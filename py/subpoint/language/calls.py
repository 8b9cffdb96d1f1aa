"""The calls of tools that plain words give, with how they were read and what is amiss."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from subpoint.core.errors import InputError
from subpoint.core.times import is_dated, parse_time, readable
from subpoint.core.wording import listed, shortened
from subpoint.tools.schema import Field
from subpoint.tools.tool import Tool


@dataclass(frozen=True)
class ProposedCall:
    tool: Tool
    arguments: dict[str, Any]
    shown: Mapping[str, str] = field(default_factory=dict)
    """The values as the operator knows them, for the arguments that hold ids."""

    @property
    def sentence(self) -> str:
        """The call in words: the tool's caption, and then each argument that was given."""
        parts = [
            f"{given.label.lower()} "
            + (self.shown.get(given.name) or _in_words(given, self.arguments[given.name]))
            for given in self.tool.fields
            if self.arguments.get(given.name) is not None
        ]
        said = ": ".join(filter(None, (self.tool.caption, ", ".join(parts))))
        return said if said.endswith(("?", ".")) else f"{said}."


@dataclass(frozen=True)
class Proposal:
    calls: list[ProposedCall]
    readings: Sequence[str] = ()
    """Remarks that say how names and times were read."""
    problems: Sequence[str] = ()
    """The reasons that the proposal cannot be run as it is."""

    @property
    def sentence(self) -> str:
        return " Then: ".join(call.sentence for call in self.calls)

    @property
    def runs_at_once(self) -> bool:
        """Whether the proposal is complete, and changes neither the scene nor the saved work."""
        return not self.problems and all(call.tool.reads for call in self.calls)

    def as_data(self) -> dict[str, Any]:
        """Return the proposal as plain data: its sentence, calls, readings and any problems."""
        calls = [{"tool": call.tool.name, "arguments": call.arguments} for call in self.calls]
        problems = {"problems": list(self.problems)} if self.problems else {}
        return {
            "sentence": self.sentence,
            "calls": calls,
            "readings": list(self.readings),
            "runs_at_once": self.runs_at_once,
            **problems,
        }


def _in_words(given: Field, value: Any) -> str:
    """Spell an argument's value for a sentence, with its unit or its choice's own words."""
    if given.kind == "time":
        try:
            return readable(parse_time(value)) if is_dated(str(value)) else str(value)
        except InputError:
            return shortened(str(value))
    if (choice := str(value).lower()) in given.choice_words:
        return given.choice_words[choice][0].lower()
    if isinstance(value, Mapping):
        return listed([f"{name} {inner}" for name, inner in value.items()])
    is_list = isinstance(value, list | tuple)
    text = listed([*map(str, value)], 9) if is_list else shortened(str(value))
    text = text.removesuffix(".0") if given.is_numeric else text
    return f"{text}{'' if given.unit in '°%' else ' '}{given.unit}"
