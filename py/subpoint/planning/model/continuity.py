"""What a plan takes from the committed plan that it continues: its days, and what is done."""

import math
from collections import defaultdict

import numpy as np

from subpoint.core.constants import DAY_S, Int64s
from subpoint.core.intervals import meets
from subpoint.scene.bookings import CommittedContact
from subpoint.scene.scope import Scope


def is_cancelled(scope: Scope, contact: CommittedContact) -> bool:
    """Tell whether a contact is lost, or is still to come at a gateway that is gone or off."""
    is_gone = contact.gateway not in scope.scene.working_gateway_ids
    return contact.is_lost or (is_gone and contact.start_s >= scope.start_s)


class Continuity:
    """The days and the past that a plan takes from the committed plan that it continues.

    A plan that continues none starts afresh: its own days, no past, and nothing aboard.
    """

    def __init__(self, scope: Scope) -> None:
        plan, self._scope = scope.scene.plan, scope
        start_s, end_s = math.ceil(scope.start_s), math.floor(scope.end_s)
        span = plan.continued_at(start_s) if plan else None
        self.is_continued = span is not None
        self.origin_s = span[0] if span else start_s
        """Needs, gaps and recorders count from this time."""
        self.first_day_s = start_s - (start_s - self.origin_s) % int(DAY_S)
        self.committed_until_s = span[1] if span else start_s
        self.until_s = max(end_s, self.committed_until_s)
        self.outside: dict[int, list[CommittedContact]] = defaultdict(list)
        """These are each satellite's contacts, in order, that happen outside this plan."""
        self.lost: dict[int, list[CommittedContact]] = defaultdict(list)
        """These are each satellite's contacts that failed, were refused or met a past outage."""
        for contact in plan.contacts if plan and span else ():
            satellite = scope.fleet.index_of.get(contact.satellite_id)
            if satellite is None or (scope.covers(contact) and not contact.is_lost):
                continue
            if self._works(contact):
                self.outside[satellite].append(contact)
            elif contact.is_lost or contact.start_s < scope.start_s:
                self.lost[satellite].append(contact)
        self.served_until_s: Int64s = np.full(len(scope.fleet), self.origin_s, np.int64)
        """Each satellite's first gap begins at this time."""
        for satellite in self.outside:
            ends_s = (contact.end_s for contact in self.past(satellite))
            self.served_until_s[satellite] = min(max(ends_s, default=self.origin_s), end_s)

    def past(self, satellite: int) -> list[CommittedContact]:
        """Return a satellite's committed contacts that start from `origin_s` until this plan."""
        own = self.outside.get(satellite, ())
        return [
            contact for contact in own if self.origin_s <= contact.start_s < self._scope.start_s
        ]

    def _works(self, contact: CommittedContact) -> bool:
        """Tell whether a contact takes place. Unless it is marked, it does if nothing is down."""
        if contact.status != "planned":
            return contact.status == "flown"
        system = self._scope.scene.system
        down = system.contact_downtime(contact.satellite_id, contact.gateway, contact.antenna)
        return not (meets(down, *contact.span_s) or is_cancelled(self._scope, contact))
