"""The notes' search beside plain FTS5 for what it finds, and in the page for how fast."""

import random
import re
import sqlite3
import statistics
from collections import defaultdict
from datetime import date
from pathlib import Path

from bench.harness.session import Bench
from subpoint.notes.entries import read_entries
from subpoint.notes.index import STOP_WORDS, NoteIndex

TODAY = date(2026, 7, 24)
ENTRIES = 10_000


def _labelled_set() -> tuple[dict[str, str], dict[str, set[str]]]:
    files, evidence = defaultdict(str), defaultdict(set)
    for line in Path(__file__).with_name("operator_notes.txt").read_text("utf-8").splitlines():
        if line[0] == "=":
            path = line[2:]
        elif line[0] == "-":
            files[path] += line + "\n"
            entry = line[2:]
        elif line[0] == "?":
            evidence[line[2:]].add(entry)
    return files, evidence


def _plain_fts5(files: dict, neighbour_weight: float):
    """Build a plain SQLite FTS5 search: stemmed, with any word matching, and no stop words."""
    database = sqlite3.connect(":memory:")
    database.execute("CREATE VIRTUAL TABLE t USING fts5(own, near, tokenize = 'porter unicode61')")
    for entries in files.values():
        texts = [entry.text for entry in entries]
        for at, text in enumerate(texts):
            near = texts[max(0, at - 2) : at] + texts[at + 1 : at + 3] if neighbour_weight else []
            database.execute("INSERT INTO t VALUES (?, ?)", (text, " ".join(near)))

    def search(query: str) -> list[str]:
        words = [f'"{w}"' for w in re.findall(r"\w+", query.lower()) if w not in STOP_WORDS]
        ranked = f"SELECT own FROM t WHERE t MATCH ? ORDER BY bm25(t, 1, {neighbour_weight})"
        return [text for (text,) in database.execute(ranked, (" OR ".join(words),))]

    return search


def run(bench: Bench) -> None:
    texts, evidence = _labelled_set()
    files = {path: read_entries(path, text) for path, text in texts.items()}
    index = NoteIndex()
    index.follow(files)
    entries = [entry.text for of_file in files.values() for entry in of_file]
    print(f"\nNotes: {len(evidence)} model-labelled queries on {len(entries)} entries")
    for name, search in {
        "plain FTS5": _plain_fts5(files, 0),
        "with neighbours at half weight": _plain_fts5(files, 0.5),
        "Subpoint": lambda query: [entry.text for entry in index.search(query, 10, TODAY)],
    }.items():
        shares = (
            statistics.mean(len(e & set(search(q)[:top])) / len(e) for q, e in evidence.items())
            for top in (1, 3, 10)
        )
        bench.note(
            "{}: {:.0%} first, {:.0%} in the top 3, {:.0%} in the top 10".format(name, *shares)
        )

    # A small vocabulary is the hard case: every query matches much of the index.
    words, chance = " ".join(entries).split(), random.Random(1)
    lines = [f"- {' '.join(chance.choices(words, k=14))}\n" for _ in range(ENTRIES)]
    with bench.browser() as tab:
        tab.start()
        tab.page.evaluate("() => subpoint.configure({notes: true})")
        tab.call("import_notes", files={f"topic {n}.md": "".join(lines[n::20]) for n in range(20)})
        _, first_s = tab.timed_call("search_notes", query="first")
        seconds = sorted(tab.timed_call("search_notes", query=query)[1] for query in evidence)
    print(f"\nA search of {ENTRIES:,} entries in the page (target 50 ms)")
    bench.note(
        f"median {1000 * statistics.median(seconds):.0f} ms, 95th percentile "
        f"{1000 * seconds[len(seconds) * 95 // 100]:.0f} ms; building the index {first_s:.1f} s"
    )
