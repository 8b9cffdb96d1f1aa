"""Designed constellations and satellites, from their orbital parameters."""

from datetime import datetime
from functools import partial
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from subpoint.core.arguments import argument
from subpoint.core.constants import EARTH_RADIUS_KM
from subpoint.core.limits import FILE_OBJECTS
from subpoint.core.values import Frozen
from subpoint.motion.design import (
    MEAN_SUN_DEG_DAY,
    designed_elements,
    node_drift_deg_day,
    raan_for_ltan_deg,
    sun_synchronous_inclination_deg,
    walker_slots,
)
from subpoint.motion.elements import ElementSets

_LOWEST_PERIGEE_KM = 100

AltitudeKm = Annotated[float, Field(ge=_LOWEST_PERIGEE_KM, le=400_000)]
LocalHours = Annotated[float, Field(ge=0, le=24)]


orbit_detail = partial(argument, section="More of the orbit")


class Orbit(Frozen):
    altitude_km: AltitudeKm = argument(
        description="Mean semi-major axis less the equatorial radius.",
        synonyms="altitude, orbit, height",
    )
    inclination_deg: float | None = argument(
        None,
        ge=0,
        le=180,
        description="Leave out for sun-synchronous.",
        synonyms="inclination, inclined",
    )
    raan_deg: float = argument(
        0, "RAAN", ge=-360, le=360, description="The (first) ascending node.", synonyms="raan, node"
    )
    ltan_hours: LocalHours | None = orbit_detail(
        None,
        "LTAN",
        description="Mean local time of the ascending node, in place of raan_deg.",
        synonyms="ltan, ascending node at, local time",
    )
    ltdn_hours: LocalHours | None = orbit_detail(
        None,
        "LTDN",
        description="The same, of the descending node.",
        synonyms="ltdn, descending node at",
    )
    eccentricity: float = orbit_detail(0, ge=0, lt=0.99, synonyms="eccentricity")
    arg_perigee_deg: float = orbit_detail(
        0, "Argument of perigee", ge=-360, le=360, synonyms="perigee"
    )
    mean_anomaly_deg: float = orbit_detail(0, ge=-360, le=360, synonyms="anomaly")

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        """Refuse a perigee that is too low, or local times for both nodes at once."""
        radius_km = (self.altitude_km + EARTH_RADIUS_KM) * (1 - self.eccentricity)
        if radius_km - EARTH_RADIUS_KM < _LOWEST_PERIGEE_KM - 1e-6:
            raise ValueError(f"the perigee would be under {_LOWEST_PERIGEE_KM} km")
        if self.ltan_hours is not None and self.ltdn_hours is not None:
            raise ValueError("give ltan_hours or ltdn_hours, not both")
        return self

    def resolved_inclination_deg(self) -> float:
        if self.inclination_deg is not None:
            return self.inclination_deg
        return sun_synchronous_inclination_deg(self.altitude_km, self.eccentricity)

    def local_time_drift_min_day(self) -> float:
        """Return how fast the node's local time moves, which is 0 for a sun-synchronous orbit."""
        one = designed_elements(
            first_id=1,
            names=[""],
            epoch_s=0,
            altitude_km=self.altitude_km,
            inclination_deg=self.resolved_inclination_deg(),
            raan_deg=0,
            mean_anomaly_deg=0,
            eccentricity=self.eccentricity,
        )
        return 4 * (float(node_drift_deg_day(one)[0]) - MEAN_SUN_DEG_DAY)

    def resolved_raan_deg(self, epoch: datetime) -> float:
        """Return the RAAN that gives the node's local time at the epoch, or else the stated one."""
        ltan_hours = self.ltan_hours if self.ltdn_hours is None else self.ltdn_hours + 12
        if ltan_hours is None:
            return self.raan_deg
        return raan_for_ltan_deg(ltan_hours % 24, epoch.timestamp())


class Walker(Orbit):
    """A Walker constellation i:T/P/F. A single satellite is 1/1/0."""

    satellites: int = argument(
        ge=1, le=FILE_OBJECTS, description="The total, T.", synonyms="satellite"
    )
    planes: int = argument(ge=1, description="P, which must divide T.", synonyms="plane")
    phasing: int = argument(
        0, ge=0, description="F: next planes lead by 360 F / T degrees.", synonyms="phasing"
    )
    pattern: Literal["delta", "star"] = Field(
        "delta", description="Nodes span 360 degrees (delta) or 180 (star)."
    )
    node_spacing_deg: float | None = orbit_detail(
        None, gt=0, le=360, description="Overrides pattern."
    )

    @model_validator(mode="after")
    def _planes_are_equal(self) -> Self:
        if self.satellites % self.planes:
            raise ValueError(f"{self.planes} planes cannot share {self.satellites} satellites")
        return self

    def elements(self, name: str, epoch: datetime, first_id: int) -> ElementSets:
        """Return each slot's element set, named by plane and slot, with ids from `first_id`."""
        span_deg = 360 if self.pattern == "delta" else 180
        plane, slot, raan_deg, anomaly_deg = walker_slots(
            self.satellites,
            self.planes,
            self.phasing,
            self.node_spacing_deg or span_deg / self.planes,
        )
        names = [f"{name} {p + 1}-{s + 1:02}" for p, s in zip(plane, slot, strict=True)]
        return designed_elements(
            first_id=first_id,
            names=names if self.satellites > 1 else [name],
            epoch_s=epoch.timestamp(),
            altitude_km=self.altitude_km,
            inclination_deg=self.resolved_inclination_deg(),
            raan_deg=(raan_deg + self.resolved_raan_deg(epoch)) % 360,
            mean_anomaly_deg=(anomaly_deg + self.mean_anomaly_deg) % 360,
            eccentricity=self.eccentricity,
            arg_perigee_deg=self.arg_perigee_deg % 360,
        )

    def describe(self) -> str:
        """Spell the pattern as T/P/F with its altitude, inclination and any local time drift."""
        shape = f"{self.altitude_km:,.0f} km, {self.resolved_inclination_deg():.1f}°"
        if (self.ltan_hours, self.ltdn_hours) != (None, None) and self.inclination_deg is not None:
            shape += f", local time drifting {self.local_time_drift_min_day():+.2f} min a day"
        if self.satellites == 1:
            return shape
        return f"{self.pattern} {self.satellites}/{self.planes}/{self.phasing:g}, {shape}"
