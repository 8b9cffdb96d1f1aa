"""Finds the passage of the manual that answers a question, by SQLite's FTS5 and BM25."""

import re
import sqlite3
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby
from typing import NamedTuple

from subpoint.manual.pages import anchor_of, pages, title_of

# A tool's own entry is offered as its form, and the others are for the project's developers.
_NOT_SEARCHED = ("tools", "architecture", "dependencies", "benchmarks", "formats")
# A word counts most in a passage's heading or first cell, and least in its page's title.
_WEIGHTS = "1.0, 3.0, 2.0, 0.7"
_LINK = re.compile(r"!?\[([^\]]*)\]\([^)]*\)")


class Passage(NamedTuple):
    """A passage of the manual, which is a paragraph, a list item or a table's row."""

    page: str
    heading: str
    term: str
    """The first cell of a table's row."""
    text: str

    @property
    def route(self) -> str:
        return f"#/manual/{self.page}/{anchor_of(self.heading)}".removesuffix("/")

    @property
    def source(self) -> str:
        return ": ".join(filter(None, (title_of(self.page), self.heading)))


def _plain(markdown: str) -> str:
    return " ".join(re.sub(r"\*+|`", "", _LINK.sub(r"\1", markdown)).split())


def _passages_of(page: str) -> Iterator[Passage]:
    """Yield a page's paragraphs, list items and table rows, each with its heading."""
    heading = ""
    prose = re.sub(r"^```.*?^```", "", pages()[page], flags=re.MULTILINE | re.DOTALL)
    blocks = (list(run) for is_text, run in groupby(prose.splitlines(), bool) if is_text)
    for lines in blocks:
        if lines[0].startswith("#"):
            heading = "" if lines[0].startswith("# ") else _plain(lines[0].lstrip("# "))
        elif lines[0].startswith("|"):
            for line in lines[2:]:
                term, *cells = map(_plain, re.split(r"(?<!\\)\|", line.strip("| ")))
                yield Passage(page, heading, term, f"{term}: {'; '.join(filter(None, cells))}")
        elif not lines[0].startswith(("    ", "![")):
            for item in filter(None, re.split(r"^(?:-|\d+\.) ", "\n".join(lines), flags=re.M)):
                yield Passage(page, heading, "", _plain(item))


@cache
def _index() -> tuple[list[Passage], sqlite3.Connection]:
    """Return the manual's passages, and a full-text index whose rows are in their order."""
    found = [part for page in pages() if page not in _NOT_SEARCHED for part in _passages_of(page)]
    # That page's tables hold example questions, which would match themselves.
    found = [part for part in found if not (part.page == "plain-words" and part.term)]
    database = sqlite3.connect(":memory:", check_same_thread=False)
    database.execute(
        "CREATE VIRTUAL TABLE manual USING fts5(own, term, head, page, tokenize=porter)"
    )
    database.executemany(
        "INSERT INTO manual VALUES (?, ?, ?, ?)",
        ((part.text, part.term, part.heading, title_of(part.page)) for part in found),
    )
    return found, database


@cache
def glossary() -> list[Passage]:
    """Return the glossary's entries. An entry's `term` may list several, between commas."""
    return [entry for entry in _passages_of("glossary") if entry.term]


def search(words: Sequence[str], most: int) -> list[Passage]:
    """Return the passages that have all the words, best first, or else those with all but one."""
    passages, database = _index()
    terms = [f'"{word}"' for word in words[:12] if word.isalnum()]
    all_but_one = [terms[:at] + terms[at + 1 :] for at in range(len(terms))]
    for choices in ([terms], all_but_one):
        query = " OR ".join(f"({' AND '.join(choice)})" for choice in choices if choice)
        ranked = f"SELECT rowid FROM manual(?) ORDER BY bm25(manual, {_WEIGHTS}), rowid LIMIT ?"
        if query and (rows := database.execute(ranked, (query, most)).fetchall()):
            return [passages[row - 1] for (row,) in rows]
    return []
