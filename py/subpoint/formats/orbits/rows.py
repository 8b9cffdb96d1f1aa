"""What the readers of ephemerides share: lines, times, numbers and segments."""

import re
from array import array
from calendar import timegm
from collections.abc import AsyncIterator, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np

from subpoint.core.constants import Floats
from subpoint.core.errors import InputError
from subpoint.core.progress import Progress
from subpoint.core.wording import shortened
from subpoint.formats.remarks import Remarks
from subpoint.formats.text import line_blocks, number
from subpoint.motion.named_frames import NamedFrame
from subpoint.motion.tabulation import FileSegment


@dataclass
class FileObject:
    name: str
    designator: str = ""
    segments: list[FileSegment] = field(default_factory=list)


async def lines_of(text: str, progress: Progress) -> AsyncIterator[list[tuple[int, str]]]:
    """Yield the blocks of `line_blocks`, and report progress between them."""
    for share, lines in line_blocks(text):
        yield lines
        await progress.advance(share)


def at_line(line: int, error: object) -> InputError:
    return InputError(f"Line {line}: {error}")


def reject_cut_row(text: str, line: int, error: InputError, remarks: Remarks) -> None:
    """Leave out a bad last line, where a file may be cut off, and refuse any other bad row."""
    if line <= text.rstrip().count("\n"):
        raise at_line(line, error) from None
    remarks.reject(line, f"The file may be cut off. {error}")


def day_reading_s(year: int, month: int, day: int) -> float:
    """Return the start of a day in seconds since 1970. Days run on past the ends of the month."""
    if not (1900 < year < 2200 and 1 <= month <= 12):
        raise InputError(f"Month {month} of the year {year} is no date of an orbit.")
    return float(timegm((year, month, day, 0, 0, 0)))


def numbers_in(cells: Sequence[str]) -> list[float]:
    """Read a row's cells as finite numbers, which may have Fortran's exponents."""
    try:
        values = [*map(float, cells)]
        if abs(sum(values)) < 1e30:
            return values
    except ValueError:
        pass
    # Fortran writes its exponents with a D.
    return [number(re.sub(r"(?<=\d)[dD](?=[+-]?\d)", "E", cell), "The value") for cell in cells]


def refuse_other_centres(name: str) -> None:
    """Refuse a central body other than the Earth, whose NAIF id is 399."""
    if name.strip().upper() not in ("EARTH", "399"):
        raise InputError(
            f"The centre is “{shortened(name)}”, and Subpoint follows only orbits about the Earth."
        )


class StateRows:
    """This collects an ephemeris's times and states as they are read."""

    def __init__(self) -> None:
        self.times_s, self._values = array("d"), array("d")
        self.repeated_s: list[float] = []
        """The times of rows that stood twice, and are held once."""

    def add(self, time_s: float, state: Sequence[float]) -> None:
        """Append a state, refusing one out of order. An exact repeat is only noted."""
        if self.times_s and time_s <= self.times_s[-1]:
            if time_s < self.times_s[-1]:
                raise InputError("This row is earlier than the one before. Sort the rows by time.")
            if self._values[-len(state) :].tolist() == state:
                self.repeated_s.append(time_s)
                return
        self.times_s.append(time_s)
        self._values.extend(state)

    def segments(
        self,
        frame: NamedFrame,
        tai_s: Floats,
        usable_tai_s: tuple[float, float] = (-np.inf, np.inf),
        unit_km: float = 1.0,
    ) -> Iterator[FileSegment]:
        """Yield the rows as segments. A time that stands twice ends one and begins the next."""
        if not len(tai_s):
            return
        states = np.array(self._values).reshape(len(tai_s), -1) * unit_km
        for first, end in pairwise([0, *(np.flatnonzero(np.diff(tai_s) <= 0) + 1), len(tai_s)]):
            yield FileSegment(frame, tai_s[first:end], states[first:end], usable_tai_s)


def parted(segment: FileSegment, edges_tai_s: Floats) -> Iterator[FileSegment]:
    """Cut a segment at the given times. A row at an edge belongs to both sides."""
    tai_s = segment.tai_s
    inner_s = np.unique(
        edges_tai_s[(edges_tai_s > tai_s[0] + 1e-3) & (edges_tai_s < tai_s[-1] - 1e-3)]
    )
    for start_s, end_s in pairwise([-np.inf, *inner_s, np.inf]):
        rows = slice(*tai_s.searchsorted([start_s - 1e-4, end_s + 1e-4]))
        if rows.start < rows.stop:
            yield replace(segment, tai_s=tai_s[rows], states=segment.states[rows])
