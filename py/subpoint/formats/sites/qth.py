"""Reads the .qth station files of Gpredict and PREDICT, which sign a longitude differently."""

import re

from subpoint.formats.nested import Record
from subpoint.formats.remarks import Remarks
from subpoint.formats.text import opening

_GPREDICT = re.compile(r"^[ \t]*\[QTH\][ \t]*$", re.MULTILINE | re.IGNORECASE)
_KEY_AND_VALUE = re.compile(r"^[ \t]*(\w+)[ \t]*=(.*)$", re.MULTILINE)
_NUMBER_LINE = r"\n\s*([-+]?\d+(?:\.\d*)?)[ \t]*"
_PREDICT = re.compile(rf"(?![-+\d.,]+\s*\n)([^\n]{{1,60}}){_NUMBER_LINE * 3}\s*")


def is_qth(text: str) -> bool:
    return bool(_GPREDICT.search(opening(text)) or _PREDICT.fullmatch(opening(text)))


def qth_record(text: str, remarks: Remarks) -> Record:
    """Return a station file's fields. PREDICT's west-positive longitude is made east-positive."""
    if found := _PREDICT.fullmatch(opening(text)):
        name, lat, west, height = found.groups()
        warning = (
            f"Read as PREDICT's station file, in which west is positive: the longitude {west} is "
            "in degrees west, and the height is in metres above the sea."
        )
        remarks.warn("", warning)
        east = west[1:] if west.startswith("-") else f"-{west.lstrip('+')}"
        return {"name": name, "lat": lat, "lon": east, "height": height}
    return {key: value.strip() for key, value in _KEY_AND_VALUE.findall(text)}
