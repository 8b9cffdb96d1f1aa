"""Names, the trash, and deleting for good."""

from collections.abc import Callable
from itertools import count
from typing import NamedTuple

from subpoint.core.errors import DamagedError, InputError, StorageFullError
from subpoint.core.wording import shortened
from subpoint.library.artifact import Artifact, Entry, Kind
from subpoint.library.library import (
    BY_CONTENT,
    Library,
    Writes,
    artifact_key,
    column_key,
    entry_key,
)
from subpoint.library.models import MODELS
from subpoint.library.operations import record_key, volumes_needed
from subpoint.library.records import parse_json
from subpoint.library.scenes import catalogues_needed
from subpoint.scene.lookup import folded

NAMED_KINDS: tuple[Kind, ...] = ("scenario", "workflow")
"""The kinds of artifact that are called up by name, so that no two of a kind share one."""


def unused_name(name: str, taken: set[str]) -> str:
    """Return the name, numbered if need be so that it is none of the folded names in `taken`."""
    candidates = (name if number == 1 else f"{name} ({number})" for number in count(1))
    return next(candidate for candidate in candidates if folded(candidate) not in taken)


async def taken_names(library: Library, kind: Kind) -> set[str]:
    """Return the folded names of the artifacts of one kind, outside the trash."""
    return {folded(entry.name) for entry in (await library.listing(kind)).entries}


async def free_name(library: Library, kind: Kind, name: str) -> str:
    """Return the name, numbered if need be so that no artifact of this kind has it."""
    return unused_name(name, await taken_names(library, kind))


async def rename(library: Library, entry: Entry, name: str) -> None:
    """Rename an artifact, unless it is called up by name and another has the new one."""

    async def change(writes: Writes) -> None:
        namesakes = await library.named(entry.kind, name) if entry.kind in NAMED_KINDS else []
        if any(namesake.id != entry.id for namesake in namesakes):
            raise InputError(f"There is already a {entry.kind} “{shortened(name)}”.")
        await library.stage(writes, (await library.read(Artifact, entry.id)).replace(name=name))

    await library.transact(change)


async def move_to_trash(library: Library, artifact_id: str) -> bool:
    """Move an artifact to the trash, and tell whether the store was found to be full."""

    async def mark(writes: Writes) -> None:
        entry = await library.find(MODELS, artifact_id)
        writes[entry_key(entry.id)] = entry.replace(trashed=True).model_dump_json()

    async def unlist(writes: Writes) -> None:
        writes[entry_key((await library.find(MODELS, artifact_id)).id)] = None

    try:
        await library.transact(mark)
    except StorageFullError:
        await library.transact(unlist)
        return True
    return False


async def take_from_trash(library: Library, artifact_id: str) -> str:
    """Restore an artifact and return its name, which is new if the old one has been taken."""

    async def change(writes: Writes) -> str:
        entry = await library.find(MODELS, artifact_id, trashed=True)
        is_named = entry.trashed and entry.kind in NAMED_KINDS
        if is_named and await library.named(entry.kind, entry.name):
            name = await free_name(library, entry.kind, entry.name)
            await library.stage(writes, (await library.read(Artifact, entry.id)).replace(name=name))
            return name
        writes[entry_key(entry.id)] = entry.replace(trashed=False).model_dump_json()
        return entry.name

    return await library.transact(change)


class Inventory(NamedTuple):
    entries: list[Entry]
    """The entries of every kind, in the trash or not."""
    has_damage: bool


async def inventory(library: Library) -> Inventory:
    """Return the entries of the whole library with its trash, and whether any is damaged."""
    kept, trash = [await library.listings(MODELS, trashed=trashed) for trashed in (False, True)]
    return Inventory([*kept.entries, *trash.entries], bool(kept.damaged))


async def delete_for_good(library: Library, chosen: Callable[[Entry], bool]) -> tuple[int, int]:
    """Delete the chosen artifacts, and count those that went and those still needed."""

    async def change(writes: Writes) -> tuple[int, int]:
        entries, has_damage = await inventory(library)
        going = {entry.id: entry for entry in entries if chosen(entry)}
        asked = len(going)
        kept = [entry for entry in entries if entry.id not in going]
        for entry in kept:
            kept.extend(
                going.pop(artifact_id) for artifact_id in entry.artifact_ids if artifact_id in going
            )
        for artifact_id in going:
            writes[entry_key(artifact_id)] = writes[artifact_key(artifact_id)] = None
        # What a damaged record needs is unknown, so then nothing that is shared may go.
        if not has_damage:
            writes.update(dict.fromkeys(await _unused_keys(library, kept)))
        return len(going), asked - len(going)

    return await library.transact(change)


async def _unused_keys(library: Library, kept: list[Entry]) -> set[str]:
    """Return the keys of the shared records that none of the kept artifacts needs."""
    store = library.store
    needed = {f"scene/{scene_hash}" for entry in kept for scene_hash in entry.scene_hashes}
    try:
        for row in filter(None, await store.get(sorted(needed))):
            needed.update(
                f"catalogue/{content_hash}"
                for content_hash in catalogues_needed(parse_json(row.text))
            )
    except DamagedError:
        needed.update(await store.keys("scene/"), await store.keys("catalogue/"))
    records = {record_key(content_hash) for entry in kept for content_hash in entry.record_hashes}
    try:
        for row in filter(None, await store.get(sorted(records))):
            needed.update([row.key, *volumes_needed(row.text)])
    except DamagedError:
        needed.update(await store.keys(record_key("")))
    needed.update(
        column_key(content_hash) for entry in kept for content_hash in entry.column_hashes
    )
    return {key for prefix in BY_CONTENT for key in await store.keys(prefix)} - needed
