"""Files that are dropped, picked or pasted."""

import io
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, Literal

from subpoint.assistant.transcript import Notice, Step
from subpoint.core.errors import InputError, SubpointError
from subpoint.core.wording import shortened
from subpoint.documents.report_file import refuse_other_exports
from subpoint.formats.bookings.windows import UnstatedKindError
from subpoint.formats.intake import Incoming
from subpoint.formats.kinds import BELONGS
from subpoint.formats.tables.delimited import AmbiguousColumnsError
from subpoint.notes.exchange import notes_in
from subpoint.tools.files import (
    FORMS_BY_KIND,
    call_for,
    could_be_either,
    open_file,
    require_decoder,
)
from subpoint.views.forms.actions import ask_for_columns, open_form
from subpoint.views.page import Page, action
from subpoint.views.shell import ask_again


@dataclass
class _WaitingLists:
    """The lists that may be of gateways or of targets, by the entry that asks which."""

    by_entry: dict[int, Incoming] = field(default_factory=dict)


@action
async def import_file(page: Page, name: str, data: bytes, update_only: bool = False) -> None:
    """Take in a file by its kind: import it, open its form, or ask what it lists.

    With `update_only`, its text goes to `update_fleet` instead.
    """
    calls: list[tuple[Incoming, str, dict[str, Any]]]
    try:
        if name.lower().endswith(".whl"):
            await _take_climate_maps(page, data)
            return
        refuse_other_exports(data)
        await require_decoder(page.workbench.host, data)
        if notes := notes_in(name, data):
            calls = [(Incoming(name, "subpoint", ""), "import_notes", {"files": notes})]
        else:
            files = await open_file(page.workbench.host, name, data)
            calls = [(file, *call_for(file)) for file in files]
    except SubpointError as error:
        page.chat.transcript.note(f"{shortened(name)}: {error}", is_error=True)
        return
    if messages := [file for file, *_ in calls if file.kind == "conjunction" and not update_only]:
        # Imported late: the page starts without it.
        from subpoint.views.conjunctions import assess_dropped

        calls = [call for call in calls if call[0] not in messages]
        await assess_dropped(page, messages)
    for file, tool, arguments in calls:
        for warning in file.warnings:
            page.chat.transcript.note(f"{shortened(name)}: {warning}")
        if update_only:
            tool, arguments = "update_fleet", {"text": arguments.get("text")}
        elif could_be_either(file):
            notice = Notice(text=f"Does {shortened(file.name)} list gateways, or targets to image?")
            notice.offers_site_kinds = True
            page.chat.transcript.add(notice)
            page.state(_WaitingLists).by_entry[notice.id] = file
            continue
        elif file.kind in FORMS_BY_KIND:
            page.chat.transcript.note(f"{shortened(file.name)} is {BELONGS[file.kind]}.")
            tool, field = FORMS_BY_KIND[file.kind]
            await open_form(page, tool, {field: file.text})
            continue
        await _run_import(page, tool, arguments, file.name)


async def _run_import(page: Page, tool: str, arguments: dict[str, Any], filename: str) -> None:
    """Run an import, and ask the operator if the file's columns or kind are in doubt."""
    # The step shows any refusal, and the other files still get their turn.
    with suppress(SubpointError):
        try:
            await page.run(tool, arguments, filename=filename)
        except AmbiguousColumnsError as ambiguity:
            ask_for_columns(page, ambiguity, tool, arguments, filename)
        except UnstatedKindError:
            await open_form(page, tool, arguments, "kind")
        else:
            await _answer_waiting_question(page, tool)


async def _answer_waiting_question(page: Page, tool: str) -> None:
    """Ask the latest question again, if the tool that has just run is what it was waiting for."""
    earlier = islice(page.chat.transcript.latest(Step), 1, None)
    step = next((step for step in earlier if step.status not in ("failed", "cancelled")), None)
    if step and tool in (step.answered_by, *(offer.tool for offer in step.offers)):
        await ask_again(page, step.id, tool)


@action
async def import_list_as(page: Page, entry: int, kind: Literal["gateways", "targets"]) -> None:
    """Import a dropped list of sites, now that the operator has said what it lists."""
    if notice := page.chat.transcript.find(Notice, entry):
        page.chat.transcript.update(notice, offers_site_kinds=False)
    if not (file := page.state(_WaitingLists).by_entry.pop(entry, None)):
        raise InputError("The page has restarted since. Drop the file again.")
    tool = "import_targets" if kind == "targets" else "import_gateways"
    await _run_import(page, tool, {"text": file.text}, file.name)


async def _take_climate_maps(page: Page, wheel: bytes) -> None:
    """Keep the ITU's maps from a dropped `itur` wheel, and fill the gateways' climates."""
    # Imported late: the page starts without it.
    from subpoint.radio.itur_wheel import maps_in

    page.workbench.climate_maps = maps_in(io.BytesIO(wheel))
    # The step shows any refusal.
    with suppress(SubpointError):
        await page.run("fill_climate", {})
        await _answer_waiting_question(page, "fill_climate")


@action
async def fill_field(page: Page, field: str, name: str, data: bytes) -> None:
    [first, *_] = await open_file(page.workbench.host, name, data)
    page.screen.send("fill", {"field": field, "text": first.text})
