"""What takes the library's space, and which results could be cleared."""

from collections import Counter
from dataclasses import dataclass

from subpoint.library.artifact import Entry
from subpoint.library.library import Library, artifact_key, column_key
from subpoint.library.store import DOWNLOADS
from subpoint.library.upkeep import inventory

LARGE_BYTES = 100_000

_KINDS = {
    "result": "Results",
    "summary": "Results",
    "report": "Reports and charts",
    "chart": "Reports and charts",
    "scenario": "Scenarios and workflows",
    "workflow": "Scenarios and workflows",
}
_OTHERS = {
    "scene/": "Scenes and element sets",
    "catalogue/": "Scenes and element sets",
    "record/": "Operations records",
    DOWNLOADS: "Downloads",
    "note/": "Notes",
}


@dataclass(frozen=True)
class Usage:
    bytes_by_part: dict[str, int]
    """The bytes of each part of the library, largest first. A shared table counts once."""
    clearable: list[tuple[Entry, int]]
    """Large results that no report or chart uses, with their bytes, largest first."""


async def usage(library: Library) -> Usage:
    """Measure the space that each part of the library takes, and find the large results."""
    entries, sizes = (await inventory(library)).entries, await library.store.sizes()
    parts, counted_keys = Counter[str](), set[str]()
    # A report in the trash can be restored, and so still uses its results.
    used = {artifact_id for entry in entries for artifact_id in entry.artifact_ids}
    clearable = []
    for entry in sorted(entries, key=lambda entry: entry.trashed):
        keys = {artifact_key(entry.id), *map(column_key, entry.column_hashes)}
        part = "Trash" if entry.trashed else _KINDS[entry.kind]
        parts[part] += sum(sizes.get(key, 0) for key in keys - counted_keys)
        counted_keys |= keys
        size = sum(sizes.get(key, 0) for key in keys)
        if entry.kind == "result" and entry.id not in used and size >= LARGE_BYTES:
            clearable.append((entry, size))
    for prefix, part in _OTHERS.items():
        parts[part] += sum(size for key, size in sizes.items() if key.startswith(prefix))
    return Usage(dict((+parts).most_common()), sorted(clearable, key=lambda pair: -pair[1]))
