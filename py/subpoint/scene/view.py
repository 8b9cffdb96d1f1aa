"""The clock, and what is being looked at. The scene's hash covers neither."""

import math
from datetime import datetime
from typing import Literal

from pydantic import Field

from subpoint.core.times import from_unix
from subpoint.core.values import Frozen, LatitudeDeg, LongitudeDeg
from subpoint.scene.lookup import find_satellite, find_working_gateway, satellite_name
from subpoint.scene.scene import Scene

SubjectKind = Literal["satellite", "gateway", "constellation"]
Projection = Literal["globe", "map"]


class Subject(Frozen):
    kind: SubjectKind
    id: str

    @classmethod
    def gateway(cls, scene: Scene, typed: str) -> "Subject":
        return cls(kind="gateway", id=find_working_gateway(scene, typed).id)

    @classmethod
    def satellite(cls, scene: Scene, typed: str) -> "Subject":
        return cls(kind="satellite", id=str(find_satellite(scene, typed)))

    def name_in(self, scene: Scene) -> str | None:
        """Return the selected asset's name, or None if it is gone or switched off."""
        if self.kind == "gateway":
            return scene.gateway_labels[self.id] if self.id in scene.working_gateway_ids else None
        if self.kind == "constellation":
            on = any(
                constellation.name == self.id and constellation.enabled
                for constellation in scene.constellations
            )
            return self.id if on else None
        present = self.id.isdecimal() and int(self.id) in scene.system.fleet.index_of
        return satellite_name(scene, int(self.id)) if present else None


class Clock(Frozen):
    """A clock that read `time_s` at the wall time `wall_s`, and runs on if it is playing."""

    time_s: float
    wall_s: float = 0.0
    playing: bool = False
    rate: float = 1.0

    def read_s(self, wall_s: float) -> float:
        return self.time_s + (wall_s - self.wall_s) * self.rate if self.playing else self.time_s

    def read(self, wall_s: float) -> datetime:
        """Read the clock to the whole second, which is what analyses start from."""
        return from_unix(math.floor(self.read_s(wall_s)))

    def paused_at(self, time: datetime) -> "Clock":
        return Clock(time_s=time.timestamp(), rate=self.rate)


class Camera(Frozen):
    lat_deg: LatitudeDeg = 32.0
    lon_deg: LongitudeDeg = 5.0
    altitude_km: float = Field(20_000, ge=100, le=1_000_000)


class View(Frozen):
    """The clock and what is being looked at. Only the clock reaches a result, as its start."""

    clock: Clock
    display_s: float | None = None
    """The time that the globe shows while a row or a bar is looked at, in place of the clock."""
    camera: Camera = Field(default_factory=Camera)
    selection: tuple[Subject, ...] = ()
    projection: Projection = "globe"

    def shown_s(self, wall_s: float) -> float:
        """Return the time that the globe shows."""
        return self.clock.read_s(wall_s) if self.display_s is None else self.display_s

    def with_clock(self, clock: Clock) -> "View":
        """Return the view with this clock, which the globe then follows again."""
        return self.replace(clock=clock, display_s=None)
