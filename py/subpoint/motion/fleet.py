"""The one place that chooses how a fleet is propagated."""

from functools import lru_cache

from subpoint.motion.elements import ElementSets
from subpoint.motion.protocol import Motion
from subpoint.motion.sgp4.propagator import Propagator

# Cached apart, so that a few small fleets cannot evict a large one, which is slow to set up.
_LARGE_FLEET = 1_000


def _new_motion(fleet: ElementSets) -> Motion:
    """Return SGP4 for a fleet of element sets alone, or a mixed motion if any has its own orbit."""
    if not fleet.own:
        return Propagator(fleet)
    # Imported late: the page starts without them.
    from subpoint.motion.mixed import mixed_motion

    return mixed_motion(fleet)


_for_small, _for_large = lru_cache(maxsize=8)(_new_motion), lru_cache(maxsize=4)(_new_motion)


def motion_of(fleet: ElementSets) -> Motion:
    """Return the `Motion` of a fleet. Fleets with the same content share one."""
    return _for_small(fleet) if len(fleet) < _LARGE_FLEET else _for_large(fleet)
