"""Artifacts in a store. Every change is one transaction, safe against other tabs.

The artifacts' own models are imported late: the page's start and its lists need only entries.
"""

import asyncio
import gc
import time
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from subpoint.core.errors import (
    DamagedError,
    InputError,
    StorageError,
    StorageFullError,
    explained_as,
)
from subpoint.core.wording import listed, shortened
from subpoint.library.artifact import ID_PREFIXES, Artifact, Entry, Kind, kind_of_id
from subpoint.library.records import parse_json, restore
from subpoint.library.store import ABSENT, ConflictError, Row, Store
from subpoint.motion.elements import ElementSets
from subpoint.scene.lookup import folded, unknown_name
from subpoint.scene.scene import Scene

if TYPE_CHECKING:
    from subpoint.library.result import Result, StoredTable

T = TypeVar("T")
A = TypeVar("A", bound=Artifact)
Writes = dict[str, str | None]

# Every transaction writes this key and expects the revision that it began with,
# so transactions of all tabs take effect one after another.
_GUARD = "guard"
_ATTEMPTS = 500

BY_CONTENT = ("scene/", "catalogue/", "column/", "record/")
"""The prefixes of the records that are named by a hash of their content, and so are shared."""


class Damage(NamedTuple):
    key: str
    reason: str


class Listing(NamedTuple):
    entries: list[Entry]
    """The listed entries, newest first."""
    damaged: list[Damage]


def entry_key(artifact_id: str) -> str:
    return f"entry/{kind_of_id(artifact_id)}/{artifact_id}"


def artifact_key(artifact_id: str) -> str:
    return f"artifact/{artifact_id}"


def column_key(content_hash: str) -> str:
    return f"column/{content_hash}"


class Library:
    def __init__(self, store: Store, wall_s: Callable[[], float] = time.time) -> None:
        self.store = store
        self.on_change: Callable[[], None] = lambda: None
        self.has_written = False
        """Whether this visit has saved anything."""
        self._wall_s = wall_s
        self._turn = asyncio.Lock()
        self._shelves: dict[Kind, _Shelf] = {}
        self._sound_keys: set[str] = set()

    async def revision(self) -> int:
        """Return a number that every tab's transactions change, or `ABSENT` in a full store."""
        [guard] = await self.store.get([_GUARD])
        return guard.revision if guard else ABSENT

    async def transact(self, change: Callable[[Writes], Awaitable[T]]) -> T:
        """Run `change`, which reads and fills in the writes, again if another tab writes first."""
        async with self._turn:
            for _ in range(_ATTEMPTS):
                revision = await self.revision()
                writes: Writes = {}
                value = await change(writes)
                try:
                    await self._commit_guarded(writes, revision)
                except ConflictError:
                    continue
                self._sound_keys.update(k for k in writes if k.startswith(BY_CONTENT))
                self.has_written |= any(writes.values())
                self.on_change()
                return value
        raise StorageError("Another tab keeps writing to the library. Try again in a moment.")

    async def _commit_guarded(self, writes: Writes, guard_revision: int) -> None:
        """Commit the writes with a new revision of the guard, even deletions in a full store."""
        try:
            await self._commit(writes | {_GUARD: ""}, guard_revision)
        except StorageFullError:
            if any(text is not None for text in writes.values()):
                raise
            # Deleting the guard changes its revision too, and takes no room.
            await self._commit(writes and writes | {_GUARD: None}, guard_revision)

    async def _commit(self, writes: Writes, guard_revision: int) -> None:
        """Commit the writes unless another tab has written, and finish even if cancelled."""
        commit = asyncio.ensure_future(self.store.commit(writes, {_GUARD: guard_revision}))
        try:
            await asyncio.shield(commit)
        except asyncio.CancelledError:
            # It is too late to take the write back, so the caller must learn that it was made.
            await commit

    async def stage(self, writes: Writes, artifact: Artifact, scenes: Iterable[Scene] = ()) -> None:
        """Add an artifact, and the scenes that it is the first to need, to a transaction."""
        from subpoint.library.scenes import CatalogueRecord, SceneRecord

        writes[entry_key(artifact.id)] = Entry.of(artifact, self._wall_s()).model_dump_json()
        writes[artifact_key(artifact.id)] = artifact.model_dump_json()
        for scene in scenes:
            writes[f"scene/{scene.hash}"] = SceneRecord(scene=scene).model_dump_json()
            for content_hash, elements in scene.catalogues.items():
                key = f"catalogue/{content_hash}"
                if key not in writes and not await self._holds(key):
                    writes[key] = CatalogueRecord.of(elements).model_dump_json()

    async def _stage_columns(self, writes: Writes, records: Mapping[str, str]) -> None:
        for content_hash, text in records.items():
            if not await self._holds(column_key(content_hash)):
                writes[column_key(content_hash)] = text

    async def _holds(self, key: str) -> bool:
        """Tell whether a shared record is stored and known to be sound, and so needs no writing."""
        return key in self._sound_keys and bool(await self.store.keys(key))

    async def add(
        self,
        artifact: Artifact,
        scenes: Sequence[Scene] = (),
        columns: Mapping[str, str] | None = None,
    ) -> None:
        """Store an artifact with its scenes and its tables' columns, in one transaction."""

        async def change(writes: Writes) -> None:
            await self.stage(writes, artifact, scenes)
            await self._stage_columns(writes, columns or {})

        await self.transact(change)

    async def update(self, model: type[A], artifact_id: str, change: Callable[[A], A]) -> A:
        """Read an artifact, change it and store it again, in one transaction."""

        async def rewrite(writes: Writes) -> A:
            changed = change(await self.read(model, artifact_id))
            await self.stage(writes, changed)
            return changed

        return await self.transact(rewrite)

    async def complete(self, result: "Result", columns: Mapping[str, str]) -> None:
        """Give a stored result its other rows. It keeps its name, and its place in the lists."""

        async def change(writes: Writes) -> None:
            if entry := await self._entry("result", result.id):
                whole = result.replace(name=entry.name)
                listed_as = entry.replace(column_hashes=whole.column_hashes())
                writes[entry_key(result.id)] = listed_as.model_dump_json()
                writes[artifact_key(result.id)] = whole.model_dump_json()
                await self._stage_columns(writes, columns)

        await self.transact(change)

    async def listing(self, kind: Kind, *, trashed: bool = False) -> Listing:
        """List the artifacts of one kind, newest first: those that are kept, or the trash."""
        shelf, revision = self._shelves.setdefault(kind, _Shelf()), await self.revision()
        if revision == ABSENT or revision != shelf.revision:
            shelf.refill(await self.store.scan(f"entry/{kind}/"), revision)
        entries = [entry for entry in shelf.entries if entry.trashed == trashed]
        return Listing(await self._unlisted(kind) + entries if trashed else entries, shelf.damaged)

    async def listings(self, kinds: Iterable[Kind], *, trashed: bool = False) -> Listing:
        """List the artifacts of several kinds together, newest first."""
        parts = [await self.listing(kind, trashed=trashed) for kind in kinds]
        entries = [entry for part in parts for entry in part.entries]
        entries.sort(key=lambda entry: entry.updated_s, reverse=True)
        return Listing(entries, [damage for part in parts for damage in part.damaged])

    async def entries_with_trash(self, kind: Kind) -> list[Entry]:
        """Return the entries of a kind, followed by those of it that are in the trash."""
        kept, trash = await self.listing(kind), await self.listing(kind, trashed=True)
        return [*kept.entries, *trash.entries]

    async def _unlisted(self, kind: Kind) -> list[Entry]:
        """List the artifacts that have no entry, which is how a full store keeps its trash."""
        listed_keys, entries = set(await self.store.keys(f"entry/{kind}/")), []
        for key in await self.store.keys(artifact_key(f"{ID_PREFIXES[kind]}-")):
            artifact_id = key.removeprefix(artifact_key(""))
            if entry_key(artifact_id) not in listed_keys:
                with suppress(DamagedError):
                    entry = Entry.of(await self.read(Artifact, artifact_id), self._wall_s())
                    entries.append(entry.replace(trashed=True))
        return entries

    async def named(self, kind: Kind, name: str) -> list[Entry]:
        """Return the entries of a kind whose names equal `name` once both are folded."""
        wanted = folded(name)
        return [
            entry for entry in (await self.listing(kind)).entries if folded(entry.name) == wanted
        ]

    async def find(self, kinds: Iterable[Kind], typed: str, *, trashed: bool = False) -> Entry:
        """Find an artifact's entry by its id or by an unambiguous name."""
        kinds = list(kinds)
        if (kind := kind_of_id(typed)) in kinds and (entry := await self._entry(kind, typed)):
            if entry.trashed and not trashed:
                raise InputError(f"“{shortened(entry.name)}” is in the trash. Restore it first.")
            return entry
        entries = [e for kind in kinds for e in (await self.listing(kind, trashed=trashed)).entries]
        wanted = folded(typed)
        matches = [entry for entry in entries if folded(entry.name) == wanted]
        if not matches:
            raise unknown_name(
                kinds[0] if len(kinds) == 1 else "item", typed, (e.name for e in entries)
            )
        if len(matches) > 1:
            raise InputError(
                f"“{shortened(typed)}” is ambiguous: {len(matches)} have that name. "
                f"Use an id: {listed([entry.id for entry in matches])}."
            )
        return matches[0]

    async def _entry(self, kind: Kind, artifact_id: str) -> Entry | None:
        """Return an artifact's entry by its id, from the trash too."""
        if row := (await self.store.get([entry_key(artifact_id)]))[0]:
            return restore(Entry, row.text)
        return next(
            (entry for entry in await self._unlisted(kind) if entry.id == artifact_id), None
        )

    async def open(self, model: type[A], typed: str) -> A:
        return await self.read(model, (await self.find([model.kind], typed)).id)

    async def read(self, model: type[A], artifact_id: str) -> A:
        """Read an artifact by id, from the trash too. The model `Artifact` stands for any kind."""
        from subpoint.library.models import MODELS

        actual = MODELS.get(kind_of_id(artifact_id) or "result", model)
        what = f"The {actual.kind} {shortened(artifact_id)}"
        with explained_as(DamagedError, f"{what} cannot be opened, and is kept as it is."):
            artifact = restore(actual, await self.text(artifact_key(artifact_id)))
        if not isinstance(artifact, model):
            raise InputError(f"{what} is not a {model.kind}.")
        return artifact

    async def scene(self, scene_hash: str, at_hand: Scene | None = None) -> Scene:
        """Read a scene by its hash, without reading again the catalogues that `at_hand` holds."""
        from subpoint.library.scenes import CatalogueRecord, SceneRecord, catalogues_needed

        if at_hand and at_hand.hash == scene_hash:
            return at_hand
        catalogues: dict[str, ElementSets] = at_hand.catalogues if at_hand else {}
        try:
            content = parse_json(await self.text(f"scene/{scene_hash}"))
            for content_hash in set(catalogues_needed(content)) - set(catalogues):
                key = f"catalogue/{content_hash}"
                elements = restore(CatalogueRecord, await self.text(key)).columns.to_elements()
                if elements.content_hash != content_hash:
                    raise DamagedError("Its element sets are not those that were saved.")
                catalogues[content_hash] = elements
                self._sound_keys.add(key)
            return restore(SceneRecord, content, catalogues=catalogues).scene
        except DamagedError as error:
            self.distrust_stored()
            raise DamagedError(
                f"The saved scene cannot be opened, and is kept as it is. {error}"
            ) from None

    async def columns(self, table: "StoredTable") -> dict[str, str]:
        """Read the records of those of a table's columns that are stored, by hash."""
        hashes = [column.content_hash for column in table.columns if column.content_hash]
        rows = await self.store.get([column_key(content_hash) for content_hash in hashes])
        return {
            content_hash: row.text for content_hash, row in zip(hashes, rows, strict=True) if row
        }

    def distrust_stored(self) -> None:
        """Make the next save write all that it needs anew, as is wise after damage was found."""
        self._sound_keys.clear()

    async def text(self, key: str) -> str:
        """Return the text that is stored under a key, and report a missing one as damage."""
        [row] = await self.store.get([key])
        if row is None:
            raise DamagedError("It is not in the library.")
        return row.text


class _Shelf:
    """The entries of one kind of artifact, as of one revision of the library."""

    def __init__(self) -> None:
        self.revision: int | None = None
        self.entries: list[Entry] = []
        self.damaged: list[Damage] = []
        self._read: dict[Row, Entry | Damage] = {}

    def refill(self, rows: list[Row], revision: int) -> None:
        """Take in the stored entries as of a revision, and parse only those that are new."""
        rows.sort(key=attrgetter("revision"), reverse=True)
        with _without_collections():
            self._read = {row: self._read.get(row) or _read(row) for row in rows}
        entries = [entry for entry in self._read.values() if type(entry) is Entry]
        self.entries = sorted(entries, key=attrgetter("updated_s"), reverse=True)
        self.damaged = [entry for entry in self._read.values() if type(entry) is Damage]
        self.revision = revision


@contextmanager
def _without_collections() -> Iterator[None]:
    """Pause the cycle collector, which thousands of new entries would set off for nothing."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _read(row: Row) -> Entry | Damage:
    """Parse a stored entry, or say why it is damaged."""
    try:
        return restore(Entry, row.text)
    except DamagedError as error:
        return Damage(row.key, str(error))
