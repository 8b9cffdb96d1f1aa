"""What the globe draws: the fleet, gateways and marks, and a frame of positions when asked."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from subpoint.analysis.briefing import briefing
from subpoint.analysis.live import Instant
from subpoint.analysis.outlook import Outlook, outlooks
from subpoint.core.progress import Progress
from subpoint.core.values import validated
from subpoint.core.wording import shortened
from subpoint.core.zones import offset_changes
from subpoint.scene.description import gateway_changes
from subpoint.scene.gateway import Gateway
from subpoint.scene.scene import Scene
from subpoint.scene.view import Camera, Subject, SubjectKind
from subpoint.views.layers import LayersState
from subpoint.views.page import Page, action, painter
from subpoint.views.plan_drawing import PlanState
from subpoint.views.rendering import render
from subpoint.views.selection import is_kept_pinned, linked, release_clicked_pins

_ORBITS_DRAWN = 10
_OUTLOOK_FRESH_S = 120
_YEAR_S = 365 * 86_400


@dataclass
class _DetailState:
    outlooks: Mapping[Subject, Outlook] = field(default_factory=dict)


@painter
async def paint_globe(page: Page) -> None:
    """Send the globe whichever of its clock, camera, projection, assets and marks changed."""
    scene, view, send = page.workbench.scene, page.workbench.view, page.screen.send
    system = scene.system
    if page.is_stale("clock", view.clock, view.display_s):
        send("clock", view.clock.model_dump() | {"display_s": view.display_s})
        clock_s = page.workbench.clock.timestamp()
        if page.is_stale("zone", clock_s // _YEAR_S):
            years_s = clock_s - 2 * _YEAR_S, clock_s + 3 * _YEAR_S
            send("zone", offset_changes(page.workbench.zone, *years_s))
        page.show("display-time", render("display-time.html", display_s=view.display_s).strip())
    if page.is_stale("camera", view.camera):
        send("camera", view.camera.model_dump())
    if page.is_stale("projection", view.projection):
        send("projection", view.projection)
    if page.is_stale("assets", scene.hash):
        gateways = [
            gateway.model_dump(include={"id", "lat_deg", "lon_deg", "injected"})
            | {"name": _label(scene, gateway), "outages": system.gateway_downtime(gateway)}
            for gateway in system.gateways()
        ]
        fleet = {
            "ids": system.fleet.ids.astype(np.int32),
            "groups": system.constellation_of.astype(np.uint16),
        }
        targets_km = scene.targets.sites.ecef_km if scene.targets else np.zeros((0, 3))
        send("assets", {"fleet": fleet, "gateways": gateways, "targets": targets_km.astype("f4")})
    release_clicked_pins(page)
    pins = tuple(page.chat.pins)
    kept = tuple(is_kept_pinned(page, pin) for pin in pins)
    if page.is_stale("marks", scene.hash, view.selection, pins, kept):
        marks = [
            {
                "kind": subject.kind,
                "id": int(subject.id) if subject.kind == "satellite" else subject.id,
                "name": shortened(name, 28),
                "pinned": subject in pins,
            }
            for subject in dict.fromkeys([*view.selection, *pins])
            if subject.kind != "constellation" and (name := subject.name_in(scene))
        ]
        send("marks", marks)


def _label(scene: Scene, gateway: Gateway) -> str:
    """Return a gateway's label on the globe: its name, and any what-ifs on it."""
    return " · ".join(
        filter(None, (shortened(gateway.name, 28), gateway_changes(scene, gateway.id)))
    )


@action
async def frame(page: Page) -> dict[str, Any]:
    """Return the satellites' states and links at the displayed time, for the globe to draw."""
    scene, view = page.workbench.scene, page.workbench.view
    now = Instant.of(scene, page.workbench.shown_s)
    _show_metrics(page, now)
    page.in_background(_show_detail(page, now))
    page.touch()
    if view.projection == "map":
        # Imported late: most visits never leave the globe.
        from subpoint.views.flat_map import ground_layers

        layers = ground_layers(page, now)
    else:
        selected = [int(subject.id) for subject in view.selection if subject.kind == "satellite"]
        layers = {
            "orbits": [_orbit(now, satellite_id) for satellite_id in selected[:_ORBITS_DRAWN]]
        }
        page.show("map-note", "")
    return layers | {
        "time_s": now.time_s,
        "states": np.hstack([now.position_teme_km, now.velocity_teme_km_s]).astype(np.float32),
        "links": np.array(now.links, np.int32),
        "down": np.flatnonzero(now.satellite_is_down).astype(np.int32),
    }


def _show_metrics(page: Page, now: Instant) -> None:
    """Show the live figures, and lay the gaps in service over the globe if no result's map is."""
    layers = page.state(LayersState)
    is_shown = layers.wants_service
    page.show("metrics", render("metrics.html", metrics=now.metrics(), is_shown=is_shown))
    if layers.overlay:
        return
    if is_shown and now.service:
        values = now.service[1].astype(np.float32)
        rows = math.isqrt(len(values) // 2)
        heat = {"rows": rows, "columns": 2 * rows, "values": values, "low": 0, "high": 1}
        page.screen.send("layers", {"heat": heat})
        page.show("overlay", render("live_service.html"))
        layers.shows_service = True
    elif layers.shows_service:
        layers.shows_service = False
        page.screen.send("layers", None)
        page.show("overlay", "")


@action
async def toggle_live_service(page: Page) -> None:
    page.state(LayersState).wants_service ^= True
    _show_metrics(page, Instant.of(page.workbench.scene, page.workbench.shown_s))


def _orbit(now: Instant, satellite_id: int) -> np.typing.NDArray[np.float32]:
    """Return points along one revolution of a satellite, most of it ahead, for the globe."""
    index = now.study.fleet.index_of[satellite_id]
    period_s = now.study.motion.mean_orbits([index]).period_s[0]
    times_s = now.time_s + period_s * np.linspace(-0.15, 0.85, 240)
    points_km = now.study.motion.positions_teme_km(times_s, np.array([index]))[0]
    finite_km: np.typing.NDArray[np.float32] = points_km[~np.isnan(points_km[:, 0])].astype("f4")
    return finite_km


async def _show_detail(page: Page, now: Instant) -> None:
    """Show the panel of the selected subject, with its facts and its outlook."""
    selection = page.workbench.view.selection
    if not selection:
        page.show("detail", "")
        return
    subject, scene = selection[0], now.study.scene
    key = scene.hash, subject, now.time_s // _OUTLOOK_FRESH_S
    if page.is_stale("outlook", *key):
        page.state(_DetailState).outlooks = await outlooks(now, [subject], Progress())
    if page.workbench.view.selection == selection and page.workbench.scene is scene:
        facts = briefing(now, subject, page.state(_DetailState).outlooks.get(subject))
        gateway = next((gateway for gateway in scene.gateways if gateway.id == subject.id), None)
        values = {"subject": subject, "facts": facts, "gateway": gateway}
        more = {"is_pinned": is_kept_pinned(page, subject), "others": len(selection) - 1}
        # A plan on the timeline has the contact's buttons already.
        links = None if page.state(PlanState).shown else linked(page)
        page.show("detail", render("detail.html", links=links, **values, **more))


@action
async def describe(page: Page, kind: SubjectKind, id: str | int) -> str | None:
    """Return the name that the globe's tooltip shows for a satellite or a gateway."""
    name = Subject(kind=kind, id=str(id)).name_in(page.workbench.scene)
    return name and shortened(name)


@action
async def camera_moved(page: Page, **pose: float) -> None:
    camera = validated(Camera, pose | {"altitude_km": min(1e6, max(100, pose["altitude_km"]))})
    page.is_stale("camera", camera)
    page.workbench.view = page.workbench.view.replace(camera=camera)
