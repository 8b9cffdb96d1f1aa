"""A tool: a typed function with an argument model. All entrances are made from this."""

import inspect
import re
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime, tzinfo
from functools import cached_property
from typing import Any, Literal, TypeVar

from pydantic import ValidationError

from subpoint.core.errors import InputError
from subpoint.core.refusals import explain
from subpoint.core.texts import check_text, check_texts
from subpoint.core.values import Frozen, Validated
from subpoint.tools.outcome import Outcome
from subpoint.tools.schema import Field, fields_of, for_models, phrases, plain_schema
from subpoint.tools.typed_values import read_field

Function = TypeVar("Function", bound=Callable[..., Awaitable[Outcome]])

Reach = Literal["all", "direct", "operator"]
"""The callers that may use a tool: everyone, all but workflows, or the operator alone."""

Effect = Literal["reads", "exports", "changes", "destroys"]
"""A call only reads or computes, gives a file, changes something, or may lose something."""

Present = Callable[..., dict[str, Any]]
"""This gives the present settings from the scene, the first argument and any band."""

NOTES = "Notes"
"""The group of tools that exist only while Notes are on."""
RECALLING_TOOLS = ("list_notes", "read_notes", "search_notes")

DECLARED: dict[str, "Tool"] = {}


class NoArguments(Frozen):
    pass


@dataclass(frozen=True)
class Tool:
    name: str
    group: str
    description: str
    arguments: type[Validated]
    run: Callable[..., Awaitable[Outcome]]
    """The tool's function, which takes a `Context` and the parsed arguments."""
    caption: str = ""
    verb: str = "Run"
    """The word on the button that sends the tool's form."""
    synonyms: tuple[str, ...] = ()
    """The phrases that ask for the tool. Each word of one must occur in a request, in any order."""
    examples: tuple[str, ...] = ()
    """Requests in plain words that the tool answers."""
    edits: bool = False
    """Whether the tool returns a scene or a view. Such tools take turns and call no others."""
    effect: Effect = "changes"
    listed_under: str = ""
    """The commoner tool that stands for this one in a model's list, and names it there."""
    reach: Reach = "all"
    pins: Mapping[str, str] | None = None
    """The argument that a pinned gateway or satellite fills. Default: the first to name one."""
    for_users: tuple[str, Mapping[str, Any]] | None = None
    """The tool and the arguments that ask its question of a fleet that serves users."""
    defaults: Callable[..., Mapping[str, Any]] | None = None
    """This gives the other arguments' values in this scene, from a `Context` and the given ones."""
    opposite: str = ""
    """The tool that takes its effect back. Words for that one never ask for this one."""
    present: Present | None = None
    """This gives a form's starting values, if the tool changes only what it is given."""

    @property
    def reads(self) -> bool:
        """Whether it leaves the scene and the saved work as they are, but for a new result."""
        return self.effect in ("reads", "exports")

    @cached_property
    def _declared_schema(self) -> dict[str, Any]:
        return plain_schema(self.arguments)

    @cached_property
    def schema(self) -> dict[str, Any]:
        """The schema of the tool's arguments, as a model is sent it."""
        schema: dict[str, Any] = for_models(self._declared_schema)
        return schema

    @cached_property
    def fields(self) -> list[Field]:
        return fields_of(self._declared_schema)

    def check_texts(self, given: Mapping[str, Any]) -> None:
        """Refuse texts that could not be stored. Only documents may be longer than a name."""
        documents = {
            field.name
            for field in self.fields
            if field.control in ("file", "lines")
            or field.kind == "json"
            or field.name in ("text", "places")
        }
        for name, value in given.items():
            check_text(str(name), "An argument's name")
            check_texts(value, f"{name}: the text", is_name=name not in documents)

    def parse(self, given: Mapping[str, Any], **context: Any) -> Any:
        """Validate the given arguments. A null is one that was left out, as many models send it."""
        present = {name: value for name, value in given.items() if value is not None}
        try:
            return self.arguments.model_validate(present, context=context)
        except ValidationError as error:
            refused = {fault["loc"][0] for fault in error.errors() if fault["loc"]}
            fields = [f for f in self.fields if f.name in refused and f.name in present]
            as_said = {f.name: _as_said(f, present[f.name], context.get("clock")) for f in fields}
            # By their texts, since NaN differs from itself.
            if read := {n: v for n, v in as_said.items() if repr(v) != repr(present[n])}:
                return self.parse(present | read, **context)
            known = ", ".join(self.arguments.model_fields) or "no arguments"
            unknown = any(fault["type"] == "extra_forbidden" for fault in error.errors())
            hint = f" {self.name} takes: {known}." if unknown else ""
            raise InputError(explain(error) + hint) from None


def time_in_words(field: Field, typed: str, clock: datetime, zone: tzinfo = UTC) -> datetime | None:
    """Read a field's time from words such as "tomorrow 6am", or return None."""
    from subpoint.language.times import moment_in_words

    return moment_in_words(typed, clock, zone, is_end=bool(field.ends))


def _as_said(field: Field, given: Any, clock: datetime | None) -> Any:
    """Read a value as people say it: a number with its unit, a caption, or a time in words."""
    if field.kind == "list" and isinstance(given, list | tuple):
        if not (field.is_numeric or field.choice_words):
            return given
        one = replace(field, kind="number" if field.is_numeric else "choice")
        return [_as_said(one, item, clock) for item in given]
    if not isinstance(given, str):
        return given
    if field.kind == "time" and clock:
        return time_in_words(field, given, clock) or given
    return read_field(field, given) if field.is_numeric or field.choice_words else given


def tool(
    group: str,
    caption: str,
    *,
    verb: str = "",
    edits: bool = False,
    effect: Effect = "changes",
    listed_under: str = "",
    reach: Reach = "all",
    opposite: str = "",
    present: Present | None = None,
) -> Callable[[Function], Function]:
    """Declare `async def name(context, args: Model)`. `verb` defaults to the caption's first word.

    Its docstring is its description, then `Synonyms:` between commas and `Examples:` between bars.
    A tool with `present` is an editor of settings, so it edits the scene and its verb is "Save".
    """

    def declare(function: Function) -> Function:
        docstring = " ".join((function.__doc__ or "").split())
        description, synonyms, examples = re.split(" Synonyms: | Examples: ", docstring)
        DECLARED[function.__name__] = Tool(
            name=function.__name__,
            group=group,
            description=description,
            arguments=inspect.get_annotations(function)["args"],
            run=function,
            caption=caption,
            verb=verb or ("Save" if present else caption.split()[0]),
            synonyms=phrases(synonyms),
            examples=tuple(examples.split(" | ")),
            edits=edits or bool(present),
            effect=effect,
            listed_under=listed_under,
            reach=reach,
            opposite=opposite,
            present=present,
        )
        return function

    return declare
