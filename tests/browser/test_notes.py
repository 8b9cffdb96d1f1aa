from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from browser.driver import Console, Rejected
from browser.hands import drop, expect, fill_in, last_step, press, say
from scripted.model import use


def test_notes_from_set_up_to_forgetting(new_profile, site_url, model):
    # A zone whose date is not UTC's right now.
    zone = "Pacific/Kiritimati" if datetime.now(ZoneInfo("UTC")).hour > 10 else "Pacific/Pago_Pago"
    console = Console(new_profile(site_url, service_workers="block", timezone_id=zone)).open()
    page = console.page
    with pytest.raises(Rejected, match="Notes are off"):
        console.call("search_notes", query="mask")
    page.get_by_role("link", name="Notes").click()
    page.locator("[name=preferences]").fill("Our mask is 10°.")
    press(page, "Turn Notes on")
    editor = page.get_by_role("textbox", name="CORE.md")
    expect(editor).to_have_value(f"- The operator's time zone is {zone}.\n- Our mask is 10°.\n")

    editor.press("Control+End")
    console.call("add_note", text="Written elsewhere", path="CORE.md")
    page.keyboard.type("- Typed here")
    expect(page.locator("#tab .prose li")).to_have_count(4)
    drop(page, ("budget.md", "- We can spend 40 euros a pass"))
    expect(page.get_by_role("link", name="budget.md")).to_be_visible()

    console.configure(base_url=model.url, model="m")
    model.script = [use("add_note", text="Chose Troll for the drill")]
    page.locator("#message").press_sequentially("@budg")
    page.get_by_role("option", name="budget.md").click()
    say(page, "We chose Troll")
    expect(
        page.get_by_role("link", name=f"{datetime.now(ZoneInfo(zone)):%Y-%m-%d}.md")
    ).to_contain_text("30 days left")
    assert b"40 euros" in model.raw_requests[0]

    page = console.reopen().page
    say(page, "/remember Awarua closes at dusk, a=b")
    expect(last_step(page)).to_contain_text("Noted in CORE.md")
    say(page, "/recall drill")
    expect(last_step(page)).to_contain_text("Chose Troll")
    say(page, "/forget dusk")
    expect(page.locator("dialog")).to_contain_text("Awarua closes at dusk, a=b")
    fill_in(page)
    expect(last_step(page)).to_contain_text("Forgot 1 note")
    expect(page.locator("#entries")).not_to_contain_text("dusk")
    assert "dusk" not in console.call("backup_library")["text"]
