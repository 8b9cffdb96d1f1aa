"""Ties an operations record to a file in a shared folder, where the browser can keep its handle."""

from subpoint.core.errors import InputError, StorageError
from subpoint.library.records import restore
from subpoint.library.scenario import ScenarioFile
from subpoint.tools.caller import Caller
from subpoint.views.page import Page, action


@action
async def share_record(page: Page) -> None:
    """Write the live record to the file that has just been chosen."""
    workbench = page.workbench
    record, files = workbench.record, workbench.host.shared_files
    file = (await workbench.call("export_scenario", {}, Caller(by_id=True))).download
    if not (record and files and file):
        raise InputError("Commit a plan first.")
    await page.screen.ask("tieSharedFile", record.id)
    try:
        await files.write(record.id, str(file.content))
    except StorageError:
        await page.screen.ask("untieSharedFile", record.id)
        raise
    page.refresh_tab()


@action
async def open_shared_record(page: Page, text: str) -> None:
    """Take up the record in a colleague's file, and keep to that file from now on."""
    record = restore(ScenarioFile, text).record
    if not record:
        raise InputError("That scenario has no operations record. Drop it on the page instead.")

    async def work() -> None:
        entries = (await page.workbench.library.listing("scenario")).entries
        known = next((entry.id for entry in entries if entry.record_state[0] == record.id), None)
        if not known:
            imported = await page.run("import_scenario", {"text": text}, filename="the shared file")
            known = imported.data["id"]
        await page.screen.ask("tieSharedFile", record.id)
        await page.run("resume_operations", {"name": known}, by_id=True)

    page.in_background(work())


@action
async def stop_sharing(page: Page, record: str) -> None:
    await page.screen.ask("untieSharedFile", record)
    page.refresh_tab()
