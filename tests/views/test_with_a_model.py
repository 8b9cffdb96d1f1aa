"""The conversation's controls while a model is connected."""

import asyncio

from rig import StillHost
from scripted.model import ScriptedModel, use
from subpoint.assistant.agents import AGENT
from subpoint.assistant.messages import Attachment
from subpoint.assistant.transcript import Message
from subpoint.library.store import MemoryStore
from subpoint.views.chat import resend
from subpoint.views.composer import paint_composer
from subpoint.views.console import Console


async def connected(screen, **settings):
    model = ScriptedModel()
    console = Console(StillHost(), MemoryStore(), model, screen)
    address = {"base_url": "http://127.0.0.1:1/v1", "model": "scripted"}
    await console.workbench.configure(address | settings)
    return console, model


async def test_edit_can_leave_an_attachment_out(screen):
    console, model = await connected(screen)
    console.chat.attachments = [Attachment(name, "text", f"all of {name}") for name in "ab"]
    await console.chat.ask("read these")
    sent = next(console.chat.transcript.latest(Message))
    await resend(console.page, sent.id, {"text": "again", "file-0": "false", "file-1": "true"})
    while len(model.raw_requests) < 2:
        await asyncio.sleep(0)
    assert b"all of b" in model.raw_requests[1]
    assert b"all of a" not in model.raw_requests[1]


async def test_the_meter_counts_the_turns_that_were_dropped(screen):
    console, _ = await connected(screen, context_tokens=8192)
    for text in ("word " * 2500, "word " * 2500):
        await console.chat.ask(text)
    await paint_composer(console.page)
    assert "1 turn dropped" in screen.latest["chat-head"]["html"]


async def test_an_agent_finds_no_summary_that_a_model_wrote(screen):
    console, model = await connected(screen)
    model.script = [use("find_passes", hours=0.1)]
    await console.chat.ask("passes")
    asked = "search_library", {"kind": "summary"}
    assert (await console.workbench.call(*asked)).data["artifacts"]
    assert not (await console.workbench.call(*asked, AGENT)).data["artifacts"]
