"""Finds which of the words that a reading did not use could have changed the answer."""

import re
from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import NamedTuple

from subpoint.language.mood import is_imperative
from subpoint.language.request import Clause
from subpoint.language.words import FILLERS, SHARED_NOUNS, Word, stems_of

QUALIFIERS = frozenset(
    stems_of(
        "previous prior last past earlier daylight daytime night nighttime dark darkness sunlit "
        "dawn dusk sunrise sunset weekday weekdays ascending descending northbound southbound "
        "except excluding without unless longest shortest highest lowest"
    )
)
"""The stems that narrow a question wherever they stand."""

[_EVERY, _DAILY] = stems_of("every daily")
_OF_TIME = frozenset(stems_of("until till during next later soon brief briefly"))
_EXCEPTING = frozenset(
    stems_of("except excluding without other apart besides ignoring leaving out minus not")
)

HARMLESS = FILLERS | SHARED_NOUNS
HARMLESS |= frozenset(
    stems_of(
        "list pull run work calc figure put build create produce prepare draw bring fetch grab "
        "full complete entire every new fresh updated upcoming coming future available detailed "
        "simple basic brief short rough nice proper usual normal standard overall total actual "
        "predicted expected planned scheduled ground space network system scene sim simulation "
        "time times info information details numbers data result results table overview summary "
        "thing things stuff moment today while bit sake case reference help thanks thank "
        "team ops operations shift customer boss colleague asap urgent quickly later again "
        "great cool fine alright perfect hmm um well sorry yes yeah instead too suppose "
        "try lets done up down out off back ahead via through across around within w "
        "still heavy light big major minor sudden unplanned temporary global worldwide nothing "
        "remind day period window duration range orbit globe map earth same else "
        "regarding concerning considering"
    )
)
"""The stems that change no answer where no tool takes them."""

_OF_A_STATE = frozenset(stems_of("no down out off work"))
_STOP = re.compile(r"[,;:!]|\.(?= )| [-–—] ")
_IS_SO = re.compile(
    r"\0+ (?:is|are|was|has|got) (?:(?!\b(?:and|so|what|how)\b)[^,;:.?!])*", re.IGNORECASE
)
_IT_IS_SO = re.compile(r"(?:^|[,;:.!] |\b(?:and|but|as|because) )it(?:'s| is) [^,;:.?!]*", re.I)
_PREPOSITION = re.compile(
    r"\b(?:in|with|during|for|by|on|via|under|at|from|only|using|when|while|into"
    r"|to(?= (?:my|the|our)))(?: (?:the|an?|my|our))? $",
    re.IGNORECASE,
)
_HAS_A_SUBJECT = re.compile(r" (?:at|over|of|for) (?![^,;:.?!]* (?:is|are|goes) )", re.IGNORECASE)
_THE_NEW = re.compile(r"\b(?:the|our|my) new $", re.IGNORECASE)
_JOINED = re.compile(r"\b(?:and|then)(?: then| also)? $", re.IGNORECASE)
_ARTICLE = re.compile(r" (?:me |us )?(?:an?|the|some) ", re.IGNORECASE)
_BEFORE_A_VERB = re.compile(
    r"\W*(?:(?:please|now|ok|can you|could you|go|just)\W+)*", re.IGNORECASE
)
_OBJECT = re.compile(r" (?:\0|(?:an?|the|my|our|me|us|it|this|that|these|them)\b)", re.IGNORECASE)


class Account(NamedTuple):
    unused: list[Word]
    """Words that could change the answer. The reading cannot be run without a look."""
    deeds: list[Word]
    """The unused words that ask for something else to be done, as in "and commit it"."""
    passed_over: list[Word]
    """Words that stand aside from the request, as a reason for it does."""


def account_for(
    clause: Clause,
    naming: Sequence[Word],
    used: Collection[Word],
    declared: Collection[str],
    described: Collection[str],
    *,
    lacks_times: bool,
) -> Account:
    """Sort the words that a reading did not use by where they stand.

    `naming` are the words that name the tool. `declared` has the stems of all its phrases, and
    `described` those of its whole declaration. `lacks_times` marks a what-if that would last for
    good, so that any word of time matters.
    """
    found = Account([], [], [])
    is_excepting = any(mention.excluded_by for mention in clause.mentions)
    days = [mention for mention in clause.mentions if mention.kind == "day"]
    has_a_time = any(mention.kind == "time" for mention in clause.mentions)
    for word in clause.words:
        if word in used or (is_excepting and word.stem in _EXCEPTING):
            continue
        # "Every Monday" is more than one Monday.
        repeats = word.stem == _EVERY and any(day.start == word.end + 1 for day in days)
        repeats |= word.stem == _DAILY and has_a_time and word.stem not in declared
        is_of_time = lacks_times and word.stem in _OF_TIME
        # "The new gateway" is one gateway, and the scene does not say which.
        is_unnamed = word.stem == "gateway" and _THE_NEW.search(clause.rest, 0, word.start)
        if is_unnamed and not (clause.things("gateway") or any(m.place for m in clause.mentions)):
            found.unused.extend(clause.words_in(word.start - len("new "), word.end))
        elif repeats or is_of_time or (word.stem in QUALIFIERS and word.stem not in declared):
            found.unused.append(word)
        elif word.stem in HARMLESS or word.stem in declared:
            continue
        elif _is_a_deed(clause, word) and (word.stem not in described or word != clause.telling[0]):
            found.unused.append(word)
            found.deeds.append(word)
        elif word.stem not in described:
            (found.unused if _narrows(clause, word, naming) else found.passed_over).append(word)
    return found


def told_of_it(clause: Clause, what_ifs: Collection[str]) -> list[Word]:
    """Return the words for a what-if in a statement that names no asset, as "it is raining" is."""
    found = _IT_IS_SO.finditer(clause.rest, clause.start, clause.end)
    return [
        word for said in found for word in clause.words_in(*said.span()) if word.stem in what_ifs
    ]


def stated_beside(clause: Clause, naming: Sequence[Word], used: Collection[Word]) -> list[Word]:
    """Return the unused words of any statement about an asset that stands beside the question.

    In "Troll is snowed in, what are the gaps?" they tell of a change that an analysis would ignore.
    """
    names = [m.start for m in clause.mentions if m.kind == "name" and not m.excluded_by]
    asks_from = min((word.start for word in naming), default=clause.start)
    spans = _between_stops(clause, asks_from)[:-1]
    spans += [found.span() for found in _IS_SO.finditer(clause.rest, clause.start, clause.end)]
    return [
        word
        for statement in (clause.part(*span) for span in spans)
        if not statement.is_question and any(statement.start <= at < statement.end for at in names)
        if set(statement.words).isdisjoint(naming)
        for word in statement.words
        if word not in used and (word.stem not in HARMLESS or word.stem in _OF_A_STATE)
    ]


def asked_beside(clause: Clause, used: Collection[Word], analyses: Collection[str]) -> list[Word]:
    """Return each unused name of an analysis that opens a part of the clause and so asks for it.

    "Passes at the new gateway" asks for passes, whatever its other words suggest.
    """
    unused = [word for word in clause.telling if word.stem in analyses and word not in used]
    parts = [clause.part(*span) for span in _between_stops(clause, clause.end)] if unused else []
    return [
        word
        for part in parts
        for word in part.telling[:1]
        if word in unused
        if _HAS_A_SUBJECT.match(clause.rest, word.end)
        or (len(parts) > 1 and set(part.words).isdisjoint(used))
    ]


def _between_stops(clause: Clause, end: int) -> list[tuple[int, int]]:
    """Return the stretches into which punctuation cuts a clause, up to a position."""
    stops = [stop.end() for stop in _STOP.finditer(clause.rest, clause.start, end)]
    return [*pairwise([clause.start, *stops, end])]


def _is_a_deed(clause: Clause, word: Word) -> bool:
    """Return whether a word stands as a verb of command: first or after "and", with an object."""
    rest = clause.rest
    has_object = bool(_OBJECT.match(rest, word.end))
    if _JOINED.search(rest, 0, word.start):
        return has_object or not rest[word.end :].strip(" .!?")
    is_first = (
        bool(_BEFORE_A_VERB.fullmatch(rest, 0, word.start)) and "\0" not in rest[: word.start]
    )
    is_first &= not is_imperative(clause, word.start)
    return is_first and has_object and not clause.typed(word).lower().endswith(("s", "ed", "ing"))


def _narrows(clause: Clause, word: Word, naming: Sequence[Word]) -> bool:
    """Return whether a word qualifies the tool's own word, or follows a preposition."""
    rest = clause.rest
    # In "a storm knocks out", the word before the tool's is its subject.
    nouns = [name for name in naming if not re.match(r"s (?:out|down|off)\b", rest[name.end - 1 :])]
    modifies = any(rest[word.end : name.start] in (" ", "-") for name in nouns)
    is_object = any(_ARTICLE.fullmatch(rest, name.end, word.start) for name in naming)
    is_a_verb = clause.typed(word).lower().endswith(("ed", "s", "ly"))
    return (
        (modifies and not is_a_verb) or is_object or bool(_PREPOSITION.search(rest, 0, word.start))
    )
