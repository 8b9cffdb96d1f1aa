"""The page before Python is up."""

import pytest

from browser.driver import VIEWPORT, Console, Rejected
from browser.hands import expect, press, say

# The page checks that it can fetch the entry script before it starts Python.
_HOLD_PYTHON = """{
  const { fetch } = window;
  const held = new Promise((resolve) => { window.letPythonStart = resolve; });
  window.fetch = async (url, ...rest) => {
    if (String(url).includes("python/entry-")) await held;
    return fetch(url, ...rest);
  };
}"""


def fail_to_start_and_retry(console):
    """Type into a page whose start has failed, and press Retry. Python is then held back."""
    page, context = console.page, console.profile.context
    context.route("**/*.wasm", lambda route: route.abort())
    with pytest.raises(Rejected, match="Could not download"):
        console.open()
    expect(page.locator("#banner")).to_contain_text("could not start")
    say(page, "/raise_mask Troll 20")
    page.locator("#message").fill("half a thou")

    page.set_viewport_size({"width": 390, "height": 700})
    tabs, banner = (page.locator(part).bounding_box() for part in (".top nav", "#banner"))
    assert banner["y"] > tabs["y"] + tabs["height"]

    context.unroute("**/*.wasm")
    page.add_init_script(_HOLD_PYTHON)
    with page.expect_navigation():
        press(page, "Retry")
    page.set_viewport_size(VIEWPORT)
    expect(page.locator("#message")).to_have_value("half a thou")
    assert page.evaluate("history.state") is None


def test_a_failed_start_says_why_and_after_its_retry_what_is_typed_runs_in_order(
    new_profile, site_url
):
    console = Console(new_profile(site_url, service_workers="block"))
    page = console.page
    fail_to_start_and_retry(console)
    waiting, box = page.locator("#outbox li"), page.get_by_role("textbox", name="Message")
    expect(page.locator("#fleet")).to_contain_text("Hartebeesthoek")
    expect(page.locator("#metrics")).to_be_empty()

    say(page, "/raise_mask Troll 30")
    press(waiting, "Edit")
    expect(box).to_have_value("/raise_mask Troll 30")
    for text in (
        "take Svalbard down",
        "/list_scenario",
        "/gateway_outage Atlantis",
        "/reset_scenario",
    ):
        say(page, text)
    box.fill("half a thou")
    expect(waiting).to_have_count(5)

    page.evaluate("letPythonStart()")
    expect(page.locator("#globe")).to_contain_text("Hartebeesthoek")
    form = page.locator("dialog[open]")
    expect(form.locator("[name=gateway]")).to_have_value("Svalbard")
    expect(page.locator(".step").first).to_contain_text("Troll")
    assert len(console.call("list_scenario")["mutations"]) == 1
    expect(waiting).to_have_count(3)
    form.locator("button.primary").click()
    expect(waiting.last).to_contain_text("Not sent")
    expect(page.locator(".step", has_text="2 what-ifs")).to_be_visible()
    expect(box).to_have_value("half a thou")
    assert len(console.call("list_scenario")["mutations"]) == 2
