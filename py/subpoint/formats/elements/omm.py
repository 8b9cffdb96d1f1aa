"""Orbit mean-elements messages (CCSDS 502.0), as JSON, CSV, XML or KVN."""

import re
from collections.abc import Iterator
from functools import lru_cache

from subpoint.core.errors import InputError
from subpoint.core.quantities import read_quantity
from subpoint.core.times import parse_time
from subpoint.core.wording import listed, shortened
from subpoint.formats.ccsds import ccsds_reading_us, key_values
from subpoint.formats.elements.record import ElementRecord, catalogue_number, checked, day_start_us
from subpoint.formats.elements.tle import read_set
from subpoint.formats.nested import (
    BrokenXmlError,
    Record,
    is_json,
    json_records,
    key_paths,
)
from subpoint.formats.remarks import RecordError, Remarks
from subpoint.formats.tables.delimited import Ranks, find_sheet, header_words
from subpoint.formats.tables.writing import plain_text
from subpoint.formats.text import NO_VALUE, label, number, opening, plain

ORBIT_KEYS = (
    "MEAN_MOTION",
    "ECCENTRICITY",
    "INCLINATION",
    "RA_OF_ASC_NODE",
    "ARG_OF_PERICENTER",
    "MEAN_ANOMALY",
    "BSTAR",
)
_UNITS = dict.fromkeys(ORBIT_KEYS[2:6], "°") | {
    "MEAN_MOTION": "rev/days",
    "MEAN_MOTION_DOT": "rev/days²",
    "MEAN_MOTION_DDOT": "rev/days³",
    "BSTAR": "1/ER",
}
_NEEDED = ("NORAD_CAT_ID", "EPOCH", *ORBIT_KEYS)
_CONVENTIONS = {
    "MEAN_ELEMENT_THEORY": ("SGP4", "SGP/SGP4", "SDP4", "SGP4/SDP4", "TLE"),
    "REF_FRAME": ("TEME", "TEME OF DATE"),
    "TIME_SYSTEM": ("UTC",),
    "CENTER_NAME": ("EARTH",),
}
_OTHER_KEYS = "OBJECT_NAME OBJECT_ID MEAN_MOTION_DOT MEAN_MOTION_DDOT EPHEMERIS_TYPE DECAY_DATE"
_KEYS = {
    key.replace("_", ""): key
    for key in (
        *_NEEDED,
        *_CONVENTIONS,
        *_OTHER_KEYS.split(),
        "TLE_LINE0",
        "TLE_LINE1",
        "TLE_LINE2",
    )
}
_KEYS |= {f"{stem}{n}": f"TLE_LINE{n}" for stem in ("LINE", "TLE") for n in range(3)}
_KEYS["DECAY"] = "DECAY_DATE"
_KEYS |= dict.fromkeys(("NAME", "SATNAME", "SATELLITENAME"), "TLE_LINE0")
# The standard's and Space-Track's own keys, of which none bears on the orbit.
_BOOKKEEPING = re.compile(
    r"CCSDS_OMM_VERS|COMMENT|CREATION_DATE|ORIGINATOR|MESSAGE_ID|CLASSIFICATION(_TYPE)?"
    r"|ELEMENT_SET_NO|REV_AT_EPOCH|SEMI_?MAJOR_AXIS|PERIOD|APOAPSIS|PERIAPSIS|OBJECT_TYPE|RCS_SIZE"
    r"|COUNTRY_CODE|LAUNCH_DATE|SITE|FILE|GP_ID|DATA_SOURCE|RMS"
)

_OTHER_MESSAGE = re.compile(
    r"CCSDS_(OEM|OPM|OCM|CDM|TDM)_VERS|<(?:\w+:)?(oem|opm|ocm|cdm|tdm)[\s>]"
)
_LINE_IN_JSON = re.compile(r'"tle"\s*:\s*[\["][^{}]{0,120}?1 [ \w]{5}[A-Z ] ', re.IGNORECASE)
_KVN_START = re.compile(r"(?im)^[ \t]*(CCSDS_OMM_VERS|MEAN_MOTION|TLE1)[ \t]*=")


def encoding_of(text: str) -> str | None:
    """Return the encoding of a text's orbit messages (json, csv, xml or kvn), or None."""
    head = opening(text)
    if head.startswith("<"):
        return "xml" if re.search(r"<(\w+:)?(ndm|omm|o[epc]m)[\s>]", head, re.IGNORECASE) else None
    if is_json(head):
        keys = {_key(word) for word in re.findall(r'"([\w ]{4,30})"\s*:', head[:8000])}
        has_lines = "TLE_LINE1" in keys or _LINE_IN_JSON.search(head)
        return "json" if has_lines or "MEAN_MOTION" in keys else None
    if _KVN_START.search(head) or _OTHER_MESSAGE.search(head):
        return "kvn"
    sheet = find_sheet(head, _ranks)
    keys = set(map(_key, sheet.headers)) if sheet else set()
    return "csv" if len(keys & set(ORBIT_KEYS)) > 2 or "TLE_LINE1" in keys else None


def omm_records(
    text: str, encoding: str, remarks: Remarks
) -> Iterator[tuple[int, ElementRecord | None]]:
    """Yield each element set with its line, and None in place of a set that is rejected."""
    head = opening(text)
    if (other := _OTHER_MESSAGE.search(head)) and "CCSDS_OMM_VERS" not in head:
        raise InputError(
            f"This is a CCSDS {(other[1] or other[2]).upper()}, which holds no SGP4 mean elements. "
            "An OEM or an OPM goes to Import an ephemeris, and a CDM to Assess a "
            "conjunction message. Otherwise ask for an OMM or a TLE."
        )
    read = {"json": _json_messages, "xml": _ccsds_messages, "kvn": _ccsds_messages}
    seen: set[str] = set()
    for line, message in read.get(encoding, _csv_messages)(text, remarks):
        for key in [] if seen.issuperset(message) else message:
            remarks.leave_unread([] if _key(key) else key_paths(message[key], key))
            seen.add(key)
        fields = {_key(key): value for key, value in message.items() if value not in (None, "")}
        try:
            yield line, _with_decay(_record(fields, line, remarks), fields)
        except InputError as error:
            remarks.reject(line, error)
            yield line, None


def is_bookkeeping(key: str) -> bool:
    return bool(_BOOKKEEPING.fullmatch(key.rpartition(".")[2].upper()))


@lru_cache(maxsize=1024)
def _key(header: str) -> str:
    """Return the OMM key that a header or a name stands for, if any."""
    return _KEYS.get("".join(header_words(header)).upper(), "")


def _ranks(header: str) -> Ranks:
    return {key: 0} if (key := _key(header[:60])) else {}


def _is_message(value: Record) -> bool:
    """Return whether a JSON object is one element set, by its OMM keys or its TLE lines."""
    keys = ("EPOCH", "MEAN_MOTION", "NORAD_CAT_ID", "TLE_LINE1")
    if isinstance(tle := value.get("tle"), list):
        return all(isinstance(line, str) for line in tle)
    return bool(tle) or any(_key(key) in keys for key in value)


def _json_messages(text: str, remarks: Remarks) -> Iterator[tuple[int, Record]]:
    """Yield each message of a JSON text, and unpack any TLE that it holds under `tle`."""
    for line, message, _ in json_records(text, _is_message, remarks):
        tle = message.get("tle")
        lines = tle.strip().splitlines() if isinstance(tle, str) else tle
        if isinstance(lines, list) and len(lines) in (2, 3):
            lines = {f"TLE_LINE{n}": line for n, line in enumerate(lines, 3 - len(lines))}
        if isinstance(lines, dict):
            message = {key: value for key, value in message.items() if key != "tle"} | lines
        yield line, message


def _csv_messages(text: str, remarks: Remarks) -> Iterator[tuple[int, Record]]:
    """Yield each row's line number and OMM fields, rejecting a last row that is cut off."""
    sheet = find_sheet(text, _ranks)
    if sheet is None:
        return
    columns = {_key(header): index for index, header in enumerate(sheet.headers) if _key(header)}
    remarks.leave_unread(sheet.others(columns.values()))
    for line, cells in sheet.rows(remarks):
        message = {key: plain_text(cells[index]) for key, index in columns.items()}
        # A download that stops within BSTAR leaves a number without its exponent.
        if "BSTAR" in columns and cells[columns["BSTAR"]]:
            rest = cells[columns["BSTAR"] + 1 :]
            if rest and not any(rest) and text.endswith(cells[columns["BSTAR"]]):
                remarks.reject(line, "The file ends in the middle of a set.")
                continue
        yield line, message


def _ccsds_messages(text: str, remarks: Remarks) -> Iterator[tuple[int, Record]]:
    """Yield each set of KVN or XML. In KVN, a key that comes again begins the next set."""
    message: Record = {}
    key, first_line, is_xml = "", 1, opening(text).startswith("<")
    try:
        for line, key, value in key_values(text):
            if key == "SEGMENT_START":
                remarks.leave_unread(message)
                message, first_line = {}, line
            elif key == "SEGMENT_STOP":
                yield first_line, message
                message = {}
            elif key == "COMMENT":
                remarks.leave_unread([key])
            elif key.startswith("USER_DEFINED_"):
                message.setdefault(key.removeprefix("USER_DEFINED_"), value)
            elif key and value:
                if message and not is_xml and (key in message or key == "CCSDS_OMM_VERS"):
                    yield first_line, message
                    message = {}
                first_line = first_line if message or is_xml else line
                message[key] = value
    except BrokenXmlError as error:
        remarks.reject(error.line, f"{error.reason} The rest was not read.")
    if not is_xml and key == "BSTAR" and not text.endswith("\n"):
        remarks.reject(first_line, "The file seems to end in the middle of this set's BSTAR.")
    elif message and not is_xml:
        yield first_line, message


def _record(fields: Record, line: int, remarks: Remarks) -> ElementRecord:
    """Read an OMM's fields as an element set, and refuse one that is not for SGP4."""
    for key, accepted in _CONVENTIONS.items():
        if key in fields and (given := plain(label(fields[key]))).upper() not in accepted:
            raise RecordError(f"{key} is {shortened(given, 30)}, and only {accepted[0]} is read.")
    if str(fields.get("EPHEMERIS_TYPE")) == "4":
        raise RecordError("This set is for SGP4-XP (ephemeris type 4), which is not SGP4.")
    name = label(fields.get("OBJECT_NAME")) or label(fields.get("TLE_LINE0")).removeprefix("0 ")
    if missing := [key for key in _NEEDED if key not in fields]:
        if "TLE_LINE1" in fields and "TLE_LINE2" in fields:
            first, second = (plain(label(fields[key])) for key in ("TLE_LINE1", "TLE_LINE2"))
            record = read_set(name, first, second, (line, line), remarks)
            stated = label(fields.get("NORAD_CAT_ID", record.row[0])).lstrip("0")
            if stated.isdecimal() and stated != str(record.row[0]):
                warning = f"Line {line}: object {stated} has the number {record.row[0]} in its TLE."
                remarks.warn("objects have two numbers", f"{warning} The TLE's was taken.")
            return record
        raise RecordError(f"This set lacks {listed(missing)}.")
    motion, e, tilt, node, perigee, anomaly, bstar = (_amount(fields, key) for key in ORBIT_KEYS)
    row = (
        catalogue_number(plain(str(fields["NORAD_CAT_ID"]))),
        _epoch_us(plain(str(fields["EPOCH"])).strip()),
        *(motion, e, tilt, node, perigee, anomaly, bstar + 0.0),
        _amount(fields, "MEAN_MOTION_DOT") + 0.0,
        _amount(fields, "MEAN_MOTION_DDOT") + 0.0,
    )
    designator = label(fields.get("OBJECT_ID"))
    return checked(ElementRecord(row, name, "" if designator == "UNKNOWN" else designator))


def _amount(fields: Record, key: str) -> float:
    """Return a value in the standard's unit, from any that follows it in brackets."""
    value = fields.get(key, 0)
    if isinstance(value, str) and "[" in value:
        value, _, unit = value.partition("[")
        if (unit := unit.strip("] ")).lower() not in ("", "n/a", _UNITS.get(key, "").lower()):
            return read_quantity(repr(number(value, key)), _UNITS.get(key, ""), key, unit=unit)
    return number(value, key)


def _with_decay(record: ElementRecord, fields: Record) -> ElementRecord:
    """Add the set's decay time: the start of its DECAY_DATE, or its epoch if that is later."""
    if (text := label(fields.get("DECAY_DATE"))).lower() in NO_VALUE:
        return record
    try:
        decay_s = parse_time(text).timestamp()
    except InputError as error:
        raise RecordError(f"DECAY_DATE: {error}") from None
    return record._replace(decay_s=max(decay_s, record.row[1] / 1e6))


def _epoch_us(text: str) -> int:
    """Return an EPOCH in Unix microseconds, rejecting one that is unreadable or before 1957."""
    try:
        epoch_us = ccsds_reading_us(text)
    except InputError as error:
        raise RecordError(
            f"EPOCH: {error} If a spreadsheet rewrote it, import the original file."
        ) from None
    if epoch_us < day_start_us(1957, 1):
        raise RecordError(f"The epoch {shortened(text, 40)} lies before the first satellite.")
    return epoch_us
