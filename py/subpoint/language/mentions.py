"""The values in a request: titles, names, times, coordinates and quantities."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from subpoint.core.units import UNIT_PATTERN, unit_named

Kind = Literal[
    "title", "name", "unknown", "month", "day", "time", "offset", "zone", "point", "number", "code"
]

_TAKEN = "\0"
_NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve"
_NUMBERS = {word: n for n, word in enumerate(_NUMBER_WORDS.split())}
_NUMBERS |= {"fifteen": 15, "twenty": 20, "thirty": 30, "forty": 40, "fifty": 50, "sixty": 60}
_NUMBERS |= {"ninety": 90, "a couple of": 2, "a dozen": 12}
_DIGITS = r"(?<![\w.])(?:-?\d{1,3}(?:,\d{3})+|(?<!\b[a-z]-)-?\d*\.?\d+)"
_NUMBER = rf"(?:{_DIGITS}|\b(?:{'|'.join(_NUMBERS)})\b)"
_UNIT = rf"(?:[ -]?(?P<unit>{UNIT_PATTERN})(?![a-z]))"
_RANGE = rf"(?P<low>{_NUMBER})(?: ?(?:{UNIT_PATTERN}))? ?(?:to|-|–) ?(?P<high>\d*\.?\d+){_UNIT}?"
_STEP = (
    rf"(?:,? (?:by|every|in steps of|steps?(?: of)?) (?P<step>{_NUMBER})"
    rf"(?: ?(?:{UNIT_PATTERN})\b)?)?"
)
_LIST = (
    rf"(?P<all>{_NUMBER}(?:(?:,| vs| or) {_NUMBER})*,? (?:and|or|vs) {_NUMBER}"
    rf"|{_NUMBER}(?:, ?{_NUMBER}){{2,}})"
)
_DEGREES = r"(\d+(?:\.\d+)?) ?(?:°|deg\w*)? ?"
_WITHOUT_NUMBER = {"half an": 0.5, "half a": 0.5}
_WITHOUT_NUMBER |= dict.fromkeys(("an", "a", "next", "this", "coming", "the"), 1)
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth")
_MOST_VALUES = 50
_STEPPED = re.compile(r" (?:higher|lower|longer|shorter)\b(?! than)", re.IGNORECASE)


class MentionedPlace(NamedTuple):
    """A place's names for a tool that takes a city and one that takes a country.

    Either name may be empty.
    """

    city: str
    country: str
    reading: str


@dataclass(eq=False)
class Mention:
    kind: Kind
    start: int
    end: int
    typed: str
    value: Any
    """The value that was read. A number gives a list, and a name a value for each kind of thing."""
    unit: str = ""
    remark: str = ""
    """A remark on how the mention was read, where that is not plain."""
    is_doubtful: bool = False
    """Whether the mention may be an ordinary word, in which case it is kept as a word too."""
    is_ordinal: bool = False
    is_change: bool = False
    """Whether the number is a step from a present value, as in "by 5 degrees"."""
    excluded_by: str = ""
    """The word that leaves the mentioned thing out, as in "all except Troll"."""
    label: str = ""
    """Text that a field's label must hold to take this number, where its notation tells."""
    place: MentionedPlace | None = None
    """The city or country that the gazetteer has under the mentioned name."""


@dataclass
class Scanner:
    """A collector that takes mentions out of a text, so that no later pattern sees them."""

    text: str
    mentions: list[Mention] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.rest = self.text

    def take(self, kind: Kind, start: int, end: int, value: Any, **more: Any) -> None:
        self.mentions.append(Mention(kind, start, end, self.text[start:end], value, **more))
        if not self.mentions[-1].is_doubtful:
            self.rest = self.rest[:start] + _TAKEN * (end - start) + self.rest[end:]

    def drop(self, start: int, end: int) -> None:
        """Hide words that have been understood and give no value."""
        self.rest = self.rest[:start] + _TAKEN * (end - start) + self.rest[end:]

    def scan(self, kind: Kind, pattern: str, read: Callable[[re.Match[str]], Any]) -> None:
        """Take each match of a pattern as a mention, unless `read` gives None or cannot read it."""
        for found in re.finditer(pattern, self.rest, re.IGNORECASE):
            try:
                value = read(found)
            except (ValueError, OverflowError):
                continue
            if value is not None:
                unit = found.groupdict().get("unit")
                self.take(kind, *found.span(), value, unit=unit_named(unit) if unit else "")


def scan_titles(scanner: Scanner) -> None:
    """Take as titles any text in quotes, and the words after a cue such as "called"."""
    until = r"(?=$|[,;:?!]|\.(?: |$)| (?:at|with|in|for|and|from|on|to|over|using) )"
    quoted = r"(?:\"([^\"]+)\"|“([^”]+)”|(?<!\w)'([^']+)'(?!\w))"
    cue = r"\b(?:called|named|titled|(?:call|name) it|the (?:name|title)) "
    scanner.scan("title", rf"(?:{cue})?{quoted}", lambda found: found[found.lastindex or 0])
    scanner.scan("title", rf"{cue}(\D.*?){until}", lambda found: found[1])


def scan_points(scanner: Scanner) -> None:
    """Take pairs of latitude and longitude as points, and a lone latitude as a number."""

    def signed(found: re.Match[str]) -> tuple[float, float]:
        lat_deg, lon_deg = float(found[1]), float(found[3])
        south, west = found[2].lower() == "s", found[4].lower() == "w"
        return -lat_deg if south else lat_deg, -lon_deg if west else lon_deg

    scanner.scan(
        "point", rf"{_DEGREES}([ns])(?:[ou][ur]th)?[ ,/]*{_DEGREES}([ew])(?:[ae]st)?\b", signed
    )
    pair = rf"(?<![\w.])(-?\d\d?\.\d+)°?(?:, ?| )(-?\d+\.\d+)(?!\d| ?(?:{UNIT_PATTERN})\b)"
    scanner.scan("point", pair, lambda found: (float(found[1]), float(found[2])))
    for found in re.finditer(rf"{_DEGREES}(?:(N|[Nn]orth)|S|[Ss]outh)\b(?! of)", scanner.rest):
        lat_deg = float(found[1]) if found[2] else -float(found[1])
        scanner.take("number", *found.span(), [lat_deg], unit="°", label="latitude")


def number_of(typed: str) -> float:
    return _NUMBERS[typed.lower()] if typed.lower() in _NUMBERS else float(typed.replace(",", ""))


def scan_numbers(scanner: Scanner) -> None:
    """Take the numbers with their units: Walker patterns, ranges, lists, ordinals and words."""

    def spread(found: re.Match[str]) -> list[float] | None:
        low, high = number_of(found["low"]), number_of(found["high"])
        # Without a step, the range is cut in thirds, or in quarters where thirds would be ragged.
        parts = 4 if found["unit"] and (high - low) % 3 else 3
        step = number_of(found["step"]) if found["step"] else (high - low) / parts
        step = step if found["step"] or found["unit"] else max(1, round(step))
        if not 0 < step <= high - low <= _MOST_VALUES * step:
            return None
        return [round(low + step * n, 6) for n in range(int((high - low) / step + 1e-9) + 1)]

    def listed(found: re.Match[str]) -> list[float]:
        return [float(digits) for digits in re.findall(r"-?\d*\.?\d+", found["all"])] or [0]

    def with_a_half(found: re.Match[str]) -> list[float]:
        return [number_of(found["n"] or "one") + 0.5]

    walker = r"(?:(?P<inclination>\d*\.?\d+)°?: ?)?"
    walker += r"(?P<satellites>\d+)/(?P<planes>\d+)/(?P<phasing>\d+)\b"
    for found in re.finditer(rf"(?<![\w./]){walker}", scanner.rest):
        for label in filter(found.group, found.groupdict()):
            scanner.take("number", *found.span(label), [float(found[label])], label=label)
    for found in re.finditer(r"\b(?:(double|dual)|triple)\b", scanner.rest, re.IGNORECASE):
        scanner.take(
            "number", *found.span(), [2 if found[1] else 3], label="at once", is_doubtful=True
        )
    scanner.scan("number", r"\b(\d+)(?:st|nd|rd|th)\b", lambda found: [int(found[1])])
    # "6U" is a size of satellite, and no number of anything.
    code = rf"(?<![\w.])\d+(?!(?:{UNIT_PATTERN}|x|d)\b)[a-z]\b"
    scanner.scan("code", code, lambda found: found[0])
    # In "1h30", the digits after the unit are minutes.
    hours = r"(?<![\w.])(?P<n>\d+) ?(?P<unit>h)(?P<minutes>[0-5]\d)(?: ?(?:m|min))?\b"
    scanner.scan("number", hours, lambda found: [int(found["n"]) + int(found["minutes"]) / 60])
    for and_a_half in (rf"{_UNIT} and a half\b", rf" and a half{_UNIT}"):
        scanner.scan("number", rf"(?:(?P<n>{_NUMBER})|\ban?){and_a_half}", with_a_half)
    scanner.scan("number", _RANGE + _STEP, spread)
    scanner.scan("number", rf"{_LIST}{_UNIT}?", listed)
    # "The 5-year rule" is a name, and no length of time.
    single = rf"(?P<n>{_NUMBER})(?!\d*[ -]years? (?:\w+ )?rule){_UNIT}?"
    # The second scan finds a number that is joined to the unit of the first, as in "2d12h".
    for _ in range(2):
        scanner.scan("number", single, lambda found: [number_of(found["n"])])
    # "For a day" is a length of time, and "30 minutes a day" or "how much a day" is not.
    before = r"\b(?=this |next |coming )|(?<=to )(?=a )|(?<=it )(?=a )|(?<=by )(?=a )"
    before += r"|(?<!\0 )\b(?=an |half )|(?<=for )|(?<=over )|(?<=back )"
    one = "|".join(_WITHOUT_NUMBER)
    scanner.scan(
        "number",
        rf"(?:{before}|(?<=ahead )|(?<=forward ))(?P<n>{one})(?: full| whole)? "
        r"(?P<unit>hour|day|week|month|year)\b",
        lambda found: [_WITHOUT_NUMBER[found["n"].lower()]],
    )
    for found in re.finditer(r"\b(?:(half|halve)|quarter)\b", scanner.rest, re.IGNORECASE):
        scanner.take("number", *found.span(), [50 if found[1] else 25], unit="%")
    for found in re.finditer(rf"\b(?:{'|'.join(_ORDINALS)})\b", scanner.rest, re.IGNORECASE):
        place = _ORDINALS.index(found[0].lower()) + 1
        scanner.take("number", *found.span(), [place], is_doubtful=True, is_ordinal=True)
    for mention in scanner.mentions:
        if mention.kind == "number" and len(mention.value) == 1:
            is_by = scanner.text[: mention.start].lower().endswith(" by ")
            mention.is_change = is_by or bool(_STEPPED.match(scanner.text, mention.end))
        if mention.kind == "number" and not mention.unit:
            is_a_count = scanner.text[: mention.start].lower().endswith("next ")
            mention.is_doubtful |= is_a_count or mention.typed.lower() == "one"
