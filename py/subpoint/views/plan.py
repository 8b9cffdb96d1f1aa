"""A plan under the globe: opening it, zooming, and choosing a contact."""

from dataclasses import replace
from typing import Any

import numpy as np

from subpoint.core.errors import InputError
from subpoint.core.intervals import Interval
from subpoint.core.progress import Progress
from subpoint.core.times import parse_time
from subpoint.views.cards import run_anew
from subpoint.views.page import WIDE, Page, action, painter
from subpoint.views.plan_drawing import (
    LEAST_SPAN_S,
    PlanState,
    PlanView,
    chosen_row,
    lanes_showing,
    plan_html,
    span_showing,
)
from subpoint.views.rendering import route_of
from subpoint.views.selection import choose, linked, show_time
from subpoint.views.spots import spots_of
from subpoint.views.tables import keep_view, view_of


@action
async def show_plan(page: Page, result: str) -> None:
    await open_plan(page, result)
    page.filling_since = None
    page.show_globe()


@action
async def renew_plan(page: Page) -> None:
    """Plan again on the live scene and show it, keeping the zoom if the window is the same."""
    old = _shown(page)

    async def work() -> None:
        fresh = await run_anew(page, old.result)
        if page.state(PlanState).result != old.result:
            return
        await open_plan(page, fresh.id)
        if _shown(page).whole == old.whole:
            _change(page, span=old.span, by_satellite=old.by_satellite, on_top=old.on_top)
        if page.route == f"{WIDE}/{old.result}":
            keep_view(page, fresh.id, 1, view_of(page, old.result, 1))
            page.go_to(route_of(fresh.id))

    page.in_background(work())


async def open_plan(page: Page, result: str) -> None:
    """Show a result's contacts under the globe, and move the shown time into its window."""
    if page.state(PlanState).result == result:
        return
    results = page.workbench.results
    found = await results.get(result)
    contacts = await results.table(found, "contacts", Progress())
    scene = (await results.scenes(found, page.workbench.scene))[-1]
    whole = parse_time(found.inputs.start).timestamp(), parse_time(found.inputs.end).timestamp()
    page.state(PlanState).shown = PlanView(found.id, contacts, scene, whole, whole)
    if not whole[0] <= page.workbench.shown_s <= whole[1]:
        await show_time(page, whole[0])
    page.touch()


@action
async def hide_plan(page: Page) -> None:
    page.state(PlanState).shown = None


@action
async def move_plan(
    page: Page, zoom: float = 1, pan: float = 0, about: float | None = None
) -> None:
    """Zoom or pan the plan's timeline, by default about the time that is shown.

    `pan` and `about` are shares of the span that is shown.
    """
    shown = _shown(page)
    (start_s, end_s), shown_s = shown.span, page.workbench.shown_s
    length_s = end_s - start_s
    if about is None:
        is_in_sight = start_s <= shown_s <= end_s
        about = (shown_s - start_s) / length_s if is_in_sight else 0.5
    new_length_s = max(length_s / zoom, LEAST_SPAN_S)
    start_s += about * (length_s - new_length_s) + pan * length_s
    _change(page, span=_fitted(shown, start_s, new_length_s))


@action
async def set_plan_lanes(page: Page, by_satellite: bool, first_lane: int = 0) -> None:
    """Lay out lanes by satellite or antenna from `first_lane`. At 0, the selection goes on top."""
    if not first_lane:
        _change(
            page, on_top=frozenset(str(subject.id) for subject in page.workbench.view.selection)
        )
    _change(page, by_satellite=by_satellite, first_lane=first_lane)


@action
async def choose_contact(page: Page, row: int) -> None:
    shown = _shown(page)
    await choose(page, spots_of(shown.contacts.take(slice(row, row + 1)))[0])


@action
async def step_contact(page: Page, by: int) -> None:
    """Choose the next or the previous contact in time, for use from the keyboard."""
    shown = _shown(page)
    upcoming = int(np.searchsorted(shown.contacts.column("start").values, page.workbench.shown_s))
    chosen = chosen_row(shown, linked(page))
    row = upcoming - (by < 0) if chosen is None else chosen + by
    if 0 <= row < len(shown.contacts):
        await choose_contact(page, row)


def _shown(page: Page) -> PlanView:
    """Return the plan that is on the timeline, and refuse if there is none."""
    if not (shown := page.state(PlanState).shown):
        raise InputError("No plan is on the timeline. Show one from its result.")
    return shown


def _change(page: Page, **changes: Any) -> None:
    page.state(PlanState).shown = replace(_shown(page), **changes)
    page.touch()


def _fitted(shown: PlanView, start_s: float, length_s: float) -> Interval:
    """Return a span of this start and length, moved and cut to lie within the shown plan."""
    first_s, last_s = shown.whole
    length_s = min(length_s, last_s - first_s)
    start_s = min(max(start_s, first_s), last_s - length_s)
    return start_s, start_s + length_s


@painter
async def paint_plan(page: Page) -> None:
    """Show the open plan's lanes, scrolled to follow the clock and the selection."""
    shown = page.state(PlanState).shown
    workbench = page.workbench
    # These change when a time is chosen, and not as the clock runs. The plan then follows.
    if page.is_stale("plan clock", workbench.view.clock, workbench.view.display_s) and shown:
        shown_s, (start_s, end_s) = page.workbench.shown_s, shown.span
        if shown.whole[0] <= shown_s <= shown.whole[1] and not start_s <= shown_s <= end_s:
            span = _fitted(shown, shown_s - (end_s - start_s) / 2, end_s - start_s)
            shown = page.state(PlanState).shown = replace(shown, span=span)
    if not shown:
        page.is_stale("plan")
        return
    links = linked(page)
    if page.is_stale("plan links", links.key[1:], shown.result):
        from_s, to_s = span_showing(shown, links)
        span = shown.span if (from_s, to_s) == shown.span else _fitted(shown, from_s, to_s - from_s)
        shown = replace(shown, first_lane=lanes_showing(shown, links), span=span)
        page.state(PlanState).shown = shown
    is_roomy = page.route == f"{WIDE}/{shown.result}"
    is_roomy &= view_of(page, shown.result, 1).part == "timeline"
    if page.is_stale("plan", shown, links.key, is_roomy):
        page.show("timeline", plan_html(shown, links, is_roomy=is_roomy))
