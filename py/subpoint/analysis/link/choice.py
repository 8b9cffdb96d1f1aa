"""The link that a satellite has at a site, chosen as a plan chooses it."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from subpoint.core.constants import Floats
from subpoint.scene.gateway import Gateway
from subpoint.scene.links import Pairing, asked_ghz, pairings, unlike_antennas
from subpoint.scene.profile import Radio


def best_pairing(
    radios: tuple[Radio, ...],
    site: Gateway,
    given: Mapping[str, Any],
    looks: tuple[Floats, Floats],
    antenna: int | None = None,
) -> Pairing | None:
    """Return the band and antenna that move most data over these ranges and elevations."""

    def worth(pairing: Pairing) -> tuple[float, float]:
        link = pairing.link(given)
        if not link.design:
            return link.rate_mbps or 0, -math.inf
        lines = link.design.downlink.budget(link.design.sky, *looks)
        return float(np.mean(lines["carried"].values)), float(lines["margin"].values.max())

    antennas = [antenna] if antenna else [group[0] for group in unlike_antennas(site)]
    found = [p for n in antennas for p in pairings(radios, site, n, asked_ghz(given))]
    return max(found, key=worth) if found[1:] else next(iter(found), None)
