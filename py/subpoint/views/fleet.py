"""The left panel: constellations, gateways and what-ifs."""

from collections import defaultdict

from subpoint.analysis.study import STALE_DAYS
from subpoint.scene.lookup import folded, search_satellites
from subpoint.views.page import Page, painter
from subpoint.views.rendering import render

_PAGE = 30


@painter
async def paint_fleet(page: Page) -> None:
    workbench = page.workbench
    scene, query = workbench.scene, page.filters.get("fleet", "")
    time_s, limit = workbench.view.clock.read_s(workbench.host.wall_s()), page.limit("fleet", _PAGE)
    key = scene.hash, workbench.view.selection, query, limit, time_s // 3600, page.has_tools
    if not page.is_stale("fleet", *key):
        return
    wanted, fleet = folded(query), scene.system.fleet
    indices, matches = search_satellites(fleet, query, limit) if wanted else ([], 0)
    gateways = [each for each in scene.system.gateways() if wanted in folded(each.name)]
    tools = workbench.tools() if page.has_tools else {}
    groups = defaultdict[str, list[str]](list)
    for tool in tools.values():
        groups[tool.group].append(tool.name)
    page.show(
        "fleet",
        render(
            "fleet.html",
            scene=scene,
            tools=tools,
            groups=groups,
            query=query,
            time_s=time_s,
            stale_days=STALE_DAYS,
            satellites=[(int(fleet.ids[index]), fleet.names[index]) for index in indices],
            satellite_matches=matches,
            gateways=gateways[:limit],
            gateway_matches=len(gateways),
            selected={each.id for each in workbench.view.selection},
        ),
    )
