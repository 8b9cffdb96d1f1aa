"""The check that every text passes on its way in, and the texts within nested values."""

from collections.abc import Callable, Mapping
from typing import Any

from subpoint.core.errors import InputError, LimitError
from subpoint.core.limits import NAME_CHARACTERS


def check_text(text: str, what: str, *, is_name: bool = True) -> None:
    """Refuse a text that could not be stored, and a name that is too long."""
    if is_name and len(text) > NAME_CHARACTERS:
        raise LimitError(
            f"{what} has {len(text):,} characters, and the limit is {NAME_CHARACTERS:,}."
        )
    try:
        if not text.isascii():
            text.encode()
    except UnicodeEncodeError as error:
        raise InputError(
            f"{what} contains invalid Unicode: character {error.start + 1:,} is half of a "
            "surrogate pair. Remove it, or save the text again as UTF-8."
        ) from None


def check_texts(value: object, what: str, *, is_name: bool = True) -> None:
    """Check every text within lists and mappings. A mapping's keys always count as names."""
    waiting = [value]
    while waiting:
        item = waiting.pop()
        if isinstance(item, str):
            check_text(item, what, is_name=is_name)
        elif isinstance(item, Mapping):
            for key in item:
                check_text(str(key), what)
            waiting += item.values()
        elif isinstance(item, list | tuple):
            waiting += item


def map_texts(value: Any, change: Callable[[str], Any]) -> Any:
    """Return a value with every text in its lists and dictionaries changed. Keys stay the same."""
    if isinstance(value, str):
        return change(value)
    if isinstance(value, dict):
        return {key: map_texts(item, change) for key, item in value.items()}
    return [map_texts(item, change) for item in value] if isinstance(value, list) else value
