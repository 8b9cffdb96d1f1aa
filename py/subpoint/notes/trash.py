"""Deleted note files. They are stored beside the others, under paths that no name can have."""

from collections.abc import Collection

_MARK = "trash:"


def is_trashed(path: str) -> bool:
    return path.startswith(_MARK)


def trash_path(path: str, trash: Collection[str]) -> str:
    """Return a file's path in the trash, numbered since a name can be deleted twice."""
    return f"{_MARK}{max(map(deletion_number, trash), default=0) + 1}:{path}"


def deletion_number(path: str) -> int:
    return int(path.split(":")[1])


def original_path(path: str) -> str:
    return path.rpartition(":")[2]
