"""A plan's contacts as lanes, by antenna or by satellite."""

import math
from collections import defaultdict
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import numpy as np

from subpoint.core.constants import Indices
from subpoint.core.intervals import Interval, merged
from subpoint.documents.local_time import local
from subpoint.results.table import Table
from subpoint.scene.bookings import AntennaWindow
from subpoint.scene.description import gateway_changes
from subpoint.scene.scene import Scene
from subpoint.views.rendering import render
from subpoint.views.spots import Linked, rows_at, spot_of_window, spots_of

LEAST_SPAN_S = 600
_LANES_A_PAGE = 60
# Past this many, contacts are drawn as one shape for each lane, and cannot be clicked.
_MOST_CONTACTS = 1500
_MOST_HELD = 100
_TICKS_S = (60, 120, 300, 600, 900, 1800, 3600, 7200, 10_800, 21_600, 43_200, 86_400, 259_200)
_LABELLED_FROM_PERCENT = 7


@dataclass(frozen=True, eq=False)
class PlanView:
    result: str
    contacts: Table
    scene: Scene
    """The scene for which the plan was made."""
    whole: Interval
    span: Interval
    by_satellite: bool = False
    first_lane: int = 0
    on_top: frozenset[str] = frozenset()
    """The ids of the satellites that were selected when the lanes were chosen."""


@dataclass
class PlanState:
    shown: PlanView | None = None
    """The plan that is shown under the globe, in place of the strip of passes."""

    @property
    def result(self) -> str | None:
        return self.shown.result if self.shown else None


@dataclass
class PlanLane:
    name: str
    subject: tuple[str, str]
    """The kind and id of the lane's subject."""
    rows: Indices
    marks: list[tuple[str, Interval]]
    changes: str = ""
    """The what-ifs of the lane's gateway that have no times to mark, such as a raised mask."""
    antenna: int | None = None


def chosen_row(shown: PlanView, links: Linked) -> int | None:
    return next(iter(np.flatnonzero(links.chosen_rows(shown.contacts)).tolist()), None)


def span_showing(shown: PlanView, links: Linked) -> Interval:
    """Return the span to draw, narrowed around the chosen contact if too many would hide it."""
    (from_s, to_s), row = shown.span, chosen_row(shown, links)
    start_s = shown.contacts.column("start").values
    count = int(((start_s >= from_s) & (start_s < to_s)).sum())
    if row is None or count <= _MOST_CONTACTS:
        return shown.span
    half_s = max(LEAST_SPAN_S, (to_s - from_s) * _MOST_CONTACTS / count / 3) / 2
    return float(start_s[row]) - half_s, float(start_s[row]) + half_s


def lanes_showing(shown: PlanView, links: Linked) -> int:
    """Return the first lane of the page of lanes that holds the selection."""
    found = [at for at, lane in enumerate(_lanes(shown, links)) if lane.subject in links.selected]
    return found[0] // _LANES_A_PAGE * _LANES_A_PAGE if found else shown.first_lane


def _lanes(shown: PlanView, links: Linked) -> list[PlanLane]:
    """Return a plan's lanes, which are by satellite or by antenna."""
    return (_satellite_lanes if shown.by_satellite else _antenna_lanes)(shown, links.scene)


def plan_html(shown: PlanView, links: Linked, *, is_roomy: bool) -> str:
    """Return the HTML of one page of a plan's lanes, as outlines if it has too many contacts."""
    scene, lanes = links.scene, _lanes(shown, links)
    from_s, to_s = shown.span
    start_s, end_s = (shown.contacts.column(edge).values for edge in ("start", "end"))
    in_sight = lanes[shown.first_lane : shown.first_lane + _LANES_A_PAGE]
    rows_of = [
        lane.rows[(start_s[lane.rows] < to_s) & (end_s[lane.rows] > from_s)] for lane in in_sight
    ]
    is_detailed = sum(map(len, rows_of)) <= _MOST_CONTACTS
    row, selected = chosen_row(shown, links), links.selected_rows(shown.contacts)
    # Among too many to draw one by one, those of the selected satellites still are.
    stand_out = (
        selected if links.satellites and selected is not None else np.zeros(len(start_s), bool)
    )
    held = defaultdict[tuple[str, str], list[AntennaWindow]](list)
    for window in scene.windows:
        if window.kind in ("locked", "barred") and window.overlaps(from_s, to_s):
            held["gateway", window.gateway].append(window)
            held["satellite", str(window.satellite_id)].append(window)

    def placed(interval: Interval) -> tuple[float, float]:
        left, right = (
            100 * (min(max(edge_s, from_s), to_s) - from_s) / (to_s - from_s) for edge_s in interval
        )
        return round(left, 2), round(max(right - left, 0.08), 2)

    def drawn(rows: Indices) -> list[dict[str, Any]]:
        return [
            {
                "spot": spot,
                "row": at,
                "place": placed((start_s[at], end_s[at])),
                "booking": links.booking_of(spot) if scene.windows else "",
                "is_selected": stand_out[at],
            }
            for at, spot in zip(rows.tolist(), spots_of(shown.contacts.take(rows)), strict=True)
        ]

    def unplanned(lane: PlanLane) -> list[dict[str, Any]]:
        """Return a lane's locks and bars that the plan has no contact for."""
        windows = [w for w in held[lane.subject] if lane.antenna in (None, w.antenna or 1)]
        spots = [(spot_of_window(scene, window), window.kind) for window in windows[:_MOST_HELD]]
        own = shown.contacts.take(lane.rows)
        return [
            {"spot": spot, "place": placed(spot.span), "booking": kind}
            for spot, kind in spots
            if spot.span and not (is_detailed and rows_at(own, spot).any())
        ]

    def outline(rows: Indices) -> str:
        pixel_s = (to_s - from_s) / 1500
        spans = merged(zip(start_s[rows].tolist(), (end_s[rows] + pixel_s).tolist(), strict=True))
        return "".join(f"M{x} 0h{w}v1h-{w}z" for x, w in map(placed, spans))

    step_s = next(
        (tick_s for tick_s in _TICKS_S if (to_s - from_s) / tick_s <= 9), _TICKS_S[-1] * 2
    )
    offset_s = round((local(from_s).utcoffset() or timedelta()).total_seconds())
    first_s = math.ceil((from_s + offset_s) / step_s) * step_s - offset_s
    ticks_s = range(first_s, math.ceil(to_s), step_s)
    contact = shown.contacts.take(slice(0) if row is None else slice(row, row + 1))
    chosen = next(iter(spots_of(contact)), links.spot)
    chosen = chosen if chosen and chosen.is_contact else None
    differing = _differences(scene, shown.scene)
    return render(
        "plan.html",
        shown=shown,
        lanes=[
            {
                "name": lane.name,
                "is_selected": lane.subject in links.selected,
                "changes": lane.changes,
                "marks": [
                    (kind, placed(i)) for kind, i in lane.marks if i[0] < to_s and i[1] > from_s
                ],
                "subject": lane.subject,
                "contacts": drawn(rows if is_detailed else rows[stand_out[rows]][:_MOST_HELD]),
                "unplanned": unplanned(lane),
                "outline": "" if is_detailed else outline(rows),
            }
            for lane, rows in zip(in_sight, rows_of, strict=True)
        ],
        lane_count=len(lanes),
        page_lanes=_LANES_A_PAGE,
        ticks=[(placed((t, t))[0], _tick_text(t)) for t in ticks_s],
        is_detailed=is_detailed,
        is_closest=to_s - from_s <= LEAST_SPAN_S,
        is_outdated=bool(differing),
        is_stale=bool(differing - {"windows"}),
        is_roomy=is_roomy,
        links=links,
        chosen_row=row,
        chosen_gb=None if row is None else contact.column("data_gb").cell(0),
        labelled_from=_LABELLED_FROM_PERCENT,
        chosen=chosen,
    )


def _tick_text(time_s: float) -> str:
    time = local(time_s)
    return f"{time:%H:%M}" if time.hour or time.minute else f"{time:%m-%d}"


def _differences(now: Scene, then: Scene) -> set[str]:
    """Return the names of the fields in which two scenes differ, apart from the committed plan."""
    names = set() if now.hash == then.hash else Scene.model_fields.keys() - {"plan"}
    return {name for name in names if getattr(now, name) != getattr(then, name)}


def _antenna_lanes(shown: PlanView, scene: Scene) -> list[PlanLane]:
    """Return a lane for each antenna, marked with the live scene's outages and windows."""
    gateway, antenna = shown.contacts.column("gateway"), shown.contacts.column("antenna").values
    codes = {label: code for code, label in enumerate(gateway.labels)}
    all_busy, lanes = [window for window in scene.windows if window.kind == "busy"], []
    for site in shown.scene.system.gateways():
        label = shown.scene.gateway_labels[site.id]
        here = np.flatnonzero(gateway.values == codes.get(label, -1))
        busy = [window for window in all_busy if window.gateway == site.id]
        for n in range(1, site.antennas + 1):
            marks = [("slowed", span) for span, _ in scene.system.rate_shares(site.id)]
            taken = ((w.start_s, w.end_s) for w in busy if w.antenna in (None, n))
            marks += [("busy", span) for span in merged(taken)]
            marks += [("down", span) for span in scene.system.antenna_downtime(site.id, n)]
            name = f"{label} {n}" if site.antennas > 1 else label
            changes = gateway_changes(scene, site.id) if n == 1 else ""
            rows = here[antenna[here] == n]
            lanes.append(PlanLane(name, ("gateway", site.id), rows, marks, changes, n))
    return lanes


def _satellite_lanes(shown: PlanView, scene: Scene) -> list[PlanLane]:
    """Return a lane for each satellite with a contact, an outage, a lock or a bar."""
    ids, fleet = shown.contacts.column("satellite_id").values, shown.scene.system.fleet
    marked = set(scene.system.satellite_downtime)
    marked |= {
        window.satellite_id or 0 for window in scene.windows if window.kind in ("locked", "barred")
    }
    numbers = {*ids.tolist(), *(n for n in marked if n in fleet.index_of)}
    order = np.argsort(ids, kind="stable")
    ordered, lanes = ids[order], []
    for number in sorted(numbers, key=lambda n: (str(n) not in shown.on_top, fleet.name_of(n), n)):
        first, last = np.searchsorted(ordered, [number, number + 1])
        marks = [("down", span) for span in scene.system.satellite_downtime.get(number, ())]
        name, subject = fleet.name_of(number), ("satellite", str(number))
        lanes.append(PlanLane(name, subject, order[first:last], marks))
    return lanes
