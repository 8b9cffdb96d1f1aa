"""Tool calls that a server has passed on as text.

Ollama does so even with sound calls, where it cannot find their tag in the model's template.
"""

import re

from subpoint.assistant.messages import Call, compact
from subpoint.formats import shallow_json

# SmolLM3 sometimes opens a call with the closing tag.
_TAG = re.compile("</?tool_call>")
_ANY_CALL = re.compile(
    r"""^\s*(?:```\w*\s*)?[\[{\s]*["']name["']\s*:(?=.*["'](?:arguments|parameters)["'])"""
    r"|<[|/]?(?:tool_call|function)\b|\[TOOL_CALLS\]",
    re.DOTALL,
)
_NAME = re.compile(r"""(?:["']name["']\s*:\s*["']|<function=)([\w-]+)""")


def before_calls(text: str) -> str:
    """Return the part of a reply that is meant for the operator."""
    return _TAG.split(text, maxsplit=1)[0]


def sound_calls(text: str) -> list[Call]:
    """Return the calls with which a reply's text ends, each whole, in tags and not quoted."""
    said, *blocks = _TAG.split(text)
    if said.count("`") % 2 or said.rpartition("\n")[2].strip():
        return []
    calls = []
    for block in filter(str.strip, blocks):
        try:
            call = shallow_json.loads(block)
            calls.append(Call("", call["name"].strip(), compact(call["arguments"])))
        except (ValueError, KeyError, TypeError, AttributeError):
            return []
    return calls


def broken_call(text: str) -> Call | None:
    """Return what looks like a call in a reply's text but cannot be run, if anything does."""
    name = _NAME.search(text) if _ANY_CALL.search(text[:2000]) else None
    return Call("", name[1], "{}") if name else None
