"""Orbits that are not element sets, as plain values.

Vectors are in the engines' TEME: Earth-fixed axes, turned back by `gmst_rad`.
"""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from subpoint.core.constants import Floats

WINDOW = 8
"""Lagrange's polynomial goes through this many positions."""

BurnAxes = Literal["rtn", "tnw", "teme"]


class Impulse(NamedTuple):
    time_s: float
    axes: BurnAxes
    change_km_s: tuple[float, float, float]


class Thrust(NamedTuple):
    """A burn at a steady acceleration, which begins at `time_s`. The orbit's axes turn with it."""

    time_s: float
    axes: BurnAxes
    change_km_s: tuple[float, float, float]
    duration_s: float


@dataclass(frozen=True, eq=False)
class Ephemeris:
    """Tabulated positions, as smooth pieces in order of time, each of at least `WINDOW` nodes."""

    nodes: Floats
    """Each of the M rows holds a time and a position in km."""
    pieces: Floats
    """Each of the P rows holds a count of nodes, and the piece's first and last usable time."""

    @property
    def span_s(self) -> tuple[float, float]:
        return float(self.pieces[0, 1]), float(self.pieces[-1, 2])

    @cached_property
    def _digest(self) -> str:
        digest = hashlib.sha256(self.pieces.tobytes())
        digest.update(self.nodes.tobytes())
        return digest.hexdigest()[:32]

    def __repr__(self) -> str:
        return f"Ephemeris({self._digest})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Ephemeris) and self._digest == other._digest

    def __hash__(self) -> int:
        return hash(self._digest)


@dataclass(frozen=True)
class StateVector:
    epoch_s: float
    state: tuple[float, ...]
    """A position in km and a velocity in km/s."""
    drag_m2_kg: float
    """The drag coefficient times the area over the mass, or 0 if they are not known.

    A scene fills it in from the satellite's profile. It is stored here only by versions 1.0 and
    1.1, and for a what-if that replaces an orbit of the baseline.
    """
    f107: float
    burns: tuple[Impulse | Thrust, ...] = ()
    mass_kg: float | None = field(default=None, repr=False)
    """The mass serves to count propellant. The motion depends on `drag_m2_kg` alone."""
    pole_rad: tuple[float, float] | None = field(default=None, repr=False)
    """Polar motion at the epoch. The state is about the axis of spin, and tilted after flight."""


@dataclass(frozen=True)
class Manoeuvred:
    """An ephemeris, or else the satellite's element set, with burns laid over it."""

    base: Ephemeris | None
    burns: tuple[Impulse, ...]


OwnOrbit = Ephemeris | StateVector | Manoeuvred
"""An orbit that is more than an element set. Each `repr` goes into hashes and must not change."""
