"""The changes of a proposed plan that time has overtaken, which a commit must leave out."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from subpoint.scene.bookings import CommittedContact
from subpoint.scene.provider_limits import limits_of
from subpoint.scene.scene import Scene


def without_overtaken(
    scene: Scene,
    proposed: Sequence[CommittedContact],
    told_s: float,
    now_s: float,
    turnarounds_s: Mapping[str, float],
) -> tuple[list[CommittedContact], int]:
    """Return the contacts to commit, and how many changes were left out.

    The proposal counted notice periods from `told_s`. A change is overtaken if its contact has
    begun, or has entered a notice period since. The contact then stays as it was, and so does any
    whose change needed the room.
    """
    old = {contact.contact_id: contact for contact in scene.committed.contacts}
    new = {contact.contact_id: contact for contact in proposed}
    changed = {
        name
        for name in old.keys() | new.keys()
        if name not in old or name not in new or old[name].slot != new[name].slot
    }
    gateways = {site.id: site for site in scene.gateways}
    booked = {window.contact_id for window in scene.windows if window.kind == "booked"}

    def is_too_late(contact: CommittedContact | None, *, gives_up: bool) -> bool:
        if contact is None:
            return False
        lead_s = 0.0
        if gateway := gateways.get(contact.gateway):
            lead_s = max(gateway.notice_s, gives_up * limits_of(gateway).cancel_until_s)
        return contact.start_s < now_s or told_s + lead_s <= contact.start_s < now_s + lead_s

    # What the provider itself has booked is no request of ours.
    late = {
        name
        for name in changed - (booked & new.keys())
        if is_too_late(old.get(name), gives_up=True) or is_too_late(new.get(name), gives_up=False)
    }
    restored = late
    while restored:
        waiting = [new[name] for name in (changed - late) & new.keys()]
        restored = _clashing(waiting, [old[n] for n in restored if n in old], turnarounds_s)
        late = late | restored
    staying = [contact for contact in proposed if contact.contact_id not in late]
    return [*staying, *(old[name] for name in sorted(late) if name in old)], len(late)


def _clashing(
    contacts: Sequence[CommittedContact],
    fixed: Sequence[CommittedContact],
    turnarounds_s: Mapping[str, float],
) -> set[str]:
    """Return the ids of the contacts that need a satellite or an antenna of the fixed ones."""
    taken: dict[object, list[tuple[float, float]]] = defaultdict(list)
    for contact in fixed:
        margin_s = turnarounds_s.get(contact.gateway, 0)
        taken[contact.satellite_id].append(contact.span_s)
        taken[contact.gateway, contact.antenna].append(
            (contact.start_s - margin_s, contact.end_s + margin_s)
        )
    return {
        contact.contact_id
        for contact in contacts
        for start_s, end_s in taken[contact.satellite_id] + taken[contact.gateway, contact.antenna]
        if start_s < contact.end_s and end_s > contact.start_s
    }
