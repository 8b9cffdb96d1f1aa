"""What-ifs that change existing assets. `System` says what they add up to."""

import math
from collections.abc import Mapping
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from subpoint.core.intervals import Interval
from subpoint.core.times import readable, readable_span
from subpoint.core.values import Frozen, MaskDeg, Moment
from subpoint.core.wording import counted, listed

MOST_SLIP_S = 366 * 86_400


class _WhatIf(Frozen):
    id: str = ""


class _Timed(_WhatIf):
    start: Moment | None = None
    end: Moment | None = None

    @model_validator(mode="after")
    def _ends_after_start(self) -> Self:
        if self.start and self.end and self.end <= self.start:
            raise ValueError(
                f"The end ({readable(self.end)}) must come after the start ({readable(self.start)})"
            )
        return self

    @property
    def interval(self) -> Interval:
        """The what-if's interval in Unix seconds, in which an open end is infinite."""
        return (
            self.start.timestamp() if self.start else -math.inf,
            self.end.timestamp() if self.end else math.inf,
        )

    @property
    def _when(self) -> str:
        """The span in words, as in "from 2026-07-24 12:00 to 18:00 UTC"."""
        if self.start and self.end:
            return f"from {readable_span(self.start, self.end)}"
        if self.start:
            return f"from {readable(self.start)} on"
        return f"until {readable(self.end)}" if self.end else "at all times"


class GatewayOutage(_Timed):
    kind: Literal["gateway_outage"] = "gateway_outage"
    gateway: str

    def describe(self, labels: Mapping[str, str]) -> str:
        return f"{labels[self.gateway]} is down {self._when}"


class AntennaOutage(_Timed):
    kind: Literal["antenna_outage"] = "antenna_outage"
    gateway: str
    antenna: int = Field(ge=1)

    def describe(self, labels: Mapping[str, str]) -> str:
        return f"Antenna {self.antenna} at {labels[self.gateway]} is down {self._when}"


class SatelliteOutage(_Timed):
    kind: Literal["satellite_outage"] = "satellite_outage"
    satellite_ids: tuple[int, ...]
    label: str

    def describe(self, labels: Mapping[str, str]) -> str:
        return f"{self.label}: down {self._when}"


class ReducedCapacity(_Timed):
    kind: Literal["reduced_capacity"] = "reduced_capacity"
    gateway: str
    rate_percent: float = Field(gt=0, le=100)

    def describe(self, labels: Mapping[str, str]) -> str:
        return f"{labels[self.gateway]} runs at {self.rate_percent:g}% of its rate {self._when}"


class Downpour(Frozen):
    rate_mm_h: float = Field(ge=0, le=300)
    height_km: float
    exceeded_percent: float = Field(ge=0.001, le=5)


class RainFade(_Timed):
    """A fade at a gateway. A fixed rate falls to `rate_percent`, and a budget takes the loss."""

    kind: Literal["rain_fade"] = "rain_fade"
    gateway: str
    rate_percent: float = Field(gt=0, le=100)
    fade_db: float | None = Field(None, ge=0)
    basis: str = ""
    rain: Downpour | None = None
    met_budgets: bool = False
    """This says whether it met links with a budget when it was added. Only its wording differs."""

    def describe(self, labels: Mapping[str, str]) -> str:
        fade = "" if self.fade_db is None else f" of {self.fade_db:g} dB"
        basis = f" ({self.basis})" if self.basis else ""
        if self.met_budgets:
            return (
                f"A rain fade{fade}{basis} weakens the links of {labels[self.gateway]} {self._when}"
            )
        return (
            f"A rain fade{fade}{basis} leaves {labels[self.gateway]} "
            f"{self.rate_percent:g}% of its rate {self._when}"
        )


class RaisedMask(_WhatIf):
    kind: Literal["raised_mask"] = "raised_mask"
    gateway: str
    mask_deg: MaskDeg

    def describe(self, labels: Mapping[str, str]) -> str:
        return f"{labels[self.gateway]} has its mask raised to {self.mask_deg:g}°"


class AntennaChange(_WhatIf):
    kind: Literal["antenna_change"] = "antenna_change"
    gateway: str
    change: int = Field(ge=-200, le=200)

    def describe(self, labels: Mapping[str, str]) -> str:
        verb = "gains" if self.change > 0 else "loses"
        return f"{labels[self.gateway]} {verb} {counted(abs(self.change), 'antenna')}"


class Burn(Frozen):
    """An impulse in the orbit's own axes."""

    id: str = ""
    kind: Literal["burn"] = "burn"
    satellite_ids: tuple[int, ...]
    label: str
    time: Moment
    radial_m_s: float = 0.0
    along_track_m_s: float = 0.0
    cross_track_m_s: float = 0.0

    def describe(self, labels: Mapping[str, str]) -> str:
        parts = {
            "along-track": self.along_track_m_s,
            "radial": self.radial_m_s,
            "cross-track": self.cross_track_m_s,
        }
        sizes = listed([f"{m_s:+g} m/s {axis}" for axis, m_s in parts.items() if m_s])
        return f"{self.label} burns {sizes or 'nothing'} at {readable(self.time)}"


class LaunchSlip(_WhatIf):
    kind: Literal["launch_slip"] = "launch_slip"
    satellite_ids: tuple[int, ...]
    label: str
    slip_s: float = Field(ge=-MOST_SLIP_S, le=MOST_SLIP_S)

    def describe(self, labels: Mapping[str, str]) -> str:
        side = "earlier" if self.slip_s < 0 else "later"
        return f"The launch of {self.label} is {abs(self.slip_s) / 60:,.8g} min {side}"


OfSatellites = SatelliteOutage | Burn | LaunchSlip
"""The what-ifs that act on satellites. All others act on a gateway."""

Outage = GatewayOutage | AntennaOutage | SatelliteOutage
"""Unlike other what-ifs, each of these may also be real."""

Mutation = Annotated[
    GatewayOutage
    | AntennaOutage
    | SatelliteOutage
    | ReducedCapacity
    | RainFade
    | RaisedMask
    | AntennaChange
    | Burn
    | LaunchSlip,
    Field(discriminator="kind"),
]
