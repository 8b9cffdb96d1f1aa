"""A result as a card."""

from collections.abc import Sequence
from contextlib import suppress

from markupsafe import Markup

from subpoint.core.errors import SubpointError
from subpoint.core.times import parse_time
from subpoint.library.artifact import Artifact, kind_of_id
from subpoint.library.chart import SavedChart
from subpoint.library.result import Result
from subpoint.results.scales import on_shared_scales
from subpoint.tools.sides import arguments_now
from subpoint.views.page import Page
from subpoint.views.rendering import render
from subpoint.views.selection import linked
from subpoint.views.tables import CARD, table_page


async def artifact_card(
    page: Page, artifact_id: str, *, is_wide: bool = False, follows: bool = False
) -> Markup:
    """Return an artifact's card as HTML. With `follows`, its table turns to what is selected."""
    try:
        if kind_of_id(artifact_id) == "result":
            result = await page.workbench.results.get(artifact_id)
            shown = await table_page(page, result, CARD, follows=follows) if result.tables else None
            values = {"result": result, "shown": shown, "links": linked(page), "is_wide": is_wide}
            return Markup(render("card.html", **values))
        artifact = await page.workbench.library.read(Artifact, artifact_id)
    except SubpointError as error:
        return Markup(render("problem.html", message=str(error)))
    return Markup(render("artifact.html", artifact=artifact))


async def artifact_cards(page: Page, ids: Sequence[str], *, follows: bool = False) -> list[Markup]:
    """Return a card for each. A chart and its later run are drawn on the same scales."""
    if [*map(kind_of_id, ids)] == ["chart", "chart"]:
        with suppress(SubpointError):
            saved = [
                await page.workbench.library.read(SavedChart, artifact_id) for artifact_id in ids
            ]
            charts = on_shared_scales([chart.chart for chart in saved])
            return [
                Markup(render("artifact.html", artifact=saved_chart.replace(chart=chart)))
                for saved_chart, chart in zip(saved, charts, strict=True)
            ]
    return [await artifact_card(page, artifact_id, follows=follows) for artifact_id in ids]


async def run_anew(page: Page, result_id: str) -> Result:
    """Run a result's call on the live scene, from the clock.

    A clock that has only run on within the old window keeps that window, so that the two compare.
    """
    old = await page.workbench.results.get(result_id)
    arguments = await arguments_now(page.workbench, old)
    start, end = parse_time(old.inputs.start), parse_time(old.inputs.end)
    clock = page.workbench.view.clock
    has_only_run = clock.playing and clock.time_s < start.timestamp() + 1
    if "start" in old.provenance.resolved and has_only_run and start <= page.workbench.clock <= end:
        # Its other times, such as an outage's, were counted from the clock of then.
        fields = page.workbench.tool(old.provenance.tool).fields
        times = [f.name for f in fields if f.kind == "time" and f.name in (*arguments, "start")]
        arguments |= {name: old.provenance.resolved[name] for name in times}
    outcome = await page.run(old.provenance.tool, arguments, by_id=True)
    assert outcome.result
    return outcome.result
