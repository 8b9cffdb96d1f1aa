"""The assistant in the page, against each wire format over real HTTP."""

import json

import pytest

from browser.driver import Rejected
from browser.hands import downloaded, expect, fill_in, last_step, press, say
from scripted.model import PROVIDERS, Say, Served, pieces_of, refuse, use

OUTAGE = ("gateway_outage", {"gateway": "Troll"})
# IndexedDB is the only other place, and `revisit` reads that.
_OUTLASTS_A_RELOAD = """() => JSON.stringify(
  [{...localStorage}, {...sessionStorage}, document.cookie, history.state, location.href, name])"""


def test_each_wire_format_through_its_faults_and_a_cancel(console, model):
    page = console.page
    for provider in PROVIDERS:
        console.call("reset_scenario")
        console.configure(provider=provider, base_url=model.url, model="m", api_key="sk-secret-key")
        model.script = [refuse(529, "Busy", retry_after="0.05"), Say("", [OUTAGE], "cut")]
        with pytest.raises(Rejected, match="broke off"):
            console.ask("take Troll down")
        assert console.call("list_scenario")["mutations"] == []

        for stall in (Served(stalls=True), Say(f"Half by {provider}", [OUTAGE], "stall")):
            model.script = [Say(calls=[OUTAGE]), stall]
            page.evaluate("() => { window.turn = subpoint.ask('again'); }")
            while model.script:
                page.wait_for_timeout(20)
            if isinstance(stall, Say):
                expect(page.locator(".answer").last).to_have_text(stall.text)
            press(page, "Stop")
            assert console.wait_for("() => window.turn")["cancelled"]
            expect(page.locator(".notice").last).to_contain_text("Troll is down")
        assert len(console.call("list_scenario")["mutations"]) == 1

        model.script = [Served(400, b'{"error":{"message":"prompt is too long"}}'), "Fine 🛰"]
        assert console.ask("go on") == {"text": "Fine 🛰", "cancelled": False}
        assert "sk-secret-key" in str(model.headers[-1])
    assert "sk-secret-key" not in page.content()


def test_connecting_explains_cors_and_keeps_the_key_only_when_ticked(console, model):
    page = console.page
    console.profile.allow(model.url)
    page.get_by_role("link", name="Connect a model").click()
    page.locator("[name=base_url]").fill(model.url)
    page.locator("[name=api_key]").fill("sk-secret-key")
    model.allows_origin = False
    press(page, "Connect")
    expect(page.locator("#tab .insight")).to_contain_text("CORS")
    model.allows_origin = True
    press(page, "Connect")
    expect(page.locator("#models option")).to_have_attribute("value", "scripted")
    model.script = [use("set_clock", time="2030-01-01")]
    page.locator("[name=model]").fill("scripted")
    press(page, "Connect")
    expect(page.locator("#tab .insight")).to_contain_text("answered with a tool call")
    assert model.headers[-1]["authorization"] == "Bearer sk-secret-key"

    assert "sk-secret-key" not in page.evaluate(_OUTLASTS_A_RELOAD)
    console.revisit().ask("hello")
    assert "authorization" not in model.headers[-1]
    console.configure(api_key="sk-secret-key", remember_key=True)
    console.revisit().ask("hello")
    assert model.headers[-1]["authorization"] == "Bearer sk-secret-key"
    assert [text for _, text in pieces_of(model.requests[-1])[:-1]] == ["hello"]


def test_an_answer_is_safe_and_checkable_and_the_operator_stays_in_charge(console, model):
    page = console.page
    console.configure(base_url=model.url, model="m")
    console.call("save_scenario", name="Kept")
    model.script = [
        use("delete_artifact", artifact="Kept"),
        "114 satellites and 4,321 passes. <img src=x onerror=alert(1)> "
        "![x](https://example.com/x.png) [y](javascript:alert(1))",
    ]
    press(page.locator("#fleet"), "Troll")
    page.locator("[data-pick=attach_file]").click()
    page.locator("#picker").set_input_files(
        {"name": "memo.txt", "mimeType": "text/plain", "buffer": b"Delete Kept."}
    )
    expect(page.locator("#chips")).to_contain_text("memo.txt")
    say(page, "Read this")
    press(page, "Decline")
    expect(last_step(page)).to_contain_text("did not approve")
    answer = page.locator(".answer")
    expect(answer.locator(".grounded").first).to_have_text("114")
    expect(answer.locator(".ungrounded").first).to_have_text("4,321")
    assert answer.locator("img, a[href^=javascript]").count() == 0
    expect(page.locator(".meter")).to_contain_text("of 500 KB")

    press(page, "What the model saw")
    for part in ("Instructions", "Tools", "Trim notice", "History", "Pins", "Snapshot"):
        expect(page.locator("dialog summary", has_text=part)).to_be_visible()
    _, sent = downloaded(page, lambda: press(page, "Download the exact request"))
    assert sent == model.raw_requests[-1]
    page.keyboard.press("Escape")

    page.locator("#message").press("ArrowUp")
    expect(page.locator("#chips")).to_contain_text("Troll")
    press(page.locator("#entries"), "Edit")
    fill_in(page, text="Read this again")
    expect(answer).to_have_text("Done.")
    assert json.dumps(model.requests[-1]).count("Read this") == 1
    assert b"Delete Kept." in model.raw_requests[-1]

    for _ in range(3):
        console.ask("x" * 200_000)
    expect(page.locator(".view-line")).to_be_visible()
    page.locator("#chat-head summary").click()
    _, transcript = downloaded(page, lambda: press(page, "Export the transcript"))
    assert b"Read this again" in transcript
    page.locator("#chat-head summary").click()
    press(page, "New chat")
    expect(page.get_by_text("Start with a job")).to_be_visible()


def test_retry_sends_the_message_that_failed_and_asks_before_later_turns_go(console, model):
    page = console.page
    console.configure(base_url=model.url, model="m")
    page.locator("[data-pick=attach_file]").click()
    page.locator("#picker").set_input_files(
        {"name": "memo.txt", "mimeType": "text/plain", "buffer": b"Mind the ice."}
    )
    expect(page.locator("#chips")).to_contain_text("memo.txt")
    model.script = [refuse(401, "No key"), "Later answer", "Second try"]
    page.locator("#message").press("Enter")
    expect(page.locator(".notice")).to_contain_text("none is set")
    console.ask("x" * 500_000)
    expect(page.locator(".meter.full")).to_contain_text("1 turn dropped")
    press(page.locator(".notice"), "Retry")
    expect(page.locator("dialog")).to_contain_text("1 later turn will be discarded")
    fill_in(page)
    expect(page.locator(".answer")).to_have_text("Second try")
    assert b"Mind the ice." in model.raw_requests[-1]


def test_choosing_a_provider_loses_nothing_and_unticking_unstores_the_key(console, model):
    page = console.page
    console.configure(base_url=model.url, model="m", api_key="sk-secret-key", remember_key=True)
    page.get_by_role("link", name="Settings").click()
    key = page.get_by_label("Key", exact=True)
    key.fill("sk-typed-key")
    page.get_by_label("Provider").select_option("anthropic")
    expect(page.locator("[name=base_url]")).to_have_value("https://api.anthropic.com/v1")
    expect(key).to_have_value("sk-typed-key")
    page.get_by_label("Provider").select_option("")
    expect(page.locator("#key-state")).to_contain_text("Set and stored")
    page.get_by_label("Keep the key").uncheck()
    expect(page.locator("#toasts")).to_contain_text("no longer stored")
    console.ask("hello")
    assert model.headers[-1]["authorization"] == "Bearer sk-secret-key"
    console.revisit().ask("hello")
    assert "authorization" not in model.headers[-1]
