"""How much a provider lets a customer book. AWS Ground Station's default quotas are built in."""

import math
import re
from typing import NamedTuple

from subpoint.scene.gateway import Gateway

_AWS = re.compile(r"\s*(aws|amazon)\b", re.IGNORECASE)
AWS_LIMITS = {
    "max_ahead_s": 7 * 86_400,
    "max_contact_min": 20,
    "max_contacts": 100,
    "max_booked_min": 1000,
    "cancel_until_s": 15 * 60,
}
"""The limits of AWS Ground Station, from its service quotas and its user guide."""


class Limits(NamedTuple):
    """A gateway's limits. One that does not apply is infinite, and `cancel_until_s` is then 0."""

    ahead_s: float
    contact_s: float
    contacts: float
    """The most contacts that may be booked at once, at all of the provider's gateways together."""
    booked_s: float
    cancel_until_s: int

    @property
    def has_quota(self) -> bool:
        return math.isfinite(min(self.contacts, self.booked_s))


NO_LIMITS = Limits(math.inf, math.inf, math.inf, math.inf, 0)


def is_aws(provider: str) -> bool:
    return bool(_AWS.match(provider))


def stated_limits(gateway: Gateway) -> dict[str, float | None]:
    """Return a gateway's limits by their terms' names, or AWS's if it runs one without any."""
    defaults = AWS_LIMITS if is_aws(gateway.provider) else {}
    own = {name: getattr(gateway, name) for name in AWS_LIMITS}
    return {name: defaults.get(name) if value is None else value for name, value in own.items()}


def limits_of(gateway: Gateway) -> Limits:
    """Return the limits on bookings at a gateway, which are infinite where there are none."""
    terms = stated_limits(gateway)
    return Limits(
        terms["max_ahead_s"] or math.inf,
        60 * (terms["max_contact_min"] or math.inf),
        terms["max_contacts"] or math.inf,
        60 * (terms["max_booked_min"] or math.inf),
        math.ceil(terms["cancel_until_s"] or 0),
    )
