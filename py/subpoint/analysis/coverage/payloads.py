"""The sensors that the scene's payloads give to `revisit`, where its call describes none."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from subpoint.analysis.coverage.target import Target, TargetParameters, target_of
from subpoint.analysis.study import Study


def target_of_payloads(
    study: Study, parameters: TargetParameters, world_deg: float
) -> tuple[Study, Target]:
    """Return the satellites that have a payload and what they are to see, or else as was asked.

    A preset's payload counts only if all the satellites have one, and the call gives no mask.
    """
    alike, is_own = defaultdict(list), False
    for number in [] if parameters.sensor else study.fleet.ids.tolist():
        profile = study.scene.profile_of(number)
        if (payload := profile.payload) and (payload.max_off_nadir_deg or payload.swath_km):
            sun_deg = -90 if parameters.at_night else payload.sun_limit_deg
            sun_deg = sun_deg if parameters.min_sun_deg is None else parameters.min_sun_deg
            alike[payload.max_off_nadir_deg or 0, payload.swath_km or 0, sun_deg].append(number)
            is_own |= "payload" not in profile.from_preset
    imagers = frozenset(number for numbers in alike.values() for number in numbers)
    if not (is_own or (len(imagers) == len(study.fleet) and study.mask_deg is None)):
        return study, target_of(study, parameters, world_deg)
    others = len(study.fleet) - len(imagers)
    study = replace(study, satellite_ids=imagers)
    sensors = sorted(alike, reverse=True)
    calls = [
        parameters.replace(
            off_nadir_deg=off_nadir_deg, swath_km=swath_km or None, min_sun_deg=sun_deg
        )
        for off_nadir_deg, swath_km, sun_deg in sensors
    ]
    widest = target_of(study, calls[0], world_deg)
    by_payload = [
        (
            np.flatnonzero(np.isin(study.fleet.ids, alike[sensor])),
            replace(widest.constraints, sensor=call.sensor, min_sun_deg=call.sun_limit_deg),
        )
        for sensor, call in zip(sensors, calls, strict=True)
    ]
    left_out = [f"Satellites without a payload are left out: {others:,}."] if others else []
    return study, replace(widest, by_payload=by_payload, warnings=[*widest.warnings, *left_out])
