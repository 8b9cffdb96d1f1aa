"""Tells whether a fleet serves users, and so what the rest of the console should show for it.

The page imports this at its start, so it brings in no engine until one is needed.
"""

import re

from subpoint.core.constants import Floats
from subpoint.core.errors import MissingInputError
from subpoint.scene.constellation import Constellation
from subpoint.scene.scene import Scene

_COMMUNICATIONS_FLEETS = re.compile(r"STARLINK|ONEWEB|KUIPER|IRIDIUM|GLOBALSTAR|QIANFAN|O3B", re.I)


def serving_constellations(scene: Scene) -> list[Constellation]:
    """Return the working constellations that are stated to serve users."""
    return [group for group in scene.constellations if group.enabled and group.serves_users]


def outage_job(scene: Scene) -> tuple[str, str, str]:
    """Return the workflow that judges an outage of this fleet, who loses, and what it gives."""
    if serving_constellations(scene):
        return (
            "service-outage-report",
            "users",
            "A map of the service lost, in a report to hand on.",
        )
    return "outage-drill", "we", "An outage drill that ends in a report to hand on."


def why_service_counts(scene: Scene) -> str:
    """Say why a request should be read as one about service, or return "" if it should not.

    This also guesses from well-known names, which only a proposal may do.
    """
    working = [group for group in scene.constellations if group.enabled]
    is_stated = bool(serving_constellations(scene))
    if not (is_stated or (working and all(map(_is_well_known, working)))):
        return ""
    verb = "serves" if is_stated else "seems by its name to serve"
    return f"This fleet {verb} users, so their service is what counts."


def live_service(scene: Scene, time_s: float) -> tuple[float, Floats] | None:
    """Return what `service_now` gives, or None if no users are served or an input is missing."""
    if not (serving := serving_constellations(scene)):
        return None
    from subpoint.analysis.service.live import service_now

    try:
        return service_now(scene, serving, time_s)
    except MissingInputError:
        # The analysis asks for what is lacking. Until then there is no figure.
        return None


def _is_well_known(constellation: Constellation) -> bool:
    names = constellation.elements.names
    sample = names[:: len(names) // 20 + 1]
    return constellation.serves_users is None and all(map(_COMMUNICATIONS_FLEETS.match, sample))
