"""The rate of a link along its passes. Plans and data budgets both add these rates up."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from subpoint.core.arrays import concatenated, int64s, ranges
from subpoint.core.constants import Floats, Indices
from subpoint.core.intervals import Spans, milliseconds
from subpoint.geometry.sites import to_local
from subpoint.motion.frames import teme_to_ecef
from subpoint.radio.design import LinkDesign
from subpoint.radio.link import Modes
from subpoint.scene.gateway import Gateway, sites_of
from subpoint.scene.links import BandLink, Conditions, conditions_at
from subpoint.scene.scope import Scope

# An arc of a low orbit this long lies within 0.2 km of the polynomial through five of its points.
_LONGEST_ARC_S = 900
_NODES = (1 - np.cos(np.pi * (np.arange(5) + 0.5) / 5)) / 2
_STEPS = np.linspace(0, 1, 25)
_WEIGHTS = np.array(
    [np.prod([(_STEPS - b) / (a - b) for b in _NODES if b != a], axis=0) for a in _NODES]
)
_ELEVATIONS_DEG = np.concatenate([np.arange(0, 20, 0.25), np.arange(20, 91.0)])
_SINES = np.sin(np.radians(_ELEVATIONS_DEG))


class Stretches(NamedTuple):
    """The parts of some intervals in which a link closes, each with its mean rate."""

    row: Indices
    start_s: Floats
    end_s: Floats
    rate_mbps: Floats

    @classmethod
    def joined(cls, parts: Sequence["Stretches"]) -> "Stretches":
        return cls(*concatenated([(np.zeros(0, np.intp), *np.zeros((3, 0))), *parts]))

    @property
    def megabits(self) -> Floats:
        return (self.end_s - self.start_s) * self.rate_mbps

    def take(self, rows: Any) -> "Stretches":
        return Stretches(*(column[rows] for column in self))


def rates_along(
    scope: Scope,
    gateway: Gateway,
    link: BandLink,
    satellite: Indices,
    start_s: Floats,
    end_s: Floats,
) -> Stretches:
    """Return a link's rates in the intervals when satellites are in view, with what-ifs applied."""
    parts = []
    for now in conditions_at(scope.scene.system, gateway.id):
        from_s, to_s = np.maximum(start_s, now.interval[0]), np.minimum(end_s, now.interval[1])
        rows = np.flatnonzero(to_s > from_s)
        if not len(rows):
            continue
        from_s, to_s, share = from_s[rows], to_s[rows], now.rate_share
        if link.design:
            found = _by_budget(scope, gateway, link.design, now, satellite[rows], from_s, to_s)
            parts.append(found._replace(row=rows[found.row], rate_mbps=found.rate_mbps * share))
        else:
            rate_mbps = (link.rate_mbps or 0) * now.fixed_rate_share
            parts.append(Stretches(rows, from_s, to_s, np.full(len(rows), rate_mbps)))
    return Stretches.joined(parts)


def cn0_and_spare(
    design: LinkDesign, now: Conditions, range_km: Floats, elevation_sine: Floats
) -> tuple[Floats, Floats]:
    """Return the downlink's C/N0 in dB-Hz, and the decibels that the link has to spare.

    The link closes where none are lacking, in the downlink and in any described uplink. The
    atmosphere comes from a table by elevation.
    """
    cn0_dbhz = []
    for link in design.links:
        reception_db = link.reception_db(design.sky.losses(link.frequency_ghz, _ELEVATIONS_DEG))
        reception_db -= now.fade_db(design, link, _ELEVATIONS_DEG)
        isotropic_dbw = link.isotropic_dbw(range_km, elevation_sine)
        cn0_dbhz.append(isotropic_dbw + np.interp(elevation_sine, _SINES, reception_db))
    pairs = zip(design.links, cn0_dbhz, strict=True)
    spare_db = [cn0_dbhz - link.modes.closing_cn0_dbhz[0] for link, cn0_dbhz in pairs]
    return cn0_dbhz[0], np.minimum(spare_db[0], spare_db[-1])


def _by_budget(
    scope: Scope,
    gateway: Gateway,
    design: LinkDesign,
    now: Conditions,
    satellite: Indices,
    start_s: Floats,
    end_s: Floats,
) -> Stretches:
    """Return the stretches of each interval in which the link closes, with their mean rates."""
    arcs = np.ceil((end_s - start_s) / _LONGEST_ARC_S).astype(np.intp)
    row, arc = ranges(np.zeros_like(arcs), arcs)
    length_s = ((end_s - start_s) / arcs)[row, None]
    from_s = start_s[row, None] + arc[:, None] * length_s
    nodes_s = (from_s + length_s * _NODES).ravel()
    teme_km = scope.motion.paired_positions_teme_km(nodes_s, satellite[row].repeat(len(_NODES)))
    local_km = to_local(sites_of([gateway]).axes, teme_to_ecef(teme_km, nodes_s).T)
    east, north, up = np.reshape(local_km, (3, -1, len(_NODES))) @ _WEIGHTS
    range_km = np.sqrt(east * east + north * north + up * up)
    levels_db = np.array(cn0_and_spare(design, now, range_km, up / range_km))

    # Chords lie inside a curve. This moves them out, so that they have the curve's mean.
    levels_db[..., 1:-1] -= np.diff(levels_db, 2) / 12
    # Between samples both are taken to be straight, so each step is cut where the link closes.
    (cn0_dbhz, spare_db), times_s = levels_db, from_s + length_s * _STEPS
    is_used = (spare_db[:, :-1] >= 0) | (spare_db[:, 1:] >= 0)
    ends_s, ends_dbhz, (early_db, late_db) = (
        np.array([values[:, :-1][is_used], values[:, 1:][is_used]])
        for values in (times_s, cn0_dbhz, spare_db)
    )
    cut = np.flatnonzero(np.minimum(early_db, late_db) < 0)
    share = early_db[cut] / (early_db[cut] - late_db[cut])
    open_end = (late_db[cut] < 0).astype(np.intp)
    for ends in (ends_s, ends_dbhz):
        ends[open_end, cut] = ends[0, cut] + share * (ends[1, cut] - ends[0, cut])
    modes = design.downlink.modes
    rate_mbps = _mean_rate_mbps(modes, *np.maximum(ends_dbhz, modes.closing_cn0_dbhz[0]))
    return Stretches(row.repeat(is_used.sum(axis=1)), ends_s[0], ends_s[1], rate_mbps)


def _mean_rate_mbps(modes: Modes, early_dbhz: Floats, late_dbhz: Floats) -> Floats:
    """Return the mean rate while C/N0 moves evenly between two values, through modes that close."""
    first, last, edges = modes.at(early_dbhz), modes.at(late_dbhz), modes.closing_cn0_dbhz
    mean_mbps: Floats = modes.rate_mbps[first]
    areas = np.append(0, np.cumsum(modes.rate_mbps[:-1] * np.diff(edges)))
    at = np.flatnonzero(first != last)
    before, after = (
        areas[mode[at]] + modes.rate_mbps[mode[at]] * (cn0[at] - edges[mode[at]])
        for mode, cn0 in ((first, early_dbhz), (last, late_dbhz))
    )
    mean_mbps[at] = (after - before) / (late_dbhz[at] - early_dbhz[at])
    return mean_mbps


class Throughput:
    """The data that links with a budget carry in any span. A `row` is a link and a satellite."""

    def __init__(self, origin_s: float, stretches: Stretches) -> None:
        self._origin_s = origin_s
        spans = self._spans(*stretches[:3])
        order = np.argsort(spans.start, kind="stable")
        order = order[spans.length[order] > 0]
        self._steps, self._rate_mbps = spans.take(order), stretches.rate_mbps[order]
        # Whole bits add up exactly, so a span's sum does not depend on what lies before it.
        bits = int64s(np.rint(self._steps.length * self._rate_mbps * 1000))
        self._bits_before = np.append(0, np.cumsum(bits))

    def _spans(self, row: Any, start_s: Any, end_s: Any) -> Spans:
        return Spans.of(
            row, *(milliseconds(times_s, self._origin_s) for times_s in (start_s, end_s))
        )

    def closed_s(self) -> Spans:
        """Return, for each row, the spans of whole seconds in which its link closes."""
        row, start_ms, end_ms = self._steps.joined().unpacked()
        start_s, end_s = (self._origin_s + times_ms / 1000 for times_ms in (start_ms, end_ms))
        spans = Spans.of(row, np.ceil(start_s), np.floor(end_s))
        return spans.take(spans.length > 0)

    def megabits(self, row: Any, start_s: Any, end_s: Any) -> Any:
        """Return the data that a row carries between two times. The arguments may be arrays."""
        if not len(self._rate_mbps):
            return (end_s - start_s) * 0.0
        edges = np.array(self._spans(row, start_s, end_s))
        step = np.maximum(np.searchsorted(self._steps.start, edges, "right") - 1, 0)
        first = self._steps.start[step]
        within_ms = np.maximum(np.minimum(edges, self._steps.end[step]) - first, 0)
        whole, part = self._bits_before[step], within_ms * self._rate_mbps[step] / 1000
        return np.maximum((whole[1] - whole[0]) / 1e6 + part[1] - part[0], 0)

    def _within(self, span: Spans) -> slice:
        first = np.searchsorted(self._steps.end, span.start, "right")
        return slice(first, np.searchsorted(self._steps.start, span.end))

    def peak_mbps(self, row: int, start_s: int, end_s: int) -> float:
        return float(self._rate_mbps[self._within(self._spans(row, start_s, end_s))].max(initial=0))

    def rates(self, row: int, start_s: int, end_s: int) -> Iterator[tuple[float, float]]:
        """Yield a span's phases, each as the time of its end and the rate until then."""
        span = self._spans(row, start_s, end_s)
        steps = self._within(span)
        edges_ms = np.clip([self._steps.start[steps], self._steps.end[steps]], *span) - span.start
        for from_s, to_s, rate in zip(
            *(start_s + edges_ms / 1000), self._rate_mbps[steps], strict=True
        ):
            yield from ((float(from_s), 0.0), (float(to_s), float(rate)))
