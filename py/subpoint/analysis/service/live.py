"""Service at one instant, for the globe and the snapshot."""

import numpy as np

from subpoint.analysis.coverage.target import Target
from subpoint.analysis.service.feeders import Feeders, FleetStates
from subpoint.analysis.service.parameters import Users
from subpoint.analysis.study import Study
from subpoint.core.constants import Floats
from subpoint.geometry.runs import counts_in_row, footprints
from subpoint.scene.constellation import Constellation
from subpoint.scene.known_fleets import published_user_mask_deg
from subpoint.scene.scene import Scene

CELL_DEG = 3

_LINKS_LAID_EVERY_S = 6 * 3600
_FED = 2.0**20


_kept: dict[tuple[str, float], tuple[Feeders, Target]] = {}


def _network(scene: Scene, serving: list[Constellation], time_s: float) -> tuple[Feeders, Target]:
    """Lay the links of the serving constellations at a time, and grid the Earth for users."""
    ids = frozenset(n for group in serving for n in group.elements.index_of)
    study = Study(scene, time_s, time_s, satellite_ids=ids)
    mask_deg = published_user_mask_deg(study.fleet.names)
    users = Users() if mask_deg is None else Users(user_mask_deg=mask_deg)
    return Feeders(study, users), users.target(study, CELL_DEG)


def service_now(scene: Scene, serving: list[Constellation], time_s: float) -> tuple[float, Floats]:
    """Return the percentage of the Earth that these constellations serve now, and a map.

    A cell has NaN if it is served, and otherwise 1 if a satellite is in view and 0 if none is.
    """
    key = scene.hash, time_s // _LINKS_LAID_EVERY_S * _LINKS_LAID_EVERY_S
    if key not in _kept:
        _kept.clear()
        _kept[key] = _network(scene, serving, key[1])
    feeders, target = _kept[key]
    steps, grid = FleetStates.of(feeders.study, np.array([time_s])), target.points.grid
    assert grid
    feeds = feeders.at(steps)
    weights, step = feeds.works + _FED * feeds.is_fed, np.zeros(len(feeds.works), np.intp)
    groups = footprints(steps.teme_km, step, steps.times_s, target.constraints, grid, weights)
    sums = np.ravel(
        [counts_in_row(groups, target.constraints, grid, row, 1) for row in range(grid.world_rows)]
    )
    return round(100 * target.mean(sums >= _FED), 1), np.where(sums >= _FED, np.nan, sums > 0)
