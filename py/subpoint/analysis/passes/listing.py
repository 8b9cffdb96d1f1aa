"""`find_passes`: when each gateway can see each satellite."""

from dataclasses import replace

import numpy as np
from pydantic import JsonValue

from subpoint.analysis.corrections import DRAGLESS_STATES, HORIZON_STEPS, OWN_GATEWAYS
from subpoint.analysis.declaration import Analysis, Runtime
from subpoint.analysis.passes.change import PassChange, change_from_baseline, is_listed, tenths
from subpoint.analysis.passes.charts import peak_histogram, timeline
from subpoint.analysis.passes.summary import (
    Visibility,
    gateway_table,
    headline,
    insights,
    key_figures,
    next_pass_text,
    pass_text,
    totals_by_gateway,
    visibility_in,
)
from subpoint.analysis.passes.usable import cut_by_outages, geometric_passes
from subpoint.analysis.places import Places, as_gateways
from subpoint.analysis.study import Study, Window, satellite_columns
from subpoint.core.arguments import argument
from subpoint.core.constants import DAY_S, Floats, Indices
from subpoint.core.progress import Progress
from subpoint.geometry.pass_columns import Passes
from subpoint.geometry.sky import Sky, is_by_day
from subpoint.results import table
from subpoint.results.findings import Findings, Insight
from subpoint.scene.scene import Scene

_DAYS_BACK = (1, 14)
_VISIBLE = Insight(
    title="Visible passes",
    text="A satellite counts as visible while it is sunlit above the mask, and the Sun is more "
    "than 6° below the site's horizon. Its brightness and the clouds are not known.",
)


class PassParameters(Window):
    min_peak_deg: float | None = argument(
        None,
        "Lowest peak",
        ge=-5,
        le=90,
        description="Leave out passes that peak lower.",
        synonyms="peak, peak above, culminate, maximum elevation, high, only above, only over, "
        "one above, one over, those above, pass above, go above, higher, reach, "
        "ignore below, ignore under, skip below",
    )
    next_pass: bool = argument(
        False, "Lead with the next pass", synonyms="next pass, when, next contact, long until"
    )
    previous: bool = argument(
        False,
        "Give the previous pass",
        section="Earlier and visible passes",
        synonyms="previous, previous pass, last pass, most recent pass, last over, last seen",
    )
    visible: bool = argument(
        False,
        "Visible to the eye",
        description="Sunlit while the site is dark.",
        section="Earlier and visible passes",
        synonyms="visible pass, naked eye, with my eye, visual, optical, optically, telescope",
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
    """List the passes, with totals by gateway and any change from the baseline."""
    study.require_satellites()
    study.require_gateways()
    progress = runtime.progress.part(0, 0.6 if parameters.previous else 1)
    passes, change, visibility = await _listed(
        study, parameters, replace(runtime, progress=progress.part(0, 0.9))
    )
    progress = progress.part(0.9, 1, "Building the tables")
    totals = await totals_by_gateway(study, passes, progress.part(0, 0.4))
    charts = [timeline(study, passes), peak_histogram(passes)] if len(passes) else []
    columns = await _pass_columns(study, passes, visibility, progress.part(0.4, 1))
    tables = [table.Table("passes", "Passes", columns), gateway_table(study, totals, change)]
    lead = next_pass_text(study, passes, visibility) if parameters.next_pass else ""
    if parameters.previous:
        looking_back = runtime.progress.part(0.6, 1, "Looking back")
        text, previous = await _previous(study, parameters, replace(runtime, progress=looking_back))
        lead, tables = text + lead, [*tables, previous]
    return Findings(
        headline=lead + headline(study, passes, totals, change, is_visible=parameters.visible),
        figures=key_figures(passes, totals, change),
        tables=tables,
        charts=charts,
        insights=[_VISIBLE] if visibility else insights(study, passes, totals, change),
        warnings=study.failure_warnings(),
        details=_baseline_details(change) if change else {},
    )


async def _listed(
    study: Study, parameters: PassParameters, runtime: Runtime
) -> tuple[Passes, PassChange | None, Visibility | None]:
    """Return the passes in order, with the what-ifs' effect or else the times of visibility."""
    progress = runtime.progress.part(0, 0.5 if parameters.visible else 1)
    searching = progress.part(0, 0.83, "Searching for passes")
    passes = await geometric_passes(study, searching, runtime.pool)
    change, is_hit = None, np.zeros(0, bool)
    if study.scene.has_what_ifs:
        comparing = progress.part(0.83, 0.94, "Comparing with the baseline")
        is_hit, remains = await cut_by_outages(study, passes, comparing.part(0, 0.2))
        if not parameters.visible:
            change = await change_from_baseline(
                study, passes, is_hit, remains, parameters.min_peak_deg, comparing.part(0.2, 1)
            )
        await comparing.advance(1)
        passes = Passes.join([passes, remains])
    is_shown = is_listed(passes, parameters.min_peak_deg)
    is_shown[: len(is_hit)] &= ~is_hit
    passes = await _published(study, passes, np.flatnonzero(is_shown), progress.part(0.94, 1))
    if not parameters.visible:
        return passes, change, None
    looking = runtime.progress.part(0.5, 1, "Following the Sun")
    rows, visibility = visibility_in(
        await Sky.of(study.motion, study.sites, passes).visible(looking)
    )
    return passes.take(rows), None, visibility


async def _previous(
    study: Study, parameters: PassParameters, runtime: Runtime
) -> tuple[str, table.Table]:
    """Describe the last pass to set before the start, and list each pair's last in that search."""
    for days in _DAYS_BACK:
        # One more day reaches the rise of a pass that sets early in those days.
        since_s = study.start_s - days * DAY_S
        before = replace(study, start_s=since_s - DAY_S, end_s=study.start_s)
        passes, _, visibility = await _listed(before, parameters, runtime)
        ended = np.flatnonzero((since_s < passes.los_s) & (passes.los_s < study.start_s - 0.05))
        if len(ended):
            break
    latest_first = ended[np.argsort(-passes.los_s[ended].round(1), kind="stable")]
    pair = passes.satellite[latest_first] * len(study.gateways) + passes.site[latest_first]
    rows = latest_first[np.sort(np.unique(pair, return_index=True)[1])]
    text = f"There was no such pass in the {days} days before. "
    if len(rows):
        text = f"The previous pass was {pass_text(study, passes, rows[0], visibility)}. "
    columns = await _pass_columns(study, passes, visibility, runtime.progress.part(1, 1))
    return text, table.Table("previous", "Previous passes", columns).take(rows)


async def _published(study: Study, passes: Passes, rows: Indices, progress: Progress) -> Passes:
    """Return these rows of the passes, sorted by published start, satellite and gateway name."""
    rank = np.argsort(sorted(range(len(study.gateways)), key=study.gateway_labels.__getitem__))
    key = tenths(study, passes.aos_s) * len(study.fleet) + passes.satellite
    key = (key * len(rank) + rank[passes.site])[rows]
    await progress.advance(0.1)
    # A stable sort is the quick one on rows that are nearly in order, as kept passes are.
    return await passes.take_in_steps(rows[np.argsort(key, kind="stable")], progress.part(0.1, 1))


async def _pass_columns(
    study: Study, passes: Passes, visibility: Visibility | None, progress: Progress
) -> list[table.Column]:
    """Return the columns of the pass table, with the visible span if `visibility` is given."""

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
    is_day = await is_by_day(study.sites, passes, progress)
    columns.append(table.categories("day_or_night", "Day or night", is_day, ["night", "day"]))
    if visibility:
        columns[7:7] = [
            table.times("visible_from", "Visible from", visibility.from_s, 1),
            table.times("visible_until", "Visible until", visibility.until_s, 1),
            table.numbers("visible_s", "Visible for", visibility.duration_s, "s", 1),
        ]
    return columns


def _baseline_details(change: PassChange) -> dict[str, JsonValue]:
    """Return the baseline's passes and minutes, and the passes shortened, over all gateways."""
    return {
        "baseline_passes": int(change.baseline_passes.sum()),
        "baseline_minutes": round(float(change.baseline_minutes.sum()), 1),
        "passes_shortened": int(change.passes_shortened.sum()),
    }


FIND_PASSES = Analysis(
    name="find_passes",
    title="Passes",
    description=(
        "Find every pass of the satellites over the gateways: rise, peak and set. With what-ifs, "
        "also the passes and minutes lost or gained."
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
