import math

from subpoint.scene.mutations import RainFade, ReducedCapacity
from subpoint.scene.system import System


def test_overlapping_cuts_multiply_and_stay_at_their_gateway():
    rain = RainFade(gateway="a", rate_percent=50, start="2026-07-24T02:00", end="2026-07-24T04:00")
    repair = ReducedCapacity(gateway="a", rate_percent=80, start="2026-07-24T03:00")
    system = System([], [], [rain, repair], {})
    two, four = rain.interval
    assert system.rate_shares("a") == [
        ((two, two + 3600), 0.5),
        ((two + 3600, four), 0.4),
        ((four, math.inf), 0.8),
    ]
    assert system.rate_shares("b") == []
