"""How a tool declares an argument, for its form, its plain words and its schema at once."""

from collections.abc import Mapping
from typing import Any, Literal

from pydantic import Field, GetJsonSchemaHandler

Names = Literal[
    "gateway", "satellite", "constellation", "place", "what_if", "injected", "analysis", "side",
    "result", "plan", "table", "column", "report", "chart", "scenario", "workflow", "artifact",
    "city", "region", "sites", "provider", "band", "target",
]  # fmt: skip
"""These are the kinds of thing that an argument's value can name.

A `plan` is a result that can be committed, and a `side` is a scene to compare.
"""

ControlName = Literal["lines", "file", "pairs", "none"]
"""These are the controls of a form other than a single line. Forms leave out a `none`."""

PREFIX = "x-"
"""The prefix that marks our own keys in a JSON Schema. No model is sent them."""


class Declared:
    """Facts that hold for every argument of an `Annotated` type, unless overridden."""

    def __init__(self, **facts: Any) -> None:
        self.keys = {PREFIX + name: fact for name, fact in facts.items() if fact is not None}

    def __get_pydantic_json_schema__(self, schema: Any, handler: GetJsonSchemaHandler) -> Any:
        return handler(schema) | self.keys


def argument(
    default: Any = ...,
    label: str | None = None,
    unit: str | None = None,
    *,
    names: Names | None = None,
    synonyms: str | None = None,
    choices: Mapping[str, str] | None = None,
    suggestions: tuple[str, ...] | None = None,
    stand_in: str | int | None = None,
    negated_by: str | None = None,
    named_values: Mapping[str, float] | None = None,
    ends: str | None = None,
    needs: str | None = None,
    otherwise: str | None = None,
    emptied: Any = None,
    hint: str | None = None,
    section: str | None = None,
    control: ControlName | None = None,
    **field: Any,
) -> Any:
    """Declare a tool's argument: a pydantic `Field` with facts for forms and plain words.

    By default the label and the unit come from the name, so `swath_km` is a "Swath" in km.
    `synonyms` lists, between commas, the words that stand near the value in a request. `choices`
    gives each choice's caption, followed by its synonyms. `suggestions` are the usual values of a
    free text. `otherwise` says what holds if the argument is left out.

    A form shows `hint` in place of the description, folds each `section` away, and sends `emptied`
    if the user deletes the present value.

    The other facts serve plain words. `stand_in` is proposed for a value that was not said.
    `negated_by` has the words that change a number's sign. A time `ends` the span that
    another argument begins, and an argument means nothing without the one that it `needs`. A free
    text is what follows one of its `synonyms`. `named_values` has the phrases that stand for a
    number, as "daylight" does for a Sun at 0°.
    """
    facts = Declared(label=label, unit=unit, names=names, synonyms=synonyms, choices=choices).keys
    facts |= Declared(otherwise=otherwise, hint=hint, section=section, control=control).keys
    facts |= Declared(suggestions=suggestions, stand_in=stand_in, negated_by=negated_by).keys
    facts |= Declared(ends=ends, needs=needs, emptied=emptied, named_values=named_values).keys
    more = field.pop("json_schema_extra", {})

    def extend(schema: dict[str, Any]) -> None:
        schema.update(facts)
        more(schema) if callable(more) else schema.update(more)

    return Field(default, json_schema_extra=extend, **field)
