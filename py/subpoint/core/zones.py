"""Time zones by name, and the local times that a change of the clocks skips or doubles."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from contextvars import ContextVar
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import cache

from subpoint.core.errors import InputError
from subpoint.core.wording import shortened

PACKAGE = "tzdata"
"""The package with the zones' rules, which the page loads on first use."""

SHOWN_ZONE: ContextVar[tzinfo] = ContextVar("shown zone", default=UTC)
"""The zone of the page or document that is being written, which its templates' filters read."""

# An abbreviation is a fixed offset, here in hours: CET stays UTC+1 in July.
_ABBREVIATIONS = {
    "WET": 0,
    "WEST": 1,
    "BST": 1,
    "CET": 1,
    "CEST": 2,
    "MEZ": 1,
    "MESZ": 2,
    "EET": 2,
    "EEST": 3,
    "MSK": 3,
    "WAT": 1,
    "CAT": 2,
    "SAST": 2,
    "EAT": 3,
    "PKT": 5,
    "SGT": 8,
    "HKT": 8,
    "AWST": 8,
    "JST": 9,
    "KST": 9,
    "ACST": 9.5,
    "ACDT": 10.5,
    "AEST": 10,
    "AEDT": 11,
    "NZST": 12,
    "NZDT": 13,
    "HST": -10,
    "AKST": -9,
    "AKDT": -8,
    "PST": -8,
    "PDT": -7,
    "MST": -7,
    "MDT": -6,
    "CDT": -5,
    "EST": -5,
    "EDT": -4,
    "ADT": -3,
    "BRT": -3,
}
_AMBIGUOUS = {
    "IST": "Asia/Kolkata, Europe/Dublin or Asia/Jerusalem",
    "CST": "America/Chicago or Asia/Shanghai",
    "AST": "America/Halifax or Asia/Riyadh",
}
_NICKNAMES = {
    **dict.fromkeys(("ET", "EASTERN"), "America/New_York"),
    **dict.fromkeys(("CT", "CENTRAL"), "America/Chicago"),
    **dict.fromkeys(("MT", "MOUNTAIN"), "America/Denver"),
    **dict.fromkeys(("PT", "PACIFIC"), "America/Los_Angeles"),
}
_UTC_NAMES = ("", "Z", "UT", "UTC", "GMT", "ZULU", "ETC/UTC")
_OFFSET = re.compile(r"(?:UTC|GMT)? ?([+-])(0?\d|1[0-4])(?::?([0-5]\d))?")

SHORT_NAMES = frozenset([*_ABBREVIATIONS, *_AMBIGUOUS, *_NICKNAMES])
"""These are the words other than places that name a zone, in capitals."""


class UnclearTimeError(InputError):
    """A local time comes twice, or not at all, on the day that the clocks change."""

    def __init__(self, wall: datetime, readings: Sequence[datetime]) -> None:
        labelled = [f"{time:%H:%M} {label_of(time)}" for time in readings]
        is_doubled = readings[0].time() == readings[1].time()
        fault = "comes twice" if is_doubled else "does not exist"
        super().__init__(
            f"{wall:%H:%M} {fault} on {wall:%Y-%m-%d} in {wall.tzinfo}, as the clocks go "
            f"{'back' if is_doubled else 'forward'}. Do you mean {' or '.join(labelled)}?"
        )
        self.readings = dict(zip(labelled, readings, strict=True))


def needs_rules(name: str) -> bool:
    """Tell whether `zone_named` needs the zones' rules to read this name."""
    return _fixed_zone(name) is None


def zone_named(name: str, own: tzinfo = UTC) -> tzinfo:
    """Return the zone for `Europe/Oslo`, `Oslo`, `CEST` or `UTC+2`.

    An abbreviation that several zones share is read only if the reader's `own` zone uses it.
    """
    word = name.strip().upper()
    for month in (1, 7) if word.isalpha() else ():
        usual = datetime(2025, month, 1, tzinfo=own)
        if usual.tzname() == word != "UTC":
            return timezone(usual.utcoffset() or timedelta(), word)
    if word in _AMBIGUOUS:
        raise InputError(f"“{word}” names several time zones. Write {_AMBIGUOUS[word]}.")
    if zone := _fixed_zone(word) or _zone_of_place(_NICKNAMES.get(word, word)):
        return zone
    raise InputError(
        f"There is no time zone “{shortened(name)}”. Write one like Europe/Oslo, CEST or UTC+2."
    )


def _fixed_zone(name: str) -> tzinfo | None:
    """Return the fixed offset for a name such as `UTC`, `CEST` or `UTC+2`, or else None."""
    word = name.strip().upper().replace("−", "-")
    if word in _UTC_NAMES:
        return UTC
    if word in _ABBREVIATIONS:
        return timezone(timedelta(hours=_ABBREVIATIONS[word]), word)
    if offset := _OFFSET.fullmatch(word):
        length = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        signed = -length if offset[1] == "-" else length
        return timezone(signed, _offset_label(signed)) if length else UTC
    return None


def _zone_of_place(name: str) -> tzinfo | None:
    """Return the IANA zone for a name such as `Europe/Oslo` or `Oslo`, or else None."""
    from zoneinfo import ZoneInfo

    try:
        key = _keys().get(name.upper().replace(" ", "_"))
    except ImportError:
        # The page has not loaded the rules, which it does for any name that could be a place.
        return None
    return ZoneInfo(key) if key else None


@cache
def _keys() -> dict[str, str]:
    """Return the zones' keys by their whole names and by their cities, in capitals."""
    from importlib.resources import files

    keys = sorted(files(PACKAGE).joinpath("zones").read_text().split(), reverse=True)
    # Etc/GMT+2 is two hours behind UTC, so its last part must not stand for it.
    cities = {key.rpartition("/")[2].upper(): key for key in keys if not key.startswith("Etc/")}
    return cities | {key.upper(): key for key in keys}


def label_of(time: datetime) -> str:
    """Return the label of a time's zone at that time, as `CEST` or `UTC+5:45`."""
    name = time.tzname() or ""
    return name if name.isalpha() else _offset_label(time.utcoffset() or timedelta())


def _offset_label(offset: timedelta) -> str:
    hours, minutes = divmod(round(abs(offset.total_seconds()) / 60), 60)
    sign = "-" if offset < timedelta() else "+"
    return f"UTC{sign}{hours}" + (f":{minutes:02}" if minutes else "") if offset else "UTC"


def readings_of(wall: datetime) -> list[datetime]:
    """List in UTC the moments that a local time may mean: two where the clocks change, else one."""
    return sorted({wall.replace(fold=fold).astimezone(UTC) for fold in (0, 1)})


def settled(wall: datetime) -> datetime:
    """Return a local time in UTC, and refuse one that is skipped or doubled."""
    readings = readings_of(wall)
    if readings[1:]:
        raise UnclearTimeError(wall, [time.astimezone(wall.tzinfo) for time in readings])
    return readings[0]


def offset_changes(zone: tzinfo, start_s: float, end_s: float) -> list[tuple[int, int, str]]:
    """List the Unix time, offset in seconds and label of each stretch of a span in a zone."""

    def state(time_s: int) -> tuple[int, str]:
        time = datetime.fromtimestamp(time_s, zone)
        return round((time.utcoffset() or timedelta()).total_seconds()), label_of(time)

    week_s = 7 * 86_400
    changes = [(int(start_s), *state(int(start_s)))]
    for before_s in range(int(start_s), int(end_s), week_s):
        week, old = range(before_s, before_s + week_s + 1), changes[-1][1:]
        if state(week[-1]) != old:
            change_s = week[bisect_left(week, True, key=lambda time_s: state(time_s) != old)]
            changes.append((change_s, *state(change_s)))
    return changes
