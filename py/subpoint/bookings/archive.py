"""The record's past, in packed volumes, so that a commit costs no more as the record ages."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain

from pydantic import Field, ValidationError

from subpoint.bookings.commits import PAST_IN_SCENE_S
from subpoint.bookings.names import satellite_names
from subpoint.bookings.record import Event, HandOver, OperationsRecord, Volume, short_hash
from subpoint.core.errors import DamagedError
from subpoint.core.packing import pack, unpack
from subpoint.core.values import Frozen
from subpoint.scene.bookings import Commit, CommittedContact, CommittedPlan
from subpoint.scene.mutations import AntennaOutage, SatelliteOutage
from subpoint.scene.scene import Scene

_VOLUME_S = 7 * 86_400
_EVENTS_AT_HAND = 100
_MOST_OPEN_BYTES = 8_000_000
"""The most JSON whose volumes are kept open. As objects, it takes about nine times as much."""


class Past(Frozen):
    """The contents of a volume. Of two versions of one contact and commit, the later holds."""

    contacts: tuple[CommittedContact, ...] = ()
    hand_overs: tuple[HandOver, ...] = ()
    log: tuple[Event, ...] = ()
    satellites: dict[int, str] = Field({}, description="Their names at the time.")


_open: dict[Volume, tuple[Past, int]] = {}
"""The open volumes' contents and sizes in bytes, with the most recently used last."""


def opened(volume: Volume) -> Past:
    """Return the contents of a volume, and keep the most recently used ones unpacked."""
    past, _ = _open[volume] = _open.pop(volume) if volume in _open else _unpacked(volume)
    while len(_open) > 1 and sum(size for _, size in _open.values()) > _MOST_OPEN_BYTES:
        del _open[next(iter(_open))]
    return past


def _unpacked(volume: Volume) -> tuple[Past, int]:
    """Unpack a volume, and return its contents with their size."""
    try:
        text = unpack(volume.packed)
        return Past.model_validate_json(text), len(text)
    except (DamagedError, ValidationError):
        raise DamagedError(
            "An earlier part of the operations record is missing or damaged. Restoring a backup "
            "mends it."
        ) from None


def volumes_during(record: OperationsRecord, from_s: float, until_s: float) -> list[Volume]:
    return [
        volume for volume in record.volumes if volume.first_s < until_s and volume.last_s > from_s
    ]


def newest_first(record: OperationsRecord) -> Iterator[Event]:
    yield from reversed(record.log)
    for volume in reversed(record.volumes):
        yield from reversed(opened(volume).log)


def descends_from(record: OperationsRecord, event_hash: str) -> bool:
    return any(event.hash == event_hash for event in newest_first(record))


def met_by_outage(scene: Scene, contact: CommittedContact) -> CommittedContact:
    """Return the contact as failed if it is unmarked, and a real outage meets it."""
    if contact.status != "planned" or contact.replaced_in:
        return contact
    for outage in scene.outages_during(*contact.span_s):
        if isinstance(outage, SatelliteOutage):
            is_met = contact.satellite_id in outage.satellite_ids
        else:
            is_other = isinstance(outage, AntennaOutage) and outage.antenna != contact.antenna
            is_met = outage.gateway == contact.gateway and not is_other
        if is_met:
            return contact.replace(status="failed", reason=scene.describe(outage))
    return contact


def archived(
    record: OperationsRecord, scene: Scene, contacts: Sequence[CommittedContact], until_s: float
) -> OperationsRecord:
    """Return the record with these contacts in a volume, and the hand-overs that are over."""
    over = [
        hand_over
        for hand_over in record.hand_overs
        if all(change.contact.end_s <= until_s for change in hand_over.changes)
    ]
    if not (contacts or over):
        return record
    names, numbers = satellite_names(scene), {hand_over.number for hand_over in over}
    past = Past(
        contacts=tuple(met_by_outage(scene, contact) for contact in contacts),
        hand_overs=tuple(over),
        log=record.log[:-_EVENTS_AT_HAND],
        satellites={
            c.satellite_id: names[c.satellite_id] for c in contacts if c.satellite_id in names
        },
    )
    return record.replace(
        log=record.log[-_EVENTS_AT_HAND:],
        hand_overs=[
            hand_over for hand_over in record.hand_overs if hand_over.number not in numbers
        ],
        volumes=_with_more(record.volumes, past, scene.committed.series),
    )


def amended(record: OperationsRecord, changed: Mapping[str, CommittedContact]) -> OperationsRecord:
    """Return the record in whose volumes these contacts, by id, have their new marks."""
    volumes = []
    for volume in record.volumes:
        if any(volume.first_s <= contact.start_s < volume.last_s for contact in changed.values()):
            past = opened(volume)
            contacts = [c if c.replaced_in else changed.get(c.contact_id, c) for c in past.contacts]
            volumes.append(_packed(past.replace(contacts=contacts), volume.series))
        else:
            volumes.append(volume)
    return record.replace(volumes=volumes)


def _with_more(volumes: Sequence[Volume], more: Past, series: str) -> list[Volume]:
    """Return the volumes with `more` in the last, or in a new one if the last cannot take it."""
    last = volumes[-1] if volumes else None
    if not (last and last.packed and last.series == series) or _is_full(opened(last)):
        return [*volumes, _packed(more, series)]
    past = opened(last)
    both = Past(
        contacts=past.contacts + more.contacts,
        hand_overs=past.hand_overs + more.hand_overs,
        log=past.log + more.log,
        satellites=past.satellites | more.satellites,
    )
    return [*volumes[:-1], _packed(both, series)]


def _is_full(past: Past) -> bool:
    starts_s = [contact.start_s for contact in past.contacts]
    return max(starts_s, default=0) - min(starts_s, default=0) >= _VOLUME_S


def _packed(past: Past, series: str) -> Volume:
    """Compress a part of the past into a volume, with the span that its contacts cover."""
    named = [
        *past.contacts,
        *(c.contact for hand_over in past.hand_overs for c in hand_over.changes),
    ]
    packed = pack(past.model_dump_json(exclude_defaults=True))
    return Volume(
        hash=short_hash(packed),
        series=series,
        first_s=min((contact.start_s for contact in named), default=0),
        last_s=max((contact.end_s for contact in named), default=0),
        packed=packed,
    )


def past_contacts(
    record: OperationsRecord, from_s: float, until_s: float = math.inf, series: str | None = None
) -> list[CommittedContact]:
    """Return every version of the archived contacts that meet a span, oldest first."""
    versions = {
        (volume.series, contact.contact_id, contact.commit): contact
        for volume in volumes_during(record, from_s, until_s)
        if series in (None, volume.series)
        for contact in opened(volume).contacts
        if contact.end_s > from_s and contact.start_s < until_s
    }
    return [*versions.values()]


def commit_events(record: OperationsRecord, commits: Sequence[Commit]) -> dict[str, Event]:
    """Return the event of each of these commits that has one, by the commit's hash."""
    wanted, found = {commit.hash for commit in commits} - {""}, {}
    for event in newest_first(record) if wanted else ():
        if event.commit and event.commit.hash in wanted:
            found[event.commit.hash] = event
            if len(found) == len(wanted):
                break
    return found


def plan_since(plan: CommittedPlan, record: OperationsRecord, number: int) -> CommittedPlan:
    """Return the plan with every contact that it has had since a commit, from the archive too."""
    commits = chain(reversed(plan.commits), (e.commit for e in newest_first(record) if e.commit))
    times_s = (commit.time_s for commit in commits if commit.number == number)
    time_s = next(times_s, -math.inf) if number else -math.inf
    held = plan.versions
    keys = {(contact.contact_id, contact.commit) for contact in held}
    past = past_contacts(record, time_s - PAST_IN_SCENE_S, series=plan.series)
    every = [c for c in past if (c.contact_id, c.commit) not in keys] + held
    return plan.replace(
        contacts=[contact for contact in every if not contact.replaced_in],
        replaced=[contact for contact in every if contact.replaced_in],
    )
