"""Where the operator types: messages, slash commands, the @ menu and the palette."""

import re
from typing import NamedTuple

from subpoint.assistant.attachments import attach
from subpoint.notes.paths import kind_of
from subpoint.scene.lookup import folded, search_satellites
from subpoint.scene.scene import Scene
from subpoint.scene.view import Subject
from subpoint.tools.commands import nearest_tools, read_arguments, split_command
from subpoint.tools.tool import Tool
from subpoint.views.forms.actions import open_form
from subpoint.views.page import TABS, Page, action, painter
from subpoint.views.pages.notes import NOTE_COMMANDS, run_note_command
from subpoint.views.rendering import render
from subpoint.views.shell import run

_SUGGESTED = 8
_MENTION = re.compile(r"(?:^|\s)@([^@\n]{0,40})$")


class Named(NamedTuple):
    subject: Subject
    name: str


@painter
async def paint_composer(page: Page) -> None:
    chat, scene = page.chat, page.workbench.scene
    pins = [Named(pin, name) for pin in chat.pins if (name := pin.name_in(scene))]
    page.show("chips", render("chips.html", chat=chat, pins=pins))
    page.show("chat-head", render("chat-head.html", chat=chat, settings=page.workbench.settings))
    if page.is_stale("busy", chat.is_busy):
        page.screen.send("busy", chat.is_busy)


@action
async def send(page: Page, text: str) -> bool:
    """True once the text is taken. Otherwise it stays in the box, to be mended."""
    if not text.lstrip().startswith("/"):
        page.chat.check(text)
        page.in_background(page.chat.ask(text))
        return True
    name, rest = split_command(text)
    if name in ("", "help"):
        await open_palette(page)
        return True
    if name in NOTE_COMMANDS:
        await run_note_command(page, name, rest)
        return True
    tool = page.workbench.tool(name)
    arguments = read_arguments(tool, rest)
    if not arguments and any(field.required or field.name == "text" for field in tool.fields[:1]):
        await open_form(page, tool.name)
    else:
        tool.parse(arguments, clock=page.workbench.clock)
        await run(page, tool.name, arguments)
    return True


@action
async def stop(page: Page) -> None:
    page.chat.cancel()


@action
async def suggest(page: Page, text: str) -> str:
    """What to offer for the text before the caret."""
    tools = page.workbench.tools()
    if mention := _MENTION.search(text):
        subjects = _subjects(page.workbench.scene, mention[1])
        files = await page.workbench.notes.files() if page.workbench.settings.notes else ()
        topics = [p for p in files if kind_of(p) == "topic" and folded(mention[1]) in folded(p)]
        replaces = len(mention[1]) + 1
        return render("suggestions.html", subjects=subjects, topics=topics[:4], replaces=replaces)
    if not text.startswith("/"):
        return ""
    name, _ = split_command(text)
    if name in tools and " " in text:
        return render("suggestions.html", usage=tools[name])
    if " " in text:
        return ""
    commands = {c: about for c, about in NOTE_COMMANDS.items() if name and c.startswith(name)}
    commands = commands if page.workbench.settings.notes else {}
    commands |= {tool.name: tool.description for tool in _tools(tools, name)[:_SUGGESTED]}
    return render("suggestions.html", commands=commands, replaces=len(text))


def _subjects(scene: Scene, query: str) -> list[Named]:
    wanted, fleet = folded(query), scene.system.fleet
    named = [
        Named(Subject(kind="gateway", id=gateway_id), label)
        for gateway_id, label in scene.gateway_labels.items()
    ]
    named += [
        Named(Subject(kind="constellation", id=each.name), each.name)
        for each in scene.constellations
        if each.enabled
    ]
    found = [each for each in named if wanted in folded(each.name)]
    found.sort(key=lambda each: not folded(each.name).startswith(wanted))
    found += [
        Named(Subject(kind="satellite", id=str(fleet.ids[index])), fleet.names[index])
        for index in search_satellites(fleet, query, _SUGGESTED)[0]
    ]
    return found[:_SUGGESTED]


def _tools(tools: dict[str, Tool], query: str) -> list[Tool]:
    wanted = folded(query).replace(" ", "_").lstrip("/")
    by_name = [name for name in tools if wanted in name]
    by_name.sort(key=lambda name: not name.startswith(wanted))
    by_words = [tool.name for tool in nearest_tools(query, tools.values(), _SUGGESTED)]
    return [tools[name] for name in dict.fromkeys([*by_name, *by_words])]


@action
async def open_palette(page: Page) -> None:
    page.dialog("palette.html")


@action
async def search_palette(page: Page, text: str) -> str:
    return render(
        "suggestions.html",
        tabs=[name for name in TABS if text and name.startswith(folded(text)) and name != "shared"],
        forms=_tools(page.workbench.tools(), text),
        subjects=_subjects(page.workbench.scene, text)[:4] if text else [],
    )


@action
async def pin(page: Page, kind: str, id: str) -> None:
    page.chat.pin(Subject.model_validate({"kind": kind, "id": id}))
    page.touch()


@action
async def unpin(page: Page, kind: str, id: str) -> None:
    page.chat.pins = [each for each in page.chat.pins if (each.kind, each.id) != (kind, id)]
    page.touch()


@action
async def pin_topic(page: Page, path: str, pinned: bool = True) -> None:
    page.chat.topics = [each for each in page.chat.topics if each != path] + [path] * pinned
    page.touch()


@action
async def pin_again(page: Page) -> None:
    for subject in page.chat.last_pins:
        page.chat.pin(subject)
    page.touch()


@action
async def attach_file(page: Page, name: str, data: bytes) -> None:
    page.chat.attachments = await attach(page.workbench.host, page.chat.attachments, name, data)
    page.touch()


@action
async def detach(page: Page, name: str) -> None:
    page.chat.attachments = [each for each in page.chat.attachments if each.name != name]
    page.touch()
