"""The span that a request's days, times of day and offsets come to."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta, tzinfo
from typing import NamedTuple

from subpoint.core.times import readable
from subpoint.core.zones import UnclearTimeError, settled
from subpoint.language.mentions import Kind, Mention

DAY = timedelta(days=1)
_INSTANT = timedelta(microseconds=1)
_LINK = re.compile(r"[-–]|\b(?:to|and|until|till|through|thru|before)\b", re.IGNORECASE)
UNTIL = re.compile(
    r"\b(?:until|till|through|before|by|back(?: up| online)?(?: at| by| on)?) (?:the )?$",
    re.IGNORECASE,
)
_FROM = re.compile(r"\b(?:from|starting|after|since|as of)(?: on| at)? $", re.IGNORECASE)
SINCE = re.compile(r"\bsince $", re.IGNORECASE)
_BETWEEN = re.compile(r"\bbetween (?:the )?$", re.IGNORECASE)
# With no leading zero, "am", "pm" or zone, an hour up to 12 may be one of a 12-hour clock.
EITHER_HALF = re.compile(r"(?:[1-9]|1[0-2])(?::\d\d)?")


class Span(NamedTuple):
    start: datetime | None
    end: datetime | None

    def in_words(self, zone: tzinfo) -> str:
        """Spell the span in a time zone, giving the date only once if it is under a day."""
        since, until = readable(self.start or 0.0, zone), readable(self.end or 0.0, zone)
        if not (self.start and self.end):
            return f"until {until}" if self.end else since
        since = since.removesuffix(until[until.rindex(" ") :])
        if self.end - self.start < DAY:
            return f"{since[11:]} to {until[11:]}, from {since[:10]}"
        return f"{since} to {until}"


def span_of(text: str, mentions: Sequence[Mention], clock: datetime, zone: tzinfo) -> Span | None:
    """Return in UTC the span that days, times of day and offsets come to, if they make one.

    A time that the clocks skip or double makes none, and neither do hours that need am or pm.
    Their mentions get the question as a remark.
    """
    span = _local_span(text, mentions, clock.astimezone(zone))
    times = [mention for mention in mentions if mention.kind == "time"]
    if len(mentions) - len(times) < 2 and _crosses_noon_or_midnight(times):
        question = f"{times[0].typed} to {times[1].typed} could be by day or night. Add am or pm."
    else:
        try:
            return span and Span(*(edge and in_utc(edge, bool(times), clock) for edge in span))
        except UnclearTimeError as unclear:
            question = str(unclear)
    for mention in mentions:
        mention.remark = question
    return None


def _crosses_noon_or_midnight(times: Sequence[Mention]) -> bool:
    """Tell whether two times run backwards on a 12-hour clock, as "9:00-5:00" does."""
    is_bare = len(times) == 2 and all(EITHER_HALF.fullmatch(time.typed) for time in times)
    return is_bare and bool(times[1].value < times[0].value < timedelta(hours=13))


def in_utc(local: datetime, is_said: bool, clock: datetime) -> datetime:
    """Convert a local time. One that nobody said, such as the start of a day, is never unclear."""
    return settled(local) if is_said and local.astimezone(UTC) != clock else local.astimezone(UTC)


def _local_span(text: str, mentions: Sequence[Mention], clock: datetime) -> Span | None:
    """Return the mentions' span in the clock's zone, or None if they make no single span."""
    sides: list[list[Mention]] = [[]]
    for before, mention in zip([None, *mentions], mentions, strict=False):
        between = text[before.end if before else 0 : mention.start]
        between = re.sub(r"(?i)(?:utc|gmt) ?-\d\S*", "", between)
        if len(sides) < 2 and (_LINK if before else UNTIL).search(between):
            sides.append([])
        sides[-1].append(mention)
    first, last = ({mention.kind: mention.value for mention in side} for side in [*sides, []][:2])
    if len(first) + len(last) < len(mentions):
        return None
    if sides[1:] and sides[0] and _lists_apart(text, sides[0], sides[1]):
        return None
    if first.keys() == {"time"} and SINCE.search(text, 0, mentions[0].start):
        since = _next(first["time"], clock - DAY + _INSTANT)
        return Span(since, moment_of(last, since + _INSTANT, is_end=True))
    if first.keys() == {"time"} and last.keys() == {"time", "day"}:
        first["day"] = last.pop("day")
    if first.keys() == last.keys() == {"time"}:
        # As in the tools: the span that is under way, or else the next.
        end = _next(last["time"], clock + _INSTANT)
        return Span(_next(first["time"], end - DAY), end)
    start = moment_of(first, clock, is_end=False)
    after = (start or clock).astimezone(clock.tzinfo) + _INSTANT
    last_moment = moment_of(last, after, is_end=True)
    if first.keys() == {"day"} and start and not _FROM.search(text[: mentions[0].start]):
        # A day that is under way counts from the clock.
        end = last_moment or first["day"].end
        return Span(clock if start < clock < end else start, end)
    return Span(start, last_moment)


def _lists_apart(text: str, first: Sequence[Mention], last: Sequence[Mention]) -> bool:
    """Tell whether "and" lists times with a gap between them, as in "Monday and Wednesday"."""
    is_listed = "and" in text[first[-1].end : last[0].start].lower().split()
    if not is_listed or any(_BETWEEN.search(text, 0, mention.start) for mention in first):
        return False
    one, other = first[-1].value, last[0].value
    return not (isinstance(one, Span) and isinstance(other, Span) and one.end == other.start)


def moment_of(parts: dict[Kind, object], after: datetime, *, is_end: bool) -> datetime | None:
    """Return the time that a day, a time of day or an offset means, counted from `after`."""
    day, time, offset = (parts.get("day"), parts.get("time"), parts.get("offset"))
    if isinstance(day, Span) and day.start and isinstance(time, timedelta):
        # 02:00 tonight is on the next date, and 05:00 tomorrow morning is not.
        from_midnight = time == DAY and not is_end and day.start > after and not day.start.hour
        on_the_day = day.start.replace(hour=0) + (timedelta() if from_midnight else time)
        is_next_date = day.start.hour >= 18 and time < DAY / 2
        return on_the_day + DAY if is_next_date else on_the_day
    if isinstance(day, Span):
        return day.end if is_end else day.start
    if isinstance(time, timedelta) and isinstance(offset, datetime):
        its_day = offset.astimezone(after.tzinfo)
        return its_day.replace(hour=0, minute=0, second=0, microsecond=0) + time
    if isinstance(time, timedelta):
        return _next(time, after)
    return offset if isinstance(offset, datetime) else None


def _next(time_of_day: timedelta, after: datetime) -> datetime:
    moment = after.replace(hour=0, minute=0, second=0, microsecond=0) + time_of_day % DAY
    return moment if moment >= after else moment + DAY
