"""What is known of a satellite besides its orbit: its priority, data, radios, mass and area."""

from pydantic import Field, field_validator

from subpoint.core.values import Frozen, Name
from subpoint.radio.hardware import Transceiver

DEFAULT_RATE_MBPS = 100.0
"""Of a satellite that lists no radio, and of a band that we do not know."""

_USUAL_RATES_MBPS = {"vhf": 0.0096, "uhf": 0.0192, "l": 1, "s": 2, "x": 300, "ku": 300, "ka": 1200}


def band_key(name: str) -> str:
    """`X`, `x-band` and `X Band` are one band."""
    return name.casefold().removesuffix("band").strip(" -_") or name.casefold()


def usual_rate_mbps(band: str) -> float:
    return _USUAL_RATES_MBPS.get(band_key(band), DEFAULT_RATE_MBPS)


class Radio(Frozen):
    band: Name
    rate_mbps: float | None = Field(None, gt=0, le=1e6, description="Empty for the band's usual.")
    transmit_min_per_orbit: float | None = Field(None, ge=0.1, description="Empty for no limit.")
    hardware: Transceiver | None = None
    """With it, a link budget sets the rate, and `rate_mbps` is not used."""


class Profile(Frozen):
    priority: float = Field(1, ge=0.01, le=1000)
    generation_mbps: float | None = Field(None, ge=0, le=1e6)
    """Where it is not stated, the planner takes the satellite always to have data to send."""
    storage_gb: float | None = Field(None, gt=0, le=1e9)
    daily_need_min: float | None = Field(None, ge=0, le=1440)
    radios: tuple[Radio, ...] = Field((), max_length=12)
    """With none, it can use any band."""
    mass_kg: float | None = Field(None, ge=1e-3, le=1e7)
    area_m2: float | None = Field(None, ge=1e-5, le=1e5)
    """The mean cross-section that meets the air."""
    cd: float | None = Field(None, ge=0.1, le=10)
    """The drag coefficient. Where it is not stated, the conventional 2.2 holds."""

    @field_validator("radios")
    @classmethod
    def _one_for_each_band(cls, radios: tuple[Radio, ...]) -> tuple[Radio, ...]:
        if len({band_key(radio.band) for radio in radios}) < len(radios):
            raise ValueError("two radios have the same band")
        return radios


class OwnProfile(Frozen):
    """One satellite's profile, which replaces its constellation's."""

    satellite_id: int
    profile: Profile
