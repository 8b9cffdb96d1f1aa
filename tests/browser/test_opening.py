"""The page before Python is up."""

from browser.driver import Console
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


def test_the_scene_is_shown_and_what_is_typed_runs_in_order(new_profile, site_url):
    console = Console(new_profile(site_url, service_workers="block"))
    page = console.page
    page.add_init_script(_HOLD_PYTHON)
    page.goto(site_url)
    waiting, box = page.locator("#outbox li"), page.get_by_role("textbox", name="Message")
    expect(page.locator("#fleet")).to_contain_text("Hartebeesthoek")
    expect(page.locator("#metrics")).to_be_empty()

    say(page, "/raise_mask Troll 30")
    press(waiting, "Edit")
    expect(box).to_have_value("/raise_mask Troll 30")
    for text in (
        "/raise_mask Troll 20",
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
    expect(waiting).to_have_count(3)
    form.locator("button.primary").click()
    expect(waiting.last).to_contain_text("Not sent")
    expect(page.locator(".step", has_text="2 what-ifs")).to_be_visible()
    expect(box).to_have_value("half a thou")
    assert len(console.call("list_scenario")["mutations"]) == 2
