"""The conversation as the model has it, in no provider's terms."""

import json
import re
from dataclasses import dataclass, field
from typing import Any, Literal

Wire = dict[str, Any]
"""One message, or one tool, in a provider's own format."""

_LONE_SURROGATES = re.compile("[\ud800-\udfff]")


def compact(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def as_sent(value: Any) -> bytes:
    return compact(value).encode(errors="replace")


def well_formed(text: str) -> str:
    """Return valid Unicode. An emoji that a stream has cut in half is joined again."""
    if not _LONE_SURROGATES.search(text):
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


@dataclass(frozen=True)
class Attachment:
    name: str
    kind: Literal["image", "pdf", "text", "data"]
    content: str
    """The file's content, which is Base64 for an image or a PDF, and otherwise its text."""
    media_type: str = "text/plain"

    @property
    def data_url(self) -> str:
        return f"data:{self.media_type};base64,{self.content}"


@dataclass
class Call:
    id: str
    name: str
    arguments: str
    result: str = ""
    failed: bool = False
    result_id: str = ""
    step_id: int = 0
    is_shed: bool = False
    extra: Wire = field(default_factory=dict)
    """The fields that the provider wants back with this call, such as Gemini's signature."""


@dataclass
class Reply:
    """One round's answer, with the results of its calls."""

    text: str = ""
    calls: list[Call] = field(default_factory=list)
    source: str = ""
    """The endpoint and model that gave this reply. `extra` is sent back to that model alone."""
    extra: Wire = field(default_factory=dict)
    cut_short: str = ""
    """The reason that the model did not finish, or "" if it did."""


@dataclass
class Turn:
    text: str
    attachment_names: tuple[str, ...] = ()
    replies: list[Reply] = field(default_factory=list)
    notes_seen: dict[str, str] = field(default_factory=dict)
    """The note statements that this turn's requests held, by mark. This record is never sent."""
    has_begun: bool = False
    """Whether the turn has read the notes and the history for its first request."""
    is_withdrawn: bool = False
    """Whether the turn used a note that has gone since, and so is no longer sent."""

    @property
    def message(self) -> str:
        names = ", ".join(map(compact, self.attachment_names))
        return f"{self.text}\n[Attached: {names}]".lstrip() if names else self.text
