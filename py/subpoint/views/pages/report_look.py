"""How a report will look: the choice of what each block shows, and the preview of its export."""

from dataclasses import dataclass, field

from subpoint.core.errors import InputError, SubpointError
from subpoint.core.times import from_unix
from subpoint.documents.cells import for_readers
from subpoint.documents.report import gathered, report_page
from subpoint.documents.vega import Spec
from subpoint.library.report import Report
from subpoint.library.result import Result
from subpoint.views.forms.actions import submit
from subpoint.views.page import Page, action, painter


@dataclass
class PreviewState:
    is_on: bool = False
    pictures: dict[str, str] = field(default_factory=dict)
    """The last preview's charts by their specs, so that typing does not draw them again."""


@action
async def toggle_preview(page: Page) -> None:
    page.state(PreviewState).is_on ^= True
    page.refresh_tab()


@painter
async def paint_preview(page: Page) -> None:
    """Restart the open report's preview when the library changes, or stop it if it is off."""
    state, opened = page.state(PreviewState), page.workbench.open_artifact
    report = opened[1] if state.is_on and opened and opened[0] == "report" else ""
    if page.is_stale("preview", report, report and page.library_revision):
        page.restart("preview", _show_preview(page, report) if report else None)


async def _show_preview(page: Page, report_id: str) -> None:
    """Send the page a report's HTML with its unsaved drafts, drawing only charts that are new."""
    workbench, state, used = page.workbench, page.state(PreviewState), set[str]()

    async def to_svg(spec: Spec) -> str:
        used.add(key := str(spec))
        if key not in state.pictures:
            state.pictures[key] = await workbench.host.chart_to_svg(spec)
        return state.pictures[key]

    try:
        report = workbench.drafts.laid_over(await workbench.library.read(Report, report_id))
        contents = await gathered(workbench.library, report, workbench.scene)
        html = await report_page(contents, to_svg, from_unix(int(workbench.host.wall_s())))
    except SubpointError as error:
        page.fail(error)
        return
    state.pictures = {key: state.pictures[key] for key in used}
    page.screen.send("preview", html)


@action
async def choose_parts(page: Page, report: str, block: int) -> None:
    """Open the dialog that chooses which parts of its result a report's block shows."""
    found = await page.workbench.library.read(Report, report)
    chosen = found.blocks[found.position_of(block)]
    result = await page.workbench.library.read(Result, chosen.artifact)
    tables = [for_readers(table.first_rows()) for table in result.tables if table.count]
    values = {"result": result, "choice": chosen.choice, "tables": tables}
    page.dialog("choose-parts.html", report=report, block=block, **values)


@action
async def set_parts(page: Page, report: str, block: int, values: dict[str, str]) -> None:
    """Save the ticks, whose names are like `figure passes` or `column passes aos`."""

    def ticked(kind: str) -> list[str]:
        names = (name for name, value in values.items() if value == "true")
        return [name.removeprefix(f"{kind} ") for name in names if name.startswith(f"{kind} ")]

    async def work() -> None:
        columns = {}
        for table in dict.fromkeys(n.split()[1] for n in values if n.startswith("column ")):
            columns[table] = ticked(f"column {table}")
            if not columns[table]:
                raise InputError("Tick at least one column of each table.")
            if len(columns[table]) == sum(n.startswith(f"column {table} ") for n in values):
                columns[table] = []
        edit = {"figures": ticked("figure"), "charts": ticked("chart"), "tables": ticked("table")}
        more = {"columns": columns, "appendix": values["appendix"] == "true"}
        await page.workbench.call("edit_report", {"report": report, "block": block, **edit, **more})
        page.state(PreviewState).is_on = True
        page.refresh_tab()

    await submit(page, work())
