"""The left panel: menus, constellations, gateways and what-ifs."""

from collections import defaultdict

from subpoint.analysis.study import STALE_DAYS
from subpoint.scene.lookup import folded, search_satellites
from subpoint.views.page import Page, painter
from subpoint.views.rendering import render
from subpoint.views.selection import linked
from subpoint.views.spots import spot_of_window

_PAGE = 30
_BOOKINGS = 5


@painter
async def paint_menus(page: Page) -> None:
    """Paint the launch menus once all tools are imported. Until then the built-in ones stay."""
    scene = page.workbench.scene
    has_starter = any(asset.preset for asset in scene.assets)
    if not (page.has_tools and page.is_stale("menus", has_starter)):
        return
    tools, groups = page.workbench.tools(), defaultdict[str, list[str]](list)
    for tool in tools.values():
        groups[tool.group].append(tool.name)
    page.show("launch", render("launch.html", tools=tools, groups=groups, has_starter=has_starter))


@painter
async def paint_fleet(page: Page) -> None:
    """Show the left panel's constellations, gateways and what-ifs, narrowed by its search."""
    workbench = page.workbench
    scene, query = workbench.scene, page.filters.get("fleet", "")
    time_s, limit = workbench.view.clock.read_s(workbench.host.wall_s()), page.limit("fleet", _PAGE)
    sides = [
        edge_s <= time_s
        for constellation in scene.constellations
        for edge_s in constellation.own_span_s or ()
    ]
    key = scene.hash, workbench.view.selection, query, limit, time_s // 3600, *sides
    outages = scene.outages_during(workbench.now_s)
    if not page.is_stale("fleet", *key, len(outages)):
        return
    # A real outage falls silent once it is past.
    current = scene if len(outages) == len(scene.outages) else scene.replace(outages=outages)
    wanted, fleet = folded(query), scene.system.fleet
    indices, matches = search_satellites(fleet, query, limit) if wanted else ([], 0)
    off = (gateway for gateway in scene.gateways if not gateway.enabled)
    gateways = [
        gateway
        for gateway in (*scene.system.gateways(), *off)
        if wanted in folded(f"{gateway.provider} {gateway.name}")
    ]
    own = [window for window in scene.windows if window.kind in ("locked", "barred")]
    # Those that are still to come go first.
    own.sort(key=lambda window: window.end_s < time_s - 3600)
    page.show(
        "fleet",
        render(
            "fleet.html",
            scene=scene,
            outages=outages,
            is_down=current.system.gateway_downtime,
            links=linked(page),
            held=[(spot_of_window(scene, window), window.kind) for window in own[:_BOOKINGS]],
            query=query,
            time_s=time_s,
            stale_days=STALE_DAYS,
            satellites=[(int(fleet.ids[index]), fleet.names[index]) for index in indices],
            satellite_matches=matches,
            gateways=gateways[:limit],
            gateway_matches=len(gateways),
            selected={subject.id for subject in workbench.view.selection},
        ),
    )
