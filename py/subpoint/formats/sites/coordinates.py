"""Angles and heights as people write them."""

import re
from collections.abc import Collection

from subpoint.core.quantities import DecimalMark, read_quantity, unit_refusal
from subpoint.core.units import converted, unit_for
from subpoint.core.wording import shortened
from subpoint.formats.remarks import RecordError
from subpoint.formats.text import number, plain

HEMISPHERES = {
    word: word[0].upper() for word in ["n", "s", "e", "w", "north", "south", "east", "west"]
}

_PART = r"(\d{1,3}(?:[.,]\d+)?)"
_SEXAGESIMAL = re.compile(rf"([+-]?) ?{_PART}(?:[ °:D]+{_PART}(?:[ ':M]+{_PART})?)?[ °'\"]*")
_LETTERS = re.compile(r"(NORTH|SOUTH|EAST|WEST|[NSEW])? ?(.*?) ?(NORTH|SOUTH|EAST|WEST|[NSEW])?")
_MARKS = str.maketrans("º˚′’‘´″”“", "°°''''\"\"\"")


class SwappedError(RecordError):
    """A site's latitude would make sense as a longitude, and the other way round."""


def coordinate_deg(
    cell: str, what: str, header_words: Collection[str] = (), unit: str = ""
) -> float:
    """Read a Latitude or a Longitude, as `what` says, in degrees unless its column has a `unit`.

    Under a header marked W or S, positive is that way.
    """
    if not cell:
        raise RecordError(f"{what} is missing.")
    text = " ".join(plain(cell[:80].translate(_MARKS)).upper().split())
    parts = _LETTERS.fullmatch(re.sub(r"DEG(REES)?", "°", text))
    assert parts
    letters = [side[0] for side in (parts[1], parts[3]) if side]
    if match := _SEXAGESIMAL.fullmatch(parts[2]):
        degrees, minutes, seconds = (number(part, what) for part in match.groups("0")[1:])
        is_split_twice = (match[3] and degrees % 1) or (match[4] and minutes % 1)
        if minutes >= 60 or seconds > 60 or is_split_twice:
            raise RecordError(f"{what} “{shortened(cell, 30)}” has impossible minutes or seconds.")
        size = round(degrees + minutes / 60 + seconds / 3600, 10) if match[3] else degrees
        value = -size if match[1] == "-" else size
    else:
        value = number(parts[2] if letters and parts[2][:1].isdigit() else cell, what)

    if unit:
        if not (symbol := unit_for(unit, "°")):
            raise RecordError(f"{what} {unit_refusal(unit, '°')}")
        value = value if symbol == "°" else round(converted(value, symbol, "°") or 0, 10)
    positive, negative = "NS" if what == "Latitude" else "EW"
    if letters and letters[0] not in (positive, negative):
        raise SwappedError(f"Latitude and longitude look swapped: {what.lower()} is “{text}”.")
    if len(letters) > 1 or (letters == [positive] and value < 0):
        raise RecordError(f"{what} “{shortened(cell, 30)}” points two ways. Keep one sign.")
    if letters:
        return (abs(value) if letters == [positive] else -abs(value)) + 0.0
    marked = {HEMISPHERES[word] for word in header_words if word in HEMISPHERES}
    return (-value if marked == {negative} else value) + 0.0


def height_m(cell: str, unit: str, mark: DecimalMark) -> float:
    """Read a height whose column is in `unit`, or else in metres."""
    # Heights are often pasted in from another source, with that source's decimal point.
    mark = "unknown" if mark == "comma" and "," not in cell else mark
    text = re.sub(r"(?i)\s+(a\.?m?\.?s\.?l\.?|msl)$", "", cell)
    value = read_quantity(text, "m", "Height", unit=unit, mark=mark, allows=lambda m: m <= 20_000)
    return value if unit_for(unit or "m", "m") == "m" else round(value, 6)


def angle_deg(cell: str, what: str, unit: str = "") -> float:
    """Read an azimuth or an elevation whose column is in `unit`, or else in degrees."""
    return read_quantity(cell, "°", what, unit=unit, mark="comma" if "," in cell else "point")


def is_wgs84(crs: str) -> bool:
    """Return whether a coordinate system is WGS 84, or is within 2 m as NAD83 and ETRS89 are."""
    return bool(re.search(r"CRS84|4326|4979|4269|4258", crs))
