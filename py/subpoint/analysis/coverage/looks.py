"""Revisit as imaging planners count it: in usable looks."""

import numpy as np

from subpoint.analysis.coverage.gaps import Gaps, accesses_between
from subpoint.analysis.coverage.target import Target
from subpoint.analysis.phrases import percent_text
from subpoint.analysis.study import Study, satellite_columns
from subpoint.core.arrays import dot, int64s
from subpoint.core.constants import Floats
from subpoint.core.intervals import Spans
from subpoint.core.progress import Progress
from subpoint.geometry.footprint import sun_direction_ecef
from subpoint.motion.frames import teme_to_ecef
from subpoint.results import table
from subpoint.results.findings import Figure, Insight

MOST_LOOKS = 50_000

_NARROWINGS = 28
_SHARE = (5**0.5 - 1) / 2


def look_figures(study: Study, target: Target, gaps: Gaps, within_hours: float) -> list[Figure]:
    """Return the figures of looks. None of them can improve when a satellite is taken away."""
    between_h = target.mean(study.hours / np.maximum(gaps.looks, 1)) if gaps.looks.any() else None
    seen = 100 * target.mean(gaps.first_ms <= within_hours * 3.6e6)
    # A shorter window tells that share only if all are seen in it.
    known = seen if study.hours >= within_hours - 1e-6 or gaps.visits.all() else None
    return [
        Figure.of("between_looks_h", "Between usable looks", between_h, "h", 2),
        Figure.of(
            "looks_per_day", "Looks a day", target.mean(gaps.looks * 24 / study.hours), "", 2
        ),
        Figure.of("seen_within_percent", f"Seen within {within_hours:g} h", known, "%", 2),
    ]


def look_insights(target: Target, gaps: Gaps) -> list[Insight]:
    """Note when gaps include the night, and when some targets have fewer than two looks."""
    found = []
    if target.constraints.min_sun_deg is not None:
        text = (
            "A gap includes the night, so the longest is mostly that. Compare designs by "
            "their looks."
        )
        found.append(Insight(title="Gaps count the dark", text=text))
    if gaps.count.any() and (few := target.mean(gaps.looks < 2)):
        text = (
            f"{percent_text(100 * few)} of the targets have fewer than two looks. Each counts "
            "with the whole window as its time between looks, and the true one may be longer."
        )
        found.append(Insight(title="Too few looks", text=text, tone="caution"))
    return found


async def looks_table(study: Study, target: Target, progress: Progress) -> table.Table:
    """Tabulate each access of a satellite to a place, at its least angle off nadir."""
    spans, satellite = await accesses_between(study, target, *study.window_s, progress)
    place, start_ms, end_ms = spans.unpacked()
    pairs = Spans.of(int64s(place) * len(study.fleet) + satellite, start_ms, end_ms)
    pair, start_ms, end_ms = pairs.union().unpacked()
    place, satellite = np.divmod(pair, len(study.fleet))
    start_s = study.start_s + start_ms / 1000
    end_s = study.start_s + end_ms / 1000
    sites = target.points.sites

    def off_nadir_deg(times_s: Floats) -> Floats:
        ecef_km = teme_to_ecef(study.motion.paired_positions_teme_km(times_s, satellite), times_s).T
        line_km = ecef_km - sites.ecef_km[place].T
        cosine = dot(line_km, ecef_km) / np.sqrt(dot(line_km, line_km) * dot(ecef_km, ecef_km))
        angle_deg: Floats = np.degrees(np.arccos(cosine.clip(-1, 1)))
        return angle_deg

    early_s, late_s = start_s, end_s
    for _ in range(_NARROWINGS):
        reach_s = _SHARE * (late_s - early_s)
        first_s, second_s = late_s - reach_s, early_s + reach_s
        is_earlier = off_nadir_deg(first_s) <= off_nadir_deg(second_s)
        early_s = np.where(is_earlier, early_s, first_s)
        late_s = np.where(is_earlier, second_s, late_s)
        await progress.advance(1)
    times_s = ((early_s + late_s) / 2).round(1).clip(start_s, end_s)
    sun_deg = np.degrees(
        np.arcsin(dot(sun_direction_ecef(times_s), sites.axes[2, :3][:, place]).clip(-1, 1))
    )
    columns = [
        table.times("time", "Time", times_s, 1),
        table.categories("place", "Place", place, [place.name for place in target.places]),
        *satellite_columns(study, satellite),
        table.numbers("off_nadir_deg", "Off nadir", off_nadir_deg(times_s), "°", 1),
        table.numbers("sun_elevation_deg", "Sun elevation", sun_deg, "°", 1),
        table.numbers("duration_s", "Duration", end_s - start_s, "s", 1),
    ]
    return table.Table("looks", "Looks", columns).sorted_by("time", "place", "satellite_id")
