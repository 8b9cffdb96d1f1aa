"""What is to be covered, and under which constraints."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Annotated, Any, Self

import numpy as np
from pydantic import BeforeValidator, Field, JsonValue, model_validator

from subpoint.analysis.coverage.cells import grid_over
from subpoint.analysis.places import PLACE_HINT, Places, find_places, labelled
from subpoint.analysis.study import Study, Window
from subpoint.core.arguments import argument
from subpoint.core.constants import Flags, Floats, Indices
from subpoint.core.errors import LimitError
from subpoint.core.limits import GATEWAYS
from subpoint.core.values import (
    GatewayNames,
    LatitudeDeg,
    MaskDeg,
)
from subpoint.core.wording import named_or_counted, position_text, shortened
from subpoint.formats.sites.region import read_region
from subpoint.geometry.accesses import Points
from subpoint.geometry.footprint import AccessConstraints, Sensor
from subpoint.geometry.sites import Sites
from subpoint.results import table
from subpoint.scene.gateway import DEFAULT_MASK_DEG, Gateway, sites_of

of_the_sensor = partial(argument, section="Sensor")


def _as_text(value: Any) -> Any:
    """Write a region that was given as a list of names or as GeoJSON as one text."""
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return "; ".join(value)
    return json.dumps(value) if isinstance(value, dict | list) else value


RegionText = Annotated[str, BeforeValidator(_as_text)]


def grid_argument(section: str) -> Any:
    """Declare the optional field for the grid's spacing in degrees, in a section of the form."""
    return argument(
        None,
        "Grid",
        "°",
        ge=0.005,
        le=90,
        otherwise="to suit the area",
        synonyms="grid, resolution",
        section=section,
    )


def region_argument(section: str | None = None) -> Any:
    """Declare the optional field for a region, which takes countries' names or polygons."""
    return argument(
        None,
        description="Countries by name, or GeoJSON polygons.",
        hint="Countries, like Norway, Sweden; or polygons in GeoJSON or KML.",
        names="region",
        otherwise="the Earth",
        control="file",
        section=section,
    )


def places_argument(section: str | None = None) -> Any:
    return argument(None, description=PLACE_HINT, names="place", section=section)


class TargetParameters(Window):
    mask_deg: MaskDeg | None = argument(None, otherwise="10, or 0 with a sensor")
    gateways: GatewayNames | None = Field(None, description="Only at these.")
    grid_deg: float | None = grid_argument("Area")
    fold: int = argument(
        1,
        "Satellites at once",
        ge=1,
        le=1000,
        description="Satellites needed at once.",
        synonyms="fold, at once, simultaneous, in view",
        hint="",
    )
    region: RegionText | None = region_argument()
    places: Places | None = places_argument()
    swath_km: float | None = of_the_sensor(
        None, gt=0, le=20_000, description="A sensor's full width.", synonyms="swath"
    )
    off_nadir_deg: float = of_the_sensor(
        0, ge=0, lt=90, description="How far it can point.", synonyms="off nadir, slew, roll"
    )
    cone_deg: float | None = of_the_sensor(
        None, gt=0, le=90, description="A sensor's half-angle.", synonyms="cone, half angle"
    )
    min_sun_deg: float | None = of_the_sensor(
        None,
        ge=-90,
        lt=90,
        description="Sun elevation needed.",
        otherwise="0 with a swath or pointing",
        synonyms="sun, sun above, sun elevation",
        named_values={"daylight": 0, "daytime": 0},
    )
    at_night: bool = of_the_sensor(
        False,
        "Works at night",
        description="The sensor needs no sunlight.",
        synonyms="SAR, radar, thermal, infrared, day and night, works at night, in the dark",
    )
    min_lat_deg: LatitudeDeg = argument(
        -90, "Min latitude", synonyms="north of, above, minimum latitude", section="Area"
    )
    max_lat_deg: LatitudeDeg = argument(
        90, "Max latitude", synonyms="south of, below, maximum latitude", section="Area"
    )

    @model_validator(mode="after")
    def _agrees(self) -> Self:
        """Refuse reversed latitudes, both a cone and a swath, or both places and an area."""
        if self.min_lat_deg >= self.max_lat_deg:
            raise ValueError("min_lat_deg must be south of max_lat_deg")
        if self.cone_deg and self.swath_km:
            raise ValueError("Give cone_deg or swath_km, not both")
        if self.places and (self.region or self.has_band):
            raise ValueError("Give places or an area (a region or latitudes), not both")
        return self

    @property
    def has_band(self) -> bool:
        return (self.min_lat_deg, self.max_lat_deg) != (-90, 90)

    @property
    def sun_limit_deg(self) -> float | None:
        """The least elevation of the Sun. A swath or pointing means a camera, which needs light."""
        if self.min_sun_deg is not None:
            return self.min_sun_deg if self.min_sun_deg > -90 else None
        return 0.0 if (self.swath_km or self.off_nadir_deg) and not self.at_night else None

    @property
    def sensor(self) -> Sensor | None:
        angle_deg = self.off_nadir_deg + (self.cone_deg or 0)
        return Sensor(angle_deg, self.swath_km or 0) if angle_deg or self.swath_km else None


@dataclass(frozen=True)
class Target:
    name: str
    points: Points
    constraints: AccessConstraints
    places: list[Gateway] = field(default_factory=list)
    """The places that are studied, of which a grid has none."""
    warnings: list[str] = field(default_factory=list)
    by_payload: Sequence[tuple[Indices, AccessConstraints]] = ()
    """The satellites of each payload, with its constraints. `constraints` is then the widest."""

    @cached_property
    def weights(self) -> Floats:
        """The points' weights, by area or equal among places, which add up to 1."""
        lat = np.radians(self.points.sites.lat_deg)
        areas: Floats = np.ones(len(lat)) if self.places else np.cos(lat)
        return areas / math.fsum(areas)

    def mean(self, values: Floats | Flags) -> float:
        return float((values * self.weights).sum())

    def percentile(self, values: Floats, percent: float) -> float:
        order = np.argsort(values, kind="stable")
        shares = np.cumsum(self.weights[order])
        return float(values[order[shares.searchsorted(percent / 100 - 1e-9)]])

    def point_name(self, point: int) -> str:
        if self.places:
            return shortened(self.places[point].name)
        return position_text(self.points.sites.lat_deg[point], self.points.sites.lon_deg[point])

    def leading_columns(self) -> list[table.Column]:
        """Return the columns that identify each point: its name, if it is a place, and position."""
        sites, names = self.points.sites, [place.name for place in self.places]
        return [
            *([table.texts("place", "Place", names)] if names else []),
            table.numbers("lat_deg", "Latitude", sites.lat_deg, "°", 4),
            table.numbers("lon_deg", "Longitude", sites.lon_deg, "°", 4),
        ]

    @property
    def details(self) -> dict[str, JsonValue]:
        grid = self.points.grid
        cells = {"grid_deg": round(grid.cell_deg, 6)} if grid else {}
        return {"points": len(self.points), "mask_deg": self.constraints.mask_deg, **cells}

    @property
    def conditions(self) -> str:
        """The constraints on access in words, such as "a 10° mask, the Sun above 5°"."""
        constraints, parts = self.constraints, []
        if self.by_payload[1:]:
            return "each payload's own swath, pointing and light"
        if sensor := constraints.sensor:
            if sensor.swath_km:
                parts.append(f"a {sensor.swath_km:g} km swath")
            if sensor.angle_deg:
                parts.append(f"up to {sensor.angle_deg:g}° off nadir")
        if self.points.sites.mask_deg.max() > constraints.mask_deg:
            parts.append("each place's own mask")
        elif constraints.mask_deg or not sensor:
            parts.append(f"a {constraints.mask_deg:g}° mask")
        if constraints.min_sun_deg is not None:
            parts.append(f"the Sun above {constraints.min_sun_deg:g}°")
        return ", ".join(parts)


def target_of(study: Study, parameters: TargetParameters, world_deg: float) -> Target:
    """Build the target that a call asks for. `world_deg` is the cell size for the whole Earth."""
    sensor, min_sun_deg = parameters.sensor, parameters.sun_limit_deg
    mask_deg = study.mask_deg
    if mask_deg is None:
        mask_deg = 0.0 if sensor else DEFAULT_MASK_DEG
    if (count := len(parameters.places or ())) > GATEWAYS:
        raise LimitError(f"At most {GATEWAYS:,} places can be named, not {count:,}. Use a region.")
    places = find_places(study, parameters.places or (), mask_deg)
    if study.gateway_ids and not (places or parameters.region or parameters.has_band):
        places = labelled(study, study.gateways)
    if places:
        sites = sites_of(places)
        name = named_or_counted([place.name for place in places], "place")
        constraints = AccessConstraints(float(sites.floor_deg.min()), sensor, min_sun_deg)
        return Target(name, Points(sites), constraints, places)

    region = read_region(parameters.region) if parameters.region else None
    band_deg = parameters.min_lat_deg, parameters.max_lat_deg
    grid = grid_over(region, band_deg, parameters.grid_deg, world_deg)
    name = region.name or "the region" if region else "the Earth"
    if parameters.has_band:
        name += " from {:g}° to {:g}° latitude".format(*band_deg)
    warnings = list(region.warnings) if region else []
    if parameters.grid_deg and not math.isclose(grid.cell_deg, parameters.grid_deg):
        warnings.append(f"Cells are {grid.cell_deg:.4g}° wide, so that they fit from pole to pole.")
    zeros = np.zeros(len(grid.lat_deg))
    sites = Sites(grid.lat_deg, grid.lon_deg, zeros, zeros + mask_deg, ((),) * len(zeros))
    return Target(
        name, Points(sites, grid), AccessConstraints(mask_deg, sensor, min_sun_deg), [], warnings
    )
