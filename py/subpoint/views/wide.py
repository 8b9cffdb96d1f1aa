"""One result, or two side by side, in the globe's place: `#/results/<id>/<id>`."""

from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import unquote

from subpoint.assistant.transcript import Step, TranscriptEntry
from subpoint.core.errors import InputError, SubpointError
from subpoint.library.artifact import kind_of_id
from subpoint.library.result import Result
from subpoint.results.chart import Chart
from subpoint.results.scales import on_shared_scales
from subpoint.tools.computing import holds_for
from subpoint.tools.results import LATEST
from subpoint.views.cards import run_anew
from subpoint.views.page import Page, action, painter
from subpoint.views.pages.listing import ListingState, ticked_ids
from subpoint.views.plan import open_plan
from subpoint.views.plan_drawing import PlanState
from subpoint.views.rendering import render, route_of
from subpoint.views.selection import linked
from subpoint.views.tables import (
    CARD,
    TablePage,
    TablesState,
    TableView,
    keep_view,
    table_page,
    view_of,
)

_OFFERED = 20


@dataclass(frozen=True)
class OpenResult:
    pane: int
    result: Result
    part: str
    charts: list[Chart]
    shown: TablePage | None
    is_stale: bool
    is_trashed: bool


def _open_ids(page: Page) -> list[str]:
    """Return the ids of the one or two results that the address names."""
    return [*filter(None, unquote(page.route).split("/")[1:3])] if page.is_wide else []


def _fills_window(page: Page) -> bool:
    """Return whether the wide view fills the window, which ends at any new entry but a download."""

    def is_download(entry: TranscriptEntry) -> bool:
        return isinstance(entry, Step) and "export" in entry.tool and entry.status != "failed"

    since = page.filling_since
    entries = page.chat.transcript.entries[-10:]
    if since is not None and not all(is_download(e) for e in entries if e.id > since):
        page.filling_since = None
    return page.filling_since is not None


@painter
async def paint_wide(page: Page) -> None:
    """Show the results that the route names in the wide view, or empty it if it is closed."""
    route, ids = page.route, _open_ids(page)
    views = [(key, view) for key, view in page.state(TablesState).views.items() if key[1] != CARD]
    plan = page.state(PlanState).result
    key = route, page.library_revision, str(views), plan, _fills_window(page)
    if not page.is_stale("wide", *key, page.is_wide and linked(page).key):
        return
    if not page.is_wide:
        page.show("wide", "")
        return
    try:
        values = await _sheets(page, ids)
    except SubpointError as error:
        values = {"sheets": [], "others": [], "problem": str(error)}
    if route == page.route:
        page.show("wide", render("wide.html", fills=_fills_window(page), **values))


async def _sheets(page: Page, ids: list[str]) -> dict[str, Any]:
    """Gather what the wide view shows of these results, and others to set beside them."""
    workbench = page.workbench
    entries = (await workbench.library.listing("result")).entries
    if not ids:
        raise InputError("No result is open. Choose one under Reports, or run an analysis.")
    results = [await workbench.results.get(result_id) for result_id in ids]
    first = results[0]
    workbench.open_artifact = first.kind, first.id, first.name
    sheets = []
    for pane, (result, charts) in enumerate(zip(results, _comparable(results), strict=True), 1):
        part = view_of(page, result.id, pane).part
        is_on_timeline = page.state(PlanState).result == result.id
        if part == "timeline" and (len(results) > 1 or not is_on_timeline):
            part = "findings"
        shown = await table_page(page, result, pane, follows=True) if part == "table" else None
        # Two saved scenarios stay what they were, whatever the live scene does.
        is_live = {"current", "baseline"}.intersection(result.provenance.sides or ["current"])
        is_stale = bool(is_live) and not holds_for(result.provenance, workbench.scene)
        is_trashed = result.id not in {entry.id for entry in entries} and any(
            entry.id == result.id
            for entry in (await workbench.library.listing("result", trashed=True)).entries
        )
        sheets.append(OpenResult(pane, result, part, charts, shown, is_stale, is_trashed))
    others = [entry for entry in entries if entry.id not in ids]
    others.sort(key=lambda other: other.topic != first.provenance.tool)
    return {"sheets": sheets, "others": others[:_OFFERED], "problem": "", "links": linked(page)}


def _comparable(results: list[Result]) -> list[list[Chart]]:
    """Return each result's charts. Side by side, those of one quantity share their scales."""
    charts = [list(result.charts) for result in results]
    for at in range(min(map(len, charts)) if charts[1:] else 0):
        charts[0][at], charts[1][at] = on_shared_scales([charts[0][at], charts[1][at]])
    return charts


@action
async def open_wide(page: Page, result: str = LATEST, table: str | None = None) -> None:
    """Open a result in the wide view. With `table`, show that table as its card does."""
    found = await page.workbench.results.get(result)
    if table:
        as_on_card = replace(view_of(page, found.id, CARD), offset=0, followed=None)
        keep_view(page, found.id, 1, replace(as_on_card, part="table", table=table))
    page.go_to(route_of(found.id))


@action
async def open_beside(page: Page, result: str) -> None:
    """Open a result beside the one that is open, or else beside the newest other of its kind."""
    found = await page.workbench.results.get(result)
    entries = (await page.workbench.library.listing("result")).entries
    alike = [entry.id for entry in entries if entry.topic == found.provenance.tool]
    candidates = [*_open_ids(page), *alike, *(entry.id for entry in entries)]
    other = next((candidate for candidate in candidates if candidate != found.id), None)
    if other is None:
        raise InputError("There is no other result to stand beside. Run another analysis first.")
    await _open_pair(page, other, found)


@action
async def open_ticked(page: Page, values: dict[str, str]) -> None:
    """Open the two ticked results side by side, refusing any other choice."""
    ids = await ticked_ids(page, values)
    if len(ids) != 2 or any(kind_of_id(result_id) != "result" for result_id in ids):
        raise InputError("Tick two computed results to see them side by side.")
    page.state(ListingState).ticked.clear()
    await _open_pair(page, ids[0], await page.workbench.results.get(ids[1]))


async def _open_pair(page: Page, first_id: str, second: Result) -> None:
    await fill_window(page, True)
    _show_alike(page, second, 2, view_of(page, first_id, 1))
    page.go_to(f"{route_of(first_id)}/{second.id}")


@action
async def fill_window(page: Page, fills: bool) -> None:
    """Let the wide view fill the window or not, noting the transcript's latest entry if so."""
    page.filling_since = None
    if fills:
        page.filling_since = max((entry.id for entry in page.chat.transcript.entries), default=0)
    page.touch()


@action
async def show_part(page: Page, pane: int, part: Any, table: str | None = None) -> None:
    """Turn a pane to a part of its result, and the other pane too if it has that part."""
    for at, result_id in enumerate(_open_ids(page), 1):
        result = await page.workbench.results.get(result_id)
        if part == "timeline" and at == pane:
            await open_plan(page, result.id)
        _show_alike(page, result, at, TableView(part=part, table=table))


def _show_alike(page: Page, result: Result, pane: int, wanted: TableView) -> None:
    """Turn a pane to the same part as `wanted`, or to the same table if its result has one."""
    view = view_of(page, result.id, pane)
    if wanted.part != "table":
        keep_view(page, result.id, pane, replace(view, part=wanted.part))
    elif wanted.table in [table.name for table in result.tables]:
        view = view if view.table == wanted.table else TableView(table=wanted.table)
        keep_view(page, result.id, pane, replace(view, part="table"))


@action
async def renew_sheet(page: Page, result: str) -> None:
    """Run a result again on the live scene, and open the new one beside it."""

    async def work() -> None:
        fresh = await run_anew(page, result)
        if result in _open_ids(page):
            await _open_pair(page, result, fresh)

    page.in_background(work())
