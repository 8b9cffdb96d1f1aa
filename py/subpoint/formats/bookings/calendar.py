"""Writing iCalendar (RFC 5545). The page loads `icalendar` on first use."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from subpoint.core.errors import LimitError
from subpoint.core.progress import Progress
from subpoint.core.wording import visible
from subpoint.formats.text import opening

MOST_EVENTS = 20_000

OWN_PREFIX = "X-SUBPOINT-"


@dataclass(frozen=True)
class CalendarEvent:
    identity: str
    """The text from which the event's UID is made, which must not change when the event moves."""
    start: datetime
    end: datetime
    summary: str
    description: str
    location: str = ""
    sequence: int = 0
    """A calendar keeps the event that it has, unless the new one has a higher sequence."""
    is_cancelled: bool = False
    booking: Mapping[str, object] = field(default_factory=dict)
    """Columns of a list of windows, which let the event be imported again."""


def refuse_past_event_limit(count: int) -> None:
    if count > MOST_EVENTS:
        raise LimitError(
            f"A calendar takes at most {MOST_EVENTS:,} events, and this would have {count:,}. "
            "Narrow the hours, satellites or gateways, or export CSV."
        )


async def write_calendar(
    events: Sequence[CalendarEvent], stamp: datetime, progress: Progress
) -> str:
    """Return the events as iCalendar text. An event's UID depends only on its identity."""
    from icalendar import Calendar, Event, vText

    refuse_past_event_limit(len(events))
    calendar = Calendar()
    calendar.add("prodid", "-//Subpoint//EN")
    calendar.add("version", "2.0")
    head, _, foot = calendar.to_ical().decode().rpartition("END:")
    pieces = [head]
    for done, calendar_event in enumerate(events):
        event = Event()
        event.add(
            "uid", hashlib.sha256(calendar_event.identity.encode()).hexdigest()[:32] + "@subpoint"
        )
        event.add("dtstamp", stamp.astimezone(UTC))
        event.add("dtstart", calendar_event.start)
        # A calendar has whole seconds, and an event must end after it starts.
        event.add("dtend", max(calendar_event.end, calendar_event.start + timedelta(seconds=1)))
        event.add("sequence", calendar_event.sequence)
        event.add("status", "CANCELLED" if calendar_event.is_cancelled else "CONFIRMED")
        event.add("summary", visible(calendar_event.summary))
        event.add("description", visible(calendar_event.description))
        if calendar_event.location:
            event.add("location", visible(calendar_event.location))
        for name, value in calendar_event.booking.items():
            event[OWN_PREFIX + name.upper().replace("_", "-")] = vText(visible(str(value)))
        pieces.append(event.to_ical().decode())
        await progress.advance(done / len(events))
    return "".join([*pieces, "END:", foot])


def is_calendar(text: str) -> bool:
    return opening(text)[:15].upper() == "BEGIN:VCALENDAR"
