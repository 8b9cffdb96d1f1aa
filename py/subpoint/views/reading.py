"""With no model connected, typed words become a filled form. It is the console's reading."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING, Any

from subpoint.assistant.transcript import Message, Notice
from subpoint.core.errors import InputError
from subpoint.tools.caller import Caller
from subpoint.views.captions import in_words
from subpoint.views.forms.actions import FormState, sent_by_form, show_form, submit
from subpoint.views.forms.texts import fields_for
from subpoint.views.page import Page, action
from subpoint.views.shell import run_and_download

if TYPE_CHECKING:
    from subpoint.language.proposals import Proposal

_NOTHING_FITS = (
    "The console found nothing that it can do in those words. Try something like “next pass over "
    "Troll” with your own names, or type / for all commands."
)


@dataclass
class _ReadingState:
    text: str = ""
    proposals: "Sequence[Proposal]" = ()


@action
async def read_words(page: Page, text: str, is_new: bool = True) -> None:
    """A new message goes into the transcript and takes the pins. An old one had its own."""
    # Imported late: the reader needs every tool, and the page starts without them.
    from subpoint.language.proposals import propose

    chat, workbench = page.chat, page.workbench
    asked = (each for each in chat.transcript.latest(Message) if each.text.startswith(text))
    pins = chat.pins if is_new else [pin for each in islice(asked, 1) for pin, _ in each.pins]
    proposals = await propose(workbench.context(Caller(pins=tuple(pins))), text)
    if is_new:
        named = [(pin, name) for pin in pins if (name := pin.name_in(workbench.scene))]
        chat.transcript.add(Message(text=text, pins=named))
        chat.pins, chat.last_pins = [], pins or chat.last_pins
    if proposals:
        state = page.state(_ReadingState)
        state.text, state.proposals = text, proposals
        await show_reading(page)
    else:
        chat.transcript.add(Notice(text=_NOTHING_FITS, offers_connection=is_new))


@action
async def show_reading(page: Page, number: int = 0) -> None:
    """The last call's form. Any calls before it are named, and run first."""
    state = page.state(_ReadingState)
    text, proposals = state.text, state.proposals
    *earlier, last = proposals[number].calls
    await show_form(
        page,
        fields_for(page.workbench, last.tool, last.arguments),
        last.arguments,
        tool=last.tool.name,
        title=last.tool.caption,
        description=in_words(last.tool.description, last.tool.fields),
        verb=last.tool.verb,
        submit={"action": "run_reading", "arguments": {"number": number}},
        reading={"text": text, "proposals": proposals, "number": number, "earlier": earlier},
    )


@action
async def run_reading(page: Page, number: int, values: dict[str, str]) -> None:
    *earlier, last = page.state(_ReadingState).proposals[number].calls

    async def work() -> None:
        shown = {field.name for field in page.state(FormState).fields}
        arguments: dict[str, Any] = {k: v for k, v in last.arguments.items() if k not in shown}
        arguments |= sent_by_form(page, last.tool, values)
        # A slip in the form must not leave the earlier calls made.
        last.tool.parse(arguments, clock=page.workbench.clock)
        for call in earlier:
            await run_and_download(page, call.tool.name, call.arguments)
        try:
            await run_and_download(page, last.tool.name, arguments)
        except InputError:
            # They stay made, so sending the form again must not repeat them.
            page.state(_ReadingState).proposals[number].calls[:-1] = []
            raise

    await submit(page, work(), page.state(FormState).fields, values)
