"""The morning's screen: the committed plan's state, and refresh, re-plan and hand over."""

import asyncio
import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from pydantic_core import to_jsonable_python

from subpoint.bookings.archive import commit_events, descends_from, plan_since
from subpoint.bookings.commits import changes_between
from subpoint.bookings.merging import since_last_shift
from subpoint.bookings.names import bookings_of
from subpoint.bookings.owed import adopted, changes_text, owed_by_provider
from subpoint.bookings.present import end_of, now_for
from subpoint.bookings.record import OperationsRecord
from subpoint.core.errors import SubpointError
from subpoint.core.limits import ANALYSIS_DAYS
from subpoint.core.progress import Progress
from subpoint.core.times import from_unix, iso, parse_time
from subpoint.formats.bookings.booking import Booking
from subpoint.library.result import Result
from subpoint.results.table import Table
from subpoint.scene.bookings import CommittedPlan
from subpoint.scene.lookup import folded
from subpoint.scene.scene import Scene
from subpoint.tools.computing import compute
from subpoint.views.forms.actions import open_form
from subpoint.views.page import Page, action, tab
from subpoint.views.rendering import render
from subpoint.views.shell import do, run

_ROWS = 8
_CHECK_FRESH_S = 600
_FIRST_PLAN_FRESH_S = 600
"""A whole new plan has a contact that is about to begin at any time, and must still be read."""
_PLANNERS = ("plan_contacts", "outage_impact")

Check = tuple[Result, Sequence[Table]] | str | None
"""The result and tables of the plan's check, or the reason it failed, or None while it runs."""


class ProposedPlan(NamedTuple):
    result: Result
    changes: Table | None
    overtaken_at_s: float | None
    """The time at which it was withdrawn, if it was."""


@dataclass
class _BookingsState:
    checked_hash: str = ""
    checked_at_s: float = 0
    check: "Check" = None
    commit_note: str = ""
    noted_after: int = 0
    """The note was typed after this commit, and is spent once there is another."""


@tab("bookings", follows_clock=True)
async def bookings(page: Page, rest: str) -> str:
    """Render the Bookings tab: the committed plan, its record and what each provider is owed."""
    workbench = page.workbench
    scene, now_s = workbench.scene, workbench.now_s
    record = workbench.record or adopted(scene)
    entries = [e for e in (await workbench.library.listing("scenario")).entries if e.has_operations]
    own = next((entry for entry in entries if entry.id == workbench.scenario_id), None)
    is_behind = own and own.record_state[1] and not descends_from(record, own.record_state[1])
    values = _of_the_plan(page, scene.plan, record, now_s) if scene.plan else {}
    state, number = page.state(_BookingsState), scene.plan.number if scene.plan else 0
    return render(
        "bookings.html",
        plan=scene.plan,
        record=record,
        others=[entry for entry in entries if entry is not own],
        newer=own if is_behind else None,
        shared_file=workbench.record and await page.screen.ask("sharedFileName", record.id),
        shift=since_last_shift(record, workbench.settings.author.strip(), workbench.began_s)[::-1],
        author=workbench.settings.author,
        owed=owed_by_provider(scene, record, now_s),
        hand_overs=[h for h in reversed(record.hand_overs) if h.format != "list"],
        outages=scene.describe_outages(now_s),
        proposal=await _proposal(page),
        commit_note=state.commit_note if state.noted_after == number else "",
        now_s=now_s,
        is_clock_behind=now_s > workbench.clock.timestamp() + 60,
        is_study=end_of(scene.plan) <= workbench.host.wall_s(),
        month=time.strftime("%Y-%m", time.gmtime(now_s)),
        excerpt=_excerpt,
        changes_text=changes_text,
        limit=lambda name: page.limit(name, _ROWS),
        scenario=workbench.scenario,
        is_saved=workbench.saved.holds(scene),
        **values,
    )


def _of_the_plan(
    page: Page, plan: CommittedPlan, record: OperationsRecord, now_s: float
) -> dict[str, Any]:
    """Gather what the tab shows of a committed plan: its check, commits and contacts."""
    scene, filters = page.workbench.scene, page.filters
    # A choice of commits holds until the next commit.
    names = {name: f"{name} {plan.number}" for name in ("first", "second")}
    chosen = {n: int(filters.get(key, plan.number - (n == "first"))) for n, key in names.items()}
    compared = changes_between(plan_since(plan, record, min(chosen.values())), *chosen.values())
    return {
        "check": _check(page, scene, now_s),
        "names": names,
        "chosen": chosen,
        "commit_events": commit_events(record, plan.commits[-page.limit("commits", _ROWS) :]),
        "compared": bookings_of(
            scene, record, [change for change in compared if change.kind != "kept"]
        ),
        "contacts": _contacts(scene, folded(filters.get("contacts", "")), now_s),
        "query": filters.get("contacts", ""),
    }


def _excerpt(table: Table, names: Sequence[str], rows: int) -> Table:
    return replace(table, columns=[c for c in table.columns if c.name in names]).take(slice(rows))


def _rest_of_the_plan(page: Page) -> dict[str, Any]:
    """Return the arguments that plan the committed plan's span again, from now on."""
    # Imported late: the page starts without the engines.
    from subpoint.analysis.planning.parameters import rest_of_the_plan

    scene, now = page.workbench.scene, from_unix(math.ceil(page.workbench.now_s))
    rest = {"start": now} | rest_of_the_plan(scene, {}, now)
    return {name: value for name, value in to_jsonable_python(rest).items() if value is not None}


def _check(page: Page, scene: Scene, now_s: float) -> Check:
    """Return a fresh result of `check_plan`, or else start one in the background and return None.

    The result is not stored in the library.
    """
    state = page.state(_BookingsState)
    if state.checked_hash == scene.hash and 0 <= now_s - state.checked_at_s < _CHECK_FRESH_S:
        return state.check

    async def work() -> None:
        check: Check
        try:
            host, tool = page.workbench.host, page.workbench.tool("check_plan")
            call = tool.parse(_rest_of_the_plan(page)).model_dump(mode="json")
            result, findings = await compute(host, "check_plan", call, [scene], Progress())
            check = result, findings.tables
        except SubpointError as error:
            check = str(error)
        state.check = check
        page.refresh_tab()

    state.checked_hash, state.checked_at_s, state.check = scene.hash, now_s, None
    page.restart("plan check", work())
    return None


async def _proposal(page: Page) -> ProposedPlan | None:
    """Return this tab's newest plan, if it was made for the scene as it is."""
    workbench, results = page.workbench, page.workbench.results
    newest = next((e.id for e in await results.own_entries() if e.topic in _PLANNERS), None)
    result = await results.get(newest) if newest else None
    if not result or result.provenance.scene_hash != workbench.scene.hash:
        return None
    call: dict[str, Any] = result.provenance.resolved
    start_s, present_s = parse_time(call["start"]).timestamp(), workbench.host.wall_s()
    end_s = start_s + 3600 * call["hours"]
    changes, first_s = None, start_s + _FIRST_PLAN_FRESH_S
    if workbench.scene.plan and any(table.name == "changes" for table in result.tables):
        changes = await results.table(result, "changes", Progress())
        kinds = changes.column("change")
        changes = changes.take(~(kinds.values == [*kinds.labels, "kept"].index("kept")))
        starts_s = [changes.column(name).values for name in ("start", "former_start")]
        first_s = np.fmin.reduce(np.concatenate(starts_s), initial=math.inf)
    clock_s = workbench.clock.timestamp()
    now_s = now_for(max(end_s, end_of(workbench.scene.plan)), clock_s, present_s)
    # A first plan that began before it was made is overtaken only by the time since it was made.
    if not workbench.scene.plan:
        entry = next(own for own in await results.own_entries() if own.id == result.id)
        first_s = max(first_s, entry.updated_s + _FIRST_PLAN_FRESH_S)
        first_s = first_s if end_s > entry.updated_s else math.inf
    if first_s < now_s:
        return ProposedPlan(result, None, first_s)
    if end_s > present_s and math.isfinite(first_s):
        page.restart("withdrawal", _refresh_after(page, first_s - present_s + 1))
    return ProposedPlan(result, changes, None)


async def _refresh_after(page: Page, seconds: float) -> None:
    """Paint the tab again when the proposed plan's first change can no longer be made."""
    # A browser's timer overflows after 24 days.
    await asyncio.sleep(min(seconds, 86_400))
    page.refresh_tab()


def _contacts(scene: Scene, wanted: str, now_s: float) -> list[Booking]:
    """Return the contacts that match a search: those begun, latest first, then those to come."""
    assert scene.plan
    held = bookings_of(scene, None, changes_between(scene.plan, 0, scene.plan.number))

    def matches(booking: Booking) -> bool:
        contact = booking.contact
        text = folded(f"{booking.satellite} {booking.gateway} {contact.when} {contact.status}")
        return all(word in text for word in wanted.split())

    found = list(filter(matches, held) if wanted else held)
    return sorted(found, key=lambda b: (b.contact.start_s > now_s, abs(b.contact.start_s - now_s)))


@action
async def replan(page: Page, more_hours: float = 0) -> None:
    """Plan the rest of the committed plan's span again, and any more hours after it."""
    call = _rest_of_the_plan(page)
    # Of a plan that has ended, nothing is left but its subjects.
    hours = min(call.get("hours", 0) + more_hours, ANALYSIS_DAYS * 24) or 24
    page.in_background(page.run("plan_contacts", call | {"hours": hours}))


@action
async def accept_plan(page: Page, result: str, values: dict[str, str]) -> None:
    await run(page, "commit_plan", {"result": result, "note": values["note"].strip() or None})


@action
async def keep_commit_note(page: Page, after: int, value: str) -> None:
    """Hold the note that is being typed, through changes of tab and of the proposed plan."""
    state = page.state(_BookingsState)
    state.commit_note, state.noted_after = value, after


@action
async def replan_otherwise(page: Page) -> None:
    await open_form(page, "plan_contacts", _rest_of_the_plan(page))


@action
async def mark(page: Page, contact: str, value: str) -> None:
    await do(page, "mark_contact", {"contact": contact, "status": value}, says=True)


@action
async def clock_to_present(page: Page) -> None:
    await do(page, "set_clock", {"time": iso(page.workbench.host.wall_s() // 1)})
