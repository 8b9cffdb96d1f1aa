"""Numbers and lists as people type them into a form or a command."""

import csv
import re
from collections.abc import Callable, Collection, Sequence
from typing import Any

from subpoint.core.errors import InputError
from subpoint.core.quantities import read_quantity, readings, split_amount
from subpoint.core.units import is_duration, unit_for
from subpoint.core.wording import shortened
from subpoint.formats import shallow_json
from subpoint.scene.lookup import folded
from subpoint.tools.schema import Field

_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}(?P<mark>[,.' ])\d{3}((?P=mark)\d{3})*(?P<rest>[.,]\d+)?")
_SPACED = re.compile(r"\s*(?:[+−-]?[\d.]+(?:[eE][+-]?\d+)?(?:\s+|$)){3}")
_IN_PARTS = re.compile(r"\d+(:[0-5]\d){1,2}|(\d+ ?[a-zA-Z]+ ?){2,}")
_MOST_COMMAS_IN_A_NAME = 5
_LONGEST_NUMBER = 60


def read_field(field: Field, typed: str, is_name: Callable[[str], bool] | None = None) -> Any:
    """Read one typed value. What cannot be read stays text, for the argument model to judge."""
    if field.kind == "number":
        return read_number(field, typed)
    if field.kind == "choice":
        return _choice(field, typed)
    if field.kind == "list" and field.names == "place" and "\n" in typed.strip():
        return [typed]
    if field.kind == "list" and not typed.lstrip().startswith("["):
        if field.is_numeric:
            return [read_number(field, part) for part in _numbers_in(field, typed)]
        return [_choice(field, part) for part in _names_in(typed, field.names and is_name)]
    if field.kind not in ("list", "json"):
        return typed
    try:
        return shallow_json.loads(typed)
    except ValueError as error:
        raise InputError(f"{field.name}: must be valid JSON: {error}.") from None


def _choice(field: Field, typed: str) -> str:
    """Read a choice by its value or by its caption."""
    spellings = {
        folded(spelling).replace("_", " "): choice
        for choice, words in field.choice_words.items()
        for spelling in (words[0], choice)
    }
    wanted = folded(typed[:200]).replace("_", " ")
    return spellings.get(wanted) or spellings.get(wanted.partition(" (")[0], typed)


def read_number(field: Field, typed: str) -> float | str:
    """Return the value in the field's unit, or the text itself if it is not a number."""
    text = " ".join(typed.replace("−", "-").split())
    if len(text) > _LONGEST_NUMBER:
        return typed
    digits, unit = split_amount(text) or ("", "")
    try:
        # The S of 60 S is no second.
        if field.axis and not (digits and (not unit or unit_for(unit, field.unit))):
            from subpoint.formats.sites.coordinates import coordinate_deg

            return coordinate_deg(text, field.axis)
        is_in_parts = is_duration(field.unit) and _IN_PARTS.fullmatch(text)
        # More digits after the first number make a range or a list, which the model reads.
        if not is_in_parts and (not digits or re.search(r"(^|\s)\W?\d", unit)):
            return text
        # A plain number stays text, so that a whole one keeps its type.
        if len(readings(digits)) == 1 and (not unit or unit_for(unit, field.unit) == field.unit):
            return f"{readings(digits)[0]!r}".removesuffix(".0")
        return read_quantity(text, field.unit, allows=field.allows)
    except InputError as error:
        message = str(error).removeprefix(f"“{shortened(text, 30)}” must ")
        raise InputError(
            f"{field.name}: {'' if message == str(error) else 'must '}{message}"
        ) from None


def _numbers_in(field: Field, typed: str) -> list[str]:
    """Split a typed list of numbers, in which a comma may also group thousands."""
    if ";" in typed:
        return _stripped(typed.split(";"))
    # A vector is often pasted with spaces alone. 1 000 000 is one number.
    if _SPACED.fullmatch(typed) and not (field.axis or _GROUPED.fullmatch(typed.strip())):
        return typed.split()
    parts: list[str] = []
    for piece in re.split(r",\s+", typed.strip()):
        # 500,600 is two values, but 35,786 km is one: 35 km is no altitude.
        values = _stripped(piece.split(","))
        is_one = _GROUPED.match(piece) and "," in piece and _is_no_list(field, values)
        parts += [piece] if is_one else values
    return parts


def _is_no_list(field: Field, values: Sequence[str]) -> bool:
    numbers = [found[0] for text in values if (found := re.match(r"-?\d+(\.\d+)?", text))]
    return any(re.match(r"0\d", number) or not field.allows(float(number)) for number in numbers)


def _names_in(typed: str, is_name: Callable[[str], bool] | None) -> list[str]:
    """Split a list of names. A name may hold the separator if it is quoted or is in the scene."""
    quoted = typed.replace("\n", " ").replace("\r", " ").translate(str.maketrans("“”", '""'))
    separator = ";" if ";" in re.sub(r'"[^"]*"', "", quoted) else ","
    pieces = typed.split(separator)
    if re.search(rf'(^|{separator})\s*"', quoted) and len(quoted) < csv.field_size_limit():
        return _stripped(next(csv.reader([quoted], delimiter=separator, skipinitialspace=True)))
    names, at = [], 0
    while at < len(pieces):
        ends = range(min(len(pieces), at + 1 + _MOST_COMMAS_IN_A_NAME), at + 1, -1)
        joined = (end for end in ends if is_name and is_name(separator.join(pieces[at:end])))
        end = next(joined, at + 1)
        names.append(separator.join(pieces[at:end]))
        at = end
    return _stripped(names)


def _stripped(parts: Collection[str]) -> list[str]:
    return [part.strip() for part in parts if part.strip()]


def as_a_list(values: Collection[Any]) -> str:
    """Write values as a list that `read_field` reads back."""
    texts = (str(text).removesuffix(".0") if type(text) is float else str(text) for text in values)
    return ", ".join(
        '"' + text.replace('"', '""') + '"' if re.search(r'[,;"]|^\[', text) else text
        for text in texts
    )
