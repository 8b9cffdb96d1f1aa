"""Puts charts that stand side by side on the same axes and colour scales."""

from collections.abc import Sequence

from subpoint.results.chart import Chart, Plot, Series, WorldMap


def on_shared_scales(charts: Sequence[Chart]) -> list[Chart]:
    """Return two charts of the same quantities so that a length or a shade means one value."""
    match charts:
        case [WorldMap(heat=first_heat) as first, WorldMap(heat=second_heat) as second]:
            heats = [heat for heat in (first_heat, second_heat) if heat]
            if len(heats) == 2 and len({(heat.title, heat.unit) for heat in heats}) == 1:
                low, high = min(heat.low for heat in heats), max(heat.high for heat in heats)
                return [*on_one_scale([first, second], low, high)]
        case [Plot() as first_plot, Plot() as second_plot] if first_plot.kind == second_plot.kind:
            return [*_plots_on_shared_scales([first_plot, second_plot])]
    return list(charts)


def on_one_scale(maps: Sequence[WorldMap], low: float, high: float) -> list[WorldMap]:
    """Return the maps with their shades running from `low` to `high`."""
    return [
        world_map.replace(
            heat=world_map.heat and world_map.heat.replace(low=low, high=high),
            close_up=world_map.close_up and world_map.close_up.replace(low=low, high=high),
        )
        for world_map in maps
    ]


def _plots_on_shared_scales(plots: list[Plot]) -> list[Plot]:
    """Give two plots one scale for each axis or colour on which they show the same quantity."""
    for channel in ("x", "y", "color"):
        series: list[Series] = [own for plot in plots if (own := getattr(plot, channel))]
        if len(series) < 2 or len({(side.title, side.kind, side.unit) for side in series}) > 1:
            continue
        ends = [plot.x_end if channel == "x" else None for plot in plots]
        values = [
            [value for value in (*own.values, *(end.values if end else ())) if value is not None]
            for own, end in zip(series, ends, strict=True)
        ]
        if domain := _domain(series[0].kind, *values):
            plots = [
                plot.replace(**{channel: own.replace(domain=domain)})
                for plot, own in zip(plots, series, strict=True)
            ]
    return plots


def _domain(kind: str, first: list[float | str], second: list[float | str]) -> list[float | str]:
    """Return the scale that holds the values of two series, or none if they cannot share one."""
    if kind == "text":
        return list(dict.fromkeys([*first, *second]))
    spans = [(min(map(float, own)), max(map(float, own))) for own in (first, second) if own]
    if not spans:
        return []
    # Yesterday's window and today's would each shrink to half of an axis that held both.
    if kind == "time" and max(low for low, _ in spans) > min(high for _, high in spans):
        return []
    low, high = min(low for low, _ in spans), max(high for _, high in spans)
    return [low, high] if low < high else []
