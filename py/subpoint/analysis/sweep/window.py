"""How long a sweep's window must be for its figures to tell designs apart."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from subpoint.analysis.coverage.target import TargetParameters
from subpoint.analysis.declaration import Analysis
from subpoint.analysis.phrases import window_text
from subpoint.analysis.study import Study
from subpoint.core.values import validated
from subpoint.results import table

_NOT_OF_THE_GROUND = ("find_eclipses", "close_approaches", "orbit_lifetime")
"""The analyses whose figures do not depend on where the Earth has turned to."""
_LOOKS_WANTED = 30
_LEAST_REVISIT_DAYS, _MOST_REVISIT_DAYS = 3, 14
# A low satellite draws 15 strips of 40,000 km a day over 510 million km², half of them by day.
_LOOKS_A_DAY_PER_KM = 15 * 40_000 / 510e6 / 2


def long_enough_hours(
    analysis: Analysis[Any], arguments: Mapping[str, Any], satellites: int, altitude_km: float
) -> float:
    """Return the hours that the sparsest design needs.

    A sensor's ground tracks take days to fill in, and a design whose track nearly repeats looks
    good until they have. So the window gives the average place 30 looks, within two weeks.
    """
    parameters = validated(analysis.parameters, dict(arguments))
    if not isinstance(parameters, TargetParameters):
        return float(parameters.hours)
    days = _LEAST_REVISIT_DAYS if analysis.name == "revisit" else 1
    if sensor := parameters.sensor:
        width_km = sensor.swath_km + 2 * altitude_km * math.tan(math.radians(sensor.angle_deg))
        looks_a_day = satellites * width_km * _LOOKS_A_DAY_PER_KM
        days = max(days, min(math.ceil(_LOOKS_WANTED / looks_a_day), _MOST_REVISIT_DAYS))
    return 24.0 * days


def too_short(study: Study, analysis: str, columns: Mapping[str, table.Column]) -> list[str]:
    """Return a warning unless the Earth turns once, and a longest gap fits in the window thrice."""
    if analysis in _NOT_OF_THE_GROUND:
        return []
    gap = columns.get("longest_gap_min")
    gap_h = float(np.nan_to_num(np.fmin.reduce(gap.values))) / 60 if gap else 0
    # A point that no design ever sees has a gap as long as any window.
    hours = max(24, 24 * math.ceil(3 * gap_h / 24) if gap_h < study.hours - 0.01 else 0)
    if study.hours >= hours:
        return []
    least_hours = 24 * _LEAST_REVISIT_DAYS if analysis == "revisit" else 24
    return [
        f"The window of {window_text(study)} is too short for these figures: another design may "
        f"win over a longer one. Run it again with {max(hours, least_hours)} hours or more."
    ]
