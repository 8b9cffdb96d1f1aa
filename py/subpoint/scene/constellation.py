"""A named group of satellites, imported or designed."""

import numpy as np
from pydantic import Field

from subpoint.core.intervals import Interval
from subpoint.core.values import Frozen, Name
from subpoint.motion.own import Ephemeris
from subpoint.scene.catalogue import Elements
from subpoint.scene.design import Walker
from subpoint.scene.known_fleets import published_crosslinks
from subpoint.scene.profile import Profile


class Constellation(Frozen):
    name: Name
    elements: Elements
    design: Walker | None = None
    first_id: int | None = None
    """The id of the design's first slot, which is kept here once that satellite is removed."""
    profile: Profile = Profile.model_construct()
    gateways: tuple[str, ...] | None = None
    """The ids of the only gateways that its satellites may use."""
    crosslinks: bool | None = None
    serves_users: bool | None = None
    capacity_mbps: float | None = Field(None, gt=0, le=1e9)
    """The rate that each of its satellites can carry for its users."""
    enabled: bool = True
    preset: bool = False
    injected: bool = False

    @property
    def synthetic(self) -> bool:
        return self.design is not None

    @property
    def has_crosslinks(self) -> bool | None:
        """Whether it has crosslinks, as stated or else as published, or None if that is unknown."""
        if self.crosslinks is not None or self.synthetic:
            return self.crosslinks
        return published_crosslinks(self.elements.names)

    @property
    def own_span_s(self) -> Interval | None:
        """The span from the first to the last time of its ephemerides, if it holds nothing else."""
        spans_s = [orbit.span_s for orbit in self.elements.own if isinstance(orbit, Ephemeris)]
        if not spans_s or len(spans_s) < len(self.elements):
            return None
        return min(spans_s)[0], max(end_s for _, end_s in spans_s)

    @property
    def median_epoch_s(self) -> float:
        return float(np.median(self.elements.epochs_s))
