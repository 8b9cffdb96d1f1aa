"""Charts as plain data. They hold no code and no address, so a stored one can fetch nothing."""

from collections.abc import Iterable, Sequence
from typing import Annotated, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field, model_validator

from subpoint.core.constants import Floats
from subpoint.core.values import Frozen
from subpoint.results.table import Column, numbers, texts, times

MOST_MARKS = 5_000

PlotKind = Literal["line", "bar", "histogram", "heatmap", "timeline", "scatter"]


class Series(Frozen):
    """One variable of a chart. Times are Unix seconds, and None breaks a line."""

    title: str
    kind: Literal["number", "time", "text"] = "number"
    unit: str = ""
    values: list[float | str | None] = Field(max_length=MOST_MARKS)
    domain: list[float | str] | None = Field(
        None,
        max_length=2 * MOST_MARKS,
        description="The two ends or the categories of its scale, where another chart shares that.",
    )

    @model_validator(mode="after")
    def _holds_its_kind(self) -> Self:
        if self.kind != "text" and str in map(type, self.values):
            raise ValueError("a series of numbers or times holds text")
        return self

    @classmethod
    def texts(cls, title: str, values: Iterable[str]) -> "Series":
        return cls(title=title, kind="text", values=[*values])

    @classmethod
    def times(cls, title: str, values_s: ArrayLike) -> "Series":
        return cls(title=title, kind="time", unit="UTC", values=np.ravel(values_s).tolist())

    @classmethod
    def of(cls, column: Column) -> "Series":
        """Convert a table's column, writing ids and flags as text and missing numbers as None."""
        if column.kind in ("text", "id", "flag"):
            return cls(title=column.title, kind="text", values=[str(c) for c in column.cells()])
        values = column.values.astype(np.float64).tolist()
        return cls(
            title=column.title,
            kind="time" if column.kind == "time" else "number",
            unit=column.unit,
            values=[None if np.isnan(value) else value for value in values],
        )


class Plot(Frozen):
    """A chart made of series of equal length, with one entry for each mark.

    Text keeps its order of first use. A line or scatter has `x` and `y`, and `color` tells lines or
    groups apart. Lines that all end where they began are outlines: each is drawn in its order, with
    a mark at its middle. A bar chart has a text `x`, drawn as rows, and a number `y`, and bars of
    several colours stand side by side. A histogram has bins from `x` to `x_end`, of height `y`. A
    timeline has spans from `x` to `x_end` in the text lanes `y`. A heat map has cells at `x` (to
    `x_end`, if given) and `y`, shaded by the number `color`.
    """

    kind: PlotKind
    title: str
    x: Series
    y: Series
    x_end: Series | None = None
    color: Series | None = None
    label: Series | None = Field(None, description="Shown on hover.")
    outages: list[tuple[str, float, float]] = Field(
        [], description="Lane, start and end of each outage to mark on a timeline or heat map."
    )

    @classmethod
    def of(cls, kind: PlotKind, title: str, x: Column, y: Column, **more: Column | None) -> "Plot":
        """Chart columns of a table. `more` may give those for `x_end`, `color` and `label`."""
        given = {name: Series.of(c) for name, c in {"x": x, "y": y, **more}.items() if c}
        return cls.model_validate({"kind": kind, "title": title, **given})

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        """Refuse series of unequal length, or a kind of chart without a series that it needs."""
        given = filter(None, (self.y, self.x_end, self.color, self.label))
        if any(len(series.values) != len(self.x.values) for series in given):
            raise ValueError("a chart's series differ in length")
        if self.kind in ("timeline", "histogram") and not self.x_end:
            raise ValueError(f"a {self.kind} needs x_end")
        if self.kind == "heatmap" and not self.color:
            raise ValueError("a heat map needs color")
        return self


def line_plot(title: str, x: Series, lines: Sequence[Column], y_title: str, legend: str) -> Plot:
    """Chart columns of one unit against the same `x`, each as a line under the column's title."""
    values = [value for line in lines for value in Series.of(line).values]
    names = Series.texts(legend, [line.title for line in lines for _ in x.values])
    y = Series(title=y_title, unit=lines[0].unit, values=values)
    x = x.replace(values=x.values * len(lines))
    return Plot(kind="line", title=title, x=x, y=y, color=names if legend else None)


def satellite_lines(
    title: str, y_title: str, unit: str, lines: Sequence[tuple[str, Floats, Floats]]
) -> Plot:
    """Chart a quantity against time. Each line is a satellite's name, its times and its values."""
    names = [name for name, times_s, _ in lines for _ in times_s]
    x = times("time", "Time", np.concatenate([times_s for _, times_s, _ in lines]))
    y = numbers("y", y_title, np.concatenate([values for *_, values in lines]), unit, 2)
    return Plot.of("line", title, x, y, color=texts("", "Satellite", names) if lines[1:] else None)


class Extent(NamedTuple):
    """A box of latitude and longitude, whose `east_deg` runs past 180 across the date line."""

    south_deg: float = -90
    north_deg: float = 90
    west_deg: float = -180
    east_deg: float = 180


class Heat(Frozen):
    """Equal-angle cells, row by row from the south-west corner of `extent`."""

    title: str
    unit: str = ""
    rows: int = Field(ge=1, le=360)
    columns: int = Field(ge=1, le=720)
    values: list[float | None]
    low: float
    high: float
    extent: Extent = Extent()

    @model_validator(mode="after")
    def _fills_its_grid(self) -> Self:
        """Refuse values that do not fill the grid, or an extent that is not on the Earth."""
        if len(self.values) != self.rows * self.columns:
            raise ValueError("a heat map's values do not fill its grid")
        south, north, west, east = self.extent
        if not (-91 < south < north < 91 and -181 < west < east < 541):
            raise ValueError("a heat map's extent is no part of the Earth")
        return self


class Place(Frozen):
    name: str
    lat_deg: float
    lon_deg: float
    group: str = ""


class WorldMap(Frozen):
    """A map that is drawn flat in cards and reports, and on the globe when asked."""

    kind: Literal["map"] = "map"
    title: str
    heat: Heat | None = Field(None, description="Of the whole Earth.")
    close_up: Heat | None = Field(None, description="A part of it, drawn flat in its place.")
    places: list[Place] = Field([], max_length=MOST_MARKS)
    paths: list[list[tuple[float, float, float]]] = Field(
        [], description="Points as latitude and longitude in degrees, and height in km."
    )


class SkyPlot(Frozen):
    kind: Literal["sky"] = "sky"
    title: str
    tracks: dict[str, list[tuple[float, float]]] = Field(
        description="By name: points as azimuth and elevation, in degrees."
    )
    limit: list[tuple[float, float]] = Field([], description="The mask and horizon, likewise.")


Chart = Annotated[Plot | WorldMap | SkyPlot, Field(discriminator="kind")]
