"""Gateway lists, from delimited text, JSON, KML or a station file."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from subpoint.core.errors import InputError, LimitError
from subpoint.core.limits import GATEWAYS
from subpoint.core.quantities import DecimalMark, readings, split_amount
from subpoint.core.units import unit_for
from subpoint.core.wording import counted, listed, shortened, visible
from subpoint.formats.kinds import blaming_other_kinds
from subpoint.formats.nested import is_json
from subpoint.formats.remarks import Rejection, Remarks
from subpoint.formats.sites.coordinates import HEMISPHERES, SwappedError
from subpoint.formats.sites.gateway_fields import decimal_mark_in, gateway_from
from subpoint.formats.sites.gateway_headers import FIELDS, MEASURED, coordinate_parts, ranks
from subpoint.formats.sites.gateway_records import Entry, entries_of, json_sites
from subpoint.formats.sites.kml import is_kml, kml_features
from subpoint.formats.sites.qth import is_qth, qth_record
from subpoint.formats.tables.delimited import TOTAL_LABEL, Sheet, find_sheet, header_words
from subpoint.formats.tables.headings import with_units
from subpoint.formats.tables.writing import plain_text
from subpoint.formats.text import label, opening, plain, tidied
from subpoint.scene.gateway import Gateway

_REQUIRED = ("lat_deg", "lon_deg")
_TIME_WORDS = {"time", "timestamp", "datetime", "utc", "epoch", "when", "eta", "t", "ts"}
_TIME_ASIDES = {"base", "position", "fix", "report", "stamp", "gmt", "iso", "unix", "s", "z"}
_MOVING_WORDS = {"sog", "cog", "speed", "course", "heading", "mmsi", "imo", "vessel", "ship"}


@dataclass(frozen=True)
class GatewayImport:
    gateways: list[Gateway]
    """The gateways that were read, in the file's order and without ids yet."""
    rejected: list[Rejection]
    warnings: list[str]
    unread: list[str]
    """The keys and columns that were not read, which a warning names too."""


def read_gateways(
    text: str, columns: dict[str, str] | None = None, *, may_move: bool = False
) -> GatewayImport:
    """Read a list of sites. A moving object's track is refused, unless `may_move` is set.

    `columns` settles an `AmbiguousColumnsError`: it gives a field's header, or "" for none.
    """
    with blaming_other_kinds(text, "gateways", or_unknown=is_json(text)):
        return _read(tidied(text), columns, may_move)


def _entries(
    text: str, columns: dict[str, str] | None, remarks: Remarks
) -> tuple[Iterator[Entry], DecimalMark]:
    """Return the sites, and the decimal mark to presume if their numbers show none."""
    if is_json(text):
        return entries_of(json_sites(text, remarks), remarks), "presumed point"
    if is_kml(text):
        return entries_of(kml_features(text, remarks), remarks), "presumed point"
    if is_qth(text):
        return entries_of([(1, qth_record(text, remarks), "")], remarks), "presumed point"
    sheet = _sheet(text)
    return _rows(sheet, columns, remarks), sheet.usual_mark


def _read(text: str, columns: dict[str, str] | None, may_move: bool) -> GatewayImport:
    """Read every gateway of a list in any format, and reject the rows that are bad."""
    remarks = Remarks()
    found, usual_mark = _entries(text, columns, remarks)
    entries = list(islice(found, GATEWAYS + 1))
    if len(entries) > GATEWAYS:
        raise LimitError(f"The list has more than {GATEWAYS:,} gateways, which is the limit.")

    if not may_move:
        _refuse_track(entries, [*remarks.unread])
    decimal_mark = decimal_mark_in((cells for _, cells, _ in entries), usual_mark)
    gateways, swapped = [], []
    for line, cells, headers in entries:
        try:
            gateways.append(gateway_from(cells, headers, decimal_mark, remarks))
        except LimitError:
            raise
        except InputError as error:
            name = visible(shortened(cells.get("name", ""), 40))
            if line == entries[-1][0] and TOTAL_LABEL.fullmatch(name):
                remarks.warn("", f"The last row, “{name}”, is no site and was left out.")
                continue
            remarks.reject(line, f"{name}: {error}" if name else error)
            if isinstance(error, SwappedError):
                swapped.append(line)
    if gateways and TOTAL_LABEL.fullmatch(gateways[-1].name):
        _settle_totals(gateways, remarks)
    if not gateways:
        if remarks.rejected:
            raise remarks.nothing_read("gateway")
        raise InputError("The file lists no gateway. Each needs a latitude and a longitude.")
    if swapped and all(abs(gateway.lon_deg) <= 90 for gateway in gateways):
        _doubt_the_order(swapped, remarks)
    _warn_of_double_signs(entries, remarks)
    _warn_of_repeats(gateways, remarks)
    if garbled := [gateway.name for gateway in gateways if "\ufffd" in gateway.name]:
        remarks.warn("", f"Letters were lost from {listed(garbled)}. Save the file as UTF-8.")
    if not any("name" in cells for _, cells, _ in entries):
        remarks.warn("", "The list holds no names, so the gateways are named after their places.")
    return GatewayImport(gateways, remarks.rejected, remarks.all_warnings, [*remarks.unread])


def _refuse_track(entries: list[Entry], unread: list[str]) -> None:
    """Refuse timed positions that are not of distinct named sites, or that come with a course."""
    keys = {key: set(header_words(key.rpartition(".")[2])) - _TIME_ASIDES for key in unread}
    names = {cells.get("name", "") for _, cells, _ in entries}
    named = {name for name in names if not name.isdecimal()} - {""}
    is_repeated = 0 < 2 * len(named) <= len(entries)
    time_words = _TIME_WORDS | ({"date", "day"} if is_repeated else set())
    times = [
        k for k, words in keys.items() if words & time_words and words <= time_words | {"date"}
    ]
    is_moving = any(words & _MOVING_WORDS for words in keys.values())
    if times and len(entries) > 1 and (is_moving or is_repeated or not named):
        raise InputError(
            f"This is a track, with a position for each “{shortened(times[0])}”, and a gateway "
            "stands still. To study points along the route, delete that column, or give them to an "
            "analysis as its places."
        )


def _settle_totals(gateways: list[Gateway], remarks: Remarks) -> None:
    """Drop the last gateway if its latitude is the others' sum or mean, or else warn of it."""
    *sites, last = gateways
    total_deg = sum(site.lat_deg for site in sites)
    if sites and min(abs(last.lat_deg - total_deg / n) for n in (1, len(sites))) < 0.01:
        gateways.pop()
        remarks.warn("", f"The last row, “{last.name}”, sums up the others and was left out.")
    else:
        remarks.warn(
            "", f"The last row, “{last.name}”, was read as a gateway. Check that it is one."
        )


def _doubt_the_order(swapped: list[int], remarks: Remarks) -> None:
    """Refuse or warn of swapped coordinates, where no row proves that their order is right."""
    if len(swapped) > 1:
        raise InputError(
            f"Latitude and longitude look swapped, as on lines {listed([*map(str, swapped)])}, "
            "where the latitude is impossible. Swap the two and import the file again."
        )
    remarks.warn("", f"Line {swapped[0]} looks swapped. Check that the other sites are not.")


def _warn_of_double_signs(entries: list[Entry], remarks: Remarks) -> None:
    """Warn of a minus under a header like `Longitude (W)`, which means east but is often a slip."""
    for field, side, other in (("lat_deg", "S", "north"), ("lon_deg", "W", "east")):
        lines = [
            str(line)
            for line, cells, headers in entries
            if {HEMISPHERES.get(w) for w in header_words(headers.get(field, ""))} - {None} == {side}
            and re.fullmatch(r"-[^A-Za-z]+", plain(cells[field]))
        ]
        if lines:
            warning = (
                f"Under a header marked {side}, a negative value was read as {other} (line "
                f"{listed(lines)}). If that is wrong, take the {side} out of the header."
            )
            remarks.warn("", warning)


def _warn_of_repeats(gateways: list[Gateway], remarks: Remarks) -> None:
    """Warn of gateways that share a name within one provider."""
    keys = [(gateway.provider.casefold(), gateway.name.casefold()) for gateway in gateways]
    uses = Counter(keys)
    names = {
        key: gateway.name for key, gateway in zip(keys, gateways, strict=True) if uses[key] > 1
    }
    if repeats := len(gateways) - len(uses):
        warning = (
            f"{counted(repeats, 'row')} repeat{'s' if repeats == 1 else ''} a name "
            f"({listed([*names.values()])}). Each is kept as a gateway of its own."
        )
        remarks.warn("", warning)


def _sheet(text: str) -> Sheet:
    """Find the table in a gateway list, or say why the text is not such a list."""
    sheet = find_sheet(text, ranks)
    if sheet is None:
        start = (
            f"It reads “{shortened(label(opening(text)[:1000]))}”"
            if text.strip()
            else "It is empty"
        )
        raise InputError(
            f"This is not a gateway list. {start}. A list is CSV, XLSX, JSON or KML, with a "
            "name, a latitude and a longitude for each site."
        )
    if sum(bool(re.fullmatch(r"[-+\d.,]+", header)) for header in sheet.headers) > 1:
        raise InputError("The list has no header. Add a first row such as: name,lat,lon")
    return with_units(sheet, ranks, MEASURED)


def _rows(sheet: Sheet, chosen: dict[str, str] | None, remarks: Remarks) -> Iterator[Entry]:
    """Yield the line, the cells by field and the headers of each row of a gateway list."""
    columns = _without_double_duty(sheet, sheet.columns(ranks, FIELDS, _REQUIRED, chosen))
    headers = {field: sheet.headers[index] for field, index in columns.items()}
    parts = coordinate_parts(sheet.headers, columns)
    read = {*columns.values(), *parts["lat_deg"].values(), *parts["lon_deg"].values()}
    remarks.leave_unread(sheet.others(read))
    for line, cells in sheet.rows(remarks):
        fields = {field: plain_text(cells[index]) for field, index in columns.items()}
        for field, its in parts.items():
            if its and fields[field]:
                fields[field] = _joined(fields[field], {part: cells[n] for part, n in its.items()})
        if not fields.get("name") and TOTAL_LABEL.fullmatch(cells[0]):
            fields["name"] = cells[0]
        yield line, fields, headers


def _joined(degrees: str, parts: dict[str, str]) -> str:
    """Join a coordinate that is spread over several cells into the text of one."""
    seconds = parts.get("seconds", "")
    minutes = parts.get("minutes") or ("0" if seconds else "")
    return " ".join(filter(None, [degrees, minutes, seconds, parts.get("side")]))


def _without_double_duty(sheet: Sheet, columns: dict[str, int]) -> dict[str, int]:
    """Decide whether a bare "Elevation" is a height, by a value that no mask could have, or ask."""
    index = columns.get("height_m")
    if index is None or index != columns.get("mask_deg"):
        return columns
    for _, cells in islice(sheet.rows(Remarks()), GATEWAYS):
        digits, unit = split_amount(cells[index]) or ("0", "")
        is_height = unit_for(unit, "m") if unit else not -5 <= readings(digits)[-1] < 45
        if is_height:
            return {field: column for field, column in columns.items() if field != "mask_deg"}
    raise sheet.ambiguity({field: [sheet.headers[index]] for field in ("height_m", "mask_deg")})
