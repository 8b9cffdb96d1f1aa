"""What an adapter does: our messages to a wire format, and its events back to a reply."""

from collections.abc import AsyncIterator, Callable, Sequence
from typing import Protocol

from subpoint.assistant.messages import Attachment, Reply, Wire
from subpoint.tools.tool import Tool

OnText = Callable[[str], None]


class Adapter(Protocol):
    @property
    def path(self) -> str: ...

    def headers(self, api_key: str) -> dict[str, str]: ...

    def tool(self, tool: Tool) -> Wire: ...

    def user(self, text: str, attachments: Sequence[Attachment] = ()) -> Wire:
        """Return a user's message. An attachment is an image, a PDF, or text to send as it is."""

    def reply(self, reply: Reply, *, is_own: bool) -> list[Wire]:
        """Return a reply and its calls' results. `is_own` says that this same model gave it."""

    def body(
        self, model: str, instructions: str, messages: Sequence[Wire], tools: Sequence[Wire]
    ) -> Wire:
        """Return a request's body, and leave the arguments unchanged. The snapshot comes last."""

    async def read(self, events: AsyncIterator[Wire], on_text: OnText) -> Reply:
        """Read a reply. Raise `ProviderError` for an error event, or if the stream ends early."""


def bearer(api_key: str) -> dict[str, str]:
    return {"Authorization": f"Bearer {api_key}"} if api_key else {}
