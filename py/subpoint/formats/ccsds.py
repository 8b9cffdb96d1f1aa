"""Any CCSDS navigation message is read here, from KVN or XML, as a run of keys and values.

That covers the OMM, OEM and OPM (CCSDS 502.0) and the CDM (CCSDS 508.0), with their times.
"""

import re
from calendar import timegm
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from functools import lru_cache

from subpoint.core.errors import InputError
from subpoint.core.quantities import read_quantity
from subpoint.core.wording import shortened
from subpoint.formats.nested import XmlReader
from subpoint.formats.text import line_blocks, opening

KeyValue = tuple[int, str, str]
"""This is a line's number, its key and its value. A row of an ephemeris has no key."""

STATE_UNITS = dict.fromkeys("XYZ", "km") | dict.fromkeys(("X_DOT", "Y_DOT", "Z_DOT"), "km/s")
# These XML elements become a key that ends in _START, and another that ends in _STOP.
_SECTIONS = {"METADATA": "META", "COVARIANCEMATRIX": "COVARIANCE", "SEGMENT": "SEGMENT"}
_TIME = re.compile(
    r"(\d{4}[-/](?:\d\d?[-/]\d\d?|\d{3}))[T ]+([01]?\d|2[0-3]|24(?=:00:00\.?0*(?![.\d])))"
    r":([0-5]\d):((?:[0-5]\d|60)(?:[.,]\d*)?) ?(?:Z|UTC|([+-])([01]\d):?([0-5]\d)?)?"
)


def key_value_blocks(text: str) -> Iterator[tuple[float, list[KeyValue]]]:
    """Yield the keys and values a block at a time, each after the share that has been read.

    Keys are in capitals, and a value keeps its unit in brackets, as KVN writes it.
    """
    return _from_xml(text) if opening(text).startswith("<") else _from_kvn(text)


def key_values(text: str) -> Iterator[KeyValue]:
    return (entry for _, block in key_value_blocks(text) for entry in block)


def _from_kvn(text: str) -> Iterator[tuple[float, list[KeyValue]]]:
    """Yield the share of a KVN message that is read, with each block's keys and values."""
    for share, lines in line_blocks(text):
        found = []
        for at, line in lines:
            if not line[0].isalpha():
                found.append((at, "", line))
            elif line[:7].upper() == "COMMENT":
                found.append((at, "COMMENT", line[7:].lstrip(" \t=")))
            else:
                key, _, value = line.partition("=")
                found.append((at, key.strip().upper(), value.strip()))
        yield share, found


def _from_xml(text: str) -> Iterator[tuple[float, list[KeyValue]]]:
    """Yield the share of an XML message that is read, with its keys and values as KVN has them."""
    reader = XmlReader(text)
    found: list[KeyValue] = []
    row: dict[str, str] | None = None
    attributes: dict[str, str] = {}
    is_ephemeris = False

    def start(name: str, given: dict[str, str]) -> None:
        nonlocal row, attributes, is_ephemeris
        key, attributes = name.upper(), given
        if key == "STATEVECTOR" and is_ephemeris:
            row = {}
        elif key in _SECTIONS:
            found.append((reader.line, f"{_SECTIONS[key]}_START", ""))
        elif key in ("OEM", "OPM"):
            is_ephemeris = key == "OEM"
            found.append((reader.line, f"CCSDS_{key}_VERS", ""))

    def end(name: str, value: str) -> None:
        nonlocal row
        key, unit = name.upper(), attributes.get("units", "")
        if row is not None and key == "STATEVECTOR":
            cells = [row.get(column, "") for column in ("EPOCH", *STATE_UNITS)]
            found.append((reader.line, "", " ".join(cells)))
            row = None
        elif row is not None:
            if unit and unit != STATE_UNITS.get(key, unit):
                try:
                    value = repr(read_quantity(value, STATE_UNITS[key], key, unit=unit))
                except InputError as error:
                    raise InputError(f"Line {reader.line}: {error}") from None
            row[key] = value
        elif key in _SECTIONS:
            found.append((reader.line, f"{_SECTIONS[key]}_STOP", ""))
        elif value:
            key += f"_{attributes['parameter'].upper()}" if "parameter" in attributes else ""
            found.append((reader.line, key, f"{value} [{unit}]" if unit else value))

    for share in reader.read(start, end):
        yield share, found
        found = []


def ccsds_reading_s(text: str) -> float:
    """Return a time as seconds since 1970 on its own time scale, less any offset that it has."""
    minute_s, seconds = _minute_and_seconds(text)
    return minute_s + float(seconds)


def ccsds_reading_us(text: str) -> int:
    """Return a time as `ccsds_reading_s` does, but in microseconds, rounded half up."""
    minute_s, seconds = _minute_and_seconds(text)
    return minute_s * 1_000_000 + (int(seconds.replace(".", "").ljust(9, "0")[:9]) + 5) // 10


def _minute_and_seconds(text: str) -> tuple[int, str]:
    """Return the start of a time's minute in Unix seconds, and its seconds as written."""
    if not (found := _TIME.fullmatch(text.upper())):
        raise InputError(f"“{shortened(text, 40)}” is not a time like 2026-07-24T02:00:00.")
    minutes = int(found[2]) * 60 + int(found[3])
    if found[5]:
        minutes -= int(f"{found[5]}1") * (int(found[6]) * 60 + int(found[7] or 0))
    return _day_start_s(found[1]) + minutes * 60, found[4].replace(",", ".")


@lru_cache(maxsize=64)
def _day_start_s(text: str) -> int:
    """Return a date's start in Unix seconds. Day 366 of a common year is the next year's first."""
    year, *month, day = map(int, re.split("[-/]", text))
    with suppress(ValueError):
        if 1900 < year < 2200 and month:
            return timegm(date(year, month[0], day).timetuple())
        if 1900 < year < 2200 and 1 <= day <= 366:
            return timegm((year, 1, day, 0, 0, 0))
    raise InputError(f"There is no day {text} in which an orbit could be given.")
