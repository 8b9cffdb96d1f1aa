"""The units that Subpoint knows, their spellings, and conversion between them."""

import math
import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from subpoint.core.constants import YEAR_DAYS

MONEY = "money"
"""The unit of a price. Every currency counts as this one, and none is converted."""
FRACTION = "fraction"
"""The unit of a share that runs from 0 to 1."""
CURRENCY_CODES = "USD EUR GBP JPY CHF NOK SEK DKK CAD AUD NZD CNY INR ZAR BRL SGD KRW PLN"


class _Unit(NamedTuple):
    dimension: str
    size: float
    spellings: str = ""
    zero: float = 0.0
    """The unit's scale starts at this value of the dimension's base unit."""
    is_decibel: bool = False


_DAY_S = 86_400
_PREFIXES = {"": ("", 1e-6), "k": ("kilo", 1e-3), "M": ("mega", 1.0), "G": ("giga", 1e3)}
_PREFIXES |= {"T": ("tera", 1e6), "P": ("peta", 1e9)}
# Each is listed under the symbol that declarations use.
_UNITS: dict[str, _Unit] = {
    "ms": _Unit("time", 1e-3, "millisecond msec"),
    "s": _Unit("time", 1, "sec second"),
    "min": _Unit("time", 60, "minute min"),
    "hours": _Unit("time", 3600, "h hr hour"),
    "days": _Unit("time", _DAY_S, "d day"),
    "weeks": _Unit("time", 7 * _DAY_S, "week wk"),
    "months": _Unit("time", 30 * _DAY_S, "month mo"),
    "years": _Unit("time", 365 * _DAY_S, "year yr annum"),
    "mm": _Unit("length", 1e-3, "millimetre millimeter"),
    "cm": _Unit("length", 1e-2, "centimetre centimeter"),
    "m": _Unit("length", 1, "metre meter masl mamsl"),
    "km": _Unit("length", 1e3, "kilometre kilometer"),
    "inches": _Unit("length", 0.0254, "inch"),
    "ft": _Unit("length", 0.3048, "feet foot"),
    "yd": _Unit("length", 0.9144, "yard"),
    "mi": _Unit("length", 1609.344, "mile"),
    "nmi": _Unit("length", 1852, "nauticalmile"),
    "°": _Unit("angle", 1, "deg degree º"),
    "rad": _Unit("angle", 180 / math.pi, "radian"),
    "mrad": _Unit("angle", 0.18 / math.pi, "milliradian"),
    "gon": _Unit("angle", 0.9, "gradian"),
    "rev": _Unit("angle", 360, "revolution"),
    "%": _Unit("share", 1, "percent pct"),
    FRACTION: _Unit("share", 100),
    **{
        symbol: unit
        for letter, (prefix, size) in _PREFIXES.items()
        for symbol, unit in {
            f"{letter}B": _Unit("data", size, f"{prefix}byte {letter}byte"),
            f"{letter}b": _Unit("data", size / 8, f"{prefix}bit {letter}bit"),
            f"{letter}bit/s": _Unit("data/time", size / 8, f"{letter}bps {letter}b/s"),
            f"{letter}B/s": _Unit("data/time", size),
            f"{letter}baud": _Unit(
                "symbol rate", size, f"{letter}bd {letter}sps {letter}sym/s {letter}symbols/s"
            ),
            f"{letter}Hz": _Unit("frequency", size, f"{prefix}hertz"),
        }.items()
    },
    "mW": _Unit("power", 1e-3, "milliwatt"),
    "W": _Unit("power", 1, "watt"),
    "kW": _Unit("power", 1e3, "kilowatt"),
    "Wh": _Unit("energy", 1, "watthour whr"),
    "kWh": _Unit("energy", 1e3, "kilowatthour"),
    "kJ": _Unit("energy", 1 / 3.6, "kilojoule"),
    "°/s": _Unit("angle/time", 1, "deg/s deg/sec degree/s dps"),
    "°/s²": _Unit("angle/time²", 1, "deg/s2 deg/s² deg/s^2 °/s^2"),
    "dBW": _Unit("power", 1, is_decibel=True),
    "dBm": _Unit("power", 1e-3, "dbmw", is_decibel=True),
    "dBi": _Unit("gain", 1, "dbic"),
    "dBd": _Unit("gain", 1, zero=2.15),
    "g": _Unit("mass", 1e-3, "gram"),
    "kg": _Unit("mass", 1, "kilogram kilo"),
    "lb": _Unit("mass", 0.45359237, "pound"),
    "cm²": _Unit("area", 1e-4),
    "m²": _Unit("area", 1, "m2 m^2 sqm"),
    "km²": _Unit("area", 1e6),
    "ft²": _Unit("area", 0.3048**2),
    "m³": _Unit("volume", 1),
    "s²": _Unit("time²", 1),
    "days²": _Unit("time²", _DAY_S**2, "day2"),
    "days³": _Unit("time³", _DAY_S**3, "day3"),
    "m/s": _Unit("length/time", 1),
    "cm/s": _Unit("length/time", 1e-2),
    "mm/s": _Unit("length/time", 1e-3),
    "km/s": _Unit("length/time", 1e3),
    "mm/h": _Unit("length/time", 1e-3 / 3600, "mm/hr"),
    "K": _Unit("temperature", 1, "kelvin"),
    "°C": _Unit("temperature", 1, "c degc celsius", zero=273.15),
    "°F": _Unit("temperature", 5 / 9, "f degf fahrenheit", zero=459.67 * 5 / 9),
    MONEY: _Unit(MONEY, 1, f"$ € £ ¥ euro dollar {CURRENCY_CODES}"),
    "pass": _Unit("pass", 1, "contact"),
    **{symbol: _Unit(symbol, 1) for symbol in ("dB", "dB/K", "dBW/m²", "sfu", "N")},
}
# A gain or a figure of merit is often given in plain dB, and a rate in plain Mbit.
_SHORT_FOR = {("dB", "dBi"), ("dB", "dB/K")}
_BITS = re.compile(r"([kmgt]?)bits?", re.IGNORECASE)
# A rate per month or per year is a mean over the calendar.
_MEAN_S = {"months": YEAR_DAYS * _DAY_S / 12, "years": YEAR_DAYS * _DAY_S}
# These differ from others only by their case. In lower case, "gb" is bytes and "gb/s" is bits.
_BY_CASE = {
    spelling: f"{letter}{unit}"
    for letter in _PREFIXES
    for written in {letter, letter.upper()}
    for tail, unit in (("B", "B"), ("b", "b"), ("B/s", "B/s"), ("Bps", "B/s"))
    if (spelling := written + tail) != "kb"
}
_AMBIGUOUS = re.compile(r"MW|[KMGT]B/S")
_SIGNS = str.maketrans({"º": "°", "˚": "°", "^": "", "*": ""})


def _spellings() -> dict[str, str]:
    """Return the symbol of the unit that each accepted spelling means."""
    singular = {
        other: symbol for symbol, unit in _UNITS.items() for other in unit.spellings.lower().split()
    }
    found = {f"{other}s": symbol for other, symbol in singular.items() if other[1:]} | singular
    plain = {s.lower(): s for s in _UNITS if not re.fullmatch(r".?(b|B/s)", s)}
    return found | plain | {unicodedata.normalize("NFKC", s): plain[s] for s in plain}


_SYMBOLS = _spellings()
# In a sentence these are more often words, initials or points of the compass.
_NOT_IN_PROSE = {"N", "°C", "°F", "B", "b", "g", "mi", "rev", "lb", "pass", MONEY, FRACTION}

UNIT_PATTERN = "|".join(
    re.escape(spelling)
    for spelling in sorted(_SYMBOLS, key=len, reverse=True)
    if _SYMBOLS[spelling] not in _NOT_IN_PROSE
)
"""The spellings that count as units within a sentence, to be matched in any case."""


@lru_cache(maxsize=4096)
def known_unit(spelling: str) -> str | None:
    """Return the symbol of a unit or of a quotient such as `GB per month`, or None if unknown."""
    text = unicodedata.normalize("NFKC", spelling.translate(_SIGNS))
    text = re.sub(r"\s*(/|\bper\b)\s*", "/", text.strip(), flags=re.IGNORECASE).removesuffix(".")
    if _AMBIGUOUS.fullmatch(text := text.replace(" ", "")):
        return None
    if symbol := _BY_CASE.get(text) or _SYMBOLS.get(text.lower()):
        return symbol
    above, stroke, below = text.partition("/")
    if stroke and "/" not in below and (top := known_unit(above)) and (bottom := known_unit(below)):
        return f"{top}/{bottom}" if "/" not in top + bottom else None
    return None


def is_ambiguous(spelling: str) -> bool:
    """Return whether capitals hide which unit is meant, as in GB/S for bits or for bytes."""
    return bool(_AMBIGUOUS.fullmatch(spelling.replace(" ", "")))


def unit_named(spelling: str) -> str:
    """Return the symbol of a spelling that `UNIT_PATTERN` matched."""
    return known_unit(spelling) or spelling


def unit_for(spelling: str, wanted: str) -> str | None:
    """Return the symbol that a spelling stands for, or None if it cannot be given in `wanted`."""
    unit = wanted if spelling == wanted else known_unit(spelling)
    if unit is None:
        return None
    above, _, below = wanted.partition("/")
    meanings = [unit, "min"] if unit == "m" else [unit]
    if bits := _BITS.fullmatch(spelling):
        meanings.append(known_unit(f"{bits[1].lower()}bps") or unit)
    # Under "price per minute" a currency is enough, and so are hours under "minutes per month".
    if above == MONEY or is_duration(above):
        meanings.append(f"{unit}/{below}")
    return next(
        (meaning for meaning in meanings if converted(1, meaning, wanted) is not None), None
    )


def is_duration(unit: str) -> bool:
    return converted(1, unit, "s") is not None


def converted(value: float, unit: str, wanted: str) -> float | None:
    """Return a value in another unit, or None if the units measure different things.

    A power of zero or less has no value in decibels, and also gives None.
    """
    source, target = _described(unit), _described(wanted)
    if source is None or target is None:
        return None
    if unit == wanted or (unit, wanted) in _SHORT_FOR:
        return value
    if source.dimension != target.dimension:
        return None
    ratio = source.size / target.size
    # A window of a year has 365 whole days, but among days and longer units it is a mean year.
    if source.dimension == "time" and min(source.size, target.size) >= _DAY_S:
        ratio = _MEAN_S.get(unit, source.size) / _MEAN_S.get(wanted, target.size)
    if source.is_decibel and target.is_decibel:
        result = value + 10 * math.log10(ratio)
    elif target.is_decibel:
        return round(10 * math.log10(value * ratio), 9) if value * ratio > 0 else None
    elif source.is_decibel:
        result = 10 ** min(value / 10, 300) * ratio
    else:
        result = value * ratio + (source.zero - target.zero) / target.size
    # Fourteen digits drop the noise of binary arithmetic.
    return float(f"{result:.14g}")


def _described(symbol: str) -> _Unit | None:
    """Return the dimension and size of a unit, which may be one unit per another."""
    if symbol in _UNITS:
        return _UNITS[symbol]
    above, _, below = symbol.partition("/")
    top, bottom = _UNITS.get(above), _UNITS.get(below)
    if top is None or bottom is None or top.is_decibel or top.zero or bottom.zero:
        return None
    return _Unit(f"{top.dimension}/{bottom.dimension}", top.size / _MEAN_S.get(below, bottom.size))
