"""What a note's file name means."""

import re
from collections.abc import Collection
from contextlib import suppress
from datetime import date, timedelta
from typing import Literal

from subpoint.core.errors import InputError
from subpoint.core.wording import shortened
from subpoint.scene.lookup import folded

CORE, SOUL = "CORE.md", "SOUL.md"
DAYS_KEPT = 30

FileKind = Literal["core", "soul", "daily", "topic"]

CAPS: dict[FileKind, int] = {"core": 8_000, "soul": 6_000, "daily": 200_000, "topic": 2_000_000}
"""The most characters in each kind of file. Core and soul are short, as each request has them."""

_LONGEST_NAME = 80
_EXTENSION = re.compile(r"\.(md|markdown)$", re.IGNORECASE)
_SLASH = "%2F"
_NOT_IN_NAMES = re.compile(r'[\x00-\x1f<>:"|?*]')


def note_path(typed: str, today: date) -> str:
    """Return the path for a typed name.

    A slash is part of a topic's name, as in "S/X". `default.md` is other tools' core.
    """
    name = typed.strip().replace("\\", "/")
    stem = _EXTENSION.sub("", name).strip()
    if not stem.strip("./") or len(stem) > _LONGEST_NAME or _NOT_IN_NAMES.search(stem):
        raise InputError(
            f"“{shortened(typed)}” cannot name a note. Use 1 to {_LONGEST_NAME} characters, "
            'and none of < > : " | ? *'
        )
    special = {"core": CORE, "default": CORE, "soul": SOUL}
    if stem == name:
        special |= {"today": f"{today}.md", "yesterday": f"{today - timedelta(days=1)}.md"}
    return special.get(stem.lower(), f"{stem}.md")


def imported_path(name: str, today: date) -> str:
    """Return the path for an imported file's name, without its folders."""
    return note_path(re.split(r"[/\\]", name.strip())[-1].replace(_SLASH, "/"), today)


def file_name(path: str) -> str:
    return path.replace("/", _SLASH)


def same_name(path: str, paths: Collection[str]) -> str | None:
    """Return the one of `paths` that is this name in any case. An exact match comes first."""
    return path if path in paths else next((p for p in paths if folded(p) == folded(path)), None)


def resolved_path(typed: str, paths: Collection[str], today: date) -> str:
    """Return the file that is meant, which may be new. "memory/CORE.md" means the core."""
    if re.search(r"[/\\]", typed) and _EXTENSION.search(typed.strip()):
        bare = imported_path(typed, today)
        if not same_name(typed, paths) and (kind_of(bare) != "topic" or same_name(bare, paths)):
            typed = bare
    path = note_path(typed, today)
    return same_name(path, paths) or path


def day_of(path: str) -> date | None:
    """Return the day of a daily note, or None for any other file."""
    if re.fullmatch(r"\d{4}-\d\d-\d\d\.md", path):
        with suppress(ValueError):
            return date.fromisoformat(path[:10])
    return None


def kind_of(path: str) -> FileKind:
    fixed: dict[str, FileKind] = {CORE: "core", SOUL: "soul"}
    return fixed.get(path) or ("daily" if day_of(path) else "topic")


def days_left(path: str, today: date) -> int | None:
    """Return the days until a file expires: negative once it has, and None if it never does."""
    day = day_of(path)
    return DAYS_KEPT - (today - day).days if day else None


def has_expired(path: str, today: date) -> bool:
    return (days_left(path, today) or 0) < 0


def archive_path(daily_path: str) -> str:
    """Return the topic under which a daily note is kept for good."""
    return f"archive {daily_path}"


def listing_order(path: str) -> tuple[int, int, str]:
    """Return the key that sorts core, soul, topics by name, and then days from the newest."""
    day = day_of(path)
    rank = ("core", "soul", "topic", "daily").index(kind_of(path))
    return rank, -day.toordinal() if day else 0, path.casefold()
