"""Finds cities and countries in a request. Towns have names like any word, so each needs a cue."""

import re
from collections.abc import Container, Iterator
from typing import NamedTuple

from subpoint.core.errors import UnavailableError
from subpoint.gazetteer.locators import locator_centre_deg
from subpoint.gazetteer.places import Gazetteer
from subpoint.language.mentions import MentionedPlace, Scanner
from subpoint.language.names import NameIndex, excluded_by, scan_names
from subpoint.language.words import stems_of
from subpoint.motion.elements import ElementSets
from subpoint.scene.lookup import folded
from subpoint.tools.cities import loaded_gazetteer
from subpoint.tools.host import Host

_WORD = re.compile(r"[^\W\d_]+(?:['’.][^\W\d_]+)*")
_GAP = re.compile(r"\.?,? |-|,")
_LONGEST = 7
_AT = re.compile(r"\b(?:over|at|in|near|above|across)(?: the)? $", re.IGNORECASE)
_LINK_BEFORE = re.compile(r"(?:\b(?:of|from|to|between|and|or|vs)(?: the)?|\0,) $", re.IGNORECASE)
_LINK_AFTER = re.compile(r"(?: \w+)? (?:to|and|or|vs) \S|, [A-Z]\w+(?:,| and | or )")
_CUE = re.compile(r"\b(?:for|is|see|image|cover)(?: the)? $", re.IGNORECASE)
# The gazetteer lacks these, and a request about one must not be run for the whole Earth.
_WIDER_AREA = (
    r"\b(?:europe|africa|asia|americas|oceania"
    r"|scandinavia|caribbean|mediterranean|atlantic|pacific|middle east)\b"
)
_PART_OF = re.compile(
    r"\b(?:(?P<mainland>mainland|contiguous|continental|metropolitan)"
    r"|(?:north|south|east|west)\w*(?: of)?|central|latin) $",
    re.IGNORECASE,
)
# Four characters alone may be a satellite's name, such as AO91, and so need a word before them.
_LOCATOR = re.compile(r"(?i)(?:(?<=locator )|(?<=square )|(?<=grid )|\b(?=\w{6}))[a-r]{2}\d\d\w*")
_WELL_KNOWN = 500_000


class _Stretch(NamedTuple):
    start: int
    end: int
    is_cued_well: bool
    scene_match: str
    """How the stretch also matches a name in the scene: "word", "near", or "" for not at all."""


async def scan_with_places(
    host: Host, scanner: Scanner, things: NameIndex, fleet: ElementSets, vocabulary: Container[str]
) -> None:
    """Take the scene's whole names first, then places, and then names in part or misspelt."""
    whole = Scanner(scanner.rest)
    scan_names(whole, things, fleet, vocabulary, in_part=False)
    rivals, at = {}, 0
    for code in _LOCATOR.finditer(whole.rest):
        if locator_centre_deg(code[0]):
            square = MentionedPlace(code[0], "", f"{code[0]}: a Maidenhead locator")
            _take(scanner, _Stretch(*code.span(), True, ""), square)
            whole.drop(*code.span())
    for word in _WORD.finditer(whole.rest):
        rest = scanner.rest[: word.start()] + whole.rest[word.start() :]
        for stretch in (
            _stretches(rest, word, things, fleet, vocabulary) if word.start() >= at else ()
        ):
            try:
                gazetteer = await loaded_gazetteer(host)
            except UnavailableError:
                break
            if not (place := _place(gazetteer, scanner.text, stretch)):
                continue
            at = stretch.end
            if stretch.scene_match == "word":
                rivals[stretch.start, stretch.end] = place._replace(city="")
            else:
                _take(scanner, stretch, place)
            break
    scan_names(scanner, things, fleet, vocabulary)
    scanner.scan("unknown", _WIDER_AREA, lambda found: found[0])
    # Beside a gateway "Akita, Japan", Japan still is the country where a region is asked for.
    for mention in scanner.mentions:
        mention.place = mention.place or rivals.get((mention.start, mention.end))


def _take(scanner: Scanner, stretch: _Stretch, place: MentionedPlace) -> None:
    """Record a stretch of text as a place, with any word before it such as "mainland"."""
    start, found = stretch.start, place
    if part := _PART_OF.search(scanner.rest, 0, start):
        # South America and northern Norway are not the countries, and so stay unknown.
        start, found = part.start(), MentionedPlace("", "", "")
        if place.country and part["mainland"]:
            found = MentionedPlace("", f"mainland {place.country}", place.reading)
    typed = scanner.text[start : stretch.end]
    scanner.take("unknown", start, stretch.end, typed, place=found if any(found) else None)
    scanner.mentions[-1].excluded_by = excluded_by(scanner, start)


def _stretches(
    text: str, first: re.Match[str], things: NameIndex, fleet: ElementSets, known: Container[str]
) -> Iterator[_Stretch]:
    """Yield the runs of words from this one that could be a place, the longest first."""
    before, after = text[: first.start()], text[first.end() :]
    opens = not before.strip() or before.rstrip()[-1] in ".?!"
    is_capital = first[0][0].isupper() and not text.isupper()
    is_linked = bool(_LINK_BEFORE.search(before) or _LINK_AFTER.match(after))
    is_cued = is_linked or _CUE.search(before) or _PART_OF.search(before)
    # Then even a small town is taken. Many short words are towns: Sale, Date, Best.
    is_cued_well = bool(
        _AT.search(before)
        or (is_capital and (is_linked or not opens))
        or (is_linked and len(first[0]) > 4)
    )
    if not (is_cued_well or is_cued or (is_capital and after.startswith(" "))):
        return
    words = [first]
    for word in _WORD.finditer(text, first.end()):
        if len(words) == _LONGEST or not _GAP.fullmatch(text, words[-1].end(), word.start()):
            break
        words.append(word)
    for count in range(len(words), 0, -1):
        run = [word[0] for word in words[:count]]
        telling = [w for w in run if w == "US" or any(stem not in known for stem in stems_of(w))]
        # Only a capital makes a name of a plain word, as in New York.
        if telling and (run[0] in telling or is_capital or is_cued or is_cued_well):
            match = things.match_in_part([folded(word) for word in telling], fleet)
            if match != "start":
                yield _Stretch(first.start(), words[count - 1].end(), is_cued_well, match)


def _place(gazetteer: Gazetteer, text: str, stretch: _Stretch) -> MentionedPlace | None:
    """Return the city or country that a stretch names, if it is well known or well cued."""
    typed = text[stretch.start : stretch.end]
    # The gazetteer passes over "the" and "and", which here belong to the sentence.
    if re.search(r"(?i)^(the|and)\b|\b(the|and)$", typed):
        return None
    countries = [place for place in gazetteer.find(typed) if place.is_country]
    cities = gazetteer.cities(typed)
    is_well_known = countries or any(c.population > _WELL_KNOWN or " " in typed for c in cities)
    if not (is_well_known or (cities and stretch.is_cued_well and not stretch.scene_match)):
        return None
    found = countries or cities
    reading = f"{typed}: {'' if cities else 'the country '}{gazetteer.settled(found)}"
    # A name with namesakes stays as typed, so that the result names them too.
    return MentionedPlace(
        typed if cities[1:] else gazetteer.label(cities[0]) if cities else "",
        typed if countries[1:] else countries[0].name if countries else "",
        reading,
    )
