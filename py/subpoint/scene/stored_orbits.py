"""Ephemerides and state vectors as JSON. Times are Unix seconds, and vectors are in TEME."""

import base64
from functools import cached_property
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from subpoint.core.values import Frozen
from subpoint.motion.own import WINDOW, BurnAxes, Ephemeris, Impulse, OwnOrbit, StateVector, Thrust

_Time = Annotated[float, Field(gt=-4e9, lt=8e9)]
_Tilt = Annotated[float, Field(gt=-1e-4, lt=1e-4)]
_Change = tuple[float, float, float]


class StoredEphemeris(Frozen):
    kind: Literal["ephemeris"] = "ephemeris"
    nodes: str = Field(description="Time, x, y and z in km, as little-endian doubles in Base64.")
    pieces: list[tuple[Annotated[int, Field(ge=WINDOW)], _Time, _Time]] = Field(
        min_length=1, description="A count of nodes, and the first and last time of use."
    )

    @cached_property
    def _orbit(self) -> Ephemeris:
        nodes = np.frombuffer(base64.b64decode(self.nodes), "<f8").reshape(-1, 4)
        return Ephemeris(nodes, np.array(self.pieces, float))

    @model_validator(mode="after")
    def _is_sound(self) -> Self:
        """Refuse an ephemeris whose rows are missing, not finite or out of time order."""
        nodes, pieces = self._orbit.nodes, self._orbit.pieces
        if pieces[:, 0].sum() != len(nodes) or not np.isfinite(nodes).all():
            raise ValueError("an ephemeris lacks some of its rows")
        rises = np.diff(nodes[:, 0]) > 0
        rises[pieces[:-1, 0].cumsum().astype(np.intp) - 1] = True
        if not rises.all() or (np.diff(pieces[:, 1:].ravel()) < 0).any():
            raise ValueError("an ephemeris is not in order of time")
        return self

    def to_orbit(self) -> Ephemeris:
        return self._orbit


class StoredStateVector(Frozen):
    kind: Literal["state_vector"] = "state_vector"
    epoch_s: _Time
    state: tuple[float, ...] = Field(min_length=6, max_length=6, description="In km and km/s.")
    drag_m2_kg: float = Field(ge=0)
    f107: float
    burns: list[
        tuple[_Time, BurnAxes, _Change]
        | tuple[_Time, BurnAxes, _Change, Annotated[float, Field(gt=0)]]
    ] = Field(description="A time, the axes, the change in km/s, and for a long burn its seconds.")
    mass_kg: float | None = Field(None, gt=0)
    pole_rad: tuple[_Tilt, _Tilt] | None = Field(None, description="Polar motion at the epoch.")

    def to_orbit(self) -> StateVector:
        burns = tuple(Impulse(*burn) if len(burn) == 3 else Thrust(*burn) for burn in self.burns)
        return StateVector(
            self.epoch_s, self.state, self.drag_m2_kg, self.f107, burns, self.mass_kg, self.pole_rad
        )


StoredOrbit = Annotated[StoredEphemeris | StoredStateVector, Field(discriminator="kind")]


def stored_orbit(orbit: OwnOrbit) -> StoredOrbit:
    """Return an ephemeris or a state vector in the form that is stored as JSON."""
    if isinstance(orbit, Ephemeris):
        return StoredEphemeris.model_construct(
            nodes=base64.b64encode(orbit.nodes.tobytes()).decode(),
            pieces=[(int(count), first, last) for count, first, last in orbit.pieces.tolist()],
        )
    if isinstance(orbit, StateVector):
        return StoredStateVector.model_validate(vars(orbit))
    raise TypeError("A what-if's burns are stored with the scene.")
