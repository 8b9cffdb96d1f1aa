"""JSON from outside. In a browser, deep nesting does not raise: it ends Python."""

import json
from typing import Any

from subpoint.formats.nested import MOST_DEPTH, json_depths


def is_shallow(text: str) -> bool:
    few_brackets = text.count("[") + text.count("{") <= MOST_DEPTH
    return few_brackets or bool(json_depths(text).max(initial=0) <= MOST_DEPTH)


def loads(text: str, **options: Any) -> Any:
    """Raises `ValueError` for all that it cannot read."""
    if not is_shallow(text):
        raise ValueError(f"it is nested more than {MOST_DEPTH} deep")
    return json.loads(text, **options)
