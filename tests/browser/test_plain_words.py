"""Typed words with no model connected, by keyboard alone."""

from browser.hands import expect, last_step, press, say


def test_the_front_pages_question_is_answered_at_once_and_a_change_waits(console):
    page, form = console.page, console.page.locator("dialog[open]")
    console.call("set_clock", time="12:00")
    say(page, "svalbrd is down tonight: what do we lose?")
    expect(page.locator(".notice").last).to_contain_text("tonight: 18:00 to 06:00 UTC")
    expect(last_step(page).locator(".finding")).to_contain_text("hours are lost")
    expect(last_step(page)).to_contain_text("Svalbard is down")
    assert console.call("list_scenario")["mutations"] == []

    press(page.locator(".notice").last, "Edit")
    expect(form).to_contain_text("The console's reading, with no model")
    expect(form.locator("[name=gateway]")).to_have_value("Svalbard")
    page.keyboard.press("Escape")

    say(page, "take Troll down for 2 h, then when is the next pass over Troll?")
    expect(form).to_contain_text("First: Gateway outage")
    page.keyboard.press("Enter")
    expect(last_step(page).locator(".finding")).to_contain_text("The next pass is")
    assert len(console.call("list_scenario")["mutations"]) == 1

    say(page, "passes over Atlantis")
    expect(form).to_contain_text("Nothing in the scene or the library is called “Atlantis”")
    page.keyboard.press("Escape")
    say(page, "don't take Svalbard down")
    expect(page.locator(".notice").last).to_contain_text("I changed nothing")


def test_a_conversation_follows_up_asks_about_rows_and_reads_the_manual(console):
    page = console.page
    say(page, "passes over Svalbard for 2 hours")
    expect(last_step(page).locator(".finding")).to_contain_text("Svalbard")
    say(page, "same but for Troll")
    expect(last_step(page).locator(".finding")).to_contain_text("Troll")
    say(page, "which is the longest?")
    expect(last_step(page)).to_contain_text("The greatest duration in")
    say(page, "what does AOS mean?")
    expect(last_step(page)).to_contain_text("Acquisition and loss of signal")
    last_step(page).get_by_role("link", name="Read it in the manual").press("Enter")
    page.locator(".manual article").get_by_role("link", name="Conventions").first.press("Enter")
    expect(page.locator("#manual-motion")).to_be_focused()
