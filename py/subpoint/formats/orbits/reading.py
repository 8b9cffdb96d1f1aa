"""Any file of ephemerides or state vectors, as satellites."""

from dataclasses import replace
from functools import partial

from subpoint.core.errors import InputError, LimitError
from subpoint.core.limits import FILE_OBJECTS
from subpoint.core.progress import Progress
from subpoint.core.wording import listed, shortened
from subpoint.formats.kinds import refuse_other_kinds
from subpoint.formats.orbits.oem import oem_objects
from subpoint.formats.orbits.opm import opm_states
from subpoint.formats.orbits.signatures import orbit_format
from subpoint.formats.orbits.sp3 import sp3_objects
from subpoint.formats.orbits.stk import stk_objects
from subpoint.formats.remarks import Remarks
from subpoint.formats.text import opening, plain, tidied
from subpoint.motion.elements import ElementSets
from subpoint.motion.own import Ephemeris
from subpoint.motion.own_fleet import own_fleet
from subpoint.motion.tabulation import tabulate
from subpoint.scene.bodies import Body

_READERS = {"OEM": oem_objects, "SP3": sp3_objects, "STK": stk_objects}


async def read_orbits(
    text: str, unnamed: str, remarks: Remarks, progress: Progress, f107: float | None = None
) -> tuple[ElementSets, list[Body]]:
    """Return the satellites, without ids, and what the file says of each one's mass and area.

    `unnamed` is the name for a satellite that its file does not name.
    """
    text = plain(tidied(text))
    kind = orbit_format(opening(text))
    if kind is None:
        refuse_other_kinds(text, "ephemeris")
        raise InputError(
            "This is no ephemeris that Subpoint reads: CCSDS OEM or OPM (KVN or XML), "
            "SP3, or STK's .e."
            if text.strip()
            else "The file is empty."
        )
    if kind == "OPM":
        return await _state_vectors(text, remarks, progress, f107)
    objects = await _READERS[kind](text, remarks, progress.part(0, 0.7))
    if len(objects) > FILE_OBJECTS:
        raise LimitError(
            f"A file holds at most {FILE_OBJECTS:,} objects, not {len(objects):,}. Split it."
        )
    found: list[tuple[str, str, Ephemeris]] = []
    empty = []
    for at, file_object in enumerate(objects):
        name, part = file_object.name or unnamed, progress.part(0.7 + 0.3 * at / len(objects), 1)
        if ephemeris := await tabulate(file_object.segments, partial(_warn, remarks, name), part):
            found.append((name, file_object.designator, ephemeris))
        else:
            empty.append(name)
    if not found:
        causes = [*remarks.warnings[:2], *(f"Line {r.line}: {r.reason}" for r in remarks.rejected)]
        raise InputError(" ".join(["The file has too few rows to interpolate.", *causes]))
    if empty:
        remarks.warn("", f"Left out, with too few rows to interpolate: {listed(empty, 12)}.")
    return own_fleet(*zip(*found, strict=True)), [Body()] * len(found)


def _warn(remarks: Remarks, name: str, kind: str, text: str) -> None:
    remarks.warn(kind, f"{shortened(name)}: {text}")


async def _state_vectors(
    text: str, remarks: Remarks, progress: Progress, f107: float | None
) -> tuple[ElementSets, list[Body]]:
    """Read the state vectors of an OPM as satellites, keeping the newest for each object."""
    given = sorted(
        await opm_states(text, remarks, progress), key=lambda message: message[2].epoch_s
    )
    newest = {(name, designator): (state, body) for name, designator, state, body in given}
    if not newest:
        raise InputError("The file holds no state vector.")
    if len(newest) < len(given):
        remarks.warn("", "Where an object has several states, the newest is used.")
    found = []
    for (name, designator), (state, _) in newest.items():
        orbit, warnings = replace(state, f107=f107).to_orbit()
        found.append((name, designator, orbit))
        for warning in warnings:
            _warn(remarks, name, "remarks on states", warning)
        await progress.advance(1)
    return own_fleet(*zip(*found, strict=True)), [body for _, body in newest.values()]
