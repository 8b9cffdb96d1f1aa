"""The library in real IndexedDB."""

import os
import re
import signal

import pytest

from browser.hands import downloaded, drop, expect, fill_in, last_step, press, say

_REWRITE = """async ([key, from, to]) => {
  const done = (request) =>
    new Promise((resolve) => { request.onsuccess = () => resolve(request.result); });
  const database = await done(indexedDB.open("subpoint"));
  const rows = database.transaction("rows", "readwrite").objectStore("rows");
  const row = await done(rows.get(key));
  await done(rows.put(JSON.parse(JSON.stringify(row).replace(from, to)), key));
  database.close();
}"""


def scenario_names(console):
    return sorted(each["name"] for each in console.call("list_scenarios")["scenarios"])


@pytest.mark.restarts
def test_what_the_page_calls_saved_survives_a_killed_browser(console):
    page = console.page
    report = console.call("create_report", title="Notes", text="draft")["id"]
    page.evaluate("(id) => location.assign(`#/reports/${id}`)", report)
    page.get_by_role("textbox", name="Text, in Markdown").press_sequentially("typed ", delay=150)
    expect(page.locator("#save-state")).to_have_text("Saved")
    say(page, "/save_scenario Last words")
    expect(last_step(page)).to_contain_text("Saved")
    session = console.profile.context.browser.new_browser_cdp_session()
    processes = session.send("SystemInfo.getProcessInfo")["processInfo"]
    # Closing a context fails if Playwright learns of its death only during that call.
    with console.profile.context.expect_event("close"):
        for process in processes:
            os.kill(process["id"], signal.SIGKILL)
    page = console.reopen(f"#/reports/{report}").page
    expect(page.locator("#tab")).to_have_text("Loading…")
    expect(page.get_by_role("textbox", name="Text, in Markdown")).to_have_value("typed draft")
    assert scenario_names(console) == ["Last words"]
    assert console.call("open_report", report=report)["blocks"][0]["text"] == "typed draft"


def test_a_newer_record_is_kept_and_a_backup_restores_elsewhere(console, shared_page):
    page = console.page
    newer = console.call("save_scenario", name="Newer")["id"]
    console.call("gateway_outage", gateway="Troll")
    console.call("save_scenario", name="Good")
    digest = console.call("find_passes", hours=1)
    console.wait_for(_REWRITE, [f"entry/scenario/{newer}", 'version\\":', 'version\\":9'])
    console.revisit()
    page.get_by_role("link", name="Scenarios").click()
    expect(page.locator("#tab .warning")).to_contain_text("newer Subpoint")
    page.locator("#tab summary").click()
    press(page, "Delete")
    press(page.locator("#toasts"), "Undo")
    expect(page.locator("#tab .shelf")).to_contain_text("Good")

    page.get_by_role("link", name="Settings").click()
    expect(page.locator("#tab")).to_contain_text("Never")
    name, backup = downloaded(page, lambda: press(page, "Back up the library"))
    expect(page.locator("#tab")).not_to_contain_text("Never")
    elsewhere = shared_page.first_visit()
    drop(elsewhere.page, (name, backup.decode()))
    expect(last_step(elsewhere.page)).to_contain_text("Restored 3")
    elsewhere.call("load_scenario", name="Good")
    assert (
        elsewhere.call("find_passes", **digest["provenance"]["resolved"])["digest"]
        == digest["digest"]
    )


def test_a_link_shows_what_it_holds_first_and_unsaved_work_asks_before_leaving(console):
    page = console.page
    console.call("gateway_outage", gateway="Troll")
    url = console.call("share_scenario")["url"]
    expect(page.locator("#status")).to_contain_text("unsaved")
    page.locator("#message").click()
    questions = []

    def answer(dialog):
        questions.append(dialog.type)
        dialog.accept()

    def leave():
        # The browser asks before it leaves, and then stays, since the answer has no content.
        with page.expect_response("**/elsewhere"):
            page.evaluate("() => location.assign('elsewhere')")

    page.context.route("**/elsewhere", lambda route: route.fulfill(status=204))
    page.on("dialog", answer)
    leave()
    console.revisit()
    page.goto(url)
    expect(page.locator("#tab")).to_contain_text("Troll is down")
    assert (questions, console.call("list_scenario")["mutations"]) == (["beforeunload"], [])
    press(page, "Save and load it")
    expect(page.get_by_role("region", name="What-ifs")).to_contain_text("Troll is down")
    leave()
    page.remove_listener("dialog", answer)
    assert questions == ["beforeunload"]


def test_a_workflow_and_a_chart_are_made_from_what_was_done_and_run_again(console):
    page = console.page
    console.call("play_clock", playing=False)
    say(page, "/gateway_outage Troll hours=1")
    say(page, "/find_passes hours=1")
    page.locator(".card figcaption summary").first.click()
    press(page.locator("details.menu[open]"), "Save to Charts")
    page.get_by_role("link", name="Workflows").click()
    press(page, "Make one from what was just done")
    expect(page.locator("[name=steps]")).to_have_value(
        "/set_clock time=$clock\n/gateway_outage gateway=$gateway hours=$hours\n"
        "/find_passes hours=$find_passes_hours\n/save_chart result=$3.id number=1"
    )
    fill_in(page, name="Mine")
    press(page.locator("#tab li", has_text="Mine"), "Run")
    fill_in(page, gateway="Awarua")
    expect(last_step(page)).to_contain_text("Open the report")

    page.get_by_role("link", name="Charts").click()
    page.locator("#tab figcaption a").last.click()
    press(page.locator("#tab > header"), "Run on the current scene")
    expect(page.locator("#tab .pair .chart svg")).to_have_count(2)
    [_, _, chart] = console.call("list_charts")["charts"]
    assert console.call("export_chart", chart=chart["id"], format="png")["base64"].startswith(
        "iVBOR"
    )
    result = console.call("find_passes", hours=0.2)["id"]
    assert console.call("export_table", result=result, format="xlsx")["base64"].startswith("UEs")
    assert "BEGIN:VEVENT" in console.call("export_table", result=result, format="ics")["text"]


def test_a_form_refuses_beside_the_field_and_then_sends_only_the_change(console):
    page = console.page
    console.call("set_satellite_profile", satellites=[1_000_000_001], priority=5)
    say(page, "set the storage of Imager to 64 GB")
    expect(page.locator("#field-priority")).to_have_value("1")
    storage = page.locator("#field-storage_gb")
    storage.fill("1,500")
    storage.press("Enter")
    expect(storage).to_have_accessible_description(re.compile("could be 1500 or 1.500"))
    storage.fill("1.5 TB")
    storage.press("Enter")
    expect(last_step(page)).to_contain_text("Set the profile of Imager: storage 1,500 GB.")
    assert console.call("set_satellite_profile", satellites=[1_000_000_001])["priority"] == 5
