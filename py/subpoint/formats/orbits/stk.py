"""Reads STK's ephemeris files (.e)."""

import re
from collections.abc import Sequence

import numpy as np

from subpoint.core.constants import Floats
from subpoint.core.errors import InputError
from subpoint.core.progress import Progress
from subpoint.core.times import MONTHS
from subpoint.core.units import converted, known_unit
from subpoint.core.wording import shortened
from subpoint.formats.ccsds import ccsds_reading_s
from subpoint.formats.orbits.rows import (
    FileObject,
    StateRows,
    at_line,
    lines_of,
    numbers_in,
    parted,
    refuse_other_centres,
    reject_cut_row,
)
from subpoint.formats.remarks import Remarks
from subpoint.motion.named_frames import NamedFrame
from subpoint.motion.time_scales import tai_readings_s

# Older files name the frame within the keyword, as in EphemerisEciTimePosVel.
_ROWS_KEYWORD = re.compile(r"ephemeris(eci|ecf|j2000|)timepos(vel|velacc|)")
_KEYWORD_FRAMES = {"eci": "Inertial", "ecf": "Fixed", "j2000": "J2000"}
_GREGORIAN = re.compile(r"(\d\d?)\s+([A-Za-z]{3})\s+(\d{4})\s+(\d\d?)(:\S+)(\s+UTCG?)?")


async def stk_objects(text: str, remarks: Remarks, progress: Progress) -> list[FileObject]:
    """Read an STK ephemeris as one unnamed object, split at its segment boundaries."""
    fields: dict[str, str] = {}
    rows, columns, count = StateRows(), 0, 0
    edges: list[str] = []
    is_edge = False
    async for lines in lines_of(text, progress):
        for at, line in lines:
            key, *cells = line.split()
            if line[0].isalpha():
                is_edge = line.lower().split() == ["begin", "segmentboundarytimes"]
                fields[key.lower()], columns = " ".join(cells), 0
                if keyword := _ROWS_KEYWORD.fullmatch(key.lower()):
                    columns = 3 + len(keyword[2])
                    _take_frame(fields, keyword[1])
                if not columns and key.lower().startswith("ephemeris") and "time" in key.lower():
                    raise at_line(at, f"{shortened(key)} is not read. Export EphemerisTimePosVel.")
                if columns and _time_format(fields) not in ("epsec", "iso-ymd", "iso-yd"):
                    raise InputError(
                        f"The time format “{shortened(fields['timeformat'])}” is not "
                        "read. Export EpSec."
                    )
            elif is_edge and line[0] != "#":
                edges += [key, *cells]
            elif columns and line[0] != "#":
                try:
                    if len(cells) != columns:
                        raise InputError(
                            f"A row has a time and {columns} numbers, and this has {len(cells)}."
                        )
                    rows.add(_time_s(fields, key), numbers_in(cells[:6]))
                    count += 1
                except InputError as error:
                    reject_cut_row(text, at, error, remarks)
    refuse_other_centres(fields.get("centralbody", "Earth"))
    if (stated := fields.get("numberofephemerispoints", "")).isdecimal() and stated != str(count):
        remarks.warn("", f"The file announces {shortened(stated)} points, and holds {count}.")
    unit = fields.get("distanceunit", "Meters")
    if not (unit_km := converted(1, known_unit(unit) or "", "km")):
        raise InputError(f"The distance unit “{shortened(unit)}” is not read. Export Meters.")
    tai_s = _tai_s(fields, rows.times_s)
    edges_s = _tai_s(fields, [*rows.repeated_s, *(_time_s(fields, edge) for edge in edges)])
    wholes = rows.segments(_frame(fields, remarks), tai_s, unit_km=unit_km)
    return [FileObject("", "", [part for whole in wholes for part in parted(whole, edges_s)])]


def _take_frame(fields: dict[str, str], keyword_frame: str) -> None:
    """Take the frame from the rows' keyword, unless the CoordinateSystem contradicts it."""
    if own := _KEYWORD_FRAMES.get(keyword_frame):
        stated = fields.setdefault("coordinatesystem", own)
        if (stated.lower() == "fixed") != (own == "Fixed"):
            raise InputError(
                f"The CoordinateSystem is {shortened(stated)}, but the rows' keyword says {own}."
            )


def _time_s(fields: dict[str, str], text: str) -> float:
    return numbers_in([text])[0] if _time_format(fields) == "epsec" else ccsds_reading_s(text)


def _tai_s(fields: dict[str, str], written_s: Sequence[float]) -> Floats:
    """Turn a file's times, in UTC or in seconds from its ScenarioEpoch, into TAI."""
    times_s = np.array(written_s, float)
    if _time_format(fields) != "epsec":
        return tai_readings_s("UTC", times_s)
    if "scenarioepoch" not in fields:
        raise InputError("ScenarioEpoch is missing, and the rows' times count from it.")
    if abs(times_s).max(initial=0) > 3e9:
        raise InputError("The rows' times lie over a century from ScenarioEpoch.")
    epoch_s = tai_readings_s("UTC", np.array([_reading_s(fields["scenarioepoch"])]))
    return np.asarray(times_s + epoch_s)


def _time_format(fields: dict[str, str]) -> str:
    return fields.get("timeformat", "EpSec").lower()


def _reading_s(text: str) -> float:
    """Read a time such as `24 Jul 2026 02:00:00`, or a CCSDS one, as seconds since 1970."""
    if (found := _GREGORIAN.fullmatch(text)) and found[2].lower() in MONTHS:
        day, month, year, hour, rest, _ = found.groups()
        text = f"{year}-{MONTHS.index(month.lower()) + 1:02}-{day:0>2}T{hour:0>2}{rest}"
    return ccsds_reading_s(text)


def _frame(fields: dict[str, str], remarks: Remarks) -> NamedFrame:
    """Return the frame that an STK file names, which is Earth-fixed if it names none."""
    if not (name := fields.get("coordinatesystem")):
        remarks.warn("", "The file names no CoordinateSystem, so it is read as Earth-fixed.")
        return NamedFrame("ITRF")
    held = fields.get("coordinatesystemepoch") if name.lower().endswith("epoch") else None
    return NamedFrame.called(
        "ICRF" if name.lower() == "inertial" else name, _reading_s(held) if held else None
    )
