"""Reads files from disk, and writes exports to it."""

import os
from collections.abc import AsyncIterator
from itertools import chain, count
from pathlib import Path

from subpoint.core.errors import InputError
from subpoint.formats.text import refuse_past_size


def free_path(folder: Path, filename: str) -> Path:
    """Return a path in the folder that nothing has yet, with a number in the name if need be."""
    stem, dot, extension = filename.partition(".")
    names = chain([filename], (f"{stem}-{n}{dot}{extension}" for n in count(2)))
    return next(folder / name for name in names if not os.path.lexists(folder / name))


async def write_pieces(path: Path, pieces: AsyncIterator[str]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        async for piece in pieces:
            file.write(piece)


def read_bytes(path: Path) -> bytes:
    """Return a file's content, and refuse a file that is too large or cannot be read."""
    try:
        refuse_past_size(path.stat().st_size, str(path))
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
