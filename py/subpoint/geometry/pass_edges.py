"""Rise, peak and set over sites with level masks, as roots on a track's arcs.

1. `ArcFilter` drops the arcs that a site cannot see, by a bound on how far an arc leaves its chord.
2. An arc whose ends differ in the sign of the elevation's rate is split at the root of that rate.
   An arc is a small part of a revolution, so elevation turns at most once on it.
3. Elevation is now monotonic on each piece, so a piece holds a rise or a set exactly when one end
   is above the mask and the other below. The briefest graze is found through its peak.

Roots are found by safeguarded secant steps on functions that need no trigonometry: `_clearance`
for an edge and `_climb` for a turn. A candidate is a pair of a site and a node of the track.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from subpoint.core import kernels
from subpoint.core.arrays import concatenated, dot, rows_as_columns
from subpoint.core.constants import Flags, Floats, Indices
from subpoint.core.roots import bracketed_roots, roots_between
from subpoint.geometry.pass_columns import Passes
from subpoint.geometry.sites import Sites, local_azimuth_deg, look_angles_deg, to_local
from subpoint.geometry.track import Track, point_and_rate_on, point_on

# The size of a root's last correction, in steps. The error left is some hundred times smaller.
_TOLERANCE = 1e-4
_CANDIDATES_AT_ONCE = 20_000
_SITES_AT_ONCE = 64
_CLEARANCE, _CLEARANCE_RATE, _CLIMB, _SINE = range(4)


class _Events(NamedTuple):
    """Rises, sets and turns of elevation, as points on arcs.

    `order` sorts them in time. It is four times the candidate's index, plus 0 for a pass that is
    cut at the node, 1 for an edge before the turn, 2 for the turn and 3 for a later edge.
    """

    order: Indices
    x: Floats
    local_km: Floats


class ArcFilter:
    """A filter that finds the end nodes of every arc of a track that a site may be able to see."""

    def __init__(self, track: Track, sites: Sites) -> None:
        """Bound each satellite's radius, and how far its arcs can stray from their chords."""
        self._sites = sites
        position, _, half_acceleration = track.taylor.T.reshape(3, 3, -1, track.length)
        self._position_km = position.astype(np.float32, order="C")
        # An arc strays from its chord by an eighth of its acceleration. The rest is margin.
        self._sag_km = 0.28 * np.sqrt(dot(half_acceleration, half_acceleration).max(axis=1)) + 1
        radius2 = dot(position, position)
        self._lowest_km = np.sqrt(radius2.min(axis=1)) - 0.25 * self._sag_km
        self._highest_km = np.sqrt(radius2.max(axis=1)) + self._sag_km

    def nodes_near(self, site: int) -> Indices:
        """Return the indices of the nodes that may be in a site's view, and of their neighbours."""
        up_x, up_y, up_z, ground_km = self._sites.axes[2, :, site].tolist()
        sine = np.sin(np.radians(self._sites.floor_deg[site]))
        if sine >= 0:
            # A visible satellite is at least range x sin(mask) above the site's horizontal plane.
            # The least range at the mask is from the triangle of centre, site and satellite.
            # The vertical misses the Earth's centre by under 22 km.
            reach2 = (self._lowest_km - 22) ** 2 - ground_km**2 * (1 - sine * sine)
            range_km = np.maximum(np.sqrt(np.maximum(reach2, 0)) - ground_km * sine, 0)
        else:
            range_km = self._highest_km + ground_km + 22
        least_km = (ground_km + range_km * sine - self._sag_km).astype(np.float32)
        x, y, z = self._position_km
        height_km = x * up_x
        height_km += y * up_y
        height_km += z * up_z
        near = (height_km > least_km[:, None]).ravel()
        wanted = near.copy()
        wanted[1:] |= near[:-1]
        wanted[:-1] |= near[1:]
        return np.flatnonzero(wanted)


def level_passes(track: Track, sites: Sites) -> Iterator[Passes]:
    """Yield the passes above `sites.floor_deg`, in batches of a few milliseconds' work."""
    if kernels.HAS_KERNELS:
        for first in range(0, len(sites), _SITES_AT_ONCE):
            last = min(first + _SITES_AT_ONCE, len(sites))
            yield _by_kernel(track, sites, np.arange(first, last))
    else:
        for site, node in _candidates(track, sites):
            yield _by_numpy(track, sites, site, node)


def _by_kernel(track: Track, sites: Sites, chosen: Indices) -> Passes:
    """Find the passes of a track over the chosen sites, in the compiled kernel."""
    sines = np.sin(np.radians(sites.floor_deg[chosen]))
    table = np.column_stack([sites.axes_of(chosen).reshape(12, -1).T, sites.ecef_km[chosen], sines])
    taylor, table = np.ascontiguousarray(track.taylor), np.ascontiguousarray(table)
    search = taylor, len(track.satellites), track.length, table, len(table)
    scratch = np.empty(27)
    # Low orbits have a pass in some forty nodes. Where there are more, it runs again with room.
    count, rows = np.array([len(taylor) * len(table) / 24]), np.empty((0, 16))
    while count[0] >= len(rows):
        rows = np.empty((int(count[0]) + 1, 16))
        kernels.call("levelPasses", *search, scratch, rows, len(rows) - 1, count)
    found = np.ascontiguousarray(rows[: int(count[0])].T)
    row, site = found[:2].astype(np.intp)
    return _as_passes(track, row, chosen[site], found[2:4] > 0, found[4:].reshape(3, 4, -1))


def _as_passes(track: Track, row: Indices, site: Indices, cuts: Flags, events: Floats) -> Passes:
    """Build passes from their rise, set and peak events.

    `events` is (3, 4, N). Each event has its time in steps from the start, and then east, north and
    up.
    """
    aos, los, peak = events
    start_s, step_s = track.start_s[row], track.step_s[row]
    peak_azimuth_deg, max_elevation_deg = look_angles_deg(peak[1:])
    return Passes(
        satellite=track.satellites[row],
        site=site,
        aos_s=start_s + step_s * aos[0],
        los_s=start_s + step_s * los[0],
        peak_s=start_s + step_s * peak[0],
        max_elevation_deg=max_elevation_deg,
        aos_azimuth_deg=local_azimuth_deg(aos[1:]),
        peak_azimuth_deg=peak_azimuth_deg,
        los_azimuth_deg=local_azimuth_deg(los[1:]),
        cut_start=cuts[0],
        cut_end=cuts[1],
    )


def _candidates(track: Track, sites: Sites) -> Iterator[tuple[Indices, Indices]]:
    """Yield sites and the nodes near them, in batches that are worth a round of array calls."""
    arc_filter = ArcFilter(track, sites)
    batch: list[Indices] = []
    for site in range(len(sites)):
        batch.append(arc_filter.nodes_near(site))
        counts = [len(nodes) for nodes in batch]
        if (
            sum(counts) >= _CANDIDATES_AT_ONCE
            or len(batch) == _SITES_AT_ONCE
            or site == len(sites) - 1
        ):
            yield (
                np.repeat(np.arange(site + 1 - len(batch), site + 1), counts),
                np.concatenate(batch),
            )
            batch = []


def _by_numpy(track: Track, sites: Sites, site: Indices, node: Indices) -> Passes:
    """Find the passes among candidate pairs of a site and a node, as the kernel does."""
    sines = np.sin(np.radians(sites.floor_deg))
    at_nodes = _at_nodes(track, np.vstack([sites.ecef_km.T, sites.axes[2, :3], sines]), site, node)
    seen, rising = at_nodes[:, _CLEARANCE] > 0, at_nodes[:, _CLIMB] > 0
    column = node % track.length
    is_last = column == track.length - 1
    # Two neighbouring candidates span an arc only if they share the site and the satellite.
    has_arc = (node[1:] - node[:-1] == 1) & ~is_last[:-1] & (site[1:] == site[:-1])
    # A lowest point between two hidden nodes cannot hold an edge, so it is not sought.
    turns = has_arc & (rising[:-1] != rising[1:]) & (rising[:-1] | seen[:-1] | seen[1:])
    turning = np.flatnonzero(turns)
    steady = np.flatnonzero(has_arc & ~turns & (seen[:-1] != seen[1:]))

    # Turns, on the arcs in each site's east, north and up.
    chosen, count = np.concatenate([turning, steady]), len(turning)
    early, late = rows_as_columns(at_nodes, chosen), rows_as_columns(at_nodes, chosen + 1)
    arcs = _local_arcs(track.arcs(node[chosen]), sites.axes_of(site[chosen]))
    arc_ends, climbs = (
        (np.zeros(count), np.ones(count)),
        (early[_CLIMB, :count], late[_CLIMB, :count]),
    )
    x = roots_between(_climb, arcs[..., :count], arc_ends, climbs, _TOLERANCE)
    turn = _Events(4 * turning + 2, x, point_on(arcs[..., :count], x))
    at_turn = _clearance(turn.local_km, early[_SINE, :count])

    # Rises and sets. A piece with one runs from an anchor, where the slope is known, to a node.
    # The anchor is the turn if the arc has one, and otherwise its start. A row of `pieces` has
    # the arc's 18 coefficients and the six values named below, so that one `take` selects all.
    pieces = np.zeros((len(chosen), 24))
    pieces[:, :18] = arcs.reshape(18, -1).T
    sine, anchor, at_anchor, rate, at_start, at_end = pieces.T[18:]
    sine[:], at_start[:], at_end[:] = early[_SINE], early[_CLEARANCE], late[_CLEARANCE]
    anchor[:count], at_anchor[:count] = x, at_turn
    at_anchor[count:], rate[count:] = at_start[count:], early[_CLEARANCE_RATE, count:]
    before = np.flatnonzero((at_anchor > 0) != (at_start > 0))
    arc = np.concatenate([before, np.flatnonzero((at_anchor > 0) != (at_end > 0))])
    is_forward = np.arange(len(arc)) >= len(before)
    x, local_km = _edges(rows_as_columns(pieces, arc), is_forward)
    edges = _Events(4 * chosen[arc] + 1 + 2 * is_forward, x, local_km)

    # A satellite in view at an end of its track has a cut edge there, which may be its peak too.
    rows = np.flatnonzero(seen & ((column == 0) | is_last))
    local_km = to_local(sites.axes_of(site[rows]), track.nodes_km[:, node[rows]])
    cuts = _Events(4 * rows, np.zeros(len(rows)), local_km)
    events = _Events(*concatenated([edges, cuts, turn]))
    tops = np.concatenate([np.ones(len(rows), bool), (climbs[0] > 0) & (at_turn > 0)])
    return _assembled(
        track, site, node, events, len(arc) + len(rows), len(arc) + np.flatnonzero(tops)
    )


def _assembled(
    track: Track, site: Indices, node: Indices, events: _Events, edges: int, tops: Indices
) -> Passes:
    """Pair the edge events into passes, and give each pass its highest peak.

    The first `edges` events each open or close a pass, so in order of time they alternate.
    """
    # Even places are rises and odd places are sets.
    in_order = np.argsort(events.order[:edges], kind="stable")
    aos, los = in_order[0::2], in_order[1::2]
    aos_order, los_order = events.order[aos], events.order[los]

    # The peak is the highest top, or the rise if rounding leaves a graze without one.
    sine = events.local_km[2] / np.sqrt(dot(events.local_km, events.local_km))
    owner, height = np.searchsorted(aos_order, events.order[tops], side="right") - 1, sine[tops]
    best = np.full(len(aos), -np.inf)
    np.maximum.at(best, owner, height)
    wins = height == best[owner]
    peak = aos.copy()
    peak[owner[wins]] = tops[wins]

    table = np.stack([events.x, *events.local_km], axis=1)
    chosen = np.array([aos, los, peak])
    found = table.take(chosen, axis=0).transpose(0, 2, 1)
    first = aos_order >> 2
    row = node[first] // track.length
    # A pass's candidates are consecutive nodes.
    found[:, 0] += node[first] - row * track.length - first + (events.order[chosen] >> 2)
    cuts = np.array([aos_order, los_order]) & 3 == 0
    return _as_passes(track, row, site[first], cuts, found)


def _at_nodes(track: Track, site_table: Floats, site: Indices, node: Indices) -> Floats:
    """Return, for each site and node, `_clearance`, its rate, `_climb` and the mask's sine."""
    place, taylor = site_table.T.take(site, axis=0).T, track.taylor.take(node, axis=0).T
    line_km = np.array([taylor[axis] - place[axis] for axis in range(3)])
    velocity, up, sine = taylor[3:6], place[3:6], place[6]
    height, height_rate = dot(up, line_km), dot(up, velocity)
    range2, range_times_rate = dot(line_km, line_km), dot(line_km, velocity)
    range_km = np.sqrt(range2)
    rows = np.empty((len(node), 4))
    np.subtract(height, sine * range_km, out=rows[:, _CLEARANCE])
    np.subtract(height_rate, sine * range_times_rate / range_km, out=rows[:, _CLEARANCE_RATE])
    np.subtract(height_rate * range2, height * range_times_rate, out=rows[:, _CLIMB])
    rows[:, _SINE] = sine
    return rows


def _local_arcs(arcs: Floats, axes: Floats) -> Floats:
    """Rotate the arcs, in place, into east, north and up from their sites."""
    east, north, up = axes
    for x, y, z in arcs:
        # The distance from the polar axis, towards the site, serves both north and up.
        outward = x * east[1] - y * east[0]
        np.add(x * east[0], y * east[1], out=x)
        np.subtract(z * north[2], outward * up[2], out=y)
        np.add(z * up[2], outward * north[2], out=z)
    arcs[0] -= axes[:, 3]
    return arcs


def _clearance(local_km: Floats, sine: Floats) -> Floats:
    """Return range × (sin elevation - sin mask), which is positive above the mask.

    It is nearly a parabola in time, so its roots are found in few steps.
    """
    clearance: Floats = local_km[2] - sine * np.sqrt(dot(local_km, local_km))
    return clearance


def _climb(arcs: Floats, x: Floats) -> Floats:
    """Return the numerator of the rate of tan(elevation), which is nearly linear in time."""
    line_km, rate = point_and_rate_on(arcs, x)
    level2 = line_km[0] * line_km[0] + line_km[1] * line_km[1]
    climb: Floats = rate[2] * level2 - line_km[2] * (line_km[0] * rate[0] + line_km[1] * rate[1])
    return climb


def _edges(pieces: Floats, is_forward: Flags) -> tuple[Floats, Floats]:
    """Find where each piece of an arc meets the mask, and the line of sight there."""
    anchor, at_anchor, rate, at_start, at_end = pieces[19:]
    end, falls = is_forward.astype(float), at_anchor > 0
    # The first guess is the root of the parabola with the anchor's value and slope and the far
    # end's value, by the form of the quadratic formula that avoids cancellation.
    curve = np.where(is_forward, at_end, at_start) - at_anchor - rate
    slope = np.sqrt(np.abs(rate * rate - 4 * curve * at_anchor)) * np.where(falls, -1.0, 1.0)
    with np.errstate(all="ignore"):
        guess = anchor + (end - anchor) * np.fmin(np.fmax(-2 * at_anchor / (rate + slope), 0), 1)
        slope /= end - anchor
    x = bracketed_roots(
        lambda data, x: _clearance(point_on(data[:18].reshape(6, 3, -1), x), data[18]),
        pieces[:19],
        np.where(falls, anchor, end),
        np.where(falls, end, anchor),
        guess,
        slope,
        _TOLERANCE,
    )
    return x, point_on(pieces[:18].reshape(6, 3, -1), x)
