"""English reduced to stems, so that a request and a declaration can be compared."""

import difflib
import re
from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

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
    "negation": r"not|don'?t|never|no need|shouldn'?t|mustn'?t|no longer want",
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
}
_WORD = re.compile(
    "|".join(rf"(?P<{name}>\b(?:{pattern})\b)" for name, pattern in _SAME.items())
    + r"|[^\W_]+(?:'\w+)?",
    re.IGNORECASE,
)
_ENDING = re.compile(r"(?<=\w{3})(?:(?<=[^su])s|(?<=ss)es|ing|ed|ly)$")


class Word(NamedTuple):
    stem: str
    start: int
    end: int


@lru_cache(maxsize=8192)
def stem_of(word: str) -> str:
    """Enough of a stemmer to bring plan, plans, planned and planning together, but not plane.

    Nor does it take "lose" for LOS.
    """
    plain = folded(word).partition("'")[0].replace("iz", "is").replace("ies", "y")
    stem = _ENDING.sub("", plain)
    if stem != plain and re.search(r"([bdgmnpt])\1$", stem):
        return stem[:-1]
    return stem if stem in ("plane", "lose") or len(stem) < 4 else stem.removesuffix("e")


def words_of(text: str) -> list[Word]:
    found = _WORD.finditer(text.replace("’", "'"))
    return [Word(stem_of(each.lastgroup or each[0]), *each.span()) for each in found]


def respelt(word: Word, vocabulary: Collection[str], *, derived: bool = True) -> Word:
    """The known word that this one is a slip for or derives from, or else itself."""
    if word.stem in vocabulary or len(word.stem) < 3:
        return word
    pool = sorted(each for each in vocabulary if each[0] == word.stem[0] and len(each) > 3)
    near = difflib.get_close_matches(word.stem, pool, 9, 0.83)
    # A doubled letter is the commonest slip.
    near.sort(key=lambda each: set(each) != set(word.stem))
    if derived and not near:
        near = [each for each in reversed(pool) if word.stem.startswith(each)]
        near = near or sorted(e for e in vocabulary if len(e) > 4 and word.stem.endswith(e))
    return word._replace(stem=near[0]) if near else word


@lru_cache(maxsize=4096)
def stems_of(phrase: str) -> tuple[str, ...]:
    return tuple(word.stem for word in words_of(phrase))


SHARED_NOUNS = frozenset(stems_of("gateway antenna satellite constellation fleet"))
FILLERS = frozenset(
    stems_of(
        "a about actually again all also am an analyse analysis and any anything are as at be been "
        "being between both but by calculate can check compute could current currently did display "
        "do does during each estimate everything figure find for from generate get gimme give go "
        "goes went "
        "going good got has have hello here hey hi how i if in into is it its just kindly know let "
        "like look make many me morning much my need next now of ok okay on once one only or our "
        "over please pls quick really right see should show so some starting sure tell than thanks "
        "that the their them then there these they think this those till to until us use using utc "
        "very want was we what when whether which while whole will with wonder work would you "
        "no t d ve re m yet more most least possible best team guys mate cheers bit nxt per expect "
        "stay remain"
    )
)
"""They count where a tool's phrase holds them, and otherwise neither for it nor against it."""

BEYOND_THE_CONSOLE = frozenset(
    stems_of(
        "email mail phone sms slack tweet buy pay invoice reboot command telecommand deorbit fire "
        "thruster translate joke poem define explain flight"
    )
)
"""A request with one of these is not for any tool, unless a tool declares the word."""
