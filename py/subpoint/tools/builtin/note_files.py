"""Whole note files. These are the operator's alone, so that no model can wipe one."""

from dataclasses import replace

from pydantic import Field

from subpoint.core.arguments import argument
from subpoint.core.errors import InputError, Offer, StorageFullError
from subpoint.core.values import (
    Frozen,
    Name,
)
from subpoint.core.wording import counted, listed
from subpoint.notes.entries import merge_edits
from subpoint.notes.exchange import NoteImport, as_zip, merged
from subpoint.notes.notebook import Edits, Files
from subpoint.notes.paths import (
    CORE,
    SOUL,
    archive_path,
    has_expired,
    note_path,
    resolved_path,
    same_name,
)
from subpoint.notes.secrets import without_secrets
from subpoint.notes.trash import original_path, trash_path
from subpoint.scene.lookup import unknown_name
from subpoint.tools.builtin.notes import changed, writable_path
from subpoint.tools.context import Context
from subpoint.tools.outcome import Download, Outcome
from subpoint.tools.tool import NOTES, NoArguments, tool


class OneFile(Frozen):
    path: Name = argument(..., "File")


class WriteNoteFile(OneFile):
    text: str = argument("", control="lines")
    was: str = argument(
        "", description="The text that was edited. What changed since is kept too.", control="none"
    )


@tool(NOTES, "Write note file", reach="operator")
async def write_note_file(context: Context, args: WriteNoteFile) -> Outcome:
    """Create a note file, or save an edit of one.

    Synonyms: new note file, create topic
    Examples: Create a topic
    """
    text, secret_lines = without_secrets(args.text, context.workbench.settings.api_key, args.was)
    left_out = (
        f"{'Lines' if secret_lines[1:] else 'Line'} {listed([str(n) for n in secret_lines])} "
        f"{'look' if secret_lines[1:] else 'looks'} like a key or a password, and notes "
        "never hold those."
    )
    if secret_lines and not text.strip():
        raise InputError(left_out)
    path, saved = await writable_path(context, args.path), text

    def write(files: Files) -> Edits:
        nonlocal saved
        held = files[path].text if path in files else ""
        # A text box knows only one kind of line end.
        saved = merge_edits(args.was, text, held.replace("\r\n", "\n"))
        return {path: saved.replace("\n", "\r\n") if "\r\n" in held else saved}

    change = await context.notes.change(write)
    outcome = changed(f"Saved {path}.", change, path=path, merged=saved != text, text=text)
    return replace(outcome, warnings=[f"{left_out} The rest is saved."] if secret_lines else [])


def _existing(context: Context, files: Files, typed: str) -> str:
    """Return the path of a note file that exists and may be renamed or deleted."""
    path = resolved_path(typed, files, context.notes.today)
    if path in (CORE, SOUL):
        raise InputError(f"{path} cannot be renamed or deleted. You can empty it.")
    if path not in files and path not in context.notes.held:
        raise unknown_name("note file", typed, files)
    return path


class RenameNoteFile(OneFile):
    new_path: Name


@tool(NOTES, "Rename note file", reach="operator")
async def rename_note_file(context: Context, args: RenameNoteFile) -> Outcome:
    """Rename a note file. Under any name but a date, it is a topic and does not expire.

    Synonyms: rename note, rename topic
    Examples: Rename a topic
    """
    await writable_path(context, args.new_path)
    target = note_path(args.new_path, context.notes.today)

    def rename(files: Files) -> Edits:
        path = _existing(context, files, args.path)
        if taken := same_name(target, files.keys() - {path}):
            raise InputError(f"There is already a file {taken}.")
        return {path: None, target: {**files, **context.notes.held}[path].text}

    return changed(f"Renamed to {target}.", await context.notes.change(rename), path=target)


@tool(NOTES, "Delete note file", reach="operator", effect="destroys")
async def delete_note_file(context: Context, args: OneFile) -> Outcome:
    """Move a topic or a daily note to the trash.

    Synonyms: delete note file, delete topic
    Examples: Delete a topic
    """
    notebook = context.notes

    def delete(files: Files) -> Edits:
        path = _existing(context, files, args.path)
        text = {**files, **notebook.held}[path].text
        return {path: None, trash_path(path, notebook.trash): text}

    try:
        return changed(f"Moved {args.path} to the trash.", await notebook.change(delete))
    except StorageFullError:
        change = await notebook.change(lambda files: {_existing(context, files, args.path): None})
    full = "Storage is full, so it is not in the trash. Undo works until the page is closed."
    return replace(changed(f"Deleted {args.path}.", change), warnings=[full])


@tool(NOTES, "Restore note file", reach="operator")
async def restore_note_file(context: Context, args: OneFile) -> Outcome:
    """Take a note file out of the trash. If its name is in use, that file gains its entries.

    Synonyms: restore note, restore topic, undelete note, recover note
    Examples: Restore a deleted topic
    """
    notebook, path = context.notes, ""

    def restore(files: Files) -> Edits:
        nonlocal path
        newest = {original_path(trashed): trashed for trashed in reversed(notebook.trash)}
        trashed = args.path
        if trashed not in notebook.trash:
            trashed = newest.get(resolved_path(args.path, newest, notebook.today), "")
        if not trashed:
            raise unknown_name("deleted note file", args.path, newest)
        path = original_path(trashed)
        path = archive_path(path) if has_expired(path, notebook.today) else path
        path = same_name(path, files) or path
        held = files[path].text if path in files else ""
        return {trashed: None, path: merged(held, notebook.trash[trashed].text)}

    change = await notebook.change(restore)
    return changed(f"Restored {path}.", change, path=path)


class UndoNoteChange(Frozen):
    change: int = argument(synonyms="change")


@tool(NOTES, "Undo note change", reach="operator")
async def undo_note_change(context: Context, args: UndoNoteChange) -> Outcome:
    """Take back one change to the notes.

    Synonyms: undo note
    Examples: Undo the change to my notes
    """
    return Outcome(f"Undone in {listed(await context.notes.undo(args.change))}.")


class ImportNotes(Frozen):
    files: dict[str, str] = Field(description="Markdown by path.")
    keep_expired: bool = Field(False, description="Keep daily notes past 30 days, as topics.")


@tool(NOTES, "Import notes", reach="operator")
async def import_notes(context: Context, args: ImportNotes) -> Outcome:
    """Import Markdown files as notes. Nothing that is here is lost.

    Synonyms: import note
    Examples: Import notes
    """
    today, api_key = context.notes.today, context.workbench.settings.api_key
    incoming = NoteImport(args.files, today, keep_expired=args.keep_expired, api_key=api_key)
    change = await context.notes.change(incoming.edits)
    outcome = changed(
        f"Imported {counted(len(incoming.paths), 'note file')}.",
        change,
        imported=len(incoming.paths),
        expired=list(incoming.expired),
    )
    if not incoming.expired:
        return replace(outcome, warnings=incoming.warnings)
    keep = Offer(
        "Keep them as topics", "import_notes", {"files": incoming.expired, "keep_expired": True}
    )
    past = f"Not imported, as they are already past 30 days: {listed(list(incoming.expired), 30)}."
    return replace(outcome, warnings=[past, *incoming.warnings], offers=[keep, *outcome.offers])


@tool(NOTES, "Export notes", reach="operator", effect="exports")
async def export_notes(context: Context, args: NoArguments) -> Outcome:
    """Write all notes as a zip of Markdown files.

    Synonyms: export note, download note
    Examples: Export my notes
    """
    files = await context.notes.files()
    return Outcome("Exported the notes.", download=Download("subpoint notes", "zip", as_zip(files)))
