"""The frame of the page: its header, its tabs, and calls made by a button."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

from subpoint.assistant.transcript import Step
from subpoint.core.errors import InputError, StorageError, SubpointError
from subpoint.library.artifact import Entry
from subpoint.tools.caller import Caller
from subpoint.tools.outcome import Outcome
from subpoint.views.page import DESTINATIONS, LIVE_TABS, TABS, Page, action, painter
from subpoint.views.rendering import render
from subpoint.views.selection import linked


@dataclass
class _HeaderState:
    last_record: Entry | None = None
    """This is the newest scenario with an operations record, which the header offers to resume."""


@painter
async def paint_header(page: Page) -> None:
    """Show the header's status, and tell the page its theme and whether leaving would lose work."""
    workbench, state = page.workbench, page.state(_HeaderState)
    if page.is_stale("scenario names", page.library_revision):
        await workbench.saved.follow(workbench.library)
        with suppress(StorageError):
            entries = (await workbench.library.listing("scenario")).entries
            state.last_record = next((entry for entry in entries if entry.has_operations), None)
    is_saved = workbench.saved.holds(workbench.scene)
    would_lose = not is_saved or bool(workbench.drafts.refused)
    if page.is_stale("leaving", would_lose, workbench.settings.theme):
        page.screen.send("shell", {"unsaved": would_lose, "theme": workbench.settings.theme})
    flags = {"is_saved": is_saved, "may_be_evicted": page.may_be_evicted}
    to_resume = None if workbench.record or workbench.scene.plan else state.last_record
    page.show("status", render("status.html", workbench=workbench, to_resume=to_resume, **flags))


@painter
async def paint_tab(page: Page) -> None:
    """Show the tab that the route names, or the reason that it cannot be shown."""
    name, _, rest = page.route.partition("/")
    workbench, route = page.workbench, page.route
    key = [route, page.library_revision, workbench.settings, linked(page).key, workbench.scenario]
    if name in LIVE_TABS:
        head = workbench.record and workbench.record.head
        key += [workbench.view.clock, workbench.saved.holds(workbench.scene), head]
    if not page.is_stale("tab", *key, str(page.filters)):
        return
    if not page.is_wide:
        workbench.open_artifact = None
    if not route or page.is_wide:
        return
    try:
        if name not in TABS:
            raise InputError("There is no such page.")
        html = await TABS[name](page, unquote(rest))
    except SubpointError as error:
        html = render("problem.html", message=str(error))
    if route == page.route:
        page.show("tab", html)


@action
async def navigate(page: Page, route: str) -> None:
    """Follow the page's address to another tab."""
    page.route = route
    # The main thread has put "Loading" in the tab's place.
    page.resend("tab")


@action
async def set_filter(page: Page, name: str, value: str) -> None:
    page.filters[name] = value
    page.filters.pop(f"{name}-pages", None)


@action
async def show_more(page: Page, name: str) -> None:
    page.filters[f"{name}-pages"] = str(page.limit(name, 1) + 1)


@action
async def run(page: Page, tool: str, arguments: dict[str, Any], offered_by: int = 0) -> None:
    """Run a button's tool in the background, with a step in the transcript."""

    async def work() -> None:
        outcome = await run_and_download(page, tool, arguments, by_id=True)
        # An offer to remove the starter follows the scene, so Undo brings it back.
        is_spent = not outcome.download and tool != "remove_preset"
        if is_spent and (step := page.chat.transcript.find(Step, offered_by)):
            rest = [o for o in step.offers if (o.tool, o.arguments) != (tool, arguments)]
            page.chat.transcript.update(step, offers=rest)
        await ask_again(page, offered_by, tool)

    page.in_background(work())


async def ask_again(page: Page, step_id: int, answered_by: str) -> None:
    """Run a step again that asked for an input, now that one of its offers has been taken."""
    step = page.chat.transcript.find(Step, step_id)
    if step and step.status == "asking":
        page.chat.transcript.update(step, offers=[], status="answered")
        if step.tool != answered_by:
            await run_and_download(page, step.tool, step.asked_with)


async def run_and_download(
    page: Page, tool: str, arguments: dict[str, Any], *, by_id: bool = False
) -> Outcome:
    """Run a tool as a step, save its files, and go to any page that shows what it made."""
    outcome = await page.run(tool, arguments, by_id=by_id, downloads=True)
    for file in filter(None, (outcome.download, *outcome.files)):
        page.download(file)
    if tool in DESTINATIONS and (route := DESTINATIONS[tool](page, outcome)):
        # On a phone a new step scrolls into sight, which must not undo the move.
        await page.painted()
        page.go_to(route)
    return outcome


@action
async def do(page: Page, tool: str, arguments: dict[str, Any], says: bool = False) -> None:
    """Call a tool without a step in the transcript, where its effect is plain to see."""
    outcome = await page.workbench.call(tool, arguments, Caller(by_id=True))
    if says or outcome.warnings:
        page.toast(outcome)


@action
async def show_shortcuts(page: Page) -> None:
    page.dialog("shortcuts.html")
