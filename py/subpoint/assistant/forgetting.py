"""Takes notes back out of the conversation: at a turn's end, when off, and when forgotten.

No wording is judged. A model may have put a note in any words, so each turn whose requests held it
is withdrawn whole. So is each later one, since its requests held that turn.
"""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from subpoint.assistant.messages import Call, Turn, compact
from subpoint.assistant.state import ConversationState
from subpoint.assistant.transcript import Answer
from subpoint.core.texts import map_texts
from subpoint.tools.tool import DECLARED, NOTES, RECALLING_TOOLS

_RELEASED = compact({"note": "Recalled notes last for one turn. Search again."})


def release_recalled(turn: Turn) -> None:
    """Leave later turns only what the notes' tools did, and not the entries that they gave."""
    for call in (call for reply in turn.replies for call in reply.calls):
        if uses_notes(call) and not call.failed:
            result = json.loads(call.result)
            result.pop("similar", None)
            call.result = _RELEASED if call.name in RECALLING_TOOLS else compact(result)


def uses_notes(call: Call) -> bool:
    tool = DECLARED.get(call.name)
    return tool is not None and tool.group == NOTES


def had_notes(turn: Turn) -> bool:
    return bool(turn.notes_seen) or any(uses_notes(c) for r in turn.replies for c in r.calls)


def withdraw_from(chat: ConversationState, had_it: Callable[[Turn], bool]) -> list[Turn]:
    """Withdraw the first turn that had a note, and all after it. Return those.

    They are only marked here. `empty_withdrawn` takes their contents once no turn is running.
    """
    sent = [turn for turn in chat.turns if turn.has_begun and not turn.is_withdrawn]
    first = next((at for at, turn in enumerate(sent) if had_it(turn)), len(sent))
    for turn in sent[first:]:
        turn.is_withdrawn = True
    return sent[first:]


def empty_withdrawn(chat: ConversationState) -> None:
    """Drop the contents of the withdrawn turns, so that none is sent again."""
    for turn in chat.turns:
        if turn.is_withdrawn:
            turn.text, turn.attachment_names, turn.replies, turn.notes_seen = "", (), [], {}
    chat.endpoint.windower.reconsider()


def keep_only_the_forgetting(turn: Turn, eraser: "Eraser") -> None:
    """Cut a turn that forgets down to that call, so that the model can say that it is done."""
    turn.text = eraser.text(turn.text)
    last = turn.replies[-1]
    calls = [call for call in last.calls if call.name == "forget_notes"]
    turn.replies = [replace(last, text="", calls=calls, extra={})]


def erase(chat: ConversationState, eraser: "Eraser") -> None:
    """Take the statements' own words off the screen, and drop the log of the withdrawn turns."""
    for entry in chat.transcript.entries:
        names = ("text", "message", "lines", "arguments", "question")
        shown = {name: getattr(entry, name) for name in names if hasattr(entry, name)}
        chat.transcript.update(entry, **map_texts(shown, eraser.text))
        if (
            isinstance(entry, Answer)
            and entry.turn is not None
            and chat.turns[entry.turn].is_withdrawn
        ):
            chat.requests.pop(entry.id, None)


class Eraser:
    """A filter that takes statements out of any text, in whatever case and spacing."""

    def __init__(self, statements: Sequence[str]) -> None:
        cores = {statement.strip().rstrip(".!;") or statement for statement in statements}
        patterns = (
            r"[*_`]*\s+[*_`]*".join(map(re.escape, core.split()))
            for core in sorted(filter(str.strip, cores), key=len, reverse=True)
        )
        any_of = "|".join(patterns) or "(?!)"
        self._pattern = re.compile(rf"(?<![a-z0-9])(?:{any_of})(?![a-z0-9])", re.IGNORECASE)

    def text(self, text: str) -> str:
        return self._pattern.sub("[forgotten]", text)
