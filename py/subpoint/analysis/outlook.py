"""The next three hours of a few subjects: contacts, gaps and eclipses."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from subpoint.analysis.live import Instant
from subpoint.analysis.passes.usable import cut_by_outages
from subpoint.analysis.study import Study
from subpoint.orbit.constants import Floats, Indices
from subpoint.orbit.frames import teme_to_ecef
from subpoint.orbit.pass_columns import Passes
from subpoint.orbit.passes import search_passes
from subpoint.orbit.shadow import find_eclipses
from subpoint.pacing import Pace
from subpoint.scene.mutations import Interval
from subpoint.scene.system import merged
from subpoint.scene.view import Subject

AHEAD_S = 3 * 3600
MOST_SUBJECTS = 10

_LISTED = 3
_SAMPLE = 250
_MU_KM3_S2 = 398_600.8
_POLAR_RADIUS_KM = 6_356.0
_EARTH_RATE_RAD_S = 7.3e-5


@dataclass(frozen=True)
class Contact:
    other: str
    start_s: float
    end_s: float | None
    """None where it was not followed to its end."""


@dataclass
class Outlook:
    contacts: list[Contact] = field(default_factory=list)
    """The next to begin."""
    gaps: list[Interval] = field(default_factory=list)
    eclipses: list[Interval] = field(default_factory=list)


async def outlooks(now: Instant, subjects: Sequence[Subject], pace: Pace) -> dict[Subject, Outlook]:
    """For the first `MOST_SUBJECTS` satellites and gateways among `subjects`."""
    chosen = [each for each in subjects if each.kind != "constellation"][:MOST_SUBJECTS]
    ahead = replace(now.study, end_s=now.time_s + AHEAD_S)
    found: dict[Subject, Outlook] = {}
    if ids := frozenset(int(each.id) for each in chosen if each.kind == "satellite"):
        found |= await _of_satellites(replace(ahead, satellite_ids=ids), pace)
    if names := frozenset(each.id for each in chosen if each.kind == "gateway"):
        found |= await _of_gateways(replace(ahead, gateway_ids=names), now, pace)
    return found


async def _passes(study: Study, pace: Pace, indices: Indices | None = None) -> Passes:
    search = study.propagator, study.sites, study.start_s, study.end_s
    passes = await search_passes(*search, pace, indices)
    is_hit, remains = await cut_by_outages(study, passes, pace)
    passes = Passes.join([passes.take(~is_hit), remains])
    return passes.take(np.lexsort((passes.site, passes.satellite, passes.aos_s)))


def _gaps(study: Study, passes: Passes) -> list[Interval]:
    covered = merged(zip(passes.aos_s.tolist(), passes.los_s.tolist(), strict=True))
    edges = [study.start_s, *(edge for span in covered for edge in span), study.end_s]
    return [(a, b) for a, b in zip(edges[::2], edges[1::2], strict=True) if b - a > 0.5]


def _next(study: Study, passes: Passes, others: Indices, names: Sequence[str]) -> list[Contact]:
    return [
        Contact(
            names[others[row]],
            float(passes.aos_s[row]),
            float(passes.los_s[row]) if passes.los_s[row] < study.end_s else None,
        )
        for row in np.flatnonzero(passes.aos_s > study.start_s)[:_LISTED]
    ]


async def _of_satellites(study: Study, pace: Pace) -> dict[Subject, Outlook]:
    passes = await _passes(study, pace)
    eclipses = await find_eclipses(study.propagator, study.start_s, study.end_s, pace)
    found = {}
    for index, satellite_id in enumerate(study.fleet.ids.tolist()):
        own, dark = (
            passes.take(passes.satellite == index),
            eclipses.take(eclipses.satellite == index),
        )
        found[Subject(kind="satellite", id=str(satellite_id))] = Outlook(
            _next(study, own, own.site, study.gateway_labels),
            _gaps(study, own)[:_LISTED],
            list(zip(dark.start_s.tolist(), dark.end_s.tolist(), strict=True))[:_LISTED],
        )
    return found


async def _of_gateways(study: Study, now: Instant, pace: Pace) -> dict[Subject, Outlook]:
    """Exact, yet seldom needs all of a large fleet: a few satellites settle most of it."""
    fleet_size, sites = len(study.fleet), range(len(study.gateways))
    risers = await _next_risers(study, now, pace) if fleet_size > _SAMPLE else []
    size = _SAMPLE
    while True:
        sample = np.arange(0, fleet_size, max(1, fleet_size // size))
        passes = await _passes(study, pace, np.union1d(sample, risers).astype(np.intp))
        each_site = [passes.take(passes.site == site) for site in sites]
        gaps = [_gaps(study, own)[:_LISTED] for own in each_site]
        # Only a gap that is no outage could be closed by a satellite that was left out.
        if len(sample) == fleet_size or all(
            _is_downtime(study, site, gap) for site in sites for gap in gaps[site]
        ):
            return {
                Subject(kind="gateway", id=gateway.id): Outlook(
                    _next(study, own, own.satellite, study.fleet.names), own_gaps
                )
                for gateway, own, own_gaps in zip(study.gateways, each_site, gaps, strict=True)
            }
        size *= 5


async def _next_risers(study: Study, now: Instant, pace: Pace) -> list[int]:
    """The satellites that make each gateway's next contacts."""
    earliest_s = _earliest_rises_s(study, now)
    whole = study.start_s, study.end_s
    open_sites = [site for site in range(len(earliest_s)) if not _is_downtime(study, site, whole)]
    risers: list[int] = []
    for ahead_s in (15, 240, AHEAD_S):
        if not open_sites:
            break
        soon = replace(study, end_s=study.start_s + ahead_s)
        candidates = np.flatnonzero((earliest_s[open_sites] <= soon.end_s).any(axis=0))
        passes = await _passes(soon, pace, candidates)
        for site in list(open_sites):
            rising = passes.satellite[(passes.site == site) & (passes.aos_s > study.start_s)]
            risers += rising[:_LISTED].tolist()
            if len(rising) >= _LISTED:
                open_sites.remove(site)
    return risers


def _is_downtime(study: Study, site: int, span: Interval) -> bool:
    downtime = study.gateway_downtime.get(site, [])
    return any(start_s <= span[0] + 0.5 and span[1] - 0.5 <= end_s for start_s, end_s in downtime)


def _earliest_rises_s(study: Study, now: Instant) -> Floats:
    """For each gateway and satellite, a time before which no new pass can begin."""
    position_km = teme_to_ecef(now.position_teme_km, now.time_s)
    radius_km = np.linalg.norm(position_km, axis=1)
    eccentricity = study.fleet.rows["eccentricity"] + 0.005
    rate_rad_s = study.fleet.rows["mean_motion_rev_day"] * (2 * np.pi / 86_400)
    apogee_km = 1.01 * np.cbrt(_MU_KM3_S2 / rate_rad_s**2) * (1 + eccentricity)
    fastest_rad_s = 1.05 * rate_rad_s * (1 + eccentricity) ** 2
    fastest_rad_s = fastest_rad_s / np.maximum(1 - eccentricity**2, 1e-6) ** 1.5 + _EARTH_RATE_RAD_S
    mask_rad = np.radians(study.sites.mask_deg - 0.3)[:, None]
    highest_km = np.maximum(apogee_km, radius_km)
    reach_rad = (
        np.arccos(np.minimum(1, _POLAR_RADIUS_KM / highest_km * np.cos(mask_rad))) - mask_rad
    )
    up = study.sites.ecef_km / np.linalg.norm(study.sites.ecef_km, axis=1, keepdims=True)
    away_rad = np.arccos(np.clip(up @ position_km.T / radius_km, -1, 1))
    wait_s: Floats = np.nan_to_num(np.maximum(away_rad - reach_rad, 0) / fastest_rad_s, nan=np.inf)
    return now.time_s + wait_s
