import re
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from browser.driver import Rejected
from browser.hands import drop, expect, fill_in, last_step, press, say
from scripted.model import use


def test_notes_from_set_up_to_forgetting(console, model):
    # A zone whose date is not UTC's right now.
    zone = "Pacific/Kiritimati" if datetime.now(ZoneInfo("UTC")).hour > 10 else "Pacific/Pago_Pago"
    console.move_to(zone)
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

    console.move_home()
    console.revisit()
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


def open_topic(console, text):
    console.configure(notes=True)
    console.call("import_notes", files={"log.md": text})
    console.page.get_by_role("link", name="Notes").click()
    console.page.get_by_role("link", name="log.md").click()
    editor = console.page.get_by_role("textbox", name="log.md")
    editor.press("Control+End")
    return editor


def test_typing_goes_on_in_its_own_line_while_the_file_is_written_elsewhere(console):
    page, editor = console.page, open_topic(console, "- First\n")
    for number, typed in enumerate(("- We", " ", "chose Troll\n", "- Next")):
        console.call("add_note", text=f"Theirs {number}", path="log")
        page.keyboard.type(typed)
        expect(editor).to_have_value(re.compile(f"Theirs {number}"))
    lines = [each["text"] for each in console.call("read_notes", path="log")["entries"]]
    assert sorted(lines) == ["First", "Next", *(f"Theirs {n}" for n in range(4)), "We chose Troll"]


def test_a_refused_save_keeps_the_typing_and_leaves_delete_its_undo(console):
    page, editor = console.page, open_topic(console, "- First\n")
    page.keyboard.type("- Kept\n- password: hunter2!")
    expect(page.locator("#refused-save")).to_contain_text("never hold")
    page.get_by_role("link", name="CORE.md").click()
    page.get_by_role("link", name="log.md").click()
    expect(editor).to_have_value("- First\n- Kept\n- password: hunter2!")
    editor.fill("- First\n- Kept\n")
    expect(page.locator("#save-state")).to_have_text("Saved")
    expect(page.locator("#refused-save")).to_be_empty()

    page.keyboard.type("- password: hunter2!")
    press(page, "Delete")
    press(page.locator("#toasts"), "Undo")
    press(page, "Discard my changes")
    expect(editor).to_have_value("- First\n- Kept\n")
    press(page, "Delete")
    page.get_by_role("link", name="Trash").click()
    press(page, "Restore")
    expect(page.get_by_text("The trash is empty")).to_be_visible()
    assert len(console.call("read_notes", path="log")["entries"]) == 2


def test_clearing_the_settings_turns_notes_off_and_withdraws_what_they_said(console, model):
    page = console.page
    open_topic(console, "- The lease ends in May\n")
    console.configure(base_url=model.url, model="m")
    console.ask("When does the lease end?")
    page.get_by_role("link", name="Settings").click()
    press(page, "Clear settings and key")
    expect(page.locator("#toasts")).to_contain_text("Notes are now off")
    console.configure(base_url=model.url, model="m")
    console.ask("Hello again")
    assert "lease" not in str(model.requests[-1])
