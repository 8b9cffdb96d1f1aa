"""A transmitter's frequencies, to which a station tunes. Links and plans use radios instead."""

from typing import Annotated

from pydantic import Field

from subpoint.core.values import Frozen, Name

FrequencyHz = Annotated[float, Field(ge=1e5, le=1e12)]


class Transmitter(Frozen):
    satellite_id: int = Field(ge=1)
    name: Name
    mode: str = Field("", max_length=100)
    downlink_hz: FrequencyHz | None = None
    """A transponder is tuned at the centre of its band, down and up."""
    uplink_hz: FrequencyHz | None = None
