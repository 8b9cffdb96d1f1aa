"""Finds the scene's and the library's names in a request: whole, in part or misspelt."""

import difflib
import re
from collections import defaultdict
from collections.abc import Collection, Container, Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from subpoint.core.wording import listed
from subpoint.language.mentions import Scanner
from subpoint.language.words import FILLERS, SHARED_NOUNS, Word, respelt, stems_of, words_of
from subpoint.motion.elements import ElementSets
from subpoint.scene.lookup import folded

Key = tuple[str, ...]

_PIECE = re.compile(r"[^\W\d_]+|\d+")
_LONGEST = 8
_MOST_NAMESAKES = 12
_SMALL_FLEET = 2_000
_BEFORE_A_SATELLITE = re.compile(
    r"\b(?:the|of|for|is|does|will|sat|satellite|aos|los|next) $", re.I
)
_EXCEPT = re.compile(
    r"\b(except(?: for| at| over)?|excluding|other than|apart from|besides|ignoring|leaving out"
    r"|without(?: using)?|minus|(?<!is )not(?: for| at| over)?|(?:all|every\w*)(?: \w+)? but"
    r"|(?:don'?t|do not|can'?t) (?:use|count|include))"
    r" (?:the |\0+(?:, |,? and |,? or ))*$",
    re.IGNORECASE,
)
_LIKENESS = 0.79
_ASSETS = ("gateway", "constellation", "provider")


class NamedThing(NamedTuple):
    kind: str
    """The kind of thing, spelt as in the `names` of an argument's declaration."""
    value: str
    name: str
    provider: str = ""


def _key(name: str) -> Key:
    """Return the form in which names are compared: `Polar 1-01` and `polar 1 1` are one name."""
    return tuple(piece.lstrip("0") or "0" for piece in _PIECE.findall(folded(name[:200])))


class NameIndex:
    def __init__(self, things: Iterable[NamedThing]) -> None:
        self.whole: dict[Key, list[NamedThing]] = defaultdict(list)
        self.by_word: dict[str, list[NamedThing]] = defaultdict(list)
        for thing in things:
            key = _key(thing.name)
            self.whole[key].append(thing)
            if owner := _key(thing.provider):
                for both in (owner + key, (*owner, "s", *key), key + owner):
                    self.whole[both].append(thing)
            for word in {*key, "".join(key)}:
                if len(word) > 2 and word.isalpha():
                    self.by_word[word].append(thing)

    def match_in_part(self, words: Sequence[str], fleet: ElementSets) -> str:
        """Return whether the words "start" a name, are each a "word" of one, or are "near" one."""
        satellites = _satellites(fleet).by_word if len(fleet) <= _SMALL_FLEET else {}
        named = [[*self.by_word.get(word, ()), *satellites.get(word, ())] for word in words]
        if all(named):
            return "start" if any(_key(thing.name)[0] == words[0] for thing in named[0]) else "word"
        return "near" if _in_part(words[0], self.by_word) else ""


@lru_cache(maxsize=2)
def _satellites(fleet: ElementSets) -> NameIndex:
    pairs = zip(fleet.ids.tolist(), fleet.names, strict=True)
    return NameIndex(NamedThing("satellite", str(number), name) for number, name in pairs)


def scan_names(
    scanner: Scanner,
    things: NameIndex,
    fleet: ElementSets,
    vocabulary: Container[str],
    in_part: bool = True,
) -> None:
    """Take the names of the scene's and the library's things out of a request.

    `vocabulary` has the stems that mean something else, and so are no part of a name alone.
    """
    satellites = _satellites(fleet)
    pieces = list(_PIECE.finditer(scanner.rest))
    keys = ["".join(_key(piece[0])) for piece in pieces]
    at = 0
    while at < len(pieces):
        count, found, is_doubtful = 1, list[NamedThing](), False
        typed, start = pieces[at][0], pieces[at].start()
        for length in range(min(_LONGEST, len(pieces) - at), 1, -1):
            key = tuple(keys[at : at + length])
            whole = things.whole.get(key) or satellites.whole.get(key)
            if whole and "\0" not in scanner.rest[start : pieces[at + length - 1].end()]:
                count, found = length, whole
                break
        stems = set(stems_of(typed))
        is_plain = all(stem in vocabulary for stem in stems)
        if not found and (whole := things.whole.get((keys[at],))):
            # A constellation may be called Stations. Such a word surely names it only as written.
            is_doubtful = is_plain and all(thing.name != typed for thing in whole)
            is_a_noun = is_plain and stems <= SHARED_NOUNS | FILLERS
            found = [] if is_a_noun and (is_doubtful or not start) else whole
        elif not found and typed.isdecimal():
            index = fleet.index_of.get(int(typed)) if 5 <= len(typed) <= 10 else None
            found = [] if index is None else [NamedThing("satellite", keys[at], fleet.names[index])]
        elif not found and in_part and not is_plain:
            found = _in_part(keys[at], things.by_word)
            is_doubtful = typed.islower() and all(thing.kind not in _ASSETS for thing in found)
            if not found or (is_doubtful and keys[at] in satellites.by_word):
                found = _satellites_called(scanner, pieces[at], satellites, len(fleet))
            elif keys[at] in satellites.by_word and all(t.kind not in _ASSETS for t in found):
                # A report on the ISS does not take the satellite's name from it.
                found = [*_satellites_called(scanner, pieces[at], satellites, len(fleet)), *found]
            # The name's other words may follow, as in "Punto Arenas".
            others = _key(found[0].name)[1:] if found else ()
            while at + count < len(keys) and keys[at + count] in others:
                count += 1
        if len(found) > _MOST_NAMESAKES:
            remark = f"{len(found):,} have “{typed}” in their name"
            scanner.take("unknown", *pieces[at].span(), typed, remark=remark)
        elif found:
            _take(scanner, start, pieces[at + count - 1].end(), found, is_doubtful)
        at += count


def scan_lettered_names(scanner: Scanner, fleet: ElementSets) -> None:
    """Take names such as ASTRA 1N and INTELSAT 35E, before their ends are read as coordinates."""
    for found in re.finditer(r"\b[^\W\d]+[ -]\d+[A-Za-z]\b", scanner.rest):
        if whole := _satellites(fleet).whole.get(_key(found[0])):
            _take(scanner, *found.span(), whole, is_doubtful=False)


def _satellites_called(
    scanner: Scanner, word: re.Match[str], satellites: NameIndex, fleet_size: int
) -> list[NamedThing]:
    """Return the satellites that one word of a request may name.

    A catalogue has satellites called LINK, GOES and STORM, so a word must look like a name.
    """
    typed, key = word[0], folded(word[0])
    found = satellites.by_word.get(key, [])
    if fleet_size <= _SMALL_FLEET:
        return found if typed.islower() else _in_part(key, satellites.by_word)
    is_in_capitals = typed.isupper() and not scanner.text.isupper()
    if is_in_capitals or _BEFORE_A_SATELLITE.search(scanner.text, 0, word.start()):
        beginning = [thing for thing in found if _key(thing.name)[0] == key]
        return satellites.whole.get((key,)) or beginning or found
    return []


def _in_part(word: str, by_word: Mapping[str, list[NamedThing]]) -> list[NamedThing]:
    """Return the things with this word in their names, or else one that it begins or resembles."""
    near = [word] if word in by_word else []
    if not near and len(word) > 3:
        pool = [known for known in by_word if known[0] == word[0]]
        near = [known for known in pool if known.startswith(word)]
        near = near or difflib.get_close_matches(word, pool, 1, _LIKENESS)
    return list(dict.fromkeys(thing for known in near for thing in by_word[known]))


def _take(
    scanner: Scanner, start: int, end: int, found: list[NamedThing], is_doubtful: bool
) -> None:
    """Record a stretch of text as a name, with the first thing of each kind that it means."""
    by_kind = {thing.kind: thing for thing in reversed(found)}
    first, typed = found[0], scanner.text[start:end]
    others = [thing.name for thing in found[1:] if thing.kind == first.kind]
    remark = f"{typed}: {first.name}" if others or folded(typed) != folded(first.name) else ""
    also = f"; also {listed(others)}" if others else ""
    scanner.take("name", start, end, by_kind, remark=remark + also, is_doubtful=is_doubtful)
    scanner.mentions[-1].excluded_by = excluded_by(scanner, start)


def excluded_by(scanner: Scanner, start: int) -> str:
    """Return the word, such as "except", that leaves out the name at a position, if any."""
    found = _EXCEPT.search(scanner.rest, 0, start)
    return found[1].lower() if found else ""


def scan_unknown_names(scanner: Scanner, vocabulary: Collection[str]) -> None:
    """Take the words that stand where a name would, so that no request runs without them."""

    def is_known(word: Word) -> bool:
        stem = respelt(word, vocabulary, derived=False).stem
        # Europe is no slip for euro.
        return stem in vocabulary and (stem == word.stem or len(stem) > 4 or len(word.stem) < 5)

    def unknown(found: re.Match[str]) -> str | None:
        word, before = found[0], scanner.text[: found.start()].rstrip()
        if all(is_known(other) for other in words_of(word)):
            return None
        if any(mention.start <= found.start() < mention.end for mention in scanner.mentions):
            return None
        opens_a_sentence = not before or before[-1] in ".?!:"
        is_subject = re.match(
            r" (?:is|are|goes|has|fails|down|offline)\b", scanner.text[found.end() :]
        )
        is_proper = word[0].isupper() and not scanner.text.isupper() and not word.isupper()
        is_place = re.search(r"\b(?:over|at|above)$", before, re.IGNORECASE)
        return word if is_place or (is_subject if opens_a_sentence else is_proper) else None

    scanner.scan("unknown", r"\b[^\W\d_]{3,}(?:-\w+)?", unknown)
    found = [mention for mention in scanner.mentions if mention.kind == "unknown"]
    for second, first in pairwise(sorted(found, key=lambda mention: -mention.start)):
        # London Heathrow is not London.
        if first.end + 1 == second.start and not (first.place and second.place):
            first.place = None
            first.end, first.typed = second.end, f"{first.typed} {second.typed}"
            scanner.mentions.remove(second)
