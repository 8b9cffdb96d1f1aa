"""Finds the days, times of day and offsets in a request. They are those of its time zone."""

import re
from calendar import monthrange
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta, tzinfo

from subpoint.core.times import MONTHS
from subpoint.core.units import UNIT_PATTERN, converted, unit_named
from subpoint.language.mentions import Mention, Scanner, number_of
from subpoint.language.spans import DAY, EITHER_HALF, SINCE, UNTIL, Span, in_utc, moment_of
from subpoint.language.zones import scan_zone

_WEEKDAYS = ("mon", "tues", "wednes", "thurs", "fri", "satur", "sun")
_MONTH = rf"(?P<month>{'|'.join(MONTHS)})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?"
_DAY_OF_MONTH = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_YEAR = r"(?:,? (?P<year>20\d\d))?"
_PARTS_H = {"morning": (6, 12), "afternoon": (12, 18), "evening": (18, 24), "night": (18, 30)}
_PART = rf"(?: (?P<part>{'|'.join(_PARTS_H)}))?\b"
_ZONE = r"(?: ?(?:z|utc|gmt|zulu)\b)"
_TO = r" ?(?:-|–|to|and|until|till) ?"
_TONIGHT = re.compile(r"\b(?:tonight|tonite|overnight)\b(?:'s)?", re.IGNORECASE)


def scan_times(scanner: Scanner, clock: datetime, zone: tzinfo) -> None:
    """Take a request's days, times of day and offsets, read in `zone` as of the clock."""
    _scan_days(scanner, clock.astimezone(zone))

    def of_day(found: re.Match[str]) -> timedelta | None:
        parts = found.groupdict()
        hour, minute = int(parts["hour"]), int(parts.get("minute") or 0)
        if half := (parts.get("half") or "").lower():
            # A start takes the half of its end, but "10-2pm" starts in the other.
            crosses = hour <= 12 and hour % 12 > int(parts.get("end") or 11) % 12
            hour = hour % 12 + (12 if (half == "p") != crosses else 0)
        time = timedelta(hours=hour, minutes=minute, seconds=int(parts.get("second") or 0))
        return time if minute < 60 and time <= DAY else None

    half = r"(?: ?(?P<half>[ap])\.?m\b\.?)"
    for pattern in (
        rf"(?<![\d:.])(?P<hour>\d\d?)(?={_TO}(?P<end>\d\d?)(?::\d\d)? ?(?P<half>[ap])m\b)",
        r"(?:(?<=at )|(?<=from )|(?<=until ))(?P<hour>\d\d?)h(?P<minute>\d\d)\b",
        r"(?<=\0 to )(?P<hour>\d\d?)h(?P<minute>\d\d)\b",
        rf"(?<![\d:.])T?(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d))?{half}?{_ZONE}?",
        rf"(?<![\d:.])(?P<hour>\d\d?){half}{_ZONE}?",
        rf"\b(?P<hour>[0-2]\d)(?P<minute>\d\d)(?:{_ZONE}|(?={_TO}[0-2]\d\d\d{_ZONE}))",
        rf"(?<![\w.-])(?P<hour>0\d)(?P<minute>\d\d)\b(?! ?(?:{UNIT_PATTERN})\b)",
        r"(?:(?<=\0-)|(?<=\0 to )|(?<=\0 and ))(?P<hour>[0-2]\d)(?P<minute>\d\d)\b",
    ):
        scanner.scan("time", pattern, of_day)
    # Beside a day, "from 9 to 11" is a span of it.
    bare = rf"(\0 )?(?:from|between) (\d\d?){_TO}(\d\d?)\b(?![.:]\d| ?(?:{UNIT_PATTERN})\b)( \0)?"
    for found in re.finditer(bare, scanner.rest, re.IGNORECASE):
        if (found[1] or found[4]) and int(found[2]) < int(found[3]) <= 24:
            for side in (2, 3):
                scanner.take("time", *found.span(side), timedelta(hours=int(found[side])))
    scanner.scan("time", r"\b(?:noon|midday)\b", lambda _: DAY / 2)
    scanner.scan("time", r"\bmidnight\b", lambda _: DAY)
    in_order = sorted(scanner.mentions, key=lambda mention: mention.start)
    days, times = ([m for m in in_order if m.kind == kind] for kind in ("day", "time"))
    if len(days) == 1 and times:
        _move_into_part(scanner.text, days[0].value, times)
        _choose_night(days[0], times, clock.astimezone(zone))

    _scan_offsets(scanner, clock)


def _scan_offsets(scanner: Scanner, clock: datetime) -> None:
    """Take the times that are counted from the clock, such as "in 2 hours 30 minutes"."""

    def seconds_of(count: str, unit: str) -> float:
        amount = {"a": 1, "an": 1, "half an": 0.5, "half a": 0.5}.get(count.lower())
        return converted(amount or number_of(count), unit_named(unit), "s") or 0

    def offset(found: re.Match[str]) -> datetime | None:
        seconds = seconds_of(found["n"], found["u"])
        seconds += seconds_of(found["more"], found["smaller"]) if found["more"] else 0
        sign = -1 if found[0].lower().endswith("ago") else 1
        return clock + timedelta(seconds=sign * seconds) if seconds else None

    amount = rf"(?P<n>\d*\.?\d+|half an?\b|[a-z]+\b) ?(?P<u>{UNIT_PATTERN})\b"
    amount += r"(?: (?:and )?(?P<more>\d+) ?(?P<smaller>hours?|h|minutes?|mins?)\b)?"
    for pattern in (rf"(?:\bin |\+){amount}", rf"\b{amount} (?:from now|ago|later)\b"):
        scanner.scan("offset", pattern, offset)


def _move_into_part(text: str, part: Span, times: Sequence[Mention]) -> None:
    """Read hours by the 12-hour clock in an afternoon, evening or night: "tonight at 9:30"."""
    if not (part.start and part.end and part.start.hour >= 12):
        return
    earliest = timedelta(hours=part.start.hour)
    latest = earliest + (part.end - part.start)
    if UNTIL.search(text, 0, times[0].start) and latest > DAY:
        # A night that lasts "until 7:00" ends in the morning.
        earliest += timedelta(hours=3)
    for time in times:
        if EITHER_HALF.fullmatch(time.typed) and earliest <= time.value + DAY / 2 <= latest:
            time.value += DAY / 2
        earliest = time.value + (DAY if time.value < DAY / 2 else timedelta(seconds=1))


def _choose_night(day: Mention, times: Sequence[Mention], clock: datetime) -> None:
    """In the small hours, make "tonight" the coming night if its times do not fit this one."""
    if not _TONIGHT.fullmatch(day.typed) or day.value.start.date() == clock.date():
        return
    times_of_day = [time.value % DAY for time in times]
    now = timedelta(hours=clock.hour, minutes=clock.minute)
    if not now <= max(times_of_day) < DAY / 2:
        day.value = Span(*(edge + DAY for edge in day.value))


def _scan_days(scanner: Scanner, clock: datetime) -> None:
    """Take dates, named days, parts of days, weeks and months, reckoned from the local clock."""
    today = clock.replace(hour=0, minute=0, second=0, microsecond=0)

    def part_of(day: datetime, part: str | None) -> Span:
        first_h, last_h = _PARTS_H.get((part or "").lower(), (0, 24))
        return Span(day + timedelta(hours=first_h), day + timedelta(hours=last_h))

    def dated(found: re.Match[str]) -> Span:
        month = found["month"].lower()
        number = int(month) if month.isdecimal() else MONTHS.index(month) + 1
        years = [int(found["year"])] if found["year"] else [today.year + n for n in (-1, 0, 1)]
        day = int(found["day"])
        days = [today.replace(y, number, day) for y in years if day <= monthrange(y, number)[1]]
        return part_of(min(days, key=lambda date: abs(date - today)), None)

    def dated_range(found: re.Match[str]) -> Span | None:
        first, more_days = dated(found).start, int(found["last"]) - int(found["day"])
        return Span(first, first + (more_days + 1) * DAY) if first and more_days > 0 else None

    def named(found: re.Match[str]) -> Span:
        *which, name = found["name"].lower().removesuffix("day").split()
        if name in _WEEKDAYS:
            days = (_WEEKDAYS.index(name) - today.weekday()) % 7
            if which == ["last"] or (days and SINCE.search(scanner.rest, 0, found.start())):
                days -= 7
            elif which:
                days = days or 7
        else:
            days = 2 if which else {"to": 0, "yester": -1}.get(name, 1)
        return part_of(today + days * DAY, found["part"])

    def coming(found: re.Match[str]) -> Span:
        spans = (part_of(today + days * DAY, found[1]) for days in (-1, 0, 1))
        return next(span for span in spans if span.end and span.end > clock)

    # In the small hours, tonight is the night that is under way.
    night = part_of(today - DAY if clock.hour < 6 else today, "night")
    saturday = today + (5 - today.weekday()) * DAY
    names = "|".join(["today", "yesterday", "day after tomorrow", "tomorrow", "tmrw"])
    names += rf"|(?:next |last )?(?:{'|'.join(_WEEKDAYS)})day"
    scanner.scan("day", r"\b(?P<year>[12]\d{3})-(?P<month>\d\d)-(?P<day>\d\d)(?!\d)", dated)
    start = r"(?<![\d:.])\b(?:from )?(?:the )?"
    several = rf"{_DAY_OF_MONTH} ?(?:-|–|to) ?(?P<last>\d\d?)(?:st|nd|rd|th)?"
    scanner.scan("day", rf"{start}{several}(?: of)? {_MONTH}\b{_YEAR}", dated_range)
    scanner.scan("day", rf"{start}{_MONTH} {several}\b(?!:| ?[ap]m){_YEAR}", dated_range)
    scanner.scan("day", rf"\b{_DAY_OF_MONTH}(?: of)? {_MONTH}\b{_YEAR}", dated)
    scanner.scan("day", rf"\b{_MONTH} {_DAY_OF_MONTH}\b(?!:){_YEAR}", dated)

    def month(found: re.Match[str]) -> str:
        name = found["month"]
        if not name:
            last = found[0].lower().startswith("last")
            return f"{today.replace(day=1) - DAY * last:%Y-%m}"
        number = int(name) if name.isdecimal() else MONTHS.index(name.lower()) + 1
        return f"{found['year'] or today.year - (number > today.month)}-{number:02}"

    # Elsewhere, "this month" is a length of time and "may" a verb.
    if re.search(r"\b(?:statement|invoice|bill)", scanner.rest, re.IGNORECASE):
        scanner.scan("month", r"\b(?P<year>20\d\d)-(?P<month>\d\d)\b", month)
        scanner.scan(
            "month", rf"\b(?:(?:this|last) month|(?!may i){_MONTH}\b{_YEAR})(?:'s)?", month
        )
    scanner.scan("day", rf"\b(?P<name>{names})\b(?:'s)?{_PART}", named)
    scanner.scan("day", _TONIGHT.pattern, lambda _: night)
    scanner.scan("day", rf"\bthis ({'|'.join(_PARTS_H)})\b", lambda found: part_of(today, found[1]))
    scanner.scan("day", r"\blast night\b", lambda _: part_of(today - DAY, "night"))
    scanner.scan("day", rf"\b(?:the|all) ({'|'.join(_PARTS_H)})\b(?! side)", coming)
    scanner.scan("day", r"\bweekend\b", lambda _: Span(saturday, saturday + 2 * DAY))
    _scan_periods(scanner, today)


def _scan_periods(scanner: Scanner, today: datetime) -> None:
    """Take the calendar's days, weeks and months, as in "next month" or "the rest of the week"."""

    def period(name: str, moment: datetime) -> tuple[datetime, datetime]:
        """Return the start and the end of the day, week or month that holds a midnight."""
        if name.lower() == "month":
            first = moment.replace(day=1)
            return first, (first + 31 * DAY).replace(day=1)
        if name.lower() == "week":
            monday = moment - moment.weekday() * DAY
            return monday, monday + 7 * DAY
        return moment, moment + DAY

    def beside(found: re.Match[str]) -> Span:
        start, end = period(found[2], today)
        return Span(*period(found[2], end if found[1].lower() == "next" else start - DAY))

    rest_of = r"(?<!at the )\b(?:end of the|rest of the|all) (day|week|month)\b"
    scanner.scan("day", rest_of, lambda found: Span(*period(found[1], today)))
    # "The next week" is a length of time.
    scanner.scan("day", r"(?<!the )\b(next|last) (week|month)\b(?:'s)?", beside)
    for found in re.finditer(r"\buntil further notice\b", scanner.rest, re.IGNORECASE):
        scanner.drop(*found.span())


def moment_in_words(
    typed: str, clock: datetime, own: tzinfo = UTC, *, is_end: bool
) -> datetime | None:
    """Return the time of a text that is one time and nothing else, such as "tomorrow 6am"."""
    scanner = Scanner(typed[:100].strip())
    zone = scan_zone(scanner, own) or own
    scan_times(scanner, clock, zone)
    parts = {mention.kind: mention.value for mention in scanner.mentions}
    is_whole = re.fullmatch(r"(?:[\0 ,]|at|on)*", scanner.rest) and len(parts) == len(
        scanner.mentions
    )
    if not (parts and is_whole) or "zone" in parts:
        return None
    moment = moment_of(parts, clock.astimezone(zone), is_end=is_end)
    return moment and in_utc(moment, "time" in parts, clock)
