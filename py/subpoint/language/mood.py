"""Tells whether words ask for a change, or only deny it, ask about it, or tell of the past."""

import re
from collections.abc import Collection, Iterable
from typing import Literal

from subpoint.language.request import Clause
from subpoint.language.words import Word

Mood = Literal["order", "supposition", "denial", "question", "past"]
"""The mood of some words. A statement about the present, such as "Troll is down", is an order."""

_STOP = re.compile(
    r"[,;:?!–—]|\.(?: |$)| - |\bbut\b|\bthen\b"
    r"|\band(?= (?:save|commit|put|add|write|make|turn) (?:it|them|that|a)\b)",
    re.IGNORECASE,
)
_LEAD = r"[^\w\0]*(?:(?:and|so|ok|okay|hey|hi|also|now|well|hmm|just|please|pls|sorry)\W+)*"
_QUESTION = re.compile(
    rf"{_LEAD}(?:what(?:'?s)?(?! if| about)|which|when|where|who|whose|why|how(?! about)|any"
    r"|(?:is|are|was|were|does|did|has|had|should|could|would|can|will|won|might|may|shall)"
    r"(?:n?'?t)?|(?:do|have)(?:n'?t)?(?= (?:we|i|you|they|the|any|\0)))\b",
    re.IGNORECASE,
)
_POLITE = re.compile(
    rf"{_LEAD}(?:(?:can|could|would|will) (?:you|u)|(?:can|could|may) (?:i|we) (?:get|have))\b",
    re.IGNORECASE,
)
_INQUIRY = re.compile(
    r"\b(?:wonder\w*|whether|check|curious|unsure|tell me|find out|(?:know|see|ask\w*|confirm) if"
    r"|show|list|history|status|risk|chance|odds|likel\w+|forecast)\b",
    re.IGNORECASE,
)
# "Outages at Singapore" names a subject, and asks for no new one. "Burns 2 m/s" does ask.
_A_SUBJECT = re.compile(
    r"\b(?:outages|failures|(?:burns|fades)(?! (?:by )?\0)|downtimes"
    r"|(?:outage|maintenance|failure|downtime|rain)"
    r" (?:schedule|plan|report|log|calendar|statistics|stats|times?|data|records?))\b",
    re.IGNORECASE,
)
_TAG = re.compile(
    r", (?:right|correct|no|yes|true|(?:is|are|was|has|did|does)(?:n'?t)? (?:it|they|that)\b[\w ]*)"
    r"(?:\?|$)|\bis (?:that|this) (?:right|true|correct|so)\b",
    re.IGNORECASE,
)
_SUPPOSED = re.compile(
    r"\b(?:if|suppos\w+|assum\w+|imagine|pretend|simulate|let'?s say|(?:what|how) about)\b"
    r"|\b(?:what|how|when)\b(?!.* (?:was|were|did) ).* with \0+ $",
    re.IGNORECASE,
)
_DENIAL = re.compile(
    r"\b(?:not|never|no(?! matter)|nobody|none|neither|nor|cannot|hardly|rarely|seldom"
    r"|false|untrue|doubt"
    r"|(?:is|are|was|were|do|does|did|has|have|had|wo|ca|ai|could|would|should|must|need)n'?t"
    r"|(?:avoid|stop|refrain from|rather than|instead of) \w+ing)\b",
    re.IGNORECASE,
)
_PAST = re.compile(
    r"\b(?:was|were|had|did|used to|earlier|previously|formerly|once|ago|yesterday|back in"
    r"|last (?:night|week|weekend|month|year|time|\w+day|summer|winter)|the other day"
    r"|(?<![\w\0] )(?:i|we|they|someone|somebody|you|he|she) (?:just |already |have |has )*"
    r"(?:took|removed|deleted|added|raised|switched|turned|set|reset|committed|moved|renamed|put))\b",
    re.IGNORECASE,
)
# "Troll failed" says how things are now, unless it has a time or the verb is not the tool's.
_PAST_TENSE = re.compile(r"\b(?:went|came|lost|broke|fell|(?<=\0 )\w+[^e]ed)\b", re.IGNORECASE)
_ANOTHER_DEED = re.compile(r"^\W*(?:\0+|it) \w+[^e]ed\b", re.IGNORECASE)
_REMINISCES = re.compile(r"\b(?:remember when|rained|snowed|usually|often|sometimes)\b", re.I)
_IMPERATIVE = re.compile(
    rf"{_LEAD}(?:(?:can|could|would|will) you (?:please )?|let'?s |i(?: want|'d like| need) to )?"
    r"(?:take|mark|set|add|put|make|record|log|remove|delete|drop|cancel|clear|reset|undo|fail|kill"
    r"|shut|knock|lose|raise|lower|cut|reduce|give|move|rename|switch|turn|load|open|save|restore"
    r"|commit|lock|bar|block|bring|revert|go|jump|rewind|slip|remember|note|forget|wipe|write"
    r"|download|export|import|upload|throw|scrap|start|disable|enable|change|increase)\b",
    re.IGNORECASE,
)


def _part_at(clause: Clause, at: int) -> tuple[int, int]:
    """Return the stretch between two stops that holds a position, with its closing mark."""
    stops = list(_STOP.finditer(clause.rest))
    start = max((stop.end() for stop in stops if stop.end() <= at), default=0)
    return start, min((stop.end() for stop in stops if stop.end() > at), default=len(clause.rest))


def mood_at(clause: Clause, at: int, own: Iterable[Word] = ()) -> Mood:
    """Return the mood of the part of the request that holds a position.

    `own` has the words that name the tool or are quoted. Those deny nothing, as in "never book".
    """
    start, end = _part_at(clause, at)
    part, letters = clause.rest[start:end], list(clause.rest)
    for word in own:
        letters[word.start : word.end] = " " * (word.end - word.start)
    others = "".join(letters[start:end])
    if _TAG.search(clause.rest) or (_INQUIRY.search(others) and not _IMPERATIVE.match(part)):
        return "question"
    if _DENIAL.search(others):
        return "question" if _QUESTION.match(part) else "denial"
    if _SUPPOSED.search(clause.rest, start, max(at, start)):
        return "supposition"
    if not _POLITE.match(part) and (_QUESTION.match(part) or part.endswith("?")):
        return "question"
    if _REMINISCES.search(part) and not re.search(r"\b(?:remember|note) that\b|^\W*note", part):
        return "past"
    if _IMPERATIVE.match(part):
        return "order"
    if _A_SUBJECT.search(part):
        return "question"
    times = [m for m in clause.mentions if m.kind in ("day", "time") and start <= m.start < end]
    is_dated = times and _PAST_TENSE.search(part) and not re.search(r"\b(?:until|till)\b", part)
    is_past = is_dated or _ANOTHER_DEED.search(others) or _PAST.search(clause.text, start, end)
    return "past" if is_past else "order"


def moods_of(clause: Clause) -> Collection[Mood]:
    """Return the moods of all parts of a clause."""
    stops = _STOP.finditer(clause.rest, clause.start, clause.end)
    starts = [clause.start, *(stop.end() for stop in stops)]
    return {mood_at(clause, at) for at in starts if clause.rest[at : clause.end].strip(" ?!.")}


def is_imperative(clause: Clause, at: int) -> bool:
    """Return whether the part that holds a position begins with a verb of command."""
    return bool(_IMPERATIVE.match(clause.rest, *_part_at(clause, at)))
