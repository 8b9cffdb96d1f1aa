"""What a question asks of a table, before it is known of which: an extreme, a count or a total."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from subpoint.core.units import is_duration
from subpoint.language.mentions import Mention
from subpoint.language.request import Clause
from subpoint.language.words import FILLERS, Word, stems_of
from subpoint.library.result import StoredColumn
from subpoint.results.grouping import Aggregate

_QUANTITIES = {
    "duration": "time minutes hours seconds length long duration airtime used use last lasting",
    "height": "elevation high height degrees peak altitude",
    "data": "data volume GB gigabytes downlink download deliver traffic",
    "cost": "cost pay spend price bill expensive money dear charge",
    "load": "load busy utilisation usage used use",
    "distance": "distance range close near miss km",
    "loss": "lose hit affected suffer hurt",
    "moment": "time start begin",
}
QUANTITY_STEMS = {quantity: frozenset(stems_of(words)) for quantity, words in _QUANTITIES.items()}


def quantities_of(head: StoredColumn) -> set[str]:
    """Return the kinds of quantity that a column holds, by its unit and its name."""
    name = head.name
    holds = {
        "duration": is_duration(head.unit),
        "height": "elevation" in name or "altitude" in name,
        "data": head.unit == "GB",
        "cost": "cost" in name,
        "load": "load" in name,
        "distance": head.unit in ("km", "m"),
        "loss": "lost" in name,
        "moment": head.kind == "time",
    }
    return {quantity for quantity, is_held in holds.items() if is_held}


class Extreme(NamedTuple):
    is_greatest: bool
    quantity: str = ""
    """The kind of column that the word means by itself, as "longest" means a duration."""
    is_a_verdict: bool = False
    """Whether the word judges, as "best" does, and so turns round for a gap, a loss or a cost."""


_EXTREMES = {
    "longest": Extreme(True, "duration"),
    "shortest|briefest": Extreme(False, "duration"),
    "highest|steepest": Extreme(True, "height"),
    "lowest": Extreme(False, "height"),
    "busiest": Extreme(True, "load"),
    "quietest|idlest": Extreme(False, "load"),
    "dearest|priciest|costliest": Extreme(True, "cost"),
    "cheapest": Extreme(False, "cost"),
    "farthest|furthest": Extreme(True, "distance"),
    "closest|nearest": Extreme(False, "distance"),
    "most recent|previous|latest|final|(?<=the )last|^last": Extreme(True, "moment"),
    "earliest|first|soonest": Extreme(False, "moment"),
    "best": Extreme(True, "height", is_a_verdict=True),
    "worst|poorest|hardest": Extreme(False, "height", is_a_verdict=True),
    "(?<!at )most|max|maximum|biggest|largest|greatest|top": Extreme(True),
    "(?<!at )least|fewest|min|minimum|smallest|bottom": Extreme(False),
}
_AGGREGATES: dict[Aggregate, str] = {
    "mean": "average|avg|mean|typical",
    "sum": "total|sum|altogether|overall|combined|add up|how much",
    "count": "how many|count|number of",
}
_COMPARISONS = {
    ">=": "at least|no less than",
    "<=": "at most|no more than|up to|within",
    ">": "above|over|exceed(?:s|ing)?|beyond|(?:more|longer|higher|greater|bigger|larger) than|>",
    "<": "below|under|(?:less|fewer|shorter|lower|smaller|closer) than|<",
}
_GROUP = re.compile(r"\b(?:(?P<who>who)|(?:which|what|whose|(?P<each>per|by|each|every)))\b", re.I)
_SORT = re.compile(r"\b(?:sort|order(?= (?:them|by|it))|rank)(?:ed)?\b", re.IGNORECASE)
_RISING = re.compile(r"\b(?:ascending|increasing)\b", re.IGNORECASE)
_UNBOOKED = re.compile(
    r"\b(?:unbooked|unscheduled|unplanned|left out|skipped|dropped|missed|rejected)\b"
    r"|(?:n'?t|\bnot|\bnever)\b(?=.*\b(?:book\w*|schedul\w+|plan\w*|get|got|taken?|used?|make|made)\b)",
    re.IGNORECASE,
)
_NONE = re.compile(r"\b(?:no|zero|nothing|none)\b(?! more| less)", re.IGNORECASE)
_ASKS_THE_COST = re.compile(
    r"\W*(?:and )?what(?: (?:does|will) (?:it|that|this|(?:the|that|this|\0+) plan)"
    r"|(?:'?s| is) the)(?: total)? cost(?: of (?:it|that|(?:the|that|this|\0+) plan))?\W*$",
    re.IGNORECASE,
)
POINTS_AT_ROWS = re.compile(
    r"\b(?:those|them|these|ones?|they|(?<=of )that|different|distinct|unique)\b", re.I
)
_SMALL_WORDS = FILLERS.union(
    stems_of(
        "who whose why ones row result table list different distinct unique come go happen receive "
        "end up has single out far long else among after before since amount value found comes "
        "down involved appear left make made take book booked scheduled descending filter keep "
        "handle carry us break breakdown split group grouped great cool hmm well"
    )
)
TABLE_WORDS = _SMALL_WORDS.union(*QUANTITY_STEMS.values(), stems_of("lost loses total sort"))


class Comparison(NamedTuple):
    sign: str
    number: Mention
    cue: str
    """The comparing words, which may say what is compared, as "longer than" does."""


@dataclass
class TableQuestion:
    clause: Clause
    extreme: Extreme | None = None
    aggregate: Aggregate | None = None
    is_sorting: bool = False
    limit: int = 0
    comparisons: list[Comparison] = field(default_factory=list)
    group: Word | None = None
    """The noun of "which satellite" or "per gateway"."""
    is_for_each: bool = False
    is_unbooked: bool = False
    asks_for_none: bool = False
    """Whether the question asks for those that have none, as in "how many have no contacts?"."""
    taken: list[tuple[int, int]] = field(default_factory=list)
    """The stretches of the text from which the question's other fields were read."""

    @property
    def content(self) -> Sequence[Word]:
        """The words that a table and its columns must account for."""
        return [
            word
            for word in self.clause.words
            if word.stem not in _SMALL_WORDS
            and word != self.group
            and not any(start < word.end and word.start < end for start, end in self.taken)
        ]

    def find(self, pattern: str | re.Pattern[str]) -> bool:
        """Return whether the clause has the pattern, and count its words as used if so."""
        if isinstance(pattern, str):
            pattern = re.compile(rf"\b(?:{pattern})\b", re.IGNORECASE)
        found = [match.span() for match in pattern.finditer(self.clause.rest)]
        self.taken += found
        return bool(found)


def table_question(clause: Clause) -> TableQuestion:
    """Return what a clause asks of some table. It may ask nothing."""
    asked = TableQuestion(clause)
    for number in [mention for mention in clause.mentions if mention.kind == "number"]:
        _read_number(asked, number)
    extremes = [extreme for words, extreme in _EXTREMES.items() if asked.find(words)]
    asked.extreme = extremes[0] if extremes else None
    for place, ordinal in enumerate(("second|2nd", "third|3rd", "fourth|4th", "fifth|5th"), 2):
        if asked.extreme and asked.find(rf"(?:{ordinal})(?=[ -](?:\w+st)\b)"):
            # The rows down to that place are listed, so that the first is not taken for it.
            asked.limit = place
    if asked.extreme and not asked.extreme.quantity and re.search(r"\bused\b", clause.rest):
        asked.extreme = asked.extreme._replace(quantity="load")
    if not extremes and re.search(r"\bhow long (?:is|was) the \0", clause.rest, re.IGNORECASE):
        asked.extreme = Extreme(True, "duration")
    aggregates = [name for name, words in _AGGREGATES.items() if asked.find(words)]
    asked.aggregate = aggregates[0] if aggregates else None
    if asked.comparisons and asked.extreme and re.search(r"\b(?:max|min)\w* elev", clause.rest):
        # In "max elevation over 60°", the word is part of the column's name.
        asked.extreme = None
    asked.is_sorting = asked.find(_SORT)
    if asked.is_sorting and not asked.extreme:
        asked.extreme = Extreme(not asked.find(_RISING))
    asked.is_unbooked, asked.asks_for_none = asked.find(_UNBOOKED), asked.find(_NONE)
    if asked.asks_for_none and stems_of("why")[0] in clause.stems:
        asked.is_unbooked, asked.asks_for_none = True, False
    if not (asked.aggregate or asked.extreme) and _ASKS_THE_COST.match(clause.rest):
        asked.aggregate = "sum"
    for cue in _GROUP.finditer(clause.rest):
        following = [word for word in clause.words if word.start > cue.end()][:1]
        if cue["who"]:
            asked.group = Word(stems_of("satellite")[0], *cue.span())
        elif following and following[0].start == cue.end() + 1 and following[0] in asked.content:
            asked.group, asked.is_for_each = following[0], bool(cue["each"])
    return asked


def _read_number(asked: TableQuestion, number: Mention) -> None:
    """Read a number as a bound, as in "over 10 minutes", or as a count, as in "top 5"."""
    rest = asked.clause.rest
    before, after = rest[: number.start], rest[number.end :]
    for sign, words in _COMPARISONS.items():
        if found := re.search(rf"(?<!\w)(?:{words}) ?$", before, re.IGNORECASE):
            asked.comparisons.append(Comparison(sign, number, found[0].lower()))
            asked.taken.append(found.span())
            return
    if found := re.match(r" or (?:(more|longer|higher|above)|less|shorter|lower|below)\b", after):
        asked.comparisons.append(Comparison(">=" if found[1] else "<=", number, found[0]))
        asked.taken.append((number.end, number.end + found.end()))
    elif not (number.unit or number.is_doubtful or number.value[0] % 1):
        is_ranked = re.search(r"\b(?:top|bottom|first|last|\w+est) $", before)
        asked.limit = int(number.value[0]) if is_ranked or re.match(r" \w+st\b", after) else 0
