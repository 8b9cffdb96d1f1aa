"""Fills the arguments that take free text: a title, a new name, a note or a month."""

import re

from subpoint.language.filling import Filling
from subpoint.language.words import FILLERS, stems_of, words_matching
from subpoint.tools.schema import Field


def fill_new_names(filling: Filling) -> None:
    """Take a name to save under as it was typed: a near match would replace another scenario."""
    for field in filling.open("text"):
        if field.names == "scenario" and field.synonyms:
            _fill_text(filling, field)


def fill_texts(filling: Filling) -> None:
    """Fill each free text, and give "all" to a field that suggests it."""
    for field in filling.open("text", "list"):
        if field.name == "month":
            for mention in filling.unplaced("month")[:1]:
                filling.put(field, mention.value)
                filling.use(mention)
        elif field.kind == "text" and field.names in (None, "scenario") and field.control != "file":
            _fill_text(filling, field)
        elif field.names and "all" in field.suggestions and filling.said(["all", "every", "each"]):
            filling.put(field, "all")


def _fill_text(filling: Filling, field: Field) -> None:
    """Fill a text argument from quotes, the words after a cue, a suggestion or a spare name."""
    for source in (_in_quotes, _after_a_cue, _suggested, _left_over):
        if text := source(filling, field):
            filling.arguments[field.name] = text
            return


def _in_quotes(filling: Filling, field: Field) -> str:
    """Take the first quoted or named title for a field, or return "" if there is none."""
    titles = filling.unplaced("title")[:1] if field.synonyms else []
    filling.use(*titles)
    filling.cues.update(filling.said(field.synonyms) if titles else ())
    return str(titles[0].value) if titles else ""


def _after_a_cue(filling: Filling, field: Field) -> str:
    """Return the rest of the clause after one of the field's synonyms."""
    clause, is_prose = filling.clause, field.control == "lines"
    for cue in filter(None, (words_matching(phrase, clause.words) for phrase in field.synonyms)):
        after = max(word.end for word in cue)
        before = {word.stem for word in clause.words if word.end < cue[0].start} - FILLERS
        # In "read my notes on Troll", the cue is another verb's object.
        if is_prose and field.required and before - {*stems_of(" ".join(filling.tool.synonyms))}:
            continue
        text = clause.text[after : clause.end].strip(" .,:;?!")
        inside = [mention for mention in clause.mentions if mention.start >= after]
        # What another field has taken is no part of a new name.
        is_free = all(mention in filling.unread and not mention.unit for mention in inside)
        if text and (is_prose or is_free):
            filling.cues.update(cue)
            filling.quoted.update(word for word in clause.words if word.start >= after)
            filling.unread = [mention for mention in filling.unread if mention not in inside]
            return text
    return ""


def _suggested(filling: Filling, field: Field) -> str:
    """Return the first of a field's suggested texts that the clause says, if any."""
    for suggestion in field.suggestions:
        word = re.escape(suggestion.partition("-")[0])
        if found := re.search(rf"\b{word}\b", filling.clause.text, re.IGNORECASE):
            filling.value_words.update(filling.clause.words_in(*found.span()))
            taken = suggestion.lower()
            filling.unread = [other for other in filling.unread if other.typed.lower() not in taken]
            return suggestion
    return ""


def _left_over(filling: Filling, field: Field) -> str:
    """Return a name that nothing else has taken, for a field that must have one."""
    if not (field.required and field.synonyms) or field.control == "lines":
        return ""
    names = [name for name in filling.unplaced("unknown", "name") if not name.is_doubtful][:1]
    filling.use(*names)
    return names[0].typed if names else ""
