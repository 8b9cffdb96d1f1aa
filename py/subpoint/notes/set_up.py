"""The facts that the operator gives when turning Notes on."""

from collections.abc import Iterable

from subpoint.notes.entries import appended_apart, as_item, gist_of, read_entries, without
from subpoint.notes.paths import CORE

NAME, ZONE = "The operator's name is ", "The operator's time zone is "


def with_fact(core: str, opening: str, value: str, *, replaces: bool = True) -> str:
    """Return the core with one fact set, such as the name, in place of its earlier value."""
    earlier = [e for e in read_entries(CORE, core) if e.text.startswith(opening)]
    if not value.strip() or (earlier and not replaces):
        return core
    item = as_item(f"{opening}{value.strip().removesuffix('.')}.")
    return without(core, earlier, item) if earlier else appended_apart(core, item)


def with_preferences(core: str, lines: Iterable[str]) -> str:
    """Return the core with those preferences added that the core itself lacks."""
    known = {gist_of(entry.text) for entry in read_entries(CORE, core)}
    for item in map(as_item, lines):
        if (gist := gist_of(item.removeprefix("- "))) and gist not in known:
            known.add(gist)
            core = appended_apart(core, item)
    return core
