"""A result's map, laid over the globe."""

import math
from typing import Any

import numpy as np

from subpoint.motion.frames import ecef_to_geodetic, geodetic_to_ecef_km
from subpoint.results.chart import WorldMap
from subpoint.tools.computing import holds_for
from subpoint.views.cards import run_anew
from subpoint.views.layers import LayersState, Overlay
from subpoint.views.page import Page, action, painter
from subpoint.views.rendering import render

_SPREAD_KM = 3000
_CLOSEST_KM, _WHOLE_EARTH_KM = 800, 20_000
_ALTITUDE_PER_REACH = 3.5
"""The camera's field is 40° wide, so at this ratio a region fills about four fifths of it."""


@action
async def show_on_globe(page: Page, result: str = "", number: int = 0, flat: bool = False) -> None:
    """Lay a result's map over the globe or, with no result, clear what was shown."""
    found = await page.workbench.results.get(result) if result else None
    chart = found and found.charts[number - 1]
    page.touch()
    if not (found and isinstance(chart, WorldMap)):
        page.state(LayersState).overlay = None
        return
    page.state(LayersState).overlay = Overlay(found, number, chart)
    await page.workbench.call("set_projection", {"projection": "map" if flat else "globe"})
    page.go_to("#/")
    await page.workbench.call("fly_camera", _camera_over(chart))


@action
async def renew_overlay(page: Page) -> None:
    """Run the overlay's analysis again on the live scene, and show the new map in its place."""
    if not (old := page.state(LayersState).overlay):
        return

    async def work() -> None:
        fresh = await run_anew(page, old.result.id)
        chart = next(iter(fresh.charts[old.number - 1 :]), None)
        if page.state(LayersState).overlay is old and isinstance(chart, WorldMap):
            page.state(LayersState).overlay = Overlay(fresh, old.number, chart)
            page.touch()

    page.in_background(work())


@painter
async def paint_overlay(page: Page) -> None:
    """Paint the result's map, in grey if it was computed for another scene."""
    shown = page.state(LayersState).overlay
    scene = page.workbench.scene
    if not page.is_stale("overlay", shown, shown and scene.hash):
        return
    if not shown:
        page.screen.send("layers", None)
        page.show("overlay", "")
        return
    chart, is_stale = shown.chart, not holds_for(shown.result.provenance, scene)
    labelled = {(gateway.lat_deg, gateway.lon_deg) for gateway in scene.gateways}
    places = [place for place in chart.places if (place.lat_deg, place.lon_deg) not in labelled]
    # Old sites and routes would pass for this scene's, in grey or not.
    overlay: dict[str, Any] = {}
    if not is_stale:
        overlay["places"] = [place.model_dump() for place in places[:200]]
        paths_m = (np.array(path) * [1, 1, 1000] for path in chart.paths if path)
        overlay["paths"] = [geodetic_to_ecef_km(*path.T).astype(np.float32) for path in paths_m]
    if heat := chart.heat:
        values = np.array([math.nan if cell is None else cell for cell in heat.values], np.float32)
        overlay["heat"] = heat.model_dump(exclude={"values"}) | {"values": values, "grey": is_stale}
    page.screen.send("layers", overlay)
    page.show("overlay", render("overlay.html", shown=shown, is_stale=is_stale))


def _camera_over(chart: WorldMap) -> dict[str, float]:
    """Return a camera that takes in what the map shows, or the whole Earth if it is wide."""
    points = [point[:2] for path in chart.paths for point in path]
    if heat := chart.close_up or chart.heat:
        south, north, west, east = heat.extent
        cells = np.flatnonzero([value is not None for value in heat.values])
        rows, columns = np.divmod(cells, heat.columns)
        lat_deg = south + (north - south) * (rows + 0.5) / heat.rows
        lon_deg = west + (east - west) * (columns + 0.5) / heat.columns
        points += zip(lat_deg, lon_deg, strict=True)
    points = points or [(place.lat_deg, place.lon_deg) for place in chart.places]
    if not points:
        return {}
    lats_deg, lons_deg = np.array(points).T
    places_km = geodetic_to_ecef_km(lats_deg, lons_deg, 0)
    mean_km = places_km.mean(axis=0)
    if np.linalg.norm(mean_km) < _SPREAD_KM:
        return {"altitude_km": _WHOLE_EARTH_KM}
    middle_lat_deg, middle_lon_deg, _ = ecef_to_geodetic(mean_km)
    reach_km = float(np.linalg.norm(places_km - mean_km, axis=1).max())
    altitude_km = min(max(_ALTITUDE_PER_REACH * reach_km, _CLOSEST_KM), _WHOLE_EARTH_KM)
    place = {"lat_deg": float(middle_lat_deg), "lon_deg": float(middle_lon_deg)}
    return place | {"altitude_km": altitude_km}
