"""Bookings as the rows of a table, which reads back as a list of windows."""

from collections.abc import Sequence
from datetime import datetime, tzinfo

from subpoint.core.times import from_unix, iso
from subpoint.formats.bookings.booking import Booking
from subpoint.formats.tables.writing import Row

Cell = str | int | float | datetime | None


def booking_rows(
    bookings: Sequence[Booking],
    prices: Sequence[float | None],
    zone: tzinfo | None,
    *,
    with_changes: bool,
    for_sheet: bool,
) -> list[Row]:
    """Return a header and a row for each booking.

    A worksheet's times have no offset, so their header names the zone.
    """

    def utc(time_s: int) -> Cell:
        return from_unix(time_s).replace(tzinfo=None) if for_sheet else iso(time_s)

    def local(time_s: int) -> Cell:
        time = from_unix(time_s).astimezone(zone)
        return time.replace(tzinfo=None) if for_sheet else time.isoformat()

    contacts = [booking.contact for booking in bookings]
    unit = " (UTC)" if for_sheet else ""
    columns: dict[str, Sequence[Cell]] = {"contact_id": [c.contact_id for c in contacts]}
    if with_changes:
        columns["change"] = [booking.change for booking in bookings]
    columns |= {
        "provider": [booking.provider for booking in bookings],
        "gateway": [booking.gateway_alias or booking.gateway for booking in bookings],
        "antenna": [c.antenna for c in contacts],
        "satellite_id": [c.satellite_id for c in contacts],
        "satellite": [booking.satellite_alias or booking.satellite for booking in bookings],
        "band": [c.band for c in contacts],
        f"start{unit}": [utc(c.start_s) for c in contacts],
        f"end{unit}": [utc(c.end_s) for c in contacts],
    }
    if zone:
        suffix = f" (local, {zone})" if for_sheet else "_local"
        columns[f"start{suffix}"] = [local(c.start_s) for c in contacts]
        columns[f"end{suffix}"] = [local(c.end_s) for c in contacts]
    columns["duration_s"] = [c.end_s - c.start_s for c in contacts]
    columns["status"] = [_status(booking) for booking in bookings]
    if with_changes:
        formers = [booking.before if booking.change == "shifted" else None for booking in bookings]
        columns[f"former_start{unit}"] = [utc(c.start_s) if c else None for c in formers]
        columns[f"former_end{unit}"] = [utc(c.end_s) if c else None for c in formers]
        columns["former_antenna"] = [c.antenna if c else None for c in formers]
    # A shift is known to the provider by the id of the booking that it replaces.
    ids = [b.contact.provider_id or (b.before.provider_id if b.before else "") for b in bookings]
    if any(ids):
        columns["provider_id"] = ids
    if any(price is not None for price in prices):
        columns["estimated_price"] = [price and round(price, 2) for price in prices]
    return [list(columns), *zip(*columns.values(), strict=True)]


def _status(booking: Booking) -> str:
    return "cancelled" if booking.change == "cancelled" else booking.contact.status
