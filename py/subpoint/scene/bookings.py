"""Constraints on antenna time: providers' windows, locks, bars and the committed plan."""

from typing import Literal, Self

from pydantic import Field, model_validator

from subpoint.core.times import readable, readable_span
from subpoint.core.values import Frozen, MaskDeg

MOST_WINDOWS = 50_000
SAME_TIME_S = 30
"""A provider may trim a request by this much, to its own prediction of the pass."""

Objective = Literal["contact_time", "data_volume", "least_cost", "worst_gap"]
ContactStatus = Literal["planned", "flown", "failed", "refused"]
WindowKind = Literal["offered", "busy", "booked", "locked", "barred"]

_LOST = ("failed", "refused")


class _Span(Frozen):
    start_s: int = Field(gt=-(2**29), lt=2**33)
    end_s: int = Field(gt=-(2**29), lt=2**33)

    @model_validator(mode="after")
    def _ends_after_start(self) -> Self:
        if self.end_s <= self.start_s:
            raise ValueError(
                f"The end ({readable(self.end_s)}) must come after the start "
                f"({readable(self.start_s)})"
            )
        return self

    @property
    def span_s(self) -> tuple[int, int]:
        return self.start_s, self.end_s

    def overlaps(self, start_s: float, end_s: float) -> bool:
        return self.start_s < end_s and self.end_s > start_s

    def is_near(self, other: "_Span") -> bool:
        """Return whether the two are one booking, as far as their times tell."""
        return max(abs(self.start_s - other.start_s), abs(self.end_s - other.end_s)) <= SAME_TIME_S

    @property
    def when(self) -> str:
        return readable_span(self.start_s, self.end_s)


class AntennaWindow(_Span):
    """A span of an antenna's time with a rule, which `kind` names.

    Once a gateway has any `offered` windows, only those can be booked there. In a `busy` one,
    another customer has the antenna. A `booked` or `locked` one is a contact that every plan holds,
    by the provider's word or the operator's. No pass of the satellite that touches a `barred` one
    is booked.
    """

    kind: WindowKind
    gateway: str
    antenna: int | None = Field(None, ge=1, description="Empty for all.")
    satellite_id: int | None = Field(None, description="Empty for any.")
    contact_id: str = ""
    event_uid: str = Field("", description="Of the calendar event that it came from.")
    event_sequence: int = Field(0, ge=0, description="The revision of that event.")

    @property
    def is_contact(self) -> bool:
        return self.kind in ("booked", "locked")

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if self.is_contact and (self.antenna is None or self.satellite_id is None):
            raise ValueError(f"a {self.kind} contact needs its antenna and its satellite")
        return self


class CommittedContact(_Span):
    """A contact of the committed plan.

    It stays if its satellite or gateway is removed, so that the next plan lists it as cancelled.
    """

    contact_id: str
    satellite_id: int
    gateway: str
    antenna: int = Field(ge=1)
    band: str = ""
    status: ContactStatus = "planned"
    commit: int = Field(1, ge=1, description="The commit that gave it these times.")
    replaced_in: int | None = Field(None, ge=2, description="The commit that shifted or ended it.")
    sequence: int = Field(0, ge=0, description="As in a calendar: it rises with every change.")
    was_lost: bool = False
    provider_id: str = Field("", description="From the provider's own list.")
    reason: str = Field("", description="Why it has its status.")
    marked_in: int | None = Field(None, description="The commit that stood when it was marked.")
    is_fee_waived: bool = Field(False, description="The provider's own outage cancelled it.")
    fee: float = Field(0.0, description="What cancelling it cost at the time of that commit.")

    def marked(self, status: ContactStatus, commit: int, reason: str = "") -> Self:
        """Return this contact with a new status, noting the commit if it is lost or regained."""
        is_flipped = (status in _LOST) != self.is_lost
        return self.replace(
            status=status,
            reason=reason or (self.reason if status == self.status else ""),
            marked_in=commit if is_flipped else self.marked_in,
            sequence=self.sequence + is_flipped,
            was_lost=self.was_lost or is_flipped,
        )

    @property
    def slot(self) -> tuple[int, int, str, int, str]:
        """The contact's time, antenna and band. It has shifted if any of these differs."""
        return self.start_s, self.end_s, self.gateway, self.antenna, self.band

    @property
    def is_lost(self) -> bool:
        """Whether the contact gives no time. It is kept so that no plan books its pass again."""
        return self.status in _LOST


class BookedGateway(Frozen):
    """A gateway's name, kept so that a cancellation can name one that has left the scene."""

    id: str
    name: str
    provider: str = ""


class Commit(Frozen):
    """One commit of a plan, with counts of what it did to the commit before."""

    number: int = Field(ge=1)
    time_s: int = Field(gt=-(2**29), lt=2**33, description="The clock or, if later, the present.")
    hash: str = Field("", description="Of its contacts, its time and its parent.")
    parent: str = Field("", description="The hash of the commit before.")
    contacts: int = 0
    new: int = 0
    shifted: int = 0
    cancelled: int = 0


class CommittedPlan(Frozen):
    """The committed contacts and their rules, which later plans take unless given others."""

    contacts: tuple[CommittedContact, ...]
    objective: Objective | None = None
    partial: bool | None = None
    daily_need_min: float | None = Field(None, ge=0, le=1440)
    setup_s: float | None = Field(None, ge=0, le=86_400)
    teardown_s: float | None = Field(None, ge=0, le=86_400)
    min_contact_s: float | None = Field(None, ge=0)
    mask_deg: MaskDeg | None = None
    satellite_ids: tuple[int, ...] | None = Field(None, description="Empty for all.")
    gateway_ids: tuple[str, ...] | None = Field(None, description="Empty for all.")
    start_s: int | None = Field(None, gt=-(2**29), lt=2**33, description="Days count from it.")
    end_s: int | None = Field(None, gt=-(2**29), lt=2**33)
    commits: tuple[Commit, ...] = Field((), description="Oldest first. Version 1.0 stored none.")
    replaced: tuple[CommittedContact, ...] = Field((), description="As earlier commits had them.")
    gateways: tuple[BookedGateway, ...] = ()
    inputs: tuple[tuple[str, str], ...] = Field((), description="What it was made of, by hash.")
    series: str = Field("", description="The hash of its first commit, which tells plans apart.")

    @property
    def number(self) -> int:
        return self.commits[-1].number if self.commits else 1

    @property
    def head(self) -> str:
        """The hash of the latest commit, or "" for a plan of version 1.0, which stored none."""
        return self.commits[-1].hash if self.commits else ""

    @property
    def versions(self) -> list[CommittedContact]:
        """Every version of every contact: first those that were replaced, then those that stand."""
        return [*self.replaced, *self.contacts]

    @property
    def booked(self) -> list[CommittedContact]:
        return [contact for contact in self.contacts if not contact.is_lost]

    def with_scope(self) -> Self:
        """Return the plan with a span and subjects, inferred where version 1.0 stored none."""
        if self.end_s is not None or not self.contacts:
            return self
        return self.replace(
            satellite_ids=sorted({contact.satellite_id for contact in self.contacts}),
            gateway_ids=sorted({contact.gateway for contact in self.contacts}),
            start_s=min(contact.start_s for contact in self.contacts),
            end_s=max(contact.end_s for contact in self.contacts),
        )

    def continued_at(self, time_s: float) -> tuple[int, int] | None:
        """Return the plan's span, if a plan that starts at this time continues it.

        Version 1.0 stored no span.
        """
        if self.start_s is None or self.end_s is None or not self.start_s <= time_s <= self.end_s:
            return None
        return self.start_s, self.end_s


class ProviderAlias(Frozen):
    """A provider's name for a satellite, a gateway or an antenna, and its mission profile."""

    provider: str
    satellite_id: int | None = None
    gateway: str | None = None
    antenna: int | None = Field(None, ge=1, description="With a gateway: one of its antennas.")
    name: str = ""
    mission_profile: str = ""

    @property
    def key(self) -> tuple[str, int | None, str | None, int | None]:
        return self.provider.casefold(), self.satellite_id, self.gateway, self.antenna
