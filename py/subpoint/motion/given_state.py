"""A state vector as it is given: checked, and turned into the engines' frame."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from subpoint.core.constants import WGS84_RADIUS_KM
from subpoint.core.errors import InputError
from subpoint.motion.earth_orientation import pole_rad
from subpoint.motion.flight import REENTRY_KM
from subpoint.motion.forces import height_km
from subpoint.motion.frames import with_polar_motion
from subpoint.motion.named_frames import NamedFrame
from subpoint.motion.osculating import FARTHEST_KM, conic_of, length
from subpoint.motion.own import Impulse, StateVector, Thrust
from subpoint.motion.solar import expected_f107
from subpoint.motion.tabulation import refuse_impossible_places


@dataclass(frozen=True)
class GivenState:
    epoch_s: float
    frame: NamedFrame
    state: Sequence[float]
    """A position in km and a velocity in km/s."""
    f107: float | None = None
    burns: tuple[Impulse | Thrust, ...] = ()

    def to_orbit(self) -> tuple[StateVector, list[str]]:
        """Return the orbit and any warnings. Its drag comes later, from the satellite's profile."""
        epoch_s, given = np.array([self.epoch_s]), np.array([self.state], float)
        refuse_impossible_places(epoch_s, given[:, :3])
        x, y = map(float, pole_rad(self.epoch_s))
        state = with_polar_motion(self.frame.to_teme(epoch_s, given), epoch_s, (-x, -y))[0]
        if (height := height_km(state[:3])) < REENTRY_KM:
            raise InputError(
                f"The state is {height:.0f} km up, in the atmosphere. Propagation starts above "
                f"{REENTRY_KM:g} km: give the state at separation."
            )
        conic = conic_of(state[:3], state[3:])
        if not conic.apogee_km < 0.99 * FARTHEST_KM:
            raise InputError(
                f"At {length(state[3:]):,.3f} km/s the state leaves the Earth. Check that the "
                "velocity is in km/s, and check the frame."
            )
        if length(np.cross(state[:3], state[3:])) < 1:
            raise InputError("The state has no speed across the Earth, so it is in no orbit.")
        perigee_km, warnings = conic.perigee_km - WGS84_RADIUS_KM, []
        if perigee_km < REENTRY_KM:
            warnings.append(
                f"Its perigee is at {perigee_km:,.0f} km, so it comes down within one orbit. "
                "Check the frame: an Earth-fixed velocity lacks the Earth's turning."
            )
        f107 = float(self.f107 or expected_f107(self.epoch_s))
        orbit = StateVector(
            float(self.epoch_s), tuple(state.tolist()), 0.0, f107, self.burns, pole_rad=(x, y)
        )
        return orbit, warnings
