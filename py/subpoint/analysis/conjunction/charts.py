"""The encounter plane, and the trend over an event's messages."""

import numpy as np

from subpoint.core.constants import Floats
from subpoint.geometry.encounter import EncounterPlane
from subpoint.results.chart import Plot, Series
from subpoint.results.table import Table, categories

_ANGLES = np.radians(np.arange(0, 361, 6) % 360)
_CIRCLE = np.stack([np.cos(_ANGLES), np.sin(_ANGLES)], axis=1)


def plane_chart(plane: EncounterPlane, radius_m: float, burnt_m: Floats | None) -> Plot:
    """Draw the encounter plane, with the hard body at the origin or at `burnt_m` after a burn."""
    outlines = {
        "Hard body": radius_m * _CIRCLE,
        "Other object, 1σ": plane.miss_m + plane.sigma_m * _CIRCLE,
        "Other object, 3σ": plane.miss_m + 3 * plane.sigma_m * _CIRCLE,
    }
    if burnt_m is not None:
        outlines["After the burn"] = burnt_m + radius_m * _CIRCLE
    x, y = np.concatenate([*outlines.values()]).round(2).T.tolist()
    return Plot(
        kind="line",
        title="Encounter plane (the axes differ in scale)",
        x=Series(title="Along the error's major axis", unit="m", values=x),
        y=Series(title="Along its minor axis", unit="m", values=y),
        color=Series.texts("Outline", (name for name in outlines for _ in _ANGLES)),
    )


def trend_charts(messages: Table) -> list[Plot]:
    """Plot the probability of collision and the miss against each message's creation time."""
    created, probability = messages.column("created"), messages.column("log10_probability")
    is_valid = messages.column("method_valid").values
    method = categories("method", "2D method", is_valid, ("Does not hold", "Holds"))
    return [
        Plot.of("scatter", "Probability by message", created, probability, color=method),
        Plot.of("line", "Miss distance by message", created, messages.column("miss_distance_m")),
    ]
