"""A launch's timeline: each satellite's passes, counted from its separation."""

import math
from collections.abc import Mapping
from datetime import datetime
from typing import Any

import numpy as np

from subpoint.analysis.corrections import DRAGLESS_STATES, OWN_GATEWAYS
from subpoint.analysis.declaration import Analysis, Runtime
from subpoint.analysis.passes.change import is_listed
from subpoint.analysis.passes.charts import timeline
from subpoint.analysis.passes.usable import geometric_passes, less_outages
from subpoint.analysis.study import Study, Window, satellite_columns
from subpoint.core.arguments import argument
from subpoint.core.times import from_unix, readable
from subpoint.core.values import Moment
from subpoint.core.wording import counted, figure, listed, shortened
from subpoint.results import table
from subpoint.results.findings import Figure, Findings, Insight
from subpoint.scene.lookup import find_satellites
from subpoint.scene.orbit_sources import own_sources, own_span_s, own_spans_s
from subpoint.scene.scene import Scene


class LaunchWindow(Window):
    start: Moment | None = argument(
        None,
        description="The separation, for a satellite that has only an element set.",
        otherwise="the earliest state vector or ephemeris, or else the clock",
    )


async def _launch_timeline(study: Study, _: LaunchWindow, runtime: Runtime) -> Findings:
    """List the passes in order of rise, with the time since separation and the silence before."""
    study.require_satellites()
    study.require_gateways()
    fleet, labels = study.fleet, study.gateway_labels
    passes = await geometric_passes(study, runtime.progress.part(0, 0.9))
    passes = await less_outages(study, passes, runtime.progress.part(0.9, 1))
    passes = passes.take(is_listed(passes, None))
    passes = passes.take(np.lexsort((passes.site, passes.satellite, passes.aos_s.round(1))))
    spans_s = [own_span_s(fleet.own_orbit(index)) for index in range(len(fleet))]
    separation_s = np.array([(span_s or study.window_s)[0] for span_s in spans_s])
    # A silence runs from the last set at any gateway.
    heard_s, silence_min = np.maximum(separation_s, study.start_s), np.zeros(len(passes))
    for row, satellite in enumerate(passes.satellite.tolist()):
        silence_min[row] = max(passes.aos_s[row] - heard_s[satellite], 0) / 60
        heard_s[satellite] = max(heard_s[satellite], passes.los_s[row])
    after_min = (passes.aos_s - separation_s[passes.satellite]) / 60
    columns = [
        *satellite_columns(study, passes.satellite),
        table.categories("gateway", "Gateway", passes.site, labels),
        table.numbers("after_separation_min", "After separation", after_min, "min", 2),
        table.times("aos", "Rise", passes.aos_s, 1),
        table.times("los", "Set", passes.los_s, 1),
        table.numbers("duration_s", "Duration", passes.duration_s, "s", 1),
        table.numbers("max_elevation_deg", "Peak", passes.max_elevation_deg, "°", 2),
        table.numbers("aos_azimuth_deg", "Rise azimuth", passes.aos_azimuth_deg, "°", 1),
        table.numbers("silence_min", "Silence before", silence_min, "min", 2),
        table.flags("cut_start", "Cut at start", passes.cut_start),
        table.flags("cut_end", "Cut at end", passes.cut_end),
    ]
    seen, firsts = np.unique(passes.satellite, return_index=True)
    headline = f"No gateway has a pass in the {study.hours:g} hours from {readable(study.start_s)}."
    if len(passes):
        is_known = spans_s[passes.satellite[0]]
        origin = "separation" if is_known else "the window's start (taken as separation)"
        headline = (
            f"{labels[passes.site[0]]} sees {shortened(fleet.names[passes.satellite[0]])} first, "
            f"{figure(after_min[0], 1)} min after {origin}, at {readable(passes.aos_s[0])}."
        )
    warnings = study.failure_warnings()
    if len(passes) and (unseen := np.setdiff1d(np.arange(len(fleet)), seen).tolist()):
        warnings.append(
            f"No gateway sees {listed([fleet.names[n] for n in unseen])} in this window."
        )
    if missed := [fleet.names[n] for n in np.flatnonzero(separation_s < study.start_s - 1)]:
        warnings.append(
            f"The window starts after the separation of {listed(missed)}, so earlier "
            "passes are missing."
        )
    own = sum(map(bool, spans_s))
    sources = [f"the first time of {own_sources(fleet)}"] * bool(own)
    sources += [f"the window's start for {counted(len(fleet) - own, 'element set')}"] * (
        own < len(fleet)
    )
    basis = f"It is taken as {', and as '.join(sources)}. These are passes: no antenna is booked."
    has_passes = bool(len(passes))
    first_min, longest_min = (after_min[0], silence_min.max()) if has_passes else (None, None)
    figures = [
        Figure.of("first_contact_min", "First contact after", first_min, "min", 1),
        Figure.of("passes", "Passes", len(passes)),
        Figure.of("longest_silence_min", "Longest wait for a pass", longest_min, "min", 1),
    ]
    if len(fleet) > 1:
        last_min = after_min[firsts].max() if len(seen) == len(fleet) else None
        figures.insert(1, Figure.of("all_heard_min", "All heard after", last_min, "min", 1))
    return Findings(
        headline=headline,
        figures=figures,
        tables=[table.Table("passes", "From separation", columns)],
        charts=[timeline(study, passes)] if has_passes else [],
        insights=[Insight(title="Separation", text=basis)],
        warnings=warnings,
    )


def _defaults(scene: Scene, given: Mapping[str, Any], start: datetime) -> dict[str, Any]:
    """Default to the satellites with own orbits, if there are any, from the first one's start."""
    fleet, typed = scene.system.fleet, Window(satellites=given.get("satellites")).satellites
    ids = find_satellites(scene, typed or ())
    if not (spans_s := own_spans_s(scene, ids)):
        return {}
    own = [str(n) for n in fleet.ids[~fleet.is_element_set]]
    return {"start": from_unix(math.ceil(min(spans_s)[0] * 1e3) / 1e3), "satellites": typed or own}


LAUNCH_TIMELINE = Analysis(
    name="launch_timeline",
    listed_under="find_passes",
    title="Launch timeline",
    description="Give a launch's timeline, with each satellite's passes counted from separation.",
    synonyms="LEOP, launch timeline, separation, after separation, after launch, early orbit",
    examples=("Show the LEOP timeline",),
    parameters=LaunchWindow,
    run=_launch_timeline,
    defaults=_defaults,
    corrections=(
        OWN_GATEWAYS,
        DRAGLESS_STATES,
    ),
)
