"""What an operator does with mouse and keyboard."""

from pathlib import Path

from playwright.sync_api import expect

expect.set_options(timeout=40_000)

_DROP = """async (files) => {
  const dataTransfer = new DataTransfer();
  for (const [name, text] of files) dataTransfer.items.add(new File([text], name));
  const event = new DragEvent("drop", {dataTransfer, bubbles: true});
  document.querySelector("#globe").dispatchEvent(event);
}"""
_AXE = Path(__file__).parents[2] / "node_modules/axe-core/axe.min.js"
_SERIOUS = """async (exclude) => (await axe.run({exclude}, {resultTypes: ["violations"]}))
  .violations.filter(({impact}) => impact === "serious" || impact === "critical")
  .map(({id, nodes}) => `${id}: ${nodes[0].html.slice(0, 150)} ${nodes[0].failureSummary}`)"""


def serious_faults(console, *left_out):
    """Return the serious faults of accessibility on the screen, outside the given selectors."""
    if console.page.evaluate("() => !window.axe"):
        console.page.evaluate(_AXE.read_text())
    return console.wait_for(_SERIOUS, left_out)


def drop(page, *files):
    """Paths, or pairs of a name and a text."""
    page.evaluate(_DROP, [(f.name, f.read_text()) if isinstance(f, Path) else f for f in files])


def press(scope, name, **options):
    scope.get_by_role("button", name=name, **options).last.click()


def choose(scope, menu, item):
    scope.locator("summary", has_text=menu).last.click()
    scope.locator("details.menu[open]").get_by_role("button", name=item).click()


def fill_in(page, **values):
    """Fill in the open form, and send it."""
    for name, value in values.items():
        page.locator(f"dialog[open] [name='{name}']").fill(value)
    page.locator("dialog[open] button.primary").click()


def say(page, text):
    box = page.locator("#composer").get_by_role("textbox", name="Message")
    box.fill(text)
    box.press("Enter")
    expect(box).to_have_value("")


def downloaded(page, click):
    with page.expect_download(timeout=60_000) as waiting:
        click()
    return waiting.value.suggested_filename, Path(waiting.value.path()).read_bytes()


def last_step(page):
    return page.locator(".step").last
