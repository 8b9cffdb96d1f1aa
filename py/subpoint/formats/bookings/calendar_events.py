"""The events of an iCalendar file (RFC 5545), as rows of a list of windows."""

import re
from collections.abc import Mapping
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import Any

from subpoint.core.errors import InputError, LimitError
from subpoint.core.wording import shortened
from subpoint.formats.bookings.calendar import OWN_PREFIX, refuse_past_event_limit
from subpoint.formats.remarks import RecordError, Remarks

# Before a folded line, a space is part of the value.
_TRAILING = re.compile(r"(?<![ \t])[ \t]+(?=\n\S)")
_EVENT_START = re.compile(r"(?im)^[^\S\n]*BEGIN:VEVENT[^\S\n]*$")
# The library reads P1D and PT24H alike, though they differ when the clocks change.
_RAW_DURATION = "X-RAW-DURATION"
_DURATION = re.compile(
    r"\+?P(?:(\d{1,4})W)?(?:(\d{1,5})D)?(?:T(?:(\d{1,6})H)?(?:(\d{1,8})M)?(?:(\d{1,9})S)?)?"
)
_LINES_BESIDE_EVENTS, _LINES_AN_EVENT = 20_000, 500
_READ = ("UID", "DTSTAMP", "DTSTART", "DTEND", "SEQUENCE", "STATUS", "LOCATION", _RAW_DURATION)


def calendar_records(text: str, remarks: Remarks) -> list[tuple[int, dict[str, object]]]:
    """Return each event's line and columns. Of several with one UID, the latest revision holds."""
    lines, counted_to, line = [], 0, 1
    for found in _EVENT_START.finditer(text):
        line += text.count("\n", counted_to, counted_to := found.start())
        lines.append(line)
    if not lines:
        raise InputError("The calendar has no events.")
    refuse_past_event_limit(len(lines))
    if text.count("\n") > (most := _LINES_BESIDE_EVENTS + _LINES_AN_EVENT * len(lines)):
        raise LimitError(f"The calendar has over {most:,} lines, the limit for so few events.")
    events = _events(text)
    if len(events) != len(lines):
        raise InputError("The calendar is damaged or cut off: an event does not end.")
    latest: dict[object, int] = {}
    for at, (_, _, event) in enumerate(events):
        key = _identity(event) or at
        earlier = latest.setdefault(key, at)
        if earlier != at:
            if _revision(event) >= _revision(events[earlier][2]):
                latest[key], at = at, earlier
            remarks.warn("are superseded", f"Line {lines[at]} is superseded by a later revision.")
    records = []
    for at in sorted(latest.values()):
        with remarks.rejecting(lines[at]):
            records.append((lines[at], _record(*events[at], remarks)))
    return records


def _events(text: str) -> list[tuple[Any, dict[str, tzinfo], Any]]:
    """Return for each event its calendar, the time zones that the calendar defines, and itself."""
    from icalendar import Calendar
    from icalendar.timezone import tzp

    # The library remembers zones by name, and two files may give one name different offsets.
    tzp.use_default()
    source = re.sub(r"(?im)^DURATION(?=[:;])", _RAW_DURATION, _TRAILING.sub("", text.strip()))
    events = []
    try:
        for calendar in Calendar.from_ical(source, multiple=True):
            zones: Any = calendar.walk("VTIMEZONE")
            own = {str(z["TZID"]): z.to_tz(lookup_tzid=False) for z in zones if z.subcomponents}
            events += [(calendar, own, event) for event in calendar.walk("VEVENT")]
    except (ValueError, KeyError) as error:
        raise InputError(f"The calendar is damaged or cut off: {str(error)[:100]}") from None
    finally:
        tzp.use_default()
    return events


def _identity(event: Any) -> str:
    occurrence = getattr(event.get("RECURRENCE-ID"), "dt", "")
    return f"{event.get('UID', '')} {occurrence}".strip()


def _revision(event: Any) -> tuple[int, str]:
    """Return the key by which the later of two versions of an event is the greater."""
    sequence = event.get("SEQUENCE")
    stamp = getattr(event.get("DTSTAMP"), "dt", "")
    return sequence if isinstance(sequence, int) else 0, str(stamp)


def _record(
    calendar: Any, zones: Mapping[str, tzinfo], event: Any, remarks: Remarks
) -> dict[str, object]:
    """Read a calendar's event as a row of a list of windows."""
    record: dict[str, object] = {"gateway": event.get("LOCATION", "")}
    for name, value in event.items():
        if name.startswith(OWN_PREFIX):
            record[name.removeprefix(OWN_PREFIX).lower().replace("-", "_")] = value
        elif name not in _READ and "X-SUBPOINT-KIND" not in event:
            remarks.leave_unread([name])
    # Subpoint's own events are matched to contacts by their ids.
    if "X-SUBPOINT-KIND" not in event:
        record |= {"event_uid": _identity(event), "event_sequence": _revision(event)[0]}
    is_withdrawn = str(calendar.get("METHOD")).strip().upper() == "CANCEL"
    if is_withdrawn or str(event.get("STATUS")).upper() == "CANCELLED":
        record["change"] = "cancelled"
        if "DTSTART" not in event:
            return record | {"start": "", "end": ""}
    elif "RRULE" in event or "RDATE" in event:
        raise RecordError("The event repeats. List each of its times in a table.")
    try:
        start, end = _span(event, zones, str(calendar.get("X-WR-TIMEZONE", "")))
        return record | {"start": start.isoformat(), "end": end.isoformat()}
    except OverflowError:
        raise RecordError("The event's times are out of range.") from None


def _span(event: Any, zones: Mapping[str, tzinfo], usual_zone: str) -> tuple[datetime, datetime]:
    """Return an event's start and end in UTC, from its end or else from its duration."""
    start = _moment(event, "DTSTART", zones, usual_zone)
    if "DTEND" in event:
        return start.astimezone(UTC), _moment(event, "DTEND", zones, usual_zone).astimezone(UTC)
    is_all_day = not isinstance(event["DTSTART"].dt, datetime)
    length = _DURATION.fullmatch(str(event.get(_RAW_DURATION, "P1D" if is_all_day else "")).upper())
    if not length:
        raise RecordError("The event needs an end, or a duration such as PT10M.")
    weeks, days, hours, minutes, seconds = map(int, length.groups("0"))
    # Days follow the wall clock, and hours are exact (RFC 5545, 3.3.6).
    end = (start + timedelta(weeks=weeks, days=days)).astimezone(UTC)
    return start.astimezone(UTC), end + timedelta(hours=hours, minutes=minutes, seconds=seconds)


def _moment(event: Any, name: str, zones: Mapping[str, tzinfo], usual_zone: str) -> datetime:
    """Return an event's start or end, taking the calendar's own zone where it names none."""
    from icalendar.timezone import tzp

    try:
        value, zone_name = event[name].dt, event[name].params.get("TZID")
    except (KeyError, ValueError, AttributeError):
        value = None
    if not isinstance(value, date):
        raise RecordError(f"The event needs one {name} that is a date or a time.")
    moment = value if isinstance(value, datetime) else datetime.combine(value, time())
    if moment.tzinfo and not zone_name:
        return moment
    if not (zone_name := zone_name or usual_zone):
        raise RecordError(
            "The event needs a known time zone: a Z after its times, a TZID, or an X-WR-TIMEZONE "
            "for the whole calendar."
        )
    if not (zone := zones.get(zone_name) or tzp.timezone(zone_name)):
        raise RecordError(
            f"The event needs a known time zone. The file does not define “{shortened(zone_name)}”."
        )
    return moment.replace(tzinfo=zone)
