"""A chart's spec with every name in a form that Vega can draw, and that SVG can hold."""

import re
from typing import Any

from subpoint.core.wording import visible

# Vega groups rows in plain JavaScript objects, where these keys are always taken.
_INHERITED = re.compile(
    r"constructor|to(Locale)?String|valueOf|hasOwnProperty|isPrototypeOf|propertyIsEnumerable"
    r"|__\w+__"
)
_NO_BREAK_SPACE = "\xa0"


def drawable(spec: Any) -> Any:
    """Return a spec in which every text is one that Vega can group by and SVG can hold."""
    if isinstance(spec, str):
        return spec + _NO_BREAK_SPACE if _INHERITED.fullmatch(spec) else visible(spec)
    if isinstance(spec, dict):
        return {key: drawable(value) for key, value in spec.items()}
    return [drawable(item) for item in spec] if isinstance(spec, list) else spec
