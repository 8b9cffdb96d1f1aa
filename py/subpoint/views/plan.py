"""A plan under the globe: a timeline that zooms, by antenna or by satellite."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from subpoint.analysis.table import Table
from subpoint.orbit.constants import Indices
from subpoint.pacing import Pace
from subpoint.scene.description import gateway_changes
from subpoint.scene.mutations import Interval, SatelliteOutage
from subpoint.scene.scene import Scene
from subpoint.scene.system import merged
from subpoint.scene.times import iso, parse_time
from subpoint.views.cards import go_to_row
from subpoint.views.page import Page, action, painter
from subpoint.views.rendering import render

_LEAST_SPAN_S = 600
_LANES_A_PAGE = 60
# Past this many, contacts are drawn as one shape for each lane, and cannot be clicked.
_MOST_CONTACTS = 1500
_TICKS_S = (60, 120, 300, 600, 900, 1800, 3600, 7200, 10_800, 21_600, 43_200, 86_400, 259_200)
_LABELLED_FROM_PERCENT = 7


@dataclass(frozen=True, eq=False)
class Shown:
    result: str
    contacts: Table
    scene: Scene
    """The one that it was planned for."""
    whole: Interval
    span: Interval
    by_satellite: bool = False
    first_lane: int = 0
    chosen: int | None = None
    on_top: frozenset[str] = frozenset()
    """The ids of the satellites that were selected when the lanes were chosen."""


@dataclass
class Lane:
    name: str
    rows: Indices
    is_selected: bool
    marks: list[tuple[str, Interval]]
    changes: str = ""
    """Its gateway's what-ifs, such as a raised mask, which has no times to mark."""


@action
async def show_plan(page: Page, result: str) -> None:
    results = page.workbench.results
    found = await results.get(result)
    contacts = await results.table(found, "contacts", Pace())
    scene = (await results.scenes(found, page.workbench.scene))[-1]
    whole = parse_time(found.inputs.start).timestamp(), parse_time(found.inputs.end).timestamp()
    page.held["plan"] = Shown(found.id, contacts, scene, whole, whole)
    if not whole[0] <= _clock_s(page) <= whole[1]:
        await page.workbench.call("set_clock", {"time": iso(whole[0])})
    page.go_to("#/")
    page.touch()


@action
async def hide_plan(page: Page) -> None:
    page.held.pop("plan", None)
    page.touch()


@action
async def move_plan(
    page: Page, zoom: float = 1, pan: float = 0, about: float | None = None
) -> None:
    """`pan` and `about` are shares of what is shown. By default it zooms about the clock."""
    shown: Shown = page.held["plan"]
    (start_s, end_s), clock_s = shown.span, _clock_s(page)
    length_s = end_s - start_s
    if about is None:
        is_in_sight = start_s <= clock_s <= end_s
        about = (clock_s - start_s) / length_s if is_in_sight else 0.5
    new_length_s = max(length_s / zoom, _LEAST_SPAN_S)
    start_s += about * (length_s - new_length_s) + pan * length_s
    _change(page, span=_fitted(shown, start_s, new_length_s))


@action
async def set_plan_lanes(page: Page, by_satellite: bool, first_lane: int = 0) -> None:
    if not first_lane:
        _change(page, on_top=frozenset(str(each.id) for each in page.workbench.view.selection))
    _change(page, by_satellite=by_satellite, first_lane=first_lane)


@action
async def choose_contact(page: Page, row: int) -> None:
    shown: Shown = page.held["plan"]
    contact = _contact(shown, row)
    start_s, end_s = (shown.contacts.column(edge).values[row] for edge in ("start", "end"))
    _change(page, chosen=row)
    place = {key: contact[key] for key in ("satellite_id", "gateway")}
    await go_to_row(page, time=iso(float(start_s + end_s) / 2), **place)


@action
async def step_contact(page: Page, by: int) -> None:
    """To the next or the previous contact in time, which is the keyboard's way to one."""
    shown: Shown = page.held["plan"]
    upcoming = int(np.searchsorted(shown.contacts.column("start").values, _clock_s(page)))
    row = upcoming - (by < 0) if shown.chosen is None else shown.chosen + by
    if 0 <= row < len(shown.contacts):
        await choose_contact(page, row)


def _clock_s(page: Page) -> float:
    return page.workbench.view.clock.read_s(page.workbench.host.wall_s())


def _change(page: Page, **changes: Any) -> None:
    page.held["plan"] = replace(page.held["plan"], **changes)
    page.touch()


def _fitted(shown: Shown, start_s: float, length_s: float) -> Interval:
    first_s, last_s = shown.whole
    length_s = min(length_s, last_s - first_s)
    start_s = min(max(start_s, first_s), last_s - length_s)
    return start_s, start_s + length_s


def _contact(shown: Shown, row: int) -> dict[str, Any]:
    return shown.contacts.take(slice(row, row + 1)).rows()[0]


@painter
async def paint_plan(page: Page) -> None:
    shown: Shown | None = page.held.get("plan")
    workbench = page.workbench
    # The clock value changes when it is set, not as it runs: then the view follows it.
    if page.is_stale("plan clock", workbench.view.clock) and shown:
        clock_s, (start_s, end_s) = _clock_s(page), shown.span
        if shown.whole[0] <= clock_s <= shown.whole[1] and not start_s <= clock_s <= end_s:
            span = _fitted(shown, clock_s - (end_s - start_s) / 2, end_s - start_s)
            shown = page.held["plan"] = replace(shown, span=span)
    if page.is_stale("plan", shown, workbench.scene.hash, workbench.view.selection) and shown:
        selected = {(str(each.kind), str(each.id)) for each in workbench.view.selection}
        page.show("timeline", _html(shown, workbench.scene, selected))


def _html(shown: Shown, scene: Scene, selected: set[tuple[str, str]]) -> str:
    lanes = (_satellite_lanes if shown.by_satellite else _antenna_lanes)(shown, scene, selected)
    from_s, to_s = shown.span
    start_s, end_s = (shown.contacts.column(edge).values for edge in ("start", "end"))
    in_sight = lanes[shown.first_lane : shown.first_lane + _LANES_A_PAGE]
    rows_of = [
        lane.rows[(start_s[lane.rows] < to_s) & (end_s[lane.rows] > from_s)] for lane in in_sight
    ]
    is_detailed = sum(map(len, rows_of)) <= _MOST_CONTACTS
    locked = {each.contact_id for each in scene.windows if each.is_contact}

    def placed(interval: Interval) -> tuple[float, float]:
        left, right = (
            100 * (min(max(edge_s, from_s), to_s) - from_s) / (to_s - from_s) for edge_s in interval
        )
        return round(left, 2), round(max(right - left, 0.08), 2)

    def drawn(rows: Indices) -> list[dict[str, Any]]:
        contacts = shown.contacts.take(rows).rows()
        return [
            {
                **contact,
                "row": row,
                "place": placed((start_s[row], end_s[row])),
                "is_locked": contact["contact_id"] in locked,
            }
            for row, contact in zip(rows.tolist(), contacts, strict=True)
        ]

    def outline(rows: Indices) -> str:
        pixel_s = (to_s - from_s) / 1500
        spans = merged(zip(start_s[rows].tolist(), (end_s[rows] + pixel_s).tolist(), strict=True))
        return "".join(f"M{x} 0h{w}v1h-{w}z" for x, w in map(placed, spans))

    step_s = next((each for each in _TICKS_S if (to_s - from_s) / each <= 9), _TICKS_S[-1] * 2)
    ticks_s = range(math.ceil(from_s / step_s) * step_s, math.ceil(to_s), step_s)
    chosen = None if shown.chosen is None else _contact(shown, shown.chosen)
    return render(
        "plan.html",
        shown=shown,
        lanes=[
            {
                "name": lane.name,
                "is_selected": lane.is_selected,
                "changes": lane.changes,
                "marks": [
                    (kind, placed(i)) for kind, i in lane.marks if i[0] < to_s and i[1] > from_s
                ],
                "contacts": drawn(rows) if is_detailed else [],
                "outline": "" if is_detailed else outline(rows),
            }
            for lane, rows in zip(in_sight, rows_of, strict=True)
        ],
        lane_count=len(lanes),
        page_lanes=_LANES_A_PAGE,
        ticks=[(placed((t, t))[0], iso(t)[11:16] if t % 86_400 else iso(t)[5:10]) for t in ticks_s],
        is_detailed=is_detailed,
        is_closest=to_s - from_s <= _LEAST_SPAN_S,
        is_outdated=scene is not shown.scene and _differ(scene, shown.scene),
        labelled_from=_LABELLED_FROM_PERCENT,
        chosen=chosen,
        is_chosen_locked=bool(chosen and chosen["contact_id"] in locked),
    )


def _differ(now: Scene, then: Scene) -> bool:
    """Committing the plan itself does not date it."""
    return any(
        getattr(now, name) != getattr(then, name) for name in Scene.model_fields if name != "plan"
    )


def _antenna_lanes(shown: Shown, scene: Scene, selected: set[tuple[str, str]]) -> list[Lane]:
    """Marks are those of the live scene, so that a new outage shows over the plan that it hits."""
    gateway, antenna = shown.contacts.column("gateway"), shown.contacts.column("antenna").values
    codes = {label: code for code, label in enumerate(gateway.labels)}
    busy = [each for each in scene.windows if each.kind == "busy"]
    lanes = []
    for site in shown.scene.system.gateways():
        label = shown.scene.gateway_labels[site.id]
        here = np.flatnonzero(gateway.values == codes.get(label, -1))
        for n in range(1, site.antennas + 1):
            marks = [("slowed", span) for span, _ in scene.system.rate_shares(site.id)]
            taken = (
                (w.start_s, w.end_s)
                for w in busy
                if w.gateway == site.id and w.antenna in (None, n)
            )
            marks += [("busy", span) for span in merged(taken)]
            marks += [("down", span) for span in scene.system.antenna_downtime(site.id, n)]
            name = f"{label} {n}" if site.antennas > 1 else label
            is_selected, changes = ("gateway", site.id) in selected, gateway_changes(scene, site.id)
            lanes.append(
                Lane(name, here[antenna[here] == n], is_selected, marks, changes * (n == 1))
            )
    return lanes


def _satellite_lanes(shown: Shown, scene: Scene, selected: set[tuple[str, str]]) -> list[Lane]:
    ids, fleet = shown.contacts.column("satellite_id").values, shown.scene.system.fleet
    down = {
        n
        for each in scene.mutations
        if isinstance(each, SatelliteOutage)
        for n in each.satellite_ids
    }
    numbers = {*ids.tolist(), *(n for n in down if n in fleet.index_of)}
    order = np.argsort(ids, kind="stable")
    ordered, lanes = ids[order], []
    for number in sorted(
        numbers, key=lambda n: (str(n) not in shown.on_top, fleet.names[fleet.index_of[n]], n)
    ):
        first, last = np.searchsorted(ordered, [number, number + 1])
        marks = [("down", span) for span in scene.system.satellite_downtime.get(number, ())]
        name, is_selected = (
            fleet.names[fleet.index_of[number]],
            ("satellite", str(number)) in selected,
        )
        lanes.append(Lane(name, order[first:last], is_selected, marks))
    return lanes
