"""Orbits sampled once and joined by quintic arcs, which follow the motion to a few metres.

Searches then find roots on the arcs, which costs a tenth of propagating again. Each arc is the
Hermite interpolant of position, velocity and acceleration at its two nodes. The derivatives come
from central differences of positions, so that the arcs agree with the positions alone.
"""

import math
from collections.abc import AsyncIterator, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from subpoint.core import kernels
from subpoint.core.constants import Floats, Indices
from subpoint.core.progress import Progress
from subpoint.motion.protocol import Motion, OrbitBounds

LONGEST_STEP_S = 400.0
_MOST_HALVINGS = 4
_STEPS_PER_PERIGEE_SWING = 9
_NODES_PER_TRACK = 16_384

# Central differences of tenth order, by distance from the node: the first, and half the second.
_WEIGHTS = np.array(
    [
        (0, -5269 / 3600),
        (5 / 6, 5 / 6),
        (-5 / 21, -5 / 42),
        (5 / 84, 5 / 252),
        (-5 / 504, -5 / 2016),
        (1 / 1260, 1 / 6300),
    ]
)
_OVERHANG = len(_WEIGHTS) - 1
_REACH_S = _OVERHANG * LONGEST_STEP_S
# Where the motion cannot be sampled beyond a span, a polynomial of this degree stands in for it.
_EDGE_DEGREE = 8


@dataclass(frozen=True)
class Track:
    """The paths of some satellites, each sampled at `length` even times with no break between.

    Nodes are numbered satellite by satellite. A row of `taylor` holds a node's position, velocity
    and half its acceleration, in km and steps. Along an arc, `x` runs from 0 to 1.
    """

    satellites: Indices
    start_s: Floats
    end_s: Floats
    length: int
    taylor: Floats

    @property
    def nodes_km(self) -> Floats:
        """The positions at the nodes, with shape (3, nodes)."""
        return self.taylor.T[:3]

    @property
    def step_s(self) -> Floats:
        return (self.end_s - self.start_s) / (self.length - 1)

    def times_s(self, nodes: Indices, x: Floats | float) -> Floats:
        row = nodes // self.length
        return self.start_s[row] + self.step_s[row] * (nodes - row * self.length + x)

    def arcs(self, nodes: Indices) -> Floats:
        """Return the coefficients (6, 3, N) of the quintic Hermite arcs from these nodes."""
        # Each window of 18 values holds one node's row and the next one's.
        both_ends = sliding_window_view(self.taylor.reshape(-1), 18)[::9]
        arcs = np.ascontiguousarray(both_ends[nodes].T).reshape(6, 3, -1)
        position, velocity, bend = arcs[:3]
        # The last three rows hold the far node. What the near node's parabola misses there, in
        # position and two derivatives, fixes the three highest coefficients.
        miss = arcs[3] - position - velocity - bend
        speed_miss = arcs[4] - velocity - 2 * bend
        bend_miss = arcs[5] - bend
        arcs[5] = 6 * miss - 3 * speed_miss + bend_miss
        arcs[4] = speed_miss - 3 * miss - 2 * arcs[5]
        arcs[3] = miss - arcs[4] - arcs[5]
        return arcs

    def positions_km(self, satellites: Indices, times_s: Floats) -> Floats:
        """Interpolate the (3, N) positions of satellites of this track, each at its own time."""
        row = np.searchsorted(self.satellites, satellites)
        steps = (times_s - self.start_s[row]) / self.step_s[row]
        whole = np.clip(steps.astype(np.intp), 0, self.length - 2)
        return point_on(self.arcs(row * self.length + whole), steps - whole)


def point_on(arcs: Floats, x: Floats) -> Floats:
    """Evaluate the arcs' polynomials at `x`, by Horner's rule."""
    point: Floats = arcs[5] * x
    for power in (4, 3, 2, 1):
        point += arcs[power]
        point *= x
    point += arcs[0]
    return point


def point_and_rate_on(arcs: Floats, x: Floats) -> tuple[Floats, Floats]:
    """Evaluate the arcs' polynomials, and their derivatives in `x`, by Horner's rule."""
    rate = arcs[5] * x
    point = rate + arcs[4]
    for power in (3, 2, 1):
        rate += point
        rate *= x
        point *= x
        point += arcs[power]
    rate += point
    point *= x
    point += arcs[0]
    return point, rate


class _Batch(NamedTuple):
    """The satellites and spans of one track. If `is_closed`, no sample may lie outside a span."""

    satellites: Indices
    start_s: Floats
    end_s: Floats
    length: int
    is_closed: bool


async def sampled_tracks(
    motion: Motion,
    satellites: Indices,
    start_s: float,
    end_s: float,
    progress: Progress,
    *,
    earth_fixed: bool,
) -> AsyncIterator[tuple[Track, Progress]]:
    """Yield tracks that cover each satellite's usable time once, each with its progress."""
    await progress.advance(0)
    batches = list(_batches(motion, np.unique(satellites), start_s, end_s))
    nodes = np.cumsum([0.0, *(len(batch.satellites) * batch.length for batch in batches)])
    for batch, shares in zip(batches, pairwise((nodes / max(nodes[-1], 1)).tolist()), strict=True):
        part = progress.part(*shares)
        yield Track(*batch[:4], await _taylor(motion, batch, earth_fixed, part)), part


def even_steps_s(motion: Motion, start_s: float, end_s: float) -> Floats:
    """Return each satellite's time between samples, or NaN if its motion ends or breaks nearby."""
    steps_s = np.full(len(motion), np.nan)
    for batch in _batches(motion, np.arange(len(motion)), start_s, end_s):
        if not batch.is_closed:
            is_whole = (batch.start_s == start_s) & (batch.end_s == end_s)
            steps_s[batch.satellites[is_whole]] = (end_s - start_s) / (batch.length - 1)
    return steps_s


def _batches(motion: Motion, satellites: Indices, start_s: float, end_s: float) -> Iterator[_Batch]:
    """Divide the satellites' spans into batches whose tracks have equally many samples."""
    first_s, last_s = motion.usable_span_s(start_s - _REACH_S, end_s + _REACH_S, satellites)
    # Differences reach beyond a span, which matters where the motion ends or breaks nearby.
    ends_near = (first_s > start_s - _REACH_S) | (last_s < end_s + _REACH_S)
    breaks_s = motion.breaks_s(start_s - _REACH_S, end_s + _REACH_S, satellites)
    # A source that may overrun its span is sampled finely enough for the differences to fit.
    can_overrun = motion.overrun_s(satellites) >= _REACH_S / 2 ** (_MOST_HALVINGS - 1)
    is_closed = (ends_near & ~can_overrun) | np.isfinite(breaks_s).any(axis=1)
    first_s, last_s = np.maximum(first_s, start_s), np.minimum(last_s, end_s)
    for after_s, until_s in pairwise([-np.inf, *breaks_s.T, np.inf]):
        # The state at a break is the later one, so the earlier piece stops just short of it.
        from_s, to_s = np.maximum(first_s, after_s), np.minimum(last_s, until_s - 1e-6)
        rows = np.flatnonzero(from_s < to_s)
        if motion.has_gaps:
            middle_s = (from_s[rows] + to_s[rows])[:, None] / 2
            rows = rows[~motion.is_in_gap(satellites[rows], middle_s)[:, 0]]
        own, from_s, to_s, closed = satellites[rows], from_s[rows], to_s[rows], is_closed[rows]
        halvings = _halvings(motion.bounds(own, from_s, to_s))
        halvings[ends_near[rows] & ~closed] = _MOST_HALVINGS - 1
        steps = np.ceil((end_s - start_s) * 2.0**halvings / LONGEST_STEP_S)
        # Extrapolation needs half the step. Few counts of steps let unlike spans share a track.
        needed = np.maximum((to_s - from_s) * 2.0 ** (halvings + 1) / LONGEST_STEP_S, _EDGE_DEGREE)
        steps = np.where(closed, 2 ** np.ceil(np.log2(needed)), steps).astype(np.int64)
        costs = motion.relative_cost(own)
        # Satellites share a track if they agree in steps, closure and cost, packed as one key.
        kinds = (steps * 2 + closed) * (costs.max(initial=0) + 1) + costs
        for kind in np.unique(kinds):
            alike = np.flatnonzero(kinds == kind)
            length, cost = int(steps[alike[0]]) + 1, int(costs[alike[0]])
            per_track = max(1, _NODES_PER_TRACK // (length + 2 * _OVERHANG) // cost)
            for some in np.split(alike, range(per_track, len(alike), per_track)):
                yield _Batch(own[some], from_s[some], to_s[some], length, bool(closed[some[0]]))


def _halvings(bounds: OrbitBounds) -> Indices:
    """Return how often to halve each orbit's step to resolve the swing through perigee."""
    e = np.clip(bounds.eccentricity, 1e-4, 0.9999)
    # The distance in complex time to the nearest singularity of Kepler's equation.
    swing_s = (np.arccosh(1 / e) - np.sqrt(1 - e * e)) * bounds.shortest_period_s / (2 * np.pi)
    needed = np.ceil(np.log2(LONGEST_STEP_S * _STEPS_PER_PERIGEE_SWING / swing_s))
    halvings: Indices = np.clip(needed, 0, _MOST_HALVINGS).astype(np.intp)
    return halvings


def _extrapolate(samples: Floats) -> None:
    """Fill the last columns by polynomial extrapolation, which makes differences one-sided."""
    # A polynomial's finite difference of one order above its degree is zero.
    order = _EDGE_DEGREE + 1
    for column in range(-_OVERHANG, 0):
        samples[..., column] = sum(
            (-1) ** (back + 1) * math.comb(order, back) * samples[..., column - back]
            for back in range(1, order + 1)
        )


async def _taylor(motion: Motion, batch: _Batch, earth_fixed: bool, progress: Progress) -> Floats:
    """Sample a batch's positions, and return the differences that interpolate them."""
    satellites, start_s, end_s, length, is_closed = batch
    shares = np.arange(-_OVERHANG, length + _OVERHANG) / (length - 1)
    times_s = start_s[:, None] + (end_s - start_s)[:, None] * shares
    if is_closed:
        times_s = times_s.clip(start_s[:, None], end_s[:, None])
    samples = np.empty((3, *times_s.shape))
    for first in range(0, len(shares), _NODES_PER_TRACK // 2):
        columns = slice(first, first + _NODES_PER_TRACK // 2)
        samples[..., columns] = motion.raw_positions_km(
            satellites, times_s[:, columns], earth_fixed=earth_fixed
        )
        await progress.advance(0)
    if is_closed:
        _extrapolate(samples)
        _extrapolate(samples[..., ::-1])
    return _differences(samples)


def _differences(samples: Floats) -> Floats:
    """Compute `Track.taylor` by central differences of samples (3, satellites, times).

    The samples overhang the nodes at each end.
    """
    shape = samples.shape[1:]
    length = shape[1] - 2 * _OVERHANG
    taylor = np.empty((shape[0], length, 3, 3))
    if kernels.HAS_KERNELS:
        kernels.call("taylorRows", samples, _WEIGHTS, shape[0], length, taylor)
        return taylor.reshape(-1, 9)
    # One long row for each axis is quicker than many short ones; the seams are then dropped.
    inner = samples[0].size - 2 * _OVERHANG
    for axis, row in enumerate(samples.reshape(3, -1)):
        derivatives = np.zeros((2, len(row)))
        velocity, bend = derivatives[:, :inner]
        bend += _WEIGHTS[0, 1] * row[_OVERHANG:-_OVERHANG]
        for offset in range(1, _OVERHANG + 1):
            ahead, behind = row[_OVERHANG + offset :][:inner], row[_OVERHANG - offset :][:inner]
            velocity += _WEIGHTS[offset, 0] * (ahead - behind)
            bend += _WEIGHTS[offset, 1] * (ahead + behind)
        taylor[..., 0, axis] = samples[axis, :, _OVERHANG:-_OVERHANG]
        taylor[..., 1, axis], taylor[..., 2, axis] = derivatives.reshape(2, *shape)[..., :length]
    return taylor.reshape(-1, 9)
