"""Read and edit notes, entry by entry. None of this exists while Notes are off."""

import difflib
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

from pydantic import Field

from subpoint.core.arguments import argument
from subpoint.core.errors import InputError, Offer
from subpoint.core.values import (
    Frozen,
    Name,
    References,
)
from subpoint.core.wording import counted, shortened
from subpoint.notes.entries import NoteEntry, appended_apart, as_item, gist_of, sections_of, without
from subpoint.notes.notebook import Edits, Files, entries_by_id
from subpoint.notes.paths import CAPS, CORE, SOUL, days_left, has_expired, kind_of, resolved_path
from subpoint.notes.quoting import hit, quoted, summaries_resting_on, with_heading, withhold
from subpoint.notes.secrets import refuse_secret
from subpoint.scene.lookup import unknown_name
from subpoint.tools.context import Context
from subpoint.tools.outcome import Outcome
from subpoint.tools.tool import NOTES, NoArguments, tool

_PATH = 'CORE.md, SOUL.md, "today", "yesterday", a date, or a topic\'s name.'
_GROWN_ENTRIES = 150
_MOST_OFFERED = 20


def changed(message: str, change: int | None, lines: Sequence[str] = (), **data: Any) -> Outcome:
    """Report a change to the notes, with an offer to undo it."""
    undo = [Offer("Undo", "undo_note_change", {"change": change})] if change else []
    return Outcome(message, data, lines, offers=undo)


async def writable_path(context: Context, typed: str) -> str:
    """Return the path of the notes file that a typed name means, refusing one that has expired."""
    path = resolved_path(typed, await context.notes.files(), context.notes.today)
    if has_expired(path, context.notes.today):
        raise InputError(f"{path} is past its 30 days. Use a topic's name instead.")
    return path


async def _approve_lasting(context: Context, paths: Iterable[str], question: str) -> None:
    """Ask before the core or the soul is changed, since those steer every later conversation."""
    if {CORE, SOUL} & set(paths):
        await context.caller.require_approval(question)


@tool(NOTES, "List notes", reach="direct", effect="reads")
async def list_notes(context: Context, args: NoArguments) -> Outcome:
    """List the note files.

    Synonyms: list note, note file, my note
    Examples: List my notes
    """
    files, today = await context.notes.files(), context.notes.today
    rows = [
        {"path": path, "entries": len(file.entries), "days_left": days_left(path, today)}
        for path, file in files.items()
    ]
    warnings = [f"{path}: {reason}" for path, reason in context.notes.damaged.items()]
    if context.notes.held:
        held = counted(len(context.notes.held), "daily note")
        warnings.append(f"The clock jumped, and by it {held} expired. See the Notes tab.")
    lines = [f"{path}: {counted(len(f.entries), 'entry', 'entries')}" for path, f in files.items()]
    return Outcome(f"{counted(len(files), 'file')}.", {"files": rows}, lines, warnings)


class ReadNotes(Frozen):
    path: Name = argument(..., "File", description=_PATH)
    offset: int = Field(0, ge=0, description="Entries to skip.")


@tool(NOTES, "Read notes", reach="direct", effect="reads")
async def read_notes(context: Context, args: ReadNotes) -> Outcome:
    """Read one note file: its entries, with their ids.

    Synonyms: read note, open note, today note, yesterday note
    Examples: Read my notes
    """
    files = await context.notes.files()
    path = resolved_path(args.path, files, context.notes.today)
    if path not in files and kind_of(path) == "topic":
        raise unknown_name("note file", args.path, files)
    entries = files[path].entries if path in files else []
    shown = entries[args.offset :]
    return Outcome(
        f"{path} has {counted(len(entries), 'entry', 'entries')}.",
        {"path": path, "entries": [{"id": entry.id, **with_heading(entry)} for entry in shown]},
        [entry.text for entry in shown],
    )


class SearchNotes(Frozen):
    query: str = argument(synonyms="for, about, on, recall")
    limit: int = argument(10, ge=1, le=1000, synonyms="first, top, row")


@tool(NOTES, "Search notes", reach="direct", effect="reads")
async def search_notes(context: Context, args: SearchNotes) -> Outcome:
    """Recall: search the notes for entries, best first.

    Synonyms: search note, recall, what did note, do you remember, find note, did I write, did I
        note, anything noted, notes about, notes on, notes say, look in note
    Examples: Search my notes for mask
    """
    entries = await context.notes.search(args.query, args.limit)
    hits = [hit(context.notes, entry) for entry in entries]
    return Outcome(f"{counted(len(hits), 'note')} found.", {"hits": hits}, quoted(entries))


class AddNote(Frozen):
    text: Name = argument(
        synonyms="remember that, note that, remember, note, down",
        description="One fact or decision, which can be understood by itself.",
        control="lines",
    )
    path: Name = argument("today", "File", description=_PATH)


@tool(NOTES, "Add note", reach="direct")
async def add_note(context: Context, args: AddNote) -> Outcome:
    """Remember: add one entry to a note file. To update a fact, use replace_notes.

    Synonyms: remember, note that, make note, jot, write down, add note, note, memo, keep in mind,
        log
    Examples: Remember that Troll closes in July
    """
    refuse_secret(args.text, context.workbench.settings.api_key)
    notebook, path = context.notes, await writable_path(context, args.path)
    statement = as_item(args.text)[2:-1]

    def twin(files: Files) -> NoteEntry | None:
        gist = gist_of(statement)
        return next(
            (e for f in files.values() for e in f.entries if gist_of(e.statement) == gist), None
        )

    if known := twin(await notebook.files()):
        message = f"That is already in {known.path}."
        if kind_of(known.path) == "daily":
            message += " It expires there: if it keeps coming up, move it to CORE.md."
        return Outcome(message, {"id": known.id, "added": False})
    await _approve_lasting(context, [path], f"Add to {path}: “{statement}”?")
    near = await notebook.search(statement, 3)
    similar = [entry for entry in near if _is_alike(entry.statement, statement)]
    stamp = f"{notebook.now:%H:%M} " if kind_of(path) == "daily" else ""

    def add(files: Files) -> Edits:
        held = files[path].text if path in files else ""
        return {} if twin(files) else {path: appended_apart(held, as_item(stamp + statement))}

    change = await notebook.change(add)
    files = await notebook.files()
    added = twin(files)
    advice = ""
    if similar:
        advice += " A like entry exists: if this updates it, merge them with replace_notes."
    size, entries = (len(files[path].text), len(files[path].entries)) if path in files else (0, 0)
    if size > 0.8 * CAPS[kind_of(path)] or entries > _GROWN_ENTRIES:
        advice += " The file has grown: compact it."
    return changed(
        f"Noted in {path}.{advice}",
        change,
        [f"+ {statement}"],
        id=added and added.id,
        added=True,
        similar=[hit(notebook, entry) for entry in similar],
    )


class SomeNotes(Frozen):
    ids: References = argument(..., "Entries", min_length=1, description="Of entries.")


class ReplaceNotes(SomeNotes):
    text: Name = argument(control="lines")


@tool(NOTES, "Replace notes", reach="direct", effect="destroys")
async def replace_notes(context: Context, args: ReplaceNotes) -> Outcome:
    """Update an entry, or compact several into one, which takes the place of the first.

    Synonyms: replace note, update note, merge note
    Examples: Replace a note
    """
    refuse_secret(args.text, context.workbench.settings.api_key)
    old = entries_by_id(await context.notes.files(), args.ids)
    home = next(entry.path for entry in old if entry.id == args.ids[0])
    question = f"Replace “{'”, “'.join(quoted(old))}” by “{args.text}”?"
    await _approve_lasting(context, (entry.path for entry in old), question)

    def replace(files: Files) -> Edits:
        return _taken_out(files, entries_by_id(files, args.ids), {home: as_item(args.text)})

    lines = [*(f"− {entry.text}" for entry in old), f"+ {args.text}"]
    return changed(f"Updated {home}.", await context.notes.change(replace), lines)


def _taken_out(files: Files, entries: Sequence[NoteEntry], instead: dict[str, str]) -> Edits:
    """Return the edits that remove entries. `instead` has, by path, what takes their place."""
    edits: Edits = {}
    for path in {entry.path for entry in entries}:
        own = [entry for entry in entries if entry.path == path]
        edits[path] = without(files[path].text, own, instead.get(path, ""))
    return edits


def _by_itself(entry: NoteEntry, files: Files) -> str:
    """Return an entry's statement with its subject, so that it makes sense without its heading."""
    is_title = len(entry.leads) == 1 and entry.heading and not sections_of(files[entry.path].text)
    if not entry.subject or (is_title and kind_of(entry.path) != "topic"):
        return entry.statement
    return f"{entry.subject}: {entry.statement}"


class MoveNotes(SomeNotes):
    path: Name = argument(..., "File", description=_PATH)


@tool(NOTES, "Move notes", reach="direct")
async def move_notes(context: Context, args: MoveNotes) -> Outcome:
    """Move entries to another file: detail to a topic, or a lasting fact to the core.

    Synonyms: move note, move note to, move note file
    Examples: Move a note
    """
    target = await writable_path(context, args.path)
    old = entries_by_id(await context.notes.files(), args.ids)
    question = f"Move “{'”, “'.join(quoted(old))}” to {target}?"
    await _approve_lasting(context, [target, *(entry.path for entry in old)], question)

    def move(files: Files) -> Edits:
        entries = [entry for entry in entries_by_id(files, args.ids) if entry.path != target]
        items = "".join(as_item(_by_itself(entry, files)) for entry in entries)
        held = files[target].text if target in files else ""
        return _taken_out(files, entries, {}) | {target: appended_apart(held, items)}

    return changed(f"Moved to {target}.", await context.notes.change(move), quoted(old))


@tool(NOTES, "Forget notes", reach="direct", effect="destroys")
async def forget_notes(context: Context, args: SomeNotes) -> Outcome:
    """Forget entries for good: from the files, from undo, and from this conversation.

    Synonyms: forget, erase note
    Examples: Forget a note
    """
    entries = entries_by_id(await context.notes.files(), args.ids)
    summaries = await summaries_resting_on(context.notes, context.library, entries)
    warnings = []
    if summaries:
        warnings.append(
            f"{counted(len(summaries), 'captured summary', 'captured summaries')} from turns that "
            "had it will be withheld from models, searches and backups, until you delete them."
        )
    question = f"Forget for good: “{'”, “'.join(quoted(entries))}”? {''.join(warnings)}"
    await context.caller.require_approval(question)
    await context.notes.forget(entries, partial(withhold, context.library, summaries))
    listed_ids = {entry.id for entry in (await context.library.listing("summary")).entries}
    return Outcome(
        f"Forgot {counted(len(entries), 'note')}.",
        {"forgotten": len(entries), "quoted_in": [{"id": s.id, "name": s.name} for s in summaries]},
        warnings=warnings,
        offers=[
            Offer(
                f"Delete “{shortened(summary.name, 40)}”",
                "delete_artifact",
                {"artifact": summary.id},
            )
            for summary in summaries[:_MOST_OFFERED]
            if summary.id in listed_ids
        ],
    )


def _is_alike(first: str, second: str) -> bool:
    """Tell whether two statements have most of their wording in common."""
    return difflib.SequenceMatcher(None, gist_of(first)[:500], gist_of(second)[:500]).ratio() > 0.7
