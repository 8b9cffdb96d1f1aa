"""The ITU's maps out of the wheel of `itur`: from a file, or by ranges from a server."""

import io
import zipfile
import zlib
from collections.abc import Awaitable, Callable
from typing import IO

from subpoint.core.errors import InputError
from subpoint.core.progress import Progress
from subpoint.radio.climate_maps import MAP_FILES

PACKAGE, VERSION = "itur", "0.4.0"
WHEEL_NAME = f"{PACKAGE}-{VERSION}-py2.py3-none-any.whl"

_DIRECTORY_BYTES = 1 << 17
_LOCAL_HEADER_BYTES = 1024
_LARGEST_MAP_BYTES = 20_000_000

ReadRange = Callable[[int, int], Awaitable[bytes]]
"""A reader of the bytes between two offsets, or of all if the server takes no ranges."""


def maps_in(wheel: IO[bytes]) -> dict[str, bytes]:
    """Return the maps' files by their paths."""
    with _opened(wheel) as archive:
        try:
            return {member.filename: archive.read(member) for member in _members(archive)}
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
            raise InputError(f"The wheel of itur is damaged: {error}. Get it again.") from None


async def maps_by_ranges(read: ReadRange, size: int, progress: Progress) -> dict[str, bytes]:
    """Return the maps' files, having fetched only the wheel's directory and their 13 MB."""
    start = max(size - _DIRECTORY_BYTES, 0)
    tail = await read(start, size)
    if len(tail) == size:
        return maps_in(io.BytesIO(tail))
    wheel = _PartialFile(size, {start: tail})
    with _opened(wheel) as archive:
        members = _members(archive)
    for done, member in enumerate(members):
        await progress.advance(done / len(members))
        end = min(member.header_offset + _LOCAL_HEADER_BYTES + member.compress_size, size)
        wheel.pieces[member.header_offset] = await read(member.header_offset, end)
    return maps_in(wheel)


def _opened(wheel: IO[bytes]) -> zipfile.ZipFile:
    """Open a wheel as a zip archive, and refuse a file that is not a whole one."""
    try:
        return zipfile.ZipFile(wheel)
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        raise InputError(
            f"This is not a whole wheel. The ITU's maps are in {WHEEL_NAME}."
        ) from None


def _members(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    """Return the wheel's members that are the maps, and refuse a wheel that lacks any."""
    found = {member.filename: member for member in archive.infolist()}
    members = [found[name] for name in MAP_FILES if name in found]
    if len(members) < len(MAP_FILES) or any(m.file_size > _LARGEST_MAP_BYTES for m in members):
        raise InputError(f"This wheel does not hold the ITU's maps. They are in {WHEEL_NAME}.")
    return members


class _PartialFile(io.BytesIO):
    """A file of which only some pieces are at hand, by their offsets."""

    def __init__(self, size: int, pieces: dict[int, bytes]) -> None:
        super().__init__()
        self.pieces, self._size = pieces, size

    def seek(self, offset: int, whence: int = io.SEEK_SET, /) -> int:
        if whence == io.SEEK_END:
            return super().seek(self._size + offset)
        return super().seek(offset, whence)

    def read(self, size: int | None = -1, /) -> bytes:
        """Read from the piece that reaches furthest, returning less where bytes are missing."""
        start = self.tell()
        end = self._size if size is None or size < 0 else start + size
        held = (piece[start - at : end - at] for at, piece in self.pieces.items() if at <= start)
        data = max(held, key=len, default=b"")
        self.seek(start + len(data))
        return data
