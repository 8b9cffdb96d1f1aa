"""Reads a question about the scene, such as "what's the mask at Troll?", as a look-up."""

import re
from typing import Any

from subpoint.core.times import iso
from subpoint.language.calls import Proposal, ProposedCall
from subpoint.language.mood import moods_of
from subpoint.language.request import Clause
from subpoint.language.spans import span_of
from subpoint.language.words import FILLERS, SHARED_NOUNS, Word, stems_of, words_matching
from subpoint.tools.context import Context
from subpoint.tools.tool import Tool

_TOOL = "describe_scene"
_OF_GATEWAYS = {"mask", "antennas", "provider", "price", "setup"}
_OF_SATELLITES = {"eclipse", "element_age", "orbit", "number", "priority", "storage", "count"}
_KINDS_OF_SUBJECT = {"gateway", "provider", "satellite", "constellation"}
_OF_THE_MOMENT = {"status", "in_view", "eclipse"}
_WITH_NO_SUBJECT = {"mask", "antennas", "setup", "in_view", "eclipse", "element_age", "clock"}

_NOW = re.compile(r"\b(?:now|currently|moment|present|presently|atm|instant)\b", re.IGNORECASE)
_IS = re.compile(r"\b(?:is|are|has|have|can|isn'?t|how many|any|status|see)\b|'s\b", re.IGNORECASE)
_OF_ANOTHER_TIME = re.compile(
    r"\b(?:when|next|will|until|till|would|should|suppose|(?<!check )(?<!know )(?<!see )if"
    r"|most|least|best|those|them|need|going|total|average|mean|by default)\b",
    re.IGNORECASE,
)
_OF_A_LENGTH = re.compile(r"\bhow long\b", re.IGNORECASE)
_POINTS_BACK = re.compile(
    r"\b(?:it|its|there(?= *\W*$)|that (?:one|site|station))\b", re.IGNORECASE
)
_ELLIPSIS = re.compile(r"\W*(?:and|(?:and )?(?:what|how) about|same)\b|.*\?$", re.IGNORECASE)
_OF_ALL = re.compile(
    r"\b(?:how many|which|all|working|online|operational|available)\b", re.IGNORECASE
)
_SMALL_WORDS = (FILLERS | SHARED_NOUNS).union(
    stems_of(
        "moment present presently atm instant set value configured setting exactly remind "
        "why who whose anyone something not own same still ground sky again list number name "
        "belong fly long take says scene loaded earth data old recent up hasn"
    )
)


def scene_question(context: Context, request: Clause) -> Proposal | None:
    """Return the look-up that a request asks for, if every word of it is accounted for."""
    tool, dialogue = context.workbench.tool(_TOOL), context.workbench.dialogue
    if _OF_ANOTHER_TIME.search(request.rest):
        return None
    subjects = _subjects(request)
    fact, words = _fact(tool, request, subjects)
    last = dialogue[-1].arguments if dialogue and dialogue[-1].tool == _TOOL else {}
    if not fact and subjects and _ELLIPSIS.match(request.rest) and last.get("fact"):
        # "And at Svalbard?" asks the same of another.
        fact = last["fact"]
        subjects = _subjects_in(last) | subjects if fact == "in_view" else subjects
    elif not fact or (fact in _OF_THE_MOMENT and not _asks_of_the_moment(request, words)):
        return None
    if fact in ("in_view", "eclipse") and _OF_A_LENGTH.search(request.rest):
        return None
    if fact == "clock" and (request.mentions or not request.is_question):
        return None
    if any(word not in words and word.stem not in _SMALL_WORDS for word in request.words):
        return None
    subjects = subjects or _implied_subjects(context, request, fact)
    time = _time(request, fact)
    if time is None or not _takes(fact, subjects, request):
        return None
    readings = [mention.remark for mention in request.mentions if mention.remark]
    names = [thing.name for thing in request.things("constellation", "satellite")]
    shown = {"satellites": ", ".join(names)}
    return Proposal([ProposedCall(tool, {"fact": fact, **subjects, **time}, shown)], readings)


def _fact(tool: Tool, request: Clause, subjects: dict[str, list[str]]) -> tuple[str, list[Word]]:
    """Return the fact of which most words were said, and those words."""
    [field] = [field for field in tool.fields if field.name == "fact"]
    said = {
        fact: [word for phrase in phrases for word in words_matching(phrase, request.words)]
        for fact, phrases in field.choice_words.items()
        if not (fact == "clock" and subjects)
    }
    # "How many satellites are in view" is no question about the size of the fleet.
    sizes = {
        fact: len({*words} & {*request.telling}) + len({*words}) / 10
        for fact, words in said.items()
    }
    sizes["count"] = min(sizes["count"], 0.05)
    fact = max(sizes, key=sizes.__getitem__)
    return (fact, said[fact]) if said[fact] else ("", [])


def _asks_of_the_moment(request: Clause, words: list[Word]) -> bool:
    """Return whether a request asks what is so now, which "Troll is down" does not."""
    if not ("question" in moods_of(request) or request.holds_a_question):
        return False
    # "How much can we get down at Troll?" asks for an amount, and not for a state.
    if "how much" in request.rest.lower():
        return False
    if _NOW.search(request.rest):
        return True
    typed = {request.typed(word).lower() for word in words}
    is_vague = typed <= {"over", "above", "eclipses"}
    is_short = len(request.words) == 1 and typed <= {"down", "up", "offline", "online", "working"}
    return not is_vague and (is_short or bool(_IS.search(request.rest)) or "outages" in typed)


def _subjects(request: Clause) -> dict[str, list[str]]:
    """Return the gateways and the satellites that a request names, as arguments."""
    named = {
        "gateways": [thing.value for thing in request.things("gateway", "provider")],
        "satellites": [thing.value for thing in request.things("constellation", "satellite")],
    }
    return {name: values for name, values in named.items() if values}


def _subjects_in(arguments: Any) -> dict[str, list[str]]:
    """Return the gateways and the satellites that an earlier call's arguments name."""
    given = {name: arguments.get(name) for name in ("gateways", "satellites")}
    if arguments.get("gateway"):
        given["gateways"] = [arguments["gateway"]]
    return {name: [*own] for name, own in given.items() if isinstance(own, list | tuple) and own}


def _implied_subjects(context: Context, request: Clause, fact: str) -> dict[str, list[str]]:
    """Return the pins or, for "it" and "there", the subjects of the last question."""
    subjects: dict[str, list[str]] = {}
    for pin in request.pins:
        name = pin.id if pin.kind == "satellite" else pin.name_in(context.scene) or ""
        subjects.setdefault("gateways" if pin.kind == "gateway" else "satellites", []).append(name)
    dialogue = context.workbench.dialogue
    # Of a result, "what does it cost?" asks about the result.
    is_of_a_subject = dialogue and (fact != "price" or dialogue[-1].tool == _TOOL)
    if not subjects and is_of_a_subject and _POINTS_BACK.search(request.rest):
        subjects = _subjects_in(dialogue[-1].arguments)
    barred = "satellites" if fact in _OF_GATEWAYS else "gateways" if fact in _OF_SATELLITES else ""
    return {name: values for name, values in subjects.items() if name != barred and fact != "clock"}


def _takes(fact: str, subjects: dict[str, list[str]], request: Clause) -> bool:
    """Return whether the fact is one that these subjects have."""
    if not subjects:
        return fact in _WITH_NO_SUBJECT or (fact == "status" and bool(_OF_ALL.search(request.rest)))
    if fact in _OF_GATEWAYS | _OF_SATELLITES:
        return subjects.keys() == {"gateways" if fact in _OF_GATEWAYS else "satellites"}
    return len(subjects) == 1 or fact in _OF_THE_MOMENT


def _time(request: Clause, fact: str) -> dict[str, str] | None:
    """Return the time asked about, as an argument. Return None if any other value was said."""
    moments = [mention for mention in request.mentions if mention.kind in ("day", "time", "offset")]
    for mention in request.mentions:
        is_named = mention.kind == "name" and not mention.excluded_by
        is_subject = is_named and not _KINDS_OF_SUBJECT.isdisjoint(mention.value)
        if not (is_subject or mention.is_doubtful or mention in moments):
            return None
    span = span_of(request.text, moments, request.clock, request.zone) if moments else None
    if span and span.start and not span.end:
        return {"time": iso(span.start)}
    # A gateway's status lists its outages, whenever they are.
    is_ahead = span and span.end and span.end > request.clock
    is_listed = fact == "status" and request.things("gateway") and is_ahead
    return {} if not moments or is_listed else None
