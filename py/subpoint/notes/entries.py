"""A Markdown file as entries: its list items and paragraphs. The text itself is never rewritten."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher

from subpoint.scene.lookup import folded

_BULLET = re.compile(r"\s*(?:[-*+]|\d{1,3}[.)])\s+")
_HEADING = re.compile(r"\ufeff?#{1,6}\s+(.*)")
_RULE = re.compile(r"\s*([-*_]\s*){3,}$")
_TIME_OF_DAY = re.compile(r"\d\d:\d\d ")
_LINES = re.compile(r"[^\r\n]*+(?:\r?\n|\r)|[^\r\n]+")


@dataclass(frozen=True)
class NoteEntry:
    id: str
    """From its content, so an edit by an id that was read earlier cannot hit changed text."""
    path: str
    text: str
    heading: str
    lines: range

    @property
    def statement(self) -> str:
        """Without the time at which it was noted."""
        return _TIME_OF_DAY.sub("", self.text, 1) if _TIME_OF_DAY.match(self.text) else self.text


def lines_of(text: str) -> list[str]:
    return _LINES.findall(text)


def gist_of(statement: str) -> str:
    """Equal for two that differ only in case, spacing or final punctuation."""
    return folded(statement).rstrip(".!; ")


def read_entries(path: str, text: str) -> list[NoteEntry]:
    lines, seen, entries = lines_of(text), Counter[str](), []
    for heading, span in _spans(lines):
        first = lines[span.start].lstrip("\ufeff")
        bullet = _BULLET.match(first)
        own = [first[bullet.end() :] if bullet else first, *lines[span.start + 1 : span.stop]]
        content = "\n".join(line.strip() for line in own).strip()
        if content:
            seen[content] += 1
            digest = hashlib.sha1(f"{path}\n{seen[content]}\n{content}".encode()).hexdigest()
            entries.append(NoteEntry(f"n-{digest[:10]}", path, content, heading, span))
    return entries


def _spans(lines: list[str]) -> Iterator[tuple[str, range]]:
    heading, at = "", 0
    while at < len(lines):
        start, at = at, at + 1
        if title := _HEADING.match(lines[start]):
            heading = title[1].strip()
        elif lines[start].lstrip().startswith("```"):
            closing = (n for n in range(at, len(lines)) if lines[n].lstrip().startswith("```"))
            at = next(closing, len(lines) - 1) + 1
            yield heading, range(start, at)
        elif lines[start].strip() and not _RULE.match(lines[start]):
            while at < len(lines) and _continues(lines[at - 1], lines[at]):
                at += 1
            yield heading, range(start, at)


def _continues(before: str, line: str) -> bool:
    """An indented or wrapped line does. A file with one statement to a line has many entries."""
    if not line.strip() or _BULLET.match(line):
        return False
    is_wrapped = before.rstrip()[-1] not in ".!?。" and (
        line[0].islower() or before.rstrip()[-1] == ","
    )
    return line[0] in " \t" or is_wrapped


def as_item(statement: str) -> str:
    """One list item, whatever markers or blank lines the statement holds."""
    bullet = _BULLET.match(statement)
    return "- " + " ".join(statement[bullet.end() if bullet else 0 :].split()) + "\n"


def appended(text: str, addition: str) -> str:
    addition = addition.replace("\r\n", "\n")
    line_end = "\r\n" if "\r\n" in text else "\n"
    return text + (line_end if text and text[-1] != "\n" else "") + addition.replace("\n", line_end)


def without(text: str, entries: Iterable[NoteEntry], in_their_place: str = "") -> str:
    lines = lines_of(text)
    spans = sorted((entry.lines for entry in entries), key=lambda span: -span.start)
    for span in spans:
        lines[span.start : span.stop] = [in_their_place] if span is spans[-1] else []
    return "".join(lines)


def merge_edits(base: str, mine: str, theirs: str) -> str:
    """Both sides' changes to `base`, line by line. A line that both rewrote stays twice."""
    if theirs in (base, mine):
        return mine
    original, *sides = (lines_of(appended(text, "")) for text in (base, theirs, mine))
    removed: set[int] = set()
    inserted: dict[int, list[str]] = {}
    for side in sides:
        old, new = ([line.rstrip() for line in lines] for lines in (original, side))
        for tag, start, end, first, last in SequenceMatcher(None, old, new).get_opcodes():
            if tag != "equal":
                removed.update(range(start, end))
                there = inserted.setdefault(start, [])
                there += [line for line in side[first:last] if line not in there]
    merged = []
    for at in range(len(original) + 1):
        merged += inserted.get(at, [])
        merged += original[at : at + 1] if at not in removed else []
    return "".join(merged)
