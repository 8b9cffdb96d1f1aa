"""Reports, captured results and the trash."""

from contextlib import suppress
from typing import Any

from subpoint.core.errors import InputError, SubpointError
from subpoint.documents.requirements import compliance_of
from subpoint.library.artifact import Artifact, kind_of_id
from subpoint.library.models import MODELS
from subpoint.library.report import Report
from subpoint.library.result import Result
from subpoint.tools.drafts import Draft
from subpoint.views.cards import artifact_card
from subpoint.views.forms.actions import submit
from subpoint.views.page import DESTINATIONS, Page, action, tab
from subpoint.views.pages.listing import ListingState, mark_open, shelf, ticked_ids
from subpoint.views.pages.notes import trashed_notes
from subpoint.views.pages.report_look import PreviewState
from subpoint.views.rendering import render, route_of
from subpoint.views.shell import run_and_download

DESTINATIONS["create_report"] = lambda _, outcome: route_of(outcome.data["id"])


@tab("reports")
async def reports(page: Page, rest: str) -> str:
    """Render the Reports tab: the lists of reports and results, or one report's editor."""
    library = page.workbench.library
    if not rest:
        return render(
            "reports.html",
            drafts=page.workbench.drafts,
            reports=await shelf(page, "reports", "report", step=10),
            results=await shelf(page, "results", "result", "summary"),
            ticked=await ticked_ids(page, dict.fromkeys(page.state(ListingState).ticked, "true")),
        )
    if kind_of_id(rest) != "report":
        artifact = await library.read(Artifact, rest)
        mark_open(page, artifact)
        card = await artifact_card(page, rest, is_wide=True)
        return render("result.html", artifact=artifact, card=card)
    drafts = page.workbench.drafts
    try:
        report = drafts.laid_over(await library.open(Report, rest))
    except InputError as error:
        return render("problem.html", message=str(error)) + render("drafts.html", drafts=drafts)
    mark_open(page, report)
    cards = {key: await artifact_card(page, key, is_wide=True) for key in report.shown_ids()}
    results: dict[str, Result] = {}
    for result_id in report.artifact_ids():
        # The card of a damaged result says so, and its requirements then have no value.
        with suppress(InputError):
            results[result_id] = await library.read(Result, result_id)
    verdicts = {
        block.id: compliance_of(block, results.get(block.artifact))
        for block in report.blocks
        if block.requirement
    }
    figures = {key: result.figures for key, result in results.items() if result.figures}
    removed = page.workbench.removed_blocks.get(report.id, [])
    return render(
        "report-editor.html",
        report=report,
        cards=cards,
        verdicts=verdicts,
        figures=figures,
        removed=removed,
        results=results,
        has_preview=page.state(PreviewState).is_on,
        drafts=drafts,
    )


@tab("trash")
async def trash(page: Page, rest: str) -> str:
    """Render the trash, with its artifacts and its note files."""
    artifacts = await shelf(page, "trash", *MODELS, trashed=True)
    return render("trash.html", trash=artifacts, notes=await trashed_notes(page))


@action
async def tick(page: Page, artifact: str = "") -> None:
    """Tick or untick a result, which then stays so through any search. With none, untick all."""
    state = page.state(ListingState)
    state.ticked = state.ticked ^ {artifact} if artifact else set()
    page.refresh_tab()


@action
async def choose_report(
    page: Page, artifacts: list[str] | None = None, values: dict[str, Any] | None = None
) -> None:
    """Ask which report should get these artifacts, or else the ticked ones."""
    chosen = artifacts or await ticked_ids(page, values or {})
    if not chosen:
        raise InputError("Tick the results that the report should show.")
    existing = (await page.workbench.library.listing("report")).entries[:50]
    [template] = [f for f in page.workbench.tool("create_report").fields if f.name == "template"]
    page.dialog("choose-report.html", artifacts=chosen, reports=existing, template=template)


@action
async def put_in_report(page: Page, artifacts: list[str], values: dict[str, str]) -> None:
    """Add artifacts to the report that the form names, or to a new one."""

    async def add(report: str) -> None:
        await page.run("add_to_report", {"report": report, "results": artifacts})
        # On a phone a new step scrolls into sight, which must not undo the move to the report.
        await page.painted()
        page.go_to(route_of(report))

    page.state(ListingState).ticked -= set(artifacts)
    if report := values.get("report"):
        await submit(page, add(report))
    else:
        arguments = {"title": values["title"], "results": artifacts}
        arguments |= {"template": values["template"]} if values.get("template") else {}
        await submit(page, run_and_download(page, "create_report", arguments))


@action
async def choose_artifacts(page: Page, report: str) -> None:
    found = await shelf(page, "additions", "result", "chart", "summary", step=100)
    page.dialog("choose-artifacts.html", report=report, entries=found.entries)


@action
async def add_artifacts(page: Page, report: str, values: dict[str, str]) -> None:
    chosen = [key for key, ticked in values.items() if ticked == "true"][::-1]
    await submit(page, page.workbench.call("add_to_report", {"report": report, "results": chosen}))


@action
async def add_block(page: Page, report: str, kind: str) -> None:
    """Add an empty block to a report and put the caret in it.

    An export leaves it out while empty.
    """
    library = page.workbench.library
    taken = [block.block.id for block in page.workbench.removed_blocks.get(report, [])]
    longer = await library.update(
        Report, report, lambda old: old.with_block(None, taken, kind=kind)
    )
    await page.painted()
    page.screen.send("focus", _field_id(report, longer.blocks[-1].id))


def _field_id(report: str, block: int) -> str:
    return f"text-{report}-{block}"


@action
async def save_block(page: Page, report: str, block: int, value: str, was: str) -> dict[str, str]:
    """Save a block's text, or else hold it. Return what to tell the editor."""
    library, drafts, key = page.workbench.library, page.workbench.drafts.blocks, (report, block)
    held = drafts.get(key) or Draft(value, was, "")
    draft = drafts[key] = held._replace(text=value)
    edit = {"report": report, "block": block, "text": value, "was": draft.was}
    try:
        outcome = await page.workbench.call("edit_report", edit)
    except SubpointError as error:
        if drafts.get(key) is draft and draft.reason != str(error):
            drafts[key] = draft._replace(reason=str(error), may_pass=True)
            page.refresh_tab()
        return {"state": "held"}
    if drafts.get(key) is draft:
        del drafts[key]
    elif key in drafts:
        drafts[key] = drafts[key]._replace(was=value)
    if draft.reason:
        page.screen.send("saved")
        page.refresh_tab()
    if not outcome.warnings:
        return {"state": "saved" if library.store.durable else "unkept"}
    page.toast(outcome)
    theirs = [
        other.text for other in (await library.read(Report, report)).blocks if other.id == block
    ]
    moved_to = _field_id(report, outcome.data["block"])
    # The typing moves to the new block's field, which must be in the page by then.
    await page.painted()
    return {"state": "conflict", "text": "".join(theirs), "movedTo": moved_to}


@action
async def print_report(page: Page, report: str) -> None:
    """Export a report as HTML in the background, and have the browser print it."""

    async def work() -> None:
        outcome = await page.run("export_report", {"report": report})
        assert outcome.download
        page.screen.send("print", outcome.download.content)

    page.in_background(work())
