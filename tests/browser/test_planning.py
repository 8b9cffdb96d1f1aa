"""HiGHS in the page gives the plans that it gives on CPython, and can be cancelled."""

import re

import pytest

from browser.hands import choose, expect
from browser.peer import on_cpython

pytestmark = pytest.mark.native

START = "2026-07-24T00:00:00Z"
SCENE = [("set_clock", {"time": START}), ("new_scene", {"preset": "starter"})]


def test_the_page_and_cpython_give_the_same_plans(console):
    # The tests in Pyodide hold longer plans to their digests. This one adds the solver's worker.
    longer, hours = {"start": START, "hours": 8}, {"start": START, "hours": 2}
    steps = [
        *SCENE,
        ("plan_contacts", longer),
        ("resilience", hours),
        ("plan_contacts", hours | {"partial": True}),
        ("plan_contacts", hours | {"objective": "least_cost"}),
        ("plan_contacts", hours | {"objective": "worst_gap"}),
        ("set_gateway_terms", {"gateway": "all", "price_per_min": 15, "round_up": True}),
        ("set_gateway_terms", {"gateway": "Troll", "price_per_min": 10}),
        ("plan_contacts", hours | {"objective": "least_cost", "satellites": ["Imager"]}),
    ]
    with console.unseen():
        in_the_page = [console.call(tool, **arguments).get("digest") for tool, arguments in steps]
    assert in_the_page == [each.get("digest") for each in on_cpython(steps)]
    assert all(in_the_page[2:7]) and in_the_page[-1]


def test_the_page_answers_while_solving_and_cancel_ends_the_solver(console):
    for tool, arguments in SCENE:
        console.call(tool, **arguments)
    profile = {"generation_mbps": 5, "storage_gb": 20}
    console.call("set_satellite_profile", satellites=["Imager", "Polar"], **profile)
    page = console.page
    with page.expect_worker(lambda worker: "solver-worker" in worker.url) as started:
        page.evaluate("""() => {
            const work = subpoint.call("plan_contacts", {objective: "data_volume"});
            window.planned = work.then(() => "finished", (error) => error.message);
        }""")
    assert console.call("list_windows")["count"] == 0
    with started.value.expect_event("close"):
        page.get_by_role("button", name="Cancel").click()
    assert "ancel" in console.wait_for("() => window.planned")
    assert console.call("plan_contacts", hours=1)["summary"]["contacts"] > 0


def test_the_timeline_zooms_follows_a_contact_and_locks_it(console):
    for tool, arguments in SCENE:
        console.call(tool, **arguments)
    console.call("gateway_outage", gateway="Svalbard", start="00:10", end="01:00")
    console.call("raise_mask", gateway="Troll", mask_deg=25)
    first = console.call("plan_contacts", hours=4)["tables"]["contacts"]
    page = console.page
    page.get_by_role("button", name="Show on the timeline").click()
    plan = page.locator("#plan")
    expect(plan.locator("rect.contact")).to_have_count(first["count"])
    # Svalbard has two antennas, and so two lanes.
    expect(plan.locator(".mark.down")).to_have_count(2)
    expect(plan.locator(".changes")).to_have_text("mask 25°")
    plan.get_by_role("button", name="Zoom in").click()
    expect(plan.locator(".lanes")).to_have_attribute(
        "aria-label", re.compile("to 2026-07-24 02:00")
    )
    plan.get_by_role("button", name="Next contact").press("Enter")
    expect(plan.get_by_role("status")).to_contain_text(first["rows"][0]["satellite"])
    expect(page.locator("#display-time")).to_contain_text("Showing")
    plan.get_by_role("button", name="Lock", exact=True).click()
    expect(plan.locator("rect.locked")).to_have_count(1)
    plan.get_by_role("button", name="Satellites").click()
    expect(plan.locator(".lane-names text").first).to_contain_text(first["rows"][0]["satellite"])
    plan.get_by_role("button", name="Close the plan").click()
    expect(plan).to_have_count(0)


def test_a_morning_goes_from_an_outage_to_the_providers_changes(console):
    for tool, arguments in SCENE:
        console.call(tool, **arguments)
    page, plan = console.page, console.call("plan_contacts", hours=3, satellites=["Imager"])
    page.get_by_role("link", name="Bookings").click()
    page.get_by_role("button", name="Accept and commit").click()
    state = page.locator("#plan-state")
    expect(state).to_contain_text("Nothing is at risk")
    for format in ("csv", "ics"):
        console.call("export_bookings", format=format)
    console.call("gateway_outage", gateway="Svalbard", start="01:00", end="02:00")
    expect(state).to_contain_text("What-if added: Svalbard is down")
    expect(state.get_by_role("cell", name="The antenna is down").first).to_be_visible()
    page.get_by_role("button", name="Re-plan", exact=True).click()
    note = page.get_by_label("A note for the next shift")
    note.fill("The dish is iced up.")
    for tab in ("Console", "Bookings"):
        page.get_by_role("link", name=tab, exact=True).first.click()
    expect(note).to_have_value("The dish is iced up.")
    page.get_by_role("button", name="Accept and commit").click()
    expect(state).to_contain_text(re.compile(r"still work\. \d+ daily needs? would not be met"))
    files = {}
    for name in ("CSV", "Calendar", "XLSX"):
        with page.expect_download() as download:
            choose(page.locator("#hand-over"), "Changes", name)
        files[name] = download.value.path().read_bytes()
    assert files["CSV"].count(b",cancelled,,Svalbard") == files["Calendar"].count(b"CANCELLED") > 0
    assert "+02:00" in console.call("export_bookings", time_zone="Europe/Oslo")["text"]
    assert console.call("export_pointing")["contacts"] > plan["summary"]["contacts"] / 2
    page.get_by_text("Mark contacts as").click()
    page.locator("#marks select").first.select_option("failed")
    assert console.call("export_bookings", format="ics", changes_only=True)["cancelled"] == 1
