"""HTTP to a model's server, with time limits, and failures in words that say what to do."""

import asyncio
import ipaddress
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from typing import Any
from urllib.parse import urlsplit

from subpoint.assistant.messages import Wire, as_sent
from subpoint.assistant.providers.failures import ProviderError, SilenceError
from subpoint.assistant.transport import NetworkError, Response, Transport
from subpoint.formats import shallow_json

# A reasoning model is silent while it thinks, and a CPU takes minutes to read a prompt.
SILENCE_S = {"list": 20.0, "hosted": 300.0, "local": 600.0}


class RefusedError(ProviderError):
    """An HTTP answer other than 200, with its status and body as they came."""

    def __init__(self, status: int, body: str, retry_after: str | None) -> None:
        super().__init__(f"The model's server answered {status}.")
        self.status, self.body, self.retry_after = status, body, retry_after


class Server:
    def __init__(self, base_url: str, headers: Mapping[str, str], transport: Transport) -> None:
        address = urlsplit(base_url)
        self.origin = f"{address.scheme}://{address.netloc}"
        self.is_local = _is_local(address.hostname or "")
        self._headers, self._transport = dict(headers), transport

    @asynccontextmanager
    async def open(
        self, url: str, data: bytes | None = None
    ) -> AsyncIterator[AsyncIterator[bytes]]:
        """Send a request, and give its answer's chunks. Only silence times out, never length."""
        method, kind = ("POST", "local" if self.is_local else "hosted") if data else ("GET", "list")
        headers = self._headers | ({"Content-Type": "application/json"} if data else {})
        try:
            async with (
                asyncio.timeout(SILENCE_S[kind]) as limit,
                self._transport.open(method, url, headers, data) as response,
            ):
                chunks = _extending(limit, SILENCE_S[kind], response)
                if response.status != 200:
                    body = await _text_of(chunks)
                    raise RefusedError(response.status, body, response.header("retry-after"))
                yield chunks
        except TimeoutError:
            raise SilenceError(
                f"The request timed out: {self.origin} sent nothing for {SILENCE_S[kind]:g} s. "
                "Check that its server is running and not overloaded, and try again."
            ) from None
        except NetworkError:
            raise ProviderError(f"Could not reach {self.origin}. {self._causes()}") from None

    async def json(self, url: str, body: Wire | None = None) -> Any:
        """Get an address, or post a body to it, and return the JSON that comes back."""
        async with self.open(url, as_sent(body) if body else None) as chunks:
            text = await _text_of(chunks)
        try:
            return shallow_json.loads(text)
        except ValueError:
            raise ProviderError(f"{url} does not answer with JSON. Check the address.") from None

    def _causes(self) -> str:
        """Return the possible causes of a failed connection, which a page cannot tell apart."""
        if not self.is_local:
            return (
                "The network may be down, or the server may not allow this page's origin (CORS). "
                "With OpenAI, a wrong key can look the same."
            )
        return (
            "Its server may be stopped, it may not allow this page's origin (CORS), or the browser "
            "may have refused access to a local address. Safari never lets an https page reach "
            "http://localhost: use another browser, or open Subpoint itself from localhost."
        )


def _is_local(host: str) -> bool:
    """Return whether a host is a non-public address, or a name that only a local network has."""
    try:
        return not ipaddress.ip_address(host).is_global
    except ValueError:
        return "." not in host or host.endswith((".local", ".localhost", ".internal"))


async def _extending(
    limit: asyncio.Timeout, silence_s: float, response: Response
) -> AsyncIterator[bytes]:
    """Yield a response's chunks, and put off its time limit as they arrive."""
    async for chunk in response.chunks():
        deadline = asyncio.get_running_loop().time() + silence_s
        # In a browser even a cancelled timer stays until it is due, so few are set.
        if deadline - (limit.when() or 0) > silence_s / 100 and not limit.expired():
            limit.reschedule(deadline)
        yield chunk


async def _text_of(chunks: AsyncIterator[bytes]) -> str:
    return b"".join([chunk async for chunk in chunks]).decode(errors="replace")
