"""Records out of JSON and XML, with their lines. A file that is cut off gives those before it."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Any
from xml.parsers import expat

from subpoint.core.errors import InputError, LimitError
from subpoint.core.wording import listed
from subpoint.formats.remarks import Remarks
from subpoint.formats.shallow_json import MOST_DEPTH, is_shallow, json_depths, strict_json
from subpoint.formats.text import opening

Record = dict[str, Any]

_MOST_JSON_FAULTS = 200
_XML_CHUNK = 65_536
_XML_UNIT = re.compile(r"""<([\w:]+)\s+units\s*=\s*["']([^"'<>]*)["']\s*>([^<]*)""")
_MARKS = re.compile(r"[\s,:]+")
_JSON_START = re.compile(
    r"""(?://[^\n]*\n\s*|/\*(?s:.*?)\*/\s*)*+(?:\{\s*["'}/]|\[\s*[\[\]{/]|[\[{]\s*$)"""
)


def is_json(text: str) -> bool:
    return bool(_JSON_START.match(opening(text)))


def json_records(
    text: str, is_record: Callable[[Record], bool], remarks: Remarks
) -> Iterator[tuple[int, Record, str]]:
    """The objects that `is_record` accepts: in a list, in a wrapper, or one to a line.

    Each comes with its line and the key that it stands under. A wrapper's other keys go unread.
    """
    text = strict_json(text)
    if not is_shallow(text):
        raise _too_deep()
    repeated: set[str] = set()

    def as_record(pairs: list[tuple[str, Any]]) -> Record:
        if len(record := dict(pairs)) < len(pairs):
            repeated.update(key for key, n in Counter(key for key, _ in pairs).items() if n > 1)
        return record

    decoder = json.JSONDecoder(strict=False, object_pairs_hook=as_record)
    at, counted_to, line, faults = 0, 0, 1, set[int]()
    while (at := text.find("{", at)) >= 0:
        try:
            value, end = decoder.raw_decode(text, at)
        except RecursionError:
            raise _too_deep() from None
        except json.JSONDecodeError as error:
            if error.pos not in faults:
                faults.add(error.pos)
                cause = error.msg.removesuffix(" at").removesuffix(" starting")
                where = f"column {error.colno:,}: {cause}"
                remarks.reject(error.lineno, f"The JSON is broken or cut off here ({where}).")
            if len(faults) > _MOST_JSON_FAULTS:
                raise remarks.nothing_read("more of this JSON") from None
            at += 1
        except ValueError:
            line += text.count("\n", counted_to, at)
            raise InputError(f"Line {line}: the JSON holds a number too long to read.") from None
        else:
            found: Iterable[tuple[int, Record, str]] = [(at, value, "")]
            if not is_record(value) and (_holds(value, is_record) or [] in value.values()):
                found = _unwrapped(text, at, "", is_record, remarks)
            for start, record, key in found:
                line += text.count("\n", counted_to, start)
                counted_to = start
                yield line, record, key
            at = end
    if repeated:
        keys = listed([f"“{key}”" for key in sorted(repeated)])
        remarks.warn(
            "", f"An object has {keys} more than once, and only the last may have counted."
        )
    if not faults and json_depths(text)[-1:].sum() > 0:
        remarks.warn("", "The JSON does not close, so the file may have been cut off.")


def key_paths(value: Any, path: str) -> Iterator[str]:
    """Those of all that a value holds, such as `antenna.band`."""
    if isinstance(value, dict) and value:
        for key, inner in value.items():
            yield from key_paths(inner, f"{path}.{key}".lstrip("."))
    elif isinstance(value, list) and any(isinstance(each, dict) for each in value):
        for inner in value:
            yield from key_paths(inner, path)
    else:
        yield path


def _holds(value: Any, is_record: Callable[[Record], bool]) -> bool:
    if isinstance(value, dict):
        return is_record(value) or any(_holds(each, is_record) for each in value.values())
    return isinstance(value, list) and any(_holds(each, is_record) for each in value)


def _unwrapped(
    text: str, at: int, path: str, is_record: Callable[[Record], bool], remarks: Remarks
) -> Iterator[tuple[int, Record, str]]:
    """Walks the sound object or list at `at`, since the decoder tells no positions."""
    decoder, is_list = json.JSONDecoder(strict=False), text[at] == "["
    at = _past_marks(text, at + 1)
    while text[at] not in "]}":
        key = ""
        if not is_list:
            key, at = decoder.raw_decode(text, at)
            at = _past_marks(text, at)
        value, end = decoder.raw_decode(text, at)
        inner = f"{path}.{key}".strip(".")
        # Among records, an object that is none is a bad one, and its reader says why.
        if isinstance(value, dict) and (
            is_record(value) or (is_list and not _holds(value, is_record))
        ):
            yield at, value, key
        elif _holds(value, is_record):
            yield from _unwrapped(text, at, inner, is_record, remarks)
        elif value not in ([], None):
            remarks.leave_unread(key_paths(value, inner))
        at = _past_marks(text, end)


def _past_marks(text: str, at: int) -> int:
    marks = _MARKS.match(text, at)
    return marks.end() if marks else at


def with_units_as_text(xml: str) -> str:
    """Move each `units` attribute behind its value, in brackets, as CCSDS's KVN has it."""
    return _XML_UNIT.sub(r"<\1>\3 [\2]", xml)


def xml_records(
    text: str, tag: str, remarks: Remarks
) -> Iterator[tuple[int, list[tuple[str, str]]]]:
    """For each element called `tag`: its attributes and the texts within it, by path, in order.

    An element that is named by an attribute is `Data[mask]`. Texts outside them go unread.
    """
    parser = expat.ParserCreate()
    parser.buffer_text = True
    body = text.lstrip()
    skipped = text.count("\n", 0, len(text) - len(body))
    ready: list[tuple[int, list[tuple[str, str]]]] = []
    leaves: list[tuple[str, str]] = []
    path: list[str] = []
    pieces: list[str] = []
    record_depth = line = 0

    def start(name: str, attributes: dict[str, str]) -> None:
        nonlocal record_depth, line, leaves
        name = name.rpartition(":")[2]
        own = attributes.get("name") or attributes.get("parameter")
        path.append(f"{name}[{own}]" if own else name)
        if len(path) > MOST_DEPTH:
            raise _too_deep()
        if name.lower() == tag.lower():
            record_depth, line = len(path), parser.CurrentLineNumber + skipped
            leaves = [*attributes.items()]
        pieces.clear()

    def end(_name: str) -> None:
        nonlocal record_depth
        if len(path) == record_depth:
            ready.append((line, leaves))
            record_depth = 0
        elif content := "".join(pieces).strip():
            if record_depth:
                leaves.append(("/".join(path[record_depth:]), content))
            else:
                is_style = any(each.startswith("Style") for each in path)
                remarks.leave_unread(["Style" if is_style else ".".join(path[-2:])])
        path.pop()
        pieces.clear()

    def refuse_entity(*_declaration: object) -> None:
        raise entities_refused()

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler, parser.EntityDeclHandler = pieces.append, refuse_entity
    for first in range(0, len(body), _XML_CHUNK):
        chunk = body[first : first + _XML_CHUNK].encode(errors="replace").decode()
        try:
            parser.Parse(chunk, first + _XML_CHUNK >= len(body))
        except expat.ExpatError as error:
            yield from ready
            cause = expat.ErrorString(error.code)
            reason = f"The XML is broken or cut off here ({cause}), so the rest was not read."
            remarks.reject(error.lineno + skipped, reason)
            return
        yield from ready
        ready.clear()


def entities_refused() -> InputError:
    return InputError("This XML declares entities, which are not read. Remove its DOCTYPE.")


def _too_deep() -> LimitError:
    return LimitError(f"The file is nested more than {MOST_DEPTH} deep, which no real one is.")
