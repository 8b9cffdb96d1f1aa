"""English reduced to stems, so that a request and a declaration can be compared."""

import difflib
import re
from collections.abc import Collection, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import snowballstemmer

from subpoint.scene.lookup import folded

# The nouns and verbs that many tools share. A tool's own words are in its declaration.
_SAME = {
    "gateway": r"(?:ground|earth) ?stations?|ground sites?|stations?|sites?|teleports?|gs",
    "antenna": r"dish(?:es)?|antennae|ants?|apertures?",
    "satellite": r"sats?|birds?|spacecraft",
    "whatif": r"what-ifs?|what ifs",
    "suppose": r"what if|assume|assuming|imagine|pretend|simulate",
    "resumed": r"no longer (?:down|out|off-? ?line)|not (?:down|out|off-? ?line) any ?more"
    r"|up (?:again|and running)",
    # A deed that is told of is not asked for.
    "my": r"(?:that |which )?(?:i|we) (?:saved|made|created|wrote|exported|deleted|added)",
    "down": r"(?:not|isn'?t|won'?t be|no longer) (?:available|working|up|online|usable|reachable)"
    r"|out of (?:service|action|commission|order)|off-? ?line|off the air|un(?:available|usable)"
    r"|drop(?:s|ped|ping)? (?:out|off)|(?:go(?:es|ing)?|gone|went) dark"
    r"|power cut|blackout|inop\w*|kaput|u/s",
    "unseen": r"out of (?:view|sight|range)",
    "near": r"close to",
    "negation": r"not|(?:is|are|do|wo)n'?t|never|no need|shouldn'?t|mustn'?t|no longer want",
    "lose": r"loses|lost|loss(?:es)?|losing",
    "fail": r"failures?|broke|broken|breaks?|dies|died",
    "ebn0": r"eb ?/ ?n[o0]",
    "cn0": r"c ?/ ?n[o0]",
    "replan": r"re-(?:plan|schedule)\w*|reschedul\w+",
    "rerun": r"re-run",
    "setup": r"set-up",
    "teardown": r"tear-down",
    "maximise": r"max|maximum|maximi[sz]\w+",
    "minimise": r"min|minimum|minimal|minimi[sz]\w+",
    "elevation": r"elev|el",
    "location": r"siting",
    "what": r"whats",
    "tle": r"tles|elsets?|elements?(?: sets?)?",
    "handover": r"hand-overs?",
    "cheap": r"cheaply",
    # The stemmer would take these for "import" and "custom".
    "vital": r"important|importance",
    "client": r"customers?",
}
_WORD = re.compile(
    "|".join(rf"(?P<{name}>\b(?:{pattern})\b)" for name, pattern in _SAME.items())
    + r"|[^\W_]+(?:'\w+)?",
    re.IGNORECASE,
)
_STEMMER = snowballstemmer.stemmer("english")


class Word(NamedTuple):
    stem: str
    start: int
    end: int


@lru_cache(maxsize=8192)
def stem_of(word: str) -> str:
    """Return a word's stem by the Snowball (Porter 2) algorithm, with British spelling."""
    return str(_STEMMER.stemWord(folded(word).partition("'")[0].replace("iz", "is")))


def words_of(text: str) -> list[Word]:
    """Split a text into words. Several that mean one thing, as "ground station" does, are one."""
    found = _WORD.finditer(text.replace("’", "'"))
    return [Word(stem_of(match.lastgroup or match[0]), *match.span()) for match in found]


@lru_cache(maxsize=8192)
def _undoubled(stem: str) -> str:
    return re.sub(r"(.)\1", r"\1", stem).removesuffix("e")


def respelt(word: Word, vocabulary: Collection[str], *, derived: bool = True) -> Word:
    """Return the known word that this one is a slip for or derives from, or else itself."""
    stem = word.stem
    if stem in vocabulary or len(stem) < 3:
        return word
    pool = sorted(known for known in vocabulary if known[0] == stem[0] and len(known) > 3)
    near = difflib.get_close_matches(stem, pool, 9, 0.83)
    # A letter too many or too few of a double is the commonest slip.
    near = [known for known in pool if _undoubled(known) == _undoubled(stem)] or near
    if derived and not near:
        near = [known for known in reversed(pool) if stem.startswith(known)]
        near = near or sorted(
            known for known in vocabulary if known[4:] and stem[2:].endswith(known)
        )
    return word._replace(stem=near[0]) if near else word


@lru_cache(maxsize=4096)
def stems_of(phrase: str) -> tuple[str, ...]:
    """Return the stems of a phrase's words, in order."""
    return tuple(word.stem for word in words_of(phrase))


SHARED_NOUNS = frozenset(stems_of("gateway antenna satellite constellation fleet"))
FILLERS = frozenset(
    stems_of(
        "a about actually again all also am an analyse analysis and any anything are as at be been "
        "being between both but by calculate can check compute could current currently did display "
        "do does during each estimate everything figure find for from generate get gimme give go "
        "goes went going good got has have hello here hey hi how i if in into is it its just "
        "kindly know let like look make many me morning much my need next now of ok okay on once "
        "one only or our over please pls quick really right see should show so some starting sure "
        "tell than thanks that the their them then there these they think this those till to until "
        "us use using utc very want was we what when whether which while whole will with wonder "
        "work would you no t d ve re m yet more most least possible best team guys mate cheers bit "
        "nxt per expect stay remain were had"
    )
)
"""The stems that count where a tool's phrase holds them, and otherwise are ignored."""

NEGATION = stem_of("negation")


def words_matching(phrase: str, words: Sequence[Word]) -> list[Word]:
    """Return the words that make up a phrase, as close together as they come, if all are there."""
    stems = stems_of(phrase)
    if not stems or all(word.stem != stems[0] for word in words):
        return []
    places = [[word for word in words if word.stem == stem] for stem in stems]
    if not all(places):
        return []
    # The noun that a name implies repeats no word: "new gateway Troll" is not "site new gateway".
    for stem, same in zip(stems, places, strict=True):
        if (wanted := stems.count(stem)) > 1 and sum(w.end > w.start for w in same) < wanted:
            return []
    groups = [
        [first, *(min(same, key=lambda word: abs(word.start - first.start)) for same in places[1:])]
        for first in places[0]
    ]
    closest = min(groups, key=lambda group: max(w.end for w in group) - min(w.start for w in group))
    # "My report" is not said by "the report to my boss".
    is_in_order = all(a.start <= b.start for a, b in pairwise(closest) if a.stem in FILLERS)
    return closest if is_in_order else []
