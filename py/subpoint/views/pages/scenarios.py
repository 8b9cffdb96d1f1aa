"""Saved scenarios, and one that arrives in a link."""

from subpoint.core.errors import DamagedError, explained_as
from subpoint.core.packing import unpack
from subpoint.library.records import restore
from subpoint.library.scenario import Scenario, ScenarioFile
from subpoint.scene.description import contents
from subpoint.tools.sides import reference_to
from subpoint.views.page import Page, action, tab
from subpoint.views.pages.listing import mark_open, shelf
from subpoint.views.rendering import render


@tab("scenarios")
async def scenarios(page: Page, rest: str) -> str:
    """Render the Scenarios tab: the saved scenarios, or one with its versions."""
    if not rest:
        found = await shelf(page, "scenarios", "scenario")
        return render(
            "scenarios.html",
            scenarios=found,
            loaded=page.workbench.scenario,
            reference_to=reference_to,
        )
    scenario = await page.workbench.library.open(Scenario, rest)
    mark_open(page, scenario)
    return render("scenario.html", scenario=scenario)


@tab("shared")
async def shared(page: Page, rest: str) -> str:
    """Render the scenario that a shared link carries, before it is loaded."""
    with explained_as(DamagedError, "This link's scenario cannot be opened."):
        file = restore(ScenarioFile, unpack(rest))
        scene = file.open_scene()
    return render("shared.html", file=file, scene=scene, contents=contents(scene))


@action
async def accept_shared(page: Page, load: bool) -> None:
    text = unpack(page.route.partition("/")[2])
    page.in_background(page.run("import_scenario", {"text": text, "load": load}, filename="link"))
    page.go_to("#/" if load else "#/scenarios")
