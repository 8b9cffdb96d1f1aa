"""An imaging plan as a timeline, and as strips on the map."""

import numpy as np

from subpoint.analysis.study import Study
from subpoint.core.arrays import unit
from subpoint.core.constants import Flags, Floats, Indices
from subpoint.core.wording import shortened
from subpoint.motion.frames import ecef_to_geodetic, teme_to_ecef
from subpoint.planning.imaging.planner import ImagingPlan
from subpoint.results.chart import Place, Plot, Series, WorldMap

_MOST_LANES = 24
_MOST_SPANS = 1500
_MOST_PLACES = 2000
_MOST_STRIPS = 1000


def images_timeline(study: Study, plan: ImagingPlan) -> Plot:
    """Chart the images of the busiest satellites. A large plan shows its first hours."""
    taken = plan.problem.rule.candidates.take(plan.chosen)
    start_s, end_s = plan.problem.resources.times_s(plan.chosen)
    counts = np.bincount(taken.satellite)
    busy = np.count_nonzero(counts)
    lanes = np.argsort(-counts, kind="stable")[: min(busy, _MOST_LANES)]
    rows = np.flatnonzero(np.isin(taken.satellite, lanes))
    parts = [f"{len(lanes)} of {busy:,} satellites"] if len(lanes) < busy else []
    if len(rows) > _MOST_SPANS:
        rows = np.sort(rows[np.argsort(start_s[rows], kind="stable")[:_MOST_SPANS]])
        parts.append(f"first {(end_s[rows].max() - study.start_s) / 3600:.0f} hours")
    satellites, targets = study.fleet.names, plan.problem.request.targets.name
    return Plot(
        kind="timeline",
        title="Images by satellite" + (f" ({', '.join(parts)})" if parts else ""),
        x=Series.times("Start", start_s[rows].round(3)),
        x_end=Series.times("End", end_s[rows].round(3)),
        y=Series.texts("Satellite", (shortened(satellites[n]) for n in taken.satellite[rows])),
        label=Series.texts("Target", (shortened(targets[n]) for n in taken.target[rows])),
    )


def images_map(study: Study, plan: ImagingPlan, is_left_out: Flags) -> WorldMap:
    """Map the heaviest targets, and the strips of their images."""
    targets, weights = plan.problem.request.targets, plan.problem.weights
    taken = plan.problem.rule.candidates.target[plan.chosen]
    wanted = np.append(np.flatnonzero(is_left_out), taken)
    shown = wanted[np.sort(np.argsort(-weights[wanted], kind="stable")[:_MOST_PLACES])]
    places = [
        Place(
            name=shortened(targets.name[target]),
            lat_deg=targets.lat_deg[target],
            lon_deg=targets.lon_deg[target],
            group="Left out" if is_left_out[target] else "Imaged",
        )
        for target in shown.tolist()
    ]
    strips = np.sort(np.argsort(-weights[taken], kind="stable")[:_MOST_STRIPS])
    part = f" (the heaviest {len(shown):,} of {len(wanted):,})" if len(shown) < len(wanted) else ""
    outlines = _strips_deg(study, plan, plan.chosen[strips])
    paths = [[(lat_deg, lon_deg, 0.0) for lat_deg, lon_deg in outline] for outline in outlines]
    return WorldMap(title=f"Targets and strips{part}", places=places, paths=paths)


def _strips_deg(study: Study, plan: ImagingPlan, rows: Indices) -> list[list[list[float]]]:
    """Return each image's strip: a swath wide, and as long as the ground track moves in its time.

    Where no swath is stated, the strip is only its centre line.
    """
    request, taken = plan.problem.request, plan.problem.rule.candidates.take(rows)
    centre_km = request.targets.sites.ecef_km[taken.target].T
    radius_km, up = np.sqrt((centre_km**2).sum(axis=0)), unit(centre_km)

    def beneath(times_s: Floats) -> Floats:
        teme_km = study.motion.paired_positions_teme_km(times_s, taken.satellite)
        return unit(teme_to_ecef(teme_km, times_s).T)

    start_s, end_s = plan.problem.resources.times_s(rows)
    along_km = (beneath(end_s) - beneath(start_s)) * radius_km / 2
    swaths_km = np.array([(p and p.swath_km) or 0 for p in request.payloads])[taken.satellite]
    across_km = unit(np.cross(up, along_km + 1e-9, axis=0)) * swaths_km / 2
    corners = [(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)]
    points_km = np.array([centre_km + a * along_km + b * across_km for a, b in corners])
    outlines = np.stack(ecef_to_geodetic(points_km.transpose(2, 0, 1))[:2], axis=-1).round(3)
    return [
        outline if swath_km else outline[:2]
        for outline, swath_km in zip(outlines.tolist(), swaths_km, strict=True)
    ]
