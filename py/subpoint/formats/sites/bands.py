"""A band as people write it, with its rate."""

import re

from subpoint.core.quantities import DecimalMark, read_quantity
from subpoint.core.units import is_duration, known_unit
from subpoint.core.wording import shortened
from subpoint.formats.remarks import RecordError
from subpoint.scene.profile import band_key

USUAL_BANDS = ("VHF", "UHF", "L", "S", "C", "X", "Ku", "K", "Ka", "Q", "V", "E")

_AMOUNT = r"[-+]?\d+(?:[.,']\d+)*(?:e[-+]?\d+)?(?: ?[a-z][a-z/]*)?"
_LINK = re.compile(rf"(.+?)(?:[\s:@=]+({_AMOUNT}))?(?:[\s:]+({_AMOUNT}))?", re.IGNORECASE)


def read_link(
    typed: str, mark: DecimalMark = "presumed point"
) -> tuple[str, float | None, float | None]:
    """Return the band, Mbit/s and minutes of `X 300 Mbit/s 10 min`, `X 300 10` or `X 10 min`."""
    match = _LINK.fullmatch(" ".join(re.sub(r"\((\d.*)\)", r" \1", typed[:200]).split()))
    if not match or re.search(r"\s[-+]?\d|^[-+]?\d", match[1]):
        raise RecordError(f"“{shortened(typed)}” is not a band and its rate in Mbit/s, like X 300.")
    band, rate, minutes = match.groups()
    if rate and not minutes and is_duration(known_unit(rate.lstrip("0123456789.,")) or ""):
        rate, minutes = None, rate
    return (
        band,
        read_quantity(rate, "Mbit/s", "The rate", mark=mark) if rate else None,
        read_quantity(minutes, "min", "The time", mark=mark) if minutes else None,
    )


def usual_band(typed: str) -> str:
    """Return a band's usual name, such as X for `x-band`. Any other name stays as it is."""
    return next((band for band in USUAL_BANDS if band_key(band) == band_key(typed.strip())), typed)
