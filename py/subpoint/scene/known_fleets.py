"""What the operators of well-known fleets publish about them, by their satellites' names."""

import re
from collections.abc import Mapping, Sequence
from typing import TypeVar

T = TypeVar("T")

_CROSSLINKS = {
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
_USER_MASKS_DEG = {"IRIDIUM": 8.2, "GLOBALSTAR": 10.0, "STARLINK": 25.0, "KUIPER": 35.0}
_FLEET = re.compile(rf"({'|'.join(_CROSSLINKS)})(?!.*\b(DEB|R/B)\b)", re.IGNORECASE)
_LEAST_SHARE = 0.9


def published_crosslinks(names: Sequence[str]) -> bool | None:
    return _published(_CROSSLINKS, names)


def published_user_mask_deg(names: Sequence[str]) -> float | None:
    """Return the least elevation at which the fleet serves its users."""
    return _published(_USER_MASKS_DEG, names)


def _published(by_fleet: Mapping[str, T], names: Sequence[str]) -> T | None:
    """Return the fact, if nearly all of these satellites are of fleets that share it."""
    sample = names[:: len(names) // 200 + 1]
    fleets = [found[1].upper() for found in map(_FLEET.match, sample) if found]
    facts = [by_fleet[fleet] for fleet in fleets if fleet in by_fleet]
    return facts[0] if len(set(facts)) == 1 and len(facts) >= _LEAST_SHARE * len(sample) else None
