"""A request as calls: one tool for the whole of it, or one for each of its clauses."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import cache
from typing import Any

from subpoint.core.errors import InputError
from subpoint.core.times import iso, parse_time, readable
from subpoint.core.wording import listed, shortened
from subpoint.language.filling import Filling
from subpoint.language.mentions import Mention
from subpoint.language.ranking import Match, Ranker, ranker_for
from subpoint.language.request import Clause, read_request
from subpoint.language.times import Span
from subpoint.language.words import BEYOND_THE_CONSOLE, FILLERS, stems_of
from subpoint.scene.users import seems_to_serve_users, serves_users
from subpoint.scene.view import Subject
from subpoint.tools.context import Context
from subpoint.tools.results import LATEST
from subpoint.tools.schema import Field
from subpoint.tools.tool import Tool

LONGEST_REQUEST = 400
_MOST_PROPOSALS, _MOST_BREAKS = 3, 7
_FURTHER_CALL = 3.0
"""What a second call must explain, in the ranking's measure, to be worth proposing."""
_CHATTER = 1.0
_STILL = frozenset(stems_of("still stay remain"))
_OF_CONTACTS = frozenset(stems_of("contact plan replan schedule pass downlink data booking GB"))
_RUNNER_UP_SHARE = 0.55
_NEAR_THE_CLOCK = timedelta(hours=48)


@dataclass(frozen=True)
class ProposedCall:
    tool: Tool
    arguments: dict[str, Any]
    shown: Mapping[str, str]

    @property
    def sentence(self) -> str:
        given = [f for f in self.tool.fields if f.name in self.arguments]
        parts = [
            f"{f.label.lower()} {self.shown.get(f.name) or _in_words(f, self.arguments[f.name])}"
            for f in given
        ]
        return f"{self.tool.caption}: {', '.join(parts)}." if parts else f"{self.tool.caption}."


@dataclass(frozen=True)
class Proposal:
    calls: list[ProposedCall]
    readings: Sequence[str]
    """How names and times were read."""
    problems: Sequence[str]
    """Why it cannot be run as it is."""

    @property
    def sentence(self) -> str:
        return " Then: ".join(call.sentence for call in self.calls)

    def as_data(self) -> dict[str, Any]:
        calls = [{"tool": call.tool.name, "arguments": call.arguments} for call in self.calls]
        problems = {"problems": list(self.problems)} if self.problems else {}
        return {
            "sentence": self.sentence,
            "calls": calls,
            "readings": list(self.readings),
            **problems,
        }


def _for_users(context: Context, proposal: Proposal, text: str) -> Proposal | None:
    """The same question about service, unless the request speaks of contacts."""
    if not seems_to_serve_users(context.scene) or _OF_CONTACTS.intersection(stems_of(text)):
        return None
    calls = []
    for call in proposal.calls:
        name, more = call.tool.for_users or (call.tool.name, {})
        tool = context.workbench.tool(name)
        fits = call.arguments.keys() <= {field.name for field in tool.fields} - more.keys()
        calls.append(ProposedCall(tool, {**call.arguments, **more}, call.shown) if fits else call)
    verb = "serves" if serves_users(context.scene) else "seems by its name to serve"
    reading = f"This fleet {verb} users, so their service is what counts."
    return (
        Proposal(calls, [*proposal.readings, reading], proposal.problems)
        if calls != proposal.calls
        else None
    )


async def open_pins(context: Context, text: str) -> Sequence[Subject]:
    """Return the caller's pins that this message leaves room for."""
    return (await _read(context, text[:LONGEST_REQUEST]))[1].pins if context.caller.pins else ()


async def _read(context: Context, text: str) -> tuple[Ranker, Clause]:
    tools = context.workbench.tools(context.caller)
    ranker = ranker_for(tuple(name for name, tool in tools.items() if tool.synonyms))
    plain = " ".join(text.replace("\0", "").split())
    return ranker, await read_request(context, plain, ranker.vocabulary)


async def propose(context: Context, text: str) -> list[Proposal]:
    """Best first. After one that has problems, none follows that could be run in its place."""
    if len(text) > LONGEST_REQUEST:
        return []
    ranker, request = await _read(context, text)
    readings = _readings(ranker, request)
    found: dict[str, Proposal] = {}
    for_users: list[Proposal] = []
    for score, matches in readings:
        if len(found) >= _MOST_PROPOSALS or (found and score < _RUNNER_UP_SHARE * readings[0][0]):
            break
        proposal = await _proposal(context, [match.filling for match in matches])
        # A clause that only seems to be a call of its own must not hide the plain reading.
        if matches[1:] and proposal.problems and not any(m.filling.unread for m in matches):
            continue
        is_first_runnable = not next(iter(found.values()), proposal).problems
        tools_said = [call.tool for call in proposal.calls]
        is_repeated = any([call.tool for call in each.calls] == tools_said for each in for_users)
        if (is_first_runnable or proposal.problems) and not is_repeated:
            for_users += filter(None, [other := _for_users(context, proposal, text)])
            for each in filter(None, (other, proposal)):
                found.setdefault(each.sentence, each)
    return list(found.values())[:_MOST_PROPOSALS]


def _readings(ranker: Ranker, request: Clause) -> list[tuple[float, list[Match]]]:
    edges = [request.start, *request.breaks()[:_MOST_BREAKS], request.end]

    @cache
    def best_from(first: int) -> list[tuple[float, list[Match]]]:
        """The readings of all that follows this edge."""
        found = []
        for last in range(first + 1, len(edges)):
            clause = request.part(edges[first], edges[last])
            is_last = last == len(edges) - 1
            matches = ranker.matches(clause)[: 5 if is_last else 1]
            heads = [(match.score - _FURTHER_CALL, [match]) for match in matches]
            # A greeting, or an order that is taken back, may stand beside a request.
            has_content = clause.mentions or any(w.stem not in FILLERS for w in clause.words)
            is_sentence = is_last or request.rest[edges[last]] in ",;:.?!"
            is_sentence &= not first or request.rest[edges[first]] in ",;:.?!"
            if clause.is_negated and is_last and first and not matches:
                continue
            if not has_content or (clause.is_negated and request.rest[edges[last] :][:1] in ",;."):
                heads.append((0, []))
            elif (
                not (matches or clause.mentions or clause.is_negated or clause.is_question)
                and is_sentence
            ):
                heads.append((-_CHATTER, []))
            tails = [(0.0, [])] if is_last else best_from(last)[:3]
            found += [(a + b, head + tail) for a, head in heads for b, tail in tails]
        return sorted(found, key=lambda reading: -reading[0])

    if any(word.stem in BEYOND_THE_CONSOLE for word in request.words[:3]):
        return []
    return [(score + _FURTHER_CALL, matches) for score, matches in best_from(0) if matches]


async def _proposal(context: Context, fillings: list[Filling]) -> Proposal:
    # "What is the coverage if…" supposes first, and asks then.
    is_asked_first = not fillings[0].tool.edits and fillings[-1].tool.group == "What-ifs"
    fillings = (
        sorted(fillings, key=lambda each: not each.tool.edits) if is_asked_first else fillings
    )
    spans = [each.span for each in fillings if each.span]
    calls: list[ProposedCall] = []
    readings, problems = [], []
    for filling in fillings:
        tool = filling.tool
        if standing := _already_so(context, filling):
            readings.append(f"Nothing to add: {standing}.")
            if filling is not fillings[-1] or calls:
                continue
            problems.append(f"That is so already: {standing}.")
        arguments = filling.arguments | _start_of_the_window(context, filling, spans)
        calls.append(ProposedCall(tool, arguments, filling.shown))
        for name, value in filling.further_subjects:
            calls.append(
                ProposedCall(tool, arguments | {name: value}, {**filling.shown, name: value})
            )
        readings += filling.remarks
        problems += [_why_unread(each, tool) for each in filling.unread]
        if filling.missing:
            problems.append(f"Still needed: {listed([f.label.lower() for f in filling.missing])}.")
    if len(calls) > 1:
        calls = [_with_the_new_result(call, calls[:at]) for at, call in enumerate(calls)]
    problems = problems or await _refusals(context, calls)
    return Proposal(calls, list(dict.fromkeys(readings)), problems)


def _already_so(context: Context, filling: Filling) -> str:
    """The what-if that a clause such as "Awarua is still out" only repeats."""
    scene, arguments = context.scene, filling.arguments
    if arguments.keys() != {"gateway"} or _STILL.isdisjoint(w.stem for w in filling.clause.words):
        return ""
    return next(
        (
            each.describe(scene.gateway_labels)
            for each in (*scene.outages, *scene.mutations)
            if each.kind == filling.tool.name
            and scene.gateway_labels.get(getattr(each, "gateway", "")) == arguments["gateway"]
            and getattr(each, "interval", (0, math.inf))[1] > context.clock.timestamp()
        ),
        "",
    )


def _with_the_new_result(call: ProposedCall, earlier: Sequence[ProposedCall]) -> ProposedCall:
    """A result that an earlier call makes has no id yet, and is known as the latest."""
    if not any(each.tool.group == "Analyses" for each in earlier):
        return call
    fields = [f for f in call.tool.fields if f.names in ("result", "plan")]
    latest = {f.name: [LATEST] if f.kind == "list" else LATEST for f in fields}
    shown = {**call.shown, **dict.fromkeys(latest, "that one")}
    return replace(call, arguments=call.arguments | latest, shown=shown)


def _why_unread(mention: Mention, tool: Tool) -> str:
    typed = mention.typed
    if mention.kind == "zone":
        return f"Times are read as UTC, and “{typed}” is another zone. Give the time in UTC."
    if mention.kind == "unknown" and mention.remark:
        return f"{mention.remark}. Give a whole name, a number or a constellation."
    if mention.is_excluded:
        return f"It cannot leave “{shortened(typed)}” out. Name those to include."
    kinds = {field.names for field in tool.fields}
    if mention.kind == "unknown" and mention.place and "place" in kinds and not mention.place.city:
        return f"“{shortened(typed)}” is a country, not a point. Name one of its cities."
    if mention.kind == "unknown" and not mention.place and "region" in kinds:
        return (
            f"“{shortened(typed)}” is not in the scene, nor a known city or country. "
            "Name its countries, or give its outline or its coordinates."
        )
    if mention.kind == "unknown" and not mention.place and kinds & {"place", "city"}:
        return (
            f"Nothing in the scene or the library is called “{shortened(typed)}”, nor any known "
            "city. Give its latitude and longitude."
        )
    if mention.kind == "unknown":
        return f"Nothing in the scene or the library is called “{shortened(typed)}”."
    if mention.kind == "name" and any(field.names == "what_if" for field in tool.fields):
        return f"No what-if concerns “{shortened(typed)}”, so there is nothing to remove."
    return f"“{shortened(typed)}” has no place in it."


def _start_of_the_window(
    context: Context, filling: Filling, spans: Sequence[Span]
) -> dict[str, Any]:
    """Return a start at the times that a request names, if they are past or far from the clock."""
    if filling.tool.group != "Analyses" or not spans or {"start", "hours"} & set(filling.arguments):
        return {}
    first = min(each.start or context.clock for each in spans)
    last = max(each.end or each.start or context.clock for each in spans)
    is_near = context.clock <= last and first <= context.clock + _NEAR_THE_CLOCK
    return {} if is_near else {"start": iso(first)}


async def _refusals(context: Context, calls: Sequence[ProposedCall]) -> list[str]:
    """An edit returns a new scene and changes nothing itself, so one of an asset can be tried."""
    for call in calls:
        tool = call.tool
        subjects = [
            f.name for f in tool.fields if f.required and f.names in ("gateway", "satellite")
        ]
        try:
            args = tool.parse(call.arguments, clock=context.clock)
            has_city = any(f.names == "city" for f in tool.fields)
            if tool.edits and (subjects or has_city) and call is calls[0]:
                await tool.run(replace(context, given=call.arguments), args)
        except InputError as error:
            return [str(error)]
        others = [f for f in tool.fields if f.name not in subjects]
        is_a_setting = subjects and others and all(f.kind != "time" for f in others)
        if is_a_setting and set(call.arguments) <= set(subjects):
            return ["Still needed: what to change."]
    return []


def _in_words(field: Field, value: Any) -> str:
    if field.kind == "time":
        return readable(parse_time(value))
    if (choice := str(value).lower()) in field.choice_words:
        return field.choice_words[choice][0].lower()
    text = ", ".join(map(str, value)) if isinstance(value, list) else shortened(str(value))
    return f"{text}{'' if field.unit in '°%' else ' '}{field.unit}"
