"""A Markdown file as entries: its list items and paragraphs. The text itself is never rewritten."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import NamedTuple

from subpoint.core.wording import shortened
from subpoint.notes.secrets import holds_secret
from subpoint.scene.lookup import folded

_BULLET = re.compile(r"\s*(?:[-*+]|\d{1,3}[.)])\s+")
_HEADING = re.compile(r"\ufeff?(#{1,6})\s+(.*)")
_UNDERLINE = re.compile(r"={2,}\s*$")
_LEAD_IN = re.compile(r".*:[*_]*$|\*\*[^*]+\*\*$")
_RULE = re.compile(r"\s*([-*_]\s*){3,}$")
_TIME_OF_DAY = re.compile(r"^\d\d:\d\d ")
_LINES = re.compile(r"[^\r\n]*+(?:\r?\n|\r)|[^\r\n]+")
# Headings have the ranks 1 to 6. A list item's rank grows with its indent.
_LEAD_IN_RANK, _ITEM_RANK = 7, 8
NO_SECTION = "Other notes"


class Lead(NamedTuple):
    """A line that an entry stands under: a heading, an outer list item or one like "Troll:"."""

    rank: int
    text: str
    lines: range


@dataclass(frozen=True)
class NoteEntry:
    id: str
    """A hash of the entry's content, so that an edit by a stale id cannot hit changed text."""
    path: str
    text: str
    lines: range
    leads: tuple[Lead, ...]

    @property
    def heading(self) -> str:
        return next((lead.text for lead in self.leads[::-1] if lead.rank < _LEAD_IN_RANK), "")

    @property
    def subject(self) -> str:
        """The thing that the entry is about, without which "Has 2 dishes" says nothing."""
        names = (shortened(lead.text.strip("*_: "), 80) for lead in self.leads)
        # An import checks entries for secrets, but keeps headings as they are.
        return " > ".join(name for name in names if name != NO_SECTION and not holds_secret(name))

    @property
    def statement(self) -> str:
        """The entry's text, without the time at which it was noted."""
        return _TIME_OF_DAY.sub("", self.text)

    @property
    def mark(self) -> str:
        """The token by which a turn or a summary says that it had this entry, without its words."""
        return f"{hashlib.sha1(gist_of(self.statement).encode()).hexdigest()[:10]} {self.path}"


def lines_of(text: str) -> list[str]:
    return _LINES.findall(text)


def gist_of(statement: str) -> str:
    """Return a key that is equal for statements differing in case, spacing or final marks."""
    return folded(statement).rstrip(".!; ")


def read_entries(path: str, text: str) -> list[NoteEntry]:
    """Return a file's list items and paragraphs, each with an id hashed from its path and text."""
    lines, seen, entries = lines_of(text), Counter[str](), []
    for leads, span in _spans(lines):
        first = lines[span.start].lstrip("\ufeff")
        bullet = _BULLET.match(first)
        own = [first[bullet.end() :] if bullet else first, *lines[span.start + 1 : span.stop]]
        content = "\n".join(line.strip() for line in own).strip()
        if content:
            seen[content] += 1
            digest = hashlib.sha1(f"{path}\n{seen[content]}\n{content}".encode()).hexdigest()
            entries.append(NoteEntry(f"n-{digest[:10]}", path, content, span, leads))
    return entries


def _heading_at(lines: list[str], at: int) -> Lead | None:
    """Return the Markdown heading that begins at this line, if one does."""
    if title := _HEADING.match(lines[at]):
        return Lead(len(title[1]), title[2].strip(), range(at, at + 1))
    if at + 1 < len(lines) and _UNDERLINE.match(lines[at + 1]) and lines[at].strip():
        return Lead(1, lines[at].strip(), range(at, at + 2))
    return None


def _spans(lines: list[str]) -> Iterator[tuple[tuple[Lead, ...], range]]:
    """Yield the lines of each entry, with the headings and outer items that it stands under."""
    leads: tuple[Lead, ...] = ()
    at = 0
    while at < len(lines):
        start, line, at = at, lines[at], at + 1
        if heading := _heading_at(lines, start):
            leads, at = (*_above(leads, heading.rank), heading), heading.lines.stop
        elif line.lstrip().startswith("```"):
            closing = (n for n in range(at, len(lines)) if lines[n].lstrip().startswith("```"))
            at = next(closing, len(lines) - 1) + 1
            yield _above(leads, _ITEM_RANK), range(start, at)
        elif line.strip() and not _RULE.match(line):
            while at < len(lines) and _continues(lines[at - 1], lines[at]):
                at += 1
            bullet = _BULLET.match(line)
            indent = len(line.expandtabs(4)) - len(line.expandtabs(4).lstrip())
            rank = _ITEM_RANK + indent if bullet else _LEAD_IN_RANK
            leads = _above(leads, rank)
            yield leads, range(start, at)
            if bullet or _LEAD_IN.match(line.strip()):
                text = line[bullet.end() if bullet else 0 :].strip()
                leads = (*leads, Lead(rank, text, range(start, at)))


def _above(leads: tuple[Lead, ...], rank: int) -> tuple[Lead, ...]:
    return tuple(lead for lead in leads if lead.rank < rank)


def sections_of(text: str) -> list[Lead]:
    """Return a file's headings, but not its title: a first top-rank heading with no equal."""
    lines = lines_of(text)
    headings = [found for at in range(len(lines)) if (found := _heading_at(lines, at))]
    ranks = [heading.rank for heading in headings]
    return headings[1:] if ranks[:1] == [1] and ranks.count(1) == 1 else headings


def _continues(before: str, line: str) -> bool:
    """Return whether a line continues the entry before it, as an indented or wrapped one does."""
    if not line.strip() or _BULLET.match(line):
        return False
    is_wrapped = before.rstrip()[-1] not in ".!?。" and (
        line[0].islower() or before.rstrip()[-1] == ","
    )
    return line[0] in " \t" or is_wrapped


def as_item(statement: str) -> str:
    """Return a statement as one list item, whatever markers or blank lines it holds."""
    bullet = _BULLET.match(statement)
    return "- " + " ".join(statement[bullet.end() if bullet else 0 :].split()) + "\n"


def appended(text: str, addition: str) -> str:
    """Add lines to the end of a text, with the line ends that the text uses."""
    addition = addition.replace("\r\n", "\n")
    line_end = "\r\n" if "\r\n" in text else "\n"
    return text + (line_end if text and text[-1] != "\n" else "") + addition.replace("\n", line_end)


def appended_apart(text: str, addition: str) -> str:
    """Append text apart from the last section, whose subject it would seem to have."""
    sections = sections_of(text)
    if sections and sections[-1].text != NO_SECTION:
        addition = f"\n{'#' * min(section.rank for section in sections)} {NO_SECTION}\n{addition}"
    return appended(text, addition)


def without(text: str, entries: Iterable[NoteEntry], in_their_place: str = "") -> str:
    """Return a text without these entries, and with any new text where the first one stood."""
    lines = lines_of(text)
    spans = sorted((entry.lines for entry in entries), key=lambda span: -span.start)
    for span in spans:
        lines[span.start : span.stop] = [in_their_place] if span is spans[-1] else []
    return "".join(lines)


def merge_edits(base: str, mine: str, theirs: str) -> str:
    """Merge both sides' changes to `base` by line. A line that both rewrote stays twice."""
    if theirs in (base, mine):
        return mine
    original, *sides = (lines_of(appended(text, "")) for text in (base, theirs, mine))
    removed: set[int] = set()
    inserted: dict[int, list[str]] = {}
    for side in sides:
        old, new = ([line.rstrip("\r\n") for line in lines] for lines in (original, side))
        for tag, start, end, first, last in SequenceMatcher(None, old, new).get_opcodes():
            if tag != "equal":
                removed.update(range(start, end))
                there = inserted.setdefault(start, [])
                there += [line for line in side[first:last] if line not in there]
    merged = []
    for at in range(len(original) + 1):
        merged += inserted.get(at, [])
        if at not in removed:
            merged += original[at : at + 1]
    return "".join(merged)
