"""Plans as charts that stay small, however many contacts there are."""

from collections.abc import Mapping, Sequence

import numpy as np

from subpoint.analysis.planning.totals import PlanTotals
from subpoint.core.constants import Floats
from subpoint.core.intervals import intersection
from subpoint.core.wording import shortened
from subpoint.results import table
from subpoint.results.chart import Place, Plot, Series, WorldMap
from subpoint.scene.scope import Scope

MOST_BARS = 20

_MOST_LANES = 24
_MOST_SPANS = 1200


def contacts_timeline(totals: PlanTotals, kinds: Mapping[str, str] | None = None) -> Plot:
    """Chart the contacts, coloured by `kinds` by id. A large plan shows its first hours."""
    network, spans = totals.network, totals.spans
    study, (antennas, place), names = network.scope, totals.antennas, totals.antenna_names
    downtime = [study.scene.system.antenna_downtime(study.gateways[s].id, n) for s, n in antennas]
    counts = np.bincount(place, minlength=len(antennas))
    lanes = np.sort(
        np.lexsort((-counts, np.array([not intervals for intervals in downtime])))[:_MOST_LANES]
    )
    rows = np.flatnonzero(np.isin(place, lanes))
    scope = [f"{len(lanes)} of {len(antennas):,} antennas"] if len(lanes) < len(antennas) else []
    end_s = network.end_s
    if len(rows) > _MOST_SPANS:
        end_s, rows = int(spans.start_s[rows[_MOST_SPANS]]), rows[:_MOST_SPANS]
        scope.append(f"first {(end_s - network.start_s) / 3600:.0f} hours")
    rows = rows[np.argsort(place[rows], kind="stable")]
    if kinds:
        # Colours go by first use, and the changed ones should be drawn on top.
        rows = rows[
            np.argsort(
                [kinds[totals.contacts[n].id] != "kept" for n in rows.tolist()], kind="stable"
            )
        ]
    shown = [totals.contacts[row] for row in rows.tolist()]
    return Plot(
        kind="timeline",
        title="Contacts by antenna" + (f" ({', '.join(scope)})" if scope else ""),
        x=Series.times("Start", [c.start_s for c in shown]),
        x_end=Series.times("End", [c.end_s for c in shown]),
        y=Series.texts("Antenna", [names[antenna] for antenna in place[rows].tolist()]),
        color=Series.texts("Change", [kinds[c.id] for c in shown]) if kinds else None,
        label=Series.texts("Satellite", [shortened(study.fleet.names[c.satellite]) for c in shown]),
        outages=[
            (names[lane], *shown_s)
            for lane in lanes.tolist()
            for shown_s in intersection(downtime[lane], [(network.start_s, end_s)])
        ],
    )


def bars(
    title: str,
    what: str,
    names: Sequence[str],
    unit: str,
    groups: Mapping[str, Sequence[float] | Floats],
) -> Plot:
    """Chart the first names with a bar for each group. `title` names the quantity too."""
    shown = [shortened(name, 40) for name in names[:MOST_BARS]]
    shown = [f"{name} ({n + 1})" if name in shown[:n] else name for n, name in enumerate(shown)]
    scope = f" ({len(shown)} of {len(names):,})" if len(shown) < len(names) else ""
    values = [
        round(float(group[n]), 2) + 0.0 for n in range(len(shown)) for group in groups.values()
    ]
    is_grouped = len(groups) > 1
    return Plot(
        kind="bar",
        title=title + scope,
        x=Series.texts(what, [name for name in shown for _ in groups]),
        y=Series(title=title if is_grouped else next(iter(groups)), unit=unit, values=[*values]),
        color=Series.texts("Plan", [*groups] * len(shown)) if is_grouped else None,
    )


def satellites_by(what: str, unit: str, values: Floats) -> Plot:
    """Chart the satellites' values as a histogram, with bins of a round width."""
    top = max(float(values.max(initial=0)), 1e-9)
    widths = (size * 10.0**power for power in range(-1, 7) for size in (1, 2, 5))
    width = next(width for width in widths if top / width < 24)
    counts = np.bincount((values / width).astype(np.intp), minlength=1)
    edges = (width * np.arange(len(counts) + 1)).round(1).tolist()
    return Plot(
        kind="histogram",
        title=f"Satellites by {what.lower()}",
        x=Series(title=what, unit=unit, values=edges[:-1]),
        x_end=Series(title=what, unit=unit, values=edges[1:]),
        y=Series(title="Satellites", values=counts.tolist()),
    )


def site_columns(study: Scope, sites: list[int]) -> list[table.Column]:
    """Return columns of each site's name, provider, latitude and longitude."""
    gateways, labels = [study.gateways[site] for site in sites], study.gateway_labels
    return [
        table.texts("site", "Site", [labels[site] for site in sites]),
        table.texts("provider", "Provider", [gateway.provider for gateway in gateways]),
        table.numbers("lat_deg", "Latitude", [gateway.lat_deg for gateway in gateways], "°", 4),
        table.numbers("lon_deg", "Longitude", [gateway.lon_deg for gateway in gateways], "°", 4),
    ]


def sites_map(study: Scope, candidates: list[int], chosen: list[int]) -> WorldMap:
    """Map every gateway as a candidate, a chosen site or one already in the network."""
    groups = dict.fromkeys(candidates, "Candidate") | dict.fromkeys(chosen, "Chosen")
    places = [
        Place(
            name=shortened(label),
            lat_deg=gateway.lat_deg,
            lon_deg=gateway.lon_deg,
            group=groups.get(site, "In the network"),
        )
        for site, (label, gateway) in enumerate(
            zip(study.gateway_labels, study.gateways, strict=True)
        )
    ]
    order = ["Candidate", "In the network", "Chosen"]
    return WorldMap(title="Sites to add", places=sorted(places, key=lambda p: order.index(p.group)))
