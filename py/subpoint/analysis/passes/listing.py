"""`find_passes`: when each gateway can see each satellite."""

import numpy as np
from pydantic import JsonValue

from subpoint.analysis.corrections import DRAGLESS_STATES, HORIZON_STEPS, OWN_GATEWAYS
from subpoint.analysis.declaration import Analysis, Runtime
from subpoint.analysis.passes.change import PassChange, change_from_baseline, is_listed, tenths
from subpoint.analysis.passes.charts import peak_histogram, timeline
from subpoint.analysis.passes.summary import (
    gateway_table,
    headline,
    insights,
    key_figures,
    next_pass_text,
    totals_by_gateway,
)
from subpoint.analysis.passes.usable import cut_by_outages, geometric_passes
from subpoint.analysis.places import Places, as_gateways
from subpoint.analysis.study import Study, Window, satellite_columns
from subpoint.core.arguments import argument
from subpoint.core.constants import Floats, Indices
from subpoint.core.progress import Progress
from subpoint.geometry.pass_columns import Passes
from subpoint.results import table
from subpoint.results.findings import Findings
from subpoint.scene.scene import Scene


class PassParameters(Window):
    min_peak_deg: float | None = argument(
        None,
        "Lowest peak",
        "°",
        ge=-5,
        le=90,
        description="Leave out passes that peak below this elevation.",
        synonyms="peak, peak above, culminate, maximum elevation, high, only above, only over, "
        "one above, one over, those above, pass above, go above, higher, reach",
    )
    next_pass: bool = argument(
        False, "Lead with the next pass", synonyms="next pass, when, next contact, long until"
    )
    places: Places | None = argument(
        None,
        description='Cities, or like "Manila 14.6 120.98", in place of all gateways.',
        names="place",
        section="Other places",
    )

    def sites_in(self, scene: Scene) -> tuple[Scene, list[str]]:
        _, gateway_ids = super().sites_in(scene)
        scene, place_ids = as_gateways(scene, self.places or ())
        return scene, [*gateway_ids, *place_ids]


async def _find_passes(study: Study, parameters: PassParameters, runtime: Runtime) -> Findings:
    study.require_satellites()
    study.require_gateways()
    progress = runtime.progress
    searching = progress.part(0, 0.75, "Searching for passes")
    passes = await geometric_passes(study, searching, runtime.pool)
    change, is_hit = None, np.zeros(0, bool)
    if study.scene.has_what_ifs:
        comparing = progress.part(0.75, 0.85, "Comparing with the baseline")
        is_hit, remains = await cut_by_outages(study, passes, comparing.part(0, 0.2))
        change = await change_from_baseline(
            study, passes, is_hit, remains, parameters.min_peak_deg, comparing.part(0.2, 1)
        )
        await comparing.advance(1)
        passes = Passes.join([passes, remains])

    progress = progress.part(0.85, 1, "Building the tables")
    is_shown = is_listed(passes, parameters.min_peak_deg)
    is_shown[: len(is_hit)] &= ~is_hit
    passes = await _published(study, passes, np.flatnonzero(is_shown), progress.part(0, 0.4))
    totals = await totals_by_gateway(study, passes, progress.part(0.4, 0.6))
    charts = [timeline(study, passes), peak_histogram(passes)] if len(passes) else []
    await progress.advance(0.8)
    lead = next_pass_text(study, passes) if parameters.next_pass else ""
    return Findings(
        headline=lead + headline(study, passes, totals, change),
        figures=key_figures(passes, totals, change),
        tables=[_pass_table(study, passes), gateway_table(study, totals, change)],
        charts=charts,
        insights=insights(study, passes, totals, change),
        warnings=study.failure_warnings(),
        details=_baseline_details(change) if change else {},
    )


async def _published(study: Study, passes: Passes, rows: Indices, progress: Progress) -> Passes:
    """Return these rows of the passes, sorted by published start, satellite and gateway name."""
    rank = np.argsort(sorted(range(len(study.gateways)), key=study.gateway_labels.__getitem__))
    key = tenths(study, passes.aos_s) * len(study.fleet) + passes.satellite
    key = (key * len(rank) + rank[passes.site])[rows]
    await progress.advance(0.1)
    # A stable sort is the quick one on rows that are nearly in order, as kept passes are.
    return await passes.take_in_steps(rows[np.argsort(key, kind="stable")], progress.part(0.1, 1))


def _pass_table(study: Study, passes: Passes) -> table.Table:
    def azimuths(name: str, title: str, azimuth_deg: Floats) -> table.Column:
        return table.numbers(name, title, np.where(azimuth_deg < 359.95, azimuth_deg, 0), "°", 1)

    aos = table.times("aos", "Rise", passes.aos_s, 1)
    los = table.times("los", "Set", passes.los_s, 1)
    columns = [
        *satellite_columns(study, passes.satellite),
        table.categories("gateway", "Gateway", passes.site, study.gateway_labels),
        aos,
        los,
        table.numbers("duration_s", "Duration", los.values - aos.values, "s", 1),
        table.numbers("max_elevation_deg", "Peak elevation", passes.max_elevation_deg, "°", 2),
        table.times("peak", "Peak", passes.peak_s, 1),
        azimuths("aos_azimuth_deg", "Rise azimuth", passes.aos_azimuth_deg),
        azimuths("peak_azimuth_deg", "Peak azimuth", passes.peak_azimuth_deg),
        azimuths("los_azimuth_deg", "Set azimuth", passes.los_azimuth_deg),
        table.flags("cut_start", "Start cut", passes.cut_start),
        table.flags("cut_end", "End cut", passes.cut_end),
    ]
    return table.Table("passes", "Passes", columns)


def _baseline_details(change: PassChange) -> dict[str, JsonValue]:
    return {
        "baseline_passes": int(change.baseline_passes.sum()),
        "baseline_minutes": round(float(change.baseline_minutes.sum()), 1),
        "passes_shortened": int(change.passes_shortened.sum()),
    }


FIND_PASSES = Analysis(
    name="find_passes",
    title="Passes",
    description=(
        "Find every pass of the satellites over the gateways: rise, peak and set. With what-ifs "
        "active, also gives the passes and minutes lost or gained against the baseline."
    ),
    caption="Find passes",
    synonyms=(
        "pass, AOS, LOS, rise, overhead, overpass, flyover, visible, visibility, in view, "
        "access window, see, lose pass, next contact, contact time, come over, fly over, "
        "acquisition, contact window, contact opportunity, opportunity, over, talk to, reach, "
        "hear, contact with, set time, come up, horizon, contact, upcoming, next window, "
        "viewing, sight, long until, long till"
    ),
    examples=("When is the next pass over Troll?", "List AOS and LOS at Svalbard for the next 4 h"),
    parameters=PassParameters,
    run=_find_passes,
    corrections=(HORIZON_STEPS, OWN_GATEWAYS, DRAGLESS_STATES),
)
