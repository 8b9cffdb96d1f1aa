"""Which rows of a table pass what was typed under a column, such as `>30` or `02:00..08:00`."""

import re
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, timedelta

import numpy as np

from subpoint.core.constants import Flags
from subpoint.core.errors import InputError
from subpoint.core.times import from_unix, parse_time, split_zone
from subpoint.core.wording import shortened
from subpoint.core.zones import UnclearTimeError
from subpoint.results.table import Column, Table
from subpoint.scene.lookup import folded

_COMPARISON = re.compile(r"(<=|>=|<|>|=|)\s*(.*)", re.S)
_RANGE = re.compile(r"\s*\.\.\s*|\s+to\s+")
_NUMBER = re.compile(r"[+-]?(?:[1-9]\d{0,2}(?:,\d{3})+|\d+|(?=\.\d))(?:\.(\d+))?")
_SIGNS = str.maketrans({"≤": "<=", "≥": ">=", "−": "-"})
_FLAGS = {"yes": True, "y": True, "true": True, "no": False, "n": False, "false": False}


def passing(table: Table, where: Mapping[str, str], start: datetime) -> Flags:
    """Flag the rows that pass the condition which `where` holds for each column's name.

    Times are in the zone of `start`, and a time of day is the first such time from then.
    """
    keep = np.ones(len(table), bool)
    for name, typed in where.items():
        column = table.column(name)
        if typed.strip():
            keep &= _passing(column, typed.strip(), start)
    return keep


def among(table: Table, name: str, wanted: Sequence[str]) -> Flags:
    """Return which rows hold one of these names or whole numbers, exactly, in this column."""
    column = table.column(name)
    if column.kind == "text":
        return np.asarray(np.isin(column.labels, wanted)[column.values])
    return np.isin(column.values, [int(text) for text in wanted if text.isdecimal()], kind="sort")


def _passing(column: Column, typed: str, start: datetime) -> Flags:
    """Flag the cells of a column that meet a typed condition."""
    values = column.values
    if column.kind == "text":
        wanted = folded(typed.removeprefix("=").strip())
        labels = map(folded, column.labels)
        found = [wanted == label if typed[0] == "=" else wanted in label for label in labels]
        return np.asarray(np.array(found, bool)[values])
    if column.kind == "flag":
        if typed.lower() not in _FLAGS:
            raise InputError(f"{column.title}: write yes or no.")
        return np.asarray(values == _FLAGS[typed.lower()])
    typed = typed.translate(_SIGNS)
    if len(ends := _RANGE.split(typed)) == 2:
        low, zone = _edges(column, ends[0], start)[0], start.tzinfo or UTC
        after = (
            parse_time(ends[0], start, zone=zone).astimezone(zone)
            if column.kind == "time"
            else start
        )
        high = _edges(column, ends[1], after)[0]
        if high < low:
            raise InputError(f"{column.title}: write the lower end of the range first.")
        return _up_to(column, ends[1], after) & (values >= low)
    match = _COMPARISON.fullmatch(typed)
    assert match
    sign, text = match.groups()
    exact, low, high = _edges(column, text, start)
    if sign in ("", "="):
        return np.asarray((values >= low) & (values < high))
    if sign in ("<=", ">"):
        within = _up_to(column, text, start)
        return within if sign == "<=" else ~within & (values > exact)
    return np.asarray(values < exact if sign == "<" else values >= exact)


def _up_to(column: Column, text: str, start: datetime) -> Flags:
    """Flag the values up to a typed limit, where a date takes in the whole of that day."""
    exact, _, high = _edges(column, text, start)
    is_date = column.kind == "time" and high - exact > 60
    return np.asarray(column.values < high if is_date else column.values <= exact)


def _edges(column: Column, text: str, start: datetime) -> tuple[float, float, float]:
    """Return a typed value and the span that its digits stand for, as 29.5 to 30.5 for 30."""
    if column.kind == "time":
        try:
            time_s = parse_time(text, start, zone=start.tzinfo or UTC).timestamp()
        except UnclearTimeError:
            raise
        except InputError:
            raise InputError(
                f"{column.title}: “{shortened(text)}” is not a time. "
                "Write it like >02:00, 02:00..08:00 or 2026-07-24."
            ) from None
        if colons := split_zone(text)[0].partition("+")[0].count(":"):
            return time_s, time_s, time_s + (60 if colons == 1 else 1)
        # A local day may have 23 or 25 hours.
        next_day = from_unix(time_s).astimezone(start.tzinfo) + timedelta(days=1)
        return time_s, time_s, next_day.timestamp()
    number = _NUMBER.fullmatch(text.removesuffix(column.unit).strip())
    if not number:
        unit = f" in {column.unit}" if column.unit else ""
        raise InputError(
            f"{column.title}: “{shortened(text)}” is not a number{unit}. "
            "Write it like 30, >30 or 10..20."
        )
    value, half = float(number[0].replace(",", "")), 0.5 / 10 ** len(number[1] or "")
    return value, value - half, value + half
