"""A tool's refusal, beside the fields that it blames and in the form's own words."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from subpoint.tools.schema import Field
from subpoint.views.captions import in_words

_BLAME = re.compile(r"(?:^|(?<=\. ))(?:arguments\.)?(\w+)(?:\.\w+)*(: | (?=is required))")


def placed(message: str, fields: Sequence[Field], typed: Mapping[str, str]) -> dict[str, Any]:
    """Split a refusal into a text `beside` each blamed field, and the rest at the `foot`."""
    by_argument = {field.name.rpartition(".")[2]: field for field in fields}
    blames = [found for found in _BLAME.finditer(message) if found[1] in by_argument]
    starts = [*(found.start() for found in blames), len(message)]
    beside: dict[str, str] = {}
    for found, end in zip(blames, starts[1:], strict=True):
        field, reason = by_argument[found[1]], message[found.end() : end].strip()
        text = f"{field.label} {reason}" if reason.startswith(("must ", "is ")) else reason
        beside[field.name] = f"{beside.get(field.name, '')} {in_words(text, fields)}".strip()
    foot = in_words(message[: starts[0]].strip(), fields)
    if foot and (name := _field_meant(message[: starts[0]], fields, typed)):
        beside, foot = {name: foot} | beside, ""
    whole = " ".join(filter(None, (foot, *beside.values())))
    return {"message": whole, "field": next(iter(beside), ""), "beside": beside, "foot": foot}


def _field_meant(message: str, fields: Sequence[Field], typed: Mapping[str, str]) -> str:
    """Return the field whose text a message quotes, or else the first filled one that it names."""
    filled = [field for field in fields if typed.get(field.name)]
    quoted = re.search(r"“([^”…]+)", message)
    holders = [field for field in filled if quoted and quoted[1] in typed[field.name]]
    named = [f for f in filled if re.search(rf"\b{f.name.rpartition('.')[2]}\b", message)]
    return next((field.name for field in holders or named), "")
