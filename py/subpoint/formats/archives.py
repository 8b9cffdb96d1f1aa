"""Unpacks zip, gzip and compress (.Z) files within the limits, and packs zips."""

import gzip
import io
import zipfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import IO

from subpoint.core.errors import InputError, LimitError
from subpoint.core.limits import FILE_BYTES
from subpoint.core.wording import shortened
from subpoint.formats.text import refuse_past_size

ZIP_MARKS, GZIP_MARK = (b"PK\x03\x04", b"PK\x05\x06"), b"\x1f\x8b"
COMPRESS_MARK = b"\x1f\x9d"

_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, OverflowError)
_USUAL_COMPRESSIONS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)


def zipped(files: Mapping[str, str | bytes]) -> bytes:
    """Return a zip archive of files, which are given by their paths."""
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, content in files.items():
            archive.writestr(path, content)
    return out.getvalue()


@contextmanager
def damage_refused(name: str) -> Iterator[None]:
    """Turn any error of the work on an archive into a refusal that names the file."""
    try:
        yield
    except _DAMAGE:
        raise InputError(
            f"“{shortened(name)}” is a damaged or cut-off archive. Get a whole copy of it."
        ) from None
    except NotImplementedError:
        raise _unreadable(name) from None


def open_zip(data: bytes) -> tuple[zipfile.ZipFile, list[zipfile.ZipInfo]]:
    """Open a zip archive, and return it with the list of its files, of which none is unpacked."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    return archive, [member for member in archive.infolist() if not member.is_dir()]


class Allowance:
    """An allowance counts files and unpacked bytes against the limits, across nested archives."""

    def __init__(self, most_files: int) -> None:
        self._most_files = most_files
        self._bytes = self._files = 0

    def admit(self, name: str, members: Sequence[zipfile.ZipInfo]) -> None:
        """Refuse an archive's files unread, if they are too many, too large or locked."""
        self._files += len(members)
        if self._files > self._most_files:
            raise LimitError(f"The archive holds more than {self._most_files:,} files. Split it.")
        refuse_past_size(self._bytes + sum(m.file_size for m in members), "Unpacked, the file")
        if any(m.flag_bits & 1 or m.compress_type not in _USUAL_COMPRESSIONS for m in members):
            raise _unreadable(name)

    def spend(self, size: int) -> None:
        self._bytes += size

    def read(self, stream: IO[bytes] | gzip.GzipFile) -> bytes:
        """Read a stream to its end, and refuse it once the total unpacked passes the limit."""
        pieces = []
        while self._bytes <= FILE_BYTES and (piece := stream.read(1 << 20)):
            pieces.append(piece)
            self.spend(len(piece))
        refuse_past_size(self._bytes, "Unpacked, the file")
        return b"".join(pieces)

    def uncompress(self, data: bytes) -> bytes:
        """Unpack a Unix compress (.Z) file, within the allowance."""
        from uncompresspy import LZWFile

        with LZWFile(io.BytesIO(data), warn_truncation=False, save_checkpoints=False) as stream:
            return self.read(stream)


def _unreadable(name: str) -> InputError:
    return InputError(f"“{shortened(name)}” has a password or a rare compression. Unpack it first.")
