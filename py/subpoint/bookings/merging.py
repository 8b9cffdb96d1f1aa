"""Two copies of one record that have gone separate ways: how they differ, and how they rejoin."""

import math
from functools import reduce
from itertools import islice
from operator import attrgetter

from subpoint.bookings.archive import newest_first
from subpoint.bookings.record import Event, OperationsRecord
from subpoint.core.times import readable
from subpoint.core.wording import shortened
from subpoint.scene.edits import add_mutation, add_outage, can_take
from subpoint.scene.renewal import imported_sets, renew
from subpoint.scene.scene import Scene

_NAMED = 3


def only_in(record: OperationsRecord, other: OperationsRecord) -> list[Event]:
    """Return the events that the other copy lacks, oldest first."""
    known = {event.hash for event in newest_first(other)}
    return [event for event in newest_first(record) if event.hash not in known][::-1]


def event_text(event: Event) -> str:
    who = f" by {shortened(event.author, 40)}" if event.author else ""
    note = f" “{shortened(event.note, 300)}”" if event.note else ""
    return f"{readable(event.time_s)}{who}: {event.text}{note}"


def side_text(events: list[Event]) -> str:
    more = f" And {len(events) - _NAMED:,} earlier." if events[_NAMED:] else ""
    newest = [*islice(map(event_text, reversed(events)), _NAMED)]
    return (" ".join(reversed(newest)) or "nothing of its own.") + more


def scene_on_top(theirs: Scene, mine: Scene, *, with_facts: bool) -> Scene:
    """Return the other copy's scene with this copy's what-ifs, elements, outages and marks.

    A side that is merely behind has no facts to add: any that they lack, they have withdrawn.
    """
    scene = renew(theirs, imported_sets(mine), force=False)
    scene = reduce(add_mutation, (m for m in mine.mutations if can_take(theirs, m)), scene)
    if with_facts:
        scene = reduce(add_outage, (o for o in mine.outages if can_take(theirs, o)), scene)
    if not (with_facts and scene.plan and mine.plan):
        return scene
    marked = {
        contact.contact_id: contact for contact in mine.plan.contacts if contact.status != "planned"
    }
    contacts = [
        contact.marked(own.status, scene.plan.number, own.reason)
        if contact.status == "planned" and (own := marked.get(contact.contact_id))
        else contact
        for contact in scene.plan.contacts
    ]
    lost = {contact.contact_id for contact in contacts if contact.is_lost}
    return scene.replace(
        plan=scene.plan.replace(contacts=contacts),
        windows=[window for window in scene.windows if window.contact_id not in lost],
    )


def record_on_top(theirs: OperationsRecord, mine: OperationsRecord) -> OperationsRecord:
    """Return a record that descends from both. Providers have had the files of both sides."""
    identity = attrgetter("wall_s", "author", "provider", "commit_hash", "format")

    news = only_in(mine, theirs)
    since_s = min((event.wall_s for event in news), default=math.inf)
    known = {*map(identity, theirs.hand_overs)}
    own = [h for h in mine.hand_overs if h.wall_s >= since_s - 1 and identity(h) not in known]
    # A provider took the files in the order in which they were written.
    ordered = sorted([*theirs.hand_overs, *own], key=lambda hand_over: hand_over.wall_s)
    last = theirs.last_hand_over + len(own)
    numbers = [hand_over.number for hand_over in theirs.hand_overs]
    numbers += range(theirs.last_hand_over + 1, last + 1)
    numbered = [file.replace(number=n) for file, n in zip(ordered, numbers, strict=True)]
    return theirs.replace(log=(*theirs.log, *news), hand_overs=numbered, last_hand_over=last)


def since_last_shift(record: OperationsRecord, author: str, visit_began_s: float) -> list[Event]:
    """Return what others have done since this author last did anything, before this visit.

    Where no author is named, that is what was done in the record's last 24 hours.
    """
    events = [e for e in record.log if not (e.author == author and e.wall_s > visit_began_s)]
    if not author:
        return [event for event in events if event.time_s >= events[-1].time_s - 86_400]
    own = [at for at, event in enumerate(events) if event.author == author]
    return events[own[-1] + 1 :] if own else events
