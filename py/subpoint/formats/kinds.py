"""What a text is, told from its content, and where it belongs."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from subpoint.core.errors import InputError, LimitError, MissingInputError
from subpoint.formats.bookings.aws_requests import is_aws_requests
from subpoint.formats.bookings.calendar import is_calendar
from subpoint.formats.bookings.ccsds_schedule import is_simple_schedule
from subpoint.formats.bookings.stk_report import is_access_report
from subpoint.formats.elements.omm import encoding_of
from subpoint.formats.elements.tle import has_tle
from subpoint.formats.nested import is_json
from subpoint.formats.orbits.signatures import orbit_format
from subpoint.formats.shallow_json import json_depths
from subpoint.formats.sites import gateway_headers
from subpoint.formats.sites.demand import is_demand_table
from subpoint.formats.sites.hardware import hardware_sheet
from subpoint.formats.sites.horizon import is_horizon
from subpoint.formats.sites.kml import is_kml
from subpoint.formats.sites.qth import is_qth
from subpoint.formats.sites.satnogs import is_satnogs
from subpoint.formats.sites.spacecraft import spacecraft_sheet
from subpoint.formats.sites.target_headers import are_of_targets
from subpoint.formats.strays import known_stray, stray
from subpoint.formats.tables.delimited import Ranks, fields_named, find_sheet, header_words
from subpoint.formats.text import is_html, opening, tidied

Kind = Literal[
    "elements",
    "ephemeris",
    "gateways",
    "horizon",
    "region",
    "windows",
    "terms",
    "hardware",
    "conjunction",
    "demand",
    "targets",
    "subpoint",
    "unknown",
]

BELONGS: dict[Kind, str] = {
    "elements": "a file of orbits. Element sets go to Import elements",
    "ephemeris": "an ephemeris or a state vector (CCSDS OEM or OPM, SP3, or an STK ephemeris). "
    "It goes to Import an ephemeris",
    "gateways": "a list of sites. It goes to Import gateways",
    "horizon": "a horizon mask of azimuths and elevations. It goes to Import a horizon, "
    "with the gateway that it belongs to",
    "region": "a region of polygons. Give it to coverage or revisit as their region",
    "windows": "a list or a calendar of antenna windows. It goes to Import antenna windows",
    "terms": "a table of prices and other terms. It goes to Import providers' terms",
    "hardware": "a list of radios, antennas, payloads or power. It goes to Import hardware",
    "targets": "a list of imaging targets. It goes to Import targets",
    "conjunction": "a conjunction data message (CDM). It goes to Assess a conjunction message",
    "demand": "a table of places and their demand. Give it to Service to users as its demand",
    "subpoint": "one of Subpoint's own files. Drop it on the page to open it",
}
_OUR_FORMAT = re.compile(r'"format"\s*:\s*"subpoint\.')
CDM_START = re.compile(r"(?im)^[^\S\n]*CCSDS_CDM_VERS(?=\s*=)|<(?:\w+:)?cdm[\s>]")
_POINT = re.compile(r'"type"\s*:\s*"(Multi)?Point"|<(\w+:)?(Point|wpt)\b', re.IGNORECASE)
_POLYGON = re.compile(r'"type"\s*:\s*"(Multi)?Polygon"|<(\w+:)?Polygon\b', re.IGNORECASE)
_JSON_KEY = re.compile(r'"([^"\n]{1,60})"\s*:')
_KML_KEY = re.compile(r'Data name="([^"\n]{1,60})"')
GATEWAY_WORDS = re.compile(r"gateway|station|teleport|antenna|(?<![a-z])gs(?![a-z])", re.IGNORECASE)
_EDGE_WORDS = {
    "start": {"start", "starts", "begin", "from", "aos", "starttime"},
    "end": {"end", "ends", "stop", "to", "until", "finish", "los", "endtime", "stoptime"},
}


def kind_of(text: str) -> Kind:
    """Tell from its content what kind of file a text is."""
    head = opening(tidied(text[:100_000]))
    if is_html(head):
        return "subpoint" if 'id="subpoint-report"' in text else "unknown"
    if is_json(head) and _is_ours(text):
        return "subpoint"
    if CDM_START.search(head):
        return "conjunction"
    if orbit_format(head):
        return "ephemeris"
    if is_satnogs(head):
        return "hardware"
    if encoding_of(head):
        return "elements"
    if is_calendar(head) or is_simple_schedule(head) or is_aws_requests(head):
        return "windows"
    if known_stray(head):
        return "unknown"
    if is_json(head) or is_kml(head):
        kind = _kind_of_records(text, head)
        return "targets" if kind == "gateways" and are_of_targets(_keys(head)) else kind
    if is_access_report(head):
        return "windows"
    if is_qth(head):
        return "gateways"
    sheet = find_sheet(head, _ranks)
    fields = fields_named(sheet, _ranks)
    # A skyline may give the place of each of its points, but no names.
    if not fields >= {"name", "lat_deg"} and is_horizon(head):
        return "horizon"
    kind = "elements" if has_tle(head) else _kind_with(fields)
    if kind == "gateways" and sheet and are_of_targets(sheet.headers):
        return "targets"
    names_places = kind == "gateways" or (kind == "unknown" and "name" in fields)
    if names_places and sheet and is_demand_table(sheet.headers):
        return "demand"
    if kind == "unknown" and (hardware_sheet(head) or spacecraft_sheet(head)):
        return "hardware"
    has_terms = fields & {"name", "provider"} and fields & set(gateway_headers.TERMS)
    return "terms" if kind == "unknown" and has_terms else kind


def refuse_other_kinds(text: str, *wanted: Kind, or_unknown: bool = False) -> None:
    """Refuse a text that is of another kind than the reader wants, and say where it belongs."""
    kind = kind_of(text)
    if kind not in (*wanted, "unknown"):
        raise InputError(f"This is {BELONGS[kind]}.")
    if kind == "unknown" and (what := stray(text) if or_unknown else known_stray(text)):
        raise InputError(what)


@contextmanager
def blaming_other_kinds(text: str, *wanted: Kind, or_unknown: bool = False) -> Iterator[None]:
    """Where reading fails on a text of another kind, say that in place of the reader's error."""
    try:
        yield
    except (LimitError, MissingInputError):
        raise
    except InputError:
        refuse_other_kinds(text, *wanted, or_unknown=or_unknown)
        raise


def may_be_targets(text: str) -> bool:
    """Tell whether a list of sites has only names and positions, as one of targets may."""
    head = opening(tidied(text[:100_000]))
    sheet = None if is_json(head) or is_kml(head) else find_sheet(head, _ranks)
    headers = sheet.headers if sheet else _keys(head)
    fields = {field for header in headers for field in gateway_headers.ranks(header)}
    is_said = any(GATEWAY_WORDS.search(header) for header in headers)
    return fields <= {"name", "lat_deg", "lon_deg"} and not (is_said or is_qth(head))


def _keys(head: str) -> list[str]:
    """List the keys of a JSON text, or the names of the data of a KML one."""
    return sorted({*_JSON_KEY.findall(head), *_KML_KEY.findall(head)})


def _kind_of_records(text: str, head: str) -> Kind:
    """Tell whether a JSON or KML text holds sites, a region or antenna windows."""
    if _POINT.search(text):
        return "gateways"
    if _POLYGON.search(text):
        return "region"
    if is_kml(head) or re.search(r'"Feature(Collection)?"|"features"|"coordinates"', head):
        return "gateways"
    if '"contactList"' in head:
        return "windows"
    return _kind_with({field for key in _keys(head) for field in _ranks(key)})


def _kind_with(fields: set[str]) -> Kind:
    """Tell whether a table with these fields holds sites or antenna windows."""
    if fields >= {"lat_deg", "lon_deg"}:
        return "gateways"
    if fields >= {"start", "end"}:
        return "windows"
    return "gateways" if fields & {"lat_deg", "lon_deg"} else "unknown"


def _is_ours(text: str) -> bool:
    """Tell whether a JSON text names one of Subpoint's formats at its top level."""
    for _, match in zip(range(20), _OUR_FORMAT.finditer(text), strict=False):
        if json_depths(text[: match.start()])[-1:].tolist() == [1]:
            return True
    return False


def _ranks(header: str) -> Ranks:
    """Rank the fields of a list of windows or of gateways that a header may stand for."""
    words = header_words(header)
    edges = {edge: 0 for edge, known in _EDGE_WORDS.items() if not known.isdisjoint(words)}
    return edges or gateway_headers.ranks(header)
