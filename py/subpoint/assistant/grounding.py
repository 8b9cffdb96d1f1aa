"""Ties each figure in an answer to a value that the model was sent, or says that none matches.

A match shows that an engine gave that value. It cannot show that the sentence around it is right.
"""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from subpoint.core.times import MONTHS
from subpoint.core.units import converted, unit_named

# These spellings count as units in an answer. Each has a base unit, and its size in that.
_UNITS: dict[str, tuple[str, float]] = {
    spelling: (base, size)
    for base, spellings in {
        "s": "ms milliseconds s sec second seconds min mins minute minutes h hr hrs hour hours "
        "day days",
        "km": "m metres meters km kilometres kilometers",
        "GB": "mb gb gigabytes tb",
        "°": "° deg degree degrees",
        "%": "% percent",
        "dB": "db",
    }.items()
    for spelling in spellings.split()
    if (size := converted(1, unit_named(spelling), base))
}
_ANY_UNIT = "|".join(sorted(map(re.escape, _UNITS), key=len, reverse=True))
_SCALES = {"k": 1e3, "thousand": 1e3, "million": 1e6}
# Capitalised, since "5 may fail" is no date.
_MONTH = rf"(?-i:{'|'.join(map(str.title, MONTHS))})(?:uary|ruary|ch|il|e|y|ust|(?:t?em|o)ber)?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"

FIGURE = re.compile(
    rf"\b(?P<date>(?:{_MONTH}\.? {_DAY}|{_DAY} {_MONTH})(?:,? \d{{4}})?|{_MONTH} \d{{4}})\b(?!:\d)"
    r"|(?<![\w.:/#])(?<!\w-)(?P<time>\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?Z?)?)"
    r"|(?<![\w.:/#])(?P<hour>\d\d?:\d\d(?::\d\d)?)(?!\d)"
    r"|(?<![\w.:/#,])(?<![A-Za-z]-)(?P<number>(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?)"
    r"(?:\s?(?P<scale>k|thousand|million)\b)?"
    rf"(?:[\s-]?(?P<unit>{_ANY_UNIT})(?![a-z]))?"
    r"(?![\w:]\w|\w|\.\d)",
    re.IGNORECASE,
)
_WORD_BEFORE = re.compile(r"([^\W\d]+ (?:\d+-)?)$")
_NAME_KEYS = frozenset(
    ["name", "names", "satellite", "gateway", "with", "linked_to", "in_view_of", "title"]
)
_NOT_VALUES = frozenset(["id", "digest", "scene_hash", "error", "filename", "url"])


@dataclass(frozen=True)
class Ground:
    """The source of a figure in a model's answer."""

    origin: int
    """The transcript entry whose step or snapshot holds the value."""
    path: str
    value: str


class FigureSource(NamedTuple):
    origin: int
    label: str
    json_text: str


class _Value(NamedTuple):
    path: str
    text: str
    number: float | None
    unit: tuple[str, float] | None
    is_id: bool = False


def ground(answer: str, sources: Iterable[FigureSource], typed: str) -> dict[str, Ground | None]:
    """Return the source of each figure in an answer, or None for a figure that has none.

    Names, and numbers that the operator typed, are left out.
    """
    figures = list(FIGURE.finditer(answer))
    if not figures:
        return {}
    sources = list(sources)
    typed_values = list(_in_text("", typed))
    names = " ".join(name for source in sources for name in _read(source.json_text)[1]).casefold()
    found: dict[str, Ground | None] = {}
    for figure in figures:
        if figure[0] in found or _is_name(figure, names):
            continue
        if any(_distance(figure, value) == 0 for value in typed_values):
            continue
        matches = (
            (distance, not value.is_id, rank, source, value)
            for rank, source in enumerate(sources)
            for value in _read(source.json_text)[0]
            if (distance := _distance(figure, value)) is not None
        )
        best = min(matches, key=lambda match: match[:3], default=None)
        if best is None:
            found[figure[0]] = None
        elif not (best[4].is_id or figure["date"]):
            source, value = best[3:]
            found[figure[0]] = Ground(source.origin, f"{source.label}: {value.path}", value.text)
    return found


def _is_name(figure: re.Match[str], names: str) -> bool:
    """Tell whether a number in an answer is part of a name, as in “Flock 4”."""
    before = figure.string[max(0, figure.start() - 30) : figure.start()]
    if not figure["number"] or figure["unit"]:
        return False
    word = _WORD_BEFORE.search(before)
    return bool(word and re.search(re.escape((word[1] + figure[0]).casefold()) + r"\b", names))


def _distance(figure: re.Match[str], value: _Value) -> float | None:
    """Return 0 for the very value, more for a rounded or converted one, and None for no match."""
    if figure["date"]:
        return 0 if _is_that_date(figure[0], value.text) else None
    if not figure["number"]:
        return None if value.number is not None else _time_distance(figure, value.text)
    if value.number is None:
        return None
    digits = figure["number"].replace(",", "")
    scale = _SCALES.get((figure["scale"] or "").lower(), 1)
    said, unit = float(digits) * scale, _UNITS.get((figure["unit"] or "").lower())
    sent = abs(value.number)
    if value.is_id:
        return 0 if digits == value.text and not unit else None
    if unit and (not value.unit or value.unit[0] != unit[0]):
        return None
    if unit and value.unit:
        sent *= value.unit[1] / unit[1]
    whole, _, decimals = digits.partition(".")
    # "1,200" may be 1,234 rounded, but "100" is not 140.
    unit_of_rounding = (
        10 ** -len(decimals) if decimals else 10 ** (len(whole) - len(whole.rstrip("0")))
    )
    slack = max(
        0.5 * 10 ** -len(decimals) * scale, min(0.5 * unit_of_rounding * scale, 0.05 * said)
    )
    off = abs(sent - said)
    if off > slack * (1 + 1e-9) or (unit != value.unit and off > 0.1 * sent):
        return None
    return off / (said or 1) + (0.01 if unit and unit != value.unit else 0)


def _is_that_date(said: str, sent: str) -> bool:
    """Return whether a date in words, which may lack its year or its day, is the one sent."""

    def parts(text: str) -> tuple[int, int, int]:
        if iso := re.match(r"(\d{4})-(\d\d)-(\d\d)", text):
            return int(iso[1]), int(iso[2]), int(iso[3])
        numbers = [int(digits) for digits in re.findall(r"\d+", text)]
        month = next((n for n, name in enumerate(MONTHS, 1) if name in text.lower()), -1)
        return sum(n for n in numbers if n > 99), month, sum(n for n in numbers if n <= 99)

    return all(a == b or not (a and b) for a, b in zip(parts(said), parts(sent), strict=True))


def _time_distance(figure: re.Match[str], sent: str) -> float | None:
    """Return the seconds between a time in an answer and one that was sent, if they match."""
    if re.search("[a-y]{2}", sent):
        return None
    said = _date_and_seconds(figure[0])
    date, seconds = _date_and_seconds(sent)
    if said[0] and said[0] != date:
        return None
    if said[1] is None:
        return 0
    slack_s = 60 if figure[0].count(":") == 1 else 1
    if seconds is None or not -slack_s / 2 <= seconds - said[1] < slack_s:
        return None
    return abs(seconds - said[1])


def _date_and_seconds(text: str) -> tuple[str, float | None]:
    """Split a timestamp into its date, or "", and its seconds since midnight, or None."""
    date = text[:10] if "-" in text else ""
    parts = text[len(date) :].strip("TZtz ").split(":")
    if len(parts) < 2:
        return date, None
    return date, sum(float(part) * size for part, size in zip(parts, (3600, 60, 1), strict=False))


@lru_cache(maxsize=256)
def _read(json_text: str) -> tuple[list[_Value], list[str]]:
    """Return the values and the names that a result's or a snapshot's JSON holds."""
    values: list[_Value] = []
    names: list[str] = []

    def walk(node: Any, path: str, key: str) -> None:
        if isinstance(node, dict):
            for name, child in node.items():
                if name not in _NOT_VALUES:
                    walk(child, f"{path}.{name}".lstrip("."), name)
        elif isinstance(node, list):
            for number, child in enumerate(node, 1):
                walk(child, f"{path}[{number}]", key)
        elif isinstance(node, str) and key in _NAME_KEYS:
            names.append(node)
        elif isinstance(node, str):
            values.extend(_in_text(path, node))
        elif isinstance(node, int | float) and not isinstance(node, bool):
            words = [word for word in reversed(key.split("_")) if word in _UNITS]
            unit = _UNITS[words[0]] if words else None
            values.append(_Value(path, str(node), node, unit, key.endswith("_id")))

    walk(json.loads(json_text), "", "")
    # A named field says more about a value than a sentence that quotes it.
    return sorted(values, key=lambda value: not value.path.startswith("summary")), names


def _in_text(path: str, text: str) -> Iterator[_Value]:
    """Yield each number, time and date that a text holds."""
    for figure in FIGURE.finditer(text):
        if not figure["number"]:
            yield _Value(path, figure[0], None, None)
            continue
        scale = _SCALES.get((figure["scale"] or "").lower(), 1)
        number = float(figure["number"].replace(",", "")) * scale
        yield _Value(path, figure[0], number, _UNITS.get((figure["unit"] or "").lower()))
