"""One tool's arguments while they are being filled, and which words and values have been used."""

from collections.abc import Iterable, Mapping
from typing import Any

from subpoint.language.mentions import Mention
from subpoint.language.request import Clause
from subpoint.language.spans import Span
from subpoint.language.words import Word, words_matching
from subpoint.tools.schema import Field
from subpoint.tools.templates import field_of, templates
from subpoint.tools.tool import Tool


class Filling:
    def __init__(self, tool: Tool, clause: Clause, earlier: Mapping[str, Any]) -> None:
        self.tool, self.clause = tool, clause
        self.earlier = earlier
        """The arguments of the call that this clause follows up, if it does."""
        self.arguments: dict[str, Any] = {}
        self.shown: dict[str, str] = {}
        """The values as the operator knows them, for the arguments that hold ids."""
        self.remarks: list[str] = []
        self.unread = list(clause.mentions)
        self.cues: set[Word] = set()
        """The words that chose a field or a value."""
        self.quoted: set[Word] = set()
        """The words that became a free text."""
        self.value_words: set[Word] = set()
        """The words that were read as a value, though they might have been plain words."""
        self.has_cued_number = False
        self.units: set[str] = set()
        """The units of the fields that took a number with a unit."""
        self.parameters: dict[str, Any] = {}
        self.span: Span | None = None
        self.further_subjects: list[tuple[str, str]] = []
        """Fields and values for which the same call is made again."""
        self.values_read = 0
        # Questions about the scene have a reader of their own, which alone asks for a fact.
        self._own = [field for field in tool.fields if "fact" not in (field.name, field.needs)]
        self.fields = [*self._own, *_workflow_fields(tool, clause)]

    def close(self) -> None:
        """Gather a workflow's parameters, and let go of values that may as well be plain words."""
        names = [field.name for field in self.fields[len(self._own) :]]
        if given := [name for name in names if name in self.arguments]:
            self.shown["parameters"] = ", ".join(str(self.arguments[name]) for name in given)
            self.parameters = {name: self.arguments.pop(name) for name in given}
            self.arguments["parameters"] = self.parameters
        for mention in [m for m in self.clause.mentions if m.is_doubtful and m not in self.unread]:
            self.value_words.update(self.clause.words_in(mention.start, mention.end))
        self.values_read = len(self.clause.mentions) - len(self.unread)
        self.unread = [
            mention
            for mention in self.unread
            if not mention.is_doubtful or (mention.kind == "zone" and self.span)
        ]

    @property
    def missing(self) -> list[Field]:
        """The fields that the tool needs and the clause did not give."""

        def is_needed(field: Field) -> bool:
            is_the_file = field.control == "file" and not field.otherwise and not self.arguments
            return field.required or is_the_file

        given = {*self.arguments, *self.parameters, *self.earlier}
        return [field for field in self.fields if field.name not in given and is_needed(field)]

    def open(self, *kinds: str) -> list[Field]:
        """Return the fields of these kinds that have no value yet."""
        return [
            field
            for field in self.fields
            if field.kind in kinds and field.name not in self.arguments
        ]

    def unplaced(self, *kinds: str) -> list[Mention]:
        """Return the mentions of these kinds that no field has taken."""
        return [mention for mention in self.unread if mention.kind in kinds]

    def use(self, *mentions: Mention) -> None:
        """Count mentions as read, and keep their remarks on how they were read."""
        self.unread = [mention for mention in self.unread if mention not in mentions]
        self.remarks += [mention.remark for mention in mentions if mention.remark]

    def put(self, field: Field, value: str, shown: str = "") -> None:
        """Set a field, or add to it if it is a list."""
        name = field.name
        self.arguments[name] = (
            [*self.arguments.get(name, []), value] if field.kind == "list" else value
        )
        self.shown[name] = ", ".join(filter(None, (self.shown.get(name), shown or value)))

    def said(self, phrases: Iterable[str]) -> list[Word]:
        """Return the clause's words that make up any of these phrases."""
        return [word for phrase in phrases for word in words_matching(phrase, self.clause.words)]


def _workflow_fields(tool: Tool, clause: Clause) -> list[Field]:
    """Return the parameters of the template that is named, if this tool takes some."""
    if not {"workflow", "parameters"} <= {field.name for field in tool.fields}:
        return []
    named = {thing.value for thing in clause.things("workflow")}
    found = [template for template in templates() if template.name in named][:1]
    return [
        field_of(parameter, template) for template in found for parameter in template.parameters
    ]
