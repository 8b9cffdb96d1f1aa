"""Choosing a thing on the globe, a row or a bar. Each shows in the others."""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from subpoint.core.errors import LimitError
from subpoint.core.progress import Progress
from subpoint.core.values import validated
from subpoint.core.wording import listed
from subpoint.results.chart import Plot
from subpoint.scene.view import Subject, SubjectKind
from subpoint.tools.caller import Caller
from subpoint.views.page import Page, action
from subpoint.views.spots import Linked, Spot, bars_at, spots_of

_BY_ID = Caller(by_id=True)


@dataclass
class _SelectionState:
    spot: Spot | None = None
    spot_selection: tuple[Subject, ...] = ()
    """Choosing the spot made this selection."""
    linked: Linked | None = None
    clicked: set[Subject] = field(default_factory=set)
    """A click pinned these subjects, so their pins end with their selection."""


def linked(page: Page) -> Linked:
    """Return the selection with the chosen spot, which lasts as long as the selection it made."""
    scene, selection = page.workbench.scene, page.workbench.view.selection
    state = page.state(_SelectionState)
    fresh = Linked(scene, selection, state.spot if state.spot_selection == selection else None)
    if state.linked is None or state.linked.key != fresh.key:
        state.linked = fresh
    return state.linked


async def _select(page: Page, subjects: list[Subject]) -> None:
    """Make these satellites and gateways the selection."""
    kinds = ("satellite", "gateway")
    await page.workbench.call(
        "select", {f"{kind}s": [s.id for s in subjects if s.kind == kind] for kind in kinds}, _BY_ID
    )
    release_clicked_pins(page)


def release_clicked_pins(page: Page) -> None:
    """Unpin the subjects that a click pinned and that are no longer selected."""
    chat, selection = page.chat, page.workbench.view.selection
    clicked = page.state(_SelectionState).clicked.intersection(chat.pins)
    chat.pins = [pin for pin in chat.pins if pin not in clicked or pin in selection]
    page.state(_SelectionState).clicked = clicked.intersection(selection)


def is_kept_pinned(page: Page, subject: Subject) -> bool:
    return subject in page.chat.pins and subject not in page.state(_SelectionState).clicked


@action
async def pin(page: Page, kind: str, id: str) -> None:
    """Pin a subject until the next message is sent or the pins are cleared."""
    subject, chat = Subject.model_validate({"kind": kind, "id": id}), page.chat
    # One that has left the scene has no chip, and must not use up the limit unseen.
    chat.pins = [pin for pin in chat.pins if pin.name_in(page.workbench.scene)]
    chat.pin(subject)
    page.state(_SelectionState).clicked.discard(subject)


@action
async def pick(
    page: Page, kind: SubjectKind, id: str | int, fly: bool = False, extend: bool = False
) -> None:
    """Select and pin a subject. With `extend`, add it to the selection or take it out."""
    subject, selection = Subject(kind=kind, id=str(id)), page.workbench.view.selection
    page.close_dialog()
    if kind == "constellation":
        await pin(page, kind, subject.id)
        return
    page.state(_SelectionState).spot = None
    leaves = extend and subject in selection
    others = [other for other in selection if extend and other != subject]
    await _select(page, others if leaves else [*others, subject])
    if not leaves and subject not in page.chat.pins:
        with suppress(LimitError):
            page.chat.pin(subject)
            page.state(_SelectionState).clicked.add(subject)
    if fly and not extend:
        await page.workbench.call("fly_camera", {kind: subject.id}, _BY_ID)
        page.show_globe()


async def choose(page: Page, spot: Spot) -> None:
    """Select a spot's subjects, and take the globe to its time and place."""
    call, subjects = page.workbench.call, linked(page).subjects_of(spot)
    if spot.time_s is not None:
        await show_time(page, spot.time_s)
    named = {"satellite": spot.satellite or spot.satellite_id, "gateway": spot.gateway}
    if any(named.values()):
        await _select(page, subjects)
    state = page.state(_SelectionState)
    state.spot, state.spot_selection = spot, page.workbench.view.selection
    page.touch()
    found = {subject.kind for subject in subjects}
    if gone := [str(name) for kind, name in named.items() if name and kind not in found]:
        verb = "is" if len(gone) == 1 else "are"
        page.toast(f"{listed(gone)} {verb} not in the scene as it is now.")
    if spot.lat_deg is not None and spot.lon_deg is not None:
        await call("fly_camera", {"lat_deg": spot.lat_deg, "lon_deg": spot.lon_deg})
    elif subjects:
        await call("fly_camera", {subject.kind: subject.id for subject in subjects}, _BY_ID)


@action
async def choose_spot(page: Page, leave: bool = False, **spot: Any) -> None:
    """Choose the spot of a row or a bar. With `leave`, also go to where the globe is."""
    if leave:
        page.show_globe()
    await choose(page, validated(Spot, spot))


@action
async def choose_bar(page: Page, result: str, number: int, bar: int) -> None:
    """Choose the row that a bar of a result's timeline stands for, or else show the bar's time."""
    found = await page.workbench.results.get(result)
    chart = found.charts[number - 1]
    assert isinstance(chart, Plot)
    start_s = float(chart.x.values[bar] or 0)
    for stored in found.tables:
        if stored.is_whole and (edges := stored.first_rows().span_columns()):
            table = await page.workbench.results.table(found, stored.name, Progress())
            near = np.flatnonzero(abs(table.column(edges[0]).values - start_s) < 1)
            for spot in spots_of(table.take(near[:500])):
                if bar in bars_at(chart, spot):
                    await choose(page, spot)
                    return
    await show_time(page, start_s)


@action
async def show_time(page: Page, time_s: float | None = None) -> None:
    """Show this time on the globe or, with none, follow the clock again. The clock stays."""
    workbench = page.workbench
    workbench.view = workbench.view.replace(display_s=time_s and time_s // 1)
    page.touch()
