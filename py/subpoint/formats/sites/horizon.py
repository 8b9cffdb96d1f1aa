"""Horizon masks: STK's .aem, and tables of azimuth and elevation with or without a header."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from subpoint.core.errors import InputError, LimitError
from subpoint.core.units import unit_for
from subpoint.core.wording import counted, shortened
from subpoint.formats.remarks import RecordError, Remarks
from subpoint.formats.sites import gateway_headers
from subpoint.formats.sites.coordinates import angle_deg
from subpoint.formats.tables.delimited import Ranks, find_sheet, ranked_spellings
from subpoint.formats.tables.headings import column_unit, headings, with_units
from subpoint.formats.text import opening, plain, tidied

MOST_POINTS = 10_000

Point = tuple[float, float]

_RANKS = ranked_spellings(
    {
        "azimuth": ("az azi azim azimuth azimut bearing",),
        "elevation": ("el ele elev elevation alt altitude horizon mask minelevation minel",),
    }
)
_ASIDES = frozenset({"angle", "true"})
_STK_MASK = re.compile(r"^[^\S\n]*BEGIN\s+AzElMask", re.IGNORECASE | re.MULTILINE)
_STK_COUNT = re.compile(r"^[^\S\n]*NumberOfPoints\s+(\d{1,9})", re.IGNORECASE | re.MULTILINE)
_STK_FRAME = re.compile(r"stk\.v\.|(BEGIN|END)\s|NumberOfPoints\s", re.IGNORECASE)
_COMMENT = re.compile(r"#(?!N/A|[A-Z/0]+[!?])|;(?!\d)|//|%")
_LOWEST_DEG, _HIGHEST_DEG = -5.0, 89.99


@dataclass(frozen=True)
class HorizonImport:
    points: list[Point]
    warnings: list[str]
    unread: list[str]


def is_horizon(text: str) -> bool:
    """Return whether a text opens like an STK mask, or a table of azimuths and elevations."""
    head = opening(text)
    if _STK_MASK.search(head):
        return True
    if (sheet := find_sheet(head, _ranks)) and len(_fields(sheet.headers)) == 2:
        # With times, they are a pointing file or a list of passes.
        return not re.search(r"\d:\d\d:\d\d", head)
    lines = [line for _, line in _data_lines(head)][:200]
    if len(lines) < 3 or any(len(_cells(line)) != 2 for line in lines[:-1]):
        return False
    try:
        return bool([points_of([_cells(line)]) for line in lines[:-1]])
    except InputError:
        return False


def read_horizon(text: str) -> HorizonImport:
    """Read a horizon mask. One bad point refuses the file, since it would change the mask."""
    text, remarks = tidied(text), Remarks()
    points: list[Point] = []
    for line, azimuth, elevation, units in _rows(text, remarks):
        if len(points) == MOST_POINTS:
            raise LimitError(f"A horizon takes at most {MOST_POINTS:,} points. Thin it out.")
        try:
            points.append(_point(azimuth, elevation, units))
        except InputError as error:
            raise InputError(f"Line {line}: {error}") from None
    if remarks.rejected:
        raise remarks.nothing_read("horizon")
    if (stated := _STK_COUNT.search(text)) and int(stated[1]) != len(points):
        raise InputError(
            f"The mask states {counted(int(stated[1]), 'point')} and holds {len(points):,}. "
            "It is cut off, or its NumberOfPoints is wrong."
        )
    if not points:
        raise InputError("The mask has no points. Each is an azimuth and an elevation in degrees.")
    if len(points) > 2 and max(azimuth for azimuth, _ in points) <= 2 * math.pi + 0.01:
        raise InputError("No azimuth is over 6.3°. If the angles are radians, write degrees.")
    return HorizonImport(in_range(points, remarks), remarks.warnings, [*remarks.unread])


def points_of(value: Any, unit: str = "") -> list[Point]:
    """Read a horizon's points from `0:5; 90:12`, or from JSON pairs, objects or azimuth keys."""
    if isinstance(value, str):
        value = [point.split(":") for point in value.split(";") if point.strip()]
    points = []
    for pair in value.items() if isinstance(value, dict) else value:
        units = [unit, unit]
        if isinstance(pair, dict) and len(fields := _fields(list(pair))) == len(pair) == 2:
            units = [_unit(list(pair)[fields[field]], field) or unit for field in _RANKS]
            pair = [list(pair.values())[fields[field]] for field in _RANKS]
        if not isinstance(pair, list | tuple) or len(pair) != 2:
            raise RecordError("The horizon is not azimuth:elevation pairs like 0:5; 90:12.")
        points.append(_point(pair[0], pair[1], units))
    return points


def in_range(points: Sequence[Point], remarks: Remarks) -> list[Point]:
    """Clamp a horizon's elevations to the allowed range, and warn if any were outside it."""
    if outside := sum(not _LOWEST_DEG <= elevation < 90 for _, elevation in points):
        warning = (
            f"A horizon's elevations run from {_LOWEST_DEG:g}° to {_HIGHEST_DEG:g}°, so "
            f"{counted(outside, 'point')} moved to those limits."
        )
        remarks.warn("horizons had such points", warning)
    return [(az, _HIGHEST_DEG if el == 90 else max(el, _LOWEST_DEG)) for az, el in points]


def _point(azimuth: object, elevation: object, units: Sequence[str]) -> Point:
    """Read an azimuth and an elevation in degrees, and refuse a pair that is out of range."""
    az = angle_deg(str(azimuth), "The azimuth", units[0])
    el = angle_deg(str(elevation), "The elevation", units[1])
    if any(unit and unit_for(unit, "°") != "°" for unit in units):
        az, el = round(az, 3), round(el, 3)
    if not (-360 <= az <= 360 and -90 <= el <= 90):
        raise RecordError(
            f"{az:g}, {el:g} is not an azimuth up to 360° followed by an elevation up to 90°."
        )
    return az + 360 if az < 0 else az, el


def _ranks(header: str) -> Ranks:
    """Rank the fields that a header may stand for. One with a unit of angle is the surer."""
    ranks, read = {}, [*headings(header, _ASIDES)]
    for field, spellings in _RANKS.items():
        if named := [heading for heading in read if heading.name in spellings]:
            ranks[field] = int(not any(heading.fits("°") for heading in named))
    return ranks


def _unit(header: str, field: str) -> str:
    return column_unit(header, "°", lambda heading: heading.name in _RANKS[field], _ASIDES)


def _fields(headers: Sequence[str]) -> dict[str, int]:
    """Return the column of the azimuth and of the elevation, where the headers name them."""
    return {field: at for at, header in enumerate(headers) for field in _ranks(header)}


def _data_lines(text: str) -> Iterator[tuple[int, str]]:
    for line, whole in enumerate(text.split("\n"), 1):
        if (content := plain(whole).strip()).strip(",;") and not _COMMENT.match(content):
            yield line, content


def _cells(line: str) -> list[str]:
    """Split a line into cells. Commas part them only if nothing else does, and are else decimal."""
    cells = re.split(r",?[;:\s]+", line.replace('"', "").strip(",; "))
    return cells if len(cells) > 1 else cells[0].split(",")


def _rows(text: str, remarks: Remarks) -> Iterator[tuple[int, str, str, list[str]]]:
    """Yield the line, the azimuth, the elevation and the units of each point of a horizon."""
    is_stk = bool(_STK_MASK.search(opening(text)))
    sheet = None if is_stk else find_sheet(text, _ranks)
    if sheet and len(_fields(sheet.headers)) == 2:
        sheet = with_units(sheet, _ranks, dict.fromkeys(_RANKS, "°"))
        columns = sheet.columns(_ranks, list(_RANKS), list(_RANKS))
        remarks.leave_unread(sheet.others(columns.values()))
        units = [_unit(sheet.headers[columns[field]], field) for field in _RANKS]
        # A unit that only one header names holds for both.
        units = [unit or "".join(units) for unit in units]
        for at, header in enumerate(sheet.headers):
            names = (cells[at] for _, cells in sheet.rows(Remarks()) if cells[at])
            if gateway_headers.ranks(header).get("name", 9) < 2 and len(set(names)) > 1:
                raise InputError(
                    f"The column “{shortened(header)}” names several sites. Give each gateway "
                    "its own mask file."
                )
        for line, cells in sheet.rows(remarks):
            if not _COMMENT.match(cells[0]):
                yield line, cells[columns["azimuth"]], cells[columns["elevation"]], units
        return
    for line, content in _data_lines(text):
        cells = _cells(content)
        if is_stk and content[0].isalpha():
            if not _STK_FRAME.match(content):
                remarks.leave_unread(content.split()[:1])
        elif len(cells) == 2 or (is_stk and len(cells) > 2):
            remarks.leave_unread(["the values after each elevation"] if cells[2:] else [])
            yield line, cells[0], cells[1], ["", ""]
        else:
            raise InputError(
                f"Line {line}: “{shortened(content, 40)}” is not an azimuth and an elevation."
            )
