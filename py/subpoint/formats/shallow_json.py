"""JSON from outside. In a browser, deep nesting does not raise: it ends Python."""

import json
import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

MOST_DEPTH = 64
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{}'))
_COMMENT = re.compile(r"//(?<!://)|/\*")
_TRAILING_COMMA = re.compile(r'("(?:[^"\\]++|\\.?)*+"?)|,(?=\s*+[\]}])')


def strict_json(text: str) -> str:
    """Remove the comments and trailing commas that people type, keeping every line's number."""
    if _COMMENT.search(text):
        import jsonstrip

        text = jsonstrip.strip(text)
    if re.search(r",\s*[\]}]", text):
        text = _TRAILING_COMMA.sub(lambda match: match[1] or " ", text)
    return text


def json_depths(text: str) -> NDArray[np.int32]:
    """Return the depth of nesting after each bracket that stands outside a string."""
    data = text.encode(errors="replace").replace(b"\\\\", b"").replace(b'\\"', b"")
    marks = np.frombuffer(data.translate(None, _NOT_STRUCTURE).replace(b'""', b""), np.uint8)
    is_quote = marks == ord('"')
    brackets = marks[~is_quote & ~np.logical_xor.accumulate(is_quote)]
    opens = (brackets == ord("[")) | (brackets == ord("{"))
    return np.cumsum(2 * opens.astype(np.int8) - 1, dtype=np.int32)


def is_shallow(text: str) -> bool:
    """Tell whether a text nests shallowly enough to parse. Brackets in comments count too."""
    if text.count("[") + text.count("{") <= MOST_DEPTH:
        return True
    # A reader may start anywhere, so stray closing brackets make no room for later ones.
    depths = np.append(np.int32(0), json_depths(text))
    return bool((depths - np.minimum.accumulate(depths)).max() <= MOST_DEPTH)


def loads(text: str, **options: Any) -> Any:
    """Parse JSON, and raise `ValueError` for anything unreadable, including deep nesting."""
    if not is_shallow(text):
        raise ValueError(f"it is nested more than {MOST_DEPTH} deep")
    return json.loads(text, **options)
