"""What an imaging mission adds to a scene: payloads, targets and the committed images."""

import math
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Annotated, NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from subpoint.core.errors import InputError
from subpoint.core.limits import TARGETS
from subpoint.core.values import Frozen, HeightM, LatitudeDeg, LongitudeDeg, Name
from subpoint.geometry.sites import Sites

_NEEDS_NO_SUN = re.compile(r"\b(sar|radar|thermal|tir|lwir|mwir)\b|^(infra-?red|ir)$", re.I)

ImageSeconds = Annotated[float, Field(ge=0.01, le=3600)]
_UnixSeconds = Annotated[float, Field(gt=-(2**29), lt=2**33)]


class Payload(Frozen):
    """An imaging instrument, and how fast its satellite can point it."""

    sensor: str = Field("", description="It takes the targets that name this sensor, or none.")
    max_off_nadir_deg: float | None = Field(None, ge=0, lt=90)
    slew_deg_s: float | None = Field(None, ge=0.01, le=1000)
    slew_deg_s2: float | None = Field(None, ge=1e-4, le=1e6)
    settle_s: float | None = Field(None, ge=0, le=3600)
    min_sun_deg: float | None = Field(None, ge=-90, lt=90)
    swath_km: float | None = Field(None, gt=0, le=20_000)
    data_rate_mbps: float | None = Field(None, gt=0, le=1e6)
    """The rate at which an image fills the recorder."""
    duration_s: ImageSeconds | None = None
    """An image takes this long if its target states no duration."""

    @property
    def sun_limit_deg(self) -> float:
        """The least elevation of the Sun. A camera needs daylight, unless that is stated."""
        if self.min_sun_deg is not None:
            return self.min_sun_deg
        return -90.0 if _NEEDS_NO_SUN.search(self.sensor) else 0.0


class ImagingTarget(NamedTuple):
    """A request for one image. Times are Unix seconds, and an empty sensor stands for any."""

    name: str
    lat_deg: float
    lon_deg: float
    height_m: float = 0.0
    weight: float = 1.0
    duration_s: float | None = None
    earliest_s: float | None = None
    latest_s: float | None = None
    sensor: str = ""
    preset: bool = False

    def checked(self) -> "ImagingTarget":
        """Return the target if it makes sense, and otherwise refuse it with the cause."""
        for what, value, least, most in (
            ("latitude", self.lat_deg, -90, 90),
            ("longitude", self.lon_deg, -180, 360),
            ("height in metres", self.height_m, -500, 20_000),
            ("weight", self.weight, 0, 1e9),
            ("duration in seconds", self.duration_s, 0.01, 3600),
        ):
            if value is not None and not least <= value <= most:
                raise InputError(
                    f"The {what} must be from {least:,.10g} to {most:,.10g}, not {value:g}."
                )
        if (
            self.earliest_s is not None
            and self.latest_s is not None
            and self.latest_s <= self.earliest_s
        ):
            raise InputError("The latest time must come after the earliest.")
        return self


class Targets(Frozen):
    """The scene's targets, as the columns of `ImagingTarget`, since there may be thousands."""

    name: tuple[Name, ...] = Field(min_length=1, max_length=TARGETS)
    lat_deg: tuple[LatitudeDeg, ...]
    lon_deg: tuple[LongitudeDeg, ...]
    height_m: tuple[HeightM, ...]
    weight: tuple[Annotated[float, Field(ge=0, le=1e9)], ...]
    duration_s: tuple[ImageSeconds | None, ...]
    earliest_s: tuple[_UnixSeconds | None, ...]
    latest_s: tuple[_UnixSeconds | None, ...]
    sensor: tuple[str, ...]
    preset: tuple[bool, ...]

    @model_validator(mode="after")
    def _is_a_table(self) -> Self:
        """Refuse columns of unequal length, and targets that share a name."""
        if any(len(getattr(self, column)) != len(self.name) for column in ImagingTarget._fields):
            raise ValueError("the columns of the targets differ in length")
        if len(set(self.name)) < len(self.name):
            raise ValueError("each target needs a name of its own")
        return self

    @classmethod
    def of(cls, targets: Iterable[ImagingTarget]) -> Self | None:
        """Return these targets as columns, or None if there are none."""
        columns = dict(zip(ImagingTarget._fields, zip(*targets, strict=True), strict=False))
        return cls.model_validate(columns) if columns else None

    def __len__(self) -> int:
        return len(self.name)

    def rows(self) -> Iterator[ImagingTarget]:
        return map(ImagingTarget, *(getattr(self, column) for column in ImagingTarget._fields))

    @cached_property
    def index_of(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.name)}

    @property
    def sites(self) -> Sites:
        """The targets as places that see down to their horizons."""
        lat_deg, lon_deg, height_m = np.array([self.lat_deg, self.lon_deg, self.height_m])
        return Sites(lat_deg, lon_deg, height_m, np.zeros(len(self)), ((),) * len(self))


class CommittedImage(Frozen):
    """An image of the committed schedule. It keeps its place, since its target may be removed."""

    satellite_id: int
    target: str
    lat_deg: LatitudeDeg
    lon_deg: LongitudeDeg
    start_s: _UnixSeconds
    end_s: _UnixSeconds
    slew_s: float = Field(0, ge=0, description="The turn and the settling just before it.")

    @property
    def span_s(self) -> tuple[float, float]:
        return self.start_s, self.end_s

    def target_in(self, targets: Targets) -> int | None:
        """Return the index of the request that it meets. One that was changed since is new."""
        index = targets.index_of.get(self.target)
        if index is None:
            return None
        earliest_s, latest_s = targets.earliest_s[index], targets.latest_s[index]
        # Times are planned to the millisecond.
        is_timely = self.start_s + 1e-3 >= (earliest_s or -math.inf)
        is_timely &= self.end_s - 1e-3 <= (latest_s or math.inf)
        moved_deg = math.dist(
            (self.lat_deg, self.lon_deg), (targets.lat_deg[index], targets.lon_deg[index])
        )
        return index if is_timely and moved_deg < 1e-4 else None
