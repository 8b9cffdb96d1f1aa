"""Plain data cut down to a size, saying at each place what was left out."""

from collections.abc import Callable
from typing import Any

from subpoint.assistant.messages import as_sent, compact

# The most entries of a list and characters of a text, from roomy to bare.
_STEPS = ((1000, 8000), (100, 2000), (40, 600), (20, 400), (12, 300), (6, 240), (3, 200), (1, 120))
_FINDING_CHARACTERS = 400


def fitted(content: dict[str, Any], most_bytes: int, spell: Callable[[Any], str] = compact) -> str:
    """Return content as text of at most `most_bytes` inside a request. The last keys go first."""

    def fits(text: str) -> bool:
        return len(as_sent(text)) <= most_bytes

    for most_items, most_characters in _STEPS:
        cut: dict[str, Any] = _cut(content, most_items, most_characters)
        if "message" in content:
            cut["message"] = _cut(content["message"], 1, max(most_characters, _FINDING_CHARACTERS))
        if fits(text := spell(cut)):
            return text
    dropped: list[str] = []
    while cut and not fits(text):
        dropped.append(cut.popitem()[0])
        text = spell(cut | {"left_out": dropped})
    return text


def _cut(value: Any, most_items: int, most_characters: int) -> Any:
    """Shorten every list and text within a value, and mark each place that was cut."""
    if isinstance(value, str) and len(value) > most_characters:
        # Half of a number would be read as another number.
        return value[:most_characters].rstrip("0123456789,.:") + "…"
    if isinstance(value, dict):
        return {key: _cut(inner, most_items, most_characters) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        kept = [_cut(inner, most_items, most_characters) for inner in value[:most_items]]
        more = len(value) - most_items
        return [*kept, f"… {more} more, left out for room"] if more > 0 else kept
    return value
