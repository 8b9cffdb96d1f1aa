"""The strip under the globe: how many satellites each gateway has in view, and when it is down."""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from subpoint.analysis.passes.usable import usable_passes
from subpoint.analysis.study import Study
from subpoint.core.intervals import Interval
from subpoint.core.progress import Progress
from subpoint.documents.local_time import local
from subpoint.geometry.pass_columns import Passes
from subpoint.scene.description import gateway_changes
from subpoint.views.page import Page, painter
from subpoint.views.plan_drawing import PlanState
from subpoint.views.rendering import render
from subpoint.views.selection import linked
from subpoint.views.spots import Spot

_SPAN_S = 12 * 3600
_SHIFT_S = 3 * 3600
_LANES = 12
_COLUMNS = 480
# The strip follows every change unasked, so a large fleet is sampled, and the strip says so.
_MOST_SATELLITES = 400


@dataclass
class Lane:
    id: str
    name: str
    changes: str
    outages: list[Interval]
    """The lane's outages, with their edges in percent of the strip's width."""
    outline: str = ""
    """An SVG path, higher where more satellites are in view."""
    passes: list[tuple[Spot, Interval]] = field(default_factory=list)
    """These are the selected satellites' passes, each with its place on the strip."""


@painter
async def paint_timeline(page: Page) -> None:
    """Recompute the strip of satellites in view when it is stale, unless a plan is shown.

    Gateways that are selected, or have an outage or a what-if, get lanes first.
    """
    workbench = page.workbench
    scene, selection = workbench.scene, workbench.view.selection
    start_s = _strip_start_s(workbench.clock.timestamp())
    if not 0 <= workbench.shown_s - start_s <= _SPAN_S:
        start_s = _strip_start_s(workbench.shown_s)
    shows_plan = bool(page.state(PlanState).shown)
    if not page.is_stale("timeline", linked(page).key, start_s, shows_plan) or shows_plan:
        return
    first = [subject.id for subject in selection if subject.kind == "gateway"]
    changes = (*scene.outages_during(start_s), *scene.mutations)
    first += [getattr(change, "gateway", "") for change in changes]
    ranked = sorted(scene.system.gateways(), key=lambda gateway: gateway.id not in first)
    study = Study(
        scene,
        start_s,
        start_s + _SPAN_S,
        satellite_ids=frozenset(int(s.id) for s in selection if s.kind == "satellite") or None,
        gateway_ids=frozenset(gateway.id for gateway in ranked[:_LANES]),
    )
    page.restart("timeline", _show(page, study))


def _strip_start_s(time_s: float) -> float:
    return (time_s - 3600) // _SHIFT_S * _SHIFT_S


async def _show(page: Page, study: Study) -> None:
    """Draw the gateways' lanes of passes and outages, unless a plan is shown in their place."""

    def percents(intervals: list[Interval]) -> list[Interval]:
        shares = (
            [100 * (edge_s - study.start_s) / _SPAN_S for edge_s in interval]
            for interval in intervals
        )
        return [(max(0, a), min(100, b)) for a, b in shares if b > 0 and a < 100]

    lanes = [
        Lane(
            study.gateways[index].id,
            label,
            gateway_changes(study.scene, study.gateways[index].id),
            percents(study.gateway_downtime.get(index, [])),
        )
        for index, label in enumerate(study.gateway_labels)
    ]
    stride = math.ceil(len(study.fleet) / _MOST_SATELLITES)
    if stride > 1:
        study = replace(study, satellite_ids=frozenset(study.fleet.ids[::stride].tolist()))
    if lanes and stride:
        passes = await usable_passes(study, Progress())
        for index, lane in enumerate(lanes):
            here = passes.take(passes.site == index)
            lane.outline = _outline(study, here)
            if study.satellite_ids and stride == 1:
                spots = _spots(study, here, lane.name)
                lane.passes = [(s, at) for s in spots if s.span for at in percents([s.span])]
    # The ticks stand at whole local hours, also in a zone that is half an hour off.
    first_s = study.start_s + 3600 - 60 * local(study.start_s).minute
    ticks = [
        (100 * (time_s - study.start_s) / _SPAN_S, f"{local(time_s):%H:%M}")
        for time_s in range(int(first_s), int(first_s) + 11 * 3600, 3600)
    ]
    links = linked(page)
    chosen = percents([links.spot.span]) if links.spot and links.spot.span else []
    values = {"study": study, "lanes": lanes, "ticks": ticks, "links": links, "chosen": chosen}
    html = render("timeline.html", columns=_COLUMNS, stride=stride, **values)
    if not page.state(PlanState).shown:
        page.show("timeline", html)


def _spots(study: Study, passes: Passes, gateway: str) -> list[Spot]:
    """Return a gateway's passes as spots that can be chosen."""
    columns = (
        column.tolist() for column in (passes.satellite, passes.aos_s, passes.peak_s, passes.los_s)
    )
    return [
        Spot(
            satellite_id=int(study.fleet.ids[index]),
            satellite=study.fleet.names[index],
            gateway=gateway,
            time_s=peak_s,
            span=(aos_s, los_s),
        )
        for index, aos_s, peak_s, los_s in zip(*columns, strict=True)
    ]


def _outline(study: Study, passes: Passes) -> str:
    """Return an SVG path of how many satellites are in view, for passes too many to draw."""
    edges_s = np.linspace(study.start_s, study.end_s, _COLUMNS + 1)
    risen = np.searchsorted(np.sort(passes.aos_s), edges_s[1:])
    in_view = risen - np.searchsorted(np.sort(passes.los_s), edges_s[:-1], "right")
    tops = np.where(in_view > 0, 8 - np.rint(8 * in_view / max(1, in_view.max())), 10).astype(int)
    steps = np.flatnonzero(np.diff(tops, prepend=10))
    return "M0 10" + "".join(f"H{at}V{tops[at]}" for at in steps) + f"H{_COLUMNS}V10Z"
