"""Checks an imaging plan against the scene, without the planner's windows or conflicts.

It works from the published images alone, in Earth-fixed axes, with other formulas than the search.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from subpoint.core.constants import Floats
from subpoint.motion.frames import gmst_rad, teme_to_ecef, turned_east
from subpoint.motion.sun import sun_teme_km
from subpoint.planning.imaging.problem import ImagingRequest
from subpoint.scene.imaging import CommittedImage, Payload

_SAMPLES = 5
_TOLERANCE_DEG = 1e-3
_TOLERANCE_S = 2e-3


def _angle_deg(first: Floats, second: Floats) -> Floats:
    across = np.linalg.norm(np.cross(first, second), axis=-1)
    return np.asarray(np.degrees(np.arctan2(across, (first * second).sum(axis=-1))))


def _least_gap_s(payload: Payload, angle_deg: float) -> float:
    """Return the time to slew through an angle from rest to rest and settle, less a tolerance."""
    rate, acceleration = payload.slew_deg_s or 0, payload.slew_deg_s2 or 0
    peak_rate = min(rate, math.sqrt(angle_deg * acceleration))
    turn_s = angle_deg / peak_rate + peak_rate / acceleration if peak_rate else 0
    return turn_s + (payload.settle_s or 0) - _TOLERANCE_S


def faults_of(request: ImagingRequest, images: Sequence[CommittedImage]) -> Iterator[str]:
    """Yield each rule on times, pointing, light and slews that the images break."""
    scope, targets = request.scope, request.targets
    yield from (
        f"{name} is imaged twice." for name, n in Counter(i.target for i in images).items() if n > 1
    )
    if not images:
        return
    satellite = np.array([scope.fleet.index_of[image.satellite_id] for image in images])
    target = np.array([targets.index_of[image.target] for image in images])
    start_s, end_s = np.array([image.span_s for image in images]).T
    times_s, sites = np.linspace(start_s, end_s, _SAMPLES, axis=1), targets.sites.take(target)
    teme_km = scope.motion.paired_positions_teme_km(times_s.ravel(), satellite.repeat(_SAMPLES))
    position_km = teme_to_ecef(teme_km.reshape(-1, _SAMPLES, 3), times_s)
    sight_km, up = sites.ecef_km[:, None] - position_km, sites.axes[2, :3].T[:, None]
    off_nadir_deg, zenith_deg = _angle_deg(sight_km, -position_km), _angle_deg(-sight_km, up)
    sun_deg = 90 - _angle_deg(teme_to_ecef(sun_teme_km(times_s), times_s), up).max(axis=1)
    inertial_km = turned_east(sight_km, gmst_rad(times_s))
    durations_s = request.durations_s(satellite, target)
    payloads = [request.payloads[index] or Payload() for index in satellite.tolist()]
    for row, (image, payload) in enumerate(zip(images, payloads, strict=True)):
        down = scope.satellite_downtime.get(int(satellite[row]), ())
        rules = {
            "its request": image.target_in(targets) is not None,
            "the window": scope.start_s - _TOLERANCE_S <= image.start_s
            and image.end_s <= scope.end_s + _TOLERANCE_S,
            "its duration": abs(image.end_s - image.start_s - durations_s[row]) < _TOLERANCE_S,
            "its sensor": targets.sensor[target[row]].casefold() in ("", payload.sensor.casefold()),
            "the angle off nadir": off_nadir_deg[row].max()
            <= (payload.max_off_nadir_deg or 0) + _TOLERANCE_DEG,
            "the horizon": zenith_deg[row].max() <= 90 + _TOLERANCE_DEG,
            "the light": sun_deg[row] >= payload.sun_limit_deg - _TOLERANCE_DEG,
            "an outage": not any(
                a + _TOLERANCE_S < image.end_s and b - _TOLERANCE_S > image.start_s for a, b in down
            ),
        }
        yield from (f"{image.target} breaks {rule}." for rule, holds in rules.items() if not holds)

    order = np.lexsort((start_s, satellite))
    turns_deg = _angle_deg(inertial_km[order[:-1], -1], inertial_km[order[1:], 0]).tolist()
    committed = {image.target for image in request.committed}
    have_turned = {image.satellite_id for image in request.fixed if image.start_s < scope.start_s}
    for (before, row), turn_deg in zip(
        pairwise([-1, *order.tolist()]), [0, *turns_deg], strict=True
    ):
        if before >= 0 and satellite[before] == satellite[row]:
            gap_s, angle_deg = start_s[row] - end_s[before], turn_deg
        elif images[row].satellite_id in have_turned or images[row].target in committed:
            continue
        else:
            gap_s, angle_deg = start_s[row] - scope.start_s, float(off_nadir_deg[row, 0])
        if gap_s < _least_gap_s(payloads[row], angle_deg):
            yield f"There is no time to slew to {images[row].target}."
