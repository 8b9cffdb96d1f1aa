"""Reads a question about a result, such as "which is the longest?", as a call of `read_table`.

It is asked of the conversation's newest result that can answer it. If none can, and it names
passes, a plan or eclipses, that analysis is proposed first.
"""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

from subpoint.core.errors import InputError, SubpointError
from subpoint.core.times import iso, parse_time
from subpoint.language.calls import Proposal, ProposedCall
from subpoint.language.fillers import filled
from subpoint.language.mentions import Mention
from subpoint.language.problems import refusals
from subpoint.language.request import Clause
from subpoint.language.spans import span_of
from subpoint.language.table_choice import choices
from subpoint.language.table_words import POINTS_AT_ROWS, Extreme, TableQuestion, table_question
from subpoint.language.words import SHARED_NOUNS, stems_of
from subpoint.library.result import Result, StoredColumn, StoredTable
from subpoint.results.filters import passing
from subpoint.results.table import ColumnKind
from subpoint.scene.lookup import find_gateways, find_satellites, folded, satellite_name
from subpoint.scene.scene import Scene
from subpoint.tools.context import Context
from subpoint.tools.results import LATEST

_TOOL = "read_table"
_RESULTS_TRIED = 4
_MINUTE = timedelta(minutes=1)
_SUPPOSES = re.compile(r"\b(?:if|suppose|assum\w+|possible|should|would|could(?! you))\b", re.I)
_THE_PLAN = re.compile(
    r"(?:(?<=the )|(?<=this )|(?<=that )|(?<=our )|(?<=\0{7} ))(?:plan|schedule)\b"
)
_IS_ANOTHER_REQUEST = re.compile(
    r"^\W*(?:book|plan|schedule|make|export|save)\b|\b(?:last|latest|previous) result\b"
    r"|\bnext (?:\0+ )?(?:pass|contact|eclipse)\b",
    re.I,
)
_ELLIPSIS = re.compile(r"\W*(?:and|(?:and )?(?:what|how) about)\b", re.IGNORECASE)
_LOOKS_BACK = re.compile(r"\b(?:previous|most recent|(?:was|did)\b.*\blast)\b", re.IGNORECASE)


def _column(name: str, title: str, kind: ColumnKind, unit: str = "") -> StoredColumn:
    return StoredColumn(name=name, title=title, kind=kind, unit=unit, cells=[])


def _table(name: str, *columns: StoredColumn) -> StoredTable:
    return StoredTable(name=name, title=name.title(), count=0, columns=list(columns))


_WHO = (_column("satellite", "Satellite", "text"), _column("gateway", "Gateway", "text"))
_DURATION = _column("duration_s", "Duration", "number", "s")
_PEAK = _column("max_elevation_deg", "Peak elevation", "number", "°")
_START = _column("start", "Start", "time", "UTC")
_YIELD = (_column("data_gb", "Data", "number", "GB"), _column("cost", "Cost", "number"))
FORESEEN = {
    "find_passes": _table("passes", *_WHO, _column("aos", "Rise", "time", "UTC"), _DURATION, _PEAK),
    "plan_contacts": _table("contacts", *_WHO, _START, _DURATION, *_YIELD),
    "find_eclipses": _table("eclipses", _WHO[0], _START, _DURATION),
}
"""The columns that can be asked about before their analysis has run."""


async def result_question(
    context: Context, request: Clause, *, may_only_filter: bool
) -> Proposal | None:
    """Return the calls that answer a question about rows, or None if it is no such question.

    `may_only_filter` admits "the ones over 10 minutes", which a follow-up may have read first.
    """
    asked = table_question(request)
    asked.find(_THE_PLAN)
    has_filter = bool(asked.comparisons or asked.asks_for_none)
    is_asking = asked.extreme or asked.aggregate or asked.is_for_each or asked.is_unbooked
    is_narrowing = POINTS_AT_ROWS.search(request.rest) or re.match(
        r"\W*(?:only|just)", request.rest
    )
    has_filter |= bool(re.search(r"\b(?:after|before) \0", request.rest)) and not asked.content
    is_filtering = has_filter and (is_narrowing or request.is_question)
    if _SUPPOSES.search(request.rest) or _IS_ANOTHER_REQUEST.search(request.rest):
        return None
    if not (is_asking or (may_only_filter and is_filtering)):
        return await _same_question(context, asked)
    if asked.is_unbooked and not (
        request.is_question or re.match(r"\W*(?:show|list|un)", request.rest)
    ):
        return None
    if not _LOOKS_BACK.search(request.rest):
        for result in await _results_in_view(context):
            if proposal := await _asked_of(context, asked, result):
                return proposal
    return await _with_its_analysis(context, asked)


async def _results_in_view(context: Context) -> list[Result]:
    """Return the results of the dialogue's latest calls that can still be read, newest first."""
    ids = dict.fromkeys(call.result_id for call in reversed(context.workbench.dialogue))
    found = []
    for result_id in [*filter(None, ids)][:_RESULTS_TRIED]:
        with suppress(SubpointError):
            found.append(await context.results.get(result_id))
    return found


def _last_question(context: Context, result: Result) -> Mapping[str, Any]:
    """Return the arguments with which this result was just read, if it was."""
    last = context.workbench.dialogue[-1]
    return last.arguments if (last.tool, last.result_id) == (_TOOL, result.id) else {}


async def _same_question(context: Context, asked: TableQuestion) -> Proposal | None:
    """Return the last question about rows for another subject, as "and at Troll?" asks."""
    request = asked.clause
    is_elliptic = _ELLIPSIS.match(request.rest) and request.mentions
    if asked.content or asked.comparisons or not is_elliptic:
        return None
    for result in (await _results_in_view(context))[:1]:
        if last := _last_question(context, result):
            rows = _rows_meant(context, asked, result, result.table(last.get("table")))
            if rows and "only" not in rows and {*rows["where"]} & {*(last.get("where") or ())}:
                return _proposal(
                    context, request, result, {**last, "where": last["where"] | rows["where"]}
                )
    return None


async def _asked_of(context: Context, asked: TableQuestion, result: Result) -> Proposal | None:
    """Return the call that asks a question of this result, if its tables can answer it."""
    request, last = asked.clause, _last_question(context, result)
    is_pointing = bool(POINTS_AT_ROWS.search(request.rest))
    content = {word.stem for word in asked.content}
    is_of_the_whole = asked.aggregate in ("count", "sum") and not (
        asked.group or asked.comparisons or request.mentions
    )
    is_of_a_loss = not request.stems.isdisjoint(stems_of("lose lost loss"))
    if result.provenance.tool == "outage_impact" and is_of_the_whole and is_of_a_loss:
        # Its tables hold what is lost after re-planning, and its finding has both losses.
        tool = context.workbench.tool("read_result")
        return Proposal([ProposedCall(tool, {"result": result.id}, {"result": result.name})], [])
    if asked.aggregate == "count" and not (asked.comparisons or asked.asks_for_none or is_pointing):
        # "How many gateways are there?" asks about the scene, and a stale count is worth redoing.
        is_stale = result.provenance.scene_hash != context.scene.hash and "pass" in content
        if (content and content <= SHARED_NOUNS) or (is_stale and not asked.is_unbooked):
            return None
    if "how" not in request.stems and content == {"cost"} and not asked.extreme:
        # After a what-if, "what does it cost?" asks for its impact.
        is_same_scene = result.provenance.scene_hash == context.scene.hash
        if not (is_same_scene or _THE_PLAN.search(request.rest)):
            return None
    is_elliptic = bool(_ELLIPSIS.match(request.rest)) and not (content or asked.group)
    if is_elliptic and asked.extreme and last.get("sort") and not asked.extreme.quantity:
        sort = "-" * asked.extreme.is_greatest + last["sort"].removeprefix("-")
        if request.mentions:
            return None
        return _proposal(context, request, result, {**last, "sort": sort})
    for _, table, arguments in choices(asked, result.tables):
        if (rows := _rows_meant(context, asked, result, table)) is None:
            continue
        is_of_those = is_elliptic or re.search(r"\bof (?:those|them|these)\b", request.rest)
        before = last if is_of_those and last.get("table") == table.name else {}
        for name in ("where", "only"):
            earlier = before.get(name) or {}
            if narrowing := {**earlier, **arguments.get(name, {}), **rows.get(name, {})}:
                arguments[name] = narrowing
        if asked.is_unbooked and "aos" in rows.get("where", {}):
            arguments = await _the_pass_meant(context, result, arguments)
        return _proposal(context, request, result, arguments)
    return None


def _proposal(
    context: Context, request: Clause, result: Result, arguments: Mapping[str, Any]
) -> Proposal:
    """Propose a call of `read_table` on a result, with a remark if the result is stale."""
    readings = [mention.remark for mention in request.mentions if mention.remark]
    if result.provenance.scene_hash != context.scene.hash:
        readings.append("the scene has changed since that result")
    given = {**arguments, "result": result.id}
    return Proposal(
        [ProposedCall(context.workbench.tool(_TOOL), given, {"result": result.name})], readings
    )


def _values(asked: TableQuestion) -> list[Mention]:
    """Return the mentions that the question's own words have not used."""
    bounds = [comparison.number for comparison in asked.comparisons]
    return [
        mention
        for mention in asked.clause.mentions
        if not (mention.is_doubtful or mention in bounds)
        and not (mention.kind == "number" and mention.value == [asked.limit] and not mention.unit)
    ]


def _rows_meant(
    context: Context, asked: TableQuestion, result: Result, table: StoredTable
) -> dict[str, Any] | None:
    """Return the filter for the names and times said, or None if the table lacks them."""
    request, values = asked.clause, _values(asked)
    moments = [mention for mention in values if mention.kind in ("day", "time", "offset")]
    gateways = [thing.value for thing in request.things("gateway", "provider")]
    satellites = [thing.value for thing in request.things("constellation", "satellite")]
    if len(values) != len(moments) + len(gateways) + len(satellites):
        return None
    names = {column.name for column in table.columns}
    rows: dict[str, Any] = {"where": {}, "only": {}}
    if (gateways and "gateway" not in names) or (satellites and "satellite_id" not in names):
        return None
    try:
        _narrow_gateways(context.scene, gateways, result.provenance.arguments, rows)
        _narrow_satellites(context.scene, satellites, result.provenance.arguments, rows)
        if moments:
            rows["where"] |= _during(request, moments, result, table)
    except InputError:
        return None
    return {name: narrowing for name, narrowing in rows.items() if narrowing}


class _NotStudiedError(InputError):
    """An error for a question about a subject or a time that the result does not cover."""


def _narrow_gateways(
    scene: Scene, named: list[str], studied: Mapping[str, Any], rows: dict[str, Any]
) -> None:
    """Add a filter for the named gateways to `rows`, or raise if they were not studied."""
    ids = [gateway.id for gateway in find_gateways(scene, named)]
    covered = {gateway.id for gateway in find_gateways(scene, studied.get("gateways") or named)}
    if not covered.issuperset(ids) or (
        ids and studied.get("places") and not studied.get("gateways")
    ):
        raise _NotStudiedError
    labels = [scene.gateway_labels[key] for key in ids]
    if len(labels) == 1:
        rows["where"]["gateway"] = f"={labels[0]}"
    elif labels:
        rows["only"]["gateway"] = labels


def _narrow_satellites(
    scene: Scene, named: list[str], studied: Mapping[str, Any], rows: dict[str, Any]
) -> None:
    """Add a filter for the named satellites to `rows`, or raise if they were not studied."""
    if not (ids := find_satellites(scene, named)):
        return
    if not {*find_satellites(scene, [*map(str, studied.get("satellites") or named)])} >= {*ids}:
        raise _NotStudiedError
    text = satellite_name(scene, ids[0]) if len(ids) == 1 else named[0]
    # A name reads better than numbers, where it picks out the same satellites.
    if sum(folded(text) in folded(name) for name in scene.system.fleet.names) == len(ids) and all(
        folded(text) in folded(satellite_name(scene, key)) for key in ids
    ):
        rows["where"]["satellite"] = text
    else:
        rows["only"]["satellite_id"] = [*map(str, ids)]


def _minute(time: datetime) -> str:
    return f"{iso(time)[:16]}Z"


def _during(
    request: Clause, moments: list[Mention], result: Result, table: StoredTable
) -> dict[str, str]:
    """Return the condition on a row's first time. A time of day counts from the window's start."""
    first, last = (parse_time(edge) for edge in (result.inputs.start, result.inputs.end))
    is_of_day = all(moment.kind == "time" for moment in moments)
    origin = first.replace(second=0, microsecond=0) if is_of_day else request.clock
    span = span_of(request.text, moments, origin, request.zone)
    column = next((column.name for column in table.columns if column.kind == "time"), "")
    if not span:
        raise _NotStudiedError
    start, end = span.start or first, span.end
    if start < first - _MINUTE or (end or start) > last + _MINUTE:
        raise _NotStudiedError
    if end and start <= first + _MINUTE and end >= last - _MINUTE:
        return {}
    if not column:
        raise _NotStudiedError
    if end:
        return {column: f"{iso(start)}..{iso(end)}"}
    is_open = re.search(r"\b(?:after|from|since) $", request.text[: moments[0].start])
    return {column: f"{'>=' if is_open else ''}{_minute(start)}"}


async def _the_pass_meant(
    context: Context, result: Result, arguments: dict[str, Any]
) -> dict[str, Any]:
    """Return the rows for "the 03:10 pass": one that rises then, or is under way, or was booked."""
    where = dict(arguments["where"])
    time = where.pop("aos")
    if not time[0].isdecimal() or ".." in time:
        return arguments
    until = f"<{_minute(parse_time(time) + _MINUTE)}"
    for name, condition in (
        (arguments["table"], {"aos": time}),
        ("contacts", {"start": time}),
        (arguments["table"], {"aos": until, "los": f">={time}"}),
        ("contacts", {"start": until, "end": f">={time}"}),
    ):
        with suppress(SubpointError):
            table = await context.results.table(result, name, context.progress)
            if passing(table, where | condition, context.clock).any():
                return arguments | {"table": name, "where": where | condition}
    return arguments


async def _with_its_analysis(context: Context, asked: TableQuestion) -> Proposal | None:
    """Return an analysis and the question about its rows, as "the longest pass tomorrow" needs."""
    request = asked.clause
    # An analysis says its own count.
    is_total = asked.aggregate in ("sum", "mean") or (asked.aggregate and asked.comparisons)
    if not (asked.extreme or is_total) or asked.is_unbooked:
        return None
    for name, table in FORESEEN.items():
        is_named = stems_of(table.name)[0] in request.stems
        is_named |= name == "find_passes" and stems_of("elevation")[0] in request.stems
        if name == "plan_contacts":
            is_named = bool(_THE_PLAN.search(request.rest))
        if not (is_named and (found := choices(asked, [table]))):
            continue
        subjects = replace(request, words=[], mentions=_values(asked))
        filling, arguments = filled(context.workbench.tool(name), subjects), found[0].arguments
        if filling.unread:
            return None
        is_of_the_last = asked.extreme == Extreme(True, "moment")
        if is_of_the_last and not filling.span and name != "plan_contacts":
            filling.arguments |= {"start": iso(request.clock - timedelta(days=1)), "hours": 24}
            filling.remarks.append("looking back over the last 24 hours, at those that have ended")
            arguments["where"] = arguments.get("where", {}) | {"cut_end": "no"}
        question = {"result": LATEST, **arguments}
        calls = [
            ProposedCall(filling.tool, filling.arguments, filling.shown),
            ProposedCall(context.workbench.tool(_TOOL), question, {"result": "that one"}),
        ]
        return Proposal(calls, filling.remarks, await refusals(context, calls))
    return None
