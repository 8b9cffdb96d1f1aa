"""Whether the satellites of well-known fleets have crosslinks, as their operators publish it."""

import re
from collections.abc import Sequence

_PUBLISHED = {
    "IRIDIUM": True,
    "STARLINK": True,
    "KUIPER": True,
    "ONEWEB": False,
    "GLOBALSTAR": False,
    "O3B": False,
    "ORBCOMM": False,
    "FLOCK": False,
    "SKYSAT": False,
}
_FLEET = re.compile(rf"({'|'.join(_PUBLISHED)})(?!.*\b(DEB|R/B)\b)", re.IGNORECASE)
_LEAST_SHARE = 0.9


def published_crosslinks(names: Sequence[str]) -> bool | None:
    """Return the published fact, if nearly all of these satellites are of fleets that share it."""
    sample = names[:: len(names) // 200 + 1]
    facts = [_PUBLISHED[found[1].upper()] for found in map(_FLEET.match, sample) if found]
    return facts[0] if len(set(facts)) == 1 and len(facts) >= _LEAST_SHARE * len(sample) else None
