"""Whole results in real IndexedDB, and the way out when it is full."""

import pytest

from browser.driver import WITHOUT_WEBGL, Console, Rejected
from browser.hands import choose, downloaded, expect, last_step, press

_COUNT_REQUESTS = """
if (navigator.storage) navigator.storage.persist = async () => {
  window.persistenceRequests = (window.persistenceRequests ?? 0) + 1;
  return false;
};"""


def test_a_full_browser_can_be_cleared_from_settings_and_saves_what_waited(
    new_profile, resettable_url
):
    profile = new_profile(resettable_url, WITHOUT_WEBGL, service_workers="block")
    profile.context.add_init_script(_COUNT_REQUESTS)
    console = Console(profile)
    page = console.page
    quota = {"origin": "/".join(resettable_url.split("/")[:3]), "quotaSize": 1_500_000}
    profile.context.new_cdp_session(page).send("Storage.overrideQuotaForOrigin", quota)
    console.open().call("set_clock", time="2026-12-26")
    assert page.evaluate("window.persistenceRequests") is None

    console.call("save_scenario", name="Earlier")
    shown = console.call("find_passes", hours=24)
    console.call("create_report", title="Kept", results=[shown["id"]])
    expect(page.locator("#status")).to_contain_text("No backup yet")
    saved, rows = [], console.call("export_table", result=shown["id"])["text"]
    with console.unseen():
        for day in range(1, 40):
            waiting = console.call("find_passes", start=f"+{day}d", hours=48)
            if any("was not saved" in each for each in waiting["warnings"]):
                break
            saved.append(waiting["id"])
        assert 2 <= len(saved) < 39
        assert page.evaluate("window.persistenceRequests") == 1
        while "was not saved" not in str(console.call("find_passes", hours=0.01)["warnings"]):
            pass

    with pytest.raises(Rejected, match=r"is not saved yet.*storage for Subpoint is full"):
        console.call("create_report", title="Late", results=[waiting["id"]])
    console.call("add_walker", name="Large", satellites=2000, planes=20, altitude_km=600)
    with pytest.raises(Rejected, match=r"(?i)full|quota|space"):
        console.call("save_scenario", name="Later")
    _, data = downloaded(page, lambda: press(last_step(page), "Download the scenario instead"))
    assert b"Large 20-100" in data
    assert [kept["name"] for kept in console.call("list_scenarios")["scenarios"]] == ["Earlier"]
    console.call("load_scenario", name="Earlier")
    assert console.call("delete_artifact", artifact=saved[0])["id"] == saved[0]
    assert console.call("empty_trash")["deleted"] == 1

    page.get_by_role("link", name="Settings").click()
    expect(page.locator("#tab")).to_contain_text("Safari does after seven days")
    expect(page.locator(f"#large-{saved[1]}")).to_be_visible()
    expect(page.locator(f"#large-{shown['id']}")).to_have_count(0)
    for each in saved[1:]:
        page.locator(f"#large-{each} input").check()
    press(page, "Clear the ticked results")
    expect(page.locator("dialog[open]")).to_contain_text("will be deleted for good")
    press(page, "Yes")
    expect(page.locator(f"#large-{saved[1]}")).to_have_count(0)

    report = console.call("create_report", title="Late", results=[waiting["id"]])
    console.revisit()
    assert console.call("export_table", result=shown["id"])["text"] == rows
    assert console.call("verify_report", report=report["id"])["status"] == "identical"


def test_a_pdf_or_a_markdown_export_is_told_that_only_html_verifies(console):
    page = console.page
    result = console.call("find_passes", hours=1)
    report = console.call("create_report", title="Brief", results=[result["id"]])["id"]
    html = console.call("export_report", report=report)["text"]
    page.goto(f"{console.profile.url}#/reports/{report}")
    name, archive = downloaded(page, lambda: choose(page.locator("#tab > header"), "⋯", "Markdown"))
    paper = console.profile.new_page()
    paper.set_content(html)
    expect(paper.get_by_text("This file carries the scenes")).to_be_visible()
    paper.emulate_media(media="print")
    expect(paper.get_by_text("This file carries the scenes")).to_be_hidden()
    expect(paper.get_by_text("Only a report's HTML export")).to_be_visible()
    for file, what in (((name, archive), "Markdown export"), (("brief.pdf", paper.pdf()), "a PDF")):
        payload = {"name": file[0], "mimeType": "application/octet-stream", "buffer": file[1]}
        page.locator("#picker").set_input_files(payload)
        expect(page.locator("#entries")).to_contain_text(what)
    expect(page.locator("#entries").get_by_text("Only a report's HTML")).to_have_count(2)
