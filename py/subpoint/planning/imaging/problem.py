"""The imaging problem of a scope: its candidates, their conflicts and the satellites' resources."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from subpoint.core.arrays import int64s
from subpoint.core.constants import Flags, Floats, Indices, Int64s
from subpoint.core.intervals import milliseconds
from subpoint.core.progress import Progress
from subpoint.motion.frames import geodetic_to_ecef_km
from subpoint.planning.imaging.candidates import (
    Candidates,
    at_starts,
    candidates_in,
    thinned,
    usual_step_s,
)
from subpoint.planning.imaging.conflicts import Conflicts, SlewRule
from subpoint.planning.imaging.resources import Resource, Resources
from subpoint.planning.imaging.slews import Agility, Pointing, angle_between_deg, lines_of_sight
from subpoint.planning.imaging.windows import Obstacle, Windows, find_windows
from subpoint.planning.model.batteries import images_by_satellite
from subpoint.scene.imaging import CommittedImage, Payload, Targets
from subpoint.scene.scope import Scope

_SIGHTS_AT_ONCE = 10_000


@dataclass(frozen=True, eq=False)
class ImagingRequest:
    """What is to be planned, apart from the resources."""

    scope: Scope
    targets: Targets
    payloads: Sequence[Payload | None]
    step_s: float | None
    duration_s: float | None
    """An image takes this long if neither its target nor its payload says."""
    fixed: Sequence[CommittedImage]
    """The committed images that this plan cannot change. Their targets are not planned again."""
    committed: Sequence[CommittedImage]
    """The committed images that it keeps where it can."""

    def durations_s(self, satellite: Indices, target: Indices) -> Floats:
        """Return each image's duration, or NaN where nothing states it."""
        own_s = np.array(self.targets.duration_s, np.float64)[target]
        usual_s = [self.duration_s or (payload and payload.duration_s) for payload in self.payloads]
        return np.where(np.isnan(own_s), np.array(usual_s, np.float64)[satellite], own_s)


@dataclass(frozen=True, eq=False)
class ImagingProblem:
    request: ImagingRequest
    weights: Floats
    """Each target's weight, or 0 if it has a fixed image."""
    windows: Windows
    obstacle: Indices
    step_s: float
    resources: Resources
    conflicts: Conflicts
    held: Indices
    """The candidates that are committed images."""
    unthinned: Candidates | None
    """All candidates, if there were too many to search them all."""

    @property
    def rule(self) -> SlewRule:
        return self.resources.rule


async def build_imaging_problem(
    request: ImagingRequest, resources: Mapping[int, list[Resource]], progress: Progress
) -> ImagingProblem:
    """Find the targets' windows, the candidate starts within them, and which of those conflict.

    Committed images that are still possible stay candidates, however the others are thinned.
    """
    scope, targets = request.scope, request.targets
    is_wanted = np.ones(len(targets), bool)
    done = [image.target_in(targets) for image in request.fixed]
    is_wanted[[target for target in done if target is not None]] = False
    weights = np.array(targets.weight, np.float64) * is_wanted
    windows, obstacle = await find_windows(
        scope, request.payloads, targets, weights > 0, progress.part(0, 0.5, "Finding windows")
    )
    obstacle[np.array(targets.weight) == 0] = Obstacle.NO_WEIGHT
    duration_ms = int64s(np.rint(request.durations_s(*windows[:2]) * 1000))
    step_s = request.step_s or usual_step_s(windows, duration_ms)
    whole_second_ms = round((math.ceil(scope.start_s) - scope.start_s) * 1000)
    every = candidates_in(
        windows, duration_ms, round(step_s * 1000), None if request.step_s else whole_second_ms
    )
    obstacle[every.target] = Obstacle.BUSY

    agility = Agility.of(request.payloads)
    reach_deg = np.array([(p and p.max_off_nadir_deg) or 0 for p in request.payloads], np.float64)
    horizon_ms = int64s(np.ceil(agility.horizon_s(reach_deg) * 1000))
    is_searched = thinned(every, weights, horizon_ms)
    held_window, held_ms = _still_possible(request, windows, duration_ms)
    keys = np.append(
        int64s(every.window[is_searched]) << 34 | every.start_ms[is_searched],
        held_keys := int64s(held_window) << 34 | held_ms,
    )
    keys = np.unique(keys)
    candidates = at_starts(windows, duration_ms, (keys >> 34).astype(np.intp), keys % 2**34)
    is_held = np.isin(int64s(candidates.window) << 34 | candidates.start_ms, held_keys)
    pointing, fits = await _pointing(request, candidates, agility, progress.part(0.5, 0.7))
    # The slew to a committed image may be under way already.
    fits |= is_held
    candidates = candidates.take(fits)
    rule = SlewRule(candidates, pointing.take(np.flatnonzero(fits)), agility, horizon_ms)
    return ImagingProblem(
        request,
        weights,
        windows,
        obstacle,
        step_s,
        Resources(rule, scope.start_s, resources),
        await Conflicts.find(rule, progress.part(0.7, 1, "Checking slews")),
        np.flatnonzero(is_held[fits]),
        None if is_searched.all() else every,
    )


def _still_possible(
    request: ImagingRequest, windows: Windows, duration_ms: Int64s
) -> tuple[Indices, Int64s]:
    """Return the window and the start of each committed image that a window still holds."""
    scope, found = request.scope, []
    by_target = np.argsort(windows.target, kind="stable")
    targets = windows.target[by_target]
    for image in request.committed:
        target = request.targets.index_of.get(image.target, -1)
        own = by_target[slice(*targets.searchsorted([target, target + 1]))]
        start_ms = int(milliseconds(image.start_s, scope.start_s))
        holds = windows.satellite[own] == scope.fleet.index_of[image.satellite_id]
        holds &= windows.start_ms[own] <= start_ms
        holds &= start_ms + duration_ms[own] <= windows.end_ms[own]
        found += [(window, start_ms) for window in own[holds].tolist()]
    window, starts_ms = int64s(found).reshape(-1, 2).T
    return window.astype(np.intp), starts_ms


async def _pointing(
    request: ImagingRequest, candidates: Candidates, agility: Agility, progress: Progress
) -> tuple[Pointing, Flags]:
    """Return the candidates' pointing, and which leave time for the first and the last slew.

    The first slew starts from the satellite's last fixed image, or else from nadir.
    """
    scope, ecef_km = request.scope, request.targets.sites.ecef_km
    start_s, end_s = (scope.start_s + ms / 1000 for ms in (candidates.start_ms, candidates.end_ms))
    sights, off_nadir_deg = np.empty((2, 3, len(candidates))), np.empty((2, len(candidates)))
    for first in range(0, len(candidates), _SIGHTS_AT_ONCE):
        some = slice(first, first + _SIGHTS_AT_ONCE)
        owners = candidates.satellite[some], ecef_km[candidates.target[some]]
        for edge, times_s in enumerate((start_s, end_s)):
            sight, nadir = lines_of_sight(scope.motion, *owners, times_s[some])
            sights[edge, :, some] = sight
            off_nadir_deg[edge, some] = angle_between_deg(sight, nadir)
        await progress.advance(first / len(candidates))

    first_turn_deg, free_from_s = off_nadir_deg[0].copy(), np.full(len(candidates), scope.start_s)
    fits = np.ones(len(candidates), bool)
    for satellite, images in images_by_satellite(scope, request.fixed).items():
        own = candidates.of_satellite(satellite)
        for image in [image for image in images if image.start_s < scope.start_s][-1:]:
            sight = _sight_of(scope, satellite, image, image.end_s)
            if not np.isnan(sight).any():
                first_turn_deg[own] = angle_between_deg(sight, sights[0, :, own])
                free_from_s[own] = image.end_s
        for image in [image for image in images if image.start_s >= scope.start_s][:1]:
            sight = _sight_of(scope, satellite, image, image.start_s)
            turn_deg = np.nan_to_num(angle_between_deg(sights[1, :, own], sight))
            fits[own] = agility.slew_s(satellite, turn_deg) <= image.start_s - end_s[own]
    fits &= agility.slew_s(candidates.satellite, first_turn_deg) <= start_s - free_from_s
    return Pointing(sights[0], sights[1], first_turn_deg, off_nadir_deg.max(axis=0)), fits


def _sight_of(scope: Scope, satellite: int, image: CommittedImage, time_s: float) -> Floats:
    ecef_km = geodetic_to_ecef_km([image.lat_deg], [image.lon_deg], 0)
    return lines_of_sight(scope.motion, np.array([satellite]), ecef_km, np.array([time_s]))[0]
