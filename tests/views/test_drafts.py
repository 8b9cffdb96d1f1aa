"""Text that a full store refuses is held, exported, and saved once there is room."""

import asyncio

from subpoint.core.errors import StorageFullError
from subpoint.views.drafts import retry_drafts
from subpoint.views.pages.reports import save_block


async def test_a_refused_text_is_exported_and_saved_later(console, monkeypatch):
    workbench, page = console.workbench, console.page
    report = (await workbench.call("create_report", {"title": "R", "text": "Old."})).data["id"]

    async def refuse(*_):
        raise StorageFullError("The storage is full.")

    with monkeypatch.context() as full:
        full.setattr(workbench.library.store, "commit", refuse)
        assert await save_block(page, report, 1, "Typed.", "Old.") == {"state": "held"}
        assert await save_block(page, report, 1, "Typed more.", "Typed.") == {"state": "held"}
        exported = await workbench.call("export_report", {"report": report})
        assert "Typed more." in exported.download.content
    await retry_drafts(page)
    while workbench.drafts.blocks:
        await asyncio.sleep(0)
    blocks = (await workbench.call("open_report", {"report": report})).data["blocks"]
    assert [block["text"] for block in blocks] == ["Typed more."]
