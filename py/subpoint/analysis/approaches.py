"""`close_approaches`: when other objects come near the chosen satellites."""

from dataclasses import replace

import numpy as np

from subpoint.analysis.corrections import DRAGLESS_STATES
from subpoint.analysis.declaration import Analysis, Runtime
from subpoint.analysis.phrases import fleet_text, window_text
from subpoint.analysis.study import FleetWindow, Study, refuse_past_row_limit
from subpoint.core.arguments import argument
from subpoint.core.arrays import dot
from subpoint.core.constants import Floats, Indices, Int64s
from subpoint.core.errors import InputError, LimitError, Offer
from subpoint.core.times import readable
from subpoint.core.values import (
    SatelliteNames,
)
from subpoint.core.wording import counted, figure, listed, shortened, times_over
from subpoint.geometry.approaches import STEP_S, Approaches, Formations, find_approaches
from subpoint.motion.elements import ElementSets
from subpoint.motion.frames import ecef_to_geodetic, teme_to_ecef
from subpoint.results import table
from subpoint.results.chart import Plot
from subpoint.results.findings import Figure, Findings, Insight

MOST_PAIR_STEPS = 500_000_000

_TOGETHER_KM = 10.0
_CATALOGUE_OBJECTS = 10_000
"""A scene with fewer cannot hold all active satellites."""
_MOST_DOTS = 1_000
# Seen in crowded low orbits: approaches a day for each pair, for each km² of the threshold.
_APPROACH_RATE = 1e-5


class ApproachParameters(FleetWindow):
    satellites: SatelliteNames | None = argument(
        None, description="Those to screen against all others.", otherwise="all"
    )
    threshold_km: float = argument(
        10, gt=0, le=1000, synonyms="within, closer than, threshold, miss distance"
    )


async def _close_approaches(
    study: Study, parameters: ApproachParameters, runtime: Runtime
) -> Findings:
    """Screen the chosen satellites against the whole scene, and list formations separately."""
    study.require_satellites()
    everything = replace(study, satellite_ids=None)
    fleet, threshold_km = everything.fleet, parameters.threshold_km
    if len(fleet) < 2:
        raise InputError("There is no other object to screen against. Import a catalogue.")
    _refuse_past_limits(study, len(fleet), threshold_km)
    found, formations = await find_approaches(
        everything.motion,
        fleet.ids.searchsorted(study.fleet.ids),
        (study.start_s, study.end_s),
        threshold_km,
        _TOGETHER_KM,
        runtime.progress.part(0, 0.97, "Screening"),
    )
    own_km, other_km = (
        everything.motion.paired_positions_teme_km(found.time_s, satellites)
        for satellites in found[:2]
    )
    miss_km = np.linalg.norm(other_km - own_km, axis=1)
    pair, paired = (
        pairs.primary.astype(np.int64) * len(fleet) + pairs.other for pairs in (found, formations)
    )
    apart = _apart_table(fleet, formations, paired, pair, miss_km)
    is_listed = (miss_km <= threshold_km) & ~np.isin(pair, paired)
    met = _approach_table(everything, Approaches._make(column[is_listed] for column in found))
    met = met.sorted_by("miss_km", "tca", "satellite_id", "other_id")

    scope = f"within {threshold_km:g} km in {window_text(study)}"
    groups = listed(
        [shortened(constellation.name, 30) for constellation in everything.constellations]
    )
    is_a_catalogue = len(fleet) >= _CATALOGUE_OBJECTS
    screened = (
        f"Screened against {'' if is_a_catalogue else 'only '}the scene's "
        f"{counted(everything.in_orbit - 1, 'other object')} ({groups})"
        f"{'' if is_a_catalogue else ', and not the catalogue'}, {fleet_text(study)}"
    )
    verb = "has" if len(study.fleet) == 1 else "have"
    headline, charts = f"{screened} {verb} no approach {scope}.", []
    if len(met):
        (row,) = met.take(slice(1)).rows()
        keys = ["other"] if len(study.fleet) == 1 else ["satellite", "other"]
        names = [str(row[key]) for key in keys]
        headline = (
            f"{screened} {verb} {counted(len(met), 'approach', 'approaches')} {scope}. The closest "
            f"is {figure(met.column('miss_km').values[0], 3)} km: {listed(names)}, at "
            f"{readable(met.column('tca').values[0])}."
        )
        charts.append(_chart(met))
    closest_km = met.column("miss_km").values[0] if len(met) else None
    return Findings(
        headline=headline,
        figures=[
            Figure.of("approaches", "Approaches", len(met)),
            Figure.of("closest_km", "Closest", closest_km, "km", 3),
            Figure.of("objects_met", "Objects met", len(np.unique(met.column("other_id").values))),
            Figure.of("pairs_set_apart", "Pairs set apart", len(apart)),
        ],
        tables=[met, apart],
        charts=charts,
        insights=_insights(met, apart),
        warnings=[*everything.age_warnings(), *everything.failure_warnings()],
        offers=[] if is_a_catalogue else _catalogue_offers(study, parameters),
    )


def _catalogue_offers(study: Study, parameters: ApproachParameters) -> list[Offer]:
    """Return the two ways to a catalogue, and the same screening for when it is in the scene."""
    again = parameters.model_dump(mode="json")
    again["satellites"] = again["satellites"] or [
        constellation.name for constellation in study.constellations
    ]
    return [
        Offer("Fetch the catalogue", "fetch_celestrak", {"group": "active"}),
        Offer("Import one…", "import_elements", {"constellation": "Catalogue"}, opens_form=True),
        Offer("Then screen these again", "close_approaches", again),
    ]


def _refuse_past_limits(study: Study, objects: int, threshold_km: float) -> None:
    """Refuse a screening that would take too long, or that would give too many rows."""
    chosen = len(study.fleet)
    pairs = chosen * (objects - (chosen + 1) / 2)
    steps = study.hours * 3600 / STEP_S + 1
    # Propagating an object costs about as much as trying it against five others.
    if (work := (pairs + 5 * objects) * steps) > MOST_PAIR_STEPS:
        raise LimitError(
            f"Screening {fleet_text(study)} against {counted(objects, 'object')} for "
            f"{window_text(study)} is {times_over(work / MOST_PAIR_STEPS)} the limit. Name or pin "
            "fewer satellites, or shorten the window."
        )
    refuse_past_row_limit(pairs * study.hours / 24 * _APPROACH_RATE * threshold_km**2, "approaches")


def _pair_columns(fleet: ElementSets, primary: Indices, other: Indices) -> list[table.Column]:
    """Return the number and name columns of both objects in each pair."""
    return [
        table.ids("satellite_id", "Number", fleet.ids[primary]),
        table.categories("satellite", "Satellite", primary, fleet.names),
        table.ids("other_id", "Other's number", fleet.ids[other]),
        table.categories("other", "Other", other, fleet.names),
    ]


def _approach_table(study: Study, found: Approaches) -> table.Table:
    """Tabulate each approach, with its miss in the primary's radial, in- and cross-track axes."""
    fleet, time_s = study.fleet, found.time_s
    (own_km, own_km_s), (other_km, other_km_s) = (
        study.motion.paired_states_teme(time_s, satellites)
        for satellites in (found.primary, found.other)
    )
    offset_km, closing_km_s = (other_km - own_km).T, (other_km_s - own_km_s).T
    normal = np.cross(own_km, own_km_s).T
    radial, across = (vector / np.sqrt(dot(vector, vector)) for vector in (own_km.T, normal))
    along = np.cross(across, radial, axis=0)
    miss_km = np.sqrt(dot(offset_km, offset_km))
    lat_deg, lon_deg, height_km = ecef_to_geodetic(teme_to_ecef(own_km, time_s))
    ages_days = abs(fleet.ages_days(time_s, found.other))
    columns = [
        *_pair_columns(fleet, found.primary, found.other),
        table.times("tca", "Closest at", time_s, 2),
        table.numbers("miss_km", "Miss", miss_km, "km", 4),
        table.numbers("speed_km_s", "Speed", np.sqrt(dot(closing_km_s, closing_km_s)), "km/s", 3),
        table.numbers("radial_km", "Radial", dot(offset_km, radial), "km", 3),
        table.numbers("in_track_km", "In-track", dot(offset_km, along), "km", 3),
        table.numbers("cross_track_km", "Cross-track", dot(offset_km, across), "km", 3),
        table.numbers("lat_deg", "Latitude", lat_deg, "°", 2),
        table.numbers("lon_deg", "Longitude", lon_deg, "°", 2),
        table.numbers("altitude_km", "Altitude", height_km, "km", 1),
        table.numbers("other_age_days", "Other's element age", ages_days, "days", 1),
        table.flags(
            "at_edge", "At the window's edge", np.isin(time_s, [study.start_s, study.end_s])
        ),
    ]
    return table.Table("approaches", "Approaches", columns)


def _apart_table(
    fleet: ElementSets,
    formations: Formations,
    paired: Int64s,
    pair: Int64s,
    miss_km: Floats,
) -> table.Table:
    """Tabulate the pairs that stay together, with their least and greatest distances."""
    order, is_twin = np.argsort(paired), formations.furthest_km == 0
    nearest_km, theirs = np.where(is_twin, 0, np.nan), np.isin(pair, paired)
    np.fmin.at(nearest_km, order[paired[order].searchsorted(pair[theirs])], miss_km[theirs])
    reasons = ("Docked, duplicate or in formation", "Same elements")
    columns = [
        *_pair_columns(fleet, formations.primary, formations.other),
        table.categories("reason", "Why", is_twin, reasons),
        table.numbers("nearest_km", "Nearest", nearest_km, "km", 3),
        table.numbers("furthest_km", "Furthest", formations.furthest_km, "km", 3),
    ]
    return table.Table("set_apart", "Set apart", columns).sorted_by("satellite_id", "other_id")


def _chart(met: table.Table) -> Plot:
    shown = met.take(slice(_MOST_DOTS))
    labels = [
        f"{shortened(str(r['satellite']))}, {shortened(str(r['other']))}" for r in shown.rows()
    ]
    title = "Approaches" + (f" (the closest {_MOST_DOTS:,})" if len(met) > _MOST_DOTS else "")
    pairs = table.texts("pair", "Pair", labels)
    return Plot.of("scatter", title, shown.column("tca"), shown.column("miss_km"), label=pairs)


def _insights(met: table.Table, apart: table.Table) -> list[Insight]:
    found = []
    if near := int((met.column("miss_km").values < 1).sum()):
        text = "Ask the operators or a tracking service for conjunction data on these."
        title = f"{counted(near, 'approach', 'approaches')} under 1 km"
        found.append(Insight(title=title, text=text, tone="caution"))
    if len(apart):
        text = (
            f"{listed(apart.column('other').labels, 3)}: never more than {_TOGETHER_KM:g} km from "
            "a screened satellite, so taken as docked, duplicate or in formation. See “Set apart”."
        )
        found.append(Insight(title=f"{counted(len(apart), 'pair')} set apart", text=text))
    text = "Element sets are good to about a kilometre at best, and give no collision probability."
    return [*found, Insight(title="Screening only", text=text)]


CLOSE_APPROACHES = Analysis(
    name="close_approaches",
    title="Close approaches",
    description=(
        "Screen satellites against every object that is switched on, for conjunctions: the time, "
        "miss distance and speed of each. Docked and duplicate objects are set apart."
    ),
    synonyms=(
        "conjunction, close approach, collision, near miss, come close, screening, TCA, miss "
        "distance, come within, pass within, get close, near, debris, hit, collide, approach, "
        "crash, proximity, encounter, screen, too close, closer than, fly close, close "
        "call, keep out"
    ),
    examples=("Any conjunctions within 5 km?",),
    pins={"satellite": "satellites"},
    window_covers="burns",
    parameters=ApproachParameters,
    run=_close_approaches,
    corrections=(
        "Objects that have decayed are not counted among those screened.",
        DRAGLESS_STATES,
    ),
)
