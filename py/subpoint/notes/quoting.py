"""Entries as a model and the operator are shown them, and the summaries that rest on them."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from subpoint.core.errors import DamagedError
from subpoint.library.artifact import Entry
from subpoint.library.library import Library, Writes, artifact_key, entry_key
from subpoint.library.records import restore
from subpoint.library.result import WITHHELD, ModelSummary
from subpoint.notes.entries import NoteEntry, gist_of
from subpoint.notes.notebook import Files, Notebook
from subpoint.notes.paths import days_left
from subpoint.scene.lookup import folded


def with_heading(entry: NoteEntry) -> dict[str, str]:
    return ({"heading": entry.subject} if entry.subject else {}) | {"text": entry.text}


def hit(notebook: Notebook, entry: NoteEntry) -> dict[str, Any]:
    """Return a found entry as a model is shown it, with its days left if those are few."""
    left = days_left(entry.path, notebook.today)
    expiry = {"days_left": left} if left is not None and left <= 7 else {}
    return {"id": entry.id, "path": entry.path, **with_heading(entry)} | expiry


def quoted(entries: Iterable[NoteEntry]) -> list[str]:
    return [f"{place_of(entry)}: {entry.text}" for entry in entries]


def place_of(entry: NoteEntry) -> str:
    return f"{entry.path} > {entry.subject}" if entry.subject else entry.path


async def summaries_resting_on(
    notebook: Notebook, library: Library, entries: Sequence[NoteEntry]
) -> list[ModelSummary]:
    """Return the captured summaries whose turns had one of these entries.

    An entry that has been reworded since has another mark, so any mark of the same file that is no
    longer in the notes counts too. A summary of an earlier release has no marks, and counts if it
    quotes the entry.
    """
    present = statement_marks(await notebook.files())
    doomed, paths = {e.mark.partition(" ")[0] for e in entries}, {entry.path for entry in entries}

    def rests_on_them(summary: ModelSummary) -> bool:
        for statement, _, path in (mark.partition(" ") for mark in summary.notes_seen):
            if statement in doomed or (path in paths and statement not in present):
                return True
        text = folded(summary.text.replace("*", ""))
        return any(gist_of(entry.statement) in text for entry in entries)

    found = []
    for entry in await library.entries_with_trash("summary"):
        with suppress(DamagedError):
            found.append(await library.read(ModelSummary, entry.id))
    return list(filter(rests_on_them, found))


def statement_marks(files: Files) -> set[str]:
    """Return the part of each entry's mark that stays when the entry is moved."""
    return {entry.mark.partition(" ")[0] for file in files.values() for entry in file.entries}


async def withhold(library: Library, summaries: Sequence[ModelSummary], writes: Writes) -> None:
    """Mark summaries as withheld from models, searches and backups, in a transaction."""
    for summary in summaries:
        withheld = summary.replace(is_withheld=True, notes_seen=[])
        writes[artifact_key(summary.id)] = withheld.model_dump_json()
        if row := (await library.store.get([entry_key(summary.id)]))[0]:
            writes[row.key] = restore(Entry, row.text).replace(gist=WITHHELD).model_dump_json()
