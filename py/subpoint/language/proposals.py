"""The way in: tries each kind of request in turn, and says why if none fits."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from subpoint.language.accounting import HARMLESS, QUALIFIERS
from subpoint.language.answers_from_manual import asks_for_the_tour, asks_the_manual
from subpoint.language.calls import Proposal, ProposedCall
from subpoint.language.follow_ups import (
    follow_up,
    keeps_the_rest,
    last_analysis,
    with_the_same_scope,
)
from subpoint.language.fresh_requests import fresh_proposals
from subpoint.language.mood import moods_of
from subpoint.language.ranking import Ranker, ranker_for
from subpoint.language.request import Clause, read_request
from subpoint.language.result_questions import result_question
from subpoint.language.scene_questions import scene_question
from subpoint.language.spans import span_of
from subpoint.language.table_words import TABLE_WORDS
from subpoint.scene.view import Subject
from subpoint.tools.context import Context
from subpoint.tools.tool import Tool

LONGEST_REQUEST = 400

# No tool declares these, yet they are neither names nor slips of the pen.
_PLAIN_WORDS = HARMLESS | QUALIFIERS | TABLE_WORDS
_COURTESY = re.compile(
    r"(?:\W|\b(?:hi|hello|hey|thanks?|thank you|cheers|ok|okay|good|great|nice|cool|perfect|bye"
    r"|morning|afternoon|evening|work|that'?s|all|very|much|a lot|never mind)\b)+",
    re.IGNORECASE,
)
_PART_FAILS = re.compile(
    r"\b(band|uplink|downlink|receiver|transmitter|radio|camera|payload)s?"
    r"(?: (?:at|of|on|in) [\w' -]{1,40}?)?(?: is| are| goes| has| will be)?"
    r" (?:down|out|offline|broken|dead|failed|fails|outage|failure)\b(?! (?:to|by|of view)\b)"
    r"|\b(?:los[et]|loses|loss of) (?:\S+'s |the |our |its )?[a-z]{1,3}[ -](band)\b",
    re.IGNORECASE,
)
_NOT_AN_ORDER = {
    "denial": "That says what is not so, or not wanted, so I changed nothing.",
    "past": "That tells of the past, so I changed nothing. To record it, give it as an order.",
}


class Interpretation(NamedTuple):
    proposals: list[Proposal]
    """The proposals, best first. One with problems is followed by none that could run instead."""
    message: str
    nearest: Sequence[Tool] = ()
    """The tools that come nearest to the words, given only where nothing is proposed."""


async def open_pins(context: Context, text: str) -> Sequence[Subject]:
    """Return the caller's pins that this message leaves room for."""
    return (await _read(context, text[:LONGEST_REQUEST]))[1].pins if context.caller.pins else ()


async def _read(context: Context, text: str) -> tuple[Ranker, Clause]:
    ranker = ranker_for(context.workbench.tools(context.caller).values())
    return ranker, await read_request(context, _plain(text), ranker.vocabulary | _PLAIN_WORDS)


def _plain(text: str) -> str:
    return " ".join(text.replace("\0", "").replace("’", "'").split())


async def propose(context: Context, text: str) -> list[Proposal]:
    """Return the readings of a text as calls, best first."""
    return (await interpreted(context, text)).proposals


async def interpreted(context: Context, text: str) -> Interpretation:
    """Return the readings of a text, with the sentence that says the best or why there is none."""
    if len(text) > LONGEST_REQUEST:
        return Interpretation([], f"I can't read more than {LONGEST_REQUEST} characters at once.")
    plain = _plain(text)
    if (is_tour := asks_for_the_tour(plain)) or asks_the_manual(plain):
        call = ProposedCall(context.workbench.tool("help"), {} if is_tour else {"text": plain})
        return Interpretation([Proposal([call])], call.sentence)
    if _COURTESY.fullmatch(plain):
        return Interpretation([], "That asks for nothing. Type “help” to see what I can do.")
    ranker, request = await _read(context, plain)
    if part := _failed_part(request):
        whole = "An outage takes a whole antenna, gateway or satellite"
        return Interpretation([], f"{whole}, and not its {part} alone. Say which of those is down.")
    if not (proposals := await _proposals(context, ranker, request)):
        return _nothing(ranker, request)
    return Interpretation(proposals, " ".join([*proposals[0].problems, proposals[0].sentence]))


def _failed_part(request: Clause) -> str | None:
    """Return the part of an asset that is said to fail, as in "Troll's X band is down"."""
    names = [mention for mention in request.mentions if mention.kind == "name"]
    for found in _PART_FAILS.finditer(request.text):
        start = max(found.start(1), found.start(2))
        if not any(name.start <= start < name.end for name in names):
            return (found[1] or found[2]).lower()
    return None


async def _proposals(context: Context, ranker: Ranker, request: Clause) -> list[Proposal]:
    """Return the first kind of reading that fits. The narrow kinds account for every word."""
    narrow = scene_question(context, request)
    narrow = narrow or await result_question(context, request, may_only_filter=False)
    narrow = narrow or await follow_up(context, ranker, request)
    if not narrow or narrow.problems:
        narrow = await result_question(context, request, may_only_filter=True) or narrow
    if narrow:
        return [narrow]
    fresh = await fresh_proposals(context, ranker, request)
    if keeps_the_rest(request) and (last := last_analysis(context)):
        harmless = [found for found in fresh if not any(call.tool.edits for call in found.calls)]
        return [with_the_same_scope(last, found) for found in harmless]
    return fresh


def _nothing(ranker: Ranker, request: Clause) -> Interpretation:
    """Say why nothing is proposed, and name the nearest thing that can be done."""
    moods = moods_of(request)
    for mood, message in _NOT_AN_ORDER.items():
        if mood in moods and "question" not in moods:
            return Interpretation([], message)
    if keeps_the_rest(request) and not request.telling[2:]:
        return Interpretation([], "I can't follow that up. Ask for the analysis in full.")
    words = " ".join(map(request.typed, request.words))
    nearest = ranker.nearest(words, is_sure=True) or ranker.nearest(words, is_sure=False)
    # What only reads comes first, and nothing that destroys is suggested for words not understood.
    nearest = [tool for tool in nearest[:3] if tool.effect != "destroys"]
    nearest.sort(key=lambda tool: not tool.reads)
    if not nearest:
        return Interpretation([], "I can't do that. Type “help” to see what I can do.")
    times = [mention for mention in request.mentions if mention.kind in ("day", "time")]
    span = span_of(request.text, times, request.clock, request.zone) if times else None
    if span and span.end and span.end <= request.clock and nearest[0].edits:
        message = f"That time is over ({span.in_words(request.zone)}), so I changed nothing."
        return Interpretation([], f"{message} To record it, give it as an order.", nearest)
    about = nearest[0].description.partition(". ")[0].rstrip(".")
    message = f"I can't do that. The nearest that I can is “{nearest[0].caption}”: {about}."
    return Interpretation([], message, nearest)
