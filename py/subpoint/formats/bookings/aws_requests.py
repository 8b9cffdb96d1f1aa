"""Requests for AWS Ground Station, each as the body of one call of its API."""

import json
import re
from collections.abc import Sequence

from subpoint.core.times import iso
from subpoint.formats.bookings.booking import Booking
from subpoint.scene.bookings import CommittedContact

_UNKNOWN_ID = "FILL IN: AWS's id of the contact tagged "
_CANCELLATIONS = re.compile(r'"CancelContact"\s*:\s*\[([^\]]*)\]')


def write_aws_requests(reserved: Sequence[Booking], cancelled: Sequence[CommittedContact]) -> str:
    """Return JSON with the bodies of `ReserveContact` and `CancelContact` calls.

    An ARN that is not known is written as a prompt to fill it in.
    """
    requests = {
        "ReserveContact": [
            {
                "groundStation": booking.gateway_alias or booking.gateway,
                "startTime": iso(booking.contact.start_s),
                "endTime": iso(booking.contact.end_s),
                "missionProfileArn": booking.mission_profile or "FILL IN: a mission profile's ARN",
                "satelliteArn": booking.satellite_alias
                or f"FILL IN: the ARN of {booking.satellite}",
                "tags": {
                    "contact_id": booking.contact.contact_id,
                    "satellite_id": str(booking.contact.satellite_id),
                    "antenna": str(booking.contact.antenna),
                },
            }
            for booking in reserved
        ],
        "CancelContact": [
            {"contactId": contact.provider_id or _UNKNOWN_ID + contact.contact_id}
            for contact in cancelled
        ],
    }
    return json.dumps(requests, indent=2) + "\n"


def is_aws_requests(text: str) -> bool:
    return '"ReserveContact"' in text[:1000]


def cancelled_ids(text: str) -> list[str]:
    """Return the ids of the contacts that a file of requests cancels: AWS's, or else ours."""
    listed = "".join(_CANCELLATIONS.findall(text))
    ids = re.findall(r'"contactId"\s*:\s*"([^"]*)"', listed)
    return [contact_id.removeprefix(_UNKNOWN_ID) for contact_id in ids]
