"""The connected model's server: requests, retries, and what we learn of its context."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

from subpoint.assistant import ollama
from subpoint.assistant.messages import Reply, Wire, as_sent, well_formed
from subpoint.assistant.providers.adapter import OnText
from subpoint.assistant.providers.dialects import adapted_to, adapter_for
from subpoint.assistant.providers.events import read_events
from subpoint.assistant.providers.failures import (
    BusyError,
    DialectError,
    ProviderError,
    cut_stream,
    failure,
)
from subpoint.assistant.server import RefusedError, Server
from subpoint.assistant.transport import NetworkError, Transport
from subpoint.assistant.window import Windower
from subpoint.library.settings import Settings

BACKOFF_S = (0.5, 1.5, 4.0)

_LONGEST_WAIT_S = 60
_OLLAMA_PORT = ":11434"


class Endpoint:
    def __init__(self, settings: Settings, transport: Transport) -> None:
        self.settings = settings
        self.source = f"{settings.provider} {settings.base_url} {settings.model}"
        self.adapter = adapter_for(settings)
        self.windower = Windower(self.adapter, self.source)
        self.learnt_tokens: int | None = None
        """A context size that the server stated or that an overflow showed, for this visit."""
        self.is_ollama = urlsplit(settings.base_url).netloc.endswith(_OLLAMA_PORT)
        self.sampling: dict[str, float] = {}
        self._has_listed = False
        # Anthropic's SDK takes the address without /v1, so people write it both ways.
        bare = settings.provider == "anthropic" and not settings.base_url.endswith("/v1")
        self._base_url = settings.base_url + ("/v1" if bare else "")
        self._transport = transport
        headers = self.adapter.headers(settings.api_key)
        if settings.provider == "anthropic" and settings.workspace_id:
            headers["anthropic-workspace-id"] = settings.workspace_id
        self._server = Server(settings.base_url, headers, transport)

    def following(self, settings: Settings) -> "Endpoint":
        """Return the endpoint for these settings. What was learnt goes with the model."""
        if settings is self.settings:
            return self
        new = Endpoint(settings, self._transport)
        if (new.source, settings.context_tokens) == (self.source, self.settings.context_tokens):
            new.learnt_tokens, new.is_ollama = self.learnt_tokens, self.is_ollama
            new.adapter, new.windower = self.adapter, self.windower
        return new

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
        """Send a request and return the reply, waiting and retrying while the server is busy."""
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
        """Send a request once, and return the streamed reply with the API key taken out."""
        with self._explained():
            async with self._server.open(self.url, data) as chunks:
                try:
                    reply = await self.adapter.read(read_events(chunks), on_text)
                except NetworkError:
                    raise cut_stream() from None
                except (KeyError, TypeError, AttributeError):
                    raise ProviderError(
                        "The server's answer is not in the wire format chosen in Settings."
                    ) from None
        reply.text, reply.source = self.without_key(well_formed(reply.text)), self.source
        return reply

    async def models(self) -> dict[str, int | None]:
        """Return the server's models by name, each with its context size if that is stated."""
        self._has_listed = True
        paging = "?limit=1000" if self.settings.provider == "anthropic" else ""
        with self._explained():
            listing = await self._server.json(f"{self._base_url}/models{paging}")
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
        """Ask Ollama for the model's context size, and for sampling settings if none are held."""
        tokens = await ollama.context_tokens(self._server, self.settings.model)
        self.learnt_tokens = tokens or self.learnt_tokens
        if not self.sampling:
            self.sampling = await ollama.sampling(self._server, self.settings.model)

    async def recognise_ollama(self) -> None:
        """Detect Ollama on an unusual port by its list of models, before it can cut a request."""
        is_candidate = self._server.is_local and self.settings.provider == "openai-compatible"
        if is_candidate and not (self.is_ollama or self._has_listed):
            with suppress(ProviderError):
                await self.models()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        """Turn a refusal into the error that says what happens next. No error quotes the key."""
        try:
            yield
        except RefusedError as refusal:
            body, has_key = self.without_key(refusal.body), bool(self.settings.api_key)
            error = failure(refusal.status, body, refusal.retry_after, has_key=has_key)
            # llama.cpp reports a chat template's refusal as a 500.
            if refusal.status in (400, 422, 500) and (adapter := adapted_to(self.adapter, body)):
                self.adapter, self.windower = adapter, Windower(adapter, self.source)
                raise DialectError(str(error)) from None
            raise error from None
        except ProviderError as error:
            error.args = (self.without_key(str(error)),)
            raise
