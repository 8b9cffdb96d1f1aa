"""Descriptions and refusals are written for models too. This puts captions in place of names."""

import re
from collections.abc import Iterable

from subpoint.tools.registry import TOOLS
from subpoint.tools.schema import Field

# What stands in quotes is the user's, or is to be typed as it is.
_NAME_OR_QUOTATION = re.compile(
    r'"[^"]*"|“[^”]*”|(?:^|(?<=\. ))[a-z]+(?=: | is required)|(?<![/$])\b[a-z]+(?:_[a-z0-9]+)+\b'
)


def in_words(text: str, fields: Iterable[Field] = ()) -> str:
    """Replace the names of tools, arguments and choices in a text by their captions.

    Any other word stays, since it may be a gateway's name.
    """
    labels: dict[str, str] = {}
    for field in fields:
        labels |= {choice: words[0] for choice, words in field.choice_words.items()}
        labels[field.name.rpartition(".")[2]] = field.label

    def spelled(found: re.Match[str]) -> str:
        name = found[0]
        tool = TOOLS.get(name) if "_" in name and name not in labels else None
        caption = tool.caption if tool else labels.get(name)
        return f"“{caption}”" if caption else name

    return _NAME_OR_QUOTATION.sub(spelled, text)


def in_words_of(text: str, tool_name: str) -> str:
    """Put captions into a tool's message, and build its schema only if the message needs that."""
    needs_words = any(found[0][0] not in '"“' for found in _NAME_OR_QUOTATION.finditer(text))
    tool = TOOLS.get(tool_name) if needs_words else None
    return in_words(text, tool.fields) if tool else text
