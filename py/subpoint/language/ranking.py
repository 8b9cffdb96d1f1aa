"""Which tool a clause asks for: the one that explains most of its words and its values."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise

from subpoint.core.units import is_duration
from subpoint.language.filling import Filling, words_matching
from subpoint.language.request import Clause
from subpoint.language.words import (
    BEYOND_THE_CONSOLE,
    FILLERS,
    SHARED_NOUNS,
    Word,
    stem_of,
    stems_of,
)
from subpoint.tools.registry import TOOLS
from subpoint.tools.tool import Tool

# A word counts by how few tools use it: about 4 for one tool alone. It counts in full in the
# strongest phrase that was said, and otherwise by one of these shares.
_IN_A_FURTHER_PHRASE = 0.8
_AS_A_CUE = 0.7
_QUOTED = 0.6
_IN_PART_OF_A_PHRASE = 0.5
_AS_A_UNIT = 0.4
_IN_THE_DESCRIPTION = 0.3
_ANOTHER_TOOLS_WORD = 0.3
# In the same measure as a word.
_FILLER, _UNKNOWN_WORD, _IMPLIED_NOUN, _SIDE_BY_SIDE = 0.6, 2.5, 0.5, 1.0
_VALUE_READ, _VALUE_UNREAD, _ARGUMENT_MISSING, _EDIT_FOR_A_QUESTION = 1.5, 3.0, 2.5, 3.5
_WHAT_IF_UNREAD, _NAME_UNKNOWN, _GUESS = 2.5, 1.0, 1.0
_RARE_UNIT, _ANALYSIS_FOR_A_STATEMENT, _MOST_CHATTER = 2.7, 2.0, 4.0
_LEAST_HINTS = 1.2
_LEAST_SCORE, _LEAST_GUESS, _LEAST_SHARE = 1.2, 2.8, 0.36
_ASKS_A_MEANING = re.compile(r"what does .{1,30} (?:mean|stand for)|what is an? \w+\W*$", re.I)


@dataclass(frozen=True)
class Match:
    score: float
    filling: Filling
    is_said: bool
    """By one of its phrases, and not only guessed from single words."""


class Ranker:
    def __init__(self, tools: Iterable[Tool]) -> None:
        self._tools = list(tools)
        asked = [(each.name, each.for_users[0]) for each in self._tools if each.for_users]
        self._stand_ins = {other for name, other in asked if other != name}
        self._phrases = {
            t.name: [*t.synonyms, t.caption, t.name.replace("_", " ")] for t in self._tools
        }
        self._described = {
            tool.name: dict.fromkeys(_stems(_description(tool)), _IN_THE_DESCRIPTION)
            | dict.fromkeys(_stems(tool.synonyms), _IN_PART_OF_A_PHRASE)
            for tool in self._tools
        }
        uses = Counter(stem for phrases in self._phrases.values() for stem in _stems(phrases))
        self._weights = {stem: math.log(1 + 60 / count) for stem, count in uses.items()}
        alone = Counter(
            s for each in self._phrases.values() for s in {*map(stems_of, each)} if not s[1:]
        )
        # "Pass" is in many tools' phrases, and by itself the phrase of one.
        self._weights_alone = {
            stem: (math.log(1 + 60 / count) + self._weights[stem]) / 2
            for (stem,), count in alone.items()
        }
        units = Counter(
            unit for tool in self._tools for unit in {f.unit for f in tool.fields if f.unit}
        )
        self._unit_weights = {unit: math.log(1 + 60 / count) for unit, count in units.items()}
        what_ifs = [tool for tool in self._tools if tool.group == "What-ifs" and tool.edits]
        self._what_ifs = _stems(p for tool in what_ifs for p in tool.synonyms if " " not in p)
        self.vocabulary = {
            *FILLERS,
            *BEYOND_THE_CONSOLE,
            *uses,
            *_stems(e for t in self._tools for e in _description(t, False)),
        }

    def _weight(self, word: Word) -> float:
        if word.start == word.end:
            return _IMPLIED_NOUN
        return _FILLER if word.stem in FILLERS else self._weights.get(word.stem, _UNKNOWN_WORD)

    def matches(self, clause: Clause) -> list[Match]:
        """Best first."""
        if _ASKS_A_MEANING.search(clause.rest):
            return []
        if any(
            w.stem in BEYOND_THE_CONSOLE and w.stem not in self._weights for w in clause.words[:6]
        ):
            return []
        words = [*clause.words, *_implied_words(clause)]
        present = {word.stem for word in words}
        telling = [word for word in clause.words if word.stem not in FILLERS]
        has_number = any(each.kind == "number" for each in clause.mentions)
        has_unit = any(each.unit and not is_duration(each.unit) for each in clause.mentions)
        found = []
        for tool in self._tools:
            phrases = [
                each for each in self._phrases[tool.name] if present.issuperset(stems_of(each))
            ]
            said = [words_matching(each, words) for each in phrases]
            said = [each for each in said if any(word.end > word.start for word in each)]
            described = self._described[tool.name]
            hints = sum(described.get(word.stem, 0) * self._weight(word) for word in telling)
            if tool.edits:
                may_guess = has_number and bool(has_unit or hints)
            else:
                may_guess = tool.group == "Analyses" and hints >= (0 if has_unit else _LEAST_HINTS)
            # It would take the guesses of the analysis that it stands in for.
            may_guess &= tool.name not in self._stand_ins
            if clause.is_negated:
                # Only "never schedule" and the like ask for anything.
                said = [each for each in said if any(word.stem == "negation" for word in each)]
                may_guess = False
            if (said or may_guess) and (match := self._match(tool, clause, said)):
                # With a time, "back at 06:00" only says when an outage ends.
                opposite = () if match.filling.span else self._phrases.get(tool.opposite, ())
                if not any(_is_said_in_one_breath(each, clause) for each in opposite):
                    found.append(match)
        is_any_said = any(m.is_said and not (m.filling.unread or m.filling.missing) for m in found)
        found = [
            m if m.is_said or not is_any_said else replace(m, score=m.score - _GUESS) for m in found
        ]
        return sorted(found, key=lambda match: -match.score)

    def _strength(self, phrase: list[Word]) -> float:
        gaps = (second.start - first.end for first, second in pairwise(phrase))
        if len(phrase) == 1 and phrase[0].stem not in FILLERS:
            return self._weights_alone[phrase[0].stem]
        return sum(map(self._weight, phrase)) + _SIDE_BY_SIDE * sum(0 < gap < 6 for gap in gaps)

    def _match(self, tool: Tool, clause: Clause, phrases: list[list[Word]]) -> Match | None:
        filling, described = Filling(tool, clause), self._described[tool.name]
        phrases = [each for each in phrases if filling.quoted.isdisjoint(each)]
        best = max(phrases, key=self._strength, default=[])
        telling = [word for word in clause.words if word.stem not in FILLERS]
        shares = {word: described[word.stem] for word in telling if word.stem in described}
        shares |= dict.fromkeys(filling.quoted, _QUOTED) | dict.fromkeys(filling.cues, _AS_A_CUE)
        shares |= {word: _IN_A_FURTHER_PHRASE for phrase in phrases for word in phrase}
        in_words = self._strength(best)
        in_words += sum(
            part * self._weight(word) for word, part in shares.items() if word not in best
        )
        from_units = sum(self._unit_weights.get(unit, 0) for unit in filling.units)
        in_words += _AS_A_UNIT * from_units
        # Without a phrase, an analysis needs telling words, and an edit a value with its name.
        is_sure = (filling.has_cued_number or from_units > _RARE_UNIT) and not filling.missing
        if not best and not (is_sure if tool.edits else in_words >= _LEAST_GUESS):
            return None
        explained = in_words + _VALUE_READ * filling.values_read
        # In "the Polar constellation", the noun only says what the name is.
        nouns = SHARED_NOUNS - {"antenna"} if filling.values_read else frozenset()
        left = [word for word in telling if word not in shares and word.stem not in nouns]
        score = explained - _ANOTHER_TOOLS_WORD * sum(
            self._weights.get(word.stem, 0) for word in left
        )
        score -= _WHAT_IF_UNREAD if any(word.stem in self._what_ifs for word in left) else 0
        score -= 0 if best else _GUESS
        score -= _ARGUMENT_MISSING * sum(f.control != "file" for f in filling.missing) ** 0.5
        if (tool.edits or filling.dictates) and clause.holds_a_question:
            score -= _EDIT_FOR_A_QUESTION
        if tool.group == "Analyses" and clause.is_statement:
            score -= _ANALYSIS_FOR_A_STATEMENT
        unexplained = sum(map(self._weight, left))
        # A request that names the scene's own things is for the console, however much it chats.
        if (best or tool.edits) and any(
            m.kind == "name" and not m.is_doubtful for m in clause.mentions
        ):
            unexplained = min(unexplained, _MOST_CHATTER)
        share = explained / (explained + unexplained)
        is_enough = score >= _LEAST_SCORE and share >= _LEAST_SHARE
        # A value with no place ranks it lower, and is then shown as a problem.
        unread = sum(
            _NAME_UNKNOWN if m.kind in ("unknown", "zone") else _VALUE_UNREAD
            for m in filling.unread
        )
        is_enough &= bool(best) or score - unread >= _LEAST_SCORE
        return Match(score - unread, filling, bool(best)) if is_enough else None


def _is_said_in_one_breath(phrase: str, clause: Clause) -> bool:
    """In "cancel the outage", but not in "drop Troll" or "it is down, the other is back"."""
    words = words_matching(phrase, clause.words)
    between = words and clause.rest[min(w.start for w in words) : max(w.end for w in words)]
    return bool(between) and not re.search("[,;:.?!]", str(between))


def _implied_words(clause: Clause) -> Iterator[Word]:
    """A value says what it is: "Troll" reads as "the gateway Troll". These have no length."""
    for mention in clause.mentions:
        nouns = list(mention.value) if mention.kind == "name" else []
        # A what-if goes by its gateway's name, which alone still means the gateway.
        nouns = [each for each in nouns if each != "what_if"] or nouns
        nouns += ["time"] if mention.kind in ("day", "time", "offset") else []
        nouns += ["percent"] if mention.unit == "%" else []
        yield from (
            Word(stem_of(each.replace("_", "")), mention.start, mention.start) for each in nouns
        )


@lru_cache(maxsize=4)
def ranker_for(names: tuple[str, ...]) -> Ranker:
    return Ranker(TOOLS[name] for name in names)


def _description(tool: Tool, with_examples: bool = True) -> list[str]:
    words = [tool.description, tool.group, *(tool.examples if with_examples else ())]
    for field in tool.fields:
        words += [
            field.label,
            *field.synonyms,
            *(w for each in field.choice_words.values() for w in each),
        ]
    return words


def _stems(texts: Iterable[str]) -> set[str]:
    return {stem for text in texts for stem in stems_of(text)}
