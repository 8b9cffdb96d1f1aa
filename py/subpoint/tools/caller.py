"""Who is calling a tool."""

from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field

from subpoint.core.errors import SubpointError
from subpoint.core.progress import Progress
from subpoint.scene.view import Subject


class DeclinedError(SubpointError):
    """The operator declined a call."""


@dataclass(frozen=True)
class Caller:
    """The one who calls a tool, which is the operator unless `model` is given."""

    model: str = ""
    approve: Callable[[str], Awaitable[bool]] | None = None
    pins: Sequence[Subject] = ()
    attachments: Mapping[str, str] = field(default_factory=dict)
    progress: Progress = field(default_factory=Progress)
    is_agent: bool = False
    """Whether the model is the user's own agent, from outside, which has no use of the notes."""
    in_workflow: bool = False
    by_id: bool = False
    """Whether references are ids and are not to be taken for names, as in a button's call."""
    save: Callable[[str, str, AsyncIterator[str]], Awaitable[None]] | None = None
    """A function that saves a long file in pieces, given its name and media type."""

    async def require_approval(self, question: str) -> None:
        if self.model and not (self.approve and await self.approve(question)):
            raise DeclinedError("The operator did not approve this, so nothing was changed.")
