"""Which of the conversation a request holds: whole turns, newest first, without holes."""

from collections.abc import Sequence
from dataclasses import dataclass

from subpoint.assistant.messages import Attachment, Call, Reply, Turn, Wire, as_sent, compact
from subpoint.assistant.providers.adapter import Adapter
from subpoint.core.wording import counted

# The list's brackets, the notice of dropped turns, and what an adapter adds, such as cache marks.
_RESERVED_BYTES = 400
_LONG_ARGUMENTS = 400


@dataclass(frozen=True)
class HistoryWindow:
    notice: list[Wire]
    messages: list[Wire]
    used_bytes: int
    dropped_turns: int


def _size_of(messages: Sequence[Wire]) -> int:
    return sum(len(as_sent(message)) + 1 for message in messages)


class Windower:
    """A chooser of the turns that fit into a request.

    It remembers each finished turn's wire form, so that a long conversation stays quick.
    """

    def __init__(self, adapter: Adapter, source: str) -> None:
        self._adapter, self._source = adapter, source
        self._finished: dict[int, tuple[Turn, list[Wire], int]] = {}

    def window(
        self, turns: Sequence[Turn], budget_bytes: int, attachments: Sequence[Attachment] = ()
    ) -> HistoryWindow:
        """Return the turns that fit the budget. The last is cut down for good if it outgrows it."""
        *earlier, current = turns
        room = budget_bytes - _RESERVED_BYTES
        message_bytes = _size_of([self._adapter.user(current.message)])
        # A message that is over by itself must still be able to see its calls' results.
        for_replies = room - message_bytes if message_bytes <= room else max(room // 2, 2000)
        replies = self._fitted_replies(current, for_replies)
        used = message_bytes + _size_of(replies)
        kept: list[list[Wire]] = []
        for turn in reversed(earlier):
            messages, size = ([], 0) if turn.is_withdrawn else self._wire(turn)
            if used + size > room:
                break
            used += size
            kept.append(messages)
        dropped = len(earlier) - len(kept)
        withdrawn = sum(turn.is_withdrawn for turn in earlier[dropped:])
        gone = {
            "dropped from this conversation to fit the history budget": dropped,
            "withdrawn from this conversation by the operator": withdrawn,
        }
        said = [f"{counted(count, 'earlier turn')} {why}" for why, count in gone.items() if count]
        notice = f"[{'; '.join(said)}. You cannot see them: say so if asked about them.]"
        return HistoryWindow(
            notice=[self._adapter.user(notice)] if said else [],
            messages=[
                *(message for messages in reversed(kept) for message in messages),
                self._adapter.user(current.message, attachments),
                *replies,
            ],
            used_bytes=used,
            dropped_turns=dropped,
        )

    def reconsider(self) -> None:
        """Forget the finished turns' wire forms, after one of them has been changed."""
        self._finished.clear()

    def size_of_reply(self, replies: Sequence[Reply]) -> int:
        return sum(_size_of(self._reply(reply)) for reply in replies)

    def _wire(self, turn: Turn) -> tuple[list[Wire], int]:
        """Return a finished turn's messages in the provider's format, and their bytes."""
        if id(turn) not in self._finished:
            replies = (message for reply in turn.replies for message in self._reply(reply))
            messages = [self._adapter.user(turn.message), *replies]
            self._finished[id(turn)] = turn, messages, _size_of(messages)
        return self._finished[id(turn)][1:]

    def _reply(self, reply: Reply) -> list[Wire]:
        return self._adapter.reply(reply, is_own=reply.source == self._source)

    def _fitted_replies(self, turn: Turn, room: int) -> list[Wire]:
        """Return a turn's replies as messages, having cut the turn itself to `room` bytes.

        The oldest calls' results are dropped first, and then the oldest replies.
        """
        sizes = [_size_of(self._reply(reply)) for reply in turn.replies]
        for at, reply in enumerate(turn.replies):
            for call in reply.calls:
                if sum(sizes) > room and not call.is_shed:
                    _shed(call)
                    sizes[at] = _size_of(self._reply(reply))
        # Where even the stubs do not fit, whole rounds go, so that no call loses its result.
        while sum(sizes) > room and turn.replies:
            del turn.replies[0], sizes[0]
        return [message for reply in turn.replies for message in self._reply(reply)]


def _shed(call: Call) -> None:
    """Replace a call's result, and long arguments, by a note that they were dropped."""
    stub = {"shed": "This result was dropped to fit the history budget."}
    if call.result_id:
        stub |= {"id": call.result_id, "hint": "read_result gives it again."}
    if len(call.arguments) > _LONG_ARGUMENTS:
        call.arguments = compact({"shed": "The arguments were dropped too."})
    call.result, call.is_shed = min(call.result, compact(stub), key=len), True
