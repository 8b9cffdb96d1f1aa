"""One element set on its way in, and the checks that it must pass in any format."""

import math
from calendar import timegm
from typing import NamedTuple

from subpoint.formats.remarks import RecordError
from subpoint.motion.elements import FIRST_DESIGNED_ID

DAY_US = 86_400_000_000
# Alpha-5 stands these for 10 to 33, leaving out I and O.
ALPHA5_LETTERS = "ABCDEFGHJKLMNPQRSTUVWXYZ"

_MOST_REV_DAY = 20


class ElementRecord(NamedTuple):
    """This is one element set as it was read. `row` is in the order of `ELEMENT_DTYPE`."""

    row: tuple[int, int, float, float, float, float, float, float, float, float, float]
    name: str
    designator: str
    decay_s: float | None = None


def checked(record: ElementRecord) -> ElementRecord:
    """Return an element set as it is, or refuse it if no orbit of the Earth has its values."""
    _, _, motion, eccentricity, inclination, *rest = record.row
    if not 0 < motion <= _MOST_REV_DAY:
        raise RecordError(f"A mean motion of {motion:g} rev/day is no orbit of the Earth.")
    if not 0 <= eccentricity < 1:
        raise RecordError(f"The eccentricity {eccentricity:g} is not from 0 to under 1.")
    if not 0 <= inclination <= 180:
        raise RecordError(f"The inclination {inclination:g}° is not from 0 to 180.")
    if not math.isfinite(sum(rest)) or abs(rest[3]) > 1e9:
        raise RecordError("An angle or a drag term is not a usable number.")
    if (widest := max(map(abs, rest[:3]))) > 360:
        raise RecordError(f"The angle {widest:.12g}° is more than a turn.")
    return record


def catalogue_number(text: str) -> int:
    """Read a catalogue number from digits, or from Alpha-5, in which `T0000` is 270000."""
    text = text.strip().upper().removesuffix(".0")
    if text.isascii() and len(text) <= 12:
        if text.isdigit() and int(text) < FIRST_DESIGNED_ID - 1:
            return int(text)
        if len(text) == 5 and text[0] in ALPHA5_LETTERS and text[1:].isdigit():
            return (10 + ALPHA5_LETTERS.index(text[0])) * 10_000 + int(text[1:])
    raise RecordError(f"“{text[:20]}” is not a catalogue number of up to nine digits.")


def day_start_us(year: int, day_of_year: int) -> int:
    """Return the start of a day in Unix microseconds. Day 366 of a common year is 1 January."""
    if not 1957 <= year <= 2199 or not 0 <= day_of_year <= 366:
        raise RecordError(f"The epoch, day {day_of_year} of {year}, is not a possible one.")
    return timegm((year, 1, day_of_year, 0, 0, 0)) * 1_000_000
