"""Reads orbit ephemeris messages (CCSDS OEM), as KVN or XML."""

from collections.abc import Iterator

import numpy as np

from subpoint.core.errors import InputError
from subpoint.core.progress import Progress
from subpoint.core.wording import shortened
from subpoint.formats.ccsds import ccsds_reading_s, key_value_blocks
from subpoint.formats.orbits.metadata import frame_of, name_and_designator, required
from subpoint.formats.orbits.rows import FileObject, StateRows, numbers_in, reject_cut_row
from subpoint.formats.remarks import Remarks
from subpoint.motion.tabulation import FileSegment
from subpoint.motion.time_scales import tai_readings_s


async def oem_objects(text: str, remarks: Remarks, progress: Progress) -> list[FileObject]:
    """Read an OEM's objects, gathering the segments that share a name and a designator."""
    parts: list[tuple[dict[str, str], StateRows]] = []
    section = ""
    for share, block in key_value_blocks(text):
        await progress.advance(share)
        for line, key, value in block:
            try:
                if not key and section == "rows":
                    _add_row(parts[-1][1], value.split())
                elif key == "META_START":
                    section = key
                    parts.append(({}, StateRows()))
                elif key == "META_STOP" and parts:
                    section = "rows"
                    frame_of(parts[-1][0], Remarks())
                elif key == "COVARIANCE_START" or key.startswith("CCSDS_"):
                    section = key
                elif section == "META_START" and key:
                    parts[-1][0][key.replace("USABLE", "USEABLE")] = value
                elif not key and section != "COVARIANCE_START":
                    raise InputError("This row does not follow a META_START and a META_STOP.")
            except InputError as error:
                if key:
                    raise
                reject_cut_row(text, line, error, remarks)
    objects: dict[tuple[str, str], FileObject] = {}
    for fields, rows in parts:
        names = name_and_designator(fields)
        objects.setdefault(names, FileObject(*names)).segments += _segments(fields, rows, remarks)
    return list(objects.values())


def _add_row(rows: StateRows, cells: list[str]) -> None:
    """Add a row's position and velocity. Accelerations, and rows in a leap second, are left out."""
    if len(cells) not in (7, 10):
        raise InputError(f"A row has a time and 6 or 9 numbers, and this has {len(cells) - 1}.")
    time_s, state = ccsds_reading_s(cells[0]), numbers_in(cells[1:7])
    # A leap second has no reading of its own. Its neighbours bridge it.
    if ":59:60" not in cells[0]:
        rows.add(time_s, state)


def _segments(fields: dict[str, str], rows: StateRows, remarks: Remarks) -> Iterator[FileSegment]:
    """Yield the usable segments of one block of an OEM, in its frame and time scale."""
    frame, scale = frame_of(fields, remarks), required(fields, "TIME_SYSTEM")
    tai_s = tai_readings_s(scale, np.array(rows.times_s))

    def stated_s(key: str, otherwise_s: float) -> float:
        if not fields.get(key):
            return otherwise_s
        return float(tai_readings_s(scale, np.array([ccsds_reading_s(fields[key])]))[0])

    if not len(tai_s) or stated_s("STOP_TIME", -np.inf) > tai_s[-1] + 1:
        stop = shortened(fields.get("STOP_TIME", ""))
        remarks.warn(
            "short segments",
            f"A segment's rows end before its STOP_TIME {stop}. The file may be cut off.",
        )
    usable_s = stated_s("USEABLE_START_TIME", -np.inf), stated_s("USEABLE_STOP_TIME", np.inf)
    return rows.segments(frame, tai_s, usable_s)
