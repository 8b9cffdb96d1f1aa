"""A fleet's orbits: mean element sets for SGP4, held as columns, and any own orbits."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from subpoint.core.constants import DAY_S, Flags, Floats, Indices
from subpoint.motion.own import Manoeuvred, OwnOrbit, StateVector

# Catalogue numbers have at most nine digits, so designed satellites are numbered above them.
FIRST_DESIGNED_ID = 1_000_000_001

# The units are those of an OMM. The epoch counts microseconds from 1970, in UTC.
ELEMENT_DTYPE = np.dtype(
    [
        ("id", "<i8"),
        ("epoch_us", "<i8"),
        ("mean_motion_rev_day", "<f8"),
        ("eccentricity", "<f8"),
        ("inclination_deg", "<f8"),
        ("raan_deg", "<f8"),
        ("arg_perigee_deg", "<f8"),
        ("mean_anomaly_deg", "<f8"),
        ("bstar", "<f8"),
        ("mean_motion_dot", "<f8"),
        ("mean_motion_ddot", "<f8"),
    ]
)


@dataclass(frozen=True, eq=False)
class ElementSets:
    """One element set for each satellite, with its name and international designator, if any."""

    rows: NDArray[np.void]
    names: tuple[str, ...]
    designators: tuple[str, ...]
    own: tuple[OwnOrbit | None, ...] = ()
    """For each satellite, this may give an orbit that holds in place of its row.

    It may be empty.
    """
    decays_s: tuple[float | None, ...] = ()
    """For each satellite, this may give the re-entry that the catalogue records.

    It may be empty.
    """

    def __post_init__(self) -> None:
        self.rows.flags.writeable = False
        if not any(self.own):
            object.__setattr__(self, "own", ())
        if not any(self.decays_s):
            object.__setattr__(self, "decays_s", ())

    @classmethod
    def join(cls, parts: Sequence["ElementSets"]) -> "ElementSets":
        if len(parts) == 1:
            return parts[0]
        return cls(
            np.concatenate([np.zeros(0, ELEMENT_DTYPE), *(part.rows for part in parts)]),
            tuple(name for part in parts for name in part.names),
            tuple(designator for part in parts for designator in part.designators),
            tuple(orbit for part in parts for orbit in part.own or [None] * len(part)),
            tuple(time_s for part in parts for time_s in part.decays_s or [None] * len(part)),
        )

    def __len__(self) -> int:
        return len(self.rows)

    def __eq__(self, other: object) -> bool:
        return self is other or (
            isinstance(other, ElementSets) and self.content_hash == other.content_hash
        )

    def __hash__(self) -> int:
        return hash(self.content_hash)

    @property
    def ids(self) -> NDArray[np.int64]:
        return self.rows["id"]

    @property
    def epochs_s(self) -> NDArray[np.float64]:
        epochs_s: NDArray[np.float64] = self.rows["epoch_us"] / 1e6
        return epochs_s

    def own_orbit(self, index: int) -> OwnOrbit | None:
        return self.own[index] if self.own else None

    @cached_property
    def is_element_set(self) -> Flags:
        """A flag for each satellite, which is false for an ephemeris or a state vector."""
        if not self.own:
            return np.ones(len(self), bool)
        return np.array([not (o.base if isinstance(o, Manoeuvred) else o) for o in self.own])

    def ages_days(self, times_s: ArrayLike, rows: Indices | slice = slice(None)) -> Floats:
        """Return the days from each epoch to its time, or NaN for a designed or own orbit."""
        ages_days = (np.asarray(times_s) - self.epochs_s[rows]) / DAY_S
        has_age = (self.ids[rows] < FIRST_DESIGNED_ID) & self.is_element_set[rows]
        return np.where(has_age, ages_days, np.nan)

    def moves_as(self, other: "ElementSets") -> Flags:
        """Tell for each satellite of `other`, all of which are here, if its orbit is the same."""
        here = self.ids.searchsorted(other.ids)
        is_same = np.asarray(self.rows[here] == other.rows)
        if len(other) and (self.own or other.own):
            is_same &= [self.own_orbit(at) == other.own_orbit(n) for n, at in enumerate(here)]
        if len(other) and (self.decays_s or other.decays_s):
            is_same &= self.ends_s[here] == other.ends_s
        return is_same

    @cached_property
    def ends_s(self) -> Floats:
        """The time of each satellite's recorded re-entry, or infinity."""
        return np.array(
            [decay_s or np.inf for decay_s in self.decays_s or [None] * len(self)], float
        )

    @cached_property
    def content_hash(self) -> str:
        """A hash of the elements, names, own orbits and decay times, as 32 hexadecimal digits."""
        labels = json.dumps([self.names, self.designators]).encode()
        labels += repr(self.own).encode() if self.own else b""
        masses = [orbit.mass_kg for orbit in self.own if isinstance(orbit, StateVector)]
        labels += repr(masses).encode() if any(masses) else b""
        poles = [orbit.pole_rad for orbit in self.own if isinstance(orbit, StateVector)]
        labels += repr(poles).encode() if any(poles) else b""
        labels += f"decays {self.decays_s}".encode() if self.decays_s else b""
        return hashlib.sha256(self.rows.tobytes() + labels).hexdigest()[:32]

    @cached_property
    def index_of(self) -> dict[int, int]:
        return {satellite_id: index for index, satellite_id in enumerate(self.ids.tolist())}

    def only(self, satellite_id: int) -> "ElementSets":
        """Return the fleet of the one satellite that has this id."""
        return self.take([self.index_of[satellite_id]])

    def name_of(self, satellite_id: int) -> str:
        """Return a satellite's name, or its number if it is not among these."""
        index = self.index_of.get(satellite_id)
        return str(satellite_id) if index is None else self.names[index]

    def take(self, which: NDArray[Any] | Sequence[int]) -> "ElementSets":
        """Return the element sets at these indices, or where this mask is true."""
        chosen = np.asarray(which)
        indices = np.flatnonzero(chosen) if chosen.dtype == bool else chosen.astype(np.intp)
        listed = indices.tolist()
        return ElementSets(
            self.rows[indices],
            tuple(self.names[index] for index in listed),
            tuple(self.designators[index] for index in listed),
            self.own and tuple(self.own[index] for index in listed),
            self.decays_s and tuple(self.decays_s[index] for index in listed),
        )

    def newest(self) -> "ElementSets":
        """Keep each object once, in order of id, by its own orbit or else its newest element set.

        On a tie the later row wins.
        """
        epochs_us = self.rows["epoch_us"]
        if self.own:
            epochs_us = np.where(self.is_element_set, epochs_us, np.int64(2**62))
        order = np.lexsort((epochs_us, self.ids))
        ids = self.ids[order]
        last = np.ones(len(ids), bool)
        last[:-1] = ids[1:] != ids[:-1]
        kept = order[last]
        return self if np.array_equal(kept, np.arange(len(self))) else self.take(kept)
