"""The Python side of a model inside the page, with the page's side scripted."""

import asyncio

import pytest

from rig import StillHost
from subpoint.assistant.in_page import InPageTransport
from subpoint.assistant.messages import as_sent
from subpoint.core.errors import SubpointError, UnavailableError
from subpoint.library.records import restore
from subpoint.library.settings import IN_PAGE_URL, Settings
from subpoint.library.store import MemoryStore
from subpoint.views.console import Console

HELLO = {"choices": [{"delta": {"content": "Hello."}, "finish_reason": "stop"}]}
IN_PAGE = {"provider": "in-page", "model": "m.gguf"}


class Engine:
    def __init__(self, *chunks):
        self.chunks, self.sent = list(chunks), {}
        self.is_waiting = asyncio.Event()

    def send(self, name, payload=None):
        self.sent[name] = payload

    async def ask(self, name, payload=None):
        if name != "nextChunk":
            return None
        if not self.chunks:
            self.is_waiting.set()
            await asyncio.Event().wait()
        if isinstance(chunk := self.chunks.pop(0), Exception):
            raise chunk
        return chunk


async def connected(engine):
    console = Console(StillHost(), MemoryStore(), None, engine)
    await console.handle("configure", IN_PAGE)
    return console


def test_a_servers_address_key_and_context_do_not_follow_into_the_page():
    hosted = Settings(base_url="https://a.example/v1", api_key="secret", context_tokens=200_000)
    inside = hosted.changed(IN_PAGE)
    assert (inside.base_url, inside.api_key, inside.context_tokens) == (IN_PAGE_URL, "", 8192)
    assert inside.changed({"base_url": "http://localhost:1/v1"}).provider == "openai-compatible"
    assert not inside.changed({"provider": "anthropic"}).has_model


def test_settings_of_version_1_open():
    stored = '{"format":"subpoint.settings","version":1,"base_url":"http://x/v1","model":"m"}'
    assert restore(Settings, stored) == Settings(base_url="http://x/v1", model="m")


async def test_an_overflow_is_tried_again_with_a_smaller_window():
    full = UnavailableError("request (9000 tokens) exceeds the available context size (8192)")
    console = await connected(Engine(full, HELLO, None))
    assert (await console.chat.ask("Hi")).text == "Hello."


async def test_reading_shows_progress_and_stop_ends_the_completion():
    engine = Engine({"choices": [], "prompt_progress": {"processed": 250, "total": 1000}})
    console = await connected(engine)
    asking = asyncio.ensure_future(console.chat.ask("Hi"))
    await engine.is_waiting.wait()
    assert console.page.model_activity.share == 0.25
    console.chat.cancel()
    assert (await asking).cancelled
    assert engine.sent["endCompletion"] == engine.sent["startCompletion"]["id"]
    assert console.page.model_activity is None


async def test_a_picture_is_refused_before_the_model_loads():
    transport = InPageTransport(None, Engine(), lambda: Settings().changed(IN_PAGE))
    body = {"model": "m.gguf", "messages": [{"content": [{"type": "image_url"}]}]}
    with pytest.raises(SubpointError, match="no PDFs or images"):
        async with transport.open("POST", IN_PAGE_URL, {}, as_sent(body)):
            pass


@pytest.mark.parametrize(
    ("name", "size", "start", "refusal"),
    [
        ("model.safetensors", 100, "\0\0\0\0", "not a GGUF file"),
        ("big-00001-of-00003.gguf", 100, "GGUF", "split model"),
        ("big.gguf", 5 * 10**9, "GGUF", "2.14 GB at most"),
    ],
)
async def test_a_file_that_cannot_run_is_not_copied(console, screen, name, size, start, refusal):
    await console.start()
    await console.handle("take_model_file", {"name": name, "size": size, "start": start})
    assert refusal in screen.latest["toast"]
    assert "keepModel" not in screen.latest
