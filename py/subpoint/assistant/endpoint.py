"""The connected model's server: requests, retries, and what we learn of its context."""

import asyncio
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager, suppress
from typing import Any
from urllib.parse import urlsplit

from subpoint.assistant.messages import Reply, Wire, as_sent, well_formed
from subpoint.assistant.providers.adapter import Adapter, OnText
from subpoint.assistant.providers.anthropic import Messages
from subpoint.assistant.providers.chat import ChatCompletions
from subpoint.assistant.providers.events import read_events
from subpoint.assistant.providers.failures import BusyError, ProviderError, cut_stream, failure
from subpoint.assistant.providers.responses import Responses
from subpoint.assistant.transport import NetworkError, Response, Transport
from subpoint.formats import shallow_json
from subpoint.library.settings import ProviderName, Settings

ADAPTERS: dict[ProviderName, Adapter] = {
    "openai-compatible": ChatCompletions(),
    "openai-responses": Responses(),
    "anthropic": Messages(),
}
BACKOFF_S = (0.5, 1.5, 4.0)

_LONGEST_WAIT_S = 60
_OLLAMA_PORT = ":11434"
_OLLAMA_DEFAULT_TOKENS = 4096


class Endpoint:
    def __init__(self, settings: Settings, transport: Transport) -> None:
        self.settings = settings
        self.adapter = ADAPTERS[settings.provider]
        self.source = f"{settings.provider} {settings.base_url} {settings.model}"
        self.learnt_tokens: int | None = None
        """A context size that the server stated or that an overflow showed, for this visit."""
        address = urlsplit(settings.base_url)
        self.is_ollama = address.netloc.endswith(_OLLAMA_PORT)
        self._origin = f"{address.scheme}://{address.netloc}"
        # Anthropic's SDK takes the address without /v1, so people write it both ways.
        bare = settings.provider == "anthropic" and not settings.base_url.endswith("/v1")
        self._base_url = settings.base_url + ("/v1" if bare else "")
        self._transport = transport

    @property
    def url(self) -> str:
        return self._base_url + self.adapter.path

    @property
    def context_tokens(self) -> int | None:
        return min(filter(None, (self.settings.context_tokens, self.learnt_tokens)), default=None)

    def without_key(self, text: str) -> str:
        key = self.settings.api_key
        # A stand-in such as "none", for a local server, is no secret and is a common word.
        return text.replace(key, "[key]") if len(key) >= 8 else text

    async def reply(self, body: Wire, on_text: OnText, on_retry: Callable[[str], None]) -> Reply:
        data = as_sent(body)
        for default_s in BACKOFF_S:
            try:
                return await self._reply_once(data, on_text)
            except BusyError as error:
                wait_s = error.wait_s or default_s
                if wait_s > _LONGEST_WAIT_S:
                    raise ProviderError(f"{error} It asks to wait {wait_s:,.0f} s.") from None
                on_retry(f"{error} Trying again in {wait_s:g} s.")
            await asyncio.sleep(wait_s)
        return await self._reply_once(data, on_text)

    async def _reply_once(self, data: bytes, on_text: OnText) -> Reply:
        async with self._open("POST", self.url, data) as response:
            try:
                reply = await self.adapter.read(read_events(response.chunks()), on_text)
            except NetworkError:
                raise cut_stream() from None
            except (KeyError, TypeError, AttributeError):
                raise ProviderError(
                    "The server's answer is not in the wire format chosen in Settings."
                ) from None
        reply.text, reply.source = self.without_key(well_formed(reply.text)), self.source
        return reply

    async def models(self) -> dict[str, int | None]:
        """Their names, each with its context size where the server states one."""
        paging = "?limit=1000" if self.settings.provider == "anthropic" else ""
        listing = await self._get(f"{self._base_url}/models{paging}")
        try:
            found = listing["data"] or []
            self.is_ollama |= any(model.get("owned_by") == "library" for model in found)
            return {
                str(model["id"]): model.get("context_length") or model.get("max_input_tokens")
                for model in found
            }
        except (KeyError, TypeError, AttributeError):
            raise ProviderError("The server's list of models is not in a known format.") from None

    async def learn_ollama_context(self) -> None:
        """Ollama drops what does not fit and still answers 200, so its size must be known first."""
        self.learnt_tokens = _OLLAMA_DEFAULT_TOKENS
        wanted = self.settings.model.removesuffix(":latest")
        with suppress(ProviderError, KeyError, TypeError):
            for model in (await self._get(f"{self._origin}/api/ps"))["models"]:
                if model["name"].removesuffix(":latest") == wanted:
                    self.learnt_tokens = int(model["context_length"])

    async def _get(self, url: str) -> Any:
        async with self._open("GET", url) as response:
            try:
                return shallow_json.loads(await _text_of(response))
            except ValueError:
                raise ProviderError(
                    f"{url} does not answer with JSON. Check the address."
                ) from None

    @asynccontextmanager
    async def _open(
        self, method: str, url: str, data: bytes | None = None
    ) -> AsyncIterator[Response]:
        headers: Mapping[str, str] = self.adapter.headers(self.settings.api_key) | (
            {"Content-Type": "application/json"} if data else {}
        )
        try:
            async with self._transport.open(method, url, headers, data) as response:
                if response.status != 200:
                    body = self.without_key(await _text_of(response))
                    raise failure(response.status, body, response.header("retry-after"))
                yield response
        except NetworkError:
            raise ProviderError(
                f"Could not reach {self._origin}. Its server may be stopped, it may not allow this "
                "page's origin (CORS), or the browser may have refused access to a local address. "
                "With OpenAI, a wrong key can look the same."
            ) from None
        except ProviderError as error:
            error.args = (self.without_key(str(error)),)
            raise


async def _text_of(response: Response) -> str:
    return b"".join([chunk async for chunk in response.chunks()]).decode(errors="replace")
