"""Unpacks whatever was dropped, picked or attached into texts of known kinds."""

import gzip
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass

from subpoint.core.errors import InputError, LimitError
from subpoint.core.wording import listed, shortened
from subpoint.formats.archives import (
    COMPRESS_MARK,
    GZIP_MARK,
    ZIP_MARKS,
    Allowance,
    damage_refused,
    open_zip,
)
from subpoint.formats.kinds import Kind, kind_of
from subpoint.formats.nested import entities_refused
from subpoint.formats.tables.workbook import sheets_as_csv
from subpoint.formats.text import decoded, is_utf8, refuse_past_size

_MOST_FILES = 1_000
_MOST_NESTING = 3
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
# A word of another script looks like this in Windows-1252, which charset-normalizer chooses for a
# long list with only a few Cyrillic names. Such a file is refused, and not read with garbled names.
_GARBLED = re.compile(r"[¿-ÿ]{3,20}")
_KMZ_PICTURE = re.compile(r"\.(png|jpe?g|gif|bmp)$", re.IGNORECASE)


@dataclass(frozen=True)
class Incoming:
    name: str
    kind: Kind
    text: str
    warnings: tuple[str, ...] = ()
    """Warnings of what came with the file and was not read, such as a workbook's other sheets."""


def unpack(name: str, data: bytes) -> list[Incoming]:
    """Return the text and kind of a file, of each file in an archive, or of each sheet."""
    refuse_past_size(len(data), f"“{shortened(name)}”")
    found = list(_files(name, data, Allowance(_MOST_FILES), 0))
    if not found:
        raise InputError(f"“{shortened(name)}” holds nothing.")
    return found


def is_workbook(data: bytes) -> bool:
    """Return whether the data is an XLSX, or a zip that holds one, so that openpyxl is needed."""
    try:
        with damage_refused(""):
            names = open_zip(data)[0].namelist() if data.startswith(ZIP_MARKS) else []
    except InputError:
        return False
    return any(name == "xl/workbook.xml" or name.lower().endswith(".xlsx") for name in names)


def _files(name: str, data: bytes, allowance: Allowance, depth: int) -> Iterator[Incoming]:
    """Yield the readable files within some bytes, unpacking any archives."""
    if data.startswith(_OLD_OFFICE):
        raise InputError(
            f"“{shortened(name)}” is an old or a password-protected Office file. "
            "Save it as XLSX without a password, or as CSV."
        )
    if not data.startswith((*ZIP_MARKS, GZIP_MARK, COMPRESS_MARK)):
        text = decoded(data)
        kind = kind_of(text)
        if kind != "unknown" and not is_utf8(data) and (garbled := _GARBLED.search(text)):
            raise InputError(
                f"“{shortened(name)}” is in an encoding that cannot be told, so a word of it reads "
                f"“{garbled[0]}”. Save it again as UTF-8."
            )
        yield Incoming(name, kind, text)
        return
    if depth == _MOST_NESTING:
        raise LimitError(f"Archives are nested more than {_MOST_NESTING} deep. Unpack them.")
    with damage_refused(name):
        if data.startswith(GZIP_MARK):
            inner = allowance.read(gzip.GzipFile(fileobj=io.BytesIO(data)))
            yield from _files(re.sub(r"(?i)\.gz(ip)?$", "", name), inner, allowance, depth + 1)
        elif data.startswith(COMPRESS_MARK):
            inner = allowance.uncompress(data)
            yield from _files(re.sub(r"(?i)\.z$", "", name), inner, allowance, depth + 1)
        else:
            yield from _zipped(name, data, allowance, depth)


def _zipped(name: str, data: bytes, allowance: Allowance, depth: int) -> Iterator[Incoming]:
    """Yield the files in a zip archive, or the sheets if it is a workbook."""
    archive, members = open_zip(data)
    allowance.admit(name, members)
    if "xl/workbook.xml" in archive.namelist():
        allowance.spend(sum(member.file_size for member in members))
        # Without its zeros, UTF-16 reads as ASCII.
        heads = (archive.open(member).read(8192).replace(b"\0", b"") for member in members)
        if any(b"<!ENTITY" in head for head in heads):
            raise entities_refused()
        yield from _sheets(name, data)
    elif "mimetype" in archive.namelist() or "[Content_Types].xml" in archive.namelist():
        raise InputError(f"“{shortened(name)}” is not an XLSX workbook. Save it as XLSX or CSV.")
    else:
        is_kmz = any(member.filename.lower().endswith(".kml") for member in members)
        for member in members:
            if is_kmz and _KMZ_PICTURE.search(member.filename):
                continue
            base = re.split(r"[/\\]", member.filename)[-1]
            if not base.startswith(".") and base not in ("Thumbs.db", "desktop.ini"):
                yield from _files(base, allowance.read(archive.open(member)), allowance, depth + 1)


def _sheets(name: str, data: bytes) -> list[Incoming]:
    """Return a workbook's sheets of a known kind, or else its first, and name the others."""
    visible, hidden = sheets_as_csv(data)
    kinds = {title: kind_of(text) for title, text in visible.items()}
    known = [title for title, kind in kinds.items() if kind != "unknown"] or [*visible][:1]
    others = [*(f"“{t}”" for t in visible if t not in known), *(f"“{t}” (hidden)" for t in hidden)]
    warnings = (f"Sheets that were not read: {listed(others, 30)}.",) if others else ()
    return [
        Incoming(
            f"{name} ({title})" if known[1:] else name,
            kinds[title],
            visible[title],
            warnings if title == known[0] else (),
        )
        for title in known
    ]
