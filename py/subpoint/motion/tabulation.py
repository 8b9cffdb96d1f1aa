"""Turns the rows of a file into an `Ephemeris`, whose pieces can each be interpolated safely."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from subpoint.core.arrays import ranges
from subpoint.core.constants import EARTH_RATE_RAD_S, Floats, Indices
from subpoint.core.errors import InputError
from subpoint.core.progress import Progress
from subpoint.core.times import readable
from subpoint.motion.forces import height_km
from subpoint.motion.frames import turned_east
from subpoint.motion.named_frames import NamedFrame
from subpoint.motion.osculating import FARTHEST_KM, GM_KM3_S2, length
from subpoint.motion.own import WINDOW, Ephemeris
from subpoint.motion.time_scales import leap_seconds

Warn = Callable[[str, str], None]
"""A function that warns, given the plural that stands for many such warnings, and the text."""

_STEP_CHANGE = 3.0
_FINE_STEP_RAD = 0.3
_NOTED_KM, _WORST_KM = 0.1, 5.0
_TOUCHING_S = 0.01
_ROWS_AT_ONCE = 20_000
_UNDER_GROUND_KM = -0.5
_SLACK_KM_S = 0.002
"""In files made with SGP4, velocities differ from the positions' slope by up to this much."""
_NEAR_KM = 100_000
"""Within this distance, the Sun and the Moon add under a hundredth to the Earth's pull."""
# By count of nodes: the worst error on a circle, over the radius and a power of the step's angle.
_LAGRANGE_ERROR = {2: 0.125, 3: 0.065, 4: 0.042, 5: 0.031, 6: 0.024, 7: 0.019, 8: 0.016}
_HERMITE_ERROR = {2: 2.7e-3, 3: 2.1e-4, 4: 2.5e-5}


@dataclass(frozen=True)
class FileSegment:
    """Rows of an orbit file with no jump between them, at rising readings of TAI."""

    frame: NamedFrame
    tai_s: Floats
    states: Floats
    """The states are (N, 3) in km, or (N, 6) with velocities in km/s."""
    usable_tai_s: tuple[float, float] = (-np.inf, np.inf)


class _Run(NamedTuple):
    nodes: Floats
    start_s: float
    end_s: float


def refuse_impossible_places(times_s: Floats, positions_km: Floats) -> None:
    """Refuse a position that is inside the Earth, or too far away to be in orbit about it."""
    radius_km = length(positions_km)
    with np.errstate(invalid="ignore"):
        is_inside = ~(height_km(positions_km) > _UNDER_GROUND_KM)
    for rows, where in ((radius_km > FARTHEST_KM, "beyond any orbit of"), (is_inside, "inside")):
        for row in np.flatnonzero(rows)[:1]:
            raise InputError(
                f"The state at {readable(float(times_s[row]))} is {where} the Earth, "
                f"{radius_km[row]:,.0f} km from its centre. Check its units and its centre."
            )


async def tabulate(
    segments: Sequence[FileSegment], warn: Warn, progress: Progress
) -> Ephemeris | None:
    """Turn a file's segments into an ephemeris, or return None if they cover no time.

    Where segments overlap, the one that starts later holds.
    """
    runs: list[_Run] = []
    for segment in segments:
        for lead_s, rows, start_s, end_s in _between_leap_seconds(segment):
            times_s, states = segment.tai_s[rows] - lead_s, segment.states[rows].copy()
            refuse_impossible_places(times_s, states[:, :3])
            for first in range(0, len(states), _ROWS_AT_ONCE):
                block = slice(first, first + _ROWS_AT_ONCE)
                states[block] = segment.frame.to_teme(times_s[block], states[block], lead_s)
                await progress.advance(0)
            _refuse_wrong_frame(segment.frame, times_s, states[:, :3])
            for nodes in _smooth_runs(times_s, states, warn):
                runs.append(_Run(nodes, max(start_s, nodes[0, 0]), min(end_s, nodes[-1, 0])))
                await progress.advance(0)
    runs = sorted((run for run in runs if run.start_s < run.end_s), key=lambda run: run.start_s)
    for at, (run, later) in enumerate(pairwise(runs)):
        if later.start_s - run.end_s > _TOUCHING_S:
            gap = f"from {readable(run.end_s)} to {readable(later.start_s)}"
            warn("gaps", f"There is a gap {gap}, in which it is left out.")
            continue
        if run.end_s - later.start_s > _TOUCHING_S:
            warn(
                "overlaps",
                f"Segments overlap. From {readable(later.start_s)}, the earlier one is not used.",
            )
        runs[at] = run._replace(end_s=later.start_s)
    if not (runs := [run for run in runs if run.start_s < run.end_s]):
        return None
    pieces = np.array([(len(run.nodes), run.start_s, run.end_s) for run in runs], float)
    return Ephemeris(np.concatenate([run.nodes for run in runs]), pieces)


def _refuse_wrong_frame(frame: NamedFrame, times_s: Floats, positions_km: Floats) -> None:
    """Refuse rows that obey gravity only if the Earth's turn is added to them or taken away.

    Numerov's rule gives the residual acceleration of rows far enough apart to be above rounding.
    """
    if len(times_s) < 3:
        return
    stride = int(np.clip(60 // np.median(np.diff(times_s)), 1, (len(times_s) - 1) // 2))
    times_s, positions_km = times_s[::stride][:200], positions_km[::stride][:200]
    steps_s, is_fixed = np.diff(times_s), frame.kind == "ITRF"
    if not (is_even := abs(np.diff(steps_s)) < 1e-3).any():
        return

    def residual(turn_rad_s: float) -> float:
        path_km = turned_east(positions_km, turn_rad_s * (times_s - times_s[0]))
        gravity = _gravity_km_s2(path_km)
        pull_km = (gravity[2:] + 10 * gravity[1:-1] + gravity[:-2]) / 12 * steps_s[1:, None] ** 2
        misfit = length(np.diff(path_km, 2, axis=0) - pull_km) / length(pull_km)
        return float(np.median(misfit[is_even]))

    as_named, turned = residual(0), residual(EARTH_RATE_RAD_S * (-1 if is_fixed else 1))
    if as_named > 0.03 and turned < min(as_named / 8, 0.01):
        named, true = ("Earth-fixed", "inertial") if is_fixed else ("inertial", "Earth-fixed")
        raise InputError(
            f"The file's frame is {named}, but its rows follow gravity only in an {true} frame. "
            "Correct the frame that its header names."
        )


def _between_leap_seconds(segment: FileSegment) -> Iterator[tuple[float, slice, float, float]]:
    """Split a segment at leap seconds, which Unix time skips and orbits do not.

    Yield TAI's lead, the rows, and the span in Unix seconds of each part.
    """
    dates_s, leads_s = leap_seconds()
    edges_s = np.r_[-np.inf, dates_s, np.inf]
    first, last = (dates_s + leads_s[1:]).searchsorted(segment.tai_s[[0, -1]], "right")
    for era in range(first, last + 1):
        lead_s, (from_s, to_s) = float(leads_s[era]), edges_s[era : era + 2]
        low, high = segment.tai_s.searchsorted([from_s + lead_s, to_s + lead_s])
        start_s, end_s = (tai_s - lead_s for tai_s in segment.usable_tai_s)
        rows = slice(max(low - WINDOW, 0), high + WINDOW)
        yield lead_s, rows, max(start_s, from_s), min(end_s, to_s)


def _error_km(radius_km: Floats, step_rad: Floats, count: int, has_velocity: bool) -> Floats:
    """Estimate the worst error of interpolating so many nodes at this step along a circle."""
    if has_velocity:
        return radius_km * _HERMITE_ERROR[min(count, 4)] * step_rad ** (2 * min(count, 4))
    return radius_km * _LAGRANGE_ERROR[min(count, WINDOW)] * step_rad ** min(count, WINDOW)


def _smooth_runs(times_s: Floats, states: Floats, warn: Warn) -> Iterator[Floats]:
    """Yield runs of (N, 4) nodes, split where very unlike steps would make a polynomial swing."""
    if len(times_s) < 2:
        return
    steps_s, radius_km = np.diff(times_s), length(states[:, :3])
    radius_km = np.minimum(radius_km[1:], radius_km[:-1])
    step_rad = steps_s * np.sqrt(GM_KM3_S2 / radius_km**3)
    is_hole = _error_km(radius_km, step_rad, WINDOW, states.shape[1] == 6) > _WORST_KM
    expected_km = radius_km * (step_rad**5 / 100 + step_rad**3 / 500) + _SLACK_KM_S * steps_s
    is_odd = (_misfit_km(steps_s, states) > 0.5 + expected_km) & ~is_hole
    for row in np.flatnonzero(is_odd)[:1]:
        warn(
            "places where rows disagree",
            f"Its rows do not follow one orbit near {readable(times_s[row])} ({is_odd.sum():,} of "
            f"{len(is_odd):,} steps): a burn within a segment, a damaged row, or a wrong frame or "
            "unit. Positions there may be kilometres off.",
        )
    if not is_odd.any() and states.shape[1] == 6 and _defies_gravity(steps_s, step_rad, states):
        warn(
            "segments that defy gravity",
            f"From {readable(times_s[0])} it does not move as gravity would have it. Unless it is "
            "under thrust, the file names a wrong frame or unit.",
        )
    if is_odd.mean() > 0.5:
        states = states[:, :3]
        is_hole = _error_km(radius_km, step_rad, WINDOW, False) > _WORST_KM
    has_velocity = states.shape[1] == 6
    changes = abs(np.diff(np.log(steps_s))) > np.log(_STEP_CHANGE)
    cuts = np.r_[0, 1 + np.flatnonzero(changes), len(steps_s)]
    if not has_velocity:
        # A few positions alone say too little, so a short run stays with its neighbours.
        is_long = np.diff(cuts) >= WINDOW - 1
        cuts = cuts[np.r_[True, is_long[:-1] & is_long[1:], True]]
    holes = np.flatnonzero(is_hole)
    for first, last in pairwise(np.unique(np.r_[cuts, holes, holes + 1]).tolist()):
        steps, rows = slice(first, last), slice(first, last + 1)
        error_km = _error_km(
            radius_km[steps], step_rad[steps], last - first + 1, has_velocity
        ).max()
        span = f"From {readable(times_s[first])} to {readable(times_s[last])}"
        if error_km > _WORST_KM:
            warn("sparse spans", f"{span} its rows are too few or too far apart to be used.")
            continue
        run = times_s[rows], states[rows], step_rad[steps]
        if (error_km := max(error_km, _perigee_error_km(*run))) > _NOTED_KM:
            warn(
                "sparse spans",
                f"{span} its rows lie so far apart that positions between them may be "
                f"{error_km:.1f} km off.",
            )
        yield _filled(*run)


def _gravity_km_s2(positions_km: Floats) -> Floats:
    return -GM_KM3_S2 * positions_km / length(positions_km)[:, None] ** 3


def _defies_gravity(steps_s: Floats, step_rad: Floats, states: Floats) -> bool:
    """Tell whether most steps' changes of velocity disagree with gravity.

    A rotating frame that is taken for an inertial one is off by a tenth or more.
    """
    gravity = _gravity_km_s2(states[:, :3])
    gain_km_s = (gravity[1:] + gravity[:-1]) / 2 * steps_s[:, None]
    allowed_km_s = (0.02 + step_rad**2 / 2) * length(gain_km_s) + 2e-5
    is_off = length(np.diff(states[:, 3:], axis=0) - gain_km_s) > allowed_km_s
    return bool((is_off & (length(states[1:, :3]) < _NEAR_KM)).mean() > 0.5)


def _misfit_km(steps_s: Floats, states: Floats) -> Floats:
    """Return, for each step, how far its rows are from what gravity and their neighbours imply."""
    positions_km, h = states[:, :3], steps_s[:, None]
    gravity = _gravity_km_s2(positions_km)
    chords_km = np.diff(positions_km, axis=0)
    if states.shape[1] == 6:
        mean_km_s = (states[1:, 3:] + states[:-1, 3:]) / 2 - h / 12 * np.diff(gravity, axis=0)
        return length(chords_km - mean_km_s * h)
    # Numerov's rule, which needs even steps. Flattening adds up to 0.4% to gravity.
    pull_km = (gravity[2:] + 10 * gravity[1:-1] + gravity[:-2]) / 12 * h[1:] ** 2
    misfit_km = length(np.diff(chords_km, axis=0) - pull_km) - 0.005 * length(pull_km)
    return np.append(0.0, np.where(abs(np.diff(steps_s)) < 1e-3, misfit_km, 0))


def _filled(times_s: Floats, states: Floats, step_rad: Floats) -> Floats:
    """Add interpolated nodes where there are too few, or where velocities can mend long steps."""
    has_velocity, count = states.shape[1] == 6, len(times_s)
    parts = np.full(count - 1, -((1 - WINDOW) // (count - 1)), np.intp)
    if has_velocity:
        parts = np.maximum(parts, np.ceil(step_rad / _FINE_STEP_RAD).astype(np.intp))
    if parts.max() == 1:
        return np.column_stack([times_s, states[:, :3]])
    step, part = ranges(np.zeros_like(parts), parts)
    at_s = times_s[step] + np.diff(times_s)[step] * part / parts[step]
    positions_km = _newton(times_s, states, step, at_s)[0]
    return np.vstack([np.column_stack([at_s, positions_km]), np.r_[times_s[-1], states[-1, :3]]])


def _newton(
    times_s: Floats, states: Floats, step: Indices, at_s: Floats, *, further: bool = False
) -> tuple[Floats, Floats]:
    """Interpolate within the steps by Newton's divided differences, with velocities if given.

    Return the positions and the series' last term. `further` takes one more row in.
    """
    has_velocity, count = states.shape[1] == 6, len(times_s)
    width = min(count, 4 if has_velocity else WINDOW)
    first = (step + 1 - width // 2).clip(0, count - width)
    window = first + np.arange(width).repeat(1 + has_velocity)[:, None]
    if further:
        window = np.vstack([window, np.where(first > 0, first - 1, width)])
    nodes_s, table = times_s[window][..., None], states[window, :3]
    positions_km, product = table[0].copy(), np.ones((len(at_s), 1))
    for order in range(1, len(window)):
        apart_s = nodes_s[order:] - nodes_s[:-order]
        table = np.diff(table, axis=0) / np.where(apart_s, apart_s, 1)
        # Over a node that stands twice, the first divided difference is its velocity.
        if order == 1 and has_velocity:
            table[::2] = states[window[:-1:2], 3:]
        product *= at_s[:, None] - nodes_s[order - 1]
        positions_km += table[0] * product
    return positions_km, table[0] * product


def _perigee_error_km(times_s: Floats, states: Floats, step_rad: Floats) -> float:
    """Estimate the interpolation error near an eccentric orbit's perigee, from its own rows."""
    radius_km = length(states[:, :3])
    if len(times_s) <= WINDOW or radius_km.max() < 1.1 * radius_km.min():
        return 0.0
    step = np.argsort(-step_rad, kind="stable")[:_ROWS_AT_ONCE]
    is_filled = step_rad.max() > _FINE_STEP_RAD
    used, at_s = states if is_filled else states[:, :3], (times_s[step] + times_s[step + 1]) / 2
    return 2 * float(length(_newton(times_s, used, step, at_s, further=True)[1]).max())
