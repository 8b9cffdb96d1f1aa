"""What is known of a satellite besides its orbit: priority, data, radios, payload and power."""

from pydantic import Field, field_validator

from subpoint.core.values import Frozen, Name
from subpoint.power.system import PowerSystem
from subpoint.radio.hardware import Transceiver
from subpoint.scene.imaging import Payload


def band_key(name: str) -> str:
    """Return the key of a band's name, in which `X`, `x-band` and `X Band` are the same."""
    return name.casefold().removesuffix("band").strip(" -_") or name.casefold()


class Radio(Frozen):
    band: Name
    rate_mbps: float | None = Field(None, gt=0, le=1e6, description="Empty if it is not known.")
    transmit_min_per_orbit: float | None = Field(None, ge=0.1, description="Empty for no limit.")
    hardware: Transceiver | None = None
    """Hardware replaces `rate_mbps`. If it states a power, a link budget sets the rate."""


class Profile(Frozen):
    priority: float = Field(1, ge=0.01, le=1000)
    generation_mbps: float | None = Field(None, ge=0, le=1e6)
    """The rate at which data is made. Without it, the planner assumes an endless supply."""
    storage_gb: float | None = Field(None, gt=0, le=1e9)
    daily_need_min: float | None = Field(None, ge=0, le=1440)
    radios: tuple[Radio, ...] = Field((), max_length=12)
    """A satellite with no radios can use any band, and no volume of data is known for it."""
    mass_kg: float | None = Field(None, ge=1e-3, le=1e7)
    area_m2: float | None = Field(None, ge=1e-5, le=1e5)
    """The mean cross-section that meets the air."""
    cd: float | None = Field(None, ge=0.1, le=10)
    """The drag coefficient. Where it is not stated, the conventional 2.2 holds."""
    payload: Payload | None = None
    power: PowerSystem | None = None
    from_preset: tuple[str, ...] = ()
    """The fields whose values a preset stated. An argument of a call takes their place."""

    def own_or(self, name: str, given: float | None) -> float | None:
        """Return a field's value, or the given one where the user has stated none."""
        own: float | None = getattr(self, name)
        return given if given is not None and (own is None or name in self.from_preset) else own

    def image_mbps(self, given_generation_mbps: float | None = None) -> float | None:
        """Return the rate at which images fill the recorder, or None if a generation holds instead.

        A preset's payload gives way to a generation that the user states.
        """
        is_own = self.generation_mbps is not None and "generation_mbps" not in self.from_preset
        if "payload" in self.from_preset and (is_own or given_generation_mbps is not None):
            return None
        return self.payload.data_rate_mbps if self.payload else None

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
