"""The whole library as one file. Records travel as stored, so damaged ones are kept too."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal

from pydantic import Field

from subpoint.bookings.record import short_hash
from subpoint.core.errors import DamagedError, StorageError
from subpoint.core.values import Moment
from subpoint.library.artifact import Artifact, Entry, kind_of_id, new_id
from subpoint.library.columns import content_hash
from subpoint.library.library import BY_CONTENT, Library, Writes, artifact_key, entry_key
from subpoint.library.models import MODELS
from subpoint.library.records import MIGRATIONS, Record, fields_added, parse_json, restore
from subpoint.library.result import ModelSummary, Result
from subpoint.library.scenes import CatalogueRecord, SceneRecord, catalogues_needed, has_hash
from subpoint.library.store import Row
from subpoint.library.upkeep import NAMED_KINDS, taken_names, unused_name
from subpoint.motion.elements import ElementSets
from subpoint.scene.lookup import folded

# Settings stay out: they hold the key, and a restored file must not point the page at a server.
BACKED_UP = ("entry/", "artifact/", *BY_CONTENT)


class Backup(Record):
    format: Literal["subpoint.backup"] = "subpoint.backup"
    version: int = 3
    created: Moment
    records: dict[str, str]
    notes: dict[str, str] = Field({}, description="Markdown by path, if Notes were on.")


MIGRATIONS["subpoint.backup", 1] = MIGRATIONS["subpoint.backup", 2] = fields_added


@dataclass
class Merge:
    added: int = 0
    unchanged: int = 0
    kept_both: int = 0
    mended: int = 0
    unreadable: list[str] = field(default_factory=list)


async def stored_records(library: Library) -> dict[str, str]:
    """Return the text of every record that goes into a backup, by its key."""

    async def read(_: Writes) -> dict[str, str]:
        scans = [await library.store.scan(prefix) for prefix in BACKED_UP]
        return {row.key: _as_backed_up(row) for rows in scans for row in rows}

    try:
        # As a transaction, it sees no other tab's write by halves.
        return await library.transact(read)
    except StorageError:
        # A failing disk refuses even that, and is just when a backup is wanted.
        return await read({})


def _as_backed_up(row: Row) -> str:
    """Return a record as it is stored. A withheld summary goes without its text."""
    if kind_of_id(row.key.removeprefix("artifact/")) == "summary":
        with suppress(DamagedError):
            summary = restore(ModelSummary, row.text)
            if summary.is_withheld:
                return summary.replace(text="", ungrounded=[]).model_dump_json()
    return row.text


async def merge(
    library: Library, backup: Backup, also: Callable[[Writes], Awaitable[None]]
) -> Merge:
    """Merge a backup into the library, wholly or not at all.

    No work here is overwritten: where two artifacts differ, both are kept.
    """
    records = {k: text for k, text in backup.records.items() if k.startswith(BACKED_UP)}

    async def change(writes: Writes) -> Merge:
        stored = dict(zip(records, await library.store.get(list(records)), strict=True))
        writes.update({key: text for key, text in records.items() if not stored[key]})
        mended = {
            key: text
            for key, text in records.items()
            if (row := stored[key]) and row.text != text and _mends(key, row.text, records)
        }
        writes.update(mended)
        names = {kind: await taken_names(library, kind) for kind in MODELS}
        await also(writes)
        tally = Merge(mended=len(mended))
        for key in filter(lambda key: key.startswith("artifact/"), records):
            here, artifact_id = stored[key], key.removeprefix("artifact/")
            if here and here.text == records[key]:
                tally.unchanged += 1
                continue
            try:
                artifact = restore(MODELS[kind_of_id(artifact_id) or "result"], records[key])
            except DamagedError as error:
                tally.unreadable.append(f"{artifact_id}: {error}")
                continue
            taken = names[artifact.kind]
            if here:
                if await _has_copy(library, artifact):
                    tally.unchanged += 1
                    continue
                name = unused_name(f"{artifact.name} (from backup)", taken)
                await library.stage(writes, artifact.replace(id=new_id(artifact.kind), name=name))
                tally.kept_both += 1
                continue
            name = artifact.name
            if artifact.kind in NAMED_KINDS:
                name = unused_name(name, taken)
                taken.add(folded(name))
            if name != artifact.name or entry_key(artifact_id) not in records:
                await library.stage(writes, artifact.replace(name=name))
            tally.added += 1
        return tally

    return await library.transact(change)


def _mends(key: str, here: str, records: dict[str, str]) -> bool:
    """Tell whether a shared record is damaged in the library and sound in the backup."""
    if key.startswith("artifact/"):
        return False
    return not _is_sound(key, here, records) and _is_sound(key, records[key], records)


def _is_sound(key: str, text: str, records: dict[str, str]) -> bool:
    """Tell whether a record can be read, and holds what its key names."""

    def elements(record: str) -> ElementSets:
        return restore(CatalogueRecord, record).columns.to_elements()

    shelf, _, name = key.partition("/")
    try:
        if shelf == "entry":
            return entry_key(restore(Entry, text).id) == key
        if shelf == "column":
            return content_hash(text) == name
        if shelf == "record":
            return short_hash(text) == name
        if shelf == "catalogue":
            return elements(text).content_hash == name
        content = parse_json(text)
        catalogues = {
            content_hash: elements(records.get(f"catalogue/{content_hash}", ""))
            for content_hash in catalogues_needed(content)
        }
        return has_hash(restore(SceneRecord, content, catalogues=catalogues).scene, name)
    except DamagedError:
        return False


async def _has_copy(library: Library, artifact: Artifact) -> bool:
    """Tell whether an artifact differs only in name from its twin or an earlier restored copy."""
    copies = await library.named(artifact.kind, f"{artifact.name} (from backup)")
    keys = [
        artifact_key(artifact_id) for artifact_id in (artifact.id, *(entry.id for entry in copies))
    ]
    for row in filter(None, await library.store.get(keys)):
        try:
            twin = restore(type(artifact), row.text)
        except DamagedError:
            continue
        # Two copies of a result from version 1 differ only in whether the rest was computed.
        if isinstance(twin, Result) and isinstance(artifact, Result):
            twin = twin.replace(tables=artifact.tables) if twin.digest == artifact.digest else twin
        if isinstance(twin, ModelSummary) and twin.is_withheld:
            return True
        if twin.replace(id=artifact.id, name=artifact.name) == artifact:
            return True
    return False
