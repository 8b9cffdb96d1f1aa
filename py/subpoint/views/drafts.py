"""Keeps trying to save typed text that was refused, and offers other ways to keep it."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field

from subpoint.tools.outcome import Download
from subpoint.views.page import Page, action, painter
from subpoint.views.pages.notes import save_note
from subpoint.views.pages.reports import save_block
from subpoint.views.rendering import route_of

_RETRY_EVERY_S = 3
"""No event says that the disk has room again."""


@dataclass
class _DraftsState:
    is_retrying: bool = False
    library_changed: asyncio.Event = field(default_factory=asyncio.Event)


@painter
async def retry_drafts(page: Page) -> None:
    """Keep retrying the drafts that storage refused, and wake that work if the library changes."""
    if any(draft.may_pass for draft in page.workbench.drafts.refused):
        state = page.state(_DraftsState)
        if not state.is_retrying:
            state.is_retrying = True
            page.in_background(_keep_trying(page))
        if page.is_stale("drafts", page.library_revision):
            state.library_changed.set()


async def _keep_trying(page: Page) -> None:
    """Try to save the refused drafts again until none is left that might succeed."""
    drafts, library_changed = page.workbench.drafts, page.state(_DraftsState).library_changed
    try:
        while any(draft.may_pass for draft in drafts.refused):
            with suppress(TimeoutError):
                await asyncio.wait_for(library_changed.wait(), _RETRY_EVERY_S)
            library_changed.clear()
            for key in list(drafts.blocks):
                if (draft := drafts.blocks.get(key)) and draft.may_pass:
                    await save_block(page, *key, draft.text, draft.was)
            for path in list(drafts.notes):
                if (draft := drafts.notes.get(path)) and draft.may_pass:
                    await save_note(page, path, draft.text, draft.was)
    finally:
        page.state(_DraftsState).is_retrying = False


@action
async def download_draft(page: Page, report: str, block: int) -> None:
    page.download(Download("unsaved text", "md", page.workbench.drafts.blocks[report, block].text))


@action
async def draft_to_new_report(page: Page, report: str, block: int) -> None:
    """Save a block's refused text as a new report, and open that report."""
    drafts = page.workbench.drafts.blocks
    arguments = {"title": "Recovered text", "text": drafts[report, block].text}
    outcome = await page.workbench.call("create_report", arguments)
    await discard_draft(page, report, block)
    page.go_to(route_of(outcome.data["id"]))


@action
async def discard_draft(page: Page, report: str, block: int) -> None:
    page.workbench.drafts.blocks.pop((report, block), None)
    page.refresh_tab()
