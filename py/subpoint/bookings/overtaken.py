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
    old = {each.contact_id: each for each in (scene.plan.contacts if scene.plan else ())}
    new = {each.contact_id: each for each in proposed}
    changed = {
        name
        for name in old.keys() | new.keys()
        if name not in old or name not in new or old[name].slot != new[name].slot
    }
    gateways = {each.id: each for each in scene.gateways}
    booked = {each.contact_id for each in scene.windows if each.kind == "booked"}

    def is_too_late(contact: CommittedContact | None, *, gives_up: bool) -> bool:
        if contact is None:
            return False
        leads_s = [0.0]
        if gateway := gateways.get(contact.gateway):
            leads_s = [gateway.notice_s, gives_up * limits_of(gateway).cancel_until_s]
        lead_s = max(leads_s)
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
    staying = [each for each in proposed if each.contact_id not in late]
    return [*staying, *(old[name] for name in sorted(late) if name in old)], len(late)


def _clashing(
    contacts: Sequence[CommittedContact],
    fixed: Sequence[CommittedContact],
    turnarounds_s: Mapping[str, float],
) -> set[str]:
    """Return the ids of the contacts that need a satellite or an antenna of the fixed ones."""
    taken: dict[object, list[tuple[float, float]]] = defaultdict(list)
    for each in fixed:
        margin_s = turnarounds_s.get(each.gateway, 0)
        taken[each.satellite_id].append(each.span_s)
        taken[each.gateway, each.antenna].append((each.start_s - margin_s, each.end_s + margin_s))
    return {
        each.contact_id
        for each in contacts
        for start_s, end_s in (*taken[each.satellite_id], *taken[each.gateway, each.antenna])
        if start_s < each.end_s and end_s > each.start_s
    }
