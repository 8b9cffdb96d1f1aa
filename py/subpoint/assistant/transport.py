"""The little HTTP that a provider needs. Each entrance brings its own."""

from collections.abc import AsyncIterator, Mapping
from contextlib import AbstractAsyncContextManager
from typing import Protocol

from subpoint.core.errors import SubpointError


class NetworkError(SubpointError):
    """A failure in which no answer came, or it broke off. In a browser, CORS looks the same."""


class Response(Protocol):
    status: int

    def header(self, name: str) -> str | None: ...

    def chunks(self) -> AsyncIterator[bytes]: ...


class Transport(Protocol):
    def open(
        self, method: str, url: str, headers: Mapping[str, str], body: bytes | None = None
    ) -> AbstractAsyncContextManager[Response]:
        """Send a request. Leaving the context, by cancellation too, aborts it."""
