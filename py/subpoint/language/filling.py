"""Puts a clause's mentions into one tool's arguments, as its fields are declared."""

import re
from collections.abc import Iterable, Sequence
from datetime import timedelta
from itertools import pairwise
from typing import Any

from subpoint.core.times import iso
from subpoint.core.units import converted, is_duration
from subpoint.core.wording import listed
from subpoint.language.mentions import Mention
from subpoint.language.request import Clause
from subpoint.language.subjects import points_at_something
from subpoint.language.times import Span, span_of
from subpoint.language.words import FILLERS, Word, stems_of
from subpoint.scene.lookup import find_gateways
from subpoint.tools.pins import pins_for
from subpoint.tools.schema import Field
from subpoint.tools.templates import field_of, templates
from subpoint.tools.tool import Tool

_NEAR_CHARACTERS = 22
_COMPARED = re.compile(r"\b(?:than|least|under|every|each) $", re.IGNORECASE)
_COUNTED = re.compile(r"(?<=\d)(?: random| more)? (?:sats?|satellites?|spacecraft)\b", re.I)
_BACKWARDS = set(stems_of("back backwards rewind earlier"))


def words_matching(phrase: str, words: Sequence[Word]) -> list[Word]:
    """The words that make up the phrase, as close together as they come. None unless all do."""
    stems = stems_of(phrase)
    if not stems or all(word.stem != stems[0] for word in words):
        return []
    places = [[word for word in words if word.stem == stem] for stem in stems]
    if not all(places):
        return []
    groups = [
        [first, *(min(each, key=lambda word: abs(word.start - first.start)) for each in places[1:])]
        for first in places[0]
    ]
    closest = min(groups, key=lambda group: max(w.end for w in group) - min(w.start for w in group))
    # "My report" is not said by "the report to my boss".
    is_in_order = all(a.start <= b.start for a, b in pairwise(closest) if a.stem in FILLERS)
    return closest if is_in_order else []


class Filling:
    def __init__(self, tool: Tool, clause: Clause) -> None:
        self.tool, self.clause = tool, clause
        self.arguments: dict[str, Any] = {}
        self.shown: dict[str, str] = {}
        """A value as the operator knows it, where the argument holds an id."""
        self.remarks: list[str] = []
        self.unread = list(clause.mentions)
        self.cues: set[Word] = set()
        """The words that chose a field or a value."""
        self.quoted: set[Word] = set()
        """The words that became a free text."""
        self.has_cued_number = False
        self.units: set[str] = set()
        """Of the fields that took a number with a unit."""
        self.parameters: dict[str, Any] = {}
        self.span: Span | None = None
        self.further_subjects: list[tuple[str, str]] = []
        """Fields and values for which the same call is made again."""
        self.fields = [*tool.fields, *_workflow_fields(tool, clause)]
        # A name to save under stands as typed: a near match would replace another scenario.
        for field in self._open("text"):
            if field.names == "scenario" and field.synonyms:
                self._fill_text(field)
        self._fill_region()
        self._fill_names()
        self._fill_points()
        self._fill_places()
        self._fill_numbers()
        self._fill_choices()
        self._fill_texts()
        self._fill_columns()
        self._fill_from_context()
        self._fill_times()
        if own := [f.name for f in self.fields[len(tool.fields) :] if f.name in self.arguments]:
            self.shown["parameters"] = ", ".join(str(self.arguments[name]) for name in own)
            self.parameters = {name: self.arguments.pop(name) for name in own}
            self.arguments["parameters"] = self.parameters
        self.values_read = sum(each not in self.unread for each in clause.mentions)
        self.unread = [
            m for m in self.unread if not m.is_doubtful or (m.kind == "zone" and self.span)
        ]

    @property
    def missing(self) -> list[Field]:
        def is_needed(field: Field) -> bool:
            is_the_file = field.control == "file" and not field.otherwise and not self.arguments
            return field.required or is_the_file

        given = self.arguments | self.parameters
        return [field for field in self.fields if field.name not in given and is_needed(field)]

    @property
    def dictates(self) -> bool:
        """Whether the clause's own words would be written down."""
        return any(f.control == "lines" and f.name in self.arguments for f in self.fields)

    def _open(self, *kinds: str) -> list[Field]:
        return [f for f in self.fields if f.kind in kinds and f.name not in self.arguments]

    def _unread(self, *kinds: str) -> list[Mention]:
        return [each for each in self.unread if each.kind in kinds]

    def _use(self, *mentions: Mention) -> None:
        self.unread = [each for each in self.unread if each not in mentions]
        self.remarks += [each.remark for each in mentions if each.remark]

    def _put(self, field: Field, value: str, shown: str = "") -> None:
        is_list = field.kind == "list"
        self.arguments[field.name] = (
            [*self.arguments.get(field.name, []), value] if is_list else value
        )
        self.shown[field.name] = ", ".join(
            filter(None, (self.shown.get(field.name), shown or value))
        )

    def _said(self, phrases: Iterable[str]) -> list[Word]:
        return [word for phrase in phrases for word in words_matching(phrase, self.clause.words)]

    def _fill_names(self) -> None:
        # A place to study comes before a gateway, which there only narrows the network.
        fields = sorted(
            self.fields,
            key=lambda f: (
                not f.required,
                # In "if Troll fails", the word says that Troll is the one gateway asked for.
                not (f.names == "gateway" and f.kind != "list" and self._said(f.synonyms)),
                f.names != "place" or f.kind != "list" or bool(f.section),
            ),
        )
        self._fill_all_gateways_but()
        for mention in [each for each in self._unread("name") if not each.is_excluded]:
            takers = [
                (f, mention.value[k]) for f in fields for k in _kinds_for(f) if k in mention.value
            ]
            if any(f.names == "gateway" and f.kind != "list" for f in fields):
                # "KSAT is down" asks about one subject, and must not narrow the network instead.
                takers = [(f, t) for f, t in takers if t.kind != "provider" or f.kind != "list"]
            for field, thing in takers:
                if (
                    not self._has_one(field, takers)
                    if field.kind == "list"
                    else field.name not in self.arguments
                ):
                    self._put(field, thing.value, thing.name)
                    self.cues.update(self._said(field.synonyms))
                    self._use(mention)
                    break
            else:
                for field, thing in takers[:1]:
                    if (
                        field.required
                        and self.tool.edits
                        and self.arguments[field.name] != thing.value
                    ):
                        self.further_subjects.append((field.name, thing.value))
                        self._use(mention)

    def _fill_all_gateways_but(self) -> None:
        scene, kinds = self.clause.scene, {"gateway", "provider"}
        left_out = [m for m in self._unread("name") if m.is_excluded and kinds & m.value.keys()]
        names = {(m.value.get("gateway") or m.value["provider"]).value for m in left_out}
        for field in [f for f in self._open("list") if f.names == "gateway" and left_out][:1]:
            kept = scene.working_gateway_ids - {g.id for g in find_gateways(scene, sorted(names))}
            if others := [label for key, label in scene.gateway_labels.items() if key in kept]:
                self.arguments[field.name] = others
                self.shown[field.name] = f"all but {listed(sorted(names))}"
                self._use(*left_out)

    def _has_one(self, field: Field, takers: Sequence[tuple[Field, Any]]) -> bool:
        """Whether a single subject of that kind is given, which the list would only restrict."""
        return any(
            f.kind != "list" and f.names == field.names and f.name in self.arguments
            for f, _ in takers
        )

    def _fill_points(self) -> None:
        for mention in self._unread("point"):
            lat_deg, lon_deg = mention.value
            places = [f for f in self.fields if f.names == "place"]
            if {"lat_deg", "lon_deg"} <= {f.name for f in self._open("number")}:
                self.arguments |= {"lat_deg": lat_deg, "lon_deg": lon_deg}
                self._use(mention)
            elif places:
                before = [
                    each for each in self._unread("unknown") if 0 < mention.start - each.end < 6
                ]
                name = before[0].typed if before else "Point"
                self._put(places[0], f"{name} {lat_deg:g} {lon_deg:g}")
                self._use(mention, *before)

    def _fill_region(self) -> None:
        for field in [each for each in self.fields if each.names == "region"]:
            for mention in self._unread("unknown", "name"):
                if mention.place and mention.place.country and not mention.is_excluded:
                    self.unread.remove(mention)
                    self._add_line(field, mention.place.country, mention.place.reading)

    def _fill_places(self) -> None:
        # In "rename Troll to Oslo", Oslo is only a name.
        if any(self._said(f.synonyms) for f in self._open("text") if not (f.names or f.stand_in)):
            return
        for mention in self._unread("unknown"):
            place = mention.place
            if not place or mention.is_excluded or "lat_deg" in self.arguments:
                continue
            for field in self.fields:
                value = place.city or (place.country if field.names == "city" else "")
                if value and field.names == "sites":
                    self._add_line(field, value, place.reading)
                elif value and field.names in ("place", "city"):
                    if field.kind != "list" and field.name in self.arguments:
                        continue
                    self._put(field, value)
                    self.remarks += filter(None, [place.reading])
                    self._name_after(mention)
                else:
                    continue
                self._use(mention)
                break

    def _add_line(self, field: Field, line: str, reading: str) -> None:
        self.arguments[field.name] = "; ".join(filter(None, (self.arguments.get(field.name), line)))
        self.remarks += filter(None, [reading])

    def _name_after(self, mention: Mention) -> None:
        """What is made at a place takes its name, unless it was given one."""
        if all(each is mention for each in self._unread("title", "unknown")):
            for field in [f for f in self._open("text") if f.stand_in]:
                self.arguments[field.name] = mention.typed.partition(",")[0]

    def _fill_numbers(self) -> None:
        """The best pair of a number and a field first: by the words beside it, then by its unit."""
        fields = [f for f in self.fields if f.is_numeric and f.name != "hours"]
        fields = [f for f in fields if f.control != "none"]
        pairs = []
        for mention in self._unread("time"):
            for field in [
                f for f in fields if f.unit == "hours" and self._nearest_cue(f, mention)[1]
            ][:1]:
                self.arguments[field.name] = mention.value / timedelta(hours=1)
                self._use(mention)
        for mention in self._unread("number"):
            for order, field in enumerate(fields):
                values = [_in_unit(each, mention.unit, field.unit) for each in mention.value]
                if None in values or (len(values) > 1 and field.kind != "list"):
                    continue
                if field.unit == "%" and _COUNTED.match(self.clause.text, mention.end):
                    continue
                distance, cue = self._nearest_cue(field, mention)
                is_told_by_unit = mention.unit and not is_duration(mention.unit)
                is_left_over = field.required and not (mention.unit or mention.is_doubtful)
                if (mention.label not in field.label.lower()) or (
                    mention.is_ordinal
                    and (field.negated_by or field.unit or field.name.endswith("s"))
                ):
                    continue
                if cue or mention.label or is_told_by_unit or is_left_over:
                    pairs.append((distance - 4 * len(cue), order, mention, field, values, cue))
        for _, _, mention, field, values, cue in sorted(pairs, key=lambda pair: pair[:2]):
            if mention in self.unread and field.name not in self.arguments:
                self._put_number(
                    field, [int(v) if v == int(v) else v for v in values if v is not None]
                )
                self.cues.update(cue)
                self.has_cued_number |= bool(cue)
                self.units.add(field.unit if mention.unit else "")
                self._use(mention)

    def _put_number(self, field: Field, values: list[float]) -> None:
        if negating := self._said(field.negated_by):
            values = [100 - each if field.unit == "%" else -each for each in values]
            self.cues.update(negating)
        self.arguments[field.name] = values if field.kind == "list" else values[0]

    def _nearest_cue(self, field: Field, mention: Mention) -> tuple[float, list[Word]]:
        def distance(word: Word) -> float:
            between = self.clause.rest[min(word.end, mention.end) : max(word.start, mention.start)]
            # Another value or a comma between them parts the two.
            return len(between) + (_NEAR_CHARACTERS if re.search(r"[,;\0]| and ", between) else 0)

        stems = {stem for each in (*field.synonyms, field.label) for stem in stems_of(each)}
        near = [
            w for w in self.clause.words if w.stem in stems and distance(w) <= 2 * _NEAR_CHARACTERS
        ]
        cues = [
            words_matching(each, sorted(near, key=distance))
            for each in (*field.synonyms, field.label)
        ]
        found = [(min(map(distance, cue)), cue) for cue in cues if cue]
        found = [pair for pair in found if pair[0] <= (2 if mention.unit else 1) * _NEAR_CHARACTERS]
        return min(found, key=lambda pair: pair[0] - 4 * len(pair[1]), default=(100, []))

    def _fill_choices(self) -> None:
        for field in self._open("choice", "flag"):
            options = dict(field.choice_words)
            if field.kind == "flag":
                options = {
                    v: tuple(w for w in o if w not in ("Yes", "No")) for v, o in options.items()
                }
                options["true"] += field.synonyms
            said = {
                value: self._said_as_choice(field, phrases) for value, phrases in options.items()
            }
            # Of choices with as many words said, one said by its caption wins.
            captions = {v: o[:1] if field.kind == "choice" else () for v, o in options.items()}
            value = max(said, key=lambda each: len(said[each]) + bool(self._said(captions[each])))
            if said[value] and (field.names != "analysis" or value != field.default):
                self.arguments[field.name] = value == "true" if field.kind == "flag" else value
                self.cues.update(said[value] if field.names != "analysis" else ())

    def _said_as_choice(self, field: Field, phrases: Iterable[str]) -> list[Word]:
        """A flag's words count in order: "keep the gateways" is not "the gateways, but keep"."""
        found = [words_matching(each, self.clause.words) for each in phrases]
        needs_order = field.kind == "flag" and not field.synonyms
        in_order = [words for words in found if all(a.start < b.start for a, b in pairwise(words))]
        return [word for words in (in_order if needs_order else found) for word in words]

    def _fill_columns(self) -> None:
        if not any(field.names == "column" for field in self.fields):
            return
        said = {name: self._said([title]) for name, title in self.clause.columns.items()}
        names = sorted(
            filter(said.get, said), key=lambda name: (-len(said[name]), said[name][0].start)
        )
        for field in [each for each in self.fields if each.names == "column"]:
            if name := next((n for n in names if self.cues.isdisjoint(said[n])), None):
                self._put(field, name, self.clause.columns[name])
                self.cues.update(said[name])

    def _fill_texts(self) -> None:
        for field in self._open("text", "list"):
            is_free = field.names in (None, "scenario") and field.control != "file"
            if is_free and field.kind == "text":
                self._fill_text(field)
            elif (
                field.names and "all" in field.suggestions and self._said(["all", "every", "each"])
            ):
                self._put(field, "all")

    def _fill_text(self, field: Field) -> None:
        clause = self.clause
        titles = self._unread("title")
        if titles and field.synonyms:
            self.arguments[field.name] = titles[0].value
            self._use(titles[0])
            return
        for cue in filter(None, (words_matching(each, clause.words) for each in field.synonyms)):
            after = max(word.end for word in cue)
            before = {word.stem for word in clause.words if word.end < cue[0].start}
            # In "read my notes on Troll", the cue is another verb's object.
            if field.control == "lines" and before - FILLERS - set(
                stems_of(" ".join(self.tool.synonyms))
            ):
                continue
            if text := clause.text[after : clause.end].strip(" .,:;?!"):
                inside = [each for each in clause.mentions if each.start >= after]
                # What another field has taken is no part of a new name.
                if field.control == "lines" or all(m in self.unread and not m.unit for m in inside):
                    self.arguments[field.name] = text
                    self.cues.update(cue)
                    self.quoted.update(word for word in clause.words if word.start >= after)
                    self.unread = [each for each in self.unread if each not in inside]
                    return
        for suggestion in field.suggestions:
            if re.search(
                rf"\b{re.escape(suggestion.partition('-')[0])}\b", clause.text, re.IGNORECASE
            ):
                self.arguments[field.name] = suggestion
                self.unread = [
                    each for each in self.unread if each.typed.lower() not in suggestion.lower()
                ]
                return
        names = [each for each in self._unread("unknown", "name") if not each.is_doubtful]
        is_a_name = field.required and field.synonyms and field.control != "lines"
        for mention in names[:1] if is_a_name else ():
            self.arguments[field.name] = mention.typed
            self._use(mention)

    def _fill_from_context(self) -> None:
        """Pins, the latest saved work, and stand-ins for what is required and was not said."""
        clause, scene = self.clause, self.clause.scene
        # A pin never makes a change by itself: the request must point at it, as in "take it down".
        subjects = clause.pins if not self.tool.edits or points_at_something(clause.rest) else ()
        said = dict(self.arguments)
        if self._unread("day", "time", "offset", "number") or points_at_something(clause.rest):
            # The times are read after the pins, since some need a subject.
            said |= {f.name: None for f in self.fields if f.needs and f.kind == "time"}
        for field in [f for f in self.fields if f.name not in self.arguments]:
            pins = pins_for(self.tool, field, subjects, said, scene)
            for pin in pins if field.kind == "list" else pins[:1]:
                name = pin.name_in(scene) or ""
                self._put(field, pin.id if pin.kind == "satellite" else name, name)
                self.remarks.append(f"pinned or selected: {name}")
                self.cues.update(self._said(field.synonyms))
            kinds: list[str] = [field.names or ""]
            if field.names == "artifact":
                kinds = [kind for kind in clause.latest if self._said([kind])]
            is_wanted = field.required or field.kind == "list" or self._said(kinds)
            if (
                is_wanted
                and kinds
                and kinds[0] not in ("scenario", "workflow")
                and kinds[0] in clause.latest
            ):
                entry = clause.latest[kinds[0]]
                self._put(field, entry.id, entry.name)
                self.cues.update(self._said(kinds))
                self.remarks.append(f"the latest {kinds[0]}: {entry.name}")
            elif field.stand_in is not None and field.name not in self.arguments:
                if field.is_numeric:
                    self._put_number(field, [field.stand_in])
                else:
                    self.arguments[field.name] = field.stand_in
                self.remarks.append(
                    f"no {field.label.lower()} was given: {self.arguments[field.name]}"
                )

    def _fill_times(self) -> None:
        clause = self.clause
        moments = self._unread("day", "time", "offset")
        lengths = [
            each for each in self._unread("number") if is_duration(each.unit) and not each.value[1:]
        ]
        # "Longer than 10 minutes" is no window.
        lengths = [each for each in lengths if not _COMPARED.search(clause.text[: each.start])]
        if self.tool.group == "Analyses" and not lengths and len(moments) == 1:
            # Of an analysis, "in 12 hours" is its window, and not its start.
            lengths = [each for each in moments if each.typed.lower().startswith("in ")]
        if lengths == moments != []:
            moments, hours = [], (lengths[0].value - clause.clock) / timedelta(hours=1)
        else:
            hours = sum(converted(each.value[0], each.unit, "hours") or 0 for each in lengths)
        span = span_of(clause.text, moments, clause.clock) if moments else Span(None, None)
        fields = [f for f in self._open("time") if not f.needs or f.needs in self.arguments]
        fields = [f for f in fields if not f.section or self._said([f.label])]
        has_hours = any(f.name == "hours" for f in self._open("number"))
        if (
            span is None
            or not (moments or lengths)
            or not 0 <= hours < 1e5
            or not (fields or has_hours)
        ):
            return
        if hours and len(fields) == 1 and fields[0].required and not moments:
            is_back = any(word.stem in _BACKWARDS for word in clause.words)
            span = Span(clause.clock + timedelta(hours=-hours if is_back else hours), None)
        elif hours:
            span = Span(span.start, (span.start or clause.clock) + timedelta(hours=hours))
        start, end = span.start or clause.clock, span.end
        is_paired = len(fields) > 1 and fields[1].ends == fields[0].name
        if fields and (start != clause.clock or is_paired or fields[0].required):
            self.arguments[fields[0].name] = iso(start)
        if end and is_paired:
            self.arguments[fields[1].name] = iso(end)
        elif end and has_hours:
            self.arguments["hours"] = round((end - start) / timedelta(hours=1), 4)
        self.span = Span(start, end if is_paired or has_hours else None)
        said = [each for each in clause.mentions if each in (*moments, *lengths)]
        self.remarks.append(f"{clause.text[said[0].start : said[-1].end]}: {self.span.in_words()}")
        self._use(*said)


def _workflow_fields(tool: Tool, clause: Clause) -> list[Field]:
    """The parameters of the template that is named, if this tool takes some."""
    named = {
        m.value["workflow"].value
        for m in clause.mentions
        if m.kind == "name" and "workflow" in m.value
    }
    takes_them = {"workflow", "parameters"} <= {field.name for field in tool.fields}
    found = [each for each in templates() if takes_them and each.name in named][:1]
    return [field_of(parameter, each) for each in found for parameter in each.parameters]


def _kinds_for(field: Field) -> list[str]:
    if field.names == "satellite" and field.kind == "list":
        return ["constellation", "satellite"]
    if field.names == "gateway" and field.kind == "list":
        return ["gateway", "provider"]
    if field.names == "result" and field.kind == "list":
        return ["chart"]
    return ["gateway" if field.names == "place" else field.names or ""]


def _in_unit(value: float, unit: str, wanted: str) -> float | None:
    return converted(value, unit, wanted) if unit else value
