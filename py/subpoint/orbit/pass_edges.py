"""The passes of a track over sites with level masks.

A bound on each arc rules out most of them. The rest are split where elevation turns, so that it
is monotonic on every piece: a piece then holds an edge exactly when its ends disagree, and the
briefest graze is found by its peak.
"""

from typing import NamedTuple

import numpy as np

from subpoint.orbit.constants import Flags, Floats, Indices
from subpoint.orbit.pass_columns import Passes
from subpoint.orbit.roots import bracketed_roots, roots_between
from subpoint.orbit.sites import Sites, local_azimuth_deg, look_angles_deg, to_local
from subpoint.orbit.track import Track, dot, point_and_rate_on, point_on

# The size of a root's last correction, in steps. The error left is some hundred times smaller.
_TOLERANCE = 1e-4


class _Events(NamedTuple):
    """`order` is four times a place among the candidates, plus the turn within its arc."""

    order: Indices
    x: Floats
    local_km: Floats

    def take(self, rows: Indices) -> "_Events":
        return _Events(self.order[rows], self.x[rows], self.local_km.take(rows, axis=1))


def _joined(*parts: _Events) -> _Events:
    order, x, local_km = (np.concatenate(column, axis=-1) for column in zip(*parts, strict=True))
    return _Events(order, x, local_km)


class Screen:
    """Finds the nodes at the ends of every arc of a track that may be visible from a site."""

    def __init__(self, track: Track, sites: Sites) -> None:
        self._sites = sites
        position, _, bend = track.taylor.reshape(3, 3, -1, track.length)
        self._position_km = position.astype(np.float32)
        # An arc strays from its chord by an eighth of its acceleration. The rest is margin.
        self._sag_km = 0.28 * np.sqrt(dot(bend, bend).max(axis=1)) + 1
        radius2 = dot(position, position)
        self._lowest_km = np.sqrt(radius2.min(axis=1)) - 0.25 * self._sag_km
        self._highest_km = np.sqrt(radius2.max(axis=1)) + self._sag_km

    def nodes_near(self, site: int) -> Indices:
        up_x, up_y, up_z, ground_km = self._sites.axes[2, :, site].tolist()
        sine = np.sin(np.radians(self._sites.floor_deg[site]))
        if sine >= 0:
            # At a given radius, height over the site's horizontal is least at the mask.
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


def level_passes(track: Track, sites: Sites, site: Indices, node: Indices) -> Passes:
    """Passes above `sites.floor_deg`, from each site's `nodes_near`, listed site by site."""
    sine = np.sin(np.radians(sites.floor_deg))[site]
    clearance, clearance_rate, climb = _at_nodes(track, sites, site, node, sine)
    seen, rising = clearance > 0, climb > 0
    column = node % track.length
    is_last = column == track.length - 1
    has_arc = (node[1:] - node[:-1] == 1) & ~is_last[:-1] & (site[1:] == site[:-1])
    turns = has_arc & (rising[:-1] != rising[1:]) & (rising[:-1] | seen[:-1] | seen[1:])
    turning = np.flatnonzero(turns)
    steady = np.flatnonzero(has_arc & ~turns & (seen[:-1] != seen[1:]))

    chosen = np.concatenate([turning, steady])
    arcs = _local_arcs(track, sites, site[chosen], node[chosen])
    turning_arcs = arcs[..., : len(turning)]
    whole = np.zeros(len(turning)), np.ones(len(turning))
    x = roots_between(_climb, turning_arcs, whole, (climb[turning], climb[turning + 1]), _TOLERANCE)
    turn = _Events(4 * turning + 2, x, point_on(turning_arcs, x))
    at_turn = _clearance(turn.local_km, sine[turning])

    # Each piece with an edge runs from an anchor, where the slope is known, to a node.
    before = np.flatnonzero((at_turn > 0) != seen[turning])
    after = np.flatnonzero((at_turn > 0) != seen[turning + 1])
    split = np.concatenate([before, after])
    arc = np.concatenate([split, np.arange(len(turning), len(chosen))])
    place, is_forward = chosen[arc], np.arange(len(arc)) >= len(before)
    edge_arcs = np.empty((19, len(arc)))
    arcs.reshape(18, -1).take(arc, axis=1, out=edge_arcs[:18], mode="clip")
    edge_arcs[18] = sine[place]
    x = _edges(
        edge_arcs,
        anchor=np.concatenate([x[split], np.zeros(len(steady))]),
        at_anchor=np.concatenate([at_turn[split], clearance[steady]]),
        rate=np.concatenate([np.zeros(len(split)), clearance_rate[steady]]),
        end=is_forward.astype(float),
        at_end=clearance[place + is_forward],
    )
    edges = _Events(
        4 * place + 1 + 2 * is_forward, x, point_on(edge_arcs[:18].reshape(6, 3, -1), x)
    )
    rises = seen[place + is_forward] == is_forward

    def cuts(at_end_of_track: Flags) -> _Events:
        rows = np.flatnonzero(seen & at_end_of_track)
        position = track.taylor[0].take(node[rows], axis=1)
        local_km = to_local(sites.axes.take(site[rows], axis=2), position)
        return _Events(4 * rows, np.zeros(len(rows)), local_km)

    starts, ends = cuts(column == 0), cuts(is_last)
    aos = _in_order(_joined(starts, edges.take(np.flatnonzero(rises))))
    los = _in_order(_joined(ends, edges.take(np.flatnonzero(~rises))))
    tops = turn.take(np.flatnonzero(rising[turning] & (at_turn > 0)))
    peak = _highest(aos, _joined(tops, starts, ends))
    peak_azimuth_deg, max_elevation_deg = look_angles_deg(peak.local_km)
    first = aos.order >> 2
    return Passes(
        satellite=track.satellites[node[first] // track.length],
        site=site[first],
        aos_s=track.times_s(node[first], aos.x),
        los_s=track.times_s(node[los.order >> 2], los.x),
        peak_s=track.times_s(node[peak.order >> 2], peak.x),
        max_elevation_deg=max_elevation_deg,
        aos_azimuth_deg=local_azimuth_deg(aos.local_km),
        peak_azimuth_deg=peak_azimuth_deg,
        los_azimuth_deg=local_azimuth_deg(los.local_km),
        cut_start=aos.order & 3 == 0,
        cut_end=los.order & 3 == 0,
    )


def _at_nodes(
    track: Track, sites: Sites, site: Indices, node: Indices, sine: Floats
) -> tuple[Floats, Floats, Floats]:
    """`_clearance`, its rate and `_climb`, without turning every vector into a site's frame."""
    sight, velocity = track.taylor[:2].take(node, axis=2)
    sight -= sites.ecef_km.T.take(site, axis=1)
    up = sites.axes[2, :3].take(site, axis=1)
    height, lift = dot(up, sight), dot(up, velocity)
    range2, recession = dot(sight, sight), dot(sight, velocity)
    range_km = np.sqrt(range2)
    return (
        height - sine * range_km,
        lift - sine * recession / range_km,
        lift * range2 - height * recession,
    )


def _local_arcs(track: Track, sites: Sites, site: Indices, node: Indices) -> Floats:
    arcs, axes = track.arcs(node), sites.axes.take(site, axis=2)
    local = np.empty_like(arcs)
    east, north, up = axes
    for (x, y, z), turned in zip(arcs, local, strict=True):
        # The distance from the polar axis, towards the site, serves both north and up.
        outward = x * east[1] - y * east[0]
        np.add(x * east[0], y * east[1], out=turned[0])
        np.subtract(z * north[2], outward * up[2], out=turned[1])
        np.add(z * up[2], outward * north[2], out=turned[2])
    local[0] -= axes[:, 3]
    return local


def _clearance(local_km: Floats, sine: Floats) -> Floats:
    """Positive above the mask, and nearly a parabola in time."""
    clearance: Floats = local_km[2] - sine * np.sqrt(dot(local_km, local_km))
    return clearance


def _climb(arcs: Floats, x: Floats) -> Floats:
    """Has the sign of the elevation's rate, and is nearly linear in time."""
    sight, rate = point_and_rate_on(arcs, x)
    level2 = sight[0] * sight[0] + sight[1] * sight[1]
    climb: Floats = rate[2] * level2 - sight[2] * (sight[0] * rate[0] + sight[1] * rate[1])
    return climb


def _edges(
    arcs: Floats, anchor: Floats, at_anchor: Floats, rate: Floats, end: Floats, at_end: Floats
) -> Floats:
    """`arcs` has the sine of the mask as a last row. A parabola gives the first guess."""
    span, falls = end - anchor, at_anchor > 0
    curve = at_end - at_anchor - rate
    slope = np.sqrt(np.abs(rate * rate - 4 * curve * at_anchor)) * (1.0 - 2.0 * falls)
    with np.errstate(all="ignore"):
        guess = anchor + span * np.fmin(np.fmax(-2 * at_anchor / (rate + slope), 0), 1)
        slope /= span
    return bracketed_roots(
        lambda data, x: _clearance(point_on(data[:18].reshape(6, 3, -1), x), data[18]),
        arcs,
        np.where(falls, anchor, end),
        np.where(falls, end, anchor),
        guess,
        slope,
        _TOLERANCE,
    )


def _in_order(events: _Events) -> _Events:
    return events.take(np.argsort(events.order, kind="stable"))


def _highest(aos: _Events, tops: _Events) -> _Events:
    """Each pass's highest top, or its start if it only hovers at the mask."""
    owner = np.searchsorted(aos.order, tops.order, side="right") - 1
    sine = tops.local_km[2] / np.sqrt(dot(tops.local_km, tops.local_km))
    best = np.full(len(aos.order), -np.inf)
    np.maximum.at(best, owner, sine)
    winners = np.flatnonzero(sine == best[owner])
    chosen = np.arange(len(best)) + len(owner)
    chosen[owner[winners]] = winners
    return _joined(tops, aos).take(chosen)
