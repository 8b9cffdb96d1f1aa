"""The dialog that sets up one station."""

from subpoint.core.errors import InputError
from subpoint.tools.outcome import Outcome
from subpoint.views.forms.actions import submit
from subpoint.views.page import DESTINATIONS, Page, action
from subpoint.views.rendering import sky_route
from subpoint.views.shell import run_and_download


def _pass_view(page: Page, outcome: Outcome) -> str | None:
    """Return the address of a new station's sky. No other new scene comes with a result."""
    return sky_route(page.workbench.scene.gateways[0].id) if outcome.result else None


DESTINATIONS["new_scene"] = _pass_view


@action
async def open_station(page: Page) -> None:
    """Open the dialog that sets up a station, offering the browser's time zone if it differs."""
    zone = await page.screen.ask("timeZone")
    is_other = zone not in (None, page.workbench.settings.time_zone)
    own = [group.name for group in page.workbench.scene.constellations if not group.preset]
    page.dialog("station.html", zone=zone if is_other else "", own=own)


@action
async def use_position(page: Page) -> None:
    """Ask the browser where it is. The answer goes into the form, and nowhere else."""
    found = await page.screen.ask("position")
    if not found:
        text = "The browser gave no position. Type a town, a locator or coordinates."
        page.screen.send("formError", {"foot": text, "field": "place", "beside": {}})
        return
    text = f"{found['latitude']:.4f} {found['longitude']:.4f}"
    page.screen.send("fill", {"field": "station-place", "text": text})


@action
async def set_up_station(page: Page, values: dict[str, str], zone: str = "") -> None:
    """Start a scene for one station from the dialog's values, and adopt `zone` if asked to."""

    async def work() -> None:
        names = [name.strip() for name in values["satellites"].split(",") if name.strip()]
        if not (names and values["place"].strip()):
            raise InputError("Give a place and at least one satellite.")
        if values.get("local") == "true":
            await page.workbench.configure({"time_zone": zone})
        arguments = {"preset": "station", "place": values["place"].strip(), "satellites": names}
        await run_and_download(page, "new_scene", arguments)

    await submit(page, work())
