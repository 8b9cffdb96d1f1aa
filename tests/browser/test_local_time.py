"""A time zone chosen in Settings, on the clock and in the next visit."""

from browser.hands import expect, press


def test_the_clock_is_local_asks_about_a_doubled_hour_and_stays_so(console):
    page = console.page
    page.get_by_role("link", name="Settings").click()
    page.get_by_role("combobox", name="Time zone").fill("oslo")
    press(page, "Set the zone")
    expect(page.locator("#time-zone")).to_have_value("Europe/Oslo")
    page.go_back()
    console.revisit()
    page.locator("#time").fill("2026-10-25 02:30")
    page.locator("#time").press("Enter")
    press(page, "02:30 CET")
    expect(page.locator("#zone")).to_have_text("CET")
    expect(page.locator("#time")).to_have_value("2026-10-25 02:30:00")
    assert console.call("set_clock", time="-1h")["time"] == "2026-10-25T00:30:00Z"
    expect(page.locator("#zone")).to_have_text("CEST")
