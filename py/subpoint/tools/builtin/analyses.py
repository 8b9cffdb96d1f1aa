"""Each analysis as a tool, and the comparison of one across two scenes."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

from pydantic_core import to_jsonable_python

from subpoint.analysis.catalogue import ANALYSES
from subpoint.analysis.declaration import Analysis
from subpoint.analysis.planning.parameters import PlanParameters
from subpoint.core.arguments import argument
from subpoint.core.times import is_dated, parse_time
from subpoint.core.values import (
    Frozen,
    Name,
)
from subpoint.gazetteer import CREDIT
from subpoint.library.scenario import Scenario
from subpoint.results.findings import PINS_TITLE, PLACES_TITLE, Insight
from subpoint.scene.lookup import unknown_name
from subpoint.scene.scene import Scene
from subpoint.tools.builtin.planning.terms import RULES
from subpoint.tools.builtin.source import Source
from subpoint.tools.computing import COMPARISON, compute
from subpoint.tools.context import Context
from subpoint.tools.named_places import Reading, with_coordinates
from subpoint.tools.outcome import Outcome
from subpoint.tools.pins import with_pins
from subpoint.tools.resolving import resolve, resolve_at_present
from subpoint.tools.result_names import result_name
from subpoint.tools.schema import phrases
from subpoint.tools.sides import find_side, reference_to
from subpoint.tools.tool import DECLARED, Tool, tool

GROUP = "Analyses"


async def _with_places(
    context: Context, name: str, resolved: Mapping[str, Any], scene: Scene
) -> tuple[dict[str, Any], list[Reading]]:
    """Return the arguments with place names as coordinates, and how each name was read.

    The arguments of an analysis that is nested in them are treated alike.
    """
    found, readings = await with_coordinates(context.host, scene, DECLARED[name].fields, resolved)
    if found.get("analysis") in ANALYSES:
        inner = found["analysis"], found["arguments"]
        found["arguments"], more = await _with_places(context, *inner, scene)
        readings += more
    return found, readings


async def _run(
    context: Context,
    name: str,
    given: Mapping[str, Any],
    resolved: Mapping[str, Any],
    scenes: Sequence[Scene],
    about_pins: str,
    sides: Sequence[str] | None = None,
) -> Outcome:
    """Compute an analysis on its scenes, and keep the result with the call that made it."""
    resolved, readings = await _with_places(context, name, resolved, scenes[0])
    result, findings = await compute(
        context.host, name, resolved, scenes, context.progress.part(0, 0.95)
    )
    arguments = to_jsonable_python(given)
    provenance = result.provenance.replace(arguments=arguments, sides=sides)
    title = await context.results.free_name(result_name(result, scenes[-1]))
    insights = list(result.insights)
    if about_pins:
        insights.append(Insight(title=PINS_TITLE, text=about_pins))
    if readings:
        said = " ".join([*dict.fromkeys(reading.text for reading in readings), CREDIT])
        insights.insert(0, Insight(title=PLACES_TITLE, text=said))
    result = result.replace(name=title, provenance=provenance, insights=insights)
    storing = context.progress.part(0.95, 1, "Saving")
    result, warnings = await context.results.capture(result, findings.tables, scenes, storing)
    doubts = [reading.text for reading in readings if reading.has_namesakes]
    return Outcome(
        result.headline, result=result, warnings=[*doubts, *warnings], offers=findings.offers
    )


def _note_time(context: Context, given: Mapping[str, Any]) -> None:
    """Note the clock at which a saved scenario gives these numbers again."""
    then, now = context.view.clock, context.workbench.view.clock
    if now != then and not now.playing:
        return
    start = str(given.get("start", "now"))
    context.workbench.analysed_at = (
        parse_time(start) if then.playing and is_dated(start) else context.clock
    )


def _resolved(context: Context, name: str, given: Mapping[str, Any]) -> dict[str, Any]:
    return resolve_at_present(name, given, context.scene, context.clock, context.host.wall_s())


def as_tool(analysis: Analysis[Any]) -> Tool:
    """Return the tool that runs an analysis on the live scene, with pins and defaults filled in."""

    async def run(context: Context, _: Any) -> Outcome:
        given, about_pins = with_pins(
            DECLARED[analysis.name], context.given, context.caller.pins, context.scene
        )
        if attached := given.pop("attachment", None):
            given["text"] = Source(attachment=attached).content(context)
        resolved = _resolved(context, analysis.name, given)
        outcome = await _run(context, analysis.name, given, resolved, [context.scene], about_pins)
        _note_time(context, given)
        return outcome

    def defaults(context: Context, given: Mapping[str, Any]) -> dict[str, Any]:
        resolved = _resolved(context, analysis.name, given)
        if not (issubclass(analysis.parameters, PlanParameters) and context.scene.plan):
            return resolved
        # A rule that a call leaves out is the committed plan's.
        rules = context.scene.plan.model_dump(include={n for n in RULES if resolved.get(n) is None})
        return resolved | rules

    return Tool(
        analysis.name,
        GROUP,
        analysis.description,
        analysis.parameters,
        run,
        caption=analysis.caption or analysis.title,
        synonyms=phrases(analysis.synonyms),
        examples=analysis.examples,
        effect="reads",
        listed_under=analysis.listed_under,
        pins=analysis.pins,
        defaults=defaults,
        for_users=analysis.for_users,
    )


DECLARED.update({name: as_tool(analysis) for name, analysis in ANALYSES.items()})


class CompareScenarios(Frozen):
    first: Name = argument(
        "baseline", description='A saved scenario, "baseline" or "current".', names="side", hint=""
    )
    second: Name = argument("current", description="The same.", names="side", hint="")
    analysis: Name = argument(
        "find_passes", json_schema_extra={"enum": list(ANALYSES)}, names="analysis"
    )
    arguments: dict[str, Any] = argument(
        {}, "Settings", description="The analysis's arguments.", control="none"
    )


@tool(GROUP, "Compare scenarios", verb="Run", effect="reads")
async def compare_scenarios(context: Context, args: CompareScenarios) -> Outcome:
    """Run one analysis on two scenes over the same window, and give the deltas and what differs.

    By default: the baseline against the current what-ifs.

    Synonyms: compare, versus, vs, difference, differ, side by side, against baseline, delta, diff,
        what changed, with vs without, before after, better than, worse than
    Examples: Compare the baseline with the current scene
    """
    if args.analysis not in ANALYSES:
        raise unknown_name("analysis", args.analysis, ANALYSES)
    library, live = context.library, {"current": context.scene, "baseline": context.scene.baseline}
    scenes: list[Scene] = []
    clocks: list[datetime | None] = []
    keys, labels, warnings = [], {}, []
    for field, typed in (("first", args.first), ("second", args.second)):
        side = await find_side(library, typed)
        if isinstance(side, str):
            scenes.append(live[side])
            clocks.append(None)
            keys.append(side)
            warnings += [
                f"“{side}” means the live scene's. For the saved scenario “{entry.name}”, "
                f"give {reference_to(entry)}."
                for entry in await library.named("scenario", side)
                if entry.name == side
            ]
        else:
            state = (await library.read(Scenario, side.id)).state()
            scenes.append(await library.scene(state.scene_hash, context.scene))
            clocks.append(state.clock)
            keys.append(side.id)
            labels[field] = reference_to(side) if typed == side.id else typed
    given, about_pins = with_pins(
        DECLARED[args.analysis], args.arguments, context.caller.pins, context.scene
    )
    # Two saved scenarios are compared at the first one's clock, where their elements hold.
    start = {"start": clocks[0]} if all(clocks) else {}
    arguments = resolve(args.analysis, start | given, scenes, context.clock)
    call = args.model_dump()
    resolved = call | labels | {"arguments": arguments}
    outcome = await _run(
        context, COMPARISON, call | {"arguments": given}, resolved, scenes, about_pins, keys
    )
    if not all(clocks):
        _note_time(context, given)
    return replace(outcome, warnings=[*outcome.warnings, *warnings])
