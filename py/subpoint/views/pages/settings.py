"""Settings: the model, the theme, and all that is kept in this browser."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from subpoint import __version__
from subpoint.assistant.providers.presets import PRESETS
from subpoint.core.errors import InputError, StorageError
from subpoint.core.wording import counted
from subpoint.library.settings import Settings, clear_settings
from subpoint.library.store import DOWNLOADS
from subpoint.library.usage import LARGE_BYTES, Usage, usage
from subpoint.tools.outcome import Outcome
from subpoint.views.page import Page, action, painter, tab
from subpoint.views.pages.in_page import ModelState, in_page_section
from subpoint.views.rendering import render, size_text


@dataclass
class _StorageState:
    usage: Usage | None = None


@tab("settings")
async def settings(page: Page, rest: str) -> str:
    """Render the Settings tab."""
    store, current = page.workbench.library.store, _in_form(page)
    return render(
        "settings.html",
        settings=current,
        is_chosen_only=current is not page.workbench.settings,
        presets=PRESETS,
        preset=next((p for p in PRESETS.values() if p.base_url == current.base_url), None),
        diagnosis=page.state(ModelState).diagnosis,
        is_connecting=page.state(ModelState).connecting is not None,
        in_page=await in_page_section(page, is_shown=current.provider == "in-page"),
        has_webmcp=await page.screen.ask("hasWebMcp"),
        browser_zone=await page.screen.ask("timeZone"),
        durable=store.durable,
        storage=await page.screen.ask("storage"),
        usage=_usage(page),
        large_bytes=LARGE_BYTES,
        downloads=[key.removeprefix(DOWNLOADS) for key in await store.keys(DOWNLOADS)],
        version=__version__,
    )


def _in_form(page: Page) -> Settings:
    """Return the settings that the form shows, with a provider that is chosen but not connected."""
    current, chosen = page.workbench.settings, page.state(ModelState).preset
    preset = PRESETS.get(chosen or "")
    if chosen == "" and current.provider == "in-page":
        return current.changed({"base_url": "", "model": "", "context_tokens": None})
    if preset is None or preset.base_url == current.base_url:
        return current
    blank = {"model": "", "context_tokens": None}
    return current.changed({"provider": preset.provider, "base_url": preset.base_url, **blank})


def _usage(page: Page) -> Usage | None:
    """Return the library's size as last measured, and renew a stale one in the background."""

    async def measure() -> None:
        page.state(_StorageState).usage = await usage(page.workbench.library)
        page.refresh_tab()

    if page.is_stale("usage", page.library_revision):
        page.in_background(measure())
    return page.state(_StorageState).usage


@painter
async def ask_to_persist(page: Page) -> None:
    """Ask the browser at a visit's first save to keep the library, and do not wait for it."""

    async def ask() -> None:
        page.may_be_evicted = not await page.screen.ask("persist")
        page.refresh_tab()

    library = page.workbench.library
    if library.has_written and library.store.durable and page.is_stale("persistence", True):
        page.in_background(ask())


@action
async def clear_results(page: Page, values: dict[str, str]) -> None:
    """Ask before clearing the ticked results, since they do not go to the trash."""
    measured = page.state(_StorageState).usage
    sizes = {entry.id: size for entry, size in measured.clearable} if measured else {}
    ids = [key for key, ticked in values.items() if ticked == "true" and key in sizes]
    if not ids:
        raise InputError("Tick the results to clear.")
    size = size_text(sum(sizes[result_id] for result_id in ids))
    question = f"{counted(len(ids), 'result')} ({size}) will be deleted for good."
    page.dialog("confirm.html", question=question, tool="clear_results", arguments={"results": ids})


async def _configure(page: Page, changes: dict[str, Any]) -> None:
    """Change the settings, and tell the operator if they could not be stored."""
    try:
        await page.workbench.configure(changes)
    except StorageError as error:
        page.fail(StorageError(f"The settings apply now, but were not kept. {error}"))


@action
async def choose_preset(page: Page, value: str) -> None:
    page.state(ModelState).preset = value
    await stop_connecting(page)


@action
async def connect(page: Page, values: dict[str, str]) -> None:
    """Store the model's settings from the form, and try the connection."""
    if not values["base_url"].strip():
        raise InputError("Choose a provider, or type its address.")
    changes: dict[str, Any] = {name: value.strip() for name, value in values.items()}
    # The key is never sent back to the page, so an empty field means that it stays.
    if not changes["api_key"]:
        del changes["api_key"]
    # A size that the form only shows is the former model's, and goes with it.
    shown = _in_form(page)
    if shown.context_tokens and changes["context_tokens"] == str(shown.context_tokens):
        del changes["context_tokens"]
    await _configure(page, changes)
    page.state(ModelState).preset = None
    # Left in the field, it would go to the next provider that is chosen.
    page.screen.send("fill", {"field": "api-key", "text": ""})
    await stop_connecting(page)
    page.state(ModelState).connecting = page.in_background(_diagnose(page))
    page.refresh_tab()


async def _diagnose(page: Page) -> None:
    """Try the connection to the model, and show what was found."""
    # Imported late, as it brings in the turn.
    from subpoint.assistant.connection import diagnose

    found = await diagnose(page.chat.endpoint, page.workbench.host)
    if found.context_tokens and not page.workbench.settings.context_tokens:
        await _configure(page, {"context_tokens": max(2000, found.context_tokens)})
    page.state(ModelState).diagnosis = found
    page.state(ModelState).connecting = None
    page.refresh_tab()


@action
async def stop_connecting(page: Page) -> None:
    """Cancel the attempt to connect to a model, and clear its diagnosis."""
    state = page.state(ModelState)
    if state.connecting:
        state.connecting.cancel()
    state.connecting = state.diagnosis = None
    page.refresh_tab()


@action
async def change_setting(page: Page, name: str, value: Any) -> None:
    await _configure(page, {name: value})


@action
async def set_workers(page: Page, value: str) -> None:
    await _configure(page, {"workers": value or None})


@action
async def set_author(page: Page, values: dict[str, str]) -> None:
    await _configure(page, {"author": values["author"].strip()})
    page.toast("Your name is saved." if page.workbench.settings.author else "No name is set.")


@action
async def set_time_zone(page: Page, zone: str = "", values: dict[str, str] | None = None) -> None:
    await _configure(page, {"time_zone": zone or (values or {})["time_zone"]})
    name = page.workbench.settings.time_zone
    page.screen.send("fill", {"field": "time-zone", "text": name})
    page.toast(f"Times are now shown and typed in {name}.")


@action
async def toggle_keeping_key(page: Page) -> None:
    """Store or delete the key at once, without waiting for the next Connect."""
    was = page.workbench.settings
    await page.workbench.configure({"remember_key": not was.remember_key})
    if was.remember_key and was.api_key:
        page.toast("The key is no longer stored. It works until this page is closed.")


@action
async def forget_settings(page: Page) -> None:
    """Delete the settings and the API key from this browser. Notes go off, and keep their files."""
    had_notes = page.workbench.settings.notes
    with suppress(StorageError):
        await page.workbench.configure({"notes": False})
    await clear_settings(page.workbench.library.store)
    page.workbench.settings = Settings()
    page.state(ModelState).preset = None
    page.screen.send("fill", {"field": "api-key", "text": ""})
    await stop_connecting(page)
    off = "Notes are now off too. Their files are kept: turn them on again in the Notes tab."
    gone = "The settings and the key are gone from this browser."
    page.toast(Outcome(gone, warnings=[off] if had_notes else []))


@action
async def clear_downloads(page: Page) -> None:
    """Delete the cached catalogues, and save any results that had lacked room."""
    store = page.workbench.library.store
    await store.commit(dict.fromkeys(await store.keys(DOWNLOADS)))
    await page.workbench.results.save_unsaved()
    page.library_changed()


@action
async def ask_persistence(page: Page) -> None:
    """Ask the browser not to evict the library, and say what it answered."""
    granted = await page.screen.ask("persist")
    page.may_be_evicted = not granted
    page.toast("Granted." if granted else "The browser said no. Keep a backup.")
    page.refresh_tab()


@action
async def confirm(page: Page, question: str, tool: str) -> None:
    page.dialog("confirm.html", question=question, tool=tool, arguments={})


@action
async def run_confirmed(page: Page, tool: str, arguments: dict[str, Any], values: object) -> None:
    page.close_dialog()
    page.toast(await page.workbench.call(tool, arguments))
