"""With no model connected, typed words are read by the console: a question runs, a change waits."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import TYPE_CHECKING, Any

from subpoint.assistant.transcript import Message, Notice
from subpoint.core.errors import InputError
from subpoint.tools.caller import Caller
from subpoint.tools.local_times import check_arguments
from subpoint.views.forms.actions import FormState, sent_by_form, show_tool_form, submit
from subpoint.views.page import Page, action
from subpoint.views.rendering import keep_latest
from subpoint.views.shell import run_and_download

if TYPE_CHECKING:
    from subpoint.language.calls import Proposal

_READINGS_KEPT = 50


@dataclass
class _ReadingState:
    text: str = ""
    proposals: "Sequence[Proposal]" = ()
    """The readings of `text`, which the open form offers."""
    ran: "dict[int, tuple[str, Sequence[Proposal]]]" = field(default_factory=dict)
    """The text and proposals of each reading that ran at once, by its entry in the transcript."""


async def read_words(page: Page, text: str, is_new: bool = True) -> "asyncio.Task[None] | None":
    """Read a message, and run the reading or open its form. Return the work that was started.

    A new message goes into the transcript and takes the pins. An old one had its own.
    """
    # Imported late: the reader needs every tool, and the page starts without them.
    from subpoint.language.proposals import interpreted

    chat, workbench = page.chat, page.workbench
    asked = (
        message for message in chat.transcript.latest(Message) if message.text.startswith(text)
    )
    pins = chat.pins if is_new else [pin for message in islice(asked, 1) for pin, _ in message.pins]
    found = await interpreted(workbench.context(Caller(pins=tuple(pins))), text)
    if is_new:
        named = [(pin, name) for pin in pins if (name := pin.name_in(workbench.scene))]
        chat.transcript.add(Message(text=text, pins=named))
        chat.pins, chat.last_pins = [], pins or chat.last_pins
    if not found.proposals:
        nearest = [tool.name for tool in found.nearest]
        chat.transcript.add(Notice(text=found.message, commands=nearest, offers_connection=True))
        return None
    state, best = page.state(_ReadingState), found.proposals[0]
    if not best.runs_at_once:
        state.text, state.proposals = text, found.proposals
        await show_reading(page)
        return None
    how = f" ({'; '.join(best.readings)})" if best.readings else ""
    notice = chat.transcript.add(Notice(text=best.sentence + how, is_a_reading=True))
    keep_latest(state.ran, notice.id, (text, found.proposals), _READINGS_KEPT)
    return page.in_background(_run_all(page, best))


async def _run_all(page: Page, proposal: "Proposal") -> None:
    for call in proposal.calls:
        await run_and_download(page, call.tool.name, call.arguments)


@action
async def read_again(page: Page, text: str) -> None:
    """Offer the console's own reading of a message that a model has answered."""
    await read_words(page, text, is_new=False)


@action
async def edit_reading(page: Page, entry: int) -> None:
    """Open the form of a reading that has run, with the other readings beside it."""
    state = page.state(_ReadingState)
    if entry not in state.ran:
        raise InputError("That reading is no longer held. Type the request again.")
    state.text, state.proposals = state.ran[entry]
    await show_reading(page)


@action
async def show_reading(page: Page, number: int = 0) -> None:
    """Open the last call's form. Any calls before it are named, and run first."""
    state = page.state(_ReadingState)
    text, proposals = state.text, state.proposals
    *earlier, last = proposals[number].calls
    await show_tool_form(
        page,
        last.tool,
        last.arguments,
        submit={"action": "run_reading", "arguments": {"number": number}},
        reading={"text": text, "proposals": proposals, "number": number, "earlier": earlier},
    )


@action
async def run_reading(page: Page, number: int, values: dict[str, str]) -> None:
    """Run a proposal's calls in order, the last of them with the values from its form."""
    *earlier, last = page.state(_ReadingState).proposals[number].calls

    async def work() -> None:
        shown = {control.name for control in page.state(FormState).fields}
        arguments: dict[str, Any] = {k: v for k, v in last.arguments.items() if k not in shown}
        arguments |= sent_by_form(page, last.tool, values)
        # A slip in the form must not leave the earlier calls made.
        await check_arguments(page.workbench, last.tool, arguments)
        for call in earlier:
            await run_and_download(page, call.tool.name, call.arguments)
        try:
            await run_and_download(page, last.tool.name, arguments)
        except InputError:
            # They stay made, so sending the form again must not repeat them.
            page.state(_ReadingState).proposals[number].calls[:-1] = []
            raise

    await submit(page, work(), page.state(FormState).fields, values)
