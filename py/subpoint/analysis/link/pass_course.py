"""The passes that can be tracked, where each really begins, and the words for its two ends."""

from dataclasses import replace

import numpy as np

from subpoint.analysis.passes.usable import usable_passes
from subpoint.analysis.phrases import minutes_text
from subpoint.analysis.study import Study
from subpoint.core.constants import DAY_S
from subpoint.core.progress import Progress
from subpoint.core.times import readable
from subpoint.core.wording import figure
from subpoint.geometry.look import looks_from
from subpoint.geometry.pass_columns import Passes

# This reaches the rise of any low pass.
_LOOK_BACK_S = 1800


async def candidate_passes(study: Study, progress: Progress) -> Passes:
    """Return the passes in the order that `pass_number` counts them."""
    passes = await usable_passes(replace(study, start_s=study.start_s - _LOOK_BACK_S), progress)
    passes = passes.take(passes.los_s > study.start_s)
    return passes.take(np.lexsort((passes.site, passes.satellite, passes.aos_s.round(1))))


async def from_its_rise(study: Study, found: Passes, progress: Progress) -> Passes:
    """Return one candidate, from its rise within the last day or else from the window's start."""
    if not found.cut_start[0] or found.aos_s[0] > study.start_s - _LOOK_BACK_S + 1:
        return found
    pair = replace(
        study,
        satellite_ids=frozenset(study.fleet.ids[found.satellite].tolist()),
        gateway_ids=frozenset([study.gateways[found.site[0]].id]),
    )
    for start_s in (study.start_s - DAY_S, study.start_s):
        passes = await usable_passes(replace(pair, start_s=start_s), progress)
        passes = passes.take((passes.aos_s < study.start_s + 1) & (passes.los_s > study.start_s))
        if len(passes) == 1 and (passes.aos_s[0] > start_s + 1 or start_s == study.start_s):
            return replace(passes, satellite=found.satellite, site=found.site)
    return found


def with_hidden_ends_cut(study: Study, found: Passes) -> Passes:
    """Flag as cut an end that lies above the mask, where the Sun or the arc is too near."""
    site, ends_s = int(found.site[0]), np.r_[found.aos_s, found.los_s]
    gateway = study.gateways[site]
    if not (gateway.min_sun_angle_deg or gateway.min_arc_angle_deg):
        return found
    looks = looks_from(study.sites, site, study.motion, int(found.satellite[0]), ends_s)
    is_high = looks.elevation_deg > study.sites.limit_deg(site, looks.azimuth_deg) + 0.1
    return replace(
        found, cut_start=found.cut_start | is_high[0], cut_end=found.cut_end | is_high[1]
    )


def course_text(found: Passes) -> str:
    """Describe one pass. An end that the window or an outage makes is not a rise or a set."""
    start, span = readable(found.aos_s[0]), minutes_text(found.duration_s[0] / 60)
    first, last = figure(found.aos_azimuth_deg[0]), figure(found.los_azimuth_deg[0])
    peak = figure(found.max_elevation_deg[0], 1)
    if found.cut_start[0] and found.cut_end[0]:
        return (
            f"is in view throughout the {span} from {start}, at up to {peak}°. Its azimuth is "
            f"{first}° at the start and {last}° at the end."
        )
    if found.cut_start[0]:
        begins = f"is already in view at {start} at azimuth {first}°, reaches {peak}°"
        return f"{begins} and sets {span} later at {last}°."
    begins = f"rises at {start} at azimuth {first}°"
    if found.cut_end[0]:
        return f"{begins}, reaches {peak}° and is still in view {span} later at {last}°."
    return f"{begins}, peaks at {peak}° and sets {span} later at {last}°."
