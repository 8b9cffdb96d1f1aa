"""Element sets as TLE and as OMM."""

import json
import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any, Literal

import numpy as np

from subpoint.core.errors import InputError
from subpoint.core.progress import Progress
from subpoint.core.wording import shortened, visible
from subpoint.formats.elements.omm import ORBIT_KEYS
from subpoint.formats.elements.record import ALPHA5_LETTERS, DAY_US
from subpoint.formats.elements.tle import checksum
from subpoint.formats.tables.writing import csv_lines
from subpoint.motion.elements import FIRST_DESIGNED_ID, ElementSets

# The highest number that Alpha-5, and so a TLE and the `sgp4` package, can hold.
_LAST_ALPHA5 = 339_999
_OMM_HEADER = [
    "OBJECT_NAME",
    "OBJECT_ID",
    "EPOCH",
    *ORBIT_KEYS[:6],
    "EPHEMERIS_TYPE",
    "CLASSIFICATION_TYPE",
    "NORAD_CAT_ID",
    "ELEMENT_SET_NO",
    "REV_AT_EPOCH",
    "BSTAR",
    "MEAN_MOTION_DOT",
    "MEAN_MOTION_DDOT",
]


async def write_tle(elements: ElementSets, progress: Progress) -> str:
    """Write each set as a name and two TLE lines, rounded to the format's digits."""
    lines = []
    for name, designator, number, epoch_us, *values in _sets(elements):
        motion, eccentricity, inclination, node, perigee, anomaly, bstar, dot, ddot = values
        tick_us = DAY_US // 10**8
        epoch = _time((epoch_us + tick_us // 2) // tick_us * tick_us)
        if number > _LAST_ALPHA5 or not 1957 <= epoch.year <= 2056:
            raise InputError(
                f"{shortened(name)} does not fit a TLE, which holds numbers up to "
                f"{_LAST_ALPHA5:,} and epochs up to 2056. Export it as OMM."
            )
        ticks = (epoch - datetime(epoch.year, 1, 1)) // timedelta(microseconds=tick_us) + 10**8
        launch = re.fullmatch(r"\d\d(\d\d)-(\d{3}[A-Z]{1,3})", designator, re.ASCII)
        rate = f"{min(abs(dot), 0.99999999):.8f}"[1:]
        first = (
            f"1 {_alpha5(number)}U {''.join(launch.groups()) if launch else '':8} "
            f"{epoch:%y}{ticks // 10**8:03}.{ticks % 10**8:08} {'-' if dot < 0 else ' '}{rate} "
            f"{_power(ddot)} {_power(bstar)} 0  999"
        )
        second = (
            f"2 {_alpha5(number)} {inclination:8.4f} {_angle(node)} "
            f"{min(round(eccentricity * 1e7), 9_999_999):07} {_angle(perigee)} {_angle(anomaly)} "
            f"{motion:11.8f}    0"
        )
        lines += [_title(name), f"{first}{checksum(first)}", f"{second}{checksum(second)}"]
        await progress.advance(len(lines) / 3 / len(elements))
    return "".join(line + "\n" for line in lines)


async def write_omm(
    elements: ElementSets, encoding: Literal["json", "csv"], progress: Progress
) -> str:
    """Write the sets as an OMM with CelesTrak's keys, keeping every digit."""
    lines = []
    for name, designator, number, epoch_us, *values in _sets(elements):
        epoch = _time(epoch_us).isoformat(timespec="microseconds")
        row = [name, designator, epoch, *values[:6], 0, "U", number, 999, 0, *values[6:]]
        if encoding == "csv":
            lines.append(csv_lines([row]))
        else:
            lines.append(json.dumps(dict(zip(_OMM_HEADER, row, strict=True))))
        await progress.advance(len(lines) / len(elements))
    if encoding == "csv":
        return "".join([csv_lines([_OMM_HEADER]), *lines])
    return "[\n" + ",\n".join(lines) + "\n]\n"


def _sets(elements: ElementSets) -> Iterator[tuple[Any, ...]]:
    """Yield each set's fields, and give designed satellites the highest free Alpha-5 numbers."""
    rows = elements.rows.copy()
    designed = rows["id"] >= FIRST_DESIGNED_ID
    if count := int(designed.sum()):
        free = np.setdiff1d(np.arange(1, _LAST_ALPHA5 + 1), rows["id"], assume_unique=True)
        if count > len(free):
            raise InputError("There are too many designed satellites to number. Export fewer.")
        rows["id"][designed] = free[-count:]
    for name, designator, row in zip(
        elements.names, elements.designators, rows.tolist(), strict=True
    ):
        yield name, designator, *row


def _time(epoch_us: int) -> datetime:
    return datetime(1970, 1, 1) + timedelta(microseconds=epoch_us)


def _title(name: str) -> str:
    """Return a set's name line, with `0 ` before a name that could be taken for anything else."""
    line = visible(" ".join(name.split()))
    return line if re.fullmatch(r"[A-Z][A-Z0-9 ()/+\[\]-]{0,23}", line) else f"0 {line}"


def _alpha5(number: int) -> str:
    if number < 100_000:
        return f"{number:05}"
    return f"{ALPHA5_LETTERS[number // 10_000 - 10]}{number % 10_000:04}"


def _angle(degrees: float) -> str:
    return f"{round(degrees % 360, 4) % 360:8.4f}"


def _power(value: float) -> str:
    """Write a number in a TLE's exponent notation, in which 0.00045678 is ` 45678-3`."""
    mantissa, _, exponent = f"{abs(value):.4e}".partition("e")
    digits, power = mantissa.replace(".", ""), int(exponent) + 1
    if power < -9:
        digits, power = f"{round(abs(value) * 1e14):05}", -9
    if not int(digits):
        return " 00000+0"
    if power > 9:
        digits, power = "99999", 9
    return f"{'-' if value < 0 else ' '}{digits}{power:+}"
