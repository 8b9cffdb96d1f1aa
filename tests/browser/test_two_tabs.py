"""Two tabs over one real IndexedDB: the library, the operations record and its shared file."""

import json

from browser.hands import downloaded, expect, fill_in, press

# The picker cannot be driven, so it gives a handle of the origin's private file system.
_PICKER = """() => {
  const pick = async () =>
    (await navigator.storage.getDirectory()).getFileHandle("team.json", { create: true });
  window.showSaveFilePicker = pick;
}"""
_SHARED_TEXT = "async () => (await (await showSaveFilePicker()).getFile()).text()"


def test_two_tabs_share_the_library_and_the_record(console):
    # One test, since a second tab costs more to start than these do to run.
    other = console.second_tab()
    both_sides_are_kept_and_each_sees_the_others_work(console, other)
    text_typed_into_a_deleted_report_is_held_and_then_saved(other, console)
    console.revisit(keeps_library=False)
    a_record_outlasts_its_visit_stops_a_second_tab_and_follows_a_shared_file(console, other)


def both_sides_are_kept_and_each_sees_the_others_work(console, other):
    other.page.get_by_role("link", name="Scenarios").click()
    save_often = """() => {
        const save = () => subpoint.call("save_scenario", {name: "Same"});
        window.saves = Promise.all(Array.from({length: 10}, save));
    }"""
    for tab in (console, other):
        tab.page.evaluate(save_often)
    versions = [each["version"] for tab in (console, other) for each in tab.wait_for("() => saves")]
    assert sorted(versions) == list(range(1, 21))
    console.call("save_scenario", name="From the first tab")
    expect(other.page.locator("#tab")).to_contain_text("From the first tab")

    report = console.call("create_report", title="Shared", text="draft")["id"]
    other.page.evaluate("(id) => location.assign(`#/reports/${id}`)", report)
    editor = other.page.get_by_role("textbox", name="Text, in Markdown")
    editor.focus()
    console.call("edit_report", report=report, block=1, text="theirs", was="draft")
    other.page.keyboard.type("mine, ")
    expect(editor).to_have_count(2)
    blocks = console.call("open_report", report=report)["blocks"]
    assert [block["text"] for block in blocks] == ["theirs", "mine, draft"]


def text_typed_into_a_deleted_report_is_held_and_then_saved(console, other):
    page = console.page
    report = console.call("create_report", title="Shift", text="First.")["id"]
    page.evaluate("(id) => location.assign(`#/reports/${id}`)", report)
    editor = page.get_by_label("Text, in Markdown")
    expect(editor).to_have_count(1)
    editor.click()
    other.call("delete_artifact", artifact=report)
    expect(page.locator("#tab")).to_contain_text("is in the trash")
    editor.fill("First. And second.")
    page.get_by_role("link", name="Console").click()
    expect(page.locator("#not-saved")).to_be_visible()
    other.call("restore_artifact", artifact=report)
    expect(page.locator("#not-saved")).to_have_count(0)
    assert other.call("open_report", report=report)["blocks"][0]["text"] == "First. And second."


def a_record_outlasts_its_visit_stops_a_second_tab_and_follows_a_shared_file(console, other):
    page = console.page
    console.configure(author="Days")
    console.call("plan_contacts", satellites=["Imager 1-01", "Imager 2-01"], hours=24)
    page.get_by_role("link", name="Bookings").click()
    page.get_by_label("A note for the next shift").fill("Troll is icy.")
    press(page, "Accept and commit")
    expect(page.locator("#hand-over")).to_contain_text("Owed")
    _, sent = downloaded(page, lambda: press(page, "Hand over as CSV"))
    expect(page.locator("#hand-over")).to_contain_text("Nothing is owed")

    console.revisit()
    page.get_by_role("link", name="Bookings").click()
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

    other.revisit().call("resume_operations")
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
