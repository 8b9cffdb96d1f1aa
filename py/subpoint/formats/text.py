"""Decodes bytes into clean text, and reads a cell of text as a name or a number."""

import re
import unicodedata
from collections.abc import Iterator

from subpoint.core.errors import LimitError
from subpoint.core.limits import FILE_BYTES, FILE_LINES
from subpoint.core.quantities import readings
from subpoint.core.texts import check_text
from subpoint.core.wording import shortened
from subpoint.formats.remarks import RecordError

NO_VALUE = frozenset(
    {"", "-", "--", "n/a", "na", "null", "none", "nan", "tbd", "unknown", "?", "[]", "{}"}
)
"""People write these in a cell, in any case, when they have no value for it."""

_BLOCK_CHARACTERS = 200_000
_ENCODINGS = ["utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "cp1251"]
_OPENING_FENCE = re.compile(r"\A(\s*)```[\w-]*[ \t]*(?=\n)")
_ROOT = re.compile(r"(?:(?:<\?.*?\?>|<!--.*?-->|<!(?!--)[^>]*>)\s*)*+<(?:\w+:)?(\w+)", re.DOTALL)
_HTML_TAG = re.compile(r"html|head|body|title|meta|script|pre|h\d|div|p|br|b|center|table", re.I)
_UNPRINTABLE = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ufeff]")
_PLAIN_SIGNS = str.maketrans(
    dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", "-")
    | dict.fromkeys("\u200b\u200e\u200f\u2060\ufeff\x00", "")
)


def refuse_past_size(size: int, what: str = "The file") -> None:
    if size > FILE_BYTES:
        raise LimitError(
            f"{what} is over the limit of {FILE_BYTES // 1_000_000} MB. Split it, or export less."
        )


def is_utf8(data: bytes) -> bool:
    """Return whether a file is UTF-8, which `decoded` then reads without charset-normalizer.

    The page loads that package late, and it takes some short UTF-8 files for another encoding.
    """
    try:
        data.decode()
    except UnicodeDecodeError as error:
        # A download may stop within a character. In plain ASCII that is a Windows accent.
        return error.reason == "unexpected end of data" and not data[: error.start].isascii()
    # ASCII that is saved as UTF-16 is valid UTF-8 too, with a zero in every other byte.
    return b"\0" not in data[:2]


def decoded(data: bytes) -> str:
    """Return the text of a file in UTF-8, UTF-16, UTF-32, Windows-1252 or Windows-1251."""
    if is_utf8(data):
        return data.decode("utf-8-sig", "replace")
    from charset_normalizer import from_bytes

    best = from_bytes(data, cp_isolation=_ENCODINGS, threshold=10).best()
    return str(best) if best else data.decode("utf-8-sig", "replace")


def tidied(text: str) -> str:
    """Normalise line ends, and remove a byte order mark and a code fence, keeping line numbers."""
    refuse_past_size(len(text))
    text = text.lstrip("\ufeff").rstrip("\x00\x1a")
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    if len(text) > FILE_LINES and (lines := text.count("\n")) > FILE_LINES:
        raise LimitError(
            f"The file has {lines:,} lines, and the limit is {FILE_LINES:,}. Split it, or delete "
            "its empty lines."
        )
    text, fences = _OPENING_FENCE.subn(r"\1", text, count=1)
    return text.rstrip().removesuffix("```") if fences else text


def line_blocks(text: str) -> Iterator[tuple[float, list[tuple[int, str]]]]:
    """Yield the lines that hold anything, trimmed and numbered, after the share that is read."""
    start, first = 0, 1
    while start < len(text):
        end = text.find("\n", start + _BLOCK_CHARACTERS) + 1 or len(text)
        lines = map(str.strip, text[start:end].split("\n"))
        yield end / len(text), [(at, line) for at, line in enumerate(lines, first) if line]
        start, first = end, first + text.count("\n", start, end)


def opening(text: str) -> str:
    """Return enough of a text's start to tell its format by."""
    return text[:65_536].lstrip()


def xml_root(text: str) -> str:
    """Return the name of the first XML element, or an empty text if this is not markup."""
    found = _ROOT.match(opening(text))
    return found[1] if found else ""


def is_html(text: str) -> bool:
    is_declared = re.match(r"<!doctype\s+html", opening(text), re.IGNORECASE)
    return bool(is_declared or _HTML_TAG.fullmatch(xml_root(text)))


def plain(text: str) -> str:
    """Replace full-width digits, odd spaces and typographic minus signs by ASCII."""
    return text if text.isascii() else unicodedata.normalize("NFKC", text).translate(_PLAIN_SIGNS)


def has_value(cell: str) -> bool:
    """Tell whether a cell holds anything but a blank or a stand-in such as "n/a"."""
    return plain(cell).lower() not in NO_VALUE


def label(value: object) -> str:
    """Return a name as it is stored: composed, trimmed and free of control codes."""
    if value is None:
        return ""
    check_text(text := str(value), "A name or a value in the file")
    text = _UNPRINTABLE.sub("", text).replace("\xa0", " ")
    return unicodedata.normalize("NFC", text).strip()


def number(value: object, what: str) -> float:
    """Read a number that is too small for thousands, such as an angle, so a comma is decimal."""
    text = plain(str(value)).strip()
    if value is None or not text:
        raise RecordError(f"{what} is missing.")
    if not (found := readings(text)):
        raise RecordError(f"{what} “{shortened(str(value), 30)}” is not a number.")
    return found[-1]
