"""One link at each site: its margin against elevation, where it closes, and its availability."""

import math
from collections.abc import Sequence

import numpy as np

from subpoint.core.constants import EARTH_RADIUS_KM, Floats
from subpoint.radio.design import LinkDesign
from subpoint.radio.link import Link, overhead_pass
from subpoint.radio.rain import HIGHEST_GHZ, LOWEST_GHZ
from subpoint.results import table
from subpoint.results.chart import Plot
from subpoint.scene.gateway import Gateway

FINE_ELEVATIONS_DEG = np.linspace(0, 90, 901)

_LISTED_DEG = np.array([5, 7.5, 10, 12.5, 15, 20, 25, 30, 40, 50, 60, 75, 90])
_CHARTED_SITES = 12
_EXCEEDED_PERCENT = (0.001, 5)


def overhead_range_km(site: Gateway, altitude_km: float, elevation_deg: Floats) -> Floats:
    """Return the slant range at each elevation, for a circular orbit through the site's zenith."""
    ground_km = EARTH_RADIUS_KM + site.height_m / 1000
    return overhead_pass(
        ground_km, max(EARTH_RADIUS_KM + altitude_km, ground_km + 1), elevation_deg
    )[0]


def spare_db(link: Link, cn0_dbhz: Floats) -> Floats:
    """Return the margin beyond the required one, in the link's sturdiest mode."""
    spare: Floats = cn0_dbhz - link.modes.closing_cn0_dbhz[0]
    return spare


def closing_range_deg(elevation_deg: Floats, spare: Floats) -> tuple[float, float] | None:
    """Return the lowest and highest elevation at which a link closes, from samples of a path."""
    cut = np.flatnonzero((spare[:-1] >= 0) != (spare[1:] >= 0))
    crossings = elevation_deg[cut] - spare[cut] * np.diff(elevation_deg)[cut] / np.diff(spare)[cut]
    closed_deg = np.append(elevation_deg[spare >= 0], crossings)
    return (float(closed_deg.min()), float(closed_deg.max())) if len(closed_deg) else None


def reached_availability_percent(
    design: LinkDesign, range_km: Floats, elevation_deg: Floats
) -> float:
    """Return the availability at one elevation, up to 99.999%, where the rain method ends.

    It is NaN under 95%, without a whole climate, and at frequencies beyond the rain method's.
    """
    link, sky = design.downlink, design.sky
    if not (design.has_climate and LOWEST_GHZ <= link.frequency_ghz <= HIGHEST_GHZ):
        return math.nan
    power_dbw = link.isotropic_dbw(range_km, np.sin(np.radians(elevation_deg)))

    def closes(log_percent: float) -> bool:
        losses = sky.exceeded_for(10**log_percent).losses(link.frequency_ghz, elevation_deg)
        return bool(spare_db(link, power_dbw + link.reception_db(losses))[0] >= 0)

    rare, common = map(math.log10, _EXCEEDED_PERCENT)
    if not closes(common):
        return math.nan
    for _ in range(14):
        middle = (rare + common) / 2
        rare, common = (rare, middle) if closes(middle) else (middle, common)
    return 100 - math.pow(10, common)


def _climate_text(design: LinkDesign) -> str:
    if design.sky.zenith_db is not None:
        return "A stated loss"
    return "Its own" if design.has_climate else "Clear sky" if design.is_clear_sky else "In part"


def site_tables(
    designs: Sequence[tuple[Gateway, str, LinkDesign]], altitude_km: float
) -> tuple[table.Table, table.Table]:
    """Tabulate each site's link, and its margins by elevation, under a pass straight overhead."""
    rows, curves = [], []
    for site, _, design in designs:
        link, mask_deg = design.downlink, np.array([max(site.mask_deg, 0)])
        elevation_deg = np.concatenate([mask_deg, _LISTED_DEG, FINE_ELEVATIONS_DEG])
        range_km = overhead_range_km(site, altitude_km, elevation_deg)
        lines = link.budget(design.sky, range_km, elevation_deg)
        spare, listed = spare_db(link, lines["cn0"].values), slice(1, 1 + len(_LISTED_DEG))
        margin_db, carried_mbps = spare + link.required_margin_db, lines["carried"].values
        closing = closing_range_deg(FINE_ELEVATIONS_DEG, spare[listed.stop :]) or [math.nan]
        reached = reached_availability_percent(design, range_km[:1], mask_deg)
        rows.append((mask_deg[0], closing[0], lines["air"].values[0], margin_db[0], reached))
        curves.append((margin_db[listed], carried_mbps[listed]))
    names = [site.name for site, _, _ in designs]
    masks_deg, from_deg, loss_db, at_mask_db, percent = np.array(rows).T
    by_site = [
        table.texts("gateway", "Gateway", names),
        table.texts("band", "Band", [band for _, band, _ in designs]),
        table.numbers("closes_from_deg", "Closes from", from_deg, "°", 1),
        table.numbers("mask_deg", "Mask", masks_deg, "°", 1),
        table.numbers("atmosphere_db", "Atmosphere there", loss_db, "dB", 2),
        table.numbers("margin_db", "Margin there", at_mask_db, "dB", 2),
        table.numbers("availability_percent", "Availability reached there", percent, "%", 3),
        table.texts("climate", "Climate", [_climate_text(design) for _, _, design in designs]),
    ]
    margins_db, rates_mbps = np.concatenate(curves, axis=1)
    by_elevation = [
        table.categories(
            "gateway", "Gateway", np.arange(len(names)).repeat(len(_LISTED_DEG)), names
        ),
        table.numbers("elevation_deg", "Elevation", np.tile(_LISTED_DEG, len(names)), "°", 1),
        table.numbers("margin_db", "Margin", margins_db, "dB", 2),
        table.numbers("rate_mbps", "Rate", rates_mbps, "Mbit/s", 4),
    ]
    return table.Table("sites", "By site", by_site), table.Table(
        "margins", "By site and elevation", by_elevation
    )


def margins_chart(margins: table.Table, is_adaptive: bool) -> Plot:
    """Plot margin against elevation, with a line for each of the first few sites."""
    site, elevation, margin, _ = margins.take(slice(_CHARTED_SITES * len(_LISTED_DEG))).columns
    sturdiest = " of the sturdiest mode" * is_adaptive
    first = f", at the first {_CHARTED_SITES} sites" * (len(margins) > len(site.values))
    return Plot.of(
        "line", f"Margin{sturdiest} against elevation{first}", elevation, margin, color=site
    )
