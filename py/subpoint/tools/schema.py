"""An argument model as a JSON Schema that every provider takes, and as fields to type into."""

import json
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic import BaseModel

from subpoint.core.arguments import PREFIX, ControlName, Names

FieldKind = Literal["text", "number", "flag", "time", "choice", "list", "json"]

_DROPPED = {"title", "$defs", "additionalProperties", "minLength", "discriminator"}
_BOUNDS = {"ge": "minimum", "le": "maximum", "gt": "exclusiveMinimum", "lt": "exclusiveMaximum"}


_UNITS = {"s": "s", "min": "min", "hours": "hours", "years": "years", "deg": "°", "percent": "%"}
_UNITS |= {"km": "km", "m2": "m²", "kg": "kg", "m_s": "m/s", "km_s": "km/s", "deg_s": "°/s"}
_UNITS |= {"w": "W", "wh": "Wh", "gb": "GB", "mbps": "Mbit/s", "ghz": "GHz", "db": "dB"}
# In a name such as price_per_min, the last word is no unit of the value.
_UNIT_ENDING = re.compile(rf"(?<!_per)_({'|'.join(_UNITS)})$")


def with_standard_bounds(node: Any) -> Any:
    """Rename the bounds that pydantic writes behind a validator to those of JSON Schema."""
    if isinstance(node, list):
        return [with_standard_bounds(item) for item in node]
    if not isinstance(node, dict):
        return node
    return {
        _BOUNDS.get(k, k) if isinstance(v, int | float) else k: with_standard_bounds(v)
        for k, v in node.items()
    }


def plain_schema(model: type[BaseModel]) -> dict[str, Any]:
    """Return a model's schema without references, nulls and titles, which trip small models."""
    schema = with_standard_bounds(model.model_json_schema())
    plain: dict[str, Any] = _plain(schema, schema.get("$defs", {}), ())
    plain.pop("description", None)
    return plain


def _plain(node: dict[str, Any], definitions: dict[str, Any], within: tuple[str, ...]) -> Any:
    """Return a JSON schema with its references and optional types resolved, and no clutter."""
    node = dict(node)
    if reference := node.pop("$ref", None):
        name = reference.rpartition("/")[2]
        target = {} if name in within else definitions[name]
        return _plain(target | node, definitions, (*within, name))
    options = [o for o in node.pop("anyOf", node.pop("oneOf", [])) if o.get("type") != "null"]
    if len(options) == 1:
        return _plain(options[0] | node, definitions, within)
    if options:
        node["anyOf"] = [_plain(option, definitions, within) for option in options]
    if "prefixItems" in node:
        node["items"] = {"type": node.pop("prefixItems")[0].get("type", "number")}
    elif "items" in node:
        node["items"] = _plain(node["items"], definitions, within)
    if "properties" in node:
        node["properties"] = {
            name: _plain(child, definitions, within) for name, child in node["properties"].items()
        }
    if node.get("default", 0) in (None, [], {}, ""):
        del node["default"]
    return {key: value for key, value in node.items() if key not in _DROPPED}


def for_models(node: Any) -> Any:
    """Remove our own keys from a schema, and put what a model needs of them in the description."""
    if not isinstance(node, dict):
        return [for_models(item) for item in node] if isinstance(node, list) else node
    plain = {k: for_models(v) for k, v in node.items() if not k.startswith(PREFIX)}
    if isinstance(node.get("type"), str):
        # Gemini refuses exclusive bounds. The tool itself still refuses the bound's own value.
        for bound in ("Minimum", "Maximum"):
            if f"exclusive{bound}" in plain:
                plain[bound.lower()] = plain.pop(f"exclusive{bound}")
        is_time = plain.pop("format", "") == "date-time"
        words = _described(node.get("description", ""), node.get(f"{PREFIX}otherwise", ""))
        if words := f"UTC time. {words}".strip() if is_time else words:
            plain["description"] = words
    return plain


def _described(description: str, otherwise: str) -> str:
    return f"{description} Default: {otherwise}.".strip() if otherwise else description


def phrases(text: str) -> tuple[str, ...]:
    return tuple(filter(None, (phrase.strip() for phrase in text.split(","))))


@dataclass(frozen=True)
class Field:
    """An argument as `core.arguments.argument` declares it."""

    name: str
    kind: FieldKind
    required: bool
    default: Any = None
    description: str = ""
    choices: tuple[str, ...] = ()
    label: str = ""
    unit: str = ""
    names: Names | None = None
    synonyms: tuple[str, ...] = ()
    choice_words: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """This has each choice's caption and then its synonyms. A flag's are "true" and "false"."""
    suggestions: Sequence[str] = ()
    stand_in: Any = None
    negated_by: tuple[str, ...] = ()
    named_values: Mapping[str, float] = field(default_factory=dict)
    ends: str = ""
    needs: str = ""
    otherwise: str = ""
    hint: str = ""
    section: str = ""
    control: ControlName | None = None
    is_numeric: bool = False
    """Whether the argument is a number or a list of numbers."""
    is_whole: bool = False
    least: float = -math.inf
    most: float = math.inf
    axis: str = ""
    """The axis, "Latitude" or "Longitude", of a coordinate that may name a hemisphere."""
    emptied: Any = None

    @property
    def caption(self) -> str:
        unit = "UTC" if self.kind == "time" else self.unit
        return f"{self.label} ({unit})" if unit else self.label

    @property
    def usage(self) -> str:
        """The argument's kind, default and description, in one line."""
        kind = " | ".join(self.choices) or self.kind
        default = "" if self.default is None else f", default {json.dumps(self.default)}"
        needed = ", required" if self.required else default
        return f"{kind}{needed}. {_described(self.description, self.otherwise)}".strip()

    def allows(self, number: float) -> bool:
        """Tell whether a number is within the argument's bounds.

        The tool may have further rules.
        """
        return self.least <= number <= self.most and not (self.is_whole and number % 1)


def fields_of(schema: dict[str, Any]) -> list[Field]:
    """List the fields of a schema, the required ones first."""
    required = schema.get("required", ())
    fields = [_field(n, node, n in required) for n, node in schema.get("properties", {}).items()]
    return sorted(fields, key=lambda field: not field.required)


def _field(name: str, node: dict[str, Any], required: bool) -> Field:
    """Read a field's kind, choices and declared facts from its node of a schema."""
    facts = {k.removeprefix(PREFIX): v for k, v in node.items() if k.startswith(PREFIX)}
    choices, kind = tuple(map(str, node.get("enum", ()))), _kind(node)
    value = node.get("items", node)
    words = {str(choice): _caption(str(choice)) for choice in value.get("enum", ())}
    words |= {"true": "Yes", "false": "No"} if kind == "flag" else {}
    given = facts.pop("choices", {})
    description = node.get("description", "")
    unit = _UNITS[ending[1]] if (ending := _UNIT_ENDING.search(name)) else ""
    facts = {"label": _caption(name), "unit": unit, "hint": description} | facts
    facts |= {key: phrases(facts.get(key, "")) for key in ("synonyms", "negated_by")}
    facts["is_numeric"] = _kind(value) == "number"
    facts["is_whole"] = value.get("type") == "integer"
    facts["least"] = value.get("minimum", value.get("exclusiveMinimum", -math.inf))
    facts["most"] = value.get("maximum", value.get("exclusiveMaximum", math.inf))
    facts["choice_words"] = {
        choice: phrases(given.get(choice, text)) for choice, text in words.items()
    }
    return Field(name, kind, required, node.get("default"), description, choices, **facts)


def _caption(name: str) -> str:
    """Write an argument's or a choice's name as a caption, without any unit at its end."""
    return _UNIT_ENDING.sub("", name).replace("_", " ").capitalize()


def _kind(node: dict[str, Any]) -> FieldKind:
    """Return the kind of field that a node of a schema describes."""
    if "enum" in node:
        return "choice"
    if node.get("format") == "date-time":
        return "time"
    if node.get("type") == "array":
        return "list" if _kind(node.get("items", {})) not in ("json", "list") else "json"
    kinds: dict[str, FieldKind] = {
        "string": "text",
        "number": "number",
        "integer": "number",
        "boolean": "flag",
    }
    return kinds.get(node.get("type", ""), "json")
