"""Two orbits of one object: how far apart they are, and how far each pass moves."""

import math
from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime
from typing import Any

import numpy as np

from subpoint.analysis.corrections import DRAGLESS_STATES
from subpoint.analysis.declaration import Analysis, Runtime
from subpoint.analysis.study import STALE_DAYS, Study, Window, refuse_past_row_limit
from subpoint.core.arguments import argument
from subpoint.core.constants import Floats
from subpoint.core.errors import InputError
from subpoint.core.times import readable
from subpoint.core.values import SatelliteNames, Seconds
from subpoint.core.wording import counted, figure, shortened
from subpoint.geometry.pass_columns import Passes
from subpoint.geometry.passes import search_passes
from subpoint.motion.elements import ElementSets
from subpoint.motion.fleet import motion_of
from subpoint.motion.osculating import length, orbit_axes
from subpoint.motion.own import Ephemeris
from subpoint.motion.protocol import Motion
from subpoint.results import table
from subpoint.results.chart import Plot, Series, line_plot
from subpoint.results.findings import Figure, Findings, Insight
from subpoint.scene.lookup import find_satellites
from subpoint.scene.mutations import Burn
from subpoint.scene.orbit_sources import start_in_span, without_burns
from subpoint.scene.scene import Scene

_AXES = {"radial": "Radial", "along_track": "Along-track", "cross_track": "Cross-track"}
_MOST_DRAWN = 1_500
_STATES_AT_ONCE = 5_000
_CURVED_KM = 100


class OrbitPair(Window):
    satellites: SatelliteNames | None = argument(
        None,
        description="Two, the reference first. Or one, to set against its orbit without burns, "
        "or else without its slip, or else with the one that it replaced.",
        otherwise="the only one that has two orbits",
    )
    step_s: Seconds = argument(60.0, ge=1, synonyms="step, every")


def _source(orbit: ElementSets) -> str:
    """Name the kind of data that an orbit comes from, such as "ephemeris"."""
    own = without_burns(orbit.own_orbit(0))
    return "ephemeris" if isinstance(own, Ephemeris) else "state vector" if own else "element set"


def _earlier_orbit(scene: Scene, number: int, start_s: float = -math.inf) -> ElementSets | None:
    """Return a satellite's orbit without one kind of change, so that only its effect shows.

    That is the first that it has of these: the burns from `start_s` on, all burns, a slip of its
    launch, and an own orbit that outranks another.
    """
    now, held = scene.system.fleet.only(number), [c.elements for c in scene.constellations]
    burns = [mutation for mutation in scene.mutations if isinstance(mutation, Burn)]
    coming = [burn for burn in burns if burn.time.timestamp() >= start_s]
    for left_out in (coming, burns, scene.mutations):
        rest = scene.replace(mutations=[m for m in scene.mutations if m not in left_out])
        if not now.moves_as(before := rest.system.fleet.only(number))[0]:
            return before
    others = [elements.only(number) for elements in held if number in elements.index_of]
    others = [other for other in others if not other.moves_as(now)[0]]
    return ElementSets.join(others).newest() if others else None


def _chosen(scene: Scene, typed: tuple[str, ...] | None) -> list[int]:
    """Return the satellites to compare: those named, a fleet of two, or renewed own orbits."""
    if typed:
        return [*dict.fromkeys(n for text in typed for n in find_satellites(scene, [text]))]
    fleet = scene.system.fleet
    if len(fleet) == 2:
        return [*fleet.index_of]
    own = [n for n, orbit in zip(fleet.index_of, fleet.own, strict=False) if orbit]
    return [n for n in own[:100] if _earlier_orbit(scene, n)][:3]


def _pair(scene: Scene, parameters: OrbitPair, start_s: float) -> tuple[ElementSets, list[str]]:
    """Return the reference orbit and the other one as a fleet of two, with their labels."""
    ids, fleet = _chosen(scene, parameters.satellites), scene.system.fleet
    if len(ids) == 2 and (parameters.satellites or len(fleet) == 2):
        orbits = [fleet.only(n) for n in ids]
    elif len(ids) == 1 and (earlier := _earlier_orbit(scene, ids[0], start_s)):
        orbits = [earlier, fleet.only(ids[0])]
    else:
        raise InputError(
            "Name two satellites, or one that has a burn or whose ephemeris replaces an "
            "element set."
        )
    labels = [f"the {_source(orbit)} of {shortened(orbit.names[0])}" for orbit in orbits]
    if labels[0] == labels[1] and len(ids) == 2:
        labels = [f"{label} ({number})" for label, number in zip(labels, ids, strict=True)]
    elif labels[0] == labels[1]:
        labels = ["its earlier orbit", f"the present orbit of {shortened(orbits[1].names[0])}"]
    return ElementSets.join(orbits), labels


async def _compare_orbits(study: Study, parameters: OrbitPair, runtime: Runtime) -> Findings:
    """Report the second orbit's offset in the first one's axes, and how far each pass moves."""
    pair, labels = _pair(study.scene, parameters, study.start_s)
    motion, progress = motion_of(pair), runtime.progress
    firsts_s, lasts_s = motion.usable_span_s(*study.window_s)
    start_s, end_s = float(firsts_s.max()), float(lasts_s.min())
    reasons = [
        f"The comparison leaves out the times that {labels[failure.satellite]} lacks: "
        f"{failure.reason}."
        for failure in motion.failures(*study.window_s)
    ]
    times_s = (
        np.arange(start_s, end_s + 1e-3, parameters.step_s).clip(None, end_s)
        if start_s < end_s
        else np.zeros(0)
    )
    refuse_past_row_limit(len(times_s), "times")
    apart_km = np.empty((len(times_s), 3))
    for first in range(0, len(times_s), _STATES_AT_ONCE):
        block = slice(first, first + _STATES_AT_ONCE)
        positions_km, velocities_km_s = motion.states_teme(times_s[block])
        axes = orbit_axes(positions_km[0], velocities_km_s[0])
        apart_km[block] = (axes * (positions_km[1] - positions_km[0])[:, None]).sum(axis=-1)
        await progress.advance(first / len(times_s) / 2)
    is_known = ~np.isnan(apart_km[:, 0])
    if not is_known.any():
        raise InputError(" ".join(["The two orbits share no time in this window.", *reasons]))
    times_s, apart_km = times_s[is_known], apart_km[is_known]
    distance_km = length(apart_km)
    passes = await search_passes(motion, study.sites, start_s, end_s, progress.part(0.5, 1))
    moves = _pass_moves(study, passes, motion)
    shifts_s = abs(np.r_[moves.column("aos_shift_s").values, moves.column("los_shift_s").values])
    most_s = None if np.isnan(shifts_s).all() else float(np.nanmax(shifts_s))
    lost, gained = (moves.column("change").cells().count(change) for change in ("lost", "gained"))

    columns = [
        table.times("time", "Time", times_s, 1),
        *(
            table.numbers(f"{key}_km", title, apart_km[:, n], "km", 4)
            for n, (key, title) in enumerate(_AXES.items())
        ),
        table.numbers("distance_km", "Distance", distance_km, "km", 4),
    ]
    figures = [
        Figure.of("max_distance_km", "Greatest distance", distance_km.max(), "km", 3),
        *(
            Figure.of(f"max_{key}_km", f"{title}, at most", abs(apart_km[:, n]).max(), "km", 3)
            for n, (key, title) in enumerate(_AXES.items())
        ),
        Figure.of("max_pass_shift_s", "Greatest shift of a pass", most_s, "s", 1),
        Figure.of("passes_lost", "Passes lost", lost),
        Figure.of("passes_gained", "Passes gained", gained),
    ]
    headline = (
        f"{labels[1][0].upper()}{labels[1][1:]} is up to {figure(distance_km.max(), 3)} km "
        f"from {labels[0]}"
    )
    headline += "." if most_s is None else f", and passes move by up to {figure(most_s, 1)} s."
    text = (
        f"From {readable(times_s[0])} to {readable(times_s[-1])}: {labels[1]} less {labels[0]}, in "
        "the axes of the latter. Positive is higher, ahead, and later. Outages are left aside."
    )
    if distance_km.max() > _CURVED_KM:
        text += " This far apart, the orbit's curve shows as a radial difference."
    if lost or gained:
        text += f" Only one of the orbits has {counted(lost + gained, 'pass')}."
    differences = table.Table("differences", "Differences", columns)
    both = replace(study, satellite_ids=frozenset(pair.index_of))
    return Findings(
        headline=headline,
        figures=figures,
        tables=[differences, moves],
        charts=[_chart(differences)],
        insights=[Insight(title="What is compared", text=text)],
        warnings=[*reasons, *both.age_warnings(), *_stale_reference(pair, start_s, end_s)],
    )


def _stale_reference(pair: ElementSets, start_s: float, end_s: float) -> list[str]:
    """Warn if the window lies far from the epoch of the reference element set."""
    days = max(abs(float(pair.ages_days(edge_s)[0])) for edge_s in (start_s, end_s))
    text = f"The reference element set is up to {days:,.0f} days from its epoch here."
    return [text] if days > STALE_DAYS else []


def _pass_moves(study: Study, passes: Passes, motion: Motion) -> table.Table:
    """Tabulate how each pass moves between two orbits.

    Two passes over a site are the same if each is the other's nearest, within half an orbit.
    """
    middle_s, pairs = (passes.aos_s + passes.los_s) / 2, list[tuple[Any, Any]]()
    period_s = motion.mean_orbits().period_s[0]
    for site in np.unique(passes.site):
        old, new = (np.flatnonzero((passes.site == site) & (passes.satellite == n)) for n in (0, 1))
        apart_s, same = abs(middle_s[old, None] - middle_s[new]), {}
        for row in range(len(old) if len(new) else 0):
            near = apart_s[row].argmin()
            if apart_s[:, near].argmin() == row and apart_s[row, near] < period_s / 2:
                same[old[row]] = new[near]
        pairs += [(old_row, same.get(old_row, -1)) for old_row in old]
        pairs += [(-1, new_row) for new_row in np.setdiff1d(new, [*same.values()])]
    # At the window's edge or at a gap, a pass without a partner may well have one.
    is_blind = (
        passes.cut_start
        | passes.cut_end
        | motion.is_in_gap(1 - passes.satellite, middle_s[:, None])[:, 0]
    )
    pairs = [pair for pair in pairs if min(pair) >= 0 or not is_blind[max(pair)]]
    before, after = np.array(pairs, np.intp).reshape(-1, 2).T

    def change_in(values: Floats) -> Floats:
        padded = np.append(values, np.nan)
        return np.asarray(padded[after] - padded[before])

    # A cut edge is the window's, and says nothing of the orbit.
    rise_s = change_in(np.where(passes.cut_start, np.nan, passes.aos_s))
    set_s = change_in(np.where(passes.cut_end, np.nan, passes.los_s))
    shown = np.where(after < 0, before, after)
    columns = [
        table.categories("gateway", "Gateway", passes.site[shown], study.gateway_labels),
        table.times("aos", "Rise", passes.aos_s[shown], 1),
        table.times("los", "Set", passes.los_s[shown], 1),
        table.categories(
            "change", "Change", (after < 0) + 2 * (before < 0), ("moved", "lost", "gained")
        ),
        table.numbers("aos_shift_s", "Rise moves", rise_s, "s", 1),
        table.numbers("los_shift_s", "Set moves", set_s, "s", 1),
        table.numbers(
            "peak_change_deg", "Peak changes", change_in(passes.max_elevation_deg), "°", 2
        ),
    ]
    return table.Table("passes", "How each pass moves", columns).sorted_by("aos", "gateway")


def _chart(differences: table.Table) -> Plot:
    time, *axes, _ = differences.take(
        slice(None, None, len(differences) // _MOST_DRAWN + 1)
    ).columns
    return line_plot("Difference between the orbits", Series.of(time), axes, "Difference", "Axis")


def _defaults(scene: Scene, given: Mapping[str, Any], start: datetime) -> dict[str, Any]:
    """Choose the satellite and the start of a comparison whose call leaves them out."""
    typed = OrbitPair(satellites=given.get("satellites")).satellites
    ids = _chosen(scene, typed)
    only = {"satellites": [str(ids[0])]} if len(ids) == 1 else {}
    return {"start": start_in_span(scene, ids, start), **only}


COMPARE_ORBITS = Analysis(
    name="compare_orbits",
    listed_under="compare_scenarios",
    title="Orbits compared",
    caption="Compare two orbits",
    description="Compare two orbits of one object: radial, along-track and cross-track "
    "differences, and how far each pass moves.",
    synonyms="compare orbit, orbit difference, compare ephemeris, ephemeris against TLE, "
    "ephemeris versus TLE, RTN, RIC",
    examples=("Compare the orbits of Imager",),
    parameters=OrbitPair,
    run=_compare_orbits,
    defaults=_defaults,
    window_covers="burns",
    corrections=(
        "A burn's effect leaves out a slip and earlier burns.",
        DRAGLESS_STATES,
    ),
)
