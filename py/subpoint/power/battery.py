"""A battery's discharge against time, as a reservoir that loads fill and the arrays drain."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from subpoint.core.constants import Floats
from subpoint.core.intervals import Interval
from subpoint.core.reservoir import Flows, Reservoir
from subpoint.motion.protocol import Motion
from subpoint.power.arrays import sunlit_w
from subpoint.power.system import PowerSystem

_PANEL_STEP_S = 30
_RESERVE_S = 10


@dataclass(frozen=True, eq=False)
class Battery:
    """A satellite's power system in its orbit. Times are Unix seconds."""

    power: PowerSystem
    times_s: Floats
    solar_w: Floats
    """What the arrays give from each time to the next."""
    dark_s: tuple[Floats, Floats]

    @classmethod
    def in_orbit(
        cls,
        power: PowerSystem,
        motion: Motion,
        satellite: int,
        span_s: Interval,
        dark_s: tuple[Floats, Floats],
    ) -> "Battery":
        """Work out the arrays' power over a span. `dark_s` holds the eclipses' starts and ends."""
        steps_s = np.arange(*span_s, _PANEL_STEP_S) if power.panels else np.zeros(0)
        own = np.array([satellite])
        breaks_s = motion.breaks_s(*span_s, own)[0]
        times_s = np.unique(np.concatenate([span_s, steps_s, breaks_s, *dark_s]).clip(*span_s))
        middles_s = (times_s[:-1] + times_s[1:]) / 2
        is_dark = dark_s[0].searchsorted(middles_s) > dark_s[1].searchsorted(middles_s)
        given_w = np.nan_to_num(sunlit_w(power, motion, satellite, middles_s))
        given_w[is_dark] = 0
        if motion.has_gaps:
            # Nothing is known of the light in a gap of an ephemeris, so the charge stands still.
            given_w[motion.is_in_gap(own, middles_s[None])[0]] = power.idle_w or 0
        return cls(power, times_s, given_w, dark_s)

    @cached_property
    def idle(self) -> Reservoir:
        """The discharge in Wh under the idle load alone. Loads are added to it in watts."""
        power = self.power
        return Reservoir(
            self.times_s,
            (power.idle_w or 0) - self.solar_w,
            power.initial_discharge_wh,
            power.usable_wh - self.reserve_wh,
            filling_factor=100 / power.discharge_efficiency_percent / 3600,
            draining_factor=power.charge_efficiency_percent / 100 / 3600,
        )

    @property
    def reserve_wh(self) -> float:
        """A plan leaves this much unused, so that it holds in other models of the shadow too."""
        return float(self.solar_w.max()) * _RESERVE_S / 3600

    def imaging(self, start_s: Floats, end_s: Floats, slew_s: Floats) -> Flows:
        """Return the loads of images, and of the slews just before them."""
        return Flows.joined(
            Flows.of(start_s, end_s, self.power.imaging_w or 0),
            Flows.of(start_s - slew_s, start_s, self.power.slew_w or 0),
        )

    def transmitting(self, spans_s: Sequence[Interval]) -> Flows:
        start_s, end_s = np.array(spans_s, np.float64).reshape(-1, 2).T
        return Flows.of(start_s, end_s, self.power.transmit_w or 0)
