"""Files' frames, to and from the engines' TEME. Call `host.require("skyfield")` first.

A vector goes to Earth-fixed axes by the Earth's true turn and pole, and back by `gmst_rad`. It is
then over the right ground.
"""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from subpoint.core.constants import DAY_S, EARTH_RATE_RAD_S, Floats
from subpoint.core.errors import InputError
from subpoint.core.wording import shortened
from subpoint.motion.earth_orientation import pole_rad
from subpoint.motion.frames import gmst_rad, turned_east, with_polar_motion
from subpoint.motion.time_scales import skyfield_time, tai_lead_s

_SPELLINGS = {
    "ITRF": r"ITR[FS]?\d*|IG[SB]\d*|ECE?F|FIXED|EFG|TDR|GRC|PEF|WGS84|SLRF?\d*",
    "EME2000": r"EME2000|EME2K|J2000|J2K|MEME2000",
    "GCRF": r"[GI]CR[FS]\d?",
    "TOD": r"TOD(EARTH)?|TRUEOF(DATE|EPOCH)",
    "MOD": r"MOD(EARTH)?|MEANOF(DATE|EPOCH)",
    "TEME": r"TEME(OF(DATE|EPOCH))?",
}
# Precession and nutation are smooth enough to be read off a line between knots, to a centimetre.
_KNOT_S, _KNOTS = DAY_S / 4, 16
_SPIN_RAD_S = np.array([0, 0, EARTH_RATE_RAD_S])


@dataclass(frozen=True)
class NamedFrame:
    kind: str
    epoch_s: float | None = None
    """A frame of date is held still at this time, if it is given."""

    @classmethod
    def called(cls, name: str, epoch_s: float | None = None) -> "NamedFrame":
        """Return the frame that a file means by this name, and refuse one that is not known."""
        plain = re.sub(r"[\s_-]", "", name.upper())
        kind = next(
            (kind for kind, any_of in _SPELLINGS.items() if re.fullmatch(any_of, plain)), ""
        )
        if not kind:
            raise InputError(
                f"The frame “{shortened(name)}” is not known. Subpoint reads EME2000 (J2000), "
                "GCRF (ICRF), ITRF, TEME, TOD and MOD."
            )
        if plain.endswith("EPOCH") and epoch_s is None:
            raise InputError(f"The frame {shortened(name)} needs an epoch, and none is given.")
        return cls(kind, epoch_s if kind in ("TOD", "MOD", "TEME") else None)

    def to_teme(self, times_s: Floats, states: Floats, lead_s: float | None = None) -> Floats:
        """Convert positions (N, 3) or states (N, 6) to TEME. TAI leads these times by `lead_s`."""
        vectors = states.reshape(len(states), -1, 3)
        if self.kind != "ITRF":
            turned = vectors @ self._matrices(times_s, lead_s, over_ground=True).swapaxes(1, 2)
            return with_polar_motion(turned.reshape(states.shape), times_s, pole_rad(times_s))
        turned = turned_east(vectors, gmst_rad(times_s)[:, None])
        turned[:, 1:] += np.cross(_SPIN_RAD_S, turned[:, :1])
        return turned.reshape(states.shape)

    def from_teme(self, times_s: Floats, states: Floats, *, is_sgp4: bool) -> Floats:
        """Return states (N, 6) in this frame. Those of SGP4 are in the true TEME."""
        if self.kind == "ITRF":
            states = NamedFrame("TEME").to_teme(times_s, states) if is_sgp4 else states.copy()
            vectors = states.reshape(-1, 2, 3)
            vectors[:, 1] -= np.cross(_SPIN_RAD_S, vectors[:, 0])
            return turned_east(vectors, -gmst_rad(times_s)[:, None]).reshape(-1, 6)
        if not is_sgp4:
            states = with_polar_motion(states, times_s, np.negative(pole_rad(times_s)))
        matrices = self._matrices(times_s, None, over_ground=not is_sgp4)
        return (states.reshape(-1, 2, 3) @ matrices).reshape(-1, 6)

    def _matrices(self, times_s: Floats, lead_s: float | None, *, over_ground: bool) -> Floats:
        """Return the frame's rotation at each time, interpolated between cached knots."""
        lead_s = float(tai_lead_s(times_s[0])) if lead_s is None else lead_s
        knots, shares = np.divmod(times_s / _KNOT_S, 1)
        blocks, which = np.unique(knots // _KNOTS, return_inverse=True)
        known = np.array([_at_knots(self, block, lead_s, over_ground) for block in blocks.tolist()])
        place = (knots % _KNOTS).astype(np.intp)
        early, late = known[which, place], known[which, place + 1]
        return np.asarray(early + (late - early) * shares[:, None, None])


def _from_gcrf(kind: str, time: Any) -> Floats:
    """Return the rotation from GCRF to a frame, as (N, 3, 3) or one matrix for all times.

    ITRF is without polar motion here.
    """
    from skyfield import framelib, sgp4lib

    if kind in ("GCRF", "EME2000"):
        return np.eye(3) if kind == "GCRF" else np.asarray(framelib.ICRS_to_J2000)
    frame = {
        "ITRF": framelib.itrs,
        "TOD": framelib.true_equator_and_equinox_of_date,
        "MOD": framelib.mean_equator_and_equinox_of_date,
        "TEME": sgp4lib.TEME,
    }[kind]
    return np.moveaxis(np.asarray(frame.rotation_at(time)), -1, 0)


@lru_cache(maxsize=256)
def _at_knots(frame: NamedFrame, block: float, lead_s: float, over_ground: bool) -> Floats:
    """Return the rotations from a frame to TEME at the knots of one block of time."""
    times_s = (block * _KNOTS + np.arange(_KNOTS + 1)) * _KNOT_S
    held_s = times_s if frame.epoch_s is None else np.array([frame.epoch_s])
    # Each gets a time of its own: Skyfield's mean frame spoils the one that it is given.
    own = _from_gcrf(frame.kind, skyfield_time(held_s + lead_s))
    target = _from_gcrf("ITRF" if over_ground else "TEME", skyfield_time(times_s + lead_s))
    images = own @ target.swapaxes(1, 2)
    return (turned_east(images, gmst_rad(times_s)[:, None]) if over_ground else images).swapaxes(
        1, 2
    )
