"""The library as a whole: rename, delete, back up."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from subpoint.core.arguments import argument
from subpoint.core.errors import DamagedError, Offer, StorageError
from subpoint.core.limits import BACKUP_BYTES
from subpoint.core.values import (
    Frozen,
    Name,
    Reference,
    References,
)
from subpoint.core.wording import counted, listed, shortened
from subpoint.library import upkeep
from subpoint.library.artifact import Entry
from subpoint.library.backup import Backup, merge, stored_records
from subpoint.library.library import Writes, entry_key
from subpoint.library.models import MODELS
from subpoint.library.records import restore
from subpoint.notes.exchange import NoteImport
from subpoint.notes.paths import file_name, has_expired
from subpoint.tools.builtin.library_search import GROUP
from subpoint.tools.builtin.source import Source
from subpoint.tools.context import Context
from subpoint.tools.outcome import Download, Outcome
from subpoint.tools.tool import NoArguments, tool


class OneArtifact(Frozen):
    artifact: Reference = argument(
        ...,
        "Saved work",
        description="The id or name of anything in the library.",
        names="artifact",
    )


class RenameArtifact(OneArtifact):
    name: Name = argument(synonyms="to, as")


@tool(GROUP, "Rename saved work", reach="direct", effect="destroys", listed_under="search_library")
async def rename_artifact(context: Context, args: RenameArtifact) -> Outcome:
    """Rename a saved scenario, report, result, chart or workflow.

    Synonyms: rename
    Examples: Rename the report to Final
    """
    await context.results.require_saved(args.artifact)
    entry = await context.library.find(MODELS, args.artifact)
    change = f"the {entry.kind} “{shortened(entry.name)}” to “{shortened(args.name)}”"
    await context.caller.require_approval(f"Rename {change}?")
    await upkeep.rename(context.library, entry, args.name)
    context.results.forget(entry.id)
    return Outcome(f"Renamed {change}.", {"id": entry.id})


@tool(GROUP, "Delete saved work", reach="direct", effect="destroys", listed_under="search_library")
async def delete_artifact(context: Context, args: OneArtifact) -> Outcome:
    """Move a saved scenario, report, result, chart or workflow to the trash.

    Synonyms: delete, trash, remove, bin
    Examples: Delete that result
    """
    if not context.caller.model and (unsaved := context.results.discard_unsaved(args.artifact)):
        return Outcome(f"Discarded “{unsaved.name}”, which was not saved.", {"id": unsaved.id})
    entry = await context.library.find(MODELS, args.artifact)
    what = f"the {entry.kind} “{shortened(entry.name)}”"
    await context.caller.require_approval(f"Delete {what}?")
    is_full = await upkeep.move_to_trash(context.library, entry.id)
    return Outcome(
        f"Moved {what} to the trash.",
        {"id": entry.id},
        warnings=["Storage is full. Empty the trash to free its space."] if is_full else [],
        offers=[Offer("Undo", "restore_artifact", {"artifact": entry.id})],
    )


@tool(GROUP, "Restore from the trash", listed_under="search_library")
async def restore_artifact(context: Context, args: OneArtifact) -> Outcome:
    """Take something back out of the trash.

    Synonyms: restore trash, undelete, recover deleted, out of trash
    Examples: Restore it from the trash
    """
    name = await upkeep.take_from_trash(context.library, args.artifact)
    return Outcome(f"Restored “{name}”.", {"name": name})


@tool(GROUP, "Empty trash", reach="operator", effect="destroys")
async def empty_trash(context: Context, args: NoArguments) -> Outcome:
    """Delete what is in the trash for good, and free its space.

    Synonyms: empty trash, purge, clear trash, empty bin
    Examples: Empty the trash
    """
    notes = await context.notes.empty_trash() if context.workbench.settings.notes else 0
    outcome = await _delete_for_good(context, lambda entry: entry.trashed, "artifact")
    if not notes:
        return outcome
    return replace(outcome, message=f"{outcome.message} And {counted(notes, 'note file')}.")


class ClearResults(Frozen):
    results: References = argument(
        min_length=1, description="Their ids.", names="result", control="none"
    )


@tool(GROUP, "Clear results", reach="operator", effect="destroys")
async def clear_results(context: Context, args: ClearResults) -> Outcome:
    """Delete results for good, without the trash, unless a report or a chart uses them.

    Synonyms: clear large result, free space
    Examples: Clear large results
    """
    ids = {(await context.results.get(result_id)).id for result_id in args.results}
    return await _delete_for_good(context, lambda entry: entry.id in ids, "result")


async def _delete_for_good(context: Context, chosen: Callable[[Entry], bool], noun: str) -> Outcome:
    """Delete the chosen entries that nothing needs, and save results that had lacked room."""
    gone, kept = await upkeep.delete_for_good(context.library, chosen)
    context.results.forget()
    saved = await context.results.save_unsaved()
    return Outcome(
        f"Deleted {counted(gone, noun)} for good.",
        {"deleted": gone, "kept": kept},
        [f"That made room to save {counted(saved, 'newer result')}."] if saved else [],
        [f"Kept {counted(kept, noun)} that a report or chart needs."] if kept else [],
    )


@tool(GROUP, "Back up the library", reach="operator")
async def backup_library(context: Context, args: NoArguments) -> Outcome:
    """Write the whole library as one file. Settings and the key are not in it.

    Synonyms: backup, back up library, back up everything, back up work, export everything, back up,
        archive
    Examples: Back up my work
    """
    now = context.wall_time
    has_notes = context.workbench.settings.notes
    files = await context.notes.files() if has_notes else {}
    notes = {file_name(path): file.text for path, file in files.items() if file.text}
    backup = Backup(created=now, records=await stored_records(context.library), notes=notes)
    with suppress(StorageError):
        await context.workbench.configure({"last_backup": now})
    artifacts = sum(key.startswith("artifact/") for key in backup.records)
    text = backup.model_dump_json()
    too_large = (
        f"This backup has {len(text) / 1e6:,.0f} MB, and the page restores at most "
        f"{BACKUP_BYTES / 1e6:,.0f} MB. Clear large results under Settings, and back up again."
    )
    with_notes = f"And {counted(len(notes), 'note file')}."
    return Outcome(
        f"Backed up {counted(artifacts, 'artifact')}.",
        lines=[with_notes if has_notes else "Notes are off, so it has none."],
        warnings=[too_large] if len(text) > BACKUP_BYTES else [],
        download=Download(f"subpoint {now:%Y-%m-%d}", "backup.json", text),
    )


@tool(GROUP, "Restore library", reach="operator", effect="destroys")
async def restore_library(context: Context, args: Source) -> Outcome:
    """Merge a backup into the library, all or nothing. Nothing here is overwritten.

    Synonyms: restore backup, import backup, load backup
    Examples: Restore a backup
    """
    backup = restore(Backup, args.content(context, limited=False))
    warnings: list[str] = []

    async def merge_notes(writes: Writes) -> None:
        warnings[:] = await _stage_notes(context, writes, backup.notes)

    merged = await merge(context.library, backup, also=merge_notes)
    both = f"{merged.kept_both:,} differed from what is here: both are kept."
    mended = f"Mended {counted(merged.mended, 'damaged record')}."
    trashed = await _names_in_trash(context, backup)
    if trashed:
        warnings.append(f"Already here, but in the trash: {listed(trashed)}. Restore from there.")
    return Outcome(
        f"Restored {counted(merged.added, 'artifact')}; {merged.unchanged:,} were already here.",
        {"added": merged.added, "unchanged": merged.unchanged, "kept_both": merged.kept_both},
        [line for line, count in ((both, merged.kept_both), (mended, merged.mended)) if count],
        [*warnings, *(f"Cannot be opened: {reason}" for reason in merged.unreadable)],
    )


async def _names_in_trash(context: Context, backup: Backup) -> list[str]:
    """List the items that are in the trash here, but outside the trash in the backup."""
    names = []
    for entry in (await context.library.listings(MODELS, trashed=True)).entries:
        with suppress(DamagedError):
            if not restore(Entry, backup.records.get(entry_key(entry.id), "")).trashed:
                names.append(entry.name)
    return names


async def _stage_notes(context: Context, writes: Writes, notes: dict[str, str]) -> list[str]:
    """Add a backup's notes to a transaction if Notes are on, and return the warnings."""
    settings, today = context.workbench.settings, context.notes.today
    if not notes:
        return []
    if not settings.notes:
        return ["It also holds notes. Turn Notes on and restore again to get them."]
    incoming = NoteImport(notes, today, keep_expired=True, api_key=settings.api_key)
    await context.notes.stage(writes, incoming.edits)
    expired = [path for path in notes if has_expired(path, today)]
    kept = [f"Past 30 days, and kept as topics: {listed(expired)}."] if expired else []
    return incoming.warnings + kept
