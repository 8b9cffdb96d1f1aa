"""What a conversation holds, which a turn reads and adds to."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from subpoint.assistant.steps import Steps
from subpoint.assistant.transcript import Transcript
from subpoint.core.limits import HISTORY_BYTES
from subpoint.tools.workbench import Workbench

if TYPE_CHECKING:
    from subpoint.assistant.endpoint import Endpoint
    from subpoint.assistant.messages import Turn
    from subpoint.assistant.request import Request


@dataclass(frozen=True)
class Meter:
    used_bytes: int = 0
    budget_bytes: int = HISTORY_BYTES
    first_turn: int = 0
    """The index of the oldest turn that the model is still sent."""

    @property
    def is_full(self) -> bool:
        """Whether the history fills its budget, so that the next request will drop turns."""
        return self.used_bytes >= self.budget_bytes


class ConversationState:
    def __init__(self, workbench: Workbench, first_endpoint: "Callable[[], Endpoint]") -> None:
        self.workbench = workbench
        self.transcript = Transcript()
        self.steps = Steps(workbench, self.transcript)
        self.turns: list[Turn] = []
        self.requests: dict[int, Request] = {}
        """The requests that were sent, by the id of the answer that each brought."""
        self.call_ids: set[str] = set()
        self.meter = Meter()
        self._first_endpoint = first_endpoint
        self._endpoint: Endpoint | None = None

    @property
    def endpoint(self) -> "Endpoint":
        endpoint = self._endpoint or self._first_endpoint()
        self._endpoint = endpoint.following(self.workbench.settings)
        return self._endpoint

    @property
    def current_meter(self) -> Meter:
        """The meter, with a smaller context shown before the next request has measured it."""
        from subpoint.assistant.budget import Budget

        most = Budget.for_context(self.endpoint.context_tokens).history()
        return replace(self.meter, budget_bytes=min(self.meter.budget_bytes, most))
