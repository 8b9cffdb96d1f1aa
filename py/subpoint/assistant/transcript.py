"""The visible conversation. It lives in memory, for one visit."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import count
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from subpoint.core.errors import Offer
from subpoint.scene.view import Subject

if TYPE_CHECKING:
    from subpoint.assistant.grounding import Ground

StepStatus = Literal["running", "waiting", "asking", "answered", "done", "failed", "cancelled"]


@dataclass(kw_only=True)
class TranscriptEntry:
    id: int = 0
    revision: int = 0
    turn: int | None = None
    """The index of the assistant's turn to which this entry belongs, if any."""


@dataclass(kw_only=True)
class Message(TranscriptEntry):
    text: str
    pins: list[tuple[Subject, str]] = field(default_factory=list)
    topics: list[str] = field(default_factory=list)
    attachment_names: tuple[str, ...] = ()


@dataclass(kw_only=True)
class Answer(TranscriptEntry):
    """A transcript entry for one round, with what the model wrote, if anything."""

    model: str
    text: str = ""
    is_streaming: bool = True
    grounds: "dict[str, Ground | None]" = field(default_factory=dict)
    caution: str = ""
    """The console's warning, shown above an answer that rests on no tool."""
    question: str = ""
    """The question that a cautioned answer was for, which the console can read by itself."""


@dataclass(kw_only=True)
class Step(TranscriptEntry):
    """A tool call, the operator's or a model's. Results are kept by id."""

    tool: str
    arguments: dict[str, Any]
    status: StepStatus = "running"
    progress: float | None = None
    message: str = ""
    lines: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    offers: list[Offer] = field(default_factory=list)
    result_id: str = ""
    artifacts: list[str] = field(default_factory=list)
    verdict: str = ""
    url: str = ""
    changed_scene: bool = False
    is_an_agents: bool = False
    """Whether an agent in the operator's browser made the call."""
    answered_by: str = ""
    """The tool, beside those of its offers, that settles the step's question."""
    asked_with: dict[str, Any] = field(default_factory=dict)
    """The whole arguments of a call that asked for an input, since `arguments` may be shortened."""


@dataclass(kw_only=True)
class Notice(TranscriptEntry):
    """A transcript entry in the console's own words, never a model's."""

    text: str
    tone: Literal["note", "error", "bug"] = "note"
    commands: list[str] = field(default_factory=list)
    offers_connection: bool = False
    offers_scene: bool = False
    offers_site_kinds: bool = False
    is_a_reading: bool = False
    """Whether this notice says how plain words were read, above the answer to them."""


E = TypeVar("E", bound=TranscriptEntry)


class Transcript:
    def __init__(self) -> None:
        self.entries: list[TranscriptEntry] = []
        self.on_change: Callable[[], None] = lambda: None
        self._ids = count(1)

    def add(self, entry: E) -> E:
        """Give an entry its id, append it, and announce the change."""
        entry.id = next(self._ids)
        self.entries.append(entry)
        self.on_change()
        return entry

    def note(self, text: str, *, is_error: bool = False) -> None:
        """Add a notice that belongs to no turn and offers nothing."""
        self.add(Notice(text=text, tone="error" if is_error else "note"))

    def put_back(self, entry: TranscriptEntry) -> None:
        """Add an entry from before a restart, under its old id."""
        self.entries.append(entry)
        self._ids = count(entry.id + 1)

    def update(self, entry: TranscriptEntry, **changes: Any) -> None:
        """Set an entry's fields, and raise its revision so that it is painted again."""
        for name, value in changes.items():
            setattr(entry, name, value)
        entry.revision += 1
        self.on_change()

    def move_to_end(self, entry: TranscriptEntry) -> None:
        self.entries = [other for other in self.entries if other is not entry] + [entry]

    def keep(self, wanted: Callable[[TranscriptEntry], bool]) -> None:
        self.entries = list(filter(wanted, self.entries))
        self.on_change()

    def find(self, kind: type[E], entry_id: int) -> E | None:
        return next((entry for entry in self.latest(kind) if entry.id == entry_id), None)

    def latest(self, kind: type[E]) -> Iterator[E]:
        return (entry for entry in reversed(self.entries) if isinstance(entry, kind))

    def as_markdown(self) -> str:
        from subpoint.documents.markdown import inert_markdown
        from subpoint.tools.commands import write_command

        paragraphs = ["# Subpoint transcript"]
        for entry in self.entries:
            if isinstance(entry, Message):
                files = "".join(f" ({name})" for name in entry.attachment_names)
                paragraphs.append(f"**Operator:** {entry.text}{files}")
            elif isinstance(entry, Answer) and entry.text:
                paragraphs += [f"*Console:* {entry.caution}"] if entry.caution else []
                paragraphs.append(f"**Model ({entry.model}):** {entry.text}")
            elif isinstance(entry, Step):
                command = write_command(entry.tool, entry.arguments)
                paragraphs.append(f"    {command}\n\n*{entry.status}:* {entry.message}")
            elif isinstance(entry, Notice):
                paragraphs.append(f"*Console:* {entry.text}")
        return inert_markdown("\n\n".join(paragraphs)) + "\n"
