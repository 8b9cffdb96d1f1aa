"""Each analysis as a tool, and the comparison of one across two scenes."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

from pydantic_core import to_jsonable_python

from subpoint.analysis.catalogue import ANALYSES
from subpoint.analysis.declaration import Analysis
from subpoint.analysis.run_time import Work, work_of
from subpoint.analysis.study import Window
from subpoint.core.arguments import argument
from subpoint.core.times import is_dated, parse_time
from subpoint.core.values import (
    Frozen,
    Name,
    validated,
)
from subpoint.core.wording import listed
from subpoint.gazetteer import CREDIT
from subpoint.library.scenario import Scenario
from subpoint.results.findings import PINS_TITLE, PLACES_TITLE, Insight
from subpoint.scene.lookup import unknown_name
from subpoint.scene.scene import Scene
from subpoint.tools.builtin.source import Source
from subpoint.tools.computing import COMPARISON, compute
from subpoint.tools.context import Context
from subpoint.tools.named_places import Reading, with_coordinates
from subpoint.tools.outcome import Outcome
from subpoint.tools.result_names import result_name
from subpoint.tools.schema import phrases
from subpoint.tools.sides import find_side, reference_to
from subpoint.tools.tool import DECLARED, Tool, tool

GROUP = "Analyses"


def _with_pins(
    context: Context, tool: Tool, given: Mapping[str, Any]
) -> tuple[dict[str, Any], list[Insight]]:
    """Pins stand in for subjects that are left out, and the card says so. [] asks for all."""
    names = {pin: name for pin in context.caller.pins if (name := pin.name_in(context.scene))}
    arguments = {name: value for name, value in given.items() if value is not None}
    sentences = []
    for field in tool.fields:
        pins = tool.pins_for(field, list(names), arguments)
        # One of several pins would be a guess, and a route needs both of its ends.
        if pins and (
            len(pins) > 1 if field.names == "place" else field.kind == "list" or len(pins) == 1
        ):
            arguments[field.name] = [pin.id for pin in pins] if field.kind == "list" else pins[0].id
            pinned = listed([names.pop(pin) for pin in pins])
            sentences.append(f"{pinned} stood in for “{field.label}”.")
    if names:
        sentences.append(f"{listed(list(names.values()))} did not narrow this analysis.")
    return arguments, [Insight(title=PINS_TITLE, text=" ".join(sentences))] if sentences else []


def _resolve(context: Context, name: str, given: Mapping[str, Any], scene: Scene) -> dict[str, Any]:
    """With every default written out, so that none is needed to run it again."""
    timed = ANALYSES[name].parameters.read_off_the_clock(scene)
    taken = set(ANALYSES[name].parameters.model_fields)
    defaults = scene.evaluation.model_dump(include=taken, exclude_defaults=True)
    defaults |= dict.fromkeys(timed, context.clock)
    parameters = DECLARED[name].parse(defaults | dict(given), clock=context.clock)
    if of_the_scene := ANALYSES[name].defaults:
        defaults |= of_the_scene(scene, given, parameters.start)
        parameters = DECLARED[name].parse(defaults | dict(given), clock=context.clock)
    resolved: dict[str, Any] = parameters.model_dump(mode="json")
    if inner := ANALYSES.get(resolved.get("analysis", "")):
        # A sweep sets the window and the subjects itself.
        own = inner.parameters.model_fields.keys() - Window.model_fields.keys()
        inner_defaults = inner.parameters.model_construct().model_dump(mode="json", include=own)
        resolved["arguments"] = inner_defaults | resolved["arguments"]
    return resolved


async def _with_places(
    context: Context, name: str, resolved: Mapping[str, Any], scene: Scene
) -> tuple[dict[str, Any], list[Reading]]:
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
    about_pins: Sequence[Insight],
    sides: Sequence[str] | None = None,
) -> Outcome:
    resolved, readings = await _with_places(context, name, resolved, scenes[0])
    result, tables = await compute(
        context.host, name, resolved, scenes, context.progress.part(0, 0.95)
    )
    arguments = to_jsonable_python(given)
    provenance = result.provenance.replace(arguments=arguments, sides=sides)
    title = await context.results.free_name(result_name(result, scenes[-1]))
    insights = [*result.insights, *about_pins]
    if readings:
        said = " ".join([*dict.fromkeys(each.text for each in readings), CREDIT])
        insights.insert(0, Insight(title=PLACES_TITLE, text=said))
    result = result.replace(name=title, provenance=provenance, insights=insights)
    storing = context.progress.part(0.95, 1, "Saving")
    result, warnings = await context.results.capture(result, tables, scenes, storing)
    doubts = [each.text for each in readings if each.has_namesakes]
    return Outcome(result.headline, result=result, warnings=[*doubts, *warnings])


def _note_time(context: Context, given: Mapping[str, Any]) -> None:
    """Keeps the clock at which a saved scenario gives these numbers again."""
    then, now = context.view.clock, context.workbench.view.clock
    if now != then and not now.playing:
        return
    start = str(given.get("start", "now"))
    context.workbench.analysed_at = (
        parse_time(start) if then.playing and is_dated(start) else context.clock
    )


def as_tool(analysis: Analysis[Any]) -> Tool:
    async def run(context: Context, _: Any) -> Outcome:
        given, about_pins = _with_pins(context, DECLARED[analysis.name], context.given)
        if attached := given.pop("attachment", None):
            given["text"] = Source(attachment=attached).content(context)
        resolved = _resolve(context, analysis.name, given, context.scene)
        outcome = await _run(context, analysis.name, given, resolved, [context.scene], about_pins)
        _note_time(context, given)
        return outcome

    async def trial(context: Context, given: Mapping[str, Any]) -> Work:
        scene, host = context.scene, context.host
        resolved = _resolve(context, analysis.name, given, scene)
        resolved, _ = await _with_places(context, analysis.name, resolved, scene)
        await host.require(*analysis.packages)
        return work_of(analysis, scene, validated(analysis.parameters, resolved), host.runtime)

    return Tool(
        analysis.name,
        GROUP,
        analysis.description,
        analysis.parameters,
        run,
        caption=analysis.caption or analysis.title,
        synonyms=phrases(analysis.synonyms),
        examples=analysis.examples,
        pins=analysis.pins,
        for_users=analysis.for_users,
        trial=trial,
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


@tool(GROUP, "Compare scenarios", verb="Run")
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
                f"“{side}” means the live scene's. For the saved scenario “{each.name}”, "
                f"give {reference_to(each)}."
                for each in await library.named("scenario", side)
                if each.name == side
            ]
        else:
            state = (await library.read(Scenario, side.id)).state()
            scenes.append(await library.scene(state.scene_hash, context.scene))
            clocks.append(state.clock)
            keys.append(side.id)
            labels[field] = reference_to(side) if typed == side.id else typed
    given, about_pins = _with_pins(context, DECLARED[args.analysis], args.arguments)
    # Two saved scenarios are compared at the first one's clock, where their elements hold.
    start = {"start": clocks[0]} if all(clocks) else {}
    arguments = _resolve(context, args.analysis, start | given, scenes[0])
    call = args.model_dump()
    resolved = call | labels | {"arguments": arguments}
    outcome = await _run(
        context, COMPARISON, call | {"arguments": given}, resolved, scenes, about_pins, keys
    )
    if not all(clocks):
        _note_time(context, given)
    return replace(outcome, warnings=[*outcome.warnings, *warnings])
