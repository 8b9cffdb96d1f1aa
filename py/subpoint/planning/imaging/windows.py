"""The windows in which a satellite can point at a target, and why a target has none."""

from collections import defaultdict
from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from subpoint.core.arrays import concatenated, int64s
from subpoint.core.constants import Flags, Floats, Indices, Int64s
from subpoint.core.errors import LimitError
from subpoint.core.intervals import Spans, milliseconds, outside_downtime
from subpoint.core.progress import Progress
from subpoint.core.wording import rounded_up
from subpoint.geometry.accesses import Points, estimate_access_count, find_accesses
from subpoint.geometry.footprint import AccessConstraints, Sensor
from subpoint.motion.fleet import motion_of
from subpoint.planning.imaging.slews import POINTING_MARGIN_DEG
from subpoint.scene.imaging import Payload, Targets
from subpoint.scene.scope import Scope

MOST_ACCESSES = 2_000_000
# Our Sun is good to this angle, so a window that keeps it holds for a better one too.
_SUN_MARGIN_DEG = 0.01


class Obstacle(IntEnum):
    """What keeps a target out of a plan. A later one applies only if it is past the earlier."""

    NO_SENSOR = 0
    OTHER_TIME = 1
    OUT_OF_REACH = 2
    DARK = 3
    SATELLITE_DOWN = 4
    TOO_BRIEF = 5
    BUSY = 6
    RECORDER = 7
    BATTERY = 8
    NO_WEIGHT = 9


class Windows(NamedTuple):
    """Windows in order of satellite and time, in milliseconds from the scope's start."""

    satellite: Indices
    target: Indices
    start_ms: Int64s
    end_ms: Int64s

    def take(self, rows: Indices | Flags) -> "Windows":
        return Windows(*(column[rows] for column in self))


class _Group(NamedTuple):
    """Satellites that see alike, and the targets that they may take."""

    satellites: Indices
    targets: Indices
    constraints: AccessConstraints


async def find_windows(
    scope: Scope,
    payloads: Sequence[Payload | None],
    targets: Targets,
    is_wanted: Flags,
    progress: Progress,
) -> tuple[Windows, Indices]:
    """Return the wanted targets' windows, and each target's obstacle if it gets no image."""
    obstacle = np.full(len(targets), Obstacle.NO_SENSOR, np.intp)
    earliest_s = np.array([-np.inf if at_s is None else at_s for at_s in targets.earliest_s])
    latest_s = np.array([np.inf if at_s is None else at_s for at_s in targets.latest_s])
    is_open = is_wanted & (earliest_s < scope.end_s) & (latest_s > scope.start_s)
    asked_s = earliest_s.clip(*scope.window_s), latest_s.clip(*scope.window_s)
    groups = _groups(payloads, targets)
    for group in groups:
        obstacle[group.targets] = Obstacle.OTHER_TIME + is_open[group.targets]
    groups = [group._replace(targets=group.targets[is_open[group.targets]]) for group in groups]
    satellite, target, start_s, end_s = await _accesses(
        scope, groups, targets, asked_s, progress.part(0, 0.8)
    )
    obstacle[target] = Obstacle.SATELLITE_DOWN

    unseen = [
        _Group(
            group.satellites,
            group.targets[obstacle[group.targets] == Obstacle.OUT_OF_REACH],
            AccessConstraints(0, group.constraints.sensor),
        )
        for group in groups
        if group.constraints.min_sun_deg is not None
    ]
    by_night = await _accesses(scope, unseen, targets, asked_s, progress.part(0.8, 1))
    obstacle[by_night[1]] = Obstacle.DARK

    row, start_s, end_s = outside_downtime(start_s, end_s, (satellite, scope.satellite_downtime))
    pairs = int64s(satellite[row]) * len(targets) + target[row]
    edges_ms = (milliseconds(times_s, scope.start_s) for times_s in (start_s, end_s))
    pair, start_ms, end_ms = Spans.of(pairs, *edges_ms).union().unpacked()
    windows = Windows(*np.divmod(pair, len(targets)), start_ms, end_ms)
    obstacle[windows.target] = Obstacle.TOO_BRIEF
    return windows.take(np.lexsort((windows.target, start_ms, windows.satellite))), obstacle


def _groups(payloads: Sequence[Payload | None], targets: Targets) -> list[_Group]:
    """Group the satellites whose payloads see alike, with the targets that each may take."""
    alike = defaultdict(list)
    for satellite, payload in enumerate(payloads):
        if payload:
            key = payload.sensor.casefold(), payload.max_off_nadir_deg or 0, payload.sun_limit_deg
            alike[key].append(satellite)
    sensors = [sensor.casefold() for sensor in targets.sensor]
    groups = []
    for (sensor, off_nadir_deg, sun_deg), satellites in alike.items():
        takeable = np.flatnonzero([wanted in ("", sensor) for wanted in sensors])
        reach = Sensor(max(off_nadir_deg - POINTING_MARGIN_DEG, 0), 0)
        limits = AccessConstraints(0, reach, sun_deg + _SUN_MARGIN_DEG if sun_deg > -90 else None)
        groups.append(_Group(np.array(satellites, np.intp), takeable, limits))
    return groups


async def _accesses(
    scope: Scope,
    groups: Sequence[_Group],
    targets: Targets,
    asked_s: tuple[Floats, Floats],
    progress: Progress,
) -> tuple[Indices, Indices, Floats, Floats]:
    """Return the satellite, target and span of each access, cut to the times that are asked for."""
    sites, seconds = targets.sites, scope.end_s - scope.start_s
    searches = [
        (group, motion_of(scope.fleet.take(group.satellites)), Points(sites.take(group.targets)))
        for group in groups
        if len(group.targets)
    ]
    expected = sum(
        estimate_access_count(motion, points, group.constraints, seconds)
        for group, motion, points in searches
    )
    if expected > MOST_ACCESSES:
        raise LimitError(
            f"That means about {rounded_up(expected):,.0f} accesses to targets, and an imaging "
            f"plan takes at most {MOST_ACCESSES:,}. Narrow the hours or the satellites."
        )
    found = [(*np.zeros((2, 0), np.intp), *np.zeros((2, 0)))]
    for done, (group, motion, points) in enumerate(searches):
        part = progress.part(done / len(searches), (done + 1) / len(searches))
        seen = await find_accesses(motion, points, group.constraints, *scope.window_s, part)
        target = group.targets[seen.point]
        start_s = np.maximum(seen.start_s, asked_s[0][target])
        end_s = np.minimum(seen.end_s, asked_s[1][target])
        columns = group.satellites[seen.satellite], target, start_s, end_s
        found.append(tuple(column[start_s < end_s] for column in columns))
    satellite, target, start_s, end_s = concatenated(found)
    return satellite, target, start_s, end_s
