"""A request taken apart: its mentions, its other words, and what they may refer to."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, tzinfo
from functools import cached_property

from subpoint.core import zones
from subpoint.core.errors import InputError
from subpoint.language.mentions import Mention, Scanner, scan_numbers, scan_points, scan_titles
from subpoint.language.names import (
    NamedThing,
    NameIndex,
    scan_lettered_names,
    scan_names,
    scan_unknown_names,
)
from subpoint.language.places import scan_with_places
from subpoint.language.subjects import open_subjects
from subpoint.language.times import scan_times
from subpoint.language.words import FILLERS, NEGATION, Word, respelt, words_of
from subpoint.language.zones import may_name_a_place, scan_zone
from subpoint.library.artifact import Entry
from subpoint.library.models import MODELS
from subpoint.scene.lookup import providers
from subpoint.scene.scene import Scene
from subpoint.scene.view import Subject
from subpoint.tools.context import Context
from subpoint.tools.templates import templates

_BREAK = re.compile(
    r"[,;:?!]|\.(?= )| [-–—] "
    r"|(?<![\w-])(?:and|then|if|when|while|with|without|after|but|assuming|because|what|how)\b",
    re.IGNORECASE,
)
_QUESTION = re.compile(
    r"[^\w\0]*(?:(?:and|so|then) )?"
    r"(?:what(?:'?s)?(?! if| about)|which|when(?! \0+ (?:is|are|goes) (?:down|offline)\b)"
    r"|where|who|why|how(?! about)|is|are|does|do (?:we|i)|did|any)\b",
    re.IGNORECASE,
)
_STATEMENT = re.compile(
    r"[^\w\0]*(?:(?:\w+ ){0,2}\0+(?: \w+)? (?:is|are|has|have|needs?|costs?|can only|went)"
    r"|it(?:'s| is))\b",
    re.IGNORECASE,
)
_PLANS = ("plan_contacts", "outage_impact", "plan_imaging")
_ABOUT_TARGETS = re.compile(r"\b(targets?|revisit|how often|looks?)\b", re.IGNORECASE)
_ADDS = re.compile(r"\b(add|new|create|urgent\w*|change|weight)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Clause:
    """A whole request, or a stretch of one."""

    text: str
    """The text of the whole request, of which this clause runs from `start` to `end`."""
    rest: str
    """The text of the whole request, with its mentions blanked out."""
    start: int
    end: int
    mentions: Sequence[Mention]
    words: Sequence[Word]
    clock: datetime
    zone: tzinfo
    """The zone that the request names for its times, or else the operator's."""
    names_its_zone: bool
    scene: Scene
    pins: Sequence[Subject]
    """The pins that the request leaves room for or, for "it" and the like, the selection."""
    latest: dict[str, Entry]
    """The saved work that "the report" or "that" would mean, by kind."""
    columns: Mapping[str, str]
    """The titles of the latest result's main table, by name."""

    @cached_property
    def telling(self) -> list[Word]:
        """The words that are not fillers."""
        return [word for word in self.words if word.stem not in FILLERS]

    @cached_property
    def stems(self) -> set[str]:
        return {word.stem for word in self.words}

    def typed(self, word: Word) -> str:
        """Return a word as it was typed."""
        return self.text[word.start : word.end]

    def words_in(self, start: int, end: int) -> list[Word]:
        """Return the words that begin within a stretch of the text."""
        return [word for word in self.words if start <= word.start < end]

    def things(self, *kinds: str) -> list[NamedThing]:
        """Return what the clause names and does not leave out, each as the first kind that fits."""
        names = [m.value for m in self.mentions if m.kind == "name" and not m.excluded_by]
        fitting = ([name[kind] for kind in kinds if kind in name] for name in names)
        return [things[0] for things in fitting if things]

    @cached_property
    def is_question(self) -> bool:
        return bool(_QUESTION.match(self.rest, self.start, self.end))

    @cached_property
    def holds_a_question(self) -> bool:
        """Whether any part of the clause is a question, as in "Troll is down: what do we lose?"."""
        stops = re.compile("[,;:.?!–—]").finditer(self.rest, self.start, self.end)
        return self.is_question or any(_QUESTION.match(self.rest, s.end(), self.end) for s in stops)

    @property
    def is_statement(self) -> bool:
        """Whether the clause tells something and asks nothing, as "Troll has two dishes" does."""
        return bool(_STATEMENT.match(self.rest, self.start, self.end)) and not self.holds_a_question

    @cached_property
    def is_negated(self) -> bool:
        """Whether the clause says "not" of the request, and not only of an excluded name."""
        excepting = sum(mention.excluded_by.startswith(("not", "do")) for mention in self.mentions)
        return not self.is_question and sum(w.stem == NEGATION for w in self.words) > excepting

    def part(self, start: int, end: int) -> "Clause":
        mentions = [mention for mention in self.mentions if start <= mention.start < end]
        words = self.words_in(start, end)
        return replace(self, start=start, end=end, mentions=mentions, words=words)

    def breaks(self) -> list[int]:
        """Return the positions at which another clause may begin."""
        found = _BREAK.finditer(self.rest, self.start + 1, self.end - 1)
        return [match.start() for match in found]


async def read_request(context: Context, text: str, vocabulary: Collection[str]) -> Clause:
    """Take a request apart into its mentions, other words and subjects, as a single clause."""
    scene, library = context.scene, context.library
    saved = {kind: (await library.listing(kind)).entries for kind in MODELS if kind != "summary"}
    # Another tab's result is never what "that" means here.
    saved["result"] = await context.results.own_entries()
    latest: dict[str, Entry] = {kind: entries[0] for kind, entries in saved.items() if entries}
    if plan := next((entry for entry in saved["result"] if entry.topic in _PLANS), None):
        latest["plan"] = plan
    by_name = [entry for kind, entries in saved.items() if kind != "result" for entry in entries]
    columns = {}
    with suppress(InputError, KeyError):
        table = (await context.results.get(latest["result"].id)).table(None)
        columns = {column.name: column.title for column in table.columns}
    scanner = Scanner(text)
    things = NameIndex(
        [*_in_scene(scene, context.now_s), *_targets_in(scene, text), *_in_library(by_name)]
    )
    scan_titles(scanner)
    # A title that names something is that thing too, as in: load "Winter plan".
    for title in scanner.mentions:
        inner = Scanner(f" {title.value}")
        scan_names(inner, things, scene.system.fleet, (), in_part=False)
        if [mention.typed for mention in inner.mentions] == [title.value]:
            title.kind, title.typed, title.value = "name", title.value, inner.mentions[0].value
    if may_name_a_place(scanner.rest):
        await context.host.require(zones.PACKAGE)
    scan_lettered_names(scanner, scene.system.fleet)
    named_zone = scan_zone(scanner, context.workbench.zone)
    zone = named_zone or context.workbench.zone
    scan_times(scanner, context.clock, zone)
    scan_points(scanner)
    await scan_with_places(context.host, scanner, things, scene.system.fleet, vocabulary)
    scan_numbers(scanner)
    scan_unknown_names(scanner, vocabulary)
    words = [respelt(word, vocabulary) for word in words_of(scanner.rest) if word.stem != "s"]
    mentions = sorted(scanner.mentions, key=lambda mention: mention.start)
    subjects = open_subjects(
        scanner.rest, mentions, context.caller.pins, context.view.selection, scene
    )
    return Clause(
        text,
        scanner.rest,
        0,
        len(text),
        mentions,
        words,
        context.clock,
        zone,
        named_zone is not None,
        scene,
        subjects,
        latest,
        columns,
    )


def _in_scene(scene: Scene, now_s: float) -> Iterator[NamedThing]:
    """Yield what a request may name in a scene: gateways, providers, fleets and what-ifs."""
    labels, names = scene.gateway_labels, {gateway.id: gateway.name for gateway in scene.gateways}
    for gateway in scene.gateways:
        yield NamedThing("gateway", labels[gateway.id], gateway.name, gateway.provider)
        for kind in ("injected", "what_if") if gateway.injected else ():
            yield NamedThing(kind, gateway.id, gateway.name)
    yield from (NamedThing("provider", name, name) for name in providers(scene))
    for group in scene.constellations:
        kinds = ("constellation", "injected", "what_if") if group.injected else ("constellation",)
        yield from (NamedThing(kind, group.name, group.name) for kind in kinds)
    for mutation in (*scene.mutations, *scene.outages_during(now_s)):
        yield NamedThing("what_if", mutation.id, mutation.id)
        if name := names.get(getattr(mutation, "gateway", "")):
            yield NamedThing("what_if", mutation.id, name)


def _targets_in(scene: Scene, text: str) -> list[NamedThing]:
    """List the targets that a request about targets names. In any other, Oslo is the city."""
    if not (scene.targets and _ABOUT_TARGETS.search(text)) or _ADDS.search(text):
        return []
    said = f" {' '.join(re.findall(r'[^ ,.?!]+', text.casefold()))} "
    names = (name for name in scene.targets.name if f" {name.casefold()} " in said)
    return [NamedThing("target", name, name) for name in names]


def _in_library(entries: Sequence[Entry]) -> Iterator[NamedThing]:
    """Yield the saved work and workflow templates, under each kind that a request may name."""
    for entry in entries:
        is_called_by_name = entry.kind in ("scenario", "workflow")
        yield NamedThing(entry.kind, entry.name if is_called_by_name else entry.id, entry.name)
        yield NamedThing("artifact", entry.id, entry.name)
        if entry.kind == "scenario":
            yield NamedThing("side", entry.name, entry.name)
    yield from (NamedThing("workflow", workflow.name, workflow.name) for workflow in templates())
