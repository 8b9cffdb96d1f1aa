"""A provider's list of offered, busy and booked antenna time, in any format that we read."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from subpoint.core.errors import InputError, LimitError
from subpoint.core.times import readable
from subpoint.core.wording import shortened
from subpoint.formats.bookings import window_times
from subpoint.formats.bookings.aws_requests import cancelled_ids, is_aws_requests
from subpoint.formats.bookings.calendar import is_calendar
from subpoint.formats.bookings.calendar_events import calendar_records
from subpoint.formats.bookings.ccsds_schedule import is_simple_schedule, schedule_records
from subpoint.formats.bookings.stk_report import access_table, is_access_report
from subpoint.formats.bookings.window_zones import (
    has_own_zone,
    is_utc,
    zone_in_header,
    zone_in_title,
)
from subpoint.formats.kinds import blaming_other_kinds
from subpoint.formats.nested import Record, is_json, json_records
from subpoint.formats.remarks import RecordError, Rejection, Remarks
from subpoint.formats.tables.delimited import (
    MOST_COLUMNS,
    Ranks,
    Row,
    Sheet,
    find_sheet,
    header_words,
    ranked_spellings,
)
from subpoint.formats.tables.writing import plain_text
from subpoint.formats.text import label, plain, tidied
from subpoint.scene.bookings import MOST_WINDOWS, ContactStatus, WindowKind

# For each field, its spellings without spaces, from the surest to the least sure.
_SPELLINGS = {
    "gateway": ("gateway groundstation station site gs facility teleport", "location name"),
    "antenna": ("antenna dish aperture tagsantenna",),
    "antenna_name": ("apertureref",),
    "satellite": (
        "norad noradcat catalog catalogue satelliteid",
        "satellite sat spacecraft",
        "tagssatelliteid",
    ),
    "start": ("start starts begin from aos starttime",),
    "end": ("end ends stop to until finish los endtime stoptime",),
    "kind": ("kind status state availability contactstatus", "type"),
    "zone": ("timezone zone tz utcoffset offset",),
    "provider": ("provider",),
    "contact_id": ("contactid tagscontactid",),
    "provider_id": ("providerid bookingid reservationid",),
    "satellite_alias": ("satellitearn",),
    "access_block": ("accessblock",),
    "event_uid": ("eventuid",),
    "event_sequence": ("eventsequence",),
}
_EDGES = ("start", "end")
_ID_FIELDS = (
    "antenna_name",
    "provider",
    "contact_id",
    "provider_id",
    "satellite_alias",
    "event_uid",
    "access_block",
)
_RANKS = ranked_spellings(_SPELLINGS)
_ASIDES = frozenset(
    {
        "utc",
        "utcg",
        "gmt",
        "z",
        "iso",
        "time",
        "date",
        "datetime",
        "day",
        "window",
        "number",
        "no",
        "id",
        "name",
    }
)
_MEANINGS: dict[WindowKind | None, str] = {
    "offered": "offered offer available free open",
    "busy": "busy unavailable blocked maintenance occupied taken closed",
    "booked": "booked scheduled reserved confirmed planned scheduling prepass pass postpass "
    "completed committed flown tentative",
    "locked": "locked",
    "barred": "barred",
    None: "cancelled canceled cancelling canceling failed rejected declined denied deleted "
    "withdrawn refused missed aws_cancelled aws_failed failed_to_schedule",
}
_KINDS = {word: kind for kind, words in _MEANINGS.items() for word in words.split()}
_STATUSES: dict[str, ContactStatus] = {
    "completed": "flown",
    "flown": "flown",
    "failed": "failed",
    "aws_failed": "failed",
    "missed": "failed",
}
_FLAG_SET = ("true", "yes", "y", "1", "x")


class UnstatedKindError(InputError):
    """The list is sound, but the user must say whether its windows are offered, busy or booked."""


@dataclass(frozen=True)
class ListedWindow:
    """This is one window of a list. Names are as the file has them, and empty where it has none."""

    line: int
    kind: WindowKind
    gateway: str
    antenna: int | None
    satellite: str
    start_s: int
    end_s: int
    status: ContactStatus = "planned"
    provider: str = ""
    contact_id: str = ""
    provider_id: str = ""
    satellite_alias: str = ""
    antenna_name: str = ""
    event_uid: str = ""
    event_sequence: int = 0
    access_block: str = ""
    """The title of its block in an STK report, such as `Svalbard-To-Imager`."""


@dataclass(frozen=True)
class WindowImport:
    windows: list[ListedWindow]
    gone: list[ListedWindow]
    """Contacts that were cancelled, refused or failed."""
    cancelled_ids: list[str]
    """The file cancels these contacts, and names them by id alone."""
    cancelled_events: dict[str, int]
    """The sequence number of each cancelled calendar event, by its UID."""
    rejected: list[Rejection]
    warnings: list[str]
    unread: list[str]


def read_windows(
    text: str, kind: WindowKind | None = None, columns: dict[str, str] | None = None
) -> WindowImport:
    """Read a list of antenna windows in any format. Rows that state no kind get `kind`."""
    with blaming_other_kinds(text, "windows"):
        return _read(tidied(text), kind, columns)


def _read(text: str, kind: WindowKind | None, columns: dict[str, str] | None) -> WindowImport:
    """Read every row of a list of windows, and sort out those that are cancelled or bad."""
    remarks = Remarks()
    sheet, cells_by_line = _table(text, remarks)
    kind = kind or ("booked" if is_aws_requests(text) else None)
    dates = _date_columns(sheet.headers, columns or {})
    date_headers = {sheet.headers[column] for column in dates.values()}
    found = sheet.columns(
        lambda header: {} if header in date_headers else _ranks(header),
        list(_SPELLINGS),
        _EDGES,
        columns,
    )
    read = {*found.values(), *dates.values()}
    others = [n for n in range(len(sheet.headers)) if n not in read]
    rows: list[tuple[int, dict[str, str]]] = []
    for line, cells in cells_by_line:
        if len(rows) == MOST_WINDOWS:
            raise LimitError(
                f"The list has more than {MOST_WINDOWS:,} windows, which is the limit."
            )
        row = {field: label(plain_text(cells[n])) for field, n in found.items()}
        if "end" not in dates and window_times.is_time_of_day(row["end"]) and "start" in dates:
            row["may_end_next_day"] = "yes"
        for edge in _EDGES if dates else ():
            day = cells[dates.get(edge, min(dates.values()))]
            row[edge] = window_times.with_date(day, row[edge])
        for n in others:
            if word := _cancellation(sheet.headers[n], cells[n]):
                row["kind"] = word
                read.add(n)
        rows.append((line, row))
    cancelled = cancelled_ids(text) if is_aws_requests(text) else []
    if not (rows or cancelled):
        raise InputError("The file has a header and no windows below it.")
    is_day_first = window_times.is_day_first([row[edge] for _, row in rows for edge in _EDGES])
    title = "\n".join(text.split("\n", sheet.header_line)[: max(0, sheet.header_line - 1)])
    zones = {edge: zone_in_header(sheet.headers[found[edge]]) for edge in _EDGES}
    zones |= {edge: zones[edge] or zone_in_header(sheet.headers[n]) for edge, n in dates.items()}
    zones = {edge: zone or zones["start"] for edge, zone in zones.items()}
    in_title, windows, gone = zone_in_title(title), [], []
    is_unstated = False
    for line, row in rows:
        stated = _stated_kind(row)
        is_gone = _KINDS.get(stated, "busy") is None
        try:
            if is_gone:
                warning = f"Line {line} is {row['kind'].lower()}, and is passed over."
                remarks.warn("are passed over", warning)
            for edge in _EDGES:
                _refuse_local_time(row[edge], zones[edge] or row.get("zone") or in_title)
            if is_gone:
                window = _window(line, row | {"kind": "booked"}, None, is_day_first)
                gone.append(replace(window, status=_STATUSES.get(stated, "refused")))
            elif "kind" in found or kind:
                windows.append(_window(line, row, kind, is_day_first))
            else:
                is_unstated = True
            if stated in ("scheduling", "tentative"):
                remarks.warn("are not confirmed", f"Line {line} is held, and not yet confirmed.")
        except InputError as error:
            if not is_gone:
                remarks.reject(line, error)
    if is_unstated:
        raise UnstatedKindError(
            "These are antenna windows with no kind column. Add one, or give Import antenna "
            "windows their kind: offered, busy or booked."
        )
    if not (windows or gone) and remarks.rejected:
        raise remarks.nothing_read("window")
    remarks.leave_unread(sheet.others(read))
    warnings, unread = remarks.all_warnings, [*remarks.unread]
    events = {
        row["event_uid"]: _sequence(row)
        for _, row in rows
        if row.get("event_uid") and _KINDS.get(_stated_kind(row), "busy") is None
    }
    return WindowImport(windows, gone, cancelled, events, remarks.rejected, warnings, unread)


def _table(text: str, remarks: Remarks) -> tuple[Sheet, Iterable[Row]]:
    """Return a list of windows in any format as a header and rows."""
    if is_json(text):
        return _json_table(text, remarks)
    if is_calendar(text):
        return _table_of(calendar_records(text, remarks), remarks)
    if is_simple_schedule(text):
        return _table_of(schedule_records(text, remarks), remarks)
    sheet = find_sheet(access_table(text) if is_access_report(text) else text, _ranks)
    if sheet is None:
        raise InputError(
            "This is not a table of windows. It needs the columns gateway, start, end and kind."
        )
    return sheet, sheet.rows(remarks)


def _json_table(text: str, remarks: Remarks) -> tuple[Sheet, list[Row]]:
    """Turn JSON with an object for each contact, as AWS Ground Station lists them, into a table."""

    def is_window(value: Record) -> bool:
        return any("start" in _ranks(key) for key in value) and not any(
            isinstance(inner, list) and any(isinstance(i, dict) and is_window(i) for i in inner)
            for inner in value.values()
        )

    def flat(value: Record, path: str = "") -> Iterator[tuple[str, object]]:
        for key, inner in value.items():
            if isinstance(inner, dict):
                yield from flat(inner, f"{path}{key}.")
            else:
                yield path + key, inner

    records = [
        (line, dict(flat(record))) for line, record, _ in json_records(text, is_window, remarks)
    ]
    if is_aws_requests(text):
        remarks.unread.pop("CancelContact.contactId", None)
        if not records:
            return Sheet("", ",", 0, list(_EDGES)), []
    if {"nextToken", "NextToken", "next"} & remarks.unread.keys():
        remarks.warn("", "This is one page of a longer list. Import the other pages too.")
    return _table_of(records, remarks)


def _table_of(
    records: list[tuple[int, dict[str, object]]], remarks: Remarks
) -> tuple[Sheet, list[Row]]:
    """Turn records into a table whose columns are all of their keys."""
    headers = [*dict.fromkeys(key for _, record in records for key in record)][:MOST_COLUMNS]
    if not headers and remarks.rejected:
        raise remarks.nothing_read("window")
    if not headers:
        raise InputError("The list holds no windows. Each needs a start and an end.")
    rows = [(line, [label(record.get(key)) for key in headers]) for line, record in records]
    return Sheet("", ",", 0, headers), rows


@lru_cache(maxsize=1024)
def _ranks(header: str) -> Ranks:
    """Return the fields that a header may stand for, each with a rank, of which 0 is the best.

    Times in another zone come last, so that a report's UTC is taken where it has both.
    """
    # AWS's own id. Ours comes back among its tags.
    if header == "contactId":
        return {"provider_id": 0}
    if header == "antenna_name":
        return {"antenna_name": 0}
    words, zone = header_words(header), zone_in_header(header)
    asides = _ASIDES | set(header_words(zone))
    keys = "".join(words), "".join(word for word in words if word not in asides)
    return {
        field: min(fitting) + (field in _EDGES and not is_utc(zone))
        for field, spellings in _RANKS.items()
        if (fitting := [spellings[key] for key in keys if key in spellings])
    }


def _date_columns(headers: list[str], chosen: dict[str, str]) -> dict[str, int]:
    """Return the column of each edge's date, where its time of day has another column."""
    dated = [n for n, header in enumerate(headers) if window_times.is_date_header(header)]
    timed = {f for n, header in enumerate(headers) if n not in dated for f in _ranks(header)}
    found: dict[str, int] = {}
    for column in [n for n in dated if headers[n] not in chosen.values()]:
        is_bare = set(header_words(headers[column])) <= _ASIDES | {"day", "doy", "pass", "contact"}
        for edge in ["start"] if is_bare else _ranks(headers[column]).keys() & {*_EDGES}:
            if edge in timed and not (is_bare and edge in found):
                found[edge] = column
    return found


def _stated_kind(row: dict[str, str]) -> str:
    return re.sub(r"[\s-]+", "_", plain(row.get("kind", "")).casefold().rstrip("."))


def _cancellation(header: str, cell: str) -> str:
    """Return the word by which a cell of any column cancels its contact, or an empty text."""
    stated = _stated_kind({"kind": cell[:40]})
    is_flag = stated in _FLAG_SET and re.fullmatch(r"(?i)(is.?)?cancell?ed\??", header)
    is_said = _KINDS.get(stated, "busy") is None or re.match(r"cancell?ed_by_", stated)
    is_former = re.match(r"(?i)former|previous|old", header)
    return (
        "" if is_former or not (is_flag or is_said) else stated if stated in _KINDS else "cancelled"
    )


def _window(
    line: int, row: dict[str, str], kind: WindowKind | None, is_day_first: bool | None
) -> ListedWindow:
    """Read one row as a window. `kind` is used if the row states none."""
    if stated := _stated_kind(row):
        if stated not in _KINDS:
            raise RecordError(f"The kind “{shortened(stated, 30)}” is not offered, busy or booked.")
        kind = _KINDS[stated]
    if kind is None:
        raise RecordError("The kind is missing: write offered, busy or booked.")
    start_s, end_s = (window_times.time_s(row[edge], edge, is_day_first) for edge in _EDGES)
    if end_s < start_s and "may_end_next_day" in row:
        end_s += 86_400
    # Rounded towards caution: a busy window grows, and any other shrinks.
    down, up = (math.floor, math.ceil) if kind == "busy" else (math.ceil, math.floor)
    if up(end_s) <= down(start_s):
        raise RecordError(
            f"The end ({readable(end_s)}) must come after the start ({readable(start_s)})."
        )
    satellite = re.sub(r"^(\d+)[.,]00?$", r"\1", row.get("satellite", ""))
    if re.fullmatch(r"\d{1,3}([\s,.'’]\d{3})+([.,]00?)?", satellite):
        satellite = re.sub(r"[.,]00?$|\D", "", satellite)
    antenna = _antenna(plain(row.get("antenna", "")))
    where = row.get("gateway", ""), antenna, satellite
    status = _STATUSES.get(stated, "planned")
    window = ListedWindow(line, kind, *where, down(start_s), up(end_s), status)
    ids: dict[str, Any] = {name: row.get(name, "") for name in _ID_FIELDS}
    return replace(window, **ids, event_sequence=_sequence(row))


def _sequence(row: dict[str, str]) -> int:
    return int(text[:9]) if (text := row.get("event_sequence", "")).isdecimal() else 0


def _refuse_local_time(time: str, zone: str) -> None:
    """Reject a time whose zone is marked as other than UTC, unless it has its own offset."""
    if not (is_utc(zone) or has_own_zone(time)):
        raise RecordError(
            f"Its times are marked “{shortened(zone, 30)}”: a local time or another scale, with no "
            "offset of its own. Write them in UTC, or like 2026-07-24 16:00+02:00."
        )


def _antenna(cell: str) -> int | None:
    """Read an antenna's number from a cell, or return None if it means all of them."""
    if cell.casefold() in ("", "all", "any", "*", "-", "n/a"):
        return None
    match = re.fullmatch(r"(?:[^\W\d_]+[\s#_-]*|#)?(\d{1,3})(?:[.,]0+)?(?:[eE]\+?0+)?", cell)
    if not match or not int(match[1]):
        raise RecordError(f"The antenna “{shortened(cell, 30)}” is not a number from 1 up.")
    return int(match[1])
