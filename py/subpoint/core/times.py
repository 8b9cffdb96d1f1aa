"""Times and durations as people type them, and as we publish them."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, tzinfo

from subpoint.core.errors import InputError
from subpoint.core.zones import SHORT_NAMES, label_of, readings_of, settled, zone_named

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_EARLIEST, _LATEST = datetime(1957, 1, 1, tzinfo=UTC), datetime(2200, 1, 1, tzinfo=UTC)
_AMOUNT = re.compile(r"(?:\d+(?:\.\d+)?|\.\d+) ?[a-z]+ ?")
YEAR_LAST = re.compile(r"(\d\d?)([/.-])(\d\d?)[/.-]\d{2,4}(?!\d)")
# dateutil makes a time of almost any text, so it is given only a whole date and a time of day.
_WHOLE_DATE = re.compile(
    r"(?P<date>\d{4}[/.-]\d\d?[/.-]\d\d?|(19|2[01])\d{6}"
    r"|\d\d?[/.-]\d\d?[/.-]\d{4}|\d\d?[ -][A-Z]{3}[ -]\d{4})"
    r"((,? |,?T)(?P<time>\d\d?:\d\d(:\d\d([.,]\d+)?)?|(\d\d){1,3})"
    r"( ?(?P<half>[AP])\.?M\.?)? ?(?P<zone>Z|[+-]\d\d(:?\d\d)?)?)?"
)
_MONTH_NAME = re.compile(r"(?<=\d[ -])([A-Z]{3})[A-Z]+(?=[ -]\d{4})")
# `fromisoformat` takes 14.30 for 14:00:00.30, and a date's offset for its time of day.
_MISREAD = re.compile(r"\d{4}-?\d\d-?\d\d([+-]|\D\d\d(:?\d\d)?[.,])")
_DAY_OF_YEAR = re.compile(r"\A(\d{4})[-/:. ](\d{3})(?:$|[-T/:_ ] ?(?=\d\d?:|\d{4}))")
_END_OF_DAY = re.compile(r"[T ]24:00(:00(\.0+)?)?(?![:.\d])")
_TIME_OF_DAY = re.compile(r"(\d{1,2}):(\d\d)(?::(\d\d))?")
_ZONE_AT_THE_END = re.compile(
    r"(?P<text>.*?(?:\d|[AP]\.?M\.?)) ?(?P<zone>Z|(?:UTC|GMT)(?: ?[+−-]\d[\d:]*)?)"
    r"|(?P<clock>\d\d?:\d\d(?::\d\d)?) ?(?P<offset>\+\d\d:?\d\d)"
    r"|(?P<words>.+?) \(?(?P<name>[A-Z]+/[\w/+-]+|(?:UTC|GMT)(?: ?[+−-]\d[\d:]*)?"
    rf"|{'|'.join(sorted(SHORT_NAMES))})(?: TIME)?\)?"
    r"|(?P<time>.*\d:\d\d(?: ?[AP]M)?) (?P<city>(?![AP]\.?M\b)[A-Z]{3,}(?: [A-Z]+)?) TIME",
    re.IGNORECASE,
)


def parse_duration_s(text: str) -> float:
    """Read `90m`, `2 days` or `1h 30m`."""
    import pytimeparse2

    typed = " ".join(text.lower().split())
    # An amount at a time, each with its unit: the library would take 02:00 for two minutes.
    amounts_s = [pytimeparse2.parse(amount) for amount in _AMOUNT.findall(typed)]
    if not typed or _AMOUNT.sub("", typed) or None in amounts_s:
        raise InputError(f"“{text}” is not a duration. Write it like 90m, 6h or 2 days.")
    return float(sum(amounts_s))


def parse_time(
    text: str, clock: datetime | None = None, *, day_first: bool | None = None, zone: tzinfo = UTC
) -> datetime:
    """Read a time, in `zone` unless it names its own. `now`, `+6h` and `02:00` count from `clock`.

    A date that ends with its year is refused, unless `day_first` says how to read it.
    """
    typed, named = split_zone(text)
    typed, zone = typed.upper(), zone_named(named, zone) if named else zone
    try:
        relative = _from_clock(typed, clock, zone) if clock else None
        time = relative or _dated(typed, day_first)
        return in_utc(time if time.tzinfo or zone is UTC else settled(time.replace(tzinfo=zone)))
    except (ValueError, OverflowError):
        if day_first is None and YEAR_LAST.match(typed):
            raise InputError(
                f"“{text}” is ambiguous: day and month could be either way round. "
                "Write the year first, like 2026-04-03."
            ) from None
        raise InputError(
            f"“{text}” is not a time. Write it like 2026-07-24 02:00 (UTC), or +6h from the clock."
        ) from None


def parse_span(start: str, end: str, clock: datetime) -> tuple[datetime, datetime]:
    """Read the start and end of a span, either of which may be only a time of day.

    An end that is a time of day follows its start. Two times of day give the span that ends next.
    """
    if not is_time_of_day(end):
        return parse_time(start, clock), parse_time(end, clock)
    moment = timedelta(microseconds=1)
    if is_time_of_day(start):
        until = parse_time(end, clock + moment)
        return parse_time(start, until - timedelta(days=1) + moment), until
    since = parse_time(start, clock)
    return since, parse_time(end, since)


def is_dated(text: str) -> bool:
    """Tell whether the text names one moment, whatever the clock reads."""
    try:
        parse_time(text)
    except InputError:
        return False
    return True


def is_time_of_day(text: str) -> bool:
    return bool(_TIME_OF_DAY.fullmatch(split_zone(text)[0]))


def split_zone(text: str) -> tuple[str, str]:
    """Split a time from the name of the zone that follows it, which may be empty."""
    typed = " ".join(text.split())
    if len(typed) > 100 or not (found := _ZONE_AT_THE_END.fullmatch(typed)):
        return typed, ""
    time, zone = filter(None, found.groups())
    return time, zone


def _from_clock(typed: str, clock: datetime, zone: tzinfo) -> datetime | None:
    """Read `NOW`, an offset or a time of day from the clock. Any other text gives None."""
    offset = typed.removeprefix("NOW").strip()
    if typed == "NOW":
        return clock
    if offset[:1] in ("+", "-"):
        seconds = parse_duration_s(offset[1:])
        return clock.astimezone(UTC) + timedelta(seconds=seconds if offset[0] == "+" else -seconds)
    if match := _TIME_OF_DAY.fullmatch(typed):
        hour, minute, second = (int(part or 0) for part in match.groups())
        midnight = clock.astimezone(zone).replace(hour=0, minute=0, second=0, microsecond=0)
        today = midnight.replace(hour=hour, minute=minute, second=second)
        return settled(today if readings_of(today)[-1] >= clock else today + timedelta(days=1))
    return None


def _dated(typed: str, day_first: bool | None) -> datetime:
    """Read a text that has a date: as ISO 8601 if it is that, and otherwise by dateutil."""
    text, days = _END_OF_DAY.subn("T00:00", _DAY_OF_YEAR.sub(_with_month, typed))
    if not _MISREAD.match(text):
        with suppress(ValueError):
            return datetime.fromisoformat(text) + timedelta(days=days)
    from dateutil import parser

    parts = _WHOLE_DATE.fullmatch(_MONTH_NAME.sub(r"\1", text))
    is_year_last = bool(YEAR_LAST.match(text))
    if not parts or (is_year_last and day_first is None):
        raise ValueError(typed)
    time = parts["time"] or "00:00"
    # It refuses 14:00 PM, which some exports write.
    half = f"{parts['half']}M" if parts["half"] and int(time.split(":")[0]) <= 12 else ""
    spaced = f"{parts['date']} {time} {half} {parts['zone'] or ''}"
    return parser.parse(spaced, dayfirst=is_year_last and day_first) + timedelta(days=days)


def _with_month(match: re.Match[str]) -> str:
    """Rewrite a matched year and day of the year as an ISO date."""
    year = int(match[1])
    day = date(year, 1, 1) + timedelta(days=int(match[2]) - 1)
    if day.year != year:
        raise ValueError(match[0])
    return day.isoformat() + ("T" if match.end() < len(match.string) else "")


def in_utc(time: datetime) -> datetime:
    """Convert a time to UTC, taking a naive one as UTC, and refuse a year outside 1957 to 2199."""
    time = time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    if not _EARLIEST <= time < _LATEST:
        raise InputError(f"The year {time.year} is out of range. Use one from 1957 to 2199.")
    return time


def from_unix(time_s: float) -> datetime:
    return datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=time_s)


def iso(time: datetime | float) -> str:
    """Write a time to the second, as `2026-07-24T02:00:00Z`."""
    return f"{_as_datetime(time):%Y-%m-%dT%H:%M:%SZ}"


def readable(time: datetime | float, zone: tzinfo | None = UTC) -> str:
    """Write a time as `2026-07-24 02:00 UTC`, with seconds only where there are some."""
    local = _as_datetime(time).astimezone(zone or UTC)
    return f"{local:%Y-%m-%d %H:%M:%S}".removesuffix(":00") + f" {label_of(local)}"


def readable_span(start: datetime | float, end: datetime | float) -> str:
    """Write a span as in "2026-07-24 12:00 to 18:00 UTC", with the end's date if that differs."""
    since = readable(start).removesuffix(" UTC")
    return f"{since} to {readable(end).removeprefix(since[:11])}"


def _as_datetime(time: datetime | float) -> datetime:
    if not isinstance(time, datetime):
        return from_unix(round(time))
    return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
