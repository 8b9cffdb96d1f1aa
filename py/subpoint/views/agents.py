"""Offers the tools to an agent in the browser, by WebMCP, while the operator allows it."""

import asyncio
from dataclasses import dataclass, field
from typing import Any

from subpoint.core.errors import InputError
from subpoint.tools.outcome import Outcome
from subpoint.views.page import Page, action, painter


@dataclass
class _AgentState:
    is_offered: bool = False
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    calls: "dict[int, asyncio.Task[Any]]" = field(default_factory=dict)
    """The calls that are running, by the number that the main thread gave each."""


@painter
async def follow_agents_setting(page: Page) -> None:
    if page.has_tools:
        await offer_tools(page)


async def offer_tools(page: Page) -> None:
    """Register the tools or withdraw them, as the setting now says."""
    state = page.state(_AgentState)
    async with state.turn:
        if (is_allowed := page.workbench.settings.agents) == state.is_offered:
            return
        # Imported late: few visits have an agent.
        from subpoint.assistant.agents import listing

        for task in [] if is_allowed else state.calls.values():
            task.cancel()
        await page.screen.ask("offerTools", listing(page.workbench) if is_allowed else [])
        state.is_offered = is_allowed


@action
async def agent_call(page: Page, number: int, name: str, arguments: dict[str, Any]) -> Any:
    """Answer an agent's call. It is a step of the transcript, and needs a model's approvals."""
    from subpoint.assistant.agents import AGENT, answer

    workbench, steps, calls = page.workbench, page.chat.steps, page.state(_AgentState).calls

    async def run(tool: str, given: dict[str, Any]) -> Outcome:
        await workbench.follow_other_tabs()
        if not workbench.settings.agents:
            raise InputError("The operator has not allowed agents. The switch is in Settings.")
        step = steps.begin(tool, given)
        page.chat.transcript.update(step, is_an_agents=True)
        return await steps.run(step, given, AGENT)

    calls[number] = page.in_background(answer(workbench, name, arguments, run))
    try:
        return await calls[number]
    finally:
        del calls[number]


@action
async def agent_cancel(page: Page, number: int) -> None:
    if task := page.state(_AgentState).calls.get(number):
        task.cancel()
