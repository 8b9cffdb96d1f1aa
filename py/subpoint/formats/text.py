"""From bytes to clean text, and from a cell of text to a name or a number."""

import codecs
import re
import unicodedata
from contextlib import suppress
from itertools import islice

from subpoint.core.errors import LimitError
from subpoint.core.limits import FILE_BYTES, FILE_LINES
from subpoint.core.quantities import readings
from subpoint.core.texts import check_text
from subpoint.core.wording import shortened
from subpoint.formats.remarks import RecordError

NO_VALUE = frozenset(
    {"", "-", "--", "n/a", "na", "null", "none", "nan", "tbd", "unknown", "?", "[]", "{}"}
)
"""What people write in a cell, in lower case, when they have no value for it."""

_UNICODE = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32"]
_ACCENTED_WORD = re.compile(rb"\w{0,20}+[\x80-\xff][\w\x80-\xff]*")
_CYRILLIC_WORD = re.compile(rb"[\xb3\xb8\xba\xbf-\xff]{3}")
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
    """Whether `decoded` can do without charset_normalizer, which the page loads on first use."""
    try:
        data.decode()
    except UnicodeDecodeError as error:
        # A download may stop within a character. In plain ASCII that is a Windows accent.
        return error.reason == "unexpected end of data" and not data[: error.start].isascii()
    return not _is_wide(data[:2000].decode("latin-1"))


def _is_wide(text: str) -> bool:
    return text.count("\0", 0, 2000) > min(len(text), 2000) / 4


def decoded(data: bytes) -> str:
    """UTF-8, UTF-16, UTF-32, Windows-1252 or Windows-1251."""
    data = data.removeprefix(codecs.BOM_UTF8)
    if is_utf8(data):
        return data.decode(errors="replace")
    from charset_normalizer import from_bytes

    if b"\0" in data[:2000].rstrip(b"\0"):
        sample, encodings = data[: min(len(data), 2000) // 4 * 4], _UNICODE
    else:
        # Among rows of numbers a few names weigh nothing, so it is shown those alone. It cannot
        # tell one accent from one Cyrillic letter, so Windows-1251 needs a word of such letters.
        sample = b" ".join(match[0] for match in islice(_ACCENTED_WORD.finditer(data), 500))
        encodings = ["cp1251", "cp1252"] if _CYRILLIC_WORD.search(sample) else ["cp1252"]
    best = from_bytes(sample, cp_isolation=encodings, threshold=10).best()
    return data.decode(best.encoding if best else "cp1252", "replace")


def redecoded(text: str) -> str:
    """Undoes the wrong decoding of a file that a script read by itself, where it shows."""
    if text.startswith("ï»¿"):
        meant = "utf-8-sig"
    elif not _is_wide(text):
        return text
    else:
        even, odd = (text[first:2000:2].count("\0") for first in (0, 1))
        meant = "utf-16-be" if even > odd else "utf-16-le"
    for used in ("latin-1", "cp1252"):
        with suppress(UnicodeEncodeError):
            return text.encode(used).decode(meant, "replace").lstrip("\ufeff").replace("\0", "")
    # UTF-16 that was read as UTF-8 has lost its mark and its accents, but not its ASCII.
    return text.lstrip("\ufffd").replace("\0", "").removeprefix("ï»¿")


def tidied(text: str) -> str:
    """With plain line ends, and without marks and a code fence. Every line keeps its number."""
    refuse_past_size(len(text))
    text = redecoded(text).lstrip("\ufeff").rstrip("\x00\x1a")
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    if len(text) > FILE_LINES and (lines := text.count("\n")) > FILE_LINES:
        raise LimitError(
            f"The file has {lines:,} lines, and the limit is {FILE_LINES:,}. Split it, or delete "
            "its empty lines."
        )
    text, fences = _OPENING_FENCE.subn(r"\1", text, count=1)
    return text.rstrip().removesuffix("```") if fences else text


def opening(text: str) -> str:
    """Enough of the start to tell a format by."""
    return text[:65_536].lstrip()


def xml_root(text: str) -> str:
    """The name of the first element, or nothing if this is not markup."""
    found = _ROOT.match(opening(text))
    return found[1] if found else ""


def is_html(text: str) -> bool:
    is_declared = re.match(r"<!doctype\s+html", opening(text), re.IGNORECASE)
    return bool(is_declared or _HTML_TAG.fullmatch(xml_root(text)))


def plain(text: str) -> str:
    """With full-width digits, odd spaces and typographic minus signs made ASCII."""
    return text if text.isascii() else unicodedata.normalize("NFKC", text).translate(_PLAIN_SIGNS)


def label(value: object) -> str:
    """A name as it is stored: composed, trimmed and free of control codes."""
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
