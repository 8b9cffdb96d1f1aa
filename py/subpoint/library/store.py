"""The little that the library needs from a database, and a version of it in memory."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from subpoint.core.errors import StorageError

ABSENT = 0
"""The revision of a key that holds nothing."""

DOWNLOADS = "download/"
"""The prefix of downloaded catalogues, which are a cache and no part of the library."""


class Row(NamedTuple):
    key: str
    revision: int
    text: str


class ConflictError(StorageError):
    """Another tab wrote first, so nothing of this commit was written."""


class Store(Protocol):
    """A store of text under keys. A write gives its key a revision that was never used before."""

    durable: bool

    async def get(self, keys: Sequence[str]) -> list[Row | None]: ...

    async def scan(self, prefix: str) -> list[Row]:
        """Return every row whose key starts with `prefix`, in key order."""

    async def keys(self, prefix: str) -> list[str]:
        """Return the keys that start with `prefix`, in order, without reading their texts."""

    async def sizes(self) -> dict[str, int]:
        """Return the length of every key's text, without reading the long ones."""

    async def commit(
        self, writes: dict[str, str | None], expect: dict[str, int] | None = None
    ) -> None:
        """Write all or nothing (`None` deletes), if each key of `expect` is at that revision.

        Returns only once the data is safe. Raises `ConflictError` or `StorageError`.
        A commit that only deletes needs no room.
        """


class MemoryStore:
    """A store that keeps nothing past the visit, for scripts and browsers that refuse storage."""

    durable = False

    def __init__(self) -> None:
        self._rows: dict[str, Row] = {}
        self._revision = ABSENT

    async def get(self, keys: Sequence[str]) -> list[Row | None]:
        return [self._rows.get(key) for key in keys]

    async def scan(self, prefix: str) -> list[Row]:
        return [self._rows[key] for key in await self.keys(prefix)]

    async def keys(self, prefix: str) -> list[str]:
        return sorted(key for key in self._rows if key.startswith(prefix))

    async def sizes(self) -> dict[str, int]:
        return {key: len(row.text) for key, row in self._rows.items()}

    async def commit(
        self, writes: dict[str, str | None], expect: dict[str, int] | None = None
    ) -> None:
        for key, revision in (expect or {}).items():
            row = self._rows.get(key)
            if (row.revision if row else ABSENT) != revision:
                raise ConflictError("Another tab changed the library meanwhile. Try again.")
        if any(text is not None for text in writes.values()):
            self._revision += 1
        for key, text in writes.items():
            if text is None:
                self._rows.pop(key, None)
            else:
                self._rows[key] = Row(key, self._revision, text)
