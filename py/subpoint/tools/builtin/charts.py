"""The chart library: draw, save, run again, export."""

from collections.abc import Mapping
from typing import Any, Literal

from subpoint.core.arguments import argument
from subpoint.core.errors import InputError
from subpoint.core.times import is_dated
from subpoint.core.values import (
    Frozen,
    Name,
    Reference,
)
from subpoint.core.wording import counted, listed, shortened
from subpoint.documents.local_time import shown_in
from subpoint.documents.report import CHART_WIDTH
from subpoint.documents.vega import titled
from subpoint.library.artifact import kind_of_id, new_id
from subpoint.library.chart import SavedChart
from subpoint.library.result import Result
from subpoint.results.chart import Chart
from subpoint.results.drawing import Drawing, draw
from subpoint.scene.lookup import find_gateways, find_satellites
from subpoint.scene.scene import Scene
from subpoint.tools.builtin.listing import kept_note, list_kind
from subpoint.tools.builtin.tables import OneResult
from subpoint.tools.computing import require_analysis
from subpoint.tools.context import Context
from subpoint.tools.local_times import with_utc_marked
from subpoint.tools.outcome import Download, Outcome
from subpoint.tools.sides import Side, sides_of
from subpoint.tools.tool import NoArguments, tool

GROUP = "Charts"

_NUMBER = argument(
    1, ge=1, description="Which of a result's charts.", synonyms="number, to, as, chart"
)


async def _chart_of(context: Context, result: Result, recipe: int | Drawing) -> Chart:
    """Return one of a result's own charts by its number, or draw one from its table."""
    if isinstance(recipe, Drawing):
        return draw(await context.results.table(result, recipe.table, context.progress), recipe)
    if recipe > len(result.charts):
        raise InputError(f"That result has {counted(len(result.charts), 'chart')}.")
    return result.charts[recipe - 1]


async def save_chart_of(
    context: Context, result: Result, recipe: int | Drawing, name: str | None
) -> SavedChart:
    """Draw a result's chart, from its number or a drawing, and save it in the library."""
    chart = await _chart_of(context, result, recipe)
    # A chart runs again from its result's call, so that must be in the library.
    await context.results.require_saved(result.id)
    await context.library.find(["result"], result.id, trashed=True)
    saved = SavedChart(
        id=new_id("chart"),
        name=name or chart.title,
        chart=chart,
        result=result.id,
        recipe=recipe,
        headline=result.headline,
    )
    await context.library.add(saved)
    return saved


def _saved_outcome(context: Context, saved: SavedChart) -> Outcome:
    return Outcome(
        f"Saved the chart “{saved.name}”.",
        {"id": saved.id, "name": saved.name},
        warnings=kept_note(context),
        artifacts=[saved.id],
    )


class DrawChart(Drawing, OneResult):
    pass


@tool(GROUP, "Draw a chart")
async def draw_chart(context: Context, args: DrawChart) -> Outcome:
    """Chart columns of a result's table, show the chart and save it.

    With only a result, its passes or contacts are a timeline. A bar chart or heat map without
    a value column counts rows.

    Synonyms: draw, plot, timeline, gantt, histogram, graph, bar chart, scatter
    Examples: Draw a histogram of the pass durations
    """
    result = await context.results.get(args.result)
    drawing = Drawing(**args.model_dump(exclude={"result"}))
    return _saved_outcome(context, await save_chart_of(context, result, drawing, args.title))


class SaveChart(OneResult):
    number: int = _NUMBER
    name: Name | None = argument(None, synonyms="as")


@tool(GROUP, "Save chart", listed_under="draw_chart")
async def save_chart(context: Context, args: SaveChart) -> Outcome:
    """Keep one of a result's own charts in the chart library.

    Synonyms: save chart, keep chart
    Examples: Save that chart
    """
    result = await context.results.get(args.result)
    return _saved_outcome(context, await save_chart_of(context, result, args.number, args.name))


@tool(GROUP, "List charts", effect="reads", listed_under="draw_chart")
async def list_charts(context: Context, args: NoArguments) -> Outcome:
    """List the saved charts.

    Synonyms: list chart, saved chart, which chart, my chart, what chart, chart have
    Examples: List my charts
    """
    return await list_kind(context, "chart", "charts")


class OneChart(Frozen):
    chart: Reference = argument(description="A saved chart's id or name.", names="chart")


@tool(GROUP, "Rerun chart", listed_under="draw_chart")
async def rerun_chart(context: Context, args: OneChart) -> Outcome:
    """Run a saved chart's analysis on the current scene from the clock; show then and now.

    Synonyms: rerun chart, refresh chart, update chart, chart again
    Examples: Run that chart again
    """
    then = await context.library.open(SavedChart, args.chart)
    result = await context.results.get(then.result)
    call = result.provenance
    require_analysis(call.tool)
    arguments, missing = _still_present(context.scene, call.arguments)
    warnings = [f"No longer in the scene, and left out: {listed(missing, 20)}."] if missing else []
    recipe, name = then.recipe, then.name
    sides = await sides_of(context.library, result)
    if sides:
        references, recipe, remarks = _with_current_scene(sides, recipe)
        arguments |= dict(zip(("first", "second"), references, strict=True))
        warnings += remarks
    arguments = with_utc_marked(
        context.workbench, call.tool, _from_the_clock(arguments, call.resolved)
    )
    outcome = await context.call(call.tool, arguments, pins=())
    assert outcome.result
    warnings += [*outcome.result.warnings, *outcome.warnings]
    if sides and name == then.chart.title:
        # The old title names a side that may have been renamed or replaced.
        name = (await _chart_of(context, outcome.result, recipe)).title
    now = await save_chart_of(context, outcome.result, recipe, f"{name} (run again)")
    return Outcome(
        f"Then: {then.headline} Now: {now.headline}",
        {"id": now.id, "result": now.result, "missing": missing},
        warnings=warnings,
        artifacts=[then.id, now.id],
    )


def _from_the_clock(given: Mapping[str, Any], resolved: Mapping[str, Any]) -> dict[str, Any]:
    """Return the call without its dates, so that it starts at the clock.

    A call that supposes an outage on a date is about that date, and stays as it is.
    """
    arguments = dict(given)
    if "first" in resolved and "arguments" in resolved:
        inner = _from_the_clock(given.get("arguments", {}), resolved["arguments"])
        return arguments | {"arguments": inner}
    dated = {name for name, value in given.items() if isinstance(value, str) and is_dated(value)}
    if dated & {"down_from", "down_until", "notice"}:
        return arguments
    return {name: value for name, value in given.items() if name not in dated & {"start", "as_of"}}


def _with_current_scene(
    sides: list[Side], recipe: int | Drawing
) -> tuple[list[str], int | Drawing, list[str]]:
    """Rewrite a comparison's sides and chart to draw the live scene, and say what changed.

    Its chart 1 draws the first side, and its chart 2 the second.
    """
    drawn = 0 if recipe == 1 else 1
    own, other = sides[drawn], sides[1 - drawn]
    remark = f"The current scene takes the place of the saved scenario “{shortened(own.label)}”."
    if own.is_live or (other.is_live and isinstance(recipe, Drawing)):
        references = [side.reference() for side in sides]
        shown = references if isinstance(recipe, Drawing) else [references[drawn]]
        remark = "This chart shows the current scene's baseline, without its what-ifs."
        remarks = [] if "current" in shown else [remark]
    elif other.is_live and other.reference() == "current":
        references = [side.reference() for side in sides]
        recipe, remarks = 2 - drawn, [remark]
    else:
        references = ["current" if side is own else side.reference() for side in sides]
        remarks = [remark]
    return references, recipe, [*remarks, *(side.change for side in sides if side.change)]


def _still_present(scene: Scene, given: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """Return the arguments less the satellites and gateways that are gone, and those names.

    Raise `InputError` if all the named satellites, or all the named gateways, are gone.
    """
    arguments, missing = dict(given), []
    for field, find in (("satellites", find_satellites), ("gateways", find_gateways)):
        named = given.get(field) or []
        present = []
        for typed in map(str, named if isinstance(named, list) else [named]):
            try:
                find(scene, [typed])
                present.append(typed)
            except InputError:
                missing.append(typed)
        if named and not present:
            raise InputError(f"The chart's {field} are no longer in the scene: {listed(missing)}.")
        if named:
            arguments[field] = present
    return arguments, missing


class ExportChart(Frozen):
    chart: Reference = argument(
        description="A saved chart's id or name, or a result's id.", names="chart"
    )
    number: int = _NUMBER
    format: Literal["svg", "png"] = argument("svg", choices={"svg": "SVG", "png": "PNG"})


@tool(GROUP, "Export chart", effect="exports", listed_under="draw_chart")
async def export_chart(context: Context, args: ExportChart) -> Outcome:
    """Write a chart as a picture.

    Synonyms: export chart, download chart, PNG, SVG, chart picture, chart image
    Examples: Export the chart as PNG
    """
    if kind_of_id(args.chart) == "result":
        chart = await _chart_of(context, await context.results.get(args.chart), args.number)
    else:
        saved = await context.library.open(SavedChart, args.chart)
        chart = saved.chart.replace(title=saved.name)
    with shown_in(context.workbench.zone):
        spec = titled(chart, CHART_WIDTH)
    render = context.host.chart_to_svg if args.format == "svg" else context.host.chart_to_png
    download = Download(chart.title, args.format, await render(spec))
    return Outcome(f"Exported “{chart.title}”.", download=download)
