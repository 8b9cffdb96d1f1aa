"""The files that the commands read and write."""

import base64
import csv
import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from subpoint.core.errors import InputError
from subpoint.formats.text import decoded, tidied
from subpoint.native.files import free_path, read_bytes


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Put a file's name into any refusal, since a command may read many files."""
    try:
        yield
    except InputError as error:
        if path.name in str(error):
            raise
        raise InputError(f"{path}: {error}") from None


def read_text(path: Path) -> str:
    return decoded(read_bytes(path))


def read_rows(path: Path) -> list[dict[str, str]]:
    """Read a CSV that has a header of argument names, and values as they would be typed."""
    text = tidied(read_text(path)).lstrip("\n")
    delimiter = max(",;\t", key=text.partition("\n")[0].count)
    reader = csv.reader(io.StringIO(text), delimiter=delimiter)
    try:
        rows = [[cell.strip() for cell in row] for row in reader]
    except csv.Error:
        raise InputError(f"{path} has a cell that is too long. Is a quotation mark open?") from None
    header, *body = [row for row in rows if any(row)] or [[]]
    if not body or any(any(row[len(header) :]) for row in body):
        raise InputError(f"{path} needs a header of argument names, and rows no longer than that.")
    return [{n.lower(): cell for n, cell in zip(header, row, strict=False) if cell} for row in body]


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn a failure to write this path into a refusal that names it."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.") from None


def write_download(path: Path, answer: dict[str, Any]) -> None:
    """Write the file that a tool's answer carries, as text or as Base64, to `path`."""
    with writing(path):
        path.write_bytes(
            answer["text"].encode() if "text" in answer else base64.b64decode(answer["base64"])
        )


def write_beside(folder: Path, answer: dict[str, Any]) -> Path:
    """Write an export into a folder under a free name, and return its path."""
    path = free_path(folder, answer["filename"])
    write_download(path, answer)
    return path
