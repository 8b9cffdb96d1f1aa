"""A provider's terms, from the text of their cells."""

import re

from subpoint.core.quantities import DecimalMark, read_quantity, split_amount
from subpoint.core.wording import shortened
from subpoint.formats.remarks import RecordError
from subpoint.formats.sites.gateway_headers import UNITS, unit_in
from subpoint.formats.text import plain

_ROUNDS_UP = re.compile(r"yes|y|true|1|x|up|round(ed)? up|(per |by the |whole )?min(ute)?s?")
_EXACT = re.compile(r"no|n|false|0|exact|(per |by the )?sec(ond)?s?")
# A bare notice of 24 may be hours or minutes, so these need a unit.
_PERIODS = ("notice_s", "cancel_period_s", "max_ahead_s", "cancel_until_s")


def term_from(field: str, cell: str, header: str, mark: DecimalMark) -> float:
    """Return a cell's value in the term's unit, from the cell's own unit or the header's."""
    text = plain(cell).strip()
    if field == "round_up":
        if not (_ROUNDS_UP.fullmatch(text.lower()) or _EXACT.fullmatch(text.lower())):
            raise RecordError(f"round_up “{shortened(text, 30)}” is neither yes nor no.")
        return bool(_ROUNDS_UP.fullmatch(text.lower()))
    # Nobody commits to thousandths of a minute, so a point before three digits is never presumed.
    if field == "committed_min_per_month":
        mark = "point" if "," in text and mark != "comma" else mark
        mark = "unknown" if "," not in text and mark != "comma" else mark
    unit = unit_in(header, field)
    value = read_quantity(cell, UNITS[field], field, unit=unit, mark=mark)
    if field in _PERIODS and value and not unit and (split_amount(cell) or "  ")[1] == "":
        raise RecordError(f"{field} “{text}” has no unit. Write it like 24h, or name the unit.")
    return value
