"""What is offered for a few typed letters: in the / and @ menus, and in the palette."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from subpoint.core.progress import Progress
from subpoint.notes.paths import kind_of
from subpoint.scene.lookup import folded, search_satellites
from subpoint.scene.scene import Scene
from subpoint.scene.view import Subject
from subpoint.tools.commands import split_command
from subpoint.tools.tool import Tool
from subpoint.views.page import TABS, Page, action
from subpoint.views.pages.notes import NOTE_COMMANDS
from subpoint.views.rendering import render

_SUGGESTED = 8
_EXTRAS = ("import files", "keyboard shortcuts")
"""What the palette offers beside tools, tabs and subjects."""
_NEED_A_SUBJECT = ("shared", "sky", "pass")
"""The tabs that show nothing unless the address goes on to name a scenario, a site or a pass."""
_MENTION = re.compile(r"(?:^|\s)@([^@\n]{0,40})$")


class Named(NamedTuple):
    subject: Subject
    name: str


@action
async def suggest(page: Page, text: str) -> str:
    """Return the menu to offer for the text before the caret."""
    tools = page.workbench.tools()
    if mention := _MENTION.search(text):
        subjects = _subjects(page.workbench.scene, mention[1])
        files = await page.workbench.notes.files() if page.workbench.settings.notes else ()
        topics = [p for p in files if kind_of(p) == "topic" and folded(mention[1]) in folded(p)]
        replaces = len(mention[1]) + 1
        return render("suggestions.html", subjects=subjects, topics=topics[:4], replaces=replaces)
    if not text.startswith("/"):
        if page.is_stale("typing words", True):
            page.in_background(_build_fields(tools.values()))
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


async def _build_fields(tools: Iterable[Tool]) -> None:
    """Build every tool's schema while the operator types, since reading a message needs them."""
    for tool in tools:
        if tool.fields:
            await Progress.yield_control()


def _subjects(scene: Scene, query: str) -> list[Named]:
    """List the gateways, constellations and satellites whose names match what is typed."""
    wanted, fleet = folded(query), scene.system.fleet
    named = [
        Named(Subject(kind="gateway", id=gateway_id), label)
        for gateway_id, label in scene.gateway_labels.items()
    ]
    named += [
        Named(Subject(kind="constellation", id=constellation.name), constellation.name)
        for constellation in scene.constellations
        if constellation.enabled
    ]
    found = [other for other in named if wanted in folded(other.name)]
    found.sort(key=lambda named: not folded(named.name).startswith(wanted))
    found += [
        Named(Subject(kind="satellite", id=str(fleet.ids[index])), fleet.names[index])
        for index in search_satellites(fleet, query, _SUGGESTED)[0]
    ]
    return found[:_SUGGESTED]


def _tools(tools: dict[str, Tool], query: str) -> list[Tool]:
    """List the tools that match what is typed: by name, by caption and then by their words."""
    # Imported late: the page starts without the reader.
    from subpoint.language.ranking import nearest_tools

    wanted = folded(query).replace(" ", "_").lstrip("/")
    by_name = [name for name in tools if wanted in name]
    by_name.sort(key=lambda name: not name.startswith(wanted))
    by_name += [name for name, tool in tools.items() if folded(query) in folded(tool.caption)]
    by_words = [tool.name for tool in nearest_tools(query, tools.values(), _SUGGESTED)]
    return [tools[name] for name in dict.fromkeys([*by_name, *by_words])]


@action
async def open_palette(page: Page) -> None:
    page.dialog("palette.html")


@action
async def search_palette(page: Page, text: str) -> str:
    """Return the palette's options for a typed text: tabs, extras, tools and subjects."""
    tabs = [name for name in TABS if name not in _NEED_A_SUBJECT]
    return render(
        "suggestions.html",
        tabs=[name for name in tabs if text and name.startswith(folded(text))],
        extras=[name for name in _EXTRAS if text and folded(text) in name],
        forms=_tools(page.workbench.tools(), text),
        subjects=_subjects(page.workbench.scene, text)[:4] if text else [],
    )
