"""CCSDS orbit messages (502.0), in KVN or XML, as one run of keys and values."""

import re
from collections.abc import AsyncIterator, Mapping
from xml.parsers import expat

from subpoint.core.errors import InputError
from subpoint.core.progress import Progress
from subpoint.core.quantities import read_quantity
from subpoint.formats.nested import entities_refused
from subpoint.formats.orbits.rows import (
    at_line,
    blocks_of,
    ccsds_reading_s,
    lines_of,
    refuse_other_centres,
)
from subpoint.formats.remarks import Remarks
from subpoint.formats.text import label
from subpoint.motion.named_frames import NamedFrame
from subpoint.motion.time_scales import unix_s
from subpoint.scene.orbit_identity import stated_id

KeyValue = tuple[int, str, str]
"""With its line. An ephemeris's row has no key."""

STATE_KEYS = ("X", "Y", "Z", "X_DOT", "Y_DOT", "Z_DOT")
_ROW_KEYS = ("EPOCH", *STATE_KEYS)
_ROW_UNITS = dict(zip(STATE_KEYS, ["km"] * 3 + ["km/s"] * 3, strict=True))
_MARKS = {"METADATA": "META", "COVARIANCEMATRIX": "COVARIANCE"}


def key_values(text: str, progress: Progress) -> AsyncIterator[list[KeyValue]]:
    """A block at a time, without comments."""
    return (
        _from_xml(text, progress) if text[:9999].lstrip()[:1] == "<" else _from_kvn(text, progress)
    )


async def _from_kvn(text: str, progress: Progress) -> AsyncIterator[list[KeyValue]]:
    async for lines in lines_of(text, progress):
        found = []
        for at, line in lines:
            if not line[0].isalpha():
                found.append((at, "", line))
            elif line[:7].upper() != "COMMENT":
                key, _, value = line.partition("=")
                found.append((at, key.strip().upper(), value.strip()))
        yield found


async def _from_xml(text: str, progress: Progress) -> AsyncIterator[list[KeyValue]]:
    parser, body = expat.ParserCreate(), text.lstrip()
    parser.buffer_text = True
    skipped = text.count("\n", 0, len(text) - len(body))
    found: list[KeyValue] = []
    pieces: list[str] = []
    row: dict[str, str] | None = None
    unit, is_ephemeris = "", False

    def add(key: str, value: str = "") -> None:
        found.append((parser.CurrentLineNumber + skipped, key, value))

    def start(name: str, attributes: dict[str, str]) -> None:
        nonlocal row, unit, is_ephemeris
        key, unit = name.rpartition(":")[2].upper(), attributes.get("units", "")
        pieces.clear()
        if key == "STATEVECTOR" and is_ephemeris:
            row = {}
        elif key in _MARKS:
            add(f"{_MARKS[key]}_START")
        elif key in ("OEM", "OPM"):
            is_ephemeris = key == "OEM"
            add(f"CCSDS_{key}_VERS")

    def end(name: str) -> None:
        nonlocal row
        key, value = name.rpartition(":")[2].upper(), "".join(pieces).strip()
        pieces.clear()
        if row is not None and key == "STATEVECTOR":
            add("", " ".join([row.get(each, "") for each in _ROW_KEYS]))
            row = None
        elif row is not None:
            if unit and key in _ROW_UNITS and unit != _ROW_UNITS[key]:
                try:
                    value = repr(read_quantity(value, _ROW_UNITS[key], key, unit=unit))
                except InputError as error:
                    raise at_line(parser.CurrentLineNumber + skipped, error) from None
            row[key] = value
        elif key in _MARKS:
            add(f"{_MARKS[key]}_STOP")
        elif value and key != "COMMENT":
            add(key, f"{value} [{unit}]" if unit else value)

    def refuse_entity(*_declaration: object) -> None:
        raise entities_refused()

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler, parser.EntityDeclHandler = pieces.append, refuse_entity
    try:
        async for block in blocks_of(body, progress):
            parser.Parse(block.encode(errors="replace").decode(), False)
            yield found
            found = []
        parser.Parse("", True)
    except expat.ExpatError as error:
        cause = f"The XML is broken or cut off here ({expat.ErrorString(error.code)})."
        raise at_line(error.lineno + skipped, cause) from None
    yield found


def required(fields: Mapping[str, str], key: str) -> str:
    if not fields.get(key):
        raise InputError(f"{key} is missing.")
    return fields[key]


def frame_of(fields: Mapping[str, str], remarks: Remarks) -> NamedFrame:
    refuse_other_centres(required(fields, "CENTER_NAME"))
    name, held = required(fields, "REF_FRAME"), fields.get("REF_FRAME_EPOCH")
    held_s = unix_s(required(fields, "TIME_SYSTEM"), ccsds_reading_s(held)) if held else None
    frame = NamedFrame.called(name, held_s)
    if frame.epoch_s is not None:
        remarks.warn(
            "frames with an epoch", f"{name} is taken as it stood at its REF_FRAME_EPOCH, {held}."
        )
    return frame


def name_and_designator(fields: Mapping[str, str]) -> tuple[str, str]:
    """Return the object's name and its id, which is an international designator if it can be."""
    given = label(fields.get("OBJECT_ID"))
    launch = re.fullmatch(r"(\d{4})-?(\d{3})-?([A-Z]{1,3})", given.upper())
    name = label(fields.get("OBJECT_NAME")) or given or "Unnamed"
    return name, stated_id(f"{launch[1]}-{launch[2]}{launch[3]}" if launch else given)
