"""Operations records in the store. Each volume is kept once, however many versions hold it."""

from typing import Literal

from subpoint.bookings.record import OperationsRecord, short_hash
from subpoint.core.errors import DamagedError, explained_as
from subpoint.library.library import Library, Writes
from subpoint.library.records import Record, restore


class StoredOperations(Record):
    """An operations record with empty volumes, whose packed texts are stored by their hashes."""

    format: Literal["subpoint.operations"] = "subpoint.operations"
    record: OperationsRecord


def record_key(content_hash: str) -> str:
    return f"record/{content_hash}"


async def stage_record(library: Library, writes: Writes, record: OperationsRecord) -> str:
    """Add the record to a transaction, and return its hash."""
    stored = set(await library.store.keys(record_key("")))
    for volume in record.volumes:
        if volume.packed and record_key(volume.hash) not in stored:
            writes[record_key(volume.hash)] = volume.packed
    bare = record.replace(volumes=[volume.replace(packed="") for volume in record.volumes])
    text = StoredOperations(record=bare).model_dump_json()
    writes[record_key(short_hash(text))] = text
    return short_hash(text)


async def read_record(library: Library, content_hash: str) -> OperationsRecord:
    """Return a stored record. A missing volume fails only the questions about its time."""
    opening = "The operations record cannot be opened, and is kept as it is."
    with explained_as(DamagedError, opening):
        record = restore(StoredOperations, await library.text(record_key(content_hash))).record
    rows = await library.store.get([record_key(volume.hash) for volume in record.volumes])
    volumes = zip(record.volumes, rows, strict=True)
    return record.replace(
        volumes=[volume.replace(packed=row.text) if row else volume for volume, row in volumes]
    )


def volumes_needed(text: str) -> list[str]:
    """List the keys of the volumes that a stored operations record refers to."""
    return [record_key(volume.hash) for volume in restore(StoredOperations, text).record.volumes]
