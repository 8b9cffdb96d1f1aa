"""Finds which of very many positions each site has in view.

Positions are sorted by latitude. A site can see only those within the widest footprint's radius, so
it tries one band of latitudes, then a cap within it, and then the exact elevation.
"""

from typing import NamedTuple

import numpy as np

from subpoint.core.arrays import concatenated, dot
from subpoint.core.constants import Floats, Indices
from subpoint.geometry.footprint import AccessConstraints
from subpoint.geometry.sites import Sites, local_azimuth_deg, to_local

_RANKS_IN_A_RADIAN = 10_000


class Sightings(NamedTuple):
    """The pairs of a site and a position that it has in view, in order of site."""

    site: Indices
    position: Indices
    sine: Floats
    """This is the sine of the elevation."""
    range_km: Floats


def sightings(sites: Sites, ecef_km: Floats) -> Sightings:
    """Find which of the (3, N) positions each site sees, trying only its own band of latitudes."""
    radius_km = np.sqrt(dot(ecef_km, ecef_km))
    usable = np.flatnonzero(radius_km > 0)
    parts = [(np.zeros(0, np.intp), np.zeros(0, np.intp), np.zeros(0), np.zeros(0))]
    if not (len(usable) and len(sites)):
        return Sightings(*parts[0])
    # Sixteen bits are sorted by counting, which is far quicker.
    lat_rad = np.arcsin(np.clip(ecef_km[2, usable] / radius_km[usable], -1, 1))
    rank = np.floor(lat_rad * _RANKS_IN_A_RADIAN).astype(np.int16)
    order = np.argsort(rank, kind="stable")
    usable, rank = usable[order], rank[order]
    sorted_km, radius_km = ecef_km.take(usable, axis=1), radius_km[usable]
    toward = sorted_km / radius_km
    reach_rad = (
        float(AccessConstraints(float(sites.floor_deg.min())).widest_rad(radius_km.max())) + 1e-3
    )
    zeniths = sites.ecef_km / np.linalg.norm(sites.ecef_km, axis=1)[:, None]
    edges_rad = np.arcsin(zeniths[:, 2:]) + reach_rad * np.array([-1, 1])
    bands = rank.searchsorted(np.clip(edges_rad * _RANKS_IN_A_RADIAN, -2e4, 2e4).astype(np.int16))
    sines = np.sin(np.radians(sites.floor_deg))
    for site, (south, north) in enumerate(bands.tolist()):
        # A dot product with the zenith drops most of the band before any elevation is computed.
        near = south + np.flatnonzero(
            dot(toward[:, south:north], zeniths[site]) >= np.cos(reach_rad)
        )
        if not len(near):
            continue
        local_km = to_local(sites.axes[..., site], sorted_km.take(near, axis=1))
        range_km = np.sqrt(dot(local_km, local_km))
        sine, least = local_km[2] / range_km, sines[site]
        if site in sites.horizon_profiles:
            least = np.sin(np.radians(sites.limit_deg(site, local_azimuth_deg(local_km))))
        seen = np.flatnonzero(sine >= least)
        parts.append(
            (np.full(len(seen), site, np.intp), usable[near[seen]], sine[seen], range_km[seen])
        )
    return Sightings(*concatenated(parts))
