"""A table of places, each with a demand in Mbit/s or a weight such as its subscribers."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from subpoint.core.errors import InputError, LimitError
from subpoint.core.limits import GATEWAYS
from subpoint.core.quantities import DecimalMark, decimal_mark_of, read_quantity
from subpoint.core.units import known_unit, unit_for
from subpoint.core.wording import listed, shortened
from subpoint.formats.remarks import RecordError, Remarks
from subpoint.formats.sites import gateway_headers
from subpoint.formats.sites.gateway_fields import decimal_mark_in, gateway_from
from subpoint.formats.tables.delimited import TOTAL_LABEL, Ranks, Row, find_sheet, header_words
from subpoint.formats.tables.headings import Heading, column_unit, headings, with_units
from subpoint.formats.text import label, tidied
from subpoint.scene.gateway import Gateway

_COUNTED_ROWS = 10 * GATEWAYS
_PLACE = ("name", "lat_deg", "lon_deg", "height_m")
_AMOUNTS = {
    "demand_mbps": {"demand", "traffic", "offered", "mbps", "gbps", "kbps"},
    "weight": {"weight", "subscribers", "users", "customers", "terminals", "population"},
}
# A list of gateways may have these columns too.
_INDECISIVE = {"mbps", "gbps", "kbps", "weight", "terminals", "population"}
_PERIODS = {f"{period}ly": period for period in ("hour", "week", "month", "year")}
_PERIODS |= {"daily": "day", "annual": "year"}
# These say which demand it is, and leave its unit as it is.
_QUALIFIERS = frozenset(
    {"peak", "busy", "mean", "average", "avg", "max", "total", "forecast", "expected", "load"}
    | {"downlink", "uplink", "down", "up", "dl", "ul", "forward", "return", "rate", "data"}
)


class Demand(NamedTuple):
    name: str
    place: Gateway | None
    """The place of the demand, or None where the table has no coordinates."""
    demand_mbps: float | None
    weight: float | None


def _ranks(header: str) -> Ranks:
    """Rank the fields of a table of demand that a header may stand for."""
    words = header_words(header)
    amount = next((field for field, known in _AMOUNTS.items() if known.intersection(words)), None)
    ranks = gateway_headers.ranks(header)
    return {amount: 0} if amount else {field: ranks[field] for field in _PLACE if field in ranks}


def has_demand(headers: Sequence[str]) -> bool:
    return any(field in _AMOUNTS for header in headers for field in _ranks(header))


def is_demand_table(headers: Sequence[str]) -> bool:
    """Return whether a table's headers alone show that it holds demand."""
    words = {word for header in headers for word in header_words(header)} - _INDECISIVE
    return any(words & known for known in _AMOUNTS.values())


def _weight(cell: str, mark: DecimalMark) -> float:
    """Read a weight, taking `1,200` and `1.200` for thousands unless the column has decimals."""
    if mark == "unknown":
        mark = "point" if "," in cell else "comma"
    return read_quantity(cell, "", "The weight", mark=mark)


def _demand_unit(header: str) -> str:
    """Return the header's unit. Words before "demand" describe it, and others must be known."""
    text = re.sub(r"(?i)busy.hour|per.(site|place|city|location)", "", header)
    ways = headings(text, _QUALIFIERS)

    def rest(heading: Heading) -> str:
        return re.split(r"demand|traffic|offered", " ".join(heading.words))[-1].strip()

    stated = [way for way in ways if way.units]
    if whole := [heading for heading in stated if not rest(heading) and "per" not in heading.words]:
        return column_unit(text, "Mbit/s", whole.__contains__, _QUALIFIERS)
    # Beside a unit in brackets other words are harmless, but for those such as "per user".
    if (
        not re.search(r"\bper\b|000|thousand|illion|\bx ?\d", " ".join(ways[0].words))
        and stated
        and re.search(r"[(\[]", text)
    ):
        return stated[-1].units[-1]
    return rest(ways[0]) or (text if stated else "")


def _without_totals(rows: Iterator[Row], name_column: int, remarks: Remarks) -> Iterator[Row]:
    """Yield the rows that are not labelled as totals, and warn of those that are."""
    for line, row in rows:
        if TOTAL_LABEL.fullmatch(name := label(row[name_column] or row[0])):
            remarks.warn("", f"Line {line}, “{name}”, is no place and was left out.")
        else:
            yield line, row


def read_demand(text: str, remarks: Remarks) -> list[Demand]:
    """Read a table of demand. One bad row refuses it, since a total without it would be wrong."""
    sheet = find_sheet(tidied(text), _ranks)
    if not (sheet and has_demand(sheet.headers)):
        raise InputError(
            "demand: this needs a table with the columns name, lat and lon, and demand_mbps or a "
            "weight such as subscribers."
        )
    sheet = with_units(
        sheet, _ranks, gateway_headers.UNITS | {"demand_mbps": "Mbit/s", "weight": ""}
    )
    columns = sheet.columns(_ranks, (*_PLACE, *_AMOUNTS), ())
    remarks.leave_unread(sheet.others(columns.values()))
    listed_rows = _without_totals(sheet.rows(remarks), columns.get("name", 0), remarks)
    rows = [
        (line, {field: row[index] for field, index in columns.items()})
        for line, row in islice(listed_rows, _COUNTED_ROWS)
    ]
    if len(rows) > GATEWAYS:
        count = f"{len(rows):,}{' or more' if len(rows) == _COUNTED_ROWS else ''}"
        raise LimitError(f"A table of demand has at most {GATEWAYS:,} places, not {count}.")
    headers = {field: sheet.headers[index] for field, index in columns.items()}
    unit = _demand_unit(header := headers.get("demand_mbps", ""))
    period = next((_PERIODS[word] for word in header_words(header) if word in _PERIODS), "")
    if period and "/" not in (known_unit(unit) or ""):
        unit = f"{unit} per {period}".strip()
    mark = decimal_mark_in((cells for _, cells in rows), sheet.usual_mark)
    weight_mark, found = decimal_mark_of(cells.get("weight", "") for _, cells in rows), []
    for line, cells in rows:
        with remarks.rejecting(line):
            demand, weight = (cells.pop(field, None) for field in _AMOUNTS)
            amounts = (
                None
                if demand is None
                else read_quantity(demand, "Mbit/s", "The demand", unit=unit, mark=mark),
                None if weight is None else _weight(weight, weight_mark),
            )
            if any(not 0 <= amount <= 1e12 for amount in amounts if amount is not None):
                raise RecordError("A demand or a weight must be from 0 to 10¹².")
            has_place = {"lat_deg", "lon_deg"} <= cells.keys()
            place = gateway_from(cells, headers, mark, remarks) if has_place else None
            found.append(Demand(place.name if place else label(cells.get("name")), place, *amounts))
    if remarks.rejected or not found:
        first = [f"line {bad.line}: {shortened(bad.reason, 200)}" for bad in remarks.rejected[:1]]
        raise InputError(f"demand: {first[0] if first else 'it has no rows.'}")
    if (unit_for(unit, "Mbit/s") or "/s").rpartition("/")[2] != "s":
        remarks.warn("", f"The demand is a volume in {unit}, and was read as its mean rate.")
    if repeated := [demand.name for demand, uses in Counter(found).items() if uses > 1]:
        remarks.warn("", f"The row of {listed(repeated)} is repeated, and each counts.")
    return found
