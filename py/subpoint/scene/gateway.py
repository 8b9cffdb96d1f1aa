"""A ground site with its antennas."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
from pydantic import Field, field_validator

from subpoint.core.constants import Floats
from subpoint.core.values import Frozen, HeightM, LatitudeDeg, LongitudeDeg, MaskDeg, Name, Seconds
from subpoint.geometry.rotator import Rotator
from subpoint.geometry.sites import Sites
from subpoint.radio.climate import Climate
from subpoint.radio.hardware import Dish

DEFAULT_MASK_DEG = 10.0

AntennaCount = Annotated[int, Field(ge=1, le=200)]
AvoidanceDeg = Annotated[float, Field(ge=0, le=60)]
TurnaroundS = Annotated[Seconds, Field(ge=0, le=86_400)]
Price = Annotated[float, Field(ge=0, le=1e7)]
PeriodS = Annotated[Seconds, Field(ge=0, le=31 * 86_400)]
AheadS = Annotated[Seconds, Field(ge=0, le=366 * 86_400)]
ContactCount = Annotated[int, Field(ge=0, le=10**7)]
MinimumMin = Annotated[float, Field(ge=0, le=1440)]
MonthlyMin = Annotated[float, Field(ge=0, le=1e8)]
Horizon = tuple[tuple[Annotated[float, Field(ge=0, le=360)], MaskDeg], ...]
"""A horizon is a list of (azimuth, elevation) points in degrees, joined by straight lines."""


class Band(Frozen):
    name: Name
    rate_mbps: float | None = Field(None, gt=0, description="The most that it takes, if any.")


class AntennaBand(Frozen):
    band: Name
    antenna: AntennaCount | None = Field(None, description="Empty for each of them.")
    dish: Dish


class Gateway(Frozen):
    id: str = ""
    name: Name
    first_name: str = Field(
        "", description="Its name before it was renamed, by which lists know it."
    )
    lat_deg: LatitudeDeg
    lon_deg: LongitudeDeg
    height_m: HeightM = 0.0
    mask_deg: MaskDeg = DEFAULT_MASK_DEG
    horizon: Horizon = ()
    min_sun_angle_deg: AvoidanceDeg = Field(0.0, description="It points no nearer to the Sun.")
    min_arc_angle_deg: AvoidanceDeg = Field(0.0, description="Likewise, the geostationary arc.")
    antennas: AntennaCount = 1
    bands: tuple[Band, ...] = ()
    setup_s: TurnaroundS = 60.0
    teardown_s: TurnaroundS = 30.0
    price_per_min: Price | None = None
    price_per_pass: Price = 0.0
    price_to_cancel: Price = 0.0
    round_up: bool = Field(False, description="Each contact is billed in whole minutes.")
    minimum_min: MinimumMin = Field(0.0, description="The least that a contact is billed for.")
    notice_s: PeriodS = Field(0.0, description="Nothing is booked or moved at shorter notice.")
    cancel_period_s: PeriodS = Field(0.0, description="Cancelling later costs the full price.")
    committed_min_per_month: MonthlyMin = Field(
        0.0, description="Paid for even if unused. A provider's gateways share them."
    )
    max_ahead_s: AheadS | None = Field(None, description="How far ahead a contact may be booked.")
    max_contact_min: MinimumMin | None = Field(None, description="The longest contact.")
    max_contacts: ContactCount | None = Field(None, description="Booked at once, by the provider.")
    max_booked_min: MonthlyMin | None = Field(None, description="Booked at once, by the provider.")
    cancel_until_s: PeriodS | None = Field(None, description="Nothing is cancelled with less lead.")
    provider: str = ""
    enabled: bool = Field(True, description="If not, analyses leave it out.")
    preset: bool = False
    injected: bool = False
    rotator: Rotator | None = None
    dishes: tuple[AntennaBand, ...] = Field((), max_length=2400)
    climate: Climate | None = None
    antenna_mbps: float | None = Field(None, gt=0, le=1e9, description="For users' traffic.")

    @field_validator("lon_deg")
    @classmethod
    def _east_or_west(cls, lon_deg: float) -> float:
        return round(lon_deg - 360, 10) if lon_deg > 180 else lon_deg


def sites_of(gateways: Sequence[Gateway]) -> Sites:
    """Return the gateways' positions, masks and horizons as arrays for the geometry."""

    def column(field: str) -> Floats:
        return np.array([getattr(gateway, field) for gateway in gateways], np.float64)

    return Sites(
        column("lat_deg"),
        column("lon_deg"),
        column("height_m"),
        column("mask_deg"),
        tuple(clockwise(gateway.horizon) for gateway in gateways),
    )


def clockwise(horizon: Horizon) -> Horizon:
    """Put a horizon's points in clockwise order from north.

    Points at one azimuth are a step, so they stay in the order of the survey. A survey may start
    anywhere and run either way. Points in no order are sorted by azimuth alone.
    """
    for points in (horizon, horizon[::-1]):
        falls = [at for at in range(len(points)) if points[at][0] < points[at - 1][0]]
        if len(falls) == 1:
            return points[falls[0] :] + points[: falls[0]]
    return tuple(sorted(horizon, key=lambda point: point[0]))
