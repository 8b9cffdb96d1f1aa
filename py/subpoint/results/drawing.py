"""Any table as a chart. Large tables are summed up by a stated rule, never sampled."""

from dataclasses import replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from subpoint.core.arguments import argument
from subpoint.core.errors import InputError, LimitError
from subpoint.core.values import Frozen
from subpoint.results.chart import MOST_MARKS, Plot, PlotKind
from subpoint.results.grouping import Aggregate, aggregates
from subpoint.results.table import Column, Table, integers

_MOST_BARS = 60
_BINS = 40


class Drawing(Frozen):
    kind: PlotKind | None = argument(
        None,
        choices={"scatter": "Scatter, vs, versus, against", "timeline": "Timeline, gantt"},
        otherwise="a timeline of passes or contacts, or a histogram of the X axis",
    )
    table: str | None = argument(None, otherwise="the result's main table", names="table")
    x: str | None = argument(
        None, "X axis", description="A column. For a timeline, the starts.", names="column"
    )
    y: str | None = argument(
        None, "Y axis", description="A column. For a timeline, the lanes.", names="column"
    )
    x_end: str | None = argument(
        None, "X axis, end", description="For a timeline, the column of ends.", names="column"
    )
    color: str | None = argument(
        None,
        "Colour by",
        description="A column to group by, or a heat map's value.",
        names="column",
    )
    aggregate: Aggregate = Field(
        "mean", description="For bars and heat maps, how rows that share a mark combine."
    )
    title: str | None = None


def draw(table: Table, drawing: Drawing) -> Plot:
    """Chart a table as a drawing asks, and choose whatever the drawing leaves open."""
    if not len(table):
        raise InputError(f"Table {table.name} has no rows to chart.")
    drawing = _completed(table, drawing)
    if not (drawing.kind and drawing.x):
        raise InputError("x is required: name the column to chart.")
    x = table.column(drawing.x)
    y, x_end, color = (
        table.column(name) if name else None for name in (drawing.y, drawing.x_end, drawing.color)
    )
    if drawing.kind == "histogram":
        bins, x, x_end = _binned(_numeric(x))
        y, color = integers("rows", "Count", np.bincount(bins[bins >= 0], minlength=_BINS)), None
    elif drawing.kind == "bar":
        keys, y = _combined([x, *filter(None, [color])], y, drawing.aggregate)
        x, color, x_end = replace(keys[0], kind=_as_lanes(x)), keys[1] if color else None, None
        _refuse_past(len(np.unique(x.values)), _MOST_BARS, "bars")
    elif y is None:
        raise InputError(f"A {drawing.kind} chart needs y.")
    elif drawing.kind == "heatmap":
        x, y, x_end, color = _heat_cells(x, y, color, drawing.aggregate)
    elif drawing.kind == "timeline":
        if x_end is None:
            raise InputError("A timeline needs x_end, the column in which each span ends.")
        x, x_end, y = _numeric(x), _numeric(x_end), replace(y, kind=_as_lanes(y))
    else:
        y = _numeric(y)
    _refuse_past(len(x.values), MOST_MARKS, "marks")
    return Plot.of(
        drawing.kind,
        drawing.title or _title(table, drawing.kind, x, y),
        x,
        y,
        x_end=x_end,
        color=color,
    )


def _completed(table: Table, drawing: Drawing) -> Drawing:
    """Fill in what is left out. Rows with a start and an end make a timeline by default."""
    edges = table.span_columns()
    if not edges or drawing.kind not in (None, "timeline") or drawing.x not in (None, edges[0]):
        return drawing.replace(kind=drawing.kind or ("scatter" if drawing.y else "histogram"))
    # The lanes are the gateways, or else the satellites where all rows are at one site.
    names = [column for column in table.columns if column.name in ("satellite", "gateway")]
    few = [c.name for c in reversed(names) if 1 < len(np.unique(c.values)) <= _MOST_BARS]
    lanes = drawing.y or next(iter(few), names[-1].name if names else None)
    return drawing.replace(kind="timeline", x=edges[0], x_end=drawing.x_end or edges[1], y=lanes)


def _title(table: Table, kind: PlotKind, x: Column, y: Column) -> str:
    """Make a chart's title from its table and its columns."""
    if kind == "timeline":
        return f"{table.title} by {y.title.lower()}"
    return f"{y.title} by {x.title.lower()}"


def _as_lanes(column: Column) -> Literal["text", "id"]:
    return "text" if column.kind == "text" else "id"


def _numeric(column: Column) -> Column:
    """Return a column as it is, or refuse it if it holds names."""
    if column.kind in ("text", "id", "flag"):
        raise InputError(f"Column {column.name} holds names, and numbers or times are needed.")
    return column


def _refuse_past(count: int, most: int, what: str) -> None:
    """Raise `LimitError` if a chart would have more than `most` of the things that `what` names."""
    if count > most:
        raise LimitError(
            f"That chart would have {count:,} {what}, and the limit is {most:,}. "
            "Draw a histogram or a heat map, or run the analysis on fewer subjects."
        )


def _binned(column: Column) -> tuple[NDArray[np.intp], Column, Column]:
    """Return each row's bin (-1 where it has no value), and the bins' starts and ends."""
    known = ~np.isnan(column.values)
    edges = np.histogram_bin_edges(column.values[known], _BINS)
    bins = np.where(known, np.searchsorted(edges[1:-1], column.values, "right"), -1)
    return bins, replace(column, values=edges[:-1]), replace(column, values=edges[1:])


def _heat_cells(
    x: Column, y: Column, value: Column | None, aggregate: Aggregate
) -> tuple[Column, Column, Column | None, Column]:
    """Return a heat map's x, y, ends of x and values, binning an axis that has many values."""
    if y.kind != "text" and len(np.unique(y.values)) > _MOST_BARS:
        bins, starts, _ = _binned(y)
        y = replace(y, values=np.where(bins < 0, np.nan, starts.values[bins].round(y.decimals)))
    if x.kind == "text" or len(np.unique(x.values)) <= _BINS:
        (x, y), value = _combined([x, y], value, aggregate)
        return x, y, None, value
    bins, starts, ends = _binned(x)
    (x, y), value = _combined(
        [replace(x, values=np.where(bins < 0, np.nan, bins)), y], value, aggregate
    )
    at = x.values.astype(np.intp)
    return replace(x, values=starts.values[at]), y, replace(x, values=ends.values[at]), value


def _combined(
    keys: list[Column], value: Column | None, aggregate: Aggregate
) -> tuple[list[Column], Column]:
    """Aggregate the values for each distinct key, leaving out rows with anything missing."""
    known = np.ones(len(keys[0].values), bool)
    for column in filter(None, [*keys, value]):
        known &= ~np.isnan(column.values)
    code = np.zeros(known.sum(), np.int64)
    for key in keys:
        distinct, inverse = np.unique(key.values[known], return_inverse=True)
        code = code * len(distinct) + inverse
    _, first, group, counts = np.unique(code, True, True, True)
    distinct_keys = [replace(key, values=key.values[known][first]) for key in keys]
    if value is None or aggregate == "count":
        return distinct_keys, integers("rows", "Count", counts)
    values = _numeric(value).values[known].astype(np.float64)
    combined = aggregates(values, group, len(first), aggregate)
    title = value.title if counts.max(initial=0) == 1 else f"{value.title}, {aggregate}"
    return distinct_keys, replace(value, title=title, values=combined.round(value.decimals + 1))
