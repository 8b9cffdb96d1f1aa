"""The operations record in real IndexedDB: across a reload, two tabs and a shared file."""

import json

from browser.hands import downloaded, expect, fill_in, press

# The picker cannot be driven, so it gives a handle of the origin's private file system.
_PICKER = """() => {
  const pick = async () =>
    (await navigator.storage.getDirectory()).getFileHandle("team.json", { create: true });
  window.showSaveFilePicker = pick;
}"""
_SHARED_TEXT = "async () => (await (await showSaveFilePicker()).getFile()).text()"


def test_a_record_outlasts_a_reload_stops_a_second_tab_and_follows_a_shared_file(console):
    page = console.page
    console.configure(author="Days")
    console.call("plan_contacts", satellites=["Imager 1-01", "Imager 2-01"], hours=24)
    page.get_by_role("link", name="Bookings").click()
    page.get_by_label("A note for the next shift").fill("Troll is icy.")
    press(page, "Accept and commit")
    expect(page.locator("#hand-over")).to_contain_text("Owed")
    _, sent = downloaded(page, lambda: press(page, "Hand over as CSV"))
    expect(page.locator("#hand-over")).to_contain_text("Nothing is owed")

    console.reload()
    console.configure(author="Nights")
    assert console.call("describe_scene")["satellites"] == 114
    press(page, "Resume Operations")
    expect(page.locator("#last-shift")).to_contain_text("Troll is icy.")
    assert downloaded(page, lambda: press(page, "Download again"))[1] == sent
    press(page, "Mark as not sent")
    expect(page.locator("#hand-over")).to_contain_text("Owed")
    page.evaluate(_PICKER)
    press(page, "Share through a file…")
    expect(page.locator("#record")).to_contain_text("team.json")

    other = console.second_tab()
    other.call("resume_operations")
    other.call("gateway_outage", gateway="Svalbard", start="+2h", hours=6, baseline=True)
    expect(page.get_by_role("alert").filter(has_text="Behind")).to_be_visible()
    press(page, "Re-plan on top of it")
    press(page, "Accept and commit")
    expect(page.locator("#plan-state")).to_contain_text("Commit 2")
    log = json.loads(page.evaluate(_SHARED_TEXT))["record"]["log"]
    assert [event["kind"] for event in log] == [
        "commit",
        "hand-over",
        "hand-over",
        "outage",
        "commit",
    ]
    _, statement = downloaded(page, lambda: (press(page, "A month's statement…"), fill_in(page)))
    assert statement.count(b",planned,") > 0
