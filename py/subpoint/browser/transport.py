"""HTTP through the browser's `fetch`."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from typing import Any
from urllib.parse import urlsplit

import js
from pyodide.ffi import JsException, to_js

from subpoint.assistant.transport import NetworkError, Response


class FetchTransport:
    """This transport sends no cookies or referrer, and leaves nothing in the browser's cache."""

    @asynccontextmanager
    async def open(
        self, method: str, url: str, headers: Mapping[str, str], body: bytes | None = None
    ) -> AsyncIterator[Response]:
        host = _host_of(url)
        try:
            checked = js.Headers.new(to_js(list(headers.items())))
        except JsException:
            # The browser's message could quote the key.
            raise NetworkError(
                "The key or a header holds a character that cannot be sent. Paste it again."
            ) from None
        controller = js.AbortController.new()
        try:
            try:
                response = await js.fetch(
                    url,
                    method=method,
                    headers=checked,
                    body=to_js(body),
                    signal=controller.signal,
                    credentials="omit",
                    referrerPolicy="no-referrer",
                    cache="no-store",
                )
            except JsException as error:
                raise NetworkError(f"No answer came from {host}.") from error
            yield _FetchResponse(response, host)
        finally:
            controller.abort()


async def download(url: str, **headers: str) -> tuple[int, bytes]:
    """Download an address whole, and return the status and the body even of a refusal."""
    async with FetchTransport().open("GET", url, headers) as response:
        return response.status, b"".join([chunk async for chunk in response.chunks()])


class _FetchResponse:
    def __init__(self, response: Any, host: str) -> None:
        self.status: int = response.status
        self._response = response
        self._host = host

    def header(self, name: str) -> str | None:
        value = self._response.headers.get(name)
        return value if isinstance(value, str) else None

    async def chunks(self) -> AsyncIterator[bytes]:
        """Yield the body as it arrives. Raise `NetworkError` if it breaks off."""
        if not self._response.body:
            return
        reader = self._response.body.getReader()
        try:
            while not (part := await reader.read()).done:
                yield part.value.to_bytes()
        except JsException as error:
            raise NetworkError(f"The answer from {self._host} broke off.") from error


def _host_of(url: str) -> str:
    """Return the host of a web address without any password, and refuse other addresses."""
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname:
            return parts.netloc.rpartition("@")[2]
    except ValueError:
        pass
    raise NetworkError("The address must start with http:// or https:// and name a host.")
