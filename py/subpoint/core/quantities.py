"""The one reader of numbers and their units, for table cells, files' fields and typed values."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterable
from typing import Literal

from subpoint.core.errors import InputError
from subpoint.core.times import parse_duration_s
from subpoint.core.units import (
    FRACTION,
    MONEY,
    converted,
    is_ambiguous,
    is_duration,
    known_unit,
    unit_for,
)
from subpoint.core.wording import shortened

DecimalMark = Literal["point", "comma", "presumed point", "unknown"]
"""The decimal mark settles how `1.200` and `1,200` are read.

With a presumed point, only the second is ambiguous.
"""

_LONGEST = 80
_SIGNS = str.maketrans("\u2010\u2011\u2012\u2013\u2014\u2212’º", "------'°", "\u200b\u200e\ufeff")
_PLAIN = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d+)?")
_GROUPED = re.compile(
    r"[+-]?([1-9]\d{0,2}(?P<mark>[,.' ])\d{3}((?P=mark)\d{3})*|[1-9]\d?(,\d\d)+,\d{3})"
    r"(?P<rest>(?!(?P=mark))[.,]\d+)?"
)
_AMOUNT = re.compile(
    r"(?P<before>[A-Z]{0,3}[$€£¥]|[A-Z]{3})? ?"
    r"(?P<digits>[+-]?[.,]?\d(?:[\d.,' ]*\d)?\.?(?:[eE][+-]?\d+)?)(?:,-)? ?(?P<unit>.*)"
)
_ONE_AMOUNT = re.compile(r"(\d+) ?([a-zA-Z]+) ?")
_SEVERAL_AMOUNTS = re.compile(f"({_ONE_AMOUNT.pattern}){{2,}}")
_ON_A_CLOCK = re.compile(r"(\d+):([0-5]\d)(?::([0-5]\d))?")
_UNIT_NAMES = {"": "a number with no unit", FRACTION: "a fraction or a percentage"}


def _tidied(text: str) -> str:
    """Normalise the signs, characters and spaces of a typed quantity."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text[: 4 * _LONGEST].translate(_SIGNS))
    return " ".join(text[: 4 * _LONGEST].split())


def readings(digits: str) -> list[float]:
    """Return what a number may mean: first with separators of thousands, then without."""
    found = []
    if grouped := _GROUPED.fullmatch(digits):
        whole = re.sub(r"[,.' ]", "", digits.removesuffix(grouped["rest"] or ""))
        found.append(float(f"{whole}.{(grouped['rest'] or '')[1:]}"))
    if _PLAIN.fullmatch(digits):
        found.append(float(digits.replace(",", ".")))
    return [number for number in found if math.isfinite(number)]


def split_amount(text: str) -> tuple[str, str] | None:
    """Return the digits and the unit's spelling, or None if the text is not a number."""
    text = _tidied(text)
    found = _AMOUNT.fullmatch(text) if len(text) <= _LONGEST else None
    if not found or not readings(found["digits"]):
        return None
    unit = re.sub(r"^[(\[] ?(.*?) ?[)\]]$", r"\1", found["unit"])
    if before := found["before"]:
        currency = before if before.isalpha() else before[-1]
        if known_unit(currency) != MONEY:
            return None
        unit = currency if known_unit(unit) == MONEY else f"{currency} {unit}".strip()
    return found["digits"], unit


def decimal_mark_of(cells: Iterable[str], otherwise: DecimalMark = "unknown") -> DecimalMark:
    """Return the decimal mark that a table's unambiguous numbers show, if they agree."""
    shown: set[DecimalMark] = set()
    for cell in {cell for cell in cells if "." in cell or "," in cell}:
        digits = (split_amount(cell) or ("", ""))[0]
        marks = re.findall(r"[.,]", digits)
        if marks and len(readings(digits)) == 1 and "e" not in digits.lower():
            is_separator = marks.count(marks[-1]) > 1
            shown.add("point" if (marks[-1] == ".") != is_separator else "comma")
    return "unknown" if len(shown) > 1 else next(iter(shown), otherwise)


def read_quantity(
    text: str,
    wanted: str,
    what: str = "",
    *,
    unit: str = "",
    mark: DecimalMark = "presumed point",
    allows: Callable[[float], bool] = lambda _: True,
) -> float:
    """Return the amount in the unit `wanted`, which is empty for a plain count.

    The text's own unit holds, then `unit` (its column's), and then `wanted`. A unit that is unknown
    or measures something else is refused. Where `mark` does not settle a number such as 1,200, it
    is refused too, unless `allows` accepts only one of its readings. Messages begin with `what`.
    """
    quoted, tidy = f"{what} “{shortened(text, 30)}”".lstrip(), _tidied(text)
    if not tidy:
        raise InputError(f"{what or 'The value'} is missing.")
    if is_duration(wanted) and (duration := _duration_in_parts(tidy, wanted)) is not None:
        return duration
    if not (amount := split_amount(text)):
        raise InputError(f"{quoted} is not a number.")
    digits, spelling = amount[0], amount[1] or unit
    # A currency in the cell does not override the "per hour" of its column.
    if known_unit(spelling) == MONEY and (known_unit(unit) or "").startswith(f"{MONEY}/"):
        spelling = unit
    symbol = unit_for(spelling, wanted) if spelling else wanted
    if symbol is None:
        raise InputError(f"{quoted} {unit_refusal(spelling, wanted)}")
    numbers = readings(digits)
    if numbers[1:] and mark != "unknown":
        is_decimal = ("," in digits) == (mark == "comma")
        numbers = (
            numbers[1:] if is_decimal else numbers if mark == "presumed point" else numbers[:1]
        )
    results = [
        number if symbol == wanted else converted(number, symbol, wanted) for number in numbers
    ]
    values = [number for number in results if number is not None and math.isfinite(number)]
    if not values:
        raise InputError(f"{quoted} cannot be given in {wanted}.")
    fitting = [number for number in values if allows(number)] if values[1:] else values
    if fitting[1:]:
        whole, decimal = re.sub(r"[.,]", "", digits), digits.replace(",", ".")
        raise InputError(
            f"{quoted} could be {whole} or {decimal}. Write it without a thousands separator, or "
            "with another number of decimals."
        )
    return (fitting or values)[0]


def unit_refusal(spelling: str, wanted: str) -> str:
    """Return the end of a sentence that says why a value in this unit cannot be used."""
    needed = "an amount of money" if wanted.startswith(MONEY) else _UNIT_NAMES.get(wanted)
    unknown = "" if known_unit(spelling) else ", which is not a known unit"
    unknown = ", which is ambiguous in capitals" if is_ambiguous(spelling) else unknown
    return f"must be {needed or f'in {wanted}'}, not in “{shortened(spelling, 30)}”{unknown}."


def _duration_in_parts(text: str, wanted: str) -> float | None:
    """Read `1h 30m` or `1:30:00` in the unit `wanted`. Any other text gives None."""
    if _SEVERAL_AMOUNTS.fullmatch(text):
        seconds, of_the_calendar = parse_duration_s(text), 0.0
        # The length of a year or a month depends on the unit that it is converted to.
        for count, spelling in _ONE_AMOUNT.findall(text):
            if (unit := known_unit(spelling)) in ("years", "months"):
                seconds -= parse_duration_s(count + spelling)
                of_the_calendar += converted(int(count), unit, wanted) or 0.0
        return of_the_calendar + (converted(seconds, "s", wanted) or 0.0)
    if not (clock := _ON_A_CLOCK.fullmatch(text)):
        return None
    first, second, third = (int(part) for part in clock.groups("0"))
    if not clock[3] and wanted != "hours":
        raise InputError(
            f"“{clock[0]}” could be {first} h {second} min or {first} min {second} s. "
            "Write the one that you mean."
        )
    return converted(3600 * first + 60 * second + third, "s", wanted)
