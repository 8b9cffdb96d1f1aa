"""A card, a chart or a table as rich text, to paste into a document or a slide."""

from base64 import b64encode

from subpoint.core.wording import counted
from subpoint.documents.cells import for_readers, text_rows
from subpoint.documents.local_time import local_text
from subpoint.documents.report import CHART_WIDTH
from subpoint.documents.vega import titled
from subpoint.formats.tables.writing import spreadsheet_text
from subpoint.library.chart import SavedChart
from subpoint.library.result import Result
from subpoint.results.chart import Chart
from subpoint.views.page import Page, action
from subpoint.views.rendering import render
from subpoint.views.tables import CARD, rows_in_view

_MOST_ROWS = 500


async def _picture(page: Page, chart: Chart) -> bytes:
    return await page.workbench.host.chart_to_png(titled(chart, CHART_WIDTH))


def _image(chart: Chart, png: bytes) -> dict[str, str]:
    return {"title": chart.title, "address": f"data:image/png;base64,{b64encode(png).decode()}"}


def _plain_card(result: Result) -> str:
    """Return a result's finding, what-ifs, key figures and warnings as plain text."""
    what_ifs = [*result.inputs.what_ifs, *result.own_what_ifs] * (not result.side_labels)
    lines = [result.finding, *(f"What if: {text}" for text in what_ifs)]
    lines += [f"{figure.label}: {' '.join(figure.for_people)}".strip() for figure in result.figures]
    return "\n".join(map(local_text, [*lines, *(f"Warning: {text}" for text in result.warnings)]))


@action
async def copy_card(page: Page, result: str) -> None:
    """Put a result's card with its first chart on the clipboard, as HTML and as plain text."""
    found = await page.workbench.results.get(result)
    images = [_image(chart, await _picture(page, chart)) for chart in found.charts[:1]]
    html = render("copied.html", result=found, images=images, table=None)
    await page.screen.ask("copyRich", {"text/html": html, "text/plain": _plain_card(found)})
    page.toast("Copied the card. Paste it into a document or a slide.")


@action
async def copy_chart(page: Page, source: str, number: int = 0) -> None:
    """Copy a result's chart of this number, or else a saved chart."""
    if number:
        chart = (await page.workbench.results.get(source)).charts[number - 1]
    else:
        saved = await page.workbench.library.read(SavedChart, source)
        chart = saved.chart.replace(title=saved.name)
    png = await _picture(page, chart)
    html = render("copied.html", result=None, images=[_image(chart, png)], table=None)
    title = local_text(chart.title)
    await page.screen.ask("copyRich", {"text/html": html, "image/png": png, "text/plain": title})
    page.toast("Copied the chart. Paste it into a document or a slide.")


@action
async def copy_table(page: Page, result: str, pane: int = CARD) -> None:
    """Copy a table as it is filtered and sorted. A spreadsheet takes its plain text as cells."""
    rows, count = await rows_in_view(
        page, await page.workbench.results.get(result), pane, _MOST_ROWS
    )
    table = for_readers(rows)
    kinds = [column.kind for column in table.columns]
    header = [
        spreadsheet_text(f"{c.title} ({c.unit})" if c.unit else c.title) for c in table.columns
    ]
    body = [
        [
            spreadsheet_text(cell) if kind == "text" else cell
            for cell, kind in zip(row, kinds, strict=True)
        ]
        for row in text_rows(table)
    ]
    text = "\n".join("\t".join(" ".join(cell.split()) for cell in row) for row in [header, *body])
    values = {"table": table, "header": header, "body": body, "count": count}
    html = render("copied.html", result=None, images=[], **values)
    await page.screen.ask("copyRich", {"text/html": html, "text/plain": text})
    rest = f" of {count:,}. An export has them all" if count > len(table) else ""
    page.toast(f"Copied {counted(len(table), 'row')}{rest}.")
