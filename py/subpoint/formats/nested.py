"""Records are read out of JSON and XML here, each with its line."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Any
from xml.parsers import expat

from subpoint.core.errors import InputError, LimitError
from subpoint.core.wording import listed
from subpoint.formats.remarks import Remarks
from subpoint.formats.shallow_json import MOST_DEPTH, is_shallow, strict_json
from subpoint.formats.text import opening

Record = dict[str, Any]

_XML_CHUNK = 65_536
_MARKS = re.compile(r"[\s,:]+")
_JSON_START = re.compile(
    r"""(?://[^\n]*\n\s*|/\*(?s:.*?)\*/\s*)*+(?:\{\s*["'}/]|\[\s*[\[\]{/]|[\[{]\s*$)"""
)


def is_json(text: str) -> bool:
    return bool(_JSON_START.match(opening(text)))


def json_records(
    text: str, is_record: Callable[[Record], bool], remarks: Remarks
) -> Iterator[tuple[int, Record, str]]:
    """Yield the objects that `is_record` accepts: in a list, in a wrapper, or one to a line.

    Each comes with its line and the key that it stands under. A wrapper's other keys go unread.
    """
    text, counted_to, line = strict_json(text), 0, 1
    for at in _sound_values(text, remarks):
        value = json.JSONDecoder(strict=False).raw_decode(text, at)[0] if text[at] == "{" else None
        found: Iterable[tuple[int, Record, str]] = _unwrapped(text, at, "", is_record, remarks)
        if value is not None and (
            is_record(value) or not (_holds(value, is_record) or [] in value.values())
        ):
            found = [(at, value, "")]
        for start, record, key in found:
            line += text.count("\n", counted_to, start)
            counted_to = start
            yield line, record, key


def _sound_values(text: str, remarks: Remarks) -> list[int]:
    """Return where each outermost object or list starts, or refuse the text if it is broken."""
    if not is_shallow(text):
        raise _too_deep()
    repeated: set[str] = set()

    def note_repeats(pairs: list[tuple[str, Any]]) -> None:
        if len(dict(pairs)) < len(pairs):
            repeated.update(key for key, n in Counter(key for key, _ in pairs).items() if n > 1)

    decoder = json.JSONDecoder(strict=False, object_pairs_hook=note_repeats)
    starts, at = [], 0
    try:
        while (at := _past_marks(text, at)) < len(text):
            starts += [at] if text[at] in "[{" else []
            at = decoder.raw_decode(text, at)[1]
    except json.JSONDecodeError as error:
        cause = error.msg.removesuffix(" at").removesuffix(" starting")
        raise InputError(
            f"Line {error.lineno}: the JSON is broken or cut off here (column {error.colno:,}: "
            f"{cause}). Mend it, or get a whole copy."
        ) from None
    except ValueError:
        raise InputError("The JSON holds a number too long to read.") from None
    if repeated:
        keys = listed([f"“{key}”" for key in sorted(repeated)])
        remarks.warn("", f"An object has {keys} more than once, and only the last has counted.")
    return starts


def key_paths(value: Any, path: str) -> Iterator[str]:
    """Yield the dotted path of every key within a value, such as `antenna.band`."""
    if isinstance(value, dict) and value:
        for key, inner in value.items():
            yield from key_paths(inner, f"{path}.{key}".lstrip("."))
    elif isinstance(value, list) and any(isinstance(inner, dict) for inner in value):
        for inner in value:
            yield from key_paths(inner, path)
    else:
        yield path


def _holds(value: Any, is_record: Callable[[Record], bool]) -> bool:
    """Tell whether a JSON value is a record, or has one anywhere within it."""
    if isinstance(value, dict):
        return is_record(value) or any(_holds(inner, is_record) for inner in value.values())
    return isinstance(value, list) and any(_holds(inner, is_record) for inner in value)


def _unwrapped(
    text: str, at: int, path: str, is_record: Callable[[Record], bool], remarks: Remarks
) -> Iterator[tuple[int, Record, str]]:
    """Yield the records within the valid JSON object or list at `at`, each with its position."""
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


class BrokenXmlError(InputError):
    def __init__(self, line: int, cause: str) -> None:
        self.line, self.reason = line, f"The XML is broken or cut off here ({cause})."
        super().__init__(f"Line {line}: {self.reason}")


class XmlReader:
    """This reader streams XML through expat, and refuses entities and deep nesting."""

    def __init__(self, text: str) -> None:
        self._parser, self._body = expat.ParserCreate(), text.lstrip()
        self._skipped_lines = text.count("\n", 0, len(text) - len(self._body))

    @property
    def line(self) -> int:
        return self._parser.CurrentLineNumber + self._skipped_lines

    def read(
        self, on_start: Callable[[str, dict[str, str]], None], on_end: Callable[[str, str], None]
    ) -> Iterator[float]:
        """Report each element's name with its attributes, and at its end with its text.

        After each block, and before a fault is raised, yield the share that has been read.
        """
        parser, body, pieces, depth = self._parser, self._body, list[str](), 0

        def start(name: str, attributes: dict[str, str]) -> None:
            nonlocal depth
            if (depth := depth + 1) > MOST_DEPTH:
                raise _too_deep()
            pieces.clear()
            on_start(name.rpartition(":")[2], attributes)

        def end(name: str) -> None:
            nonlocal depth
            depth -= 1
            on_end(name.rpartition(":")[2], "".join(pieces).strip())
            pieces.clear()

        def refuse_entity(*_declaration: object) -> None:
            raise entities_refused()

        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = start, end
        parser.CharacterDataHandler, parser.EntityDeclHandler = pieces.append, refuse_entity
        for first in range(0, len(body), _XML_CHUNK):
            last = min(first + _XML_CHUNK, len(body))
            try:
                parser.Parse(body[first:last].encode(errors="replace").decode(), last == len(body))
            except expat.ExpatError as error:
                yield last / len(body)
                line = error.lineno + self._skipped_lines
                raise BrokenXmlError(line, expat.errors.messages[error.code]) from None
            yield last / len(body)


def xml_records(
    text: str, tag: str, remarks: Remarks
) -> Iterator[tuple[int, list[tuple[str, str]]]]:
    """Yield for each element called `tag` its attributes and the texts within it, by path.

    An element that is named by an attribute is `Data[mask]`. Texts outside them go unread.
    """
    reader = XmlReader(text)
    ready: list[tuple[int, list[tuple[str, str]]]] = []
    leaves: list[tuple[str, str]] = []
    path: list[str] = []
    record_depth = line = 0

    def start(name: str, attributes: dict[str, str]) -> None:
        nonlocal record_depth, line, leaves
        path.append(f"{name}[{attributes['name']}]" if attributes.get("name") else name)
        if name.lower() == tag.lower():
            record_depth, line, leaves = len(path), reader.line, [*attributes.items()]

    def end(_name: str, content: str) -> None:
        nonlocal record_depth
        if len(path) == record_depth:
            ready.append((line, leaves))
            record_depth = 0
        elif content and record_depth:
            leaves.append(("/".join(path[record_depth:]), content))
        elif content:
            is_style = any(element.startswith("Style") for element in path)
            remarks.leave_unread(["Style" if is_style else ".".join(path[-2:])])
        path.pop()

    try:
        for _ in reader.read(start, end):
            yield from ready
            ready.clear()
    except BrokenXmlError as error:
        remarks.reject(error.line, f"{error.reason} The rest was not read.")


def entities_refused() -> InputError:
    return InputError("This XML declares entities, which are not read. Remove its DOCTYPE.")


def _too_deep() -> LimitError:
    return LimitError(f"The file is nested more than {MOST_DEPTH} deep, which no real one is.")
