"""Fills the start, the end and the length of a window, from a clause's times and durations."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta

from subpoint.core.errors import InputError
from subpoint.core.times import iso, parse_time
from subpoint.core.units import converted, is_duration
from subpoint.language.filling import Filling
from subpoint.language.mentions import Mention
from subpoint.language.spans import Span, span_of
from subpoint.tools.schema import Field

_HOUR = timedelta(hours=1)
_MOST_HOURS = 1e5
# "Longer than 10 minutes" is no window.
_COMPARED = re.compile(r"\b(?:than|least|most|under|every|each|(?:ones|those) over) $", re.I)
_LOOKS_BACK = re.compile(r"\b(?:last|past|previous) $", re.IGNORECASE)
_BACKWARDS = ("back", "backwards", "rewind", "earlier")


def fill_times(filling: Filling) -> None:
    """Read all that the clause says of time as one span, and give it to the tool's fields."""
    moments, lengths = filling.unplaced("day", "time", "offset"), _lengths(filling)
    fields = _time_fields(filling)
    if filling.clause.names_its_zone and any(f.name == "time_zone" for f in filling.fields):
        filling.arguments["time_zone"] = str(filling.clause.zone)
    has_hours = any(field.name == "hours" for field in filling.open("number"))
    if not (moments or lengths) or not (fields or has_hours):
        return
    if span := _span(filling, fields, moments, lengths):
        filling.span = _put_span(filling, span, fields, has_hours)
        said = sorted([*moments, *lengths], key=lambda mention: mention.start)
        typed = filling.clause.text[said[0].start : said[-1].end]
        filling.remarks.append(f"{typed}: {filling.span.in_words(filling.clause.zone)}")
        filling.use(*said)


def _lengths(filling: Filling) -> list[Mention]:
    """Return the unplaced numbers that are lengths of time, and not bounds or steps."""
    return [
        number
        for number in filling.unplaced("number")
        if is_duration(number.unit)
        and len(number.value) == 1
        and not _COMPARED.search(filling.clause.text, 0, number.start)
        and not (number.is_change and filling.tool.group == "Analyses")
    ]


def _time_fields(filling: Filling) -> list[Field]:
    """Return the open times that mean something here. One in a fold must be named."""
    given = {"", *filling.arguments, *filling.earlier}
    return [
        field
        for field in filling.open("time")
        if field.needs in given and (not field.section or filling.said([field.label]))
    ]


def _origin(filling: Filling, fields: Sequence[Field], moments: Sequence[Mention]) -> datetime:
    """Return the time that lengths and times of day count from: a follow-up keeps its day."""
    clock = filling.clause.clock
    earlier = filling.earlier.get(fields[0].name) if fields else None
    if earlier and all(moment.kind == "time" for moment in moments):
        with suppress(InputError):
            return parse_time(str(earlier), clock)
    return clock


def _span(
    filling: Filling, fields: Sequence[Field], moments: list[Mention], lengths: list[Mention]
) -> Span | None:
    """Return what the times and lengths come to, or None if they make no one span."""
    text, origin = filling.clause.text, _origin(filling, fields, moments)
    is_analysis = filling.tool.group == "Analyses"
    if is_analysis and not lengths and [m.typed[:3].lower() for m in moments] == ["in "]:
        # Of an analysis, "in 12 hours" is its window, and not its start.
        return Span(origin, moments[0].value) if moments[0].kind == "offset" else None
    hours = sum(converted(length.value[0], length.unit, "hours") or 0 for length in lengths)
    span = span_of(text, moments, origin, filling.clause.zone) if moments else Span(origin, None)
    if span is None or not 0 <= hours < _MOST_HOURS:
        return None
    start = span.start or origin
    if not hours:
        return Span(start, span.end)
    if not moments and len(fields) == 1 and fields[0].required:
        # A tool with one time is moved by the length, as in "go back 30 minutes".
        return Span(origin + hours * (-_HOUR if filling.said(_BACKWARDS) else _HOUR), None)
    if not moments and (back := _LOOKS_BACK.search(text, 0, lengths[0].start)):
        filling.cues.update(filling.said([back[0]]))
        return Span(filling.clause.clock - hours * _HOUR, filling.clause.clock)
    return Span(start, start + hours * _HOUR)


def _put_span(filling: Filling, span: Span, fields: Sequence[Field], has_hours: bool) -> Span:
    """Set the fields, and return as much of the span as the tool takes."""
    clock = filling.clause.clock
    start, is_paired = span.start or clock, len(fields) > 1 and fields[1].ends == fields[0].name
    if fields:
        is_needed = is_paired or fields[0].required or fields[0].name in filling.earlier
        if start != clock or is_needed:
            filling.arguments[fields[0].name] = iso(start)
    if span.end and is_paired:
        filling.arguments[fields[1].name] = iso(span.end)
    elif span.end and has_hours:
        filling.arguments["hours"] = round((span.end - start) / _HOUR, 4)
    return Span(start, span.end if is_paired or has_hours else None)
