"""What a provider's list says of the committed contacts, and of the bookings held so far."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from subpoint.formats.bookings.windows import ListedWindow
from subpoint.scene.bookings import SAME_TIME_S, AntennaWindow, CommittedContact, CommittedPlan
from subpoint.scene.scene import Scene


def _is_at(row: ListedWindow, held: CommittedContact | AntennaWindow, within_s: int) -> bool:
    return max(abs(row.start_s - held.start_s), abs(row.end_s - held.end_s)) <= within_s


class Reconciliation:
    """The effect of a provider's list on the committed plan and on the bookings.

    Rows that stand go in first, because a list also has the cancelled forerunner of a shifted
    contact.
    """

    def __init__(self, scene: Scene) -> None:
        self._plan = scene.committed
        self._contacts = {contact.contact_id: contact for contact in self._plan.contacts}
        self._ids_at, self._held_at = defaultdict(list), defaultdict(list)
        for contact in self._plan.contacts:
            self._ids_at[contact.gateway].append(contact.contact_id)
        for window in scene.windows:
            if window.is_contact:
                self._held_at[window.gateway].append(window)
        self._replaced = list(self._plan.replaced)
        self._standing: set[str] = set()
        self.released: set[AntennaWindow] = set()
        self.marks = Counter[str]()
        self.not_cancelled: list[ListedWindow] = []
        """The provider still has these, though a commit has shifted or cancelled them."""

    def _committed(
        self, row: ListedWindow, gateway: str, number: int | None
    ) -> CommittedContact | None:
        """Return the committed contact that a row is, by its id or its times, if only one fits."""
        named = self._contacts.get(row.contact_id)
        near = [named] if named else map(self._contacts.__getitem__, self._ids_at[gateway])
        found = [
            contact
            for contact in near
            if number in (None, contact.satellite_id) and _is_at(row, contact, SAME_TIME_S)
        ]
        return found[0] if len(found) == 1 else None

    def _former(self, row: ListedWindow) -> int | None:
        """Return the place of the replaced contact that this row is, to the second."""
        for place, contact in enumerate(self._replaced if row.contact_id else ()):
            if contact.contact_id == row.contact_id and _is_at(row, contact, 0):
                return place
        return None

    def stands(
        self, row: ListedWindow, gateway: str, number: int | None
    ) -> CommittedContact | None:
        """Take in a booked row, and return the committed contact that it confirms, if any."""
        contact = self._committed(row, gateway, number)
        former = None if contact and _is_at(row, contact, 0) else self._former(row)
        if former is not None:
            noted = self._replaced[former]
            self._replaced[former] = noted.replace(provider_id=row.provider_id or noted.provider_id)
            self.not_cancelled.append(row)
            return None
        name = contact.contact_id if contact else row.contact_id
        held = self._held_at[gateway]
        self.released.update(w for w in held if w.kind == "booked" and w.contact_id == name)
        if contact:
            self._standing.add(name)
            # A list that only says "booked" does not undo what is known of a flown contact.
            is_known = row.status == "planned" and contact.status in ("flown", "failed")
            self._mark(contact, row, keep_status=is_known)
        return contact

    def release(self, row: ListedWindow, gateway: str, number: int | None) -> None:
        """Take in a row that is no longer booked: mark its contact, and release its windows."""
        contact = self._committed(row, gateway, number)
        is_forerunner = self._former(row) is not None and not (contact and _is_at(row, contact, 0))
        is_forerunner |= any(row.provider_id == (c.provider_id or None) for c in self._replaced)
        if contact and contact.contact_id in self._standing:
            return
        if contact and not is_forerunner:
            self._mark(contact, row)
        for window in self._held_at[gateway]:
            has_its_id = contact and contact.contact_id == window.contact_id
            is_its_own = number == window.satellite_id or has_its_id
            if is_its_own and _is_at(row, window, 0 if is_forerunner else SAME_TIME_S):
                self.released.add(window)

    def cancel(self, ids: Iterable[str]) -> None:
        """Release the bookings with these ids, ours or the provider's, and mark no contact."""
        wanted = set(ids)
        wanted |= {
            contact.contact_id for contact in self._replaced if contact.provider_id in wanted
        }
        held = (
            window for own in self._held_at.values() for window in own if window.kind == "booked"
        )
        self.released.update(window for window in held if window.contact_id in wanted)

    def _mark(
        self, contact: CommittedContact, row: ListedWindow, *, keep_status: bool = False
    ) -> None:
        """Give a contact the status and the provider's id that its row of the list has."""
        status = contact.status if keep_status else row.status
        self.marks[status] += status != contact.status
        provider_id = row.provider_id or contact.provider_id
        reason = "The provider's list says so." if status not in (contact.status, "planned") else ""
        self._contacts[contact.contact_id] = contact.marked(
            status, self._plan.number, reason
        ).replace(provider_id=provider_id)

    @property
    def plan(self) -> CommittedPlan:
        return self._plan.replace(contacts=[*self._contacts.values()], replaced=self._replaced)
