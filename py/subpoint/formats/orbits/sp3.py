"""SP3 precise orbits. Only positions are read: files disagree on the unit of velocity."""

import re
from collections import defaultdict
from contextlib import suppress
from itertools import pairwise

import numpy as np

from subpoint.core.constants import DAY_S
from subpoint.core.errors import InputError
from subpoint.core.progress import Progress
from subpoint.formats.orbits.rows import (
    FileObject,
    StateRows,
    day_reading_s,
    lines_of,
    numbers_in,
    reject_cut_row,
)
from subpoint.formats.remarks import Remarks
from subpoint.motion.named_frames import NamedFrame
from subpoint.motion.tabulation import FileSegment
from subpoint.motion.time_scales import tai_readings_s

# Columns shift, and may touch, so a number ends with its sixth decimal unless a space follows.
_NUMBER = r"\s*(-?\d*\.(?:\d{6,12}(?=[\s-]|$)|\d{6}))"
_POSITION = re.compile(rf"P([A-Z ]?)([ \d]?\d){_NUMBER * 3}")
_INERTIAL_LABELS = dict.fromkeys(("ECI", "INERT", "EME00", "EME", "J2K00"), "EME2000")
_MANOEUVRE_COLUMN = 78
_MISSING_KM = 999_999
"""Some files write a missing position as this, like a missing clock, and not as zeros."""


async def sp3_objects(text: str, remarks: Remarks, progress: Progress) -> list[FileObject]:
    """Read each satellite's positions, in segments that break at gaps and manoeuvres."""
    tracks = defaultdict[str, StateRows](StateRows)
    manoeuvres_s = defaultdict[str, list[float]](list)
    epochs_s: list[float] = []
    scale = ""
    first_line = text[:9999].lstrip().partition("\n")[0]
    before_s = None
    with suppress(InputError):
        before_s = _epoch_s(first_line[2:31], None) - 1
    async for lines in lines_of(text, progress):
        for at, line in lines:
            try:
                if line[0] == "P":
                    if not (found := _POSITION.match(line)) or not epochs_s:
                        raise InputError(
                            "This is not a satellite and its position, after an epoch."
                        )
                    name = f"{found[1].strip() or 'G'}{int(found[2]):02}"
                    rows, position_km = tracks[name], [*map(float, found.groups()[2:])]
                    if any(position_km) and max(position_km) < _MISSING_KM:
                        rows.add(epochs_s[-1], position_km)
                    if line[_MANOEUVRE_COLUMN : _MANOEUVRE_COLUMN + 1] == "M":
                        manoeuvres_s[name].append(epochs_s[-1])
                elif line[0] == "*":
                    epochs_s.append(_epoch_s(line, epochs_s[-1] if epochs_s else before_s))
                elif line.startswith("%c") and not scale:
                    scale = "".join(line.split()[3:4])
            except InputError as error:
                reject_cut_row(text, at, error, remarks)
    if "EOF" not in text[-2000:]:
        remarks.warn("", "The file has no EOF line, so it may be cut off.")
    scale = _time_scale(scale, first_line[1], remarks)
    steps_s = np.diff(np.unique(epochs_s))
    step_s = float(np.median(steps_s)) if len(steps_s) else 0.0
    objects = [FileObject(name) for name in tracks]
    frame = _frame(first_line)
    for file_object in objects:
        readings_s = np.array(tracks[file_object.name].times_s)
        tai_s = tai_readings_s(scale, readings_s)
        # A missing epoch, or a manoeuvre since the one before, leaves a gap.
        is_new = (np.diff(readings_s, prepend=np.inf) > 1.5 * step_s) | np.isin(
            readings_s, manoeuvres_s[file_object.name]
        )
        for whole in tracks[file_object.name].segments(frame, tai_s):
            cuts = np.flatnonzero(np.isin(whole.tai_s, tai_s[is_new]))
            file_object.segments += [
                FileSegment(whole.frame, whole.tai_s[first:end], whole.states[first:end])
                for first, end in pairwise(np.unique([0, *cuts, len(whole.tai_s)]))
            ]
    return objects


def _epoch_s(line: str, previous_s: float | None) -> float:
    """Read an epoch's line as seconds since 1970, on the file's own time scale."""
    values = numbers_in(line[1:].split())
    if len(values) != 6:
        raise InputError("An epoch has a year, month, day, hour, minute and second.")
    year, month, day, hour, minute = map(int, values[:5])
    if not (0 <= day <= 32 and 0 <= hour <= 24 and 0 <= minute <= 60 and 0 <= values[5] < 61):
        raise InputError("This epoch is no time.")
    epoch_s = day_reading_s(year, month, day) + hour * 3600 + minute * 60 + values[5]
    # Midnight is written as hour 24 of the old day by some, and of the new day by others.
    is_new_day = hour == 24 and previous_s is not None and epoch_s - DAY_S > previous_s
    return epoch_s - DAY_S * is_new_day


def _frame(first_line: str) -> NamedFrame:
    """Return the frame that an SP3 header's first line names, or else the Earth-fixed ITRF."""
    for word in (first_line[45:52].strip(), *first_line[39:].split()[:2]):
        name = _INERTIAL_LABELS.get(word.upper(), word)
        with suppress(InputError):
            return NamedFrame.called(name)
    return NamedFrame("ITRF")


def _time_scale(stated: str, version: str, remarks: Remarks) -> str:
    """Return the time scale that a file states, or else GPS time."""
    if stated == "GLO":
        remarks.warn("", "GLONASS time is read as UTC, as in RINEX, and not as three hours ahead.")
        return "UTC"
    if stated.strip("c"):
        return stated
    if version not in "ab":
        remarks.warn("", "The file names no time system, so GPS time is assumed.")
    return "GPS"
