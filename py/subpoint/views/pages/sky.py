"""The pass view: one pass in a site's sky. Python samples it, and the page plays the samples."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from subpoint.analysis.link.pass_course import (
    candidate_passes,
    course_text,
    from_its_rise,
    with_hidden_ends_cut,
)
from subpoint.analysis.link.pointing import Tuning, pointing_along, transmitters_of
from subpoint.analysis.places import as_gateways
from subpoint.analysis.study import Study
from subpoint.core.constants import DAY_S, Floats
from subpoint.core.errors import InputError
from subpoint.core.progress import Progress
from subpoint.core.times import iso, readable
from subpoint.core.wording import shortened
from subpoint.geometry.pass_columns import Passes
from subpoint.geometry.sky import Sky, is_by_day, sun_ecef_km
from subpoint.scene.lookup import find_satellite
from subpoint.views.page import Page, action, tab
from subpoint.views.rendering import render

_LISTED = 10
_MOST_SAMPLES = 1500
_SUN_STEP_S = 120
# A search grows with the fleet, so a large one, whose next pass is never far, looks less far ahead.
_SATELLITE_DAYS = 100
_RADIUS = 100


@tab("sky", follows_clock=True)
async def next_pass(page: Page, site: str) -> str:
    study, coming = await _coming(page, site)
    return await _view(page, site, study, coming, study, coming.take(slice(1)))


@tab("pass", follows_clock=True)
async def chosen_pass(page: Page, rest: str) -> str:
    """Return the page of the pass that `rest` names as satellite/Unix time/site.

    A pass that is not found is sought again without what-ifs, outages or a mask.
    """
    try:
        number, time, site = rest.split("/", 2)
        time_s = float(time)
        iso(time_s)
    except (ValueError, OverflowError, OSError):
        raise InputError("There is no such page.") from None
    study, coming = await _coming(page, site)
    ids = frozenset([find_satellite(study.scene, number)])
    own = replace(study, start_s=time_s, end_s=time_s + DAY_S, satellite_ids=ids)
    found = await candidate_passes(own, Progress())
    if not len(found) or found.aos_s[0] > time_s + 60:
        # The row may come from a call with a lower mask, or be a pass that an outage has taken.
        own = replace(own, scene=own.scene.replace(mutations=(), outages=()), mask_deg=0)
        found = await candidate_passes(own, Progress())
    if not len(found) or found.aos_s[0] > time_s + 60:
        raise InputError(
            f"With the scene's present elements, {own.fleet.names[0]} is not above the horizon of "
            f"{study.gateway_labels[0]} at {readable(time_s)}. Find the passes again."
        )
    return await _view(page, site, study, coming, own, found.take(slice(1)))


@action
async def refresh_sky(page: Page) -> None:
    page.refresh_tab()


async def _coming(page: Page, site: str) -> tuple[Study, Passes]:
    """Return the site's passes that are under way or to come, by their rise."""
    try:
        scene, ids = as_gateways(page.workbench.scene, [site])
    except InputError:
        raise InputError(
            f"The scene has no gateway “{shortened(site)}” that is switched on. If you saved your "
            "station, open it under Scenarios."
        ) from None
    now_s, mask_deg = page.workbench.clock.timestamp(), scene.evaluation.mask_deg
    days = min(7, _SATELLITE_DAYS / max(len(scene.system.fleet), 1))
    study = Study(scene, now_s, now_s + max(days * DAY_S, 3600), mask_deg, None, frozenset(ids))
    study.require_satellites()
    passes = await candidate_passes(study, Progress())
    # A high satellite that has long been in view would otherwise always be the next.
    order = np.argsort(passes.cut_start & (passes.aos_s < now_s), kind="stable")
    return study, passes.take(order[:_LISTED])


async def _view(
    page: Page, site: str, study: Study, coming: Passes, own: Study, found: Passes
) -> str:
    """Show the pass `found` in the study `own`, above the list of those that are coming."""
    seen = await Sky.of(study.motion, study.sites, coming).visible(Progress())
    is_day = await is_by_day(study.sites, coming, Progress())
    has_no_rise = coming.cut_start & (coming.aos_s < study.start_s)
    rows = [
        {
            "id": int(study.fleet.ids[satellite]),
            "name": study.fleet.names[satellite],
            "aos_s": None if has_no_rise[at] else coming.aos_s[at],
            "peak_s": coming.peak_s[at],
            "peak_deg": coming.max_elevation_deg[at],
            "minutes": coming.duration_s[at] / 60,
            "light": "visible" if at in seen.row else "day" if is_day[at] else "night",
        }
        for at, satellite in enumerate(coming.satellite.tolist())
    ]
    around_deg = np.arange(0, 361, 2.0)
    return render(
        "sky.html",
        site=site,
        gateway=study.gateways[0],
        label=study.gateway_labels[0],
        hours=study.hours,
        coming=rows,
        mask=_path(around_deg, study.sites.limit_deg(0, around_deg)),
        shown=await _sampled(own, found, study.start_s) if len(found) else None,
        is_next=own is study,
        is_saved=page.workbench.saved.holds(page.workbench.scene),
    )


async def _sampled(study: Study, found: Passes, now_s: float) -> dict[str, Any]:
    """Sample a pass's look angles and the Sun's place, for the page to play by its clock."""
    found = await from_its_rise(study, found, Progress())
    satellite, (aos_s,), (los_s,) = int(found.satellite[0]), found.aos_s, found.los_s
    times_s = np.linspace(aos_s, los_s, min(math.ceil(los_s - aos_s) + 1, _MOST_SAMPLES))
    looks, commands, _ = pointing_along(study, 0, satellite, times_s, Tuning(), refraction=False)
    number = int(study.fleet.ids[satellite])
    radios = [
        Tuning.of(radio.band, radio.hardware) for radio in study.scene.profile_of(number).radios
    ]
    tunings = [*radios, *transmitters_of(study.scene, number)]
    suns_s = now_s - 600 + _SUN_STEP_S * np.arange(DAY_S / 4 // _SUN_STEP_S)
    series = {
        "azimuth": np.unwrap(looks.azimuth_deg, period=360),
        "elevation": looks.elevation_deg,
        "range": looks.range_km,
        "rate": looks.range_rate_km_s,
        **_sun(study, times_s),
    }
    if commands:
        series["rotatorAzimuth"], series["rotatorElevation"] = commands[:2]
    own = replace(study, start_s=aos_s, end_s=los_s, satellite_ids=frozenset([number]))
    return {
        "warnings": own.age_warnings(),
        "id": number,
        "name": study.fleet.names[satellite],
        "course": course_text(with_hidden_ends_cut(study, found)),
        "peak_s": found.peak_s[0],
        "aos_s": aos_s,
        "track": _path(looks.azimuth_deg, looks.elevation_deg),
        "rise": _plotted(looks.azimuth_deg, looks.elevation_deg)[0],
        "tunings": [tuning for tuning in tunings if tuning.is_known],
        "has_rotator": commands is not None,
        "samples": {
            "pass": _series(times_s, series),
            "sun": _series(suns_s, _sun(study, suns_s)),
            "sets": not found.cut_end[0],
        },
    }


def _sun(study: Study, times_s: Floats) -> dict[str, Floats]:
    (azimuth_deg,), (elevation_deg,), _ = study.sites.look(sun_ecef_km(times_s).T)
    return {"sunAzimuth": np.unwrap(azimuth_deg, period=360), "sunElevation": elevation_deg}


def _series(times_s: Floats, series: dict[str, Floats]) -> dict[str, Any]:
    """Return values at even times, with the first and last of those times."""
    values = {name: samples.round(5).tolist() for name, samples in series.items()}
    return {"start_s": times_s[0], "end_s": times_s[-1], "values": values}


def _plotted(azimuth_deg: Floats, elevation_deg: Floats) -> list[list[float]]:
    """Return points of the polar plot, which has north up, east right and the zenith central."""
    radius, azimuth = _RADIUS * (1 - elevation_deg / 90), np.radians(azimuth_deg)
    points: list[list[float]] = (radius * [np.sin(azimuth), -np.cos(azimuth)]).T.round(1).tolist()
    return points


def _path(azimuth_deg: Floats, elevation_deg: Floats) -> str:
    return "M" + "L".join(f"{x},{y}" for x, y in _plotted(azimuth_deg, elevation_deg))
