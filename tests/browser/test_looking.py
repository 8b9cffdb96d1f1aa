"""Looking changes nothing, and a form shows what it will send."""

import json
import random
import re
from statistics import median

from browser.hands import choose, downloaded, expect, fill_in, press

_LOOKS = {
    "row": "#wide tbody tr[data-action]",
    "gateway": "#fleet button.row",
}


def job(console, look):
    """Prices an outage, plans around it and hands over. `look` is called between the steps."""
    console.call("set_clock", time="2026-07-24T00:00Z")
    console.call("new_scene", preset="starter")
    scope = {"satellites": ["Imager"], "hours": 2}
    digests = [console.call("find_passes", **scope)["digest"]]
    for tool, arguments in (
        ("gateway_outage", {"gateway": "Svalbard", "start": "00:30", "end": "01:30"}),
        ("outage_impact", scope),
        ("plan_contacts", scope),
        ("commit_plan", {"result": "latest"}),
        ("export_bookings", {}),
        ("coverage", {"hours": 0.2, "grid_deg": 30}),
    ):
        look()
        answer = console.call(tool, **arguments)
        digests.append(
            next(answer[k] for k in ("digest", "text", "hash", "message") if k in answer)
        )
    return digests


def test_a_job_gives_the_same_digests_whatever_is_looked_at_in_between(console):
    page, dice, shown = console.page, random.Random(5), set()

    def click_any(selector):
        expect(page.locator(selector).first).to_be_attached()
        target = page.locator(selector).nth(dice.randrange(min(8, page.locator(selector).count())))
        target.dispatch_event("click")

    def look():
        for tab in (dice.choice(["Reports", "Charts", "Bookings"]), "Console"):
            page.locator(".top").get_by_role("link", name=tab).click()
        click_any(_LOOKS["gateway"])
        page.locator("#timeline .lanes").click(position={"x": dice.randrange(60, 400), "y": 4})
        expect(page.locator("#display-time")).to_contain_text("Showing")
        press(page, "Open wide")
        page.locator("#wide .parts button", has_text=re.compile(r"^(Passes|Contacts) ")).click()
        click_any(_LOOKS["row"])
        page.keyboard.press("m")
        shown.add(page.locator("#display-time b").inner_text())
        page.locator(".wide-bar").get_by_role("link", name="Back to the globe").click()

    with console.unseen():
        undisturbed = job(console, lambda: None)
    assert job(console, look) == undisturbed
    assert len(shown) > 3
    expect(page.locator("#time")).to_have_value("2026-07-24 00:00:00")


def test_the_display_time_goes_back_to_the_clock_or_sets_it(console):
    page, shown = console.page, console.page.locator("#display-time")
    console.call("set_clock", time="2026-07-24T00:00Z")
    expect(page.locator("#timeline .lanes")).to_have_attribute("data-start", "1784840400.0")
    for button in ("Back to the clock", "Set the clock here"):
        expect(page.locator("#time")).to_have_value("2026-07-24 00:00:00")
        page.locator("#timeline .lanes").click(position={"x": 300, "y": 4})
        time = shown.locator("b").inner_text()
        expect(page.locator("#display-cursor")).to_be_visible()
        press(page, button)
        expect(shown).to_be_empty()
    expect(page.locator("#time")).to_have_value(time)


def test_a_form_follows_the_gateway_that_it_names_and_the_scenes_defaults(console):
    page = console.page
    console.call("select", gateways=["Svalbard"])
    console.call("edit_gateway", gateway="Svalbard", mask_deg=33)
    console.call("undo")
    choose(page.locator("#detail"), "⋯", "Edit…")
    expect(page.locator("dialog [name=mask_deg]")).not_to_have_value("33")
    page.locator("dialog [name=gateway]").fill("Troll")
    expect(page.locator("dialog [name=lat_deg]")).to_have_value("-72.01")
    fill_in(page, mask_deg="12")
    expect(page.locator(".step").last).to_contain_text("Changed Troll: mask 12°.")

    choose(page, "Analyse", "Site new gateways")
    expect(page.locator("dialog [name=objective]")).to_have_value("contact_time")
    page.locator("dialog summary", has_text="Service to users").click()
    page.locator("dialog [name=places]").fill("Oslo 59.9 10.7")
    expect(page.locator("dialog [name=objective]")).to_have_value("service")


def test_ticks_survive_a_search_and_a_cards_filter_reaches_its_export(console):
    page = console.page
    console.call("find_eclipses", hours=0.5)
    console.call("find_passes", hours=0.5)
    console.call("select", gateways=["Troll", "Awarua"])
    page.locator(".step", has_text="Passes").locator("details.table > summary").last.click()
    press(page, "Only Troll and Awarua")
    _, data = downloaded(page, lambda: press(page, "CSV, as shown", exact=True))
    assert {line.split(",")[2] for line in data.decode().splitlines()[1:]} == {"Troll", "Awarua"}

    page.get_by_role("link", name="Reports").click()
    for kind in ("Eclipses", "Passes"):
        page.get_by_label("Search results").fill(kind)
        expect(page.locator("input[form=ticked]")).to_have_count(1)
        page.get_by_label(f"Tick {kind}").check()
    press(page, "Open two side by side")
    expect(page.locator("#wide .sheet")).to_have_count(2)


def test_a_small_change_to_the_page_restyles_little_of_it(console):
    """A universal selector after any `:has()` would restyle the page at each change."""
    page = console.page
    console.call("play_clock", playing=False)
    console.call("plan_contacts", hours=1)
    expect(page.locator(".chart svg").first).to_be_visible()
    browser = console.profile.context.browser
    browser.start_tracing(page=page, categories=["devtools.timeline"])
    page.evaluate("""() => {
        for (let turn = 0; turn < 20; turn++) {
          const added = document.getElementById("metrics").appendChild(document.createElement("i"));
          getComputedStyle(added).color;
          added.remove();
        }
    }""")
    events = json.loads(browser.stop_tracing())["traceEvents"]
    restyled = [e["args"].get("elementCount", 0) for e in events if e["name"] == "UpdateLayoutTree"]
    assert 0 < median(restyled) < 50
    # An anchored menu that had a box while it is closed would keep a core busy in Firefox.
    expect(page.locator(".menu-items").first).to_have_css("display", "none")
