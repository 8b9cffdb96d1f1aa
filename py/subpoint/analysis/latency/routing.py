"""Finds the shortest path between two places at one instant, by Dijkstra's algorithm.

Nodes are numbered: satellites, then relaying gateways, then places. No path of length L leaves the
ellipsoid whose foci are its ends and whose major axis is L, so the graph is first built from the
nodes within a slightly longer one than last time. A path found there that fits in it is the best.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from subpoint.core.arrays import dot
from subpoint.core.constants import EARTH_RADIUS_KM, Flags, Floats, Indices

CLEARANCE_KM = 80.0

_SLACK = 1.04


class Route(NamedTuple):
    length_km: float
    nodes: tuple[int, ...]
    """If there is no path, the nodes are empty and the length is infinite."""


NO_ROUTE = Route(math.inf, ())


@dataclass(frozen=True)
class Graph:
    """The network at one instant."""

    positions_km: Floats
    """The positions are (3, nodes), and NaN for a node that is down."""
    links: Indices
    """These (2, links) pairs of satellites are crosslinks, which the Earth may block."""
    ground_links: Indices
    """These (2, links) pairs run from satellites to the sites that see them."""
    first_place: int

    def route(self, start: int, end: int, last_km: float) -> Route:
        """Find the shortest route between two places, searching first near the last length."""
        seeing = self.ground_links[1]
        if not ((seeing == start).any() and (seeing == end).any()):
            return NO_ROUTE
        detour_km = self._distances_km(start) + self._distances_km(end)
        detour_km[self.first_place :] = np.nan
        detour_km[[start, end]] = 0
        bound_km = last_km * _SLACK
        while True:
            found = self._route_among(detour_km <= bound_km, start, end)
            if found.length_km <= bound_km:
                return found
            # Lengths are rounded, so the path just found gets a little room.
            bound_km = found.length_km + 1

    def _distances_km(self, node: int) -> Floats:
        offsets_km = self.positions_km - self.positions_km[:, node, None]
        return np.sqrt(dot(offsets_km, offsets_km))

    def _route_among(self, allowed: Flags, start: int, end: int) -> Route:
        """Return the shortest route that uses only the allowed nodes, or else `NO_ROUTE`."""
        import rustworkx

        in_space, to_ground = (
            links.compress(allowed.take(links[0]) & allowed.take(links[1]), axis=1)
            for links in (self.links, self.ground_links)
        )
        edges = np.concatenate([in_space, to_ground], axis=1)
        length2_km2, is_clear = lines_of_sight(self.positions_km, edges)
        is_clear[in_space.shape[1] :] = True

        # Whole metres add up exactly, so that equal paths tie alike on every platform.
        lengths_m = np.rint(np.sqrt(length2_km2[is_clear]) * 1000).tolist()
        nodes = np.flatnonzero(allowed)
        near, far = nodes.searchsorted(edges.compress(is_clear, axis=1)).tolist()
        graph: rustworkx.PyGraph[None, float] = rustworkx.PyGraph()
        graph.add_nodes_from([None] * len(nodes))
        graph.extend_from_weighted_edge_list(zip(near, far, lengths_m, strict=True))
        source, target = nodes.searchsorted([start, end]).tolist()
        paths = rustworkx.dijkstra_shortest_paths(graph, source, target, float)
        if target not in paths:
            return NO_ROUTE
        path = list(paths[target])
        length_km = sum(map(graph.get_edge_data, path[:-1], path[1:])) / 1000
        return Route(length_km, tuple(nodes[path].tolist()))


def lines_of_sight(positions_km: Floats, edges: Indices) -> tuple[Floats, Flags]:
    """Return each edge's squared length, and whether its line of sight clears the Earth."""
    near_km: Floats = positions_km.take(edges[0], axis=1)
    line_km: Floats = positions_km.take(edges[1], axis=1) - near_km
    length2_km2, toward_km2 = dot(line_km, line_km), -dot(near_km, line_km)
    share = (toward_km2 / (length2_km2 + 1e-30)).clip(0, 1)
    lowest2_km2 = dot(near_km, near_km) - share * (2 * toward_km2 - share * length2_km2)
    return length2_km2, lowest2_km2 >= (EARTH_RADIUS_KM + CLEARANCE_KM) ** 2
