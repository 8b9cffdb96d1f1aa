"""What is kept beside a scene about its operations: who did what, and what was sent to whom.

The scene holds the committed contacts that plans depend on. Nothing here changes a number, so it
is in no result or report, and Undo does not take it back.
"""

import hashlib
from typing import Literal, NamedTuple, Self

from pydantic import Field

from subpoint.core.values import Frozen
from subpoint.scene.bookings import Commit, CommittedContact
from subpoint.scene.gateway import Gateway

ChangeKind = Literal["cancelled", "shifted", "new", "kept"]
EventKind = Literal["commit", "mark", "hand-over", "outage", "change"]
FileFormat = Literal["csv", "xlsx", "aws", "ccsds", "ics"]
Channel = Literal["schedule", "aws", "ics"]
"""The reader of a file: a provider's staff, AWS's API or a calendar. Each gets its own files."""


def short_hash(*parts: object) -> str:
    return hashlib.sha256("\n".join(map(str, parts)).encode()).hexdigest()[:16]


def channel_of(format: FileFormat) -> Channel:
    return format if format == "aws" or format == "ics" else "schedule"


class Deed(NamedTuple):
    """A tool's account of what it did, to which the log adds who did it and when."""

    kind: EventKind
    text: str
    note: str = ""
    commit: Commit | None = None
    author: str = ""


class Event(Frozen):
    hash: str = Field(description="Of the event before, this one, and the scene that it left.")
    kind: EventKind
    time_s: int = Field(description="The clock or, if later, the present.")
    wall_s: float = Field(description="The present.")
    author: str = ""
    text: str
    note: str = ""
    commit: Commit | None = None


class BookingChange(Frozen):
    kind: ChangeKind
    contact: CommittedContact = Field(description="As it is now, or as it was if it is cancelled.")
    before: CommittedContact | None = Field(None, description="Of a shifted contact.")
    sequence: int = Field(0, description="Of its calendar event.")
    fee: float = 0.0

    @property
    def former(self) -> CommittedContact | None:
        """The booking that this change gives up, if any."""
        return self.contact if self.kind == "cancelled" else self.before


class HandOver(Frozen):
    number: int
    provider: str | None = Field(None, description="Empty for all.")
    format: FileFormat | Literal["list", "assumed"] = Field(
        description="list: what a provider's own list showed. assumed: from before any record."
    )
    is_whole: bool = False
    is_sent: bool = True
    commit: int
    commit_hash: str = ""
    time_s: int
    wall_s: float
    author: str = ""
    time_zone: str | None = None
    changes: tuple[BookingChange, ...]

    def reaches(self, channel: Channel) -> bool:
        if self.format == "list":
            return self.is_sent and channel != "ics"
        return self.is_sent and (self.format == "assumed" or channel_of(self.format) == channel)


class TermsChange(Frozen):
    from_s: int
    gateway: Gateway = Field(description="Its name, provider and prices alone.")


class Volume(Frozen):
    """About a week of the past, packed, and opened only for a question about that time."""

    hash: str
    series: str = Field(description="Of the plan that its contacts belonged to.")
    first_s: int
    last_s: int
    packed: str = Field("", repr=False)


class OperationsRecord(Frozen):
    id: str = Field("", description="The hash of its first event.")
    log: tuple[Event, ...] = Field((), description="The newest events, oldest first.")
    hand_overs: tuple[HandOver, ...] = Field((), description="Those that still name a contact.")
    last_hand_over: int = 0
    terms: tuple[TermsChange, ...] = ()
    volumes: tuple[Volume, ...] = ()

    @property
    def head(self) -> str:
        return self.log[-1].hash if self.log else ""

    def after(self, deed: Deed, scene_hash: str, time_s: float, wall_s: float) -> Self:
        digest = short_hash(self.head, deed, scene_hash, time_s, wall_s)
        event = Event(hash=digest, time_s=int(time_s), wall_s=wall_s, **deed._asdict())
        return self.replace(id=self.id or digest, log=(*self.log, event))

    def with_hand_over(self, hand_over: HandOver) -> Self:
        return self.replace(
            hand_overs=(*self.hand_overs, hand_over), last_hand_over=hand_over.number
        )
