"""Lists of imaging targets, from delimited text, GeoJSON or KML."""

import re
from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, tzinfo
from functools import lru_cache
from itertools import islice
from typing import Any

from subpoint.core.errors import InputError, LimitError, MissingInputError, Offer
from subpoint.core.limits import TARGETS
from subpoint.core.progress import Progress
from subpoint.core.quantities import DecimalMark
from subpoint.core.wording import listed, position_text, shortened
from subpoint.core.zones import zone_named
from subpoint.formats.bookings.window_times import is_day_first, time_s
from subpoint.formats.bookings.window_zones import zone_in_header
from subpoint.formats.kinds import blaming_other_kinds
from subpoint.formats.nested import Record, is_json
from subpoint.formats.remarks import Remarks
from subpoint.formats.sites.coordinates import SwappedError, coordinate_deg, height_m
from subpoint.formats.sites.gateway_fields import decimal_mark_in
from subpoint.formats.sites.gateway_headers import unit_in
from subpoint.formats.sites.gateway_records import (
    Entry,
    json_sites,
    point_of,
)
from subpoint.formats.sites.kml import is_kml, kml_features
from subpoint.formats.sites.target_headers import FIELDS, REQUEST, UNITS, ranks
from subpoint.formats.tables.delimited import TOTAL_LABEL, Sheet, find_sheet, header_words
from subpoint.formats.tables.headings import with_units
from subpoint.formats.tables.writing import plain_text
from subpoint.formats.text import has_value, label, tidied
from subpoint.scene.imaging import ImagingTarget

_DATE_ALONE = re.compile(r"\d{1,4}[/.-]\d\d?[/.-]\d{1,4}")
_TIMES = ("earliest", "latest")


async def read_targets(
    text: str, chosen: Mapping[str, str] | None, remarks: Remarks, progress: Progress
) -> list[ImagingTarget]:
    """Read a list of targets. `chosen` gives a field's header where that is not clear."""
    with blaming_other_kinds(text, "targets", "gateways", "demand"):
        entries, usual_mark = _entries(tidied(text), chosen, remarks)
    if not (entries or remarks.rejected):
        raise InputError("The list has no targets. Each needs a latitude and a longitude.")
    if len(entries) > TARGETS:
        raise LimitError(f"The list has more than {TARGETS:,} targets, which is the limit.")
    numeric = ({f: c for f, c in cells.items() if f in UNITS} for _, cells, _ in entries)
    mark = decimal_mark_in(numeric, usual_mark)
    day_first = is_day_first([cells.get(edge, "") for _, cells, _ in entries for edge in _TIMES])
    targets, swapped = [], 0
    for done, (line, cells, headers) in enumerate(entries):
        try:
            if not (done == len(entries) - 1 and TOTAL_LABEL.fullmatch(cells.get("name", ""))):
                targets.append(_target(cells, headers, mark, day_first))
        except InputError as error:
            swapped += isinstance(error, SwappedError)
            name = shortened(label(cells.get("name")), 40)
            remarks.reject(line, f"{name}: {error}" if name else error)
        await progress.advance(done / len(entries))
    if swapped > 1 and all(abs(target.lon_deg) <= 90 for target in targets):
        raise InputError("Latitude and longitude look swapped. Swap the two and import again.")
    if not targets:
        raise remarks.nothing_read("target")
    return _told_apart(targets, remarks)


def _entries(
    text: str, chosen: Mapping[str, str] | None, remarks: Remarks
) -> tuple[list[Entry], DecimalMark]:
    """Return the rows of a list of targets in any format, and its usual decimal mark."""
    mark: DecimalMark = "presumed point"
    if is_json(text):
        entries = _of_records(json_sites(text, remarks), chosen or {}, remarks)
    elif is_kml(text):
        entries = _of_records(kml_features(text, remarks), chosen or {}, remarks)
    elif sheet := find_sheet(text, ranks):
        entries, mark = _of_rows(with_units(sheet, ranks, UNITS), chosen, remarks), sheet.usual_mark
    else:
        raise InputError(
            "This is not a list of targets. A list is CSV, XLSX, GeoJSON or KML, with a name, a "
            "latitude and a longitude for each."
        )
    found = list(islice(entries, TARGETS + 1))
    if "weight" not in (chosen or {}) and not any("weight" in cells for _, cells, _ in found):
        _ask_about_priority(remarks.unread, chosen or {})
    return found, mark


def _ask_about_priority(unread: Iterable[str], chosen: Mapping[str, str]) -> None:
    """Ask whether a priority is a weight, since for many people priority 1 comes first."""
    for header in unread:
        if "priority" in header_words(header):
            raise MissingInputError(
                f"Does a higher “{shortened(header)}” count for more? If so, it can be the weight. "
                "If 1 is the most important, add a column of weights to the list.",
                [
                    Offer(caption, "import_targets", {"columns": {**chosen, "weight": column}})
                    for caption, column in (
                        ("Use it as the weight", header),
                        ("Weigh all alike", ""),
                    )
                ],
            )


def _of_rows(sheet: Sheet, chosen: Mapping[str, str] | None, remarks: Remarks) -> Iterator[Entry]:
    """Yield the line, the cells and the headers of each target in a table."""
    columns = sheet.columns(ranks, FIELDS, ("lat_deg", "lon_deg"), chosen)
    headers = {field: sheet.headers[index] for field, index in columns.items()}
    remarks.leave_unread(sheet.others(columns.values()))
    for line, cells in sheet.rows(remarks):
        yield line, {field: plain_text(cells[index]) for field, index in columns.items()}, headers


def _of_records(
    records: Iterable[tuple[int, Record, str]], chosen: Mapping[str, str], remarks: Remarks
) -> Iterator[Entry]:
    """Yield the line, the cells and the keys of each target among GeoJSON features."""
    named = {key: {field: -1} for field, key in chosen.items()}
    for line, record, _ in records:
        with remarks.rejecting(line):
            point, properties = point_of(record)
            cells, headers = {field: str(value) for field, value in point.items()}, {}
            fitting = sorted(
                (rank, field, key)
                for key in properties
                for field, rank in (named.get(key) or ranks(key)).items()
                if rank < 0 or field not in chosen
            )
            for _, field, key in fitting:
                if field not in cells and properties[key] is not None:
                    cells[field], headers[field] = str(properties[key]), key
            remarks.leave_unread(key for key in properties if not (key in named or ranks(key)))
            yield line, {"lat_deg": "", "lon_deg": ""} | cells, headers


@lru_cache(maxsize=64)
def _place_header(field: str, header: str) -> tuple[list[str], str]:
    return header_words(header), unit_in(header, field)


def _target(
    cells: Mapping[str, str], headers: Mapping[str, str], mark: DecimalMark, day_first: bool | None
) -> ImagingTarget:
    """Read one row's cells as an imaging target."""
    lat_deg, lon_deg = (
        coordinate_deg(cells[field], what, *_place_header(field, headers.get(field, "")))
        for field, what in (("lat_deg", "Latitude"), ("lon_deg", "Longitude"))
    )
    if 90 < abs(lat_deg) <= 360 and abs(lon_deg) <= 90:
        raise SwappedError(f"Latitude and longitude look swapped: the latitude is {lat_deg:g}.")
    given = {field: cell for field, cell in cells.items() if has_value(cell)}
    values: dict[str, Any] = {
        field: REQUEST.amount(field, given[field], headers[field], mark)
        for field in REQUEST.units
        if field in given
    }
    if "height_m" in given:
        unit = _place_header("height_m", headers.get("height_m", ""))[1]
        values["height_m"] = height_m(given["height_m"], unit, mark)
    for edge in [edge for edge in _TIMES if edge in given]:
        zone = _zone_of(headers[edge])
        at_s = time_s(given[edge], f"{edge} time", day_first, zone)
        # A last date without a time includes that day.
        is_a_day = edge == "latest" and _DATE_ALONE.fullmatch(given[edge])
        values[f"{edge}_s"] = at_s + 86_400 if is_a_day else at_s
    if (sensor := label(given.get("sensor"))).casefold() not in ("any", "all"):
        values["sensor"] = sensor
    name = label(cells.get("name")) or position_text(lat_deg, lon_deg)
    return ImagingTarget(name, lat_deg, lon_deg, **values).checked()


@lru_cache(maxsize=16)
def _zone_of(header: str) -> tzinfo:
    return zone_named(zone) if (zone := zone_in_header(header)) else UTC


def _told_apart(targets: list[ImagingTarget], remarks: Remarks) -> list[ImagingTarget]:
    """Drop the rows that repeat another, and number the different targets that share a name."""
    distinct = list(dict.fromkeys(targets))
    if repeats := len(targets) - len(distinct):
        remarks.warn("", f"Rows that repeat another, and count once: {repeats:,}.")
    names, numbers, found = {target.name for target in distinct}, dict[str, int](), []
    for target in distinct:
        name = target.name
        numbers[name] = numbers.get(name, 0) + 1
        while numbers[target.name] > 1 and name in names:
            name = f"{target.name} ({numbers[target.name]})"
            numbers[target.name] += name in names
        names.add(name)
        found.append(target._replace(name=name))
    if shared := [name for name, count in numbers.items() if count > 1]:
        remarks.warn("", f"Different targets share a name, and were numbered: {listed(shared)}.")
    return found
