"""The start and the end of a window, from one cell each or from columns of dates and of times."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta, tzinfo

from subpoint.core.times import YEAR_LAST, parse_time, split_zone
from subpoint.formats.remarks import RecordError
from subpoint.formats.tables.delimited import header_words
from subpoint.formats.text import number, plain

_DAY_ZERO_OF_SPREADSHEETS = datetime(1899, 12, 30)
_TIME_OF_DAY = re.compile(
    r"\d\d?:\d\d(:\d\d([.,]\d+)?)?( ?[AP]\.?M\.?)? ?(Z|UTC|[+-][\d:]+)?", re.I
)
_MIDNIGHT = re.compile(r"[T ]00:00(:00)?$")
_SERIAL = re.compile(r"\d{5}([.,]\d+)?")


def is_date_header(header: str) -> bool:
    """Return whether a column holds dates alone, as "Start Date" does."""
    words = set(header_words(header))
    return bool(words & {"date", "day", "doy"}) and "time" not in words


def is_time_of_day(cell: str) -> bool:
    return bool(_TIME_OF_DAY.fullmatch(plain(cell)))


def with_date(day: str, time: str) -> str:
    """Join the two cells. A workbook gives a date as its midnight, or as a serial number."""
    if not (day and is_time_of_day(time)):
        return time or day
    if _SERIAL.fullmatch(day):
        day = f"{_DAY_ZERO_OF_SPREADSHEETS + timedelta(days=int(day[:5])):%Y-%m-%d}"
    return f"{_MIDNIGHT.sub('', day)} {time}"


def is_day_first(cells: Sequence[str]) -> bool | None:
    """Return how dates that end with the year are written, or None if the file does not show it."""
    dates = [match for cell in cells if (match := YEAR_LAST.match(plain(cell)))]
    day_first = any(int(date[1]) > 12 or date[2] == "." for date in dates)
    return None if day_first == any(int(date[3]) > 12 for date in dates) else day_first


def time_s(cell: str, edge: str, day_first: bool | None, own_zone: tzinfo = UTC) -> float:
    """Read a written time, a spreadsheet's serial number or a Unix time."""
    text = plain(cell)
    if not text:
        raise RecordError(f"The {edge} is missing.")
    if _SERIAL.fullmatch(text):
        seconds = round(number(text, edge) * 86_400)
        text = f"{_DAY_ZERO_OF_SPREADSHEETS + timedelta(seconds=seconds):%Y-%m-%dT%H:%M:%S}"
    if re.fullmatch(r"[1-6]\d{9}(\d{3}|\.\d+)?", text):
        return float(text) / (1000 if float(text) > 1e11 else 1)
    if (zone := split_zone(text)[1]) and not zone.upper().startswith(("Z", "UTC", "GMT")):
        # A provider's abbreviation may stand for another zone than it does here.
        raise RecordError(f"The {edge} is marked “{zone}”. Write it in UTC, or with an offset.")
    return parse_time(text, day_first=day_first, zone=own_zone).timestamp()
