"""Where the operator types: messages and slash commands, with their pins and attachments."""

import asyncio
from typing import Any

from subpoint.assistant.attachments import attach
from subpoint.assistant.transcript import Notice
from subpoint.tools.commands import read_arguments, split_command
from subpoint.tools.local_times import check_arguments
from subpoint.views.forms.actions import open_form
from subpoint.views.page import Page, action, painter
from subpoint.views.pages.notes import NOTE_COMMANDS, run_note_command
from subpoint.views.reading import read_words
from subpoint.views.rendering import render
from subpoint.views.shell import run_and_download
from subpoint.views.suggestions import Named, open_palette


@painter
async def paint_composer(page: Page) -> None:
    """Show the chips, the chat's header and the examples, and whether a turn is running."""
    chat, scene = page.chat, page.workbench.scene
    pins = [Named(pin, name) for pin in chat.pins if (name := pin.name_in(scene))]
    page.show("chips", render("chips.html", chat=chat, pins=pins))
    page.show("chat-head", render("chat-head.html", chat=chat, settings=page.workbench.settings))
    page.show("examples", render("examples.html", scene=scene))
    if page.is_stale("busy", chat.is_busy):
        page.screen.send("busy", chat.is_busy)


@action
async def send(page: Page, text: str) -> bool:
    """Take a message and return True. A refused one stays in the box, to be mended."""
    await _begin(page, text)
    return True


@action
async def send_and_wait(page: Page, text: str) -> bool:
    """Take a message that others follow, and return whether its work ended well."""
    if not (work := await _begin(page, text)):
        return True
    await asyncio.wait([work])
    # A turn that fails or is cancelled does not raise, but ends in a notice.
    broke_off = any(
        isinstance(entry, Notice) and entry.turn is not None
        for entry in page.chat.transcript.entries[-1:]
    )
    return not (work.cancelled() or work.exception() or broke_off)


async def _begin(page: Page, text: str) -> "asyncio.Task[Any] | None":
    """Start what a sent text asks for: a command, a model's turn or a reading of its words."""
    if not text.lstrip().startswith("/"):
        page.chat.check(text)
        if page.workbench.settings.has_model:
            return page.in_background(page.chat.ask(text))
        return await read_words(page, text)
    name, rest = split_command(text)
    if not name or (name == "help" and not rest):
        await open_palette(page)
        return None
    if name in NOTE_COMMANDS:
        return await run_note_command(page, name, rest)
    tool = page.workbench.tool(name)
    arguments = read_arguments(tool, rest, page.workbench.scene)
    if not arguments and any(field.required or field.name == "text" for field in tool.fields[:1]):
        await open_form(page, tool.name)
        return None
    await check_arguments(page.workbench, tool, arguments)
    return page.in_background(run_and_download(page, tool.name, arguments))


@action
async def stop(page: Page) -> None:
    page.chat.cancel()


@action
async def clear_pins(page: Page) -> None:
    page.chat.pins, page.chat.topics = [], []
    page.screen.send("focus", "message")


@action
async def unpin(page: Page, kind: str, id: str) -> None:
    page.chat.pins = [pin for pin in page.chat.pins if (pin.kind, pin.id) != (kind, id)]


@action
async def pin_topic(page: Page, path: str, pinned: bool = True) -> None:
    page.chat.topics = [topic for topic in page.chat.topics if topic != path]
    if pinned:
        page.chat.topics.append(path)


@action
async def pin_again(page: Page) -> None:
    """Pin the subjects and topics of the last message that had any."""
    for subject in page.chat.last_pins:
        page.chat.pin(subject)
    for path in page.chat.last_topics:
        await pin_topic(page, path)


@action
async def attach_file(page: Page, name: str, data: bytes) -> None:
    page.chat.attachments = await attach(page.workbench.host, page.chat.attachments, name, data)


@action
async def detach(page: Page, name: str) -> None:
    """Remove an attachment from the message that is being written."""
    page.chat.attachments = [
        attachment for attachment in page.chat.attachments if attachment.name != name
    ]
