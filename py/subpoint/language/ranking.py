"""Which tool a clause asks for: the one that explains most of its words and its values."""

import difflib
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import pairwise

from subpoint.core.units import is_duration
from subpoint.language import weights
from subpoint.language.accounting import (
    Account,
    account_for,
    asked_beside,
    stated_beside,
    told_of_it,
)
from subpoint.language.fillers import filled
from subpoint.language.filling import Filling
from subpoint.language.mood import is_imperative, mood_at
from subpoint.language.request import Clause
from subpoint.language.words import (
    FILLERS,
    NEGATION,
    SHARED_NOUNS,
    Word,
    respelt,
    stem_of,
    stems_of,
    words_matching,
    words_of,
)
from subpoint.tools.registry import TOOLS
from subpoint.tools.tool import Tool

Phrase = list[Word]


@dataclass(frozen=True)
class Match:
    score: float
    filling: Filling
    is_said: bool
    """Whether one of the tool's phrases was said. Otherwise it is guessed from single words."""
    account: Account


def _rarity(count: int) -> float:
    """Return the worth of something that this many tools have: an inverse document frequency."""
    return math.log(1 + 60 / count)


class Ranker:
    def __init__(self, tools: Iterable[Tool]) -> None:
        self._tools = list(tools)
        asked = [(tool.name, tool.for_users[0]) for tool in self._tools if tool.for_users]
        self._stand_ins = {other for name, other in asked if other != name}
        self._phrases = {
            tool.name: [*tool.synonyms, tool.caption, tool.name.replace("_", " ")]
            for tool in self._tools
        }
        self.declared = {name: _stems(phrases) for name, phrases in self._phrases.items()}
        """The stems of each tool's phrases."""
        uses = Counter(stem for stems in self.declared.values() for stem in stems)
        self._weights = {stem: _rarity(count) for stem, count in uses.items()}
        stemmed = [{*map(stems_of, phrases)} for phrases in self._phrases.values()]
        alone = Counter(stems[0] for phrases in stemmed for stems in phrases if len(stems) == 1)
        # "Pass" is in many tools' phrases, and by itself the phrase of one.
        self._weights_alone = {
            stem: (_rarity(count) + self._weights[stem]) / 2 for stem, count in alone.items()
        }
        titles = _stems(tool.caption for tool in self._tools if tool.group == "Analyses")
        self._analyses = titles & alone.keys()
        what_ifs = [tool for tool in self._tools if tool.group == "What-ifs" and tool.edits]
        self.what_ifs = _stems(
            phrase for tool in what_ifs for phrase in tool.synonyms if " " not in phrase
        )
        """The stems that name a what-if by themselves."""

    # What follows needs every tool's fields, which take a while to build. `nearest` does not.
    @cached_property
    def _described(self) -> dict[str, dict[str, float]]:
        """The share by which each word of a tool's declaration counts, for each tool."""
        return {
            tool.name: dict.fromkeys(
                _stems([*_description(tool), *tool.examples]), weights.IN_THE_DESCRIPTION
            )
            | dict.fromkeys(_stems(tool.synonyms), weights.IN_PART_OF_A_PHRASE)
            for tool in self._tools
        }

    @cached_property
    def _unit_weights(self) -> dict[str, float]:
        units = [{field.unit for field in tool.fields if field.unit} for tool in self._tools]
        counts = Counter(unit for of_a_tool in units for unit in of_a_tool)
        return {unit: _rarity(count) for unit, count in counts.items()}

    @cached_property
    def vocabulary(self) -> set[str]:
        """The stems that mean something to a tool, and so are no part of a name."""
        described = _stems(text for tool in self._tools for text in _description(tool))
        return {*FILLERS, *self._weights, *described}

    def _weight(self, word: Word) -> float:
        """Return what a word is worth, which is more the fewer tools have it."""
        if word.start == word.end:
            return weights.IMPLIED_NOUN
        if word.stem in FILLERS:
            return weights.FILLER
        return self._weights.get(word.stem, weights.UNKNOWN_WORD)

    def _strength(self, phrase: Phrase) -> float:
        """Return what a phrase is worth, which is more if its words stand side by side."""
        if len(phrase) == 1 and phrase[0].stem not in FILLERS:
            return self._weights_alone[phrase[0].stem]
        gaps = (second.start - first.end for first, second in pairwise(phrase))
        neighbours = sum(0 < gap < 6 for gap in gaps)
        return sum(map(self._weight, phrase)) + weights.SIDE_BY_SIDE * neighbours

    def said(self, tool: Tool, words: Sequence[Word]) -> list[Phrase]:
        """Return those of a tool's phrases that the words hold."""
        present = {word.stem for word in words}
        if present.isdisjoint(self.declared[tool.name]):
            return []
        texts = [text for text in self._phrases[tool.name] if present.issuperset(stems_of(text))]
        found = [words_matching(text, words) for text in texts]
        return [phrase for phrase in found if any(word.end > word.start for word in phrase)]

    def nearest(self, text: str, *, is_sure: bool) -> list[Tool]:
        """Return the tools by their words alone, best first. A sure one has a whole phrase said."""
        words = [respelt(word, self._weights) for word in words_of(text[:2000])]
        telling = {word.stem: word for word in words if word.stem not in FILLERS}
        scores = {}
        for tool in self._tools:
            best = max(self.said(tool, words), key=self._strength, default=[])
            shares = dict.fromkeys(stems_of(tool.description), weights.IN_THE_DESCRIPTION)
            shares |= dict.fromkeys(self.declared[tool.name], weights.IN_PART_OF_A_PHRASE)
            shares |= dict.fromkeys(stems_of(f"{tool.name} {tool.caption}"), 1.0)
            score = self._strength(best) + sum(
                shares.get(stem, 0) * self._weight(word) for stem, word in telling.items()
            )
            if score and (best or not is_sure):
                scores[tool.name] = score
        misspelt = difflib.get_close_matches(text[:40], self._phrases, 1, 0.85)
        names = dict.fromkeys([*misspelt, *sorted(scores, key=lambda name: -scores[name])])
        return [TOOLS[name] for name in names]

    def matches(self, clause: Clause) -> list[Match]:
        """Return the tools that could be meant, each with its arguments, best first."""
        words, found = [*clause.words, *_implied_words(clause)], []
        is_negated = clause.is_negated
        for tool in self._tools:
            said = self.said(tool, words)
            if is_negated and tool.reads:
                said = [phrase for phrase in said if any(word.stem == NEGATION for word in phrase)]
            if not said and (is_negated or not self._may_guess(tool, clause)):
                continue
            match = self._match(tool, clause, said)
            if match and not self._is_taken_back(match.filling):
                found.append(match)
        is_any_said = any(
            match.is_said and not (match.filling.unread or match.filling.missing) for match in found
        )
        if is_any_said:
            found = [
                match if match.is_said else replace(match, score=match.score - weights.GUESS)
                for match in found
            ]
        return sorted(found, key=lambda match: -match.score)

    def _may_guess(self, tool: Tool, clause: Clause) -> bool:
        """Return whether a tool is worth a try though none of its phrases was said."""
        # One that stands in for an analysis would take that one's guesses.
        if tool.name in self._stand_ins or not (tool.edits or tool.group == "Analyses"):
            return False
        described = self._described[tool.name]
        hints = sum(described.get(word.stem, 0) * self._weight(word) for word in clause.telling)
        numbers = [mention for mention in clause.mentions if mention.kind == "number"]
        has_unit = any(number.unit and not is_duration(number.unit) for number in numbers)
        return has_unit or (bool(numbers and hints) if tool.edits else hints >= weights.LEAST_HINTS)

    def _is_taken_back(self, filling: Filling) -> bool:
        """Return whether the clause has words for the tool that undoes this one."""
        # With a time, "back at 06:00" only says when an outage ends.
        opposite = () if filling.span else self._phrases.get(filling.tool.opposite, ())
        return any(_is_said_in_one_breath(phrase, filling.clause) for phrase in opposite)

    def _match(self, tool: Tool, clause: Clause, phrases: list[Phrase]) -> Match | None:
        """Score a tool as the reading of a clause, or return None if it explains too little."""
        filling, described = filled(tool, clause), self._described[tool.name]
        phrases = [phrase for phrase in phrases if filling.quoted.isdisjoint(phrase)]
        best = max(phrases, key=self._strength, default=[])
        naming = [word for phrase in phrases for word in phrase if word.end > word.start]
        if not (tool.reads or _is_asked_for(filling, best, naming)):
            return None
        shares = {word: described[word.stem] for word in clause.telling if word.stem in described}
        shares |= dict.fromkeys(filling.quoted, weights.QUOTED)
        shares |= dict.fromkeys(filling.cues, weights.AS_A_CUE)
        shares |= {word: weights.IN_A_FURTHER_PHRASE for phrase in phrases for word in phrase}
        from_units = sum(self._unit_weights.get(unit, 0) for unit in filling.units)
        in_words = self._strength(best) + weights.AS_A_UNIT * from_units
        in_words += sum(share * self._weight(w) for w, share in shares.items() if w not in best)
        # Without a phrase, an analysis needs telling words, and an edit a value with its name.
        has_value = filling.has_cued_number or from_units > weights.RARE_UNIT
        is_sure = has_value and not filling.missing
        if not best and not (is_sure if tool.edits else in_words >= weights.LEAST_GUESS):
            return None
        explained = in_words + weights.VALUE_READ * filling.values_read
        # In "the Polar constellation", the noun only says what the name is.
        nouns = SHARED_NOUNS - {"antenna"} if filling.values_read else frozenset()
        left = [word for word in clause.telling if word not in shares and word.stem not in nouns]
        score = explained - self._doubts(filling, left) - (0 if best else weights.GUESS)
        # A value with no place ranks it lower, and is then shown as a problem.
        unread = sum(
            weights.NAME_UNKNOWN if mention.kind in ("unknown", "zone") else weights.VALUE_UNREAD
            for mention in filling.unread
        )
        share = explained / (explained + self._unexplained(filling, left, is_said=bool(best)))
        is_enough = score - (0 if best else unread) >= weights.LEAST_SCORE
        if not is_enough or share < weights.LEAST_SHARE_EXPLAINED:
            return None
        used = {*naming, *filling.cues, *filling.quoted, *filling.value_words}
        lacks_times = tool.edits and not filling.span and any(f.ends for f in filling.fields)
        declared = self.declared[tool.name]
        account = account_for(clause, naming, used, declared, described, lacks_times=lacks_times)
        takes_another = any(field.name == "analysis" for field in tool.fields)
        beside = [] if takes_another else asked_beside(clause, used, self._analyses - declared)
        score -= weights.DEED_UNREAD * len(beside)
        if tool.group == "Analyses" and not can_suppose_an_outage(tool):
            beside += stated_beside(clause, naming, used)
            beside += [word for word in told_of_it(clause, self.what_ifs) if word not in used]
        account = account._replace(
            unused=[*dict.fromkeys([*account.unused, *beside])],
            passed_over=[word for word in account.passed_over if word not in beside],
        )
        score -= unread + weights.DEED_UNREAD * len(account.deeds)
        return Match(score, filling, bool(best), account)

    def _doubts(self, filling: Filling, left: Sequence[Word]) -> float:
        """Return the sum of what speaks against a reading, but for values without a place."""
        tool, clause = filling.tool, filling.clause
        missing = sum(field.control != "file" for field in filling.missing)
        return (
            weights.ANOTHER_TOOLS_WORD * sum(self._weights.get(word.stem, 0) for word in left)
            + weights.WHAT_IF_UNREAD * any(word.stem in self.what_ifs for word in left)
            + weights.ARGUMENT_MISSING * math.sqrt(missing)
            + weights.EDIT_FOR_A_QUESTION * (not tool.reads and clause.holds_a_question)
            + weights.ANALYSIS_FOR_A_STATEMENT * (tool.group == "Analyses" and clause.is_statement)
        )

    def _unexplained(self, filling: Filling, left: Sequence[Word], *, is_said: bool) -> float:
        """Return the worth of the words that a reading leaves over."""
        weight = sum(map(self._weight, left))
        names = [mention for mention in filling.clause.mentions if mention.kind == "name"]
        # A request that names the scene's own things is for the console, however much it chats.
        if (is_said or filling.tool.edits) and not all(name.is_doubtful for name in names):
            return min(weight, weights.MOST_CHATTER)
        return weight


def can_suppose_an_outage(tool: Tool) -> bool:
    """Return whether a tool takes an outage as an argument, and leaves the scene as it is."""
    return tool.reads and any("down" in field.synonyms for field in tool.fields)


def _is_asked_for(filling: Filling, best: Phrase, naming: Sequence[Word]) -> bool:
    """Return whether a change is wanted. A denial, a question or the past wants none."""
    tool, clause = filling.tool, filling.clause
    if not filling.values_read and clause.telling and all(word.stem in FILLERS for word in best):
        return False
    own = [*naming, *filling.quoted, *(cue for cue in filling.cues if cue.stem == NEGATION)]
    places = [word.start for word in best if word.end > word.start]
    at = max(places or [word.start for word in filling.cues] or [clause.end - 1])
    mood = mood_at(clause, at, own)
    if tool.group == "View" and not any(field.kind == "time" for field in tool.fields):
        # Looking changes nothing, so "where is Oslo?" may turn the globe.
        return mood != "denial"
    if mood == "supposition":
        return tool.group == "What-ifs" or "baseline" in tool.arguments.model_fields
    span = filling.span
    is_over = span and span.end and span.end <= clause.clock and not is_imperative(clause, at)
    return mood == "order" and not is_over


def _is_said_in_one_breath(phrase: str, clause: Clause) -> bool:
    """Return whether a phrase is said with no comma or full stop between its words."""
    words = words_matching(phrase, clause.words)
    between = words and clause.rest[min(w.start for w in words) : max(w.end for w in words)]
    return bool(between) and not re.search("[,;:.?!]", str(between))


def _implied_words(clause: Clause) -> Iterator[Word]:
    """Yield a noun of no length for each value: "Troll" reads as "the gateway Troll"."""
    for mention in clause.mentions:
        nouns = list(mention.value) if mention.kind == "name" else []
        # A what-if goes by its gateway's name, which alone still means the gateway.
        nouns = [noun for noun in nouns if noun != "what_if"] or nouns
        nouns += ["time"] if mention.kind in ("day", "time", "offset") else []
        nouns += ["percent"] if mention.unit == "%" else []
        for noun in nouns:
            yield Word(stem_of(noun.replace("_", "")), mention.start, mention.start)


@lru_cache(maxsize=4)
def _ranker(names: tuple[str, ...]) -> Ranker:
    return Ranker(TOOLS[name] for name in names)


def ranker_for(tools: Iterable[Tool]) -> Ranker:
    """Return the ranker of these tools, which is built once."""
    return _ranker(tuple(tool.name for tool in tools))


def nearest_tools(text: str, tools: Iterable[Tool], most: int, is_sure: bool = False) -> list[Tool]:
    """Return the tools whose words are nearest to a text, for menus, help and a model's search."""
    return ranker_for(tools).nearest(text, is_sure=is_sure)[:most]


def _description(tool: Tool) -> list[str]:
    """List every text of a tool's declaration, but for its synonyms and examples."""
    texts = [tool.description, tool.group]
    for field in [field for field in tool.fields if field.name != "fact"]:
        texts += [field.label, *field.synonyms, *field.named_values]
        texts += [phrase for phrases in field.choice_words.values() for phrase in phrases]
    return texts


def _stems(texts: Iterable[str]) -> set[str]:
    return {stem for text in texts for stem in stems_of(text)}
