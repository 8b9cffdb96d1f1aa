"""Tells whether a fleet serves users on the ground, so that outages are judged by their service."""

import re

from subpoint.scene.constellation import Constellation
from subpoint.scene.scene import Scene

_COMMUNICATIONS_FLEETS = re.compile(r"STARLINK|ONEWEB|KUIPER|IRIDIUM|GLOBALSTAR|QIANFAN|O3B", re.I)


def serves_users(scene: Scene) -> bool:
    """Tell whether the user has stated that a working constellation serves users."""
    return any(
        constellation.serves_users
        for constellation in scene.constellations
        if constellation.enabled
    )


def seems_to_serve_users(scene: Scene) -> bool:
    """Guess whether the fleet serves users, also by well-known names. Only a proposal may guess."""
    working = [constellation for constellation in scene.constellations if constellation.enabled]
    return serves_users(scene) or (bool(working) and all(map(_is_well_known, working)))


def _is_well_known(constellation: Constellation) -> bool:
    names = constellation.elements.names
    sample = names[:: len(names) // 20 + 1]
    return constellation.serves_users is None and all(map(_COMMUNICATIONS_FLEETS.match, sample))
