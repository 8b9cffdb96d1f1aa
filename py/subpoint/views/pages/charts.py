"""The chart library."""

from subpoint.library.chart import SavedChart
from subpoint.tools.sides import sides_of
from subpoint.views.cards import artifact_card, artifact_cards
from subpoint.views.page import Page, action, tab
from subpoint.views.pages.listing import mark_open, shelf
from subpoint.views.rendering import render


@tab("charts")
async def charts(page: Page, rest: str) -> str:
    """Render the Charts tab: the saved charts, or the one or two that the route names."""
    if not rest:
        found = await shelf(page, "charts", "chart", step=8)
        cards = [await artifact_card(page, entry.id) for entry in found.entries]
        return render("charts.html", charts=found, cards=cards)
    ids = rest.split("/")[:2]
    chart = await page.workbench.library.open(SavedChart, ids[0])
    mark_open(page, chart)
    result = await page.workbench.results.get(chart.result)
    cards = await artifact_cards(page, ids)
    changes = [side.change for side in await sides_of(page.workbench.library, result)]
    return render("chart.html", chart=chart, result=result, cards=cards, changes=changes)


@action
async def rerun_chart(page: Page, chart: str) -> None:
    """Run a saved chart's analysis again in the background, and go to the charts it gives."""

    async def work() -> None:
        outcome = await page.run("rerun_chart", {"chart": chart})
        page.go_to(f"#/charts/{'/'.join(outcome.artifacts)}")

    page.in_background(work())
