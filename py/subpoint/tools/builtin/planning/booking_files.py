"""Writes a hand-over in its format, and says what its sender should know."""

from collections.abc import Sequence
from datetime import tzinfo
from typing import NamedTuple

from subpoint.bookings.bill import Estimate
from subpoint.bookings.handing_over import span_of
from subpoint.bookings.names import bookings_of
from subpoint.bookings.owed import with_providers_ids
from subpoint.bookings.record import FileFormat, HandOver
from subpoint.core.times import from_unix, readable
from subpoint.core.wording import counted, listed
from subpoint.formats.bookings.aws_requests import write_aws_requests
from subpoint.formats.bookings.booking import Booking
from subpoint.formats.bookings.booking_table import booking_rows
from subpoint.formats.bookings.calendar import CalendarEvent, write_calendar
from subpoint.formats.bookings.ccsds_schedule import write_simple_schedule
from subpoint.formats.tables.writing import Workbook, csv_lines
from subpoint.tools.context import Context
from subpoint.tools.outcome import Download

_EXTENSIONS = {"aws": "json", "ccsds": "xml"}


class Written(NamedTuple):
    download: Download
    bookings: list[Booking]
    bill: float | None
    warnings: list[str]


async def written(context: Context, hand_over: HandOver, format: FileFormat) -> Written:
    """Write the file. Its stamp is the hand-over's, so that a repeat gives the same file."""
    scene, stamp, bill = context.scene, from_unix(int(hand_over.wall_s or hand_over.time_s)), None
    every = bookings_of(scene, context.record, with_providers_ids(scene, hand_over.changes))
    bookings = [booking for booking in every if booking.change != "kept"]
    zone = await context.workbench.zone_named(hand_over.time_zone) if hand_over.time_zone else None
    content: str | bytes
    warnings: list[str] = []
    if format == "ics":
        await context.host.require("icalendar", "tzdata")
        events = [_event(booking, hand_over.time_s) for booking in bookings]
        content = await write_calendar(events, stamp, context.progress)
    elif format == "aws":
        bookings, content = _aws(bookings, warnings)
    elif format == "ccsds":
        span_s = span_of(hand_over.changes, hand_over.time_s)
        within = [booking for booking in every if not booking.is_withdrawn]
        content = write_simple_schedule(within, span_s, hand_over.commit, stamp)
        if bookings and not hand_over.is_whole:
            warnings.append(
                "A Simple Schedule cannot cancel a contact. This one replaces the earlier one from "
                f"{readable(span_s[0])} to {readable(span_s[1])}, and has all {len(within):,} "
                "contacts that start then."
            )
    else:
        estimate = Estimate(scene, bookings)
        content = await _table(context, format, bookings, estimate, zone, not hand_over.is_whole)
        bill, warnings = estimate.total, estimate.remarks
    if zone and format not in ("csv", "xlsx"):
        warnings.append("This format is in UTC alone, so the time zone was not used.")
    kind = "bookings" if hand_over.is_whole else "changes"
    title = f"{kind} {hand_over.provider or ''} commit {hand_over.commit}"
    return Written(
        Download(title, _EXTENSIONS.get(format, format), content), bookings, bill, warnings
    )


def _event(booking: Booking, now_s: int) -> CalendarEvent:
    """Return a booking as a calendar's event, with the columns that an import reads back."""
    contact = booking.contact
    status = "past" if contact.status == "planned" and contact.end_s <= now_s else contact.status
    columns = {
        "contact_id": contact.contact_id,
        "satellite_id": contact.satellite_id,
        "antenna": contact.antenna,
        "provider": booking.provider,
        "kind": "booked" if contact.status == "planned" else contact.status,
    }
    facts = {
        "Provider": booking.provider,
        "Antenna": contact.antenna,
        "Band": contact.band,
        "Status": "cancelled" if booking.change == "cancelled" and not contact.is_lost else status,
        "Contact": contact.contact_id,
    }
    return CalendarEvent(
        contact.contact_id,
        from_unix(contact.start_s),
        from_unix(contact.end_s),
        f"{booking.satellite} at {booking.gateway}",
        "\n".join(f"{name}: {fact}" for name, fact in facts.items() if fact),
        booking.gateway,
        booking.sequence,
        booking.is_withdrawn,
        {name: value for name, value in columns.items() if value},
    )


async def _table(
    context: Context,
    format: str,
    bookings: Sequence[Booking],
    estimate: Estimate,
    zone: tzinfo | None,
    with_changes: bool,
) -> str | bytes:
    """Write bookings as CSV, or as a workbook with the estimate of the bill."""
    header, *rows = booking_rows(
        bookings, estimate.prices, zone, with_changes=with_changes, for_sheet=format == "xlsx"
    )
    if format == "csv":
        return csv_lines([header, *rows])
    await context.host.require("openpyxl")
    book = Workbook("Bookings", [str(cell) for cell in header])
    for first in range(0, len(rows), 50):
        book.append(rows[first : first + 50])
        await context.progress.advance(first / len(rows))
    if estimate.total is not None:
        book.begin_sheet("Estimate", ["provider", "gateway", "contacts", "minutes", "estimate"])
        book.append([*estimate.by_gateway(), ["Total", None, None, None, estimate.total]])
        book.append([remark] for remark in estimate.remarks)
    return book.to_bytes()


def _aws(bookings: Sequence[Booking], warnings: list[str]) -> tuple[list[Booking], str]:
    """Return the bookings that AWS must hear of, and their requests, and add any warnings."""
    # A request has no retry token, so a second one would be a second contact.
    reserved = [b for b in bookings if b.change != "cancelled" and not b.contact.provider_id]
    cancelled = [booking.before for booking in bookings if booking.before]
    unnamed = sorted({booking.gateway for booking in reserved if not booking.gateway_alias})
    lacking = sum(not (booking.satellite_alias and booking.mission_profile) for booking in reserved)
    unknown = sum(not contact.provider_id for contact in cancelled)
    held = sum(booking.change != "cancelled" for booking in bookings) - len(reserved)
    remarks = {
        f"Left out, as AWS already lists them: {held:,}.": held,
        f"{counted(lacking, 'request')} cannot be sent yet: “FILL IN” stands for an ARN. Give the "
        "satellites' and the mission profiles' ARNs with set_provider_names.": lacking,
        f"AWS numbers its stations, as in “Ohio 1”. Check {listed(unnamed)}, or give AWS's names "
        "with set_provider_names.": any(not name[-1].isdigit() for name in unnamed),
        f"AWS's id is not known for {counted(unknown, 'cancellation')}. Import its list of "
        "contacts, and export again.": unknown,
        "Send the cancellations first, and no request twice.": cancelled and reserved,
    }
    warnings += [text for text, applies in remarks.items() if applies]
    sent = [booking for booking in bookings if booking.before or not booking.contact.provider_id]
    return sent, write_aws_requests(reserved, cancelled)
