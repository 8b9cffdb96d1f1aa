"""Small pieces of English that messages share."""

import math
import re
from collections.abc import Sequence

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def counted(count: int, noun: str, plural: str = "") -> str:
    """Write a count with its noun, as `1 pass` or `1,204 passes`."""
    many = plural or noun + ("es" if noun.endswith("s") else "s")
    return f"{count:,} {noun if count == 1 else many}"


def shortened(text: str, most: int = 60) -> str:
    """Shorten the text to one line of at most `most` characters."""
    line = " ".join(text[: most * 4].split())
    return line if len(line) <= most and len(text) <= most * 4 else line[: most - 1] + "…"


def named_or_counted(names: Sequence[str], noun: str) -> str:
    """Return the name of a lone thing, or else how many there are."""
    return shortened(names[0]) if len(names) == 1 else counted(len(names), noun)


def visible(text: str) -> str:
    """Replace control characters, which XML and iCalendar cannot hold, by their pictures."""
    return _CONTROLS.sub(lambda found: _picture(found[0]), text)


def _picture(control: str) -> str:
    return " " if control.isspace() else chr(0x2400 + ord(control)) if control < " " else "\ufffd"


def listed(names: Sequence[str], most: int = 5) -> str:
    """Write names as `A, B and C`, or as `A, B and 7 more`."""
    shown = [shortened(name) for name in names[:most]]
    if len(names) > most:
        shown.append(f"{len(names) - most:,} more")
    return " and ".join(filter(None, (", ".join(shown[:-1]), *shown[-1:])))


def figure(value: float, decimals: int = 0) -> str:
    return f"{round(value, decimals) + 0:,.{decimals}f}"


def position_text(lat_deg: float, lon_deg: float) -> str:
    north, east = "S" if lat_deg < 0 else "N", "W" if lon_deg < 0 else "E"
    return f"{round(abs(lat_deg), 3):g}° {north}, {round(abs(lon_deg), 3):g}° {east}"


def rounded_up(value: float) -> float:
    """Round up to three digits, so that a value over a limit never reads as the limit itself."""
    scale = 10.0 ** (math.floor(math.log10(value)) - 2)
    return round(math.ceil(round(value / scale, 9)) * scale, 12)


def times_over(ratio: float) -> str:
    """Write a ratio that is over 1 as `1.01 times`."""
    return f"{max(rounded_up(ratio), 1.01):,.10g} times"


def megabytes(size_bytes: int) -> str:
    """Write a size that is over a limit as `101 MB`, rounded up."""
    return f"{rounded_up(size_bytes / 1e6):,.10g} MB" if size_bytes else "0 MB"
