"""The Notes tab, and the commands /remember, /recall and /forget."""

import asyncio
from typing import Any
from urllib.parse import quote

from subpoint.core.errors import InputError, StorageError, SubpointError
from subpoint.notes.entries import NoteEntry
from subpoint.notes.exchange import notes_in
from subpoint.notes.notebook import Edits, Files, NoteFile, entries_by_id
from subpoint.notes.paths import CAPS, CORE, archive_path, days_left, kind_of
from subpoint.notes.quoting import summaries_resting_on
from subpoint.notes.secrets import refuse_secret
from subpoint.notes.set_up import NAME, ZONE, with_fact, with_preferences
from subpoint.notes.trash import original_path
from subpoint.tools.drafts import Draft
from subpoint.tools.files import require_decoder
from subpoint.views.forms.actions import submit
from subpoint.views.page import Page, action, tab
from subpoint.views.rendering import render

_PREVIEW_CHARACTERS = 30_000


@tab("notes")
async def notes(page: Page, rest: str) -> str:
    """Render the Notes tab, or its set-up if Notes are off."""
    if not page.workbench.settings.notes:
        return render("notes-setup.html", zone=await page.screen.ask("timeZone"))
    notebook, query = page.workbench.notes, page.filters.get("notes", "")
    files = await notebook.files()
    file = files.get(rest) or files[CORE]
    return render(
        "notes.html",
        notebook=notebook,
        files={path: days_left(path, notebook.today) for path in files},
        file=file,
        drafts=page.workbench.drafts.notes,
        kind=kind_of(file.path),
        cap=CAPS[kind_of(file.path)],
        preview=file.text[:_PREVIEW_CHARACTERS],
        query=query,
        hits=await notebook.search(query, 20) if query else [],
    )


async def trashed_notes(page: Page) -> list[tuple[str, NoteFile]]:
    """Return each trashed notes file with its original path, or none while Notes are off."""
    if not page.workbench.settings.notes:
        return []
    await page.workbench.notes.files()
    return [(original_path(path), file) for path, file in page.workbench.notes.trash.items()]


@action
async def turn_notes_on(page: Page, values: dict[str, str]) -> None:
    """Write the first notes and turn Notes on, or do nothing at all if any of it is refused."""
    refuse_secret("\n".join(values.values()), page.workbench.settings.api_key)
    # The browser's zone was only our guess, and does not replace one that the operator gave.
    is_typed = values["zone"] != await page.screen.ask("timeZone")

    def set_up(files: Files) -> Edits:
        core = with_fact(files[CORE].text, NAME, values["name"])
        core = with_fact(core, ZONE, values["zone"], replaces=is_typed)
        return {CORE: with_preferences(core, values["preferences"].splitlines())}

    await page.workbench.notes.change(set_up)
    await page.workbench.configure({"notes": True})


@action
async def save_note(page: Page, path: str, value: str, was: str) -> dict[str, str]:
    """Save a note's text, or else hold it as a draft. Return what to tell the editor."""
    drafts = page.workbench.drafts.notes
    was = drafts[path].was if path in drafts else was
    try:
        outcome = await page.workbench.call(
            "write_note_file", {"path": path, "text": value, "was": was}
        )
    except SubpointError as error:
        drafts[path] = Draft(value, was, str(error), may_pass=isinstance(error, StorageError))
        page.refresh_tab()
        return {"state": "refused"}
    if outcome.warnings:
        drafts[path] = Draft(value, outcome.data["text"], outcome.warnings[0])
        page.refresh_tab()
        return {"state": "refused"}
    if drafts.pop(path, None):
        page.refresh_tab()
    if outcome.data["merged"]:
        merged = (await page.workbench.notes.files())[outcome.data["path"]]
        return {"state": "conflict", "text": merged.text}
    return {"state": "saved" if page.workbench.library.store.durable else "unkept"}


@action
async def settle_draft(page: Page, path: str, save: bool) -> None:
    """Save again, or discard, a note's text that was refused."""
    if save and (draft := page.workbench.drafts.notes.get(path)):
        await save_note(page, path, draft.text, draft.was)
    else:
        page.workbench.drafts.notes.pop(path, None)
        page.refresh_tab()


@action
async def name_note(page: Page, path: str = "", values: dict[str, str] | None = None) -> None:
    """Ask for a name, and then make a note of that name or rename `path` to it."""
    if values is None:
        page.dialog("note-name.html", path=path)
        return

    async def work(name: str) -> None:
        call = page.workbench.call
        if path:
            outcome = await call("rename_note_file", {"path": path, "new_path": name})
            if draft := page.workbench.drafts.notes.pop(path, None):
                page.workbench.drafts.notes[outcome.data["path"]] = draft
        else:
            outcome = await call("write_note_file", {"path": name})
        page.go_to(f"#/notes/{quote(outcome.data['path'])}")

    await submit(page, work(values["name"]))


@action
async def import_note_file(page: Page, name: str, data: bytes) -> None:
    """Import one file of a dropped folder, unless it holds no Markdown."""
    await require_decoder(page.workbench.host, data)
    if files := notes_in(name, data):
        await page.run("import_notes", {"files": files}, filename=name)


@action
async def settle_held(page: Page, keep: bool) -> None:
    """Keep as archives, or delete, the notes that expired by a jump of the clock."""
    for path in list(page.workbench.notes.held) if keep else ():
        await page.workbench.call(
            "rename_note_file", {"path": path, "new_path": archive_path(path)}
        )
    await page.workbench.notes.delete_held()


@action
async def ask_to_forget(page: Page, id: str) -> None:
    await _show_forgetting(page, entries_by_id(await page.workbench.notes.files(), [id]))


async def _show_forgetting(page: Page, entries: list[NoteEntry]) -> None:
    """Open the dialog that confirms forgetting notes, with the summaries that rest on each."""
    notebook, library = page.workbench.notes, page.workbench.library
    quoting = {
        entry.id: await summaries_resting_on(notebook, library, [entry]) for entry in entries
    }
    page.dialog("forget.html", entries=entries, quoting=quoting)


@action
async def forget(page: Page, values: dict[str, str]) -> None:
    """Forget the notes that are ticked in the form."""
    ids = [key for key, ticked in values.items() if ticked == "true"]
    await submit(page, page.run("forget_notes", {"ids": ids}))


async def run_note_command(page: Page, name: str, text: str) -> "asyncio.Task[Any] | None":
    """Run /remember, /recall or /forget, taking the rest of the line as plain text."""
    page.workbench.tool("search_notes")
    if not text.strip():
        raise InputError(f"Type what to {name} after /{name}.")
    if name == "remember":
        return page.in_background(page.run("add_note", {"text": text, "path": CORE}))
    if name == "recall":
        return page.in_background(page.run("search_notes", {"query": text}))
    if entries := await page.workbench.notes.search(text, 8):
        await _show_forgetting(page, entries)
    else:
        page.chat.transcript.note("No note matches, so there is nothing to forget.")
    return None


NOTE_COMMANDS = {
    "remember": "Add a lasting fact to CORE.md.",
    "recall": "Search the notes.",
    "forget": "Find notes, and choose which to forget.",
}
