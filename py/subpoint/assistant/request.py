"""One round's request, kept in parts so that the operator can see just what the model saw."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from subpoint.assistant.messages import Wire, as_sent
from subpoint.assistant.providers.adapter import Adapter
from subpoint.assistant.snapshot import Snapshot
from subpoint.assistant.window import HistoryWindow


@dataclass(frozen=True)
class Request:
    """The parts of one request to a model, which never include the API key.

    Its messages are shared with other requests, so keeping it costs little memory.
    """

    adapter: Adapter
    url: str
    model: str
    instructions: str
    tools: list[Wire]
    window: HistoryWindow
    snapshot: Snapshot
    sampling: Mapping[str, float] = field(default_factory=dict)

    def body(self) -> Wire:
        """Return the request in the provider's wire format, with the snapshot as last message."""
        closing = self.adapter.user(self.snapshot.text)
        messages = [*self.window.notice, *self.window.messages, closing]
        body = self.adapter.body(self.model, self.instructions, messages, self.tools)
        return {**body, **self.sampling}

    def parts(self) -> list[tuple[str, str | list[Wire], int]]:
        """Return the title, the content and the size in bytes of each part of the request."""
        parts: dict[str, str | list[Wire]] = {
            "Instructions": self.instructions,
            "Tools": self.tools,
            "Trim notice": self.window.notice,
            "History": self.window.messages,
            **({"Notes": self.snapshot.notes} if self.snapshot.notes else {}),
            "Pins": self.snapshot.pins,
            "Snapshot": self.snapshot.scene,
            **({"Hint": self.snapshot.hint} if self.snapshot.hint else {}),
        }
        return [(title, part, len(as_sent(part)) if part else 0) for title, part in parts.items()]
