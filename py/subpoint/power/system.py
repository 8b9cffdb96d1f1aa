"""A satellite's electrical power system: its arrays, its battery and its loads."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from subpoint.core.values import Frozen

Facing = Literal["sun", "zenith", "nadir", "ram", "wake", "port", "starboard"]
"""A panel tracks the Sun, or is fixed to a body that points at nadir and flies ram first."""

_Watts = Annotated[float, Field(ge=0, le=1e6)]
_Efficiency = Annotated[float, Field(gt=0, le=100)]


class Panel(Frozen):
    facing: Facing
    area_m2: float = Field(gt=0, le=1e4)


class PowerSystem(Frozen):
    """The power system as far as it is stated. An analysis asks for what it needs of the rest."""

    battery_wh: float | None = Field(None, gt=0, le=1e7)
    initial_wh: float | None = Field(None, ge=0, le=1e7, description="Empty for a full battery.")
    max_discharge_percent: _Efficiency | None = None
    solar_w: _Watts | None = None
    """An array that tracks the Sun gives this much in sunlight, at the beginning of its life."""
    panels: tuple[Panel, ...] = Field((), max_length=7)
    cell_efficiency_percent: _Efficiency | None = None
    """The share of the sunlight on a panel's area that reaches the bus."""
    ageing_percent_per_year: float = Field(0, ge=0, lt=100)
    age_years: float | None = Field(None, ge=0, le=100)
    charge_efficiency_percent: _Efficiency = 100
    discharge_efficiency_percent: _Efficiency = 100
    idle_w: _Watts | None = None
    """This load is always drawn. The three below are added to it."""
    imaging_w: _Watts | None = None
    slew_w: _Watts | None = None
    transmit_w: _Watts | None = None

    @model_validator(mode="after")
    def _fits_the_battery(self) -> Self:
        """Refuse an initial charge that is more than the battery holds."""
        if self.battery_wh and (self.initial_wh or 0) > self.battery_wh:
            raise ValueError(
                f"initial_wh ({self.initial_wh:g} Wh) is more than the battery holds "
                f"({self.battery_wh:g} Wh)"
            )
        return self

    def unstated(self, *loads: str) -> list[str]:
        """Name the fields that are empty, among those that any budget needs and these others."""
        needed = ["battery_wh", "cell_efficiency_percent" if self.panels else "solar_w", "idle_w"]
        needed += ["age_years"] if self.ageing_percent_per_year else []
        return [name for name in (*needed, *loads) if getattr(self, name) is None]

    @property
    def remaining_share(self) -> float:
        """The share of the arrays' first power that is left at their age."""
        return float((1 - self.ageing_percent_per_year / 100) ** (self.age_years or 0))

    @property
    def initial_discharge_wh(self) -> float:
        return 0 if self.initial_wh is None else (self.battery_wh or 0) - self.initial_wh

    @property
    def usable_wh(self) -> float:
        return (self.battery_wh or 0) * (self.max_discharge_percent or 100) / 100
