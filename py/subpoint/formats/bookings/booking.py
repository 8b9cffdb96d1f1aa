"""A committed contact as the writers of hand-overs take it, under its provider's names."""

from dataclasses import dataclass

from subpoint.scene.bookings import CommittedContact


@dataclass(frozen=True)
class Booking:
    change: str
    contact: CommittedContact
    before: CommittedContact | None
    """The contact that this booking replaces or cancels."""
    sequence: int
    fee: float
    provider: str
    gateway: str
    satellite: str
    gateway_alias: str
    antenna_alias: str
    satellite_alias: str
    mission_profile: str

    @property
    def is_withdrawn(self) -> bool:
        return self.change == "cancelled" or self.contact.is_lost
