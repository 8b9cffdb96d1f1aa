"""Stores results with every row, and reads them back."""

from collections import OrderedDict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from subpoint.core.errors import DamagedError, InputError, StorageError, SubpointError
from subpoint.core.progress import Progress
from subpoint.library.artifact import Entry, kind_of_id
from subpoint.library.library import Library
from subpoint.library.result import Result, StoredTable
from subpoint.library.upkeep import unused_name
from subpoint.results.table import Table, digest_of
from subpoint.scene.lookup import folded
from subpoint.scene.scene import Scene
from subpoint.tools.computing import compute, corrections_since
from subpoint.tools.host import Host

LATEST = "latest"

_RECENT_RESULTS = 24
_RECENT_CELLS = 16_000_000


class MissingRowsError(SubpointError):
    """A table holds only its first rows, and today's engines cannot give the others."""


@dataclass
class _InMemory:
    result: Result
    scenes: Sequence[Scene] = ()
    tables: dict[str, Table] = field(default_factory=dict)
    """The result's unpacked tables, by name."""
    columns: dict[str, str] = field(default_factory=dict)
    """The records of the result's columns, held until they are saved."""
    why_rows_are_missing: str = ""


class Results:
    def __init__(self, host: Host, library: Library) -> None:
        self._host = host
        self._library = library
        self._recent: OrderedDict[str, _InMemory] = OrderedDict()
        self._unsaved: dict[str, _InMemory] = {}
        self.made_here: list[str] = []
        """The ids of the results that this tab has computed in this visit, oldest first."""

    async def capture(
        self, result: Result, tables: Sequence[Table], scenes: Sequence[Scene], progress: Progress
    ) -> tuple[Result, list[str]]:
        """Store a result, and return it with a warning if it could only be kept for this visit."""
        held = await _with_every_row(result, tables, scenes, progress)
        self._remember(held)
        self.made_here.append(result.id)
        try:
            await self._save(held)
        except StorageError as error:
            self._unsaved[result.id] = held
            later = "Its tables can still be downloaded, and it is saved once there is room."
            return held.result, [f"This result was not saved. {error} {later}"]
        await self.save_unsaved()
        return held.result, []

    async def free_name(self, name: str) -> str:
        """Return the name, numbered if another result has it, as one of a different scene may."""
        names = [held.result.name for held in self._unsaved.values()]
        with suppress(StorageError):
            names += [entry.name for entry in (await self._library.listing("result")).entries]
        return unused_name(name, {folded(taken) for taken in names if taken.startswith(name)})

    async def _save(self, held: _InMemory) -> None:
        await self._library.add(held.result, held.scenes, held.columns)
        self._unsaved.pop(held.result.id, None)
        held.columns = {}

    async def save_unsaved(self) -> int:
        """Save as many unsaved results as there is room for, newest first, and count them."""
        waiting = len(self._unsaved)
        with suppress(StorageError):
            for held in reversed(list(self._unsaved.values())):
                await self._save(held)
        return waiting - len(self._unsaved)

    async def require_saved(self, typed: str) -> None:
        """Save a result that is still unsaved, before a report or a chart refers to it."""
        if held := self._unsaved.get(typed):
            try:
                await self._save(held)
            except StorageError as error:
                raise StorageError(
                    f"The result “{held.result.name}” is not saved yet, and a report or a chart "
                    f"needs it to be. {error} Then try again."
                ) from None

    async def get(self, typed: str) -> Result:
        """Return the result of this id or name, or the latest, from memory if it is there."""
        typed = await self.id_if_latest(typed)
        if held := self._held(typed):
            return held.result
        by_id = kind_of_id(typed) == "result"
        entry = await self._library.find(["result"], typed, trashed=by_id)
        result = await self._library.read(Result, entry.id)
        self._remember(_InMemory(result))
        return result

    async def id_if_latest(self, typed: str) -> str:
        """Return the id of this tab's newest result for `latest`, and any other name as it is."""
        if typed != LATEST or await self._library.named("result", typed):
            return typed
        saved = {entry.id for entry in await self.own_entries()}
        for result_id in reversed(self.made_here):
            if result_id in saved or result_id in self._unsaved:
                return result_id
        raise InputError(
            "There is no result yet in this tab. Run an analysis, or name a saved result by its id."
        )

    async def own_entries(self) -> list[Entry]:
        """Return the library's entries of the results that this tab has computed, newest first."""
        saved = {entry.id: entry for entry in (await self._library.listing("result")).entries}
        return [saved[result_id] for result_id in reversed(self.made_here) if result_id in saved]

    def forget(self, result_id: str | None = None) -> None:
        """Drop a result from the cache after a rename or a delete, or all if no id is given."""
        for dropped in [result_id] if result_id else list(self._recent):
            self._recent.pop(dropped, None)

    def discard_unsaved(self, typed: str) -> Result | None:
        held = self._unsaved.pop(typed, None)
        self.forget(typed)
        return held.result if held else None

    async def scenes(self, result: Result, at_hand: Scene | None = None) -> Sequence[Scene]:
        """Return the scene that a result was computed on, or both scenes of a comparison."""
        if (held := self._held(result.id)) and held.scenes:
            return held.scenes
        return [
            await self._library.scene(scene_hash, at_hand) for scene_hash in result.scene_hashes()
        ]

    async def table(self, result: Result, name: str | None, progress: Progress) -> Table:
        """Return a table with every row.

        Only a result of format version 1 computes any, and once.
        """
        held = self._held(result.id) or _InMemory(result)
        stored = held.result.table(name)
        if not stored.is_whole:
            held = await self._completed(held, stored, progress)
        if stored.name not in held.tables:
            records = held.columns or await self._library.columns(stored)
            try:
                held.tables[stored.name] = stored.from_records(records)
            except DamagedError as error:
                self._library.distrust_stored()
                raise DamagedError(
                    f"The table cannot be read. {error} Restoring a backup mends it, and so does "
                    "running the same analysis on the same scene."
                ) from None
        self._remember(held)
        return held.tables[stored.name]

    async def rows_at_hand(
        self, result: Result, name: str | None, progress: Progress
    ) -> tuple[Table, list[str]]:
        """Return every row if they can be had, and otherwise the stored ones with a warning."""
        try:
            return await self.table(result, name, progress), []
        except MissingRowsError as error:
            return result.table(name).first_rows(), [str(error)]

    async def _completed(
        self, held: _InMemory, wanted: StoredTable, progress: Progress
    ) -> _InMemory:
        """Compute the rows that an old result did not store, or say why they cannot be had."""
        result, call = held.result, held.result.provenance
        if not held.why_rows_are_missing:
            try:
                scenes = await self.scenes(result)
                _, found = await compute(self._host, call.tool, call.resolved, scenes, progress)
                tables = result.own_part_of(found.tables)
            except InputError as error:
                held.why_rows_are_missing = f"The call cannot be run again. {error}"
            else:
                if digest_of(tables) == result.digest:
                    whole = await _with_every_row(result, tables, scenes, progress.part(1, 1))
                    with suppress(StorageError):
                        await self._library.complete(whole.result, whole.columns)
                        whole.columns = {}
                    return whole
                since = " ".join(corrections_since(call))
                held.why_rows_are_missing = (
                    f"The analysis has been corrected since. {since}"
                    if since
                    else "Computing them again gives other numbers here."
                )
            self._remember(held)
        raise MissingRowsError(
            f"Subpoint {call.engine_version} stored only the first {len(wanted.columns[0].cells)} "
            f"of this table's {wanted.count:,} rows, which are kept as they were. "
            f"{held.why_rows_are_missing} Run the analysis anew for a full table."
        )

    def _held(self, result_id: str) -> _InMemory | None:
        return self._recent.get(result_id) or self._unsaved.get(result_id)

    def _remember(self, held: _InMemory) -> None:
        """Keep a result in memory, and let go of older ones' tables when there are too many."""
        self._recent[held.result.id] = held
        self._recent.move_to_end(held.result.id)
        if len(self._recent) > _RECENT_RESULTS:
            self._recent.popitem(last=False)[1].tables = {}
        cells = 0
        for older in reversed(self._recent.values()):
            cells += sum(len(table) * len(table.columns) for table in older.tables.values())
            if cells > _RECENT_CELLS and older is not held:
                older.tables = {}


async def _with_every_row(
    result: Result, tables: Sequence[Table], scenes: Sequence[Scene], progress: Progress
) -> _InMemory:
    """Return a result ready to be stored, with every row of its tables encoded as columns."""
    stored, columns = [], dict[str, str]()
    for first_rows, table in zip(result.tables, tables, strict=True):
        whole, records = await first_rows.with_columns(table, progress)
        stored.append(whole)
        columns |= records
    by_name = {table.name: table for table in tables}
    return _InMemory(result.replace(tables=stored), scenes, by_name, columns)
