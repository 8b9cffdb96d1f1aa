"""What pydantic finds wrong, in our own sentences."""

from typing import Any

from pydantic import ValidationError

from subpoint.core.wording import shortened

_MOST_FAULTS = 5
# By pydantic's type of error, or else by the first word of that.
_MUST = {
    "greater_than": "be greater than {gt}",
    "greater_than_equal": "be at least {ge}",
    "less_than": "be less than {lt}",
    "less_than_equal": "be at most {le}",
    "too_short": "have {min_length} or more values",
    "too_long": "have {max_length} values at most",
    "string_too_short": "not be empty",
    "string_too_long": "have {max_length} characters at most",
    "string_pattern_mismatch": "be written in its usual form",
    "literal_error": "be {expected}",
    "union_tag_invalid": "be of the kind {expected_tags}",
    "finite_number": "be a finite number",
    "float": "be a number",
    "int": "be a whole number",
    "bool": "be yes or no",
    "string": "be text",
    **dict.fromkeys(("list", "tuple", "set", "frozen"), "be a list"),
    **dict.fromkeys(("dict", "model", "union"), "be an object of names and values"),
}


def explain(error: ValidationError) -> str:
    """Put a validation error into sentences, each of which begins with its field's name.

    A form needs that name to show the sentence beside its field.
    """
    sentences = []
    faults = error.errors()
    for fault in faults[:_MOST_FAULTS]:
        kind, field = fault["type"], ".".join(str(part) for part in fault["loc"])
        if kind == "missing":
            sentences.append(f"{field} is required.")
            continue
        if kind == "extra_forbidden":
            sentences.append(f"{shortened(field)} is not known here.")
            continue
        # A list whose only value was refused is not also too short.
        if kind == "too_short" and any(f["loc"][:-1] == fault["loc"] for f in faults):
            continue
        if must := _MUST.get(kind) or _MUST.get(kind.partition("_")[0]):
            bounds = {name: _spelt(value) for name, value in fault.get("ctx", {}).items()}
            given = fault["input"]
            is_shown = isinstance(given, str | int | float) and str(given).strip()
            instead = f", not “{shortened(str(given).removesuffix('.0'), 40)}”" if is_shown else ""
            reason = f"{'' if field else 'It '}must {must.format_map(bounds)}{instead}"
        else:
            reason = fault["msg"].removeprefix("Value error, ").rstrip(".")
        sentences.append(f"{field}: {reason}." if field else f"{reason}.")
    return " ".join(dict.fromkeys(sentences))


def _spelt(value: Any) -> str:
    return f"{value:,.12g}" if isinstance(value, int | float) else str(value).replace("'", "")
