"""Reads a follow-up, which changes the last analysis and keeps the rest."""

import re
from collections.abc import Mapping
from copy import copy
from dataclasses import replace
from typing import Any

from subpoint.core.times import is_dated, iso, parse_time
from subpoint.language.accounting import HARMLESS
from subpoint.language.calls import Proposal, ProposedCall
from subpoint.language.fillers import filled
from subpoint.language.filling import Filling
from subpoint.language.problems import problems_of, refusals
from subpoint.language.ranking import Ranker
from subpoint.language.request import Clause
from subpoint.language.subjects import ALL_CRAFT, ALL_SITES
from subpoint.language.words import FILLERS, SHARED_NOUNS, Word, stems_of
from subpoint.tools.context import Context
from subpoint.tools.dialogue import Asked
from subpoint.tools.schema import Field

_KEEPS_THE_REST = re.compile(
    r"\b(?:(?<!at the )same(?! time)|(?:what|how) about|(?:try|run|do)(?: it| that| this)? again"
    r"|^\W*again|(?:the|only|just) (?:ones|those))\b",
    re.IGNORECASE,
)
_REFERS_BACK = re.compile(
    r"\b(?:again|instead|re-?run|repeat|re-?do (?=\w)|recompute|once more|make (?:it|that)"
    r"|this time|(?:do|run|try|extend|change) (?:it|that))\b",
    re.IGNORECASE,
)
_GOES_ON = re.compile(
    r"\W*(?:(?:ok|okay|and|but|now)\W+)*(?:and|but|now|only|just)\b", re.IGNORECASE
)
_ADDS = re.compile(r"\b(?:too|also|as well|plus|add|includ\w+|back in)\b", re.IGNORECASE)
_NAMES = r"(?: the)? (?:\0+(?:,| and| or) )*$"
_LEAVES_OUT = re.compile(rf"\b(?:leave out|exclude|ignore|skip|omit|no|don'?t use){_NAMES}", re.I)
# "Remove Troll" is an edit, and "remove Troll from it" is not.
_TAKES = re.compile(rf"\b(?:drop|remove|take){_NAMES}", re.IGNORECASE)
_FROM_IT = re.compile(r"\b(?:from|out of) (?:it|that|this|the (?!scene|network|fleet))")
_LEAVES = re.compile(rf"\bleave{_NAMES}", re.IGNORECASE)
_ASKS_ANEW = re.compile(
    r"\W*(?:(?:and|so|now|ok|please)\W+)*(?:where|who|why|when|which|is|are|does|can|how (?!about)"
    r"|go|give|keep (?!only)|get|need|(?:set|show(?: me)?|change|limit|restrict|make) \0+"
    r"|add\b(?!.*\b(?:too|well|back|also)\b)(?! \0+\W*$))(?!\w)",
    re.IGNORECASE,
)
_IS_OUT = re.compile(r"(?:(?:,| and) \0+)*(?: is| are)? (?:down|out|off-?line|excluded|left out)\b")
_POINTS_AT_A_PIN = re.compile(
    r"\b(?:this one|here|these|selected|selection|pinned)\b", re.IGNORECASE
)
_OF_FOLLOWING = (FILLERS | SHARED_NOUNS).union(
    stems_of(
        "same thing again instead try rerun repeat run recompute change extend too well plus add "
        "include time suppose hmm great cool fine yes sorry meant mean wait rather via through "
        "window period horizon longer shorter keep else rest allow maybe perhaps about within "
        "lets limit restrict narrow filter network whole entire full every everywhere exactly"
    )
)
_OF_LEAVING_OUT = frozenset(
    stems_of(
        "without except excluding leave leaving left out ignore skip omit drop remove take minus "
        "other apart besides down not list"
    )
)
_OF_EDITS = frozenset(stems_of("down out off up back"))
_OF_SETTING = frozenset(stems_of("set drop lower raise increase reduce bump put"))
_OF_UNSETTING = frozenset(stems_of("remove drop clear without no forget filter limit"))
_SCOPE = ("start", "hours", "satellites", "gateways", "mask_deg", "places", "region")
_WHERE = {"gateways", "places", "region"}


def last_analysis(context: Context) -> Asked | None:
    """Return the conversation's latest analysis."""
    tools = context.workbench.tools(context.caller)
    analyses = {name for name, tool in tools.items() if tool.group == "Analyses"}
    asked = reversed(context.workbench.dialogue)
    return next((call for call in asked if call.tool in analyses), None)


def keeps_the_rest(request: Clause) -> bool:
    """Return whether the request says outright that it follows up, as "same but…" does."""
    return bool(_KEEPS_THE_REST.search(request.rest))


async def follow_up(context: Context, ranker: Ranker, request: Clause) -> Proposal | None:
    """Return the last analysis with what the request changes, or None if it is no follow-up.

    A request that only gives values is one. So is a request that refers back and names no other
    tool. Any word of it that was not used is then a problem.
    """
    if not (last := last_analysis(context)) or request.things("artifact", "workflow"):
        return None
    tool = context.workbench.tool(last.tool)
    refers_back = keeps_the_rest(request) or bool(_REFERS_BACK.search(request.rest))
    is_about_outage = any("down" in field.synonyms for field in tool.fields)
    clause = _as_follow_up(request, takes_down_as_out=refers_back and not is_about_outage)
    earlier = {name: value for name, value in last.arguments.items() if value is not None}
    filling = filled(tool, clause, earlier)
    left = _left(filling, ranker, refers_back)
    arguments = _merged(filling, earlier)
    has_values = any(not mention.is_doubtful for mention in clause.mentions)
    is_changed = bool(filling.arguments) or arguments != earlier
    if left or filling.unread or not is_changed:
        # Words of another tool make it a request of its own.
        tools = context.workbench.tools(context.caller).values()
        telling = [word for word in left if not _qualifies(clause, word)]
        is_anothers = any(ranker.said(other, telling) for other in tools)
        is_fragment = not left and has_values and _is_fragment(clause)
        goes_on = _GOES_ON.match(clause.rest) and left and not telling
        if is_anothers or not (refers_back or is_fragment or goes_on):
            return None
    elif not (refers_back or _is_fragment(clause)):
        return None
    if later := _all_later(filling, earlier):
        arguments, filling.shown = later, {}
    call = ProposedCall(tool, arguments, filling.shown)
    problems = (
        problems_of(filling, left)
        or _no_room_to_add(filling, earlier)
        or await refusals(context, [call])
    )
    readings = [f"following up “{tool.caption}”, and keeping the rest", *filling.remarks]
    return Proposal([call], readings, problems)


def _all_later(filling: Filling, earlier: Mapping[str, Any]) -> dict[str, Any] | None:
    """Return the earlier call with its dates moved, if the request is like "an hour later"."""
    clause = filling.clause
    if [mention.kind for mention in clause.mentions] != ["offset"]:
        return None
    [offset] = clause.mentions
    times = [field.name for field in filling.fields if field.kind == "time"]
    dated = {name: earlier[name] for name in times if is_dated(str(earlier.get(name)))}
    if not (dated and offset.typed.lower().endswith("later")):
        return None
    shift = offset.value - clause.clock
    return {**earlier, **{name: iso(parse_time(str(time)) + shift) for name, time in dated.items()}}


def _no_room_to_add(filling: Filling, earlier: Mapping[str, Any]) -> list[str]:
    """Refuse "and Troll too" for an argument that holds one name, which it would replace."""
    if not _ADDS.search(filling.clause.rest):
        return []
    return [
        f"“{filling.tool.caption}” takes one {field.label.lower()}. To study several outages "
        "together, add each as a what-if and ask again."
        for field in filling.fields
        if field.names == "gateway" and field.kind != "list"
        if field.name in filling.arguments and field.name in earlier
    ]


def _is_fragment(clause: Clause) -> bool:
    """Return whether the clause gives values and asks nothing new, as "where is Troll?" does."""
    has_a_verb = re.search(r"\0(?:'s)? (?:is|are|has|have|goes|went)\b", clause.rest)
    is_supposed = re.search(r"\bif\b", clause.rest, re.IGNORECASE)
    return not (_ASKS_ANEW.match(clause.rest) or (has_a_verb and not is_supposed))


def _qualifies(clause: Clause, word: Word) -> bool:
    """Return whether a word says under what condition, as in "only in daylight"."""
    return bool(re.search(r"\b(?:in|during|at|on|when)(?: the)? $", clause.rest[: word.start]))


def _as_follow_up(request: Clause, *, takes_down_as_out: bool) -> Clause:
    """Return the request with its left-out names marked, and only the pins that it points at."""
    mentions = []
    for mention in map(copy, request.mentions):
        before, after = request.rest[: mention.start], request.rest[mention.end :]
        is_out = (takes_down_as_out or _LEAVES.search(before)) and _IS_OUT.match(after)
        is_taken = _TAKES.search(before) and _FROM_IT.search(after)
        is_left_out = mention.excluded_by or is_out or is_taken or _LEAVES_OUT.search(before)
        if mention.kind == "name" and is_left_out:
            mention.excluded_by = "except"
        mentions.append(mention)
    pins = request.pins if _POINTS_AT_A_PIN.search(request.rest) else ()
    return replace(request, mentions=mentions, pins=pins)


def _left(filling: Filling, ranker: Ranker, refers_back: bool) -> list[Word]:
    """Return the words that are neither used, nor the small words of a follow-up."""
    clause, known = filling.clause, set(_OF_FOLLOWING)
    if any(mention.excluded_by for mention in clause.mentions):
        known |= _OF_LEAVING_OUT
    elif not re.match(r"no\b", clause.rest, re.IGNORECASE):
        known.discard("no")
    for field in [field for field in filling.fields if field.name in filling.arguments]:
        known.update(_words_of(field))
    if filling.has_cued_number and all(mention.kind == "number" for mention in clause.mentions):
        # With no subject, "lower the mask to 5" can only mean the last analysis's.
        known |= _OF_SETTING
    for field in _unset(filling):
        known.update(_OF_UNSETTING, _words_of(field))
    if refers_back:
        known |= (HARMLESS - _OF_EDITS - {"no"}) | {"redo"}
    used = filling.cues | filling.value_words
    left = [word for word in clause.words if word not in used and word.stem not in known]
    if refers_back or _GOES_ON.match(clause.rest):
        own = ranker.declared[filling.tool.name] - _OF_EDITS
        return [word for word in left if word.stem not in own]
    # "Passes over Troll" names its analysis, and so stands by itself.
    nouns = {*stems_of(filling.tool.name)} - FILLERS - SHARED_NOUNS
    is_a_condition = re.match(r"\W*(?:with|without|allow\w*|using)\b", clause.rest, re.IGNORECASE)
    return left or [word for word in clause.words if word.stem in nouns and not is_a_condition]


def _words_of(field: Field) -> set[str]:
    """Return the stems of a field's label and synonyms."""
    return set(stems_of(" ".join([field.label, *field.synonyms]))) - FILLERS


def _unset(filling: Filling) -> list[Field]:
    """Return the numbers of the earlier call that are taken back, as by "remove the mask"."""
    stems = filling.clause.stems
    if filling.clause.mentions or stems.isdisjoint(_OF_UNSETTING - {"filter", "limit"}):
        return []
    given = [field for field in filling.open("number") if field.name in filling.earlier]
    return [field for field in given if field.name != "hours" and stems & _words_of(field)]


def _merged(filling: Filling, earlier: Mapping[str, Any]) -> dict[str, Any]:
    """Return the earlier arguments with the new ones, which come last."""
    new, rest = dict(filling.arguments), filling.clause.rest
    is_leaving_out = any(mention.excluded_by for mention in filling.clause.mentions)
    dropped = {field.name for field in _unset(filling)}
    if _ADDS.search(rest) and not is_leaving_out:
        for name in [name for name, value in new.items() if isinstance(value, list)]:
            before = earlier.get(name)
            # To add one to all leaves all.
            new[name] = (
                [*dict.fromkeys([*before, *new[name]])] if isinstance(before, list) else None
            )
            filling.shown.pop(name, None)
    elif _WHERE & new.keys() and not is_leaving_out:
        # A place takes the place of another, whichever argument holds it.
        dropped |= _WHERE - ({"gateways"} if "gateway" in earlier else set())
        ends, side = earlier.get("places", ()), re.search(r"\b(?:(to)|from) \0", rest)
        if side and len(ends) == 2 and len(new.get("places", ())) == 1:
            new["places"] = [ends[0], *new["places"]] if side[1] else [*new["places"], ends[1]]
            filling.shown.pop("places", None)
    if not is_leaving_out:
        dropped |= _WHERE if ALL_SITES.search(rest) else set()
        dropped |= {"satellites"} if ALL_CRAFT.search(rest) else set()
    if filling.span:
        # An end that was not said again would belong to the earlier start.
        dropped |= {field.name for field in filling.fields if field.ends in new}
    kept = {name: value for name, value in earlier.items() if name not in {*dropped, *new}}
    return {name: value for name, value in (kept | new).items() if value is not None}


def with_the_same_scope(last: Asked, proposal: Proposal) -> Proposal:
    """Give another analysis the last one's window and subjects, as "same for eclipses" asks."""
    first, *others = proposal.calls
    takes = {field.name for field in first.tool.fields} - first.arguments.keys()
    takes -= _WHERE if _WHERE & first.arguments.keys() else set()
    kept = {name: last.arguments[name] for name in _SCOPE if name in takes & last.arguments.keys()}
    if first.tool.group != "Analyses" or not kept:
        return proposal
    call = replace(first, arguments=kept | first.arguments)
    readings = ["keeping the last analysis's window and subjects", *proposal.readings]
    return Proposal([call, *others], readings, proposal.problems)
