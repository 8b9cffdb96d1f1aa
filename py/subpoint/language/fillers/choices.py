"""Fills the arguments that take one of a few values: choices, flags and a table's columns."""

from collections.abc import Iterable
from itertools import pairwise

from subpoint.language.filling import Filling
from subpoint.language.words import Word, words_matching
from subpoint.tools.schema import Field


def fill_choices(filling: Filling) -> None:
    """Give each choice or flag the value of which most words were said."""
    for field in filling.open("choice", "flag"):
        said = {value: _said(filling, field, words) for value, words in _options(field).items()}
        # Of choices with as many words said, one said by its caption wins.
        scores = {
            value: len(words)
            + (field.kind == "choice" and bool(filling.said(field.choice_words[value][:1])))
            for value, words in said.items()
        }
        value = max(scores, key=scores.__getitem__)
        if not said[value] or (field.names == "analysis" and value == field.default):
            continue
        filling.arguments[field.name] = value == "true" if field.kind == "flag" else value
        filling.cues.update(said[value] if field.names != "analysis" else ())


def _options(field: Field) -> dict[str, tuple[str, ...]]:
    """Return the phrases that ask for each value of a choice or a flag."""
    if field.kind != "flag":
        return dict(field.choice_words)
    options = {
        value: tuple(phrase for phrase in phrases if phrase not in ("Yes", "No"))
        for value, phrases in field.choice_words.items()
    }
    return options | {"true": options["true"] + field.synonyms}


def _said(filling: Filling, field: Field, phrases: Iterable[str]) -> list[Word]:
    """Return the words that say a value. "Keep the gateways" is not "the gateways, but keep"."""
    found = [words_matching(phrase, filling.clause.words) for phrase in phrases]
    if field.kind == "flag" and not field.synonyms:
        found = [words for words in found if all(a.start < b.start for a, b in pairwise(words))]
    return [word for words in found for word in words]


def fill_columns(filling: Filling) -> None:
    """Give the columns of the latest result that are named to the fields that take one."""
    fields, titles = [f for f in filling.fields if f.names == "column"], filling.clause.columns
    said = {name: words for name in titles if fields and (words := filling.said([titles[name]]))}
    names = sorted(said, key=lambda name: (-len(said[name]), said[name][0].start))
    for field in fields:
        if name := next((name for name in names if filling.cues.isdisjoint(said[name])), None):
            filling.put(field, name, titles[name])
            filling.cues.update(said[name])
