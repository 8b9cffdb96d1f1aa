"""A satellite's mass and area, from its profile, and the drag that they give its state vector."""

from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from subpoint.motion.elements import ElementSets
from subpoint.motion.own import OwnOrbit, StateVector
from subpoint.scene.profile import Profile

USUAL_CD = 2.2


class Body(NamedTuple):
    """What is known of a spacecraft. None stands for a value that nobody has given."""

    mass_kg: float | None = None
    area_m2: float | None = None
    cd: float | None = None
    area_per_mass_m2_kg: float | None = None
    """The area over the mass, given only for a state vector that was stored with its drag alone."""

    def over(self, other: "Body") -> "Body":
        """Return these values, with those of `other` where they are missing."""
        return Body(*(own or others for own, others in zip(self, other, strict=True)))

    @property
    def drag_m2_kg(self) -> float | None:
        """The drag coefficient times the area over the mass."""
        if self.mass_kg and self.area_m2:
            return (self.cd or USUAL_CD) * self.area_m2 / self.mass_kg
        return self.area_per_mass_m2_kg and (self.cd or USUAL_CD) * self.area_per_mass_m2_kg


def body_of(profile: Profile, orbit: OwnOrbit | None) -> Body:
    """Return the profile's values. A state vector that holds its own drag fills in the others."""
    stated = Body(profile.mass_kg, profile.area_m2, profile.cd)
    if not isinstance(orbit, StateVector):
        return stated
    ratio_m2_kg = orbit.drag_m2_kg / USUAL_CD
    if orbit.mass_kg:
        return stated.over(Body(orbit.mass_kg, ratio_m2_kg * orbit.mass_kg or None))
    return stated.over(Body(area_per_mass_m2_kg=ratio_m2_kg or None))


@lru_cache(maxsize=4)
def with_drag(fleet: ElementSets, drags_m2_kg: tuple[tuple[int, float], ...]) -> ElementSets:
    """Return the fleet with these drags on the state vectors at these indices."""
    own = list(fleet.own)
    for index, drag_m2_kg in drags_m2_kg:
        if isinstance(orbit := own[index], StateVector):
            own[index] = replace(orbit, drag_m2_kg=drag_m2_kg, mass_kg=None)
    return replace(fleet, own=tuple(own))
