"""The library's store on IndexedDB.

A transaction does not survive an `await`. So each operation issues all its requests at once or
from their callbacks, and only then waits, for the transaction to end.
"""

import asyncio
import json
from collections.abc import Callable, Sequence
from typing import Any

import js
import subpoint_page
from pyodide.ffi import JsException, create_proxy, to_js

from subpoint.core.errors import StorageError, StorageFullError
from subpoint.library.store import ABSENT, ConflictError, MemoryStore, Row, Store

_DATABASE = "subpoint"
_VERSION = 1
_ROWS = "rows"
"""The object store that holds `[key, revision, text]` under each key.

A long text is a Blob under `[key]`, and its length stands in its place: Chromium frees a deleted
Blob at once, and other values much later.
"""
_BLOB_FROM = 4096
# Keys compare by UTF-16 unit, and this one is the highest.
_LAST = "\uffff" * 8
_COUNTERS = "counters"
"""The object store that holds the last revision given out."""


async def open_store(on_change: Callable[[], None]) -> Store:
    """Open the library's store, and call `on_change` whenever another tab has committed.

    Where the browser refuses storage, the store is in memory and its `durable` is false.
    """
    store = IndexedDbStore(on_change)
    try:
        await store.connect()
    except _RefusedError:
        return MemoryStore()
    except StorageError:
        pass  # A library exists. Each use says why it cannot be read, so it is not taken as empty.
    return store


class _RefusedError(StorageError):
    pass


class IndexedDbStore:
    durable = True

    def __init__(self, on_change: Callable[[], None]) -> None:
        self._database: Any = None
        self._takes_blobs = True
        self._connecting = asyncio.Lock()
        self._other_tabs = js.BroadcastChannel.new(_DATABASE)
        self._other_tabs.onmessage = create_proxy(lambda _: on_change())

    async def get(self, keys: Sequence[str]) -> list[Row | None]:
        """Return each key's row, or None where it has none, from one transaction."""
        requests = await self._read(
            lambda rows: [
                rows.get(stored_key) for key in keys for stored_key in (key, to_js([key]))
            ]
        )
        found = _plain([request.result for request in requests[::2]])
        blobs = {key: request.result for key, request in zip(keys, requests[1::2], strict=True)}
        return [row and await _whole(row, blobs.get) for row in found]

    async def scan(self, prefix: str) -> list[Row]:
        in_arrays = js.IDBKeyRange.bound(to_js([prefix]), to_js([prefix + _LAST]))
        found, keys, contents = await self._read(
            lambda rows: [
                rows.getAll(_starting_with(prefix)),
                rows.getAllKeys(in_arrays),
                rows.getAll(in_arrays),
            ]
        )
        blobs = {key: at for at, [key] in enumerate(_plain(keys.result))}
        rows = sorted(_plain(found.result))
        return [
            Row._make(row)
            if type(row[2]) is str
            else await _whole(row, lambda key: contents.result[blobs[key]])
            for row in rows
        ]

    async def keys(self, prefix: str) -> list[str]:
        (found,) = await self._read(lambda rows: [rows.getAllKeys(_starting_with(prefix))])
        return sorted(_plain(found.result))

    async def sizes(self) -> dict[str, int]:
        (found,) = await self._read(lambda rows: [rows.getAll(_starting_with(""))])
        return {k: text if type(text) is int else len(text) for k, _, text in _plain(found.result)}

    async def commit(
        self, writes: dict[str, str | None], expect: dict[str, int] | None = None
    ) -> None:
        # A caller's cancellation must not pull the callbacks from under a live transaction.
        await asyncio.shield(self._commit(dict(writes), dict(expect or {})))

    async def connect(self) -> Any:
        """Return the open database, opening it on first use or after the browser closed it."""
        async with self._connecting:
            if self._database is None:
                self._database = await _open_database()
                # Letting go at once means that a newer version's upgrade never waits on this tab.
                self._database.onversionchange = self._database.onclose = create_proxy(self._drop)
            return self._database

    def _drop(self, event: Any) -> None:
        event.target.close()
        self._database = None

    async def _begin(self, mode: str) -> Any:
        """Start a transaction in this mode, and connect first if need be."""
        database = await self.connect()
        try:
            return database.transaction(to_js([_ROWS, _COUNTERS]), mode, durability="strict")
        except JsException as error:
            self._database = None
            raise _explained(error) from error

    async def _read(self, issue: Callable[[Any], list[Any]]) -> list[Any]:
        """Issue some requests in one transaction, and return them once all have results."""
        transaction = await self._begin("readonly")
        requests = issue(transaction.objectStore(_ROWS))
        if not await _succeeds(transaction, "oncomplete", "onabort"):
            raise _explained(transaction.error)
        return requests

    async def _commit(self, writes: dict[str, str | None], expect: dict[str, int]) -> None:
        """Check the revisions and write in one transaction, and then tell the other tabs."""
        transaction = await self._begin("readwrite")
        rows, counters = transaction.objectStore(_ROWS), transaction.objectStore(_COUNTERS)
        checks = [(rows.get(key), revision) for key, revision in expect.items()]
        counter = counters.get("revision")
        refusal: BaseException | None = None

        # Requests finish in order, so the checks have their results by now.
        def write(_: Any) -> None:
            nonlocal refusal
            try:
                if any((c.result[1] if c.result else ABSENT) != wanted for c, wanted in checks):
                    raise ConflictError("Another tab changed the library meanwhile. Try again.")
                revision = (counter.result or ABSENT) + 1
                # A full browser refuses a transaction that puts anything, however small.
                if any(text is not None for text in writes.values()):
                    counters.put(revision, "revision")
                for key, text in writes.items():
                    if text is None:
                        rows.delete(key)
                        rows.delete(to_js([key]))
                    elif len(text) >= _BLOB_FROM and self._takes_blobs:
                        rows.put(to_js([key, revision, len(text)]), key)
                        rows.put(js.Blob.new(to_js([text.encode()])), to_js([key]))
                    else:
                        rows.put(to_js([key, revision, text]), key)
                        rows.delete(to_js([key]))
            except Exception as error:
                refusal = _explained(error) if isinstance(error, JsException) else error
                transaction.abort()

        counter.onsuccess = callback = create_proxy(write)
        # Over quota, every request succeeds and then the transaction aborts.
        saved = await _succeeds(transaction, "oncomplete", "onabort")
        callback.destroy()
        # Safari's private windows refuse Blobs, with this error.
        if self._takes_blobs and transaction.error and transaction.error.name == "UnknownError":
            self._takes_blobs = False
            return await self._commit(writes, expect)
        if not saved:
            raise refusal or _explained(transaction.error)
        self._other_tabs.postMessage("changed")
        return None


def _plain(value: Any) -> Any:
    """Convert a JavaScript value through JSON bytes, which is far faster than object by object."""
    return json.loads(subpoint_page.jsonBytes(to_js(value)).to_bytes())


async def _whole(row: list[Any], blob_under: Callable[[str], Any]) -> Row:
    """Return a stored row with its text, which is read from its Blob if it is long."""
    key, revision, text = row
    if type(text) is int:
        try:
            text = (await blob_under(key).arrayBuffer()).to_bytes().decode()
        except (AttributeError, KeyError, JsException, UnicodeDecodeError):
            text = "The browser has lost this record's content."
    return Row(key, revision, text)


async def _open_database() -> Any:
    """Open the IndexedDB database, creating its stores on first use, or say why it cannot be."""

    def create(event: Any) -> None:
        event.target.result.createObjectStore(_ROWS)
        event.target.result.createObjectStore(_COUNTERS)

    refused = _RefusedError("This browser refuses storage. Allow site data for this page.")
    try:
        request = js.indexedDB.open(_DATABASE, _VERSION)
    except (AttributeError, JsException):
        raise refused from None
    request.onupgradeneeded = create_proxy(create)
    if await _succeeds(request, "onsuccess", "onerror"):
        return request.result
    # Blocked site data shows as one of these, depending on the browser.
    if request.error.name in ("SecurityError", "InvalidStateError", "UnknownError"):
        raise refused
    raise _explained(request.error)


async def _succeeds(target: Any, success: str, failure: str) -> bool:
    """Wait for one of two events on a target, and tell whether it was that of success."""
    ended: asyncio.Future[bool] = asyncio.get_running_loop().create_future()

    def end(event: Any) -> None:
        if not ended.done():
            ended.set_result(f"on{event.type}" == success)

    callback = create_proxy(end)
    setattr(target, success, callback)
    setattr(target, failure, callback)
    try:
        return await ended
    finally:
        setattr(target, success, None)
        setattr(target, failure, None)
        callback.destroy()


def _starting_with(prefix: str) -> Any:
    return js.IDBKeyRange.bound(prefix, prefix + _LAST)


def _explained(error: Any) -> StorageError:
    """Turn an error of IndexedDB into one that says what the operator can do."""
    name = error.name if error else "AbortError"
    if name == "QuotaExceededError":
        return StorageFullError(
            "The browser's storage for Subpoint is full, so nothing was saved. Clear large "
            "results or empty the trash, both under Settings, or free some disk space. If you "
            "just have, the browser may take a minute to notice."
        )
    if name == "VersionError":
        return StorageError("A newer Subpoint has upgraded the library. Reload this page.")
    return StorageError(f"The browser could not use the library ({name}). Try again, or reload.")
