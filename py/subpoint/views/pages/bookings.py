"""The morning's screen: the committed plan's state, and refresh, re-plan and hand over."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from pydantic_core import to_jsonable_python

from subpoint.core.errors import SubpointError
from subpoint.core.progress import Progress
from subpoint.core.times import iso
from subpoint.library.result import Result
from subpoint.results.table import Table
from subpoint.scene.commits import changes_between
from subpoint.scene.hand_over import Booking, bookings_of
from subpoint.scene.lookup import folded
from subpoint.scene.scene import Scene
from subpoint.tools.computing import compute
from subpoint.views.forms.actions import open_form
from subpoint.views.page import Page, action, tab
from subpoint.views.rendering import render
from subpoint.views.shell import do

_ROWS = 8
_CHECK_FRESH_S = 600
_CHECK = "plan check"
_PLANNERS = ("plan_contacts", "outage_impact")

Check = tuple[Result, Sequence[Table]] | str | None
"""Or why it failed, or None while it runs."""


@tab("bookings")
async def bookings(page: Page, rest: str) -> str:
    workbench, filters = page.workbench, page.filters
    scene, now_s = workbench.scene, workbench.clock.timestamp()
    proposal, changes = await _proposal(page)
    values: dict[str, Any] = {"plan": scene.plan, "proposal": proposal, "proposed": changes}
    if plan := scene.plan:
        # A choice of commits holds until the next commit.
        names = {name: f"{name} {plan.number}" for name in ("since", "first", "second")}
        chosen = {
            name: int(filters.get(key, plan.number - (name != "second")))
            for name, key in names.items()
        }
        compared = changes_between(plan, chosen["first"], chosen["second"])
        values |= {
            "check": _check(page, scene, now_s),
            "names": names,
            "chosen": chosen,
            "providers": _by_provider(scene, chosen["since"]),
            "compared": bookings_of(scene, [each for each in compared if each.kind != "kept"]),
            "contacts": _contacts(scene, folded(filters.get("contacts", "")), now_s),
            "query": filters.get("contacts", ""),
        }
    return render(
        "bookings.html",
        now_s=now_s,
        excerpt=_excerpt,
        limit=lambda name: page.limit(name, _ROWS),
        scenario=workbench.scenario,
        is_saved=workbench.saved.holds(scene),
        **values,
    )


def _excerpt(table: Table, names: Sequence[str], rows: int) -> Table:
    return replace(table, columns=[c for c in table.columns if c.name in names]).take(slice(rows))


def _rest_of_the_plan(page: Page) -> dict[str, Any]:
    # Imported late: the page starts without the engines.
    from subpoint.analysis.planning.parameters import rest_of_the_plan

    scene, clock = page.workbench.scene, page.workbench.clock
    rest = {"start": clock, "hours": scene.evaluation.hours} | rest_of_the_plan(scene, {}, clock)
    return {name: value for name, value in to_jsonable_python(rest).items() if value is not None}


def _check(page: Page, scene: Scene, now_s: float) -> Check:
    """`check_plan`, run beside the painting, and not stored."""
    key, at_s, found, task = page.held.get(_CHECK, (None, 0, None, None))
    if key == scene.hash and 0 <= now_s - at_s < _CHECK_FRESH_S:
        check: Check = found
        return check

    async def work(call: Mapping[str, Any]) -> None:
        check: Check
        try:
            host = page.workbench.host
            result, findings = await compute(host, "check_plan", call, [scene], Progress())
            check = result, findings.tables
        except SubpointError as error:
            check = str(error)
        page.held[_CHECK] = scene.hash, now_s, check, None
        page.refresh_tab()

    if task:
        task.cancel()
    parameters = page.workbench.tool("check_plan").parse(_rest_of_the_plan(page))
    task = page.in_background(work(parameters.model_dump(mode="json")))
    page.held[_CHECK] = scene.hash, now_s, None, task
    return None


async def _proposal(page: Page) -> tuple[Result | None, Table | None]:
    """This tab's newest plan, if it was made for the scene as it is; and what it would change."""
    results = page.workbench.results
    newest = next(
        (each.id for each in await results.own_entries() if each.topic in _PLANNERS), None
    )
    result = await results.get(newest) if newest else None
    if not result or result.provenance.scene_hash != page.workbench.scene.hash:
        return None, None
    if all(each.name != "changes" for each in result.tables):
        return result, None
    changes = await results.table(result, "changes", Progress())
    kinds = changes.column("change")
    return result, changes.take(~(kinds.values == [*kinds.labels, "kept"].index("kept")))


def _by_provider(scene: Scene, since: int) -> dict[str, Counter[str]]:
    """With all of them under "", where there are several or some gateways have none."""
    assert scene.plan
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    spellings: dict[str, str] = {}
    for each in bookings_of(scene, changes_between(scene.plan, since, scene.plan.number)):
        provider = spellings.setdefault(folded(each.provider), each.provider)
        for name in {provider, ""}:
            counts[name][each.change] += not each.contact.is_lost
    if len(spellings) == 1 and "" not in spellings:
        del counts[""]
    return dict(sorted(counts.items()))


def _contacts(scene: Scene, wanted: str, now_s: float) -> list[Booking]:
    """Those that have begun, the latest first, and then those to come."""
    assert scene.plan
    held = bookings_of(scene, changes_between(scene.plan, 0, scene.plan.number))
    found = [
        each
        for each in held
        for text in [f"{each.satellite} {each.gateway} {each.contact.when} {each.contact.status}"]
        if not wanted or all(word in folded(text) for word in wanted.split())
    ]
    return sorted(found, key=lambda b: (b.contact.start_s > now_s, abs(b.contact.start_s - now_s)))


@action
async def replan(page: Page, more_hours: float = 0) -> None:
    call = _rest_of_the_plan(page)
    page.in_background(page.run("plan_contacts", call | {"hours": call["hours"] + more_hours}))


@action
async def replan_otherwise(page: Page) -> None:
    await open_form(page, "plan_contacts", _rest_of_the_plan(page))


@action
async def mark(page: Page, contact: str, value: str) -> None:
    await do(page, "mark_contact", {"contact": contact, "status": value}, says=True)


@action
async def clock_to_present(page: Page) -> None:
    await do(page, "set_clock", {"time": iso(page.workbench.host.wall_s() // 1)})
