"""A link budget as a reviewer expects it: itemised, along its path, and as charts."""

from collections.abc import Iterator

import numpy as np

from subpoint.analysis.link.situation import Situation
from subpoint.radio.link import Budgets, Line, doppler_khz
from subpoint.results import table
from subpoint.results.chart import Chart, Plot, Series

_SERIES = {
    "path": ("path_loss_db", "path loss"),
    "rain": ("rain_loss_db", "rain loss"),
    "cn0": ("cn0_dbhz", "C/N0"),
    "ebn0": ("ebn0_db", "Eb/N0"),
    "margin": ("margin_db", "margin"),
}


def item_table(where: Situation, budgets: Budgets, cases: dict[str, int]) -> table.Table:
    """Tabulate the budget's items. `cases` has the sample for each pair of columns."""
    items = budgets[0][1]
    columns = [
        table.texts("item", "Item", [line.label for line in items.values()]),
        table.texts("unit", "Unit", [line.unit for line in items.values()]),
    ]
    for link, lines in budgets:
        for case, row in cases.items():
            title = f"{'Down' if link.is_down else 'Up'}, {case} ({where.elevation_deg[row]:.0f}°)"
            values = [lines[key].values[row] if key in lines else np.nan for key in items]
            columns.append(table.numbers(f"{link.name.lower()}_{case}", title, values, "", 4))
    return table.Table("budget", "Budget", columns)


def series_table(
    where: Situation, budgets: Budgets, more: list[table.Column], has_doppler: bool
) -> table.Table:
    """Tabulate the geometry and each link's main terms at each sample, then the `more` columns."""
    tracked = where.tracked
    columns = [
        table.numbers("elevation_deg", "Elevation", where.elevation_deg, "°", 2),
        table.numbers("range_km", "Range", where.range_km, "km", 1),
    ]
    columns = tracked.columns() if tracked else columns
    for link, lines in budgets:
        prefix, way = ("", "Down") if link.is_down else ("up_", "Up")
        if has_doppler or not link.is_down:
            shift_khz = doppler_khz(where.range_rate_km_s, link.frequency_ghz)
            columns += [
                table.numbers(f"{prefix}doppler_khz", f"{way} Doppler", shift_khz, "kHz", 3)
            ]
        columns += [
            table.numbers(prefix + name, f"{way} {title}", lines[key].values, lines[key].unit, 4)
            for key, (name, title) in _SERIES.items()
        ]
    if tracked:
        return table.Table("link", "Along the pass", columns + tracked.subject_columns() + more)
    return table.Table("link", "By elevation", columns + more)


def atmosphere_table(where: Situation, down: dict[str, Line]) -> table.Table:
    """Tabulate the downlink's atmospheric losses, by cause and in all, at each sample."""
    parts = {"gas": "gas", "cloud": "cloud", "rain": "rain", "scintillation": "scintillation"}
    columns = [
        table.numbers(f"{name}_db", name.capitalize(), down[key].values, "dB", 3)
        for key, name in (parts | {"air": "total"}).items()
    ]
    elevation = table.numbers("elevation_deg", "Elevation", where.elevation_deg, "°", 2)
    return table.Table("atmosphere", "Atmosphere", [elevation, *columns])


def path_charts(
    where: Situation, budgets: Budgets, series: table.Table, limit: float | None
) -> Iterator[Chart]:
    """Yield charts of the budget along its path. `limit` is that of the flux density."""
    if len(series) < 2:
        return
    shown = series.take(where.tracked.charted) if where.tracked else series
    x = Series.of(shown.columns[0])

    def against(title: str, lines: dict[str, str], level: str, at: float) -> Plot:
        columns = [shown.column(name) for name in lines.values()]
        values = np.concatenate([*(column.values for column in columns), [at, at]])
        return Plot(
            kind="line",
            title=title,
            x=x.replace(values=[*x.values * len(lines), x.values[0], x.values[-1]]),
            y=Series.of(table.numbers("y", title, values, columns[0].unit, 2)),
            color=Series.texts("Link", [name for name in lines for _ in x.values] + [level] * 2),
        )

    both = {link.name: "margin_db" if link.is_down else "up_margin_db" for link, _ in budgets}
    yield against("Margin", both, "Required", budgets[0][0].required_margin_db)
    if np.ptp(shown.column("rate_mbps").values):
        yield Plot(kind="line", title="Rate", x=x, y=Series.of(shown.column("rate_mbps")))
    if limit is not None:
        yield against("Power flux density", {"Downlink": "pfd_dbw_m2"}, "Limit", limit)
