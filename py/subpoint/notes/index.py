"""Search over entries: SQLite FTS5 in memory, rebuilt from the files."""

import re
import sqlite3
from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from difflib import SequenceMatcher

from subpoint.notes.entries import NoteEntry
from subpoint.notes.paths import day_of
from subpoint.scene.lookup import folded

# An entry's own words; those of the entries next to it, and next but one; its file and heading.
_WEIGHTS = "1.0, 0.45, 0.25, 0.5"
_MOST_TERMS = 48

_CJK = "\u1100-\u11ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\u0e00-\u0e7f"
_UNSPACED = re.compile(f"[{_CJK}]+")
_WORD = re.compile(r"[^\W_]+")
_COMPOUND = re.compile(r"[^\W_]+(?:[-_/.:][^\W_]+)+")
_GLUED_NUMBER = re.compile(r"(?<=[a-z])(?=\d)|(?<=\d)(?=[a-z])")
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
STOP_WORDS = frozenset(
    re.findall(
        r"\w+",
        """a about after all also am an and any are as at be been being but by can could did do does
        doing for from had has have he her hers him his how i if in into is it its me my of on or
        our ours s she should so some t than that the their them then there these they this those
        to us was we were what when where which who whom whose why will with would you your""",
    )
)
# A stemmer cannot know that these are one word.
_IRREGULAR = {
    form: forms.split()[0]
    for forms in re.split(
        ", ",
        "begin began begun, break broke broken, bring brought, build built, buy bought, "
        "child children, choose chose chosen, come came, draw drew drawn, drive drove driven, "
        "eat ate eaten, fall fell fallen, feel felt, find found, fly flew flown, "
        "freeze froze frozen, get got, give gave given, go went gone, grow grew grown, hear heard, "
        "hold held, keep kept, know knew known, lose lost, make made, meet met, pay paid, "
        "person people, run ran, say said, see saw seen, sell sold, send sent, speak spoke spoken, "
        "spend spent, take took taken, teach taught, tell told, think thought, win won, "
        "write wrote written, antenna antennae",
    )
    for form in forms.split()[1:]
}


def _pairs(run: re.Match[str]) -> str:
    """Split a script without spaces into characters and pairs of characters, for the index."""
    text = run[0]
    return " " + " ".join([*text, *(text[at : at + 2] for at in range(len(text) - 1))]) + " "


def _words(text: str) -> list[str]:
    """Split a text into the folded words by which it is indexed or searched."""
    text = _GLUED_NUMBER.sub(" ", folded(text))
    spaced = text if text.isascii() else _UNSPACED.sub(_pairs, text)
    return [_IRREGULAR.get(word, word) for word in _WORD.findall(spaced)]


class NoteIndex:
    def __init__(self) -> None:
        self._database = sqlite3.connect(":memory:", check_same_thread=False)
        self._database.executescript(
            """CREATE VIRTUAL TABLE entries USING fts5(own, near, far, place, tokenize = 'porter');
            CREATE VIRTUAL TABLE terms USING fts5vocab(entries, 'row');"""
        )
        self._files: Mapping[str, Sequence[NoteEntry]] = {}
        self._rows: dict[str, range] = {}
        self._entries: dict[int, NoteEntry] = {}
        self._next_row = 1

    def follow(self, files: Mapping[str, Sequence[NoteEntry]]) -> None:
        """Index those files again that have changed."""
        for path, entries in self._files.items():
            if files.get(path) is not entries:
                rows = self._rows.pop(path)
                gone = "DELETE FROM entries WHERE rowid >= ? AND rowid < ?"
                self._database.execute(gone, (rows.start, rows.stop))
                for row in rows:
                    del self._entries[row]
        for path, entries in files.items():
            if path not in self._rows:
                self._add(path, entries)
        self._files = files

    def _add(self, path: str, entries: Sequence[NoteEntry]) -> None:
        """Index a file's entries, each with its neighbours' words and with its heading."""
        rows = self._rows[path] = range(self._next_row, self._next_row + len(entries))
        self._next_row = rows.stop
        self._entries.update(zip(rows, entries, strict=True))
        own = ["", "", *(" ".join(_words(entry.text)) for entry in entries), "", ""]
        day = day_of(path)
        name = f"{day} {day:%B}" if day else path.removesuffix(".md")
        places = {h: " ".join(_words(f"{name} {h}")) for h in {entry.heading for entry in entries}}
        near = [f"{before} {after}" for before, after in zip(own[1:], own[3:-1], strict=False)]
        far = [f"{before} {after}" for before, after in zip(own, own[4:], strict=False)]
        under = [places[entry.heading] for entry in entries]
        self._database.executemany(
            "INSERT INTO entries (rowid, own, near, far, place) VALUES (?, ?, ?, ?, ?)",
            zip(rows, own[2:-2], near, far, under, strict=True),
        )

    def search(self, query: str, limit: int, today: date) -> list[NoteEntry]:
        """Return the best entries for any text, which reaches FTS5 only as quoted words."""
        words = _words(query[:4000])
        wanted = list(dict.fromkeys(w for w in words if w not in STOP_WORDS) or words)[:_MOST_TERMS]
        terms = [term for word in wanted for term in self._spellings(word)]
        terms += [f'"{" ".join(_words(name))}"' for name in _COMPOUND.findall(query[:4000])[:8]]
        terms += [f'place : "{day}"' for day in _days_meant(words, today)]
        if not terms:
            return []
        ranked = self._database.execute(
            f"SELECT rowid FROM entries WHERE entries MATCH ? "
            f"ORDER BY bm25(entries, {_WEIGHTS}), rowid DESC LIMIT ?",
            (" OR ".join(terms), limit),
        )
        return [self._entries[row] for (row,) in ranked]

    def _spellings(self, word: str) -> list[str]:
        """Return a word's search terms. One that no entry has is tried as a prefix or a slip."""
        if len(word) < 4 or not word.isalpha() or self._has(f'"{word}"'):
            return [f'"{word}"']
        if self._has(f'"{word}" *'):
            return [f'"{word}" *']
        alike = "SELECT term FROM terms WHERE term >= ? AND term < ? LIMIT 400"
        stems = [term for (term,) in self._database.execute(alike, (word[:2], word[:2] + "\uffff"))]
        # The terms are stems, so each is held against as much of the word as it is long.
        likeness = {
            s: SequenceMatcher(None, word[: len(s)], s).ratio() for s in stems if len(s) > 4
        }
        best = max(likeness, key=lambda stem: (likeness[stem], len(stem)), default="")
        return [f'"{best}" *'] if best and likeness[best] >= 0.8 else []

    def _has(self, term: str) -> bool:
        """Return whether any entry matches an FTS5 term."""
        found = self._database.execute(
            "SELECT 1 FROM entries WHERE entries MATCH ? LIMIT 1", (term,)
        )
        return found.fetchone() is not None


def _days_meant(words: list[str], today: date) -> list[date]:
    """Return the past days that words such as "yesterday" or "monday" stand for."""
    back = {"today": 0, "yesterday": 1}
    back |= {name: (today.weekday() - at - 1) % 7 + 1 for at, name in enumerate(_WEEKDAYS)}
    return [today - timedelta(days=back[word]) for word in dict.fromkeys(words) if word in back]
