"""The notes in the store. Every change is one transaction on the files as they are then."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property
from itertools import count
from typing import TYPE_CHECKING, Literal

from subpoint.core.errors import DamagedError, InputError, LimitError, StorageError
from subpoint.core.wording import listed
from subpoint.library.library import Library, Writes
from subpoint.library.records import Record, restore
from subpoint.library.store import ABSENT, Row
from subpoint.notes.entries import NoteEntry, gist_of, merge_edits, read_entries, without
from subpoint.notes.paths import CAPS, CORE, SOUL, has_expired, kind_of, listing_order
from subpoint.notes.trash import deletion_number, is_trashed, original_path

if TYPE_CHECKING:
    from subpoint.notes.index import NoteIndex

PREFIX = "note/"

_CALENDAR = "notes-calendar"
_FORGOTTEN = "notes-forgotten"
"""The key of an empty record, written when an entry is forgotten so that other tabs notice."""
_UNDO_DEPTH = 30
_LONGEST_STEP_DAYS = 7
_DAYS_TO_TRUST = 3


class NoteRecord(Record):
    format: Literal["subpoint.note"] = "subpoint.note"
    text: str


class Calendar(Record):
    """The last trusted date, kept so that a jump of the clock cannot delete notes as expired."""

    format: Literal["subpoint.notes-calendar"] = "subpoint.notes-calendar"
    trusted: date
    since_jump: tuple[date, ...] = ()

    def on(self, today: date) -> "Calendar":
        """Return the calendar as of today. A date far ahead is trusted once seen on three days."""
        seen = sorted({today, *(day for day in self.since_jump if day < today)})
        if (today - self.trusted).days <= _LONGEST_STEP_DAYS or len(seen) >= _DAYS_TO_TRUST:
            return Calendar(trusted=today)
        return self.replace(since_jump=seen)


@dataclass(frozen=True)
class NoteFile:
    path: str
    text: str

    @cached_property
    def entries(self) -> list[NoteEntry]:
        return read_entries(self.path, self.text)


Files = Mapping[str, NoteFile]
Edits = dict[str, str | None]
"""The new text of each note file, by path. None deletes the file."""
Change = dict[str, tuple[str | None, str | None]]
"""The text of each note file before and after a change, by path."""


class Notebook:
    def __init__(self, library: Library, wall_s: Callable[[], float]) -> None:
        self.held: dict[str, NoteFile] = {}
        """The files that expired by a jump of the clock, which are hidden but not yet deleted."""
        self.trash: dict[str, NoteFile] = {}
        """The deleted files, newest first. None of them is searched or sent."""
        self.damaged: dict[str, str] = {}
        self.on_forget: Callable[[Sequence[str], Files], None] = lambda *_: None
        """A callback for forgetting, given any statements that this tab forgot, and all files."""
        self.on_turned_off: Callable[[], None] = lambda: None
        self._library, self._wall_s = library, wall_s
        self._read: dict[Row, NoteFile] = {}
        self._files: tuple[tuple[int, date], Files] | None = None
        self._undo: dict[int, Change] = {}
        self._change_ids = count(1)
        self._index: NoteIndex | None = None
        self._swept_on: date | None = None
        self._forgotten_revision = ABSENT

    @property
    def now(self) -> datetime:
        """The operator's local time by the wall clock, never the scene's."""
        return datetime.fromtimestamp(self._wall_s())

    @property
    def today(self) -> date:
        return self.now.date()

    async def files(self) -> Files:
        """Return the files in listing order. Core and soul are always there, if only empty."""
        if self._swept_on is None:
            await self._note_forgetting()
        if self._swept_on != self.today:
            await self._sweep()
        as_of = await self._library.revision(), self.today
        if self._files is None or self._files[0] != as_of:
            self._files = as_of, await self._load()
        return self._files[1]

    async def _load(self) -> dict[str, NoteFile]:
        """Read the stored files, set aside the trashed and expired, and return the rest."""
        read, damaged = {}, {}
        for row in await self._library.store.scan(PREFIX):
            path = row.key.removeprefix(PREFIX)
            try:
                read[row] = self._read.get(row) or NoteFile(
                    path, restore(NoteRecord, row.text).text
                )
            except DamagedError as error:
                damaged[path] = str(error)
        self._read, self.damaged, today = read, damaged, self.today
        found = {path: NoteFile(path, "") for path in (CORE, SOUL)}
        found |= {file.path: file for file in read.values()}
        trashed = sorted(filter(is_trashed, found), key=deletion_number, reverse=True)
        self.trash = {path: found.pop(path) for path in trashed}
        self.held = {path: found.pop(path) for path in list(found) if has_expired(path, today)}
        return {path: found[path] for path in sorted(found, key=listing_order)}

    async def _sweep(self, *, trust_clock: bool = False) -> None:
        """Delete the expired daily notes, unless the clock has jumped and may be wrong."""
        today = self.today

        async def sweep(writes: Writes) -> None:
            [row] = await self._library.store.get([_CALENDAR])
            calendar = Calendar(trusted=today)
            if row and not trust_clock:
                calendar = restore(Calendar, row.text).on(today)
            writes[_CALENDAR] = calendar.model_dump_json()
            await self._load()
            if calendar.trusted == today:
                trashed = [path for path in self.trash if has_expired(original_path(path), today)]
                writes.update({PREFIX + path: None for path in (*self.held, *trashed)})

        # Notes must still be readable where nothing can be written.
        with suppress(StorageError, DamagedError):
            await self._library.transact(sweep)
        self._swept_on = today

    async def delete_held(self) -> None:
        """Delete the notes that expired by a jump of the clock, which is thereby trusted."""
        await self._sweep(trust_clock=True)

    async def search(self, query: str, limit: int) -> list[NoteEntry]:
        """Bring the index up to date with the files, and return the best entries for a query."""
        files = await self.files()
        if self._index is None:
            # SQLite loads only for those who use notes.
            from subpoint.notes.index import NoteIndex

            self._index = NoteIndex()
        self._index.follow({path: file.entries for path, file in files.items()})
        return self._index.search(query, limit, self.today)

    async def change(self, edit: Callable[[Files], Edits]) -> int | None:
        """Apply an edit, and return an id for `undo`, or None if nothing changed."""
        await self.files()
        if not (made := await self._library.transact(lambda writes: self.stage(writes, edit))):
            return None
        change_id = next(self._change_ids)
        self._undo[change_id] = made
        self._undo.pop(change_id - _UNDO_DEPTH, None)
        return change_id

    async def stage(self, writes: Writes, edit: Callable[[Files], Edits]) -> Change:
        """Add an edit of the files to a transaction, and return what it changes."""
        files, made = await self._load(), {}
        stored = self._with_hidden(files)
        for path, text in edit(files).items():
            file = stored.get(path)
            old = file.text if file else None
            if old != text:
                self._check(path, old or "", text or "")
                made[path] = old, text
                writes[PREFIX + path] = (
                    None if text is None else NoteRecord(text=text).model_dump_json()
                )
        return made

    def _with_hidden(self, files: Files) -> Files:
        return {**files, **self.held, **self.trash}

    def _check(self, path: str, old: str, new: str) -> None:
        """Refuse to write over a damaged file, or to let a file grow past its cap."""
        if path in self.damaged:
            raise DamagedError(
                f"{path} cannot be opened, and is kept as it is. {self.damaged[path]}"
            )
        if len(new) > max(len(old), cap := CAPS[kind_of(path)]):
            raise LimitError(
                f"{path} would have {len(new):,} characters, and its cap is {cap:,}. Nothing was "
                "written. Compact it first: merge entries, or move detail to a topic."
            )

    async def undo(self, change_id: int) -> list[str]:
        """Take back one change, leave later ones, and return the paths that it touched."""
        made = self._undo.get(change_id)
        if made is None:
            raise InputError("That change can no longer be undone.")

        def revert(files: Files) -> Edits:
            edits: Edits = {}
            files = self._with_hidden(files)
            for path, (before, after) in made.items():
                now = files[path].text if path in files else ""
                text = merge_edits(after or "", before or "", now)
                edits[path] = text if text or before is not None else None
            return edits

        await self.change(revert)
        self._undo.pop(change_id, None)
        return list(made)

    async def empty_trash(self) -> int:
        """Delete the trashed files for good, also from undo, and return their number."""
        await self.files()
        if deleted := len(self.trash):
            await self.change(lambda _: dict.fromkeys(self.trash))
        self._undo = {n: made for n, made in self._undo.items() if not any(map(is_trashed, made))}
        return deleted

    async def forget(
        self, entries: Sequence[NoteEntry], also: Callable[[Writes], Awaitable[None]]
    ) -> None:
        """Remove entries and their duplicates for good, in one transaction with `also`."""
        by_gist: dict[str, list[NoteEntry]] = {}
        for entry in entries:
            by_gist.setdefault(gist_of(entry.statement), []).append(entry)

        def says_the_same(other: NoteEntry) -> bool:
            # Under two headings of one file, one line is two facts.
            return any(
                entry.path != other.path
                or entry.subject == other.subject
                or not (entry.subject and other.subject)
                for entry in by_gist.get(gist_of(other.statement), ())
            )

        def purged(path: str, text: str | None) -> str | None:
            doomed = filter(says_the_same, read_entries(original_path(path), text or ""))
            return without(text, doomed) if text else text

        def purge(files: Files) -> Edits:
            return {path: purged(path, f.text) for path, f in self._with_hidden(files).items()}

        async def write(writes: Writes) -> None:
            await also(writes)
            await self.stage(writes, purge)
            writes[_FORGOTTEN] = ""

        await self._library.transact(write)
        for made in self._undo.values():
            for path, (before, after) in made.items():
                made[path] = purged(path, before), purged(path, after)
        self._index, self._files, self._read = None, None, {}
        await self._note_forgetting()
        self.on_forget([entry.statement for entry in entries], await self.files())

    async def follow_forgetting(self) -> None:
        """Act on it if another tab has forgotten an entry since this was last asked."""
        if await self._note_forgetting():
            # This tab's undo could bring the entry back.
            self._undo, self._index, self._files, self._read = {}, None, None, {}
            self.on_forget([], await self.files())

    async def _note_forgetting(self) -> bool:
        """Tell whether any tab has forgotten an entry since the last call."""
        [row] = await self._library.store.get([_FORGOTTEN])
        was, self._forgotten_revision = self._forgotten_revision, row.revision if row else ABSENT
        return was != self._forgotten_revision


def entries_by_id(files: Files, ids: Sequence[str]) -> list[NoteEntry]:
    """Return the entries with these ids, in the files' order, or raise if any is missing."""
    found = {e.id: e for file in files.values() for e in file.entries if e.id in ids}
    if missing := [entry_id for entry_id in ids if entry_id not in found]:
        raise InputError(
            f"No note has the id {listed(missing)}. Ids change with the text: search again."
        )
    return list(found.values())
