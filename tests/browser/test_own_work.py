"""What the user made comes back as it was seen: scenarios, reports, workflows, comparisons."""

import re

from browser.hands import choose, downloaded, expect, fill_in, last_step, press, say


def go(page, tab):
    page.get_by_role("navigation", name="Tabs").get_by_role("link", name=tab).click()


def texts(console, report):
    return [each.get("text", "") for each in console.call("open_report", report=report)["blocks"]]


def test_a_scenario_saved_under_a_running_clock_gives_the_numbers_just_seen(console):
    page = console.page
    console.call("play_clock", rate=60)
    console.call("gateway_outage", gateway="Svalbard", hours=6)
    seen = console.call("find_passes", hours=2)
    press(page, "Save scenario")
    fill_in(page, name="Drill")
    expect(last_step(page)).to_contain_text("the time that the last analysis used")
    console.revisit()
    go(page, "Scenarios")
    press(page, "Load")
    expect(last_step(page)).to_contain_text(seen["inputs"]["start"])
    assert console.call("find_passes", hours=2)["digest"] == seen["digest"]

    go(page, "Scenarios")
    choose(page.locator("#tab"), "⋯", "Rename")
    fill_in(page, name="Winter")
    expect(page.locator(".scene-name")).to_have_text("Winter")
    press(page, "Save scenario")
    expect(page.locator("dialog [name=name]")).to_have_value("Winter")
    page.keyboard.press("Escape")
    choose(page.locator("#tab"), "⋯", "Delete")
    expect(page.locator(".scene-name")).to_have_text("Untitled scene unsaved")
    press(page, "Save the live scene")
    expect(page.locator("dialog [name=name]")).to_have_value("")


def test_a_report_is_written_without_losing_a_word(console):
    page = console.page
    go(page, "Reports")
    press(page, "New report")
    fill_in(page, title="Brief")
    expect(page.locator("#tab h1")).to_contain_text("Brief")
    fields = page.locator("#tab [data-autosave]")
    for count, (button, words) in enumerate([("+ Section", "one"), ("+ Text", "two")], 1):
        page.get_by_role("button", name=button).dblclick(delay=60)
        expect(fields.nth(count - 1)).to_be_focused()
        page.keyboard.type(words)
    press(page, "+ Section")
    expect(fields.nth(2)).to_be_focused()
    expect(page.locator("#save-state")).to_have_text("Saved")
    assert texts(console, "Brief") == ["one", "two", ""]
    assert console.call("export_report", report="Brief")["text"].count("<h2") == 1

    page.get_by_role("button", name="Remove from the report").first.dblclick(delay=120)
    expect(fields).to_have_count(2)
    press(page.locator("#toasts"), "Undo")
    expect(fields).to_have_count(3)
    page.get_by_role("button", name="Remove from the report").nth(1).click()
    page.get_by_text("1 block removed in this visit").click()
    press(page, "Put back")
    expect(fields).to_have_count(3)
    assert texts(console, "Brief") == ["one", "two", ""]

    # The tool stands in for another tab: the editor cannot tell them apart.
    for change in [{"text": "theirs"}, {"remove": True}]:
        mine = fields.nth(1 if "text" in change else 2)
        mine.click()
        page.keyboard.press("End")
        before = mine.input_value()
        block = int(mine.get_attribute("id").rpartition("-")[2])
        console.call("edit_report", report="Brief", block=block, **change)
        page.keyboard.type(" and")
        expect(page.locator("#save-state")).to_contain_text("written elsewhere")
        page.keyboard.type(" more")
        expect(page.locator("#save-state")).to_have_text("Saved")
        assert sorted(texts(console, "Brief")) == ["", "one", "theirs", f"{before} and more"]
        expect(fields).to_have_count(4)

    address = page.url
    console.revisit()
    expect(page.locator("#tab")).to_be_hidden()
    page.goto(address)
    expect(page.locator("#tab h1")).to_be_visible()
    expect(fields).to_have_count(4)


def test_a_recording_gives_the_numbers_that_were_seen_and_its_file(console):
    page = console.page
    say(page, "/gateway_outage Troll")
    press(last_step(page), "Undo")
    expect(page.locator("#toasts")).to_contain_text("Undone")
    say(page, "/gateway_outage Svalbard hours=1")
    say(page, "/find_passes hours=2")
    seen = downloaded(page, lambda: press(page, "CSV", exact=True))
    go(page, "Workflows")
    press(page, "Make one from what was just done")
    expect(page.locator("[name=steps]")).to_have_value(re.compile(r"export_table result=\$\d"))
    fill_in(page, name="Mine")
    console.call("reset_scenario")
    press(page.locator("#tab li", has_text="Mine"), "Run")
    assert downloaded(page, lambda: fill_in(page)) == seen


def test_a_comparison_shows_both_sides_and_runs_again_on_the_current_scene(console):
    page = console.page
    console.call("gateway_outage", gateway="Svalbard")
    console.call("save_scenario", name="Baseline")
    go(page, "Scenarios")
    press(page.locator("#tab > header"), "Compare")
    fill_in(page, **{"arguments.hours": "1"})
    card = last_step(page).locator(".card")
    expect(card.locator(".compared").first).to_contain_text("Svalbard is down")
    expect(card.locator(".compared").last).to_be_visible()
    card.get_by_text("Inputs and digest").click()
    expect(card.locator(".inputs")).to_contain_text(
        re.compile("First side, baseline.*Second", re.S)
    )

    console.call("save_scenario", name="Other")
    sides = {"first": "Baseline", "second": "Other", "arguments": {"hours": 1}}
    console.call("save_chart", result=console.call("compare_scenarios", **sides)["id"], number=2)
    console.call("rename_artifact", artifact="Baseline", name="Winter")
    console.call("reset_scenario")
    go(page, "Charts")
    page.locator("#tab figcaption a").click()
    expect(page.locator("#tab")).to_contain_text("is now called “Winter”")
    press(page.locator("#tab > header"), "Run on the current scene")
    expect(page.locator("#tab .pair")).to_contain_text("From Winter to current")
    expect(last_step(page)).to_contain_text("current scene takes the place")
