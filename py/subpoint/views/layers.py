"""What lies over the globe and the flat map: a result's map, or the gaps in service."""

from dataclasses import dataclass

from subpoint.library.result import Result
from subpoint.results.chart import WorldMap


@dataclass(frozen=True, eq=False)
class Overlay:
    result: Result
    number: int
    chart: WorldMap


@dataclass
class LayersState:
    overlay: Overlay | None = None
    wants_service: bool = True
    shows_service: bool = False
