"""A model inside the page, behind the same `Transport` as a server's.

wllama holds llama.cpp's own Chat Completions code, so the adapter and the turn need not know.
The other end is static/js/model/.
"""

import itertools
import json
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from subpoint.assistant.messages import Wire, as_sent
from subpoint.assistant.providers.failures import ProviderError
from subpoint.assistant.transport import Response, Transport
from subpoint.core.errors import UnavailableError
from subpoint.library.settings import IN_PAGE_URL, Settings

# A small model can repeat itself without end, and a CPU would take hours to fill the context.
_SAMPLING = {"temperature": 0, "max_tokens": 1024, "return_progress": True}

# SmolLM's own templates leave out an assistant's calls, so llama.cpp cannot learn from them how
# to read one. This one has the format of calls that SmolLM3 was trained on, with thinking off.
_SMOLLM_TEMPLATE = r"""
{%- set has_system = messages[0].role == 'system' -%}
{{- '<|im_start|>system\n## Metadata\n\nReasoning Mode: /no_think\n\n' -}}
{{- '## Custom Instructions\n\n' + (messages[0].content if has_system else '') + '\n\n' -}}
{%- if tools -%}
  {{- '### Tools\n\nYou may call one or more functions to assist with the user query.\n' -}}
  {{- 'You are provided with function signatures within <tools></tools> XML tags:\n\n<tools>\n' -}}
  {%- for tool in tools -%}{{- (tool | tojson) + '\n' -}}{%- endfor -%}
  {{- '</tools>\n\nFor each function call, return a json object with function name and ' -}}
  {{- 'arguments within <tool_call></tool_call> XML tags:\n<tool_call>\n' -}}
  {{- '{"name": <function-name>, "arguments": <args-json-object>}\n</tool_call>\n\n' -}}
{%- endif -%}
{{- '<|im_end|>\n' -}}
{%- set answer = '<|im_start|>assistant\n<think>\n\n</think>\n' -%}
{%- for message in messages -%}
  {%- if message.role == 'assistant' -%}
    {{- answer + (message.content or '') -}}
    {%- for call in message.tool_calls or [] -%}
      {{- ('' if loop.first else '\n') + '<tool_call>\n{"name": "' + call.function.name -}}
      {{- '", "arguments": ' + (call.function.arguments | tojson) + '}\n</tool_call>' -}}
    {%- endfor -%}
    {{- '<|im_end|>\n' -}}
  {%- elif message.role != 'system' -%}
    {{- '<|im_start|>user\n' + message.content + '<|im_end|>\n' -}}
  {%- endif -%}
{%- endfor -%}
{%- if add_generation_prompt -%}{{- answer -}}{%- endif -%}
""".strip()


class Screen(Protocol):
    """The page's main thread, which draws, and which runs a model inside the page."""

    def send(self, name: str, payload: Any = None) -> None: ...

    async def ask(self, name: str, payload: Any = None) -> Any: ...


class Activity(NamedTuple):
    """What the in-page model is busy with. On a CPU, minutes can pass before its first word."""

    text: str
    share: float | None = None


class InPageTransport:
    """A transport that answers at `IN_PAGE_URL`, and leaves other addresses to the network."""

    def __init__(
        self, network: Transport, main_thread: Screen, settings: Callable[[], Settings]
    ) -> None:
        self.on_activity: Callable[[Activity | None], None] = lambda _: None
        self._network, self._main_thread, self._settings = network, main_thread, settings
        self._ids = itertools.count()

    def open(
        self, method: str, url: str, headers: Mapping[str, str], body: bytes | None = None
    ) -> AbstractAsyncContextManager[Response]:
        if not url.startswith(IN_PAGE_URL):
            return self._network.open(method, url, headers, body)
        if body is None:
            raise ProviderError("Choose a model's file in Settings.")
        return self._complete(json.loads(body))

    @asynccontextmanager
    async def _complete(self, body: Wire) -> AsyncIterator[Response]:
        """Load the model and start a completion, which ends when the context is left."""
        _require_text(body)
        settings, request_id = self._settings(), next(self._ids)
        if settings.provider != "in-page" or settings.model != body["model"]:
            raise ProviderError("The model was changed in Settings. Send the message again.")
        try:
            self.on_activity(Activity("Loading the model"))
            await load(self._main_thread, settings)
            self.on_activity(Activity("Reading the request"))
            request = {"id": request_id, "model": _model(settings), "body": body | _SAMPLING}
            self._main_thread.send("startCompletion", request)
            yield await self._response(request_id)
        finally:
            self._main_thread.send("endCompletion", request_id)
            self.on_activity(None)

    async def _response(self, request_id: int) -> Response:
        """Return the model's answer as a response. A refusal comes as llama-server's would."""
        try:
            first = await self._main_thread.ask("nextChunk", request_id)
        except UnavailableError as refusal:
            return _Response(400, _once(as_sent({"error": str(refusal)})))
        return _Response(200, self._events(request_id, first))

    async def _events(self, request_id: int, chunk: Wire | None) -> AsyncIterator[bytes]:
        """Yield the model's chunks as server-sent events, and report what it is busy with."""
        while chunk:
            reading = chunk.get("prompt_progress")
            if reading and reading["processed"] < reading["total"]:
                done, total = reading["processed"], reading["total"]
                text = f"Reading the request: {done:,} of {total:,} tokens"
                self.on_activity(Activity(text, done / total))
            else:
                self.on_activity(Activity("Writing"))
            yield b"data: " + as_sent(chunk) + b"\n\n"
            try:
                chunk = await self._main_thread.ask("nextChunk", request_id)
            except UnavailableError as error:
                raise ProviderError(f"The model inside this page stopped: {error}") from None


async def load(main_thread: Screen, settings: Settings) -> None:
    """Load the model inside the page, unless it is loaded already."""
    try:
        await main_thread.ask("loadModel", _model(settings))
    except UnavailableError as error:
        raise ProviderError(
            f"{settings.model} could not be loaded: “{error}” In Settings, choose another file "
            "or a smaller context."
        ) from None


def _model(settings: Settings) -> Wire:
    """Return the model's name and wllama's `LoadModelParams`.

    One slot lets each round reuse the last one's prompt.
    """
    options: Wire = {
        "n_ctx": settings.context_tokens,
        "n_parallel": 1,
        "jinja": True,
        "warmup": False,
        "default_template_kwargs": {"enable_thinking": False},
    }
    if "smollm" in settings.model.lower():
        options["chat_template"] = _SMOLLM_TEMPLATE
    return {"name": settings.model, "options": options}


def _require_text(body: Wire) -> None:
    """Refuse a request that holds an image or a PDF, which a model in the page cannot read."""
    contents = [
        message["content"] for message in body["messages"] if isinstance(message["content"], list)
    ]
    if any(part["type"] != "text" for parts in contents for part in parts):
        raise ProviderError(
            "A model inside this page takes no PDFs or images. Edit the message, and attach their "
            "text instead."
        )


@dataclass
class _Response:
    status: int
    _chunks: AsyncIterator[bytes]

    def header(self, name: str) -> str | None:
        return None

    def chunks(self) -> AsyncIterator[bytes]:
        return self._chunks


async def _once(chunk: bytes) -> AsyncIterator[bytes]:
    yield chunk
