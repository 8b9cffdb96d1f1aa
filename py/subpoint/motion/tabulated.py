"""Gives ephemerides as a `Motion`, by Lagrange interpolation.

Each polynomial goes through the nearest nodes of one smooth piece, so that none spans a burn or a
gap. That is the interpolation which CCSDS 502.0 names for ephemeris messages.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from subpoint.core.constants import Flags, Floats, Indices
from subpoint.core.times import readable
from subpoint.core.wording import counted
from subpoint.motion.elements import ElementSets
from subpoint.motion.own import WINDOW, Ephemeris
from subpoint.motion.protocol import Failure, Selection
from subpoint.motion.sampled import SampledMotion, padded_breaks_s

_POINTS_AT_ONCE = 4096
_SLOPE_SHARE = 1e-5
"""The polynomial's slope is taken this share of a window to either side."""


def _keys(satellites: ArrayLike, times_s: ArrayLike) -> NDArray[Any]:
    """Pack satellites and times into complex keys, which sort by satellite and lose no digit."""
    keys = np.empty(np.broadcast_shapes(np.shape(satellites), np.shape(times_s)), complex)
    keys.real, keys.imag = satellites, times_s
    return keys


def _products_without_each(offsets_s: Floats) -> Floats:
    """Return, for each node of a window, the product of the offsets from all its other nodes."""
    products = np.ones_like(offsets_s)
    for node in range(1, WINDOW):
        np.multiply(products[node - 1], offsets_s[node - 1], out=products[node])
    behind = offsets_s[-1].copy()
    for node in range(WINDOW - 2, -1, -1):
        products[node] *= behind
        behind *= offsets_s[node]
    return products


def _denominators(nodes_s: Floats) -> Floats:
    """Return the denominators of the Lagrange polynomials through each window's nodes."""
    products = np.ones_like(nodes_s)
    for apart in range(1, WINDOW):
        differences_s = nodes_s[apart:] - nodes_s[:-apart]
        products[apart:] *= differences_s
        products[:-apart] *= differences_s
    products[-2::-2] *= -1
    return products


class Tabulated(SampledMotion):
    def __init__(self, fleet: ElementSets, ephemerides: Sequence[Ephemeris]) -> None:
        super().__init__(fleet)
        self._columns = np.concatenate([ephemeris.nodes.T for ephemeris in ephemerides], axis=1)
        counts, self._from_s, self._to_s = np.concatenate([e.pieces for e in ephemerides]).T
        sizes = counts.astype(np.intp)
        self._end_node = np.cumsum(sizes)
        self._first_node = self._end_node - sizes
        pieces = np.array([len(ephemeris.pieces) for ephemeris in ephemerides], np.intp)
        self._last_piece = np.cumsum(pieces) - 1
        self._first_piece = self._last_piece - pieces + 1
        self._piece_keys = _keys(np.repeat(np.arange(len(pieces)), pieces), self._from_s)
        # Laid end to end on one line, all pieces' nodes are found by one search.
        first_s, last_s = self._columns[0, self._first_node], self._columns[0, self._end_node - 1]
        self._shift_s = np.cumsum(last_s - first_s + 1) - last_s
        self._line_s = self._columns[0] + np.repeat(self._shift_s, sizes)
        self._breaks_s = [np.unique(ephemeris.pieces[:, 1:])[1:-1] for ephemeris in ephemerides]
        self.has_gaps = any((e.pieces[1:, 1] > e.pieces[:-1, 2]).any() for e in ephemerides)

    def _piece_at(self, satellites: Indices, times_s: Floats | float) -> Indices:
        """Return each satellite's last piece that has begun by its time, or else its first."""
        found = self._piece_keys.searchsorted(_keys(satellites, times_s), "right") - 1
        return np.asarray(np.maximum(found, self._first_piece[satellites]))

    def raw_states_teme(self, satellites: Indices, times_s: Floats, with_velocity: bool) -> Floats:
        shape = len(satellites), times_s.shape[1]
        at_s = np.broadcast_to(times_s, shape).ravel()
        if len(self._from_s) == len(self):
            piece = satellites.repeat(shape[1])
        else:
            piece = self._piece_at(satellites.repeat(shape[1]), at_s)
            # A time that was rounded into a gap belongs to the nearer edge.
            later = np.minimum(piece + 1, self._last_piece[satellites].repeat(shape[1]))
            piece = np.where(self._from_s[later] - at_s < at_s - self._to_s[piece], later, piece)
        at_s = at_s.clip(self._from_s[piece], self._to_s[piece])
        vectors = np.empty((6 if with_velocity else 3, len(at_s)))
        for first in range(0, len(at_s), _POINTS_AT_ONCE):
            block = slice(first, first + _POINTS_AT_ONCE)
            self._interpolate(piece[block], at_s[block], vectors[:, block])
        return vectors.reshape(len(vectors), *shape)

    def _interpolate(self, piece: Indices, at_s: Floats, out: Floats) -> None:
        """Fill `out` with the Lagrange interpolation of each piece at its time."""
        # The window is centred on the time, and moved inwards near the ends of its piece.
        first = self._line_s.searchsorted(at_s + self._shift_s[piece]) - WINDOW // 2
        first = first.clip(self._first_node[piece], self._end_node[piece] - WINDOW)
        window = first + np.arange(WINDOW)[:, None]
        nodes_s = self._columns[0].take(window)
        offsets_s, denominators = at_s - nodes_s, _denominators(nodes_s)
        weights = [_products_without_each(offsets_s) / denominators]
        if len(out) == 6:
            # The velocity is the polynomial's slope, by a central difference of its weights.
            reach_s = _SLOPE_SHARE * (nodes_s[-1] - nodes_s[0])
            ahead, behind = (_products_without_each(offsets_s + s) for s in (reach_s, -reach_s))
            weights.append((ahead - behind) / (denominators * 2 * reach_s))
        for axis in range(3):
            values_km = self._columns[1 + axis].take(window)
            for order, weight in enumerate(weights):
                out[3 * order + axis] = (weight * values_km).sum(axis=0)

    def usable_span_s(
        self, start_s: Floats | float, end_s: Floats | float, indices: Selection = None
    ) -> tuple[Floats, Floats]:
        satellites = self.select(indices)
        first, last = self._first_piece[satellites], self._last_piece[satellites]
        if self.has_gaps:
            early = self._piece_at(satellites, start_s)
            first = np.minimum(early + (self._to_s[early] < start_s), last)
            last = self._piece_at(satellites, end_s)
        return np.maximum(start_s, self._from_s[first]), np.minimum(end_s, self._to_s[last])

    def is_in_gap(self, satellites: Indices, times_s: Floats) -> Flags:
        return np.asarray(times_s > self._to_s[self._piece_at(satellites[:, None], times_s)])

    def breaks_s(self, start_s: float, end_s: float, satellites: Indices) -> Floats:
        if len(self._from_s) == len(self):
            return np.zeros((len(satellites), 0))
        return padded_breaks_s(
            [self._breaks_s[satellite] for satellite in satellites], start_s, end_s
        )

    def failures(self, start_s: float, end_s: float) -> list[Failure]:
        failures = []
        for satellite, first in enumerate(self._first_piece.tolist()):
            own = slice(first, self._last_piece[satellite] + 1)
            from_s, to_s = self._from_s[own], self._to_s[own]
            gaps = np.flatnonzero(
                (to_s[:-1] < from_s[1:]) & (to_s[:-1] < end_s) & (from_s[1:] > start_s)
            )
            reason = f"its ephemeris runs from {readable(from_s[0])} to {readable(to_s[-1])}"
            if len(gaps):
                edges = f"from {readable(to_s[gaps[0]])} to {readable(from_s[gaps[0] + 1])}"
                more = f" and {counted(len(gaps) - 1, 'later one')}" if len(gaps) > 1 else ""
                reason += f", with a gap {edges}{more}"
            # Less than the published tenth of a second is not worth a warning.
            if from_s[0] > start_s + 0.05:
                failures.append(Failure(satellite, float(from_s[0]), True, reason))
            elif len(gaps) or to_s[-1] < end_s - 0.05:
                time_s = to_s[gaps[0] if len(gaps) else -1]
                failures.append(Failure(satellite, float(time_s), False, reason))
        return failures
