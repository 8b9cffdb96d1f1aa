"""Sites that come as records and not as rows: GeoJSON features, and objects of any depth."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from subpoint.core.errors import InputError
from subpoint.core.wording import shortened
from subpoint.formats.nested import Record, json_records, key_paths
from subpoint.formats.remarks import RecordError, Remarks
from subpoint.formats.sites.coordinates import is_wgs84
from subpoint.formats.sites.gateway_headers import FIELDS, ranks
from subpoint.formats.tables.delimited import Ranks, header_words

Entry = tuple[int, dict[str, str], dict[str, str]]
"""An entry is a line number, the text of each field, and the header of each field."""

_CRS = re.compile(r'"crs"\s*:\s*\{[^}]{0,200}?"name"\s*:\s*"([^"]{0,200})"')
_PLACE_KEYS = re.compile(
    r"(geo|gps|site|geodetic)? ?(location|loc|position|pos|coordinates?|coords?|place|point)"
    r"|geo|gps|geodetic|wgs84|lla|llh|qth"
)
# Keys that only group others. Under any other, such as `owner`, a `name` is not the site's.
_GROUP_KEYS = re.compile(
    r"properties|attributes|config(uration)?|settings|constraints|limits|info|details|terms|site"
    r"|station|mask|horizon"
)
_ANTENNA_KEYS = re.compile(r"antenna[se]?|dishes")
_NESTED_RANK = 10


class _Leaf(NamedTuple):
    path: str
    value: Any
    fits: Ranks


def json_sites(text: str, remarks: Remarks) -> Iterator[tuple[int, Record, str]]:
    """Yield the line, the record and the key of each site in a JSON text, which must be WGS 84."""
    if (crs := _CRS.search(text)) and not is_wgs84(crs[1]):
        raise InputError(
            f"The coordinates are in {shortened(crs[1])}. Export them in WGS 84 (EPSG:4326)."
        )
    yield from json_records(text, is_site, remarks)
    # These belong to GeoJSON itself.
    for key in [key for key in remarks.unread if key.split(".")[0] in ("type", "crs", "bbox")]:
        del remarks.unread[key]


def entries_of(records: Iterable[tuple[int, Record, str]], remarks: Remarks) -> Iterator[Entry]:
    """Yield the line, the cells and the headers of each record that describes a site."""
    for line, record, key in records:
        with remarks.rejecting(line):
            cells, headers = _fields(record, remarks)
            if key and not _is(_PLACE_KEYS, key) and not _is(_GROUP_KEYS, key):
                cells.setdefault("name", key)
            yield line, {"lat_deg": "", "lon_deg": ""} | cells, headers


def is_site(value: Record) -> bool:
    """Return whether an object is a GeoJSON feature, or has a latitude itself or in one place."""
    if value.get("type") == "FeatureCollection":
        return False
    if "geometry" in value or _has_latitude(value):
        return True
    if any(_is(_PLACE_KEYS, key) and _is_position(inner) for key, inner in value.items()):
        return True
    inner = [part for part in value.values() if isinstance(part, dict) and is_site(part)]
    return len(inner) == 1 and _has_name(value) and not _has_name(inner[0])


def _is(keys: re.Pattern[str], key: str) -> bool:
    """Tell whether the words of a key match a pattern."""
    return bool(keys.fullmatch(" ".join(header_words(key))))


def _is_position(value: object) -> bool:
    """Tell whether a value is a list of coordinates, or an object that holds a site."""
    if isinstance(value, list):
        return bool(value) and not isinstance(value[0], dict)
    return isinstance(value, dict) and is_site(value)


def _has_name(value: Record) -> bool:
    return any("name" in ranks(k) and isinstance(v, str | int) for k, v in value.items())


def _fields(record: Record, remarks: Remarks) -> tuple[dict[str, str], dict[str, str]]:
    """Return a record's cells by field, and the key that each was read from."""
    point, rest = point_of(record)
    leaves = list(_leaves(rest, (), remarks))
    cells, headers, used = {}, {}, set()
    for field in FIELDS:
        fitting = [leaf for leaf in leaves if field in leaf.fits and leaf.value not in (None, "")]
        # In GeoJSON a bare elevation is a height, by long custom.
        fitting = [leaf for leaf in fitting if field != "mask_deg" or "height_m" not in leaf.fits]
        # Many tools write a third coordinate of 0 whatever the height is.
        if field in point and (field != "height_m" or point[field] not in (0, "0", None)):
            cells[field] = _text(point[field])
            used |= {leaf.path for leaf in fitting if _text(leaf.value) == cells[field]}
        elif fitting:
            best = min(fitting, key=lambda leaf: leaf.fits[field])
            cells[field], headers[field] = _text(best.value), best.path
            used.add(best.path)
            if sum(leaf.fits[field] == best.fits[field] for leaf in fitting) > 1:
                warning = f"Several keys could be {field}; “{shortened(best.path)}” was taken."
                remarks.warn("sites have such keys", warning)
    for leaf in leaves:
        if leaf.path not in used and not (leaf.fits and leaf.value in (None, "")):
            remarks.leave_unread(key_paths(leaf.value, leaf.path))
    return cells, headers


def point_of(record: Record) -> tuple[Record, Record]:
    """Return the coordinates that a GeoJSON geometry gives, and the rest of the record."""
    if "coordinates" in record and isinstance(record.get("type"), str):
        geometry, taken = record, {"type", "coordinates"}
    else:
        keys = (k for k, v in record.items() if isinstance(v, dict) and "coordinates" in v)
        key = "geometry" if record.get("type") == "Feature" else next(keys, "")
        geometry, taken = record.get(key) or {}, {key, "type", "bbox"}
        if not key or (key != "geometry" and "type" not in geometry):
            return {}, record
    kind = geometry.get("type") if isinstance(geometry, dict) else None
    point = geometry.get("coordinates") if kind else None
    if kind == "MultiPoint" and isinstance(point, list) and len(point) == 1:
        kind, point = "Point", point[0]
    if str(kind).lower() != "point":
        raise RecordError(f"Its geometry is {shortened(str(kind or 'missing'))}, not a Point.")
    if not isinstance(point, list) or len(point) < 2:
        raise RecordError("Its coordinates are not a longitude and a latitude.")
    rest = {key: value for key, value in record.items() if key not in taken}
    properties = rest.pop("properties", None)
    rest |= properties if isinstance(properties, dict) else {}
    return dict(zip(("lon_deg", "lat_deg", "height_m"), point, strict=False)), rest


def _leaves(record: Record, parents: tuple[str, ...], remarks: Remarks) -> Iterator[_Leaf]:
    """Yield each value within a nested record, with its path and the fields that it may fill."""
    for key, value in _with_units(record).items():
        path = ".".join((*parents, key))
        if isinstance(value, dict) and set(value) in ({"value", "unit"}, {"value", "units"}):
            value = f"{value['value']} {value.get('unit') or value.get('units')}"
        if isinstance(value, dict) and value and not _is_profile(value):
            yield from _leaves(value, (*parents, key), remarks)
        elif _is(_ANTENNA_KEYS, key) and isinstance(value, list) and value:
            yield from _antennas(path, value, remarks)
        elif _is(_PLACE_KEYS, key) and isinstance(value, list) and not _has_latitude(record):
            raise RecordError(
                f"“{shortened(path)}” does not say whether the latitude or the longitude comes "
                "first. Give lat and lon, or a GeoJSON Point."
            )
        else:
            is_place = bool(parents) and _has_latitude(record) and not _has_name(record)
            yield _Leaf(path, value, _fits(parents, key, value, is_place))


def _with_units(record: Record) -> Record:
    """Join a key such as `height_unit` to the value that it describes."""
    joined = dict(record)
    for key, unit in record.items():
        owner = re.sub(r"(?i)[ _.-]?(units?|uom)$", "", key)
        if (
            owner != key
            and isinstance(unit, str)
            and isinstance(record.get(owner), str | int | float)
        ):
            joined[owner] = f"{record[owner]} {joined.pop(key)}".strip()
    return joined


def _has_latitude(record: Record) -> bool:
    return any("lat_deg" in ranks(key) for key in record)


def _is_profile(value: Record) -> bool:
    """Return whether an object is a horizon, with azimuths as its keys."""
    return all(re.fullmatch(r"[\d.]+", key) for key in value)


def _fits(parents: tuple[str, ...], key: str, value: object, is_place: bool) -> Ranks:
    """Rank the fields that a nested key may stand for."""
    whole = [*parents] if parents and key.lower() in ("name", "value") else [*parents, key]
    found = dict(ranks(" ".join(whole)))
    is_grouped = all(_is(_PLACE_KEYS, parent) or _is(_GROUP_KEYS, parent) for parent in parents)
    if parents and not found and (is_grouped or is_place):
        found = {
            field: rank + _NESTED_RANK + (not is_grouped) for field, rank in ranks(key).items()
        }
    if any(parent.lower() in ("mask", "horizon") for parent in parents):
        found.pop("height_m", None)
    if isinstance(value, list | dict):
        return {f: rank for f, rank in found.items() if f in ("bands", "horizon", "mask_deg")}
    return found


def _antennas(path: str, antennas: list[Any], remarks: Remarks) -> Iterator[_Leaf]:
    """Yield the number of antennas and their bands, from a list of antennas.

    SatNOGS's `antenna` lists a station's frequency ranges, and it takes one pass at a time.
    """
    if "antennas" in ranks(path):
        yield _Leaf(path, len(antennas), {"antennas": _NESTED_RANK})
    names: list[str] = []
    for antenna in antennas:
        for key, value in antenna.items() if isinstance(antenna, dict) else [("", antenna)]:
            if "bands" in ranks(key) and isinstance(value, str | list):
                text = value if isinstance(value, str) else ",".join(map(str, value))
                names += filter(None, map(str.strip, text.split(",")))
            else:
                remarks.leave_unread(key_paths(value, f"{path}.{key}".rstrip(".")))
    yield _Leaf(f"{path}.band", ", ".join(dict.fromkeys(names)), {"bands": _NESTED_RANK})


def _text(value: object) -> str:
    return value.strip() if isinstance(value, str) else json.dumps(value)
