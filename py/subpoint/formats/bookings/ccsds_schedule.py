"""CCSDS 902.1 Simple Schedule, out and in."""

import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from xml.etree import ElementTree

from subpoint.core.times import from_unix
from subpoint.core.wording import visible
from subpoint.formats.bookings.booking import Booking
from subpoint.formats.nested import XmlReader
from subpoint.formats.remarks import Remarks
from subpoint.formats.text import opening

_NAMESPACE = "urn:ccsds:schema:cssm:1.0.0"
_ROOT = re.compile(r"<(\w+:)?simpleSchedule\b")
_COLUMNS = {
    "scheduledActivityId": "contact_id",
    "activityStatus": "kind",
    "siteRef": "gateway",
    "apertureRef": "antenna",
    "beginningOfTrack": "start",
    "endOfTrack": "end",
}

# The schema's names. It tells the near-Earth parts of three bands from those for deep space.
_BANDS = {
    **{name.casefold(): name for name in ("HF", "VHF", "UHF", "L", "C", "Ku", "K", "V", "W")},
    **{name.casefold(): f"{name}-NE" for name in ("S", "X", "Ka")},
    **dict.fromkeys(("", "any"), "N/A"),
}
# What a schedule gives as the user of time that belongs to no satellite.
_NO_USER = re.compile(
    r"(?i)\s*(un(allocated|assigned|used)|provider-csss|none|n/?a|available|free|any|tbd|-)?\s*"
)


def _time(time_s: float) -> str:
    return from_unix(time_s).strftime("%Y-%jT%H:%M:%S.000Z")


def write_simple_schedule(
    bookings: Sequence[Booking], span_s: tuple[int, int], version: int, stamp: datetime
) -> str:
    """Write the bookings as a Simple Schedule.

    The format has no cancellation: a schedule replaces the one before it, for its span.
    """
    root = ElementTree.Element("simpleSchedule", xmlns=_NAMESPACE)
    header = {
        "originatingOrganization": "Subpoint",
        "generationTime": _time(stamp.timestamp()),
        "status": "PROVISIONAL",
        "inclusionType": "START_INCLUSION",
        "version": str(version),
        "startTime": _time(span_s[0]),
        "endTime": _time(span_s[1]),
    }
    ElementTree.SubElement(root, "simpleScheduleHeader", header)
    packages = defaultdict(list)
    for booking in bookings:
        user = booking.satellite_alias or booking.satellite
        packages[booking.contact.satellite_id, user].append(booking)
    for count, ((_, user), own) in enumerate(sorted(packages.items()), 1):
        names = {"scheduledPackageId": f"p{count}", "user": visible(user)}
        package = ElementTree.SubElement(root, "scheduledPackage", names)
        for booking in own:
            contact = booking.contact
            is_confirmed = contact.provider_id or contact.status == "flown"
            values = (
                contact.contact_id,
                "COMMITTED" if is_confirmed else "TENTATIVE",
                visible(booking.gateway_alias or booking.gateway),
                visible(booking.antenna_alias) or f"A{contact.antenna}",
                _time(contact.start_s),
                _time(contact.end_s),
            )
            attributes = dict(zip(_COLUMNS, values, strict=True))
            activity = ElementTree.SubElement(package, "scheduledActivity", attributes)
            band = _BANDS.get(contact.band.casefold(), "OTHER")
            service = {"serviceType": "TELEMETRY", "frequencyBand": band}
            ElementTree.SubElement(activity, "serviceInfo", service)
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, "unicode")}\n'


def is_simple_schedule(text: str) -> bool:
    return bool(_ROOT.search(opening(text)[:4000]))


def schedule_records(text: str, remarks: Remarks) -> list[tuple[int, dict[str, object]]]:
    """Return each activity's line, with its values under the column names of a list of windows."""
    reader = XmlReader(text)
    records: list[tuple[int, dict[str, object]]] = []
    user = ""

    def start(name: str, attributes: dict[str, str]) -> None:
        nonlocal user
        if name == "scheduledPackage":
            user = attributes.pop("user", "")
            user = "" if _NO_USER.fullmatch(user) else user
        elif name == "scheduledActivity":
            record = {column: attributes.pop(key, "") for key, column in _COLUMNS.items()}
            # An aperture's name is any text, and a number in it need not count the site's antennas.
            record["antenna_name"] = record.pop("antenna")
            records.append((reader.line, {**record, "satellite": user}))
        if name != "simpleSchedule":
            remarks.leave_unread(f"{name}.{key}" for key in attributes)

    for _ in reader.read(start, lambda _name, _text: None):
        pass
    return records
