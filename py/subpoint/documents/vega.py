"""Our chart model as Vega-Lite. Users' text goes only into data and titles, never expressions."""

import math
from itertools import groupby, pairwise, starmap
from typing import Any, cast

import numpy as np

from subpoint.core.times import readable
from subpoint.core.wording import shortened, visible
from subpoint.core.zones import SHOWN_ZONE
from subpoint.documents.drawable import drawable
from subpoint.documents.local_time import in_shown_zone, local_text
from subpoint.results.chart import MOST_MARKS, Chart, Extent, Heat, Plot, Series, SkyPlot, WorldMap

Spec = dict[str, Any]

_TYPES = {"number": "quantitative", "time": "temporal", "text": "nominal"}
_OUTAGE = "#e5484d"
_INK = "#8593a6"
_PATH = "#f08c00"
_HEAT_LEVELS = 24
_MOST_NAMED = 12
_SKY_PX = 260
_LANE_AXIS = {"labelLimit": 120, "labelPadding": 5, "ticks": False}
# Below a tall chart, it would be out of sight or under the card's buttons.
_SHADES_LEGEND = {
    "orient": "top",
    "titleOrient": "left",
    "gradientLength": 140,
    "gradientThickness": 8,
    "offset": 6,
    "format": ",.4~r",
}
_TICKS_DEG = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 30, 60)
_TIME_LABEL = "utcFormat(datum.value, utcFormat(datum.value, '%H%M') == '0000' ? '%b %d' : '%H:%M')"


def vega_lite(chart: Chart, width: int | str = "container") -> Spec:
    """Return the spec that draws a chart, with its times in the shown zone."""
    if isinstance(chart, WorldMap):
        spec = _world_map(chart)
    elif isinstance(chart, SkyPlot):
        spec = _sky_plot(chart)
    else:
        spec = _plot(chart)
    fitted = {"width": width, "autosize": {"type": "fit-x", "contains": "padding"}}
    return cast(
        Spec, drawable(fitted | {"description": shortened(local_text(chart.title), 200)} | spec)
    )


def _layer(rows: list[Spec], mark: Spec, encoding: Spec) -> Spec:
    """Return a layer that draws rows with a mark, which screen readers pass over."""
    return {"data": {"values": rows}, "mark": mark | {"aria": False}, "encoding": encoding}


def titled(chart: Chart, width: int, most_letters: int = 110) -> Spec:
    """Return the spec of a picture that stands alone, and so carries the chart's title."""
    title = visible(shortened(local_text(chart.title), most_letters))
    return vega_lite(chart, width) | {"title": title}


def _title(series: Series | Heat) -> str:
    return shortened(local_text(series.title)) + (f" ({series.unit})" if series.unit else "")


def _values(series: Series) -> list[Any]:
    """Return a series' values as Vega takes them: times in milliseconds, and short names."""
    if series.kind == "text":
        shared = series.domain or []
        return _distinct_labels([str(value) for value in (*shared, *series.values)])[len(shared) :]
    scale = 1000 if series.kind == "time" else 1
    return [None if value is None else float(value) * scale for value in series.values]


def _distinct_labels(names: list[str]) -> list[str]:
    """Shorten the names, but so that two long names never fall into one lane."""
    labels: dict[str, str] = {}
    for name in dict.fromkeys(names):
        short = shortened(name, 80)
        labels[name] = short if short == name else f"{short} {len(labels) + 1}"
    return [labels[name] for name in names]


def _channel(field: str, series: Series, **more: Any) -> Spec:
    """Return the encoding that puts a series on an axis."""
    channel: Spec = {"field": field, "type": _TYPES[series.kind], "title": _title(series)}
    if series.kind == "time":
        channel["scale"] = {"type": "utc"}
        channel["axis"] = {"labelExpr": _TIME_LABEL, "tickCount": 6, "labelSeparation": 8}
    if series.kind == "text":
        channel |= {"sort": None, "title": None, "axis": _LANE_AXIS}
    return channel | more


def _plot(in_utc: Plot) -> Spec:
    """Return the layers and height of a chart with two axes, of any kind."""
    plot, shift_s = in_shown_zone(in_utc)
    given = {"x": plot.x, "x2": plot.x_end, "y": plot.y, "c": plot.color, "label": plot.label}
    series = {field: series for field, series in given.items() if series}
    columns = {field: _values(other) for field, other in series.items()}
    tooltip = []
    for field, other in series.items():
        title = _title(other) + (", end" if field == "x2" else "")
        if other.kind == "time":
            columns[f"{field}_text"] = [
                v and readable(float(v) - shift_s, SHOWN_ZONE.get()) for v in other.values
            ]
        shown = {"field": f"{field}_text" if other.kind == "time" else field, "title": title}
        tooltip.append(shown | ({"format": ",.6~r"} if other.kind == "number" else {}))
    if plot.x.kind == "time":
        columns["time_s"] = in_utc.x.values
    if plot.kind == "timeline":
        columns["bar"] = list(range(len(plot.x.values)))
    rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]

    encoding: Spec = {"x": _channel("x", plot.x), "y": _channel("y", plot.y), "tooltip": tooltip}
    if plot.x_end:
        encoding["x2"] = {"field": "x2"}
    if plot.color:
        encoding["color"] = _color(plot.color, columns["c"])
    lanes = len(_lanes(plot.y, columns["y"]))
    mark: Spec = {}
    height = 180
    if plot.kind == "bar":
        mark |= {"type": "bar", "cornerRadiusEnd": 2}
        encoding |= {"x": _channel("y", plot.y), "y": _channel("x", plot.x)}
        if plot.color and len(rows) > len(set(columns["x"])):
            encoding["yOffset"] = {"field": "c", "sort": None}
        bars = len(rows) + len(_lanes(plot.x, columns["x"])) - len(set(columns["x"]))
        height = max(40, bars * (12 if "yOffset" in encoding else 18))
    elif plot.kind == "histogram":
        mark |= {"type": "bar", "orient": "vertical"}
        encoding["x"]["bin"] = "binned"
        encoding["y2"] = {"datum": 0}
    elif plot.kind == "timeline":
        mark |= {"type": "bar", "minBandSize": 1, "height": {"band": 0.75}}
        height = max(30, lanes * (18 if lanes <= 24 else 11))
    elif plot.kind == "heatmap":
        # Cells overlap a little, or seams would show between them.
        mark |= {"type": "rect"} | ({"x2Offset": 0.6} if plot.x_end else {})
        encoding["y"]["type"] = "ordinal"
        encoding["y"].setdefault("sort", "descending")
        if not plot.x_end:
            encoding["x"] = {"field": "x_text" if "x_text" in columns else "x", "type": "ordinal"}
            encoding["x"] |= {"title": _title(plot.x), "axis": {"labelOverlap": True}}
        height = min(420, max(40, lanes * 18))
        encoding["y"]["axis"] = encoding["y"].get("axis", {}) | {"labelOverlap": True}
    else:
        dots = plot.kind == "scatter"
        if dots:
            mark |= {"type": "point", "filled": True, "size": 60, "opacity": 0.9}
        else:
            mark |= {"type": "line", "point": len(rows) <= 60, "strokeWidth": 1.5}
        for axis, other in (("x", plot.x), ("y", plot.y)):
            if other.kind == "number":
                is_level = len(set(columns[axis])) == 1
                encoding[axis]["scale"] = {"zero": is_level} | ({"padding": 10} if dots else {})
                is_whole = all(value is None or value % 1 == 0 for value in columns[axis])
                encoding[axis]["axis"] = {"tickMinStep": 1} if is_whole else {}
        if plot.color and plot.color.kind == "text" and len(set(columns["c"])) <= 6:
            # Colour never tells things apart alone.
            encoding["shape" if dots else "strokeDash"] = encoding["color"]
    _share_scales(plot, encoding)
    if plot.kind == "scatter":
        # The first rows matter most, so they are drawn last.
        rows = [row | {"rank": -rank} for rank, row in enumerate(rows)]
        encoding["order"] = {"field": "rank"}
    layers = [_layer(rows, mark, encoding)]
    if plot.kind == "line" and (middles := _outline_middles(rows)):
        layers[0]["data"] = {"values": [row | {"order": at} for at, row in enumerate(rows)]}
        place = {channel: encoding[channel] for channel in ("x", "y", "color")}
        dot = {"type": "point", "filled": True, "size": 30, "opacity": 1}
        layers.append(_layer(middles, dot, place))
        encoding["order"], height = {"field": "order"}, 220
    if plot.outages:
        lane_of = dict(zip(plot.y.values, columns["y"], strict=True))
        layers.append(_outage_layer(plot, lane_of, encoding))
    return {"height": height, "layer": layers}


def _lanes(series: Series, values: list[Any]) -> set[Any]:
    """Return the names of a chart's lanes, including any that another chart shares with it."""
    return set(series.domain if series.kind == "text" and series.domain else values)


def _share_scales(plot: Plot, encoding: Spec) -> None:
    """Fix the scale of each series that another chart shares."""
    across, up = (plot.y, plot.x) if plot.kind == "bar" else (plot.x, plot.y)
    channels = {"x": across, "y": up} | dict.fromkeys(("color", "shape", "strokeDash"), plot.color)
    for name, series in channels.items():
        if not (series and series.domain and name in encoding):
            continue
        if series.kind != "text" and encoding[name]["type"] == "ordinal":
            continue
        domain = _values(series.replace(values=series.domain[:MOST_MARKS], domain=None))
        # A bar's length is its value, so its axis starts at zero.
        if plot.kind in ("bar", "histogram") and series is plot.y:
            domain = [min(0, domain[0]), max(0, domain[-1])]
        nice = {"nice": True} if series.kind == "number" and name != "color" else {}
        scale = encoding[name].get("scale", {}) | {"domain": domain} | nice
        encoding[name] = encoding[name] | {"scale": scale}


def _outline_middles(rows: list[Spec]) -> list[Spec]:
    """Return the middle of each outline, by which a small one shows, if every line is closed."""
    lines = [[*line] for _, line in groupby(rows, lambda row: row.get("c"))]
    is_drawn = all(isinstance(row.get(key), float) for row in rows for key in "xy")
    if not (
        is_drawn and all(line[3:] and line[0] == line[-1] and "c" in line[0] for line in lines)
    ):
        return []
    return [
        line[0] | {key: sum(row[key] for row in line[1:]) / len(line[1:]) for key in "xy"}
        for line in lines
    ]


def _color(series: Series, values: list[Any]) -> Spec:
    """Return the encoding that colours marks by a series, with a legend if one fits."""
    if series.kind != "text":
        color = {"type": "quantitative", "title": _title(series), "scale": {"scheme": "viridis"}}
        return color | {"field": "c", "legend": _SHADES_LEGEND}
    # The transcript's column has room for about 45 letters.
    longest = max((len(str(value)) for value in values), default=1)
    columns = 3 if longest <= 14 else 2 if longest <= 21 else 1
    listed = {"orient": "bottom", "labelLimit": 220, "offset": 8, "columns": columns}
    legend = listed if len(set(values)) <= _MOST_NAMED else None
    return {"field": "c", "type": "nominal", "sort": None, "title": None, "legend": legend}


def _outage_layer(plot: Plot, lane_of: dict[Any, Any], encoding: Spec) -> Spec:
    """Return the layer that draws each outage on its lane, as a dashed box labelled "down"."""
    rows = [
        {"y": lane_of.get(lane, shortened(lane, 80)), "x": start_s * 1000, "x2": end_s * 1000}
        for lane, start_s, end_s in plot.outages
    ]
    place = {"x": encoding["x"], "x2": {"field": "x2"}, "y": encoding["y"]}
    box = {"type": "rect", "fill": _OUTAGE, "fillOpacity": 0.2, "stroke": _OUTAGE}
    word = {"type": "text", "text": "down", "align": "left", "dx": 3, "color": _OUTAGE}
    if plot.kind == "heatmap":
        # It lies on the darkest shade.
        box["fillOpacity"], word["color"] = 0.45, "#ffffff"
    return {
        "data": {"values": rows},
        "layer": [
            {"mark": box | {"aria": False, "strokeDash": [3, 2]}, "encoding": place},
            {"mark": word | {"fontSize": 10}, "encoding": {"x": place["x"], "y": place["y"]}},
        ],
    }


def _frame(heat: Heat | None) -> Extent:
    """Return a map's frame, twice as wide as high, with some room around a close-up."""
    south, north, west, east = heat.extent if heat else Extent()
    half = min(90, 0.55 * max(north - south, (east - west) / 2))
    lat = min(max((south + north) / 2, half - 90), 90 - half)
    lon = (west + east) / 2
    return Extent(lat - half, lat + half, lon - 2 * half, lon + 2 * half)


def _world_map(chart: WorldMap) -> Spec:
    """Return the Vega-Lite layers of an equirectangular map: heat, land, paths and places."""
    heat = chart.close_up or chart.heat
    south, north, west, east = _frame(heat)
    middle_lat, middle_lon = (south + north) / 2, (west + east) / 2

    def degrees(field: str, low: float, high: float, label: str) -> Spec:
        step = next(tick_deg for tick_deg in _TICKS_DEG if (high - low) / tick_deg <= 6)
        ticks = [step * n for n in range(math.ceil(low / step), math.floor(high / step) + 1)]
        return {
            "field": field,
            "type": "quantitative",
            "title": None,
            "scale": {"domain": [low, high], "nice": False, "zero": False},
            "axis": {"values": ticks, "labelExpr": f"format({label}, '~f') + '°'"},
        }

    wrapped = "datum.value + (datum.value > 180 ? -360 : datum.value < -180 ? 360 : 0)"
    place = {
        "x": degrees("lon", west, east, wrapped),
        "y": degrees("lat", south, north, "datum.value"),
    }
    layers: list[Spec] = []
    if heat:
        scale = {"scheme": "viridis", "domain": [heat.low, max(heat.high, heat.low + 1e-9)]}
        color = {"field": "value", "type": "quantitative", "title": _title(heat), "scale": scale}
        cells = place | {"x2": {"field": "lon2"}, "y2": {"field": "lat2"}}
        cells["color"] = color | {"legend": _SHADES_LEGEND}
        overlapping = {"type": "rect", "x2Offset": 0.6, "y2Offset": -0.6}
        layers.append(_layer(_heat_runs(heat), overlapping, cells))
    # A pale line on a dark one shows over every shade of a heat map.
    coasts = [("#10151f", 1.5, 0.75), ("#ffffff", 0.5, 1)] if heat else [(_INK, 0.8, 1)]
    layers += [
        {
            "data": {"name": "land"},
            "mark": {"type": "geoshape", "aria": False, "clip": True, "fill": _INK}
            | {"stroke": colour, "strokeWidth": width, "strokeOpacity": opacity}
            | {"strokeJoin": "round", "fillOpacity": 0 if heat else 0.2},
            "projection": {
                "type": "equirectangular",
                "rotate": [-middle_lon, 0, 0],
                "center": [0, middle_lat],
                "scale": {"expr": f"width / {math.radians(east - west):.9f}"},
                "translate": {"expr": "[width / 2, height / 2]"},
            },
        }
        for colour, width, opacity in coasts
    ]
    if chart.paths:
        line = {"type": "line", "strokeWidth": 1.8, "color": _PATH}
        pieces = place | {"detail": {"field": "piece"}, "order": {"field": "order"}}
        layers.append(_layer(_path_points(chart), line, pieces))
    places = [
        {"name": shortened(p.name), "lat": p.lat_deg, "lon": lon, "c": shortened(p.group)}
        for p in chart.places
        if (lon := (p.lon_deg - west) % 360 + west) <= east and south <= p.lat_deg <= north
    ]
    groups = [str(place["c"]) for place in places]
    color = _color(Series(title="", kind="text", values=[]), groups)
    grouped = {"color": color, "shape": color} if len(set(groups)) > 1 else {}
    dot = {"type": "point", "filled": True, "size": 55, "opacity": 1, "stroke": "#ffffff"}
    dot |= {"strokeWidth": 0.8} | ({"color": _OUTAGE} if heat else {})
    layers.append(_layer(places, dot, place | grouped | {"tooltip": {"field": "name"}}))
    if len(places) <= _MOST_NAMED and not heat:
        side = {"expr": "datum.lon > 120 ? 'right' : datum.lon < -120 ? 'left' : 'center'"}
        words = {"type": "text", "dy": 12, "align": side, "limit": 90, "color": _INK}
        layers.append(_layer(places, words, place | {"text": {"field": "name"}}))
    # Vega-Lite takes no expression for a height, but Vega lets a signal of that name stand in.
    return {"params": [{"name": "height", "expr": "width / 2"}], "layer": layers}


def _heat_runs(heat: Heat) -> list[Spec]:
    """Join neighbouring cells of one shade, which keeps a fine grid's picture small."""
    values = np.array(heat.values, np.float64).reshape(heat.rows, heat.columns)
    step = (heat.high - heat.low) / _HEAT_LEVELS or 1.0
    levels = np.nan_to_num(np.clip(np.rint((values - heat.low) / step), 0, _HEAT_LEVELS), nan=-1)
    south, north, west, east = heat.extent
    lats_deg = np.linspace(south, north, heat.rows + 1).round(4).tolist()
    lons_deg = np.linspace(west, east, heat.columns + 1).round(4).tolist()
    runs = []
    for row, row_levels in enumerate(levels.tolist()):
        column = 0
        for level, cells in groupby(row_levels):
            first, column = column, column + len(list(cells))
            if level >= 0:
                place = {"lat": lats_deg[row], "lat2": lats_deg[row + 1]}
                place |= {"lon": lons_deg[first], "lon2": lons_deg[column]}
                runs.append(place | {"value": heat.low + level * step})
    return runs


def _path_points(chart: WorldMap) -> list[Spec]:
    """Return the points of a map's paths, in numbered pieces that break at the date line."""
    points: list[Spec] = []
    piece = 0
    for path in chart.paths:
        piece += 1
        for before, (lat_deg, lon_deg, _) in pairwise([*path[:1], *path]):
            piece += abs(lon_deg - before[1]) > 180
            points.append({"lat": lat_deg, "lon": lon_deg, "piece": piece, "order": len(points)})
    return points


def _sky_plot(chart: SkyPlot) -> Spec:
    """Return the Vega-Lite layers of a polar plot of tracks, zenith central and north up."""

    def point(azimuth_deg: float, elevation_deg: float, **more: Any) -> Spec:
        radius, azimuth_rad = 90 - elevation_deg, math.radians(azimuth_deg)
        x, y = radius * math.sin(azimuth_rad), radius * math.cos(azimuth_rad)
        return {"x": round(x, 2), "y": round(y, 2), **more}

    def axis(field: str, size: str, signs: str) -> Spec:
        """Encode one axis so that the sky stays round, however wide the picture is."""
        ends = [{"expr": f"({size} {sign} min(width, height)) / 2"} for sign in signs]
        scale = {"domain": [-105, 105], "range": ends, "nice": False}
        return {"field": field, "type": "quantitative", "axis": None, "scale": scale}

    place = {"x": axis("x", "width", "-+"), "y": axis("y", "height", "+-")}
    line = place | {"detail": {"field": "c"}, "order": {"field": "order"}}
    rings = [point(az, el, c=el, order=az) for el in (0, 30, 60) for az in range(0, 361, 5)]
    words = [point(90 * quarter, -9, word=word) for quarter, word in enumerate("NESW")]
    words += [point(45, el, word=f"{el}°") for el in (30, 60)]
    tracks = [
        point(azimuth_deg, elevation_deg, c=shortened(name), order=order)
        for name, track in chart.tracks.items()
        for order, (azimuth_deg, elevation_deg) in enumerate(track)
    ]
    limit = [point(*corner, c="limit", order=order) for order, corner in enumerate(chart.limit)]
    rises = [track for track in tracks if not track["order"]]
    color = {"color": _color(Series(title="", kind="text", values=[]), list(chart.tracks))}
    layers: list[tuple[list[Spec], Spec, Spec]] = [
        (rings, {"type": "line", "color": _INK, "strokeWidth": 0.6}, line),
        (words, {"type": "text", "color": _INK}, place | {"text": {"field": "word"}}),
        (limit, {"type": "line", "color": _INK, "strokeWidth": 1, "strokeDash": [3, 3]}, line),
        (tracks, {"type": "line"}, line | color),
        (rises, {"type": "point", "filled": True, "size": 60, "opacity": 1}, place | color),
        (rises[:1], {"type": "text", "text": "rise", "dy": -11, "color": _INK}, place),
    ]
    return {"height": _SKY_PX, "view": {"stroke": None}, "layer": [*starmap(_layer, layers)]}
