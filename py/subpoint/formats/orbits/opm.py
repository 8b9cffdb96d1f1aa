"""Orbit parameter messages: a state vector, with the burns that are planned for it."""

import math
import re
from collections.abc import Mapping

import numpy as np

from subpoint.core.errors import InputError, LimitError
from subpoint.core.limits import FILE_BURNS, FILE_STATES
from subpoint.core.progress import Progress
from subpoint.core.quantities import read_quantity
from subpoint.core.times import readable
from subpoint.core.wording import shortened
from subpoint.formats.ccsds import STATE_UNITS, ccsds_reading_s, key_value_blocks
from subpoint.formats.orbits.metadata import (
    frame_of,
    name_and_designator,
    required,
)
from subpoint.formats.orbits.rows import at_line
from subpoint.formats.remarks import Remarks
from subpoint.motion.given_state import GivenState
from subpoint.motion.named_frames import NamedFrame
from subpoint.motion.own import BurnAxes, Impulse, Thrust
from subpoint.motion.time_scales import unix_s
from subpoint.scene.bodies import Body

# For each frame that follows the orbit: our axes, and which of the file's (from 1) each of them is.
_ORBIT_AXES: dict[str, tuple[BurnAxes, tuple[int, int, int]]] = {
    **dict.fromkeys(("RTN", "RSW", "RIC", "QSW", "UVW"), ("rtn", (1, 2, 3))),
    **dict.fromkeys(("LVLH", "VVLH"), ("rtn", (-3, 1, -2))),
    **dict.fromkeys(("VNC", "VNB"), ("tnw", (1, -3, 2))),
    "TNW": ("tnw", (1, 2, 3)),
    "NTW": ("tnw", (2, -1, 3)),
}
_LONGEST_IMPULSE_S = 60
# Within this, axes that are held still or fixed to the Earth turn by about two degrees at most.
_LONGEST_HELD_S, _LONGEST_EARTH_FIXED_S = 60, 900


async def opm_states(
    text: str, remarks: Remarks, progress: Progress
) -> list[tuple[str, str, GivenState, Body]]:
    """Return each message's name, designator, state and spacecraft."""
    messages: list[list[dict[str, str]]] = []
    burn_count = 0
    for share, block in key_value_blocks(text):
        await progress.advance(share)
        for line, key, value in block:
            if key == "CCSDS_OPM_VERS" or not messages:
                messages.append([{}])
                if len(messages) > FILE_STATES:
                    raise LimitError(f"A file holds at most {FILE_STATES:,} state vectors.")
            if key == "MAN_EPOCH_IGNITION":
                messages[-1].append({})
                if (burn_count := burn_count + 1) > FILE_BURNS:
                    raise LimitError(
                        f"The file has more than {FILE_BURNS:,} burns, which is the limit. Give a "
                        "long burn as one, or import an ephemeris."
                    )
            fields = messages[-1][-1 if key.startswith("MAN_") else 0]
            if fields.setdefault(key, value) != value and key.startswith(("MAN_", "EPOCH", *"XYZ")):
                raise at_line(line, f"{key} is given twice.")
    return [
        (*name_and_designator(fields), _state(fields, burns, remarks), _body(fields))
        for fields, *burns in messages
        if "CCSDS_OPM_VERS" in fields
    ]


def _amount(fields: Mapping[str, str], key: str, unit: str) -> float:
    """Return a value in `unit`, which the standard prescribes, unless it names its own."""
    return read_quantity(re.sub(r"(?i)\[\s*n/a\s*\]", "", required(fields, key)), unit, key)


def _state(fields: Mapping[str, str], burns: list[dict[str, str]], remarks: Remarks) -> GivenState:
    """Read an OPM's state vector, with the burns that come after its epoch."""
    frame, scale = frame_of(fields, remarks), required(fields, "TIME_SYSTEM")
    epoch_s = unix_s(scale, ccsds_reading_s(required(fields, "EPOCH")))
    state = [_amount(fields, key, unit) for key, unit in STATE_UNITS.items()]

    planned: list[Impulse | Thrust] = []
    for burn in burns:
        ignition_s = unix_s(scale, ccsds_reading_s(burn["MAN_EPOCH_IGNITION"]))
        if ignition_s < epoch_s:
            when = readable(ignition_s)
            remarks.warn(
                "earlier burns", f"The burn at {when} lies before the epoch, and is not applied."
            )
        else:
            planned.append(_burn(burn, ignition_s, frame))
    return GivenState(epoch_s, frame, state, burns=tuple(planned))


def _body(fields: Mapping[str, str]) -> Body:
    """Return the spacecraft's mass, drag area and drag coefficient, taking a zero for unknown."""
    values = []
    for key, unit in (("MASS", "kg"), ("DRAG_AREA", "m²"), ("DRAG_COEFF", "")):
        if (value := _amount(fields, key, unit) if fields.get(key) else 0) < 0:
            raise InputError(f"{key} is negative.")
        values.append(value or None)
    return Body(*values)


def _burn(burn: Mapping[str, str], ignition_s: float, frame: NamedFrame) -> Impulse | Thrust:
    """Return a short burn as an impulse at its middle, and a long one as steady thrust."""
    duration_s, name = _amount(burn, "MAN_DURATION", "s"), required(burn, "MAN_REF_FRAME")
    change_km_s = np.array([_amount(burn, f"MAN_DV_{axis}", "km/s") for axis in "123"])
    if not 0 <= duration_s < 3e7 or abs(change_km_s).max() > 10:
        raise InputError(f"The burn at {readable(ignition_s)} has an impossible size or duration.")
    middle_s, (stem, _, motion) = ignition_s + duration_s / 2, name.upper().partition("_")
    if stem in _ORBIT_AXES and motion in ("", "ROTATING", "INERTIAL"):
        axes, order = _ORBIT_AXES[stem]
        change_km_s = np.sign(order) * change_km_s[np.abs(order) - 1] + 0.0
        longest_s = _LONGEST_HELD_S if motion == "INERTIAL" else math.inf
    else:
        axes, own = "teme", NamedFrame.called(name, frame.epoch_s)
        change_km_s = own.to_teme(np.array([middle_s]), change_km_s[None])[0]
        longest_s = _LONGEST_EARTH_FIXED_S if own.kind == "ITRF" else math.inf
    if duration_s > longest_s:
        raise InputError(
            f"The burn at {readable(ignition_s)} lasts over {longest_s} s in {shortened(name)}. "
            "Give so long a burn in RTN, TNW or EME2000."
        )
    if duration_s <= _LONGEST_IMPULSE_S:
        return Impulse(middle_s, axes, tuple(change_km_s.tolist()))
    return Thrust(ignition_s, axes, tuple(change_km_s.tolist()), duration_s)
