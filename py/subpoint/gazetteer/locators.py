"""Reads Maidenhead locators, as the IARU defines them, of four to ten characters."""

import re

_LOCATOR = re.compile(r"[A-R]{2}\d\d(?:[A-X]{2}(?:\d\d(?:[A-X]{2})?)?)?", re.IGNORECASE | re.ASCII)
_DIVISIONS = (18, 10, 24, 10, 24)


def locator_centre_deg(text: str) -> tuple[float, float] | None:
    """Return the latitude and longitude of a locator's centre, or None if the text is not one."""
    if not _LOCATOR.fullmatch(text):
        return None
    # Each pair divides the last square, eastwards from 180° W and northwards from the South Pole.
    digits = [int(c) if c.isdecimal() else ord(c) - ord("A") for c in text.upper()]
    east, north, size = 0.0, 0.0, 1.0
    for division, column, row in zip(_DIVISIONS, digits[::2], digits[1::2], strict=False):
        size /= division
        east, north = east + column * size, north + row * size
    return round(180 * (north + size / 2) - 90, 6), round(360 * (east + size / 2) - 180, 6)
