"""Conjunction messages that are dropped. Those of one event are assessed together."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from subpoint.core.errors import InputError, SubpointError
from subpoint.core.wording import shortened
from subpoint.formats.intake import Incoming
from subpoint.formats.orbits.cdm import ConjunctionMessage, by_event, read_cdms
from subpoint.views.page import Page

_TOOL = "assess_conjunction"


@dataclass
class _ConjunctionsState:
    dropped: list[ConjunctionMessage] = field(default_factory=list)


async def assess_dropped(page: Page, files: Sequence[Incoming]) -> None:
    """Assess each event of the dropped messages, together with its messages of earlier drops."""
    names: dict[str, str] = {}
    held = page.state(_ConjunctionsState).dropped
    for file in files:
        try:
            messages = read_cdms(file.text)
        except InputError as error:
            page.chat.transcript.note(f"{shortened(file.name)}: {error}", is_error=True)
        else:
            held += messages
            names |= {message.source: file.name for message in messages}
    for event in by_event(held):
        name = next(
            (names[message.source] for message in event[::-1] if message.source in names), None
        )
        if name is None:
            continue
        arguments = {"text": "\n".join(message.source for message in event)}
        shown = f"{name} and {len(event) - 1} more of this event" if event[1:] else name
        # The step shows any refusal or question, and the other events still get their turn.
        with suppress(SubpointError):
            await page.run(_TOOL, arguments, filename=shown)
