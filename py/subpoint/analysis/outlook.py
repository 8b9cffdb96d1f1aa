"""The next three hours of a few subjects: contacts, gaps and eclipses."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from subpoint.analysis.live import Instant
from subpoint.analysis.passes.usable import less_outages, permitted
from subpoint.analysis.study import Study
from subpoint.core.constants import Floats, Indices
from subpoint.core.intervals import Interval, without
from subpoint.core.progress import Progress
from subpoint.geometry.event_bounds import earliest_rise_and_set_s
from subpoint.geometry.pass_columns import Passes
from subpoint.geometry.passes import search_passes
from subpoint.geometry.shadow import find_eclipses
from subpoint.motion.frames import teme_to_ecef
from subpoint.scene.view import Subject

AHEAD_S = 3 * 3600
MOST_SUBJECTS = 10

_LISTED = 3
_SAMPLE = 250
_SLOW_PER_GATEWAY = 6
_SLOW_PERIOD_S = 9.6 * 3600


@dataclass(frozen=True)
class NextContact:
    other: str
    start_s: float
    end_s: float | None
    """The time at which the contact ends, or None if it was not followed that far."""


@dataclass
class Outlook:
    contacts: list[NextContact] = field(default_factory=list)
    """The contacts that are next to begin."""
    gaps: list[Interval] = field(default_factory=list)
    eclipses: list[Interval] = field(default_factory=list)


async def outlooks(
    now: Instant, subjects: Sequence[Subject], progress: Progress
) -> dict[Subject, Outlook]:
    """Return the outlook of the first `MOST_SUBJECTS` satellites and gateways among `subjects`."""
    chosen = [subject for subject in subjects if subject.kind != "constellation"][:MOST_SUBJECTS]
    ahead = replace(now.study, end_s=now.time_s + AHEAD_S)
    found: dict[Subject, Outlook] = {}
    if ids := frozenset(int(subject.id) for subject in chosen if subject.kind == "satellite"):
        found |= await _of_satellites(replace(ahead, satellite_ids=ids), progress)
    if names := frozenset(subject.id for subject in chosen if subject.kind == "gateway"):
        found |= await _of_gateways(replace(ahead, gateway_ids=names), now, progress)
    return found


async def _passes(study: Study, progress: Progress, indices: Indices | None = None) -> Passes:
    """Return the usable passes of some satellites, less outages, in order of rise."""
    search = study.motion, study.sites, study.start_s, study.end_s
    passes = await search_passes(*search, progress, indices)
    passes = await permitted(study, passes, progress)
    passes = await less_outages(study, passes, progress)
    return passes.take(np.lexsort((passes.site, passes.satellite, passes.aos_s)))


def _gaps(study: Study, passes: Passes) -> list[Interval]:
    """Return the times in the window that none of these passes covers."""
    covered = sorted(zip(passes.aos_s.tolist(), passes.los_s.tolist(), strict=True))
    return [(a, b) for a, b in without([(study.start_s, study.end_s)], covered) if b - a > 0.5]


def _next(study: Study, passes: Passes, others: Indices, names: Sequence[str]) -> list[NextContact]:
    """List the first few passes that have yet to rise, each with its other end's name."""
    return [
        NextContact(
            names[others[row]],
            float(passes.aos_s[row]),
            float(passes.los_s[row]) if passes.los_s[row] < study.end_s else None,
        )
        for row in np.flatnonzero(passes.aos_s > study.start_s)[:_LISTED]
    ]


async def _of_satellites(study: Study, progress: Progress) -> dict[Subject, Outlook]:
    """Find the next contacts, gaps and eclipses of each of the study's satellites."""
    passes = await _passes(study, progress)
    eclipses = await find_eclipses(study.motion, study.start_s, study.end_s, progress)
    found = {}
    for index, satellite_id in enumerate(study.fleet.ids.tolist()):
        own = passes.take(passes.satellite == index)
        dark = eclipses.take(eclipses.satellite == index)
        found[Subject(kind="satellite", id=str(satellite_id))] = Outlook(
            _next(study, own, own.site, study.gateway_labels),
            _gaps(study, own)[:_LISTED],
            list(zip(dark.start_s.tolist(), dark.end_s.tolist(), strict=True))[:_LISTED],
        )
    return found


async def _of_gateways(study: Study, now: Instant, progress: Progress) -> dict[Subject, Outlook]:
    """Find the gateways' exact outlooks, from a sample of the fleet that grows as needed."""
    fleet_size, found = len(study.fleet), {}
    is_large = fleet_size > _SAMPLE
    risers = await _next_risers(study, now, progress) if is_large else []
    slow = _slowest_in_view(study, now) if is_large else []
    size = 1 if slow else _SAMPLE
    while True:
        sample = np.arange(0, fleet_size, max(1, fleet_size // size))
        passes = await _passes(study, progress, np.array([*sample, *risers, *slow], np.intp))
        unsettled = set()
        for site, gateway in enumerate(study.gateways):
            own = passes.take(passes.site == site)
            gaps = _gaps(study, own)[:_LISTED]
            # Only a gap that is no outage could be closed by a satellite that was left out.
            if len(sample) == fleet_size or all(_is_downtime(study, site, gap) for gap in gaps):
                contacts = _next(study, own, own.satellite, study.fleet.names)
                found[Subject(kind="gateway", id=gateway.id)] = Outlook(contacts, gaps)
            else:
                unsettled.add(gateway.id)
        if not unsettled:
            return found
        study, size = replace(study, gateway_ids=frozenset(unsettled)), max(5 * size, _SAMPLE)


def _slowest_in_view(study: Study, now: Instant) -> list[int]:
    """List, for each gateway, a few satellites so high that one pass may last the outlook."""
    site, satellite = now.in_view
    period_s = study.motion.mean_orbits().period_s
    slowest = []
    for index, gateway in enumerate(now.study.gateways):
        if gateway.id in (study.gateway_ids or ()):
            own = satellite[(site == index) & (period_s[satellite] > _SLOW_PERIOD_S)]
            slowest += own[np.argsort(-period_s[own], kind="stable")[:_SLOW_PER_GATEWAY]].tolist()
    return slowest


async def _next_risers(study: Study, now: Instant, progress: Progress) -> list[int]:
    """List the satellites that make each gateway's next contacts."""
    earliest_s = _earliest_contacts_s(study, now)
    whole = study.start_s, study.end_s
    open_sites = [site for site in range(len(earliest_s)) if not _is_downtime(study, site, whole)]
    risers: list[int] = []
    for ahead_s in (15, 240, AHEAD_S):
        if not open_sites:
            break
        soon = replace(study, end_s=study.start_s + ahead_s)
        candidates = np.flatnonzero((earliest_s[open_sites] <= soon.end_s).any(axis=0))
        passes = await _passes(soon, progress, candidates)
        for site in list(open_sites):
            rising = passes.satellite[(passes.site == site) & (passes.aos_s > study.start_s)]
            risers += rising[:_LISTED].tolist()
            if len(rising) >= _LISTED:
                open_sites.remove(site)
    return risers


def _is_downtime(study: Study, site: int, span: Interval) -> bool:
    """Tell whether a gateway is down throughout this span."""
    downtime = study.gateway_downtime.get(site, [])
    return any(start_s <= span[0] + 0.5 and span[1] - 0.5 <= end_s for start_s, end_s in downtime)


def _earliest_contacts_s(study: Study, now: Instant) -> Floats:
    """Return, for each gateway and satellite, a time before which no new contact can begin."""
    position_km = teme_to_ecef(now.position_teme_km, now.time_s)
    rise_s, set_s = earliest_rise_and_set_s(study.motion, study.window_s, position_km, study.sites)
    # One that is up begins anew only after it has set, or an outage has ended.
    for site, downtime in study.gateway_downtime.items():
        set_s[site] = np.minimum(set_s[site], _until_an_end_s(downtime, now.time_s))
    for satellite, downtime in study.satellite_downtime.items():
        set_s[:, satellite] = np.minimum(set_s[:, satellite], _until_an_end_s(downtime, now.time_s))
    return now.time_s + np.maximum(rise_s, set_s)


def _until_an_end_s(downtime: Sequence[Interval], time_s: float) -> float:
    """Return the seconds until the next end of an outage, or infinity if none ends."""
    return min((end_s - time_s for _, end_s in downtime if end_s > time_s), default=np.inf)
